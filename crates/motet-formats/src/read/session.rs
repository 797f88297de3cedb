//! One request to load, with all the files that it draws in.

use std::path::{Path, PathBuf};

use ecow::EcoString;
use motet_base::Result;
use motet_model::{Fragments, ResourceId, Store};
use rustc_hash::FxHashMap;

use super::Loader;
use super::link::{self, Links, OtherFile};
use super::locate::{Found, without_fragment};
use crate::{emfatic, is_emfatic, uri, xml};

pub(super) struct Session<'a> {
    pub loader: Loader<'a>,
    pub store: &'a mut Store,
    /// The metamodel files being loaded. There are none while a model is.
    pub under_way: &'a [PathBuf],
    /// The files read here, by identity.
    files: FxHashMap<PathBuf, ResourceId>,
    /// The store's resources from this one on are all among `files`.
    first_listed: usize,
    documents: Vec<Document>,
}

/// A file whose objects exist, and whose references are still text.
pub(super) struct Document {
    pub resource: ResourceId,
    pub path: PathBuf,
    pub links: Links,
    /// Where `xsi:schemaLocation` says each namespace is defined.
    pub locations: FxHashMap<EcoString, EcoString>,
    /// It is read only because another refers to it, so its faults are not reported.
    pub is_incidental: bool,
    /// It has met the namespace of UML.
    pub is_uml: bool,
}

impl<'a> Session<'a> {
    pub fn new(loader: Loader<'a>, store: &'a mut Store, under_way: &'a [PathBuf]) -> Self {
        let first_listed = store.resources().count();
        Session { loader, store, under_way, files: FxHashMap::default(), first_listed, documents: Vec::new() }
    }

    /// The resource that holds a file already.
    pub fn known(&self, path: &Path) -> Option<ResourceId> {
        let files = &self.loader.world.files;
        let identity = files.identity(path);
        let holds = |&resource: &ResourceId| {
            let is_same = |other: &PathBuf| other.file_name() == path.file_name() && files.identity(other) == identity;
            let has_path = self.store[resource].path.as_ref().is_some_and(is_same);
            has_path && (resource.is_meta() || self.store.roots(resource).next().is_some())
        };
        let earlier =
            || self.store.resources().take(self.first_listed).chain(self.store.schema().resources()).find(holds);
        self.files.get(&identity).copied().or_else(earlier)
    }

    /// Takes the spare resource that holds a file, if there is one.
    pub fn claim(&mut self, path: &Path) -> Option<ResourceId> {
        let resource = self.known(path)?;
        std::mem::take(&mut self.store.resource_mut(resource)?.is_spare).then_some(resource)
    }

    pub fn read(&mut self, path: &Path) -> Result<ResourceId> {
        self.read_document(path, false)
    }

    fn read_document(&mut self, path: &Path, is_incidental: bool) -> Result<ResourceId> {
        let (resource, outcome) = match is_emfatic(path) {
            true => {
                // It reads its imports in sessions of their own.
                let read = emfatic::read(&self.loader, self.store, path);
                self.first_listed = self.store.resources().count();
                (read?, Ok(()))
            }
            false => self.read_xmi(path, is_incidental)?,
        };
        self.files.insert(self.loader.world.files.identity(path), resource);
        if let Some(loaded) = self.store.resource_mut(resource) {
            loaded.is_spare = is_incidental && outcome.is_ok();
        }
        // EMF too keeps what it read of a file before a fault.
        if is_incidental { Ok(resource) } else { outcome.map(|()| resource) }
    }

    fn read_xmi(&mut self, path: &Path, is_incidental: bool) -> Result<(ResourceId, Result<()>)> {
        let source = xml::read_source(self.loader.world, path)?;
        let resource = self.store.add_resource(&path.to_string_lossy(), Some(path.to_owned()));
        let (links, locations) = Default::default();
        let mut document = Document { resource, path: path.to_owned(), links, locations, is_incidental, is_uml: false };
        let outcome = super::parse::parse(self, &source, &mut document);
        self.documents.push(document);
        Ok((resource, outcome))
    }

    /// Reads the files that those read so far refer to, and then sets all references.
    pub fn link(mut self) -> Result<()> {
        let mut targets = Vec::new();
        while let Some(document) = self.documents.get(targets.len()) {
            let files = document.links.files.clone();
            let resources =
                files.iter().map(|file| self.target(targets.len(), file).map_err(|error| error.or_at(file.span)));
            targets.push(resources.collect::<Result<Vec<_>>>()?);
        }
        let (mut fragments, mut parts) = (Fragments::default(), Vec::new());
        for (document, resources) in self.documents.iter().zip(targets) {
            parts.extend(link::link(self.loader.world, self.store, &mut fragments, document, &resources)?);
        }
        parts.into_iter().for_each(|part| link::absorb(self.store, part));
        for document in self.documents.iter().filter(|document| document.is_uml && self.under_way.is_empty()) {
            self.store.complete_supersets(document.resource);
        }
        let mut read: Vec<_> = self.files.into_values().collect();
        read.sort_by_key(|resource| resource.index());
        read.into_iter().try_for_each(|resource| super::depth::check(self.store, resource, &self.loader.world.limits))
    }

    /// The resource that a URI without fragment leads to from one of the documents.
    fn target(&mut self, document: usize, file: &OtherFile) -> Result<Option<ResourceId>> {
        let uri = &file.uri;
        let Document { resource: source, path: from, locations, .. } = &self.documents[document];
        let (source, from, location) = (*source, from.clone(), locations.get(uri).cloned());
        let found = match (self.locate(uri, &from)?, location) {
            (Found::Nothing, Some(location)) => self.locate(without_fragment(&location), &from)?,
            (found, _) => found,
        };
        let target = match found {
            // The schema's objects cannot move into a container, so a copy of them does.
            Found::Resource(resource) if file.holds_part && resource.is_meta() && self.under_way.is_empty() => {
                self.store[resource].path.clone().and_then(|path| self.read_document(&path, true).ok())
            }
            Found::Resource(resource) => Some(resource),
            Found::File(path) => self.read_document(&path, true).ok(),
            Found::Nothing => None,
        };
        if let (Some(target), None, Some(source)) = (target, uri::to_path(uri, &from), self.store.resource_mut(source))
        {
            source.aliases.push((target, uri.clone()));
        }
        Ok(target)
    }
}
