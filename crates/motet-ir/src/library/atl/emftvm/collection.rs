//! EMFTVM's collections, which keep their kind where OCL's do.

use motet_model::Store;

use super::primitive::plus;
use crate::CollectionKind::{Bag, OrderedSet, Sequence, Set};
use crate::library::atl::arguments::{ANY, COLLECTION, INT, LIST, SETS, collection, element, elements, int};
use crate::library::atl::arguments::{kind_of, length, like, sequence, tuple};
use crate::library::atl::collection::{difference, distinct_like, excluding, intersection, sum};
use crate::library::atl::collection::{symmetric_difference, union};
use crate::library::atl::iterator::{RESULTS, chosen, pairs, sorted};
use crate::library::atl::list::{at, insert, last, last_position, slice};
use crate::library::shared::grouped;
use crate::{CollectionKind, Fault, Kinds, Map, Op, Outcome, Runtime, Value};

const UNORDERED: Kinds = Kinds::SET.union(Kinds::BAG);

pub const OPERATIONS: &[Op] = &[
    Op::pure("emftvm::at", &[LIST, INT], at),
    Op::pure("emftvm::first", &[LIST], |runtime, a| element(runtime.store(), &a[0], 0).ok_or_else(|| empty("first"))),
    Op::pure("emftvm::last", &[LIST], |runtime, a| last(runtime.store(), &a[0]).ok_or_else(|| empty("last"))),
    Op::pure("emftvm::lastIndexOf", &[LIST, ANY], |runtime, a| Ok(last_position(runtime.store(), a).into())),
    Op::pure("emftvm::prepend", &[LIST, ANY], |runtime, a| insert(runtime.store(), &a[0], 1, &a[1..])),
    Op::pure("emftvm::insertAt", &[LIST, INT, ANY], |runtime, a| insert(runtime.store(), &a[0], int(&a[1]), &a[2..])),
    Op::pure("emftvm::including", &[LIST, ANY, INT], |runtime, a| insert_or_append(runtime.store(), a, &a[1..2])),
    Op::pure("emftvm::includingAll", &[LIST, COLLECTION, INT], |runtime, a| {
        insert_or_append(runtime.store(), a, &elements(runtime.store(), &a[1]))
    }),
    Op::pure("emftvm::subSequence", &[LIST, INT, INT], |runtime, a| slice(runtime.store(), "subSequence", a)),
    Op::pure("emftvm::reverse", &[LIST], |runtime, a| {
        Ok(distinct_like(&a[0], elements(runtime.store(), &a[0]).into_iter().rev().collect()))
    }),
    Op::pure("emftvm::sum", &[COLLECTION], |runtime, a| Ok(sum(runtime, &a[0], plus)?.unwrap_or(Value::Int(0)))),
    Op::pure("emftvm::max", &[COLLECTION], |runtime, a| in_order(runtime, a)?.pop().ok_or_else(|| empty("max"))),
    Op::pure("emftvm::min", &[COLLECTION], |runtime, a| {
        in_order(runtime, a)?.first().cloned().ok_or_else(|| empty("min"))
    }),
    Op::pure("emftvm::excluding", &[COLLECTION, ANY], excluding),
    Op::pure("emftvm::includingAll", &[COLLECTION, COLLECTION], union),
    Op::pure("emftvm::excludingAll", &[COLLECTION, COLLECTION], difference),
    Op::pure("emftvm::includingRange", &[COLLECTION, INT, INT], |runtime, a| {
        let range = int(&a[1])..=int(&a[2]);
        runtime.reserve(range.size_hint().0)?;
        Ok(like(&a[0], elements(runtime.store(), &a[0]).into_iter().chain(range.map(Value::Int))))
    }),
    Op::pure("emftvm::union", &[SETS, Kinds::BAG], |runtime, a| {
        Ok(collection(Bag, a.iter().flat_map(|operand| elements(runtime.store(), operand))))
    }),
    Op::pure("emftvm::union", &[Kinds::SEQUENCE, Kinds::SEQUENCE], union),
    Op::pure("emftvm::union", &[SETS.union(Kinds::BAG), SETS.union(Kinds::BAG)], union),
    Op::pure("emftvm::intersection", &[SETS, SETS.union(Kinds::BAG)], intersection),
    Op::pure("emftvm::intersection", &[Kinds::BAG, Kinds::SET], |runtime, a| {
        intersection(runtime, &[a[1].clone(), a[0].clone()])
    }),
    Op::pure("emftvm::intersection", &[Kinds::BAG, UNORDERED], |runtime, a| {
        let left = grouped(elements(runtime.store(), &a[1]).into_iter().map(|item| (item.clone(), item)), Bag);
        let takes_one = |item: &Value| match left.get(item) {
            Some(Value::Collection(copies)) => copies.edit(|copies| copies.pop().is_some()),
            _ => false,
        };
        Ok(collection(Bag, elements(runtime.store(), &a[0]).into_iter().filter(takes_one)))
    }),
    Op::pure("emftvm::symmetricDifference", &[SETS, SETS], symmetric_difference),
    Op::pure("emftvm::product", &[COLLECTION, COLLECTION], |runtime, a| {
        runtime.reserve(length(runtime.store(), &a[0]).saturating_mul(length(runtime.store(), &a[1])))?;
        let [firsts, seconds] = [&a[0], &a[1]].map(|factor| elements(runtime.store(), factor));
        let pairs = firsts.iter().flat_map(|first| seconds.iter().map(move |second| (first, second)));
        Ok(collection(Set, pairs.map(|(first, second)| tuple([("first", first.clone()), ("second", second.clone())]))))
    }),
];

