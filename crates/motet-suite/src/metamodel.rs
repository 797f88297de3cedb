//! Tests of a metamodel: examples that it must accept, and examples that it must reject.

use std::path::PathBuf;

use motet_base::{Diagnostic, Name, Result, Severity, Span};
use motet_ir::{Model, ModelId, ModelRole, Value};
use motet_model::Store;
use motet_model::validate::{Rule, Violation};
use motet_notation::syntax::{Because, Reason};
use motet_notation::{Blueprint, Built, Draft, Example};

use crate::assertion::Assertion;
use crate::library::{Expansion, Home};
use crate::result::Findings;
use crate::search::{self, Bounds, Question};
use crate::stage::{Scene, Stage};
use crate::syntax::{ClauseKind, Given, Test};
use crate::{Options, Record, excerpt};

const ONLY_MODEL: &[ModelId] = &[ModelId(0)];

/// What a test says, before its metamodel is known.
pub(crate) struct Examples<'a> {
    test: &'a Test,
    expansion: Expansion<'a>,
    draft: Draft<'a>,
    pub cases: Vec<Case>,
}

pub(crate) struct Case {
    pub example: Example,
    /// The model's file, where it is not written in the test.
    file: Option<(PathBuf, Span)>,
    /// It is derived from a mark.
    is_derived: bool,
}

pub(crate) struct MetamodelTest<'a> {
    stage: Stage<'a>,
    blueprint: Blueprint,
    /// Why the base is rejected, in an `invalid` test.
    base_reasons: &'a [Because],
    /// Unknown names, which fail every example.
    missing: Vec<Diagnostic>,
    /// One that names what the metamodel does not have yet fails the positive example.
    assertions: Vec<Result<Assertion>>,
    /// Those of `given any`.
    bounds: Option<Bounds>,
}

/// One ground on which an example is rejected.
struct Objection {
    reason: Reason,
    diagnostic: Diagnostic,
    /// Otherwise it may stem from what had to be left out of the model, and `because` need not name it.
    is_certain: bool,
}

impl<'a> Examples<'a> {
    pub fn new(home: Home<'a>, test: &'a Test, span: Span) -> Result<Self> {
        if let Some(member) = test.member {
            return Err(Diagnostic::error(
                member.span,
                format!("`{}` is a metamodel, and has no rules or helpers", test.subject.name),
            )
            .with_help("call its operations in an `assert`"));
        }
        let mut given = None;
        for clause in &test.body.clauses {
            let complaint = match &clause.kind {
                ClauseKind::Given(_, Given::Some(_) | Given::Covering(_)) => {
                    format!("this clause needs a program, and `{}` is a metamodel", test.subject.name)
                }
                ClauseKind::Given(_, Given::Any)
                    if test.invalid.is_some() || !test.body.objects.elements.is_empty() =>
                {
                    "`given any` stands for all valid models, so the test can have no example of its own".into()
                }
                ClauseKind::Assume(_) | ClauseKind::Scope(_) | ClauseKind::Seed(_) => continue,
                ClauseKind::Given(None, source) if given.replace(source).is_none() => continue,
                ClauseKind::Given(..) => "a test of a metamodel has one model".into(),
                ClauseKind::Assert(_) if test.invalid.is_none() => continue,
                ClauseKind::Assert(_) => "an `invalid` test has no valid example to check this on".into(),
                _ => format!("this clause needs a program, and `{}` is a metamodel", test.subject.name),
            };
            return Err(Diagnostic::error(clause.head, complaint));
        }
        let (mut expansion, files) = match given {
            Some(Given::Objects(layers)) => (home.expand(layers)?, Vec::new()),
            Some(Given::File(name)) => (Expansion::default(), vec![(String::new(), home.path(&name.text), name.span)]),
            Some(Given::Each(pattern)) => {
                let samples = home.samples(pattern)?.into_iter();
                (Expansion::default(), samples.map(|sample| (sample.name, sample.path, pattern.span)).collect())
            }
            _ => Default::default(),
        };
        if !files.is_empty() && !test.body.objects.elements.is_empty() {
            return Err(Diagnostic::error(test.body.objects.span, "objects cannot be added to a model from a file"));
        }
        expansion.blocks.push(&test.body.objects);
        let draft = Draft::new(&expansion.blocks)?;
        let mut base = Example::BASE;
        (base.is_positive, base.span) = (test.invalid.is_none(), span);
        base.because = test.invalid.iter().flat_map(|invalid| &invalid.because).copied().collect();
        let mut cases = Vec::new();
        for (title, path, span) in files {
            let mut example = base.clone();
            example.title = title;
            cases.push(Case { example, file: Some((path, span)), is_derived: false });
        }
        if cases.is_empty() {
            let case = |(index, example)| Case { example, file: None, is_derived: index > 0 };
            cases = draft.examples(base)?.into_iter().enumerate().map(case).collect();
        }
        Ok(Examples { test, expansion, draft, cases })
    }

