//! Roots and containment.
//!
//! As in EMF, a program can close a cycle of containments. Such objects are in no resource, and every walk here ends.

use super::{Place, Slot, Store};
use crate::{ClassId, Datum, FeatureId, FeatureKind, ObjectId, ResourceId};

impl Store {
    pub fn roots(&self, resource: ResourceId) -> impl DoubleEndedIterator<Item = ObjectId> {
        self[resource].roots.iter().flatten().copied()
    }

    /// Makes an object the last root of a resource, taking it from wherever it was.
    pub fn add_root(&mut self, resource: ResourceId, object: ObjectId) {
        if resource.is_meta() || object.is_meta() {
            return;
        }
        self.detach(object);
        let roots = &mut self.heap.resources[resource.index()].roots;
        roots.push(Some(object));
        let place = Place::Root(roots.len() as u32 - 1);
        self.settle(object, place, resource);
    }

    /// Takes an object out of its container, or out of the roots. References to it stay.
    pub fn detach(&mut self, object: ObjectId) {
        let Some(&mut header) = self.header_mut(object) else { return };
        match header.place {
            Place::Nowhere => return,
            Place::Root(index) => self.heap.resources[header.home.index()].roots[index as usize] = None,
            Place::Child(parent, feature) => self.discard(parent, feature, &object.into()),
        }
        self.orphan(object);
        if let Place::Child(parent, feature) = header.place
            && self.schema[feature].is_tied
        {
            self.leave_subsets(parent, feature, &object.into());
        }
    }

    /// Records that an object has lost its place.
    pub(super) fn orphan(&mut self, object: ObjectId) {
        self.settle(object, Place::Nowhere, self.home(object));
    }

    /// Takes an object from wherever it was, and records its new container.
    pub(super) fn adopt(&mut self, parent: ObjectId, feature: FeatureId, child: ObjectId) {
        self.detach(child);
        self.settle(child, Place::Child(parent, feature), self.home(parent));
    }

    fn settle(&mut self, object: ObjectId, place: Place, home: ResourceId) {
        let Some(header) = self.header_mut(object) else { return };
        header.place = place;
        if header.home != home {
            for moved in self.descendants(object).chain([object]).collect::<Vec<_>>() {
                self.header_mut(moved).into_iter().for_each(|header| header.home = home);
            }
        }
        self.touch(home);
    }

    #[inline]
    pub(super) fn touch(&mut self, resource: ResourceId) {
        if let Some(resource) = self.resource_mut(resource) {
            resource.version += 1;
        }
    }

    /// Changes whenever the objects of a resource, or their order, may have.
    pub fn version(&self, resource: ResourceId) -> u64 {
        self[resource].version
    }

    /// The model that an object is in, was last in, or was made for.
    #[inline]
    pub fn home(&self, object: ObjectId) -> ResourceId {
        self.header(object).home
    }

    /// As `eResource`: the model that an object is in, if it is in one.
    pub fn resource_of(&self, object: ObjectId) -> Option<ResourceId> {
        self.is_root(self.ancestors(object).last().unwrap_or(object)).then(|| self.home(object))
    }

    pub fn is_root(&self, object: ObjectId) -> bool {
        matches!(self.header(object).place, Place::Root(_))
    }

    /// An object's container, and the feature that holds it.
    #[inline]
    pub fn containment(&self, object: ObjectId) -> Option<(ObjectId, FeatureId)> {
        if let Place::Child(parent, feature) = self.header(object).place { Some((parent, feature)) } else { None }
    }

    pub fn container(&self, object: ObjectId) -> Option<ObjectId> {
        self.containment(object).map(|(parent, _)| parent)
    }

    /// An object's container, that one's container, and so on.
    pub fn ancestors(&self, object: ObjectId) -> impl Iterator<Item = ObjectId> {
        let most = self.heap_of(object.is_meta()).objects.len();
        std::iter::successors(self.container(object), |&object| self.container(object)).take(most)
    }

    /// As `eContents`.
    pub fn children(&self, object: ObjectId) -> impl DoubleEndedIterator<Item = ObjectId> {
        self.child_slots(object).flat_map(move |slot| {
            let (objects, data) = slot.contents();
            objects.iter().copied().chain(data.iter().filter_map(move |datum| self.child_in(datum)))
        })
    }

    #[inline]
    fn child_slots(&self, object: ObjectId) -> impl DoubleEndedIterator<Item = &Slot> {
        let slots = self.slots_from(object);
        self.class(object).child_slots.iter().map(move |&slot| &slots[slot as usize])
    }

    #[inline]
    fn child_in(&self, datum: &Datum) -> Option<ObjectId> {
        match datum {
            Datum::Entry(entry) => {
                entry.1.as_object().filter(|_| self.schema[entry.0].kind == FeatureKind::Containment)
            }
            datum => datum.as_object(),
        }
    }

    /// As `eAllContents`: depth first, without the object itself.
    pub fn descendants(&self, object: ObjectId) -> Descendants<'_> {
        Descendants { store: self, pending: self.children(object).rev().collect(), start: Some(object) }
    }

    /// All objects of a resource: the roots in order, each followed by its contents.
    pub fn descendants_of(&self, resource: ResourceId) -> Descendants<'_> {
        Descendants { store: self, pending: self.roots(resource).rev().collect(), start: None }
    }

    /// The objects of a resource that are of a class, or with `exact` of just that class, in containment order.
    pub fn instances(&self, resource: ResourceId, class: ClassId, exact: bool) -> impl Iterator<Item = ObjectId> {
        let fits = move |&object: &ObjectId| {
            if exact { self.class_of(object) == class } else { self.is_kind_of(object, class) }
        };
        self.descendants_of(resource).filter(fits)
    }
}

/// A depth-first walk that needs no stack of calls, however deep the model.
pub struct Descendants<'a> {
    store: &'a Store,
    pending: Vec<ObjectId>,
    /// Meeting this again means a cycle.
    start: Option<ObjectId>,
}

impl Iterator for Descendants<'_> {
    type Item = ObjectId;

    fn next(&mut self) -> Option<ObjectId> {
        let object = std::iter::from_fn(|| self.pending.pop()).find(|&object| Some(object) != self.start)?;
        for (objects, data) in self.store.child_slots(object).rev().map(Slot::contents) {
            self.pending.extend(data.iter().rev().filter_map(|datum| self.store.child_in(datum)));
            self.pending.extend(objects.iter().rev());
        }
        Some(object)
    }
}
