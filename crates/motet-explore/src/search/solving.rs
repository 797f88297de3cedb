//! Asking the solver for an input that meets a task.

use std::rc::Rc;

use motet_ir::{Function, Unit};
use motet_model::{FeatureId, Store};
use motet_search::solve::{Answer, Effort, Encoding, Lit, Solver, TooLarge};
use motet_search::{Point, Step};

use super::query::{Prefix, Strictness};
use super::{Attempt, Search, Task, Verdict};
use crate::shadow::{Decision, Ending, Route};
use crate::term::Traits;

const RULE_EFFORT: Effort = Effort { size: 1_500_000, work_each: 400_000, work: 6_000_000, minimises: true };
pub(super) const WHOLE_EFFORT: Effort = Effort { size: 400_000, work_each: 400_000, work: 1_500_000, minimises: true };
/// How often a task is tried again because its input made some rule fail.
const MOST_RETRIES: usize = 4;
/// The failures that one query avoids.
const MOST_HAZARDS: usize = 24;

/// Functions that must give true, and functions that must not.
pub(super) struct Query {
    pub wanted: Function,
    unwanted: Vec<Function>,
}

impl Query {
    fn formula(&self, encoding: &mut Encoding, step: Step, unit: &Unit) -> Result<Lit, TooLarge> {
        let models = step.models(&mut encoding.models.clone());
        let (mut holds, doubt) = encoding.evaluator.condition(unit, &self.wanted, &[], &models)?;
        encoding.doubt_if(doubt);
        for function in &self.unwanted {
            let (is_there, _) = encoding.evaluator.condition(unit, function, &[], &models)?;
            holds = encoding.logic().and(holds, !is_there);
        }
        Ok(holds)
    }
}

impl<'s> Search<'s> {
    pub(super) fn query(&self, task: &Task, decisions: &[Decision], strictness: Strictness) -> Query {
        // A rule that is yet to be seen firing borrows the caller of any firing that has come up since.
        let like = task.like.as_ref().map(|like| &like.0).or(self.trees[task.rule].passing.get(&Route::default()));
        let prefix = Prefix {
            rule: task.rule,
            sources: like.map_or(&[], |like| &like.firing.sources),
            decisions,
            caller: like.and_then(|like| like.firing.caller.as_deref()),
            failing: None,
        };
        let store = like.map_or(&self.program.subject.space().base, |like| &like.run.output);
        Query { wanted: self.queries.of(prefix, strictness, store), unwanted: Vec::new() }
    }

    /// The inputs that have a firing like one that failed. Where no term says why it did, its path has to do.
    fn hazard(&self, Attempt { firing, run, .. }: &Attempt) -> Function {
        let failing = firing.ending.failing();
        let (sources, decisions) = (&firing.sources, &firing.decisions);
        let strictness = if firing.caller.is_some() { Strictness::Sufficient } else { Strictness::Necessary };
        let prefix = Prefix { rule: firing.rule, sources, decisions, caller: firing.caller.as_deref(), failing };
        self.queries.of(prefix, strictness, &run.output)
    }

    /// Each input that the solver comes up with is run, and `is_enough` says whether to stop there.
    fn ask(&mut self, task: &Task, query: &Query, is_enough: &mut dyn FnMut(&Self, &[Rc<Attempt>]) -> bool) -> Answer {
        let mut solver = self.solver.take().filter(|solver| solver.0 == task.rule).map_or_else(
            || {
                let mut solver = Solver::new(self.program.subject.space(), self.options);
                solver.effort = RULE_EFFORT;
                solver
            },
            |solver| solver.1,
        );
        let (step, unit) = (self.program.step, self.queries.unit.clone());
        let answer = solver.solve(&|encoding| query.formula(encoding, step, &unit), &mut |input: &Store| {
            let attempts = self.absorb(input.clone(), Some(task));
            is_enough(self, &attempts)
        });
        self.solver = Some((task.rule, solver));
        answer
    }

