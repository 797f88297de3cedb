//! Sampling that keeps what comes nearest to a pattern, and that mends the inputs on which a chain fails.
//!
//! A later step runs only if all before it succeed, so an edit that leads into a new rule is of no use until the input
//! also has all that this rule reads. An *episode* therefore goes on editing what the failing run read last, for as long
//! as the error keeps moving. Episodes depend only on the seed, their number and the batches before them.

use std::hash::{BuildHasher, Hash};
use std::sync::{Arc, OnceLock};

use indexmap::IndexMap;
use motet_base::{Diagnostic, Result};
use motet_ir::{Fault, FaultKind};
use motet_model::Store;
use rand::Rng;
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use super::gauge::{Gauge, Reading};
use crate::sample::{Leads, Random, random};
use crate::{Hunt, Options, Placement, Subject, Trial};

const BATCH: u64 = 24;
/// Edits in a row that may leave an error where it is, and the most errors that one episode gets past.
const PATIENCE: usize = 10;
const MOST_ERRORS: usize = 40;
/// What an input's distance grows by each time that it is edited in vain.
const WEAR: f64 = 0.004;
/// What building and validating one object counts as.
const STEPS_PER_OBJECT: u64 = 10;

pub(crate) type Judge<'a> = &'a (dyn Fn(&mut Trial) -> Vec<usize> + Sync);

pub(crate) struct Climb<'a> {
    /// It makes the witnesses, and counts the work.
    pub hunt: Hunt<'a, usize>,
    judge: Judge<'a>,
    /// It reads the models as the last step knows them.
    pub gauge: Option<Gauge<'a>>,
    /// The best input for each set of tests that hold, and for each thing that a run has shown.
    by_nearness: Archive,
    by_behaviour: Archive,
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

struct Sample {
    input: Store,
    size: usize,
    goals: Vec<usize>,
    reading: Reading,
    behaviour: Vec<u64>,
    /// Where the run failed, with its callers.
    failure: Option<u64>,
    unknown: Option<Fault>,
    steps: u64,
    leads: OnceLock<Leads>,
}

fn signal(what: impl Hash) -> u64 {
    FxBuildHasher.hash_one(what)
}

impl<'a> Climb<'a> {
    pub fn new(subject: &'a dyn Subject, options: &'a Options, judge: Judge<'a>) -> Self {
        let (by_nearness, by_behaviour, episodes, last_news) = Default::default();
        let hunt = Hunt::new(subject, options, judge);
        Climb { hunt, judge, gauge: None, by_nearness, by_behaviour, episodes, last_news }
    }

    pub fn has(&self, goal: usize) -> bool {
        self.hunt.witnesses().contains_key(&goal)
    }

    /// Goes on for about so many runs, unless it `is_done` or has long seen nothing new. It fails if the subject cannot
    /// be run at all.
    pub fn go(&mut self, runs: u64, is_done: impl Fn(&Self) -> bool) -> Result<()> {
        let (options, start) = (self.hunt.options, self.hunt.tally);
        let steps = runs.saturating_mul(options.steps / options.runs.max(1)).saturating_mul(4);
        loop {
            let tally = self.hunt.tally;
            let is_spent = tally.attempts - start.attempts >= runs || tally.steps - start.steps >= steps;
            let is_bored = tally.attempts >= self.last_news.saturating_mul(3).saturating_add(4 * options.patience);
            if is_spent || is_bored || is_done(self) || options.stop().is_some() {
                return Ok(());
            }
            let mut ranking: Vec<_> = (0..self.by_nearness.len()).collect();
            let score = |champion: &Champion| champion.sample.reading.distance + WEAR * f64::from(champion.wear);
            ranking.sort_by(|&a, &b| score(&self.by_nearness[a]).total_cmp(&score(&self.by_nearness[b])));
            let plans: Vec<_> = (0..BATCH).map(|_| self.plan(&ranking)).collect();
            let episode = |(parents, number, mut random): (_, _, Random)| {
                self.first_edit(parents, number, &mut random).map(|input| self.episode(input, random))
            };
            let episodes: Vec<_> = plans.into_par_iter().map(episode).collect();
            self.hunt.tally.attempts += episodes.iter().filter(|episode| episode.is_none()).count() as u64;
            episodes.into_iter().flatten().flatten().for_each(|sample| self.absorb(sample));
            self.refusal().map_or(Ok(()), Err)?;
            options.progress.iter().for_each(|progress| progress(&self.hunt.tally));
        }
    }

