//! Following one path, a decision at a time.

use std::rc::Rc;

use motet_base::{Result, Span};

use crate::search::{Attempt, Task, Verdict};
use crate::shadow::{Ending, Route};
use crate::{Explorer, Ocl, Path, Trail};

/// Where some answers lead.
pub struct Walk {
    /// The decisions since the last answer that had only one way.
    pub forced: Vec<Turn>,
    pub stop: Stop,
}

pub struct Turn {
    pub span: Span,
    pub question: Ocl,
    pub taken: bool,
    /// No input takes the other way. Otherwise none was found that does.
    pub is_certain: bool,
}

pub enum Stop {
    /// A decision that can go both ways, with the path so far.
    Fork {
        span: Span,
        question: Ocl,
        trail: Box<Trail>,
    },
    End(Box<Path>),
    /// The rule does not fire for such sources.
    Refused(Box<Trail>),
    /// No input was found that gets to the rule.
    Unreached,
}

impl Explorer<'_> {
    /// The names of the rules, in the order written. A block counts if its code has a branch.
    pub fn names(&self) -> Result<Vec<String>> {
        let program = self.search.program;
        let points = motet_search::Point::all_of(program.unit);
        let decides = |rule: usize| {
            !program.rules[rule].is_glue && points.iter().any(|point| program.span_of(rule).contains(point.span()))
        };
        let rules = self.rules(None)?.into_iter().filter(|&rule| !program.rules[rule].is_block || decides(rule));
        Ok(rules.map(|rule| program.rules[rule].name.clone()).collect())
    }

    /// Follows a rule, taking an answer at each decision that can go both ways, until there is none left.
    pub fn walk(&mut self, name: &str, answers: &[bool]) -> Result<Walk> {
        let (rule, program) = (self.rules(Some(name))?[0], self.search.program);
        let (mut route, mut forced, mut answers) = (Route::default(), Vec::new(), answers.iter());
        let Ok(mut at) = self.reach(Task { rule, route, like: None }) else {
            return Ok(Walk { forced, stop: Stop::Unreached });
        };
        for depth in 0.. {
            if at.firing.forks().nth(depth).is_none() && !at.is_sound() {
                at = self.reach(Task::repeating(&at)).unwrap_or(at);
            }
            let Some((index, decision)) = at.firing.forks().nth(depth) else { break };
            let other =
                Task { rule, route: route.then(decision, !decision.taken), like: Some((at.clone(), index, true)) };
            let (trail, mut writer, _) = Trail::new(program, &at.firing, &at.run.output, Some(index));
            let (span, question, mut taken) = (decision.span, writer.question(decision), decision.taken);
            match self.reach(other) {
                Err(is_certain) => {
                    forced.extend(decision.is_written.then_some(Turn { span, question, taken, is_certain }))
                }
                Ok(_) => match answers.next() {
                    Some(&answer) => (taken, forced) = (answer, Vec::new()),
                    None => return Ok(Walk { forced, stop: Stop::Fork { span, question, trail: trail.into() } }),
                },
            }
            route = route.then(decision, taken);
            at = self.search.trees[rule].passing[&route].clone();
        }
        let stop = match at.firing.ending {
            Ending::Refused | Ending::Unfired => {
                Stop::Refused(Trail::new(program, &at.firing, &at.run.output, None).0.into())
            }
            _ => Stop::End(Path::new(program, &self.search.polish(&at)).into()),
        };
        Ok(Walk { forced, stop })
    }

    /// A firing that meets a task, or else whether there certainly is none.
    fn reach(&mut self, task: Task) -> Result<Rc<Attempt>, bool> {
        let (rule, route, tree) = (task.rule, task.route, &self.search.trees[task.rule]);
        if !tree.is_done(&task) && !tree.failed.contains_key(&route) {
            self.search.settle(task);
            // The first time samples, and the second solves the whole program.
            (0..2).for_each(|_| _ = self.search.retry(&[rule]));
        }
        let tree = &self.search.trees[rule];
        tree.passing.get(&route).cloned().ok_or(tree.failed.get(&route).is_some_and(|it| it.1 == Verdict::Infeasible))
    }
}
