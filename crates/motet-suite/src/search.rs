//! `given any` and `given some`: looking for an input on which a test fails, and completing a fragment.

use std::sync::Arc;

use motet_base::{Diagnostic, Result, Span};
use motet_ir::{Expr, Function, Local, ModelId, Unit};
use motet_model::{FeatureId, ObjectId, Store};
use motet_notation::Scope;
use motet_search::find::{Absence, describe};
use motet_search::solve::{Answer, Encoding, Goal, Lit, Premise, Solver, TooLarge};
use motet_search::{Ending, Hunt, Sampler, Space, Subject, Trial};

use crate::result::Findings;
use crate::stage::{Scene, Stage};
use crate::syntax::{Clause, ClauseKind, Given};
use crate::{Options, Record, excerpt, writing};

/// The clauses that bound a search: `assume`, `scope` and `seed`.
pub(crate) struct Bounds {
    /// Functions of the test's named objects.
    assumptions: Vec<Function>,
    scope: Option<usize>,
    seed: Option<u64>,
    /// The first `given any`, `given some` or `given covering`.
    pub span: Span,
}

/// What a search needs to know of a test.
pub(crate) struct Question<'a> {
    pub subject: &'a dyn Subject,
    /// Checks every clause on a finished run.
    pub judge: &'a (dyn Fn(&mut Trial) -> Result<Findings> + Sync),
    /// The test's own code, whose constants and features are worth trying too.
    pub code: Vec<Arc<Function>>,
    /// The inputs on which the test may fail.
    pub fails: Goal<'a>,
    /// Why the solver cannot be asked that.
    pub beyond_solver: Option<&'static str>,
}

/// An input on which a test fails.
#[derive(Clone)]
pub struct Counterexample {
    pub space: Space,
    pub input: Store,
}

impl Bounds {
    /// None for a test that searches for nothing. Bare classes are looked up in the scope's models.
    pub fn new(clauses: &[Clause], scope: Scope) -> Result<Option<Self>> {
        let search = clauses.iter().find(|clause| {
            matches!(clause.kind, ClauseKind::Given(_, Given::Any | Given::Some(_) | Given::Covering(_)))
        });
        let mut bounds =
            search.map(|clause| Bounds { assumptions: Vec::new(), scope: None, seed: None, span: clause.head });
        for clause in clauses {
            let error = |message| Err(Diagnostic::error(clause.head, message));
            match (&clause.kind, &mut bounds) {
                (ClauseKind::Assume(_) | ClauseKind::Scope(_) | ClauseKind::Seed(_), None) => {
                    return error("this clause needs `given any` or `given some`");
                }
                (ClauseKind::AllowInvalidInput, Some(_)) => return error("a search gives only valid inputs"),
                (ClauseKind::Assume(expr), Some(bounds)) => bounds.assumptions.push(scope.compile(expr, &[])?),
                (ClauseKind::Scope(objects), Some(bounds)) => match u16::try_from(*objects) {
                    Ok(objects @ 1..) => bounds.scope = Some(objects.into()),
                    _ => return error("a scope is a number of objects from 1 to 65535"),
                },
                (ClauseKind::Seed(seed), Some(bounds)) => bounds.seed = Some(*seed),
                _ => {}
            }
        }
        Ok(bounds)
    }

    /// A test's own scope and seed win over those of the command line.
    pub fn options(&self, options: &Options) -> motet_search::Options {
        let flags = options.search.clone();
        motet_search::Options {
            scope: self.scope.unwrap_or(flags.scope),
            seed: self.seed.unwrap_or(flags.seed),
            ..flags
        }
    }

