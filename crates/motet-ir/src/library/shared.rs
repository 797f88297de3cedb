//! What the libraries of several languages do alike. The collections here compare their elements as Java does.

use motet_model::{ObjectId, Store, ecore};

use crate::{Collection, CollectionKind, Equality, Fault, Items, Map, Outcome, Runtime, Value};

pub fn collection(kind: CollectionKind, items: impl IntoIterator<Item = Value>) -> Value {
    Collection::new(kind, Equality::Java, items).into()
}

pub fn sequence(items: impl IntoIterator<Item = Value>) -> Value {
    collection(CollectionKind::Sequence, items)
}

/// As [`collection`], in constant time, for elements that hold no repeat if the kind is unique.
pub fn wrap(kind: CollectionKind, items: Items) -> Value {
    Collection::from_distinct(kind, Equality::Java, items).into()
}

/// Of a collection or of a live feature. Anything else has no elements.
pub fn length(store: &Store, value: &Value) -> usize {
    match value {
        Value::Collection(collection) => collection.len(),
        Value::Live(object, feature) => store.values(*object, *feature).len(),
        _ => 0,
    }
}

/// Takes keys and values in turn.
pub fn map_of(items: &[Value]) -> Map {
    items.chunks_exact(2).map(|pair| (pair[0].clone(), pair[1].clone())).collect()
}

/// For each key, a collection of the values that come with it.
pub fn grouped(entries: impl Iterator<Item = (Value, Value)>, kind: CollectionKind) -> Map {
    let groups = Map::default();
    for (key, item) in entries {
        match groups.get(&key) {
            Some(Value::Collection(group)) => drop(group.push(item)),
            _ => drop(groups.insert(key, collection(kind, [item]))),
        }
    }
    groups
}

pub fn size(count: usize) -> Value {
    Value::Int(i32::try_from(count).unwrap_or(i32::MAX))
}

/// Of an argument that is known to be a string or a symbol.
pub fn text(value: &Value) -> &str {
    value.as_str().or_else(|| value.as_symbol().map(|name| name.as_str())).unwrap_or_default()
}

/// Of an argument that is known to be a number.
pub fn real(value: &Value) -> f64 {
    value.as_f64().unwrap_or_default()
}

/// Of an argument that may be no number.
pub fn number(runtime: &dyn Runtime, value: &Value) -> Outcome<f64> {
    value.as_f64().ok_or_else(|| runtime.mismatch("a number", value))
}

pub fn boolean(runtime: &dyn Runtime, value: &Value) -> Outcome<bool> {
    value.as_bool().ok_or_else(|| runtime.mismatch("a Boolean", value))
}

/// Halves go up.
pub fn round(number: f64) -> f64 {
    if number - number.floor() >= 0.5 { number.ceil() } else { number.floor() }
}

/// Counts a number of so many blocks of 256 bits as steps, by the square of that, since that is what it may cost.
pub fn reserve_number(runtime: &mut dyn Runtime, blocks: u64) -> Outcome<()> {
    runtime.reserve(usize::try_from(blocks.saturating_mul(blocks)).unwrap_or(usize::MAX)).map_err(|mut fault| {
        fault.diagnostic.notes.push("a very long number counts as a collection, by the square of its length".into());
        fault
    })
}

/// As [`reserve_number`], before a text is read as a number of any size.
pub fn reserve_digits(runtime: &mut dyn Runtime, text: &str) -> Outcome<()> {
    const DIGITS_IN_A_BLOCK: usize = 77;
    reserve_number(runtime, (text.bytes().filter(u8::is_ascii_digit).count() / DIGITS_IN_A_BLOCK) as u64)
}

pub fn division_by_zero() -> Fault {
    Fault::error("division by zero")
}

/// `getName` for `get` and `name`.
pub fn accessor(verb: &str, name: &str) -> String {
    let mut letters = name.chars();
    verb.chars().chain(letters.next().into_iter().flat_map(char::to_uppercase)).chain(letters).collect()
}

/// Whether an object's class declares an operation, with a body or without.
pub fn has_operation(store: &Store, object: ObjectId, name: &str) -> bool {
    let mut operations = store.values(store.class(object).object, ecore::ALL_OPERATIONS).into_objects();
    operations.any(|operation| store.text(operation, ecore::NAME) == Some(name))
}

/// Arguments in a message.
pub fn described(store: &Store, values: &[Value]) -> String {
    values.iter().map(|value| value.describe(store)).collect::<Vec<_>>().join(", ")
}
