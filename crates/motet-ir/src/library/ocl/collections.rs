//! Operations on collections of every kind, and their literals.

use std::cmp::Ordering;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Elements, VALID, any, count, elements, numbers};
use crate::CollectionKind::{Bag, OrderedSet, Sequence, Set};
use crate::{Collection, CollectionKind, Equality, Fault, Items, Key, Kinds, Map, Op, Outcome, Runtime, Value};

const ALONE: &[Kinds] = &[Kinds::COLLECTION];
const WITH_VALUE: &[Kinds] = &[Kinds::COLLECTION, VALID];
const WITH_TYPE: &[Kinds] = &[Kinds::COLLECTION, Kinds::TYPE];
const PAIR: &[Kinds] = &[Kinds::COLLECTION, Kinds::COLLECTION];

/// The literals, in the order of [`CollectionKind`].
pub static LITERALS: [Op; 4] = [
    Op::pure("ocl::Sequence", &[VALID], |_, args| Ok(literal(Sequence, args))).variadic(),
    Op::pure("ocl::OrderedSet", &[VALID], |_, args| Ok(literal(OrderedSet, args))).variadic(),
    Op::pure("ocl::Set", &[VALID], |_, args| Ok(literal(Set, args))).variadic(),
    Op::pure("ocl::Bag", &[VALID], |_, args| Ok(literal(Bag, args))).variadic(),
];

/// The conversions, in the order of [`CollectionKind`].
pub static CONVERSIONS: [Op; 4] = [
    Op::pure("ocl::asSequence", ALONE, |rt, args| convert(rt, &args[0], Sequence)),
    Op::pure("ocl::asOrderedSet", ALONE, |rt, args| convert(rt, &args[0], OrderedSet)),
    Op::pure("ocl::asSet", ALONE, |rt, args| convert(rt, &args[0], Set)),
    Op::pure("ocl::asBag", ALONE, |rt, args| convert(rt, &args[0], Bag)),
];

/// `first..last`, as a sequence.
pub static RANGE: Op = Op::pure("ocl::..", &[Kinds::INTEGER, Kinds::INTEGER], |rt, args| {
    let bound = |value: &Value| value.as_i64().ok_or_else(|| rt.mismatch("an integer of 64 bits as a bound", value));
    let (first, last) = (bound(&args[0])?, bound(&args[1])?);
    rt.reserve(usize::try_from(last.saturating_sub(first).max(0)).unwrap_or(usize::MAX))?;
    Ok(sequence((first..=last).map(numbers::integer)))
});

/// Adds the elements of any number of collections to the first.
pub static INCLUDING_ALL: Op = Op::pure("ocl::includingAll", ALONE, |rt, args| {
    let mut all = elements(rt, args.first().unwrap_or(&Value::Null))?;
    for more in &args[1..] {
        all.items.extend_from_slice(&elements(rt, more)?.items);
    }
    Ok(all.like(all.kind, all.iter()))
})
.variadic();

pub static EXCLUDING: Op = Op::pure("ocl::excluding", WITH_VALUE, |rt, args| {
    let all = elements(rt, &args[0])?;
    Ok(all.with(all.iter().filter(|item| !all.equality.holds(item, &args[1]))))
});