    /// The inputs that agree with a scene, but for its `free` models. Those are empty, or with `closed` hold a fragment.
    pub fn space(
        &self,
        stage: Stage,
        scene: Scene,
        free: &[ModelId],
        closed: Option<&[(ObjectId, FeatureId)]>,
    ) -> Space {
        let Stage { domain, setting, .. } = stage;
        let mut space = Space::new(scene.store, scene.models, domain.definitions.unit().clone(), stage.world().limits);
        for &model in free {
            domain.free(&mut space, model, setting.models[model.0].metamodel);
        }
        let assumption = |function| (space.definitions.clone(), bind(function, &scene.named));
        let assumptions = self.assumptions.iter().map(assumption).collect();
        space.assumptions = assumptions;
        match closed {
            Some(closed) => space.around(space.base.clone(), closed),
            None => space,
        }
    }

    /// A smallest valid input around a fragment, or else the test's failure.
    pub fn complete(&self, space: &Space, options: &Options) -> Result<Store> {
        let options = self.options(options);
        motet_search::find::complete(&Sampler::new(space, &[]), &options).map_err(|absence| {
            if let Absence::None(scope, Some(conflict)) = absence
                && !conflict.is_empty()
            {
                let is_assumed = |span| self.assumptions.iter().any(|assumption| assumption.span == span);
                let words = conflict.into_iter().map(|premise| match premise {
                    Premise::Invariant(_, span) if is_assumed(span) => "an `assume` of this test".into(),
                    _ => describe(&space.base, premise).0,
                });
                return Diagnostic::error(self.span, format!("no valid input has these objects, within {scope}"))
                    .with_note(excerpt::listing("that is ruled out by:", words));
            }
            let violations = space.violations(&mut space.base.clone()).unwrap_or_default();
            let mut failure = Diagnostic::error(self.span, "no valid input was found that has these objects");
            let messages = violations.into_iter().map(|violation| violation.message);
            failure.notes.extend((messages.len() > 0).then(|| excerpt::listing("as they stand:", messages)));
            failure
        })
    }

    /// Samples, and then solves, for an input on which the test fails. A pass says how far that got.
    pub fn search(&self, question: &Question, options: &Options) -> Result<Findings> {
        let (subject, search) = (question.subject, &self.options(options));
        // A run that Eclipse might end otherwise is no counterexample. One that cannot be judged is shown as such.
        let fails = |trial: &mut Trial| {
            trial.unknown().is_none() && !(question.judge)(trial).is_ok_and(|findings| findings.failures.is_empty())
        };
        let mut hunt = Hunt::new(subject, search, |trial| fails(trial).then_some(()).into_iter().collect());
        // Of a black box, every feature may matter.
        let own = Unit { functions: question.code.clone(), ..Unit::default() };
        if let Some(mut code) = subject.steps().iter().map(|step| step.unit).collect::<Option<Vec<_>>>() {
            code.push(&own);
            hunt.sampler = Sampler::new(subject.space(), &code);
        }
        let ending = hunt.sample(1)?;
        let decision = if ending == Ending::Satisfied { Err(String::new()) } else { decide(question, &mut hunt) };
        let record = Record::of_search(options.recording, subject, &hunt.telling_inputs());
        Ok(Findings { record, ..self.conclude(question, &hunt, decision, options)? })
    }

    /// What a search has come to.
    fn conclude(
        &self,
        question: &Question,
        hunt: &Hunt<()>,
        decision: Result<String, String>,
        options: &Options,
    ) -> Result<Findings> {
        let (subject, search) = (hunt.subject, hunt.options);
        if let Some(witness) = hunt.witnesses().values().next() {
            let mut findings = (question.judge)(&mut hunt.replay(&witness.input))?;
            let shown = given(subject.space(), &witness.input, "this valid input shows it:");
            findings.failures.iter_mut().take(1).for_each(|failure| failure.notes.push(shown.clone()));
            findings.counterexample =
                Some(Counterexample { space: subject.space().clone(), input: witness.input.clone() });
            return Ok(findings);
        }
        let known = hunt.tally.runs - hunt.tally.unknown;
        let reason = match (decision, search.stop()) {
            (Ok(claim), _) => return Ok(Findings { remarks: vec![claim], ..Findings::default() }),
            (_, Some(Ending::Interrupted)) => "the search was interrupted".into(),
            (_, Some(_)) => "the budget ran out".into(),
            (Err(reason), None) => reason,
        };
        match hunt.unknown.values().next() {
            Some(fault) if known == 0 => Err(fault.diagnostic.clone().or_at(self.span)),
            None if known == 0 => {
                let failure = Diagnostic::error(self.span, "no valid input was found that fits this test");
                Ok(Findings::failed(vec![failure.with_note(reason)]))
            }
            unknown => {
                let samples = format!("{} sample{}", with_commas(known), if known == 1 { "" } else { "s" });
                let lost = unknown
                    .map(|fault| format!("; {} more did not end: {}", hunt.tally.unknown, fault.diagnostic.message));
                Ok(self.undecided(format!("{samples}; {reason}{}", lost.unwrap_or_default()), options))
            }
        }
    }

