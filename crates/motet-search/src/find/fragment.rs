//! Completing a fragment. Where sampling fails, a model is sought in which the fragment lies, and what it adds is carried over.

use std::cell::RefCell;

use motet_finder::Universe;
use motet_model::{Datum, FeatureId, FeatureKind, ObjectId, Store};
use rustc_hash::FxHashMap;

use super::seek::{confirmed, polished, sampled};
use super::{Absence, FIRST_SAMPLES, conditions};
use crate::solve::{Answer, Encoding, Lit, NO_REPLAY, Solver};
use crate::{Options, Sampler, Space};

/// The objects of a fragment, and the values of one of its lists, up to which it is solved for.
const LARGEST: usize = 40;

/// For each object of the fragment, the atoms that it may be.
type Images = FxHashMap<ObjectId, Vec<(Lit, ObjectId)>>;

/// A small valid input of a space that lies around a fragment, whose objects keep their ids in it.
pub fn complete(sampler: &Sampler, options: &Options) -> Result<Store, Absence> {
    let completed = sampler.complete(options.placement, options.seed);
    if let Some(model) = completed.or_else(|| sampled(sampler, FIRST_SAMPLES, options, &|_| true)) {
        return Ok(model);
    }
    let model = solved(sampler.space, options)?;
    Ok(polished(sampler, model.clone(), options, &|_| true).unwrap_or(model))
}

fn solved(around: &Space, options: &Options) -> Result<Store, Absence> {
    let (space, fragment) = (&around.without_fragment(), &around.base);
    let objects: Vec<_> = space.objects(fragment).collect();
    let slots = || objects.iter().flat_map(|&object| facts(fragment, object));
    let longest = slots().map(|(_, values)| values.len()).max().unwrap_or(0);
    if objects.len().max(longest) > LARGEST {
        return Err(Absence::Unknown("the fragment is too large for the solver".into()));
    }
    let is_foreign = |value: Datum| match value {
        Datum::Object(target) => !objects.contains(&target),
        other => matches!(other, Datum::Entry(_)),
    };
    if slots().flat_map(|(_, values)| values).any(is_foreign) {
        return Err(Absence::Unknown("the solver cannot follow a feature map, or a link to another file".into()));
    }
    let alike = |&object: &ObjectId| {
        objects.iter().filter(|&&other| fragment.class_of(other) == fragment.class_of(object)).count()
    };
    let options =
        Options { scope: options.scope + objects.iter().map(alike).fold(longest, usize::max), ..options.clone() };
    let images = RefCell::new(Images::default());
    let goal = |encoding: &mut Encoding| {
        let is_inside = embed(&mut encoding.evaluator.universe, around, &objects, &mut images.borrow_mut());
        let holds = conditions(space, encoding)?;
        Ok(encoding.logic().and(is_inside, holds))
    };
    let mut solver = Solver::new(space, &options);
    match solver.solve(&goal, &mut |input| confirmed(space, input, &options).is_some()) {
        Answer::None(scope) => Err(Absence::None(scope, solver.conflict(&goal))),
        Answer::Unknown(reason) => Err(Absence::Unknown(reason)),
        Answer::Found(_) => {
            let universe = solver.last_encoding().map(|encoding| &encoding.evaluator.universe);
            let mut whole = universe.map(|universe| carried_over(space, universe, fragment, &images.borrow()));
            let is_valid = whole.as_mut().is_some_and(|whole| around.is_valid(whole));
            whole.filter(|_| is_valid).ok_or_else(|| Absence::Unknown(NO_REPLAY.into()))
        }
    }
}

/// The slots that an object has set, but for its container.
fn facts(store: &Store, object: ObjectId) -> impl Iterator<Item = (FeatureId, Vec<Datum>)> {
    let is_stated = move |&&feature: &&FeatureId| {
        let definition = &store.schema()[feature];
        definition.kind != FeatureKind::Container && !definition.derived && store.is_set(object, feature)
    };
    let features = store.class(object).features.iter().filter(is_stated);
    features.map(move |&feature| (feature, store.stored(object, feature).iter().collect()))
}

