//! Going through code that has been lowered, to read it or to change it.

use motet_base::deeper;

use crate::{Callee, Condition, Expr, ExprKind, FunctionId, Iteration, IterationKind, Statement, Stop};

/// The expressions directly inside one, borrowed with `&` or with `&mut`.
macro_rules! children {
    ($expr:ident, $($borrow:tt)+) => {
        match $($borrow)+ $expr.kind {
            ExprKind::Constant(_)
            | ExprKind::Symbol(_)
            | ExprKind::Type(_)
            | ExprKind::Local(_)
            | ExprKind::Fail(_) => vec![],
            ExprKind::Let { value: first, body: second, .. }
            | ExprKind::ShortCircuit { left: first, right: second, .. } => vec![first, second],
            ExprKind::If { condition, then, otherwise } => vec![$($borrow)+ condition.test, then, otherwise],
            ExprKind::Recover(operand) | ExprKind::Property { source: operand, .. } => vec![operand],
            ExprKind::Op { args, .. }
            | ExprKind::Call { args, .. }
            | ExprKind::Dispatch { args, .. }
            | ExprKind::Request { args, .. } => Vec::from_iter(args),
            ExprKind::Iteration(iteration) => {
                let Iteration { source, body, kind, .. } = $($borrow)+ **iteration;
                match kind {
                    IterationKind::Fold { initial: extra, .. }
                    | IterationKind::Map { stop: Some(Stop { after: Some(extra), .. }), .. } => {
                        vec![source, extra, body]
                    }
                    _ => vec![source, body],
                }
            }
            ExprKind::Statement(statement) => match $($borrow)+ **statement {
                Statement::Block(steps) | Statement::Closure { captured: steps, .. } => Vec::from_iter(steps),
                Statement::Apply { closure, args } => [closure].into_iter().chain(args).collect(),
                Statement::Declare { value, .. }
                | Statement::Assign { value, .. }
                | Statement::DeclareGlobal { value, .. }
                | Statement::Global { otherwise: value, .. }
                | Statement::Labelled { body: value, .. }
                | Statement::Leave { value, .. }
                | Statement::Tentative(value)
                | Statement::Return(value) => vec![value],
                Statement::SetProperty { target: first, value: second, .. }
                | Statement::SetGlobal { value: first, otherwise: second, .. }
                | Statement::While { condition: Condition { test: first, .. }, body: second }
                | Statement::Ensure { body: first, cleanup: second }
                | Statement::ForEach { source: first, body: second, .. } => vec![first, second],
                Statement::Break | Statement::Continue => vec![],
            },
        }
    };
}

impl Expr {
    /// The expressions directly inside this one.
    pub fn children(&self) -> Vec<&Expr> {
        children!(self, &)
    }

    fn children_mut(&mut self) -> Vec<&mut Expr> {
        children!(self, &mut)
    }

    pub fn as_statement(&self) -> Option<&Statement> {
        if let ExprKind::Statement(statement) = &self.kind { Some(statement) } else { None }
    }

    /// The functions that this very node may call, if it is a call.
    pub fn callees(&self) -> Vec<FunctionId> {
        match &self.kind {
            ExprKind::Call { function, .. } => vec![*function],
            ExprKind::Dispatch { overloads, .. } => {
                overloads.candidates.iter().filter_map(|candidate| candidate.callee.function()).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Visits this expression and then all inside it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        visit(self);
        self.children().into_iter().for_each(|child| deeper(|| child.walk(visit)));
    }

    /// Visits this expression and then, if `visit` gives true, all that is inside it by then.
    pub fn rewrite(&mut self, visit: &mut impl FnMut(&mut Expr) -> bool) {
        if visit(self) {
            self.children_mut().into_iter().for_each(|child| deeper(|| child.rewrite(visit)));
        }
    }
}

impl Callee {
    pub fn function(self) -> Option<FunctionId> {
        if let Callee::Function(function) = self { Some(function) } else { None }
    }
}
