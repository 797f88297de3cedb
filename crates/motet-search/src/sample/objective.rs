//! Building an input for an objective of an adequacy criterion.

use motet_model::{ClassId, FeatureId, FeatureKind, ObjectId, Store};
use rand::Rng;

use super::aimed::PLAIN;
use super::{Draft, Random, Sampler, held, random, repair};
use crate::Placement;
use crate::cover::{State, Wanted, bases, bearer};

impl Sampler<'_> {
    /// One attempt to complete a sketch, and add objects to it. The result is valid, but repairing it may have undone
    /// what was wanted.
    pub(crate) fn with_wanted(
        &self,
        sketch: &Store,
        wanted: &[&Wanted],
        placement: Placement,
        random: Random,
    ) -> Option<Store> {
        let mut draft = Draft::new(self, sketch.clone(), placement, PLAIN, random);
        // Constraints ask for optional values far more often than they forbid them, and shrinking drops the rest.
        draft.style.attributes = if draft.random.random_bool(0.25) { 1.0 } else { 0.0 };
        for object in draft.objects.clone().into_iter().filter(|&object| sketch.class(object).is_abstract) {
            let class = draft.one_class_of(draft.shape(object)?.subclasses(sketch.class_of(object)))?;
            draft.replace_class(object, class).then_some(())?;
        }
        draft.mend();
        let slots = wanted.iter().map(|wanted| draft.add_wanted(wanted)).collect::<Option<Vec<_>>>()?;
        draft.settle().then_some(())?;
        let links = draft.random.random_bool(0.5);
        for object in draft.objects.clone() {
            let is_open = |feature: &FeatureId| !slots.contains(&Some((object, *feature)));
            for feature in draft.features(object).iter().copied().filter(is_open) {
                draft.fill_single(object, feature, links);
            }
        }
        Some(draft.repaired(repair::THOROUGH / 3)?.store)
    }

    /// A valid input in which the objects that are there have been made as wanted, as far as they can be.
    pub(crate) fn with_switches(
        &self,
        input: &Store,
        switches: &[&Wanted],
        placement: Placement,
        random: Random,
    ) -> Option<Store> {
        let mut draft = Draft::new(self, input.clone(), placement, PLAIN, random);
        for switch in switches {
            draft.apply_stereotype(switch);
            let Some((feature, state)) = &switch.slot else { continue };
            for object in switch.construct.objects_in(self.space, &draft.store).collect::<Vec<_>>() {
                bearer(&draft.store, object, *feature)
                    .and_then(|object| draft.bring_into(switch, object, *feature, state));
            }
        }
        Some(draft.repaired(repair::THOROUGH / 3)?.store)
    }

    /// An input that lacks an object, its contents and the links to them. It need not be valid.
    pub(crate) fn without(&self, input: &Store, object: ObjectId) -> Option<Store> {
        let mut draft = Draft::new(self, input.clone(), Placement::Loose, PLAIN, random(0, 0));
        draft.discard(object).then_some(())?;
        draft.sweep();
        Some(draft.store)
    }
}

impl Draft<'_> {
    /// Adds an object, and gives the slot that was asked for. `None` if that could not be done.
    fn add_wanted(&mut self, wanted: &Wanted) -> Option<Option<(ObjectId, FeatureId)>> {
        let free = &self.space.inputs[wanted.construct.input];
        let class = self.class_for(wanted, wanted.construct.class)?;
        let object = self.add_object(class, free.resource);
        if let Some(base) = self.one_of(bases(self.schema, class)) {
            let shared = self.pick(free.resource, self.schema[base].class()?, |_, _| true).filter(|_| self.chance(0.5));
            let element = shared.or_else(|| self.new_target(object, base))?;
            self.put(object, base, element.into());
        }
        let Some((feature, state)) = &wanted.slot else { return Some(None) };
        let object = bearer(&self.store, object, *feature)?;
        self.bring_into(wanted, object, *feature, state).map(|()| Some((object, *feature)))
    }

    /// Gives a stereotype to each element that can have it. A class is left alone.
    fn apply_stereotype(&mut self, Wanted { construct, .. }: &Wanted) {
        for &base in bases(self.schema, construct.class) {
            let applications = construct.objects_in(self.space, &self.store);
            let done: Vec<_> = applications.filter_map(|application| self.store.base_of(application)).collect();
            let fits = |element: &ObjectId| !done.contains(element) && self.store.fits(base, &(*element).into());
            for element in self.objects.iter().copied().filter(fits).collect::<Vec<_>>() {
                let application = self.add_object(construct.class, self.store.home(element));
                self.put(application, base, element.into());
            }
        }
    }

    fn bring_into(&mut self, wanted: &Wanted, object: ObjectId, feature: FeatureId, state: &State) -> Option<()> {
        let free = &self.space.inputs[wanted.construct.input];
        let is_done = match state {
            State::Count(count) => self.bring_to(object, feature, *count),
            State::Set | State::Distinct | State::Spaced => self.bring_to(object, feature, 1),
            State::Value(value) => self.offer(object, feature, value.clone()),
            State::Target(class) => {
                let class = self.class_for(wanted, *class)?;
                let target = match self.is_containment(feature) {
                    true => self.create(class, free.resource),
                    false => self.add_object(class, free.resource),
                };
                self.offer(object, feature, target.into())
            }
        };
        is_done.then_some(())
    }

    fn class_for(&mut self, wanted: &Wanted, class: ClassId) -> Option<ClassId> {
        let shape = &self.space.inputs[wanted.construct.input].shape;
        match self.schema[class].is_abstract {
            true => self.one_class_of(shape.subclasses(class)),
            false => shape.kind(class).map(|_| class),
        }
    }

    fn new_target(&mut self, object: ObjectId, link: FeatureId) -> Option<ObjectId> {
        let class = self.target_class(object, link)?;
        Some(self.add_object(class, self.store.home(object)))
    }

    /// Links get new objects, since constraints tend to forbid cycles and sharing.
    fn bring_to(&mut self, object: ObjectId, feature: FeatureId, count: usize) -> bool {
        while self.schema[feature].kind == FeatureKind::Link && held(&self.store, object, feature) < count {
            if !self.new_target(object, feature).is_some_and(|target| self.offer(object, feature, target.into())) {
                break;
            }
        }
        self.resize(object, feature, count)
    }

    /// Gives an object the name that it lacks, or with `links` a link that the code reads.
    fn fill_single(&mut self, object: ObjectId, feature: FeatureId, links: bool) {
        let definition = &self.schema[feature];
        let is_due = match definition.kind {
            FeatureKind::Attribute => definition.name == "name",
            kind => links && kind == FeatureKind::Link && self.hints.is_read(feature),
        };
        if is_due && !definition.many && held(&self.store, object, feature) == 0 {
            self.add_value(object, feature, false);
        }
    }
}
