//! What is different in UML2's files: they come in several versions, and name libraries and profiles.

use std::path::Path;

use ecow::EcoString;
use motet_base::{Result, Span};
use motet_model::{ClassId, FeatureId, ObjectId, PackageId, ResourceId, Store, ecore, uml};

use super::locate::Found;
use super::parse::Parser;
use super::session::Session;
use crate::xml::{self, Event};

/// Features that earlier versions called otherwise, each with its present name.
const FEATURES: [(&str, &str); 3] = [
    ("ownedMember", "packagedElement"),
    ("implementation", "interfaceRealization"),
    ("occurrence", "collaborationUse"),
];

/// Classes of earlier versions, each with the one that has its place now.
const CLASSES: [(&str, &str); 8] = [
    ("Pin", "InputPin"),
    ("SendOperationEvent", "CallEvent"),
    ("ReceiveOperationEvent", "CallEvent"),
    ("SendSignalEvent", "SignalEvent"),
    ("ReceiveSignalEvent", "SignalEvent"),
    ("ExecutionEvent", "AnyReceiveEvent"),
    ("CreationEvent", "AnyReceiveEvent"),
    ("DestructionEvent", "AnyReceiveEvent"),
];

pub(super) fn present_class(name: &str) -> &str {
    CLASSES.iter().find(|class| class.0 == name).map_or(name, |class| class.1)
}

/// Whether a path is that of a library, a profile or a metamodel that comes with UML2.
pub(super) fn is_own_model(path: &Path) -> bool {
    path.file_name().and_then(|name| uml::pathmap(name.to_str()?)).is_some()
}

/// Where a fragment of an earlier version leads, which no longer leads anywhere in its own file.
pub(super) fn moved(store: &Store, resource: ResourceId, fragment: &str) -> Option<ObjectId> {
    let (schema, uri) = (store.schema(), store.uml_uri(resource)?);
    if uri == uml::NS_URI {
        // The primitive types were UML's own.
        let types = schema.package_at(uml::TYPES_NS_URI)?;
        return Some(schema.object_of(schema.classifier_in(types, fragment.strip_prefix("//")?)?));
    }
    // The standard profile's definition was inside the profile, under an id that was drawn at random.
    let is_definition = uri.ends_with("/Standard.profile.uml") && fragment.starts_with('_');
    Some(schema[schema.package_at(uml::STANDARD_NS_URI).filter(|_| is_definition)?].object)
}

impl Session<'_> {
    /// One of UML2's own files, by any of its URIs. They join the schema, so that all models share them.
    pub fn locate_uml(&mut self, uri: &str, from: &Path) -> Result<Option<Found>> {
        let Some(name) = uml::own_file(uri) else { return Ok(None) };
        let (store, schema) = (&*self.store, self.store.schema());
        let is_it = |&it: &ResourceId| store[it].path.as_ref().is_some_and(|path| path.ends_with(name));
        let has_content = |&it: &ResourceId| store.roots(it).next().is_some();
        if let Some(loaded) = store.resources().filter(has_content).chain(schema.resources()).find(is_it) {
            return Ok(Some(Found::Resource(loaded)));
        }
        let metamodel = schema.uml().and_then(|package| store[store.home(schema[package].object)].path.clone());
        let Some(path) = self.loader.resolver.file(uri, metamodel.as_deref().unwrap_or(from))? else { return Ok(None) };
        if !self.under_way.is_empty() {
            return Ok(Some(Found::File(path)));
        }
        let (schema, resources) = self.loader.metamodels(self.store.schema(), &[path])?;
        self.store.extend_schema(schema);
        Ok(Some(Found::Resource(resources[0])))
    }

    /// Lets the schema have the definitions of a profile that was read as a model, so that a program can apply it.
    pub fn define_profile(loader: super::Loader, store: &mut Store, resource: ResourceId, path: &Path) -> Result<()> {
        let is_new = |profile| {
            let namespace = store.definition_of_profile(profile).and_then(|it| store.text(it, ecore::NS_URI));
            namespace.is_some_and(|namespace| store.schema().package_at(namespace).is_none())
        };
        if store.schema().uml().is_some() && store.roots(resource).any(is_new) {
            store.extend_schema(loader.metamodels(store.schema(), &[path.into()])?.0);
        }
        Ok(())
    }
}