    /// Tries an input from elsewhere, mends it if need be, and keeps it if it is of use. Whether a goal is then met.
    pub fn feed(&mut self, input: &Store, goal: usize) -> bool {
        let (space, options) = (self.hunt.subject.space(), self.hunt.options);
        let is_placed = options.placement == Placement::Loose || space.placement_of(input) == Placement::Rooted;
        if is_placed && space.is_valid(&mut input.clone()) {
            let random = self.next_random();
            self.episode(input.clone(), random).into_iter().for_each(|sample| self.absorb(sample));
        }
        self.has(goal)
    }

    fn refusal(&self) -> Option<Diagnostic> {
        let is_unrunnable = self.hunt.tally.unknown == self.hunt.tally.runs;
        let fault = self.hunt.unknown.values().find(|fault| is_unrunnable && fault.kind == FaultKind::BadInput)?;
        Some(fault.diagnostic.clone())
    }

    fn next_random(&mut self) -> Random {
        self.episodes += 1;
        random(self.hunt.options.seed, u64::MAX - self.episodes)
    }

    /// The input to edit and one to take parts from, unless the episode starts afresh.
    fn plan(&mut self, ranking: &[usize]) -> (Option<[Arc<Sample>; 2]>, u64, Random) {
        let mut random = self.next_random();
        let is_fresh = random.random_bool(if self.episodes < 4 * BATCH { 0.7 } else { 0.05 });
        let mut choose = |share_of_nearest: f64| {
            let champion = if !ranking.is_empty() && random.random_bool(share_of_nearest) {
                let rank = (ranking.len() as f64 * random.random::<f64>().powi(5)) as usize;
                &mut self.by_nearness[ranking[rank.min(ranking.len() - 1)]]
            } else {
                let count = self.by_behaviour.len();
                let contest = (0..count.min(3)).map(|_| random.random_range(0..count));
                let winner = contest.min_by_key(|&index| self.by_behaviour[index].wear)?;
                &mut self.by_behaviour[winner]
            };
            champion.wear += u32::from(share_of_nearest > 0.5);
            Some(champion.sample.clone())
        };
        let parents = if is_fresh { None } else { choose(0.65).zip(choose(0.3)).map(<[_; 2]>::from) };
        (parents, self.episodes, random)
    }

    fn placement(&self, random: &mut Random) -> Placement {
        if random.random_bool(0.4) { self.hunt.options.placement } else { Placement::Rooted }
    }

    fn first_edit(&self, parents: Option<[Arc<Sample>; 2]>, number: u64, random: &mut Random) -> Option<Store> {
        let (Hunt { sampler, options, subject, .. }, placement) = (&self.hunt, self.placement(random));
        let own = crate::sample::random(random.random(), 0);
        let Some([parent, donor]) = parents.filter(|[parent, _]| parent.size < options.scope.clamp(4, 1_000) * 40)
        else {
            let most = (number as usize).div_ceil(6).min(options.scope.clamp(1, 1_000) * 5) as f64;
            return sampler.fresh((most * random.random::<f64>().powi(2)).ceil() as usize, placement, own);
        };
        let (leads, misses) = (parent.leads.get_or_init(|| Leads::of(*subject, &parent.input)), &parent.reading.misses);
        if random.random_bool(0.5) {
            let placement = subject.space().placement_of(&parent.input);
            return sampler.steer(&parent.input, (leads, misses), parent.failure.is_some(), placement, own);
        }
        let pairs = if misses.is_empty() || random.random_bool(0.6) { &leads.pairs } else { misses };
        sampler.mutate(&parent.input, pairs, &donor.input, placement, own)
    }

