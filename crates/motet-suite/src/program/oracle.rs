//! What a test expects of a run, and whether a run that is over meets that.

use std::path::{Path, PathBuf};

use motet_base::{Diagnostic, Name, Result, Span};

use motet_ir::{Fault, ModelId, Outcome, Value};
use motet_model::{ClassId, ResourceId};
use motet_notation::syntax::{Block, Text, Word};
use motet_notation::{Blueprint, Pattern, Scope, quote};
use motet_ocl::StaticType;
use motet_project::{Run, Subject};

use super::member::{Member, result_in_ocl};
use super::snapshot::Snapshot;
use super::texts::Masks;
use super::{models_for, models_meant, validity, which_model};
use crate::assertion::Assertion;
use crate::files::{Tree, read_tree};
use crate::generated::Check;
use crate::library::Home;
use crate::result::Findings;
use crate::stage::{Scene, Stage, pattern};
use crate::syntax::{ClauseKind, Expect, Test};

const ROLE: &str = "output";

/// The clauses of a test other than its inputs. It is compiled once, and judges any number of scenes.
pub(crate) struct Oracle<'a> {
    pub stage: Stage<'a>,
    pub subject: &'a Subject,
    /// The one rule, helper or operation that is run in the subject's place.
    pub member: Option<Member<'a>>,
    pub names: Vec<(Name, ClassId)>,
    pub outputs: Vec<ModelId>,
    /// Each with its clause's keywords.
    pub expectations: Vec<(Expectation<'a>, Span)>,
    /// Parts of the message of the error that the run must stop with.
    pub errors: Vec<&'a Text>,
    /// The violations that the output may have. None if it is not validated at all.
    pub allowed: Option<Vec<&'a str>>,
    pub masks: Masks,
    /// What the output folder holds beforehand.
    pub folder: Option<PathBuf>,
}

pub(crate) enum Expectation<'a> {
    Holds(Assertion),
    /// It can name `result`, whose type is known only once there is one.
    HoldsOfResult(&'a motet_ocl::syntax::Expr),
    /// It speaks of generated text, so [`TextChecks`](super::levels::TextChecks) judges it.
    HoldsOfText(Check),
    /// With the models that it is looked for in.
    Has(Pattern, Vec<ModelId>),
    Lacks(Pattern, Vec<ModelId>),
    Objects(Blueprint, Vec<ModelId>),
    ModelFile(PathBuf, ModelId, Span),
    Tree(Tree),
    File(&'a Text, &'a Text),
    Printed(&'a Text),
    Snapshot(Vec<ModelId>),
}

impl Expectation<'_> {
    /// An `assert` in plain OCL.
    pub fn plain(expr: &motet_ocl::syntax::Expr, scope: Scope) -> Result<Self> {
        Assertion::new(expr, scope, &[]).map(Expectation::Holds)
    }
}

impl<'a> Oracle<'a> {
    /// `names` are the objects that every scene will have named. `assertion` compiles an `assert` about the whole subject.
    pub fn new(
        stage: Stage<'a>,
        subject: &'a Subject,
        home: Home<'a>,
        test: &'a Test,
        names: &[(Name, ClassId)],
        assertion: fn(&motet_ocl::syntax::Expr, Scope) -> Result<Expectation<'a>>,
    ) -> Result<Self> {
        let (all, clauses): (Vec<_>, _) = (stage.setting.model_ids().collect(), &test.body.clauses);
        let inputs: Vec<_> = subject.inputs().collect();
        let mut oracle = Oracle {
            stage,
            subject,
            member: Member::new(subject, test.member, clauses, stage.scope(&inputs, names))?,
            names: names.to_vec(),
            outputs: subject.outputs().collect(),
            expectations: Vec::new(),
            errors: Vec::new(),
            // One rule makes only a part of the output.
            allowed: test.member.is_none().then(|| subject.allow.iter().map(|word| word.text.as_str()).collect()),
            masks: Masks::default(),
            folder: None,
        };
        for clause in clauses {
            match &clause.kind {
                ClauseKind::Assert(expr) if test.member.is_some() => {
                    oracle.expectations.push((Expectation::HoldsOfResult(expr), clause.head));
                }
                ClauseKind::Assert(expr) => {
                    oracle.expectations.push((assertion(expr, stage.scope(&all, names))?, clause.head));
                }
                ClauseKind::Expect(model, expect) => oracle.expect(home, *model, expect, clause.head, names)?,
                ClauseKind::AllowInvalidOutput(exceptions) if exceptions.is_empty() => oracle.allowed = None,
                ClauseKind::AllowInvalidOutput(exceptions) => {
                    oracle
                        .allowed
                        .iter_mut()
                        .for_each(|allowed| allowed.extend(exceptions.iter().map(|name| name.text.as_str())));
                }
                ClauseKind::Masking(expression) => oracle.masks.add(expression)?,
                ClauseKind::GivenFiles(_) if oracle.folder.is_some() => {
                    return Err(Diagnostic::error(clause.head, "the output folder is already given"));
                }
                ClauseKind::GivenFiles(name) => oracle.folder = Some(home.folder(name)?),
                _ => {}
            }
        }
        Ok(oracle)
    }

