//! A program and its templates as one unit, so that a term can name a function of any of them.

use std::sync::Arc;

use motet_base::deeper;
use motet_ir::{Callee, Condition, Expr, ExprKind, IterationKind, Overloads, Statement, Stop, Unit};

/// Its functions are in the order of [`Unit::all_functions`].
pub(crate) fn merged(unit: &Unit) -> Unit {
    let mut whole = unit.clone();
    for (_, template) in &unit.templates {
        let offset = whole.functions.len() as u32;
        for function in &template.unit.functions {
            let mut function = function.as_ref().clone();
            shift(&mut function.body, offset);
            whole.add(function);
        }
    }
    whole
}

fn shift(expr: &mut Expr, offset: u32) {
    let inside: Vec<&mut Expr> = match &mut expr.kind {
        ExprKind::Call { function, args } => {
            function.0 += offset;
            args.iter_mut().collect()
        }
        ExprKind::Dispatch { overloads, args } => {
            for candidate in &mut Arc::<Overloads>::make_mut(overloads).candidates {
                if let Callee::Function(function) = &mut candidate.callee {
                    function.0 += offset;
                }
            }
            args.iter_mut().collect()
        }
        ExprKind::Op { args, .. } | ExprKind::Request { args, .. } => args.iter_mut().collect(),
        ExprKind::Let { value: a, body: b, .. } | ExprKind::ShortCircuit { left: a, right: b, .. } => vec![a, b],
        ExprKind::If { condition, then, otherwise } => vec![&mut condition.test, then, otherwise],
        ExprKind::Recover(operand) | ExprKind::Property { source: operand, .. } => vec![operand],
        ExprKind::Iteration(iteration) => {
            let extra = match &mut iteration.kind {
                IterationKind::Fold { initial, .. } => Some(initial),
                IterationKind::Map { stop: Some(Stop { after, .. }), .. } => after.as_mut(),
                _ => None,
            };
            [&mut iteration.source, &mut iteration.body].into_iter().chain(extra).collect()
        }
        ExprKind::Statement(statement) => match &mut **statement {
            Statement::Block(steps) => steps.iter_mut().collect(),
            Statement::Closure { function, captured } => {
                function.0 += offset;
                captured.iter_mut().collect()
            }
            Statement::Apply { closure, args } => [closure].into_iter().chain(args).collect(),
            Statement::Declare { value, .. }
            | Statement::Assign { value, .. }
            | Statement::DeclareGlobal { value, .. }
            | Statement::Global { otherwise: value, .. }
            | Statement::Labelled { body: value, .. }
            | Statement::Leave { value, .. }
            | Statement::Tentative(value)
            | Statement::Return(value) => vec![value],
            Statement::SetProperty { target: a, value: b, .. }
            | Statement::SetGlobal { value: a, otherwise: b, .. }
            | Statement::While { condition: Condition { test: a, .. }, body: b }
            | Statement::Ensure { body: a, cleanup: b }
            | Statement::ForEach { source: a, body: b, .. } => vec![a, b],
            Statement::Break | Statement::Continue => Vec::new(),
        },
        ExprKind::Constant(_) | ExprKind::Symbol(_) | ExprKind::Type(_) | ExprKind::Local(_) | ExprKind::Fail(_) => {
            Vec::new()
        }
    };
    inside.into_iter().for_each(|part| deeper(|| shift(part, offset)));
}
