//! Single values and objects in the notation, short enough for a message.

use motet_base::{Name, shortened};
use motet_model::{DataKind, Datum, FeatureId, FeatureKind, ObjectId, Schema, Store};

use crate::scanner::number_length;
use crate::strings::{quote, quote_name};

const MOST_SLOTS: usize = 4;
const MOST_ITEMS: usize = 6;
const MOST_CHARACTERS: usize = 120;

/// An attribute's value, as it reads back.
pub(crate) fn literal(schema: &Schema, datum: &Datum) -> String {
    let text = schema.print(datum);
    match *datum {
        Datum::Null => "null".into(),
        Datum::Bool(_) => text.into(),
        Datum::Enum(literal) => quote_name(&schema[literal].name),
        // In quotes, as in XMI, a digit would be read as a character's code.
        Datum::Char(unit) => match char::from_u32(unit.into()).filter(|c| !c.is_ascii_digit()) {
            Some(character) => quote(&character.to_string()),
            None => unit.to_string(),
        },
        Datum::Str(_) | Datum::Date(_) | Datum::Bytes(_) => quote(&text),
        _ if number_length(&text) == text.len() => text.into(),
        _ => quote(&text),
    }
}

/// A value on one line. An object shows its first attributes.
pub fn sketch(store: &Store, datum: &Datum) -> String {
    let schema = store.schema();
    match datum {
        Datum::Object(object) => sketch_object(store, *object),
        Datum::Entry(entry) => format!("{} = {}", schema[entry.0].name, sketch(store, &entry.1)),
        Datum::Str(text) => quote(&shortened(text, MOST_CHARACTERS)),
        _ => literal(schema, datum),
    }
}

/// A feature's values as they would be written.
pub(crate) fn sketch_all(store: &Store, feature: FeatureId, values: &[Datum]) -> String {
    if !store.schema()[feature].many && values.len() <= 1 {
        return sketch(store, values.first().unwrap_or(&Datum::Null));
    }
    let mut items: Vec<_> = values.iter().take(MOST_ITEMS).map(|value| sketch(store, value)).collect();
    if values.len() > MOST_ITEMS {
        items.push(format!("… {} more", values.len() - MOST_ITEMS));
    }
    format!("[{}]", items.join(", "))
}

fn sketch_object(store: &Store, object: ObjectId) -> String {
    if let Some(proxy) = store.proxy(object) {
        return format!("@{}", quote(&proxy.uri));
    }
    let (schema, class) = (store.schema(), store.class(object));
    let is_plain = |feature: FeatureId| {
        let kind = schema[feature].data_type().map(|data_type| schema[data_type].kind);
        !matches!(kind, None | Some(DataKind::Any | DataKind::Entry))
    };
    let is_shown = |&feature: &FeatureId| !schema[feature].derived && schema[feature].kind != FeatureKind::Container;
    let set: Vec<_> = class.features.iter().copied().filter(is_shown).filter(|&id| store.is_set(object, id)).collect();
    let slot = |&feature: &FeatureId| {
        let values: Vec<_> = store.stored(object, feature).iter().collect();
        format!("{} = {}", quote_name(&schema[feature].name), sketch_all(store, feature, &values))
    };
    let mut slots: Vec<_> = set.iter().filter(|&&feature| is_plain(feature)).take(MOST_SLOTS).map(slot).collect();
    if slots.len() < set.len() {
        slots.push("…".into());
    }
    if slots.is_empty() { format!("{} {{}}", class.name) } else { format!("{} {{ {} }}", class.name, slots.join(", ")) }
}

/// An object by the name that it was written with, or else by its sketch.
pub(crate) fn mention(store: &Store, object: ObjectId) -> String {
    format!("`{}`", store.xmi_id(object).map_or_else(|| sketch_object(store, object), str::to_owned))
}

/// "a `Book`", "an `Author`"
pub(crate) fn a(name: Name) -> String {
    let article = if name.starts_with(['A', 'E', 'I', 'O', 'a', 'e', 'i', 'o']) { "an" } else { "a" };
    format!("{article} `{name}`")
}
