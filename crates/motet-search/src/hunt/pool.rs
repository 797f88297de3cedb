//! The inputs worth mutating: for each thing that a run has shown, the smallest input that showed it.

use std::hash::BuildHasher;
use std::sync::{Arc, OnceLock};

use indexmap::IndexMap;
use motet_ir::Fault;
use motet_model::{FeatureKind, Store};
use rand::Rng;
use rustc_hash::FxBuildHasher;

use crate::sample::{Comparisons, Pair, Random};
use crate::{Hunt, Placement, Sampler, Subject, Trial};

/// The hash of something that a run showed.
pub(crate) type Signal = u64;

pub(crate) fn signal(what: impl std::hash::Hash) -> Signal {
    FxBuildHasher.hash_one(what)
}

/// The points that a run reached, each as once or several times, and where it failed.
pub(super) fn behaviour(trial: &Trial) -> Vec<Signal> {
    let failure = trial.run.outcome.as_ref().err();
    let points = trial.coverage.counts().map(|(point, times)| signal((point, times > 1)));
    // A helper that fails for a later caller shows that the run got further.
    let callers = |fault: &Fault| {
        [fault.diagnostic.stack.first(), fault.diagnostic.stack.last()].map(|frame| frame.map(|frame| frame.span))
    };
    points.chain([signal(failure.map(|fault| (fault.diagnostic.span, callers(fault))))]).collect()
}

/// Which classes an input has in the references that the code reads, and which slots it leaves empty. Types decide much
/// that no branch shows, and for a black box they are all there is to go by.
pub(super) fn structure(sampler: &Sampler, input: &Store) -> Vec<Signal> {
    let mut signals = Vec::new();
    for object in sampler.space.objects(input) {
        let class = input.class_of(object);
        signals.push(signal(class));
        for &feature in input.class(object).features.iter().filter(|&&feature| sampler.is_read(feature)) {
            let values = input.stored(object, feature);
            signals.push(signal((class, feature, values.len().min(2))));
            if input.schema()[feature].kind != FeatureKind::Container {
                signals.extend(values.objects().map(|target| signal((feature, input.class_of(target)))));
            }
        }
    }
    signals
}

pub(super) struct Parent {
    pub input: Store,
    pub placement: Placement,
    compared: OnceLock<Vec<Pair>>,
}

impl Parent {
    pub fn new(input: Store, placement: Placement) -> Self {
        Parent { input, placement, compared: OnceLock::new() }
    }

    /// What a run on the input compares. Watching that is slow, so it waits until the input is mutated.
    pub fn compared(&self, subject: &dyn Subject) -> &[Pair] {
        self.compared.get_or_init(|| Comparisons::of(subject, &self.input))
    }
}

/// Lower is better: a run that went on to the end, and then a small input.
pub(super) type Rank = (bool, usize);

struct Champion {
    parent: Arc<Parent>,
    rank: Rank,
    /// How often its signal was seen, and it was mutated.
    wear: u64,
}

/// Rooted and loose inputs do not compete, since a loose one is nearly always the smaller.
#[derive(Default)]
pub(super) struct Pool(IndexMap<(Signal, Placement), Champion, FxBuildHasher>);

impl<G> Hunt<'_, G> {
    /// Small inputs that between them show every behaviour and structure that was seen.
    pub fn telling_inputs(&self) -> Vec<&Store> {
        let champions = self.by_behaviour.0.values().chain(self.by_structure.0.values());
        let inputs: IndexMap<_, _> = champions.map(|it| (Arc::as_ptr(&it.parent), &it.parent.input)).collect();
        inputs.into_values().collect()
    }
}

impl Pool {
    /// Takes note of a run, and asks for its input if that is to be kept. Whether any signal was new.
    pub fn note(
        &mut self,
        signals: &[Signal],
        placement: Placement,
        rank: Rank,
        parent: &mut dyn FnMut() -> Arc<Parent>,
    ) -> bool {
        let known = self.0.len();
        for &signal in signals {
            let champion =
                self.0.entry((signal, placement)).or_insert_with(|| Champion { parent: parent(), rank, wear: 0 });
            champion.wear += 1;
            if rank < champion.rank {
                (champion.parent, champion.rank) = (parent(), rank);
            }
        }
        self.0.len() > known
    }

    /// An input to mutate, mostly one that shows something rare.
    pub fn choose(&mut self, random: &mut Random) -> Option<Arc<Parent>> {
        let contest = (0..self.0.len().min(4)).map(|_| random.random_range(0..self.0.len()));
        let winner = contest.min_by_key(|&index| self.0[index].wear)?;
        let champion = &mut self.0[winner];
        champion.wear += 2;
        Some(champion.parent.clone())
    }
}