    fn undecided(&self, summary: String, options: &Options) -> Findings {
        if !options.is_strict {
            return Findings { remarks: vec![summary], ..Findings::default() };
        }
        let failure =
            Diagnostic::error(self.span, "no input fails this test, but not all within its scope were covered");
        Findings::failed(vec![failure.with_note(summary).with_note("`--strict` makes that a failure")])
    }
}

/// Solves for a counterexample, which becomes the hunt's. Gives what holds if there is none, or else why that is open.
fn decide(question: &Question, hunt: &mut Hunt<()>) -> Result<String, String> {
    let (subject, options) = (hunt.subject, hunt.options);
    let mut solver = Solver::new(subject, options);
    if let Some(reason) = solver.obstacle().or(question.beyond_solver).filter(|_| hunt.tally.runs > 0) {
        return Err(reason.into());
    }
    // What holds of every input says nothing if there is none.
    let is_there_one = solver.solve(&|_| Ok(Lit::TRUE), &mut |input| {
        let runs = hunt.tally.runs;
        hunt.offer(input);
        hunt.tally.runs > runs
    });
    match (is_there_one, question.beyond_solver) {
        (Answer::None(scope), _) => return Err(format!("no input within {scope} fits")),
        (Answer::Unknown(reason), _) => return Err(reason),
        (_, Some(reason)) => return Err(reason.into()),
        (Answer::Found(_), None) => {}
    }
    match solver.solve(question.fails, &mut |input| !hunt.offer(input).is_empty()) {
        Answer::None(scope) => Ok(format!("every input within {scope}")),
        Answer::Unknown(reason) => Err(reason),
        Answer::Found(_) => Err("the solver found a counterexample".into()),
    }
}

/// Where one of some assertions, which are [bound](bind), is not true.
pub(crate) fn breaks_any(
    encoding: &mut Encoding,
    space: &Space,
    assertions: &[Arc<Function>],
) -> Result<Lit, TooLarge> {
    let holds = assertions.iter().map(|assertion| encoding.holds(&space.definitions, assertion, &[]));
    let holds = holds.collect::<Result<Vec<_>, _>>()?;
    Ok(!encoding.logic().all(holds))
}

/// A function of a test's named objects as one without arguments. They have the same ids in every input.
pub(crate) fn bind(function: &Function, named: &[ObjectId]) -> Arc<Function> {
    let with =
        |body, (&object, local)| Expr::let_in(Local(local), Expr::constant(object, Span::NONE), body, Span::NONE);
    let body = named.iter().zip(1..).fold(function.body.clone(), with);
    Arc::new(Function { arity: 0, body, ..function.clone() })
}

/// A note with the clauses that give an input's free models, ready to paste.
pub(crate) fn given(space: &Space, input: &Store, heading: &str) -> String {
    let names_models = space.models.iter().filter(|model| model.role.is_read()).count() > 1;
    format!("{heading}\n{}", writing::given_naming(space, input, names_models)).trim_end().into()
}

/// "12,000"
fn with_commas(number: u64) -> String {
    if number < 1_000 { number.to_string() } else { format!("{},{:03}", with_commas(number / 1_000), number % 1_000) }
}
