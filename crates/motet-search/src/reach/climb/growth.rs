//! Growing one document until it shows all that it can.
//!
//! A late rule behind a step that reads a generic tree needs dozens of nodes, none of which helps alone. The climb keeps
//! the smallest input for each thing shown, so those never come together. A walk keeps one input instead, gives it what
//! the run [looked for](crate::sample::Lookups), and holds on to every edit after which it shows no less.

use std::sync::Arc;

use motet_model::Store;
use rand::Rng;
use rand::seq::IndexedRandom;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::episode::own;
use super::sample::Sample;
use super::{CONTEST, Climb};
use crate::reach::waypoint::signal;
use crate::sample::{Random, Want};

/// Walks that do not learn from each other, and so may run side by side.
const ABREAST: u64 = 2;
const RUNS_PER_WALK: u64 = 1_200;
/// What one edit may be followed by: repairs of failures, and edits of the objects that it made.
const MOST_REPAIRS: usize = 30;
const MOST_FOLLOW_UPS: usize = 10;
/// Texts that are tried in vain for one that was refused.
const MOST_REFUSALS: usize = 5;
/// The inputs that are asked whether the program looks children up at all.
const PROBES: usize = 8;

struct Walk<'c, 'a> {
    climb: &'c Climb<'a>,
    random: Random,
    runs: u64,
    tried: FxHashSet<Want>,
    /// What the walk's runs have shown, each with how far that run got, and the first run to show each.
    shown: FxHashSet<(u64, usize)>,
    finds: Vec<Arc<Sample>>,
}

impl Climb<'_> {
    /// Makes so many walks, unless it `is_done` or no run has looked for a child by a key.
    pub fn grow(&mut self, walks: u64, is_done: impl Fn(&Self) -> bool) {
        let mut seen = FxHashSet::default();
        let mut richest: Vec<_> = self.champions().filter(|it| seen.insert(Arc::as_ptr(it))).collect();
        richest.sort_by_key(|sample| std::cmp::Reverse(sample.behaviour.len()));
        if richest.iter().take(PROBES).map(|it| self.lookups(it)).all(|it| it.missed.is_empty() && it.found.is_empty())
        {
            return;
        }
        for _ in 0..walks / ABREAST {
            if is_done(self) {
                return;
            }
            let randoms: Vec<_> = (0..ABREAST).map(|_| self.next_random()).collect();
            let walk = |random| {
                let (runs, tried, shown, finds) = Default::default();
                Walk { climb: self, random, runs, tried, shown, finds }.go()
            };
            let mut finds: Vec<_> = randoms.into_par_iter().flat_map_iter(walk).collect();
            // The smaller an input, the sooner it is shrunk to a witness.
            finds.sort_by_key(|sample| sample.size);
            self.hunt.tally.runs += ABREAST * RUNS_PER_WALK;
            finds.into_iter().filter_map(Arc::into_inner).for_each(|sample| self.absorb(sample));
            self.hunt.options.progress.iter().for_each(|progress| progress(&self.hunt.tally));
        }
    }

    fn champions(&self) -> impl Iterator<Item = &Arc<Sample>> {
        self.by_behaviour.values().map(|champion| &champion.sample)
    }
}

impl Sample {
    fn is_as_rich_as(&self, other: &Sample) -> bool {
        let merit = |it: &Sample| (it.behaviour.len(), std::cmp::Reverse(it.size));
        self.steps_done >= other.steps_done
            && (merit(self) >= merit(other) || self.reading.distance < other.reading.distance)
    }
}

impl Walk<'_, '_> {
    fn go(mut self) -> Vec<Arc<Sample>> {
        let contest: Vec<_> = (0..CONTEST).filter_map(|_| self.any_champion()).collect();
        let Some(mut current) = contest.into_iter().max_by_key(|it| it.behaviour.len()) else { return Vec::new() };
        while self.runs < RUNS_PER_WALK && self.climb.hunt.options.stop().is_none() {
            let known = current.input.objects().len();
            let edited = self.edit(&current);
            let Some(mut sample) = self.repaired(edited) else { continue };
            for _ in 0..MOST_FOLLOW_UPS {
                if sample.is_as_rich_as(&current) && sample.size <= self.climb.largest {
                    current = sample.clone();
                }
                let Some(edited) = self.follow_up(&sample, known) else { break };
                sample = self.repaired(Some(edited)).filter(|it| it.steps_done >= sample.steps_done).unwrap_or(sample);
            }
        }
        self.finds
    }

