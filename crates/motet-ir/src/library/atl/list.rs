//! Operations on sequences and ordered sets. Positions count from 1.

use motet_model::Store;

use super::arguments::{ANY, COLLECTION, INT, LIST, element, elements, int, kind_of, length, like, sequence, size};
use super::binding::add_to_list;
use super::collection::{distinct_like, includes, includes_all, including};
use super::missing::no_operation;
use crate::library::java::Cursor;
use crate::{CollectionKind, Equality, Fault, Kinds, Op, Outcome, Runtime, Value};

/// For `distinct foreach`: a collection's element at a position, or any other value itself.
pub static NTH: Op = Op::pure("atl::nth", &[ANY, INT], |runtime, a| match kind_of(&a[0]) {
    Some(_) => at_in_sequence(runtime, a),
    None => Ok(a[0].clone()),
});

/// An ordered set ignores an insertion unless it has an element to insert before.
pub const OPERATIONS: &[Op] = &[
    Op::pure("atl::at", &[LIST, INT], at_in_sequence),
    Op::pure("atl::first", &[LIST], |runtime, a| match element(runtime.store(), &a[0], 0) {
        None if is_ordered_set(&a[0]) => Err(Fault::error("`first` is applied to an empty OrderedSet")),
        first => Ok(first.into()),
    }),
    Op::pure("atl::last", &[LIST], |runtime, a| Ok(last(runtime.store(), &a[0]).into())),
    Op::pure("atl::indexOf", &[LIST, ANY], |runtime, a| {
        let position = elements(runtime.store(), &a[0]).iter().position(|item| Equality::Java.holds(item, &a[1]));
        Ok(size(position.map_or(0, |index| index + 1)))
    }),
    Op::pure("atl::append", &[LIST, ANY], including),
    Op::pure("atl::prepend", &[LIST, ANY], |runtime, a| insert_before(runtime.store(), &a[0], 1, &a[1])),
    Op::pure("atl::insertAt", &[LIST, INT, ANY], |runtime, a| insert_before(runtime.store(), &a[0], int(&a[1]), &a[2])),
    Op::pure("atl::subSequence", &[LIST, INT, INT], |runtime, a| match is_ordered_set(&a[0]) {
        true => Err(no_operation(runtime, "subSequence", a)),
        false if int(&a[1]) > int(&a[2]) => Ok(sequence([])),
        false => slice(runtime.store(), "subSequence", a),
    }),
    Op::pure("atl::subOrderedSet", &[Kinds::ORDERED_SET, INT, INT], |runtime, a| {
        let range = int(&a[1])..=int(&a[2]);
        let inside =
            elements(runtime.store(), &a[0]).into_iter().zip(1..).filter(|(_, position)| range.contains(position));
        Ok(distinct_like(&a[0], inside.map(|(item, _)| item).collect()))
    }),
];

pub const JAVA_METHODS: &[Op] = &[
    Op::pure("java::get", &[LIST, INT], |runtime, a| {
        at_in_sequence(runtime, &[a[0].clone(), int(&a[1]).saturating_add(1).into()])
    }),
    Op::pure("java::contains", &[COLLECTION, ANY], |runtime, a| Ok(includes(runtime.store(), &a[0], &a[1]).into())),
    Op::pure("java::containsAll", &[COLLECTION, COLLECTION], includes_all),
    Op::pure("java::lastIndexOf", &[Kinds::SEQUENCE, ANY], |runtime, a| {
        Ok((last_position(runtime.store(), a) - 1).into())
    }),
    Op::pure("java::subList", &[Kinds::SEQUENCE, INT, INT], |runtime, a| {
        slice(runtime.store(), "subList", &[a[0].clone(), int(&a[1]).saturating_add(1).into(), a[2].clone()])
    }),
    Op::changes("java::iterator", &[COLLECTION], |runtime, a| Ok(Cursor::over(elements(runtime.store(), &a[0])))),
    Op::changes("java::add", &[COLLECTION, ANY], |runtime, a| Ok(add(runtime, &a[0], &a[1])?.into())),
    Op::changes("java::addAll", &[COLLECTION, COLLECTION], |runtime, a| {
        let items = elements(runtime.store(), &a[1]);
        runtime.reserve(items.len())?;
        items.iter().try_fold(false, |changed, item| Ok(add(runtime, &a[0], item)? | changed)).map(Value::from)
    }),
];

fn is_ordered_set(list: &Value) -> bool {
    kind_of(list) == Some(CollectionKind::OrderedSet)
}

fn outside(store: &Store, call: &str, list: &Value) -> Fault {
    Fault::error(format!("`{call}` is outside a collection of size {}", length(store, list)))
}

fn at_in_sequence(runtime: &mut dyn Runtime, a: &[Value]) -> Outcome {
    if kind_of(&a[0]) == Some(CollectionKind::Sequence) { at(runtime, a) } else { Err(no_operation(runtime, "at", a)) }
}

pub fn at(runtime: &mut dyn Runtime, a: &[Value]) -> Outcome {
    let found = index(int(&a[1])).and_then(|index| element(runtime.store(), &a[0], index));
    found.ok_or_else(|| outside(runtime.store(), &format!("at({})", int(&a[1])), &a[0]))
}

fn index(position: i32) -> Option<usize> {
    usize::try_from(position).ok()?.checked_sub(1)
}

pub fn last(store: &Store, list: &Value) -> Option<Value> {
    element(store, list, length(store, list).checked_sub(1)?)
}

/// Where the second argument last occurs in the first, or 0.
pub fn last_position(store: &Store, a: &[Value]) -> i32 {
    elements(store, &a[0])
        .iter()
        .rposition(|item| Equality::Java.holds(item, &a[1]))
        .map_or(0, |index| index as i32 + 1)
}

fn insert_before(store: &Store, list: &Value, position: i32, item: &Value) -> Outcome {
    let is_ignored = is_ordered_set(list) && index(position).is_none_or(|index| index >= length(store, list));
    if is_ignored { Ok(list.clone()) } else { insert(store, list, position, std::slice::from_ref(item)) }
}

pub fn insert(store: &Store, list: &Value, position: i32, new: &[Value]) -> Outcome {
    let items = elements(store, list);
    let (before, after) = (index(position).and_then(|index| items.split_at_checked(index)))
        .ok_or_else(|| outside(store, &format!("insertAt({position}, …)"), list))?;
    Ok(like(list, before.iter().chain(new).chain(after).cloned()))
}

/// From the second argument to the third, both included.
pub fn slice(store: &Store, name: &str, a: &[Value]) -> Outcome {
    let (items, first, last) = (elements(store, &a[0]), int(&a[1]), int(&a[2]));
    let part = index(first).zip(usize::try_from(last).ok()).and_then(|(from, to)| items.get(from..to));
    Ok(distinct_like(&a[0], part.ok_or_else(|| outside(store, &format!("{name}({first}, {last})"), &a[0]))?.into()))
}

/// Changes a collection in place, as only Java's methods do.
fn add(runtime: &mut dyn Runtime, list: &Value, item: &Value) -> Outcome<bool> {
    match list {
        Value::Live(object, feature) => add_to_list(runtime, *object, *feature, item),
        Value::Collection(collection) => {
            if collection.len().is_power_of_two() {
                runtime.reserve(collection.len())?;
            }
            Ok(collection.push(item.clone()))
        }
        _ => Ok(false),
    }
}
