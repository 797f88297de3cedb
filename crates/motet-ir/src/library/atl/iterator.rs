//! What `select`, `collect` and their like make of a source and the values that their body gave.

use std::cmp::Ordering;

use motet_model::Store;

use super::arguments::{COLLECTION, collection, elements, length, needs, real, sequence, text, truth};
use super::collection::distinct_like;
use crate::library::java;
use crate::{CollectionKind, Items, Kinds, Op, Outcome, Runtime, Value};

/// The source and the body's values.
pub const RESULTS: &[Kinds] = &[COLLECTION, Kinds::SEQUENCE];

pub static COLLECT: Op = Op::pure("atl::collect", RESULTS, |_, a| Ok(a[1].clone()));

pub const ITERATORS: &[Op] = &[
    Op { ..COLLECT },
    Op::pure("atl::select", RESULTS, |runtime, a| Ok(distinct_like(&a[1], chosen(runtime, "select", a, true)?))),
    Op::pure("atl::reject", RESULTS, |runtime, a| {
        Ok(sequence(pairs(runtime.store(), a).filter(|(_, result)| !result.is_true()).map(|(item, _)| item)))
    }),
    Op::pure("atl::any", RESULTS, |runtime, a| Ok(chosen(runtime, "any", a, true)?.first().cloned().into())),
    Op::pure("atl::one", RESULTS, |runtime, a| Ok((chosen(runtime, "one", a, true)?.len() == 1).into())),
    Op::pure("atl::exists", RESULTS, |runtime, a| Ok(gave(runtime.store(), "exists", &a[1], true)?.into())),
    Op::pure("atl::forAll", RESULTS, |runtime, a| Ok((!gave(runtime.store(), "forAll", &a[1], false)?).into())),
    Op::pure("atl::isUnique", RESULTS, |runtime, a| {
        let distinct = collection(CollectionKind::Set, elements(runtime.store(), &a[1]));
        Ok((length(runtime.store(), &distinct) == length(runtime.store(), &a[1])).into())
    }),
    Op::pure("atl::sortedBy", RESULTS, |runtime, a| Ok(sequence(sorted(runtime.store(), a, false)?))),
];

/// Each element with its result, as far as the iteration went.
pub fn pairs(store: &Store, a: &[Value]) -> impl Iterator<Item = (Value, Value)> + use<> {
    elements(store, &a[0]).into_iter().zip(elements(store, &a[1]))
}

/// The elements for which the body gave `wanted`.
pub fn chosen(runtime: &dyn Runtime, name: &str, a: &[Value], wanted: bool) -> Outcome<Items> {
    let store = runtime.store();
    let mut chosen = Items::new();
    for (item, result) in elements(store, &a[0]).iter().zip(&elements(store, &a[1])) {
        if truth(store, name, result)? == wanted {
            chosen.push(item.clone());
        }
    }
    Ok(chosen)
}

/// What comes after the deciding value need not be a Boolean.
fn gave(store: &Store, name: &str, results: &Value, deciding: bool) -> Outcome<bool> {
    for result in &elements(store, results) {
        if truth(store, name, result)? == deciding {
            return Ok(true);
        }
    }
    Ok(false)
}

/// A stable sort by numbers or by strings, or with `any_comparable` by whatever Java can compare.
pub fn sorted(store: &Store, a: &[Value], any_comparable: bool) -> Outcome<Items> {
    let mut pairs: Vec<_> = pairs(store, a).collect();
    if let [(_, first), _, ..] = pairs.as_slice() {
        let order = order_of(first, any_comparable);
        let is_alike = |key: &Value| match first {
            Value::Str(_) => key.as_str().is_some(),
            _ if first.as_f64().is_some() => key.as_f64().is_some(),
            _ => any_comparable && java::compare(first, key).is_some(),
        };
        if let Some((_, odd)) = pairs.iter().find(|(_, key)| !is_alike(key)) {
            return Err(needs(store, "sortedBy", "keys that are all numbers or all Strings", odd));
        }
        pairs.sort_by(|(_, left), (_, right)| order(left, right));
    }
    Ok(pairs.into_iter().map(|(item, _)| item).collect())
}

fn order_of(key: &Value, any_comparable: bool) -> fn(&Value, &Value) -> Ordering {
    match key {
        Value::Str(_) => |left, right| java::utf16::compare(text(left), text(right)).cmp(&0),
        _ if any_comparable && key.as_f64().is_none() => |left, right| java::compare(left, right).cmp(&Some(0)),
        // Adding zero makes -0.0 positive.
        _ => |left, right| (real(left) + 0.0).total_cmp(&(real(right) + 0.0)),
    }
}
