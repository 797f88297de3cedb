//! Expressions that change variables and models, or the flow of control.

use std::sync::Arc;

use motet_base::Name;

use crate::{Condition, Expr, FunctionId, Local, Op, Type};

/// The value of a statement is null, unless it says otherwise.
#[derive(Clone, Debug)]
pub enum Statement {
    /// The value is the last step's.
    Block(Vec<Expr>),
    /// Gives a variable its first value.
    Declare {
        local: Local,
        value: Expr,
    },
    Assign {
        local: Local,
        value: Expr,
    },
    /// Calls `write(target, name, value)`, the name as a symbol.
    SetProperty {
        target: Expr,
        name: Name,
        value: Expr,
        write: &'static Op,
    },
    /// Makes a variable that all functions see, or replaces the one of its name.
    DeclareGlobal {
        name: Name,
        ty: Option<Arc<Type>>,
        value: Expr,
    },
    /// The value of a global variable, or of `otherwise` while there is none of this name.
    Global {
        name: Name,
        otherwise: Expr,
    },
    /// Assigns a global variable, through `check(value, type)` if it has a type, or evaluates `otherwise`.
    SetGlobal {
        name: Name,
        value: Expr,
        check: &'static Op,
        otherwise: Expr,
    },
    While {
        condition: Condition,
        body: Expr,
    },
    /// `source` must give a collection, whose elements are taken as they are at the start.
    ForEach {
        source: Expr,
        element: Local,
        body: Expr,
    },
    Break,
    Continue,
    Return(Expr),
    /// The value is the body's, or that of a `Leave` inside it with the same label.
    Labelled {
        label: Label,
        body: Expr,
    },
    Leave {
        label: Label,
        value: Expr,
    },
    /// The value is the body's. `cleanup` runs however the body ends.
    Ensure {
        body: Expr,
        cleanup: Expr,
    },
    /// Undoes the body's changes to models if it gives false or fails.
    Tentative(Expr),
    /// The value is a function whose first arguments are these, as they are now.
    Closure {
        function: FunctionId,
        captured: Vec<Expr>,
    },
    /// The value is that of calling a `Closure` with its remaining arguments.
    Apply {
        closure: Expr,
        args: Vec<Expr>,
    },
}

/// Tells apart the `Labelled` statements of one function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label(pub u32);
