//! How an evaluation fails.

use motet_base::{Diagnostic, Span};
use motet_model::Refusal;

use crate::Value;

pub type Outcome<T = Value> = Result<T, Fault>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub kind: FaultKind,
    /// The engine adds the place, if there is none, and the callers.
    pub diagnostic: Diagnostic,
    /// It has come out of a function whose caller is not on its stack yet.
    pub left_a_call: bool,
    /// It ends the run even in a language that goes on after errors.
    pub is_final: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    /// Eclipse fails here too. OCL calls this `invalid`; it is the only kind that a program can recover from.
    Error,
    /// The run passed one of the limits.
    Limit,
    /// Eclipse can do this and motet cannot, as with a call into Java.
    Unsupported,
    /// A file that the run needs is ill-formed, or the run may not touch it.
    BadInput,
}

impl Fault {
    pub fn new(kind: FaultKind, diagnostic: Diagnostic) -> Self {
        Fault { kind, diagnostic, left_a_call: false, is_final: false }
    }

    pub fn error(message: impl Into<String>) -> Self {
        Diagnostic::plain(message).into()
    }

    /// A call into Java that is not emulated. `call` is what the program asked for, such as `java.io.File`.
    pub fn java(call: &str) -> Self {
        let ways_out = "name a stand-in, written in EOL or OCL, under `[stand-ins]` in motet.toml";
        let diagnostic = Diagnostic::plain(format!("`{call}` is Java code that motet does not emulate"));
        Self::new(FaultKind::Unsupported, diagnostic.with_help(ways_out))
    }

    pub fn or_at(self, span: Span) -> Self {
        Fault { diagnostic: self.diagnostic.or_at(span), ..self }
    }
}

impl From<Diagnostic> for Fault {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::new(FaultKind::Error, diagnostic)
    }
}

impl From<Refusal> for Fault {
    fn from(refusal: Refusal) -> Self {
        let kind = if refusal == Refusal::Frozen { FaultKind::Unsupported } else { FaultKind::Error };
        Self::new(kind, Diagnostic::plain(refusal.to_string()))
    }
}
