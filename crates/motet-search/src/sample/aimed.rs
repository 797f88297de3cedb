//! Edits with a purpose: an object that is just so, or a step across a constraint.

use std::cmp::Ordering;

use motet_base::Span;
use motet_model::{ClassId, Datum, FeatureId, FeatureKind, ObjectId, ResourceId, Store};
use rand::Rng;

use super::draft::Flavour;
use super::{Draft, Random, Sampler, Style, repair};
use crate::Placement;

/// What a new object is to have.
pub(crate) enum Aim {
    Anything,
    Count(FeatureId, usize),
    Value(FeatureId, Datum),
}

/// The values that a file holds for a slot.
pub(crate) fn held(store: &Store, object: ObjectId, feature: FeatureId) -> usize {
    if store.is_set(object, feature) { store.stored(object, feature).len() } else { 0 }
}

pub(super) const PLAIN: Style = Style { roots: 0.0, values: Flavour::Plain, ..Style::FRUGAL };

impl Sampler<'_> {
    /// One attempt to add an object to an input. The result is valid, but repairing it may have missed the aim.
    pub(crate) fn aimed(
        &self,
        start: &Store,
        (class, home): (ClassId, ResourceId),
        aim: &Aim,
        placement: Placement,
        random: Random,
    ) -> Option<Store> {
        let mut draft = Draft::new(self, start.clone(), placement, PLAIN, random);
        let object = draft.add_object(class, home);
        let is_hit = match aim {
            Aim::Anything => true,
            Aim::Count(feature, count) => draft.resize(object, *feature, *count),
            Aim::Value(attribute, value) => draft.offer(object, *attribute, value.clone()),
        };
        Some(is_hit.then_some(draft)?.repaired(2 * repair::QUICK)?.store)
    }

    /// An input in which a slot has so many values, whatever its multiplicity says.
    pub(crate) fn resized(
        &self,
        input: &Store,
        (object, feature): (ObjectId, FeatureId),
        count: usize,
        random: Random,
    ) -> Option<Store> {
        let mut draft = Draft::new(self, input.clone(), self.space.placement_of(input), PLAIN, random);
        if draft.schema[feature].kind == FeatureKind::Container {
            draft.store.add_root(input.home(object), object);
            return Some(draft.store);
        }
        let is_done = draft.resize(object, feature, count);
        draft.sweep();
        (is_done && (count < held(input, object, feature) || draft.settle())).then_some(draft.store)
    }

    /// An input after one random edit, mostly of what the invariant at a span reads. Its multiplicities are met.
    pub(crate) fn nudged(&self, input: &Store, rule: Span, placement: Placement, random: Random) -> Option<Store> {
        let style = Style { values: Flavour::Varied, roots: 0.5, ..Style::FRUGAL };
        let mut draft = Draft::new(self, input.clone(), placement, style, random);
        let is_edited = match (draft.any_object(), draft.random.random_range(0..20)) {
            (None, _) | (_, 0) => draft.add_any_object().is_some(),
            (Some(object), 1) => draft.discard(object),
            (Some(object), 2 | 3) => draft.duplicate(object).is_some(),
            (Some(object), 4) => draft.retype(object),
            (Some(object), _) => {
                let is_read = |feature: &FeatureId| self.hints.bears_on(rule, input.schema()[*feature].name);
                let read: Vec<_> = draft.features(object).iter().copied().filter(is_read).collect();
                draft.one_of(&read).map(|feature| draft.change(object, feature)).is_some()
            }
        };
        (is_edited && draft.settle()).then_some(draft.store)
    }
}

impl Draft<'_> {
    /// Adds or drops values until a slot has so many. Whether that was possible.
    pub(super) fn resize(&mut self, object: ObjectId, feature: FeatureId, count: usize) -> bool {
        let flavour = self.style.values;
        for _ in 0..2 * count + 16 {
            let before = held(&self.store, object, feature);
            match before.cmp(&count) {
                Ordering::Equal => break,
                Ordering::Less => self.add_value(object, feature, true),
                Ordering::Greater => self.drop_value(object, feature, before - 1),
            };
            // The plain value may be the default.
            if held(&self.store, object, feature) == before {
                self.style.values = Flavour::Varied;
            }
        }
        self.style.values = flavour;
        held(&self.store, object, feature) == count
    }
}
