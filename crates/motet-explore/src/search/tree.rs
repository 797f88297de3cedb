//! What is known of one rule's paths, and what is still to be tried.

use std::collections::VecDeque;
use std::rc::Rc;

use indexmap::IndexMap;
use motet_base::Span;
use motet_ir::Fault;
use motet_model::Store;
use motet_search::Coverage;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::shadow::{Decision, Ending, Firing, Route};

/// One run of the program on a valid input.
pub(crate) struct Run {
    pub input: Store,
    pub output: Store,
    pub models: Vec<motet_ir::Model>,
    pub fault: Option<Fault>,
    pub coverage: Coverage,
}

/// A firing, and the run that it was a part of.
pub(crate) struct Attempt {
    pub firing: Firing,
    pub run: Rc<Run>,
    pub origin: Origin,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Origin {
    /// The solver made the input for this firing, so that it has little else.
    Aimed,
    Incidental,
}

/// Decisions that some input is to take.
#[derive(Clone)]
pub(crate) struct Task {
    pub rule: usize,
    pub route: Route,
    /// A firing that takes so many of the decisions, and whether the task takes the next one the other way.
    pub like: Option<(Rc<Attempt>, usize, bool)>,
}

#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Verdict {
    Taken,
    Infeasible,
    Unknown(String),
}

#[derive(Default)]
pub(crate) struct Tree {
    /// The best firing with each whole route, and the best that has each route as a prefix.
    pub leaves: IndexMap<Route, Rc<Attempt>, FxBuildHasher>,
    pub passing: FxHashMap<Route, Rc<Attempt>>,
    /// The best firing for each way of each condition.
    pub branches: IndexMap<(Span, bool), Rc<Attempt>, FxBuildHasher>,
    pub pending: VecDeque<Task>,
    /// The tasks that no input was found for.
    pub failed: IndexMap<Route, (Task, Verdict), FxBuildHasher>,
    /// Tasks were dropped, since the rule has too many paths.
    pub is_cut: bool,
    /// How often each branch was aimed at after that.
    pub tries: FxHashMap<(Span, bool), usize>,
    pub tasks: usize,
    /// The failed tasks that the solver of the whole program has had.
    pub retried: FxHashSet<Route>,
    planned: FxHashSet<(Route, Option<bool>)>,
}

impl Attempt {
    pub fn has_fired(&self) -> bool {
        self.firing.ending.has_fired()
    }

    /// Whether it leaves nothing to wish for.
    pub fn is_sound(&self) -> bool {
        match self.firing.ending {
            Ending::Refused => true,
            Ending::Done => self.run.fault.is_none(),
            Ending::Unfired | Ending::Failed(_) | Ending::Stopped => false,
        }
    }

    /// Lower is better.
    fn merit(&self) -> impl Ord {
        let stage = match self.firing.ending {
            Ending::Done | Ending::Refused => 0,
            Ending::Failed(_) => 1,
            Ending::Stopped => 2,
            Ending::Unfired => 3,
        };
        (stage, !self.is_sound(), self.firing.decisions.len(), self.origin, self.run.input.objects().len())
    }

    fn improve(self: &Rc<Self>, best: &mut Rc<Attempt>) {
        if self.merit() < best.merit() {
            *best = self.clone();
        }
    }
}

impl Task {
    pub fn decisions(&self) -> Vec<Decision> {
        let Some((like, count, _)) = &self.like else { return Vec::new() };
        let flipped = self.flipped().map(|decision| Decision { taken: !decision.taken, ..decision.clone() });
        like.firing.decisions[..*count].iter().cloned().chain(flipped).collect()
    }

    /// The decision that it takes the other way.
    pub fn flipped(&self) -> Option<&Decision> {
        let (like, count, flips) = self.like.as_ref()?;
        like.firing.decisions.get(*count).filter(|_| *flips)
    }

    /// The branch of the source text that it is after.
    pub fn branch(&self) -> Option<(Span, bool)> {
        self.flipped().filter(|decision| decision.is_written).map(|decision| (decision.span, !decision.taken))
    }

    /// The task of finding another input for a firing's own path.
    pub fn repeating(like: &Rc<Attempt>) -> Task {
        let Firing { rule, decisions, .. } = &like.firing;
        Task { rule: *rule, route: like.firing.route(), like: Some((like.clone(), decisions.len(), false)) }
    }
}

impl Tree {
    pub fn add(&mut self, attempt: &Rc<Attempt>) {
        let firing = &attempt.firing;
        attempt.improve(self.leaves.entry(firing.route()).or_insert_with(|| attempt.clone()));
        for route in firing.routes() {
            attempt.improve(self.passing.entry(route).or_insert_with(|| attempt.clone()));
        }
        for branch in firing.branches().filter(|_| attempt.has_fired()) {
            attempt.improve(self.branches.entry(branch).or_insert_with(|| attempt.clone()));
        }
        let flip = |((index, decision), route): ((usize, &Decision), Route)| Task {
            rule: firing.rule,
            route: route.then(decision, !decision.taken),
            like: Some((attempt.clone(), index, true)),
        };
        let repeat = (!attempt.is_sound() && !firing.ending.is_doomed()).then(|| Task::repeating(attempt));
        firing.forks().zip(firing.routes()).map(flip).chain(repeat).for_each(|task| self.plan(task));
    }

    pub fn plan(&mut self, task: Task) {
        if !self.is_done(&task) && self.planned.insert((task.route, task.like.as_ref().map(|like| like.2))) {
            self.pending.push_back(task);
        }
    }

    /// A firing that fails of itself has still taken a turn. To get past its failure is a task of its own.
    pub fn is_done(&self, task: &Task) -> bool {
        self.passing.get(&task.route).is_some_and(|it| match &it.firing.ending {
            ending @ Ending::Failed(_) => ending.is_doomed() || task.flipped().is_some() || task.like.is_none(),
            _ => it.is_sound(),
        })
    }

    /// A task that is after a new branch comes first, so that the branches are covered before the paths run out.
    pub fn next_task(&mut self) -> Option<Task> {
        let is_new = |task: &Task| task.branch().is_some_and(|branch| !self.branches.contains_key(&branch));
        self.pending.remove(self.pending.iter().position(is_new).unwrap_or(0))
    }

    /// One firing for each path. One that was cut short counts only if no other got as far or further.
    pub fn paths(&self) -> impl Iterator<Item = &Rc<Attempt>> {
        let counts = |(route, leaf): &(&Route, &Rc<Attempt>)| match leaf.firing.ending {
            Ending::Done => true,
            Ending::Failed(_) | Ending::Stopped => {
                let goes_on = |(other, it): (&Route, &Rc<Attempt>)| {
                    other != *route && it.firing.routes().any(|own| own == **route)
                };
                !self.leaves.iter().any(goes_on)
            }
            Ending::Refused | Ending::Unfired => false,
        };
        self.leaves.iter().filter(counts).map(|leaf| leaf.1)
    }

    /// The tasks that no firing has met since they failed.
    pub fn unmet(&self) -> impl Iterator<Item = &(Task, Verdict)> {
        let is_reached =
            |route| self.passing.get(route).is_some_and(|it: &Rc<Attempt>| it.is_sound() || it.has_fired());
        self.failed.iter().filter(move |(route, _)| !is_reached(*route)).map(|failed| failed.1)
    }
}
