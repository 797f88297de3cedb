//! A model after a chain's first step from which the other steps are known to meet an aim.
//!
//! The aim itself says nothing of a run that fails on the way or makes none of its objects. How many of a waypoint's
//! classes, links and values the first step has made says much. It need not be able to make them all.

use indexmap::IndexMap;
use motet_ir::ModelId;
use motet_model::{ClassId, Datum, FeatureId, FeatureKind, ObjectId, ResourceId, Store};
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::gauge::Reading;
use crate::hunt::signal;
use crate::{Space, Trial};

/// What the lack of a mark costs. Values are often beside the point.
const OBJECT: f64 = 1.0;
const LINK: f64 = 0.7;
const VALUE: f64 = 0.15;

pub(crate) struct Waypoint {
    models: Vec<ModelId>,
    /// Each with its cost, once for each time that it occurs.
    marks: IndexMap<u64, Vec<f64>, FxBuildHasher>,
    values: Vec<(ClassId, FeatureId, Datum)>,
}

/// Which references of which classes lead to which classes.
pub(super) fn links(store: &Store, model: ResourceId) -> impl Iterator<Item = u64> {
    store.descendants_of(model).flat_map(move |object| links_of(store, object))
}

fn links_of(store: &Store, object: ObjectId) -> impl Iterator<Item = u64> {
    features(store, object).filter(|&feature| store.schema()[feature].is_reference()).flat_map(move |feature| {
        let targets = store.stored(object, feature).into_objects();
        targets.map(move |target| signal((store.class_of(object), feature, store.class_of(target))))
    })
}

fn features(store: &Store, object: ObjectId) -> impl Iterator<Item = FeatureId> {
    let is_own = |&feature: &FeatureId| {
        !store.schema()[feature].derived && store.schema()[feature].kind != FeatureKind::Container
    };
    store.class(object).features.iter().copied().filter(is_own)
}

fn values(store: &Store, object: ObjectId) -> impl Iterator<Item = (ClassId, FeatureId, Datum)> {
    let is_plain = |&it: &FeatureId| !store.schema()[it].is_reference() && !store.schema()[it].many;
    features(store, object).filter(is_plain).map(move |it| (store.class_of(object), it, store.get(object, it)))
}

fn marks(store: &Store, object: ObjectId, note: &mut impl FnMut(u64, f64)) {
    let mut path = signal(store.class_of(object));
    note(path, OBJECT);
    // The link from the container counts already. What lies above that says that it is all one tree.
    for ancestor in std::iter::successors(store.container(object), |&it| store.container(it)).take(4) {
        path = signal((path, store.class_of(ancestor)));
        note(path, VALUE);
    }
    links_of(store, object).for_each(|link| note(link, LINK));
    values(store, object).for_each(|value| note(signal(value), VALUE));
}

impl Waypoint {
    /// `input` is one of the steps after the first.
    pub fn new(space: &Space, input: &Store) -> Self {
        let mut all = IndexMap::<_, Vec<_>, _>::default();
        space.objects(input).for_each(|it| marks(input, it, &mut |mark, cost| all.entry(mark).or_default().push(cost)));
        let values = space.objects(input).flat_map(|it| values(input, it)).filter(|it| !it.2.is_null()).collect();
        Waypoint { models: space.inputs.iter().map(|free| free.model).collect(), marks: all, values }
    }

    pub fn read(&self, trial: &Trial) -> Reading {
        let (store, mut counts, mut found) = (&trial.store, vec![0; self.marks.len()], Vec::new());
        for object in self.models.iter().flat_map(|model| store.descendants_of(trial.models[model.0].resource)) {
            marks(store, object, &mut |mark, _| {
                self.marks.get_index_of(&mark).into_iter().for_each(|it| counts[it] += 1)
            });
            found.extend(values(store, object));
        }
        let mut reading = Reading::default();
        for (costs, count) in self.marks.values().zip(counts) {
            costs.iter().enumerate().for_each(|(number, &cost)| reading.add(if number < count { 0.0 } else { cost }));
        }
        // Of two inputs that are as near, the one that the later steps fail on is the worse.
        reading.distance += if trial.run.outcome.is_err() { VALUE } else { 0.0 };
        let has: FxHashSet<_> = found.iter().collect();
        for (class, feature, wanted) in self.values.iter().filter(|value| !has.contains(value)) {
            let others = found.iter().filter(|other| (other.0, other.1) == (*class, *feature)).take(3);
            reading.misses.extend(others.map(|other| (other.2.clone(), wanted.clone())));
        }
        reading
    }
}
