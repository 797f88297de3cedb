//! A universe of few classes, for a metamodel of very many.
//!
//! It has atoms only of the classes that are named or asked for by themselves. One cheap subclass stands in for an
//! abstract class, and one cheap container for all that a class could have. So it finds most witnesses quickly, and
//! says nothing about what it does not find.

use std::sync::Arc;

use motet_model::{ClassId, ClassSet, FeatureId, ObjectId, Schema, ecore};

use super::Universe;
use super::links::can_hold;

/// The classes that cost the fewest objects, by the index of a class.
#[derive(Debug, Default)]
pub struct Cheapest {
    /// The class itself, or one that conforms to it.
    pub subclass: Vec<Option<ClassId>>,
    /// A class that can hold it and is nearer to a root.
    pub container: Vec<Option<ClassId>>,
}

pub(super) struct Narrowing {
    cheapest: Arc<Cheapest>,
    classes: ClassSet,
    /// It has taken a class since it began, of which what was encoded before knows nothing.
    has_widened: bool,
}

impl Narrowing {
    /// Takes a class if it is concrete, or else one for it if there is none yet, with all that their objects need.
    fn take(&mut self, schema: &Schema, class: ClassId) {
        let is_its_own = !schema[class].is_abstract && class != ecore::OBJECT;
        let is_wanted = is_its_own || !schema.subclasses(class).any(|other| self.classes.contains(other));
        let Some(class) =
            self.cheapest.subclass[class.index()].filter(|&class| is_wanted && self.classes.insert(class))
        else {
            return;
        };
        self.has_widened = true;
        let required = schema[class].features.iter().filter(|&&feature| schema[feature].lower > 0);
        // A class may take only some of the values of a feature that it inherits.
        let taken = |&feature: &FeatureId| {
            let ty = schema[feature].class()?;
            std::iter::once(ty).chain(schema.subclasses(ty)).find(|&other| schema.admits(class, feature, other))
        };
        for needed in self.cheapest.container[class.index()].into_iter().chain(required.filter_map(taken)) {
            self.take(schema, needed);
        }
    }
}

impl Universe {
    /// Narrows an input before anything is asked of it. It starts with the classes that are `named`.
    pub fn narrow(&mut self, input: usize, cheapest: Arc<Cheapest>, named: &[ClassId]) {
        self.gap = Some("only some of the classes were tried".into());
        let mut narrowing = Narrowing { cheapest, classes: ClassSet::default(), has_widened: false };
        named.iter().for_each(|&class| narrowing.take(self.store.schema(), class));
        self.narrowings.insert(input, Narrowing { has_widened: false, ..narrowing });
    }

    pub fn is_narrow(&self) -> bool {
        !self.narrowings.is_empty()
    }

    /// Whether a narrow input took a class after it began, so that beginning with that class may find more.
    pub fn has_widened(&self) -> bool {
        self.narrowings.values().any(|narrowing| narrowing.has_widened)
    }

    /// The classes that a narrow input has come to have.
    pub fn narrowed_to(&self, input: usize) -> Vec<ClassId> {
        self.narrowings.get(&input).map(|narrowing| narrowing.classes.iter().collect()).unwrap_or_default()
    }

    /// The classes whose atoms are the instances of a class.
    pub(super) fn classes_for(&mut self, input: usize, class: ClassId, exact: bool) -> Vec<ClassId> {
        let schema = self.store.schema();
        let fits = |&other: &ClassId| other == class || !exact && schema.conforms(other, class);
        match self.narrowings.get_mut(&input) {
            Some(narrowing) => {
                narrowing.take(schema, class);
                narrowing.classes.iter().filter(fits).collect()
            }
            None => self.inputs[input].classes.iter().copied().filter(fits).collect(),
        }
    }

    /// Lets an atom of a narrow input be in any container of its classes. Whether the input is narrow.
    pub(super) fn offer_narrow_parents(&mut self, child: ObjectId) -> bool {
        let (schema, input, class) =
            (self.store.schema().clone(), self.atoms[&child].input, self.store.class_of(child));
        if !self.narrowings.contains_key(&input) {
            return false;
        }

        for container in self.narrowed_to(input) {
            for &feature in schema[container].containments.iter().filter(|&&it| can_hold(&schema, it, class)) {
                let definition = &schema[feature];
                let is_free = definition.upper.is_none() && definition.lower == 0 && !definition.is_tied();
                for (_, owner) in self.instances(input, container, true) {
                    // A whole row would bring in a class for its own sake, and an earlier one lacks this atom.
                    if is_free { _ = self.link(owner, feature, child) } else { _ = self.row(owner, feature) }
                }
            }
        }
        true
    }
}
