//! Sequences and ordered sets, which compare their elements as Java does. A position counts from 1, and 0 means none.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::{ANY, collection, integer, is_nothing, sequence};
use crate::CollectionKind::{OrderedSet, Sequence};
use crate::library::acceleo::collections::{slices, walked};
use crate::library::java;
use crate::library::shared::boolean;
use crate::{Collection, CollectionKind, Equality, Fault, Items, Key, Kinds, Op, Outcome, Runtime, Value};

const MANY: Kinds = Kinds::COLLECTION;
const PAIR: &[Kinds] = &[MANY, MANY];

pub static SEQUENCE: Op = Op::pure("aql::Sequence", &[ANY], |_, args| Ok(sequence(args.to_vec()))).variadic();
pub static ORDERED_SET: Op =
    Op::pure("aql::OrderedSet", &[ANY], |_, args| Ok(collection(OrderedSet, args.to_vec()))).variadic();

/// What `->` makes of its receiver: a single value is a set of one, and null an empty set. Nothing stays nothing.
pub static RECEIVER: Op = Op::pure("aql::oclAsSet", &[ANY], |rt, args| {
    if is_nothing(&args[0]) { Ok(args[0].clone()) } else { (ELEMENTS.run)(rt, args) }
});

/// As [`RECEIVER`], but nothing is an empty set too.
pub static ELEMENTS: Op = Op::pure("aql::elements", &[ANY], |_, args| {
    Ok(match &args[0] {
        many @ Value::Collection(_) => many.clone(),
        one => collection(OrderedSet, is_something(one).then(|| one.clone())),
    })
});

/// Ends `collect`, and `.` on a collection.
pub static COLLECT: Op = Op::pure("aql::collect", PAIR, |rt, args| {
    let results = rt.items(&args[1])?;
    gather(rt, &args[0], results)
});

/// Puts a closure in order. It takes what was reached, and the successors of each element of the source and then of that.
#[expect(clippy::mutable_key_type, reason = "AQL never changes a collection")]
pub static BREADTH_FIRST: Op = Op::pure("aql::breadthFirst", PAIR, |rt, args| {
    let (reached, edges) = (walked(rt, &args[0])?, walked(rt, &args[1])?);
    let (of_source, of_reached) = edges.split_at(edges.len().saturating_sub(reached.len()));
    let mut unvisited: FxHashMap<_, _> = reached.into_iter().map(Key::java).zip(of_reached).collect();
    let (mut pending, mut ordered) = (VecDeque::from_iter(of_source), Vec::new());
    while let Some(successors) = pending.pop_front() {
        for successor in rt.items(successors)? {
            if let Some(further) = unvisited.remove(&Key::java(successor.clone())) {
                pending.push_back(further);
                ordered.push(successor);
            }
        }
    }
    Ok(collection(OrderedSet, ordered))
});

/// Ends `any`.
pub static FIND: Op = Op::pure("aql::any", PAIR, |rt, args| {
    let (items, results) = (rt.items(&args[0])?, rt.items(&args[1])?);
    Ok(items.into_iter().zip(results).find(|(_, result)| result.is_true()).map(|(item, _)| item).into())
});

/// Ends `sortedBy`. Elements with equal keys keep their order, and so do all if no key has an order.
pub static SORT: Op = Op::pure("aql::sortedBy", PAIR, |rt, args| {
    let (items, keys) = (rt.items(&args[0])?, rt.items(&args[1])?);
    let Some(ordered) = keys.iter().find(|key| java::compare(key, key).is_some()) else { return Ok(args[0].clone()) };
    if let Some(other) = keys.iter().find(|key| java::compare(ordered, key).is_none()) {
        let [a, b] = [ordered, other].map(|key| key.describe(rt.store()));
        return Err(Fault::error(format!("{a} cannot be compared with {b}")));
    }
    let mut keyed: Vec<_> = keys.iter().zip(items).collect();
    keyed.sort_by(|a, b| java::compare(a.0, b.0).unwrap_or_default().cmp(&0));
    Ok(collection(kind(rt, &args[0]), keyed.into_iter().map(|(_, item)| item)))
});

