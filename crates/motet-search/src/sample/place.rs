//! Adding objects, and finding each a container.

use motet_model::{ClassId, FeatureId, ObjectId, ResourceId};
use rand::Rng;
use rand::seq::IndexedRandom;

use super::Draft;
use super::draft::Flavour;
use crate::space::Kind;
use crate::{Input, Placement};

/// The containments that are tried for an object before a container is made for it.
const MOST_HOLDERS: usize = 32;

impl<'a> Draft<'a> {
    /// Adds objects of any classes, wherever they can go, until there are `size`.
    pub(super) fn scatter(&mut self, size: usize) {
        self.style.size = size;
        for _ in 0..2 * size {
            if !self.is_small() || self.is_stuck {
                break;
            }
            if self.objects.is_empty() || self.chance(0.6) || !self.add_any_child() {
                self.add_any_object();
            }
            self.fill_contents();
        }
    }

    /// Adds objects until there are `size`: inside those that there are, for as long as any has room.
    pub(super) fn grow_to(&mut self, size: usize) {
        self.mend();
        let mut misses = 0;
        while self.objects.len() < size && !self.is_stuck {
            let Some((free, class)) = self.any_class() else { return };
            let Some(kind) = free.shape.kind(class) else { return };
            let patience = if self.objects.is_empty() { 0 } else { 8 + 2 * free.classes().len() };
            let fits = self.objects.len() + kind.cost as usize <= size;
            let holder = if fits { self.existing_holder(free.resource, kind, None) } else { None };
            if let Some((parent, containment)) = holder {
                let child = self.create(class, free.resource);
                self.put(parent, containment, child.into());
            } else if self.schema.stereotype(class).is_some() && fits
                || misses >= patience && (fits || misses >= 2 * patience + 8)
            {
                self.add_object(class, free.resource);
            } else {
                misses += 1;
                continue;
            }
            misses = 0;
            self.settle();
        }
    }

    /// Half of the time, a class that the code names.
    fn any_class(&mut self) -> Option<(&'a Input, ClassId)> {
        let free = self.space.inputs.choose_weighted(&mut self.random, |free| free.classes().len().min(3)).ok()?;
        let named = if self.chance(0.5) { self.one_of(self.hints.classes(free.resource)) } else { None };
        let class = named.and_then(|class| self.one_class_of(free.shape.subclasses(class)));
        Some((free, class.or_else(|| self.one_class_of(free.classes()))?))
    }

    pub(super) fn one_class_of(&mut self, classes: &[ClassId]) -> Option<ClassId> {
        self.mostly_usual(classes, |&class| class)
    }

    /// One of some choices. In UML, nearly always one whose class is a usual one, if there is any.
    fn mostly_usual<T: Clone>(&mut self, choices: &[T], class: impl Fn(&T) -> ClassId) -> Option<T> {
        let hints = self.hints;
        let usual = hints.usual.as_ref().filter(|_| self.style.values != Flavour::Varied || self.chance(0.97));
        let usual =
            usual.map(|usual| choices.iter().filter(|it| usual.contains(class(it))).cloned().collect::<Vec<_>>());
        usual.and_then(|usual| self.one_of(&usual)).or_else(|| self.one_of(choices))
    }

    pub(super) fn add_any_object(&mut self) -> Option<ObjectId> {
        let (free, class) = self.any_class()?;
        Some(self.add_object(class, free.resource))
    }

    pub(super) fn add_any_child(&mut self) -> bool {
        let Some(parent) = self.any_object() else { return false };
        let is_open = |&feature: &FeatureId| self.is_containment(feature) && self.has_room(parent, feature);
        let open: Vec<_> = self.features(parent).iter().copied().filter(is_open).collect();
        self.favourite(&open).is_some_and(|containment| self.add_child(parent, containment))
    }

    pub(super) fn add_object(&mut self, class: ClassId, home: ResourceId) -> ObjectId {
        let object = self.create(class, home);
        self.place(object);
        object
    }

    pub(super) fn add_child(&mut self, parent: ObjectId, containment: FeatureId) -> bool {
        let Some(class) = self.target_class(parent, containment) else { return false };
        let child = self.create(class, self.store.home(parent));
        self.put(parent, containment, child.into())
    }

