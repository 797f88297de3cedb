//! What the values of a run show of its code, beyond the branches that it takes.
//!
//! A fault in an expression changes a result only for some values: a wrong attribute must hold something, a wrong
//! `first()` needs a second element, and an operand of `and` must decide alone.

use std::hash::BuildHasher;

use indexmap::IndexSet;
use motet_base::Span;
use motet_engine::Observer;
use motet_ir::{Expr, ExprKind, Function, Value};
use motet_model::{ClassId, Schema, Store};
use rustc_hash::FxBuildHasher;

/// The elements of a collection that tell it from another.
const MOST_ELEMENTS: usize = 8;

/// Something that happened at a place in the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Sight {
    pub span: Span,
    what: What,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum What {
    Runs,
    Is(bool),
    /// It is not null, empty or zero.
    Something,
    Several,
    /// Its value is not that of the operand with this index.
    Changes(u8),
    Operands(bool, bool),
    /// The first of two compared numbers, less the second: -1, 0 or 1.
    Gap(i8),
    /// It tests an object of this class.
    Tests(ClassId),
}

impl Sight {
    pub fn describe(self, schema: &Schema) -> String {
        match self.what {
            What::Runs => "this runs, and the run succeeds".into(),
            What::Is(truth) => format!("this is {truth}"),
            What::Something => "this has a value".into(),
            What::Several => "this has several elements".into(),
            What::Changes(index) => format!("this differs from its operand {}", index + 1),
            What::Operands(left, right) => format!("the operands are {left} and {right}"),
            What::Gap(gap) => format!("the first number less the second is {gap}"),
            What::Tests(class) => format!("this tests a `{}`", schema[class].name),
        }
    }
}

/// What is kept of a value, for the expression that it is an operand of.
#[derive(Clone, Copy)]
struct Outline {
    fingerprint: u64,
    truth: Option<bool>,
    number: Option<f64>,
    class: Option<ClassId>,
}

#[derive(Default)]
pub(super) struct Sights {
    pub seen: IndexSet<Sight, FxBuildHasher>,
    /// For each expression under way, its first two operands.
    operands: Vec<[Option<Outline>; 2]>,
}

fn fingerprint(value: &Value) -> u64 {
    match (value.as_object(), value.as_str(), value.as_f64(), value.as_bool()) {
        (None, None, None, None) => value.is_null().into(),
        (object, text, number, truth) => FxBuildHasher.hash_one((object, text, number.map(f64::to_bits), truth)),
    }
}

impl Sights {
    fn note(&mut self, span: Span, what: What) {
        if !span.is_none() {
            self.seen.insert(Sight { span, what });
        }
    }

    fn note_test(&mut self, span: Span, truth: bool, [left, right]: [Option<Outline>; 2]) {
        self.note(span, What::Is(truth));
        left.and_then(|left| left.class).into_iter().for_each(|class| self.note(span, What::Tests(class)));
        let Some((left, right)) = left.zip(right) else { return };
        if let Some((left, right)) = left.truth.zip(right.truth) {
            self.note(span, What::Operands(left, right));
        }
        let gap = left.number.zip(right.number).map(|(left, right)| left - right);
        if let Some(gap) = gap.filter(|gap| gap.abs() <= 1.0) {
            self.note(span, What::Gap(i8::from(gap > 0.0) - i8::from(gap < 0.0)));
        }
    }
}

impl Observer for Sights {
    fn wants_values(&self) -> bool {
        true
    }

    fn enter(&mut self, function: &Function, _: &[Value]) {
        self.note(function.span, What::Runs);
    }

    fn begin(&mut self, _: &Expr) {
        self.operands.push([None; 2]);
    }

    fn abandon(&mut self, _: bool) {
        self.operands.pop();
    }

    fn value(&mut self, store: &Store, expr: &Expr, value: &Value) {
        let operands = self.operands.pop().unwrap_or_default();
        let elements: Option<Vec<_>> =
            value.items(store).map(|items| items.iter().take(MOST_ELEMENTS).map(fingerprint).collect());
        let own = Outline {
            fingerprint: elements.as_ref().map_or_else(|| fingerprint(value), |it| FxBuildHasher.hash_one(it)),
            truth: value.as_bool(),
            number: value.as_f64(),
            class: value.as_object().map(|object| store.class_of(object)),
        };
        if let Some(free) = self.operands.last_mut().and_then(|outer| outer.iter_mut().find(|it| it.is_none())) {
            *free = Some(own);
        }
        if matches!(expr.kind, ExprKind::Constant(_) | ExprKind::Symbol(_) | ExprKind::Type(_)) {
            return;
        }
        if let Some(truth) = own.truth {
            return self.note_test(expr.span, truth, operands);
        }
        let is_nothing = value.is_null() || value.as_str() == Some("") || own.number == Some(0.0);
        if is_nothing || matches!(value, Value::Invalid(_)) || elements.as_ref().is_some_and(Vec::is_empty) {
            return;
        }
        self.note(expr.span, What::Something);
        if elements.is_some_and(|elements| elements.windows(2).any(|pair| pair[0] != pair[1])) {
            self.note(expr.span, What::Several);
        }
        for (index, operand) in (0..).zip(operands) {
            if operand.is_some_and(|operand| operand.fingerprint != own.fingerprint) {
                self.note(expr.span, What::Changes(index));
            }
        }
    }
}
