//! Small pieces of the intermediate form.

use motet_base::Span;
use motet_ir::library::acceleo::text::{INVALID, JOIN, SWALLOW, TEXT};
use motet_ir::{Condition, Expr, ExprKind, FunctionId, Local, Op, Statement};
use motet_model::Datum;

pub fn text(text: &str) -> Expr {
    Expr::constant(text, Span::NONE)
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

pub fn call(function: FunctionId, args: Vec<Expr>, span: Span) -> Expr {
    Expr::new(ExprKind::Call { function, args }, span)
}

pub fn steps(steps: impl Into<Vec<Expr>>) -> Expr {
    Expr::statement(Statement::Block(steps.into()), Span::NONE)
}

pub fn assign(local: Local, value: Expr) -> Expr {
    Expr::statement(Statement::Assign { local, value }, Span::NONE)
}

pub fn bind(local: Local, value: Expr, body: Expr) -> Expr {
    Expr::let_in(local, value, body, Span::NONE)
}

pub fn global(name: &str, otherwise: Expr) -> Expr {
    Expr::statement(Statement::Global { name: name.into(), otherwise }, Span::NONE)
}

pub fn set_global(name: &str, value: Expr) -> Expr {
    Expr::statement(Statement::DeclareGlobal { name: name.into(), ty: None, value }, Span::NONE)
}

/// Null counts as false. It is a branch of the source if the test has a span.
pub fn when(test: Expr, then: Expr, otherwise: Expr) -> Expr {
    let span = test.span;
    Expr::if_else(Condition { test, strict: false }, then, otherwise, span)
}

/// The operation of a table that has this name and takes these arguments.
pub fn named(table: &'static [Op], name: &str, args: impl Into<Vec<Expr>>) -> Expr {
    let args = args.into();
    let op = table.iter().find(|op| op.short_name() == name && op.takes(args.len()));
    Expr::op(op.expect("lowering names only operations that the library has"), args, Span::NONE)
}

pub fn as_constant(expr: &Expr) -> Option<&str> {
    if let ExprKind::Constant(Datum::Str(text)) = &expr.kind { Some(text) } else { None }
}

fn is_op(expr: &Expr, wanted: &Op) -> bool {
    matches!(expr.kind, ExprKind::Op { op, .. } if op.name == wanted.name)
}

/// Some strings, one after the other.
pub fn join(pieces: impl IntoIterator<Item = Expr>, span: Span) -> Expr {
    let mut pieces: Vec<_> = pieces.into_iter().filter(|piece| as_constant(piece) != Some("")).collect();
    match pieces.len() {
        0 => text(""),
        1 => pieces.remove(0),
        _ => Expr::op(&JOIN, pieces, span),
    }
}

/// The value, or `instead` if it fails.
pub fn or_else(value: Expr, instead: Expr) -> Expr {
    let span = value.span;
    Expr::op(&SWALLOW, [Expr { span: Span::NONE, ..value.recover() }, instead], span)
}

/// A value as it is written out, which never fails.
pub fn printed(value: Expr) -> Expr {
    if as_constant(&value).is_some() || is_op(&value, &JOIN) {
        return value;
    }
    let safe = if is_op(&value, &SWALLOW) { value } else { Expr { span: Span::NONE, ..or_else(value, text(INVALID)) } };
    Expr::op(&TEXT, [safe], Span::NONE)
}
