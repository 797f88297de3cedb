//! Asking collections, and copying them.

use std::cmp::Ordering;

use ecow::EcoString;
use motet_model::Store;

use super::iteration::SIZE;
use super::number::{Arithmetic, Pair, extreme};
use super::operator::is_collection;
use super::{ANY, COLLECTION, INT, MAP, NUMBER, STR, TYPE, collection, integer, sequence, size, text, to_string, wrap};
use crate::library::java::Cursor;
use crate::library::shared::length;
use crate::{Collection, CollectionKind, Equality, Fault, Items, Kinds, Op, Outcome, Runtime, Type, TypeTest, Value};

/// A collection may hold itself, and then has no flat form.
const DEEPEST_FLATTENED: usize = 100_000;
/// What counts as a collection of one. Java's objects may have a `size` of their own.
const SCALAR: Kinds = ANY.difference(COLLECTION).difference(MAP);
const ONE: &[Kinds] = &[COLLECTION];
const WITH_ANY: &[Kinds] = &[COLLECTION, ANY];
const TWO: &[Kinds] = &[COLLECTION, COLLECTION];

pub(super) const METHODS: &[Op] = &[
    Op { ..SIZE },
    Op::pure("eol::size", &[SCALAR], |_, _| Ok(1.into())),
    Op::pure("eol::isEmpty", ONE, |runtime, a| Ok((length(runtime.store(), &a[0]) == 0).into())),
    Op::pure("eol::notEmpty", ONE, |runtime, a| Ok((length(runtime.store(), &a[0]) > 0).into())),
    Op::pure("eol::includes", WITH_ANY, |runtime, a| Ok(contains(runtime, &a[0], &a[1]).into())),
    Op::pure("eol::contains", WITH_ANY, |runtime, a| Ok(contains(runtime, &a[0], &a[1]).into())),
    Op::pure("eol::excludes", WITH_ANY, |runtime, a| Ok((!contains(runtime, &a[0], &a[1])).into())),
    Op::pure("eol::includesAll", TWO, |runtime, a| is_each_held(runtime, a, true)),
    Op::pure("eol::containsAll", TWO, |runtime, a| is_each_held(runtime, a, true)),
    Op::pure("eol::excludesAll", TWO, |runtime, a| is_each_held(runtime, a, false)),
    Op::pure("eol::count", WITH_ANY, |runtime, a| Ok(size(runtime.items(&a[0])?.iter().filter(is(&a[1])).count()))),
    Op::pure("eol::indexOf", WITH_ANY, |runtime, a| {
        Ok(position(runtime.store(), &a[0], &a[1]).map_or((-1).into(), size))
    }),
    Op::pure("eol::lastIndexOf", WITH_ANY, |runtime, a| {
        Ok(runtime.items(&a[0])?.iter().rposition(|item| is(&a[1])(&item)).map_or((-1).into(), size))
    }),
    Op::pure("eol::at", &[COLLECTION, INT], |runtime, a| at(runtime.store(), &a[0], integer(&a[1]))),
    Op::pure("eol::get", &[COLLECTION, INT], |runtime, a| at(runtime.store(), list(runtime, &a[0])?, integer(&a[1]))),
    Op::pure("eol::first", ONE, |runtime, a| nth(runtime.store(), &a[0], 0)),
    Op::pure("eol::second", ONE, |runtime, a| nth(runtime.store(), &a[0], 1)),
    Op::pure("eol::third", ONE, |runtime, a| nth(runtime.store(), &a[0], 2)),
    Op::pure("eol::fourth", ONE, |runtime, a| nth(runtime.store(), &a[0], 3)),
    Op::pure("eol::last", ONE, |runtime, a| nth(runtime.store(), &a[0], length(runtime.store(), &a[0]) as i64 - 1)),
    Op::changes("eol::random", ONE, |runtime, a| {
        let Draws(state) = runtime.state();
        *state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        let draw = (*state >> 33) as usize;
        nth(runtime.store(), &a[0], (draw % length(runtime.store(), &a[0]).max(1)) as i64)
    }),
    Op::pure("eol::first", &[COLLECTION, INT], |runtime, a| {
        Ok(sequence(runtime.items(&a[0])?.into_iter().take(integer(&a[1]).try_into().unwrap_or(0))))
    }),
    Op::pure("eol::subList", &[COLLECTION, INT, INT], |runtime, a| {
        let items = runtime.items(list(runtime, &a[0])?)?;
        let from = index_below(integer(&a[1]), items.len() + 1, items.len())?;
        let to = index_below(integer(&a[2]), items.len() + 1, items.len())?;
        let part = items.get(from..to).ok_or_else(|| Fault::error(format!("the start {from} is past the end {to}")))?;
        Ok(sequence(part.iter().cloned()))
    }),
    Op::pure("eol::sum", ONE, |runtime, a| total(runtime.items(&a[0])?, 0, Arithmetic::Add)),
    Op::pure("eol::product", ONE, |runtime, a| match runtime.items(&a[0])? {
        items if items.is_empty() => Ok(Value::Float(0.0)),
        items => total(items, 1, Arithmetic::Multiply),
    }),
    Op::pure("eol::max", ONE, |runtime, a| outermost(runtime, a, Ordering::Greater)),
    Op::pure("eol::max", &[COLLECTION, NUMBER], |runtime, a| outermost(runtime, a, Ordering::Greater)),
    Op::pure("eol::min", ONE, |runtime, a| outermost(runtime, a, Ordering::Less)),
    Op::pure("eol::min", &[COLLECTION, NUMBER], |runtime, a| outermost(runtime, a, Ordering::Less)),
    Op::pure("eol::concat", ONE, concat),
    Op::pure("eol::concat", &[COLLECTION, STR], concat),
    Op::pure("eol::asSequence", &[ANY], |runtime, a| Ok(convert(runtime, &a[0], CollectionKind::Sequence))),
    Op::pure("eol::toArray", ONE, |runtime, a| Ok(convert(runtime, &a[0], CollectionKind::Sequence))),
    Op::pure("eol::asOrderedSet", &[ANY], |runtime, a| Ok(convert(runtime, &a[0], CollectionKind::OrderedSet))),
    Op::pure("eol::asSet", &[ANY], |runtime, a| Ok(convert(runtime, &a[0], CollectionKind::Set))),
    Op::pure("eol::asConcurrentSet", ONE, |runtime, a| Ok(convert(runtime, &a[0], CollectionKind::Set))),
    Op::pure("eol::asBag", &[ANY], |runtime, a| Ok(convert(runtime, &a[0], CollectionKind::Bag))),
    Op::pure("eol::asConcurrentBag", ONE, |runtime, a| Ok(convert(runtime, &a[0], CollectionKind::Bag))),
    Op::pure("eol::iterator", ONE, |runtime, a| Ok(Cursor::over(runtime.items(&a[0])?))),
    Op::pure("eol::clone", ONE, |runtime, a| Ok(wrap(kind_of(runtime, &a[0]), runtime.items(&a[0])?))),
    Op::pure("eol::createCollection", ONE, |runtime, a| Ok(wrap(kind_of(runtime, &a[0]), Items::new()))),
    Op::pure("eol::including", WITH_ANY, |runtime, a| with(runtime, &a[0], [a[1].clone()].into())),
    Op::pure("eol::includingAll", TWO, |runtime, a| runtime.items(&a[1]).and_then(|more| with(runtime, &a[0], more))),
    Op::pure("eol::excluding", WITH_ANY, |runtime, a| without(runtime, &a[0], [a[1].clone()].into())),
    Op::pure("eol::excludingAll", TWO, |runtime, a| without(runtime, &a[0], runtime.items(&a[1])?)),
    Op::pure("eol::invert", ONE, |runtime, a| Ok(sequence(runtime.items(&a[0])?.into_iter().rev()))),
    Op::pure("eol::flatten", ONE, |runtime, a| flatten(runtime, &a[0])),
    Op::pure("eol::selectByKind", &[COLLECTION, TYPE], |runtime, a| select_by(runtime, a, |ty| &ty.kind_of)),
    Op::pure("eol::selectByType", &[COLLECTION, TYPE], |runtime, a| select_by(runtime, a, |ty| &ty.type_of)),
    Op::pure("eol::powerset", ONE, |runtime, a| {
        let items = Collection::new(CollectionKind::Set, Equality::Java, runtime.items(&a[0])?).items();
        let count = 1usize << items.len().min(30);
        runtime.reserve(count.saturating_mul(items.len()))?;
        let members = |bits: usize| items.iter().enumerate().filter(move |(at, _)| bits >> at & 1 == 1);
        let subset = |bits| wrap(CollectionKind::Set, members(bits).map(|(_, item)| item.clone()).collect());
        Ok(wrap(CollectionKind::Set, (0..count).map(subset).collect()))
    }),
];

