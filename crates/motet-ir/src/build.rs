//! Short ways to write the nodes that every lowering makes.

use std::sync::Arc;

use motet_base::{Name, Span};

use crate::rules::Request;
use crate::{Condition, Expr, ExprKind, FunctionId, Iteration, IterationKind, Local, Overloads, Statement, Type};

pub fn symbol(name: Name, span: Span) -> Expr {
    Expr::new(ExprKind::Symbol(name), span)
}

pub fn type_value(ty: Arc<Type>, span: Span) -> Expr {
    Expr::new(ExprKind::Type(ty), span)
}

/// A choice whose test must give a Boolean.
pub fn branch(test: Expr, then: Expr, otherwise: Expr, span: Span) -> Expr {
    Expr::if_else(Condition { test, strict: true }, then, otherwise, span)
}

/// A choice that the source does not spell out, and that coverage therefore leaves alone.
pub fn implicit_branch(test: Expr, then: Expr, otherwise: Expr) -> Expr {
    branch(test, then, otherwise, Span::NONE)
}

pub fn call(function: FunctionId, args: impl Into<Vec<Expr>>, span: Span) -> Expr {
    Expr::new(ExprKind::Call { function, args: args.into() }, span)
}

pub fn dispatch(overloads: Arc<Overloads>, args: impl Into<Vec<Expr>>, span: Span) -> Expr {
    Expr::new(ExprKind::Dispatch { overloads, args: args.into() }, span)
}

pub fn request(request: Request, args: impl Into<Vec<Expr>>, span: Span) -> Expr {
    Expr::new(ExprKind::Request { request, args: args.into() }, span)
}

pub fn iteration(source: Expr, element: Local, body: Expr, kind: IterationKind, span: Span) -> Expr {
    Expr::new(ExprKind::Iteration(Iteration { source, element, body, kind }.into()), span)
}

pub fn block(steps: impl Into<Vec<Expr>>, span: Span) -> Expr {
    Expr::statement(Statement::Block(steps.into()), span)
}

pub fn declare(local: Local, value: Expr, span: Span) -> Expr {
    Expr::statement(Statement::Declare { local, value }, span)
}

pub fn assign(local: Local, value: Expr, span: Span) -> Expr {
    Expr::statement(Statement::Assign { local, value }, span)
}
