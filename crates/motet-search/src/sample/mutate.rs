//! Making a valid input from another by a few random edits.

use motet_model::{Datum, FeatureId, FeatureKind, ObjectId, Store};
use rand::Rng;

use super::{Draft, Pair, Random, Sampler, Style, repair};
use crate::Placement;

impl Sampler<'_> {
    /// `compared` are the values that a run on the parent found to differ, and `donor` is an input to take parts from.
    pub(crate) fn mutate(
        &self,
        parent: &Store,
        compared: &[Pair],
        donor: &Store,
        placement: Placement,
        mut random: Random,
    ) -> Option<Store> {
        let style = Style::varied(0, &mut random);
        let mut draft = Draft::new(self, parent.clone(), placement, style, random);
        draft.style.size = draft.objects.len() + draft.random.random_range(1..4);
        if self.space.placement_of(parent) != placement {
            draft.mend();
        }
        draft.edited(&[1, 1, 1, 2, 2, 3, 5], 20, |draft| draft.edit(compared, donor).is_some())
    }
}

impl Draft<'_> {
    /// The valid input after one of several numbers of edits, each of which tells whether it applied.
    pub(super) fn edited(mut self, counts: &[usize], tries: usize, edit: impl Fn(&mut Self) -> bool) -> Option<Store> {
        let mut edits = self.one_of(counts)?;
        for _ in 0..tries {
            edits -= usize::from(edit(&mut self));
            if !self.settle() || edits == 0 {
                break;
            }
        }
        Some(self.repaired(repair::QUICK)?.store)
    }

    /// `None` if the edit that was drawn does not apply.
    fn edit(&mut self, compared: &[Pair], donor: &Store) -> Option<()> {
        let Some(object) = self.any_object() else { return self.add_any_object().map(drop) };
        let applies = match self.random.random_range(0..100) {
            0..26 => self.favourite(self.features(object)).map(|feature| self.change(object, feature)).is_some(),
            26..36 => self.one_of(compared).is_some_and(|pair| self.equalise(&pair)),
            // What a run that failed compared last is often what it was looking for.
            36..44 => self.one_of(&compared[..compared.len().min(4)]).is_some_and(|pair| self.equalise(&pair)),
            44..52 => self.add_any_object().is_some(),
            52..62 => self.add_any_child(),
            62..68 => self.objects.len() > 1 && self.discard(object),
            68..76 => self.retype(object),
            76..81 => self.relocate(object),
            81..85 => self.duplicate(object).is_some(),
            85..94 => self.graft(donor),
            _ => self.define(object),
        };
        applies.then_some(())
    }

    /// Adds, drops, replaces or moves a value.
    pub(super) fn change(&mut self, object: ObjectId, feature: FeatureId) {
        let (definition, count) = (&self.schema[feature], self.count(object, feature));
        let position = self.random.random_range(0..count.max(1));
        if definition.kind == FeatureKind::Attribute && !definition.many {
            if definition.lower == 0 && count > 0 && self.chance(0.2) {
                self.drop_value(object, feature, 0);
            } else if let Datum::Bool(truth) = self.store.get(object, feature) {
                self.offer(object, feature, Datum::Bool(!truth));
            } else {
                self.add_value(object, feature, false);
            }
        } else if count > 1 && self.space.may_change(object, feature) && self.chance(0.15) {
            self.store.move_within(object, feature, position, if position == 0 { count - 1 } else { 0 });
        } else {
            let grows = self.has_room(object, feature) && (count == 0 || self.chance(0.55));
            if grows || (self.drop_value(object, feature, position) && self.chance(0.6)) {
                self.add_value(object, feature, true);
            }
        }
    }

    /// Gives an object another class, mostly one that its place can hold.
    pub(super) fn retype(&mut self, object: ObjectId) -> bool {
        let (Some(shape), class) = (self.shape(object), self.store.class_of(object)) else { return false };
        let classes = match self.store.containment(object).filter(|_| self.chance(0.7)) {
            Some((_, containment)) => shape.targets(containment),
            None => {
                self.one_of(&self.schema[class].all_supertypes).map_or(&[][..], |ancestor| shape.subclasses(ancestor))
            }
        };
        self.one_class_of(classes).is_some_and(|other| other != class && self.replace_class(object, other))
    }

    /// Takes an object from its place, and finds it another.
    pub(super) fn relocate(&mut self, object: ObjectId) -> bool {
        let place = self.store.containment(object);
        if self.kind(object).is_none() || place.is_some_and(|(parent, feature)| !self.space.may_change(parent, feature))
        {
            return false;
        }
        self.unfilled.extend(place.map(|(parent, _)| (parent, false)));
        self.store.detach(object);
        let roots = std::mem::replace(&mut self.style.roots, if place.is_some() { 0.4 } else { 0.0 });
        self.place(object);
        self.style.roots = roots;
        true
    }

    /// Copies an object and its contents, if it can to beside it.
    pub(super) fn duplicate(&mut self, object: ObjectId) -> Option<ObjectId> {
        let before = self.store.clone();
        let copy = self.copy(&before, &[object], true).pop()?;
        match before.containment(object) {
            Some((parent, containment)) if self.offer(parent, containment, copy.into()) => {}
            None => self.store.add_root(before.home(object), copy),
            _ => self.place(copy),
        }
        Some(copy)
    }

    /// Brings in a part of another input, or all of it, and puts it where the draft's own objects can meet it.
    pub(super) fn graft(&mut self, donor: &Store) -> bool {
        let space = self.space;
        let tops: Vec<_> = match self.chance(0.4) {
            true => space.inputs.iter().flat_map(|free| donor.roots(free.resource)).collect(),
            false => self.one_of(&space.objects(donor).collect::<Vec<_>>()).into_iter().collect(),
        };
        let (host, first) = (self.any_object(), self.objects.len());
        self.style.roots = self.style.roots.min(0.3);
        for top in self.copy(donor, &tops, false) {
            if !host.is_some_and(|host| self.chance(0.6) && self.attach(host, top, FeatureKind::Containment)) {
                self.place(top);
            }
        }
        let guests = self.objects[first..].to_vec();
        let guest = self.one_of(&guests);
        if let Some((host, guest)) = host.zip(guest).filter(|_| self.chance(0.5)) {
            let _ = self.attach(host, guest, FeatureKind::Link) || self.attach(guest, host, FeatureKind::Link);
        }
        guest.is_some()
    }

    /// Makes an object a value of some reference of another, if need be in the place of one that is there.
    fn attach(&mut self, host: ObjectId, guest: ObjectId, kind: FeatureKind) -> bool {
        let Some(shape) = self.shape(host).filter(|_| self.store.home(host) == self.store.home(guest)) else {
            return false;
        };
        let fits = |&feature: &FeatureId| {
            self.schema[feature].kind == kind && shape.targets(feature).contains(&self.store.class_of(guest))
        };
        let fitting: Vec<_> = self.features(host).iter().copied().filter(fits).collect();
        let Some(feature) = self.favourite(&fitting) else { return false };
        if !self.has_room(host, feature) {
            self.drop_value(host, feature, 0);
        }
        self.offer(host, feature, guest.into())
    }

    /// Gives a value to every empty slot of an object that the code reads.
    fn define(&mut self, object: ObjectId) -> bool {
        let is_missing = |&feature: &FeatureId| self.hints.is_read(feature) && self.count(object, feature) == 0;
        let missing: Vec<_> = self.features(object).iter().copied().filter(is_missing).collect();
        for &feature in &missing {
            if self.count(object, feature) == 0 && (!self.schema[feature].many || self.chance(0.5)) {
                self.add_value(object, feature, true);
            }
        }
        !missing.is_empty()
    }
}
