//! Tests of a program or a chain. [`Inputs`] says where a case's models come from, and an [`Oracle`] runs the subject
//! on any models and judges the outcome.

mod callables;
mod demands;
mod entry;
mod execute;
mod footprint;
mod given;
mod inputs;
mod levels;
mod member;
mod models;
mod oracle;
mod searched;
mod snapshot;
mod texts;
mod validity;

use std::path::PathBuf;
use std::sync::Arc;

use motet_base::{Diagnostic, Result, Span};
use motet_ir::{ModelId, Setting};
use motet_model::{ObjectId, ResourceId, Store};
use motet_notation::syntax::Word;
use motet_project::{Project, Searchable, Subject};
use motet_search::Space;

pub(crate) use self::callables::{Callable, callables};
use self::demands::Demands;
pub(crate) use self::footprint::Footprint;
pub use self::footprint::{Saved, footprint_tests};
pub(crate) use self::given::Provided;
use self::inputs::Inputs;
pub(crate) use self::levels::{Cell, check_design};
pub use self::levels::{InputCounts, KeptInputs};
use self::levels::{Progress, TextChecks};
pub(crate) use self::oracle::{Expectation, Oracle};
use self::searched::Searched;
use self::snapshot::Snapshot;
pub use self::snapshot::{Update, apply_updates};
pub(crate) use self::validity::allowance;
use crate::Options;
use crate::files::Sample;
use crate::library::{Expansion, Home};
use crate::result::Findings;
use crate::search::{self, Bounds, Question};
use crate::stage::{Closed, Scene, Stage};
use crate::syntax::{Check, ClauseKind, Given, Level, Test};

/// One run of a test.
pub(crate) struct Case {
    /// Which of the files of `given each` it reads.
    pub sample: Option<Sample>,
    /// The folder of its snapshot, whether or not it has one.
    snapshot: PathBuf,
    pub cell: Cell,
    /// It is shared by the cases of one sample, until the last of them has run.
    progress: Arc<Progress>,
    is_last: bool,
}

impl Case {
    /// What its name has after the test's.
    pub fn title(&self) -> String {
        let mut words: Vec<&str> = self.sample.iter().map(|sample| sample.name.as_str()).collect();
        self.cell.words().for_each(|word| words.push(word));
        words.join(" / ")
    }

    /// Whether it must wait for an earlier case.
    pub fn follows(&self, earlier: &Case) -> bool {
        Arc::ptr_eq(&self.progress, &earlier.progress)
    }

    fn snapshot(&self, options: &Options) -> Snapshot<'_> {
        Snapshot { folder: &self.snapshot, updates: options.updates_snapshots }
    }
}

pub(crate) struct ProgramTest<'a> {
    inputs: Inputs<'a>,
    oracle: Oracle<'a>,
    texts: TextChecks<'a>,
    subject: &'a Subject,
    home: Home<'a>,
    syntax: &'a Test,
    /// None unless an input is searched for.
    bounds: Option<Bounds>,
}

/// A test's cases. Finding them needs no subject.
pub(crate) fn cases(home: Home, check: &Check, test: &Test) -> Result<Vec<Case>> {
    let mut patterns = test.body.clauses.iter().filter_map(|clause| match &clause.kind {
        ClauseKind::Given(_, Given::Each(pattern)) => Some(pattern),
        _ => None,
    });
    let samples: Vec<_> = match (patterns.next(), patterns.next()) {
        (_, Some(second)) => return Err(Diagnostic::error(second.span, "a test can have only one `given each`")),
        (Some(pattern), _) => home.samples(pattern)?.into_iter().map(Some).collect(),
        _ => vec![None],
    };
    let folders = snapshot::folders(home, check, test, &samples)?;
    let (cells, mut cases) = (Cell::all(home, test)?, Vec::new());
    for (sample, snapshot) in samples.into_iter().zip(folders) {
        let progress = Arc::<Progress>::default();
        cases.extend(cells.iter().map(|&cell| Case {
            sample: sample.clone(),
            snapshot: snapshot.clone(),
            cell,
            progress: progress.clone(),
            is_last: cells.last() == Some(&cell),
        }));
    }
    Ok(cases)
}

