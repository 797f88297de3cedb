//! Values that fit a register.
//!
//! Most expressions give null, a Boolean, an integer or an object. Passing those as whole [`Value`]s, each moved through
//! memory and dropped, costs more than computing them.

use motet_ir::Value;
use motet_model::ObjectId;

use crate::Machine;

/// The value of the expression that was evaluated last.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Word {
    Null,
    False,
    True,
    Int(i32),
    Object(ObjectId),
    /// Any other value. It waits in [`Machine::held`], and must be taken before anything else is evaluated.
    Held,
}

impl Word {
    #[inline(always)]
    pub fn as_bool(self) -> Option<bool> {
        match self {
            Word::True => Some(true),
            Word::False => Some(false),
            _ => None,
        }
    }

    /// [`Word::Held`] for a value that does not fit.
    #[inline(always)]
    pub fn of(value: &Value) -> Word {
        match *value {
            Value::Object(object) => Word::Object(object),
            Value::Bool(truth) => truth.into(),
            Value::Null => Word::Null,
            Value::Int(number) => Word::Int(number),
            _ => Word::Held,
        }
    }
}

impl From<bool> for Word {
    #[inline(always)]
    fn from(truth: bool) -> Self {
        if truth { Word::True } else { Word::False }
    }
}

impl Machine<'_> {
    #[inline(always)]
    pub(crate) fn hold(&mut self, value: Value) -> Word {
        let word = Word::of(&value);
        match word {
            Word::Held => discard(std::mem::replace(&mut self.held, value)),
            _ => std::mem::forget(value),
        }
        word
    }

    #[inline(always)]
    pub(crate) fn take(&mut self, word: Word) -> Value {
        match word {
            Word::Null => Value::Null,
            Word::False => Value::Bool(false),
            Word::True => Value::Bool(true),
            Word::Int(number) => Value::Int(number),
            Word::Object(object) => Value::Object(object),
            Word::Held => std::mem::take(&mut self.held),
        }
    }
}

/// Drops a value, with no call for the common ones that own nothing.
#[inline(always)]
pub(crate) fn discard(value: Value) {
    if Word::of(&value) != Word::Held {
        std::mem::forget(value);
    }
}
