//! `EMap`: a list of objects with a `key` and a `value`, such as an annotation's details, used as a map.

use motet_model::{FeatureId, ObjectId, Store};

use super::arguments::*;
use super::reflection::{datum, read, write};
use crate::library::shared::collection;
use crate::{CollectionKind, Equality, Fault, Map, Op, Outcome, Runtime, Value};

pub const METHODS: &[Op] = &[
    Op::reads("java::get", &[COLLECTION, ANY], |runtime, a| {
        find(runtime, a, "key")?.map_or(Ok(Value::Null), |entry| part(runtime, entry, "value"))
    }),
    Op::reads("java::containsKey", &[COLLECTION, ANY], |runtime, a| Ok(find(runtime, a, "key")?.is_some().into())),
    Op::reads("java::containsValue", &[COLLECTION, ANY], |runtime, a| Ok(find(runtime, a, "value")?.is_some().into())),
    Op::reads("java::keySet", &[COLLECTION], |runtime, a| {
        Ok(collection(CollectionKind::Set, parts(runtime, &a[0], "key")?))
    }),
    Op::reads("java::values", &[COLLECTION], |runtime, a| Ok(list(parts(runtime, &a[0], "value")?))),
    Op::reads("java::entrySet", &[COLLECTION], |runtime, a| Ok(collection(CollectionKind::Set, runtime.items(&a[0])?))),
    Op::reads("java::map", &[COLLECTION], |runtime, a| {
        Ok(parts(runtime, &a[0], "key")?.into_iter().zip(parts(runtime, &a[0], "value")?).collect::<Map>().into())
    }),
    Op::changes("java::put", &[COLLECTION, ANY, ANY], put),
    Op::changes("java::removeKey", &[COLLECTION, ANY], |runtime, a| {
        let Some(entry) = find(runtime, a, "key")? else { return Ok(Value::Null) };
        let (owner, feature) = live(&a[0])?;
        runtime.store_mut().remove(owner, feature, &entry.into())?;
        part(runtime, entry, "value")
    }),
];

/// Whether a value is a feature that holds entries, or a copy of one.
pub fn is_map(store: &Store, value: &Value) -> bool {
    let class = match value {
        Value::Live(_, feature) => store.schema()[*feature].class(),
        Value::Collection(copy) => copy.get(0).and_then(|first| first.as_object()).map(|entry| store.class_of(entry)),
        _ => None,
    };
    class.is_some_and(|class| store.is_map_entry(class))
}

fn feature_of(runtime: &dyn Runtime, entry: ObjectId, name: &str) -> Outcome<FeatureId> {
    let feature = runtime.store().class(entry).feature_named(name);
    feature.ok_or_else(|| runtime.mismatch(&format!("an entry with a `{name}`"), &entry.into()))
}

fn part(runtime: &mut dyn Runtime, entry: ObjectId, name: &str) -> Outcome {
    let feature = feature_of(runtime, entry, name)?;
    read(runtime, entry, feature)
}

fn parts(runtime: &mut dyn Runtime, map: &Value, name: &str) -> Outcome<Vec<Value>> {
    runtime.items(map)?.iter().filter_map(Value::as_object).map(|entry| part(runtime, entry, name)).collect()
}

/// The first entry whose key or value is the argument.
fn find(runtime: &mut dyn Runtime, a: &[Value], name: &str) -> Outcome<Option<ObjectId>> {
    for entry in runtime.items(&a[0])?.iter().filter_map(Value::as_object) {
        if Equality::Java.holds(&part(runtime, entry, name)?, &a[1]) {
            return Ok(Some(entry));
        }
    }
    Ok(None)
}

fn live(map: &Value) -> Outcome<(ObjectId, FeatureId)> {
    if let Value::Live(owner, feature) = map { Ok((*owner, *feature)) } else { Err(Fault::java("EMap.put")) }
}

fn put(runtime: &mut dyn Runtime, a: &[Value]) -> Outcome {
    let (owner, feature) = live(&a[0])?;
    let entry = match (find(runtime, a, "key")?, runtime.schema()[feature].class()) {
        (Some(entry), _) => entry,
        (None, None) => return Err(runtime.mismatch("a map", &a[0])),
        (None, Some(class)) => {
            let entry = runtime.create(class, runtime.store().home(owner))?;
            let key = feature_of(runtime, entry, "key")?;
            let key_datum = datum(runtime, key, &a[1])?;
            runtime.store_mut().set(entry, key, key_datum)?;
            runtime.store_mut().add(owner, feature, entry.into())?;
            entry
        }
    };
    let (old, value) = (part(runtime, entry, "value")?, feature_of(runtime, entry, "value")?);
    write(runtime, entry, value, &a[2])?;
    Ok(old)
}
