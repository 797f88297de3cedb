//! Finding an input for each path.
//!
//! A run shows some firings. For each of their decisions, the solver is asked for an input that agrees up to there and
//! then goes the other way, and that input is run in turn. A query holds one firing's decisions and nothing else of the
//! program, which keeps it small. What the input alone does not decide is left to samples, and then to a solver that
//! runs the whole program.

mod changes;
mod nudge;
mod query;
mod solving;
mod tree;
mod witness;

use std::rc::Rc;

use indexmap::IndexMap;
use motet_base::Span;
use motet_model::Store;
use motet_search::solve::Solver;
use motet_search::{Coverage, Options, Placement, Point, Sampler};
use rustc_hash::FxBuildHasher;

use self::changes::Changes;
use self::query::Queries;
pub(crate) use self::tree::{Attempt, Origin, Run, Task, Tree, Verdict};
use crate::MOST_PATHS;
use crate::program::Program;
use crate::shadow::{self, Ending, Firing, Route};
use crate::tape::Tape;

/// The tasks of one rule, after which it is treated as having too many paths.
const MOST_TASKS: usize = 400;
/// From then on: how often one branch is aimed at.
const MOST_TRIES: usize = 6;
/// The later rounds of loops that are tried in one rule, and how many rounds those loops may have.
const MOST_DEEP_TASKS: usize = 12;
const MOST_ROUNDS: u32 = 3;
const SAMPLES: u64 = 200;

pub(crate) struct Search<'s> {
    pub program: &'s Program<'s>,
    pub options: &'s Options,
    /// For each rule.
    pub trees: Vec<Tree>,
    /// What any run has reached.
    pub reached: Coverage,
    queries: Queries<'s>,
    sampler: Sampler<'s>,
    /// Each rule has a solver of its own, which encodes only the part of the metamodel that the rule asks about.
    solver: Option<(usize, Solver<'s>)>,
    whole: Option<Solver<'s>>,
    /// The firings that failed, by rule and route. A witness should have none like them.
    hazards: IndexMap<(usize, Route), Rc<Attempt>, FxBuildHasher>,
    has_sampled: bool,
    /// The tasks that only a query has ruled out. That holds unless the program changes what the query reads.
    refuted: Vec<Task>,
    changes: Changes,
    /// The paths that were not asked for have been searched for such a change.
    has_surveyed: bool,
}

/// Runs the program on an input, and follows that with terms unless it is too long.
pub(crate) fn follow(program: &Program, input: Store) -> Option<(Rc<Run>, Vec<Firing>)> {
    let space = program.subject.space();
    let (mut output, mut models, mut tape) = (input.clone(), space.models.clone(), Tape::default());
    let fault = program.subject.run(&mut output, &mut models, space.limits_for(&input), &mut tape).outcome.err();
    let firings = (!tape.is_full()).then(|| shadow::follow(program, &tape, &output, input.objects().len()))?;
    Some((Rc::new(Run { input, output, models, fault, coverage: tape.coverage }), firings))
}

impl<'s> Search<'s> {
    pub fn new(program: &'s Program<'s>, options: &'s Options) -> Self {
        let subject = program.subject;
        let mut whole = Solver::new(subject, options);
        whole.effort = solving::WHOLE_EFFORT;
        let mut trees: Vec<_> = program.rules.iter().map(|_| Tree::default()).collect();
        for (rule, tree) in trees.iter_mut().enumerate().filter(|(rule, _)| !program.rules[*rule].is_abstract) {
            tree.plan(Task { rule, route: Route::default(), like: None });
        }
        let (queries, sampler) = (Queries::new(program), Sampler::new(subject.space(), &[program.unit]));
        Search {
            program,
            options,
            trees,
            reached: Coverage::default(),
            queries,
            sampler,
            solver: None,
            whole: Some(whole),
            hazards: IndexMap::default(),
            has_sampled: false,
            refuted: Vec::new(),
            changes: Changes::default(),
            has_surveyed: false,
        }
    }

    /// Looks for all paths of some rules.
    pub fn explore(&mut self, rules: &[usize]) {
        self.work(rules);
        while self.retry(rules) {
            self.work(rules);
        }
        for &rule in rules {
            self.go_deeper(rule);
        }
        self.work(rules);
        self.reopen_refuted();
    }

    /// Does the pending tasks, and those that come of them.
    fn work(&mut self, rules: &[usize]) {
        while let Some(&rule) = rules.iter().find(|&&rule| !self.trees[rule].pending.is_empty()) {
            while let Some(task) = self.trees[rule].next_task() {
                if self.is_worthwhile(&task) {
                    self.settle(task);
                }
            }
        }
    }

    /// Once a rule has too many paths, only its branches count.
    fn is_worthwhile(&mut self, task: &Task) -> bool {
        let tree = &mut self.trees[task.rule];
        if tree.is_done(task) {
            return false;
        }
        if task.flipped().is_some_and(|decision| decision.is_forced) {
            return true;
        }
        tree.tasks += 1;
        let is_path = |leaf: &&Rc<Attempt>| leaf.has_fired();
        if tree.tasks <= MOST_TASKS && tree.leaves.values().filter(is_path).count() <= MOST_PATHS {
            return true;
        }
        tree.is_cut = true;
        let way = task.flipped().map(|decision| (decision.span, !decision.taken));
        let is_written = task.branch().is_some();
        way.filter(|way| !is_written || !tree.branches.contains_key(way)).is_some_and(|way| {
            let tries = tree.tries.entry(way).or_default();
            *tries += 1;
            *tries <= MOST_TRIES
        })
    }

