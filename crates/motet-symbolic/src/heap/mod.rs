//! The models of a run. An input is read from the universe until a program changes it.

mod between;
mod edit;
mod read;
mod tree;

use std::rc::Rc;

use indexmap::IndexMap;
use motet_base::Name;
use motet_finder::Lit;
use motet_model::{ClassId, FeatureId, ObjectId, ResourceId};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::Evaluator;
use crate::evaluator::{Step, Stop};
use crate::routes::{Route, direct};
use crate::value::{Entries, Item, Sym};

/// Where an object is: under what condition, in which object, and in which feature of that.
pub(crate) type Parents = Vec<(Lit, ObjectId, FeatureId)>;

#[derive(Default)]
pub(crate) struct Heap {
    /// The objects that programs made, in that order, each with the inputs on which it exists.
    pub made: IndexMap<ObjectId, Lit, FxBuildHasher>,
    /// Those among them that may be made at more than one point of the run.
    pub revivable: FxHashSet<ObjectId>,
    /// Those whose rule's body runs later than it really does. The firing that makes one does not own it.
    pub put_off: FxHashSet<ObjectId>,
    /// The input object that each was made from, as far as the code that made it tells.
    origins: FxHashMap<ObjectId, ObjectId>,
    /// The features that were written. A single-valued one has entries that exclude each other.
    slots: FxHashMap<(ObjectId, FeatureId), Entries>,
    /// Where a firing that may really come later than it does here has taken values out of a slot.
    emptied: FxHashMap<(ObjectId, FeatureId), Lit>,
    /// Where a firing has looked at a slot of its own, and where others have added to that.
    seen: FxHashMap<(ObjectId, FeatureId), Lit>,
    given: FxHashMap<(ObjectId, FeatureId), Lit>,
    parents: FxHashMap<ObjectId, Parents>,
    /// Where an object has lost its container and is no root either.
    placeless: FxHashMap<ObjectId, Lit>,
    /// Where an object hangs from a root, with the time of the last change when that was worked out.
    has_root: FxHashMap<ObjectId, (u64, Lit)>,
    /// Epsilon's extended properties.
    pub extended: FxHashMap<(ObjectId, Name), Sym>,
    /// The resources whose roots were made in just one of the orders that they could have.
    shuffled: Vec<ResourceId>,
    /// While rules fire in just one of the orders that they could: what the present firing may touch freely.
    pub firing: Option<Firing>,
    /// The same, but for the rounds of loops within it.
    rule_firing: Option<Firing>,
    /// The way through those loops to the code at hand.
    pub route: Route,
    pub is_in_round: bool,
    /// The way at which each object was made, if that was in such a loop.
    births: FxHashMap<ObjectId, Route>,
    /// Objects from this index on were made by the program that is running.
    first_own: usize,
    clock: u64,
    changed_at: FxHashMap<u32, u64>,
    last_change: u64,
    reads: u64,
    isolated_since: u64,
}

#[derive(Clone)]
pub(crate) struct Firing {
    pub targets: Vec<ObjectId>,
    /// Objects from this index on were made by it.
    pub first_own: usize,
    pub since: u64,
}

/// A part of the run's state, as finely as remembered results need to tell.
#[derive(Clone, Copy)]
pub(crate) enum Region {
    Model(ResourceId),
    /// Global variables, collections and what is printed.
    State,
    /// What the schedulers keep.
    Trace,
}

impl Region {
    fn bit(self) -> u32 {
        match self {
            Region::State => 0,
            Region::Trace => 1,
            Region::Model(resource) => 2 + resource.index() as u32 % 62,
        }
    }
}

/// The regions that some code read, and when it began.
#[derive(Clone, Copy)]
pub(crate) struct Reads(u64, u64);

impl Heap {
    pub fn begin_program(&mut self, objects: usize) {
        self.first_own = objects;
        self.extended.clear();
        self.route = direct();
    }

    pub fn made_before_this_program(&self) -> usize {
        self.made.keys().filter(|object| object.index() < self.first_own).count()
    }

    pub fn is_written(&self, object: ObjectId, feature: FeatureId) -> bool {
        self.slots.contains_key(&(object, feature))
    }

    pub fn has_placeless(&self) -> bool {
        self.placeless.values().any(|&lit| lit != Lit::FALSE)
    }

    pub fn tick(&mut self) -> u64 {
        self.clock += 1;
        self.clock
    }

    pub fn last_change(&self) -> u64 {
        self.last_change
    }

    pub fn note_read(&mut self, region: Region) {
        self.reads |= 1 << region.bit();
    }

    pub fn note_reads(&mut self, reads: Reads) {
        self.reads |= reads.0;
    }

    /// Starts noting reads afresh. It gives what [`Heap::stop_reading`] takes.
    pub fn start_reading(&mut self) -> Reads {
        let now = self.tick();
        Reads(std::mem::take(&mut self.reads), std::mem::replace(&mut self.isolated_since, now))
    }

    pub fn stop_reading(&mut self, outer: Reads) -> Reads {
        Reads(std::mem::replace(&mut self.reads, outer.0), std::mem::replace(&mut self.isolated_since, outer.1))
    }

    pub fn is_unchanged(&self, Reads(regions, since): Reads) -> bool {
        self.changed_at.iter().all(|(bit, &time)| regions >> bit & 1 == 0 || time < since)
    }

