//! Small pieces of the intermediate form, for both dialects. What takes no span stands nowhere in the source.

use motet_base::Span;
pub use motet_ir::build::{call, type_value};
use motet_ir::library::acceleo::text::{INVALID, JOIN, SWALLOW, TEXT};
use motet_ir::{Condition, Expr, ExprKind, IterationKind, Local, Op, Statement, build};
use motet_model::Datum;

pub fn constant(value: impl Into<Datum>) -> Expr {
    Expr::constant(value, Span::NONE)
}

pub(crate) fn text(text: &str) -> Expr {
    constant(text)
}

pub fn null() -> Expr {
    Expr::null(Span::NONE)
}

pub fn local(local: Local) -> Expr {
    Expr::local(local, Span::NONE)
}

/// The first locals of a function.
pub fn arguments(count: usize) -> Vec<Expr> {
    (0..count as u32).map(|index| local(Local(index))).collect()
}

pub fn apply(op: &'static Op, args: impl Into<Vec<Expr>>) -> Expr {
    Expr::op(op, args, Span::NONE)
}

pub(crate) fn steps(steps: impl Into<Vec<Expr>>) -> Expr {
    build::block(steps, Span::NONE)
}

/// Some steps, and then a value.
pub fn after(mut before: Vec<Expr>, value: Expr) -> Expr {
    if before.is_empty() {
        return value;
    }
    before.push(value);
    steps(before)
}

pub fn map(source: Expr, element: Local, body: Expr, finish: &'static Op, span: Span) -> Expr {
    build::iteration(source, element, body, IterationKind::Map { stop: None, finish }, span)
}

pub fn for_each(source: Expr, element: Local, body: Expr) -> Expr {
    Expr::statement(Statement::ForEach { source, element, body }, Span::NONE)
}

pub fn declare(local: Local, value: Expr) -> Expr {
    build::declare(local, value, Span::NONE)
}

pub fn assign(local: Local, value: Expr) -> Expr {
    build::assign(local, value, Span::NONE)
}

pub(crate) fn bind(local: Local, value: Expr, body: Expr) -> Expr {
    Expr::let_in(local, value, body, Span::NONE)
}

pub(crate) fn global(name: &str, otherwise: Expr) -> Expr {
    Expr::statement(Statement::Global { name: name.into(), otherwise }, Span::NONE)
}

pub(crate) fn set_global(name: &str, value: Expr) -> Expr {
    Expr::statement(Statement::DeclareGlobal { name: name.into(), ty: None, value }, Span::NONE)
}

/// Null counts as false. It is a branch of the source if the test has a span.
pub(crate) fn when(test: Expr, then: Expr, otherwise: Expr) -> Expr {
    let span = test.span;
    Expr::if_else(Condition { test, strict: false }, then, otherwise, span)
}

/// The operation of a table that has this name and takes these arguments.
pub(crate) fn named(table: &'static [Op], name: &str, args: impl Into<Vec<Expr>>) -> Expr {
    let args = args.into();
    let op = table.iter().find(|op| op.short_name() == name && op.takes(args.len()));
    apply(op.expect("lowering names only operations that the library has"), args)
}

pub(crate) fn as_constant(expr: &Expr) -> Option<&str> {
    if let ExprKind::Constant(Datum::Str(text)) = &expr.kind { Some(text) } else { None }
}

fn is_op(expr: &Expr, wanted: &Op) -> bool {
    matches!(expr.kind, ExprKind::Op { op, .. } if op.name == wanted.name)
}

/// Some strings, one after the other.
pub(crate) fn join(pieces: impl IntoIterator<Item = Expr>, span: Span) -> Expr {
    let mut pieces: Vec<_> = pieces.into_iter().filter(|piece| as_constant(piece) != Some("")).collect();
    match pieces.len() {
        0 => text(""),
        1 => pieces.remove(0),
        _ => Expr::op(&JOIN, pieces, span),
    }
}

/// The value, or `instead` if it fails.
pub(crate) fn or_else(value: Expr, instead: Expr) -> Expr {
    let span = value.span;
    Expr::op(&SWALLOW, [Expr { span: Span::NONE, ..value.recover() }, instead], span)
}

/// A value as it is written out, which never fails.
pub(crate) fn printed(value: Expr) -> Expr {
    if as_constant(&value).is_some() || is_op(&value, &JOIN) {
        return value;
    }
    let safe = if is_op(&value, &SWALLOW) { value } else { Expr { span: Span::NONE, ..or_else(value, text(INVALID)) } };
    apply(&TEXT, [safe])
}
