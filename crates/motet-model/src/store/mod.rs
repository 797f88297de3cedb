//! The objects of all models of one job.

mod edit;
mod fragments;
mod groups;
mod heap;
mod paths;
mod quick;
mod referrers;
mod slots;
mod tree;
mod values;

use std::ops::Index;
use std::path::PathBuf;
use std::sync::Arc;

use ecow::EcoString;
use motet_base::Span;
use rustc_hash::{FxHashMap, FxHashSet};

pub use edit::Refusal;
pub use fragments::Fragments;
pub(crate) use heap::Heap;
use heap::{Header, Place, Slot};
pub use heap::{Proxy, Resource};
pub use paths::Paths;
pub(crate) use quick::QuickTable;
pub use quick::Single;
pub use tree::Descendants;
pub use values::Values;

use crate::{Class, ClassId, Classifier, Datum, FeatureId, ObjectId, ResourceId, Schema};

/// Objects in resources. The schema's metamodels can be read through it like any other model.
///
/// An object is never freed: one that leaves its model just has no place. Cloning copies a few flat arrays.
#[derive(Clone)]
pub struct Store {
    schema: Arc<Schema>,
    heap: Heap,
    /// The members of long unique lists, by slot, so that adding to them takes constant time.
    members: FxHashMap<usize, FxHashSet<Datum>>,
}

impl Store {
    pub fn new(schema: Arc<Schema>) -> Self {
        Store { schema, heap: Heap::default(), members: FxHashMap::default() }
    }

    #[inline]
    pub fn schema(&self) -> &Arc<Schema> {
        &self.schema
    }

    /// Goes on with a schema that extends the present one.
    pub fn extend_schema(&mut self, extended: Arc<Schema>) {
        self.schema = extended;
    }

    pub(crate) fn into_heap(self) -> Heap {
        self.heap
    }

    #[inline]
    fn heap_of(&self, is_meta: bool) -> &Heap {
        if is_meta { &self.schema.heap } else { &self.heap }
    }

    #[inline]
    fn header(&self, object: ObjectId) -> &Header {
        &self.heap_of(object.is_meta()).objects[object.index()]
    }

    /// The store's own header of an object. The schema's cannot be changed.
    fn header_mut(&mut self, object: ObjectId) -> Option<&mut Header> {
        self.heap.objects.get_mut(object.0 as usize)
    }

    pub fn add_resource(&mut self, name: &str, path: Option<PathBuf>) -> ResourceId {
        self.heap.resources.push(Resource {
            name: name.into(),
            path,
            aliases: Vec::new(),
            is_spare: false,
            roots: Vec::new(),
            version: 0,
        });
        ResourceId(self.heap.resources.len() as u32 - 1)
    }

    /// Says where a resource will be written, which is where references into it will lead.
    pub fn set_path(&mut self, resource: ResourceId, path: PathBuf) {
        if let Some(resource) = self.resource_mut(resource) {
            resource.path = Some(path);
        }
    }

    /// One of the store's own resources. The schema's cannot be changed.
    pub fn resource_mut(&mut self, resource: ResourceId) -> Option<&mut Resource> {
        self.heap.resources.get_mut(resource.0 as usize)
    }

    /// The store's own resources, in the order added.
    pub fn resources(&self) -> impl DoubleEndedIterator<Item = ResourceId> + use<> {
        (0..self.heap.resources.len() as u32).map(ResourceId)
    }

    /// The store's own objects in order of creation, those without a place and proxies too.
    pub fn objects(&self) -> impl DoubleEndedIterator<Item = ObjectId> + ExactSizeIterator + use<> {
        (0..self.heap.objects.len() as u32).map(ObjectId)
    }

    /// A new object for the model `home`. It is no root and has no container yet.
    #[inline]
    pub fn create(&mut self, class: ClassId, home: ResourceId) -> ObjectId {
        self.allocate(class, home, Place::Nowhere, Span::NONE)
    }

    #[inline]
    fn allocate(&mut self, class: ClassId, home: ResourceId, place: Place, span: Span) -> ObjectId {
        let first_slot = self.heap.slots.len() as u32;
        self.heap.slots.extend(self.schema[class].slots.iter().map(|_| Slot::Unset));
        self.heap.objects.push(Header { class, first_slot, place, home, span });
        ObjectId(self.heap.objects.len() as u32 - 1)
    }

    pub fn create_proxy(&mut self, class: ClassId, home: ResourceId, proxy: Proxy) -> ObjectId {
        let object = self.create(class, home);
        self.heap.proxies.insert(object, proxy);
        object
    }

    #[inline]
    pub fn proxy(&self, object: ObjectId) -> Option<&Proxy> {
        self.heap_of(object.is_meta()).proxies.get(&object)
    }

    #[inline]
    pub fn is_proxy(&self, object: ObjectId) -> bool {
        self.proxy(object).is_some()
    }

    #[inline]
    pub fn class_of(&self, object: ObjectId) -> ClassId {
        self.header(object).class
    }

    #[inline]
    pub fn class(&self, object: ObjectId) -> &Class {
        &self.schema[self.class_of(object)]
    }

    #[inline]
    pub fn is_kind_of(&self, object: ObjectId, class: ClassId) -> bool {
        self.schema.conforms(self.class_of(object), class)
    }

    /// Whether a value other than null is of a feature's type, with no conversion.
    pub fn fits(&self, feature: FeatureId, datum: &Datum) -> bool {
        match self.schema[feature].ty {
            Classifier::Class(class) => datum.as_object().is_some_and(|object| self.is_kind_of(object, class)),
            Classifier::Data(data_type) => self.schema[data_type].holds(datum),
        }
    }

    /// Where an object is written, or where the program made it.
    pub fn span(&self, object: ObjectId) -> Span {
        self.header(object).span
    }

    pub fn set_span(&mut self, object: ObjectId, span: Span) {
        if let Some(header) = self.header_mut(object) {
            header.span = span;
        }
    }

    /// The `xmi:id`. The object notation keeps an object's name here.
    #[inline]
    pub fn xmi_id(&self, object: ObjectId) -> Option<&str> {
        self.heap_of(object.is_meta()).xmi_ids.get(&object).map(EcoString::as_str)
    }

    pub fn set_xmi_id(&mut self, object: ObjectId, id: EcoString) {
        self.heap.xmi_ids.insert(object, id);
    }
}

impl Index<ResourceId> for Store {
    type Output = Resource;

    fn index(&self, resource: ResourceId) -> &Resource {
        &self.heap_of(resource.is_meta()).resources[resource.index()]
    }
}
