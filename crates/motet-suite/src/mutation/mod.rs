//! A project's tests as mutation needs them: run once as they are, and then on each mutant.

mod save;
mod variant;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use motet_base::{Diagnostic, Limits, Name, Result};
use motet_mutate::{Case, SubjectFiles, Tests, Version};
use motet_project::Project;
use motet_project::config::ProgramSpec;
use rustc_hash::FxHashSet;

use self::variant::{Loaded, Variant};
use crate::syntax::Level;
use crate::{Criterion, KeptInputs, Listed, Options, Reach, Recording, Suite, TestResult, Verdict};

/// A mutant's run may take so many times the steps of the baseline's longest, and so many more.
const STEP_FACTOR: u64 = 10;
const SPARE_STEPS: u64 = 200_000;

/// What can be mutated.
#[derive(Clone)]
pub enum Mutable {
    Program(Box<ProgramSpec>),
    /// A program or a chain of `motet.toml`.
    Named(String),
    /// By its file or its name.
    Metamodel(PathBuf),
}

/// Why there is no baseline.
pub enum NoBaseline {
    Refused(Vec<Diagnostic>),
    /// The cases that do not pass.
    Failed(Vec<TestResult>),
}

impl From<Diagnostic> for NoBaseline {
    fn from(refusal: Diagnostic) -> Self {
        NoBaseline::Refused(vec![refusal])
    }
}

/// The tests that use the files of some subjects, once they have all passed.
pub struct Baseline {
    original: Variant,
    /// Those that are mutated. Other subjects with tests follow them in `files`.
    mutated: Vec<Mutable>,
    files: Vec<SubjectFiles>,
    cases: Vec<Case>,
    reaches: Vec<Reach>,
    /// For the runs of mutated programs.
    limits: Limits,
    pub warnings: Vec<Diagnostic>,
}

/// What running tests takes, in any version of the project.
struct Setup {
    test_files: Vec<PathBuf>,
    /// The names of all the original's cases.
    names: FxHashSet<String>,
    search: motet_search::Options,
    /// Mutants face the inputs that `given covering` got for the original.
    kept: KeptInputs,
}

impl Setup {
    fn options(&self) -> Options<'_> {
        Options { search: self.search.clone(), kept: Some(&self.kept), ..Options::default() }
    }
}

/// The level and the criterion of a case that has both.
fn suite_of(result: &TestResult) -> Option<[&'static str; 2]> {
    Some([result.level.map(Level::name)?, result.criterion.map(Criterion::name)?])
}