/// Where distinct atoms have the classes, the values and the links of the fragment's objects, and its empty slots.
fn embed(universe: &mut Universe, around: &Space, objects: &[ObjectId], images: &mut Images) -> Lit {
    let fragment = &around.base;
    let (mut demands, mut taken) = (Vec::new(), FxHashMap::default());
    for &object in objects {
        let input = universe.input_at(fragment.home(object));
        let atoms = input.map(|input| universe.instances(input, fragment.class_of(object), true)).unwrap_or_default();
        let (mut choices, mut is_chosen) = (Vec::new(), Lit::FALSE);
        for (exists, atom) in atoms {
            let (wish, is_taken) = (universe.logic.variable(), taken.entry(atom).or_insert(Lit::FALSE));
            let is_it = universe.logic.all([wish, exists, !is_chosen, !*is_taken]);
            (is_chosen, *is_taken) = (universe.logic.or(is_chosen, is_it), universe.logic.or(*is_taken, is_it));
            choices.push((is_it, atom));
        }
        demands.push(is_chosen);
        images.insert(object, choices);
    }
    for object in objects {
        let stays_empty =
            |&&feature: &&FeatureId| !around.may_add(*object, feature) && !fragment.is_set(*object, feature);
        for &feature in fragment.class(*object).features.iter().filter(stays_empty) {
            for &(is_it, atom) in &images[object] {
                let held = universe.held(atom, feature);
                let has_any = universe.logic.any(held);
                demands.push(universe.logic.implies(is_it, !has_any));
            }
        }
        for (feature, values) in facts(fragment, *object) {
            for (value, &(is_it, atom)) in
                values.iter().flat_map(|value| images[object].iter().map(move |it| (value, it)))
            {
                let has_it = match value.as_object() {
                    Some(target) => {
                        let row = universe.row(atom, feature);
                        let linked = |&(is_target, other): &(Lit, ObjectId)| {
                            Some(universe.logic.and(is_target, row.iter().find(|link| link.1 == other)?.0))
                        };
                        let cases: Vec<_> = images[&target].iter().filter_map(linked).collect();
                        universe.logic.any(cases)
                    }
                    None => universe.may_have(atom, feature, value),
                };
                demands.push(universe.logic.implies(is_it, has_it));
            }
        }
    }
    universe.logic.all(demands)
}

/// The fragment with all else that the last solution has.
fn carried_over(space: &Space, universe: &Universe, fragment: &Store, images: &Images) -> Store {
    let ((solution, made), mut valuation) = (universe.decode_with_atoms(), universe.logic.valuation());
    let mut twins = FxHashMap::default();
    for (&object, choices) in images {
        let atom = choices.iter().find(|choice| valuation.holds(choice.0));
        twins.extend(atom.and_then(|choice| made.get(&choice.1)).map(|&solved| (solved, object)));
    }
    let mut whole = fragment.clone();
    for solved in space.objects(&solution) {
        twins.entry(solved).or_insert_with(|| {
            let object = whole.create(solution.class_of(solved), solution.home(solved));
            whole.add_root(solution.home(solved), object);
            object
        });
    }
    for solved in space.objects(&solution) {
        let object = twins[&solved];
        for (feature, values) in facts(&solution, solved) {
            for value in values {
                let value = value.as_object().and_then(|target| twins.get(&target)).map_or(value, |&twin| twin.into());
                // What a slot refuses is found missing when the whole is validated.
                if !solution.schema()[feature].many {
                    let _ = (!whole.is_set(object, feature)).then(|| whole.set(object, feature, value));
                } else if !whole.contains(object, feature, &value) {
                    let _ = whole.add(object, feature, value);
                }
            }
        }
    }
    whole
}