impl<'a> ProgramTest<'a> {
    pub fn new(project: &'a Project, subject: &'a Subject, home: Home<'a>, test: &'a Test) -> Result<Self> {
        let name = test.subject.name;
        if let Some(invalid) = &test.invalid {
            return Err(Diagnostic::error(invalid.span, format!("`invalid` needs a metamodel, and `{name}` is none"))
                .with_help("for a run that must fail, write `expect error \"…\"`"));
        }
        if !test.body.objects.elements.is_empty() || !test.body.objects.conditions.is_empty() {
            return Err(Diagnostic::error(
                test.body.objects.span,
                format!("`{name}` is no metamodel, so objects need a clause"),
            )
            .with_help("put them in `given { … }` or `expect { … }`"));
        }
        let stage = Stage::of(project, subject);
        let inputs = Inputs::new(stage, subject, home, &test.body.clauses)?;
        let oracle = Oracle::new(stage, subject, home, test, &inputs.names, TextChecks::assertion)?;
        let bounds = Bounds::new(&test.body.clauses, stage.scope(&stage.sources(), &inputs.names))?;
        let texts = TextChecks::new(&oracle, home, test)?;
        Ok(ProgramTest { inputs, oracle, texts, subject, home, syntax: test, bounds })
    }

    pub fn run(&self, case: &Case, options: &Options) -> Result<Findings> {
        let is_plain = case.cell == Cell::default() && self.texts.is_empty(&self.oracle);
        if is_plain { self.run_whole(case, options) } else { self.run_suite(case, options) }
    }

    /// Runs a case that shares nothing with another.
    fn run_whole(&self, case: &Case, options: &Options) -> Result<Findings> {
        let mut findings = Findings::default();
        let (mut scene, closed) = self.inputs.provide(case.sample.as_ref(), &mut findings)?;
        if !findings.failures.is_empty() {
            return Ok(findings);
        }
        let snapshot = Some(case.snapshot(options));
        let judged = match &self.bounds {
            None => self.oracle.judge(&mut scene, snapshot, options.recording)?,
            Some(bounds) => {
                let (named, space) = (scene.named.clone(), self.space(bounds, scene, &closed));
                match self.inputs.any.is_empty() {
                    true => self.run_completed(bounds, &space, named, snapshot, options)?,
                    false => self.search(bounds, space, &named, case.cell.level, options)?,
                }
            }
        };
        Ok(Findings { warnings: [findings.warnings, judged.warnings].concat(), ..judged })
    }

    /// The inputs that agree with what the test gives.
    fn space(&self, bounds: &Bounds, scene: Scene, closed: &Closed) -> Space {
        let Inputs { any, some, .. } = &self.inputs;
        let closed = (!some.is_empty()).then_some(closed.as_slice());
        bounds.space(self.oracle.stage, scene, &[some.as_slice(), any].concat(), closed)
    }

    fn run_completed(
        &self,
        bounds: &Bounds,
        space: &Space,
        named: Vec<ObjectId>,
        snapshot: Option<Snapshot>,
        options: &Options,
    ) -> Result<Findings> {
        let input = match bounds.complete(space, options) {
            Ok(input) => input,
            Err(failure) => return Ok(Findings::failed(vec![failure])),
        };
        let mut scene = Scene { store: input.clone(), models: space.models.clone(), named };
        let mut findings = self.oracle.judge(&mut scene, snapshot, options.recording)?;
        if let Some(first) = findings.failures.first_mut() {
            first.notes.push(search::given(space, &input, "the input was completed to:"));
        }
        Ok(findings)
    }