pub static OPS: &[Op] = &[
    Op::pure("ocl::size", ALONE, |rt, args| Ok(count(rt.items(&args[0])?.len()))),
    Op::pure("ocl::isEmpty", ALONE, |rt, args| Ok(rt.items(&args[0])?.is_empty().into())),
    Op::pure("ocl::notEmpty", ALONE, |rt, args| Ok((!rt.items(&args[0])?.is_empty()).into())),
    Op::pure("ocl::includes", WITH_VALUE, |rt, args| Ok(includes(rt, &args[0], &args[1])?.into())),
    Op::pure("ocl::excludes", WITH_VALUE, |rt, args| Ok((!includes(rt, &args[0], &args[1])?).into())),
    Op::pure("ocl::includesAll", PAIR, |rt, args| has_each(rt, args, true)),
    Op::pure("ocl::excludesAll", PAIR, |rt, args| has_each(rt, args, false)),
    Op::pure("ocl::count", WITH_VALUE, |rt, args| {
        let all = elements(rt, &args[0])?;
        Ok(count(all.items.iter().filter(|item| all.equality.holds(item, &args[1])).count()))
    }),
    Op::pure("ocl::sum", ALONE, |rt, args| {
        elements(rt, &args[0])?.items.iter().try_fold(Value::Int(0), |sum, item| numbers::add(rt, &sum, item))
    }),
    Op::pure("ocl::max", ALONE, |rt, args| extreme(rt, &args[0], Ordering::Greater)),
    Op::pure("ocl::min", ALONE, |rt, args| extreme(rt, &args[0], Ordering::Less)),
    Op::pure("ocl::including", WITH_VALUE, |rt, args| {
        let all = elements(rt, &args[0])?;
        let is_new = !all.kind.is_unique() || all.members().position(&args[1]).is_none();
        Ok(all.with(all.iter().chain(is_new.then(|| args[1].clone()))))
    }),
    Op { ..INCLUDING_ALL },
    Op { ..EXCLUDING },
    Op::pure("ocl::excludingAll", PAIR, difference),
    Op::pure("ocl::-", PAIR, difference),
    Op::pure("ocl::union", PAIR, |rt, args| {
        let (a, b) = (elements(rt, &args[0])?, elements(rt, &args[1])?);
        Ok(a.like(union_kind(a.kind, b.kind), a.iter().chain(b.iter())))
    }),
    Op::pure("ocl::intersection", PAIR, intersection),
    Op::pure("ocl::symmetricDifference", PAIR, |rt, args| {
        let (a, b) = (elements(rt, &args[0])?, elements(rt, &args[1])?);
        Ok(a.with(without(&a, &b).chain(without(&b, &a))))
    }),
    Op::pure("ocl::product", PAIR, product),
    Op::pure("ocl::flatten", ALONE, |rt, args| {
        let all = Elements::of(rt, &args[0])?;
        Ok(all.like(all.kind, flatten(rt, all.items.clone())?))
    }),
    Op::pure("ocl::selectByKind", WITH_TYPE, |rt, args| select_by(rt, args, false)),
    Op::pure("ocl::selectByType", WITH_TYPE, |rt, args| select_by(rt, args, true)),
];

pub fn union_kind(a: CollectionKind, b: CollectionKind) -> CollectionKind {
    CollectionKind::of(a == Sequence && b == Sequence, a.is_unique() && b.is_unique())
}

pub fn intersection_kind(a: CollectionKind, b: CollectionKind) -> CollectionKind {
    CollectionKind::of(false, a.is_unique() || b.is_unique())
}

pub(super) fn literal(kind: CollectionKind, items: &[Value]) -> Value {
    Collection::new(kind, Equality::Ocl, items.iter().cloned()).into()
}

pub(crate) fn sequence(items: impl IntoIterator<Item = impl Into<Value>>) -> Value {
    Collection::new(Sequence, Equality::Ocl, items.into_iter().map(Into::into)).into()
}

/// The elements that are no collections, in order, however deep they lie.
pub(super) fn flatten(rt: &mut dyn Runtime, items: Items) -> Outcome<Items> {
    if !items.iter().any(|item| matches!(item, Value::Collection(_) | Value::Live(..))) {
        return Ok(items);
    }
    let (mut flat, mut open) = (Items::new(), vec![items.into_iter()]);
    let mut seen = 0usize;
    while let Some(rest) = open.last_mut() {
        match rest.next().map(|item| item.items(rt.store()).ok_or(item)) {
            None => drop(open.pop()),
            Some(Err(plain)) => flat.push(plain),
            Some(Ok(inner)) => {
                // Collections that share their parts can be far larger flat, so the size is asked for as it doubles.
                let before = seen;
                seen += inner.len();
                if seen.leading_zeros() < before.leading_zeros() {
                    rt.reserve(seen)?;
                }
                open.push(inner.into_iter());
            }
        }
    }
    Ok(flat)
}

