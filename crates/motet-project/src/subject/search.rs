//! Subjects and metamodels as searches see them.

use motet_base::{Diagnostic, Limits, Result};
use motet_engine::{Capture, Observer};
use motet_ir::{Model, ModelId, ModelRole, Outcome, Unit};
use motet_model::validate::{Rule, Violation};
use motet_model::{ClassId, FeatureId, Schema, Store};
use motet_search::{Flaw, Space};

use super::{Step, Subject};
use crate::{Domain, Project, Run};

/// A subject with the space of its inputs, which a caller may narrow.
pub struct Searchable<'a> {
    pub subject: &'a Subject,
    pub space: Space,
}

impl<'a> Searchable<'a> {
    /// Loads the subject's fixed models.
    pub fn new(project: &Project, subject: &'a Subject, warnings: &mut Vec<Diagnostic>) -> Result<Self> {
        let ((store, models), domain) = (subject.prepare(project, warnings)?, &subject.domain);
        let mut space = Space::new(store, models, domain.definitions.unit().clone(), subject.world.limits);
        for input in subject.inputs() {
            domain.free(&mut space, input, subject.all_models[input.0].metamodel);
        }
        Ok(Searchable { subject, space })
    }
}

impl Domain {
    /// The models of one metamodel, in the setting that [`Domain::setting_of`] gives.
    pub fn space(&self, metamodel: usize, limits: Limits) -> Space {
        let (mut store, name) = (Store::new(self.schema.clone()), self.metamodels[metamodel].name);
        let model = Model { name, role: ModelRole::Source, resource: store.add_resource(&name, None) };
        let mut space = Space::new(store, vec![model], self.definitions.unit().clone(), limits);
        self.free(&mut space, ModelId(0), metamodel);
        space
    }

    /// Lets one of a space's models be any valid model of a metamodel.
    pub fn free(&self, space: &mut Space, model: ModelId, metamodel: usize) {
        space.free(model, &self.metamodels[metamodel], self.constraints(metamodel));
    }
}

/// Whether an entry of an `allow` list excuses a violation: a rule's name, or `Class.feature` for that class and its
/// subclasses.
pub fn excuses(allowed: &str, store: &Store, violation: &Violation) -> bool {
    let class = violation.object.map(|object| store.class_of(object));
    excuses_rule(allowed, store.schema(), violation.rule, class, violation.feature)
}

/// The same for what the solver calls a violation.
pub fn excuses_flaw(allowed: &str, schema: &Schema, flaw: Flaw) -> bool {
    match flaw {
        Flaw::Multiplicity(class, feature) => {
            excuses_rule(allowed, schema, Rule::Multiplicity, Some(class), Some(feature))
        }
        Flaw::DuplicateId(class, feature) => {
            excuses_rule(allowed, schema, Rule::DuplicateId, Some(class), Some(feature))
        }
        Flaw::Invariant(name, _) => excuses_rule(allowed, schema, Rule::Invariant(name), None, None),
    }
}

fn excuses_rule(
    allowed: &str,
    schema: &Schema,
    rule: Rule,
    class: Option<ClassId>,
    feature: Option<FeatureId>,
) -> bool {
    let Some((allowed_class, allowed)) = allowed.split_once('.') else { return rule.name() == allowed };
    let is_meant = |own: ClassId| {
        schema[own].all_supertypes.iter().chain([&own]).any(|&ancestor| schema[ancestor].name == allowed_class)
    };
    feature.map_or(rule.name(), |feature| schema[feature].name.as_str()) == allowed && class.is_some_and(is_meant)
}

impl motet_search::Subject for Searchable<'_> {
    fn space(&self) -> &Space {
        &self.space
    }

    fn steps(&self) -> Vec<motet_search::Step<'_>> {
        self.subject.steps.iter().map(Step::as_searched).collect()
    }

    fn run(
        &self,
        store: &mut Store,
        models: &mut [Model],
        limits: Limits,
        observer: &mut dyn Observer,
    ) -> motet_search::Run {
        let mut run = Run { limits: Some(limits), ..Run::default() };
        let outcome = self.subject.run(store, models, &mut run, Some(observer));
        run.into_searched(outcome)
    }

    fn violations(&self, store: &mut Store, models: &[Model], limits: Limits) -> Outcome<Vec<Violation>> {
        let (Subject { domain, all_models, allow, .. }, mut found) = (self.subject, Vec::new());
        for output in self.subject.outputs() {
            let metamodel = all_models[output.0].metamodel;
            let model = Model { name: domain.metamodels[metamodel].name, role: ModelRole::Source, ..models[output.0] };
            let (definitions, constraints) = (&self.space.definitions, domain.constraints(metamodel));
            found.extend(motet_search::violations(
                store,
                model,
                definitions,
                constraints,
                limits,
                &mut Capture::default(),
            )?);
        }
        found.retain(|violation| !allow.iter().any(|allowed| excuses(&allowed.text, store, violation)));
        Ok(found)
    }

    fn outputs(&self) -> Vec<(ModelId, &[Unit])> {
        let Subject { domain, all_models, .. } = self.subject;
        self.subject.outputs().map(|output| (output, domain.constraints(all_models[output.0].metamodel))).collect()
    }

    fn as_chain(&self) -> Option<&dyn motet_search::Chain> {
        (self.subject.steps.len() > 1).then_some(self)
    }

    fn allows(&self, flaw: Flaw) -> bool {
        self.subject.allow.iter().any(|allowed| excuses_flaw(&allowed.text, &self.subject.domain.schema, flaw))
    }
}

impl Step {
    pub fn as_searched(&self) -> motet_search::Step<'_> {
        motet_search::Step { unit: self.unit(), setting: &self.setting, links: &self.links, refines: self.refines }
    }
}
