//! The sites of EOL, ETL, EVL, EGL and EGX.

use motet_base::{Name, Source, Span, deeper};
use motet_epsilon::syntax::tree::{self, Annotations, Block, Body, Expr, ExprKind, File, Stmt, StmtKind, TypeName};

use super::{Assignment, Guard, Language, Operation, Rule, Sites, Statement, Target, after, before};

const MODIFIERS: [&str; 5] = ["lazy", "abstract", "greedy", "primary", "cached"];

pub(super) fn sites<'s>(source: &'s Source, file: &File) -> Sites<'s> {
    let mut sites = Sites::new(source, Language::Epsilon);
    // The variables of a program's own statements and of its `pre` blocks stay in reach.
    sites.statements_of(&file.statements, false);
    file.pre.iter().for_each(|block| drop(sites.statements_of(&block.body.statements, false)));
    file.post.iter().for_each(|block| drop(sites.block(&block.body)));
    file.operations.iter().for_each(|operation| sites.operation(operation));
    for rule in &file.transformations {
        sites.scoped([rule.source.name], |sites| sites.transformation(rule));
    }
    for rule in &file.generations {
        sites.scoped(rule.source.iter().map(|source| source.name), |sites| sites.generation(rule));
    }
    file.contexts.iter().for_each(|context| sites.scoped([Name::new("self")], |sites| sites.context(context)));
    sites
}

fn class(ty: &Option<TypeName>) -> Option<Span> {
    if let Some(TypeName::Path(path)) = ty { Some(path.span) } else { None }
}

fn unless_literal(expr: &Expr) -> Option<Span> {
    Some(expr.span).filter(|_| !matches!(expr.kind, ExprKind::Literal(_)))
}

