//! Lowering a rule to its guard, its setup and its body.

use motet_base::{Diagnostic, Name, Result, Span};
use motet_ir::build::{assign, branch};
use motet_ir::library::atl;
use motet_ir::rules::atl::{Choice, DefaultTarget, Lookup, Request, Rule, RuleId, RuleKind, Sameness, Source};
use motet_ir::{Expr, FunctionId, Local, ModelRole, Purpose, TypeTest};

use super::inheritance::Merged;
use super::{Lowering, block, request};
use crate::ast::{self, Dialect, Ident, Parameter, RuleKind as Written};

/// A rule with all that it inherits.
struct Flat<'a> {
    id: RuleId,
    rule: &'a ast::Rule,
    sources: Vec<Name>,
    variables: Vec<&'a (Ident, ast::Expr)>,
    targets: Vec<Merged<'a>>,
}

impl Flat<'_> {
    fn title(&self) -> (&str, Span) {
        (&self.rule.name.name, self.rule.span)
    }

    fn target_names(&self) -> impl Iterator<Item = Name> {
        self.targets.iter().map(|merged| merged.target.name.name)
    }

    fn variable_names(&self) -> impl Iterator<Item = Name> {
        self.variables.iter().map(|(variable, _)| variable.name)
    }
}

/// The variables of a function's first parameters.
fn parameters(count: usize, span: Span) -> impl Iterator<Item = Expr> {
    (0..count as u32).map(move |index| Expr::local(Local(index), span))
}

