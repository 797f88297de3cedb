//! The cone of influence: a chain without the ATL rules and bindings on which an aim does not depend.
//!
//! What is left out can only make a run fail, or change the order of a model. So whatever the chain reaches, its cone
//! reaches too, as long as that order is not relied on. The solver has far less to follow there, and to give up on.

mod needs;

use std::sync::Arc;

use motet_base::{Name, Span};
use motet_ir::rules::Request;
use motet_ir::rules::atl::{self, Resolution};
use motet_ir::{Effect, Expr, ExprKind, Function, FunctionId, ModelId, Purpose, Statement, Unit};
use motet_model::{Datum, FeatureId, FeatureKind, Store, ecore};
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use self::needs::Needs;
use self::needs::{callees, operations};
use crate::{Space, Step};

#[derive(Default)]
pub(crate) struct Cone {
    /// For each step, its program with less in it, if it has one.
    pub units: Vec<Option<Unit>>,
    /// The models whose objects may now stand in another order.
    pub disordered: Vec<ModelId>,
    /// The attributes that the last step needs and the others no longer write, so that it must take any value in them.
    pub blurred: Vec<Name>,
}

impl Cone {
    /// `needs` are those of the aim, at the end of the last step.
    pub fn new(space: &Space, steps: &[Step], mut needs: Needs, blurs: bool) -> Cone {
        let (mut units, mut disordered, mut blurred) = (Vec::new(), Vec::new(), Vec::new());
        for step in steps.iter().rev() {
            let is_plain_atl = |unit: &&Unit| unit.rules.atl.catalog.is_some() && !step.is_in_place();
            let cut = step.unit.filter(is_plain_atl).and_then(|unit| Cutter::new(space, step, unit).cut(&mut needs));
            needs.everything |= cut.is_none();
            if cut.as_ref().is_some_and(|cut| cut.1) {
                disordered.extend(step.results().map(|(_, link)| link));
            }
            if blurs && units.is_empty() && steps.len() > 1 && !needs.everything {
                blurred = needs.take_attributes(space.base.schema());
            }
            units.insert(0, cut.map(|cut| cut.0));
        }
        Cone { units, disordered, blurred }
    }
}

struct Cutter<'a> {
    space: &'a Space,
    unit: &'a Unit,
    /// The references of the metamodels that the step writes.
    references: FxHashMap<Name, Vec<FeatureId>>,
    /// Whether a result that is computed once could depend on when that happens.
    has_state: bool,
    /// The guards that run before any binding has, so that the features which they read are not the step's own.
    early: FxHashSet<FunctionId>,
    /// Whether every matched rule must stay, since a reference that is needed may be resolved to its target.
    resolves: bool,
}

/// The feature or the module's attribute that an expression writes, if that is all that it does besides its operands.
fn written(expr: &Expr) -> Option<Name> {
    match &expr.kind {
        ExprKind::Request { request: Request::Atl(atl::Request::Bind(binding)), .. } => Some(binding.feature),
        ExprKind::Request { request: Request::Atl(atl::Request::SetAttribute), args } => match &args.first()?.kind {
            ExprKind::Constant(Datum::Str(name)) => Some(Name::new(name)),
            _ => None,
        },
        ExprKind::Statement(statement) => match **statement {
            Statement::DeclareGlobal { name, .. } | Statement::SetProperty { name, .. } => Some(name),
            _ => None,
        },
        _ => None,
    }
}

fn request(expr: &Expr) -> Option<&atl::Request> {
    if let ExprKind::Request { request: Request::Atl(request), .. } = &expr.kind { Some(request) } else { None }
}

fn has_side_effect(expr: &Expr) -> bool {
    operations(expr).any(|op| op.effect == Effect::Changes && !matches!(op.short_name(), "debug" | "println"))
}

fn changes_module(expr: &Expr) -> bool {
    matches!(request(expr), Some(atl::Request::SetAttribute))
        || matches!(expr.as_statement(), Some(Statement::DeclareGlobal { .. }))
}

