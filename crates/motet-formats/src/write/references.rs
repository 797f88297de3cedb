//! The URIs by which one file refers to objects.

use ecow::EcoString;
use motet_base::{Diagnostic, Result};
use motet_model::{FeatureId, ObjectId, Paths, ResourceId, Store};
use rustc_hash::FxHashMap;

use crate::uri;

pub(super) struct References<'a> {
    store: &'a Store,
    resource: ResourceId,
    paths: Paths<'a>,
    /// The URI of each other resource.
    files: FxHashMap<ResourceId, EcoString>,
    /// For the store's own objects: whether each is known to be saved with a resource.
    placed: Vec<bool>,
}

impl<'a> References<'a> {
    pub fn new(store: &'a Store, resource: ResourceId) -> Self {
        let (files, placed) = (store[resource].aliases.iter().rev().cloned().collect(), Vec::new());
        References { store, resource, paths: Paths::new(store), files, placed }
    }

    pub fn is_local(&self, target: ObjectId) -> bool {
        self.store.home(target) == self.resource && !self.store.is_proxy(target)
    }

    /// Whether a target is a proxy whose URI names no other file. In an attribute, that would make a reader fail.
    pub fn dangles_here(&self, target: ObjectId) -> bool {
        self.store.proxy(target).is_some_and(|proxy| proxy.uri.find('#').is_none_or(|hash| hash == 0))
    }

    /// Refuses a reference to an object that no URI leads to.
    pub fn check(&mut self, owner: ObjectId, feature: FeatureId, target: ObjectId) -> Result<()> {
        let store = self.store;
        if target.is_meta() || store.is_proxy(target) || self.is_placed(target) {
            return Ok(());
        }
        let (class, name, lost) = (store.class(owner).name, store.schema()[feature].name, store.class(target).name);
        let message = format!("`{class}.{name}` refers to an object of class `{lost}` that is in no model");
        Err(Diagnostic::error(store.span(target).or(store.span(owner)), message)
            .with_help("put the object in a container, or among a model's roots"))
    }

    fn is_placed(&mut self, object: ObjectId) -> bool {
        let store = self.store;
        self.placed.resize(store.objects().len(), false);
        let is_saved = |feature| !store.schema()[store.schema().groups_of(feature).last().unwrap_or(feature)].transient;
        let container = |&child: &ObjectId| {
            store.containment(child).filter(|&(_, feature)| is_saved(feature)).map(|(parent, _)| parent)
        };
        // Containers may form a cycle.
        let line = || std::iter::successors(Some(object), container).take(store.objects().len());
        let Some(height) = line().position(|step| self.placed[step.index()] || store.is_root(step)) else {
            return false;
        };
        line().take(height).for_each(|step| self.placed[step.index()] = true);
        true
    }

    /// Appends a target's URI. One within the file is just its fragment, after a `#` if `with_hash`.
    pub fn write(&mut self, target: ObjectId, with_hash: bool, out: &mut String) {
        let (store, from) = (self.store, self.store[self.resource].path.as_deref());
        if let Some(proxy) = store.proxy(target) {
            let hash = proxy.uri.find('#').unwrap_or(proxy.uri.len());
            let moved = proxy.path.as_ref().filter(|_| hash > 0 || store.home(target) != self.resource);
            let file = moved.map_or_else(|| proxy.uri[..hash].into(), |path| uri::relative(path, from));
            return out.extend([file.replace(' ', "%20"), proxy.uri[hash..].replace(' ', "%20")]);
        }
        let home = store.home(target);
        if home != self.resource {
            let file = || match (store.uml_uri(home), &store[home].path) {
                (Some(uri), _) => uri,
                (_, Some(to)) => uri::relative(to, from).into(),
                _ => store[home].name.replace(" ", "%20"),
            };
            out.push_str(self.files.entry(home).or_insert_with(file));
        }
        let start = out.len();
        self.paths.write_fragment(target, out);
        // Without a `#`, a colon would make the fragment the name of a class.
        if with_hash || home != self.resource || out[start..].contains(':') {
            out.insert(start, '#');
        }
    }
}