impl Parser<'_, '_> {
    /// The feature that takes what a UML file has under a name. UML2 passes over what it does not know or derives.
    pub fn uml_feature(&self, class: ClassId, is_element: bool, name: &str) -> Option<FeatureId> {
        let schema = self.session.store.schema();
        // The profiles of UML2's own files would draw in all the others, and programs have no use for them.
        if name == "profileApplication" && self.is_library {
            return None;
        }
        let named = |name| schema[class].feature_named(name);
        let is_kept =
            |&it: &FeatureId| !schema[it].derived || !schema.is_uml(class) || is_element && schema[it].is_view();
        named(name).filter(is_kept).or_else(|| named(FEATURES.iter().find(|old| is_element && old.0 == name)?.1))
    }

    /// A package for the applications of a profile that cannot be found. Their tags are kept as text.
    pub fn improvise_profile(&mut self, ns_uri: &str, prefix: &str) -> Result<Option<PackageId>> {
        let mut store = Store::new(self.session.store.schema().clone());
        let resource = store.add_resource(ns_uri, None);
        let package = store.create(ecore::PACKAGE, resource);
        store.add_root(resource, package);
        for (feature, text) in [(ecore::NAME, prefix), (ecore::NS_PREFIX, prefix), (ecore::NS_URI, ns_uri)] {
            store.put(package, feature, text.into());
        }
        let string = store.schema().object_of(motet_model::Classifier::Data(ecore::STRING));
        for (stereotype, tag, is_list) in self.tags_in(prefix)? {
            let class = named_child(&mut store, package, ecore::CLASSIFIERS, ecore::CLASS, &stereotype);
            if !tag.is_empty() {
                let attribute = named_child(&mut store, class, ecore::STRUCTURAL_FEATURES, ecore::ATTRIBUTE, &tag);
                store.put(attribute, ecore::TYPE, string.into());
                if is_list {
                    store.put(attribute, ecore::UPPER_BOUND, (-1).into());
                }
            }
        }
        self.session.store.extend_schema(store.into_schema());
        Ok(self.session.store.schema().package_at(ns_uri))
    }

    /// The roots with a prefix: each one's class, with no tag and then with each, and whether that is an element.
    fn tags_in(&self, prefix: &str) -> Result<Vec<(EcoString, EcoString, bool)>> {
        let mut reader = xml::Reader::new(self.source, self.session.loader.world.limits)?;
        let (mut tags, mut attributes, mut depth, mut class) = (Vec::new(), Vec::new(), 0, None::<EcoString>);
        while let Some(event) = reader.next(&mut attributes)? {
            match event {
                Event::Start(tag) if depth == 1 => {
                    class = (tag.prefix() == prefix).then(|| tag.local.into());
                    let plain = attributes.iter().filter(|it| it.prefix().is_empty()).map(|it| it.local);
                    let names = std::iter::once("").chain(plain);
                    tags.extend(names.filter_map(|name| Some((class.clone()?, name.into(), false))));
                }
                Event::Start(tag) if depth == 2 => tags.extend(class.clone().map(|it| (it, tag.local.into(), true))),
                _ => {}
            }
            depth += i32::from(matches!(event, Event::Start(_))) - i32::from(matches!(event, Event::End));
        }
        Ok(tags)
    }
}

fn named_child(store: &mut Store, parent: ObjectId, list: FeatureId, class: ClassId, name: &str) -> ObjectId {
    let known = store.stored(parent, list).objects().find(|&child| store.text(child, ecore::NAME) == Some(name));
    known.unwrap_or_else(|| {
        let child = store.create_child(parent, list, class, Span::NONE);
        store.put(child, ecore::NAME, name.into());
        child
    })
}
