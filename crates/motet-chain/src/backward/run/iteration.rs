//! Iterations, and what stands for their result while their body's values are open.

use motet_ir::library::atl::sequence;
use motet_ir::{Items, Iteration, IterationKind, Op, Value};

use super::expr::Frame;
use super::{Flow, Run, Stop, Symbolic, node_of, symbolic};
use crate::backward::term::Term;

impl Run<'_> {
    pub(super) fn items(&self, collection: &Value) -> Flow<Items> {
        collection.items(&self.scratch).ok_or(Stop::Failed)
    }

    pub(super) fn iterate(&mut self, frame: &mut Frame, iteration: &Iteration) -> Flow {
        let source = self.eval_read(frame, &iteration.source)?;
        let items = self.items(&source)?;
        let round = |run: &mut Self, frame: &mut Frame, item: &Value| {
            frame.locals[iteration.element.0 as usize] = item.clone();
            run.eval_read(frame, &iteration.body)
        };
        match &iteration.kind {
            IterationKind::Fold { accumulator, initial } => {
                let initial = self.eval(frame, initial)?;
                items.iter().try_fold(initial, |value, item| {
                    frame.locals[accumulator.0 as usize] = value;
                    round(self, frame, item)
                })
            }
            IterationKind::Map { stop: Some(motet_ir::Stop { after: Some(_), .. }), finish }
            | IterationKind::Closure { finish, .. } => Err(Stop::Beyond(format!("`{}`", finish.short_name()))),
            IterationKind::Map { stop, finish } => {
                let mut all = |run: &mut Self| items.iter().map(|item| round(run, frame, item)).collect::<Flow<_>>();
                // Going on past the element that settles the result does no harm if the body has no effect.
                let results = if stop.is_some() { self.supposing(Term::of(true), all)? } else { Some(all(self)?) };
                if let Some(results) = results {
                    return self.finish(finish, source, results);
                }
                let mut results = Vec::new();
                for item in &items {
                    let test = round(self, frame, item).and_then(|result| self.test(&result))?;
                    let truth = self.decide(&test, true)?;
                    results.push(truth.into());
                    if stop.as_ref().is_some_and(|stop| stop.on == truth) {
                        break;
                    }
                }
                self.run_op(finish, &[source, sequence(results)])
            }
        }
    }

    fn finish(&mut self, finish: &'static Op, source: Value, results: Vec<Value>) -> Flow {
        let name = finish.short_name();
        if matches!(name, "collect" | "collectNested" | "forEach") {
            return self.run_op(finish, &[source, sequence(results)]);
        }
        if matches!(name, "isUnique" | "sortedBy" | "sortBy" | "mapBy") && results.len() > 1 {
            let keys = self.all_pinned(finish, &results)?;
            return self.run_op(finish, &[source, sequence(keys)]);
        }
        if matches!(name, "sortedBy" | "sortBy") {
            let keys = results.iter().map(|key| self.term(key)).collect::<Option<Vec<_>>>().ok_or(Stop::Failed)?;
            keys.iter().try_for_each(|key| self.define(key))?;
            return self.run_op(finish, &[source, sequence(results.iter().map(|_| 0.into()))]);
        }
        if !results.iter().any(|result| symbolic(result).is_some()) || name == "isUnique" {
            return self.run_op(finish, &[source, sequence(results)]);
        }
        let tests = results.iter().map(|result| self.test(result)).collect::<Flow<Vec<_>>>()?;
        let term = match name {
            "exists" => Term::any(tests),
            "none" => Term::any(tests).is(false),
            "forAll" => Term::all(tests),
            "one" => Term::count(tests).equals(Term::of(1)),
            "countMatches" => Term::count(tests),
            "select" | "reject" => return Ok(Symbolic::Filtered(finish, source, tests).into()),
            "any" | "selectOne" => return self.filter(finish, &source, &tests),
            _ => return Err(Stop::Beyond(format!("`{name}`"))),
        };
        Ok(Symbolic::Data(term).into())
    }

    /// Decides for each element whether it is kept. Where the goal allows no further objects, an element is at first
    /// left out unless the overlap has called a rule for it.
    pub(super) fn filter(&mut self, finish: &'static Op, source: &Value, tests: &[Term]) -> Flow {
        let mut truths = Vec::new();
        for (item, test) in self.items(source)?.iter().zip(tests) {
            let is_wanted = self.crossing.goal.closed.is_empty()
                || node_of(item).is_some_and(|node| self.graph.nodes[node].is_called);
            truths.push(self.decide(test, is_wanted == (finish.short_name() != "reject"))?.into());
        }
        self.run_op(finish, &[source.clone(), sequence(truths)])
    }
}
