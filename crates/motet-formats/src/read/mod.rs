//! Loading files into a store, as EMF does.
//!
//! Each file is first parsed to a tree of objects. References are linked once all the trees are there.

mod depth;
mod link;
mod locate;
mod names;
mod parse;
mod session;
mod uml;
mod values;
mod xml_names;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use motet_base::{Resolver, Result, Span, World};
use motet_model::{PackageId, ResourceId, Schema, Store, ecore};

use self::names::Reserved;
use self::session::Session;
use crate::{is_emfatic, uri, xml};

#[derive(Clone, Copy)]
pub struct Loader<'a> {
    pub world: &'a World,
    pub resolver: &'a dyn Resolver,
    /// Packages that win when several have one nsURI (a program's two versions of a metamodel).
    pub prefer: &'a [PackageId],
    /// Unknown features are skipped, as ATL does.
    pub lenient: bool,
}

impl<'a> Loader<'a> {
    pub fn new(world: &'a World, resolver: &'a dyn Resolver) -> Self {
        Loader { world, resolver, prefer: &[], lenient: false }
    }

    /// Loads metamodel files and those they refer to; gives the extended schema and each path's resource in it. A file
    /// that the schema already has is not loaded again.
    pub fn metamodels(&self, schema: &Arc<Schema>, paths: &[PathBuf]) -> Result<(Arc<Schema>, Vec<ResourceId>)> {
        self.metamodels_within(schema, paths, &[])
    }

    /// `enclosing` are the metamodel files whose loading waits for these.
    fn metamodels_within(
        &self,
        schema: &Arc<Schema>,
        paths: &[PathBuf],
        enclosing: &[PathBuf],
    ) -> Result<(Arc<Schema>, Vec<ResourceId>)> {
        let mut store = Store::new(schema.clone());
        let under_way = [enclosing, paths].concat();
        let mut session = Session::new(*self, &mut store, &under_way);
        let mut load = |path: &PathBuf| session.known(path).map_or_else(|| session.read(path), Ok);
        // Emfatic looks for its imports as it is read, so the other files come first.
        paths.iter().filter(|path| !is_emfatic(path)).try_for_each(|path| load(path).map(drop))?;
        let loaded = paths.iter().map(load).collect::<Result<Vec<_>>>()?;
        session.link()?;
        if store.resources().next().is_none() {
            return Ok((schema.clone(), loaded));
        }
        // A data type may name a built-in one as its base, with no reference to it.
        let names_xml_type = |detail| {
            store.text(detail, ecore::DETAIL_VALUE).is_some_and(|value| value.starts_with(ecore::XML_TYPE_NS_URI))
        };
        if store.objects().any(names_xml_type)
            && let Some((extended, _)) = store.schema().with_built_in(ecore::XML_TYPE_NS_URI)
        {
            store.extend_schema(extended);
        }
        let before = store.schema().resources().count();
        let schema = store.into_schema();
        let added: Vec<_> = schema.resources().skip(before).collect();
        Ok((schema, loaded.into_iter().map(|id| if id.is_meta() { id } else { added[id.index()] }).collect()))
    }

    /// Loads a model (an `.ecore` file too, as a model of Ecore) into a new resource, with the files it refers to in
    /// further ones. An unknown namespace is found through `xsi:schemaLocation` or [`Resolver::package`], extending the
    /// store's schema. A file that was loaded only because another refers to it keeps its resource, so that the two
    /// models share their objects.
    pub fn model(&self, store: &mut Store, path: &Path) -> Result<ResourceId> {
        let mut session = Session::new(*self, store, &[]);
        if let Some(resource) = session.claim(path) {
            return Ok(resource);
        }
        let resource = session.read(path)?;
        session.link()?;
        Session::define_profile(*self, store, resource, path)?;
        Ok(resource)
    }

    /// What to use for a model that will only be read. A profile or a library of UML that the schema has too gives way to
    /// that copy, which is the one that other models refer to.
    pub fn shared(&self, store: &mut Store, resource: ResourceId) -> ResourceId {
        let identity = |it: ResourceId| store[it].path.as_ref().map(|path| self.world.files.identity(path));
        let is_uml = store.roots(resource).next().is_some_and(|root| store.is_a(root, "Package"));
        let own = is_uml.then(|| identity(resource));
        let Some(copy) = own.and_then(|own| store.schema().resources().find(|&it| identity(it) == own)) else {
            return resource;
        };
        store.roots(resource).collect::<Vec<_>>().into_iter().for_each(|root| store.detach(root));
        copy
    }

    /// The resource that a URI without fragment means in the file `from`: a built-in package, a metamodel of the
    /// schema, a file that the store has, or else one that is now loaded into it.
    pub fn import(&self, store: &mut Store, uri: &str, from: &Path) -> Result<Option<ResourceId>> {
        // An Emfatic file imports while it is being read, and must not be asked for again meanwhile.
        let under_way: Vec<_> =
            store.resources().filter_map(|id| store[id].path.clone()).filter(|path| is_emfatic(path)).collect();
        let mut session = Session::new(*self, store, &under_way);
        let resource = match session.locate(uri, from)? {
            locate::Found::Resource(resource) => resource,
            locate::Found::File(path) => session.read(&path)?,
            locate::Found::Nothing => return Ok(None),
        };
        session.link()?;
        Ok(Some(resource))
    }

    /// The package of a namespace that the file `from` uses. A metamodel that this needs joins the store's schema.
    pub fn package(&self, store: &mut Store, ns_uri: &str, from: &Path) -> Result<Option<PackageId>> {
        Session::new(*self, store, &[]).package(ns_uri, None, from)
    }

    /// The existing file that a URI without fragment means in the file `from`.
    pub fn file(&self, uri: &str, from: &Path) -> Result<Option<PathBuf>> {
        match uri::to_path(uri, from).filter(|path| self.world.files.is_file(path)) {
            Some(path) => Ok(Some(path)),
            None => self.resolver.file(uri, from),
        }
    }
}

/// A namespace that a model file declares.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Namespace {
    pub uri: String,
    /// The URI that `xsi:schemaLocation` gives for it, as written.
    pub location: Option<String>,
    pub span: Span,
}

/// The namespaces that a model file declares on its root, other than XMI's own, without loading it.
pub fn namespaces(world: &World, path: &Path) -> Result<Vec<Namespace>> {
    let source = xml::read_source(world, path)?;
    let (mut reader, mut attributes) = (xml::Reader::new(&source, world.limits)?, Vec::new());
    while let Some(xml::Event::Instruction { .. }) = reader.next(&mut attributes)? {}
    let hints = attributes.iter().filter(|attribute| Reserved::of(attribute, &reader) == Some(Reserved::Locations));
    let locations: Vec<_> = hints.flat_map(|attribute| names::locations(&attribute.value)).collect();
    let declarations = attributes.iter().filter(|attribute| attribute.declared_prefix().is_some());
    let of_models =
        declarations.filter(|xmlns| !xmlns.value.is_empty() && xmlns.value != xml::XSI && !names::is_xmi(&xmlns.value));
    let namespaces = of_models.map(|xmlns| Namespace {
        uri: xmlns.value.to_string(),
        location: locations.iter().find(|(uri, _)| *uri == xmlns.value).map(|&(_, location)| location.into()),
        span: xmlns.span,
    });
    Ok(namespaces.collect())
}
