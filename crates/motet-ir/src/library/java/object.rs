//! What every Java object has: a text, a hash code, and perhaps an order.

use std::fmt::Write;

use ecow::{EcoString, eco_format};
use motet_base::{Limits, deeper};
use motet_model::{ObjectId, Store, ecore};
use num_bigint::{BigInt, Sign};
use rustc_hash::{FxHashMap, FxHashSet};

use super::arguments::ANY;
use super::{date, utf16};
use crate::{Equality, Kinds, Op, Value};

const COMPARABLE: Kinds = Kinds::NUMBER.union(Kinds::STR).union(Kinds::CHAR).union(Kinds::BOOL).union(Kinds::DATE);
/// A collection may hold itself.
const DEEPEST_HASHED: u32 = 8;

pub const METHODS: &[Op] = &[
    Op::reads("java::toString", &[Kinds::DEFINED], |runtime, a| {
        let text = to_string(runtime.store(), &a[0]);
        runtime.reserve_text(text.len())?;
        Ok(text.into())
    }),
    Op::pure("java::equals", &[Kinds::DEFINED, ANY], |_, a| Ok(Equality::Java.holds(&a[0], &a[1]).into())),
    Op::pure("java::hashCode", &[Kinds::DEFINED], |runtime, a| Ok(hash_code(runtime.store(), &a[0]).into())),
    Op::pure("java::compareTo", &[COMPARABLE, COMPARABLE], |runtime, a| {
        let refusal = || runtime.mismatch("a value of the same Java class", &a[1]);
        compare(&a[0], &a[1]).map(Value::Int).ok_or_else(refusal)
    }),
];

/// As `compareTo`, for two values of one comparable class.
pub fn compare(a: &Value, b: &Value) -> Option<i32> {
    let reals = |a: f64, b: f64| if a.is_nan() || b.is_nan() { a.is_nan().cmp(&b.is_nan()) } else { a.total_cmp(&b) };
    let order = match (a, b) {
        (Value::Str(a), Value::Str(b)) => return Some(utf16::compare(a, b)),
        (Value::Char(a), Value::Char(b)) => return Some(i32::from(*a) - i32::from(*b)),
        (Value::Bool(a), Value::Bool(b)) => a.cmp(b),
        (Value::Int(a), Value::Int(b)) => a.cmp(b),
        (Value::Long(a), Value::Long(b)) | (Value::Date(a), Value::Date(b)) => a.cmp(b),
        (Value::Float(a), Value::Float(b)) => reals((*a).into(), (*b).into()),
        (Value::Double(a), Value::Double(b)) => reals(*a, *b),
        (Value::BigInt(a), Value::BigInt(b)) => a.cmp(b),
        (Value::BigDecimal(a), Value::BigDecimal(b)) => a.cmp(b),
        _ => return None,
    };
    Some(order as i32)
}

/// As `hashCode`. Where Java takes an object's address, this takes its id.
pub fn hash_code(store: &Store, value: &Value) -> i32 {
    hash_within(store, value, DEEPEST_HASHED, &mut FxHashMap::default())
}

/// `known` has the codes of collections and maps by address and depth, since a value may hold one many times.
fn hash_within(store: &Store, value: &Value, depth: u32, known: &mut FxHashMap<(*const (), u32), i32>) -> i32 {
    let place = value.address().map(|address| (address, depth));
    if let Some(&hash) = place.and_then(|place| known.get(&place)) {
        return hash;
    }
    let mut inner = |value: &Value| if depth == 0 { 0 } else { hash_within(store, value, depth - 1, known) };
    let hash = match value {
        Value::Object(object) => address(*object),
        Value::Enum(literal) => address(store.schema()[*literal].object),
        Value::Map(map) | Value::Tuple(map) => {
            map.entries().iter().map(|(key, value)| inner(key) ^ inner(value)).fold(0, i32::wrapping_add)
        }
        Value::Collection(set) if set.kind.is_unique() => set.items().iter().map(inner).fold(0, i32::wrapping_add),
        _ => match value.items(store) {
            Some(items) => polynomial(1, items.iter().map(inner)),
            None => hash_of_plain(value).unwrap_or_default(),
        },
    };
    known.extend(place.map(|place| (place, hash)));
    hash
}

/// Where a `HashMap` that has grown to `count` entries keeps a key. Keys that Java hashes by address all come first.
pub fn bucket(key: &Value, count: usize) -> usize {
    let hash = hash_of_plain(key).unwrap_or_default() as u32;
    (hash ^ (hash >> 16)) as usize % (count * 4).div_ceil(3).next_power_of_two().max(16)
}

