//! What inputs there can be.

mod cheapest;
mod shape;
mod validity;

use std::path::Path;
use std::sync::Arc;

use motet_base::{Limits, MemoryFiles, NoResolver, Span, World};
use motet_formats::{Loader, write_xmi};
use motet_ir::{Function, Metamodel, Model, ModelId, ModelRole, Unit};
use motet_model::{ClassId, FeatureId, ObjectId, ResourceId, Store};
use rustc_hash::FxHashMap;

pub(crate) use shape::{Kind, Shape, is_document_root};
pub use validity::violations;

/// Whether objects may lie outside any container.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Placement {
    /// Only an object whose class [may be a root](Input::may_be_root) does.
    #[default]
    Rooted,
    /// Any object does that EMF lets.
    Loose,
}

/// A model that a search supplies.
#[derive(Clone)]
pub struct Input {
    /// Its index among the space's models.
    pub model: ModelId,
    pub resource: ResourceId,
    pub metamodel: Metamodel,
    /// The units whose constraints it must meet. Each takes the model as its only one.
    pub constraints: Arc<[Unit]>,
    pub(crate) shape: Arc<Shape>,
}

impl Input {
    /// Whether a class has no container, or only such as can themselves lie inside it.
    pub fn may_be_root(&self, class: ClassId) -> bool {
        self.shape.kind(class).is_none_or(|kind| kind.is_top)
    }

    /// As its constraints see it.
    pub(crate) fn as_model(&self) -> Model {
        Model { name: self.metamodel.name, role: ModelRole::Source, resource: self.resource }
    }

    /// That of its files. Eclipse chooses how to read one by it.
    pub fn extension(&self) -> &'static str {
        if self.shape.is_uml { "uml" } else { "xmi" }
    }

    /// The metamodel's own classes of which a file can hold a valid instance, as far as multiplicities tell.
    pub fn classes(&self) -> &[ClassId] {
        &self.shape.own
    }
}

/// The valid inputs of a subject, or the valid models of a metamodel. Cloning is cheap.
#[derive(Clone)]
pub struct Space {
    /// The fixed models, and a resource for every other. Each input starts as a copy of it.
    pub base: Store,
    /// The models of a run, which are in the same resources in every input.
    pub models: Vec<Model>,
    pub inputs: Vec<Input>,
    /// The metamodels' derivations and operations.
    pub definitions: Arc<Unit>,
    /// Functions without arguments, each with its unit. They see all of `models`, and must give true.
    pub assumptions: Vec<(Arc<Unit>, Arc<Function>)>,
    pub limits: Limits,
    /// Takes the objects that an input has lost, since a store frees none.
    pub(crate) bin: ResourceId,
    /// The objects of the base, which come first in every input.
    base_objects: usize,
    /// The slots of a fragment that must stay, each with whether it may still be added to.
    kept: Arc<FxHashMap<(ObjectId, FeatureId), bool>>,
    has_fragment: bool,
    /// The longest range that the metamodels' code spells out, which every validation may have to build.
    longest_range: u64,
}

impl Space {
    /// A space with no free model yet.
    pub fn new(mut base: Store, models: Vec<Model>, definitions: Unit, limits: Limits) -> Space {
        let bin = base.add_resource("", None);
        let (base_objects, definitions) = (base.objects().len(), Arc::new(definitions));
        let (inputs, assumptions, kept, has_fragment) = Default::default();
        let longest_range = validity::longest_range(&definitions);
        Space {
            base,
            models,
            inputs,
            definitions,
            assumptions,
            limits,
            bin,
            base_objects,
            kept,
            has_fragment,
            longest_range,
        }
    }

    /// Leaves a model, whose resource is empty, to the search.
    pub fn free(&mut self, model: ModelId, metamodel: &Metamodel, constraints: &[Unit]) {
        let shape = Arc::new(Shape::new(&self.base, metamodel, &self.definitions));
        self.longest_range = constraints.iter().map(validity::longest_range).fold(self.longest_range, u64::max);
        let (resource, metamodel) = (self.models[model.0].resource, metamodel.clone());
        self.inputs.push(Input { model, resource, metamodel, constraints: constraints.into(), shape });
    }