/// The state of `random`, which draws the same in every run.
#[derive(Default)]
struct Draws(u64);

pub(super) fn kind_of(runtime: &dyn Runtime, collection: &Value) -> CollectionKind {
    collection.collection_kind(runtime.schema()).unwrap_or(CollectionKind::Sequence)
}

/// Whether Java sees a collection as a `List`, as it does every feature.
pub(super) fn is_list(value: &Value) -> bool {
    matches!(value, Value::Live(..))
        || matches!(value, Value::Collection(list) if list.kind == CollectionKind::Sequence)
}

pub(super) fn list<'a>(runtime: &dyn Runtime, value: &'a Value) -> Outcome<&'a Value> {
    if is_list(value) { Ok(value) } else { Err(runtime.mismatch("a Sequence", value)) }
}

/// An index that must be below `bound`, in a collection of this length.
pub(super) fn index_below(index: i64, bound: usize, length: usize) -> Outcome<usize> {
    let outside = || Fault::error(format!("index {index} is outside a collection of size {length}"));
    usize::try_from(index).ok().filter(|&index| index < bound).ok_or_else(outside)
}

/// An index out of range is an error in a list, and gives null elsewhere.
pub(super) fn at(store: &Store, collection: &Value, index: i64) -> Outcome {
    let length = length(store, collection);
    Ok(match (index_below(index, length, length), collection) {
        (Ok(index), Value::Collection(collection)) => collection.get(index).into(),
        (Ok(index), Value::Live(object, feature)) => store.values(*object, *feature).get(index).into(),
        (Err(outside), _) if is_list(collection) => return Err(outside),
        _ => Value::Null,
    })
}

