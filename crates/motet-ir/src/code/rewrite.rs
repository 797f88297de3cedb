//! Changing code that has been lowered.

use motet_base::deeper;

use crate::{Condition, Expr, ExprKind, Iteration, IterationKind, Statement, Stop};

impl Expr {
    /// Visits this expression and then, if `visit` gives true, all that is inside it by then.
    pub fn rewrite(&mut self, visit: &mut impl FnMut(&mut Expr) -> bool) {
        if visit(self) {
            self.children_mut().into_iter().for_each(|child| deeper(|| child.rewrite(visit)));
        }
    }

    fn children_mut(&mut self) -> Vec<&mut Expr> {
        match &mut self.kind {
            ExprKind::Constant(_)
            | ExprKind::Symbol(_)
            | ExprKind::Type(_)
            | ExprKind::Local(_)
            | ExprKind::Fail(_) => vec![],
            ExprKind::Let { value: first, body: second, .. }
            | ExprKind::ShortCircuit { left: first, right: second, .. } => vec![first, second],
            ExprKind::If { condition, then, otherwise } => vec![&mut condition.test, then, otherwise],
            ExprKind::Recover(operand) | ExprKind::Property { source: operand, .. } => vec![operand],
            ExprKind::Op { args, .. }
            | ExprKind::Call { args, .. }
            | ExprKind::Dispatch { args, .. }
            | ExprKind::Request { args, .. } => args.iter_mut().collect(),
            ExprKind::Iteration(iteration) => {
                let Iteration { source, body, kind, .. } = &mut **iteration;
                match kind {
                    IterationKind::Fold { initial: extra, .. }
                    | IterationKind::Map { stop: Some(Stop { after: Some(extra), .. }), .. } => {
                        vec![source, extra, body]
                    }
                    _ => vec![source, body],
                }
            }
            ExprKind::Statement(statement) => statement.children_mut(),
        }
    }
}

impl Statement {
    fn children_mut(&mut self) -> Vec<&mut Expr> {
        match self {
            Statement::Block(steps) | Statement::Closure { captured: steps, .. } => steps.iter_mut().collect(),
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
        }
    }
}
