//! Giving attributes one value each, so that an operation which has no term can be run.

use motet_ir::library::{atl, ocl};
use motet_ir::{Collection, Op, Value};
use motet_model::Datum;

use super::{Flow, Mode, Run, Stop, Symbolic, symbolic};
use crate::backward::term::{Slot, Sort, Term};

impl Run<'_> {
    /// An operation's arguments without unknown data.
    pub(super) fn all_pinned(&mut self, op: &Op, args: &[Value]) -> Flow<Vec<Value>> {
        args.iter().map(|arg| self.pinned(op, arg)).collect()
    }

    fn pinned(&mut self, op: &Op, value: &Value) -> Flow {
        self.spend(1)?;
        match (value, symbolic(value)) {
            _ if !self.holds_data(value) => Ok(value.clone()),
            (_, Some(Symbolic::Data(term))) => {
                let datum = self.pin(term)?;
                Ok(match op.name.split("::").next() {
                    Some("atl" | "emftvm") => (atl::READING.convert)(self.schema, datum),
                    Some("ocl") => (ocl::model::READING.convert)(self.schema, datum),
                    _ => datum.into(),
                })
            }
            (Value::Collection(all), _) => {
                let items = motet_base::deeper(|| self.all_pinned(op, &all.items()))?;
                Ok(Collection::new(all.kind, all.equality, items).into())
            }
            _ => Err(Stop::Beyond(format!("`{}`", op.short_name()))),
        }
    }

    /// The value of a term, once each of its attributes is required to have the guiding model's value or a plain one.
    pub(super) fn pin(&mut self, term: &Term) -> Flow<Datum> {
        if !self.is_whole() {
            return Err(Stop::Open(None));
        }
        let mut slots = Vec::new();
        term.walk(&mut |part| slots.extend(if let Term::Attribute(slot) = part { Some(*slot) } else { None }));
        for slot in slots {
            if !self.graph.values.contains_key(&slot) {
                self.require(&Term::Attribute(slot).equals(Term::Constant(self.one_value(slot))))?;
            }
        }
        self.graph.simplified(term).constant().cloned().ok_or(Stop::Failed)
    }

    fn one_value(&self, (node, feature): Slot) -> Datum {
        match (self.mode, Sort::of(self.schema, feature)) {
            (Mode::Guided(store, objects), _) => store.get(objects[node], feature),
            (_, Sort::Text) => "a".into(),
            (_, Sort::Int) => 1.into(),
            (_, Sort::Real) => 1.0.into(),
            _ => self.schema[feature].default.clone(),
        }
    }
}