fn convert(rt: &mut dyn Runtime, collection: &Value, kind: CollectionKind) -> Outcome {
    let all = Elements::of(rt, collection)?;
    if all.kind.is_unique() || !kind.is_unique() {
        return Ok(Collection::from_distinct(kind, all.equality, all.items).into());
    }
    rt.reserve(all.items.len())?;
    Ok(all.like(kind, all.iter()))
}

/// Only a collection that something else holds too can be asked again, and so is worth an index.
fn includes(rt: &dyn Runtime, collection: &Value, wanted: &Value) -> Outcome<bool> {
    match collection {
        Value::Collection(shared) if Rc::strong_count(shared) > 1 => Ok(shared.contains(wanted)),
        _ => Ok(Elements::of(rt, collection)?.members().position(wanted).is_some()),
    }
}

fn has_each(rt: &mut dyn Runtime, args: &[Value], included: bool) -> Outcome {
    let members = elements(rt, &args[0])?.members();
    Ok(elements(rt, &args[1])?.items.iter().all(|item| members.contains(item) == included).into())
}

fn extreme(rt: &mut dyn Runtime, collection: &Value, wanted: Ordering) -> Outcome {
    let all = elements(rt, collection)?;
    let first =
        all.iter().next().ok_or_else(|| Fault::error("an empty collection has no greatest or least element"))?;
    all.items.iter().try_fold(first, |best, item| numbers::extreme(rt, wanted, &best, item))
}

fn without(all: &Elements, unwanted: &Elements) -> impl Iterator<Item = Value> {
    let unwanted = unwanted.members();
    all.iter().filter(move |item| !unwanted.contains(item))
}

pub(crate) fn difference(rt: &mut dyn Runtime, args: &[Value]) -> Outcome {
    let (all, unwanted) = (elements(rt, &args[0])?, elements(rt, &args[1])?);
    Ok(all.with(without(&all, &unwanted)))
}

#[expect(clippy::mutable_key_type, reason = "OCL never changes a collection")]
fn intersection(rt: &mut dyn Runtime, args: &[Value]) -> Outcome {
    let (a, b) = (elements(rt, &args[0])?, elements(rt, &args[1])?);
    let mut unmatched: FxHashMap<Key, usize> = FxHashMap::default();
    b.iter().for_each(|item| *unmatched.entry(Key(item, a.equality)).or_default() += 1);
    let is_matched = |item: &Value| {
        let left = unmatched.get_mut(&Key(item.clone(), a.equality));
        left.filter(|left| **left > 0).map(|left| *left -= 1).is_some()
    };
    Ok(a.like(intersection_kind(a.kind, b.kind), a.iter().filter(is_matched)))
}

fn product(rt: &mut dyn Runtime, args: &[Value]) -> Outcome {
    const VALUES_IN_A_PAIR: usize = 8;
    let (a, b) = (Elements::of(rt, &args[0])?, Elements::of(rt, &args[1])?);
    rt.reserve(a.items.len().saturating_mul(b.items.len()).saturating_mul(VALUES_IN_A_PAIR))?;
    let pair =
        |first, second| Value::Tuple(Map::from_iter([("first".into(), first), ("second".into(), second)]).into());
    Ok(a.like(Set, a.iter().flat_map(|first| b.iter().map(move |second| pair(first.clone(), second)))))
}

fn select_by(rt: &mut dyn Runtime, args: &[Value], exact: bool) -> Outcome {
    let (all, ty) = (elements(rt, &args[0])?, any::type_in(rt, &args[1])?);
    Ok(all.with(all.iter().filter(|item| !item.is_null() && any::is_instance(rt.store(), item, ty, exact))))
}