    fn search(
        &self,
        bounds: &Bounds,
        space: Space,
        named: &[ObjectId],
        level: Option<Level>,
        options: &Options,
    ) -> Result<Findings> {
        let (oracle, texts) = (&self.oracle, self.texts.has_any(&self.oracle, level).then_some((&self.texts, level)));
        let searched = Searched { whole: Searchable { subject: self.subject, space }, oracle, named, texts };
        let demands = Demands::new(&self.oracle, named);
        let question = Question {
            subject: &searched,
            judge: &|trial| searched.judge(trial),
            code: demands.code(),
            fails: &|encoding| demands.may_fail(encoding),
            beyond_solver: (oracle.folder.as_ref().map(|_| "a test with `given files` is only sampled"))
                .or(level.map(|_| "the levels of generated text are only sampled")),
        };
        bounds.search(&question, options)
    }
}

/// The model that a clause names, or else all that it could be about.
fn models_meant(setting: &Setting, word: Option<Word>, candidates: &[ModelId], role: &str) -> Result<Vec<ModelId>> {
    let Some(word) = word else { return Ok(candidates.to_vec()) };
    let with_name = |name_of: &dyn Fn(ModelId) -> motet_base::Name| -> Vec<_> {
        candidates.iter().copied().filter(|&model| name_of(model) == word.name).collect()
    };
    let by_name = with_name(&|model| setting.models[model.0].name);
    match if by_name.is_empty() { with_name(&|model| setting.metamodel_of(model).name) } else { by_name } {
        found if found.len() == 1 => Ok(found),
        _ => Err(Diagnostic::error(word.span, format!("there is no {role} named `{}`", word.name))
            .with_help(format!("it can be {}", names_of(setting, candidates)))
            .suggesting(&word.name, candidates.iter().map(|model| setting.models[model.0].name))),
    }
}

/// "`IN` or `Types`"
fn names_of(setting: &Setting, models: &[ModelId]) -> String {
    let names: Vec<_> = models.iter().map(|model| format!("`{}`", setting.models[model.0].name)).collect();
    if names.is_empty() { "nothing".into() } else { names.join(" or ") }
}

/// The error for a clause that has no model to be about, or several.
fn which_model(setting: &Setting, models: &[ModelId], span: Span, role: &str) -> Diagnostic {
    match models {
        [] => Diagnostic::error(span, format!("the subject has no {role} for this clause to be about")),
        _ => Diagnostic::error(span, format!("this clause must say which {role} it is about"))
            .with_help(format!("write {} after its first word", names_of(setting, models))),
    }
}

/// The models that written objects are for: those of their fixtures' metamodels, if any are. Each object's class must
/// tell which of them it is in.
fn models_for(
    setting: &Setting,
    expansion: &Expansion,
    mut models: Vec<ModelId>,
    span: Span,
    role: &str,
) -> Result<Vec<ModelId>> {
    let is_of_fixture = |model: &ModelId| {
        expansion.fixtures.iter().any(|fixture| fixture.metamodel.name == setting.metamodel_of(*model).name)
    };
    if models.iter().any(is_of_fixture) {
        models.retain(is_of_fixture);
    }
    let packages: Vec<_> = models.iter().flat_map(|&model| &setting.metamodel_of(model).packages).collect();
    let is_shared = |(at, package): (usize, _)| packages[..at].contains(package);
    if models.is_empty() || packages.iter().enumerate().any(is_shared) {
        return Err(which_model(setting, &models, span, role));
    }
    Ok(models)
}

/// Moves each root of the first model to the one whose metamodel has its class.
pub(crate) fn distribute(setting: &Setting, store: &mut Store, models: &[(ModelId, ResourceId)]) {
    let [(_, first), others @ ..] = models else { return };
    for &(model, resource) in others {
        let packages = &setting.metamodel_of(model).packages;
        let its_own: Vec<_> =
            store.roots(*first).filter(|&root| packages.contains(&store.class(root).package)).collect();
        its_own.into_iter().for_each(|root| store.add_root(resource, root));
    }
}
