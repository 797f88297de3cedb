//! Running one step's code on the engine.

use motet_engine::{Machine, Observer};
use motet_ir::{Model, Outcome, Unit, Value};
use motet_model::Store;

use super::{Step, Subject};
use crate::Run;
use crate::host::RunHost;

impl Subject {
    /// Runs a step's unit, or a variant of it whose `main` takes arguments, as the test of one rule or helper does.
    pub fn call(
        &self,
        (step, unit): (&Step, &Unit),
        args: Vec<Value>,
        store: &mut Store,
        models: &mut [Model],
        run: &mut Run,
        observer: Option<&mut dyn Observer>,
    ) -> Outcome {
        let own = step.as_searched().models(models);
        let limits = run.limits.unwrap_or_else(|| self.world.limits.for_objects(store.objects().len()));
        let mut host = RunHost::new(&self.world, &step.setting, &step.templates, self.java.as_deref(), run);
        let mut machine = Machine::new(store, &own, &mut host, limits).with_definitions(self.domain.definitions.unit());
        if let Some(observer) = observer {
            machine = machine.with_observer(observer);
        }
        let outcome = unit.main.map_or(Ok(Value::Null), |main| machine.call(unit, &unit[main], args));
        let steps = machine.steps();
        drop(machine);
        drop(host);
        run.steps += steps;
        outcome
    }
}
