//! What the JVM needs to load its copy of a run's metamodels and models.

use std::sync::Arc;

use indexmap::IndexSet;
use motet_base::normalize;
use motet_engine::Inputs;
use motet_formats::write_xmi;
use motet_ir::{ModelRole, Outcome, Value};
use motet_model::{ObjectId, Paths, ResourceId, Schema, Store};
use rustc_hash::FxBuildHasher;

use super::refused;
use super::wire::list;

/// Elements in the order in which both sides number them.
pub(super) type Numbered = IndexSet<ObjectId, FxBuildHasher>;

pub(super) struct Metamodels {
    pub schema: Arc<Schema>,
    pub elements: Numbered,
}

pub(super) struct Models {
    pub elements: Numbered,
    state: State,
}

/// What tells that a copy is out of date.
#[derive(PartialEq)]
struct State {
    versions: Vec<(ResourceId, u64)>,
    edits: Option<u64>,
}

impl Metamodels {
    /// With the files to load.
    pub fn of(store: &Store) -> Outcome<(Metamodels, Vec<Value>)> {
        let (elements, files) = files(store, &store.schema().resources().collect::<Vec<_>>())?;
        Ok((Metamodels { schema: store.schema().clone(), elements }, files))
    }
}

impl Models {
    /// With the files to load.
    pub fn of(inputs: Inputs) -> Outcome<(Models, Vec<Value>)> {
        let state = State::of(inputs);
        let (elements, files) = files(inputs.store, &state.versions.iter().map(|it| it.0).collect::<Vec<_>>())?;
        Ok((Models { elements, state }, files))
    }

    pub fn is_current(&self, inputs: Inputs) -> bool {
        self.state == State::of(inputs)
    }
}

impl State {
    /// The edits of a program that has a target are taken to be of that, or else each rule would need a new copy.
    fn of(Inputs { store, models, edits }: Inputs) -> State {
        let targets = || models.iter().filter(|model| model.role == ModelRole::Target);
        let is_copied = |&resource: &ResourceId| {
            store.roots(resource).next().is_some() && targets().all(|target| target.resource != resource)
        };
        State {
            versions: store.resources().filter(is_copied).map(|it| (it, store.version(it))).collect(),
            edits: targets().next().is_none().then_some(edits),
        }
    }
}

/// The elements of some resources, and each resource as `Elements.load` takes it.
fn files(store: &Store, resources: &[ResourceId]) -> Outcome<(Numbered, Vec<Value>)> {
    let (mut elements, mut paths, mut files) = (Numbered::default(), Paths::new(store), Vec::new());
    let aliases = || store.resources().chain(store.schema().resources()).flat_map(|file| &store[file].aliases);
    for &resource in resources {
        let name = match &store[resource].path {
            None if store[resource].name.contains("://") => store[resource].name.to_string(),
            path => {
                let path = path.clone().unwrap_or_else(|| store[resource].name.as_str().into());
                normalize(&std::path::absolute(&path).unwrap_or(path)).display().to_string()
            }
        };
        let mut xmi = Vec::new();
        write_xmi(store, resource, &mut xmi).map_err(refused)?;
        let namespaces = store.schema().packages_in(resource).map(|it| store.schema()[it].ns_uri.clone().into());
        let own_aliases = aliases().filter(|alias| alias.0 == resource).map(|alias| alias.1.clone().into());
        let fragments = store.descendants_of(resource).map(|element| paths.path(element).into());
        files.push(list([name.into(), Value::Bytes(xmi.into()), list(namespaces), list(own_aliases), list(fragments)]));
        elements.extend(store.descendants_of(resource));
    }
    Ok((elements, files))
}
