//! Two short cuts for a metamodel as large as UML's, where encoding all classes takes a thousand times as long.

use motet_finder::{Bounds, Solution};
use motet_model::{ClassId, FeatureKind, Schema, Store};

use super::{Answer, Detail, Encoding, FIRST_SCOPE, Goal, Solver, TooLarge, Verdict};
use crate::sample::named_classes;

/// The concrete classes from which the short cuts pay.
const MANY_CLASSES: usize = 80;

impl<'a> Solver<'a> {
    /// Looks for an input of few classes, and then for a contradiction that needs nothing of validity.
    pub(super) fn short_cut(&mut self, goal: Goal, accept: &mut dyn FnMut(&Store) -> bool) -> Option<Answer> {
        let inputs = &self.subject.space().inputs;
        if inputs.iter().all(|free| free.classes().len() < MANY_CLASSES && !free.shape.is_uml) {
            return None;
        }
        let scope = self.options.scope.max(1);
        let mut ask = |solver: &mut Self, scope| match solver.ask(scope, Detail::Narrow, false, goal, accept) {
            Verdict::Final(found @ Answer::Found(_)) => Some(found),
            _ => None,
        };
        (scope > FIRST_SCOPE)
            .then(|| ask(self, FIRST_SCOPE))
            .flatten()
            .or_else(|| ask(self, scope))
            .or_else(|| self.begin_anew(scope, |_, _| Vec::new()).then(|| ask(self, scope))?)
            .or_else(|| self.begin_anew(scope, neighbours).then(|| ask(self, scope))?)
            .or_else(|| self.contradiction(scope, goal))
    }

    /// Replaces the narrow encoding by one that has all its classes from the start, and `more`. Whether that differs.
    fn begin_anew(&mut self, scope: usize, more: fn(&Schema, &[ClassId]) -> Vec<ClassId>) -> bool {
        let Some(index) = self.encodings.iter().position(|known| known.0 == (scope, Detail::Narrow)) else {
            return false;
        };
        let Ok(old) = &self.encodings[index].1 else { return false };
        let (space, old) = (self.subject.space(), &old.evaluator.universe);
        let (mut classes, mut differs) = (self.narrow_classes(), old.has_widened());
        for (input, classes) in classes.iter_mut().enumerate() {
            let (had, cheapest) = (old.narrowed_to(input), space.inputs[input].shape.cheapest(space.base.schema()));
            classes
                .extend(more(space.base.schema(), classes).iter().filter_map(|class| cheapest.subclass[class.index()]));
            differs |= classes.iter().any(|class| !had.contains(class));
        }
        if differs {
            self.encodings[index].1 = self.narrow_encoding(self.bounds(scope, false), &classes);
        }
        differs
    }

    /// "None", if the goal cannot be met whatever else an input holds. That needs atoms only of what the goal reads.
    fn contradiction(&mut self, scope: usize, goal: Goal) -> Option<Answer> {
        let (allowance, size) = (self.effort.work_each.min(self.effort.work / 2), self.effort.size);
        let encoding = self.encoded(scope, Detail::OneOrder).ok()?;
        let (may_be_met, mut work) = (encoding.may_meet(goal).ok()?, allowance);
        let universe = &mut encoding.evaluator.universe;
        let mut solution = universe.solve(&[may_be_met], &mut work);
        if solution == Solution::Found {
            while universe.logic.size() < size / 2 && universe.close_row() {}
            solution = universe.solve(&[may_be_met], &mut work);
        }
        let answer =
            (matches!(solution, Solution::None(_)) && universe.gap().is_none()).then(|| Answer::None(encoding.scope()));
        self.effort.work -= allowance - work;
        answer
    }

    /// For each input, the classes that the code names and those that earlier narrow encodings came to have.
    pub(super) fn narrow_classes(&self) -> Vec<Vec<ClassId>> {
        let space = self.subject.space();
        let named = named_classes(space, &self.subject.units());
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
        let mut universe = Encoding::universe(space, bounds);
        for (input, free) in space.inputs.iter().enumerate() {
            universe.narrow(input, free.shape.cheapest(space.base.schema()).clone(), &classes[input]);
        }
        Encoding::within(self.subject, universe, false, self.effort.size)
    }
}

/// The classes that some could be inside, by a reference to their container, and UML's usual ones.
fn neighbours(schema: &Schema, classes: &[ClassId]) -> Vec<ClassId> {
    let features = classes.iter().flat_map(|&class| &schema[class].features).map(|&feature| &schema[feature]);
    let containers =
        features.filter(|feature| feature.kind == FeatureKind::Container).filter_map(|feature| feature.class());
    containers.chain(schema.usual_uml_classes()).collect()
}
