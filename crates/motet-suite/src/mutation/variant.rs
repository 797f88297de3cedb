//! One version of a project: the original, or a mutant's.

use std::path::Path;
use std::sync::Arc;

use motet_base::{Diagnostic, Limit, Name, Result, World};
use motet_mutate::{Acceptance, Case, Kill, Version};
use motet_notation::quote_name;
use motet_project::{Project, Searchable, Subject};
use motet_search::Space;
use rustc_hash::FxHashSet;

use super::{Mutable, Setup, suite_of};
use crate::{Options, Suite, TestResult, Verdict};

pub(super) struct Variant {
    pub project: Arc<Project>,
    /// The subjects that were asked for, each with its index.
    pub loaded: Vec<(usize, Loaded)>,
    pub setup: Arc<Setup>,
}

/// A subject with the space of its inputs. A metamodel has only that.
pub(super) struct Loaded {
    pub program: Option<Subject>,
    pub space: Space,
}

fn load_program(project: &Project, subject: &Mutable) -> Result<Option<Subject>> {
    match subject {
        Mutable::Program(spec) => Subject::of_program(project, spec).map(Some),
        Mutable::Named(name) => project.subject(&name.as_str().into()).map(Some),
        Mutable::Metamodel(_) => Ok(None),
    }
}

impl Loaded {
    pub fn new(project: &Project, subject: &Mutable, warnings: &mut Vec<Diagnostic>) -> Result<Self> {
        let program = load_program(project, subject)?;
        let path = if let Mutable::Metamodel(path) = subject { Some(path.as_path()) } else { None };
        let space = match &program {
            Some(program) => Searchable::new(project, program, warnings)?.space,
            None => project.chosen_metamodel(path)?.space(0, project.world.limits),
        };
        Ok(Loaded { program, space })
    }

    /// The same subject in a mutant's project. A program that no longer has the same models is none.
    pub fn again(&self, project: &Project, subject: &Mutable) -> Option<Self> {
        let Some(own) = &self.program else { return Self::new(project, subject, &mut Vec::new()).ok() };
        let program = load_program(project, subject).ok()??;
        let fits = program.all_models == own.all_models && Arc::ptr_eq(&program.domain.schema, &own.domain.schema);
        fits.then(|| Loaded { program: Some(program), space: self.space.clone() })
    }

    /// Its name in a test, and whether it is a metamodel.
    pub fn key(&self) -> (Name, bool) {
        match &self.program {
            Some(program) => (Name::new(&program.name.text), false),
            None => (self.space.models[0].name, true),
        }
    }

    pub fn searchable(&self) -> Box<dyn motet_search::Subject + '_> {
        match &self.program {
            Some(subject) => Box::new(Searchable { subject, space: self.space.clone() }),
            None => Box::new(self.space.clone()),
        }
    }
}

impl Variant {
    pub fn get(&self, index: usize) -> Option<&Loaded> {
        self.loaded.iter().find(|loaded| loaded.0 == index).map(|loaded| &loaded.1)
    }

    /// Runs the tests of a file that has this text, in memory.
    pub fn try_tests(&self, path: &Path, text: &str, options: &Options) -> Vec<TestResult> {
        let project = self.project.with_file(path, text.into(), self.project.world.limits);
        Suite::load(&project, &[path.to_owned()]).map(|suite| suite.run(options)).unwrap_or_default()
    }
}

impl Version for Variant {
    fn world(&self) -> &Arc<World> {
        &self.project.world
    }

    fn subject(&self, index: usize) -> Option<Box<dyn motet_search::Subject + '_>> {
        self.get(index).map(Loaded::searchable)
    }

    fn acceptance(&self, metamodel: usize, objects: &str) -> Acceptance {
        let name = self.get(metamodel).map(|loaded| quote_name(&loaded.key().0)).unwrap_or_default();
        let passed = |claim: &str| {
            let text = format!("test \"\" of {name} {claim} {{\n{objects}}}\n");
            let result = self.try_tests(&self.project.root.join("example.motet"), &text, &Options::default()).pop()?;
            (result.verdict == Verdict::Passed).then_some(result.remarks)
        };
        if passed("").is_some() {
            return Acceptance::Valid;
        }
        // An unknown name fails a test that does not expect one.
        let remarks = passed("invalid").or_else(|| passed("invalid because unknown"));
        let reasons = remarks.as_ref().and_then(|remarks| remarks.first()?.strip_prefix("rejected because "));
        reasons.map_or(Acceptance::Fails, |reasons| Acceptance::Invalid(reasons.into()))
    }

    fn failures(&self, cases: &[&Case]) -> Vec<Kill> {
        // Inherited tests are refused as a whole when a class loses a supertype that they rely on.
        let Ok(suite) = Suite::load(&self.project, &self.setup.test_files) else {
            let kill = |case: &&Case| Kill { test: case.name.clone(), suite: case.suite, is_timeout: false };
            return cases.iter().map(kill).collect();
        };
        let wanted: FxHashSet<_> = cases.iter().map(|case| case.name.as_str()).collect();
        // A mutant of a metamodel may have cases of its own, as for a class that becomes concrete.
        let chooses = |name: &str| wanted.contains(name) || !self.setup.names.contains(name);
        let limits = [Limit::Steps, Limit::CallDepth, Limit::ValueSize, Limit::CollectionSize, Limit::Objects];
        let is_limit = |cause: &Diagnostic| cause.limit.is_some_and(|limit| limits.contains(&limit));
        let kill = |result: TestResult| Kill {
            suite: suite_of(&result),
            is_timeout: result.diagnostics.first().is_some_and(is_limit),
            test: result.name,
        };
        let results = suite.run(&Options { chooses: Some(&chooses), ..self.setup.options() });
        results.into_iter().filter(|it| matches!(it.verdict, Verdict::Failed | Verdict::Refused)).map(kill).collect()
    }
}
