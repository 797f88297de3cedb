//! Sampling that keeps what comes nearest to a guide, and that mends the inputs on which a chain fails.
//!
//! Inputs are edited in batches of [episodes](episode). Each depends only on the seed, its number and the batches before
//! it, so threads change nothing.

mod episode;
mod growth;
mod sample;
mod walk;

use std::sync::Arc;

use indexmap::IndexMap;
use motet_base::Result;
use motet_model::Store;
use rand::Rng;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashSet};

use self::sample::Sample;
use super::gauge::Gauge;
use super::waypoint::Waypoint;
use crate::hunt::signal;
use crate::sample::{Random, random};
use crate::{Chain, Hunt, Options, Trial};

const BATCH: u64 = 24;
/// What an input's distance grows by each time that it is edited in vain.
const WEAR: f64 = 0.004;
/// And for each of its objects.
const BULK: f64 = 0.01;
/// Of so many inputs that each showed something, the one that was edited least is edited next.
const CONTEST: usize = 5;

pub(crate) type Judge<'a> = &'a (dyn Fn(&mut Trial) -> Vec<usize> + Sync);

/// What tells how near a run came.
pub(crate) enum Guide<'a> {
    None,
    /// It reads the models as the last step knows them.
    Pattern(Gauge<'a>),
    Waypoint(Waypoint),
}

pub(crate) struct Climb<'a> {
    /// It makes the witnesses, and counts the work.
    pub hunt: Hunt<'a, usize>,
    chain: &'a dyn Chain,
    judge: Judge<'a>,
    guide: Guide<'a>,
    /// The best input for each way to be near by the guide, and for each thing that a run has shown.
    by_nearness: Archive,
    by_behaviour: Archive,
    /// An input of so many objects is edited no further.
    largest: usize,
    episodes: u64,
    /// The number of runs when something was last new.
    last_news: u64,
}

type Archive = IndexMap<u64, Champion, FxBuildHasher>;

struct Champion {
    sample: Arc<Sample>,
    /// How often it was edited since it was last bettered.
    wear: u32,
}

impl<'a> Climb<'a> {
    pub fn new(chain: &'a dyn Chain, options: &'a Options, judge: Judge<'a>, guide: Guide<'a>) -> Self {
        let (by_nearness, by_behaviour, episodes, last_news) = Default::default();
        let (hunt, largest) = (Hunt::new(chain, options, judge), options.scope.clamp(4, 1_000) * 50);
        Climb { hunt, chain, judge, guide, by_nearness, by_behaviour, largest, episodes, last_news }
    }

    pub fn has(&self, goal: usize) -> bool {
        self.hunt.witnesses().contains_key(&goal)
    }

