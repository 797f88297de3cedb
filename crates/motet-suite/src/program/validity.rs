//! The check that every test makes of its inputs and outputs.

use motet_base::{Result, Severity};
use motet_ir::ModelId;
use motet_model::Store;
use motet_model::validate::{Rule, Violation};
use motet_project::excuses;

use crate::excerpt;
use crate::result::Findings;
use crate::stage::{Scene, Stage};

/// Adds a model's violations to the failures. An output has a list of those that it is `allowed`, and an input none.
pub(super) fn check(
    stage: Stage,
    scene: &mut Scene,
    model: ModelId,
    allowed: Option<&[&str]>,
    findings: &mut Findings,
) -> Result<()> {
    let slot = &stage.setting.models[model.0];
    let violations = match stage.domain.validate(&mut scene.store, scene.models[model.0].resource, slot.metamodel) {
        Ok(violations) => violations,
        Err(fault) => return findings.absorb(fault),
    };
    let store = &scene.store;
    let counts = |violation: &&Violation| {
        let is_allowed = allowed.into_iter().flatten().any(|name| excuses(name, store, violation));
        violation.severity == Severity::Error && !is_allowed
    };
    let failure = |violation: &Violation| {
        let mut failure = violation.diagnostic(stage.world());
        let (role, exception) = match allowed {
            Some(_) => ("output", format!(" {}", allowance(store, violation))),
            None => ("input", String::new()),
        };
        failure.message = format!("the {role} `{}` is invalid: {}", slot.name, failure.message);
        failure.with_help(format!("if that is meant, add `allow invalid {role}{exception}`"))
    };
    findings.failures.extend(excerpt::first_few(violations.iter().filter(counts).map(failure)));
    Ok(())
}

/// What `allow` calls a violation.
pub(crate) fn allowance(store: &Store, violation: &Violation) -> String {
    match (violation.rule, violation.object.zip(violation.feature)) {
        (Rule::Invariant(_), _) | (_, None) => violation.rule.name().into(),
        (_, Some((object, feature))) => format!("{}.{}", store.class(object).name, store.schema()[feature].name),
    }
}