pub const ITERATORS: &[Op] = &[
    Op::pure("emftvm::select", RESULTS, |runtime, a| Ok(distinct_like(&a[0], chosen(runtime, "select", a, true)?))),
    Op::pure("emftvm::reject", RESULTS, |runtime, a| Ok(distinct_like(&a[0], chosen(runtime, "reject", a, false)?))),
    Op::pure("emftvm::collect", RESULTS, |runtime, a| match kind_of(&a[0]) {
        Some(Set | Bag) => Ok(collection(Bag, elements(runtime.store(), &a[1]))),
        _ => Ok(a[1].clone()),
    }),
    Op::pure("emftvm::sortedBy", RESULTS, |runtime, a| {
        let kind = if kind_of(&a[0]).is_some_and(CollectionKind::is_unique) { OrderedSet } else { Sequence };
        Ok(collection(kind, sorted(runtime.store(), a, true)?))
    }),
    Op::pure("emftvm::mappedBy", RESULTS, |runtime, a| Ok(grouped(keyed(runtime.store(), a), Set).into())),
    Op::pure("emftvm::mappedBySingle", RESULTS, |runtime, a| Ok(keyed(runtime.store(), a).collect::<Map>().into())),
];

fn empty(name: &str) -> Fault {
    Fault::error(format!("`{name}` is applied to an empty collection"))
}

fn in_order(runtime: &dyn Runtime, a: &[Value]) -> Outcome<crate::Items> {
    sorted(runtime.store(), &[a[0].clone(), a[0].clone()], true)
}

/// The third argument is the position, and 0 or less the end.
fn insert_or_append(store: &Store, a: &[Value], new: &[Value]) -> Outcome {
    let position = Some(int(&a[2])).filter(|&position| position > 0).unwrap_or(length(store, &a[0]) as i32 + 1);
    insert(store, &a[0], position, new)
}

/// Each key with its element. A body that gives a collection gives several keys.
fn keyed(store: &Store, a: &[Value]) -> impl Iterator<Item = (Value, Value)> {
    pairs(store, a).flat_map(move |(item, keys)| {
        let keys = if kind_of(&keys).is_some() { keys } else { sequence([keys]) };
        elements(store, &keys).into_iter().map(move |key| (key, item.clone()))
    })
}
