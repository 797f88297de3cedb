//! A line of a program as a point that runs can reach.

use std::sync::Arc;

use motet_base::{FileId, Span, World};
use motet_ir::{Condition, Expr, Purpose, Unit};

use crate::Point;

/// The point that a run reaches when it gets to a line of any file that `is_meant`: the rule that starts there fires, or
/// code that starts there is evaluated. That code is put under a condition which always holds. Nothing, if there is none.
pub fn mark_line(unit: &mut Unit, world: &World, is_meant: &dyn Fn(FileId) -> bool, line: usize) -> Option<Point> {
    let starts_there =
        |span: Span| !span.is_none() && is_meant(span.file) && world.location(span).is_some_and(|at| at.line == line);
    let declared = |is_rule: bool| {
        let fits = |purpose| purpose != Purpose::Glue && (purpose == Purpose::RuleBody) == is_rule;
        unit.functions.iter().find(|it| fits(it.purpose) && starts_there(it.span)).map(|it| Point::of(it))
    };
    let (rule, other, mut marker) = (declared(true), declared(false), None);
    if rule.is_some() {
        return rule;
    }
    for function in unit.functions.iter_mut().filter(|function| function.purpose != Purpose::Glue) {
        Arc::make_mut(function).body.rewrite(&mut |expr| {
            if !starts_there(expr.span) {
                return true;
            }
            // No condition of the source is empty.
            let span = *marker.get_or_insert(Span { end: expr.span.start, ..expr.span });
            let code = std::mem::replace(expr, Expr::null(Span::NONE));
            let (condition, place) = (Condition { test: Expr::constant(true, span), strict: false }, code.span);
            *expr = Expr::if_else(condition, code, Expr::null(Span::NONE), place);
            false
        });
    }
    marker.map(|span| Point::Branch(span, true)).or(other)
}
