//! Objectives: a pattern in the result of a chain's step, and the search for an input that leads to it.

use motet_base::{Diagnostic, Result, Span, counted};
use motet_ir::{Model, ModelId, Query};
use motet_model::Store;
use motet_notation::{Match, Pattern, quote};
use motet_project::{Project, Searchable, Subject};
use motet_search::reach::{Aim, Blame, Trace, blame, reach};
use motet_search::solve::{Answer, Scope};
use motet_search::{Chain, Options, Subject as _};

use crate::excerpt::listing;
use crate::result::Findings;
use crate::search::given;
use crate::stage::{Scene, Stage, pattern};
use crate::syntax::{self, Check, CheckKind};

/// An objective, compiled against its chain.
pub struct Objective<'a> {
    pub chain: Searchable<'a>,
    /// The step whose result is to have the pattern.
    pub step: usize,
    stage: Stage<'a>,
    pattern: Pattern,
    query: Query,
}

/// What a search for an input comes to.
pub enum Outcome {
    Reached(Store),
    Impossible(Scope, Blame),
    Unknown(String),
}

impl Outcome {
    /// As [`reach`], with the step to blame.
    pub fn of(
        chain: &dyn Chain,
        aim: Aim,
        seeds: &[Store],
        hints: &dyn Fn() -> Vec<Store>,
        options: &Options,
    ) -> Result<Outcome> {
        Ok(match reach(chain, aim, seeds, hints, options)? {
            Answer::Found(input) => Outcome::Reached(input),
            Answer::None(scope) => Outcome::Impossible(scope, blame(chain, aim, options)),
            Answer::Unknown(reason) => Outcome::Unknown(reason),
        })
    }
}

impl<'a> Objective<'a> {
    pub fn new(
        project: &'a Project,
        subject: &'a Subject,
        syntax: &syntax::Objective,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Self> {
        let step = match syntax.after {
            Some(after) => subject.step_named(&after.name).map_err(|error| error.or_at(after.span))?,
            None => subject.steps.len() - 1,
        };
        let chain = Searchable::new(project, subject, warnings)?;
        let results: Vec<ModelId> = chain.steps()[step].results().map(|(own, _)| own).collect();
        if results.is_empty() {
            let message = format!("`{}` writes no model in which to look for a pattern", chain.step_name(step));
            return Err(Diagnostic::error(syntax.after.unwrap_or(syntax.subject).span, message)
                .with_help("name an earlier step with `after`, or aim at a line with `motet reach --line`"));
        }
        let stage = Stage { project, domain: &subject.domain, setting: &subject.steps[step].setting };
        let scope = stage.scope(&results, &[]);
        let pattern = pattern(&syntax.pattern, scope)?;
        let query = pattern.lower(scope);
        Ok(Objective { chain, step, stage, pattern, query })
    }

    pub fn search(&self, seeds: &[Store], options: &Options) -> Result<Outcome> {
        let matches = |store: &Store, models: &[Model]| self.find(store, models).is_some();
        let hints =
            || self.preconditions(None).into_iter().flat_map(|it| it.preconditions).filter_map(|it| it.model).collect();
        Outcome::of(&self.chain, Aim::pattern(self.step, &self.query, &matches), seeds, &hints, options)
    }

    /// For each step, the last first. A witness's run shows the way where there are too many.
    pub fn preconditions(&self, witness: Option<&Trace>) -> Vec<motet_chain::Stage> {
        let (steps, space) = (&self.chain.steps()[..=self.step], self.chain.space());
        let chain =
            motet_chain::Chain { steps, space, world: self.stage.world(), definitions: &self.stage.domain.definitions };
        let witness = witness.map(|trace| (&trace.store, &trace.models[..]));
        self.pattern.outline().map(|outline| motet_chain::preconditions(&chain, &outline, witness)).unwrap_or_default()
    }

    /// The objects that the pattern's stand for, at the end of a run up to the objective's step.
    pub fn matched(&self, trace: &Trace) -> Option<Match> {
        self.find(&trace.store, &trace.stages.last()?.1)
    }

    /// OCL that fails on a candidate does not hold of it.
    fn find(&self, store: &Store, models: &[Model]) -> Option<Match> {
        let mut scene = Scene { store: store.clone(), models: models.to_vec(), named: Vec::new() };
        self.stage.with_outside(&mut scene, |store, models, outside| self.pattern.find(store, models, outside)).ok()?
    }

    /// As a test, at this place.
    pub(crate) fn judge(&self, is_impossible: bool, span: Span, options: &Options) -> Result<Findings> {
        let passed = |remark| Findings { remarks: vec![remark], ..Findings::default() };
        let failed = |message: &str, note| Findings::failed(vec![Diagnostic::error(span, message).with_note(note)]);
        let space = self.chain.space();
        let mut findings = match self.search(&[], options)? {
            Outcome::Reached(input) if is_impossible => {
                let mut findings = failed("an input reaches this objective", given(space, &input, "it is valid:"));
                findings.counterexample = Some(crate::Counterexample { space: space.clone(), input });
                findings
            }
            Outcome::Reached(input) => {
                let size = counted(space.objects(&input).count(), "object");
                let mut findings = passed(format!("reached by an input of {size}"));
                findings.record.exhibits = crate::Exhibit::of_input("Witness", space, &input);
                findings
            }
            Outcome::Impossible(scope, blame) => {
                let remark = format!("{} within {scope}", blame.describe(&self.chain));
                if is_impossible { passed(remark) } else { failed("no input reaches this objective", remark) }
            }
            Outcome::Unknown(reason) => failed("it is not known whether an input reaches this objective", reason),
        };
        findings.record.reach.is_partial = true;
        Ok(findings)
    }
}

pub(crate) fn named<'c>(
    checks: impl Iterator<Item = &'c Check>,
    name: &str,
) -> Result<(&'c str, &'c syntax::Objective)> {
    let objective = |check: &'c Check| match &check.kind {
        CheckKind::Objective(objective) => Some((check.name.text.as_str(), objective)),
        _ => None,
    };
    let all: Vec<_> = checks.filter_map(objective).collect();
    let is_whole = all.iter().any(|(own, _)| *own == name);
    let fitting: Vec<_> =
        all.iter().filter(|(own, _)| if is_whole { *own == name } else { own.contains(name) }).collect();
    let line = |(own, objective): &(&str, &syntax::Objective)| format!("{} of {}", quote(own), objective.subject.name);
    match fitting[..] {
        [only] => Ok(*only),
        [] if all.is_empty() => Err(Diagnostic::plain("there are no objectives here")
            .with_help("write `objective \"NAME\" of CHAIN after STEP { PATTERN }` in a `.motet` file")),
        [] => Err(Diagnostic::plain(format!("`{name}` is in no objective's name"))
            .with_note(listing("the objectives are:", all.iter().map(line)))),
        _ => Err(Diagnostic::plain(format!("`{name}` fits {} objectives", fitting.len()))
            .with_note(listing("they are:", fitting.into_iter().map(line)))
            .with_help("give more of the name, or after it the file that has the objective")),
    }
}
