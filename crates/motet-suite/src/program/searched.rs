//! A test's subject as a search sees it.

use motet_base::{Limits, Result};
use motet_engine::{Capture, Observer};
use motet_ir::{Model, ModelId, Outcome, Unit, Value};
use motet_model::validate::Violation;
use motet_model::{ObjectId, Store};
use motet_project::{Run, Searchable, excuses_flaw};
use motet_search::solve::{Evaluator, Sym, TooLarge};
use motet_search::{Flaw, Space, Step, Subject, Trial};

use super::levels::TextChecks;
use super::oracle::Oracle;
use crate::Recording;
use crate::result::Findings;
use crate::stage::Scene;
use crate::syntax::Level;

/// What the tools that judge one input count as among the engine's steps, in which a search is budgeted.
const STEPS_OF_TOOLS: u64 = 2_000_000;

/// It runs as the test says: in its given folder, or just one rule. It allows what the test allows.
pub(super) struct Searched<'a> {
    pub whole: Searchable<'a>,
    pub oracle: &'a Oracle<'a>,
    pub named: &'a [ObjectId],
    /// What judges its text, at a level or beside the other clauses.
    pub texts: Option<(&'a TextChecks<'a>, Option<Level>)>,
}

impl Searched<'_> {
    pub fn judge(&self, trial: &mut Trial) -> Result<Findings> {
        let Some((texts, level)) = self.texts else { return self.judge_clauses(trial) };
        let findings = if level.is_none() { self.judge_clauses(trial)? } else { Findings::default() };
        if !findings.failures.is_empty() {
            return Ok(findings);
        }
        let (store, models) = (self.space().with_profiles(trial.input.clone()), self.space().models.clone());
        texts.judge_trial(self.oracle, level, &Scene { store, models, named: self.named.to_vec() }, trial)
    }

    fn judge_clauses(&self, trial: &mut Trial) -> Result<Findings> {
        if self.oracle.member.is_some() && !trial.overflowed {
            // A trial does not keep the call's result, so the call is made again.
            let mut scene =
                Scene { store: trial.input.clone(), models: self.space().models.clone(), named: self.named.to_vec() };
            return self.oracle.judge(&mut scene, None, Recording::default());
        }
        let (run, ending) = left_by(trial);
        self.oracle.review(&mut Scene::after(trial, self.named), run, ending, None)
    }
}

/// The text of a search's run, and how it ended.
pub(super) fn left_by(trial: &Trial) -> (Run<'static>, Outcome) {
    let Capture { printed, files } = trial.run.output.clone();
    (Run { printed, files, ..Run::default() }, trial.run.outcome.clone().map(|()| Value::Null))
}

impl Subject for Searched<'_> {
    fn space(&self) -> &Space {
        &self.whole.space
    }

    fn steps(&self) -> Vec<Step<'_>> {
        let member = self.oracle.member.as_ref().map(|member| &member.unit);
        self.whole.steps().into_iter().map(|step| Step { unit: member.or(step.unit), ..step }).collect()
    }

    fn arguments(&self, evaluator: &mut Evaluator) -> Result<Vec<Sym>, TooLarge> {
        let Some(member) = &self.oracle.member else { return Ok(Vec::new()) };
        member.open_arguments(self.oracle.stage, evaluator, &self.space().models, self.named)
    }

    fn run(
        &self,
        store: &mut Store,
        models: &mut [Model],
        limits: Limits,
        observer: &mut dyn Observer,
    ) -> motet_search::Run {
        let mut run = Run { limits: Some(limits), ..self.oracle.surroundings() };
        let outcome = self.oracle.execute(store, models, self.named, &mut run, Some(observer)).map(drop);
        if self.texts.is_some_and(|(texts, level)| texts.call_tools(self.oracle, level)) {
            run.steps += STEPS_OF_TOOLS;
        }
        run.into_searched(outcome)
    }

    fn violations(&self, store: &mut Store, models: &[Model], limits: Limits) -> Outcome<Vec<Violation>> {
        self.whole.violations(store, models, limits)
    }

    fn outputs(&self) -> Vec<(ModelId, &[Unit])> {
        self.whole.outputs()
    }

    fn allows(&self, flaw: Flaw) -> bool {
        let schema = &self.oracle.stage.domain.schema;
        self.oracle.allowed.as_ref().is_none_or(|allowed| allowed.iter().any(|name| excuses_flaw(name, schema, flaw)))
    }
}
