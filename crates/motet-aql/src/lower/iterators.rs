//! The services that take a lambda.

use motet_acceleo::code::{apply, constant, local, map};
use motet_base::{Diagnostic, Name, Span};
use motet_ir::library::aql::{any, collections};
use motet_ir::library::ocl::collections::INCLUDING_ALL;
use motet_ir::library::ocl::iterators;
use motet_ir::{Equality, Expr, Fault, FaultKind, IterationKind, Kinds, Local, Stop, build};

use super::expr::{is_boolean, is_of_kinds};
use super::{Lowerer, Typed, choice};
use crate::library;
use crate::syntax::{self, Call, Style, Variable};
use crate::types::Ty;

pub const NAMES: [&str; 10] =
    ["select", "reject", "collect", "closure", "sortedBy", "any", "exists", "forAll", "one", "isUnique"];

impl Lowerer<'_> {
    /// The call as an iterator, if it is one.
    pub(super) fn iterator(&mut self, call: &Call, span: Span) -> Option<Typed> {
        let [source, syntax::Expr { kind: syntax::ExprKind::Lambda(variable, body), .. }] = &call.args[..] else {
            return None;
        };
        if call.style != Style::Arrow || !NAMES.contains(&call.name.as_str()) {
            return None;
        }
        let (doubts, source) = (self.doubts, self.expr(source));
        if self.doubts == doubts {
            return Some(self.iteration(call.name, source.elements(), variable, body, span));
        }
        // No iterator takes nothing, so that stays as it is.
        let held = self.temporary();
        let many = Typed { expr: Expr::local(held, source.expr.span), ty: source.ty }.elements();
        let Typed { expr, ty } = self.iteration(call.name, many, variable, body, span);
        let body = choice(is_of_kinds(local(held), Kinds::SYMBOL), local(held), expr);
        Some(Typed { expr: Expr::let_in(held, source.expr, body, span), ty })
    }

    fn iteration(&mut self, name: Name, source: Typed, variable: &Variable, body: &syntax::Expr, span: Span) -> Typed {
        let (source, many) = source.parts();
        let (element, Typed { expr: body, ty: result }) =
            self.scoped(|this| (this.declare(variable, many.element().clone()), this.expr(body)));
        let stop = |on, after| Some(Stop { on, after });
        let (body, stop, finish, ty) = match name.as_str() {
            "closure" => {
                let ty = Ty::Many(Kinds::ORDERED_SET, result.element().clone().into());
                return Typed { expr: self.closure(source, element, body, span), ty };
            }
            "collect" => (body, None, &collections::COLLECT, many.mapped(result)),
            "sortedBy" => (body, None, &collections::SORT, many),
            "isUnique" => (body, None, &iterators::IS_UNIQUE, Ty::BOOLEAN),
            "select" => (as_boolean(body, false), None, &iterators::SELECT, many),
            "reject" => (as_boolean(body, true), None, &iterators::REJECT, many),
            "any" => (as_boolean(body, false), stop(true, None), &collections::FIND, many.element().clone()),
            "exists" => (as_boolean(body, false), stop(true, None), &iterators::EXISTS, Ty::BOOLEAN),
            "forAll" => (as_boolean(body, false), stop(false, None), &iterators::FOR_ALL, Ty::BOOLEAN),
            _ => (as_boolean(body, false), stop(true, Some(constant(2))), &iterators::ONE, Ty::BOOLEAN),
        };
        Typed { expr: build::iteration(source, element, body, IterationKind::Map { stop, finish }, span), ty }
    }

    /// What is reached is found as in OCL, and then put in AQL's order, which is breadth first.
    fn closure(&mut self, source: Expr, element: Local, body: Expr, span: Span) -> Expr {
        // The body is there twice, so each closure inside another doubles the code.
        const MOST_NODES: usize = 100_000;
        let mut nodes = 0;
        body.walk(&mut |_| nodes += 1);
        if nodes > MOST_NODES {
            let refusal = Diagnostic::error(span, format!("this closure takes more than {MOST_NODES} pieces of code"));
            return Expr::fail(Fault::new(FaultKind::Limit, refusal.with_help("move its body into a query")), span);
        }
        let (start, reached) = (self.temporary(), self.temporary());
        let successors = apply(&collections::ELEMENTS, [body]);
        let kind =
            IterationKind::Closure { includes_source: false, equality: Equality::Java, finish: &iterators::CLOSURE };
        let search = build::iteration(local(start), element, successors.clone(), kind, span);
        let visited = apply(&INCLUDING_ALL, [apply(&collections::SEQUENCE, []), local(start), local(reached)]);
        let edges = map(visited, element, successors, &iterators::COLLECT_NESTED, Span::NONE);
        let ordered = Expr::op(&collections::BREADTH_FIRST, [local(reached), edges], span);
        let body = Expr::let_in(reached, search, ordered, span);
        Expr::let_in(start, source, body, span)
    }
}

impl Typed {
    /// As a collection to go through.
    pub fn elements(self) -> Typed {
        Typed {
            ty: self.ty.as_many(),
            expr: Expr { span: self.expr.span, ..apply(&collections::ELEMENTS, [self.expr]) },
        }
    }
}

/// A lambda's answer, where one that is no Boolean counts as `otherwise`.
fn as_boolean(answer: Expr, otherwise: bool) -> Expr {
    if is_boolean(&answer) {
        return answer;
    }
    let test = if otherwise { library::op("aql::<>", Kinds::ANY, 2) } else { &any::EQUALS };
    Expr { span: answer.span, ..apply(test, [answer, constant(!otherwise)]) }
}
