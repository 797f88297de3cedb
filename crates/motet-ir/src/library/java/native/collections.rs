//! The common classes of `java.util`. Their instances are the language's own collections and maps.

use std::cmp::Ordering;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::super::arguments::*;
use super::super::object::{bucket, compare};
use super::Class;
use crate::{Collection, CollectionKind, Equality, Fault, Items, Kinds, Map, Op, Outcome, Runtime, Value};

const LIST: Kinds = Kinds::SEQUENCE;
const SET: Kinds = Kinds::SET.union(Kinds::ORDERED_SET);
const MAP: Kinds = Kinds::MAP;

/// A class that is made empty, with a capacity, or as a copy.
macro_rules! container {
    ($name:literal, $instances:expr, $copied:expr, $make:expr) => {
        Class {
            constructors: &[
                Op::changes(concat!($name, "::new"), &[], $make),
                Op::changes(concat!($name, "::new"), &[$copied.union(INT)], $make),
            ],
            ..Class::new(concat!("class ", $name), $instances)
        }
    };
}

pub const CLASSES: &[Class] = &[
    Class::new("class java.util.Collection", COLLECTION),
    Class::new("class java.util.List", LIST.union(Kinds::ORDERED_SET)),
    Class::new("class java.util.Set", SET),
    Class::new("class java.util.Map", MAP),
    container!("java.util.ArrayList", LIST, COLLECTION, |runtime, a| Ok(list(initial(runtime, a)))),
    container!("java.util.Vector", LIST, COLLECTION, |runtime, a| Ok(list(initial(runtime, a)))),
    container!("java.util.Stack", LIST, COLLECTION, |runtime, a| queue(runtime, a, End::Last)),
    container!("java.util.LinkedList", LIST, COLLECTION, |runtime, a| queue(runtime, a, End::First)),
    container!("java.util.ArrayDeque", LIST, COLLECTION, |runtime, a| queue(runtime, a, End::First)),
    container!("java.util.HashSet", SET, COLLECTION, set),
    container!("java.util.LinkedHashSet", SET, COLLECTION, set),
    container!("java.util.HashMap", MAP, MAP, |_, a| Ok(filled(Map::arranged(by_bucket), a))),
    container!("java.util.TreeMap", MAP, MAP, |_, a| Ok(filled(Map::arranged(by_key), a))),
    container!("java.util.LinkedHashMap", MAP, MAP, |_, a| Ok(filled(Map::default(), a))),
    Class { statics: UTILITIES, ..Class::new("class java.util.Collections", Kinds::empty()) },
    Class {
        statics: &[Op::pure("java.util.Arrays::asList", &[NATIVE, ANY], |_, a| Ok(list(a[1..].to_vec()))).variadic()],
        ..Class::new("class java.util.Arrays", Kinds::empty())
    },
];

const UTILITIES: &[Op] = &[
    Op::changes("java.util.Collections::sort", &[NATIVE, LIST], |runtime, a| {
        let items = comparable(runtime, &a[1])?;
        rearrange(&a[1], |list| {
            *list = items;
            list.make_mut().sort_by(order);
        })
    }),
    Op::changes("java.util.Collections::reverse", &[NATIVE, LIST], |_, a| {
        rearrange(&a[1], |list| list.make_mut().reverse())
    }),
    Op::pure("java.util.Collections::max", &[NATIVE, COLLECTION], |runtime, a| {
        comparable(runtime, &a[1])?.into_iter().max_by(order).ok_or_else(empty)
    }),
    Op::pure("java.util.Collections::min", &[NATIVE, COLLECTION], |runtime, a| {
        comparable(runtime, &a[1])?.into_iter().min_by(order).ok_or_else(empty)
    }),
    Op::pure("java.util.Collections::frequency", &[NATIVE, COLLECTION, ANY], |runtime, a| {
        Ok(size(runtime.items(&a[1])?.iter().filter(|item| Equality::Java.holds(item, &a[2])).count()))
    }),
];

/// The methods of stacks and queues that lists lack.
pub const METHODS: &[Op] = &[
    Op::changes("java::push", &[LIST, ANY], |runtime, a| {
        let top = top(runtime, a)?;
        put(runtime, a, top).map(|_| if top == End::Last { a[1].clone() } else { Value::Null })
    }),
    Op::changes("java::pop", &[LIST], |runtime, a| {
        let top = top(runtime, a)?;
        take(runtime, a, top)?.ok_or_else(empty)
    }),
    Op::reads("java::peek", &[LIST], |runtime, a| match top(runtime, a)? {
        End::Last => look(runtime, a, End::Last)?.ok_or_else(empty),
        End::First => Ok(look(runtime, a, End::First)?.into()),
    }),
    Op::reads("java::empty", &[LIST], |runtime, a| Ok(look(runtime, a, End::First)?.is_none().into())),
    Op::changes("java::offer", &[LIST, ANY], |runtime, a| put(runtime, a, End::Last).map(|_| true.into())),
    Op::changes("java::poll", &[LIST], |runtime, a| Ok(take(runtime, a, End::First)?.into())),
    Op::changes("java::addFirst", &[LIST, ANY], |runtime, a| put(runtime, a, End::First)),
    Op::changes("java::addLast", &[LIST, ANY], |runtime, a| put(runtime, a, End::Last)),
    Op::changes("java::pollFirst", &[LIST], |runtime, a| Ok(take(runtime, a, End::First)?.into())),
    Op::changes("java::pollLast", &[LIST], |runtime, a| Ok(take(runtime, a, End::Last)?.into())),
    Op::reads("java::peekFirst", &[LIST], |runtime, a| Ok(look(runtime, a, End::First)?.into())),
    Op::reads("java::peekLast", &[LIST], |runtime, a| Ok(look(runtime, a, End::Last)?.into())),
    Op::reads("java::getFirst", &[LIST], |runtime, a| look(runtime, a, End::First)?.ok_or_else(empty)),
    Op::reads("java::getLast", &[LIST], |runtime, a| look(runtime, a, End::Last)?.ok_or_else(empty)),
];

