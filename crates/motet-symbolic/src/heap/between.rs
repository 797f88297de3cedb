//! The models between the steps of a chain.

use motet_base::Name;
use motet_finder::{Cell, Lit};
use motet_ir::Equality;
use motet_model::{ClassId, Datum, FeatureId, ObjectId, ResourceId};

use crate::value::{Entries, Item, objects_among};
use crate::{Evaluator, Event, TooLarge};

impl Evaluator<'_> {
    /// From now on the order in which programs make a model's objects counts as just one of many.
    pub fn forget_order(&mut self, resource: ResourceId) {
        self.run.heap.shuffled.push(resource);
    }

    /// Forgets which functions and branches were reached so far, since the next step may run the same program.
    pub fn forget_points(&mut self) {
        self.run.outcome.events.retain(|event, _| !matches!(event, Event::Enter(_) | Event::Branch(..)));
    }

    /// Lets all objects that programs have made hold anything in the single-valued attributes with these names.
    pub fn blur(&mut self, names: &[Name]) {
        let schema = self.universe.store.schema().clone();
        for object in self.run.heap.made.keys().copied().collect::<Vec<_>>() {
            let class = &schema[self.universe.store.class_of(object)];
            for feature in names.iter().filter_map(|&name| class.feature(name)) {
                let Some(data_type) = schema[feature].data_type() else { continue };
                let is_there = if schema[data_type].primitive { Lit::TRUE } else { self.logic().variable() };
                let cases = self.universe.free_value(data_type, 0).into_iter().map(|(lit, cell)| match cell {
                    Cell::Known(datum) => (self.and(is_there, lit), Item::from(datum)),
                    Cell::Unknown(form, term) => (self.and(is_there, lit), Item::Term(form, term)),
                });
                let entries = Entries::of(cases.collect::<Vec<_>>());
                self.run.heap.slots.insert((object, feature), entries);
            }
        }
    }

    /// Drops what a file does not keep of a model that programs have made.
    pub fn forget_unsaved(&mut self, resource: ResourceId) {
        let (store, schema) = (&self.universe.store, self.universe.store.schema());
        let is_kept = |feature: FeatureId| {
            schema[feature].is_saved() || schema[feature].opposite.is_some_and(|opposite| schema[opposite].is_saved())
        };
        self.run.heap.slots.retain(|&(object, feature), _| store.home(object) != resource || is_kept(feature));
    }

    /// The objects of a class that may be in a model as it is now, each with where it is.
    pub fn objects(
        &mut self,
        model: ResourceId,
        class: ClassId,
        exact: bool,
    ) -> Result<Vec<(Lit, ObjectId)>, TooLarge> {
        let extent = self.extent(model, class, exact).map_err(|_| TooLarge)?;
        Ok(objects_among(&self.unordered(&extent)).collect())
    }

    /// For each value that a file may hold for a slot now, where it does. Nothing if that is not followed: a default is
    /// not told from no value.
    pub fn held(&mut self, object: ObjectId, feature: FeatureId) -> Result<Option<Vec<Lit>>, TooLarge> {
        let definition = self.schema()[feature].clone();
        if definition.unsettable && !definition.many {
            return Ok(None);
        }
        let is_default = match definition.default {
            Datum::Null => Lit::FALSE,
            default => self.has(object, feature, default)?,
        };
        let mut values: Vec<_> = self.slot(object, feature).lits().collect();
        if !definition.many && is_default != Lit::FALSE {
            let has_one = self.logic().any(values);
            values = vec![self.and(has_one, !is_default)];
        }
        Ok(Some(values))
    }

    /// Where a slot has a value now.
    pub fn has(&mut self, object: ObjectId, feature: FeatureId, value: Datum) -> Result<Lit, TooLarge> {
        let entries = self.slot(object, feature);
        self.includes(&entries, &value.into(), Equality::Java).map_err(|_| TooLarge)
    }
}
