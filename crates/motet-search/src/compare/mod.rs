//! Whether two subjects do the same on every valid input.

mod difference;
mod solved;

use std::sync::atomic::{AtomicU64, Ordering};

use motet_base::{Diagnostic, Limits, Result};
use motet_engine::Observer;
use motet_ir::{Fault, FaultKind, Model, ModelId, Outcome};
use motet_model::Store;
use motet_model::compare::Order;
use motet_model::validate::Violation;

pub use difference::{Difference, Line, Version};

use crate::solve::{Effort, Scope};
use crate::{Ending, Hunt, Options, Run, Space, Step, Subject, Tally, Trial, Witness};

/// The part of its budget that sampling has before the solver's turn. It gets the rest only if that stays undecided.
const FIRST_SHARE: u64 = 4;

/// Two subjects to compare, and what counts. Their spaces have the same base and the same inputs.
#[derive(Clone, Copy)]
pub struct Rivals<'a> {
    pub old: &'a dyn Subject,
    pub new: &'a dyn Subject,
    /// Within the features of their output models.
    pub order: Order,
    pub counts_printed: bool,
    /// For each search of the solver.
    pub effort: Effort,
}

pub enum Verdict {
    /// A shrunk and replayed input, and all that differs on it. It is loose only if no rooted one was found.
    Differs(Box<Witness>, Vec<Difference>),
    /// They do the same on every valid input within the scope, rooted or loose.
    Same(Scope),
    Unknown {
        /// What kept the solver from deciding, with its place in a program if it has one.
        reason: Diagnostic,
        /// A smaller scope within which they are the same.
        same_within: Option<Scope>,
    },
}

pub struct Comparison {
    pub verdict: Verdict,
    pub tally: Tally,
    /// Of the runs that the tally counts, those that both end with an error. Which error does not count.
    pub both_failed: u64,
    /// What kept runs from ending as they would in Eclipse, such as a call into Java.
    pub unknown: Vec<Fault>,
}

impl<'a> Rivals<'a> {
    /// Everything counts.
    pub fn new(old: &'a dyn Subject, new: &'a dyn Subject) -> Self {
        let effort = Effort { size: 4_000_000, work_each: 20_000_000, work: 40_000_000, minimises: false };
        Rivals { old, new, order: Order::AsDeclared, counts_printed: true, effort }
    }

    /// Samples, and then solves. It fails if a subject cannot be run at all, or has no valid input.
    pub fn compare(&self, options: &Options) -> Result<Comparison> {
        let whole = options.loose();
        let first = Options {
            patience: whole.patience / FIRST_SHARE,
            runs: whole.runs.div_ceil(FIRST_SHARE),
            steps: whole.steps.div_ceil(FIRST_SHARE),
            ..whole.clone()
        };
        let both_failed = AtomicU64::new(0);
        let mut hunt = Hunt::new(self, &first, |new| self.judge(new, &both_failed));
        hunt.sample(1)?;
        let mut verdict = solved::solve(self, &mut hunt);
        if matches!(verdict, Some(Verdict::Unknown { .. })) {
            hunt.options = &whole;
            let ending = hunt.sample(1)?;
            verdict = verdict.filter(|_| ending != Ending::Satisfied);
        }
        if hunt.tally.runs == 0 && options.stop().is_none() {
            let none = Diagnostic::plain("no valid input was found, so nothing was compared");
            return Err(none.with_help("`motet find` says whether the constraints contradict each other"));
        }
        let verdict = match hunt.witnesses().get(&()) {
            Some(witness) => {
                let new = hunt.replay(&witness.input);
                let differences = self.differences(&Trial::new(self.old, &witness.input, new.limits), &new);
                Verdict::Differs(Box::new(witness.clone()), differences)
            }
            None => verdict.unwrap_or_else(|| Verdict::unknown(Diagnostic::plain("a difference did not repeat"))),
        };
        let (both_failed, unknown) = (both_failed.load(Ordering::Relaxed), hunt.unknown.into_values().collect());
        Ok(Comparison { verdict, tally: hunt.tally, both_failed, unknown })
    }

    /// Runs the old subject on the input of a trial of the new one, which then stands for both.
    fn judge(&self, new: &mut Trial, both_failed: &AtomicU64) -> Vec<()> {
        let old = Trial::new(self.old, new.input, new.limits);
        let differ = self.differ(&old, new);
        both_failed.fetch_add(u64::from(old.error().and(new.error()).is_some()), Ordering::Relaxed);
        new.run.steps = new.run.steps.saturating_add(old.run.steps);
        new.coverage.merge(&old.coverage);
        if let Some(fault) = old.unknown() {
            new.run.outcome = Err(fault.clone());
        }
        // A hunt gives up on a subject that cannot be run only while nothing was reached.
        if new.unknown().is_some_and(|fault| fault.kind == FaultKind::BadInput) {
            new.coverage = Default::default();
        }
        differ.then_some(()).into_iter().collect()
    }

    /// Each output of the old subject with the new one's: that in the same resource, or else the next that is left.
    fn outputs_in_pairs(&self) -> Vec<[ModelId; 2]> {
        let resource = |subject: &dyn Subject, model: ModelId| subject.space().models[model.0].resource;
        let [old, new] = [self.old, self.new].map(|it| it.outputs().iter().map(|output| output.0).collect::<Vec<_>>());
        let twin = |&own: &ModelId| new.iter().copied().find(|&it| resource(self.new, it) == resource(self.old, own));
        let mut left = new.iter().copied().filter(|&it| old.iter().all(|own| twin(own) != Some(it)));
        old.iter().filter_map(|own| Some([*own, twin(own).or_else(|| left.next())?])).collect()
    }
}

impl Verdict {
    fn unknown(reason: Diagnostic) -> Self {
        Verdict::Unknown { reason, same_within: None }
    }
}

/// A hunt sees the code of both, and runs the new one. Its judge runs the old.
impl Subject for Rivals<'_> {
    fn space(&self) -> &Space {
        self.new.space()
    }

    fn steps(&self) -> Vec<Step<'_>> {
        [self.old.steps(), self.new.steps()].concat()
    }

    fn run(&self, store: &mut Store, models: &mut [Model], limits: Limits, observer: &mut dyn Observer) -> Run {
        // Values worth trying come from what either compares.
        if observer.wants_values() {
            self.old.run(&mut store.clone(), &mut self.old.space().models.clone(), limits, observer);
        }
        self.new.run(store, models, limits, observer)
    }

    fn violations(&self, _: &mut Store, _: &[Model], _: Limits) -> Outcome<Vec<Violation>> {
        Ok(Vec::new())
    }
}