    pub fn settle(&mut self, task: Task) {
        let verdict = self.solve(&task);
        if verdict != Verdict::Taken {
            self.trees[task.rule].failed.insert(task.route, (task, verdict));
        }
    }

    /// Turns to other means for what is still open. Whether that may have brought new tasks.
    pub fn retry(&mut self, rules: &[usize]) -> bool {
        self.reopen_refuted();
        let is_open = |tree: &Tree, (task, verdict): &(Task, Verdict)| {
            matches!(verdict, Verdict::Unknown(_)) && !tree.is_done(task)
        };
        let trees = rules.iter().map(|&rule| &self.trees[rule]);
        let open: Vec<_> =
            trees.flat_map(|tree| tree.failed.values().filter(|it| is_open(tree, it))).cloned().collect();
        if open.is_empty() || self.options.stop().is_some() {
            return false;
        }
        if !std::mem::replace(&mut self.has_sampled, true) {
            self.sample();
            return true;
        }
        for (task, _) in open {
            let tree = &mut self.trees[task.rule];
            if !tree.is_done(&task) && tree.retried.insert(task.route) {
                let verdict = self.solve_whole(&task);
                let known = &mut self.trees[task.rule].failed[&task.route].1;
                *known = verdict.unwrap_or(known.clone());
            }
        }
        rules.iter().any(|&rule| !self.trees[rule].pending.is_empty())
    }

    fn sample(&mut self) {
        for number in (0..SAMPLES).take_while(|_| self.options.stop().is_none()) {
            let placement = if number % 2 == 0 { Placement::Rooted } else { self.options.placement };
            let (size, seed) = (1 + number as usize / 10, self.options.seed.wrapping_mul(SAMPLES).wrapping_add(number));
            if let Some(input) = self.sampler.sample(size, placement, seed) {
                self.absorb(input, None);
            }
        }
    }

    /// Tries later rounds of loops, as long as they may take a branch that no path has.
    fn go_deeper(&mut self, rule: usize) {
        let mut tried = Vec::new();
        let mut attempts: Vec<_> = self.trees[rule].paths().cloned().collect();
        while let Some(attempt) = attempts.pop() {
            let firing = &attempt.firing;
            for (index, decision) in firing.decisions.iter().enumerate().rev() {
                let is_wanted = |branch: &(Span, bool)| !self.trees[rule].branches.contains_key(branch);
                let route = Route::of(&firing.decisions[..index]).then(decision, !decision.taken);
                let is_last = !decision.is_written && (decision.taken || decision.tag >= MOST_ROUNDS);
                if !decision.is_deep || is_last || tried.contains(&route) || !firing.open.iter().any(is_wanted) {
                    continue;
                }
                if tried.len() >= MOST_DEEP_TASKS {
                    return;
                }
                tried.push(route);
                let task = Task { rule, route, like: Some((attempt.clone(), index, true)) };
                attempts.extend(self.solve_deep(&task));
            }
        }
    }

    /// Runs an input, unless it is invalid or the run is too long to follow.
    pub fn run(&self, mut input: Store) -> Option<(Rc<Run>, Vec<Firing>)> {
        let space = self.program.subject.space();
        let is_placed = self.options.placement == Placement::Loose || space.placement_of(&input) == Placement::Rooted;
        if is_placed && space.is_valid(&mut input) { follow(self.program, input) } else { None }
    }

    /// Learns from a run on an input, which may have been made for a task.
    fn absorb(&mut self, input: Store, task: Option<&Task>) -> Vec<Rc<Attempt>> {
        let Some((run, firings)) = self.run(input) else { return Vec::new() };
        self.reached.merge(&run.coverage);
        self.changes.note(&run, &firings);
        let add = |firing: Firing| {
            let is_aimed = |task: &Task| task.rule == firing.rule && firing.routes().any(|route| route == task.route);
            let origin = if task.is_some_and(is_aimed) { Origin::Aimed } else { Origin::Incidental };
            let attempt = Rc::new(Attempt { firing, run: run.clone(), origin });
            let rule = attempt.firing.rule;
            if matches!(attempt.firing.ending, Ending::Failed(_)) {
                self.hazards.entry((rule, attempt.firing.route())).or_insert_with(|| attempt.clone());
            }
            if !self.program.rules[rule].is_abstract {
                self.trees[rule].add(&attempt);
            }
            attempt
        };
        firings.into_iter().map(add).collect()
    }

    /// Whether a valid input within the scope takes a branch, anywhere in the program. None if that is not known.
    pub fn is_feasible(&mut self, span: Span, taken: bool) -> Option<bool> {
        let point = Point::Branch(span, taken);
        if self.reached.has(point) { Some(true) } else { self.reaches(point) }
    }
}
