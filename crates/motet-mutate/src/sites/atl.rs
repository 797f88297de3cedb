//! The sites of ATL.

use motet_atl::ast::{self, Binding, Expr, ExprKind, File, RuleKind, TypeKind};
use motet_base::{Name, Source, Span, deeper};

use super::{Assignment, Guard, Language, Rule, Sites, Statement, Target, after, between};

pub(super) fn sites<'s>(source: &'s Source, file: &File) -> Sites<'s> {
    let mut sites = Sites::new(source, Language::Atl);
    file.query.iter().for_each(|query| sites.atl(query));
    for helper in &file.helpers {
        let parameters = helper.parameters.iter().flatten().map(|parameter| parameter.name.name);
        let names = helper.context.iter().map(|_| Name::new("self")).chain(parameters);
        sites.scoped(names, |sites| sites.atl(&helper.body));
    }
    for rule in &file.rules {
        sites.scoped(rule.sources.iter().map(|source| source.name.name), |sites| sites.atl_rule(rule));
    }
    sites
}

impl Sites<'_> {
    fn atl_rule(&mut self, rule: &ast::Rule) {
        let last = rule.sources.last().filter(|_| !rule.kind.is_called());
        let pattern = last.map(|last| last.models.last().map_or(last.ty.span, |model| model.span));
        if let Some((test, pattern)) = rule.guard.as_ref().zip(pattern) {
            let clause = self.find("(", between(pattern, test.span));
            let clause = clause.and_then(|open| self.clause("(", after(open), open.to(rule.span)));
            self.guards.extend(clause.map(|clause| Guard { test: Some(test.span), clause }));
            self.atl(test);
        }
        if matches!(rule.kind, RuleKind::UniqueLazy | RuleKind::NoDefault) {
            self.modifiers.extend(
                ["unique", "nodefault"]
                    .into_iter()
                    .find_map(|word| self.find(word, Span { end: rule.name.span.start, ..rule.span })),
            );
        }
        for (variable, value) in &rule.variables {
            self.atl(value);
            self.scope.push(variable.name);
        }
        self.scope.splice(..0, rule.targets.iter().map(|target| target.name.name));
        let targets = rule.targets.iter().map(|target| self.atl_target(target)).collect();
        self.atl_statements(rule.actions.as_ref().map_or(&[], |(statements, _)| statements));
        self.rules.push(Rule {
            span: rule.span,
            name: rule.name.span,
            sources: rule.sources.iter().filter(|_| rule.kind.is_automatic()).map(|source| source.ty.span).collect(),
            targets,
            is_automatic: rule.kind.is_automatic() && !rule.is_abstract,
            guard_place: pattern.filter(|_| rule.guard.is_none()).map(after),
            body: None,
        });
    }

    fn atl_target(&mut self, target: &ast::Target) -> Target {
        target.foreach.iter().for_each(|(_, source)| self.atl(source));
        self.scoped(target.foreach.iter().map(|(element, _)| element.name), |sites| {
            target.bindings.iter().for_each(|binding| sites.atl_binding(binding, binding.span));
        });
        let bindings = target.bindings.iter().map(|binding| binding.span).collect();
        Target { span: target.span, name: target.name.name, class: target.ty.span, bindings }
    }

    /// The feature is the first name in `head`.
    fn atl_binding(&mut self, binding: &Binding, head: Span) {
        let value = Some(binding.value.span).filter(|_| !matches!(binding.value.kind, ExprKind::Literal(_)));
        self.assignments.extend(self.find(&binding.feature, head).map(|feature| Assignment { feature, value }));
        self.atl(&binding.value);
    }

    /// Gives their spans.
    fn atl_statements(&mut self, statements: &[ast::Statement]) -> Vec<Span> {
        statements.iter().map(|statement| deeper(|| self.atl_statement(statement))).collect()
    }

    fn atl_statement(&mut self, statement: &ast::Statement) -> Span {
        let with_semicolon = |sites: &Self, span: Span| {
            let rest = Span { start: span.end, end: sites.source.text.len() as u32, ..span };
            sites.find(";", rest).map_or(span, |semicolon| span.to(semicolon))
        };
        let span = match statement {
            ast::Statement::Expr(expr) => {
                self.atl(expr);
                with_semicolon(self, expr.span)
            }
            ast::Statement::Assign { value, span, .. } => {
                self.atl(value);
                with_semicolon(self, *span)
            }
            ast::Statement::Set { holder, binding } => {
                self.atl(holder);
                self.atl_binding(binding, between(holder.span, binding.value.span));
                with_semicolon(self, binding.span)
            }
            ast::Statement::If { condition, then, otherwise, span } => {
                self.conditions.push(condition.span);
                self.atl(condition);
                let branches = [then, otherwise].map(|branch| self.atl_statements(branch));
                self.branches.extend(branches.into_iter().filter(|_| !otherwise.is_empty()));
                *span
            }
            ast::Statement::For { element, source, body, span } => {
                self.atl(source);
                self.scoped([element.name], |sites| drop(sites.atl_statements(body)));
                *span
            }
        };
        let is_call = matches!(statement, ast::Statement::Expr(Expr { kind: ExprKind::Call { .. }, .. }));
        let preceding = self.source.text[..span.start as usize].trim_end();
        self.statements.push(Statement {
            span,
            is_call,
            is_bare: preceding.ends_with(')') || preceding.ends_with("else"),
        });
        span
    }

    fn atl(&mut self, expr: &Expr) {
        deeper(|| self.atl_step(expr, false));
    }

    /// It `is_inner` if a feature or an operation of it is asked for.
    fn atl_step(&mut self, Expr { kind, span }: &Expr, is_inner: bool) {
        let receive = |sites: &mut Self, source: &Expr| deeper(|| sites.atl_step(source, true));
        match kind {
            ExprKind::Literal(value) => self.literals.push((*span, value.clone())),
            ExprKind::EnumLiteral(label) => self.labels.extend(self.find_last(label, *span)),
            ExprKind::Variable(name) => drop(self.variable(*name, *span)),
            ExprKind::Super => {}
            ExprKind::Type(ty) => self.classes.extend(matches!(ty.kind, TypeKind::Element { .. }).then_some(ty.span)),
            ExprKind::Collection(_, items) => items.iter().for_each(|item| self.atl(item)),
            ExprKind::Map(entries) => entries.iter().flat_map(|(key, value)| [key, value]).for_each(|it| self.atl(it)),
            ExprKind::Tuple(parts) => parts.iter().for_each(|(_, part)| self.atl(part)),
            ExprKind::If { condition, then, otherwise } => {
                self.conditions.push(condition.span);
                self.choices.push(condition.span);
                [condition, then, otherwise].into_iter().for_each(|part| self.atl(part));
            }
            ExprKind::Let { variable, value, body } => {
                self.atl(value);
                self.scoped([variable.name], |sites| sites.atl(body));
            }
            ExprKind::Navigation { source, name } => {
                self.navigation(*span, source.span, name, is_inner);
                receive(self, source);
            }
            ExprKind::Call { source, name, args } => {
                let follows = between(source.span, args.first().map_or(after(*span), |first| first.span));
                match (self.link(follows), &args[..]) {
                    (Some(_), _) => {
                        self.call(*span, Some(source.span), name, args.iter().map(|arg| arg.span).collect());
                        receive(self, source);
                    }
                    (None, operands) => {
                        operands.iter().for_each(|right| self.binary(*span, [source.span, right.span]));
                        self.negations.extend((*name == "not").then_some(*span));
                        self.atl(source);
                    }
                }
                args.iter().for_each(|arg| self.atl(arg));
            }
            ExprKind::Iterator { source, name, elements, body } => {
                self.call(*span, Some(source.span), &name.name, Vec::new());
                self.iterated(&name.name, body.span);
                self.atl(source);
                self.scoped(elements.iter().map(|element| element.name), |sites| sites.atl(body));
            }
            ExprKind::Iterate { source, elements, accumulator, initial, body } => {
                self.atl(source);
                self.atl(initial);
                self.scoped(elements.iter().chain([accumulator]).map(|it| it.name), |sites| sites.atl(body));
            }
        }
    }
}
