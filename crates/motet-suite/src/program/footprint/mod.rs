//! Footprints: what the output has, on every valid input, for all objects of which a condition holds.

mod blame;
mod save;

use std::sync::Arc;

use motet_base::{Diagnostic, Name, Result, Span};
use motet_engine::Capture;
use motet_ir::library::ocl::{any, iterators, model};
use motet_ir::{
    Candidate, Condition, Expr, ExprKind, Function, Iteration, IterationKind, Local, Overloads, Purpose, Stop, Type,
    Unit, Value,
};
use motet_model::{ClassId, ObjectId};
use motet_notation::Scope;
use motet_notation::syntax::{Block, Element, ElementKind, Object};
use motet_project::{Project, Run, Searchable, Subject};
use motet_search::Trial;
use motet_search::solve::{Encoding, Lit, TooLarge};

pub use self::save::{Saved, footprint_tests};
use super::inputs::Inputs;
use super::oracle::{Expectation, Oracle};
use super::searched::Searched;
use crate::Options;
use crate::library::Home;
use crate::result::Findings;
use crate::search::{Bounds, Question};
use crate::stage::{Scene, Stage, pattern};
use crate::syntax::{Clause, ClauseKind, Expect, Given, Test};

/// A file has a footprint for each path, and the solver follows, so sampling gives up sooner than for `given any`.
const PATIENCE: u64 = 300;

pub(crate) struct Footprint<'a> {
    subject: &'a Subject,
    inputs: Inputs<'a>,
    /// It judges how a run ends, and whether its output is valid.
    oracle: Oracle<'a>,
    bounds: Bounds,
    /// The variables of `for`, each with the type whose instances it takes.
    variables: Vec<(Name, Arc<Type>)>,
    /// Functions of a null `self` and the variables.
    conditions: Vec<Function>,
    /// What must hold for each binding.
    expectations: Vec<Expectation<'a>>,
    allows_errors: bool,
}

fn call(unit: &mut Unit, function: &Function, args: impl IntoIterator<Item = Expr>) -> Expr {
    Expr::new(ExprKind::Call { function: unit.add(function.clone()), args: args.into_iter().collect() }, Span::NONE)
}

/// Anything but true counts as false, and so does a failure.
fn choice(test: Expr, then: Expr, otherwise: bool) -> Expr {
    let condition = Condition { test: test.recover(), strict: false };
    Expr::if_else(condition, then, Expr::constant(otherwise, Span::NONE), Span::NONE)
}

/// The variables of `for`, which are resolved as the objects of a pattern would be.
fn variables(clauses: &[Clause], scope: Scope) -> Result<Vec<(Name, Arc<Type>)>> {
    let mut block = Block::empty(Span::NONE);
    for clause in clauses {
        let ClauseKind::For(declared) = &clause.kind else { continue };
        block.elements.extend(declared.iter().map(|(name, class)| {
            let (stereotypes, slots, span) = (Vec::new(), Vec::new(), name.span.to(class.span));
            let object = Object { name: Some(*name), class: class.clone(), stereotypes, slots, span };
            Element { mark: None, kind: ElementKind::Object(object) }
        }));
    }
    let pattern = pattern(&block, scope)?;
    let objects = pattern.outline().into_iter().flat_map(|outline| outline.objects);
    Ok(objects
        .filter_map(|it| Some((it.name?, Type::of_class(&scope.setting.schema, it.class, it.models).into())))
        .collect())
}

