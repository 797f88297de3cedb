//! Lowering expressions.

use motet_base::{Diagnostic, Name, Result, Span, deeper};
use motet_ir::build::iteration;
use motet_ir::library::atl::{self, emftvm};
use motet_ir::{Candidate, Condition, Expr, ExprKind, IterationKind, Local, Op, Stop};

use super::Lowering;
use crate::ast::{self, Dialect, ExprKind as Syntax, Ident};

impl Lowering<'_> {
    pub(super) fn expr(&mut self, expr: &ast::Expr) -> Result<Expr> {
        deeper(|| self.expr_kind(&expr.kind, expr.span))
    }

    pub(super) fn exprs<'e>(&mut self, exprs: impl IntoIterator<Item = &'e ast::Expr>) -> Result<Vec<Expr>> {
        exprs.into_iter().map(|expr| self.expr(expr)).collect()
    }

    fn expr_kind(&mut self, kind: &Syntax, span: Span) -> Result<Expr> {
        Ok(match kind {
            Syntax::Literal(datum) => Expr::constant(datum.clone(), span),
            Syntax::EnumLiteral(name) => super::symbol(*name, span),
            Syntax::Variable(name) if self.names_module(*name) => Expr::op(&atl::MODULE, [], span),
            Syntax::Variable(name) => self.with_variable(*name, span, |local| Expr::local(local, span))?,
            Syntax::Super => return Err(Diagnostic::error(span, "`super` must be followed by a helper's name")),
            Syntax::Type(ty) => self.type_value(ty, false),
            Syntax::Collection(kind, items) => Expr::op(atl::literal_of(*kind), self.exprs(items)?, span),
            Syntax::Map(entries) => {
                Expr::op(&atl::MAP, self.exprs(entries.iter().flat_map(|(key, value)| [key, value]))?, span)
            }
            Syntax::Tuple(parts) => {
                let mut args = Vec::new();
                for (part, value) in parts {
                    args.extend([Expr::constant(part.name.as_str(), part.span), self.expr(value)?]);
                }
                Expr::op(&atl::TUPLE, args, span)
            }
            Syntax::If { condition, then, otherwise } => {
                Expr::if_else(self.condition(condition)?, self.expr(then)?, self.expr(otherwise)?, span)
            }
            Syntax::Let { variable, value, body } => {
                let value = self.expr(value)?;
                self.binding(variable.name, |this, local| Ok(Expr::let_in(local, value, this.expr(body)?, span)))?
            }
            Syntax::Navigation { source, name } => self.navigation(source, *name, &atl::READING, span)?,
            Syntax::Call { source, name, args } => self.operation(source, *name, args, span)?,
            Syntax::Iterator { source, name, elements, body } => self.iterator(source, *name, elements, body, span)?,
            Syntax::Iterate { source, elements, accumulator, initial, body } => {
                let (source, initial) = (self.expr(source)?, self.expr(initial)?);
                self.binding(accumulator.name, |this, accumulator| {
                    let mut initial = Some(initial);
                    let mut fold = || {
                        let initial = initial.take().unwrap_or(Expr::local(accumulator, span));
                        IterationKind::Fold { accumulator, initial }
                    };
                    this.loops(source, elements, body, &mut fold, span)
                })?
            }
        })
    }

    pub(super) fn condition(&mut self, test: &ast::Expr) -> Result<Condition> {
        Ok(Condition { test: self.expr(test)?, strict: self.dialect == Dialect::Emftvm })
    }

    /// Lowers with one more variable in reach.
    pub(super) fn binding<T>(&mut self, name: Name, lower: impl FnOnce(&mut Self, Local) -> Result<T>) -> Result<T> {
        let scope = self.scopes.open();
        let local = self.scopes.declare(name, ());
        let lowered = lower(self, local);
        self.scopes.close(scope);
        lowered
    }

    /// Outside the helpers that have a context, `self` is the module too.
    pub(super) fn names_module(&self, name: Name) -> bool {
        (name == "thisModule" || name == "self") && self.scopes.find(name).is_none()
    }

    pub(super) fn with_variable(&self, name: Name, span: Span, code: impl FnOnce(Local) -> Expr) -> Result<Expr> {
        if let Some((local, ())) = self.scopes.find(name) {
            return Ok(code(local));
        }
        if self.rule_variables.contains(&name) {
            return Ok(Expr::fail(Diagnostic::error(span, format!("`{name}` is used before it has a value")), span));
        }
        let known = self.scopes.visible().map(|(name, ..)| name).chain(["thisModule".into()]);
        Err(Diagnostic::error(span, format!("there is no variable `{name}`")).suggesting(&name, known))
    }

    fn iterator(
        &mut self,
        source: &ast::Expr,
        name: Ident,
        elements: &[Ident],
        body: &ast::Expr,
        span: Span,
    ) -> Result<Expr> {
        let finish = self.finish_of(name)?;
        if elements.len() > 1 && !matches!(name.name.as_str(), "forAll" | "exists") {
            return Err(Diagnostic::error(elements[1].span, format!("`{}` takes one variable", name.name)));
        }
        let stops_on = match name.name.as_str() {
            "exists" | "any" => self.dialect.pick(None, Some(true)),
            "forAll" => self.dialect.pick(None, Some(false)),
            _ => None,
        };
        let source = self.expr(source)?;
        let mut map = || IterationKind::Map { stop: stops_on.map(|on| Stop { on, after: None }), finish };
        self.loops(source, elements, body, &mut map, span)
    }

    fn finish_of(&self, name: Ident) -> Result<&'static Op> {
        let tables: &[&'static [Op]] = self.dialect.pick(&[atl::ITERATORS], &[emftvm::ITERATORS, atl::ITERATORS]);
        match Candidate::from_tables(tables, &name.name, 2).first() {
            Some(Candidate { callee: motet_ir::Callee::Op(finish), .. }) => Ok(finish),
            _ => Err(Diagnostic::error(name.span, format!("ATL has no iterator `{}`", name.name))
                .suggesting(&name.name, tables.iter().copied().flatten().map(Op::short_name))),
        }
    }

    /// One loop over the source for each variable, the first outermost.
    fn loops(
        &mut self,
        source: Expr,
        elements: &[Ident],
        body: &ast::Expr,
        kind: &mut dyn FnMut() -> IterationKind,
        span: Span,
    ) -> Result<Expr> {
        let Some((first, rest)) = elements.split_first() else { return self.expr(body) };
        if !rest.is_empty() && !matches!(source.kind, ExprKind::Local(_)) {
            let kept = self.scopes.temporary("source".into());
            let loops = self.loops(Expr::local(kept, source.span), elements, body, kind, span)?;
            return Ok(Expr::let_in(kept, source, loops, span));
        }
        self.binding(first.name, |this, element| {
            let outer = kind();
            let body =
                if rest.is_empty() { this.expr(body)? } else { this.loops(source.clone(), rest, body, kind, span)? };
            Ok(iteration(source, element, body, outer, span))
        })
    }
}

/// EMFTVM's `select` and `reject` are lazy. This makes one end at its first element.
pub(super) fn stop_at_first(filter: &mut Expr) {
    if let ExprKind::Iteration(iteration) = &mut filter.kind
        && let IterationKind::Map { stop, finish } = &mut iteration.kind
        && matches!(finish.short_name(), "select" | "reject")
    {
        *stop = Some(Stop { on: finish.short_name() == "select", after: None });
    }
}