    /// The inputs that contain a fragment, which is a copy of the base with objects in its free models.
    ///
    /// Its objects keep their ids and all values that they have, though lists may grow. The slots of `closed` stay
    /// just as they are: those that were written as empty, or with their default.
    pub fn around(&self, fragment: Store, closed: &[(ObjectId, FeatureId)]) -> Space {
        let mut kept = FxHashMap::default();
        for object in self.objects(&fragment) {
            let set = fragment.class(object).features.iter().filter(|&&feature| fragment.is_set(object, feature));
            kept.extend(set.map(|&feature| ((object, feature), fragment.schema()[feature].many)));
        }
        kept.extend(closed.iter().map(|&slot| (slot, false)));
        let base_objects = fragment.objects().len();
        Space { base: fragment, base_objects, kept: Arc::new(kept), has_fragment: true, ..self.clone() }
    }

    /// The space that this one is a part of, if it lies around a fragment.
    pub(crate) fn without_fragment(&self) -> Space {
        let mut base = self.base.clone();
        self.inputs.iter().flat_map(|free| self.base.roots(free.resource)).for_each(|root| base.detach(root));
        Space { base, kept: Arc::default(), has_fragment: false, ..self.clone() }
    }

    /// The objects of an input's free models, in containment order.
    pub fn objects<'a>(&'a self, input: &'a Store) -> impl Iterator<Item = ObjectId> + 'a {
        self.inputs.iter().flat_map(|free| input.descendants_of(free.resource))
    }

    /// The roots of an input that belong in a container.
    pub fn loose_objects<'a>(&'a self, input: &'a Store) -> impl Iterator<Item = ObjectId> + 'a {
        let loose =
            |free: &'a Input| input.roots(free.resource).filter(|&root| !free.may_be_root(input.class_of(root)));
        self.inputs.iter().flat_map(loose)
    }

    pub fn placement_of(&self, input: &Store) -> Placement {
        if self.loose_objects(input).next().is_some() { Placement::Loose } else { Placement::Rooted }
    }

    /// An input as it is after being saved as XMI and read back, if it can be. Around a fragment, whose objects must
    /// keep their ids, that is the input itself.
    pub fn reread(&self, input: &Store) -> Option<Store> {
        if self.has_fragment {
            return Some(self.with_profiles(input.clone()));
        }
        let mut store = self.base.clone();
        for free in self.inputs.iter().filter(|free| input.roots(free.resource).next().is_some()) {
            let (mut bytes, mut files) = (Vec::new(), MemoryFiles::default());
            write_xmi(input, free.resource, &mut bytes).ok()?;
            let path = format!("input-{}.xmi", free.model.0);
            files.insert(&path, bytes);
            let world = World::new(files, self.limits);
            let prefer: Vec<_> = free.metamodel.all_packages().collect();
            let loader = Loader { prefer: &prefer, ..Loader::new(&world, &NoResolver) };
            let read = loader.model(&mut store, Path::new(&path)).ok()?;
            for root in store.roots(read).collect::<Vec<_>>() {
                store.add_root(free.resource, root);
            }
        }
        store.objects().skip(self.base_objects).for_each(|object| store.set_span(object, Span::NONE));
        Some(self.with_profiles(store))
    }

    /// An input as programs and users get it. While a UML model is being built, its profiles are not applied yet.
    pub fn with_profiles(&self, mut input: Store) -> Store {
        self.inputs.iter().for_each(|free| input.apply_needed_profiles(free.resource));
        input
    }

    /// Adds an input's name to some words, where there are several inputs.
    pub(crate) fn naming(&self, input: usize, words: String) -> String {
        if self.inputs.len() > 1 {
            format!("{words} in {}", self.models[self.inputs[input].model.0].name)
        } else {
            words
        }
    }

    pub(crate) fn input_at(&self, resource: ResourceId) -> Option<&Input> {
        self.inputs.iter().find(|free| free.resource == resource)
    }

    pub(crate) fn has_fragment(&self) -> bool {
        self.has_fragment
    }

    /// Whether an object belongs to the base, so that every input has it.
    pub(crate) fn keeps(&self, object: ObjectId) -> bool {
        object.is_meta() || object.index() < self.base_objects
    }

    /// Whether a slot's values may be taken away or replaced.
    pub(crate) fn may_change(&self, object: ObjectId, feature: FeatureId) -> bool {
        !self.kept.contains_key(&(object, feature))
    }

    pub(crate) fn may_add(&self, object: ObjectId, feature: FeatureId) -> bool {
        self.kept.get(&(object, feature)).is_none_or(|&is_open| is_open)
    }
}
