//! Running an inherited test for one class.

use std::sync::{Arc, Mutex, PoisonError};

use motet_base::{Diagnostic, Name, Result};
use motet_engine::Capture;
use motet_ir::{FaultKind, Function, Model, ModelRole, Outcome, Value};
use motet_model::Store;
use motet_notation::{Blueprint, Example, Scope};
use motet_ocl::StaticType;
use motet_search::solve::Encoding;
use motet_search::{Space, Trial};

use super::calls::{Claim, RESULT};
use super::ground::Ground;
use super::instances::Instances;
use super::script::{Script, Subjects};
use crate::assertion::Assertion;
use crate::program::{Expectation, Oracle};
use crate::result::Findings;
use crate::search::{self, Bounds, Question};
use crate::stage::{Closed, Scene};
use crate::syntax::{ClauseKind, Expect, Test};
use crate::{Options, Record, Recording, excerpt};

pub(super) struct CurrentTest<'a> {
    script: &'a Script<'a>,
    bounds: Bounds,
    first_call: Option<(&'a Test, Oracle<'a>)>,
    claims: Vec<Compiled<'a>>,
    recording: Recording,
    /// Of all the calls that were made, on any input.
    record: Mutex<Record>,
}

enum Compiled<'a> {
    Closed(Assertion),
    /// It is compiled once the results of its calls are known.
    Open(&'a Claim, Vec<(Name, Oracle<'a>)>),
}

/// The result of a call, under its name in an assertion.
type Variable = (Name, Value, StaticType);

impl<'a> Script<'a> {
    fn scope(&'a self, names: &'a [(Name, motet_model::ClassId)]) -> Scope<'a> {
        self.stage.scope(&self.ground.inputs, names)
    }

    fn call(&'a self, test: &'a Test) -> Result<Oracle<'a>> {
        let subject = self.ground.program.as_ref().ok_or_else(|| Diagnostic::plain("a metamodel has no helpers"))?;
        Oracle::new(self.stage, subject, self.home, test, &self.names, Expectation::plain)
    }
}