fn nth(store: &Store, collection: &Value, index: i64) -> Outcome {
    if length(store, collection) == 0 { Ok(Value::Null) } else { at(store, collection, index) }
}

fn is(wanted: &Value) -> impl Fn(&&Value) -> bool {
    move |item| Equality::Java.holds(item, wanted)
}

pub(super) fn position(store: &Store, collection: &Value, wanted: &Value) -> Option<usize> {
    match collection {
        Value::Collection(collection) => collection.position(wanted),
        Value::Live(object, feature) => store.values(*object, *feature).position(&wanted.to_datum()?),
        _ => None,
    }
}

fn contains(runtime: &mut dyn Runtime, collection: &Value, wanted: &Value) -> bool {
    match (collection, wanted.to_datum()) {
        // A list finds an element that has changed since it came in, and an index would not.
        (Value::Collection(list), _) if !list.kind.is_unique() && wanted.address().is_some() => {
            list.position(wanted).is_some()
        }
        (Value::Collection(collection), _) => collection.contains(wanted),
        (Value::Live(object, feature), Some(datum)) => runtime.store_mut().contains(*object, *feature, &datum),
        _ => false,
    }
}

/// Elements in a form that is quick to ask for members.
pub(super) fn members(items: Items) -> Collection {
    Collection::from_distinct(CollectionKind::Bag, Equality::Java, items)
}

fn is_each_held(runtime: &mut dyn Runtime, a: &[Value], held: bool) -> Outcome {
    let own = match &a[0] {
        Value::Collection(set) if set.kind.is_unique() && set.equality == Equality::Java => set.clone(),
        other => members(runtime.items(other)?).into(),
    };
    Ok(runtime.items(&a[1])?.iter().all(|item| own.contains(item) == held).into())
}

