//! Fewer objects and fewer values.

use motet_model::{ClassId, FeatureKind, ObjectId};

use super::Shrinker;
use crate::sample::Draft;

/// Edits of two objects at once are only tried on inputs up to this size.
const SMALL: usize = 24;

impl Shrinker<'_> {
    /// Removes runs of objects, from half of all down to one.
    pub(super) fn remove_objects(&mut self) {
        let mut length = self.size.objects;
        while length > 0 {
            length = if length > 4 { length / 2 } else { 1 };
            for run in self.objects().chunks(length) {
                let remove = |draft: &mut Draft| run.iter().filter(|&&object| draft.discard(object)).count() > 0;
                if run.iter().any(|&object| self.is_present(object)) && !self.attempt(remove) {
                    self.attempt(|draft| remove(draft) && remove_dependants(draft));
                }
            }
            length -= usize::from(length == 1);
        }
    }

    pub(super) fn drop_values(&mut self) {
        let schema = self.best.schema().clone();
        for object in self.objects() {
            for feature in self.best.assigned(object).map(|slot| slot.0).collect::<Vec<_>>() {
                let is_value = matches!(schema[feature].kind, FeatureKind::Attribute | FeatureKind::Link);
                let count = self.best.stored(object, feature).len();
                let is_spare = count > schema[feature].lower as usize || !schema[feature].default.is_null();
                if is_value && is_spare && self.best.is_set(object, feature) {
                    for position in (0..count).rev() {
                        self.attempt(|draft| draft.drop_value(object, feature, position));
                    }
                }
            }
        }
    }

    /// Hoists children, merges objects, and tries classes that need less.
    pub(super) fn reshape(&mut self) {
        let objects = self.objects();
        for &object in &objects {
            for ancestor in self.best.ancestors(object).take(SMALL).collect::<Vec<_>>() {
                if self.is_present(ancestor) && self.attempt(|draft| hoist(draft, &[object], ancestor)) {
                    break;
                }
            }
            let children: Vec<_> = self.best.children(object).collect();
            if children.len() > 1 && self.is_present(object) {
                self.attempt(|draft| hoist(draft, &children, object));
            }
        }
        for &object in objects.iter().rev().filter(|_| objects.len() <= SMALL) {
            for &other in objects.iter().filter(|&&other| other != object) {
                let [class, other_class] = [object, other].map(|object| self.best.class(object));
                // In UML all classes share features.
                let are_akin = match self.best.schema().is_uml(self.best.class_of(object)) {
                    true => {
                        self.best.is_kind_of(other, self.best.class_of(object))
                            || self.best.is_a(object, "Type") && self.best.is_a(other, "Type")
                    }
                    false => {
                        class.features.iter().any(|feature| other_class.features.contains(feature))
                            || self.best.class_of(object) == self.best.class_of(other)
                    }
                };
                if are_akin && self.is_present(object) && self.is_present(other) {
                    self.attempt(|draft| draft.succeed(object, other));
                }
            }
            self.use_cheaper_class(object);
        }
    }

    fn use_cheaper_class(&mut self, object: ObjectId) {
        let Some(free) = self.sampler.space.input_at(self.best.home(object)) else { return };
        let cost = |class| free.shape.kind(class).map(|kind| kind.cost);
        let (schema, class) = (self.best.schema().clone(), self.best.class_of(object));
        if schema.is_uml(class) {
            let place = self.best.containment(object).and_then(|(_, containment)| schema[containment].class());
            let cheapest = place.and_then(|held| free.shape.cheapest(&schema).subclass[held.index()]);
            let is_plainer = |&other: &ClassId| {
                let is_usual = free.shape.unusual.contains(class) && !free.shape.unusual.contains(other);
                cost(other).is_some() && (is_usual || cost(other) < cost(class))
            };
            let mut plainer = schema[class].all_supertypes.iter().rev().copied().chain(cheapest).filter(is_plainer);
            plainer.any(|other| self.attempt(|draft| draft.replace_class(object, other)));
            return;
        }
        let is_akin = |other| schema[class].all_supertypes.iter().any(|&ancestor| schema.conforms(other, ancestor));
        let cheaper = free.classes().iter().filter(|&&other| cost(other) < cost(class) && is_akin(other));
        cheaper.take(SMALL).any(|&other| self.attempt(|draft| draft.replace_class(object, other)));
    }
}

/// Discards the objects that now lack something, rather than supplying it. Whether there were any.
fn remove_dependants(draft: &mut Draft) -> bool {
    let mut has_removed = false;
    loop {
        draft.sweep();
        let lacks = |&object: &ObjectId| draft.features(object).iter().any(|&feature| draft.lacks(object, feature));
        let lacking: Vec<_> = draft.objects.iter().copied().filter(lacks).collect();
        if lacking.into_iter().filter(|&object| draft.discard(object)).count() == 0 {
            return has_removed;
        }
        has_removed = true;
    }
}

/// Discards an object but for some of its contents, which take its place or find another.
fn hoist(draft: &mut Draft, saved: &[ObjectId], ancestor: ObjectId) -> bool {
    let place = draft.store.containment(ancestor);
    saved.iter().for_each(|&object| draft.store.detach(object));
    if !draft.discard(ancestor) {
        return false;
    }
    for &object in saved {
        if !place.is_some_and(|(parent, containment)| draft.offer(parent, containment, object.into())) {
            draft.place(object);
        }
    }
    true
}
