//! From URIs to packages and files.

use std::path::{Path, PathBuf};

use motet_base::Result;
use motet_model::{Element, Fragments, PackageId, ResourceId, ecore};

use super::session::Session;
use crate::uri;

pub(super) enum Found {
    Resource(ResourceId),
    /// A file that is not loaded yet.
    File(PathBuf),
    Nothing,
}

pub(super) fn without_fragment(uri: &str) -> &str {
    uri.split_once('#').map_or(uri, |(file, _)| file)
}

impl Session<'_> {
    /// What a URI without fragment means in the file `from`.
    pub fn locate(&mut self, uri: &str, from: &Path) -> Result<Found> {
        let ns_uri = match uri.rsplit_once("org.eclipse.emf.ecore/model/") {
            Some((_, "Ecore.ecore")) => ecore::NS_URI_TEXT,
            Some((_, "XMLType.ecore")) => ecore::XML_TYPE_NS_URI,
            Some((_, "XMLNamespace.ecore")) => ecore::XML_NAMESPACE_NS_URI,
            _ => uri,
        };
        if let Some(package) = self.built_in(ns_uri) {
            return Ok(Found::Resource(self.store.home(self.store.schema()[package].object)));
        }
        let written = uri::to_path(uri, from);
        let path = written.clone().filter(|path| self.loader.world.files.is_file(path));
        if path.is_none()
            && let Some(resource) = self.declaring(uri)
        {
            return Ok(Found::Resource(resource));
        }
        // A search reads its inputs back with no files at hand.
        let is_meant = |&it: &ResourceId| {
            let paths = self.store[it].path.as_ref().zip(written.as_ref()).filter(|_| path.is_none());
            paths.is_some_and(|(own, written)| uri::relative(own, None) == uri::relative(written, None))
        };
        if let Some(resource) = self.store.schema().resources().find(is_meant) {
            return Ok(Found::Resource(resource));
        }
        if path.is_none()
            && let Some(found) = self.locate_uml(uri, from)?
        {
            return Ok(found);
        }
        let resolver = self.loader.resolver;
        let path = path.map_or_else(|| resolver.file(uri, from), |path| Ok(Some(path)))?;
        Ok(match path.map_or_else(|| resolver.package(uri, from), |path| Ok(Some(path)))? {
            Some(path) => self.known(&path).map_or(Found::File(path), Found::Resource),
            None => Found::Nothing,
        })
    }

    fn built_in(&mut self, ns_uri: &str) -> Option<PackageId> {
        let (schema, package) = self.store.schema().with_built_in(ns_uri)?;
        self.store.extend_schema(schema);
        Some(package)
    }

    /// The loaded file that declares a namespace. Metamodels that are loaded together find each other first.
    fn declaring(&self, ns_uri: &str) -> Option<ResourceId> {
        let compiled = self.known_package(ns_uri).map(|package| self.store.home(self.store.schema()[package].object));
        let store = &*self.store;
        let declares = |&resource: &ResourceId| {
            let mut packages: Vec<_> =
                store.roots(resource).filter(|&root| store.is_kind_of(root, ecore::PACKAGE)).collect();
            while let Some(package) = packages.pop() {
                if store.text(package, ecore::NS_URI).or(store.text(package, ecore::NAME)) == Some(ns_uri) {
                    return true;
                }
                packages.extend(store.values(package, ecore::SUBPACKAGES).objects());
            }
            false
        };
        let loaded = || store.resources().find(declares);
        if self.under_way.is_empty() { compiled.or_else(loaded) } else { loaded().or(compiled) }
    }

    fn known_package(&self, ns_uri: &str) -> Option<PackageId> {
        let schema = self.store.schema();
        // A metamodel is a model of the built-in Ecore, whatever copy of it a program uses.
        let prefer = if self.under_way.is_empty() || ns_uri != ecore::NS_URI_TEXT { self.loader.prefer } else { &[] };
        prefer.iter().copied().find(|&package| schema[package].ns_uri == ns_uri).or_else(|| schema.package_at(ns_uri))
    }

    /// The package of a namespace that the file `from` uses. A metamodel that this needs joins the store's schema.
    pub fn package(&mut self, ns_uri: &str, location: Option<&str>, from: &Path) -> Result<Option<PackageId>> {
        if let Some(package) = self.known_package(ns_uri).or_else(|| self.built_in(ns_uri)) {
            return Ok(Some(package));
        }
        let loader = self.loader;
        // The standard profile's definition has moved out of the file that older models name.
        let location = location.filter(|_| motet_model::uml::current_namespace(ns_uri).is_none());
        let path = match location.map(without_fragment) {
            None => None,
            // A profile that is applied in its own file.
            Some("") if self.store.schema().uml().is_some() => Some(from.to_owned()),
            Some(file) => loader.file(file, from)?,
        };
        // The location may as well be an XML Schema.
        let path = path.filter(|path| path.extension() != Some("xsd".as_ref()));
        let location = location.filter(|_| path.is_some());
        let path = path.map_or_else(|| loader.resolver.package(ns_uri, from), |path| Ok(Some(path)))?;
        let identity = |path: &Path| loader.world.files.identity(path);
        let Some(path) = path.filter(|path| self.under_way.iter().all(|other| identity(other) != identity(path)))
        else {
            return Ok(None);
        };
        let (schema, resources) = loader.metamodels_within(self.store.schema(), &[path], self.under_way)?;
        self.store.extend_schema(schema.clone());
        let declared = schema.packages_in(resources[0]).find(|&package| schema[package].ns_uri == ns_uri);
        Ok(declared.or_else(|| schema.package_at(ns_uri)).or_else(|| {
            let fragment = location?.split_once('#').map_or("/", |(_, fragment)| fragment);
            match schema.element(Fragments::default().find(self.store, resources[0], fragment)?)? {
                Element::Package(package) => Some(package),
                _ => None,
            }
        }))
    }
}