pub static OPS: &[Op] = &[
    Op::pure("aql::first", &[MANY], |rt, args| Ok(rt.items(&args[0])?.first().cloned().into())),
    Op::pure("aql::last", &[MANY], |rt, args| Ok(rt.items(&args[0])?.last().cloned().into())),
    Op::pure("aql::indexOf", &[MANY, ANY], |rt, args| {
        Ok(position(walked(rt, &args[0])?.iter().position(|item| Equality::Java.holds(item, &args[1]))))
    }),
    Op::pure("aql::lastIndexOf", &[MANY, ANY], |rt, args| {
        Ok(position(walked(rt, &args[0])?.iter().rposition(|item| Equality::Java.holds(item, &args[1]))))
    }),
    Op::pure("aql::indexOfSlice", PAIR, |rt, args| Ok(position(slices(rt, args)?.iter().position(|&stands| stands)))),
    Op::pure("aql::lastIndexOfSlice", PAIR, |rt, args| {
        Ok(position(slices(rt, args)?.iter().rposition(|&stands| stands)))
    }),
    Op::pure("aql::intersection", PAIR, |rt, args| {
        let (mut items, others) = (walked(rt, &args[0])?, walked(rt, &args[1])?);
        let others = Collection::from_distinct(Sequence, Equality::Java, others);
        items.retain(|item| others.contains(item));
        Ok(collection(kind(rt, &args[0]), items))
    }),
    Op::pure("aql::drop", &[MANY, Kinds::INT], |rt, args| {
        let (count, size) = (integer(rt, &args[1])?, rt.items(&args[0])?.len());
        part(rt, &args[0], count + 1, size as i64)
    }),
    // Its argument is the position of the first element that goes, not a count.
    Op::pure("aql::dropRight", &[MANY, Kinds::INT], |rt, args| {
        integer(rt, &args[1]).and_then(|end| part(rt, &args[0], 1, end - 1))
    }),
    Op::pure("aql::sep", &[MANY, ANY, ANY, ANY, Kinds::BOOL], |rt, args| {
        let even_if_empty = boolean(rt, &args[4])?;
        let items = walked(rt, &args[0])?;
        if items.is_empty() && !even_if_empty {
            return Ok(sequence([]));
        }
        let separated = items.into_iter().flat_map(|item| [args[2].clone(), item]).skip(1);
        Ok(sequence([args[1].clone()].into_iter().chain(separated).chain([args[3].clone()])))
    }),
];

pub fn is_something(value: &Value) -> bool {
    !value.is_null() && !is_nothing(value)
}

/// What the elements of `source` gave, in a collection of its kind: flattened one level, without null and nothing.
pub(super) fn gather(rt: &mut dyn Runtime, source: &Value, results: Items) -> Outcome {
    rt.reserve(results.iter().map(|result| if let Value::Collection(many) = result { many.len() } else { 0 }).sum())?;
    let mut flat = Items::with_capacity(results.len());
    for result in results {
        match result {
            Value::Collection(many) => flat.extend_from_slice(&many.items()),
            one => flat.extend(is_something(&one).then_some(one)),
        }
    }
    Ok(collection(kind(rt, source), flat))
}

fn kind(rt: &dyn Runtime, many: &Value) -> CollectionKind {
    many.collection_kind(rt.schema()).unwrap_or(Sequence)
}

fn position(index: Option<usize>) -> Value {
    index.map_or(0, |index| index as i32 + 1).into()
}

/// The elements from one position to another, of which there must be at least one.
fn part(rt: &mut dyn Runtime, many: &Value, first: i64, last: i64) -> Outcome {
    let items = walked(rt, many)?;
    if first < 1 || first > last || last > items.len() as i64 {
        return Err(Fault::error(format!("the range {first}..{last} is empty or outside 1..{}", items.len())));
    }
    Ok(collection(kind(rt, many), items[first as usize - 1..last as usize].to_vec()))
}