#[derive(Clone, Copy, PartialEq)]
enum End {
    First,
    Last,
}

/// The lists that were made as stacks or queues, each with the end that `push` adds to.
#[derive(Default)]
struct Queues(FxHashMap<*const Collection, (Rc<Collection>, End)>);

fn initial(runtime: &dyn Runtime, a: &[Value]) -> Items {
    a.first().and_then(|copied| copied.items(runtime.store())).unwrap_or_default()
}

fn set(runtime: &mut dyn Runtime, a: &[Value]) -> Outcome {
    Ok(Collection::new(CollectionKind::Set, Equality::Java, initial(runtime, a)).into())
}

fn queue(runtime: &mut dyn Runtime, a: &[Value], top: End) -> Outcome {
    let list = Rc::new(Collection::new(CollectionKind::Sequence, Equality::Java, initial(runtime, a)));
    runtime.state::<Queues>().0.insert(Rc::as_ptr(&list), (list.clone(), top));
    Ok(Value::Collection(list))
}

fn receiver(runtime: &mut dyn Runtime, a: &[Value]) -> Outcome<(Rc<Collection>, End)> {
    let address = if let Value::Collection(list) = &a[0] { Rc::as_ptr(list) } else { std::ptr::null() };
    runtime.state::<Queues>().0.get(&address).cloned().ok_or_else(|| runtime.mismatch("a Java stack or queue", &a[0]))
}

fn top(runtime: &mut dyn Runtime, a: &[Value]) -> Outcome<End> {
    Ok(receiver(runtime, a)?.1)
}

fn put(runtime: &mut dyn Runtime, a: &[Value], end: End) -> Outcome {
    let list = receiver(runtime, a)?.0;
    list.insert(if end == End::First { 0 } else { list.len() }, a[1].clone());
    Ok(Value::Null)
}

fn take(runtime: &mut dyn Runtime, a: &[Value], end: End) -> Outcome<Option<Value>> {
    let list = receiver(runtime, a)?.0;
    Ok(list.len().checked_sub(1).map(|last| list.remove(if end == End::First { 0 } else { last })))
}

fn look(runtime: &mut dyn Runtime, a: &[Value], end: End) -> Outcome<Option<Value>> {
    let list = receiver(runtime, a)?.0;
    Ok(list.get(if end == End::First { 0 } else { list.len().saturating_sub(1) }))
}

fn empty() -> Fault {
    Fault::error("the collection is empty")
}

fn filled(map: Map, a: &[Value]) -> Value {
    if let [Value::Map(copied)] = a {
        copied.entries().into_iter().for_each(|(key, value)| drop(map.insert(key, value)));
    }
    map.into()
}

fn order(a: &Value, b: &Value) -> Ordering {
    compare(a, b).unwrap_or_default().cmp(&0)
}

/// The first value that cannot be compared with the first of all.
fn misfit<'a>(values: impl Iterator<Item = &'a Value> + Clone) -> Option<&'a Value> {
    let first = values.clone().next()?;
    values.skip(1).find(|value| compare(first, value).is_none())
}

fn comparable(runtime: &dyn Runtime, collection: &Value) -> Outcome<Items> {
    let items = runtime.items(collection)?;
    match misfit(items.iter()) {
        Some(misfit) => Err(runtime.mismatch("values of one comparable Java class", misfit)),
        None => Ok(items),
    }
}

fn rearrange(list: &Value, edit: impl FnOnce(&mut Items)) -> Outcome {
    match list {
        Value::Collection(list) if !list.read_only => list.edit(edit),
        _ => return Err(Fault::java("Collections, on a list that belongs to a model")),
    }
    Ok(Value::Null)
}

fn by_key(entries: &mut [(Value, Value)]) {
    if misfit(entries.iter().map(|entry| &entry.0)).is_none() {
        entries.sort_by(|a, b| order(&a.0, &b.0));
    }
}

fn by_bucket(entries: &mut [(Value, Value)]) {
    let count = entries.len();
    entries.sort_by_cached_key(|(key, _)| bucket(key, count));
}
