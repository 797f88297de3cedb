//! Two short cuts for a metamodel as large as UML's, where encoding all classes takes a thousand times as long.

use motet_finder::{Bounds, Universe};
use motet_model::ClassId;

use super::{Answer, Detail, Encoding, FIRST_SCOPE, Goal, Solver, TooLarge, Verdict};
use crate::sample::named_classes;

/// The concrete classes from which the short cuts pay.
const MANY_CLASSES: usize = 80;

impl<'a> Solver<'a> {
    /// Looks for an input of few classes, and then for a contradiction that needs nothing of validity.
    pub(super) fn short_cut(
        &mut self,
        goal: Goal,
        accept: &mut dyn FnMut(&motet_model::Store) -> bool,
    ) -> Option<Answer> {
        let inputs = &self.subject.space().inputs;
        if inputs.iter().all(|free| free.classes().len() < MANY_CLASSES && !free.shape.is_uml) {
            return None;
        }
        let scope = self.options.scope.max(1);
        for (scope, is_last) in [(scope.min(FIRST_SCOPE), false), (scope, true)] {
            // What was encoded before a class came to light does not know of it, so the last attempt starts afresh.
            if is_last && let Some(stale) = self.encodings.iter().position(|known| known.0 == (scope, Detail::Narrow)) {
                let classes = self.narrow_classes();
                self.encodings[stale].1 = self.narrow_encoding(self.bounds(scope, false), &classes);
            }
            if let Verdict::Final(found @ Answer::Found(_)) = self.ask(scope, Detail::Narrow, false, goal, accept) {
                return Some(found);
            }
        }
        let allowance = self.effort.work_each.min(self.effort.work) / 4;
        let mut work = allowance;
        let encoding = self.encoded(scope, Detail::OneOrder).ok()?;
        let is_ruled_out = encoding.rules_out(goal, &mut work).unwrap_or(false);
        let within = encoding.scope();
        self.effort.work -= allowance - work;
        is_ruled_out.then_some(Answer::None(within))
    }

    /// For each input, the classes that the code names and those that earlier narrow encodings came to have.
    pub(super) fn narrow_classes(&self) -> Vec<Vec<ClassId>> {
        let (space, steps) = (self.subject.space(), self.subject.steps());
        let named = named_classes(space, &steps.iter().filter_map(|step| step.unit).collect::<Vec<_>>());
        let universes = || self.encodings.iter().filter_map(|known| Some(&known.1.as_ref().ok()?.evaluator.universe));
        let classes = |(input, free): (usize, &crate::Input)| {
            let named =
                named.iter().filter_map(|class| free.shape.cheapest(space.base.schema()).subclass[class.index()]);
            named.chain(universes().flat_map(|universe| universe.narrowed_to(input))).collect()
        };
        space.inputs.iter().enumerate().map(classes).collect()
    }

    pub(super) fn narrow_encoding(&self, bounds: Bounds, classes: &[Vec<ClassId>]) -> Result<Encoding<'a>, TooLarge> {
        let space = self.subject.space();
        let mut universe: Universe = Encoding::universe(space, bounds);
        for (input, free) in space.inputs.iter().enumerate() {
            universe.narrow(input, free.shape.cheapest(space.base.schema()).clone(), &classes[input]);
        }
        Encoding::within(self.subject, universe, false, self.effort.size)
    }
}
