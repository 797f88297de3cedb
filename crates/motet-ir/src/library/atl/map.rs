//! Operations on maps and tuples.

use super::arguments::{ANY, collection, size};
use crate::library::shared::map_of;
use crate::{CollectionKind, Equality, Kinds, Map, Op, Outcome, Runtime, Value};

const A_MAP: Kinds = Kinds::MAP;

/// Takes keys and values in turn.
pub static MAP: Op = Op::pure("atl::Map", &[ANY], |_, a| Ok(map_of(a).into())).variadic();

/// Takes names, as strings, and values in turn.
pub static TUPLE: Op = Op::pure("atl::Tuple", &[ANY], |_, a| Ok(Value::Tuple(map_of(a).into()))).variadic();

pub const OPERATIONS: &[Op] = &[
    Op::pure("atl::get", &[A_MAP, ANY], |_, a| Ok(get(&a[0], &a[1]).into())),
    Op::pure("atl::including", &[A_MAP, ANY, ANY], |_, a| {
        Ok(entries(&a[0]).chain([(a[1].clone(), a[2].clone())]).collect::<Map>().into())
    }),
    Op::pure("atl::union", &[A_MAP, A_MAP], |_, a| Ok(entries(&a[0]).chain(entries(&a[1])).collect::<Map>().into())),
    Op::pure("atl::getKeys", &[A_MAP], keys),
    Op::pure("atl::getValues", &[A_MAP], values),
    Op::pure("atl::asMap", &[Kinds::TUPLE], |_, a| Ok(entries(&a[0]).collect::<Map>().into())),
];

pub const JAVA_METHODS: &[Op] = &[
    Op::pure("java::size", &[A_MAP], |_, a| Ok(size(map(&a[0]).map_or(0, Map::len)))),
    Op::pure("java::isEmpty", &[A_MAP], |_, a| Ok(map(&a[0]).is_none_or(Map::is_empty).into())),
    Op::pure("java::containsKey", &[A_MAP, ANY], |_, a| Ok(get(&a[0], &a[1]).is_some().into())),
    Op::pure("java::containsValue", &[A_MAP, ANY], |_, a| {
        Ok(entries(&a[0]).any(|(_, value)| Equality::Java.holds(&value, &a[1])).into())
    }),
    Op::pure("java::getOrDefault", &[A_MAP, ANY, ANY], |_, a| Ok(get(&a[0], &a[1]).unwrap_or(a[2].clone()))),
    Op::pure("java::keySet", &[A_MAP], keys),
    Op::pure("java::values", &[A_MAP], values),
    Op::changes("java::put", &[A_MAP, ANY, ANY], |_, a| {
        Ok(map(&a[0]).and_then(|map| map.insert(a[1].clone(), a[2].clone())).into())
    }),
    Op::changes("java::remove", &[A_MAP, ANY], |_, a| Ok(map(&a[0]).and_then(|map| map.remove(&a[1])).into())),
];

fn map(value: &Value) -> Option<&Map> {
    if let Value::Map(map) | Value::Tuple(map) = value { Some(map) } else { None }
}

fn get(value: &Value, key: &Value) -> Option<Value> {
    map(value)?.get(key)
}

fn entries(value: &Value) -> impl Iterator<Item = (Value, Value)> + use<> {
    map(value).map(Map::entries).unwrap_or_default().into_iter()
}

fn keys(_: &mut dyn Runtime, a: &[Value]) -> Outcome {
    Ok(collection(CollectionKind::Set, entries(&a[0]).map(|(key, _)| key)))
}

fn values(_: &mut dyn Runtime, a: &[Value]) -> Outcome {
    Ok(collection(CollectionKind::Bag, entries(&a[0]).map(|(_, value)| value)))
}