impl<'a> Cutter<'a> {
    fn new(space: &'a Space, step: &Step, unit: &'a Unit) -> Self {
        let (schema, mut references) = (space.base.schema(), FxHashMap::<_, Vec<_>>::default());
        let packages: Vec<_> = step.results().flat_map(|it| step.setting.metamodel_of(it.0).all_packages()).collect();
        let classes = schema.classes().filter(|&class| packages.contains(&schema[class].package));
        for &feature in classes.flat_map(|class| &schema[class].features).filter(|&&it| schema[it].is_reference()) {
            references.entry(schema[feature].name).or_default().push(feature);
        }
        let mut has_state = false;
        for (_, function) in (0..).zip(&unit.functions).filter(|(id, _)| unit.main.is_none_or(|main| main.0 != *id)) {
            function.body.walk(&mut |expr| has_state |= changes_module(expr));
        }
        let mut cutter = Cutter { space, unit, references, has_state, early: FxHashSet::default(), resolves: false };
        cutter.early = cutter.early_guards();
        cutter
    }

    fn early_guards(&self) -> FxHashSet<FunctionId> {
        let acts =
            |code: &Expr| self.any(code, &|it| written(it).is_some() && !changes_module(it) || has_side_effect(it));
        let is_match = |expr: &&Expr| matches!(request(expr), Some(atl::Request::Match(_)));
        let phases = self.unit.main.map(|main| self.unit[main].body.children()).unwrap_or_default();
        let rules = || self.unit.rules.atl.rules.iter();
        let mut matching = rules().flat_map(|rule| [rule.guard, rule.setup]).flatten().map(|id| &self.unit[id].body);
        if phases.iter().take_while(|it| !is_match(it)).any(|it| acts(it)) || matching.any(acts) {
            return FxHashSet::default();
        }
        let matched = phases.into_iter().filter(is_match).flat_map(|it| callees(self.unit, it));
        let is_lazy = |id| rules().any(|rule| rule.guard == Some(id) && rule.kind != atl::RuleKind::Matched);
        matched
            .filter(|&id| self.unit[id].purpose == Purpose::Guard && !is_lazy(id) && self.calls_nothing(id))
            .collect()
    }

    /// A helper may remember its result for later, and may hold the place that is aimed at.
    fn calls_nothing(&self, function: FunctionId) -> bool {
        let mut calls = false;
        self.unit[function].body.walk(&mut |expr| calls |= !callees(self.unit, expr).is_empty());
        !calls
    }

    /// The program that is left, and whether its targets may be in another order. What it reads is added to the needs.
    fn cut(mut self, needs: &mut Needs) -> Option<(Unit, bool)> {
        loop {
            self.add_related(needs);
            let before = (needs.size(), self.resolves);
            let (mut unit, mut disorders) = (self.unit.clone(), false);
            let (mut pending, mut seen) = (vec![self.unit.main?], FxHashSet::default());
            let mut upstream = Needs::default();
            while let Some(id) = pending.pop().filter(|_| !needs.everything) {
                if self.early.contains(&id) {
                    self.unit[id].body.walk(&mut |expr| self.resolves |= self.needs_every_rule(expr));
                    upstream.note_all(self.space, self.unit, id);
                } else if seen.insert(id) {
                    let mut function = self.unit[id].clone();
                    function.body.rewrite(&mut |expr| self.prune(expr, needs, &mut disorders));
                    function.body.walk(&mut |expr| {
                        needs.note(self.space, self.unit, expr);
                        self.resolves |= self.needs_every_rule(expr);
                        pending.extend(callees(self.unit, expr));
                    });
                    unit.functions[id.0 as usize] = Arc::new(function);
                }
            }
            self.add_related(needs);
            needs.classes.extend(upstream.classes);
            needs.everything |= upstream.everything;
            if needs.everything || before == (needs.size(), self.resolves) {
                needs.names.extend(upstream.names);
                needs.tree |= upstream.tree;
                return (!needs.everything).then_some((unit, disorders));
            }
        }
    }

    /// Writing a reference changes its opposite, and writing a containment changes any other.
    fn add_related(&self, needs: &mut Needs) {
        let (base, schema): (&Store, _) = (&self.space.base, self.space.base.schema());
        let all = || self.references.values().flatten().map(|&feature| &schema[feature]);
        let of_tree = || all().filter(|feature| feature.kind != FeatureKind::Link);
        // Out of a containment that resolves no proxies, an element is lost.
        let may_lose = of_tree()
            .any(|it| !it.many && it.kind == FeatureKind::Containment && !base.flag(it.object, ecore::RESOLVE_PROXIES));
        if needs.tree || may_lose || of_tree().any(|feature| needs.names.contains(&feature.name)) {
            needs.names.extend(of_tree().map(|feature| feature.name));
        }
        let opposites = all().filter(|feature| needs.names.contains(&feature.name)).filter_map(|it| it.opposite);
        needs.names.extend(opposites.map(|opposite| schema[opposite].name).collect::<Vec<_>>());
    }

