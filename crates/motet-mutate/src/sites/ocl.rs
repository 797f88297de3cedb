//! The sites of OCL, in constraints and in Acceleo 3.

use motet_base::{Name, Source, deeper};
use motet_model::Datum;
use motet_ocl::syntax::{Call, ClauseKind, Document, Expr, ExprKind};

use super::{Language, Navigation, Sites};

pub(super) fn sites<'s>(source: &'s Source, document: &Document) -> Sites<'s> {
    let mut sites = Sites::new(source, Language::Ocl);
    let clauses = document.contexts.iter().flat_map(|context| &context.clauses);
    for clause in clauses.filter(|clause| matches!(clause.kind, ClauseKind::Invariant { .. })) {
        sites.ocl_invariant(&clause.body);
    }
    sites
}

impl Sites<'_> {
    /// Of `Tuple{status = …, message = …}.status`, only the status decides.
    pub(super) fn ocl_invariant(&mut self, mut body: &Expr) {
        if let ExprKind::Property { source, name, .. } = &body.kind
            && let ExprKind::Tuple(parts) = &source.kind
            && let Some(status) = parts.iter().find(|part| part.variable.name.name == name.last.name)
        {
            body = &status.value;
        }
        self.invariants.push(body.span);
        self.scoped([Name::new("self")], |sites| sites.ocl(body));
    }

    pub(super) fn ocl(&mut self, expr: &Expr) {
        deeper(|| self.ocl_step(expr, false));
    }

    /// It `is_inner` if a feature or an operation of it is asked for.
    fn ocl_step(&mut self, Expr { kind, span }: &Expr, is_inner: bool) {
        match kind {
            ExprKind::Null | ExprKind::Invalid | ExprKind::Unlimited | ExprKind::Type(_) => {}
            ExprKind::Boolean(truth) => self.literals.push((*span, Datum::Bool(*truth))),
            ExprKind::Integer(digits) => self.literals.extend(digits.parse().ok().map(|it| (*span, Datum::Long(it)))),
            ExprKind::Real(digits) => self.literals.extend(digits.parse().ok().map(|it| (*span, Datum::Double(it)))),
            ExprKind::String(text) => self.literals.push((*span, Datum::Str(text.clone()))),
            // Only the metamodel tells what such a name is, so the operators of all three kinds look it up there.
            ExprKind::Name(path) if !path.simple().is_some_and(|name| self.variable(name, *span)) => {
                self.classes.push(*span);
                match path.simple() {
                    Some(_) => self.navigations.push(Navigation { name: *span, inner_step: None }),
                    None => self.labels.push(path.last.span),
                }
            }
            ExprKind::Name(_) => {}
            ExprKind::Collection { parts, .. } => {
                parts.iter().flat_map(|part| [&part.first].into_iter().chain(&part.last)).for_each(|it| self.ocl(it));
            }
            ExprKind::Map { entries, .. } => entries.iter().flatten().for_each(|part| self.ocl(part)),
            ExprKind::Tuple(parts) => parts.iter().for_each(|part| self.ocl(&part.value)),
            ExprKind::Not(operand) => {
                self.negations.push(*span);
                self.ocl(operand);
            }
            ExprKind::Negate(operand) | ExprKind::AtPre(operand) => self.ocl(operand),
            ExprKind::Binary { left, right, .. } => {
                self.binary(*span, [left.span, right.span]);
                [left, right].into_iter().for_each(|operand| self.ocl(operand));
            }
            ExprKind::If { condition, then, otherwise } => {
                self.conditions.push(condition.span);
                self.choices.push(condition.span);
                [condition, then, otherwise].into_iter().for_each(|part| self.ocl(part));
            }
            ExprKind::Let { binding, body } => {
                self.ocl(&binding.value);
                self.scoped([binding.variable.name.name], |sites| sites.ocl(body));
            }
            ExprKind::Property { source, name, .. } => {
                self.navigation(*span, source.span, &name.last.name, is_inner);
                deeper(|| self.ocl_step(source, true));
            }
            ExprKind::Call(call) => {
                let Call { source, name, iterators, accumulator, args, arrow, .. } = &**call;
                let spans: Vec<_> = args.iter().map(|arg| arg.span).collect();
                spans.iter().filter(|_| *arrow).for_each(|&body| self.iterated(&name.last.name, body));
                self.call(*span, source.as_ref().map(|source| source.span), &name.last.name, spans);
                source.iter().for_each(|source| deeper(|| self.ocl_step(source, !arrow)));
                accumulator.iter().for_each(|accumulator| self.ocl(&accumulator.value));
                let variables = iterators.iter().chain(accumulator.iter().map(|it| &it.variable));
                self.scoped(variables.map(|it| it.name.name), |sites| args.iter().for_each(|arg| sites.ocl(arg)));
            }
        }
    }
}
