//! A program and its templates as one unit, so that a term can name a function of any of them.

use std::sync::Arc;

use motet_ir::{Callee, Expr, ExprKind, Overloads, Statement, Unit};

/// Its functions are in the order of [`Unit::all_functions`].
pub fn merged(unit: &Unit) -> Unit {
    let mut whole = unit.clone();
    for (_, template) in &unit.templates {
        let offset = whole.functions.len() as u32;
        for function in &template.unit.functions {
            let mut function = function.as_ref().clone();
            function.body.rewrite(&mut |expr| shift(expr, offset));
            whole.add(function);
        }
        for mut overloads in template.unit.operations.iter().cloned() {
            shift_candidates(&mut overloads, offset);
            whole.operations.push(overloads);
        }
    }
    whole
}

/// Moves the functions that one node names.
fn shift(expr: &mut Expr, offset: u32) -> bool {
    match &mut expr.kind {
        ExprKind::Call { function, .. } => function.0 += offset,
        ExprKind::Dispatch { overloads, .. } => shift_candidates(overloads, offset),
        ExprKind::Statement(statement) => {
            if let Statement::Closure { function, .. } = &mut **statement {
                function.0 += offset;
            }
        }
        _ => {}
    }
    true
}

fn shift_candidates(overloads: &mut Arc<Overloads>, offset: u32) {
    for candidate in &mut Arc::make_mut(overloads).candidates {
        if let Callee::Function(function) = &mut candidate.callee {
            function.0 += offset;
        }
    }
}
