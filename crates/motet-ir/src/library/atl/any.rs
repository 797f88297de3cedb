//! The operators, and the operations that every value has.

use std::cmp::Ordering;
use std::rc::Rc;

use ecow::EcoString;
use motet_base::{Diagnostic, Span};
use motet_model::Store;

use super::arguments::{ANY, STR, elements, from_datum, kind_of, needs, sequence, text, truth};
use super::collection::difference;
use super::missing::no_operation;
use super::show::{Style, debug, to_string};
use crate::library::java;
use crate::{CollectionKind, Equality, Gist, Kinds, Op, Outcome, Runtime, Value};

/// What Java's `toString` makes of EMFVM's undefined value. The address after the `@` differs in each of Eclipse's runs.
const UNDEFINED_IN_JAVA: &str = "org.eclipse.m2m.atl.engine.emfvm.lib.OclUndefined@0";

/// The values whose text needs no model.
const PRIMITIVE: Kinds = Kinds::NUMBER.union(STR).union(Kinds::BOOL).union(Kinds::SYMBOL).union(Kinds::NULL);

pub const OPERATIONS: &[Op] = &[
    Op::pure("atl::oclIsUndefined", &[ANY], |_, a| Ok(a[0].is_null().into())).with_gist(Gist::IsNull),
    Op::pure("atl::toString", &[PRIMITIVE], |runtime, a| Ok(to_string(runtime, &a[0], Style::Emfvm)?.into())),
    Op::reads("atl::toString", &[ANY], |runtime, a| Ok(to_string(runtime, &a[0], Style::Emfvm)?.into())),
    Op::changes("atl::debug", &[ANY, ANY], |runtime, a| {
        let label = java::to_string(runtime.store(), &a[1]);
        debug(runtime, &a[0], Some(&label), Style::Emfvm)
    }),
];

pub static PLUS: Op = Op::pure("atl::plus", &[ANY, ANY], plus);

/// A Boolean's operator looks at its second operand only if the first does not decide, though both are evaluated.
pub const OPERATORS: &[Op] = &[
    Op::pure("atl::plus", &[ANY, ANY], plus),
    Op::pure("atl::minus", &[ANY, ANY], |runtime, a| match kind_of(&a[0]) {
        Some(CollectionKind::Set) => difference(runtime, a),
        _ => arithmetic(runtime, "-", a, i32::wrapping_sub, |a, b| a - b),
    }),
    Op::pure("atl::times", &[ANY, ANY], |runtime, a| arithmetic(runtime, "*", a, i32::wrapping_mul, |a, b| a * b)),
    Op::pure("atl::divide", &[ANY, ANY], |runtime, a| reals(runtime, "/", a).map(|(a, b)| (a / b).into())),
    Op::pure("atl::negate", &[ANY], |_, _| {
        Err(Diagnostic::plain("EMFVM can negate only a literal number").with_help("write `0 - x` for `-x`").into())
    }),
    Op::pure("atl::equal", &[ANY, ANY], |runtime, a| match a[0] {
        Value::Int(_) | Value::Float(_) | Value::Double(_) => reals(runtime, "=", a).map(|(a, b)| (a == b).into()),
        _ => Ok(equal(runtime.store(), &a[0], &a[1]).into()),
    }),
    Op::pure("atl::notEqual", &[ANY, ANY], |runtime, a| Ok((!equal(runtime.store(), &a[0], &a[1])).into())),
    Op::pure("atl::less", &[ANY, ANY], |runtime, a| compare(runtime, "<", a, Ordering::is_lt)),
    Op::pure("atl::lessOrEqual", &[ANY, ANY], |runtime, a| compare(runtime, "<=", a, Ordering::is_le)),
    Op::pure("atl::greater", &[ANY, ANY], |runtime, a| compare(runtime, ">", a, Ordering::is_gt)),
    Op::pure("atl::greaterOrEqual", &[ANY, ANY], |runtime, a| compare(runtime, ">=", a, Ordering::is_ge)),
    Op::pure("atl::not", &[ANY], |runtime, a| Ok((!truth(runtime.store(), "not", &a[0])?).into())).with_gist(Gist::Not),
    Op::pure("atl::and", &[ANY, ANY], |runtime, a| {
        Ok((truth(runtime.store(), "and", &a[0])? && truth(runtime.store(), "and", &a[1])?).into())
    }),
    Op::pure("atl::or", &[ANY, ANY], |runtime, a| {
        Ok((truth(runtime.store(), "or", &a[0])? || truth(runtime.store(), "or", &a[1])?).into())
    }),
    Op::pure("atl::xor", &[ANY, ANY], |runtime, a| {
        Ok((truth(runtime.store(), "xor", &a[0])? != truth(runtime.store(), "xor", &a[1])?).into())
    }),
    Op::pure("atl::implies", &[ANY, ANY], |runtime, a| {
        Ok((!truth(runtime.store(), "implies", &a[0])? || truth(runtime.store(), "implies", &a[1])?).into())
    }),
];

