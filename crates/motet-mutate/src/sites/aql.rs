//! The sites of Acceleo 4 and its query language.

use motet_aql::syntax::{self, Binding, Block, Body, Call, Expr, ExprKind, Module, StatementKind, Style, Type};
use motet_base::{Source, deeper};

use super::{Language, Sites, Statement};

pub(super) fn sites<'s>(source: &'s Source, module: &Module) -> Sites<'s> {
    let mut sites = Sites::new(source, Language::Ocl);
    for service in &module.services {
        sites.scoped(service.parameters.iter().map(|(name, _)| *name), |sites| match &service.body {
            Body::Query { value, .. } => sites.aql(value),
            Body::Template { block, post, .. } => {
                post.iter().for_each(|post| sites.aql(post));
                sites.aql_block(block);
            }
        });
    }
    sites
}

impl Sites<'_> {
    fn aql_block(&mut self, block: &Block) {
        block.statements.iter().for_each(|statement| self.scoped([], |sites| sites.aql_statement(statement)));
    }

    fn aql_bindings<'b>(&mut self, bindings: impl IntoIterator<Item = &'b Binding>) {
        for binding in bindings {
            self.aql(&binding.value);
            self.scope.push(binding.variable.name);
        }
    }

    fn aql_statement(&mut self, statement: &syntax::Statement) {
        let span = self.trimmed(statement.span);
        match &statement.kind {
            StatementKind::Text { .. } => return self.texts.push(span),
            StatementKind::EmptyLine { .. } | StatementKind::Comment => return,
            StatementKind::Value { value, .. } => self.aql(value),
            StatementKind::If { branches, otherwise } => {
                for (condition, _) in branches {
                    self.conditions.push(condition.span);
                    self.aql(condition);
                }
                for block in branches.iter().map(|(_, block)| block).chain(otherwise) {
                    if branches.len() > 1 || otherwise.is_some() {
                        self.branches.push(block.statements.iter().map(|statement| statement.span).collect());
                    }
                    self.aql_block(block);
                }
            }
            StatementKind::For { binding, separator, body } => {
                self.aql_bindings([binding]);
                self.separators.extend(separator.as_ref().and_then(|it| self.clause("separator", it.span, span)));
                separator.iter().for_each(|separator| self.aql(separator));
                self.aql_block(body);
            }
            StatementKind::Let { bindings, body } => {
                self.aql_bindings(bindings);
                self.aql_block(body);
            }
            StatementKind::File { path: name, body, .. } | StatementKind::Protected { id: name, body, .. } => {
                self.aql(name);
                self.aql_block(body);
            }
        }
        self.statements.push(Statement { span, is_call: false, is_bare: false });
    }

    fn aql(&mut self, expr: &Expr) {
        deeper(|| self.aql_step(expr, false));
    }

    /// It `is_inner` if a feature or an operation of it is asked for.
    fn aql_step(&mut self, expr: &Expr, is_inner: bool) {
        let span = self.unbracketed(expr.span);
        match &expr.kind {
            ExprKind::Literal(value) => self.literals.push((span, value.clone())),
            ExprKind::Variable(name) => drop(self.variable(*name, span)),
            ExprKind::Type(Type::Classifiers(classes)) => self.classes.extend(classes.iter().map(|class| class.span)),
            ExprKind::Type(_) => {}
            ExprKind::EnumLiteral(_, label) => self.labels.extend(self.find_last(label, span)),
            ExprKind::Collection(_, items) => items.iter().for_each(|item| self.aql(item)),
            ExprKind::Feature(source, name) => {
                self.navigation(span, source.span, name, is_inner);
                deeper(|| self.aql_step(source, true));
            }
            ExprKind::Call(Call { style: Style::Operator, name, args, .. }) => {
                if let [left, right] = &args[..] {
                    self.binary(span, [left.span, right.span]);
                }
                self.negations.extend((*name == "not").then_some(span));
                args.iter().for_each(|operand| self.aql(operand));
            }
            ExprKind::Call(Call { style, name, args, .. }) => {
                let [receiver, args @ ..] = &args[..] else { return };
                self.call(span, Some(receiver.span), name, args.iter().map(|arg| arg.span).collect());
                deeper(|| self.aql_step(receiver, *style == Style::Dot));
                for arg in args {
                    if let ExprKind::Lambda(_, body) = &arg.kind {
                        self.iterated(name, body.span);
                    }
                    self.aql(arg);
                }
            }
            ExprKind::Lambda(variable, body) => self.scoped([variable.name], |sites| sites.aql(body)),
            ExprKind::If(parts) => {
                self.conditions.push(parts[0].span);
                self.choices.push(parts[0].span);
                parts.iter().for_each(|part| self.aql(part));
            }
            ExprKind::Let(bindings, body) => self.scoped([], |sites| {
                sites.aql_bindings(bindings);
                sites.aql(body);
            }),
        }
    }
}