    /// Takes another guide, and measures all that was kept by it. It gives the one before.
    pub fn follow(&mut self, guide: Guide<'a>) -> Guide<'a> {
        let (before, mut seen) = (std::mem::replace(&mut self.guide, guide), FxHashSet::default());
        let champions = self.by_nearness.drain(..).chain(self.by_behaviour.drain(..));
        let kept: Vec<_> = champions.map(|it| it.1.sample).filter(|it| seen.insert(Arc::as_ptr(it))).collect();
        let samples: Vec<_> = kept.par_iter().map(|sample| self.try_out(sample.input.clone())).collect();
        samples.into_iter().for_each(|sample| self.absorb(sample));
        before
    }

    /// Goes on for about so many runs, unless it `is_done` or has long seen nothing new. It fails if the chain cannot be
    /// run at all.
    pub fn go(&mut self, runs: u64, is_done: impl Fn(&Self) -> bool) -> Result<()> {
        let (options, start) = (self.hunt.options, self.hunt.tally);
        let steps = runs.saturating_mul(options.steps / options.runs.max(1)).saturating_mul(20);
        loop {
            let tally = self.hunt.tally;
            let is_spent = tally.attempts - start.attempts >= runs || tally.steps - start.steps >= steps;
            let is_bored = tally.attempts >= self.last_news.saturating_mul(3).saturating_add(4 * options.patience);
            if is_spent || is_bored || is_done(self) || options.stop().is_some() {
                return Ok(());
            }
            let mut ranking: Vec<_> = (0..self.by_nearness.len()).collect();
            let score = |Champion { sample, wear }: &Champion| {
                sample.reading.distance + WEAR * f64::from(*wear) + BULK * sample.size as f64
            };
            ranking.sort_by(|&a, &b| score(&self.by_nearness[a]).total_cmp(&score(&self.by_nearness[b])));
            let plans: Vec<_> = (0..BATCH).map(|_| (self.plan(&ranking), self.episodes)).collect();
            let episode = |((parents, random), number)| self.episode(parents, number, random);
            let episodes: Vec<_> = plans.into_par_iter().map(episode).collect();
            self.hunt.tally.attempts += episodes.iter().filter(|episode| episode.is_empty()).count() as u64;
            episodes.into_iter().flatten().for_each(|sample| self.absorb(sample));
            self.hunt.require_runnable()?;
            self.hunt.tell_progress();
        }
    }

    /// Tries an input from elsewhere, mends it if need be, and keeps it if it is of use.
    pub fn feed(&mut self, input: &Store) {
        if self.chain.space().admits(&mut input.clone(), self.hunt.options.placement) {
            let (mut random, mut samples) = (self.next_random(), vec![self.try_out(input.clone())]);
            self.largest = self.largest.max(2 * samples[0].size);
            self.mend(&mut samples, &mut random);
            samples.into_iter().for_each(|sample| self.absorb(sample));
        }
    }

    fn next_random(&mut self) -> Random {
        self.episodes += 1;
        random(self.hunt.options.seed, u64::MAX - self.episodes)
    }

    /// The input to edit and one to take parts from, unless the episode starts afresh.
    fn plan(&mut self, ranking: &[usize]) -> (Option<[Arc<Sample>; 2]>, Random) {
        let mut random = self.next_random();
        let is_fresh = random.random_bool(if self.episodes < 4 * BATCH { 0.7 } else { 0.03 });
        let mut choose = |share_of_nearest: f64, wear: u32| {
            let champion = if !ranking.is_empty() && random.random_bool(share_of_nearest) {
                let rank = (ranking.len() as f64 * random.random::<f64>().powi(8)) as usize;
                &mut self.by_nearness[ranking[rank.min(ranking.len() - 1)]]
            } else {
                let count = self.by_behaviour.len();
                let contest = (0..count.min(CONTEST)).map(|_| random.random_range(0..count));
                let winner = contest.min_by_key(|&index| self.by_behaviour[index].wear)?;
                &mut self.by_behaviour[winner]
            };
            champion.wear += wear;
            Some(champion.sample.clone())
        };
        let parents = if is_fresh { None } else { choose(0.8, 1).zip(choose(0.3, 0)).map(<[_; 2]>::from) };
        (parents, random)
    }

    /// What a sample shows that none has which got as far.
    fn news(&self, sample: &Sample) -> Vec<u64> {
        let is_new =
            |signal: &u64| self.by_behaviour.get(signal).is_none_or(|it| it.sample.steps_done < sample.steps_done);
        sample.behaviour.iter().copied().filter(is_new).collect()
    }

    fn absorb(&mut self, sample: impl Into<Arc<Sample>>) {
        let sample = sample.into();
        self.hunt.tally.attempts += 1;
        self.hunt.count_run(sample.steps, sample.unknown.as_ref());
        if sample.goals.iter().any(|&goal| !self.has(goal)) {
            self.hunt.offer(&sample.input);
        }
        let nearness = (!sample.reading.grades.is_empty()).then(|| signal(&sample.reading.grades));
        let is_news = compete(&mut self.by_nearness, nearness, &sample)
            | compete(&mut self.by_behaviour, sample.behaviour.iter().copied().chain([0]), &sample);
        if is_news {
            self.last_news = self.hunt.tally.attempts;
        }
    }
}

/// Lets a sample take the place of each champion that is no better, so that the search drifts over level ground.
/// Whether it got further than any of them.
fn compete(archive: &mut Archive, signals: impl IntoIterator<Item = u64>, sample: &Arc<Sample>) -> bool {
    let merit = |sample: &Sample| (std::cmp::Reverse(sample.steps_done), sample.reading.distance);
    let (known, mut is_further) = (archive.len(), false);
    for signal in signals {
        let champion = archive.entry(signal).or_insert_with(|| Champion { sample: sample.clone(), wear: 0 });
        if merit(sample) < merit(&champion.sample) {
            (*champion, is_further) = (Champion { sample: sample.clone(), wear: 0 }, true);
        } else if merit(sample) == merit(&champion.sample) && sample.size <= champion.sample.size {
            champion.sample = sample.clone();
        }
    }
    is_further || archive.len() > known
}