impl Lowering<'_> {
    pub(super) fn rule(&mut self, id: RuleId) -> Result<Rule> {
        let rule = self.family.rule(id);
        self.check_supported(rule)?;
        let sources = self.family.sources(id);
        let flat = Flat {
            id,
            rule,
            sources: sources.iter().map(|source| source.name.name).collect(),
            variables: self.family.variables(id),
            targets: self.family.targets(id, self.dialect),
        };
        self.rule_variables = flat.variable_names().chain(flat.target_names()).collect();
        let setup = rule.kind.is_automatic().then(|| self.setup(&flat)).transpose()?;
        let body = self.bodies[id.0 as usize];
        let function = match setup {
            Some(_) => self.matched_body(&flat)?,
            None => self.function(Purpose::RuleBody, flat.title(), &flat.sources, |this| this.called_body(&flat))?,
        };
        self.unit.define(body, function);
        let lowered = Rule {
            name: rule.name.name,
            span: rule.span,
            kind: self.rule_kind(id),
            sources: sources.into_iter().map(|source| self.source(source)).collect::<Result<_>>()?,
            distinct: rule.distinct,
            guard: self.guard(&flat)?,
            choices: self.choices(&flat),
            exclusive: self.dialect == Dialect::Emfvm || rule.kind.is_lazy(),
            setup,
            body,
            targets: flat.target_names().collect(),
            defaults: self.defaults(&flat)?,
        };
        self.rule_variables.clear();
        Ok(lowered)
    }

    fn rule_kind(&self, id: RuleId) -> RuleKind {
        let kind = self.family[id].kind;
        match kind {
            Written::Matched | Written::NoDefault => RuleKind::Matched,
            Written::Recursive => RuleKind::Recursive,
            Written::Called | Written::EntryPoint | Written::EndPoint => RuleKind::Called,
            Written::Lazy | Written::UniqueLazy => {
                let top = self.family.lineage(id).rfind(|&ancestor| self.family[ancestor].kind == kind).unwrap_or(id);
                let sameness = self.dialect.pick(Sameness::FirstAmongAny, Sameness::AllArguments);
                RuleKind::Lazy {
                    checked: self.dialect == Dialect::Emftvm || self.family.children(id).next().is_some(),
                    unique: (kind == Written::UniqueLazy).then_some((top, sameness)),
                }
            }
        }
    }

    fn source(&self, source: &Parameter) -> Result<Source> {
        let mut models = source.models.iter().map(|&model| self.model(model)).collect::<Result<Vec<_>>>()?;
        if models.is_empty() {
            models = self.models_of(&source.ty, ModelRole::is_read);
        }
        // The guard fails for a class that does not exist.
        Ok(Source { name: source.name.name, test: self.test(&source.ty).unwrap_or(TypeTest::ANY), models })
    }

    fn choices(&self, flat: &Flat) -> Vec<Choice> {
        let choice = |rule: RuleId| {
            let position = |source: &&Parameter| flat.sources.iter().position(|&name| name == source.name.name);
            let fires = rule == flat.id || self.family.parents(rule).first() == Some(&flat.id);
            Choice { rule, sources: self.family.sources(rule).iter().map(position).collect(), fires }
        };
        let itself = (!flat.rule.is_abstract).then_some(flat.id);
        let mut rules: Vec<_> = self.family.children(flat.id).chain(itself).collect();
        if self.dialect == Dialect::Emfvm {
            rules.sort_by_key(|&rule| self.family[rule].guard.is_none());
        }
        rules.into_iter().map(choice).collect()
    }

    fn defaults(&self, flat: &Flat) -> Result<Vec<DefaultTarget>> {
        if flat.rule.kind != Written::Matched {
            return Ok(Vec::new());
        }
        let mut defaults = Vec::new();
        for (index, merged) in flat.targets.iter().enumerate().filter(|_| self.dialect == Dialect::Emftvm) {
            let Some(Ident { name, span }) = merged.target.maps_to else { continue };
            let source = flat.sources.iter().position(|&source| source == name).ok_or_else(|| {
                Diagnostic::error(span, format!("the rule has no source `{name}`")).suggesting(&name, &flat.sources)
            })?;
            defaults.push(DefaultTarget { of: Lookup::Source(source), target: Some(index) });
        }
        let of = if flat.sources.len() == 1 {
            Lookup::Source(0)
        } else {
            self.dialect.pick(Lookup::Tuple, Lookup::Sequence)
        };
        if !defaults.iter().any(|default| default.of == of) {
            defaults.push(DefaultTarget { of, target: (!flat.targets.is_empty()).then_some(0) });
        }
        Ok(defaults)
    }

    /// A rule that is reached through its one parent has passed that one's tests. Any other takes all its ancestors'.
    fn guard(&mut self, flat: &Flat) -> Result<Option<FunctionId>> {
        let lineage: Vec<_> = self.family.lineage(flat.id).map(|id| (id, self.family.rule(id))).collect();
        let is_alone =
            self.family.parents(flat.id).len() > 1 || flat.rule.kind.is_lazy() && self.dialect == Dialect::Emftvm;
        let tested: Vec<_> = lineage.into_iter().take(if is_alone { usize::MAX } else { 1 }).rev().collect();
        let unknown = flat.rule.sources.iter().find_map(|source| self.test(&source.ty).err());
        if flat.rule.kind.is_called() || tested.len() == 1 && flat.rule.guard.is_none() && unknown.is_none() {
            return Ok(None);
        }
        let span = flat.rule.guard.as_ref().map_or(flat.rule.name.span, |guard| guard.span);
        let guard = self.function(Purpose::Guard, (&flat.rule.name.name, span), &flat.sources, |this| {
            let mut tests: Vec<_> = unknown.into_iter().map(|error| Expr::fail(error, span)).collect();
            for (id, rule) in tested {
                for Parameter { name, ty, .. } in rule.sources.iter().filter(|_| id != flat.id) {
                    let source = this.with_variable(name.name, name.span, |local| Expr::local(local, name.span))?;
                    tests.push(Expr::op(&atl::IS_KIND_OF, [source, this.type_value(ty, true)], ty.span));
                }
                tests.extend(this.exprs(&rule.guard)?);
            }
            let both = |rest, test| branch(test, rest, Expr::constant(false, span), span);
            Ok(tests.into_iter().rev().fold(Expr::constant(true, span), both))
        })?;
        Ok(Some(self.unit.add(guard)))
    }

    /// EMFTVM computes a matched or lazy rule's `using` variables when they are read, so they may name its targets.
    fn has_late_variables(&self, flat: &Flat) -> bool {
        self.dialect == Dialect::Emftvm && !flat.rule.kind.is_called()
    }

    fn define(&mut self, name: Ident, value: Expr) -> Expr {
        let span = name.span.to(value.span);
        assign(self.scopes.declare(name.name, ()), value, span)
    }

    fn using(&mut self, flat: &Flat, steps: &mut Vec<Expr>) -> Result<()> {
        let is_late = self.has_late_variables(flat);
        let (own, inherited) = flat.variables.split_at(if is_late { flat.rule.variables.len() } else { 0 });
        for (name, value) in inherited.iter().chain(own) {
            let value = self.expr(value)?;
            steps.push(self.define(*name, if is_late { value.recover() } else { value }));
        }
        Ok(())
    }

    /// Computes the variables, makes the targets, and gives the values of a link.
    fn prepare(&mut self, flat: &Flat, steps: &mut Vec<Expr>) -> Result<Vec<Expr>> {
        let span = flat.rule.name.span;
        steps.extend(self.mismatched_sources(flat));
        if !self.has_late_variables(flat) {
            self.using(flat, steps)?;
        }
        let source = || Expr::local(Local(0), span);
        let refines = self.refined.is_some() && flat.rule.kind.is_automatic();
        let drops = self
            .dialect
            .pick(flat.rule.drops.is_some(), flat.targets.is_empty() && flat.rule.kind != Written::NoDefault);
        if refines && drops {
            let unlinks = self.dialect == Dialect::Emftvm;
            steps.push(request(Request::Drop { unlinks }, [source()], flat.rule.drops.unwrap_or(span)));
        }
        for (index, Merged { target, .. }) in flat.targets.iter().enumerate() {
            let is_source = refines && !drops && index == 0 && self.is_refined(target);
            let element = if is_source { self.refinement(target, source()) } else { self.creation(target)? };
            steps.push(self.define(target.name, element));
        }
        let early = flat.variable_names().filter(|_| !self.has_late_variables(flat));
        let read = |name| self.with_variable(name, span, |local| Expr::local(local, span));
        parameters(flat.sources.len(), span).map(Ok).chain(flat.target_names().chain(early).map(read)).collect()
    }

    fn is_refined(&self, target: &ast::Target) -> bool {
        let refined = self.refined.and_then(|name| self.setting.model_named(&name));
        refined.is_some_and(|model| self.models_of(&target.ty, |_| true).contains(&model))
    }

    fn mismatched_sources(&self, flat: &Flat) -> Option<Expr> {
        let parent = &self.family[*self.family.parents(flat.id).first()?];
        let is_same = [flat.rule, parent].iter().all(|rule| rule.sources.len() == flat.sources.len());
        let message =
            format!("in EMFVM a rule must have the same source variables as `{}`, which it extends", parent.name.name);
        (self.dialect == Dialect::Emfvm && !is_same)
            .then(|| Expr::fail(Diagnostic::plain(message), flat.rule.name.span))
    }

    fn setup(&mut self, flat: &Flat) -> Result<FunctionId> {
        let setup = self.function(Purpose::RuleSetup, flat.title(), &flat.sources, |this| {
            let mut steps = Vec::new();
            let values = this.prepare(flat, &mut steps)?;
            steps.push(request(Request::Link(flat.id), values, flat.rule.name.span));
            Ok(block(steps, flat.rule.span))
        })?;
        Ok(self.unit.add(setup))
    }

    fn matched_body(&mut self, flat: &Flat) -> Result<motet_ir::Function> {
        let early = flat.variable_names().filter(|_| !self.has_late_variables(flat));
        let values: Vec<_> = flat.sources.iter().copied().chain(flat.target_names()).chain(early).collect();
        self.function(Purpose::RuleBody, flat.title(), &values, |this| {
            let mut steps = Vec::new();
            this.apply(flat, None, &mut steps)?;
            Ok(block(steps, flat.rule.span))
        })
    }

    fn called_body(&mut self, flat: &Flat) -> Result<Expr> {
        let span = flat.rule.name.span;
        let mut steps = Vec::new();
        let values = self.prepare(flat, &mut steps)?;
        let first_target = values.get(flat.sources.len()).filter(|_| !flat.targets.is_empty()).cloned();
        if flat.rule.kind == Written::UniqueLazy {
            steps.push(request(Request::Link(flat.id), values, span));
        }
        let gives_target = flat.rule.kind.is_lazy() || self.dialect == Dialect::Emftvm;
        let value = first_target.filter(|_| gives_target).unwrap_or(Expr::null(span));
        let local = self.scopes.temporary("result".into());
        steps.push(assign(local, value, span));
        self.apply(flat, Some(local).filter(|_| flat.rule.kind.is_called()), &mut steps)?;
        steps.push(Expr::local(local, span));
        Ok(block(steps, flat.rule.span))
    }

    /// The bindings and the `do` block, which only EMFTVM inherits.
    fn apply(&mut self, flat: &Flat, result: Option<Local>, steps: &mut Vec<Expr>) -> Result<()> {
        if self.has_late_variables(flat) {
            self.using(flat, steps)?;
        }
        let deferred = self.refined.is_some() && flat.rule.kind.is_automatic();
        for merged in &flat.targets {
            if let Some((local, ())) = self.scopes.find(merged.target.name.name) {
                steps.extend(self.bindings(merged, local, deferred)?);
            }
        }
        let rules: Vec<_> = self.family.lineage(flat.id).take(self.dialect.pick(1, usize::MAX)).collect();
        for id in rules.into_iter().rev() {
            if let Some((statements, span)) = &self.family.rule(id).actions {
                steps.push(self.statements(statements, result, *span)?);
            }
        }
        Ok(())
    }
}