impl<'a> Footprint<'a> {
    pub fn new(project: &'a Project, subject: &'a Subject, home: Home<'a>, test: &'a Test) -> Result<Self> {
        let (stage, clauses) = (Stage::of(project, subject), &test.body.clauses);
        let fits = |clause: &&Clause| {
            use ClauseKind::*;
            matches!(
                clause.kind,
                Given(_, self::Given::Any)
                    | For(_)
                    | When(_)
                    | Expect(_, self::Expect::Pattern(_) | self::Expect::Not(_))
                    | Assert(_)
                    | Assume(_)
                    | Scope(_)
                    | Seed(_)
                    | AllowInvalidOutput(_)
                    | AllowErrors
            )
        };
        if let Some(misfit) = clauses.iter().find(|clause| !fits(clause)) {
            return Err(Diagnostic::error(misfit.head, "this clause does not belong in a `footprint`")
                .with_help("a footprint is about all inputs, and says what it expects by `expect { … }` or `assert`"));
        }
        let read = stage.sources();
        let variables = variables(clauses, stage.scope(&read, &[]))?;
        let names: Vec<(Name, ClassId)> =
            variables.iter().filter_map(|(name, ty)| Some((*name, ty.class()?))).collect();
        let condition = |clause: &Clause| match &clause.kind {
            ClauseKind::When(condition) => Some(stage.scope(&read, &names).compile(condition, &[])),
            _ => None,
        };
        let conditions = clauses.iter().filter_map(condition).collect::<Result<_>>()?;
        let mut oracle = Oracle::new(stage, subject, home, test, &names, Expectation::plain)?;
        let expectations: Vec<_> = oracle.expectations.drain(..).map(|expectation| expectation.0).collect();
        let bounds = Bounds::new(clauses, stage.scope(&read, &[]))?.filter(|_| !expectations.is_empty());
        let bounds = bounds.ok_or_else(|| Diagnostic::plain("a footprint needs an `expect { … }` or an `assert`"))?;
        let allows_errors = clauses.iter().any(|clause| matches!(clause.kind, ClauseKind::AllowErrors));
        let inputs = Inputs::new(stage, subject, home, &clauses[..1])?;
        Ok(Footprint { subject, inputs, oracle, bounds, variables, conditions, expectations, allows_errors })
    }

    pub fn run(&self, options: &Options) -> Result<Findings> {
        let stage = self.oracle.stage;
        let (scene, _) = self.inputs.provide(None, &mut Findings::default())?;
        let mut space = self.bounds.space(stage, scene, &self.inputs.any, None);
        // An input without a binding shows nothing, and a footprint that no input has one for is a mistake.
        let mut unit = stage.domain.definitions.unit().clone();
        let has_binding = self.for_some_binding(&mut unit, Expr::constant(true, Span::NONE));
        space.assumptions.push((unit.into(), has_binding.into()));
        let breaches: Vec<_> = self.expectations.iter().map(|expectation| self.breach(expectation)).collect();
        let shared = stage.domain.definitions.unit().functions.len();
        let searched = Searched {
            whole: Searchable { subject: self.subject, space },
            oracle: &self.oracle,
            named: &[],
            texts: None,
        };
        let question = Question {
            subject: &searched,
            judge: &|trial| self.judge(trial),
            code: breaches.iter().flat_map(|(unit, _)| &unit.functions[shared..]).cloned().collect(),
            fails: &|encoding| self.may_fail(encoding, &breaches),
            beyond_solver: None,
        };
        let search =
            motet_search::Options { patience: options.search.patience.min(PATIENCE), ..options.search.clone() };
        let mut findings = self.bounds.search(&question, &Options { search, ..options.clone() })?;
        if let Some(counterexample) = &findings.counterexample {
            let trial = Trial::new(&searched, &counterexample.input, stage.world().limits);
            let binding = self.first_breach(&trial)?.map(|breach| breach.0);
            if let Some((binding, failure)) = binding.zip(findings.failures.first_mut()) {
                let names = self.variables.iter().map(|variable| variable.0);
                blame::explain(failure, &searched, stage.world(), &counterexample.input, names.zip(binding).collect());
            }
        }
        Ok(findings)
    }

    fn arguments(&self) -> impl Iterator<Item = Expr> + use<> {
        (0..self.variables.len() as u32).map(|index| Expr::local(Local(index), Span::NONE))
    }

    /// A function that gives true if `test` does for some binding on which `when` holds.
    fn for_some_binding(&self, unit: &mut Unit, test: Expr) -> Function {
        let when = |rest, condition| {
            choice(call(unit, condition, [Expr::null(Span::NONE)].into_iter().chain(self.arguments())), rest, false)
        };
        let mut body = self.conditions.iter().rev().fold(test, when);
        for (index, (_, ty)) in self.variables.iter().enumerate().rev() {
            let (name, args) = (Name::new("allInstances"), vec![Expr::new(ExprKind::Type(ty.clone()), Span::NONE)]);
            let candidates = Candidate::from_tables(&[any::OPS], &name, 1);
            let overloads = Overloads { name, candidates, otherwise: &model::NO_BODY }.into();
            let source = Expr::new(ExprKind::Dispatch { overloads, args }, Span::NONE);
            let kind = IterationKind::Map { stop: Some(Stop { on: true, after: None }), finish: &iterators::EXISTS };
            let iteration = Iteration { source, element: Local(index as u32), body: body.recover(), kind };
            body = Expr::new(ExprKind::Iteration(iteration.into()), Span::NONE);
        }
        Function::new(Purpose::Glue, "", 0, self.variables.iter().map(|variable| variable.0).collect(), body)
    }