    fn expect(
        &mut self,
        home: Home<'a>,
        model: Option<Word>,
        expect: &'a Expect,
        head: Span,
        names: &[(Name, ClassId)],
    ) -> Result<()> {
        let (stage, setting) = (self.stage, self.stage.setting);
        let outputs = || models_meant(setting, model, &self.outputs, ROLE);
        // A pattern may also be about an input, which a program can change.
        let pattern = |block: &Block| {
            let any_model = || models_meant(setting, model, &setting.model_ids().collect::<Vec<_>>(), "model");
            let models = outputs().or_else(|_| any_model())?;
            if models.is_empty() {
                return Err(which_model(setting, &models, head, "output model"));
            }
            Ok((pattern(block, stage.scope(&models, names))?, models))
        };
        let expectation = match expect {
            Expect::Pattern(block) => pattern(block).map(|(pattern, models)| Expectation::Has(pattern, models))?,
            Expect::Not(block) => pattern(block).map(|(pattern, models)| Expectation::Lacks(pattern, models))?,
            Expect::Exactly(layers) => {
                let expansion = home.expand(layers)?;
                let models = models_for(setting, &expansion, outputs()?, head, ROLE)?;
                Expectation::Objects(stage.blueprint(&expansion, &models, names)?, models)
            }
            Expect::ExactlyPath(name)
                if name.text.ends_with('/') || home.world.files.is_dir(&home.path(&name.text)) =>
            {
                Expectation::Tree(read_tree(home.world, &home.folder(name)?)?)
            }
            Expect::ExactlyPath(name) => match outputs()?.as_slice() {
                &[only] => Expectation::ModelFile(home.path(&name.text), only, name.span),
                models => return Err(which_model(setting, models, head, "output model")),
            },
            Expect::File { path, text } => Expectation::File(path, text),
            Expect::Stdout(text) => Expectation::Printed(text),
            Expect::Snapshot
                if self.expectations.iter().any(|(other, _)| matches!(other, Expectation::Snapshot(_))) =>
            {
                return Err(Diagnostic::error(head, "a test has only one snapshot"));
            }
            Expect::Snapshot => Expectation::Snapshot(outputs()?),
            Expect::Error(part) => {
                self.errors.push(part);
                return Ok(());
            }
        };
        self.expectations.push((expectation, head));
        Ok(())
    }

    /// Checks every clause on what a run has left.
    pub fn review(&self, scene: &mut Scene, run: Run, ending: Outcome, snapshot: Option<Snapshot>) -> Result<Findings> {
        let mut findings = Findings::default();
        let (has_ended, result) = (ending.is_ok(), ending.clone().unwrap_or_default());
        if self.check_run(scene, ending.err(), &mut findings)? {
            for (expectation, head) in &self.expectations {
                self.check(expectation, *head, scene, (&run, &result), snapshot, &mut findings)?;
            }
        }
        let is_about_text =
            |(expectation, _): &_| matches!(expectation, Expectation::Printed(_) | Expectation::Snapshot(_));
        if !has_ended || !self.expectations.iter().any(is_about_text) {
            findings.printed = run.printed;
        }
        findings.warnings = run.warnings;
        Ok(findings)
    }

    /// Checks how a run ended, and the models that it left. Gives whether it ended as it should.
    pub fn check_run(&self, scene: &mut Scene, fault: Option<Fault>, findings: &mut Findings) -> Result<bool> {
        let has_ended = fault.is_none();
        self.check_ending(fault, findings)?;
        let is_as_expected = findings.failures.is_empty();
        for &model in self.outputs.iter().filter(|_| is_as_expected && has_ended && self.allowed.is_some()) {
            validity::check(self.stage, scene, model, self.allowed.as_deref(), findings)?;
        }
        Ok(is_as_expected)
    }

