//! The bounds of a search, and how it went.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use crate::Placement;

type Progress = dyn Fn(&Tally) + Send + Sync;

#[derive(Clone)]
pub struct Options {
    pub seed: u64,
    /// Objects of each class in solving. Sampling goes beyond it, to inputs of ten times as many objects in all.
    pub scope: usize,
    /// `Loose` tries both kinds of input, and gives a loose witness only for a goal that no rooted one met.
    pub placement: Placement,
    /// Sampling ends when this many inputs in a row, and three times as many as came before, have shown nothing new.
    pub patience: u64,
    /// The most inputs to try, and the most steps of the engine for them all.
    pub runs: u64,
    pub steps: u64,
    /// An outer limit. A search that meets it does not repeat.
    pub deadline: Option<Instant>,
    /// Set from outside, it ends the search with what has been found.
    pub interrupted: Arc<AtomicBool>,
    /// Is told how far the search is, many times a second.
    pub progress: Option<Arc<Progress>>,
}

impl Default for Options {
    fn default() -> Self {
        Options {
            seed: 0,
            scope: 4,
            placement: Placement::Rooted,
            patience: 3_000,
            runs: 40_000,
            steps: 20_000_000,
            deadline: None,
            interrupted: Arc::default(),
            progress: None,
        }
    }
}

impl Options {
    /// The same, where any object may be a root.
    pub(crate) fn loose(&self) -> Options {
        Options { placement: Placement::Loose, ..self.clone() }
    }

    /// Why the search must end now, whatever is left of its budget.
    pub fn stop(&self) -> Option<Ending> {
        if self.interrupted.load(Ordering::Relaxed) {
            return Some(Ending::Interrupted);
        }
        self.deadline.filter(|&deadline| Instant::now() >= deadline).map(|_| Ending::OutOfTime)
    }
}

/// Why sampling ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// As many goals were met as were asked for.
    Satisfied,
    /// Its patience, runs or steps were used up.
    Exhausted,
    OutOfTime,
    Interrupted,
}

/// The work done so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// Inputs that sampling set out to build.
    pub attempts: u64,
    /// Those that came out valid, and were run.
    pub runs: u64,
    /// Runs of which it is not known how they would end in Eclipse.
    pub unknown: u64,
    pub steps: u64,
    /// Goals that have a witness.
    pub found: usize,
}
