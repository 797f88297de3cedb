//! What comes before and after the rounds of a `for` or of a first-order operation.

use std::cmp::Ordering;

use motet_base::Diagnostic;

use super::changes::retain;
use super::collection::{kind_of, spread};
use super::{ANY, COLLECTION, INT, TYPE, integer, printed, sequence, size, wrap};
use crate::library::java;
use crate::library::shared::{grouped, length, real};
use crate::{CollectionKind, Fault, Items, Kinds, Op, Outcome, Runtime, Value};

/// The source, and the body's values.
const RESULTS: &[Kinds] = &[COLLECTION, COLLECTION];

/// What a first-order operation runs over: the elements that conform to the type, if one is given. Any other value than
/// a collection or null is a collection of one.
pub static ELEMENTS: Op = Op::pure("eol::elements", &[ANY, TYPE], |runtime, a| {
    if a[0].is_null() {
        return Err(Diagnostic::plain("an undefined value has no elements to go through")
            .with_label("undefined")
            .into());
    }
    let mut items = spread(runtime, &a[0]);
    if let Some(ty) = a.get(1).and_then(Value::as_type) {
        items.retain(|item| ty.kind_of.admits(runtime.store(), item));
    }
    Ok(wrap(kind_of(runtime, &a[0]), items))
})
.variadic();

/// What a `for` runs over, and what `closure` follows: as [`ELEMENTS`], without any null.
pub static PRESENT: Op = Op::pure("eol::present", &[ANY, TYPE], |runtime, a| {
    let ty = a.get(1).and_then(Value::as_type);
    let is_kept = |item: &Value| !item.is_null() && ty.is_none_or(|ty| ty.kind_of.admits(runtime.store(), item));
    let mut items = spread(runtime, &a[0]);
    if !items.iter().all(is_kept) {
        items.retain(|item| is_kept(item));
    }
    Ok(wrap(CollectionKind::Sequence, items))
})
.variadic();

pub static SIZE: Op = Op::pure("eol::size", &[COLLECTION], |runtime, a| Ok(size(length(runtime.store(), &a[0]))));

/// A number that changes when a collection gains or loses elements.
pub static STAMP: Op = Op::reads("eol::stamp", &[ANY], |runtime, a| Ok(stamp(runtime, &a[0]).into()));

/// Takes what a loop runs over and its [`STAMP`] at the start, and fails as Java's iterators do.
pub static UNCHANGED: Op = Op::reads("eol::unchanged", &[ANY, INT], |runtime, a| {
    if i64::from(stamp(runtime, &a[0])) == integer(&a[1]) {
        return Ok(Value::Null);
    }
    Err(Diagnostic::plain("the collection was changed during the loop over it")
        .with_help("loop over a copy: `.clone()`")
        .into())
});

pub static SELECT: Op = Op::pure("eol::select", RESULTS, |runtime, a| filter(runtime, a, true));
pub static REJECT: Op = Op::pure("eol::reject", RESULTS, |runtime, a| filter(runtime, a, false));
pub static SELECT_ONE: Op = Op::pure("eol::selectOne", RESULTS, |runtime, a| {
    Ok(paired(runtime, a)?.find(|(_, result)| result.is_true()).map(|(item, _)| item).into())
});
pub static EXISTS: Op = Op::pure("eol::exists", RESULTS, |runtime, a| Ok((hits(runtime, a)? > 0).into()));
pub static NONE: Op = Op::pure("eol::none", RESULTS, |runtime, a| Ok((hits(runtime, a)? == 0).into()));
pub static FOR_ALL: Op =
    Op::pure("eol::forAll", RESULTS, |runtime, a| Ok(runtime.items(&a[1])?.iter().all(Value::is_true).into()));
pub static COUNT: Op = Op::pure("eol::countMatches", RESULTS, |runtime, a| hits(runtime, a).map(size));
pub static COLLECT: Op =
    Op::pure("eol::collect", RESULTS, |runtime, a| Ok(collected(runtime, &a[0], runtime.items(&a[1])?)));
pub static CLOSURE: Op = Op::pure("eol::closure", RESULTS, |_, a| Ok(a[1].clone()));
pub static FOR_EACH: Op = Op::pure("eol::forEach", RESULTS, |_, _| Ok(Value::Null));
pub static SORT_BY: Op = Op::pure("eol::sortBy", RESULTS, sort_by);

pub static MAP_BY: Op = Op::pure("eol::mapBy", RESULTS, |runtime, a| {
    Ok(grouped(paired(runtime, a)?.map(|(item, key)| (key, item)), CollectionKind::Sequence).into())
});

pub static REMOVE_IF: Op = Op::changes("eol::removeIf", RESULTS, |runtime, a| {
    let results = runtime.items(&a[1])?;
    retain(runtime, &a[0], |index, _| !results.get(index).is_some_and(Value::is_true))
});

fn stamp(runtime: &dyn Runtime, value: &Value) -> i32 {
    match value {
        Value::Collection(collection) => collection.changes() as i32,
        _ => length(runtime.store(), value) as i32,
    }
}

/// Each element with the body's value for it, which is null past an early stop.
fn paired(runtime: &dyn Runtime, a: &[Value]) -> Outcome<impl Iterator<Item = (Value, Value)> + use<>> {
    Ok(runtime.items(&a[0])?.into_iter().zip(runtime.items(&a[1])?.into_iter().chain(std::iter::repeat(Value::Null))))
}

fn hits(runtime: &dyn Runtime, a: &[Value]) -> Outcome<usize> {
    Ok(runtime.items(&a[1])?.iter().filter(|result| result.is_true()).count())
}

fn filter(runtime: &dyn Runtime, a: &[Value], keeps_hits: bool) -> Outcome {
    let kept = paired(runtime, a)?.filter(|(_, result)| result.is_true() == keeps_hits);
    Ok(wrap(kind_of(runtime, &a[0]), kept.map(|(item, _)| item).collect()))
}

/// One value for each element of `source`, in order if that has one.
pub(super) fn collected(runtime: &dyn Runtime, source: &Value, values: Items) -> Value {
    wrap(CollectionKind::of(kind_of(runtime, source).is_ordered(), false), values)
}

/// Keys that Java cannot compare are sorted by their printed form. Null comes first.
fn sort_by(runtime: &mut dyn Runtime, a: &[Value]) -> Outcome {
    let mut pairs: Vec<_> = paired(runtime, a)?.collect();
    for (_, key) in pairs.iter_mut().filter(|(_, key)| !key.is_null() && java::compare(key, key).is_none()) {
        *key = printed(runtime.store(), key).into();
    }
    let mut keys = pairs.iter().map(|(_, key)| key).filter(|key| !key.is_null());
    let first = keys.next().cloned().unwrap_or_default();
    let mut are_alike = true;
    for odd in keys.filter(|key| java::compare(&first, key).is_none()) {
        are_alike = false;
        if first.as_f64().is_none() || odd.as_f64().is_none() {
            let [first, odd] = [&first, odd].map(|key| key.describe(runtime.store()));
            return Err(Fault::error(format!("the keys {first} and {odd} cannot be compared")));
        }
    }
    pairs.sort_by(|(_, a), (_, b)| match (a, b) {
        (Value::Null, _) | (_, Value::Null) => b.is_null().cmp(&a.is_null()),
        _ if are_alike => java::compare(a, b).map_or(Ordering::Equal, |order| order.cmp(&0)),
        _ => real(a).total_cmp(&real(b)),
    });
    Ok(sequence(pairs.into_iter().map(|(item, _)| item)))
}
