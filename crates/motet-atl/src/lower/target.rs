//! Lowering target patterns: creating their elements, and binding them.

use motet_base::{Diagnostic, Name, Result, Span};
use motet_ir::build::{assign, iteration};
use motet_ir::library::atl;
use motet_ir::rules::atl::{Binding, Request, Resolution};
use motet_ir::{Expr, IterationKind, Local, ModelId, ModelRole, Statement};
use motet_model::ClassId;

use super::inheritance::Merged;
use super::{Lowering, block, request};
use crate::ast::{self, Dialect, Target};

impl Lowering<'_> {
    /// What makes a target's element, or the sequence of them.
    pub(super) fn creation(&mut self, target: &Target) -> Result<Expr> {
        let span = target.span;
        let named = target.model.map(|model| self.model(model)).transpose()?;
        let place = self.concrete_class(target).and_then(|class| Ok((class, self.destination(target, named)?)));
        let create = match place {
            Ok((class, model)) => request(Request::Create { class, model }, [], span),
            Err(error) => Expr::fail(error, span),
        };
        let Some((element, source)) = &target.foreach else { return Ok(create) };
        let kind = IterationKind::Map { stop: None, finish: &atl::COLLECT };
        Ok(iteration(self.expr(source)?, self.scopes.temporary(element.name), create, kind, span))
    }

    /// In refining mode, what a rule's first target is.
    pub(super) fn refinement(&self, target: &Target, source: Expr) -> Expr {
        let inherits = self.dialect == Dialect::Emfvm;
        match self.class(&target.ty) {
            Ok(class) => request(Request::Refine { class, inherits }, [source], target.span),
            Err(error) => Expr::fail(error, target.span),
        }
    }

    fn concrete_class(&self, target: &Target) -> Result<ClassId> {
        let class = self.class(&target.ty)?;
        let definition = &self.setting.schema[class];
        if definition.is_abstract { Err(atl::abstract_class(definition.name).or_at(target.span)) } else { Ok(class) }
    }

    fn destination(&self, target: &Target, named: Option<ModelId>) -> Result<ModelId> {
        let schema = &self.setting.schema;
        let package = schema[self.class(&target.ty)?].package;
        let is_written = |&id: &ModelId| self.setting.models[id.0].role.is_written();
        let can_hold = |&id: &ModelId| self.setting.metamodel_of(id).all_packages().any(|own| own == package);
        let declared = self.models_of(&target.ty, ModelRole::is_written).into_iter();
        let found = named.into_iter().chain(declared).chain(self.setting.model_ids().filter(can_hold)).find(is_written);
        found.ok_or_else(|| atl::no_target_model(schema[package].name).or_at(target.ty.span))
    }

    /// The bindings of a target whose element, or sequence of them, is in `local`.
    pub(super) fn bindings(&mut self, merged: &Merged, local: Local, deferred: bool) -> Result<Vec<Expr>> {
        let target = merged.target;
        if let Some((element, source)) = &target.foreach {
            return Ok(vec![self.foreach_bindings(merged, local, element.name, source)?]);
        }
        let mut steps = Vec::new();
        for binding in &merged.reverse_bindings {
            steps.push(self.reverse_binding(binding, local, deferred)?);
        }
        for binding in &merged.bindings {
            let value = self.expr(&binding.value)?;
            steps.push(self.bind(Expr::local(local, target.name.span), binding, value, deferred));
        }
        Ok(steps)
    }

    fn reverse_binding(&mut self, binding: &ast::Binding, target: Local, deferred: bool) -> Result<Expr> {
        let span = binding.span;
        let holders = Expr::op(atl::literal_of(motet_ir::CollectionKind::Sequence), [self.expr(&binding.value)?], span);
        let source = request(Request::Resolve(Resolution::Flattening), [holders], span);
        let element = self.scopes.temporary("holder".into());
        let bind = Binding { feature: binding.feature, resolution: Resolution::None, write: &atl::SET, deferred };
        let body = request(Request::Bind(bind), [Expr::local(element, span), Expr::local(target, span)], span);
        Ok(Expr::statement(Statement::ForEach { source, element, body }, span))
    }

    /// The n-th element is bound with the n-th of the collection, and takes the n-th of any collection that it is given.
    fn foreach_bindings(&mut self, merged: &Merged, targets: Local, element: Name, source: &ast::Expr) -> Result<Expr> {
        let span = merged.target.span;
        let [target, collection, position] =
            ["target", "collection", "position"].map(|name| self.scopes.temporary(name.into()));
        let nth = |value: Expr, span: Span| Expr::op(&atl::NTH, [value, Expr::local(position, span)], span);
        let source = Expr::op(&atl::AS_SEQUENCE, [self.expr(source)?], source.span);
        let body = self.binding(element, |this, element| {
            let next = Expr::op(&atl::PLUS, [Expr::local(position, span), Expr::constant(1, span)], span);
            let mut steps =
                vec![assign(position, next, span), assign(element, nth(Expr::local(collection, span), span), span)];
            for binding in &merged.bindings {
                let value = nth(this.expr(&binding.value)?, binding.span);
                steps.push(this.bind(Expr::local(target, span), binding, value, false));
            }
            Ok(block(steps, span))
        })?;
        let each =
            Expr::statement(Statement::ForEach { source: Expr::local(targets, span), element: target, body }, span);
        Ok(Expr::let_in(collection, source, Expr::let_in(position, Expr::constant(0, span), each, span), span))
    }

    /// Refuses what the program's machine does not compile.
    pub(super) fn check_supported(&self, rule: &ast::Rule) -> Result<()> {
        let is_refining = self.refined.is_some();
        let foreach = rule.targets.iter().find(|target| target.foreach.is_some()).map(|target| target.span);
        let actions = rule.actions.as_ref().filter(|_| rule.kind.is_automatic()).map(|(_, span)| *span);
        let needs_a_call = rule.kind.is_lazy() || rule.kind == ast::RuleKind::Called;
        let (span, message) = match (self.dialect, foreach, rule.drops, actions) {
            (Dialect::Emftvm, Some(span), ..) => (span, "EMFTVM has no `distinct foreach`"),
            (Dialect::Emftvm, _, Some(span), _) => (span, "EMFTVM has no `drop`: a rule without targets deletes"),
            (_, _, Some(span), _) if !is_refining => (span, "`drop` needs refining mode"),
            (Dialect::Emftvm, ..) => return Ok(()),
            _ if !is_refining => return Ok(()),
            (_, Some(span), ..) => (span, "EMFVM's refining mode has no `distinct foreach`"),
            (.., Some(span)) => (span, "EMFVM's refining mode has no `do` blocks"),
            _ if needs_a_call => (rule.name.span, "EMFVM's refining mode has no lazy or called rules"),
            _ => return Ok(()),
        };
        Err(Diagnostic::error(span, message))
    }
}
