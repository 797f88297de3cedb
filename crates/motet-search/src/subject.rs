//! What is searched, and one run of it.

use motet_base::{Diagnostic, Limit, Limits};
use motet_engine::{Capture, Observer};
use motet_ir::{Fault, FaultKind, Model, ModelId, Outcome, Setting, Unit};
use motet_model::Store;
use motet_model::validate::Violation;
use motet_symbolic::{Evaluator, Flaw, Sym, TooLarge};

use crate::{Coverage, Space};

/// A program, a chain or a black box. A [`Space`] is the subject that runs nothing.
pub trait Subject: Sync {
    fn space(&self) -> &Space;

    /// Its programs, in the order in which they run.
    fn steps(&self) -> Vec<Step<'_>>;

    /// The code of its programs, but for the black boxes.
    fn units(&self) -> Vec<&Unit> {
        self.steps().iter().filter_map(|step| step.unit).collect()
    }

    fn has_black_box(&self) -> bool {
        self.steps().iter().any(|step| step.unit.is_none())
    }

    /// Runs on an input, which it may change. `models` start as the space's, and an output may end up in another resource.
    fn run(&self, store: &mut Store, models: &mut [Model], limits: Limits, observer: &mut dyn Observer) -> Run;

    /// Shows an observer a run on a copy of an input. Of a black box there is nothing to see.
    fn watch(&self, input: &Store, observer: &mut dyn Observer) {
        if !self.has_black_box() {
            let space = self.space();
            self.run(&mut input.clone(), &mut space.models.clone(), space.limits_for(input), observer);
        }
    }

    /// What is wrong with the outputs of a run that succeeded, but for what the user allows.
    fn violations(&self, store: &mut Store, models: &[Model], limits: Limits) -> Outcome<Vec<Violation>>;

    /// The models that [`Subject::violations`] checks, each with the units of its constraints.
    fn outputs(&self) -> Vec<(ModelId, &[Unit])> {
        Vec::new()
    }

    /// What its program's `main` is given, as the test of one rule or helper has it.
    fn arguments(&self, _: &mut Evaluator) -> Result<Vec<Sym>, TooLarge> {
        Ok(Vec::new())
    }

    /// Itself, if it has several steps that can be run on their own.
    fn as_chain(&self) -> Option<&dyn crate::Chain> {
        None
    }

    /// Whether the user allows the outputs a flaw.
    fn allows(&self, _: Flaw) -> bool {
        false
    }
}

/// One program of a subject.
#[derive(Clone, Copy)]
pub struct Step<'a> {
    /// A black box has none.
    pub unit: Option<&'a Unit>,
    /// The models as the program knows them.
    pub setting: &'a Setting,
    /// For each of those, which of the space's it is.
    pub links: &'a [ModelId],
    /// In ATL's refining mode: the space's target, and the source that becomes it.
    pub refines: Option<(ModelId, ModelId)>,
}

impl Step<'_> {
    /// The models as the program knows them. A refining program's target becomes its source's resource among `all`.
    pub fn models(&self, all: &mut [Model]) -> Vec<Model> {
        if let Some((target, source)) = self.refines {
            all[target.0].resource = all[source.0].resource;
        }
        let slots = self.setting.models.iter().zip(self.links);
        slots.map(|(slot, link)| Model { name: slot.name, role: slot.role, ..all[link.0] }).collect()
    }
}

/// How a run ended, and what it left besides its models.
pub struct Run {
    pub outcome: Outcome<()>,
    /// The engine's steps. A black box counts as very many.
    pub steps: u64,
    pub output: Capture,
}

impl Subject for Space {
    fn space(&self) -> &Space {
        self
    }

    fn steps(&self) -> Vec<Step<'_>> {
        Vec::new()
    }

    fn run(&self, _: &mut Store, _: &mut [Model], _: Limits, _: &mut dyn Observer) -> Run {
        Run { outcome: Ok(()), steps: 0, output: Capture::default() }
    }

    fn violations(&self, _: &mut Store, _: &[Model], _: Limits) -> Outcome<Vec<Violation>> {
        Ok(Vec::new())
    }
}

/// A finished run on a valid input. A judge may evaluate more on it, and add to its coverage and its steps.
pub struct Trial<'a> {
    /// The input as it was before the run.
    pub input: &'a Store,
    /// The store as the run left it, with its models.
    pub store: Store,
    pub models: Vec<Model>,
    /// Unbounded recursion is a [`FaultKind::Error`] here, as it is in Eclipse. Any other kind of fault says nothing
    /// about the program.
    pub run: Run,
    pub coverage: Coverage,
    /// Those of the run: low while sampling, and the user's in a replay.
    pub limits: Limits,
    /// Whether the error is unbounded recursion.
    pub overflowed: bool,
}

impl<'a> Trial<'a> {
    pub fn new(subject: &dyn Subject, input: &'a Store, limits: Limits) -> Self {
        let (mut store, mut models, mut coverage) =
            (subject.space().with_profiles(input.clone()), subject.space().models.clone(), Coverage::default());
        let mut run = subject.run(&mut store, &mut models, limits, &mut coverage);
        // Java's stack ends well before the default limit. A lower one that the user set proves nothing.
        let is_past_java = subject.space().limits.call_depth >= Limits::default().call_depth;
        let is_too_deep =
            |fault: &Fault| fault.kind == FaultKind::Limit && fault.diagnostic.limit == Some(Limit::CallDepth);
        let overflow = run.outcome.as_mut().err().filter(|fault| is_past_java && is_too_deep(fault));
        let overflowed = overflow.map(|fault| *fault = endless_recursion(&fault.diagnostic)).is_some();
        Trial { input, store, models, run, coverage, limits, overflowed }
    }

    /// The run's steps, and some for building and validating each object.
    pub(crate) fn work(&self) -> u64 {
        const STEPS_PER_OBJECT: u64 = 10;
        self.run.steps.saturating_add(STEPS_PER_OBJECT * self.store.objects().len() as u64)
    }

    /// The error with which Eclipse would stop too.
    pub fn error(&self) -> Option<&Diagnostic> {
        self.run.outcome.as_ref().err().filter(|fault| fault.kind == FaultKind::Error).map(|fault| &fault.diagnostic)
    }

    /// Why nothing is known of how Eclipse would end this run.
    pub fn unknown(&self) -> Option<&Fault> {
        self.run.outcome.as_ref().err().filter(|fault| fault.kind != FaultKind::Error)
    }
}

/// The error at the first call of the cycle in the text, so that its place does not depend on where the limit struck.
fn endless_recursion(overflow: &Diagnostic) -> Fault {
    let stack = &overflow.stack;
    let cycle = stack.get(stack.len() / 4..stack.len() / 2).unwrap_or_default();
    let span = cycle.iter().map(|frame| frame.span).min().unwrap_or(overflow.span);
    let mut error = Diagnostic::error(span, "the recursion never ends").with_label("this call comes back to itself");
    let mut seen = rustc_hash::FxHashSet::default();
    error.stack = stack.iter().rev().filter(|frame| frame.span != span && seen.insert(frame.span)).cloned().collect();
    error.stack.reverse();
    error.into()
}