    /// Checks that the run stopped with the expected error, or with none.
    fn check_ending(&self, fault: Option<Fault>, findings: &mut Findings) -> Result<()> {
        let Some(mut fault) = fault else {
            let failure =
                |part: &&Text| Diagnostic::error(part.span, "the run succeeds, and should stop with this error");
            findings.failures.extend(self.errors.first().map(failure));
            return Ok(());
        };
        match self.errors.iter().find(|part| !fault.diagnostic.message.contains(part.text.as_str())) {
            Some(part) => fault.diagnostic.notes.push(format!("the test expects an error with {}", quote(&part.text))),
            None if !self.errors.is_empty() => return Ok(()),
            None => {}
        }
        findings.absorb(fault)
    }

    pub fn check(
        &self,
        expectation: &Expectation,
        head: Span,
        scene: &mut Scene,
        (run, result): (&Run, &Value),
        snapshot: Option<Snapshot>,
        findings: &mut Findings,
    ) -> Result<()> {
        let failures = match expectation {
            Expectation::Holds(assertion) => {
                let named = scene.arguments([]);
                assertion.check(self.stage, &mut scene.store, &scene.models, &named)?.into_iter().collect()
            }
            Expectation::HoldsOfResult(expr) => self.holds_of_result(expr, scene, result)?.into_iter().collect(),
            Expectation::HoldsOfText(_) => Vec::new(),
            Expectation::Has(pattern, models) => self.has(scene, pattern, models)?,
            Expectation::Lacks(pattern, models) => self.lacks(scene, pattern, models)?,
            Expectation::Objects(blueprint, models) => self.is_blueprint(scene, blueprint, models, head)?,
            Expectation::ModelFile(path, model, span) => {
                let differences =
                    self.differences_from_file(&mut scene.clone(), path, *model).map_err(|error| error.or_at(*span))?;
                self.unlike(scene, *model, differences, *span).into_iter().collect()
            }
            Expectation::Tree(expected) => self.masks.compare_trees(expected, &self.tree_after(run)?, head),
            Expectation::File(path, text) => {
                self.masks.check_file(&self.tree_after(run)?, path, text).into_iter().collect()
            }
            Expectation::Printed(text) => {
                self.masks.check_text("the printed text", &run.printed, text).into_iter().collect()
            }
            Expectation::Snapshot(models) => {
                let snapshot =
                    snapshot.ok_or_else(|| Diagnostic::error(head, "a snapshot needs an input that stays the same"))?;
                return self.check_snapshot(snapshot, scene, models, run, head, findings);
            }
        };
        findings.failures.extend(failures);
        Ok(())
    }

    fn holds_of_result(
        &self,
        expr: &motet_ocl::syntax::Expr,
        scene: &mut Scene,
        result: &Value,
    ) -> Result<Option<Diagnostic>> {
        let (result, ty) = result_in_ocl(result, &scene.store);
        match self.assertion_about(expr, ty) {
            Ok(assertion) => {
                let named = scene.arguments([result]);
                assertion.check(self.stage, &mut scene.store, &scene.models, &named)
            }
            // The result may be of another type than the test expects.
            Err(misfit) => Ok(Some(misfit.with_note(format!("`result` is {}", result.describe(&scene.store))))),
        }
    }

    pub fn assertion_about(&self, expr: &motet_ocl::syntax::Expr, result: StaticType) -> Result<Assertion> {
        let all: Vec<_> = self.stage.setting.model_ids().collect();
        Assertion::new(expr, self.stage.scope(&all, &self.names), &[("result".into(), result)])
    }

    /// What the output folder holds after a run: what it was given, under what was generated.
    pub fn tree_after(&self, run: &Run) -> Result<Tree> {
        let mut tree =
            self.folder.as_ref().map(|folder| read_tree(self.stage.world(), folder)).transpose()?.unwrap_or_default();
        tree.extend(run.files.clone());
        Ok(tree)
    }

    pub fn load(&self, scene: &mut Scene, model: ModelId, path: &Path) -> Result<ResourceId> {
        self.subject.load(self.stage.project, &mut scene.store, model, path, &mut Vec::new())
    }
}
