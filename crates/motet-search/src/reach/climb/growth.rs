//! Growing documents until they show all that they can.
//!
//! A late rule behind a step that reads a generic tree needs dozens of nodes, none of which helps alone. The climb keeps
//! the smallest input for each thing shown, so those never come together. A [walk](super::walk) keeps one input instead.
//! Two go side by side: one gathers all that it can in one document, and the other tries what lies next to each witness.

use std::cmp::Reverse;
use std::sync::Arc;

use rand::Rng;
use rustc_hash::FxHashSet;

use super::sample::Sample;
use super::walk::Walk;
use super::{CONTEST, Climb};
use crate::sample::Random;

/// The runs of a walk before the climb learns what it has found.
const LEG: u64 = 200;
/// The legs that the gathering walk may go without gain.
const PATIENCE: u32 = 4;
/// The inputs that are asked whether the program looks children up at all.
const PROBES: usize = 8;

impl Climb<'_> {
    /// Goes on for about so many runs, or a quarter as many in a row in vain. It does nothing if it `is_done`, or
    /// if no run has looked for a child by a key.
    pub fn grow(&mut self, runs: u64, is_done: impl Fn(&Self) -> bool) {
        if !self.looks_children_up() {
            return;
        }
        let (mut gatherer, mut scout, mut scouted) = (None, None, FxHashSet::default());
        let (mut spent, mut vain, mut idle_legs) = (0, 0, 0);
        while spent < runs && vain < runs / 4 && !is_done(self) && self.hunt.options.stop().is_none() {
            let Some(mut first) = gatherer.take().or_else(|| self.walk_from_a_champion()) else { return };
            let next = self.walk_from_a_witness(&mut scouted).or(scout.take());
            let Some(mut second) = next.or_else(|| self.walk_from_a_champion()) else { return };
            let richness = first.richness();
            let (mut finds, more) = rayon::join(|| first.go(self, LEG), || second.go(self, LEG));
            idle_legs = if first.richness() > richness { 0 } else { idle_legs + 1 };
            gatherer = (idle_legs == 0 || idle_legs % PATIENCE != 0).then_some(first);
            scout = (!more.is_empty()).then_some(second);
            finds.extend(more);
            let (known, has_news) = (self.hunt.witnesses().len(), !finds.is_empty());
            // The smaller an input, the sooner it is shrunk to a witness.
            finds.sort_by_key(|sample| sample.size);
            self.hunt.tally.runs += 2 * LEG;
            finds.into_iter().for_each(|sample| self.absorb(sample));
            // A large document nearly always shows something new, so among many aims only a witness counts.
            let is_of_use = self.hunt.witnesses().len() > known || known == 0 && has_news;
            (spent, vain) = (spent + 2 * LEG, if is_of_use { 0 } else { vain + 2 * LEG });
            self.hunt.tell_progress();
        }
    }

    fn looks_children_up(&self) -> bool {
        let (champions, mut seen) = (self.by_behaviour.values().map(|it| &it.sample), FxHashSet::default());
        let mut richest: Vec<_> = champions.filter(|it| seen.insert(Arc::as_ptr(it))).collect();
        richest.sort_by_key(|sample| Reverse(sample.behaviour.len()));
        richest.iter().take(PROBES).map(|it| self.lookups(it)).any(|it| !it.missed.is_empty() || !it.found.is_empty())
    }

    fn walk_from_a_champion(&mut self) -> Option<Walk> {
        let mut random = self.next_random();
        let start = (0..CONTEST).filter_map(|_| self.any_champion(&mut random)).max_by_key(|it| it.richness())?;
        Some(Walk::new(start.clone(), random))
    }

    /// The largest witness is that of the aim which asks most, so the open ones are likeliest to be near it.
    fn walk_from_a_witness(&mut self, scouted: &mut FxHashSet<usize>) -> Option<Walk> {
        let witnesses = self.hunt.witnesses().iter().filter(|(goal, _)| !scouted.contains(goal));
        let (&goal, witness) = witnesses.max_by_key(|(_, it)| self.chain.space().objects(&it.input).count())?;
        scouted.insert(goal);
        Some(Walk::new(Arc::new(self.try_out(witness.input.clone())), self.next_random()))
    }

    pub(super) fn any_champion(&self, random: &mut Random) -> Option<&Arc<Sample>> {
        Some(&self.by_behaviour.get_index(random.random_range(0..self.by_behaviour.len().max(1)))?.1.sample)
    }
}
