//! Values as bytes. Each is a letter and then its contents, as Java's `DataOutput` writes them. Text is UTF-8, and
//! text, bytes, collections and maps start with their length. An object that stays in the JVM is its number, followed
//! by its class and its text when it comes from there.

use std::rc::Rc;

use motet_base::Diagnostic;
use motet_ir::library::java::services::Remote;
use motet_ir::{Collection, CollectionKind, Equality, Map, Outcome, Value};
use motet_model::{Element, ObjectId, Store};
use rustc_hash::FxHashMap;

use super::copy::Numbered;
use super::{refused, unsupported};

/// A collection may hold itself.
const DEEPEST: u32 = 256;

/// What the numbers in values stand for.
pub(super) struct Wire<'a> {
    pub store: &'a Store,
    pub of_metamodels: Option<&'a Numbered>,
    pub of_models: Option<&'a Numbered>,
    pub remotes: &'a mut FxHashMap<i32, Rc<Remote>>,
}

pub(super) fn list(items: impl IntoIterator<Item = Value>) -> Value {
    Collection::new(CollectionKind::Sequence, Equality::Java, items).into()
}

/// The object by which Java knows a value, if it knows it as an element of a model or a metamodel.
fn element(store: &Store, value: &Value) -> Option<ObjectId> {
    match value {
        Value::Enum(literal) => Some(store.schema()[*literal].object),
        Value::Type(ty) => Some(store.schema().object_of(ty.classifier?)),
        _ => value.as_object(),
    }
}

/// Whether a value is or holds an element.
pub(super) fn needs_models(store: &Store, value: &Value, depth: u32) -> bool {
    let holds_one = |value: &Value| depth < DEEPEST && needs_models(store, value, depth + 1);
    match value {
        Value::Map(map) | Value::Tuple(map) => map.entries().iter().any(|it| holds_one(&it.0) || holds_one(&it.1)),
        _ => element(store, value).is_some() || value.items(store).is_some_and(|items| items.iter().any(holds_one)),
    }
}

