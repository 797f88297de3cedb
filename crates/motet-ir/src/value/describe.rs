//! Values in messages.

use motet_base::shortened;
use motet_model::{Datum, ObjectId, Store};

use crate::Value;

const MOST_ITEMS: usize = 10;
const MOST_CHARACTERS: usize = 200;
const MOST_LEVELS: u32 = 3;

impl Value {
    /// A short text for people, much like an OCL literal, whatever the program's language.
    pub fn describe(&self, store: &Store) -> String {
        describe(self, store, MOST_LEVELS)
    }
}

fn describe(value: &Value, store: &Store, levels: u32) -> String {
    let schema = store.schema();
    let inner = |value: &Value| describe(value, store, levels - 1);
    match value {
        Value::Null => "null".into(),
        Value::Invalid(_) => "invalid".into(),
        Value::Str(text) => quoted(text),
        Value::Char(unit) => quoted(&String::from_utf16_lossy(&[*unit])),
        Value::Enum(literal) => format!("{}::{}", schema[schema[*literal].enumeration].name, schema[*literal].name),
        Value::Object(object) => describe_object(*object, store),
        Value::Symbol(name) => format!("#{name}"),
        Value::Type(ty) => ty.name.to_string(),
        Value::Native(native) => native.class_name().into(),
        Value::Entry(_) | Value::Collection(_) | Value::Live(..) | Value::Map(_) | Value::Tuple(_) if levels == 0 => {
            "…".into()
        }
        Value::Entry(entry) => format!("{} = {}", schema[entry.0].name, inner(&entry.1.clone().into())),
        Value::Map(map) => listed("Map", &map.entries(), |(key, value)| format!("{} -> {}", inner(key), inner(value))),
        Value::Tuple(parts) => listed("Tuple", &parts.entries(), |(name, value)| {
            format!("{} = {}", name.as_str().unwrap_or("?"), inner(value))
        }),
        _ => match value.collection_kind(schema).zip(value.items(store)) {
            Some((kind, items)) => listed(kind.name(), &items, inner),
            None => schema.print(&value.to_datum().unwrap_or_default()).into(),
        },
    }
}

fn listed<T>(name: &str, items: &[T], describe: impl Fn(&T) -> String) -> String {
    let shown: Vec<_> = items.iter().take(MOST_ITEMS).map(describe).collect();
    let rest =
        if items.len() > MOST_ITEMS { format!(", … {} more", items.len() - MOST_ITEMS) } else { String::new() };
    format!("{name}{{{}{rest}}}", shown.join(", "))
}

fn quoted(text: &str) -> String {
    format!("'{}'", shortened(text, MOST_CHARACTERS).escape_debug().to_string().replace("\\\"", "\""))
}

/// The class, and the attribute that best tells the object from others: `Member { firstName = 'Jo' }`.
fn describe_object(object: ObjectId, store: &Store) -> String {
    let class = store.class(object);
    let candidates =
        class.id_attribute.into_iter().chain(class.feature_named("name")).chain(class.features.iter().copied());
    let mut telling = candidates.filter(|&feature| !store.schema()[feature].many && store.is_set(object, feature));
    let is_plain = |value: &Datum| !matches!(value, Datum::Object(_) | Datum::Entry(_));
    match telling.find_map(|feature| Some((feature, Some(store.get(object, feature)).filter(is_plain)?))) {
        Some((feature, value)) => {
            format!("{} {{ {} = {} }}", class.name, store.schema()[feature].name, describe(&value.into(), store, 0))
        }
        None => format!("{} {{}}", class.name),
    }
}
