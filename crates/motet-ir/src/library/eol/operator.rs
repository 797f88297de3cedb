//! Operators. Apart from the logical ones, they seldom fail.

use std::cmp::Ordering;

use motet_model::Store;

use super::collection::without;
use super::number::{Arithmetic, Pair};
use super::printing::write_printed;
use super::{ANY, collection, wrap};
use crate::library::shared::boolean;
use crate::{Equality, Fault, Gist, Kinds, Op, Outcome, Runtime, Value};

const TWO: &[Kinds] = &[ANY, ANY];

pub static PLUS: Op = Op::pure("eol::plus", TWO, plus);
pub static MINUS: Op = Op::pure("eol::minus", TWO, |runtime, a| match Pair::of(&a[0], &a[1]) {
    Some(pair) => pair.apply(Arithmetic::Subtract),
    None if is_collection(&a[0]) && is_collection(&a[1]) => without(runtime, &a[0], runtime.items(&a[1])?),
    None => Ok(Value::Null),
});
pub static TIMES: Op = Op::pure("eol::times", TWO, |_, a| {
    Pair::of(&a[0], &a[1]).map_or(Ok(0.into()), |pair| pair.apply(Arithmetic::Multiply))
});
pub static DIVIDE: Op = Op::pure("eol::divide", TWO, |runtime, a| match Pair::of(&a[0], &a[1]) {
    Some(pair) => pair.apply(Arithmetic::Divide),
    None => Err(runtime.mismatch("a number on each side of `/`", &a[usize::from(a[0].as_f64().is_some())])),
});
pub static NEGATE: Op = Op::pure("eol::negate", &[ANY], |_, a| {
    Pair::of(&a[0], &Value::Int(-1)).map_or_else(|| Ok(a[0].clone()), |pair| pair.apply(Arithmetic::Multiply))
});

pub static EQUAL: Op = Op::pure("eol::equal", TWO, |runtime, a| Ok(equal(runtime.store(), &a[0], &a[1]).into()));
pub static UNEQUAL: Op = Op::pure("eol::unequal", TWO, |runtime, a| Ok((!equal(runtime.store(), &a[0], &a[1])).into()));
pub static LESS: Op = Op::pure("eol::less", TWO, |_, a| Ok(is_ordered(a, Ordering::Less).into()));
pub static GREATER: Op = Op::pure("eol::greater", TWO, |_, a| Ok(is_ordered(a, Ordering::Greater).into()));
pub static AT_MOST: Op = Op::pure("eol::atMost", TWO, |runtime, a| {
    Ok((is_ordered(a, Ordering::Less) || equal(runtime.store(), &a[0], &a[1])).into())
});
pub static AT_LEAST: Op = Op::pure("eol::atLeast", TWO, |runtime, a| {
    Ok((is_ordered(a, Ordering::Greater) || equal(runtime.store(), &a[0], &a[1])).into())
});
/// Whether the subject of a `switch` meets a case.
pub static MEETS: Op =
    Op::pure("eol::meets", TWO, |_, a| Ok((!a[0].is_null() && Equality::Java.holds(&a[0], &a[1])).into()));
pub static IS_NULL: Op = Op::pure("eol::isNull", &[ANY], |_, a| Ok(a[0].is_null().into()));

pub static AND: Op = Op::pure("eol::and", TWO, |runtime, a| logic(runtime, a, |a, b| a && b));
pub static OR: Op = Op::pure("eol::or", TWO, |runtime, a| logic(runtime, a, |a, b| a || b));
pub static XOR: Op = Op::pure("eol::xor", TWO, |runtime, a| logic(runtime, a, |a, b| a != b));
pub static IMPLIES: Op = Op::pure("eol::implies", TWO, |runtime, a| logic(runtime, a, |a, b| !a || b));
pub static NOT: Op =
    Op::pure("eol::not", &[ANY], |runtime, a| Ok((!boolean(runtime, &a[0])?).into())).with_gist(Gist::Not);
/// Its argument, which must be a Boolean.
pub static BOOLEAN: Op = Op::pure("eol::boolean", &[ANY], |runtime, a| Ok(boolean(runtime, &a[0])?.into()));

pub static THROW: Op =
    Op::pure("eol::throw", &[ANY], |runtime, a| Err(Fault::error(super::to_string(runtime.store(), &a[0]))));

pub(super) const METHODS: &[Op] = &[
    Op::pure("eol::and", &[Kinds::BOOL, Kinds::BOOL], AND.run),
    Op::pure("eol::or", &[Kinds::BOOL, Kinds::BOOL], OR.run),
    Op::pure("eol::xor", &[Kinds::BOOL, Kinds::BOOL], XOR.run),
    Op::pure("eol::not", &[Kinds::BOOL], NOT.run),
];

pub(super) fn is_collection(value: &Value) -> bool {
    matches!(value, Value::Collection(_) | Value::Live(..))
}

fn logic(runtime: &dyn Runtime, a: &[Value], combine: fn(bool, bool) -> bool) -> Outcome {
    Ok(combine(boolean(runtime, &a[0])?, boolean(runtime, &a[1])?).into())
}

fn is_ordered(a: &[Value], order: Ordering) -> bool {
    Pair::of(&a[0], &a[1]).and_then(Pair::order) == Some(order)
}

fn plus(runtime: &mut dyn Runtime, a: &[Value]) -> Outcome {
    let mut joined = match a {
        [Value::Str(left), _] => left.clone(),
        _ => {
            if let Some(pair) = Pair::of(&a[0], &a[1]) {
                return pair.apply(Arithmetic::Add);
            }
            if let Some(kind) = a[0].collection_kind(runtime.schema()).filter(|_| is_collection(&a[1])) {
                let (left, right) = (runtime.items(&a[0])?, runtime.items(&a[1])?);
                runtime.reserve(left.len() + right.len())?;
                return Ok(collection(kind, left.into_iter().chain(right)));
            }
            super::printed(runtime.store(), &a[0])
        }
    };
    write_printed(runtime.store(), &a[1], &mut joined);
    Ok(joined.into())
}

/// Numbers compare by value, though not inside collections, and collections only with those of their own kind.
pub(super) fn equal(store: &Store, a: &Value, b: &Value) -> bool {
    let copy = |value: &Value| Some(wrap(value.collection_kind(store.schema())?, value.items(store)?));
    match Pair::of(a, b) {
        Some(pair) => pair.order() == Some(Ordering::Equal),
        None if a.kind(store.schema()) != b.kind(store.schema()) => false,
        None if matches!((a, b), (Value::Live(..), _) | (_, Value::Live(..))) => {
            copy(a).zip(copy(b)).is_some_and(|(a, b)| Equality::Java.holds(&a, &b))
        }
        None => Equality::Java.holds(a, b),
    }
}