impl Wire<'_> {
    pub fn write(&self, value: &Value, out: &mut Vec<u8>, depth: u32) -> Outcome<()> {
        if depth > DEEPEST {
            return Err(unsupported("Java is given collections that are nested too deeply".into()));
        }
        let mut put = |tag: u8, contents: &[u8]| out.extend([tag].iter().chain(contents));
        let length = |length: usize| (length as u32).to_be_bytes();
        let sized = |bytes: &[u8]| [&length(bytes.len()), bytes].concat();
        match value {
            Value::Null => put(b'N', &[]),
            Value::Bool(truth) => put(b'Z', &[u8::from(*truth)]),
            Value::Int(number) => put(b'I', &number.to_be_bytes()),
            Value::Long(number) => put(b'J', &number.to_be_bytes()),
            Value::Float(number) => put(b'F', &number.to_be_bytes()),
            Value::Double(number) => put(b'D', &number.to_be_bytes()),
            Value::Char(unit) => put(b'C', &unit.to_be_bytes()),
            Value::Date(millis) => put(b'T', &millis.to_be_bytes()),
            Value::BigInt(number) => put(b'B', &sized(number.to_string().as_bytes())),
            Value::BigDecimal(number) => put(b'M', &sized(number.to_string().as_bytes())),
            Value::Str(text) => put(b'S', &sized(text.as_bytes())),
            Value::Bytes(bytes) => put(b'Y', &sized(bytes)),
            Value::Map(map) | Value::Tuple(map) => {
                put(b'P', &length(map.len()));
                let mut parts = map.entries().into_iter().flat_map(<[Value; 2]>::from);
                parts.try_for_each(|part| self.write(&part, out, depth + 1))?;
            }
            Value::Collection(_) | Value::Live(..) => {
                let is_set = matches!(value, Value::Collection(collection) if collection.kind.is_unique());
                let items = value.items(self.store).unwrap_or_default();
                put(if is_set { b'O' } else { b'L' }, &length(items.len()));
                items.iter().try_for_each(|item| self.write(item, out, depth + 1))?;
            }
            _ => match value.valid()?.as_native::<Remote>() {
                Some(remote) => put(b'R', &remote.number.to_be_bytes()),
                None => put(b'E', &self.number(value)?.to_be_bytes()),
            },
        }
        Ok(())
    }

    fn number(&self, value: &Value) -> Outcome<i32> {
        let among = |all: Option<&Numbered>| Some(all?.get_index_of(&element(self.store, value)?)? as i32);
        among(self.of_models).or_else(|| Some(-1 - among(self.of_metamodels)?)).ok_or_else(|| {
            let why = if value.as_object().is_some() { ", since it is in no input model" } else { "" };
            unsupported(format!("{} cannot be given to Java{why}", value.describe(self.store)))
        })
    }

    pub fn read(&mut self, mut frame: &[u8]) -> Outcome {
        self.value(&mut frame, 0).ok_or_else(|| refused(Diagnostic::plain("the JVM's reply cannot be read")))
    }

    fn value(&mut self, input: &mut &[u8], depth: u32) -> Option<Value> {
        let [tag] = take(input).filter(|_| depth <= DEEPEST)?;
        Some(match tag {
            b'N' => Value::Null,
            b'Z' => (take(input)? != [0]).into(),
            b'I' => i32::from_be_bytes(take(input)?).into(),
            b'J' => i64::from_be_bytes(take(input)?).into(),
            b'F' => f32::from_be_bytes(take(input)?).into(),
            b'D' => f64::from_be_bytes(take(input)?).into(),
            b'C' => Value::Char(u16::from_be_bytes(take(input)?)),
            b'T' => Value::Date(i64::from_be_bytes(take(input)?)),
            b'B' => Value::BigInt(std::sync::Arc::new(text(input)?.parse().ok()?)),
            b'M' => Value::BigDecimal(std::sync::Arc::new(text(input)?.parse().ok()?)),
            b'S' => text(input)?.into(),
            b'Y' => Value::Bytes(bytes(input)?.into()),
            b'E' => self.element(i32::from_be_bytes(take(input)?))?,
            b'R' => {
                let (number, class, text) = (i32::from_be_bytes(take(input)?), text(input)?, text(input)?);
                let new = || Rc::new(Remote { number, class: class.into(), text: Default::default() });
                let remote = self.remotes.entry(number).or_insert_with(new);
                remote.text.replace(text.into());
                Value::Native(remote.clone())
            }
            b'P' => {
                let entries = 0..u32::from_be_bytes(take(input)?);
                let entry = |_| self.value(input, depth + 1).zip(self.value(input, depth + 1));
                entries.map(entry).collect::<Option<Map>>()?.into()
            }
            b'L' | b'O' | b'H' => {
                let items = (0..u32::from_be_bytes(take(input)?)).map(|_| self.value(input, depth + 1));
                let kind = CollectionKind::of(tag != b'H', tag != b'L');
                Collection::new(kind, Equality::Java, items.collect::<Option<Vec<_>>>()?).into()
            }
            _ => return None,
        })
    }

    fn element(&self, number: i32) -> Option<Value> {
        let (all, index) = if number < 0 { (self.of_metamodels?, -1 - number) } else { (self.of_models?, number) };
        let object = *all.get_index(index as usize)?;
        Some(match self.store.schema().element(object) {
            Some(Element::Literal(literal)) => literal.into(),
            _ => object.into(),
        })
    }
}

fn take<const N: usize>(input: &mut &[u8]) -> Option<[u8; N]> {
    input.split_off(..N)?.try_into().ok()
}

fn bytes<'a>(input: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = u32::from_be_bytes(take(input)?);
    input.split_off(..length as usize)
}

fn text<'a>(input: &mut &'a [u8]) -> Option<&'a str> {
    std::str::from_utf8(bytes(input)?).ok()
}
