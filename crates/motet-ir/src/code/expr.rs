//! Expressions.

use std::sync::Arc;

use motet_base::{Name, Span};
use motet_model::{Datum, Schema};

use crate::rules::Request;
use crate::{CollectionKind, Equality, Fault, FunctionId, Iteration, Local, Op, Overloads, Statement, Type, Value};

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

/// Operands are evaluated from left to right, and the first that fails makes the whole fail.
#[derive(Clone, Debug)]
// A plain tag is quicker to dispatch on than one that is folded into a field.
#[repr(u8)]
pub enum ExprKind {
    Constant(Datum),
    Symbol(Name),
    Type(Arc<Type>),
    Local(Local),
    Let {
        local: Local,
        value: Box<Expr>,
        body: Box<Expr>,
    },
    If {
        condition: Box<Condition>,
        then: Box<Expr>,
        otherwise: Box<Expr>,
    },
    /// If `left` is the Boolean `stop_on`, the value is `gives`. Otherwise it is `combine(left, right)`.
    ShortCircuit {
        left: Box<Expr>,
        stop_on: bool,
        gives: bool,
        right: Box<Expr>,
        combine: &'static Op,
    },
    /// The operand's value, or [`Value::Invalid`] if it fails with an error.
    Recover(Box<Expr>),
    /// What is wrong whenever it is reached, such as an unknown type.
    Fail(Fault),
    Property {
        source: Box<Expr>,
        name: Name,
        reading: &'static Reading,
    },
    Op {
        op: &'static Op,
        args: Vec<Expr>,
    },
    Call {
        function: FunctionId,
        args: Vec<Expr>,
    },
    Dispatch {
        overloads: Arc<Overloads>,
        args: Vec<Expr>,
    },
    Iteration(Box<Iteration>),
    Statement(Box<Statement>),
    /// Asks a rule scheduler for something.
    Request {
        request: Request,
        args: Vec<Expr>,
    },
}

/// A branch of the source, which coverage counts and searches aim at.
#[derive(Clone, Debug)]
pub struct Condition {
    pub test: Expr,
    /// A value that is no Boolean is an error. Otherwise it counts as false.
    pub strict: bool,
}

/// How a language reads `source.name`.
#[derive(Debug)]
pub struct Reading {
    /// Turns each stored value into the language's own. Null, objects and strings must stay as they are.
    pub convert: fn(&Schema, Datum) -> Value,
    pub many: Many,
    pub equality: Equality,
    /// Takes the source and the name, as a symbol, where the source is no object with such a feature.
    pub otherwise: &'static Op,
}

/// What a many-valued feature reads as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Many {
    /// A [`Value::Live`].
    Live,
    /// A copy of this kind.
    Copy(CollectionKind),
    /// A copy of the kind that the feature's `ordered` and `unique` ask for.
    AsDeclared,
}

impl Expr {
    pub fn new(kind: ExprKind, span: Span) -> Self {
        Expr { kind, span }
    }

    pub fn constant(value: impl Into<Datum>, span: Span) -> Self {
        Self::new(ExprKind::Constant(value.into()), span)
    }

    pub fn null(span: Span) -> Self {
        Self::constant(Datum::Null, span)
    }

    pub fn local(local: Local, span: Span) -> Self {
        Self::new(ExprKind::Local(local), span)
    }

    pub fn op(op: &'static Op, args: impl Into<Vec<Expr>>, span: Span) -> Self {
        let args = args.into();
        debug_assert!(op.takes(args.len()), "{op:?} does not take {} arguments", args.len());
        Self::new(ExprKind::Op { op, args }, span)
    }

    pub fn property(source: Expr, name: Name, reading: &'static Reading, span: Span) -> Self {
        Self::new(ExprKind::Property { source: source.into(), name, reading }, span)
    }

    pub fn let_in(local: Local, value: Expr, body: Expr, span: Span) -> Self {
        Self::new(ExprKind::Let { local, value: value.into(), body: body.into() }, span)
    }

    pub fn if_else(condition: Condition, then: Expr, otherwise: Expr, span: Span) -> Self {
        Self::new(ExprKind::If { condition: condition.into(), then: then.into(), otherwise: otherwise.into() }, span)
    }

    pub fn statement(statement: Statement, span: Span) -> Self {
        Self::new(ExprKind::Statement(statement.into()), span)
    }

    pub fn fail(fault: impl Into<Fault>, span: Span) -> Self {
        Self::new(ExprKind::Fail(fault.into()), span)
    }

    pub fn recover(self) -> Self {
        let span = self.span;
        Self::new(ExprKind::Recover(self.into()), span)
    }
}