    /// The run on an input, and those on the edits that try to get it past its errors.
    fn episode(&self, input: Store, mut random: Random) -> Vec<Sample> {
        let (Hunt { sampler, subject, options, .. }, mut samples) = (&self.hunt, vec![self.try_out(input)]);
        let (mut current, mut errors, mut patience) = (0, Vec::from_iter(samples[0].failure), PATIENCE);
        while samples[current].failure.is_some() && patience > 0 && errors.len() < MOST_ERRORS {
            let Sample { input, leads, unknown: None, .. } = &samples[current] else { break };
            if options.stop().is_some() {
                break;
            }
            patience -= 1;
            let (leads, placement) =
                (leads.get_or_init(|| Leads::of(*subject, input)), subject.space().placement_of(input));
            let own = crate::sample::random(random.random(), 0);
            let Some(edited) = sampler.steer(input, (leads, &[]), true, placement, own) else { continue };
            let sample = self.try_out(edited);
            // Undoing what led into the failing code is no progress.
            let keeps = samples[current].behaviour.iter().filter(|it| sample.behaviour.contains(it)).count();
            if keeps + 2 >= samples[current].behaviour.len() && sample.failure.is_none_or(|it| !errors.contains(&it)) {
                errors.extend(sample.failure);
                (current, patience) = (samples.len(), PATIENCE + 2 * errors.len());
            }
            samples.push(sample);
        }
        samples
    }

    fn try_out(&self, input: Store) -> Sample {
        let (subject, input) = (self.hunt.subject, self.hunt.sampler.compact(input));
        let mut trial = Trial::new(subject, &input, subject.space().limits_for(&input));
        let goals = (self.judge)(&mut trial);
        let failure = trial.run.outcome.as_ref().err().map(|fault| {
            let callers = fault.diagnostic.stack.iter().take(6).map(|frame| frame.span);
            signal((fault.diagnostic.span, callers.collect::<Vec<_>>()))
        });
        let reading = match (&self.gauge, subject.steps().last()) {
            (Some(gauge), Some(last)) if failure.is_none() => {
                let models = last.models(&mut trial.models);
                gauge.read(&mut trial, &models)
            }
            (gauge, _) => Reading { distance: gauge.as_ref().map_or(0.0, Gauge::farthest), ..Reading::default() },
        };
        let points =
            trial.coverage.counts().flat_map(|(point, times)| (0..times.min(2)).map(move |n| signal((point, n))));
        let (behaviour, unknown) = (points.chain(failure).collect(), trial.unknown().cloned());
        let steps = trial.run.steps.saturating_add(STEPS_PER_OBJECT * trial.store.objects().len() as u64);
        let size = subject.space().objects(&input).count();
        Sample { size, goals, reading, behaviour, failure, unknown, steps, leads: OnceLock::new(), input }
    }

    fn absorb(&mut self, sample: Sample) {
        let tally = &mut self.hunt.tally;
        (tally.attempts, tally.runs, tally.steps) = (tally.attempts + 1, tally.runs + 1, tally.steps + sample.steps);
        if let Some(fault) = &sample.unknown {
            tally.unknown += 1;
            self.hunt.unknown.entry(fault.diagnostic.span).or_insert_with(|| fault.clone());
        }
        if sample.goals.iter().any(|&goal| !self.has(goal)) {
            self.hunt.offer(&sample.input);
        }
        let sample = Arc::new(sample);
        let nearness = (self.gauge.is_some() && sample.failure.is_none()).then(|| signal(&sample.reading.met));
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
    let merit = |sample: &Sample| (sample.failure.is_some(), sample.reading.distance);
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
