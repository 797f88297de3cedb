//! Operations on all collections, and on sets.

use std::rc::Rc;

use motet_model::Store;

use super::any::plus;
use super::arguments::{
    ANY, COLLECTION, LIST, SETS, collection, elements, kind_of, leaves, length, like, needs, size, wrap,
};
use crate::CollectionKind::{self, Bag, OrderedSet, Sequence, Set};
use crate::{Collection, Equality, Items, Kinds, Op, Outcome, Runtime, Value};

/// The operation that makes a collection of its arguments.
pub fn literal_of(kind: CollectionKind) -> &'static Op {
    static LITERALS: [Op; 4] = [
        Op::pure("atl::Sequence", &[ANY], |_, a| Ok(collection(Sequence, a.iter().cloned()))).variadic(),
        Op::pure("atl::OrderedSet", &[ANY], |_, a| Ok(collection(OrderedSet, a.iter().cloned()))).variadic(),
        Op::pure("atl::Set", &[ANY], |_, a| Ok(collection(Set, a.iter().cloned()))).variadic(),
        Op::pure("atl::Bag", &[ANY], |_, a| Ok(collection(Bag, a.iter().cloned()))).variadic(),
    ];
    &LITERALS[kind as usize]
}

pub static AS_SEQUENCE: Op = Op::pure("atl::asSequence", &[COLLECTION], |runtime, a| convert(runtime, a, Sequence));

pub const OPERATIONS: &[Op] = &[
    Op::pure("atl::size", &[COLLECTION], |runtime, a| Ok(size(length(runtime.store(), &a[0])))),
    Op::pure("atl::isEmpty", &[COLLECTION], |runtime, a| Ok((length(runtime.store(), &a[0]) == 0).into())),
    Op::pure("atl::notEmpty", &[COLLECTION], |runtime, a| Ok((length(runtime.store(), &a[0]) > 0).into())),
    Op::pure("atl::includes", &[COLLECTION, ANY], |runtime, a| Ok(includes(runtime.store(), &a[0], &a[1]).into())),
    Op::pure("atl::excludes", &[COLLECTION, ANY], |runtime, a| Ok((!includes(runtime.store(), &a[0], &a[1])).into())),
    Op::pure("atl::includesAll", &[COLLECTION, COLLECTION], includes_all),
    Op::pure("atl::excludesAll", &[COLLECTION, COLLECTION], |runtime, a| {
        Ok(filter(runtime, a, true).is_empty().into())
    }),
    Op::pure("atl::count", &[COLLECTION, ANY], |runtime, a| {
        Ok(size(elements(runtime.store(), &a[0]).iter().filter(|item| Equality::Java.holds(item, &a[1])).count()))
    }),
    Op::pure("atl::including", &[COLLECTION, ANY], including),
    Op::pure("atl::flatten", &[COLLECTION], |runtime, a| Ok(like(&a[0], leaves(runtime, &a[0])?))),
    Op { ..AS_SEQUENCE },
    Op::pure("atl::asOrderedSet", &[COLLECTION], |runtime, a| convert(runtime, a, OrderedSet)),
    Op::pure("atl::asSet", &[COLLECTION], |runtime, a| convert(runtime, a, Set)),
    Op::pure("atl::asBag", &[COLLECTION], |runtime, a| convert(runtime, a, Bag)),
];

pub const EMFVM_OPERATIONS: &[Op] = &[
    Op::pure("atl::sum", &[COLLECTION], |runtime, a| Ok(sum(runtime, &a[0], plus)?.unwrap_or_default())),
    Op::pure("atl::excluding", &[Kinds::BAG, ANY], |runtime, a| {
        let mut items = elements(runtime.store(), &a[0]);
        items.iter().position(|item| Equality::Java.holds(item, &a[1])).map(|first| items.remove(first));
        Ok(distinct_like(&a[0], items))
    }),
    Op::pure("atl::excluding", &[COLLECTION, ANY], excluding),
    Op::pure("atl::union", &[LIST.union(SETS), COLLECTION], union),
    Op::pure("atl::intersection", &[Kinds::SET, COLLECTION], intersection),
    Op::pure("atl::symetricDifference", &[Kinds::SET, COLLECTION], symmetric_difference),
];

