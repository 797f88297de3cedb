//! Writing one slot, with no regard for its opposite.

use motet_base::Span;

use super::{Place, Slot, Store, Values};
use crate::{ClassId, Datum, FeatureId, FeatureKind, ObjectId};

/// The length from which a unique list keeps a set of its members.
const LONG_LIST: usize = 32;

impl Store {
    #[inline]
    fn own_slot_index(&self, object: ObjectId, feature: FeatureId) -> Option<usize> {
        if object.is_meta() { None } else { self.slot_index(object, feature) }
    }

    /// Replaces a single value or appends to a list, as a loader does: repeats stay, and no opposite follows but a
    /// container. An object put into a containment must be new to it.
    #[inline]
    pub fn put(&mut self, object: ObjectId, feature: FeatureId, value: Datum) {
        if self.schema[feature].kind == FeatureKind::Containment || matches!(value, Datum::Entry(_)) {
            return self.put_part(object, feature, value);
        }
        self.store_at(object, feature, None, value);
    }

    /// As [`Store::put`], for a child or an entry.
    fn put_part(&mut self, object: ObjectId, feature: FeatureId, value: Datum) {
        if let Some((member, value)) = self.member(object, feature, &value) {
            return self.put(object, member, value);
        }
        self.evict(object, feature);
        if let Some(child) = value.as_object() {
            self.adopt(object, feature, child);
        }
        self.store_at(object, feature, None, value);
    }

    /// A new object, [put](Store::put) into a reference of another.
    #[inline]
    pub fn create_child(&mut self, parent: ObjectId, feature: FeatureId, class: ClassId, span: Span) -> ObjectId {
        let home = self.home(parent);
        let owns = self.schema[feature].kind == FeatureKind::Containment && !parent.is_meta();
        let child = self.allocate(class, home, if owns { Place::Child(parent, feature) } else { Place::Nowhere }, span);
        if owns {
            self.evict(parent, feature);
            self.touch(home);
        }
        self.store_at(parent, feature, None, child.into());
        child
    }

    /// Makes room in a single-valued containment.
    #[inline]
    fn evict(&mut self, parent: ObjectId, feature: FeatureId) {
        if !self.schema[feature].many
            && let Values::Objects(&[child]) | Values::Data(&[Datum::Object(child)]) = self.stored(parent, feature)
        {
            self.detach(child);
        }
    }

    /// Replaces a single value, or inserts into a list: at its end, without a position.
    #[inline]
    pub(super) fn store_at(&mut self, object: ObjectId, feature: FeatureId, position: Option<usize>, value: Datum) {
        if self.schema[feature].group.is_some() {
            self.enter(object, feature, position, &value);
        }
        self.put_in_slot(object, feature, position, value);
    }

    /// As [`Store::store_at`], with no regard for feature maps.
    #[inline]
    pub(super) fn put_in_slot(&mut self, object: ObjectId, feature: FeatureId, position: Option<usize>, value: Datum) {
        let Some(index) = self.own_slot_index(object, feature) else { return };
        if let (true, Some(target)) = (self.schema[feature].is_watched, value.as_object()) {
            self.note_referrer(target, object, feature);
        }
        if !self.schema[feature].many {
            self.heap.slots[index] = Slot::One(value);
            return;
        }
        if let Some(members) = self.members.get_mut(&index) {
            members.insert(value.clone());
        }
        self.heap.slots[index].insert(position, value);
    }

    /// Takes the value at a position out of a list, or makes a single value null.
    pub(super) fn discard_at(&mut self, object: ObjectId, feature: FeatureId, position: usize) {
        if let Some(value) =
            self.take_from_slot(object, feature, position).filter(|_| self.schema[feature].group.is_some())
        {
            self.strike(object, feature, position, &value);
        }
    }

    /// As [`Store::discard_at`], with no regard for feature maps.
    pub(super) fn take_from_slot(&mut self, object: ObjectId, feature: FeatureId, position: usize) -> Option<Datum> {
        let index = self.own_slot_index(object, feature)?;
        let removed = self.heap.slots[index].remove(position)?;
        if let Some(members) = self.members.get_mut(&index) {
            members.remove(&removed);
        }
        Some(removed)
    }

    pub(super) fn discard(&mut self, object: ObjectId, feature: FeatureId, value: &Datum) {
        if let Some(position) = self.stored(object, feature).position(value) {
            self.discard_at(object, feature, position);
        }
    }

    pub(super) fn reset_slot(&mut self, object: ObjectId, feature: FeatureId) {
        if let Some(index) = self.own_slot_index(object, feature) {
            self.heap.slots[index] = Slot::Unset;
            self.members.remove(&index);
        }
    }

    /// Moves a list's value to another position. Whether both positions were in the list.
    pub fn move_within(&mut self, object: ObjectId, feature: FeatureId, from: usize, to: usize) -> bool {
        let values = self.stored(object, feature);
        let Some(value) = values.get(from).filter(|_| to < values.len() && !object.is_meta()) else { return false };
        if let Some((member, _)) = self.member(object, feature, &value) {
            self.take_from_slot(object, feature, from);
            self.put_in_slot(object, feature, Some(to), value);
            self.follow_order(object, feature, member);
        } else {
            self.discard_at(object, feature, from);
            self.store_at(object, feature, Some(to), value);
        }
        self.touch(self.home(object));
        true
    }

    /// Whether a feature holds a value. Asking a long unique list again takes constant time.
    pub fn contains(&mut self, object: ObjectId, feature: FeatureId, value: &Datum) -> bool {
        let definition = &self.schema[feature];
        if let Some(child) =
            value.as_object().filter(|_| definition.kind == FeatureKind::Containment && !definition.computed)
        {
            return self.containment(child) == Some((object, feature));
        }
        let is_long = definition.unique && self.stored(object, feature).len() >= LONG_LIST;
        let Some(index) = self.own_slot_index(object, feature).filter(|_| is_long) else {
            return self.values(object, feature).position(value).is_some();
        };
        if !self.members.contains_key(&index) {
            let members = self.stored(object, feature).iter().collect();
            self.members.insert(index, members);
        }
        self.members[&index].contains(value)
    }
}