impl<'a> CurrentTest<'a> {
    pub fn new(script: &'a Script<'a>, recording: Recording) -> Result<Self> {
        let named = if matches!(script.subjects, Subjects::All(_)) { &[][..] } else { &script.names };
        let bounds = Bounds::new(&script.bounds, script.scope(named))?;
        let bounds = bounds.ok_or_else(|| Diagnostic::plain("the test has no input"))?;
        let first_call =
            script.first_call.as_ref().map(|test| script.call(test).map(|call| (test, call))).transpose()?;
        let compile = |claim: &'a Claim| {
            if claim.calls.is_empty() && first_call.is_none() {
                return Assertion::new(&claim.expr, script.scope(&script.names), &[]).map(Compiled::Closed);
            }
            let calls = claim.calls.iter().map(|(name, test)| Ok((*name, script.call(test)?)));
            Ok(Compiled::Open(claim, calls.collect::<Result<_>>()?))
        };
        let claims = script.claims.iter().map(|claim| compile(claim).map_err(|error| claim.explain(error)));
        let claims = claims.collect::<Result<_>>()?;
        Ok(CurrentTest { script, bounds, first_call, claims, recording, record: Mutex::default() })
    }

    pub fn run(self, options: &Options) -> Result<Findings> {
        let mut findings = self.run_on_inputs(options)?;
        let Ground { name, program, .. } = self.script.ground;
        findings.record.merge(self.record.into_inner().unwrap_or_else(PoisonError::into_inner));
        findings.record.metamodel = program.is_none().then_some(*name);
        Ok(findings)
    }

    fn run_on_inputs(&self, options: &Options) -> Result<Findings> {
        let Script { stage, ground, model, subjects, .. } = self.script;
        let mut scene = self.empty_scene()?;
        let (blueprint, is_searched) = match subjects {
            Subjects::Fragment { blueprint, is_searched } => (blueprint, *is_searched),
            Subjects::All(instances) => {
                return self.search_all(&self.bounds.space(*stage, scene, &ground.inputs, None), instances, options);
            }
        };
        let closed = match self.build(blueprint, &mut scene)? {
            Ok(closed) => closed,
            Err(flaws) => return Ok(Findings::failed(flaws)),
        };
        let named = scene.named.clone();
        let space = self.bounds.space(*stage, scene, &[*model], Some(&closed));
        let scene_of =
            |input: &Store| Scene { store: input.clone(), models: space.models.clone(), named: named.clone() };
        if is_searched {
            return self.search(&space, &|trial| self.judge(scene_of(&trial.store)), Vec::new(), options);
        }
        let input = match self.bounds.complete(&space, options) {
            Ok(input) => input,
            Err(failure) => return Ok(Findings::failed(vec![failure])),
        };
        let mut findings = self.judge(scene_of(&input))?;
        findings.record.add_model(self.recording, *stage, &scene_of(&input), *model, "Example".into());
        if let Some(first) = findings.failures.first_mut() {
            first.notes.push(search::given(&space, &input, "the input was completed to:"));
        }
        Ok(findings)
    }

    fn empty_scene(&self) -> Result<Scene> {
        let stage = self.script.stage;
        let (store, models) = match &self.script.ground.program {
            Some(subject) => subject.prepare(stage.project, &mut Vec::new())?,
            None => {
                let (mut store, name) = (Store::new(stage.domain.schema.clone()), stage.setting.models[0].name);
                let resource = store.add_resource(&name, None);
                (store, vec![Model { name, role: ModelRole::Source, resource }])
            }
        };
        Ok(Scene { store, models, named: Vec::new() })
    }

    /// Gives the slots that a completion must leave alone, or else what no model can hold.
    fn build(&self, blueprint: &Blueprint, scene: &mut Scene) -> Result<Result<Closed, Vec<Diagnostic>>> {
        let resource = scene.models[self.script.model.0].resource;
        let built = (self.script.stage)
            .with_outside(scene, |store, _, outside| blueprint.build_example(&Example::BASE, store, resource, outside))
            .map_err(|fault| fault.diagnostic)?;
        scene.named.extend(built.named.into_iter().flatten());
        let flaws = excerpt::first_few(built.flaws.into_iter().map(|flaw| flaw.diagnostic));
        Ok(if flaws.is_empty() { Ok(built.closed) } else { Err(flaws) })
    }

    /// Looks for a valid input on one of whose instances the test fails.
    fn search_all(&self, space: &Space, instances: &Instances, options: &Options) -> Result<Findings> {
        let (stage, scope) = (self.script.stage, self.script.scope(&[]));
        let extent = scope.compile(&instances.0, &[])?;
        let judge = |trial: &mut Trial| {
            let mut host = Capture::default();
            let found = (stage.domain.machine(&mut trial.store, &trial.models, &mut host))
                .call(stage.domain.definitions.unit(), &extent, [Value::Null])
                .map_err(|fault| fault.diagnostic)?;
            for current in found.items(&trial.store).iter().flatten().filter_map(Value::as_object) {
                let scene = Scene::after(trial, &[current]);
                let mut findings = self.judge(scene)?;
                if let Some(first) = findings.failures.first_mut() {
                    let note = format!("`Current` is {}", Value::from(current).describe(&trial.store));
                    first.notes.retain(|other| *other != note);
                    first.notes.push(note);
                    return Ok(findings);
                }
            }
            Ok(Findings::default())
        };
        let closed = self.script.claims.iter().filter(|_| !self.calls_program());
        let code = closed.map(|claim| Ok(search::bind(&scope.compile(&instances.all_meet(&claim.expr), &[])?, &[])));
        self.search(space, &judge, code.collect::<Result<_>>()?, options)
    }

    fn search(
        &self,
        space: &Space,
        judge: &(dyn Fn(&mut Trial) -> Result<Findings> + Sync),
        demands: Vec<Arc<Function>>,
        options: &Options,
    ) -> Result<Findings> {
        // The program's functions refer to each other by position, and so come first.
        let subject = self.script.ground.program.as_ref().filter(|_| self.calls_program());
        let program = subject.and_then(|subject| subject.only_program());
        let own = self.claims.iter().filter_map(|claim| match claim {
            Compiled::Closed(assertion) if demands.is_empty() => Some(Arc::new(assertion.function.clone())),
            _ => None,
        });
        let code = program.iter().flat_map(|(_, unit)| &unit.functions).chain(&demands).cloned().chain(own).collect();
        let beyond_solver = self.calls_program().then_some("calls of a program on `Current` are only sampled");
        let fails = &|encoding: &mut Encoding| search::breaks_any(encoding, space, &demands);
        self.bounds.search(&Question { subject: space, judge, code, fails, beyond_solver }, options)
    }

    fn calls_program(&self) -> bool {
        self.first_call.is_some() || self.claims.iter().any(|claim| matches!(claim, Compiled::Open(..)))
    }

    /// Checks every clause on one `Current`. Calls are made in the order written, and see what earlier ones changed.
    fn judge(&self, mut scene: Scene) -> Result<Findings> {
        let (mut findings, mut result) = (Findings::default(), None);
        if let Some((test, call)) = &self.first_call {
            let expectations = || {
                test.body
                    .clauses
                    .iter()
                    .filter_map(|it| if let ClauseKind::Expect(_, it) = &it.kind { Some(it) } else { None })
            };
            if expectations().next().is_some() {
                let judged = call.judge(&mut scene.clone(), None, Recording { models: false, ..self.recording })?;
                if !judged.failures.is_empty() || expectations().any(|it| matches!(it, Expect::Error(_))) {
                    self.note(judged.record.clone());
                    return Ok(Findings { record: Record::default(), ..judged });
                }
            }
            match self.value(call, &mut scene, &mut findings) {
                Ok((value, ty)) => result = Some((RESULT.into(), value, ty)),
                Err(fault) => return findings.absorb(fault).map(|()| findings),
            }
        }
        for claim in &self.claims {
            let failure = match claim {
                Compiled::Closed(assertion) => self.check(assertion, &mut scene, &[])?,
                Compiled::Open(claim, calls) => {
                    let mut variables = Vec::from_iter(result.clone());
                    for (name, call) in calls {
                        let (value, ty) = match self.value(call, &mut scene, &mut findings) {
                            Err(fault) if fault.kind == FaultKind::Error => {
                                (Value::Invalid(fault.into()), StaticType::Invalid)
                            }
                            outcome => outcome.map_err(|fault| fault.diagnostic)?,
                        };
                        variables.push((*name, value, ty));
                    }
                    self.check_open(claim, &mut scene, &variables)?
                }
            };
            findings.failures.extend(failure);
        }
        Ok(findings)
    }

    fn value(&self, call: &Oracle, scene: &mut Scene, findings: &mut Findings) -> Outcome<(Value, StaticType)> {
        let mut record = Record::default();
        let value = call.value(scene, &mut findings.printed, self.recording.reach.then_some(&mut record));
        self.note(record);
        value
    }

    fn note(&self, record: Record) {
        self.record.lock().unwrap_or_else(PoisonError::into_inner).merge(record);
    }

    fn check_open(&self, claim: &Claim, scene: &mut Scene, variables: &[Variable]) -> Result<Option<Diagnostic>> {
        let types: Vec<_> = variables.iter().map(|(name, _, ty)| (*name, ty.clone())).collect();
        let is_undefined = |(_, ty): &&(Name, StaticType)| matches!(ty, StaticType::Void | StaticType::Invalid);
        let undefined: Vec<_> = types.iter().filter(is_undefined).map(|(name, _)| *name).collect();
        let names: Vec<_> = types.iter().map(|(name, _)| *name).collect();
        let compile = |expr: &_| Assertion::new(expr, self.script.scope(&self.script.names), &types);
        match compile(&claim.expr).or_else(|_| compile(&claim.around(&undefined))) {
            Ok(assertion) => self.check(&assertion, scene, variables),
            // A result may be of another type than the test expects.
            Err(misfit) if claim.rests_on(&names, misfit.span) => Ok(Some(claim.explain(misfit))),
            Err(mistake) => Err(claim.explain(mistake)),
        }
    }

    fn check(&self, assertion: &Assertion, scene: &mut Scene, variables: &[Variable]) -> Result<Option<Diagnostic>> {
        let named = scene.arguments(variables.iter().map(|(_, value, _)| value.clone()));
        assertion.check(self.script.stage, &mut scene.store, &scene.models, &named)
    }
}
