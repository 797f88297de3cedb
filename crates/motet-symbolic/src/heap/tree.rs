//! Containment as a whole: what is in a model, and in which order.

use indexmap::IndexMap;
use motet_finder::Lit;
use motet_model::{ClassId, FeatureId, FeatureKind, ObjectId, ResourceId, ecore};
use rustc_hash::FxBuildHasher;

use super::{Parents, Region};
use crate::Evaluator;
use crate::evaluator::Step;
use crate::routes::Base;
use crate::value::{Entries, objects_among};

/// The places in a tree that its objects may have, beyond which its order is not followed.
const MOST_PLACES: usize = 400;

impl Evaluator<'_> {
    pub(crate) fn placeless(&self, object: ObjectId) -> Lit {
        self.run.heap.placeless.get(&object).copied().unwrap_or(Lit::FALSE)
    }

    /// Where an object that a program made is no root: it has a container, or has lost its place.
    pub(crate) fn is_no_root(&mut self, object: ObjectId) -> Lit {
        let ways: Vec<_> = self.parents(object).iter().map(|parent| parent.0).chain([self.placeless(object)]).collect();
        self.any(ways)
    }

    /// A new object is not yet in a model that is refined, until something contains it or the roots are settled.
    pub(crate) fn keep_out(&mut self, object: ObjectId) {
        self.run.heap.placeless.insert(object, Lit::TRUE);
    }

    /// Makes a root of every object that has lost its container, as ATL does at its end.
    pub(crate) fn settle_roots(&mut self) -> Step<()> {
        let schema = self.universe.store.schema().clone();
        let own: Vec<_> =
            self.run.heap.made.keys().copied().filter(|object| object.index() >= self.run.heap.first_own).collect();
        for object in own {
            let Some(is_placeless) = self.run.heap.placeless.remove(&object).filter(|&lit| lit != Lit::FALSE) else {
                continue;
            };
            // Out of a containment that resolves no proxies, EMFVM loses an element instead.
            let store = &self.universe.store;
            let may_lose = |feature: FeatureId| {
                let definition = &schema[feature];
                let may_hold = definition.kind == FeatureKind::Containment
                    && definition.class().is_some_and(|class| store.is_kind_of(object, class));
                may_hold && !store.flag(definition.object, ecore::RESOLVE_PROXIES)
            };
            if schema.features().any(may_lose) {
                self.under(is_placeless, |this| this.give_up("an element that is pushed out of its container"))?;
            }
        }
        self.change(Region::Trace)
    }

    /// Where `holds` is true of an object or of one that it is in. With `at_the_top`, of the outermost alone.
    /// It is given for the object first, and then for all that it may be in.
    pub(crate) fn upwards(
        &mut self,
        start: ObjectId,
        at_the_top: bool,
        holds: &dyn Fn(&Self, ObjectId) -> Lit,
    ) -> Step<Vec<(ObjectId, Lit)>> {
        let mut above: IndexMap<ObjectId, Parents, FxBuildHasher> = IndexMap::default();
        let mut pending = vec![start];
        while let Some(object) = pending.pop() {
            if !above.contains_key(&object) {
                let parents = self.parents(object);
                pending.extend(parents.iter().map(|parent| parent.1));
                above.insert(object, parents);
            }
        }
        let own = |(&object, parents): (&ObjectId, &Parents)| {
            let is_inside = if at_the_top { self.any(parents.iter().map(|parent| parent.0)) } else { Lit::FALSE };
            self.and(holds(self, object), !is_inside)
        };
        let own: Vec<_> = above.iter().map(own).collect();
        let mut reached = own.clone();
        for _ in 1..above.len() {
            let before = reached.clone();
            for (index, parents) in above.values().enumerate().rev() {
                self.spend(parents.len())?;
                let through = |parent: &(Lit, ObjectId, _)| {
                    self.and(parent.0, above.get_index_of(&parent.1).map_or(Lit::FALSE, |index| reached[index]))
                };
                let through: Vec<_> = parents.iter().map(through).collect();
                reached[index] = self.any(through.into_iter().chain([own[index]]));
            }
            if reached == before {
                break;
            }
        }
        Ok(above.into_keys().zip(reached).collect())
    }

    /// Where an object exists and is in its model.
    pub(crate) fn is_in_model(&mut self, object: ObjectId) -> Step<Lit> {
        let exists = self.existence(object).unwrap_or(Lit::TRUE);
        if !self.may_have_left(object) {
            return Ok(exists);
        }
        let time = self.run.heap.last_change();
        if self.run.heap.has_root.get(&object).is_none_or(|known| known.0 != time) {
            let found = self.upwards(object, true, &|this, top| !this.placeless(top))?;
            self.run.heap.has_root.extend(found.into_iter().map(|(object, has_root)| (object, (time, has_root))));
        }
        Ok(self.and(exists, self.run.heap.has_root[&object].1))
    }

    /// Whether something above an object may have lost its place, or may contain itself.
    fn may_have_left(&mut self, object: ObjectId) -> bool {
        let heap = &self.run.heap;
        let home = self.universe.store.home(object);
        if self.universe.exists(object).is_some() {
            return heap.parents.keys().any(|&moved| self.universe.store.home(moved) == home);
        }
        let (mut seen, mut path) = (vec![object], vec![(object, 0)]);
        while let Some((child, next)) = path.last_mut() {
            let parent = heap.parents.get(child).and_then(|parents| parents.get(*next)).map(|parent| parent.1);
            *next += 1;
            match parent {
                Some(parent) if path.iter().any(|step| step.0 == parent) => return true,
                Some(parent) if !seen.contains(&parent) => {
                    seen.push(parent);
                    path.push((parent, 0));
                }
                Some(_) => {}
                None => drop(path.pop()),
            }
        }
        seen.into_iter().any(|above| self.placeless(above) != Lit::FALSE || self.universe.exists(above).is_some())
    }

    /// The objects of a class that programs have made for a model, in that order, whether they are in it or not.
    pub(crate) fn made_for(&mut self, resource: ResourceId, fits: impl Fn(ClassId) -> bool) -> Entries {
        let (heap, store) = (&mut self.run.heap, &self.universe.store);
        heap.note_read(Region::Model(resource));
        let made =
            heap.made.iter().filter(|(object, _)| store.home(**object) == resource && fits(store.class_of(**object)));
        let entries = Entries::of(made.map(|(&object, &exists)| (exists, object.into())));
        let is_growing = heap.firing.is_some()
            && self.run.models.iter().any(|model| model.resource == resource && model.role.is_written());
        let arbitrary = heap.shuffled.contains(&resource);
        self.order_matters_if(is_growing.into());
        Entries { distinct: true, arbitrary, ..entries }
    }

    /// The instances of a class in a model, in containment order.
    pub(crate) fn extent(&mut self, resource: ResourceId, class: ClassId, exact: bool) -> Step<Entries> {
        let schema = self.universe.store.schema().clone();
        let fits = |other: ClassId| other == class || !exact && schema.conforms(other, class);
        let given = match self.universe.input_at(resource) {
            Some(input) => {
                let (links, arbitrary) = self.universe.extent(input, class, exact);
                Entries::of_input(&links, arbitrary, Base::Document)
            }
            None => Entries::of(
                self.universe.store.instances(resource, class, exact).map(|object| (Lit::TRUE, object.into())),
            ),
        };
        let made = self.made_for(resource, fits);
        let is_rearranged = self.run.heap.parents.keys().any(|&moved| self.universe.store.home(moved) == resource);
        let is_all_made = given.items.is_empty();
        let mut entries = Entries { distinct: true, ..self.concatenated(vec![given, made]) };
        self.spend(entries.items.len())?;
        if !is_rearranged {
            return self.filtered(&entries, |this, item| Ok(item.object().map_or(Lit::TRUE, |it| !this.placeless(it))));
        }
        if is_all_made && let Some(ordered) = self.made_in_order(resource, &fits)? {
            return Ok(ordered);
        }
        for entry in &mut entries.items {
            let is_in_model = entry.1.object().map_or(Ok(Lit::TRUE), |object| self.is_in_model(object))?;
            entry.0 = self.and(entry.0, is_in_model);
        }
        Ok(Entries { distinct: true, arbitrary: true, ..Entries::of(entries.items) })
    }

    /// Some objects of a model that programs made, in containment order, unless they have too many possible places.
    fn made_in_order(&mut self, resource: ResourceId, fits: &dyn Fn(ClassId) -> bool) -> Step<Option<Entries>> {
        let all = self.made_for(resource, |_| true);
        let mut ordered = Entries { distinct: true, arbitrary: all.arbitrary, ..Entries::default() };
        let mut places = 0;
        for (exists, root) in objects_among(&all.items) {
            let is_no_root = self.is_no_root(root);
            let is_root = self.and(exists, !is_no_root);
            if !self.list_below(root, is_root, &mut vec![root], &mut ordered, &mut places)? {
                return Ok(None);
            }
        }
        ordered.items.retain(|entry| entry.1.object().is_some_and(|object| fits(self.universe.store.class_of(object))));
        let is_certain = ordered.lits().all(|lit| lit == Lit::TRUE);
        let repeats = self.unordered(&ordered).len() < ordered.items.len();
        Ok((is_certain || !repeats || self.universe.bounds.exact_order).then_some(ordered))
    }

    /// Adds an object and all that may be in it to a list. Whether there was room.
    fn list_below(
        &mut self,
        object: ObjectId,
        guard: Lit,
        path: &mut Vec<ObjectId>,
        list: &mut Entries,
        places: &mut usize,
    ) -> Step<bool> {
        if guard == Lit::FALSE {
            return Ok(true);
        }
        *places += usize::from(guard != Lit::TRUE);
        list.items.push((guard, object.into()));
        self.spend(1)?;
        let children = self.children(object)?;
        list.arbitrary |= children.arbitrary;
        for (lit, child) in objects_among(&children.items) {
            if path.contains(&child) {
                continue;
            }
            let guard = self.and(guard, lit);
            path.push(child);
            let has_room =
                *places <= MOST_PLACES && motet_base::deeper(|| self.list_below(child, guard, path, list, places))?;
            path.pop();
            if !has_room {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// As `eContents`.
    pub(crate) fn children(&mut self, object: ObjectId) -> Step<Entries> {
        let features = self.universe.store.class(object).containments.clone();
        let slots = features.into_iter().map(|feature| self.look(object, feature)).collect::<Step<_>>()?;
        Ok(Entries { distinct: true, ..self.concatenated(slots) })
    }

    /// As `eAllContents`. Nothing, if there are too many ways to nest.
    pub(crate) fn descendants(&mut self, object: ObjectId) -> Step<Option<Entries>> {
        let mut all = Entries { distinct: true, ..Entries::default() };
        let has_room = self.list_below(object, Lit::TRUE, &mut vec![object], &mut all, &mut 0)?;
        Ok(has_room.then(|| all.with(all.items[1..].iter().cloned())))
    }
}