    /// Whether what was made at a time belongs to the code that is being tried on its own.
    pub fn is_private(&self, time: u64) -> bool {
        self.isolated_since != 0 && time > self.isolated_since
    }

    /// Whether another firing, which may really come before or after the present one, could touch an object.
    fn is_shared(&self, object: ObjectId) -> bool {
        self.firing.as_ref().is_some_and(|firing| !self.is_own(firing, object))
    }

    fn is_own(&self, firing: &Firing, object: ObjectId) -> bool {
        firing.targets.contains(&object) || object.index() >= firing.first_own && !self.put_off.contains(&object)
    }

    /// The route of what is now added to one of an object's slots.
    fn route_into(&self, object: ObjectId) -> Route {
        let is_within =
            |birth: &Route| self.route.as_ref().zip(birth.as_ref()).is_some_and(|(now, then)| now.starts_with(then));
        let is_known = match &self.rule_firing {
            Some(firing) if firing.targets.contains(&object) => true,
            Some(firing) if !self.is_own(firing, object) => false,
            _ => self.births.get(&object).is_none_or(is_within),
        };
        self.route.clone().filter(|_| is_known)
    }
}

impl Evaluator<'_> {
    /// Asks leave to change something.
    pub(crate) fn change(&mut self, region: Region) -> Step<()> {
        if self.run.calls.isolation > 0 {
            return Err(Stop::Impure);
        }
        if matches!(region, Region::State) && self.run.heap.firing.is_some() {
            self.order_matters_if(Lit::TRUE);
        }
        let heap = &mut self.run.heap;
        heap.last_change = heap.tick();
        heap.changed_at.insert(region.bit(), heap.last_change);
        Ok(())
    }

    /// A new object, which exists where the code at hand is reached, and is a root until something contains it.
    pub(crate) fn create(&mut self, class: ClassId, home: ResourceId) -> Step<ObjectId> {
        self.change(Region::Model(home))?;
        self.spend(10)?;
        let object = self.universe.store.create(class, home);
        self.universe.store.set_span(object, self.run.site);
        self.run.heap.made.insert(object, self.run.guard);
        if self.run.heap.route != direct() {
            self.run.heap.births.insert(object, self.run.heap.route.clone());
        }
        self.run.heap.origins.extend(self.run.origin.map(|origin| (object, origin)));
        if self.run.heap.firing.is_some() && !self.run.heap.shuffled.contains(&home) {
            self.run.heap.shuffled.push(home);
        }
        Ok(object)
    }

    /// Lets an object that was made on some inputs exist on more, where it is made later.
    pub(crate) fn revive(&mut self, object: &Sym, exists: Lit, home: ResourceId) -> Step<()> {
        self.change(Region::Model(home))?;
        for object in object.objects() {
            self.run.heap.made.insert(object, exists);
        }
        if !self.run.heap.shuffled.contains(&home) {
            self.run.heap.shuffled.push(home);
        }
        Ok(())
    }

    /// Where an object exists. `None` for one of a metamodel or a fixed model, which is the same on every input.
    pub(crate) fn existence(&self, object: ObjectId) -> Option<Lit> {
        self.run.heap.made.get(&object).copied().or_else(|| self.universe.exists(object))
    }

    /// An input object itself, or the one that an object was made from.
    pub(crate) fn origin_of(&self, object: ObjectId) -> Option<ObjectId> {
        if self.run.heap.made.contains_key(&object) {
            self.run.heap.origins.get(&object).copied()
        } else {
            Some(object)
        }
    }

    /// What code with these arguments is about: the last input object, or else the last one's origin.
    pub(crate) fn origin_among<'i>(&self, items: impl IntoIterator<Item = &'i Item>) -> Option<ObjectId> {
        let objects = items.into_iter().filter_map(Item::object);
        let origins = objects.filter_map(|object| self.origin_of(object).map(|origin| (origin == object, origin)));
        origins.max_by_key(|origin| origin.0).map(|origin| origin.1).or(self.run.origin)
    }

    /// Runs code whose new objects count as made from an input object.
    pub(crate) fn about<T>(&mut self, origin: Option<ObjectId>, code: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.run.origin, origin);
        let result = code(self);
        self.run.origin = outer;
        result
    }

    /// Runs one firing of a rule. If `is_shuffled`, others may really come before it that come after it here.
    pub(crate) fn firing<T>(
        &mut self,
        is_shuffled: bool,
        targets: Vec<ObjectId>,
        code: impl FnOnce(&mut Self) -> Step<T>,
    ) -> Step<T> {
        if !is_shuffled {
            return code(self);
        }
        self.shuffled(targets, |this| {
            let heap = &mut this.run.heap;
            let outer =
                (std::mem::replace(&mut heap.rule_firing, heap.firing.clone()), heap.route.replace(Rc::default()));
            let result = code(this);
            (this.run.heap.rule_firing, this.run.heap.route) = outer;
            result
        })
    }

    /// Runs code that may really come earlier or later among its like. It may freely touch `targets`, and what it makes.
    pub(crate) fn shuffled<T>(&mut self, targets: Vec<ObjectId>, code: impl FnOnce(&mut Self) -> T) -> T {
        let firing = Firing { targets, first_own: self.universe.store.objects().len(), since: self.run.heap.tick() };
        let outer = self.run.heap.firing.replace(firing);
        let result = code(self);
        self.run.heap.firing = outer;
        result
    }
}