/// As `like`, in constant time, for elements that hold no repeat if the kind is unique.
pub fn distinct_like(model: &Value, items: Items) -> Value {
    wrap(kind_of(model).unwrap_or(Sequence), items)
}

fn convert(runtime: &mut dyn Runtime, a: &[Value], kind: CollectionKind) -> Outcome {
    let from =
        kind_of(&a[0]).ok_or_else(|| needs(runtime.store(), &format!("as{}", kind.name()), "a collection", &a[0]))?;
    let items = elements(runtime.store(), &a[0]);
    let has_no_repeats = from.is_unique() || !kind.is_unique();
    Ok(if has_no_repeats { wrap(kind, items) } else { collection(kind, items) })
}

/// A collection that something else holds will be asked again, so it is worth its index.
pub fn includes(store: &Store, holder: &Value, wanted: &Value) -> bool {
    match holder {
        Value::Collection(held) if Rc::strong_count(held) > 1 => held.contains(wanted),
        _ => elements(store, holder).iter().any(|item| Equality::Java.holds(item, wanted)),
    }
}

pub fn includes_all(runtime: &mut dyn Runtime, a: &[Value]) -> Outcome {
    Ok(filter(runtime, &[a[1].clone(), a[0].clone()], false).is_empty().into())
}

pub fn including(runtime: &mut dyn Runtime, a: &[Value]) -> Outcome {
    let mut items = elements(runtime.store(), &a[0]);
    if !kind_of(&a[0]).is_some_and(CollectionKind::is_unique)
        || !items.iter().any(|item| Equality::Java.holds(item, &a[1]))
    {
        items.push(a[1].clone());
    }
    Ok(distinct_like(&a[0], items))
}

pub fn excluding(runtime: &mut dyn Runtime, a: &[Value]) -> Outcome {
    let others = elements(runtime.store(), &a[0]).into_iter().filter(|item| !Equality::Java.holds(item, &a[1]));
    Ok(distinct_like(&a[0], others.collect()))
}

pub fn union(runtime: &mut dyn Runtime, a: &[Value]) -> Outcome {
    Ok(like(&a[0], elements(runtime.store(), &a[0]).into_iter().chain(elements(runtime.store(), &a[1]))))
}

/// The elements of the first argument that are in the second, or those that are not.
fn filter(runtime: &dyn Runtime, a: &[Value], shared: bool) -> Items {
    let other = match &a[1] {
        Value::Collection(other) => other.clone(),
        live => Collection::from_distinct(Sequence, Equality::Java, elements(runtime.store(), live)).into(),
    };
    elements(runtime.store(), &a[0]).into_iter().filter(|item| other.contains(item) == shared).collect()
}

pub fn intersection(runtime: &mut dyn Runtime, a: &[Value]) -> Outcome {
    Ok(distinct_like(&a[0], filter(runtime, a, true)))
}

pub fn difference(runtime: &mut dyn Runtime, a: &[Value]) -> Outcome {
    kind_of(&a[1]).ok_or_else(|| needs(runtime.store(), "-", "a collection after it", &a[1]))?;
    Ok(distinct_like(&a[0], filter(runtime, a, false)))
}

pub fn symmetric_difference(runtime: &mut dyn Runtime, a: &[Value]) -> Outcome {
    let swapped = [a[1].clone(), a[0].clone()];
    Ok(like(&a[0], filter(runtime, a, false).into_iter().chain(filter(runtime, &swapped, false))))
}

/// Adds the elements up with `plus`. An empty collection has no sum.
pub fn sum(
    runtime: &mut dyn Runtime,
    terms: &Value,
    plus: fn(&mut dyn Runtime, &[Value]) -> Outcome,
) -> Outcome<Option<Value>> {
    let terms = elements(runtime.store(), terms);
    if let Some(texts) = terms.iter().map(Value::as_str).collect::<Option<Vec<_>>>().filter(|texts| !texts.is_empty()) {
        runtime.reserve_text(texts.iter().map(|text| text.len()).sum())?;
        return Ok(Some(texts.concat().into()));
    }
    let mut terms = terms.into_iter();
    terms.next().map(|first| terms.try_fold(first, |sum, term| plus(runtime, &[sum, term]))).transpose()
}
