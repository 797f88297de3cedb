//! A universe of few classes, for a metamodel of very many.
//!
//! It has atoms only of the classes that are named or asked for by themselves. One cheap subclass stands in for an
//! abstract class, and one cheap container for all that a class could have. So it finds most witnesses quickly, and
//! says nothing about what it does not find.

use std::sync::Arc;

use motet_model::{ClassId, ClassSet, FeatureId, FeatureKind, ObjectId, ecore};

use super::Universe;
use super::links::is_stored;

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
}

impl Universe {
    /// Narrows an input before anything is asked of it. It starts with the classes that are `named`.
    pub fn narrow(&mut self, input: usize, cheapest: Arc<Cheapest>, named: &[ClassId]) {
        self.gap = Some("only some of the classes were tried".into());
        self.narrowings.insert(input, Narrowing { cheapest, classes: named.iter().copied().collect() });
    }

    /// The classes that a narrow input has come to have.
    pub fn narrowed_to(&self, input: usize) -> Vec<ClassId> {
        self.narrowings.get(&input).map(|narrowing| narrowing.classes.iter().collect()).unwrap_or_default()
    }

    /// The classes whose atoms are the instances of a class.
    pub(super) fn classes_for(&mut self, input: usize, class: ClassId, exact: bool) -> Vec<ClassId> {
        let schema = self.store.schema();
        let fits = |&other: &ClassId| other == class || !exact && schema.conforms(other, class);
        let mut classes: Vec<_> = self.inputs[input].classes.iter().copied().filter(fits).collect();
        if let Some(Narrowing { cheapest, classes: chosen }) = self.narrowings.get_mut(&input) {
            let is_its_own = !schema[class].is_abstract && class != ecore::OBJECT;
            if is_its_own || !classes.iter().any(|&other| chosen.contains(other)) {
                cheapest.subclass[class.index()].into_iter().for_each(|other| _ = chosen.insert(other));
            }
            classes.retain(|&other| chosen.contains(other));
        }
        classes
    }

    /// Lets an atom of a narrow input be in its cheapest container, or in any that has atoms anyway. Whether the input is
    /// narrow.
    pub(super) fn offer_narrow_parents(&mut self, child: ObjectId) -> bool {
        let (schema, input, class) =
            (self.store.schema().clone(), self.atoms[&child].input, self.store.class_of(child));
        let Some(narrowing) = self.narrowings.get_mut(&input) else { return false };
        narrowing.cheapest.container[class.index()].into_iter().for_each(|other| _ = narrowing.classes.insert(other));
        let holds = |&&feature: &&FeatureId| {
            schema[feature].kind == FeatureKind::Containment
                && schema[feature].class().is_some_and(|held| schema.conforms(class, held))
                && is_stored(&schema, feature)
        };
        for container in self.narrowed_to(input) {
            for &feature in schema[container].containments.iter().filter(holds) {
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
