//! Checking invariants.

use ecow::EcoString;
use motet_base::{Name, Severity, Span};
use motet_ir::{Context, Fault, Invariant, Outcome, Unit, Value};
use motet_model::{ObjectId, ResourceId};
use rustc_hash::FxHashMap;

use crate::Machine;

/// An invariant that an object breaks.
#[derive(Clone, Debug)]
pub struct Breach {
    /// `None` for an invariant outside any context.
    pub object: Option<ObjectId>,
    pub name: Name,
    /// Where the invariant is written.
    pub span: Span,
    pub severity: Severity,
    /// The invariant's own message, or why it could not be evaluated.
    pub message: Option<EcoString>,
}

#[derive(Default)]
pub(crate) struct Checks {
    breaches: Vec<Breach>,
    /// The invariants that another asked for, so that each is checked and reported once.
    asked: FxHashMap<(*const Invariant, Option<ObjectId>), bool>,
}

impl Machine<'_> {
    /// Checks a unit's invariants on the objects of a resource: context by context, then object by object.
    pub fn check(&mut self, unit: &Unit, resource: ResourceId) -> Outcome<Vec<Breach>> {
        self.checks = Checks::default();
        unit.constraints.before.iter().try_for_each(|&block| self.call(unit, &unit[block], []).map(drop))?;
        // One walk serves all contexts, unless a check changes the model.
        let (mut objects, mut listed_at) = (Vec::new(), None);
        for context in &unit.constraints.contexts {
            let version = self.store.version(resource);
            if listed_at.replace(version) != Some(version) {
                objects = self.store.descendants_of(resource).collect();
            }
            let instances =
                |class| objects.iter().filter(|&&it| self.store.is_kind_of(it, class)).map(|&it| it.into()).collect();
            let subjects: Vec<Value> = context.class.map_or_else(|| vec![Value::Null], instances);
            for subject in &subjects {
                if self.applies(unit, context, subject)? {
                    for invariant in context.invariants.iter().filter(|invariant| !invariant.lazy) {
                        self.holds(unit, invariant, subject)?;
                    }
                }
            }
        }
        unit.constraints.after.iter().try_for_each(|&block| self.call(unit, &unit[block], []).map(drop))?;
        Ok(std::mem::take(&mut self.checks.breaches))
    }

    fn applies(&mut self, unit: &Unit, context: &Context, subject: &Value) -> Outcome<bool> {
        context.guard.map_or(Ok(true), |guard| Ok(self.call(unit, &unit[guard], [subject.clone()])?.is_true()))
    }

    fn holds(&mut self, unit: &Unit, invariant: &Invariant, subject: &Value) -> Outcome<bool> {
        let object = subject.as_object();
        if let Some(&known) = self.checks.asked.get(&(invariant as *const _, object)) {
            return Ok(known);
        }
        let message = match self.call(unit, &unit[invariant.check], [subject.clone()])? {
            Value::Bool(true) => return Ok(true),
            Value::Null => return Ok(false),
            Value::Str(message) => Some(message),
            Value::Invalid(fault) => Some(format!("it is invalid, because {}", fault.diagnostic.message).into()),
            _ => None,
        };
        let Invariant { name, span, severity, .. } = *invariant;
        self.checks.breaches.push(Breach { object, name, span, severity, message });
        self.checks.asked.insert((invariant, object), false);
        Ok(false)
    }

    pub(crate) fn satisfies(&mut self, unit: &Unit, subject: &Value, name: &str) -> Outcome<bool> {
        let Some(object) = subject.as_object() else { return Ok(false) };
        for context in &unit.constraints.contexts {
            if context.class.is_none_or(|class| self.store.is_kind_of(object, class))
                && let Some(invariant) = context.invariants.iter().find(|invariant| invariant.name == name)
            {
                let subject = if context.class.is_some() { subject } else { &Value::Null };
                let holds = self.applies(unit, context, subject)? && self.holds(unit, invariant, subject)?;
                self.checks.asked.insert((invariant, subject.as_object()), holds);
                return Ok(holds);
            }
        }
        Err(Fault::error(format!("no constraint named `{name}` applies to {}", subject.describe(self.store))))
    }
}