    fn needs_every_rule(&self, expr: &Expr) -> bool {
        match request(expr) {
            Some(atl::Request::Bind(binding)) => self.references.contains_key(&binding.feature),
            Some(atl::Request::Resolve(_) | atl::Request::ResolveTemp { .. } | atl::Request::SourceElement) => true,
            _ => false,
        }
    }

    /// Takes out an expression that is not needed, but for those of its operands that matter. Whether to look inside.
    fn prune(&self, expr: &mut Expr, needs: &Needs, disorders: &mut bool) -> bool {
        let creates = |expr: &Expr| self.any(expr, &|it| matches!(request(it), Some(atl::Request::Create { .. })));
        let matters = |expr: &Expr| self.any(expr, &|it| self.matters(it, needs));
        let kept = match (written(expr), request(expr)) {
            (Some(name), _) if !needs.names.contains(&name) && needs.place != Some(expr.span) => {
                let (kept, dropped): (Vec<_>, Vec<_>) = expr.children().into_iter().partition(|it| matters(it));
                *disorders |= self.references.contains_key(&name) || dropped.into_iter().any(creates);
                kept.into_iter().cloned().collect()
            }
            (_, Some(atl::Request::Match(_))) if !self.resolves && !matters(expr) => {
                *disorders = true;
                Vec::new()
            }
            _ => return true,
        };
        *expr = Expr::statement(Statement::Block([kept, vec![Expr::null(Span::NONE)]].concat()), expr.span);
        true
    }

    /// Whether an expression by itself does something that is needed, even where its value is not.
    fn matters(&self, expr: &Expr, needs: &Needs) -> bool {
        let (schema, rules) = (self.space.base.schema(), &self.unit.rules.atl);
        let is_aimed_at = |function: &Function| needs.place == Some(function.span);
        let is_delicate = |function: &Function| is_aimed_at(function) || function.cached && self.has_state;
        let has_effect = match (request(expr), &expr.kind) {
            (Some(atl::Request::Create { class, .. }), _) => {
                needs.classes.iter().any(|&it| schema.conforms(*class, it))
            }
            // A binding of a rule's own target shows elsewhere only through an opposite or a container.
            (Some(atl::Request::Bind(binding)), _) if binding.resolution == Resolution::Flattening => {
                let is_shared = |&it: &FeatureId| schema[it].kind != FeatureKind::Link || schema[it].opposite.is_some();
                needs.names.contains(&binding.feature)
                    && self.references.get(&binding.feature).is_some_and(|features| features.iter().any(is_shared))
            }
            (Some(atl::Request::Invoke(id)), _) => {
                matches!(rules[*id].kind, atl::RuleKind::Lazy { unique: Some(_), .. })
                    && (rules[*id].sources.len() > 1 || self.has_state)
            }
            (Some(atl::Request::SetAttribute), _) => written(expr).is_none_or(|name| needs.names.contains(&name)),
            (_, ExprKind::Dispatch { overloads, .. }) if overloads.candidates.is_empty() => true,
            _ => written(expr).is_some_and(|name| needs.names.contains(&name)),
        };
        has_effect
            || needs.place == Some(expr.span)
            || has_side_effect(expr)
            || callees(self.unit, expr).into_iter().any(|id| is_delicate(&self.unit[id]))
    }

    /// Whether an expression passes a test, or one inside it, or one in a function that it may call.
    fn any(&self, start: &Expr, test: &dyn Fn(&Expr) -> bool) -> bool {
        let (mut pending, mut seen, mut is_found) = (vec![start], FxHashSet::default(), false);
        while let Some(code) = pending.pop().filter(|_| !is_found) {
            code.walk(&mut |expr| {
                is_found = is_found || test(expr);
                let called = callees(self.unit, expr).into_iter().filter(|&id| seen.insert(id));
                pending.extend(called.map(|id| &self.unit[id].body));
            });
        }
        is_found
    }
}
