//! One call, and how an expression in it can end.

use std::cell::Cell;

use motet_base::Span;
use motet_ir::{Fault, Function, Outcome, Purpose, Unit};

use crate::word::Word;

pub(crate) struct Frame<'u> {
    pub unit: &'u Unit,
    pub function: &'u Function,
    /// Where its locals start on the stack.
    pub base: usize,
    exit: Cell<Exit>,
}

/// Why an expression gave no value.
#[derive(Default)]
pub(crate) enum Exit {
    Fault(Fault),
    Return(Word),
    #[default]
    Break,
    Continue,
}

/// Says that the frame has an [`Exit`]. It carries nothing itself, so that a [`Flow`] fits two registers.
pub(crate) struct Leaving(());

pub(crate) type Flow<T = Word> = Result<T, Leaving>;

impl<'u> Frame<'u> {
    #[inline]
    pub fn new(unit: &'u Unit, function: &'u Function, base: usize) -> Self {
        Frame { unit, function, base, exit: Cell::default() }
    }

    #[inline]
    pub fn leave(&self, exit: Exit) -> Leaving {
        // Only `why` consumes a `Leaving`, and it has taken any earlier exit.
        std::mem::forget(self.exit.replace(exit));
        Leaving(())
    }

    #[inline]
    pub fn why(&self, _: Leaving) -> Exit {
        self.exit.take()
    }

    #[cold]
    pub fn raise(&self, fault: Fault) -> Leaving {
        self.leave(Exit::Fault(fault))
    }

    /// What a whole function was left with, which is never a jump.
    #[cold]
    pub fn fault(&self, leaving: Leaving) -> Fault {
        match self.why(leaving) {
            Exit::Fault(fault) => fault,
            _ => Fault::error("a jump leaves its function"),
        }
    }

    #[inline]
    pub fn locate<T>(&self, outcome: Outcome<T>, span: Span) -> Flow<T> {
        outcome.map_err(|fault| self.place(fault, span))
    }

    /// Raises a fault at the code at `span`: as its place if it has none, and as a caller if it comes from a function.
    #[cold]
    pub fn place(&self, mut fault: Fault, span: Span) -> Leaving {
        if std::mem::take(&mut fault.left_a_call) && self.function.purpose != Purpose::Glue && !span.is_none() {
            fault.diagnostic.stack.push(motet_base::Frame { caller: self.function.title(), span });
        }
        self.raise(fault.or_at(span))
    }
}