pub fn plus(runtime: &mut dyn Runtime, a: &[Value]) -> Outcome {
    match (&a[0], &a[1]) {
        (Value::Str(left), Value::Str(right)) => Ok(joined(left, right)),
        (Value::Str(left), Value::Null) => {
            runtime.suspect(Span::NONE, &|_| "an undefined value is joined to a string".into());
            Ok(joined(left, UNDEFINED_IN_JAVA))
        }
        (Value::Str(left), Value::Symbol(literal)) => Ok(joined(left, literal)),
        (Value::Str(left), right) => Ok(joined(left, &java::to_string(runtime.store(), right))),
        _ => arithmetic(runtime, "+", a, i32::wrapping_add, |a, b| a + b),
    }
}

pub fn joined(left: &str, right: &str) -> Value {
    let mut text = EcoString::with_capacity(left.len() + right.len());
    text.push_str(left);
    text.push_str(right);
    text.into()
}

pub fn arithmetic(
    runtime: &mut dyn Runtime,
    sign: &str,
    a: &[Value],
    on_integers: fn(i32, i32) -> i32,
    on_reals: fn(f64, f64) -> f64,
) -> Outcome {
    match (&a[0], &a[1]) {
        (Value::Int(left), Value::Int(right)) => Ok(on_integers(*left, *right).into()),
        _ => reals(runtime, sign, a).map(|(left, right)| on_reals(left, right).into()),
    }
}

fn reals(runtime: &mut dyn Runtime, sign: &str, a: &[Value]) -> Outcome<(f64, f64)> {
    let has_arithmetic = matches!(a[0], Value::Int(_) | Value::Float(_) | Value::Double(_));
    let left = a[0].as_f64().filter(|_| has_arithmetic).ok_or_else(|| no_operation(runtime, sign, a))?;
    Ok((left, a[1].as_f64().ok_or_else(|| needs(runtime.store(), sign, "a number after it", &a[1]))?))
}

pub fn compare(runtime: &mut dyn Runtime, sign: &str, a: &[Value], holds: fn(Ordering) -> bool) -> Outcome {
    let order = match (&a[0], &a[1]) {
        (Value::Str(left), Value::Str(_)) => Some(java::utf16::compare(left, text(&a[1])).cmp(&0)),
        (Value::Str(_), other) => return Err(needs(runtime.store(), sign, "a String after it", other)),
        _ => reals(runtime, sign, a).map(|(left, right)| left.partial_cmp(&right))?,
    };
    Ok(order.is_some_and(holds).into())
}

/// Java's `equals`. EMFVM's bags have none of their own.
fn equal(store: &Store, left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Collection(left), Value::Collection(right)) if left.kind == CollectionKind::Bag => {
            Rc::ptr_eq(left, right)
        }
        _ => same(store, left, right),
    }
}

/// Java's `equals`, also between ATL's own values and those that Java's methods give.
pub fn same(store: &Store, left: &Value, right: &Value) -> bool {
    let own = |value: &Value| match value {
        Value::Enum(literal) => Some(from_datum(store.schema(), (*literal).into())),
        Value::Live(..) => Some(sequence(elements(store, value))),
        _ => None,
    };
    Equality::Java.holds(own(left).as_ref().unwrap_or(left), own(right).as_ref().unwrap_or(right))
}
