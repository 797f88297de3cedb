//! Inputs on which a fault in a program would show in its result.
//!
//! Inputs are first mutated for new [`Sight`]s. A few models are then grown that have them all, lose the objects that
//! they do not need, and get values that differ wherever the program lets them. Only runs that succeed count, since a
//! run that stops shows nothing of what it did before.

use indexmap::IndexSet;
use motet_model::Store;
use rand::Rng;
use rand::seq::IndexedRandom;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::distinct::with_distinct_values;
use super::sights::{Sight, Sights};
use crate::find::seek::confirmed;
use crate::sample::{Comparisons, Draft, Pair, Random, Style, random};
use crate::{Options, Sampler, Subject};

/// Inputs that are made at once. Discovery ends when so many batches in a row have shown nothing new.
const BATCH: u64 = 32;
const PATIENCE: usize = 12;
/// The batches without a gain after which a model has grown enough, and the objects that it may grow to.
const GROWTH: usize = 3;
const ROOM: usize = 20;
const MOST_MODELS: usize = 40;
/// What building and watching one object counts as.
const STEPS_PER_OBJECT: u64 = 50;

/// A valid input on which the run succeeds.
#[derive(Clone)]
struct Specimen {
    input: Store,
    size: usize,
    sights: IndexSet<Sight, FxBuildHasher>,
    steps: u64,
}

struct Search<'a> {
    subject: &'a dyn Subject,
    options: &'a Options,
    sampler: Sampler<'a>,
    /// Each showed something first, and comes with what its run compared.
    specimens: Vec<(Specimen, Vec<Pair>)>,
    attempts: u64,
    steps: u64,
}

/// Each model comes with a sight that no other has. The search starts from `seeds`.
pub(super) fn telling_models(subject: &dyn Subject, seeds: &[&Store], options: &Options) -> Vec<(Store, Sight)> {
    let sampler = Sampler::new(subject.space(), &subject.units());
    let mut search = Search { subject, options, sampler, specimens: Vec::new(), attempts: 0, steps: 0 };
    search.discover(seeds);
    let mut models = search.pack();
    let own_sight = |models: &[Specimen], index: usize| {
        let others = || models.iter().enumerate().filter(move |other| other.0 != index);
        models[index].sights.iter().copied().find(|sight| others().all(|(_, other)| !other.sights.contains(sight)))
    };
    for index in (0..models.len()).rev() {
        if own_sight(&models, index).is_none() {
            models.remove(index);
        }
    }
    (0..models.len()).filter_map(|index| Some((models[index].input.clone(), own_sight(&models, index)?))).collect()
}

