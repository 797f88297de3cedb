//! Values that fit a register.
//!
//! Most expressions give null, a Boolean, an integer or an object. Passing those as whole [`Value`]s, each moved through
//! memory and dropped, costs more than computing them.

use ecow::EcoString;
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
            Word::Held => {
                release(&mut self.held);
                fill(&mut self.held, value);
            }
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

    /// As [`Machine::take`], into a place that holds null.
    #[inline(always)]
    pub(crate) fn take_into(&mut self, word: Word, place: &mut Value) {
        match word {
            Word::Object(object) => fill(place, Value::Object(object)),
            Word::Held => fill(place, std::mem::take(&mut self.held)),
            word => fill(place, self.take(word)),
        }
    }
}

/// As [`Machine::hold`], for a copy of a text that the machine may own itself.
#[inline(never)]
pub(crate) fn hold_text(held: &mut Value, text: &EcoString) -> Word {
    release(held);
    fill(held, Value::Str(text.clone()));
    Word::Held
}

/// Builds the value where it will lie. `push` would build it elsewhere and copy it, and a copy that reads in one piece
/// what was just written in two stalls the processor.
#[inline(always)]
pub(crate) fn push_object(stack: &mut Vec<Value>, object: ObjectId) {
    stack.extend(std::iter::once_with(|| Value::Object(object)));
}

/// Overwrites a value that owns nothing, without reading it.
#[inline(always)]
fn fill(place: &mut Value, value: Value) {
    std::mem::forget(std::mem::replace(place, value));
}

#[inline(always)]
pub(crate) fn push_copy(stack: &mut Vec<Value>, value: &Value) {
    match *value {
        Value::Object(object) => push_object(stack, object),
        _ => stack.push(value.clone()),
    }
}

/// Drops a value, with no call for the common ones that own nothing.
#[inline(always)]
pub(crate) fn discard(value: Value) {
    if Word::of(&value) != Word::Held {
        std::mem::forget(value);
    }
}

/// Drops what a value owns, so that it may be forgotten.
#[inline(always)]
pub(crate) fn release(value: &mut Value) {
    if Word::of(value) == Word::Held {
        *value = Value::Null;
    }
}