    /// A function that gives true where some binding does not meet an expectation, and its unit.
    fn breach(&self, expectation: &Expectation) -> (Unit, Function) {
        let (stage, truth) = (self.oracle.stage, |truth| Expr::constant(truth, Span::NONE));
        let mut unit = stage.domain.definitions.unit().clone();
        let holds = match expectation {
            Expectation::Has(pattern, models) | Expectation::Lacks(pattern, models) => {
                let query = pattern.lower(stage.scope(models, &self.oracle.names));
                unit = query.unit;
                Expr::new(ExprKind::Call { function: query.whole, args: self.arguments().collect() }, Span::NONE)
            }
            Expectation::Holds(assertion) => {
                call(&mut unit, &assertion.function, [Expr::null(Span::NONE)].into_iter().chain(self.arguments()))
            }
            _ => truth(true),
        };
        let must_not = matches!(expectation, Expectation::Lacks(..));
        let function = self.for_some_binding(&mut unit, choice(holds, truth(must_not), !must_not));
        (unit, function)
    }

    fn may_fail(&self, encoding: &mut Encoding, breaches: &[(Unit, Function)]) -> Result<Lit, TooLarge> {
        let mut ways = vec![if self.allows_errors { Lit::FALSE } else { encoding.fails() }];
        if self.oracle.allowed.is_some() {
            ways.extend(encoding.flaws()?.into_iter().map(|(_, is_flawed)| is_flawed));
        }
        for (unit, breach) in breaches {
            let (is_breached, succeeds) = (encoding.holds(unit, breach, &[])?, encoding.succeeds());
            ways.push(encoding.logic().and(succeeds, is_breached));
        }
        Ok(encoding.logic().any(ways))
    }

    fn judge(&self, trial: &mut Trial) -> Result<Findings> {
        if self.allows_errors && trial.error().is_some() {
            return Ok(Findings::default());
        }
        let ending = trial.run.outcome.clone().map(|()| Value::Null);
        let mut findings = self.oracle.review(&mut Scene::after(trial, &[]), Run::default(), ending, None)?;
        findings.failures.splice(..0, self.first_breach(trial)?.into_iter().flat_map(|breach| breach.1));
        Ok(findings)
    }

    /// The first binding that does not meet the expectations, with how it does not.
    fn first_breach(&self, trial: &Trial) -> Result<Option<(Vec<ObjectId>, Vec<Diagnostic>)>> {
        if trial.run.outcome.is_err() {
            return Ok(None);
        }
        self.breach_among(&mut Scene::after(trial, &[]))
    }

    /// Tries all bindings that begin with the scene's named objects.
    fn breach_among(&self, scene: &mut Scene) -> Result<Option<(Vec<ObjectId>, Vec<Diagnostic>)>> {
        let Some((_, ty)) = self.variables.get(scene.named.len()) else {
            let failures = if self.is_meant(scene) { self.failures(scene)? } else { Vec::new() };
            return Ok((!failures.is_empty()).then(|| (scene.named.clone(), failures)));
        };
        let instances = |model: &motet_ir::ModelId| {
            ty.class()
                .into_iter()
                .flat_map(|class| scene.store.instances(scene.models[model.0].resource, class, false))
                .collect::<Vec<_>>()
        };
        for object in ty.models.iter().flat_map(instances).collect::<Vec<_>>() {
            scene.named.push(object);
            if let Some(breach) = self.breach_among(scene)? {
                return Ok(Some(breach));
            }
            scene.named.pop();
        }
        Ok(None)
    }

    fn is_meant(&self, Scene { store, models, named }: &mut Scene) -> bool {
        let (domain, host) = (self.oracle.stage.domain, &mut Capture::default());
        let mut machine = domain.machine(store, models, host);
        self.conditions.iter().all(|condition| {
            let args = [Value::Null].into_iter().chain(named.iter().copied().map(Value::from));
            machine.call(domain.definitions.unit(), condition, args).is_ok_and(|value| value.is_true())
        })
    }

    fn failures(&self, scene: &mut Scene) -> Result<Vec<Diagnostic>> {
        let (run, mut findings) = (Run::default(), Findings::default());
        for expectation in &self.expectations {
            self.oracle.check(expectation, Span::NONE, scene, (&run, &Value::Null), None, &mut findings)?;
        }
        Ok(findings.failures)
    }
}
