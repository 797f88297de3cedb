//! Changing models as EMF does, under a guard. It mirrors the store's own editing.

use motet_finder::Lit;
use motet_ir::Equality;
use motet_model::{FeatureId, FeatureKind, ObjectId};

use super::Region;
use crate::Evaluator;
use crate::evaluator::Step;
use crate::value::{Entries, Item};

impl Evaluator<'_> {
    /// Whether a change to an object can be followed. If so, it is noted.
    fn may_edit(&mut self, object: ObjectId) -> Step<bool> {
        if self.existence(object).is_none() {
            return self.give_up("a change to a fixed model").map(|_| false);
        }
        self.change(Region::Model(self.universe.store.home(object)))?;
        Ok(true)
    }

    /// A guard as an object's own features see it: they mean nothing where it does not exist.
    fn relative(&self, object: ObjectId, guard: Lit) -> Lit {
        if self.existence(object) == Some(guard) && !self.run.heap.revivable.contains(&object) {
            Lit::TRUE
        } else {
            guard
        }
    }

    fn rewrite(&mut self, object: ObjectId, feature: FeatureId, edit: impl FnOnce(&mut Self, &mut Entries)) {
        let mut entries = self.run.heap.slots.remove(&(object, feature)).unwrap_or_else(|| self.slot(object, feature));
        edit(self, &mut entries);
        entries.drop_absent();
        self.run.heap.slots.insert((object, feature), entries);
    }

    /// Where `guard` holds, takes the objects that pass a test out of one slot.
    fn discard(&mut self, object: ObjectId, feature: FeatureId, guard: Lit, goes: impl Fn(&Item) -> bool) {
        let guard = self.relative(object, guard);
        self.rewrite(object, feature, |this, entries| {
            entries
                .items
                .iter_mut()
                .filter(|entry| goes(&entry.1))
                .for_each(|entry| entry.0 = this.and(entry.0, !guard));
        });
    }

    fn append(&mut self, object: ObjectId, feature: FeatureId, guard: Lit, item: Item) {
        let (relative, route) = (self.relative(object, guard), self.run.heap.route_into(object));
        self.rewrite(object, feature, |_, entries| entries.push(relative, item, route));
        self.note_adding(object, feature, guard);
    }

    /// Runs code that adds each of some entries to a slot.
    pub(crate) fn add_each(
        &mut self,
        (object, feature): (ObjectId, FeatureId),
        values: &Entries,
        mut add: impl FnMut(&mut Self, Lit, &Item) -> Step<()>,
    ) -> Step<()> {
        for ((present, item), turns) in values.items.iter().zip(self.turns(values)) {
            self.along(&turns, |this| this.under(*present, |this| add(this, *present, item)))?;
        }
        if values.arbitrary && self.schema()[feature].many {
            self.shuffle(object, feature);
        }
        Ok(())
    }

    /// An element that a slot has already may really have come by this route first.
    fn note_repeat(&mut self, object: ObjectId, feature: FeatureId, repeats: Lit) {
        self.rewrite(object, feature, |this, entries| {
            entries.routes.repeats = Some(this.or(entries.routes.repeats.unwrap_or(Lit::FALSE), repeats));
        });
        self.note_adding(object, feature, repeats);
    }

    /// What one firing adds to a slot that is not its own, others may add to first, take out again or look at.
    fn note_adding(&mut self, object: ObjectId, feature: FeatureId, guard: Lit) {
        let heap = &self.run.heap;
        if heap.is_shared(object) {
            let is_readable = object.index() < heap.first_own;
            let emptied = heap.emptied.get(&(object, feature)).copied().unwrap_or(Lit::FALSE);
            self.note_overwriting(if is_readable { Lit::TRUE } else { emptied }, guard);
            self.shuffle(object, feature);
        }
        let heap = &mut self.run.heap;
        if heap.rule_firing.as_ref().is_some_and(|firing| !heap.is_own(firing, object)) {
            let given = heap.given.entry((object, feature)).or_insert(Lit::FALSE);
            *given = self.universe.logic.or(*given, guard);
            let seen = heap.seen.get(&(object, feature)).copied().unwrap_or(Lit::FALSE);
            self.note_overwriting(seen, guard);
        }
    }

    /// What a firing sees in a slot of its own depends on whether others have added to it yet.
    pub(super) fn note_using(&mut self, object: ObjectId, feature: FeatureId) {
        let heap = &mut self.run.heap;
        if heap.rule_firing.is_some() && heap.made.contains_key(&object) {
            let seen = heap.seen.entry((object, feature)).or_insert(Lit::FALSE);
            *seen = self.universe.logic.or(*seen, self.run.guard);
            let given = heap.given.get(&(object, feature)).copied().unwrap_or(Lit::FALSE);
            self.order_matters_if(given);
        }
    }

    /// Notes that a list was filled in just one of the orders that it could have.
    fn shuffle(&mut self, object: ObjectId, feature: FeatureId) {
        if self.run.calls.isolation == 0 {
            self.rewrite(object, feature, |_, entries| entries.arbitrary = true);
        }
    }

    /// Which of two firings writes last decides what stays.
    fn note_overwriting(&mut self, was_written: Lit, guard: Lit) {
        if self.run.heap.firing.is_some() {
            let clash = self.and(was_written, guard);
            self.order_matters_if(clash);
        }
    }

    /// Assigns a single-valued feature. The item must be null or of the feature's type.
    pub(crate) fn set(&mut self, object: ObjectId, feature: FeatureId, item: Item) -> Step<()> {
        if !self.may_edit(object)? {
            return Ok(());
        }
        let (definition, guard) = (&self.schema()[feature], self.run.guard);
        match (definition.kind, item.object()) {
            (FeatureKind::Attribute, _) => {
                let has_no_null = definition.data_type().is_some_and(|ty| !self.schema()[ty].default().is_null());
                let item = if item.is_null() && has_no_null { definition.default.clone().into() } else { item };
                let is_foreign = self.run.heap.is_shared(object);
                self.note_overwriting(is_foreign.into(), guard);
                self.discard(object, feature, guard, |_| true);
                if !item.is_null() {
                    self.append(object, feature, guard, item);
                }
            }
            (_, Some(target)) => self.link(object, feature, target, guard)?,
            (FeatureKind::Container, None) => self.detach(object, guard, true),
            (_, None) => self.remove(object, feature, |_, _| Ok(Lit::TRUE))?,
        }
        Ok(())
    }

    /// Appends to a many-valued feature. It gives where the item was new to it.
    pub(crate) fn add(&mut self, object: ObjectId, feature: FeatureId, item: Item) -> Step<Lit> {
        if !self.may_edit(object)? {
            return Ok(Lit::FALSE);
        }
        let definition = &self.schema()[feature];
        let (is_reference, is_unique) =
            (definition.is_reference(), definition.unique || definition.kind == FeatureKind::Containment);
        let is_new = if is_unique {
            let entries = self.slot(object, feature);
            self.spend(entries.items.len() / 8)?;
            !self.includes(&entries, &item, Equality::Java)?
        } else {
            Lit::TRUE
        };
        let (guard, repeats) = (self.and(self.run.guard, is_new), self.and(self.run.guard, !is_new));
        if repeats != Lit::FALSE {
            self.note_repeat(object, feature, repeats);
            let opposite = self.schema()[feature].opposite.filter(|&it| self.schema()[it].kind == FeatureKind::Link);
            if let Some((target, opposite)) = item.object().zip(opposite).filter(|it| self.existence(it.0).is_some()) {
                self.note_repeat(target, opposite, repeats);
            }
        }
        match item.object().filter(|_| is_reference) {
            _ if guard == Lit::FALSE => {}
            Some(target) => self.link(object, feature, target, guard)?,
            None => self.append(object, feature, guard, item),
        }
        Ok(is_new)
    }

    /// Removes each value where `goes` says so.
    pub(crate) fn remove(
        &mut self,
        object: ObjectId,
        feature: FeatureId,
        goes: impl FnMut(&mut Self, &(Lit, Item)) -> Step<Lit>,
    ) -> Step<()> {
        self.take_out(object, feature, goes)?;
        if self.run.heap.firing.is_some() {
            let emptied = self.run.heap.emptied.entry((object, feature)).or_insert(Lit::FALSE);
            *emptied = self.universe.logic.or(*emptied, self.run.guard);
        }
        Ok(())
    }

    fn take_out(
        &mut self,
        object: ObjectId,
        feature: FeatureId,
        mut goes: impl FnMut(&mut Self, &(Lit, Item)) -> Step<Lit>,
    ) -> Step<()> {
        if !self.may_edit(object)? {
            return Ok(());
        }
        let mut entries = self.slot(object, feature);
        let is_filled = self.any(entries.lits());
        let is_contested = self.run.heap.is_shared(object) || self.schema()[feature].opposite.is_some();
        let was_written = self.and(is_filled, is_contested.into());
        self.note_overwriting(was_written, Lit::TRUE);
        let given = self.run.heap.given.get(&(object, feature)).copied().unwrap_or(Lit::FALSE);
        self.note_overwriting(given, Lit::TRUE);
        for entry in &mut entries.items {
            let is_chosen = goes(self, entry)?;
            let is_chosen = self.and(self.run.guard, is_chosen);
            let leaves = self.and(entry.0, is_chosen);
            entry.0 = self.and(entry.0, !self.relative(object, is_chosen));
            if let Some(target) = entry.1.object().filter(|_| leaves != Lit::FALSE) {
                self.release(object, feature, target, leaves);
            }
        }
        self.rewrite(object, feature, |_, slot| *slot = entries);
        Ok(())
    }

    /// As `eUnset`.
    pub(crate) fn unset(&mut self, object: ObjectId, feature: FeatureId) -> Step<()> {
        let definition = &self.schema()[feature];
        match definition.kind {
            FeatureKind::Attribute if !definition.many => self.set(object, feature, definition.default.clone().into()),
            FeatureKind::Container => {
                let is_held = self.slot(object, feature).lits().collect::<Vec<_>>();
                let is_held = self.any(is_held);
                self.under(is_held, |this| this.set(object, feature, Item::NULL))
            }
            _ => self.remove(object, feature, |_, _| Ok(Lit::TRUE)),
        }
    }

    /// As Epsilon's `delete`: the object leaves its model, and the links to it from there are cut.
    pub(crate) fn delete(&mut self, object: ObjectId) -> Step<()> {
        if !self.may_edit(object)? {
            return Ok(());
        }
        let (schema, guard) = (self.universe.store.schema().clone(), self.run.guard);
        let (home, class) = (self.universe.store.home(object), self.universe.store.class_of(object));
        self.order_matters_if(self.run.heap.firing.is_some().into());
        let is_link = |feature: FeatureId, has_opposite| {
            schema[feature].kind == FeatureKind::Link && schema[feature].opposite.is_some() == has_opposite
        };
        let mut slots: Vec<_> = self.run.heap.slots.keys().copied().collect();
        if let Some(input) = self.universe.input_at(home).filter(|_| self.universe.exists(object).is_some()) {
            let may_hold = |&it: &FeatureId| schema[it].class().is_some_and(|ty| schema.conforms(class, ty));
            for feature in schema.features().filter(may_hold).filter(|&it| is_link(it, false)) {
                slots.extend(
                    self.universe.instances(input, schema[feature].owner, false).iter().map(|it| (it.1, feature)),
                );
            }
        }
        slots.retain(|&(owner, feature)| is_link(feature, false) && self.universe.store.home(owner) == home);
        slots.sort_unstable();
        slots.dedup();
        self.spend(slots.len())?;
        for (owner, feature) in slots {
            self.discard(owner, feature, guard, |item| item.object() == Some(object));
        }
        schema[class].features.iter().filter(|&&it| is_link(it, true)).try_for_each(|&it| self.unset(object, it))?;
        self.detach(object, guard, true);
        let placeless = self.or(self.placeless(object), guard);
        self.run.heap.placeless.insert(object, placeless);
        Ok(())
    }

    /// The other end of a link that is removed.
    fn release(&mut self, object: ObjectId, feature: FeatureId, target: ObjectId, guard: Lit) {
        match (self.schema()[feature].kind, self.schema()[feature].opposite) {
            (FeatureKind::Containment, _) => self.leave_parents(target, guard, true),
            (FeatureKind::Link, Some(opposite)) => {
                self.discard(target, opposite, guard, |item| item.object() == Some(object))
            }
            _ => {}
        }
    }

    fn leave_parents(&mut self, child: ObjectId, guard: Lit, is_lost: bool) {
        let mut parents = self.parents(child);
        let had_one = self.any(parents.iter().map(|parent| parent.0));
        parents.iter_mut().for_each(|parent| parent.0 = self.and(parent.0, !guard));
        parents.retain(|parent| parent.0 != Lit::FALSE);
        self.run.heap.parents.insert(child, parents);
        let (before, moves) = (self.placeless(child), if is_lost { self.and(guard, had_one) } else { guard });
        let placeless = self.logic().choose(moves, is_lost.into(), before);
        self.run.heap.placeless.insert(child, placeless);
    }

    /// Takes an object out of whatever holds it.
    fn detach(&mut self, child: ObjectId, guard: Lit, is_lost: bool) {
        let parents = self.parents(child);
        let had_one = self.any(parents.iter().map(|parent| parent.0));
        self.note_overwriting(had_one, guard);
        for (lit, parent, feature) in parents {
            if self.and(lit, guard) != Lit::FALSE {
                self.discard(parent, feature, guard, |item| item.object() == Some(child));
            }
        }
        self.leave_parents(child, guard, is_lost);
    }

    fn link(&mut self, object: ObjectId, feature: FeatureId, target: ObjectId, mut guard: Lit) -> Step<()> {
        let schema = self.universe.store.schema().clone();
        let definition = &schema[feature];
        let store = &self.universe.store;
        let opposite = definition.opposite.filter(|&opposite| store.is_kind_of(target, schema[opposite].owner));
        if definition.kind != FeatureKind::Link && store.home(object) != store.home(target) {
            return self.give_up("moving an object to another model").map(drop);
        }
        if (opposite.is_some() || definition.kind != FeatureKind::Link) && !self.may_edit(target)? {
            return Ok(());
        }
        if !definition.many {
            let old = self.slot(object, feature);
            let stays = self.includes(&old, &target.into(), Equality::Java)?;
            guard = self.and(guard, !stays);
        }
        if let (FeatureKind::Container, Some(containment)) = (definition.kind, opposite) {
            let is_inside = self.upwards(target, false, &|_, ancestor| (ancestor == object).into())?[0].1;
            self.fail_if(is_inside);
            return self.link(target, containment, object, guard);
        }
        if !definition.many {
            self.under(guard, |this| this.take_out(object, feature, |_, _| Ok(Lit::TRUE)))?;
        }
        if definition.kind == FeatureKind::Containment {
            self.detach(target, guard, false);
            let parents = self.run.heap.parents.entry(target).or_default();
            match parents.iter_mut().find(|parent| (parent.1, parent.2) == (object, feature)) {
                Some(parent) => parent.0 = self.universe.logic.or(parent.0, guard),
                None => parents.push((guard, object, feature)),
            }
        } else if let Some(opposite) = opposite.filter(|&opposite| (target, opposite) != (object, feature)) {
            if !schema[opposite].many {
                self.under(guard, |this| this.take_out(target, opposite, |_, _| Ok(Lit::TRUE)))?;
            }
            self.append(target, opposite, guard, object.into());
        }
        self.append(object, feature, guard, target.into());
        Ok(())
    }
}