/// The hash code of a value that needs no model.
fn hash_of_plain(value: &Value) -> Option<i32> {
    let folded = |bits: i64| (bits ^ (bits >> 32)) as i32;
    let big = |number: &BigInt| {
        let (sign, words) = number.to_u32_digits();
        polynomial(0, words.into_iter().rev().map(|word| word as i32)).wrapping_mul(if sign == Sign::Minus {
            -1
        } else {
            1
        })
    };
    Some(match value {
        Value::Null => 0,
        Value::Bool(true) => 1231,
        Value::Bool(false) => 1237,
        Value::Int(number) => *number,
        Value::Char(unit) => (*unit).into(),
        Value::Long(number) | Value::Date(number) => folded(*number),
        Value::Float(number) => if number.is_nan() { f32::NAN } else { *number }.to_bits() as i32,
        Value::Double(number) => folded(if number.is_nan() { f64::NAN } else { *number }.to_bits() as i64),
        Value::BigInt(number) => big(number),
        Value::BigDecimal(number) => {
            let (digits, scale) = number.as_bigint_and_scale();
            polynomial(big(&digits), [scale as i32])
        }
        Value::Str(text) => polynomial(0, text.encode_utf16().map(i32::from)),
        _ => return None,
    })
}

fn polynomial(start: i32, terms: impl IntoIterator<Item = i32>) -> i32 {
    terms.into_iter().fold(start, |hash, term| hash.wrapping_mul(31).wrapping_add(term))
}

fn address(object: ObjectId) -> i32 {
    (object.index() as i32 & 0x0FFF_FFFF) | if object.is_meta() { 0x2000_0000 } else { 0x1000_0000 }
}

/// As `String.valueOf`. The text of nested collections is cut off a little past the default limit on a value's size.
pub fn to_string(store: &Store, value: &Value) -> EcoString {
    let schema = store.schema();
    match value {
        Value::Null => "null".into(),
        Value::Invalid(_) => "invalid".into(),
        Value::Char(unit) => String::from_utf16_lossy(&[*unit]).into(),
        Value::Date(millis) => date::text(*millis),
        Value::Bytes(bytes) => eco_format!("[B@{:x}", polynomial(1, bytes.iter().map(|&byte| byte.into()))),
        Value::Object(object) => object_text(store, *object),
        Value::Entry(entry) => eco_format!("{}={}", schema[entry.0].name, to_string(store, &entry.1.clone().into())),
        Value::Symbol(name) => name.as_str().into(),
        Value::Type(ty) => ty.name.clone(),
        Value::Native(native) => native.text(),
        Value::Collection(_) | Value::Live(..) | Value::Map(_) | Value::Tuple(_) => {
            let mut writer = Writer { store, text: EcoString::new(), open: Default::default() };
            writer.write(value);
            writer.text
        }
        _ => schema.print(&value.to_datum().unwrap_or_default()),
    }
}

struct Writer<'a> {
    store: &'a Store,
    text: EcoString,
    /// The collections and maps that are being written.
    open: FxHashSet<Option<*const ()>>,
}

impl Writer<'_> {
    fn write(&mut self, value: &Value) {
        match value {
            _ if self.text.len() as u64 > Limits::default().value_size => {}
            Value::Map(map) | Value::Tuple(map) => {
                self.enclose(value.address(), ["{", "}", "(this Map)"], &map.entries(), |writer, (key, value)| {
                    writer.write(key);
                    writer.text.push('=');
                    writer.write(value);
                });
            }
            Value::Collection(_) | Value::Live(..) => {
                self.enclose(
                    value.address(),
                    ["[", "]", "(this Collection)"],
                    &value.items(self.store).unwrap_or_default(),
                    Self::write,
                );
            }
            _ => self.text.push_str(&to_string(self.store, value)),
        }
    }

    fn enclose<T>(
        &mut self,
        id: Option<*const ()>,
        [open, close, itself]: [&str; 3],
        items: &[T],
        write: fn(&mut Self, &T),
    ) {
        if !self.open.insert(id) {
            return self.text.push_str(itself);
        }
        self.text.push_str(open);
        for (index, item) in items.iter().enumerate() {
            self.text.push_str(if index > 0 { ", " } else { "" });
            deeper(|| write(self, item));
        }
        self.text.push_str(close);
        self.open.remove(&id);
    }
}

fn object_text(store: &Store, object: ObjectId) -> EcoString {
    if store.class_of(object) == ecore::ENUM_LITERAL {
        return to_string(store, &store.get(object, ecore::LITERAL).into());
    }
    let class = store.class(object);
    let is_ecore = class.package == ecore::PACKAGE_ID;
    let implementation = if is_ecore { class.name.as_str() } else { "DynamicEObject" };
    let mut text = eco_format!("org.eclipse.emf.ecore.impl.{implementation}Impl@{:x}", address(object));
    if !is_ecore {
        let _ = write!(text, " (eClass: {})", object_text(store, class.object));
    } else if store.is_kind_of(object, ecore::NAMED_ELEMENT) {
        let _ = write!(text, " (name: {})", store.text(object, ecore::NAME).unwrap_or("null"));
    }
    text
}
