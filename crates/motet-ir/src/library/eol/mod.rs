//! The operations of EOL, which all of Epsilon's languages share.
//!
//! Those in tables are found by dispatch and trust it to have tested their arguments. Lowering names the others.

mod any;
pub mod assertion;
mod changes;
mod collection;
mod delete;
pub mod iteration;
pub mod literal;
mod lookup;
mod map;
pub mod model;
mod number;
pub mod operator;
mod printing;
pub mod property;
mod record;
mod string;
pub mod types;

pub use any::{DECORATE, KIND_OF, PRINT};
pub use collection::flatten;
pub use delete::DELETE;
pub use lookup::{MISSPELT_METHOD, NATIVE_CLASS, NEW_NATIVE, NO_FUNCTION, NO_METHOD, STAND_IN, candidates};
pub use map::{GET_OR_DEFAULT, ITEM, SET_ITEM};
pub use printing::{TEXT, printed, to_string};
pub use record::{RULE, Record, SYSTEM, TRACE};

pub use super::shared::sequence;
use super::shared::{collection, size, text, wrap};
use crate::{Kinds, Value};

const ANY: Kinds = Kinds::ANY;
const COLLECTION: Kinds = Kinds::COLLECTION;
const DEFINED: Kinds = Kinds::DEFINED;
const INT: Kinds = Kinds::INT;
const MAP: Kinds = Kinds::MAP.union(Kinds::TUPLE);
const NATIVE: Kinds = Kinds::NATIVE;
const NUMBER: Kinds = Kinds::NUMBER;
const STR: Kinds = Kinds::STR;
const SYMBOL: Kinds = Kinds::SYMBOL;
const TYPE: Kinds = Kinds::TYPE;

/// An argument that was tested to be an integer.
pub(super) fn integer(value: &Value) -> i64 {
    value.as_i64().unwrap_or_default()
}
