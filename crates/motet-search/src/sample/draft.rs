//! An input that is being built or changed, and the edits that all others are made of.

use motet_model::{ClassId, Datum, Feature, FeatureId, FeatureKind, ObjectId, ResourceId, Schema, Store};
use rand::Rng;
use rand::seq::IndexedRandom;
use rustc_hash::FxHashMap;

use super::hints::Hints;
use super::{Random, Sampler};
use crate::space::{Kind, Shape};
use crate::{Placement, Space};

/// Lists up to this length are searched whole. Longer ones are probed, which keeps building linear.
const SHORT_LIST: usize = 24;

/// How freely a draft adds what is not required. Each share is a probability.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Style {
    /// With this many objects, only required ones are added.
    pub size: usize,
    pub attributes: f64,
    pub links: f64,
    pub children: f64,
    /// How often an object that may be a root is one.
    pub roots: f64,
    pub values: Flavour,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flavour {
    /// "a", 0 and false.
    Simplest,
    /// Names and numbers that differ from object to object.
    Plain,
    /// Mined, copied and odd ones.
    Varied,
}

impl Style {
    pub const FRUGAL: Style =
        Style { size: 0, attributes: 0.0, links: 0.0, children: 0.0, roots: 1.0, values: Flavour::Simplest };

    /// Later attempts have fewer optional values, since each is a chance to break an invariant.
    pub fn plain(size: usize, attempt: u64) -> Style {
        let links = [0.4, 0.1, 0.0, 0.9][attempt as usize % 4];
        Style { size, attributes: 1.0, links, children: 0.0, roots: 0.0, values: Flavour::Plain }
    }

    /// Shares that are drawn for a whole input give both those where nothing is missing and those where most is.
    pub fn varied(size: usize, random: &mut Random) -> Style {
        let mut one_of = |shares: &[f64]| shares.choose(random).copied().unwrap_or_default();
        Style {
            size,
            attributes: one_of(&[0.2, 0.6, 0.9, 1.0, 1.0, 1.0]),
            links: one_of(&[0.1, 0.5, 0.8, 1.0, 1.0]),
            children: one_of(&[0.0, 0.2, 0.5, 1.0]),
            roots: one_of(&[0.1, 0.3, 0.7, 1.0]),
            values: Flavour::Varied,
        }
    }
}

#[derive(Clone)]
pub(crate) struct Draft<'a> {
    pub space: &'a Space,
    pub schema: &'a Schema,
    pub(super) hints: &'a Hints,
    pub store: Store,
    pub placement: Placement,
    pub style: Style,
    pub random: Random,
    /// Those of the free models. Discarded ones stay until the draft is settled.
    pub objects: Vec<ObjectId>,
    /// The objects of a model that conform to a class, and how many of `objects` have been looked at for that.
    extents: FxHashMap<(ResourceId, ClassId), (Vec<ObjectId>, usize)>,
    /// Objects that may lack values, each with whether it is new and so gets optional ones too.
    pub(super) unfilled: Vec<(ObjectId, bool)>,
    /// How many of those have been given their attributes and children.
    pub(super) filled: usize,
    has_discarded: bool,
    /// Something required could not be supplied.
    pub(super) is_stuck: bool,
    /// The most objects that the store may come to, since required objects may require others without end.
    ceiling: usize,
}

impl<'a> Draft<'a> {
    pub fn new(sampler: &'a Sampler, store: Store, placement: Placement, style: Style, random: Random) -> Self {
        let space = sampler.space;
        let objects: Vec<_> = space.objects(&store).collect();
        let largest = space.inputs.iter().map(|free| free.shape.largest).max().unwrap_or_default();
        let room = style.size.saturating_add(objects.len() + largest).saturating_mul(12).saturating_add(40);
        let (schema, hints, ceiling) =
            (&**space.base.schema(), &sampler.hints, store.objects().len().saturating_add(room));
        let (extents, unfilled, filled, has_discarded, is_stuck) = Default::default();
        Draft {
            space,
            schema,
            hints,
            store,
            placement,
            style,
            random,
            objects,
            extents,
            unfilled,
            filled,
            has_discarded,
            is_stuck,
            ceiling,
        }
    }

    pub fn chance(&mut self, share: f64) -> bool {
        share >= 1.0 || share > 0.0 && self.random.random_bool(share)
    }

    pub fn one_of<T: Clone>(&mut self, items: &[T]) -> Option<T> {
        items.choose(&mut self.random).cloned()
    }

