//! Sorting the mutants that the tests miss: each differs from the original on some input, is the same, or is undecided.

mod metamodel;
mod program;

use std::sync::atomic::{AtomicUsize, Ordering};

use motet_model::Store;
use motet_search::{Options, Space};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::target::Target;
use crate::{Mutant, NewTest, Outcome, Plan, Progress, Tests, Version, Witness};

/// The survivors that are loaded and searched for at once. Their witnesses are then tried on the later ones.
const WAVE: usize = 16;

pub(crate) struct Survivor<'a> {
    /// Its place in the report.
    pub index: usize,
    pub target: &'a Target<'a>,
    pub mutant: &'a Mutant,
}

impl Survivor<'_> {
    /// A version is as large as the program, and survivors grow in number with it. So none is kept between its turns.
    fn version(&self) -> Option<Box<dyn Version + '_>> {
        self.target.load(self.mutant)
    }
}

/// Tells the mutants of one subject from it.
trait Comparer: Sync {
    /// A witness from the inputs that all mutants are tried on.
    fn among_shared(&self, mutant: &dyn Version) -> Option<Outcome>;

    /// For a mutant that those do not tell from the original.
    fn search(&self, mutant: &dyn Version) -> Outcome;

    /// Keeps an input to try on later mutants, before any search.
    fn learn(&mut self, input: &Store);

    /// Whether a test that records what the original does on an input of a space kills a mutant.
    fn kills(&self, space: &Space, input: &Store, mutant: &dyn Version) -> bool;

    /// The input of a test that kills a mutant, given its witness.
    fn test_input(&self, witness: &Store, _: &dyn Version) -> Store {
        witness.clone()
    }
}

type Comparers<'a> = FxHashMap<usize, Box<dyn Comparer + 'a>>;

/// Gives each survivor's index with its outcome.
pub(crate) fn sort(tests: &dyn Tests, survivors: &[Survivor], plan: &Plan) -> Vec<(usize, Outcome)> {
    let (options, mut comparers) = (Options { progress: None, ..plan.search.clone() }, Comparers::default());
    for Survivor { target, .. } in survivors {
        for (&index, subject) in target.subjects.iter().zip(&target.originals) {
            comparers.entry(index).or_insert_with(|| match subject.steps().is_empty() {
                true => Box::new(metamodel::Metamodel::new(index, tests.original(), subject.space(), &options)),
                false => Box::new(program::Program::new(index, &**subject, plan, &options)),
            });
        }
    }
    let (done, is_over) = (AtomicUsize::new(0), || options.stop().is_some());
    let counted = |outcome| {
        (plan.progress)(Progress::Sorting(done.fetch_add(1, Ordering::Relaxed), survivors.len()));
        outcome
    };
    // All get their cheap turn first, so that a hard one cannot use up the others' budget.
    let glance = |survivor: &Survivor| {
        let version = (!is_over()).then(|| survivor.version())??;
        let mut subjects = survivor.target.subjects.iter().take_while(|_| !is_over());
        subjects.find_map(|subject| comparers[subject].among_shared(&*version)).map(counted)
    };
    let mut outcomes: Vec<_> = survivors.par_iter().with_max_len(1).map(glance).collect();
    let open: Vec<_> = (0..survivors.len()).filter(|&it| outcomes[it].is_none()).collect();
    for wave in open.chunks(WAVE) {
        let sort = |&it: &usize| (!is_over()).then(|| counted(outcome(&comparers, &survivors[it])));
        let sorted: Vec<_> = wave.par_iter().with_max_len(1).map(sort).collect();
        for witness in sorted.iter().flatten().filter_map(Outcome::witness) {
            comparers.get_mut(&witness.subject).into_iter().for_each(|comparer| comparer.learn(&witness.input));
        }
        wave.iter().zip(sorted).for_each(|(&it, outcome)| outcomes[it] = outcome);
    }
    let unsorted = || Outcome::Undecided("the search was stopped before its turn".into());
    let mut outcomes: Vec<_> = outcomes.into_iter().map(|outcome| outcome.unwrap_or_else(unsorted)).collect();
    choose_tests(&comparers, survivors, &mut outcomes);
    survivors.iter().map(|survivor| survivor.index).zip(outcomes).collect()
}

/// A mutant of a shared file is the same only if it is so for every subject.
fn outcome(comparers: &Comparers, survivor: &Survivor) -> Outcome {
    let Some(version) = survivor.version() else { return Outcome::Undecided("it cannot be loaded".into()) };
    let mut so_far = None;
    for subject in &survivor.target.subjects {
        match comparers[subject].search(&*version) {
            found @ Outcome::Survived(_) => return found,
            _ if matches!(so_far, Some(Outcome::Undecided(_))) => {}
            other => so_far = Some(other),
        }
    }
    so_far.unwrap_or_else(|| Outcome::Undecided("it is part of no subject".into()))
}

/// Picks few witnesses that kill all survivors together. The larger ones are the likelier to kill several.
fn choose_tests(comparers: &Comparers, survivors: &[Survivor], outcomes: &mut [Outcome]) {
    let mut open: Vec<_> = (0..outcomes.len()).filter(|&it| outcomes[it].witness().is_some()).collect();
    open.sort_by_key(|&it| outcomes[it].witness().map(|witness| witness.space.objects(&witness.input).count()));
    open.reverse();
    // Each test with the survivor whose witness it is made of.
    let mut tests: Vec<(usize, NewTest)> = Vec::new();
    let first_killer = |tests: &[(usize, NewTest)], survivor: usize, version: &dyn Version| {
        tests.iter().position(|(owner, test)| {
            outcomes[*owner].witness().is_some_and(|Witness { subject, space, .. }| {
                survivors[survivor].target.subjects.contains(subject)
                    && comparers[subject].kills(space, &test.input, version)
            })
        })
    };
    for wave in open.chunks(WAVE) {
        let try_earlier = |&it: &usize| {
            let version = survivors[it].version()?;
            Some((it, first_killer(&tests, it, &*version), version))
        };
        let tried: Vec<_> = wave.par_iter().with_max_len(1).filter_map(try_earlier).collect();
        let earlier = tests.len();
        for (it, killer, version) in tried {
            let index = survivors[it].index;
            if let Some(killer) = killer.or_else(|| Some(earlier + first_killer(&tests[earlier..], it, &*version)?)) {
                tests[killer].1.kills.push(index);
            } else if let Some(witness) = outcomes[it].witness() {
                let input = comparers[&witness.subject].test_input(&witness.input, &*version);
                tests.push((it, NewTest { input, kills: vec![index] }));
            }
        }
    }
    for (owner, mut test) in tests {
        test.kills.sort();
        if let Outcome::Survived(witness) = &mut outcomes[owner] {
            witness.test = Some(test);
        }
    }
}