/// What is no number is passed over.
fn total(items: Items, start: i32, arithmetic: Arithmetic) -> Outcome {
    items
        .iter()
        .try_fold(start.into(), |total, item| Pair::of(&total, item).map_or(Ok(total), |pair| pair.apply(arithmetic)))
}

fn outermost(runtime: &mut dyn Runtime, a: &[Value], direction: Ordering) -> Outcome {
    let items = runtime.items(&a[0])?;
    let found = items.iter().filter(|item| item.as_f64().is_some()).reduce(|a, b| extreme(a, b, direction));
    Ok(found.or(a.get(1)).cloned().unwrap_or(0.into()))
}

fn concat(runtime: &mut dyn Runtime, a: &[Value]) -> Outcome {
    let (mut joined, mut allowed) = (EcoString::new(), 1 << 10);
    for (index, item) in runtime.items(&a[0])?.iter().enumerate() {
        joined.push_str(a.get(1).filter(|_| index > 0).map_or("", text));
        if !item.is_null() {
            joined.push_str(&to_string(runtime.store(), item));
        }
        if joined.len() > allowed {
            runtime.reserve_text(joined.len())?;
            allowed = 2 * joined.len();
        }
    }
    Ok(joined.into())
}

/// The elements of a collection, those that an iterator has left, or any other value alone.
pub(super) fn spread(runtime: &dyn Runtime, value: &Value) -> Items {
    let items = value.items(runtime.store()).or_else(|| value.as_native().map(Cursor::rest));
    items.unwrap_or_else(|| [value.clone()].into())
}

fn convert(runtime: &dyn Runtime, value: &Value, kind: CollectionKind) -> Value {
    let items = spread(runtime, value);
    if kind.is_unique() { collection(kind, items) } else { wrap(kind, items) }
}

fn with(runtime: &mut dyn Runtime, own: &Value, more: Items) -> Outcome {
    let items = runtime.items(own)?;
    runtime.reserve(items.len() + more.len())?;
    Ok(collection(kind_of(runtime, own), items.into_iter().chain(more)))
}

pub(super) fn without(runtime: &dyn Runtime, own: &Value, unwanted: Items) -> Outcome {
    let unwanted = members(unwanted);
    Ok(wrap(kind_of(runtime, own), runtime.items(own)?.into_iter().filter(|item| !unwanted.contains(item)).collect()))
}

fn select_by(runtime: &dyn Runtime, a: &[Value], test: fn(&Type) -> &TypeTest) -> Outcome {
    let fits = |item: &Value| a[1].as_type().is_some_and(|ty| test(ty).admits(runtime.store(), item));
    Ok(wrap(kind_of(runtime, &a[0]), runtime.items(&a[0])?.into_iter().filter(fits).collect()))
}

/// A sequence of all that is in a collection, at any depth, and is no collection. One that is flat already is
/// itself the result.
pub fn flatten(runtime: &mut dyn Runtime, collection: &Value) -> Outcome {
    let items = runtime.items(collection)?;
    if !items.iter().any(is_collection) {
        return Ok(collection.clone());
    }
    let (mut flat, mut open) = (Items::new(), vec![items.into_iter()]);
    while let Some(rest) = open.last_mut() {
        match rest.next().map(|item| (item.items(runtime.store()), item)) {
            None => drop(open.pop()),
            Some((Some(_), _)) if open.len() > DEEPEST_FLATTENED => {
                return Err(Fault::error("a collection that holds itself cannot be flattened"));
            }
            Some((Some(inner), _)) => {
                runtime.reserve(inner.len() + 1)?;
                open.push(inner.into_iter());
            }
            Some((None, item)) => {
                flat.push(item);
                if flat.len().is_power_of_two() {
                    runtime.reserve(flat.len())?;
                }
            }
        }
    }
    Ok(wrap(CollectionKind::Sequence, flat))
}
