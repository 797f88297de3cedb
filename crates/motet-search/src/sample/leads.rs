//! What a run suggests to change in its input.

use indexmap::IndexSet;
use motet_base::Name;
use motet_engine::Observer;
use motet_ir::{Expr, ExprKind, Value};
use motet_model::{Datum, FeatureId, ObjectId, Store};
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::compared::MOST_ELEMENTS;
use crate::Subject;

pub(crate) type Slot = (ObjectId, FeatureId);

/// The latest come first.
#[derive(Default)]
pub(crate) struct Leads {
    /// The slots of the input that the run read.
    pub(super) reads: Vec<Slot>,
    /// The values that it compared such slots with, and that no object beside theirs has.
    pub(super) wishes: Vec<(Slot, Datum)>,
}

/// A value, and the slot that it was read from.
type Operand = (Value, Option<Slot>);

#[derive(Default)]
struct Watch {
    /// Objects below this index are the input's.
    inputs: usize,
    leads: Leads,
    /// What the expressions under way have evaluated so far, and where those of each begin.
    operands: Vec<Operand>,
    starts: Vec<usize>,
}

impl Leads {
    /// Watches a run, which is slow.
    pub fn of(subject: &dyn Subject, input: &Store) -> Leads {
        let (space, mut watch) = (subject.space(), Watch { inputs: input.objects().len(), ..Watch::default() });
        subject.watch(input, &mut watch);
        let is_free = |slot: &Slot| space.input_at(input.home(slot.0)).is_some() && !input.schema()[slot.1].derived;
        let reads: IndexSet<_, FxBuildHasher> = watch.leads.reads.into_iter().rev().filter(is_free).collect();
        // A program that looks for a child with some value compares each child with it.
        let place = |(object, feature): Slot| (input.containment(object), input.class_of(object), feature);
        let is_plain = |slot: &&Slot| !input.schema()[slot.1].is_reference() && !input.schema()[slot.1].many;
        let held = reads.iter().filter(is_plain).map(|&slot| (place(slot), input.get(slot.0, slot.1)));
        let mut seen: FxHashSet<_> = held.collect();
        let is_open = |(slot, value): &(Slot, Datum)| is_free(slot) && seen.insert((place(*slot), value.clone()));
        let wishes = watch.leads.wishes.into_iter().rev().filter(is_open).collect();
        Leads { reads: reads.into_iter().collect(), wishes }
    }
}

impl Observer for Watch {
    fn wants_values(&self) -> bool {
        true
    }

    fn begin(&mut self, _: &Expr) {
        self.starts.push(self.operands.len());
    }

    fn value(&mut self, store: &Store, expr: &Expr, value: &Value) {
        let start = self.starts.pop().unwrap_or(0);
        let operands = &self.operands[start..];
        let read = navigation(expr).and_then(|(_, name)| {
            let object = operands.first()?.0.as_object().filter(|it| !it.is_meta() && it.index() < self.inputs)?;
            Some((object, store.class(object).feature(name)?))
        });
        self.leads.reads.extend(read);
        let handed_on = match (&expr.kind, operands) {
            (ExprKind::Op { .. } | ExprKind::Dispatch { .. }, [left, right]) if matches!(value, Value::Bool(_)) => {
                wish(store, left, right, &mut self.leads.wishes);
                wish(store, right, left, &mut self.leads.wishes);
                None
            }
            // Each of these gives what it evaluated last.
            (ExprKind::If { .. } | ExprKind::Let { .. } | ExprKind::Call { .. }, [.., last]) => last.1,
            (ExprKind::Dispatch { args, .. }, [.., last]) if operands.len() > args.len() => last.1,
            _ => None,
        };
        self.operands.truncate(start);
        self.operands.push((value.clone(), read.or(handed_on)));
    }

    fn abandon(&mut self, _: bool) {
        self.operands.truncate(self.starts.pop().unwrap_or(0));
    }
}

/// The source and the name, if an expression may read a feature.
pub(super) fn navigation(expr: &Expr) -> Option<(&Expr, Name)> {
    match &expr.kind {
        ExprKind::Property { source, name, .. } => Some((source, *name)),
        ExprKind::Dispatch { overloads, args } if args.len() == 1 => Some((&args[0], overloads.name)),
        _ => None,
    }
}

fn wish(store: &Store, one: &Operand, (other, _): &Operand, wishes: &mut Vec<(Slot, Datum)>) {
    let Some(slot) = one.1 else { return };
    let items = other.items(store);
    let values = items.as_deref().unwrap_or(std::slice::from_ref(other)).iter().take(MOST_ELEMENTS);
    let wanted = values.filter_map(Value::to_datum).filter(|it| !it.is_null() && it.as_object().is_none());
    wishes.extend(wanted.map(|it| (slot, it)));
}
