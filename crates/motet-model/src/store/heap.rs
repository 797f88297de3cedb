//! The arenas behind a store, and behind a schema's metamodels.

use std::path::PathBuf;
use std::sync::Arc;

use ecow::{EcoString, EcoVec};
use motet_base::Span;
use rustc_hash::FxHashMap;

use crate::{ClassId, Datum, FeatureId, ObjectId, ResourceId};

#[derive(Clone, Default)]
pub(crate) struct Heap {
    pub(super) objects: Vec<Header>,
    pub(super) slots: Vec<Slot>,
    pub(super) resources: Vec<Resource>,
    pub(super) xmi_ids: FxHashMap<ObjectId, EcoString>,
    pub(super) proxies: FxHashMap<ObjectId, Proxy>,
    /// Each link of a watched feature that has ever led to an object.
    pub(super) referrers: FxHashMap<ObjectId, EcoVec<(ObjectId, FeatureId)>>,
}

#[derive(Clone, Copy)]
pub(super) struct Header {
    pub class: ClassId,
    pub first_slot: u32,
    pub place: Place,
    pub home: ResourceId,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub(super) enum Place {
    Nowhere,
    /// With its index in the resource's roots.
    Root(u32),
    Child(ObjectId, FeatureId),
}

/// As many objects as fit the size of a [`Datum`].
pub(super) const FEW: usize = 4;

#[derive(Clone, Default)]
pub(super) enum Slot {
    #[default]
    Unset,
    One(Datum),
    /// A short list, with its length. Most are, and so need no allocation.
    Few(u8, [ObjectId; FEW]),
    Objects(EcoVec<ObjectId>),
    Data(EcoVec<Datum>),
}

impl Slot {
    /// What it holds. One of the two is empty.
    #[inline]
    pub fn contents(&self) -> (&[ObjectId], &[Datum]) {
        match self {
            Slot::Unset => (&[], &[]),
            Slot::One(datum) => (&[], std::slice::from_ref(datum)),
            Slot::Few(length, objects) => (&objects[..usize::from(*length)], &[]),
            Slot::Objects(objects) => (objects, &[]),
            Slot::Data(data) => (&[], data),
        }
    }

    /// Inserts into a list: at its end, without a position.
    #[inline]
    pub fn insert(&mut self, position: Option<usize>, value: Datum) {
        match (&mut *self, value) {
            (Slot::Unset, Datum::Object(object)) => *self = Slot::Few(1, [object; FEW]),
            (Slot::Few(length, list), Datum::Object(object)) if usize::from(*length) < FEW => {
                let end = usize::from(*length);
                list[end] = object;
                position.filter(|&at| at < end).into_iter().for_each(|at| list[at..=end].rotate_right(1));
                *length += 1;
            }
            (Slot::Objects(list), Datum::Object(object)) => insert(list, position, object),
            (Slot::Data(list), value) => insert(list, position, value),
            (_, value) => {
                let objects = self.contents().0;
                *self = match value {
                    Datum::Object(_) => Slot::Objects(objects.into()),
                    _ => Slot::Data(objects.iter().map(|&object| object.into()).collect()),
                };
                self.insert(position, value);
            }
        }
    }

    /// Takes the value at a position out of a list, or makes a single value null.
    pub fn remove(&mut self, position: usize) -> Option<Datum> {
        Some(match self {
            Slot::Few(length, list) if position < usize::from(*length) => {
                list[position..].rotate_left(1);
                *length -= 1;
                list[FEW - 1].into()
            }
            Slot::Objects(list) if position < list.len() => list.remove(position).into(),
            Slot::Data(list) if position < list.len() => list.remove(position),
            Slot::One(datum) => std::mem::take(datum),
            _ => return None,
        })
    }
}

#[derive(Clone, Debug)]
pub struct Resource {
    /// What messages call it. One without a name only holds what a search has discarded. For a built-in
    /// metamodel, the URI by which files refer to it.
    pub name: EcoString,
    /// The file that it was read from, or will be written to.
    pub path: Option<PathBuf>,
    /// The other resources that its file names by a URI that is no relative path, so that writing can keep to those.
    pub aliases: Vec<(ResourceId, EcoString)>,
    /// Its file was read, with no fault, only because another refers to it.
    pub is_spare: bool,
    /// A root that left leaves a gap, so that leaving takes constant time.
    pub(super) roots: Vec<Option<ObjectId>>,
    pub(super) version: u64,
}

/// What stands in for the target of a reference that leads nowhere.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Proxy {
    /// The URI as it was written, with its fragment.
    pub uri: EcoString,
    /// The file that the URI means, where it is a path.
    pub path: Option<PathBuf>,
}

impl Heap {
    pub(crate) fn object_count(&self) -> usize {
        self.objects.len()
    }

    pub(crate) fn resource_count(&self) -> usize {
        self.resources.len()
    }

    pub(crate) fn home(&self, object: ObjectId) -> ResourceId {
        self.objects[object.index()].home
    }

    /// Appends a store's heap to a schema's.
    pub(crate) fn absorb(&mut self, other: Heap) {
        let (objects, slots, resources) = (self.objects.len(), self.slots.len() as u32, self.resources.len());
        let moved = |object: ObjectId| object.frozen(objects);
        self.objects.extend(other.objects.into_iter().map(|header| Header {
            first_slot: header.first_slot + slots,
            place: match header.place {
                Place::Child(parent, feature) => Place::Child(moved(parent), feature),
                place => place,
            },
            home: header.home.frozen(resources),
            ..header
        }));
        self.slots.extend(other.slots.into_iter().map(|slot| match slot {
            Slot::Unset => Slot::Unset,
            Slot::One(datum) => Slot::One(frozen(datum, objects)),
            Slot::Few(length, list) => Slot::Few(length, list.map(moved)),
            Slot::Objects(list) => Slot::Objects(list.into_iter().map(moved).collect()),
            Slot::Data(list) => Slot::Data(list.into_iter().map(|datum| frozen(datum, objects)).collect()),
        }));
        self.resources.extend(other.resources.into_iter().map(|resource| Resource {
            roots: resource.roots.iter().map(|root| root.map(moved)).collect(),
            aliases: Vec::new(),
            ..resource
        }));
        for (target, links) in other.referrers {
            self.referrers.entry(moved(target)).or_default().extend(links.iter().map(|link| (moved(link.0), link.1)));
        }
        self.xmi_ids.extend(other.xmi_ids.into_iter().map(|(object, id)| (moved(object), id)));
        self.proxies.extend(other.proxies.into_iter().map(|(object, proxy)| (moved(object), proxy)));
    }
}

fn insert<T: Clone>(list: &mut EcoVec<T>, position: Option<usize>, item: T) {
    match position.filter(|&position| position < list.len()) {
        Some(position) => list.insert(position, item),
        None => list.push(item),
    }
}

fn frozen(datum: Datum, offset: usize) -> Datum {
    match datum {
        Datum::Object(object) => object.frozen(offset).into(),
        Datum::Entry(entry) => Datum::Entry(Arc::new((entry.0, frozen(entry.1.clone(), offset)))),
        datum => datum,
    }
}

const _: () = assert!(size_of::<Slot>() == size_of::<Datum>());
