//! Sorting the mutants that the tests miss: each differs from the original on some input, is the same, or is undecided.

mod metamodel;
mod program;

use std::sync::atomic::{AtomicUsize, Ordering};

use motet_model::Store;
use motet_search::{Options, Space};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::target::Target;
use crate::{NewTest, Outcome, Plan, Progress, Tests, Version};

/// The survivors that are searched for at once. Their witnesses are then tried on the later ones.
const WAVE: usize = 16;

pub(crate) struct Survivor<'a> {
    /// Its place in the report.
    pub index: usize,
    pub target: &'a Target<'a>,
    pub version: Box<dyn Version + 'a>,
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
        let mut subjects = survivor.target.subjects.iter().take_while(|_| !is_over());
        subjects.find_map(|subject| comparers[subject].among_shared(&*survivor.version)).map(counted)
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
    let mut so_far = None;
    for subject in &survivor.target.subjects {
        match comparers[subject].search(&*survivor.version) {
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
    while let Some(chosen) = open.pop() {
        let Outcome::Survived(witness) = &mut outcomes[chosen] else { continue };
        let comparer = &comparers[&witness.subject];
        let input = comparer.test_input(&witness.input, &*survivors[chosen].version);
        let is_killed = |&other: &usize| {
            let Survivor { target, version, .. } = &survivors[other];
            target.subjects.contains(&witness.subject) && comparer.kills(&witness.space, &input, &**version)
        };
        let killed: Vec<_>;
        (killed, open) = open.into_par_iter().partition(is_killed);
        let mut kills: Vec<_> = killed.into_iter().chain([chosen]).map(|it| survivors[it].index).collect();
        kills.sort();
        witness.test = Some(NewTest { input, kills });
    }
}
