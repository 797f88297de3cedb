//! Between generated text and OCL's values. Files and their like are tuples.

use motet_base::Name;
use motet_ir::CollectionKind::{self, Sequence};
use motet_ir::{Collection, Equality, Fault, Outcome, Value};
use motet_model::Store;
use motet_ocl::StaticType;

pub(super) fn collection<T: Into<Value>>(kind: CollectionKind, items: impl IntoIterator<Item = T>) -> Value {
    Collection::new(kind, Equality::Ocl, items.into_iter().map(Into::into)).into()
}

pub(super) fn tuple<const N: usize>(names: [&str; N], parts: [Value; N]) -> Value {
    Value::Tuple(std::rc::Rc::new(names.into_iter().map(Value::from).zip(parts).collect()))
}

pub(super) fn tuple_type<const N: usize>(names: [&str; N], parts: [StaticType; N]) -> StaticType {
    StaticType::tuple(names.into_iter().map(Name::new).zip(parts))
}

pub(super) fn part(value: &Value, name: &str) -> Option<Value> {
    if let Value::Tuple(parts) = value { parts.get(&name.into()) } else { None }
}

pub(super) fn string(value: &Value) -> Outcome<&str> {
    value.as_str().ok_or_else(|| Fault::error("expected a string, found null"))
}

const FILE: [&str; 4] = ["path", "name", "text", "lines"];

pub(super) fn file_type() -> StaticType {
    use StaticType::String;
    tuple_type(FILE, [String, String, String, StaticType::collection(Sequence, String)])
}

/// Line ends differ with the way a template was saved, so each reads as a line feed.
pub(super) fn file(path: &str, text: &str) -> Value {
    let (name, text) = (path.rsplit('/').next().unwrap_or(path), plain(text));
    tuple(FILE, [path.into(), name.into(), text.as_str().into(), collection(Sequence, text.lines())])
}

/// Without a byte order mark, and with each line end as a line feed.
pub(crate) fn plain(text: &str) -> String {
    text.trim_start_matches('\u{FEFF}').replace("\r\n", "\n")
}

/// A path itself, or that of a file or of something in one.
pub(super) fn path_of(value: &Value) -> Outcome<String> {
    let path = part(value, "path").unwrap_or_else(|| value.clone());
    let path = path.as_str().ok_or_else(|| Fault::error("expected a generated file or its path"))?;
    Ok(path.trim_start_matches("./").into())
}

/// A file or a tool's result is shown as the call that gives it.
pub(super) fn describe(value: &Value, store: &Store) -> String {
    let calls = [("file", "path", "lines"), ("tool", "name", "stderr")];
    let call = |(operation, key, mark)| {
        part(value, mark).and(part(value, key)).map(|argument| format!("{operation}({})", argument.describe(store)))
    };
    calls.into_iter().find_map(call).unwrap_or_else(|| abridged(value).describe(store))
}

/// A value for a message: files and tools are shown without all their text.
pub(super) fn abridged(value: &Value) -> Value {
    let only = |names: [&str; 2]| tuple(names, names.map(|name| part(value, name).unwrap_or_default()));
    match value {
        Value::Collection(all) => collection(all.kind, all.items().iter().map(abridged)),
        _ if part(value, "lines").is_some() => part(value, "path").map_or(value.clone(), |it| tuple(["path"], [it])),
        _ if part(value, "stderr").is_some() => only(["name", "status"]),
        _ if part(value, "attributes").is_some() => only(["name", "attributes"]),
        _ => value.clone(),
    }
}
