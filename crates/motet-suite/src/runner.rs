//! From test files to results, in the order written, on any number of threads.

mod survey;

use std::path::PathBuf;
use std::time::Instant;

use motet_base::{Diagnostic, Name, Result, Span};
use motet_ir::Setting;
use motet_notation::syntax::Word;
use motet_project::{Domain, Project, Subject};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub use self::survey::Listed;
use crate::inherited::{Heirloom, Heritage};
use crate::library::{Home, Library};
use crate::metamodel::Examples;
use crate::program::{self, Cell, ProgramTest};
use crate::result::Findings;
use crate::stage::Stage;
use crate::syntax::{self, Check, CheckKind, ClauseKind, Level, Modifier, Test};
use crate::{Criterion, KeptInputs, Objective, Recording, TestResult, Verdict};

/// Some test files of one project.
pub struct Suite<'a> {
    pub(crate) project: &'a Project,
    pub(crate) library: Library,
    /// The files whose tests are run. The library also has those that are only imported.
    pub(crate) chosen: Vec<usize>,
    heritage: Heritage,
}

#[derive(Clone, Default)]
pub struct Options<'a> {
    /// Only the cases whose names contain this are run.
    pub filter: &'a str,
    /// Of those, only the ones whose names this accepts.
    pub chooses: Option<&'a (dyn Fn(&str) -> bool + Sync)>,
    /// Unless empty, only the suites of generated text with these are run.
    pub levels: &'a [Level],
    pub criteria: &'a [Criterion],
    pub kept: Option<&'a KeptInputs>,
    pub recording: Recording,
    /// A snapshot that differs gives an [`Update`](crate::Update) instead of a failure.
    pub updates_snapshots: bool,
    /// A search that finds no counterexample, and cannot rule one out within its scope, fails.
    pub is_strict: bool,
    pub search: motet_search::Options,
}

impl Options<'_> {
    fn selects(&self, name: &str) -> bool {
        name.contains(self.filter) && self.chooses.is_none_or(|chooses| chooses(name))
    }
}

/// A test, split into its cases.
struct Plan<'a> {
    home: Home<'a>,
    check: &'a Check,
    cases: Result<Cases<'a>>,
}

