//! Changing a model as EMF does: an opposite follows, and an object leaves its former container.
//!
//! Types and bounds are the caller's to check, since each language does that in its own way: see [`Store::fits`].

use std::fmt;

use ecow::EcoString;

use super::{Slot, Store, Values};
use crate::{Datum, FeatureId, FeatureKind, ObjectId};

/// Why a change was not made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// The change would reach an element of a metamodel.
    Frozen,
    /// An object's container was set to the object or to something in it.
    Cycle,
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Refusal::Frozen => "an element of a metamodel that is in use cannot be changed",
            Refusal::Cycle => "an object cannot be put inside itself",
        })
    }
}

impl Store {
    /// Assigns a single-valued feature. Null gives a primitive attribute or an enumeration its default, and in any
    /// container reference it takes the object out of whatever holds it.
    pub fn set(&mut self, object: ObjectId, feature: FeatureId, value: Datum) -> Result<(), Refusal> {
        self.check(object, feature, &value)?;
        let definition = &self.schema[feature];
        match (definition.kind, value) {
            (_, value) if definition.is_written_through() => self.write_through(object, feature, value)?,
            (FeatureKind::Attribute, value) => {
                let has_no_null = |ty: crate::DataTypeId| !self.schema[ty].default().is_null();
                let use_default = value.is_null() && definition.data_type().is_some_and(has_no_null);
                self.store_at(object, feature, None, if use_default { definition.default.clone() } else { value });
            }
            (_, Datum::Object(target)) => self.link(object, feature, None, target),
            (FeatureKind::Container, _) if self.container(object).is_some() => self.detach(object),
            (FeatureKind::Container, _) => {}
            _ => {
                self.remove_at(object, feature, 0)?;
                self.store_at(object, feature, None, Datum::Null);
            }
        }
        Ok(())
    }

    /// As [`Store::set`], for a feature that [holds plain text](crate::Feature::holds_plain_text). Most that are set do.
    #[inline]
    pub fn set_text(
        &mut self,
        object: ObjectId,
        feature: FeatureId,
        text: impl Into<EcoString>,
    ) -> Result<(), Refusal> {
        if object.is_meta() {
            return Err(Refusal::Frozen);
        }
        if let Some(index) = self.slot_index(object, feature) {
            self.heap.slots[index] = Slot::One(Datum::Str(text.into()));
        }
        Ok(())
    }

    /// Appends to a many-valued feature. Whether it was added: a unique feature ignores a repeat.
    pub fn add(&mut self, object: ObjectId, feature: FeatureId, value: Datum) -> Result<bool, Refusal> {
        self.insert(object, feature, None, value)
    }

    /// As [`Store::add`], at a position if one is given.
    pub fn insert(
        &mut self,
        object: ObjectId,
        feature: FeatureId,
        at: Option<usize>,
        value: Datum,
    ) -> Result<bool, Refusal> {
        self.check(object, feature, &value)?;
        if let Some((member, value)) = self.member(object, feature, &value) {
            let is_added = match self.schema[member].many {
                true => self.add(object, member, value)?,
                false => self.unset(object, member).and_then(|()| self.set(object, member, value)).map(|()| true)?,
            };
            if let (true, Some(at), Some(last)) = (is_added, at, self.stored(object, feature).len().checked_sub(1)) {
                self.move_within(object, feature, last, at);
            }
            return Ok(is_added);
        }
        let definition = &self.schema[feature];
        if definition.is_view() {
            return self.add_to_view(object, feature, value);
        }
        let is_reference = definition.is_reference();
        let is_unique = definition.unique || definition.kind == FeatureKind::Containment;
        if is_unique && self.contains(object, feature, &value) {
            return Ok(false);
        }
        match value {
            Datum::Object(target) if is_reference => self.link(object, feature, at, target),
            value => self.store_at(object, feature, at, value),
        }
        Ok(true)
    }

