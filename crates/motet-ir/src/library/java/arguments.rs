//! Arguments and results as Java types.

use crate::library::shared::sequence;
pub use crate::library::shared::size;
use crate::{Kinds, Value};

pub const ANY: Kinds = Kinds::ANY.difference(Kinds::INVALID);
pub const BOOL: Kinds = Kinds::BOOL;
pub const CHAR: Kinds = Kinds::CHAR;
pub const INT: Kinds = Kinds::INT;
pub const STR: Kinds = Kinds::STR;
pub const NATIVE: Kinds = Kinds::NATIVE;
pub const OBJECT: Kinds = Kinds::OBJECT;
pub const COLLECTION: Kinds = Kinds::COLLECTION;
/// What a parameter of each primitive type takes, by widening.
pub const LONG: Kinds = INT.union(Kinds::LONG);
pub const FLOAT: Kinds = LONG.union(Kinds::FLOAT);
pub const DOUBLE: Kinds = FLOAT.union(Kinds::DOUBLE);
pub const CODE_POINT: Kinds = INT.union(CHAR);

/// Reads arguments whose kinds have been tested. One that is missing reads as zero or empty.
pub trait Arguments {
    fn text(&self, index: usize) -> &str;

    fn long(&self, index: usize) -> i64;

    fn double(&self, index: usize) -> f64;

    fn int(&self, index: usize) -> i32 {
        self.long(index) as i32
    }

    /// An index that Java takes to be zero if it is negative.
    fn position(&self, index: usize) -> usize {
        usize::try_from(self.long(index)).unwrap_or_default()
    }

    fn character(&self, index: usize) -> char {
        char::from_u32(self.int(index) as u32).unwrap_or(char::REPLACEMENT_CHARACTER)
    }
}

impl Arguments for [Value] {
    fn text(&self, index: usize) -> &str {
        self.get(index).and_then(Value::as_str).unwrap_or_default()
    }

    fn long(&self, index: usize) -> i64 {
        match self.get(index) {
            Some(Value::Char(unit)) => (*unit).into(),
            Some(Value::Date(millis)) => *millis,
            other => other.and_then(Value::as_i64).unwrap_or_default(),
        }
    }

    fn double(&self, index: usize) -> f64 {
        self.get(index).and_then(Value::as_f64).unwrap_or_default()
    }
}

/// A `java.util.List`, or an array.
pub fn list<T: Into<Value>>(items: impl IntoIterator<Item = T>) -> Value {
    sequence(items.into_iter().map(Into::into))
}

/// A position, or -1 for none.
pub fn found(position: Option<usize>) -> Value {
    position.map_or(Value::Int(-1), size)
}