impl Baseline {
    /// Without `subjects`, all that has tests is mutated.
    pub fn run(
        project: Arc<Project>,
        subjects: Vec<Mutable>,
        search: &motet_search::Options,
    ) -> Result<Baseline, NoBaseline> {
        let (world, test_files) = (&project.world, project.test_files(&project.root)?);
        let suite = Suite::load(&project, &test_files).map_err(NoBaseline::Refused)?;
        let listed = suite.list();
        let key = |name: Name| (name, !project.config.has_subject(&name));
        let mut tested = Vec::new();
        for subject in listed.iter().filter(|case| !case.is_skipped).filter_map(|case| case.subject).map(key) {
            tested.extend((!tested.contains(&subject)).then_some(subject));
        }
        let mutable = |&(name, is_metamodel): &(Name, bool)| match is_metamodel {
            true => Mutable::Metamodel(name.as_str().into()),
            false => Mutable::Named(name.to_string()),
        };
        let names = listed.iter().map(|case| case.name.clone()).collect();
        let search = motet_search::Options { progress: None, ..search.clone() };
        let setup = Arc::new(Setup { test_files: test_files.clone(), names, search, kept: KeptInputs::default() });

        let (mut warnings, mut loaded, mut mutated) = (Vec::new(), Vec::<Loaded>::new(), Vec::new());
        let is_chosen = !subjects.is_empty();
        for subject in if is_chosen { subjects } else { tested.iter().map(mutable).collect() } {
            let own = Loaded::new(&project, &subject, &mut warnings)?;
            let is_black_box = SubjectFiles::of(world, &*own.searchable()).own.is_empty();
            match (is_black_box, is_chosen) {
                (true, true) => {
                    return Err(Diagnostic::plain(format!("`{}` has no code to mutate", own.key().0)).into());
                }
                (false, _) if loaded.iter().all(|known| known.key() != own.key()) => {
                    loaded.push(own);
                    mutated.push(subject);
                }
                _ => {}
            }
        }
        if mutated.is_empty() {
            let none = Diagnostic::plain(match tested.is_empty() {
                true => "no program or metamodel here has a test",
                false => "only black boxes have tests here, and they have no code to mutate",
            });
            return Err(none.with_help("name one to mutate: `--save` then writes its first tests").into());
        }
        // What cannot be loaded has no file in common with what was.
        let others = tested.iter().filter(|&&subject| loaded.iter().all(|known| known.key() != subject));
        let others: Vec<_> =
            others.filter_map(|it| Loaded::new(&project, &mutable(it), &mut Vec::new()).ok()).collect();
        let keys: Vec<_> = loaded.iter().chain(&others).map(Loaded::key).collect();
        let files: Vec<_> = loaded.iter().chain(&others).map(|it| SubjectFiles::of(world, &*it.searchable())).collect();

        let own_files = || files[..mutated.len()].iter().flat_map(|files| &files.own);
        let is_affected: Vec<_> = files.iter().map(|it| own_files().any(|file| it.uses(world, &file.path))).collect();
        let index = |name| keys.iter().position(|&known| known == key(name));
        // A test that is too ill-formed to have a subject fails the baseline.
        let counts = |case: &&Listed| case.subject.is_none_or(|it| index(it).is_some_and(|it| is_affected[it]));
        let chosen: FxHashSet<_> = listed.iter().filter(counts).map(|case| case.name.as_str()).collect();
        let (chooses, recording) = (|name: &str| chosen.contains(name), Recording { reach: true, models: false });
        let results = suite.run(&Options { chooses: Some(&chooses), recording, ..setup.options() });
        let has_failed = |result: &TestResult| matches!(result.verdict, Verdict::Failed | Verdict::Refused);
        if results.iter().any(has_failed) {
            return Err(NoBaseline::Failed(results.into_iter().filter(has_failed).collect()));
        }

        let (mut cases, mut reaches, mut steps) = (Vec::new(), Vec::new(), 0);
        for (case, result) in listed.iter().filter(|case| chooses(&case.name)).zip(results) {
            let Some(subject) = case.subject.and_then(index).filter(|_| result.verdict == Verdict::Passed) else {
                continue;
            };
            let (suite, is_searched) = (suite_of(&result), result.record.reach.is_partial);
            cases.push(Case { name: result.name, subject, is_searched, suite });
            steps = steps.max(result.record.steps);
            reaches.push(result.record.reach);
        }
        let steps = steps.saturating_mul(STEP_FACTOR).saturating_add(SPARE_STEPS);
        let limits = Limits { steps, steps_per_object: 0, ..world.limits };
        let original = Variant { project: project.clone(), loaded: loaded.into_iter().enumerate().collect(), setup };
        Ok(Baseline { original, mutated, files, cases, reaches, limits, warnings })
    }

    pub fn project(&self) -> &Project {
        &self.original.project
    }

    /// The names of the subjects that are mutated.
    pub fn subjects(&self) -> Vec<&'static str> {
        self.original.loaded.iter().map(|(_, subject)| subject.key().0.as_str()).collect()
    }
}

impl Tests for Baseline {
    fn original(&self) -> &dyn Version {
        &self.original
    }

    fn files(&self) -> &[SubjectFiles] {
        &self.files
    }

    fn cases(&self) -> &[Case] {
        &self.cases
    }

    fn reaches(&self, case: usize, path: &Path, bytes: Range<usize>) -> bool {
        self.reaches[case].is_partial || self.reaches[case].touches(&self.project().world, path, bytes)
    }

    fn load(&self, path: &Path, bytes: Vec<u8>, subjects: &[usize]) -> Option<Box<dyn Version + '_>> {
        let original = |index: usize| &self.original.loaded[index].1;
        // The baseline does not count the steps of constraints.
        let is_metamodel = subjects.iter().any(|&index| original(index).key().1);
        let project =
            self.project().with_file(path, bytes, if is_metamodel { self.project().world.limits } else { self.limits });
        let load = |&index: &usize| Some((index, original(index).again(&project, &self.mutated[index])?));
        let loaded = subjects.iter().map(load).collect::<Option<_>>()?;
        Some(Box::new(Variant { project: Arc::new(project), loaded, setup: self.original.setup.clone() }))
    }
}
