//! Reading features.

use std::iter::Zip;
use std::slice::Iter;

use super::{Place, Slot, Store};
use crate::{ClassId, Datum, Feature, FeatureId, FeatureKind, ObjectId, ecore};

/// The values of a feature as a list. A single-valued feature has one, or none for null.
#[derive(Clone, Debug)]
pub enum Values<'a> {
    Objects(&'a [ObjectId]),
    Data(&'a [Datum]),
    Computed(Vec<Datum>),
}

impl<'a> Values<'a> {
    const NONE: Values<'static> = Values::Data(&[]);

    #[inline]
    fn single(datum: &'a Datum) -> Self {
        if datum.is_null() { Self::NONE } else { Values::Data(std::slice::from_ref(datum)) }
    }

    #[inline(always)]
    fn in_slot(slot: &'a Slot, definition: &'a Feature) -> Self {
        match slot {
            Slot::Unset => Values::single(&definition.default),
            Slot::One(datum) => Values::single(datum),
            Slot::Few(..) | Slot::Objects(_) => Values::Objects(slot.contents().0),
            Slot::Data(data) => Values::Data(data),
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        match self {
            Values::Objects(objects) => objects.len(),
            Values::Data(data) => data.len(),
            Values::Computed(data) => data.len(),
        }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Option<Datum> {
        match self {
            Values::Objects(objects) => objects.get(index).map(|&object| object.into()),
            Values::Data(data) => data.get(index).cloned(),
            Values::Computed(data) => data.get(index).cloned(),
        }
    }

    /// The first value, or null.
    #[inline]
    pub fn first(&self) -> Datum {
        self.get(0).unwrap_or_default()
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Datum> + ExactSizeIterator {
        (0..self.len()).map(|index| self.get(index).unwrap_or_default())
    }

    #[inline]
    pub fn objects(&self) -> impl DoubleEndedIterator<Item = ObjectId> {
        (0..self.len()).filter_map(|index| self.object(index))
    }

    #[inline(always)]
    fn object(&self, index: usize) -> Option<ObjectId> {
        match self {
            Values::Objects(objects) => objects.get(index).copied(),
            Values::Data(data) => data.get(index)?.as_object(),
            Values::Computed(data) => data.get(index)?.as_object(),
        }
    }

    pub fn into_objects(self) -> impl DoubleEndedIterator<Item = ObjectId> {
        (0..self.len()).filter_map(move |index| self.object(index))
    }

    pub fn position(&self, wanted: &Datum) -> Option<usize> {
        match self {
            Values::Objects(objects) => objects.iter().position(|&object| Some(object) == wanted.as_object()),
            Values::Data(data) => data.iter().position(|datum| datum == wanted),
            Values::Computed(data) => data.iter().position(|datum| datum == wanted),
        }
    }
}

/// Written out because the writer's speed depends on its `next` being inlined.
struct Assigned<'a> {
    store: &'a Store,
    slots: Zip<Iter<'a, FeatureId>, Iter<'a, Slot>>,
}

impl<'a> Iterator for Assigned<'a> {
    type Item = (FeatureId, &'a Feature, Values<'a>);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let (&feature, slot) = self.slots.next()?;
            if !matches!(slot, Slot::Unset) {
                let definition = &self.store.schema[feature];
                if self.store.is_assigned(slot, definition) {
                    return Some((feature, definition, Values::in_slot(slot, definition)));
                }
            }
        }
    }
}

impl Store {
    /// Which of its slots an object of a class keeps a feature in.
    #[inline(always)]
    fn slot_number(&self, class: ClassId, feature: FeatureId) -> Option<usize> {
        let (class, usual) = (&self.schema[class], self.schema[feature].slot as usize);
        if class.slots.get(usual) == Some(&feature) { Some(usual) } else { class.moved_slot(feature) }
    }

    #[inline(always)]
    pub(super) fn slot_index(&self, object: ObjectId, feature: FeatureId) -> Option<usize> {
        let header = self.header(object);
        Some(header.first_slot as usize + self.slot_number(header.class, feature)?)
    }

    /// An object's slots, and those after them.
    #[inline(always)]
    pub(super) fn slots_from(&self, object: ObjectId) -> &[Slot] {
        &self.heap_of(object.is_meta()).slots[self.header(object).first_slot as usize..]
    }

    #[inline(always)]
    fn slot(&self, object: ObjectId, feature: FeatureId) -> Option<&Slot> {
        self.heap_of(object.is_meta()).slots.get(self.slot_index(object, feature)?)
    }

    /// What a feature holds, or its default, with nothing computed. A feature of another class holds nothing.
    #[inline(always)]
    pub fn stored(&self, object: ObjectId, feature: FeatureId) -> Values<'_> {
        let definition = &self.schema[feature];
        if definition.kind == FeatureKind::Container {
            return match &self.header(object).place {
                Place::Child(parent, containment) if definition.opposite == Some(*containment) => {
                    Values::Objects(std::slice::from_ref(parent))
                }
                _ => Values::NONE,
            };
        }
        self.slot(object, feature).map_or(Values::NONE, |slot| Values::in_slot(slot, definition))
    }

    /// The features that [are set](Store::is_set) and what they hold, in order, but for computed ones and containers.
    #[inline]
    pub fn assigned(&self, object: ObjectId) -> impl Iterator<Item = (FeatureId, &Feature, Values<'_>)> {
        Assigned { store: self, slots: self.class(object).slots.iter().zip(self.slots_from(object)) }
    }

    /// A feature's values as `eGet` gives them. Derivations that are written in OCL are the engine's to run.
    #[inline]
    pub fn values(&self, object: ObjectId, feature: FeatureId) -> Values<'_> {
        if self.schema[feature].computed { self.computed(object, feature) } else { self.stored(object, feature) }
    }

    #[inline]
    fn is_ecore_view(&self, feature: FeatureId) -> bool {
        self.schema[feature].computed && self.schema[feature].derived
    }

    #[inline(never)]
    fn computed(&self, object: ObjectId, feature: FeatureId) -> Values<'_> {
        let stored = self.stored(object, feature);
        match self.slot_index(object, feature) {
            _ if !stored.is_empty() && !self.is_ecore_view(feature) => stored,
            Some(_) if self.schema[feature].is_view() => Values::Computed(self.view(object, feature)),
            Some(_) => Values::Computed(ecore::derive(self, object, feature)),
            None => Values::NONE,
        }
    }

    /// The value of a single-valued feature.
    #[inline]
    pub fn get(&self, object: ObjectId, feature: FeatureId) -> Datum {
        self.values(object, feature).first()
    }

    /// The first object that a reference leads to.
    pub fn target(&self, object: ObjectId, feature: FeatureId) -> Option<ObjectId> {
        self.values(object, feature).object(0)
    }

    /// The stored value of a string attribute.
    pub fn text(&self, object: ObjectId, feature: FeatureId) -> Option<&str> {
        if let Values::Data([Datum::Str(text)]) = self.stored(object, feature) { Some(text) } else { None }
    }

    pub fn flag(&self, object: ObjectId, feature: FeatureId) -> bool {
        matches!(self.get(object, feature), Datum::Bool(true))
    }

    /// As `eIsSet`: an unsettable feature was assigned, or any other differs from its default.
    pub fn is_set(&self, object: ObjectId, feature: FeatureId) -> bool {
        match self.slot(object, feature) {
            None => !self.stored(object, feature).is_empty(),
            Some(Slot::Unset) => self.is_ecore_view(feature) && !self.values(object, feature).is_empty(),
            Some(slot) => self.is_assigned(slot, &self.schema[feature]),
        }
    }

    /// Whether a slot that was written to counts as set.
    #[inline(always)]
    fn is_assigned(&self, slot: &Slot, definition: &Feature) -> bool {
        match slot {
            // Ecore calls a feature unsettable only to choose between two ways of writing it.
            _ if definition.unsettable && self.schema[definition.owner].package != ecore::PACKAGE_ID => true,
            Slot::One(datum) if definition.default.is_null() => !datum.is_null(),
            Slot::One(datum) => *datum != definition.default,
            list => !Values::in_slot(list, definition).is_empty(),
        }
    }
}
