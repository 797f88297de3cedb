//! The services of the Acceleo Query Language that no other library has, and Acceleo 4's layout of text.
//!
//! Where AQL finds no feature or no service it warns and goes on with *nothing*. That prints as null does, but it is
//! not equal to null, and only the services of every value take it.

pub mod any;
pub mod calls;
pub mod collections;
pub mod layout;
pub mod model;
pub mod numbers;
pub mod strings;

use motet_base::{Diagnostic, Name};
use motet_model::Store;

use super::acceleo::text::swallow;
use super::shared::{collection, sequence};
use crate::{Kinds, Outcome, Runtime, Value};

const ANY: Kinds = Kinds::ANY;

/// The name of the symbol that stands for nothing.
pub const NOTHING: &str = "";

pub fn is_nothing(value: &Value) -> bool {
    matches!(value, Value::Symbol(_))
}

/// Nothing, for a reason that is probably a mistake.
fn nothing(rt: &mut dyn Runtime, reason: impl FnOnce(&Store) -> String) -> Value {
    let failure = Diagnostic::plain(reason(rt.store()));
    swallow(rt, failure, "takes no value");
    Value::Symbol(Name::new(NOTHING))
}

fn integer(rt: &dyn Runtime, value: &Value) -> Outcome<i64> {
    value.as_i64().ok_or_else(|| rt.mismatch("an integer", value))
}
