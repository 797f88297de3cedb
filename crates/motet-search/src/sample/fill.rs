//! Giving objects the values that they need, and some that they may have.

use motet_model::{FeatureId, FeatureKind, ObjectId};

use super::Draft;
use super::draft::Flavour;

/// Draws for a list of distinct values, before its type is taken to have no more.
const MOST_DRAWS: usize = 12;

impl Draft<'_> {
    /// Notes that any object may lack a value, and moves the roots that may be none.
    pub fn mend(&mut self) {
        for object in self.objects.clone() {
            self.unfilled.push((object, false));
            if self.store.is_root(object) && self.is_present(object) && !self.may_be_root(object) {
                self.store.detach(object);
                self.place(object);
            }
        }
    }

    /// Supplies all that multiplicities ask for. Whether that was possible.
    pub fn settle(&mut self) -> bool {
        self.sweep();
        while !self.unfilled.is_empty() && !self.is_stuck {
            // Links come last, so that they have the most objects to choose from.
            self.fill_contents();
            self.filled = 0;
            for (object, is_new) in std::mem::take(&mut self.unfilled) {
                self.fill(object, is_new, |kind| kind == FeatureKind::Link);
            }
        }
        !self.is_stuck
    }

    /// Gives attributes and children to the unfilled objects, which then lack only links.
    pub(super) fn fill_contents(&mut self) {
        while let Some(&(object, is_new)) = self.unfilled.get(self.filled).filter(|_| !self.is_stuck) {
            self.filled += 1;
            self.fill(object, is_new, |kind| kind != FeatureKind::Link);
        }
    }

    fn fill(&mut self, object: ObjectId, with_optional: bool, is_due: impl Fn(FeatureKind) -> bool) {
        let schema = self.schema;
        for &feature in self.features(object).iter().filter(|&&feature| is_due(schema[feature].kind)) {
            while self.lacks(object, feature) && !self.is_stuck {
                let is_added = self.add_value(object, feature, true);
                self.is_stuck |= !is_added;
            }
            if with_optional {
                self.decorate(object, feature);
            }
        }
    }

    pub fn lacks(&self, object: ObjectId, feature: FeatureId) -> bool {
        let definition = &self.schema[feature];
        let lower = if definition.many { definition.lower } else { definition.lower.min(1) };
        lower > 0 && self.count(object, feature) < lower as usize
    }

    pub(super) fn is_containment(&self, feature: FeatureId) -> bool {
        self.schema[feature].kind == FeatureKind::Containment
    }

    /// Adds optional values, as the style says. What the code never reads is mostly left out.
    fn decorate(&mut self, object: ObjectId, feature: FeatureId) {
        let definition = &self.schema[feature];
        let mut share = match definition.kind {
            FeatureKind::Attribute => self.style.attributes,
            FeatureKind::Link => self.style.links,
            _ if definition.many && !self.is_small() || !self.may_overshoot() => 0.0,
            // A missing child stops a program as a missing link does.
            _ if !definition.many && self.style.children > 0.0 => self.style.links,
            _ => self.style.children,
        };
        if !self.hints.is_read(feature) {
            // An element of UML has dozens of features.
            share *= match (self.style.values == Flavour::Varied, self.schema.is_uml(definition.owner)) {
                (true, false) => 0.1,
                (true, true) => 0.01,
                (false, false) => 1.0,
                (false, true) => 0.0,
            };
        }
        if !definition.many {
            let is_open =
                self.count(object, feature) == 0 || !definition.is_reference() && !self.store.is_set(object, feature);
            if is_open && self.chance(share) {
                self.add_value(object, feature, false);
            }
            return;
        }
        if self.count(object, feature) > 0 {
            share *= 0.4;
        }
        while self.has_room(object, feature) && self.chance(share) && self.add_value(object, feature, false) {
            share = 0.35;
        }
    }

    /// Whether an optional object may still be made for a slot that would stay empty.
    fn may_overshoot(&self) -> bool {
        self.style.values == Flavour::Varied && self.objects.len() < self.style.size + 4
    }

    /// Gives a slot one more value, or a single-valued attribute another. Whether it did.
    pub(super) fn add_value(&mut self, object: ObjectId, feature: FeatureId, is_required: bool) -> bool {
        if !self.space.may_add(object, feature) {
            return false;
        }
        match self.schema[feature].kind {
            FeatureKind::Attribute => (0..MOST_DRAWS).any(|draw| {
                self.value(object, feature, draw > 0).is_some_and(|value| self.put(object, feature, value))
            }),
            FeatureKind::Link => self.add_link(object, feature, is_required),
            _ => self.add_child(object, feature),
        }
    }

    fn add_link(&mut self, object: ObjectId, link: FeatureId, is_required: bool) -> bool {
        let (Some(shape), Some(class)) = (self.shape(object), self.schema[link].class()) else { return false };
        let (home, is_varied) = (self.store.home(object), self.style.values == Flavour::Varied);
        let built_in = shape.built_in(&self.store, link).filter(|&target| self.may_link(object, link, target));
        let built_in = self.one_of(&built_in.collect::<Vec<_>>());
        let mut target = built_in.filter(|_| self.chance(0.4));
        let wants_a_new_one = is_varied && self.is_small() && self.chance(0.2) && !shape.targets(link).is_empty();
        if target.is_none() && !wants_a_new_one {
            let may_loop = is_varied && self.chance(0.2);
            let is_fit = |draft: &Self, target| (may_loop || target != object) && draft.may_link(object, link, target);
            target = self.pick(home, class, is_fit).or(built_in);
        }
        let fits_itself = self.store.is_kind_of(object, class) && self.may_link(object, link, object);
        if target.is_none() && is_required && fits_itself && (!self.is_small() || self.chance(0.2)) {
            target = Some(object);
        }
        if target.is_none() && (is_required || self.may_overshoot()) {
            let made = self.target_class(object, link).map(|class| self.add_object(class, home));
            target = made.filter(|&target| self.may_link(object, link, target));
        }
        target.is_some_and(|target| self.put(object, link, target.into()))
    }

    /// One of some features, mostly one that the code reads.
    pub(super) fn favourite(&mut self, features: &[FeatureId]) -> Option<FeatureId> {
        let hints = self.hints;
        let read = (0..6).find_map(|_| self.one_of(features).filter(|&feature| hints.is_read(feature)));
        read.filter(|_| self.chance(0.9)).or_else(|| self.one_of(features))
    }
}