    pub(super) fn solve(&mut self, task: &Task) -> Verdict {
        let (decisions, is_met) = (task.decisions(), |this: &Self| this.trees[task.rule].is_done(task));
        if self.options.stop().is_some() {
            return Verdict::Unknown("the search was cut short".into());
        }
        if task.flipped().is_some_and(|decision| decision.is_forced) {
            return Verdict::Infeasible;
        }
        if self.nudge(task) {
            return Verdict::Taken;
        }
        let failing = task.like.as_ref().and_then(|like| like.0.firing.ending.failing());
        if task.flipped().map(|decision| &decision.term).or(failing).is_some_and(|term| term.is(Traits::OPAQUE)) {
            return Verdict::Unknown("it depends on what other rules do".into());
        }
        let (mut met, mut stop) = (Vec::new(), None);
        let mut note = |attempts: &[Rc<Attempt>], met: &mut Vec<Rc<Attempt>>| {
            let before = met.len();
            met.extend(attempts.iter().filter(|it| matches!(it.firing.ending, Ending::Failed(_))).cloned());
            stop = attempts.first().and_then(|it| it.run.fault.as_ref()).map(|fault| fault.diagnostic.message.clone());
            met.len() > before
        };
        let necessary = self.query(task, &decisions, Strictness::Necessary);
        let take_any = &mut |_: &Self, attempts: &[_]| {
            note(attempts, &mut met);
            true
        };
        match self.ask(task, &necessary, take_any) {
            Answer::None(_) => {
                self.refuted.push(task.clone());
                return Verdict::Infeasible;
            }
            Answer::Unknown(reason) => return Verdict::Unknown(reason),
            Answer::Found(_) => {}
        }
        for _ in 0..MOST_RETRIES {
            if is_met(self) {
                break;
            }
            let is_exact = |it: &&Rc<Attempt>| it.firing.ending.failing().is_some_and(|term| !term.is(Traits::OPAQUE));
            let hazards = met.iter().chain(self.hazards.values().filter(is_exact)).take(MOST_HAZARDS);
            let unwanted = hazards.map(|hazard| self.hazard(hazard)).collect();
            let query = Query { unwanted, ..self.query(task, &decisions, Strictness::Sufficient) };
            let has_caller = |this: &Self| this.trees[task.rule].passing.contains_key(&Route::default());
            let is_hopeless = self.program.rules[task.rule].is_on_demand && !has_caller(self);
            let is_enough = &mut |this: &Self, attempts: &[_]| note(attempts, &mut met) || is_met(this);
            if is_hopeless || !matches!(self.ask(task, &query, is_enough), Answer::Found(_)) {
                break;
            }
        }
        match stop {
            _ if is_met(self) => Verdict::Taken,
            Some(error) => Verdict::Unknown(format!("the run stops before it gets there: {error}")),
            None if self.program.rules[task.rule].is_on_demand => Verdict::Unknown("no caller was found for it".into()),
            None => Verdict::Unknown("the solver's input goes another way".into()),
        }
    }

    /// The firing that takes all of a task's decisions, those of later rounds too.
    pub(super) fn solve_deep(&mut self, task: &Task) -> Option<Rc<Attempt>> {
        let (decisions, mut found) = (task.decisions(), None);
        let takes = |it: &&Rc<Attempt>| {
            it.firing.rule == task.rule && it.firing.decisions.get(..decisions.len()).map(Route::of) == Some(task.route)
        };
        self.ask(task, &self.query(task, &decisions, Strictness::Sufficient), &mut |_, attempts| {
            found = attempts.iter().find(takes).cloned();
            found.is_some()
        });
        found
    }

    /// Tries for a smaller input with the same path.
    pub(super) fn solve_again(&mut self, task: &Task) {
        for strictness in [Strictness::Necessary, Strictness::Sufficient] {
            self.ask(task, &self.query(task, &task.decisions(), strictness), &mut |_, _| true);
            if self.trees[task.rule].leaves[&task.route].origin == super::Origin::Aimed {
                return;
            }
        }
    }

    /// Another input for a firing's path, in which no object refers to itself by these references.
    pub(super) fn solve_without_loops(&mut self, like: &Rc<Attempt>, links: &[FeatureId]) -> Option<Rc<Attempt>> {
        let (task, mut found) = (Task::repeating(like), None);
        let unwanted = links.iter().map(|&link| self.queries.has_loop(link)).collect();
        let query = Query { unwanted, ..self.query(&task, &task.decisions(), Strictness::Sufficient) };
        let takes = |it: &&Rc<Attempt>| (it.firing.rule, it.firing.route()) == (task.rule, task.route) && it.is_sound();
        self.ask(&task, &query, &mut |_, attempts| {
            found = attempts.iter().find(takes).cloned();
            true
        });
        found
    }

    /// What comes of running the whole program in the solver, if anything.
    pub(super) fn solve_whole(&mut self, task: &Task) -> Option<Verdict> {
        let (step, unit) = (self.program.step, self.queries.unit.clone());
        let body = Point::of(&self.program.unit[self.program.rules[task.rule].body]);
        let point = task.branch().map_or(body, |(span, taken)| Point::Branch(span, taken));
        // A guard can take an implicit decision without the rule firing.
        let is_necessary = task.branch().is_some() || task.flipped().is_none();
        let query = self.query(task, &task.decisions(), Strictness::Necessary);
        let mut whole = self.whole.take()?;
        let mut accept = |input: &Store| {
            self.absorb(input.clone(), Some(task));
            self.trees[task.rule].is_done(task)
        };
        let take_any = &mut |input: &Store| {
            accept(input);
            true
        };
        let answer = match whole.solve(&|encoding| Ok(encoding.reaches(point)), take_any) {
            Answer::None(scope) => Answer::None(scope),
            _ => {
                let goal = |encoding: &mut Encoding| {
                    let all = [query.formula(encoding, step, &unit)?, encoding.reaches(point), encoding.succeeds()];
                    Ok(encoding.logic().all(all))
                };
                whole.solve(&goal, &mut accept);
                Answer::Unknown(String::new())
            }
        };
        self.whole = Some(whole);
        (is_necessary && matches!(answer, Answer::None(_))).then_some(Verdict::Infeasible)
    }

    pub(super) fn reaches(&mut self, point: Point) -> Option<bool> {
        let mut whole = self.whole.take()?;
        let answer = whole.solve(&|encoding| Ok(encoding.reaches(point)), &mut |input| {
            self.run(input.clone()).is_some_and(|(run, _)| run.coverage.has(point))
        });
        self.whole = Some(whole);
        match answer {
            Answer::Found(_) => Some(true),
            Answer::None(_) => Some(false),
            Answer::Unknown(_) => None,
        }
    }
}