    fn any_champion(&mut self) -> Option<Arc<Sample>> {
        let archive = &self.climb.by_behaviour;
        Some(archive.get_index(self.random.random_range(0..archive.len().max(1)))?.1.sample.clone())
    }

    fn edit(&mut self, current: &Arc<Sample>) -> Option<Store> {
        let (sampler, lookups) = (&self.climb.hunt.sampler, self.climb.lookups(current));
        let untried: Vec<_> = lookups.missed.iter().filter(|want| !self.tried.contains(want)).collect();
        let want = match self.random.random_range(0..100) {
            0..35 => untried.choose(&mut self.random).copied(),
            35..40 => lookups.missed.choose(&mut self.random),
            40..43 => lookups.found.choose(&mut self.random),
            43..65 => lookups.values.choose(&mut self.random),
            65..77 => return sampler.with_a_twin(&current.input, own(&mut self.random)),
            77..85 => return sampler.without_an_object(&current.input, own(&mut self.random)),
            85..90 => return sampler.grafted(&current.input, &self.any_champion()?.input, own(&mut self.random)),
            _ => None,
        };
        match want {
            Some(want) => self.supply(current, want),
            None => {
                let parents = [current.clone(), self.any_champion()?];
                self.climb.first_edit(Some(&parents), 0, &mut self.random)
            }
        }
    }

    /// What a program asks of an object shows only once that is there. Those from the index `first` on are new.
    fn follow_up(&mut self, sample: &Sample, first: usize) -> Option<Store> {
        if sample.input.objects().len() <= first || self.random.random_bool(0.15) {
            return None;
        }
        let lookups = self.climb.lookups(sample);
        let is_open = |want: &&Want| want.slot().0.index() >= first;
        let open: Vec<_> = lookups.missed.iter().chain(&lookups.values).filter(is_open).collect();
        // The newest object is of no use until it has what it lacks.
        let newest = open.iter().map(|want| want.slot().0.index()).max()?;
        let stays = self.random.random_bool(0.6);
        let open: Vec<_> = open.into_iter().filter(|want| !stays || want.slot().0.index() == newest).collect();
        let want = *open.choose(&mut self.random)?;
        self.supply(sample, want)
    }

    fn supply(&mut self, sample: &Sample, want: &Want) -> Option<Store> {
        // The ids of objects that were not kept are used again.
        self.tried.retain(|tried| tried.slot().0.index() < sample.input.objects().len());
        self.tried.insert(want.clone());
        self.climb.hunt.sampler.supplied(&sample.input, want, own(&mut self.random))
    }

    /// The run on an input, after that was given what each failure was traced to.
    fn repaired(&mut self, input: Option<Store>) -> Option<Arc<Sample>> {
        let (mut sample, mut refusals) = (self.run(input)?, 0);
        for _ in 0..MOST_REPAIRS {
            if sample.failure.is_none() || refusals >= MOST_REFUSALS {
                break;
            }
            let Some(want) = self.climb.lookups(&sample).blamed.choose(&mut self.random) else { break };
            let edited = self.climb.hunt.sampler.supplied(&sample.input, want, own(&mut self.random));
            let Some(next) = self.run(edited) else { break };
            refusals += usize::from(next.failure == sample.failure);
            sample = next;
        }
        Some(sample)
    }

    /// An edit that came to nothing counts as a run too.
    fn run(&mut self, input: Option<Store>) -> Option<Arc<Sample>> {
        self.runs += 1;
        let sample = Arc::new(self.climb.try_out(input?));
        let goals = sample.goals.iter().filter(|&&goal| !self.climb.has(goal)).map(signal);
        let known = self.shown.len();
        self.shown.extend(self.climb.news(&sample).into_iter().chain(goals).map(|it| (it, sample.steps_done)));
        self.finds.extend((self.shown.len() > known).then(|| sample.clone()));
        Some(sample)
    }
}