    /// `None` for an object that was discarded, or that is in no free model.
    pub(super) fn shape(&self, object: ObjectId) -> Option<&'a Shape> {
        self.space.input_at(self.store.home(object)).map(|free| &*free.shape)
    }

    pub(super) fn kind(&self, object: ObjectId) -> Option<&'a Kind> {
        self.shape(object)?.kind(self.store.class_of(object))
    }

    /// The features of an object that can be given values.
    pub fn features(&self, object: ObjectId) -> &'a [FeatureId] {
        self.kind(object).map_or(&[], |kind| &kind.features)
    }

    pub fn is_present(&self, object: ObjectId) -> bool {
        self.store.home(object) != self.space.bin
    }

    pub(super) fn is_small(&self) -> bool {
        self.objects.len() < self.style.size
    }

    /// A new object, which has no place and no values yet.
    pub(super) fn create(&mut self, class: ClassId, home: ResourceId) -> ObjectId {
        let object = self.store.create(class, home);
        self.is_stuck |= object.index() >= self.ceiling;
        self.objects.push(object);
        self.unfilled.push((object, true));
        object
    }

    /// The number of values in a slot, as multiplicities count them.
    pub fn count(&self, object: ObjectId, feature: FeatureId) -> usize {
        let is_unset = self.schema[feature].unsettable && !self.store.is_set(object, feature);
        if is_unset { 0 } else { self.store.stored(object, feature).len() }
    }

    /// Whether a reference, or a list of any kind, can take one more value.
    pub fn has_room(&self, object: ObjectId, feature: FeatureId) -> bool {
        let Feature { many, upper, .. } = self.schema[feature];
        let upper = if many { upper.unwrap_or(u32::MAX) } else { 1 };
        self.count(object, feature) < upper as usize && self.space.may_add(object, feature)
    }

    /// Whether a link that has room can lead to an object, without taking that from another.
    pub fn may_link(&self, object: ObjectId, link: FeatureId, target: ObjectId) -> bool {
        let opposite = self.schema[link].opposite;
        // The shorter end tells whether the two are linked already.
        let ends = std::iter::once((object, link, target)).chain(opposite.map(|opposite| (target, opposite, object)));
        let shorter = ends.min_by_key(|&(from, feature, _)| self.count(from, feature));
        opposite.is_none_or(|opposite| !target.is_meta() && self.has_room(target, opposite))
            && shorter.is_none_or(|(from, feature, to)| self.store.stored(from, feature).position(&to.into()).is_none())
    }

    /// Sets a single value or appends to a list. Whether the slot took it.
    pub fn put(&mut self, object: ObjectId, feature: FeatureId, value: Datum) -> bool {
        match self.schema[feature].many {
            true => self.store.add(object, feature, value) == Ok(true),
            false => self.store.set(object, feature, value).is_ok(),
        }
    }

    /// Takes one value out of a slot. A child is discarded. Whether that was allowed.
    pub fn drop_value(&mut self, object: ObjectId, feature: FeatureId, position: usize) -> bool {
        let definition = &self.schema[feature];
        let Some(value) = self.store.stored(object, feature).get(position) else { return false };
        if definition.kind == FeatureKind::Containment {
            return value.as_object().is_some_and(|child| self.discard(child));
        }
        let is_added =
            || self.space.keeps(object) && self.space.base.stored(object, feature).position(&value).is_none();
        if !(self.space.may_change(object, feature) || (definition.many && is_added())) {
            return false;
        }
        self.unfilled.push((object, false));
        self.unfilled.extend(value.as_object().filter(|_| definition.opposite.is_some()).map(|target| (target, false)));
        match definition.many {
            true => self.store.remove_at(object, feature, position).is_ok(),
            false => self.store.unset(object, feature).is_ok(),
        }
    }

    /// Takes an object and its contents out of the input. Whether that was allowed.
    pub fn discard(&mut self, object: ObjectId) -> bool {
        let holds_kept =
            || self.space.has_fragment() && self.store.descendants(object).any(|inner| self.space.keeps(inner));
        if self.space.keeps(object) || holds_kept() {
            return false;
        }
        self.store.add_root(self.space.bin, object);
        self.has_discarded = true;
        true
    }

    /// Forgets the discarded objects, and drops the links to them.
    pub fn sweep(&mut self) {
        if !std::mem::take(&mut self.has_discarded) {
            return;
        }
        self.extents.clear();
        self.objects = self.objects.iter().copied().filter(|&object| self.is_present(object)).collect();
        for object in self.objects.clone() {
            let links = self.store.assigned(object).filter(|slot| slot.1.kind == FeatureKind::Link).map(|slot| slot.0);
            for link in links.filter(|link| self.features(object).contains(link)).collect::<Vec<_>>() {
                for position in (0..self.count(object, link)).rev() {
                    let target = self.store.stored(object, link).get(position).and_then(|value| value.as_object());
                    if target.is_some_and(|target| !self.is_present(target)) {
                        self.is_stuck |= self.store.remove_at(object, link, position).is_err();
                    }
                }
            }
            self.unfilled.push((object, false));
        }
    }

    /// A random object of a model that conforms to a class and is accepted.
    pub(super) fn pick(
        &mut self,
        home: ResourceId,
        class: ClassId,
        accept: impl Fn(&Self, ObjectId) -> bool,
    ) -> Option<ObjectId> {
        let (mut extent, seen) = self.extents.remove(&(home, class)).unwrap_or_default();
        let belongs = |&&object: &&ObjectId| self.store.home(object) == home && self.store.is_kind_of(object, class);
        extent.extend(self.objects[seen..].iter().filter(belongs));
        let is_fit = |draft: &Self, object| draft.is_present(object) && accept(draft, object);
        let mut picked = None;
        for _ in 0..extent.len().min(SHORT_LIST / 3) {
            picked = self.one_of(&extent).filter(|&object| is_fit(self, object));
            if picked.is_some() {
                break;
            }
        }
        // The newest are the likeliest to have room.
        picked = picked.or_else(|| extent.iter().rev().take(SHORT_LIST).copied().find(|&object| is_fit(self, object)));
        self.extents.insert((home, class), (extent, self.objects.len()));
        picked
    }

    pub(super) fn any_object(&mut self) -> Option<ObjectId> {
        self.objects.choose(&mut self.random).copied().filter(|&object| self.is_present(object))
    }
}