impl Sites<'_> {
    /// Notes the modifiers of a declaration, and gives its span with them.
    fn annotated(&mut self, annotations: &Annotations, span: Span) -> Span {
        let simple = annotations.0.iter().filter(|(_, value)| self.source.slice(value.span).starts_with('@'));
        let simple: Vec<_> = simple.map(|(name, value)| (*name, self.trimmed(value.span))).collect();
        self.modifiers.extend(simple.iter().filter(|(name, _)| MODIFIERS.contains(&&**name)).map(|it| it.1));
        simple.first().map_or(span, |first| first.1.to(span))
    }

    fn operation(&mut self, operation: &tree::Operation) {
        self.annotated(&operation.annotations, operation.span);
        let may_be_cached = operation.parameters.is_empty() && !operation.annotations.has("cached");
        let (context, result) = (class(&operation.context), class(&operation.result));
        self.operations.push(Operation { span: operation.span, context, result, may_be_cached });
        let parameters = operation.parameters.iter().map(|parameter| parameter.name);
        let names = operation.context.iter().map(|_| Name::new("self")).chain(parameters);
        self.scoped(names, |sites| drop(sites.block(&operation.body)));
    }

    fn transformation(&mut self, rule: &tree::Transformation) {
        rule.guard.iter().for_each(|guard| self.guard(guard));
        let mut targets = Vec::new();
        for (target, value) in &rule.targets {
            value.iter().for_each(|value| self.eol(value));
            let span = value.as_ref().map_or(target.span, |value| target.span.to(value.span));
            targets.extend(class(&target.ty).map(|class| Target { span, name: target.name, class, bindings: vec![] }));
            self.scope.insert(0, target.name);
        }
        let statements = self.statements_of(&rule.body.statements, false);
        let head = Span { start: rule.targets.last().map_or(rule.source.span, |it| it.0.span).end, ..rule.span };
        let close = Span { start: rule.span.end - 1, end: rule.span.end - 1, ..rule.span };
        let Some(name) = self.rule_name(rule.name, rule.span) else { return };
        let span = self.annotated(&rule.annotations, rule.span);
        self.rules.push(Rule {
            span,
            name,
            sources: class(&rule.source.ty).into_iter().collect(),
            targets,
            is_automatic: !rule.annotations.has("lazy") && !rule.annotations.has("abstract"),
            guard_place: self.find("{", head).filter(|_| rule.guard.is_none()).map(after),
            body: Some([
                statements.first().copied().map_or(close, before),
                statements.last().copied().map_or(close, after),
            ]),
        });
    }

    fn generation(&mut self, rule: &tree::Generation) {
        rule.domain.iter().for_each(|domain| self.body(domain));
        for (keyword, body) in &rule.parts {
            match keyword.as_str() {
                "guard" => self.guard(body),
                // A template of another name is just not there.
                "template" => {}
                _ => self.body(body),
            }
        }
        let Some(name) = self.rule_name(rule.name, rule.span) else { return };
        let span = self.annotated(&rule.annotations, rule.span);
        let sources = rule.source.iter().filter_map(|source| class(&source.ty)).collect();
        let is_automatic = !rule.annotations.has("lazy");
        self.rules.push(Rule { span, name, sources, targets: vec![], is_automatic, guard_place: None, body: None });
    }

    fn rule_name(&self, name: Name, rule: Span) -> Option<Span> {
        self.find(&name, Span { start: rule.start + "rule".len() as u32, ..rule })
    }

    /// Critiques and messages are left alone, since they make no model invalid.
    fn context(&mut self, context: &tree::Context) {
        let constraints = || context.constraints.iter().filter(|constraint| !constraint.is_critique);
        context.guard.iter().filter(|_| constraints().next().is_some()).for_each(|guard| self.guard(guard));
        for constraint in constraints() {
            constraint.guard.iter().for_each(|guard| self.guard(guard));
            if let Body::Expr(check) = &constraint.check {
                self.invariants.push(check.span);
            }
            self.body(&constraint.check);
        }
    }

    fn guard(&mut self, guard: &Body) {
        self.guards.extend(match guard {
            Body::Block(block) => Some(Guard { test: None, clause: block.span }),
            Body::Expr(test) => (self.find_last("guard", Span { start: 0, end: test.span.start, ..test.span }))
                .map(|keyword| Guard { test: Some(test.span), clause: keyword.to(test.span) }),
        });
        self.body(guard);
    }

    fn body(&mut self, body: &Body) {
        match body {
            Body::Expr(expr) => self.eol(expr),
            Body::Block(block) => drop(self.block(block)),
        }
    }

    /// Gives the spans of its statements.
    fn block(&mut self, block: &Block) -> Vec<Span> {
        let (mut spans, is_bare) = (Vec::new(), matches!(&block.statements[..], [only] if only.span == block.span));
        self.scoped([], |sites| spans = sites.statements_of(&block.statements, is_bare));
        spans
    }

    fn statements_of(&mut self, statements: &[Stmt], is_bare: bool) -> Vec<Span> {
        statements.iter().for_each(|statement| self.statement(statement, is_bare));
        statements.iter().map(|statement| statement.span).collect()
    }

    fn branch(&mut self, block: &Block) {
        let statements = self.block(block);
        // In a template, the text between the braces starts and ends outside the code.
        let is_text = |it: &Stmt| matches!(it.kind, StmtKind::Text(_) | StmtKind::Output(_) | StmtKind::Outdent);
        let is_whole = block.statements.iter().any(is_text) && self.text(block.span).starts_with('{');
        let inside = Span { start: block.span.start + 1, end: block.span.end.saturating_sub(1), ..block.span };
        self.branches.push(if is_whole { vec![inside] } else { statements });
    }

    fn condition(&mut self, condition: &Expr) {
        self.conditions.push(condition.span);
        self.eol(condition);
    }

    fn statement(&mut self, Stmt { kind, span }: &Stmt, is_bare: bool) {
        match kind {
            StmtKind::Text(_) => return self.texts.push(*span),
            StmtKind::Outdent => return,
            StmtKind::Declare(declaration) => {
                declaration.value.iter().for_each(|(_, value)| self.eol(value));
                self.classes.extend(class(&declaration.variable.ty).filter(|_| declaration.new.is_some()));
                return self.scope.push(declaration.variable.name);
            }
            StmtKind::Expr(expr) | StmtKind::Output(expr) => self.eol(expr),
            StmtKind::Assign { target, value, .. } => {
                if let ExprKind::Property(holder, _, name) = &target.kind {
                    let feature = self.find_last(name, target.span);
                    self.assignments
                        .extend(feature.map(|feature| Assignment { feature, value: unless_literal(value) }));
                    self.eol(holder);
                }
                self.eol(value);
            }
            StmtKind::If { condition, then, otherwise } => {
                self.condition(condition);
                match otherwise {
                    Some(otherwise) => [then, otherwise].into_iter().for_each(|block| self.branch(block)),
                    None => drop(self.block(then)),
                }
            }
            StmtKind::Switch { subject, cases, default } => {
                [subject].into_iter().chain(cases.iter().map(|case| &case.0)).for_each(|expr| self.eol(expr));
                cases.iter().map(|case| &case.1).chain(default).for_each(|block| self.branch(block));
            }
            StmtKind::For { variable, source, body } => {
                self.eol(source);
                self.loops.push(body.span);
                self.scoped([variable.name], |sites| drop(sites.block(body)));
            }
            StmtKind::While { condition, body } => {
                self.condition(condition);
                self.loops.push(body.span);
                self.block(body);
            }
            StmtKind::Transaction(body) => drop(self.block(body)),
            StmtKind::Return(value) => {
                self.results.extend(value.as_ref().and_then(unless_literal));
                value.iter().for_each(|value| self.eol(value));
            }
            StmtKind::Delete(value) => value.iter().for_each(|value| self.eol(value)),
            // Which error a run stops with does not count.
            StmtKind::Throw(_) | StmtKind::Break | StmtKind::BreakAll | StmtKind::Continue | StmtKind::Abort => {}
        }
        let is_call = matches!(kind, StmtKind::Expr(Expr { kind: ExprKind::Call(_), .. }));
        self.statements.push(Statement { span: *span, is_call, is_bare });
    }

    fn eol(&mut self, expr: &Expr) {
        deeper(|| self.eol_step(expr, false));
    }

    /// It `is_inner` if a feature or an operation of it is asked for.
    fn eol_step(&mut self, expr: &Expr, is_inner: bool) {
        let span = self.unbracketed(expr.span);
        match &expr.kind {
            ExprKind::Literal(value) => self.literals.push((span, value.clone())),
            ExprKind::Name(name) => {
                let is_class = !self.variable(*name, span) && name.starts_with(char::is_uppercase);
                self.classes.extend(is_class.then_some(span));
            }
            ExprKind::Type(_) => self.classes.push(span),
            ExprKind::EnumLiteral { label, .. } => self.labels.extend(self.find_last(label, span)),
            ExprKind::Collection(_, items) => items.iter().for_each(|item| self.eol(item)),
            ExprKind::Range(_, parts) | ExprKind::Index(parts) => parts.iter().for_each(|part| self.eol(part)),
            ExprKind::Map(_, entries) => entries.iter().for_each(|(_, value)| self.eol(value)),
            ExprKind::New(ty, args) => {
                self.classes.extend(if let TypeName::Path(path) = ty { Some(path.span) } else { None });
                args.iter().for_each(|arg| self.eol(arg));
            }
            ExprKind::Unary(sign, operand) => {
                self.negations.extend((*sign == "not").then_some(span));
                self.eol(operand);
            }
            ExprKind::Step(_, operand) => self.eol(operand),
            ExprKind::Binary(_, operands) => {
                self.binary(span, operands.each_ref().map(|operand| operand.span));
                operands.iter().for_each(|operand| self.eol(operand));
            }
            ExprKind::Ternary(parts) => {
                self.choices.push(parts[0].span);
                self.condition(&parts[0]);
                parts[1..].iter().for_each(|part| self.eol(part));
            }
            ExprKind::Property(source, _, name) => {
                self.navigation(span, source.span, name, is_inner);
                deeper(|| self.eol_step(source, true));
            }
            ExprKind::Call(call) => {
                let receiver = call.receiver.as_ref();
                self.call(span, receiver.map(|it| it.span), &call.name, call.args.iter().map(|it| it.span).collect());
                receiver.into_iter().for_each(|receiver| deeper(|| self.eol_step(receiver, true)));
                for arg in &call.args {
                    if let ExprKind::Lambda(_, body) = &arg.kind {
                        self.iterated(&call.name, body.span);
                    }
                    self.eol(arg);
                }
            }
            ExprKind::Lambda(parameters, body) => {
                self.scoped(parameters.iter().map(|parameter| parameter.name), |sites| sites.eol(body));
            }
        }
    }
}