    /// Removes the value at a position and gives it. A removed child has no place: it does not become a root.
    pub fn remove_at(
        &mut self,
        object: ObjectId,
        feature: FeatureId,
        position: usize,
    ) -> Result<Option<Datum>, Refusal> {
        self.check(object, feature, &Datum::Null)?;
        let Some(value) = self.changeable(object, feature).get(position) else { return Ok(None) };
        if let Some(member) = value.as_object().filter(|_| self.schema[feature].is_view()) {
            self.remove_from_view(object, feature, member);
            return Ok(Some(value));
        }
        if let Some((member, _)) = self.member(object, feature, &value) {
            let earlier = self.entries_of(object, feature, member).partition_point(|&at| at < position);
            return self.remove_at(object, member, earlier).map(|_| Some(value));
        }
        self.discard_at(object, feature, position);
        let definition = &self.schema[feature];
        match (definition.kind, value.as_object(), definition.opposite) {
            (FeatureKind::Containment, Some(child), _) => self.orphan(child),
            (FeatureKind::Container, ..) => self.detach(object),
            (FeatureKind::Link, Some(target), Some(opposite)) => self.discard(target, opposite, &object.into()),
            _ => {}
        }
        if self.schema[feature].is_tied {
            self.leave_subsets(object, feature, &value);
        }
        Ok(Some(value))
    }

    /// Removes the first occurrence of a value. Whether there was one.
    pub fn remove(&mut self, object: ObjectId, feature: FeatureId, value: &Datum) -> Result<bool, Refusal> {
        let Some(position) = self.changeable(object, feature).position(value) else { return Ok(false) };
        Ok(self.remove_at(object, feature, position)?.is_some())
    }

    /// As `eUnset`: a list becomes empty, and a single value its default.
    pub fn unset(&mut self, object: ObjectId, feature: FeatureId) -> Result<(), Refusal> {
        self.check(object, feature, &Datum::Null)?;
        if self.schema[feature].is_written_through() && !self.schema[feature].many {
            return self.write_through(object, feature, Datum::Null);
        }
        for position in (0..self.changeable(object, feature).len()).rev() {
            self.remove_at(object, feature, position)?;
        }
        self.reset_slot(object, feature);
        Ok(())
    }

    /// The values that can be taken out of a feature.
    fn changeable(&self, object: ObjectId, feature: FeatureId) -> Values<'_> {
        if self.schema[feature].is_view() { self.values(object, feature) } else { self.stored(object, feature) }
    }

    fn check(&self, object: ObjectId, feature: FeatureId, value: &Datum) -> Result<(), Refusal> {
        let definition = &self.schema[feature];
        let changes_target = definition.opposite.is_some() || definition.kind == FeatureKind::Containment;
        let target = value.as_object().filter(|_| changes_target);
        if object.is_meta() || target.is_some_and(ObjectId::is_meta) {
            return Err(Refusal::Frozen);
        }
        let is_inside = |target| target == object || self.ancestors(target).any(|ancestor| ancestor == object);
        if definition.kind == FeatureKind::Container && target.is_some_and(is_inside) {
            Err(Refusal::Cycle)
        } else {
            Ok(())
        }
    }

    fn link(&mut self, object: ObjectId, feature: FeatureId, at: Option<usize>, target: ObjectId) {
        let definition = &self.schema[feature];
        let (kind, opposite) = (definition.kind, definition.opposite);
        let old = if definition.many { None } else { self.stored(object, feature).first().as_object() };
        if old == Some(target) {
            return;
        }
        match (kind, opposite) {
            (FeatureKind::Container, Some(containment)) => return self.link(target, containment, None, object),
            (FeatureKind::Containment, _) => {
                old.into_iter().for_each(|old| self.orphan(old));
                self.adopt(object, feature, target);
            }
            (_, Some(opposite)) => {
                old.into_iter().for_each(|old| self.discard(old, opposite, &object.into()));
                if let Some(rival) =
                    self.stored(target, opposite).first().as_object().filter(|_| !self.schema[opposite].many)
                {
                    self.discard(rival, feature, &target.into());
                }
                if (target, opposite) != (object, feature) {
                    self.store_at(target, opposite, None, object.into());
                }
            }
            _ => {}
        }
        self.store_at(object, feature, at, target.into());
        if self.schema[feature].is_tied {
            self.join_supersets(object, feature, target);
        }
        if let Some(opposite) = opposite.filter(|&opposite| self.schema[opposite].is_tied) {
            self.join_supersets(target, opposite, object);
        }
    }
}
