//! Whether a model is valid.

use motet_base::{Limits, Name, Severity, Span};
use motet_engine::{Breach, Capture, Host, Machine};
use motet_ir::{ExprKind, Model, Outcome, Unit, Value};
use motet_model::validate::{Derived, Rule, Violation, validate};
use motet_model::{Datum, FeatureId, ObjectId, Store};

use super::{Placement, Space};

/// All that is wrong with a model: its structure, then the invariants of `constraints`, which print to `host`.
pub fn violations(
    store: &mut Store,
    model: Model,
    definitions: &Unit,
    constraints: &[Unit],
    limits: Limits,
    host: &mut dyn Host,
) -> Outcome<Vec<Violation>> {
    let models = [model];
    let machine = Machine::new(store, &models, host, limits).with_definitions(definitions);
    let mut violations = validate(&mut Deriving(machine), model.resource);
    for unit in constraints {
        let mut machine = Machine::new(store, &models, host, limits).with_definitions(definitions);
        let breaches = machine.check(unit, model.resource)?;
        violations.extend(breaches.into_iter().map(|breach| violation(store, breach)));
    }
    Ok(violations)
}

/// The greatest constant that ends a range, as in `Sequence{1..1000000}`.
pub(super) fn longest_range(unit: &Unit) -> u64 {
    let mut longest = 0;
    for function in &unit.functions {
        function.body.walk(&mut |expr| {
            if matches!(&expr.kind, ExprKind::Op { op, .. } if matches!(op.short_name(), ".." | "range"))
                && let Some(ExprKind::Constant(end)) = expr.children().last().map(|end| &end.kind)
            {
                longest = longest.max(Value::from(end.clone()).as_f64().unwrap_or_default() as u64);
            }
        });
    }
    longest
}

impl Space {
    /// Why an input is not in the space: the errors in its free models, then the assumptions that it does not meet.
    pub fn violations(&self, input: &mut Store) -> Outcome<Vec<Violation>> {
        self.violations_within(input, self.limits.for_objects(input.objects().len()))
    }

    pub fn is_valid(&self, input: &mut Store) -> bool {
        let limits = self.limits_for(input);
        self.violations_within(input, limits).is_ok_and(|violations| violations.is_empty())
    }

    /// Whether an input is valid, and has no loose object unless it may.
    pub(crate) fn admits(&self, input: &mut Store, placement: Placement) -> bool {
        (placement == Placement::Loose || self.placement_of(input) == Placement::Rooted) && self.is_valid(input)
    }

    /// Limits that a run on an input of this size is unlikely to need, so that one which does not end costs little.
    pub fn limits_for(&self, input: &Store) -> Limits {
        let (size, most) = (input.objects().len() as u64, self.limits);
        let ranges = self.longest_range.saturating_mul(4 * size.max(1));
        let largest = self.longest_range.saturating_add(100_000 + 1_000 * size);
        Limits {
            call_depth: most.call_depth.min(120 + 4 * size),
            steps: most.steps.min((20 * size).saturating_mul(size).saturating_add(100_000).saturating_add(ranges)),
            value_size: most.value_size.min(largest),
            collection_size: most.collection_size.min(largest),
            ..most
        }
    }

    pub(crate) fn violations_within(&self, input: &mut Store, limits: Limits) -> Outcome<Vec<Violation>> {
        let (mut found, mut host) = (Vec::new(), Capture::default());
        for free in &self.inputs {
            found.extend(violations(input, free.as_model(), &self.definitions, &free.constraints, limits, &mut host)?);
            for (object, feature, fault) in
                if free.shape.is_uml { input.uml_misfits(free.resource) } else { Vec::new() }
            {
                let (message, span) = (format!("{} {fault}", Value::from(object).describe(input)), input.span(object));
                found.push(Violation {
                    object: Some(object),
                    rule: Rule::Type,
                    feature,
                    severity: Severity::Error,
                    message,
                    span,
                    rule_span: Span::NONE,
                });
            }
        }
        found.retain(|violation| violation.severity == Severity::Error);
        for (unit, assumption) in &self.assumptions {
            let mut machine = Machine::new(input, &self.models, &mut host, limits).with_definitions(&self.definitions);
            if !machine.call(unit, assumption, []).is_ok_and(|value| value.is_true()) {
                let (name, span) = (Name::new("assume"), assumption.span);
                found.push(violation(
                    input,
                    Breach { object: None, name, span, severity: Severity::Error, message: None },
                ));
            }
        }
        Ok(found)
    }
}

fn violation(store: &Store, breach: Breach) -> Violation {
    let subject = breach.object.map_or("the model".into(), |object| Value::from(object).describe(store));
    let why = breach.message.map(|message| format!(": {message}")).unwrap_or_default();
    Violation {
        object: breach.object,
        rule: Rule::Invariant(breach.name),
        feature: None,
        severity: breach.severity,
        message: format!("{subject} breaks `{}`{why}", breach.name),
        span: breach.object.map_or(Span::NONE, |object| store.span(object)),
        rule_span: breach.span,
    }
}

struct Deriving<'a>(Machine<'a>);

impl Derived for Deriving<'_> {
    fn store(&self) -> &Store {
        self.0.store
    }

    /// A derivation that fails gives no value, as Eclipse's `invalid` does.
    fn derive(&mut self, object: ObjectId, feature: FeatureId) -> Option<Vec<Datum>> {
        self.0.derive(object, feature).map(Result::unwrap_or_default)
    }
}