    pub fn compile(&self, stage: Stage<'a>) -> Result<MetamodelTest<'a>> {
        stage.check_fixtures(&self.expansion)?;
        let graph = self.draft.resolve(stage.scope(ONLY_MODEL, &[]))?;
        let base_reasons = self.test.invalid.as_ref().map_or(&[][..], |invalid| &invalid.because);
        let wants_unknown = base_reasons.iter().any(|because| because.reason == Reason::Unknown);
        let missing = if wants_unknown { Vec::new() } else { graph.unknown_names() };
        let names: Vec<_> = graph.names().collect();
        let assertions = self.test.body.clauses.iter().filter_map(|clause| match &clause.kind {
            ClauseKind::Assert(expr) => Some(Assertion::new(expr, stage.scope(ONLY_MODEL, &names), &[])),
            _ => None,
        });
        let (assertions, blueprint) = (assertions.collect(), Blueprint::new(graph, stage.domain.definitions.unit())?);
        let bounds = Bounds::new(&self.test.body.clauses, stage.scope(ONLY_MODEL, &names))?;
        Ok(MetamodelTest { stage, blueprint, base_reasons, missing, assertions, bounds })
    }
}

impl MetamodelTest<'_> {
    /// What its example and its assertions name, and the metamodel does not have.
    pub fn unknown_names(&self) -> Vec<Diagnostic> {
        self.missing.iter().chain(self.assertions.iter().filter_map(|it| it.as_ref().err())).cloned().collect()
    }

    pub fn run(&self, case: &Case, options: &Options) -> Result<Findings> {
        if !self.missing.is_empty() {
            return Ok(Findings::failed(self.missing.clone()));
        }
        let mut findings = Findings::default();
        let (scene, built) = self.build(case, &mut findings.warnings)?;
        if let Some(bounds) = &self.bounds {
            let metamodel = Some(scene.models[0].name);
            let findings = self.search(bounds, scene, options)?;
            return Ok(Findings { record: Record { metamodel, ..findings.record }, ..findings });
        }
        let record = Record::of_example(options.recording, self.stage, &scene, &built);
        Ok(Findings { record, ..self.judge(case, scene, built, findings)? })
    }

    fn judge(&self, case: &Case, mut scene: Scene, built: Built, mut findings: Findings) -> Result<Findings> {
        let violations = match self.stage.domain.validate(&mut scene.store, scene.models[0].resource, 0) {
            Ok(violations) => violations,
            // A constraint may trip over a model that lacks part of what is written.
            Err(_) if !built.flaws.is_empty() => Vec::new(),
            Err(fault) => return findings.absorb(fault).map(|()| findings),
        };
        let objections = self.objections(&scene.store, &built, &violations);
        if !case.example.is_positive {
            return Ok(Findings { warnings: findings.warnings, ..self.judge_negative(case, &scene, objections) });
        }
        let certain = objections.into_iter().filter(|objection| objection.is_certain);
        findings.failures = excerpt::first_few(certain.map(|Objection { mut diagnostic, .. }| {
            diagnostic.message = format!("the example is invalid: {}", diagnostic.message);
            diagnostic.or_at(case.example.span)
        }));
        if findings.failures.is_empty() && !case.is_derived {
            let named: Vec<_> = built.named.into_iter().map(Value::from).collect();
            findings.failures = self.broken_assertions(&mut scene.store, &scene.models, &named)?;
        }
        Ok(findings)
    }

    fn broken_assertions(&self, store: &mut Store, models: &[Model], named: &[Value]) -> Result<Vec<Diagnostic>> {
        let failure = |assertion: &Result<Assertion>| match assertion {
            Ok(assertion) => assertion.check(self.stage, store, models, named),
            Err(unknown) => Ok(Some(unknown.clone())),
        };
        self.assertions.iter().map(failure).filter_map(Result::transpose).collect()
    }

    /// Looks for a valid model that breaks an assertion.
    fn search(&self, bounds: &Bounds, empty: Scene, options: &Options) -> Result<Findings> {
        let space = bounds.space(self.stage, empty, ONLY_MODEL, None);
        let code: Vec<_> = self.assertions.iter().flatten().map(|it| search::bind(&it.function, &[])).collect();
        let question = Question {
            subject: &space,
            judge: &|trial| self.broken_assertions(&mut trial.store, &trial.models, &[]).map(Findings::failed),
            code: code.clone(),
            fails: &|encoding| search::breaks_any(encoding, &space, &code),
            beyond_solver: None,
        };
        bounds.search(&question, options)
    }

