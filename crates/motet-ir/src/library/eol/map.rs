//! Maps, tuples, and `[ ]`.

use super::changes::replace;
use super::collection::at;
use super::operator::is_collection;
use super::{ANY, MAP, Record, collection, size};
use crate::{CollectionKind, Equality, Map, Op, Outcome, Runtime, Value};

pub static ITEM: Op = Op::pure("eol::item", &[ANY, ANY], |runtime, a| match a {
    [Value::Map(map) | Value::Tuple(map), key] => Ok(map.get(key).into()),
    [list, Value::Int(index)] if is_collection(list) => at(runtime.store(), list, (*index).into()),
    _ => Err(bad_index(runtime, a)),
});

pub static SET_ITEM: Op = Op::changes("eol::setItem", &[ANY, ANY, ANY], |runtime, a| match a {
    [Value::Map(_) | Value::Tuple(_), ..] => put(runtime, a).map(|_| a[0].clone()),
    [list, Value::Int(index), item] => replace(runtime, list, (*index).into(), item).map(|_| a[0].clone()),
    _ => Err(bad_index(runtime, a)),
});

pub static GET_OR_DEFAULT: Op = Op::pure("eol::getOrDefault", &[MAP, ANY, ANY], |runtime, a| {
    Ok(map(runtime, &a[0])?.get(&a[1]).unwrap_or_else(|| a[2].clone()))
});

pub(super) const METHODS: &[Op] = &[
    Op::pure("eol::size", &[MAP], |runtime, a| Ok(size(map(runtime, &a[0])?.len()))),
    Op::pure("eol::isEmpty", &[MAP], |runtime, a| Ok(map(runtime, &a[0])?.is_empty().into())),
    Op::pure("eol::get", &[MAP, ANY], |runtime, a| Ok(map(runtime, &a[0])?.get(&a[1]).into())),
    Op { ..GET_OR_DEFAULT },
    Op::pure("eol::containsKey", &[MAP, ANY], |runtime, a| Ok(map(runtime, &a[0])?.get(&a[1]).is_some().into())),
    Op::pure("eol::containsValue", &[MAP, ANY], |runtime, a| {
        Ok(map(runtime, &a[0])?.entries().iter().any(|(_, value)| Equality::Java.holds(value, &a[1])).into())
    }),
    Op::pure("eol::keySet", &[MAP], |runtime, a| view(runtime, a, CollectionKind::Set, |(key, _)| key)),
    Op::pure("eol::values", &[MAP], |runtime, a| view(runtime, a, CollectionKind::Bag, |(_, value)| value)),
    Op::pure("eol::entrySet", &[MAP], |runtime, a| view(runtime, a, CollectionKind::Set, Record::entry)),
    Op::changes("eol::put", &[MAP, ANY, ANY], put),
    Op::changes("eol::putIfAbsent", &[MAP, ANY, ANY], |runtime, a| {
        map(runtime, &a[0])?.get(&a[1]).filter(|old| !old.is_null()).map_or_else(|| put(runtime, a), Ok)
    }),
    Op::changes("eol::replace", &[MAP, ANY, ANY], |runtime, a| {
        if map(runtime, &a[0])?.get(&a[1]).is_some() { put(runtime, a) } else { Ok(Value::Null) }
    }),
    Op::changes("eol::putAll", &[MAP, MAP], |runtime, a| {
        let (own, more) = (map(runtime, &a[0])?, map(runtime, &a[1])?.entries());
        runtime.reserve(more.len())?;
        more.into_iter().for_each(|(key, value)| drop(own.insert(key, value)));
        Ok(Value::Null)
    }),
    Op::changes("eol::remove", &[MAP, ANY], |runtime, a| Ok(map(runtime, &a[0])?.remove(&a[1]).into())),
    Op::changes("eol::clear", &[MAP], |runtime, a| map(runtime, &a[0]).map(Map::clear).map(|()| Value::Null)),
];

fn map<'a>(runtime: &dyn Runtime, value: &'a Value) -> Outcome<&'a Map> {
    if let Value::Map(map) | Value::Tuple(map) = value { Ok(map) } else { Err(runtime.mismatch("a map", value)) }
}

fn bad_index(runtime: &dyn Runtime, a: &[Value]) -> crate::Fault {
    match is_collection(&a[0]) {
        true => runtime.mismatch("an Integer as the index", &a[1]),
        false => runtime.mismatch("a collection or a map before `[`", &a[0]),
    }
}

fn put(runtime: &mut dyn Runtime, a: &[Value]) -> Outcome {
    let map = map(runtime, &a[0])?;
    let old = map.insert(a[1].clone(), a[2].clone());
    if old.is_none() && map.len().is_power_of_two() {
        runtime.reserve(map.len())?;
    }
    Ok(old.into())
}

fn view(runtime: &dyn Runtime, a: &[Value], kind: CollectionKind, part: fn((Value, Value)) -> Value) -> Outcome {
    Ok(collection(kind, map(runtime, &a[0])?.entries().into_iter().map(part)))
}
