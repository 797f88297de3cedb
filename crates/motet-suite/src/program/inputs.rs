//! The `given` clauses.

use std::path::PathBuf;

use motet_base::{Diagnostic, Name, Result, Span};
use motet_ir::ModelId;
use motet_model::ClassId;
use motet_notation::{Blueprint, Example, Flaw};
use motet_project::Subject;

use super::{distribute, models_for, models_meant, validity, which_model};
use crate::excerpt;
use crate::files::Sample;
use crate::library::Home;
use crate::result::Findings;
use crate::stage::{Closed, Scene, Stage};
use crate::syntax::{Clause, ClauseKind, Given};

const ROLE: &str = "input";

pub(super) struct Inputs<'a> {
    stage: Stage<'a>,
    subject: &'a Subject,
    /// Each with the models that it fills. An input that has none is empty.
    sources: Vec<(Vec<ModelId>, Source)>,
    /// The objects that the sources name, for other clauses to use.
    pub names: Vec<(Name, ClassId)>,
    may_be_invalid: bool,
    /// The models of `given any` or `given covering`, and those of `given some`.
    pub any: Vec<ModelId>,
    pub some: Vec<ModelId>,
}

enum Source {
    Objects(Blueprint),
    File(PathBuf, Span),
    /// The case's file.
    Sample(Span),
}

impl<'a> Inputs<'a> {
    pub fn new(stage: Stage<'a>, subject: &'a Subject, home: Home<'a>, clauses: &'a [Clause]) -> Result<Self> {
        let may_be_invalid = clauses.iter().any(|clause| matches!(clause.kind, ClauseKind::AllowInvalidInput));
        let (sources, names, any, some) = Default::default();
        let mut inputs = Inputs { stage, subject, sources, names, may_be_invalid, any, some };
        let candidates: Vec<_> = subject.inputs().collect();
        // `given any` stands for the inputs that no other clause gives.
        let (open, written): (Vec<_>, Vec<_>) = clauses
            .iter()
            .partition(|clause| matches!(clause.kind, ClauseKind::Given(None, Given::Any | Given::Covering(_))));
        for clause in written.into_iter().chain(open) {
            if let ClauseKind::Given(model, given) = &clause.kind {
                let mut models = models_meant(stage.setting, *model, &candidates, ROLE)?;
                models.retain(|model| {
                    !inputs.any.contains(model) && inputs.sources.iter().all(|(filled, _)| !filled.contains(model))
                });
                if models.is_empty() && !candidates.is_empty() {
                    return Err(Diagnostic::error(clause.head, "this input is already given")
                        .with_help("join objects with `+`, as in `given { … } + { … }`"));
                }
                inputs.add(home, given, models, clause.head)?;
            }
        }
        Ok(inputs)
    }

    fn add(&mut self, home: Home<'a>, given: &'a Given, mut models: Vec<ModelId>, head: Span) -> Result<()> {
        let source = match given {
            Given::Any | Given::Covering(_) if !models.is_empty() => {
                self.any.extend(models);
                return Ok(());
            }
            Given::Objects(layers) | Given::Some(layers) => {
                let expansion = home.expand(layers)?;
                models = models_for(self.stage.setting, &expansion, models, head, ROLE)?;
                let blueprint = self.stage.blueprint(&expansion, &models, &self.names)?;
                self.names.extend(blueprint.graph().names());
                self.some.extend(models.iter().filter(|_| matches!(given, Given::Some(_))));
                Source::Objects(blueprint)
            }
            _ if models.len() != 1 => return Err(which_model(self.stage.setting, &models, head, ROLE)),
            Given::File(name) => Source::File(home.path(&name.text), name.span),
            _ => Source::Sample(head),
        };
        self.sources.push((models, source));
        Ok(())
    }

    /// The models of one case, but for what a search supplies. They are unfit if this adds to the failures.
    pub fn provide(&self, sample: Option<&Sample>, findings: &mut Findings) -> Result<(Scene, Closed)> {
        let Stage { project, setting, .. } = self.stage;
        let (store, models) = self.subject.prepare(project, &mut findings.warnings)?;
        let mut scene = Scene { store, models, named: Vec::new() };
        let mut closed = Closed::new();
        for (models, source) in &self.sources {
            let file = match source {
                Source::Objects(blueprint) => {
                    findings.failures.extend(self.build(&mut scene, models, blueprint, &mut closed)?);
                    None
                }
                Source::File(path, span) => Some((path, span)),
                Source::Sample(span) => sample.map(|sample| (&sample.path, span)),
            };
            if let Some((path, span)) = file {
                let loaded = self.subject.load(project, &mut scene.store, models[0], path, &mut findings.warnings);
                scene.models[models[0].0].resource = loaded.map_err(|error| error.or_at(*span))?;
            }
        }
        if findings.failures.is_empty() && !self.may_be_invalid {
            let is_whole = |model: &ModelId| {
                setting.models[model.0].role.is_read() && !self.any.contains(model) && !self.some.contains(model)
            };
            for model in setting.model_ids().filter(is_whole) {
                validity::check(self.stage, &mut scene, model, None, findings)?;
            }
        }
        Ok((scene, closed))
    }

    /// Adds written objects to a scene, and gives a failure for each thing that no model can hold.
    fn build(
        &self,
        scene: &mut Scene,
        models: &[ModelId],
        blueprint: &Blueprint,
        closed: &mut Closed,
    ) -> Result<Vec<Diagnostic>> {
        let resources: Vec<_> = models.iter().map(|&model| (model, scene.models[model.0].resource)).collect();
        let built = self.stage.with_outside(scene, |store, _, outside| {
            blueprint.build_example(&Example::BASE, store, resources[0].1, outside)
        });
        let built = built.map_err(|fault| fault.diagnostic)?;
        scene.named.extend(built.named.into_iter().flatten());
        closed.extend(built.closed);
        distribute(self.stage.setting, &mut scene.store, &resources);
        let failure = |Flaw { mut diagnostic, .. }| {
            diagnostic.message = format!("the input is invalid: {}", diagnostic.message);
            diagnostic
                .notes
                .extend(self.may_be_invalid.then(|| "no model can hold this, so it cannot be allowed".into()));
            diagnostic
        };
        Ok(excerpt::first_few(built.flaws.into_iter().map(failure)))
    }
}