impl Search<'_> {
    fn watch(&self, input: Store) -> Option<Specimen> {
        let (space, mut sights) = (self.subject.space(), Sights::default());
        let mut store = space.with_profiles(input.clone());
        let run = self.subject.run(&mut store, &mut space.models.clone(), space.limits_for(&input), &mut sights);
        let size = space.objects(&input).count();
        let steps = run.steps + STEPS_PER_OBJECT * store.objects().len() as u64;
        run.outcome.ok().map(|()| Specimen { input, size, sights: sights.seen, steps })
    }

    /// Whether it may go on, with a share of the budget.
    fn has_time(&self, share: u64) -> bool {
        self.options.stop().is_none()
            && self.steps < self.options.steps / share
            && self.attempts < self.options.runs / share
    }

    /// Makes a batch of inputs, and gives those that run to the end.
    fn batch(&mut self, make: impl Fn(&Self, Random) -> Option<Store> + Sync) -> Vec<Specimen> {
        let numbers = self.attempts..self.attempts + BATCH;
        let specimen = |number| self.watch(self.sampler.compact(make(self, random(self.options.seed, number))?));
        let found: Vec<_> = numbers.into_par_iter().filter_map(specimen).collect();
        self.attempts += BATCH;
        self.steps += found.iter().map(|specimen| specimen.steps).sum::<u64>();
        found
    }

    fn discover(&mut self, seeds: &[&Store]) {
        let (mut seen, mut idle) = (FxHashSet::default(), 0);
        let mut found: Vec<_> = seeds.iter().filter_map(|&seed| self.watch(seed.clone())).collect();
        loop {
            found.sort_by_key(|specimen| specimen.size);
            idle += 1;
            for specimen in found {
                if specimen.sights.iter().filter(|&&sight| seen.insert(sight)).count() > 0 {
                    let compared = Comparisons::of(self.subject, &specimen.input);
                    self.specimens.push((specimen, compared));
                    idle = 0;
                }
            }
            if idle >= PATIENCE || !self.has_time(4) {
                return;
            }
            found = self.batch(|search, mut random| {
                let placement = search.options.placement;
                let [parent, donor] = [(); 2].map(|()| search.specimens.choose(&mut random));
                match parent.zip(donor).filter(|(parent, _)| parent.0.size < 2 * ROOM && random.random_bool(0.85)) {
                    Some(((parent, compared), (donor, _))) => {
                        search.sampler.mutate(&parent.input, compared, &donor.input, placement, random)
                    }
                    None => search.sampler.fresh(random.random_range(1..ROOM), placement, random),
                }
            });
        }
    }

    /// Models that together have the sights of all specimens, and any that turn up on the way.
    fn pack(&mut self) -> Vec<Specimen> {
        let (mut models, mut shown) = (Vec::new(), FxHashSet::default());
        while models.len() < MOST_MODELS && self.options.stop().is_none() {
            let gain = |specimen: &Specimen| specimen.sights.iter().filter(|sight| !shown.contains(*sight)).count();
            self.specimens.retain(|(specimen, _)| gain(specimen) > 0);
            let best = (0..self.specimens.len()).rev().max_by_key(|&index| gain(&self.specimens[index].0));
            let Some((start, _)) = best.map(|best| self.specimens[best].clone()) else { break };
            let grown = self.grown(start, &gain);
            let owed: Vec<_> = grown.sights.iter().copied().filter(|sight| !shown.contains(sight)).collect();
            let lean = self.lean(grown, &owed);
            let keeps = |input: &Store| self.showing(input.clone(), &owed).is_some();
            let model = with_distinct_values(&self.sampler, &lean.input, self.options, &keeps);
            let model = confirmed(self.subject.space(), &model, self.options).and_then(|it| self.watch(it));
            shown.extend(owed.iter().chain(model.iter().flat_map(|model| &model.sights)).copied());
            models.extend(model);
        }
        models
    }

    /// Adds parts of the other specimens, as long as that gains sights.
    fn grown(&mut self, mut best: Specimen, gain: &(dyn Fn(&Specimen) -> usize + Sync)) -> Specimen {
        let (room, mut idle) = (ROOM.max(best.size), 0);
        while idle < GROWTH && self.has_time(2) {
            let compared = Comparisons::of(self.subject, &best.input);
            let found = self.batch(|search, mut random| {
                let (donor, _) = search.specimens.choose(&mut random)?;
                search.sampler.mutate(&best.input, &compared, &donor.input, search.options.placement, random)
            });
            let better = found.into_iter().filter(|it| it.size <= room && gain(it) > gain(&best));
            idle += 1;
            if let Some(better) = better.min_by_key(|it| (std::cmp::Reverse(gain(it)), it.size)) {
                (best, idle) = (better, 0);
            }
        }
        best
    }

    /// The specimen of a changed input, if that is valid and still shows all that it owes.
    fn keeping(&self, mut input: Store, owed: &[Sight]) -> Option<Specimen> {
        let is_valid = self.options.stop().is_none() && self.subject.space().is_valid(&mut input);
        self.showing(is_valid.then_some(input)?, owed)
    }

    fn showing(&self, input: Store, owed: &[Sight]) -> Option<Specimen> {
        self.watch(input).filter(|it| owed.iter().all(|sight| it.sights.contains(sight)))
    }

    fn lean(&self, mut best: Specimen, owed: &[Sight]) -> Specimen {
        for object in self.subject.space().objects(&best.input).collect::<Vec<_>>() {
            let placement = self.options.placement;
            let mut draft = Draft::new(&self.sampler, best.input.clone(), placement, Style::FRUGAL, random(0, 0));
            if draft.is_present(object) && draft.discard(object) && draft.settle() {
                best = self.keeping(draft.store, owed).filter(|smaller| smaller.size < best.size).unwrap_or(best);
            }
        }
        best
    }
}