enum Cases<'a> {
    OfMetamodel(&'a Test, Box<Examples<'a>>),
    OfProgram(&'a Test, Vec<program::Case>),
    Objective(&'a syntax::Objective),
    Footprint(&'a Test),
    /// One for each class that has it.
    Inherited(&'a Heirloom),
}

impl Cases<'_> {
    fn subject(&self) -> Word {
        match self {
            Cases::OfMetamodel(test, _) | Cases::OfProgram(test, _) | Cases::Footprint(test) => test.subject,
            Cases::Objective(objective) => objective.subject,
            Cases::Inherited(test) => test.subject,
        }
    }
}

/// What tests are of, each loaded once.
struct Subjects {
    metamodels: FxHashMap<Name, Result<(Setting, Domain)>>,
    programs: FxHashMap<Name, Result<Subject>>,
}

impl<'a> Suite<'a> {
    /// Parses the files. The error has what is wrong with each that does not parse, or else with their `tests of`.
    pub fn load(project: &'a Project, paths: &[PathBuf]) -> Result<Self, Vec<Diagnostic>> {
        let (mut library, mut chosen, mut errors) = (Library::default(), Vec::new(), Vec::<Diagnostic>::new());
        let world = &project.world;
        for path in paths {
            match library.load(world, path, Span::NONE) {
                Ok(index) if !chosen.contains(&index) => chosen.push(index),
                Err(error) if errors.iter().all(|known| world.render(known) != world.render(&error)) => {
                    errors.push(error)
                }
                _ => {}
            }
        }
        if !errors.is_empty() {
            return Err(errors);
        }
        let heritage = Heritage::gather(project, &mut library, &chosen)?;
        Ok(Suite { project, library, chosen, heritage })
    }

    /// The names of all cases.
    pub fn names(&self) -> Vec<String> {
        self.plans().iter().flat_map(Plan::headings).map(|(name, _)| name).collect()
    }

    /// The objective that has this name, or else the only one whose name has this in it. It comes with its whole name.
    pub fn objective(&self, name: &str) -> Result<(&str, &syntax::Objective)> {
        crate::objective::named(self.checks().map(|(_, check)| check), name)
    }

    /// Runs the cases on the current thread pool.
    pub fn run(&self, options: &Options) -> Vec<TestResult> {
        let mut plans = self.plans();
        plans.retain(|plan| plan.headings().iter().any(|(name, _)| options.selects(name)));
        let subjects = self.load_subjects(&plans);
        let mut results: Vec<_> =
            plans.par_iter().flat_map_iter(|plan| self.run_plan(plan, &subjects, options)).collect();
        self.heritage.sort(&mut results, |result| (result.file, &result.name));
        results
    }

    fn home(&self, index: usize) -> Home<'_> {
        Home { world: &self.project.world, library: &self.library, index }
    }

    /// Those of the chosen files, as they are written.
    pub(crate) fn checks(&self) -> impl Iterator<Item = (Home<'_>, &Check)> {
        let homes = self.chosen.iter().map(|&index| self.home(index));
        homes.flat_map(|home| home.file().syntax.checks.iter().map(move |check| (home, check)))
    }

    fn plans(&self) -> Vec<Plan<'_>> {
        let checks = self.checks().filter(|(_, check)| !self.heritage.has_taken(check));
        let plans = checks.filter_map(|(home, check)| Some(Plan { home, check, cases: self.cases(home, check)? }));
        let mut plans: Vec<_> = plans.chain(self.heritage.tests.iter().map(|test| self.plan_inherited(test))).collect();
        let position = |file: usize| self.chosen.iter().position(|&chosen| chosen == file).unwrap_or(usize::MAX);
        plans.sort_by_cached_key(|plan| (position(plan.home.index), plan.home.index));
        plans
    }

    /// A package's test has no heirs, and is like any other.
    fn plan_inherited<'t>(&'t self, test: &'t Heirloom) -> Plan<'t> {
        let (home, check) = (self.home(test.file), &test.check);
        let own = test.heirs.is_empty().then(|| self.cases(home, check)).flatten();
        Plan { home, check, cases: own.unwrap_or(Ok(Cases::Inherited(test))) }
    }

    /// A design with no mistake has none.
    fn cases<'t>(&self, home: Home<'t>, check: &'t Check) -> Option<Result<Cases<'t>>> {
        Some(match &check.kind {
            CheckKind::Test(test) => self.cases_of_test(home, check, test),
            CheckKind::Objective(objective) => Ok(Cases::Objective(objective)),
            CheckKind::Footprint(test) => Ok(Cases::Footprint(test)),
            CheckKind::Design(design) => Err(program::check_design(self.project, check, design).err()?),
            // The heritage has taken all others, so this one is skipped.
            CheckKind::Inherited(_) => Err(Diagnostic::error(check.span, "these are tests of an unknown class")),
        })
    }

    fn cases_of_test<'t>(&self, home: Home<'t>, check: &'t Check, test: &'t Test) -> Result<Cases<'t>> {
        check_clauses(test)?;
        let config = &self.project.config;
        let is_metamodel = config.metamodel(&test.subject.name).is_some();
        let is_program = config.has_subject(&test.subject.name);
        // Where motet.toml does not settle it, the clauses tell.
        let runs = |kind: &ClauseKind| {
            !matches!(
                kind,
                ClauseKind::Given(None, _)
                    | ClauseKind::Assert(_)
                    | ClauseKind::Assume(_)
                    | ClauseKind::Scope(_)
                    | ClauseKind::Seed(_)
            )
        };
        let has_example = test.invalid.is_some() || !test.body.objects.elements.is_empty();
        let is_of_program = match (is_metamodel, is_program) {
            (true, true) => !has_example,
            (false, false) => test.body.clauses.iter().any(|clause| runs(&clause.kind)),
            _ => is_program,
        };
        Ok(match is_of_program {
            true => Cases::OfProgram(test, program::cases(home, check, test)?),
            false => Cases::OfMetamodel(test, Examples::new(home, test, check.span)?.into()),
        })
    }

    fn load_subjects(&self, plans: &[Plan]) -> Subjects {
        let (project, config) = (self.project, &self.project.config);
        let names = |of_programs: bool| {
            let planned =
                plans.iter().filter(|plan| plan.check.modifier != Some(Modifier::Skip)).flat_map(|plan| &plan.cases);
            let planned = planned.filter(|cases| !matches!(cases, Cases::Inherited(_)));
            let of_kind = planned.filter(|cases| matches!(cases, Cases::OfMetamodel(..)) != of_programs);
            let mut names: Vec<_> = of_kind.map(|cases| cases.subject().name).collect();
            names.sort();
            names.dedup();
            names.into_par_iter()
        };
        let metamodel = |name: Name| match project.metamodel(&name.as_str().into()) {
            Ok(domain) => Ok((domain.setting_of(0), domain)),
            Err(error) if error.span.is_none() && config.metamodel(&name).is_none() => {
                let known =
                    config.subject_names().chain(config.metamodels.iter().map(|known| known.name.text.as_str()));
                Err(error
                    .with_help("name it under `[metamodels]` or `[programs]` in motet.toml")
                    .suggesting(&name, known))
            }
            Err(error) => Err(error),
        };
        let (metamodels, programs) = rayon::join(
            || names(false).map(|name| (name, metamodel(name))).collect(),
            || names(true).map(|name| (name, project.subject(&name.as_str().into()))).collect(),
        );
        Subjects { metamodels, programs }
    }

    fn run_plan(&self, plan: &Plan, subjects: &Subjects, options: &Options) -> Vec<TestResult> {
        let modifier = plan.check.modifier;
        let is_failing = modifier == Some(Modifier::Failing);
        // Whether a `failing` test fails depends on all its cases.
        let mut headings: Vec<_> = plan.headings().into_iter().enumerate().collect();
        headings.retain(|(_, (name, _))| is_failing || options.selects(name));
        // A test that cannot be split into cases may have any suite.
        let is_picked = |index: usize| plan.cases.is_err() || plan.cell(index).is_picked(options);
        if !headings.iter().any(|(index, _)| is_picked(*index)) {
            return Vec::new();
        }
        headings.retain(|(index, _)| is_failing || is_picked(*index));
        let options = &Options { updates_snapshots: options.updates_snapshots && !is_failing, ..options.clone() };
        let compiled = match modifier {
            Some(Modifier::Skip) => None,
            _ => Some(self.compile(plan, subjects, options)),
        };
        let run = |(index, (name, span))| {
            let start = Instant::now();
            let (verdict, findings) =
                match compiled.as_ref().map(|test| test.as_ref().map_err(Diagnostic::clone)?(index)) {
                    None => (Verdict::Skipped, Findings::default()),
                    Some(Err(refusal)) => (Verdict::Refused, Findings::failed(vec![refusal.or_at(span)])),
                    Some(Ok(findings)) if findings.is_unjudged() => (Verdict::Skipped, findings),
                    Some(Ok(findings)) if findings.failures.is_empty() => (Verdict::Passed, findings),
                    Some(Ok(findings)) => (Verdict::Failed, Findings { remarks: Vec::new(), update: None, ..findings }),
                };
            let Findings { failures, warnings, remarks, printed, update, counterexample, record, inputs } = findings;
            let Cell { level, criterion } = plan.cell(index);
            let diagnostics = [failures, warnings].concat();
            TestResult {
                name,
                file: plan.check.span.file,
                span,
                verdict,
                level,
                criterion,
                inputs,
                remarks,
                diagnostics,
                printed,
                update,
                counterexample,
                record,
                duration: start.elapsed(),
            }
        };
        let groups =
            headings.par_chunk_by(|a, b| plan.case(a.0).zip(plan.case(b.0)).is_some_and(|(a, b)| b.follows(a)));
        let mut results: Vec<_> = groups.flat_map_iter(|group| group.iter().cloned().map(run)).collect();
        if is_failing {
            invert(&mut results, plan.check);
            results.retain(|result| options.selects(&result.name) && result.cell().is_picked(options));
        }
        results
    }

    /// What runs a plan's cases, by their index.
    fn compile<'t>(&'t self, plan: &'t Plan, subjects: &'t Subjects, options: &'t Options) -> Result<RunCase<'t>> {
        let cases = plan.cases.as_ref().map_err(Diagnostic::clone)?;
        let unloaded = |error: &Diagnostic| error.clone().or_at(cases.subject().span);
        let subject = || subjects.programs[&cases.subject().name].as_ref().map_err(unloaded);
        Ok(match cases {
            Cases::OfMetamodel(test, examples) => {
                let (setting, domain) = subjects.metamodels[&test.subject.name].as_ref().map_err(unloaded)?;
                let test = examples.compile(Stage { project: self.project, domain, setting })?;
                Box::new(move |index| test.run(&examples.cases[index], options))
            }
            Cases::OfProgram(test, cases) => {
                let test = ProgramTest::new(self.project, subject()?, plan.home, test)?;
                Box::new(move |index| test.run(&cases[index], options))
            }
            Cases::Footprint(test) => {
                let footprint = program::Footprint::new(self.project, subject()?, plan.home, test)?;
                Box::new(move |_| footprint.run(options))
            }
            Cases::Inherited(test) => Box::new(move |index| {
                self.heritage.run((self.project, plan.home), test, &test.heirs[index], Some(options))
            }),
            Cases::Objective(syntax) => {
                let objective = Objective::new(self.project, subject()?, syntax, &mut Vec::new())?;
                Box::new(move |_| objective.judge(syntax.is_impossible, plan.check.span, &options.search))
            }
        })
    }
}