    fn build(&self, case: &Case, warnings: &mut Vec<Diagnostic>) -> Result<(Scene, Built)> {
        let Stage { project, domain, setting } = self.stage;
        let (mut store, name) = (Store::new(domain.schema.clone()), setting.models[0].name);
        let resource = match &case.file {
            Some((path, span)) => {
                domain.read_model(project, &mut store, 0, path, warnings).map_err(|error| error.or_at(*span))?
            }
            None => store.add_resource(&name, None),
        };
        let mut scene =
            Scene { store, models: vec![Model { name, role: ModelRole::Source, resource }], named: Vec::new() };
        let built = self.stage.with_outside(&mut scene, |store, _, outside| {
            self.blueprint.build_example(&case.example, store, resource, outside)
        });
        Ok((scene, built.map_err(|fault| fault.diagnostic)?))
    }

    fn objections(&self, store: &Store, built: &Built, violations: &[Violation]) -> Vec<Objection> {
        let written = built.flaws.iter().map(|flaw| Objection {
            reason: flaw.reason,
            diagnostic: flaw.diagnostic.clone(),
            is_certain: true,
        });
        let found = violations.iter().filter(|violation| violation.severity == Severity::Error).map(|violation| {
            let reason = match violation.rule {
                Rule::Multiplicity => {
                    Reason::Multiplicity(violation.feature.map(|feature| store.schema()[feature].name))
                }
                rule => Reason::named(Name::new(rule.name())),
            };
            let is_certain = match (violation.rule, violation.object.zip(violation.feature)) {
                (Rule::Invariant(_), _) => built.altered.is_empty(),
                (_, slot) => slot.is_none_or(|slot| !built.altered.contains(&slot)),
            };
            Objection { reason, diagnostic: violation.diagnostic(self.stage.world()), is_certain }
        });
        written.chain(found).collect()
    }

    fn judge_negative(&self, case: &Case, scene: &Scene, mut objections: Vec<Objection>) -> Findings {
        let example = &case.example;
        let is_inherited = case.is_derived && example.because.is_empty();
        let named = if is_inherited { self.base_reasons } else { &example.because };
        let is_named = |objection: &Objection| named.iter().any(|because| because.reason.covers(objection.reason));
        objections.retain(|objection| objection.is_certain || is_named(objection));
        if objections.is_empty() {
            return Findings::failed(vec![self.accepted(case, scene)]);
        }
        let reasons = distinct_reasons(&objections);
        let details =
            objections.iter().map(|objection| format!("{}: {}", objection.reason, objection.diagnostic.message));
        // Leaving out what is optional may take away one of the base's reasons, but must add none.
        let is_absent =
            |because: &&Because| !objections.iter().any(|objection| because.reason.covers(objection.reason));
        let absent = named.iter().find(is_absent).filter(|_| !is_inherited);
        let unnamed = objections.iter().find(|objection| !is_named(objection));
        let (span, message) = match (absent, unnamed.zip(named.last())) {
            (Some(absent), _) => {
                (absent.span, format!("the example is rejected because {reasons}, not because {}", absent.reason))
            }
            (None, Some((unnamed, last))) => {
                (last.span, format!("the example is also rejected because {}", unnamed.reason))
            }
            (None, None) => {
                let remarks = std::iter::once(format!("rejected because {reasons}")).chain(details).collect();
                return Findings { remarks, ..Findings::default() };
            }
        };
        let failure = Diagnostic::error(span, message).with_note(excerpt::listing("what is wrong with it:", details));
        Findings::failed(vec![failure.with_help(format!("if that is meant, write `because {reasons}`"))])
    }

    fn accepted(&self, case: &Case, scene: &Scene) -> Diagnostic {
        let which = if case.is_derived { format!("the example {}", case.example.title) } else { "the example".into() };
        let message = format!("`{}` accepts {which}, and should reject it", self.stage.setting.metamodels[0].name);
        let mut failure = Diagnostic::error(case.example.span, message);
        failure.notes.extend(excerpt::model(&scene.store, scene.models[0].resource, "the example"));
        failure
    }
}

/// "multiplicity(source), NoCycles"
fn distinct_reasons(objections: &[Objection]) -> String {
    let mut reasons = Vec::new();
    for objection in objections {
        reasons.extend(Some(objection.reason).filter(|reason| !reasons.contains(reason)));
    }
    reasons.iter().map(Reason::to_string).collect::<Vec<_>>().join(", ")
}