    /// A class for a new value of a reference. Once the draft is large, one that needs few other objects.
    pub(super) fn target_class(&mut self, object: ObjectId, reference: FeatureId) -> Option<ClassId> {
        let shape = self.shape(object)?;
        let classes = shape.targets(reference);
        if self.is_small() || self.objects.len() < 2 * self.style.size + 4 && self.style.children > 0.0 {
            return self.one_class_of(classes);
        }
        let cost = |&class: &ClassId| shape.kind(class).map(|kind| kind.cost);
        let least = classes.iter().map(cost).min()?;
        self.one_class_of(&classes.iter().copied().filter(|class| cost(class) == least).collect::<Vec<_>>())
    }

    pub fn may_be_root(&self, object: ObjectId) -> bool {
        self.kind(object).is_none_or(|kind| kind.height(self.placement) == 0)
    }

    /// Makes an object a root or puts it into a container, which is made if need be.
    pub fn place(&mut self, mut object: ObjectId) {
        let home = self.store.home(object);
        while let Some(kind) = self.kind(object).filter(|_| !self.is_stuck) {
            let may_be_root = self.may_be_root(object);
            if may_be_root && self.chance(self.style.roots) {
                break;
            }
            let wants_its_own = self.is_small() && self.style.children > 0.0 && self.chance(0.15);
            let existing = if wants_its_own { None } else { self.existing_holder(home, kind, Some(object)) };
            if let Some((parent, containment)) = existing {
                self.put(parent, containment, object.into());
                return;
            }
            if may_be_root && !wants_its_own && (kind.is_top || self.chance(0.5)) {
                break;
            }
            let Some((class, containment)) = self.new_holder(object, kind) else { break };
            let parent = self.create(class, home);
            self.put(parent, containment, object.into());
            object = parent;
        }
        self.is_stuck |= !self.may_be_root(object);
        self.store.add_root(home, object);
    }

    /// Whether a containment has room for an object that exists.
    pub fn may_hold(&self, parent: ObjectId, containment: FeatureId, object: ObjectId) -> bool {
        self.store.home(parent) == self.store.home(object)
            && self.store.is_kind_of(parent, self.schema[containment].owner)
            && self.kind(object).is_some_and(|kind| kind.holders.contains(&containment))
            && self.has_room(parent, containment)
            && self.may_enter(object, containment)
            && !self.is_within(parent, object)
    }

    /// A fragment may say that an object has no container of some kind.
    fn may_enter(&self, object: ObjectId, containment: FeatureId) -> bool {
        self.schema[containment].opposite.is_none_or(|container| self.space.may_add(object, container))
    }

    fn is_within(&self, inner: ObjectId, outer: ObjectId) -> bool {
        let has_children = || self.store.children(outer).next().is_some();
        inner == outer || has_children() && self.store.ancestors(inner).any(|ancestor| ancestor == outer)
    }

    pub(super) fn existing_holder(
        &mut self,
        home: ResourceId,
        kind: &Kind,
        object: Option<ObjectId>,
    ) -> Option<(ObjectId, FeatureId)> {
        let first = self.random.random_range(0..kind.holders.len().max(1));
        let holders = kind.holders.iter().cycle().skip(first).take(kind.holders.len().min(MOST_HOLDERS));
        holders.copied().find_map(|containment| {
            let fits = |draft: &Self, parent| {
                let may_go = |object| draft.may_enter(object, containment) && !draft.is_within(parent, object);
                draft.has_room(parent, containment) && object.is_none_or(may_go)
            };
            Some((self.pick(home, self.schema[containment].owner, fits)?, containment))
        })
    }

    /// A class and its containment. Once the draft is large, one that is nearer to a root, so that the climb ends.
    fn new_holder(&mut self, object: ObjectId, kind: &Kind) -> Option<(ClassId, FeatureId)> {
        let shape = self.shape(object)?;
        let owners = |&holder: &FeatureId| shape.subclasses(self.schema[holder].owner);
        if self.is_small() && self.style.children > 0.0 {
            let holder = *kind.holders.choose(&mut self.random)?;
            let owner = self.one_class_of(owners(&holder))?;
            if self.may_enter(object, holder) && self.hints.usual.as_ref().is_none_or(|usual| usual.contains(owner)) {
                return Some((owner, holder));
            }
        }
        let placement = if kind.height(self.placement) == 0 { Placement::Rooted } else { self.placement };
        let is_nearer = |&(class, _): &(ClassId, _)| {
            shape.kind(class).is_some_and(|owner| owner.height(placement) < kind.height(placement))
        };
        let all = kind.holders.iter().flat_map(|holder| owners(holder).iter().map(|&class| (class, *holder)));
        let nearer: Vec<_> = all.filter(is_nearer).filter(|choice| self.may_enter(object, choice.1)).collect();
        self.mostly_usual(&nearer, |choice| choice.0)
    }
}
