//! Writing a built-in package as a model of Ecore.

use std::sync::Arc;

use motet_base::Span;

use super::table::{self, OperationRow};
use super::*;
use crate::{ClassId, Datum, FeatureId, ObjectId, Schema, Store};

pub(super) struct Builder {
    pub store: Store,
    pub package: ObjectId,
    /// The classifiers that types are looked up in, the latest first.
    known: Vec<(&'static str, ObjectId)>,
}

impl Builder {
    /// Starts a package in a resource that is named by its namespace.
    pub fn new(schema: Arc<Schema>, name: &str, ns_uri: &str, prefix: &str) -> Self {
        let built_in = schema.packages().filter(|&package| is_built_in(&schema[package].ns_uri));
        let classifiers = built_in.flat_map(|package| &schema[package].classifiers);
        let known = classifiers.map(|&known| (schema.name_of(known).as_str(), schema.object_of(known))).collect();
        let mut store = Store::new(schema);
        let resource = store.add_resource(ns_uri, None);
        let package = store.create(PACKAGE, resource);
        store.add_root(resource, package);
        for (feature, text) in [(NAME, name), (NS_URI, ns_uri), (NS_PREFIX, prefix)] {
            store.put(package, feature, text.into());
        }
        Builder { store, package, known }
    }

    fn add(&mut self, parent: ObjectId, feature: FeatureId, class: ClassId) -> ObjectId {
        self.store.create_child(parent, feature, class, Span::NONE)
    }

    pub fn named(&mut self, parent: ObjectId, feature: FeatureId, class: ClassId, name: &str) -> ObjectId {
        let child = self.add(parent, feature, class);
        self.store.put(child, NAME, name.into());
        child
    }

    pub fn classifier(&mut self, class: ClassId, name: &'static str, java: &str) -> ObjectId {
        let classifier = self.named(self.package, CLASSIFIERS, class, name);
        self.store.put(classifier, INSTANCE_CLASS_NAME, java.into());
        self.known.push((name, classifier));
        classifier
    }

    fn find(&self, name: &str) -> Datum {
        self.known.iter().rfind(|known| known.0 == name).map_or(Datum::Null, |known| known.1.into())
    }

    /// Sets an element's type: a classifier's name, perhaps with one argument as in `EEList<?>`, or nothing for void.
    fn set_type(&mut self, element: ObjectId, ty: &str) {
        let Some((name, argument)) = ty.strip_suffix('>').and_then(|ty| ty.split_once('<')) else {
            return self.store.put(element, TYPE, self.find(ty));
        };
        let generic = self.add(element, TYPED_GENERIC_TYPE, GENERIC_TYPE);
        let inner = self.add(generic, TYPE_ARGUMENTS, GENERIC_TYPE);
        self.store.put(generic, GENERIC_CLASSIFIER, self.find(name));
        self.store.put(inner, GENERIC_CLASSIFIER, self.find(argument));
    }

    /// Adds a feature with the flags of [`table`]. Its type must have been added.
    pub fn feature(&mut self, owner: ObjectId, name: &str, ty: &str, flags: u16) -> ObjectId {
        let is_reference = self.find(ty).as_object().is_some_and(|ty| self.store.class_of(ty) == CLASS);
        let feature = self.named(owner, STRUCTURAL_FEATURES, if is_reference { REFERENCE } else { ATTRIBUTE }, name);
        self.set_type(feature, ty);
        let settings: [(u16, FeatureId, Datum); 11] = [
            (table::LIST, UPPER_BOUND, (-1).into()),
            (table::UNSPECIFIED, UPPER_BOUND, (-2).into()),
            (table::NEEDED, LOWER_BOUND, 1.into()),
            (table::REPEATS, UNIQUE, false.into()),
            (table::OWNS, CONTAINMENT, true.into()),
            (table::NEAR, RESOLVE_PROXIES, false.into()),
            (table::UNSAVED, TRANSIENT, true.into()),
            (table::FIXED, CHANGEABLE, false.into()),
            (table::NO_FIELD, VOLATILE, true.into()),
            (table::MAY_UNSET, UNSETTABLE, true.into()),
            (table::DERIVES, DERIVED, true.into()),
        ];
        for (_, setting, value) in settings.into_iter().filter(|(flag, ..)| flags & flag != 0) {
            self.store.put(feature, setting, value);
        }
        feature
    }

    pub fn operation(&mut self, owner: ObjectId, &(name, parameters, ty, exceptions): &OperationRow) {
        let operation = self.named(owner, OPERATIONS, OPERATION, name);
        self.set_type(operation, ty);
        for (name, ty) in parameters {
            let parameter = self.named(operation, PARAMETERS, PARAMETER, name);
            self.set_type(parameter, ty);
        }
        exceptions.iter().for_each(|exception| self.store.put(operation, EXCEPTIONS, self.find(exception)));
    }

    /// Gives an element its extended metadata.
    pub fn annotate(&mut self, element: ObjectId, details: &[(&str, &str)]) {
        let annotation = self.add(element, ANNOTATIONS, ANNOTATION);
        self.store.put(annotation, SOURCE, EXTENDED_METADATA.into());
        for &(key, value) in details {
            let entry = self.add(annotation, DETAILS, DETAIL);
            self.store.put(entry, DETAIL_KEY, key.into());
            self.store.put(entry, DETAIL_VALUE, value.into());
        }
    }
}
