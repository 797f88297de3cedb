//! One goal and the step that it is to be carried back over.

use std::cell::Cell;
use std::collections::BTreeSet;

use motet_ir::{ModelId, Unit};
use motet_model::{ClassId, Classifier, FeatureId, FeatureKind, Schema};
use motet_search::{Space, Step};

use super::goal::Goal;
use super::graph::Classes;

pub struct Crossing<'a> {
    pub step: Step<'a>,
    pub unit: &'a Unit,
    pub schema: &'a Schema,
    /// Its free models are the step's sources.
    pub space: &'a Space,
    /// Only the chain's own input is known to be valid.
    pub reads_valid_input: bool,
    pub goal: &'a Goal,
    pub observed: BTreeSet<FeatureId>,
    /// The expressions that may still be evaluated.
    pub work: &'a Cell<u64>,
    /// The bound on a graph's size, and so on how often any production is applied.
    pub most_nodes: usize,
}

impl Crossing<'_> {
    pub fn sources(&self) -> impl Iterator<Item = ModelId> {
        self.step.setting.model_ids().filter(|model| self.step.setting.models[model.0].role.is_read())
    }

    /// Whether the goal looks at a feature, from either end.
    pub fn observes(&self, feature: FeatureId) -> bool {
        [feature].into_iter().chain(self.schema[feature].opposite).any(|end| self.observed.contains(&end))
    }

    pub fn has_rule_for(&self, class: ClassId) -> bool {
        let atl = self.unit.rules.atl.rules.iter().filter(|rule| rule.setup.is_some()).flat_map(|rule| &rule.sources);
        let etl = self.unit.rules.etl.all.iter().map(|rule| &rule.source.kind_of);
        atl.map(|source| &source.test).chain(etl).any(|test| test.admits_class(self.schema, class))
    }

    /// The concrete classes of a model that pass a test.
    pub fn classes(&self, model: ModelId, passes: impl Fn(ClassId) -> bool) -> Classes {
        let packages = self.step.setting.metamodel_of(model).all_packages();
        let classifiers = packages.flat_map(|package| &self.schema[package].classifiers);
        let mut classes: Vec<_> = classifiers
            .filter_map(|classifier| if let Classifier::Class(id) = classifier { Some(*id) } else { None })
            .filter(|&class| !self.schema[class].is_abstract && passes(class))
            .collect();
        classes.sort();
        classes.into()
    }

    /// Whether the goal allows no objects of a class in one of the step's models but its own.
    pub fn is_counted(&self, model: ModelId, class: ClassId) -> bool {
        self.goal.closed.contains(&(self.step.links[model.0].0, class))
    }

    /// The containments that could hold an object of one of some classes, each with the classes that have it.
    pub fn holders(&self, model: ModelId, held: &[ClassId]) -> Vec<(FeatureId, Classes)> {
        let (schema, all) = (self.schema, self.classes(model, |_| true));
        let can_hold = |ty: ClassId| held.iter().any(|&class| schema.conforms(class, ty));
        let features = all.iter().flat_map(|&class| &schema[class].containments).copied();
        let features: BTreeSet<_> = features.filter(|&feature| schema[feature].class().is_some_and(can_hold)).collect();
        let owners = |feature: FeatureId| self.classes(model, |class| schema.conforms(class, schema[feature].owner));
        features.into_iter().map(|feature| (feature, owners(feature))).collect()
    }

    /// The classes that an object could lie within at any depth, with only such around it as pass a test.
    pub fn ancestors(&self, model: ModelId, held: &[ClassId], passes: impl Fn(ClassId) -> bool) -> Vec<ClassId> {
        let (mut ancestors, mut latest) = (Vec::new(), held.to_vec());
        while !latest.is_empty() {
            let holders = self.holders(model, &latest);
            let owners: BTreeSet<_> = holders.iter().flat_map(|holder| holder.1.iter().copied()).collect();
            latest = owners.into_iter().filter(|&class| passes(class) && !ancestors.contains(&class)).collect();
            ancestors.extend(&latest);
        }
        ancestors
    }

    pub fn may_be_root(&self, model: ModelId, classes: &[ClassId]) -> bool {
        let input = self.space.inputs.iter().find(|input| input.model == self.step.links[model.0]);
        input.is_some_and(|input| classes.iter().any(|&class| input.may_be_root(class)))
    }

    /// Whether links of a feature in some model could put an object inside itself.
    pub fn may_nest(&self, model: ModelId, feature: FeatureId) -> bool {
        let (schema, definition) = (self.schema, &self.schema[feature]);
        let (parent, child) = match (definition.kind, definition.class()) {
            (FeatureKind::Containment, Some(child)) => (definition.owner, child),
            (FeatureKind::Container, Some(parent)) => (parent, definition.owner),
            _ => return false,
        };
        let parents = self.classes(model, |class| schema.conforms(class, parent));
        self.ancestors(model, &parents, |_| true).iter().chain(&*parents).any(|&class| schema.conforms(class, child))
    }
}
