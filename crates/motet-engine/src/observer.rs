//! The one hook through which coverage, explanations and searches watch a run.

use motet_base::{Diagnostic, Span};
use motet_ir::{Expr, Function, Value};
use motet_model::Store;

#[allow(unused_variables)]
pub trait Observer {
    /// A function is about to run. For a rule's body, that means that the rule fires.
    fn enter(&mut self, function: &Function, args: &[Value]) {}

    /// The condition at `span` was decided.
    fn branch(&mut self, span: Span, taken: bool) {}

    /// A step of a chain has succeeded.
    fn step_done(&mut self) {}

    /// Whether to be told every value. It is asked once, since that slows a run down.
    fn wants_values(&self) -> bool {
        false
    }

    /// An expression is about to be evaluated. It ends in [`Observer::value`] or [`Observer::abandon`].
    fn begin(&mut self, expr: &Expr) {}

    /// An expression gave a value.
    fn value(&mut self, store: &Store, expr: &Expr, value: &Value) {}

    /// The innermost expression under way gave no value: it failed, or else a jump left it.
    fn abandon(&mut self, has_failed: bool) {}

    /// The program did something that Eclipse lets pass and that is probably a mistake.
    fn suspect(&mut self, span: Span, message: String) {}

    /// An expression failed, and the program goes on without a word, as Acceleo does.
    fn swallowed(&mut self, failure: &Diagnostic) {
        self.suspect(failure.span, failure.message.clone());
    }
}
