//! Taking arguments apart and making results.

use motet_base::{Name, deeper};
use motet_model::{Datum, Schema, Store};

pub use crate::library::shared::{collection, length, real, sequence, size, text, wrap};
use crate::{CollectionKind, Fault, Items, Kinds, Map, Outcome, Runtime, Value};

pub const ANY: Kinds = Kinds::ANY;
pub const INT: Kinds = Kinds::INT;
pub const STR: Kinds = Kinds::STR;
pub const SYMBOL: Kinds = Kinds::SYMBOL;
pub const NUMBER: Kinds = Kinds::NUMBER;
pub const COLLECTION: Kinds = Kinds::COLLECTION;
/// The numbers that have arithmetic. A `long` has none.
pub const REAL: Kinds = Kinds::INT.union(Kinds::FLOAT).union(Kinds::DOUBLE);
pub const LIST: Kinds = Kinds::SEQUENCE.union(Kinds::ORDERED_SET);
pub const SETS: Kinds = Kinds::SET.union(Kinds::ORDERED_SET);
/// A class of a metamodel, or a type of the language.
pub const TYPE: Kinds = Kinds::TYPE.union(Kinds::OBJECT);

/// Of an argument that dispatch has found to be an integer.
pub fn int(value: &Value) -> i32 {
    if let Value::Int(number) = value { *number } else { 0 }
}

/// Of a symbol that lowering has passed, or of a string.
pub fn name(value: &Value) -> Name {
    value.as_symbol().unwrap_or_else(|| Name::new(text(value)))
}

/// A stored value as ATL sees it.
#[inline]
pub fn from_datum(schema: &Schema, datum: Datum) -> Value {
    match datum {
        Datum::Enum(literal) => Value::Symbol(Name::new(&schema[literal].text)),
        other => other.into(),
    }
}

/// A many-valued feature is a sequence, unique or not.
pub fn kind_of(value: &Value) -> Option<CollectionKind> {
    match value {
        Value::Collection(collection) => Some(collection.kind),
        Value::Live(..) => Some(CollectionKind::Sequence),
        _ => None,
    }
}

/// The elements of a collection. Anything else has none.
pub fn elements(store: &Store, value: &Value) -> Items {
    match value {
        Value::Collection(collection) => collection.items(),
        Value::Live(object, feature) => {
            store.values(*object, *feature).iter().map(|datum| from_datum(store.schema(), datum)).collect()
        }
        _ => Items::new(),
    }
}

/// Counts from 0.
pub fn element(store: &Store, value: &Value, index: usize) -> Option<Value> {
    match value {
        Value::Collection(collection) => collection.get(index),
        Value::Live(object, feature) => Some(from_datum(store.schema(), store.values(*object, *feature).get(index)?)),
        _ => None,
    }
}

/// The elements of a collection and of those in it, to any depth.
pub fn leaves(runtime: &mut dyn Runtime, collection: &Value) -> Outcome<Items> {
    fn gather(runtime: &mut dyn Runtime, items: &[Value], leaves: &mut Items) -> Outcome<()> {
        for item in items {
            if kind_of(item).is_some() {
                let inner = elements(runtime.store(), item);
                runtime.reserve(1)?;
                deeper(|| gather(runtime, &inner, leaves))?;
            } else {
                if leaves.len().is_power_of_two() {
                    runtime.reserve(leaves.len())?;
                }
                leaves.push(item.clone());
            }
        }
        Ok(())
    }
    let items = elements(runtime.store(), collection);
    if items.iter().all(|item| kind_of(item).is_none()) {
        return Ok(items);
    }
    let mut leaves = Items::new();
    gather(runtime, &items, &mut leaves)?;
    Ok(leaves)
}

/// A collection of the kind that another has.
pub fn like(model: &Value, items: impl IntoIterator<Item = Value>) -> Value {
    collection(kind_of(model).unwrap_or(CollectionKind::Sequence), items)
}

pub fn tuple<'n>(parts: impl IntoIterator<Item = (&'n str, Value)>) -> Value {
    Value::Tuple(parts.into_iter().map(|(name, value)| (name.into(), value)).collect::<Map>().into())
}

/// A value in a message.
pub fn shown(store: &Store, value: &Value) -> String {
    match value {
        Value::Null => "OclUndefined".into(),
        Value::Live(..) => sequence(elements(store, value)).describe(store),
        _ => value.describe(store),
    }
}

/// The error for an operand of the wrong type.
pub fn needs(store: &Store, operation: &str, expected: &str, found: &Value) -> Fault {
    Fault::error(format!("`{operation}` needs {expected}, found {}", shown(store, found)))
}

pub fn truth(store: &Store, operation: &str, value: &Value) -> Outcome<bool> {
    value.as_bool().ok_or_else(|| needs(store, operation, "a Boolean", value))
}
