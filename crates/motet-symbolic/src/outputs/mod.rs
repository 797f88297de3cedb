//! Whether two runs on the same inputs leave the same models.
//!
//! Models are the same if their objects can be paired so that all slots agree. Trying every pairing would be far too
//! much, so one or two likely ones are tried. Where one fits the models are certainly the same, and elsewhere only a
//! replay can tell.

mod pairing;
mod slots;

use motet_finder::Lit;
use motet_ir::Model;
use motet_model::compare::Order;
use motet_model::{ClassId, FeatureId, FeatureKind, ObjectId};
use rustc_hash::FxHashMap;

use crate::evaluator::Step;
use crate::value::Entries;
use crate::{Evaluator, Run, TooLarge};
use pairing::Pairs;

/// How the objects of two outputs are paired.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pairing {
    /// Objects of one class that were made from the same input object. It costs next to nothing.
    ByOrigin,
    /// That, or else by their place: roots with equal attributes, and then their contents position by position.
    AlsoByPlace,
}

/// An object that an output may have.
struct Member {
    object: ObjectId,
    /// The number of its model among those that are compared.
    model: usize,
    class: ClassId,
    origin: Option<ObjectId>,
    /// Both runs change this input object in place, so it can only pair with itself.
    is_shared: bool,
    is_there: Lit,
    is_root: Lit,
    slots: Vec<(FeatureId, Entries)>,
}

/// What one run leaves.
#[derive(Default)]
struct Output {
    members: Vec<Member>,
    numbers: FxHashMap<ObjectId, usize>,
}

struct Outputs {
    sides: [Output; 2],
    order: Order,
}

impl Evaluator<'_> {
    /// Where `other` and the present run both succeed and may leave different models. Each pair has a model of `other`
    /// first. What this cannot follow becomes a doubt of the present run.
    pub fn models_differ(
        &mut self,
        other: &mut Run,
        models: &[[Model; 2]],
        order: Order,
        pairing: Pairing,
    ) -> Result<Lit, TooLarge> {
        self.try_models_differ(other, models, order, pairing).map_err(|_| TooLarge)
    }

    fn try_models_differ(&mut self, other: &mut Run, models: &[[Model; 2]], order: Order, how: Pairing) -> Step<Lit> {
        let shared = self.shared_objects(other, models);
        std::mem::swap(&mut self.run, other);
        let first = self.output(models, 0, &shared);
        std::mem::swap(&mut self.run, other);
        let outputs = Outputs { sides: [first?, self.output(models, 1, &shared)?], order };

        let mut differ = self.and(other.succeeds(), self.run.succeeds());
        let pairs = self.pair_by_origin(&outputs)?;
        differ = self.misfits(&outputs, &pairs, differ)?;
        if how == Pairing::AlsoByPlace && differ != Lit::FALSE {
            let pairs = self.pair_by_place(&outputs)?;
            differ = self.misfits(&outputs, &pairs, differ)?;
        }
        Ok(differ)
    }

    /// The objects of the models that both runs change in place, with the features that either wrote. All else in those
    /// models is as it was.
    fn shared_objects(&self, other: &Run, models: &[[Model; 2]]) -> Vec<(ObjectId, Vec<FeatureId>)> {
        let store = &self.universe.store;
        let is_shared = |object| models.iter().any(|pair| pair.iter().all(|it| it.resource == store.home(object)));
        let written = |object| {
            let features = store.class(object).features.iter().copied();
            features.filter(|&it| [other, &self.run].iter().any(|run| run.heap.is_written(object, it))).collect()
        };
        self.universe.atoms().filter(|atom| is_shared(atom.0)).map(|(atom, _)| (atom, written(atom))).collect()
    }

    fn output(&mut self, models: &[[Model; 2]], side: usize, shared: &[(ObjectId, Vec<FeatureId>)]) -> Step<Output> {
        let schema = self.universe.store.schema().clone();
        let mut output = Output::default();
        for (number, pair) in models.iter().enumerate() {
            let resource = pair[side].resource;
            let own: Vec<_> = match pair[0].resource == pair[1].resource {
                true => self.made_for(resource, |_| true).items.iter().filter_map(|entry| entry.1.object()).collect(),
                false => self.members(pair[side])?.into_iter().map(|member| member.1).collect(),
            };
            let store = &self.universe.store;
            let shared = shared.iter().filter(|(object, _)| store.home(*object) == resource);
            let all: Vec<_> = (shared.map(|(object, written)| (*object, &written[..], true)))
                .chain(own.into_iter().map(|object| (object, &schema[store.class_of(object)].features[..], false)))
                .collect();
            for (object, features, is_shared) in all {
                // An object in a containment that is not saved is no root, so those count too.
                let counts = |&&it: &&FeatureId| schema[it].is_saved() || schema[it].kind == FeatureKind::Containment;
                let slots = features.iter().filter(counts).map(|&it| (it, self.saved(object, it))).collect();
                let is_there = self.is_in_model(object)?;
                let parents = if is_shared { Vec::new() } else { self.parents(object) };
                let is_root = !self.any(parents.iter().map(|parent| parent.0));
                let (class, origin) = (self.universe.store.class_of(object), self.origin_of(object));
                output.numbers.insert(object, output.members.len());
                output.members.push(Member {
                    object,
                    model: number,
                    class,
                    origin,
                    is_shared,
                    is_there,
                    is_root,
                    slots,
                });
            }
        }
        Ok(output)
    }

    /// A slot as it would be read back from a file, which can say null only of an unsettable feature.
    fn saved(&mut self, object: ObjectId, feature: FeatureId) -> Entries {
        let mut entries = self.slot(object, feature);
        let definition = self.schema()[feature].clone();
        if !definition.unsettable && !definition.default.is_null() {
            let is_empty = !self.any(entries.lits());
            entries.items.extend((is_empty != Lit::FALSE).then(|| (is_empty, definition.default.into())));
        }
        entries
    }

    /// Where `premise` holds and a pairing leaves an object out, or pairs two that differ.
    fn misfits(&mut self, outputs: &Outputs, pairs: &Pairs, premise: Lit) -> Step<Lit> {
        let mut faults: Vec<_> = pairs.unpaired().collect();
        for (pair, are_paired) in pairs.all() {
            let [old, new] = outputs.members(pair);
            let matters = self.and(premise, are_paired);
            for ((feature, first), (_, second)) in old.slots.iter().zip(&new.slots) {
                let same = |this: &mut Self| this.same_slot(outputs, pairs, *feature, [first, second]).map(Some);
                let same = self.under(matters, same)?.unwrap_or(Lit::TRUE);
                faults.push(self.and(are_paired, !same));
            }
        }
        let has_fault = self.any(faults);
        Ok(self.and(premise, has_fault))
    }
}

impl Outputs {
    fn members(&self, pair: [usize; 2]) -> [&Member; 2] {
        [0, 1].map(|side| &self.sides[side].members[pair[side]])
    }

    /// The numbers of an object of each side, if both may be in their outputs.
    fn numbers(&self, objects: [ObjectId; 2]) -> [Option<usize>; 2] {
        [0, 1].map(|side| self.sides[side].numbers.get(&objects[side]).copied())
    }
}
