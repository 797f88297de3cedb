//! When two values count as one in a collection or a map.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use bigdecimal::BigDecimal;
use motet_base::deeper;
use motet_model::java_number;
use rustc_hash::{FxHashMap, FxHasher};

use crate::{Collection, CollectionKind, Map, Value};

/// A collection may hold itself. Deeper than this, values are taken to differ.
const DEEPEST_COMPARED: u32 = 500;
const DEEPEST_HASHED: u32 = 3;
/// How many elements of inner collections a hash looks at on each level. Shared parts may hold far more.
const MOST_HASHED: usize = 1 << 16;
/// From this depth on, verdicts are kept. A value whose parts are shared may hold far more than fits in memory.
const SHALLOWEST_KEPT: u32 = 3;

/// The verdicts on pairs of collections or maps, by their addresses.
type Verdicts = Option<FxHashMap<[*const (); 2], bool>>;

fn compare_once<T>(
    a: &Rc<T>,
    b: &Rc<T>,
    depth: u32,
    kept: &mut Verdicts,
    same: impl FnOnce(&mut Verdicts) -> bool,
) -> bool {
    if Rc::ptr_eq(a, b) || depth >= DEEPEST_COMPARED {
        return Rc::ptr_eq(a, b);
    }
    let pair = [a, b].map(|shared| Rc::as_ptr(shared).cast());
    let verdict = kept.as_ref().and_then(|kept| kept.get(&pair).copied()).unwrap_or_else(|| deeper(|| same(kept)));
    if depth >= SHALLOWEST_KEPT {
        kept.get_or_insert_default().insert(pair, verdict);
    }
    verdict
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Equality {
    /// `equals`: `1`, `1L` and `1.0` differ, and the two kinds of set compare with each other, without order.
    Java,
    /// Numbers compare by value. Collections must be of one kind, and an ordered set's order counts.
    Ocl,
    /// As `Ocl`, but an integer is never a real.
    ClassicOcl,
}

impl Equality {
    #[inline]
    pub fn holds(self, a: &Value, b: &Value) -> bool {
        self.holds_within(a, b, 0, &mut None)
    }

    #[inline]
    fn holds_within(self, a: &Value, b: &Value, depth: u32, kept: &mut Verdicts) -> bool {
        match (a, b) {
            (Value::Object(a), Value::Object(b)) => a == b,
            (Value::Str(a), Value::Str(b)) => a == b,
            (Value::Int(a), Value::Int(b)) => a == b,
            (Value::Symbol(a), Value::Symbol(b)) => a == b,
            (Value::Live(a, f), Value::Live(b, g)) => (a, f) == (b, g),
            (Value::Native(a), Value::Native(b)) => Rc::ptr_eq(a, b),
            (Value::Type(a), Value::Type(b)) => a.classifier == b.classifier && (a.classifier.is_some() || a == b),
            (Value::Collection(a), Value::Collection(b)) => {
                compare_once(a, b, depth, kept, |kept| self.same_collection(a, b, depth + 1, kept))
            }
            (Value::Map(a), Value::Map(b)) | (Value::Tuple(a), Value::Tuple(b)) => {
                compare_once(a, b, depth, kept, |kept| self.same_map(a, b, depth + 1, kept))
            }
            _ if self != Equality::Java && a.as_f64().is_some() => self.same_number(a, b),
            _ => a.to_datum().is_some_and(|a| Some(a) == b.to_datum()),
        }
    }

    fn same_number(self, a: &Value, b: &Value) -> bool {
        let is_integer = |value: &Value| matches!(value, Value::Int(_) | Value::Long(_) | Value::BigInt(_));
        if self == Equality::ClassicOcl && is_integer(a) != is_integer(b) {
            return false;
        }
        match (a.as_i64(), b.as_i64()) {
            (Some(a), Some(b)) => a == b,
            _ => match (a.to_decimal(), b.to_decimal()) {
                (Some(a), Some(b)) => a == b,
                _ => a.as_f64() == b.as_f64(),
            },
        }
    }

    fn same_collection(self, a: &Collection, b: &Collection, depth: u32, kept: &mut Verdicts) -> bool {
        let both_java_sets = self == Equality::Java && a.kind.is_unique() && b.kind.is_unique();
        if a.len() != b.len() || a.kind != b.kind && !both_java_sets {
            return false;
        }
        let (mine, theirs) = (a.items(), b.items());
        if a.kind == CollectionKind::Sequence || a.kind == CollectionKind::OrderedSet && !both_java_sets {
            return mine.iter().zip(&theirs).all(|(a, b)| self.holds_within(a, b, depth, kept));
        }
        let mut unmatched: FxHashMap<u64, Vec<&Value>> = FxHashMap::default();
        theirs.iter().for_each(|item| unmatched.entry(digest(item)).or_default().push(item));
        mine.iter().all(|item| {
            let alike = unmatched.entry(digest(item)).or_default();
            alike
                .iter()
                .position(|other| self.holds_within(item, other, depth, kept))
                .map(|at| alike.swap_remove(at))
                .is_some()
        })
    }

    fn same_map(self, a: &Map, b: &Map, depth: u32, kept: &mut Verdicts) -> bool {
        let theirs = b.borrow();
        a.len() == b.len()
            && a.borrow().iter().all(|(key, (_, mine))| {
                theirs.get(key).is_some_and(|(_, theirs)| self.holds_within(mine, theirs, depth, kept))
            })
    }
}

impl Value {
    /// A finite number as a decimal. A `float` or a `double` counts as the digits that it prints as.
    pub fn to_decimal(&self) -> Option<BigDecimal> {
        match self {
            Value::Int(number) => Some((*number).into()),
            Value::Long(number) => Some((*number).into()),
            Value::BigInt(number) => Some(number.as_ref().clone().into()),
            Value::BigDecimal(number) => Some(number.as_ref().clone()),
            Value::Float(number) => java_number::print(*number).parse().ok(),
            Value::Double(number) => java_number::print(*number).parse().ok(),
            _ => None,
        }
    }
}

/// A value in a hash table.
#[derive(Clone, Debug)]
pub struct Key(pub Value, pub Equality);

impl Key {
    pub fn java(value: Value) -> Self {
        Key(value, Equality::Java)
    }
}

impl PartialEq for Key {
    fn eq(&self, other: &Self) -> bool {
        self.1.holds(&self.0, &other.0)
    }
}

impl Eq for Key {}

impl Hash for Key {
    fn hash<H: Hasher>(&self, state: &mut H) {
        digest(&self.0).hash(state);
    }
}

/// A hash that agrees with every [`Equality`].
fn digest(value: &Value) -> u64 {
    digest_within(value, DEEPEST_HASHED, usize::MAX)
}

/// A collection or a map with more elements than `room` goes by its length. Its elements share the room equally.
fn digest_within(value: &Value, depth: u32, room: usize) -> u64 {
    let mut hasher = FxHasher::default();
    let inner = |part: &Value, parts: usize| {
        if depth == 0 { 0 } else { digest_within(part, depth - 1, room.min(MOST_HASHED) / parts) }
    };
    match value {
        Value::Object(object) | Value::Live(object, _) => object.hash(&mut hasher),
        Value::Str(text) => text.hash(&mut hasher),
        Value::Symbol(name) => name.hash(&mut hasher),
        Value::Type(ty) => ty.classifier.hash(&mut hasher),
        Value::Native(native) => Rc::as_ptr(native).cast::<()>().hash(&mut hasher),
        Value::Collection(collection) if collection.len() > room => collection.len().hash(&mut hasher),
        Value::Collection(collection) => {
            let items = collection.items();
            items.iter().map(|item| inner(item, items.len())).fold(0, u64::wrapping_add).hash(&mut hasher)
        }
        Value::Map(map) | Value::Tuple(map) if map.len() > room => map.len().hash(&mut hasher),
        Value::Map(map) | Value::Tuple(map) => {
            let parts = 2 * map.len();
            let entry =
                |(key, (_, value)): (&Key, &(_, Value))| inner(&key.0, parts).wrapping_mul(inner(value, parts) | 1);
            map.borrow().iter().map(entry).fold(0, u64::wrapping_add).hash(&mut hasher);
        }
        Value::Float(number) => {
            return java_number::parse(&java_number::print(*number)).map_or(0, |n| digest(&Value::Double(n)));
        }
        _ => match value.as_f64() {
            // Adding zero makes -0.0 positive. The high bits are folded down, since whole numbers differ only there.
            Some(number) => (number + 0.0).to_bits().swap_bytes().hash(&mut hasher),
            None => value.to_datum().hash(&mut hasher),
        },
    }
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn collection(kind: CollectionKind, equality: Equality, items: &[Value]) -> Value {
        Collection::new(kind, equality, items.iter().cloned()).into()
    }

    #[test]
    fn a_long_set_tells_numbers_apart_as_its_language_does() {
        let numbers: Vec<Value> = (0..40).flat_map(|n| [n.into(), f64::from(n).into(), i64::from(n).into()]).collect();
        let size = |equality| Collection::new(CollectionKind::Set, equality, numbers.clone()).len();
        assert_eq!([Equality::Java, Equality::ClassicOcl, Equality::Ocl].map(size), [120, 80, 40]);
    }

    #[test]
    fn order_in_an_ordered_set_counts_only_in_ocl() {
        let [a, b] =
            [[1, 2], [2, 1]].map(|n| collection(CollectionKind::OrderedSet, Equality::Java, &n.map(Value::Int)));
        assert!(Equality::Java.holds(&a, &b));
        assert!(!Equality::Ocl.holds(&a, &b));
    }

    #[test]
    fn shared_parts_are_compared_once() {
        let doubled = |leaf: i32| {
            (0..100).fold(leaf.into(), |part: Value, _| {
                collection(CollectionKind::Bag, Equality::Java, &[part.clone(), part])
            })
        };
        assert!(Equality::Java.holds(&doubled(1), &doubled(1)));
        assert!(!Equality::Java.holds(&doubled(1), &doubled(2)));
    }

    #[test]
    fn collections_that_hold_themselves_can_be_compared() {
        let [a, b] = [(); 2].map(|()| Rc::new(Collection::new(CollectionKind::Set, Equality::Java, [])));
        for collection in [&a, &b] {
            collection.push(Value::Collection(collection.clone()));
        }
        assert!(!Equality::Java.holds(&Value::Collection(a), &Value::Collection(b)));
    }
}
