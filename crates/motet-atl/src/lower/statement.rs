//! Lowering `do` blocks and bindings.

use motet_base::{Name, Result, Span, deeper};
use motet_ir::build::assign;
use motet_ir::library::atl::{self, emftvm};
use motet_ir::rules::atl::{Binding, Request, Resolution};
use motet_ir::{Expr, Local, Op, Statement};

use super::{Lowering, block, request, symbol};
use crate::ast::{self, Dialect, ExprKind as Syntax};

impl Lowering<'_> {
    /// `result` is the variable that takes a called rule's value.
    pub(super) fn statements(
        &mut self,
        statements: &[ast::Statement],
        result: Option<Local>,
        span: Span,
    ) -> Result<Expr> {
        let steps = statements.iter().map(|statement| deeper(|| self.statement(statement, result)));
        Ok(block(steps.collect::<Result<Vec<_>>>()?, span))
    }

    fn statement(&mut self, statement: &ast::Statement, result: Option<Local>) -> Result<Expr> {
        Ok(match statement {
            ast::Statement::Expr(expr) => self.expression_statement(expr, result)?,
            ast::Statement::Assign { variable, value, span } => {
                let value = self.expr(value)?;
                self.with_variable(variable.name, variable.span, |local| assign(local, value, *span))?
            }
            ast::Statement::Set { holder, binding } if self.is_module(holder) => {
                let (name, value) = (binding.feature, self.expr(&binding.value)?);
                Expr::statement(Statement::DeclareGlobal { name, ty: None, value }, binding.span)
            }
            ast::Statement::Set { holder, binding } => {
                let (holder, value) = (self.expr(holder)?, self.expr(&binding.value)?);
                match self.dialect {
                    Dialect::Emftvm => self.bind(holder, binding, value, false),
                    Dialect::Emfvm => self.unsetting(holder, binding, |target| {
                        let set = Statement::SetProperty { target, name: binding.feature, value, write: &atl::SET };
                        Expr::statement(set, binding.span)
                    }),
                }
            }
            ast::Statement::If { condition, then, otherwise, span } => Expr::if_else(
                self.condition(condition)?,
                self.statements(then, result, *span)?,
                self.statements(otherwise, result, *span)?,
                *span,
            ),
            ast::Statement::For { element, source, body, span } => {
                let source = self.expr(source)?;
                self.binding(element.name, |this, element| {
                    let body = this.statements(body, result, *span)?;
                    Ok(Expr::statement(Statement::ForEach { source, element, body }, *span))
                })?
            }
        })
    }

    fn expression_statement(&mut self, expr: &ast::Expr, result: Option<Local>) -> Result<Expr> {
        let value = self.expr(expr)?;
        let is_discarded = self.dialect == Dialect::Emfvm && matches!(expr.kind, Syntax::Call { .. });
        Ok(match (result, &expr.kind) {
            (Some(local), _) if !is_discarded => assign(local, value, expr.span),
            // Nothing asks for the elements of this lazy collection, so EMFTVM never runs the body.
            (None, Syntax::Iterator { source, name, .. })
                if self.dialect == Dialect::Emftvm && matches!(name.name.as_str(), "collect" | "select" | "reject") =>
            {
                self.expression_statement(source, None)?
            }
            _ => value,
        })
    }

    /// A binding of a target pattern, or in EMFTVM an assignment. `deferred` is for the rules of refining mode.
    pub(super) fn bind(&mut self, holder: Expr, binding: &ast::Binding, value: Expr, deferred: bool) -> Expr {
        let ast::Binding { feature, assigns, span, .. } = *binding;
        let bind = |holder, resolution, write| {
            request(Request::Bind(Binding { feature, resolution, write, deferred }), [holder, value], span)
        };
        match self.dialect {
            Dialect::Emfvm if deferred && assigns => bind(holder, Resolution::Flattening, &atl::REPLACE),
            Dialect::Emfvm => self.unsetting(holder, binding, |holder| bind(holder, Resolution::Flattening, &atl::SET)),
            Dialect::Emftvm => {
                let write: &Op = if self.refined.is_some() { &emftvm::REPLACE } else { &emftvm::SET };
                bind(holder, if assigns { Resolution::None } else { Resolution::Shallow }, write)
            }
        }
    }

    /// EMFVM's `<:=` unsets the feature before it evaluates the value.
    fn unsetting(&mut self, holder: Expr, binding: &ast::Binding, set: impl FnOnce(Expr) -> Expr) -> Expr {
        let span = binding.span;
        if !binding.assigns {
            return set(holder);
        }
        let kept = self.scopes.temporary(Name::new("holder"));
        let unset = Expr::op(&atl::UNSET, [Expr::local(kept, span), symbol(binding.feature, span)], span);
        Expr::let_in(kept, holder, block([unset, set(Expr::local(kept, span))], span), span)
    }
}
