//! One file that is mutated: whether a mutant of it compiles, which tests reach it, and what they say.

use std::sync::Arc;

use motet_base::{Result, Severity, Source, Span};
use motet_engine::Capture;
use motet_epsilon::Language;
use motet_ir::{Model, Unit};
use motet_search::check::statics;
use motet_search::{Subject, violations};

use crate::{Case, Kill, Mutant, Outcome, Tests, Version};

/// The cases that are run first. Each later batch is so many times larger, and loads the mutant again.
const FIRST_BATCH: usize = 4;

pub(crate) struct Target<'a> {
    tests: &'a dyn Tests,
    pub source: Arc<Source>,
    bytes: Vec<u8>,
    /// The mutated subjects that it is a file of, and each as it is. There is at least one.
    pub subjects: Vec<usize>,
    pub originals: Vec<Box<dyn Subject + 'a>>,
    /// How many faults of the first can be seen without running it.
    faults: usize,
    /// The cases whose subjects use the file, the slow ones last.
    cases: Vec<usize>,
    /// The expressions in it that have others inside. There are none in a metamodel's files.
    extents: Vec<Span>,
}

impl<'a> Target<'a> {
    /// The files of the first few subjects.
    pub fn all(tests: &'a dyn Tests, subjects: usize) -> Result<Vec<Self>> {
        let (world, files, mut targets) = (tests.original().world(), &tests.files()[..subjects], Vec::<Self>::new());
        let is_same = |a: &Source, b: &Source| world.files.identity(&a.path) == world.files.identity(&b.path);
        let mut owners: Vec<_> = (0..subjects).filter_map(|it| Some((it, tests.original().subject(it)?))).collect();
        // A change that makes no difference to a program makes none to a chain.
        owners.sort_by_key(|(_, subject)| subject.as_chain().is_some());
        for (index, subject) in &owners {
            for source in &files[*index].own {
                let original = tests.original().subject(*index);
                match targets.iter_mut().find(|known| is_same(&known.source, source)) {
                    Some(known) if subject.as_chain().is_some() && known.originals[0].as_chain().is_none() => {}
                    Some(known) => {
                        known.subjects.push(*index);
                        known.originals.extend(original);
                    }
                    None => targets.extend(original.map(|it| Self::new(tests, source, *index, it)).transpose()?),
                }
            }
        }
        Ok(targets)
    }

    fn new(tests: &'a dyn Tests, source: &Arc<Source>, index: usize, subject: Box<dyn Subject + 'a>) -> Result<Self> {
        let (world, all) = (tests.original().world(), tests.cases());
        let uses: Vec<_> = tests.files().iter().map(|files| files.uses(world, &source.path)).collect();
        let mut cases: Vec<_> = (0..all.len()).filter(|&case| uses[all[case].subject]).collect();
        cases.sort_by_key(|&case| all[case].is_searched);
        let mut extents = Vec::new();
        for function in subject.units().into_iter().flat_map(Unit::all_functions) {
            extents.push(function.span);
            function.body.walk(&mut |expr| extents.extend((!expr.children().is_empty()).then_some(expr.span)));
        }
        extents.retain(|extent| extent.file == source.id);
        let (bytes, faults) = (world.read_bytes(&source.path)?, faults(&*subject));
        let (source, subjects, originals) = (source.clone(), vec![index], vec![subject]);
        Ok(Target { tests, source, bytes, subjects, originals, faults, cases, extents })
    }

    pub fn load(&self, mutant: &Mutant) -> Option<Box<dyn Version + 'a>> {
        self.tests.load(&self.source.path, mutant.bytes(&self.bytes), &self.subjects)
    }

    /// Loads a mutant, unless it has a fault that shows without a run.
    pub fn compile(&self, mutant: &Mutant) -> Option<Box<dyn Version + 'a>> {
        let (path, version) = (&self.source.path, self.load(mutant)?);
        // A template that another runs is not read before then.
        if Language::of(path) == Some(Language::Egl) {
            motet_epsilon::parse(version.world(), path).ok()?;
        }
        let is_checked = mutant.operator.is_typed || self.originals[0].steps().is_empty();
        let is_faulty = is_checked && faults(&*version.subject(self.subjects[0])?) > self.faults;
        (!is_faulty).then_some(version)
    }

    /// A run that evaluates nothing of the smallest expression around a change goes as it did.
    pub fn cases_reaching(&self, mutant: &Mutant) -> Vec<&'a Case> {
        let around = self.extents.iter().filter(|it| it.contains(mutant.span)).min_by_key(|it| it.range().len());
        let around = around.filter(|_| !mutant.operator.acts_anywhere);
        let reaches = |&&case: &&usize| around.is_none_or(|it| self.tests.reaches(case, &self.source.path, it.range()));
        self.cases.iter().filter(reaches).map(|&case| &self.tests.cases()[case]).collect()
    }
}

/// Nothing, if the cases all pass. A generator's suites all run, so that it is known which kill the mutant.
pub(crate) fn run(version: &dyn Version, cases: &[&Case]) -> Option<Outcome> {
    let (suites, others): (Vec<&Case>, Vec<_>) = cases.iter().partition(|case| case.suite.is_some());
    let mut kills = if suites.is_empty() { Vec::new() } else { version.failures(&suites) };
    let (mut rest, mut size) = (&others[..], FIRST_BATCH);
    while kills.is_empty() && !rest.is_empty() {
        let batch;
        (batch, rest) = rest.split_at(rest.iter().take(size).take_while(|case| !case.is_searched).count().max(1));
        kills.extend(version.failures(batch).into_iter().min_by_key(|kill| kill.is_timeout));
        size = size.saturating_mul(FIRST_BATCH);
    }
    let is_timeout = kills.iter().all(|kill: &Kill| kill.is_timeout);
    (!kills.is_empty()).then_some(if is_timeout { Outcome::Timeout(kills) } else { Outcome::Killed(kills) })
}

/// How many faults show without a run: a program's unknown names and wrong types, or what Ecore forbids a metamodel.
fn faults(subject: &dyn Subject) -> usize {
    let space = subject.space();
    let Some(free) = space.inputs.first().filter(|_| subject.steps().is_empty()) else {
        return statics::faults(subject).len();
    };
    let mut store = space.base.clone();
    let mut files: Vec<_> = free.metamodel.packages.iter().map(|&it| store.home(store.schema()[it].object)).collect();
    files.dedup();
    let count = |resource| {
        let model = Model { resource, ..space.models[free.model.0] };
        let found = violations(&mut store, model, &space.definitions, &[], space.limits, &mut Capture::default());
        found.iter().flatten().filter(|violation| violation.severity == Severity::Error).count()
    };
    files.into_iter().map(count).sum()
}