/// Refuses the clauses of other kinds of test.
fn check_clauses(test: &Test) -> Result<()> {
    test.body.clauses.iter().try_for_each(|clause| {
        let place = match clause.kind {
            ClauseKind::For(_) | ClauseKind::When(_) | ClauseKind::AllowErrors => "a `footprint`",
            ClauseKind::Super => "a `redefine test`",
            _ => return Ok(()),
        };
        Err(Diagnostic::error(clause.head, format!("this clause belongs in {place}")))
    })
}

type RunCase<'a> = Box<dyn Fn(usize) -> Result<Findings> + Sync + 'a>;

impl Plan<'_> {
    fn case(&self, index: usize) -> Option<&program::Case> {
        if let Ok(Cases::OfProgram(_, cases)) = &self.cases { cases.get(index) } else { None }
    }

    fn cell(&self, index: usize) -> Cell {
        self.case(index).map(|case| case.cell).unwrap_or_default()
    }

    /// The name and the place of each case. A test that cannot be split into cases counts as one.
    fn headings(&self) -> Vec<(String, Span)> {
        let Check { name, span, .. } = self.check;
        let named =
            |title: &str| if title.is_empty() { name.text.to_string() } else { format!("{} / {title}", name.text) };
        match &self.cases {
            Err(_) | Ok(Cases::Objective(_) | Cases::Footprint(_)) => vec![(named(""), *span)],
            Ok(Cases::Inherited(test)) => test.heirs.iter().map(|heir| (heir.name.clone(), *span)).collect(),
            Ok(Cases::OfMetamodel(_, examples)) => {
                examples.cases.iter().map(|case| (named(&case.example.title), case.example.span)).collect()
            }
            Ok(Cases::OfProgram(_, cases)) => cases.iter().map(|case| (named(&case.title()), *span)).collect(),
        }
    }
}

/// Makes a `failing` test pass while any of its cases fails. One that cannot be run stays refused.
fn invert(results: &mut [TestResult], check: &Check) {
    let all_pass = results.iter().all(|result| result.verdict == Verdict::Passed);
    for result in results {
        if all_pass {
            let failure = Diagnostic::error(check.span, "this test passes, but is marked `failing`");
            (result.verdict, result.remarks) = (Verdict::Failed, Vec::new());
            result.diagnostics.insert(0, failure.with_help("take `failing` away"));
        } else if result.verdict == Verdict::Failed {
            let messages = result
                .diagnostics
                .drain(..)
                .flat_map(|failure| [vec![failure.message.clone()], failure.notes.clone()].concat());
            result.remarks = std::iter::once("still failing".into()).chain(messages).collect();
            result.verdict = Verdict::Passed;
        }
    }
}
