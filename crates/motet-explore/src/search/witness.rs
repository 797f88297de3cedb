//! From the first input that took a path to a test model for it.

use std::rc::Rc;

use motet_ir::ExprKind;
use motet_model::{DataKind, Datum, FeatureId, ObjectId, Store};
use motet_search::shrink;

use super::{Attempt, Origin, Search, Task};

/// The strings that are tried one by one, where not all can be replaced at once.
const MOST_STRINGS: usize = 12;

impl Search<'_> {
    /// The same path on a small input with telling values, which was saved, read back and run again.
    pub fn polish(&mut self, attempt: &Rc<Attempt>) -> Rc<Attempt> {
        let mut best = attempt.clone();
        let task = Task::repeating(attempt);
        let is_leaf = Rc::ptr_eq(&self.trees[task.rule].leaves[&task.route], attempt);
        if is_leaf && attempt.origin != Origin::Aimed {
            self.solve_again(&task);
            best = self.trees[task.rule].leaves[&task.route].clone();
        }
        if best.origin != Origin::Aimed {
            let like = best.clone();
            shrink(&self.sampler, like.run.input.clone(), |input| {
                self.again(&like, input.clone(), !is_leaf).map(|smaller| best = smaller).is_some().into()
            });
        }
        let loops = self.loops(&best.run.input);
        if is_leaf && !loops.is_empty() {
            best = self.solve_without_loops(&best, &loops).unwrap_or(best);
        }
        best = self.with_plain_values(best);
        let (space, strings) = (self.program.subject.space(), self.strings(&best.run.input));
        let with = |like: &Attempt, strings: &[(ObjectId, FeatureId, String)]| {
            let mut input = like.run.input.clone();
            strings.iter().for_each(|(object, feature, text)| input.put(*object, *feature, Datum::Str(text.into())));
            self.again(like, input, true)
        };
        match with(&best, &strings) {
            Some(telling) => best = telling,
            None => {
                strings.chunks(1).take(MOST_STRINGS).for_each(|one| best = with(&best, one).unwrap_or(best.clone()))
            }
        }
        space.reread(&best.run.input).and_then(|input| self.again(&best, input, true)).unwrap_or(best)
    }

    /// The references by which objects refer to themselves, which is hard to believe of a real model.
    fn loops(&self, input: &Store) -> Vec<FeatureId> {
        let own = |object: ObjectId| {
            let features = input.class(object).features.iter().copied();
            features.filter(move |&feature| input.stored(object, feature).objects().any(|other| other == object))
        };
        self.program.subject.space().objects(input).flat_map(own).collect()
    }

    /// Takes away the solver's arbitrary numbers and literals, where the path does not need them.
    fn with_plain_values(&self, mut best: Rc<Attempt>) -> Rc<Attempt> {
        let (schema, first) = (self.program.schema, best.clone());
        for object in self.program.subject.space().objects(&first.run.input) {
            for &feature in
                first.run.input.class(object).features.iter().filter(|&&it| !schema[it].many && schema[it].is_saved())
            {
                let plainer: &[Datum] = match first.run.input.get(object, feature) {
                    held if held == schema[feature].default => continue,
                    Datum::Int(-1..=2) => continue,
                    Datum::Int(_) => &[Datum::Int(0), Datum::Int(1), Datum::Int(-1)],
                    Datum::Enum(_) => std::slice::from_ref(&schema[feature].default),
                    _ => continue,
                };
                let attempt = |value: &Datum| {
                    let mut input = best.run.input.clone();
                    input.set(object, feature, value.clone()).ok()?;
                    self.again(&best, input, true)
                };
                best = plainer.iter().find_map(attempt).unwrap_or(best);
            }
        }
        best
    }

    /// The firing of another input that takes the same path and ends as well, with `is_exact` by the same branches.
    fn again(&self, like: &Attempt, input: Store, is_exact: bool) -> Option<Rc<Attempt>> {
        let (run, firings) = self.run(input).filter(|(run, _)| run.fault.is_none() || like.run.fault.is_some())?;
        let (own, route) = (&like.firing, like.firing.route());
        let firing = firings.into_iter().find(|it| {
            (it.rule, it.route()) == (own.rule, route)
                && std::mem::discriminant(&it.ending) == std::mem::discriminant(&own.ending)
                && it.decisions.len() <= own.decisions.len()
                && (!is_exact || own.branches().all(|branch| it.branches().any(|other| other == branch)))
        })?;
        Some(Rc::new(Attempt { firing, run, origin: Origin::Aimed }))
    }

    /// A value of its own for each string that the program may read, so that an output shows where each came from.
    fn strings(&self, input: &Store) -> Vec<(ObjectId, FeatureId, String)> {
        let (schema, mut read) = (self.program.schema, rustc_hash::FxHashSet::default());
        for function in &self.program.unit.functions {
            function.body.walk(&mut |expr| match &expr.kind {
                ExprKind::Property { name, .. } => drop(read.insert(*name)),
                ExprKind::Dispatch { overloads, .. } => drop(read.insert(overloads.name)),
                _ => {}
            });
        }
        let mut strings: Vec<(ObjectId, FeatureId, String)> = Vec::new();
        for object in self.program.subject.space().objects(input) {
            for &id in &input.class(object).features {
                let feature = &schema[id];
                let is_string = feature.data_type().is_some_and(|ty| schema[ty].kind == DataKind::String);
                if is_string && !feature.many && feature.is_saved() && read.contains(&feature.name) {
                    let number = 1 + strings.iter().filter(|earlier| schema[earlier.1].name == feature.name).count();
                    strings.push((object, id, format!("{}{number}", feature.name)));
                }
            }
        }
        strings
    }
}
