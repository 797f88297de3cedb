//! Sampling for goals, under the guidance of coverage.
//!
//! Inputs are made and run in batches. Each depends only on the seed, its number and the batches before it, and results
//! are taken in order, so threads change nothing.

mod options;
mod points;
mod pool;
mod witness;

use std::hash::Hash;
use std::sync::Arc;

use indexmap::IndexMap;
use motet_base::{Result, Span};
use motet_ir::{Fault, FaultKind};
use motet_model::Store;
use rand::Rng;
use rayon::prelude::*;

pub use options::{Ending, Options, Tally};
pub(crate) use pool::signal;
use pool::{Parent, Pool, Rank, Signal};
pub use witness::Witness;

use crate::sample::{Random, random};
use crate::{Coverage, Placement, Sampler, Subject, Trial};

/// Inputs in a batch: at first, and at most.
const FIRST_BATCH: u64 = 8;
const LARGEST_BATCH: u64 = 128;
/// Steps that a batch should stay under, so that slow runs do not overshoot the budget.
const BATCH_STEPS: u64 = 2_000_000;

type Judge<'a, G> = Box<dyn Fn(&mut Trial) -> Vec<G> + Sync + 'a>;

/// A search for inputs that meet goals. A goal is any value that a judge gives for a finished run: a [`Point`], the
/// cause of a fault, or `()` where there is only one.
///
/// ```ignore
/// let mut hunt = Hunt::new(&subject, &options, |trial| trial.coverage.points().collect());
/// hunt.sample(usize::MAX)?;
/// for (point, witness) in hunt.witnesses() { … }
/// ```
///
/// [`Point`]: crate::Point
pub struct Hunt<'a, G> {
    pub subject: &'a dyn Subject,
    pub options: &'a Options,
    pub sampler: Sampler<'a>,
    pub tally: Tally,
    /// All points that a run on a valid input has reached.
    pub reached: Coverage,
    /// Why runs were unknown: the first fault at each place.
    pub unknown: IndexMap<Span, Fault>,
    judge: Judge<'a, G>,
    witnesses: IndexMap<G, Witness>,
    /// How often each goal was met by an input that then gave no better witness.
    letdowns: IndexMap<G, u32>,
    by_behaviour: Pool,
    by_structure: Pool,
    /// The number of attempts when a run last behaved in a new way.
    last_news: u64,
}

/// What is kept of a trial.
struct Sample<G> {
    input: Store,
    placement: Placement,
    rank: Rank,
    goals: Vec<G>,
    coverage: Coverage,
    behaviour: Vec<Signal>,
    structure: Vec<Signal>,
    unknown: Option<Fault>,
    steps: u64,
}

/// How one input is to be made.
struct Recipe {
    /// The input to mutate, and one to take parts from.
    parents: Option<[Arc<Parent>; 2]>,
    random: Random,
    number: u64,
}

impl<'a, G: Clone + Eq + Hash + Send + Sync> Hunt<'a, G> {
    /// The judge gives the goals that a run meets. It must depend on nothing but the trial.
    pub fn new(
        subject: &'a dyn Subject,
        options: &'a Options,
        judge: impl Fn(&mut Trial) -> Vec<G> + Sync + 'a,
    ) -> Self {
        let (sampler, judge) = (Sampler::new(subject.space(), &subject.units()), Box::new(judge));
        let (tally, reached, unknown, witnesses, letdowns, by_behaviour, by_structure, last_news) = Default::default();
        Hunt {
            subject,
            options,
            sampler,
            tally,
            reached,
            unknown,
            judge,
            witnesses,
            letdowns,
            by_behaviour,
            by_structure,
            last_news,
        }
    }

    /// Samples until `enough` goals have a rooted witness, or the budget ends. It fails if the subject cannot be run at all.
    pub fn sample(&mut self, enough: usize) -> Result<Ending> {
        let mut batch = FIRST_BATCH;
        loop {
            if self.witnesses.values().filter(|witness| witness.placement == Placement::Rooted).count() >= enough {
                return Ok(Ending::Satisfied);
            }
            if let Some(ending) = self.options.stop().or_else(|| self.is_exhausted().then_some(Ending::Exhausted)) {
                return Ok(ending);
            }
            let (first, steps) = (self.tally.attempts, self.tally.steps);
            self.tally.attempts = self.options.runs.min(first + batch);
            let recipes: Vec<_> = (first..self.tally.attempts).map(|number| self.recipe(number)).collect();
            let sample = |recipe| Some(self.try_out(self.make(recipe).filter(|_| self.options.stop().is_none())?));
            let samples: Vec<_> = recipes.into_par_iter().filter_map(sample).collect();
            self.absorb(samples);
            if self.reached.points().next().is_none() {
                self.require_runnable()?;
            }
            let is_slow = self.tally.steps - steps > BATCH_STEPS / 2;
            batch = if is_slow { batch / 2 } else { batch * 2 }.clamp(FIRST_BATCH, LARGEST_BATCH);
            self.tell_progress();
        }
    }

    /// Tries an input from elsewhere as if it had been sampled: the goals that it meets get shrunk and replayed
    /// witnesses, and further sampling mutates it. Gives those goals, or none if the input is not in the space.
    pub fn offer(&mut self, input: &Store) -> Vec<G> {
        let mut input = input.clone();
        if !self.subject.space().admits(&mut input, self.options.placement) {
            return Vec::new();
        }
        let sample = self.try_out(input);
        let mut goals = sample.goals.clone();
        self.absorb(vec![sample]);
        goals.retain(|goal| self.witnesses.contains_key(goal));
        goals
    }

    /// The goals that have been met, in the order found.
    pub fn witnesses(&self) -> &IndexMap<G, Witness> {
        &self.witnesses
    }

    pub(crate) fn count_run(&mut self, steps: u64, unknown: Option<&Fault>) {
        (self.tally.runs, self.tally.steps) = (self.tally.runs + 1, self.tally.steps.saturating_add(steps));
        if let Some(fault) = unknown {
            self.tally.unknown += 1;
            self.unknown.entry(fault.diagnostic.span).or_insert_with(|| fault.clone());
        }
    }

    /// Fails if no run has had a known ending, and one could not even start.
    pub(crate) fn require_runnable(&self) -> Result<()> {
        let refusal = self.unknown.values().find(|fault| fault.kind == FaultKind::BadInput);
        refusal.filter(|_| self.tally.unknown == self.tally.runs).map_or(Ok(()), |fault| Err(fault.diagnostic.clone()))
    }

    pub(crate) fn tell_progress(&self) {
        self.options.progress.iter().for_each(|progress| progress(&self.tally));
    }

    fn is_exhausted(&self) -> bool {
        let (options, tally) = (self.options, &self.tally);
        let is_bored = tally.attempts >= self.last_news.saturating_mul(4).saturating_add(options.patience);
        let has_one_input = self.subject.space().inputs.iter().all(|free| free.classes().is_empty());
        is_bored
            || tally.attempts >= options.runs
            || tally.steps >= options.steps
            || has_one_input && tally.attempts > 0
    }

    fn recipe(&mut self, number: u64) -> Recipe {
        let mut random = random(self.options.seed, number);
        let mut parent = |random: &mut Random| {
            let by_structure = if random.random_bool(0.3) { self.by_structure.choose(random) } else { None };
            by_structure.or_else(|| self.by_behaviour.choose(random))
        };
        let is_fresh = random.random_bool(if number < 200 { 0.6 } else { 0.15 });
        let parents = if is_fresh { None } else { parent(&mut random).zip(parent(&mut random)) };
        Recipe { parents: parents.map(<[_; 2]>::from), random, number }
    }

    fn make(&self, Recipe { parents, mut random, number }: Recipe) -> Option<Store> {
        let largest = self.options.scope.clamp(1, 1_000) * 10;
        let loose_share = match &parents {
            _ if self.options.placement == Placement::Rooted => 0.0,
            Some([parent, _]) if parent.placement == Placement::Loose => 0.7,
            Some(_) => 0.15,
            None => 0.4,
        };
        let placement = if random.random_bool(loose_share) { Placement::Loose } else { Placement::Rooted };
        match parents.filter(|[parent, _]| self.subject.space().objects(&parent.input).count() < 2 * largest) {
            Some([parent, donor]) => {
                self.sampler.mutate(&parent.input, parent.compared(self.subject), &donor.input, placement, random)
            }
            None => {
                // The first input is the empty one. Sizes grow from there, and small ones stay the most common.
                let most = (number as usize).div_ceil(8).min(largest) as f64;
                let size = (most * random.random::<f64>().powi(3)).ceil() as usize;
                self.sampler.fresh(size, placement, random)
            }
        }
    }

    fn try_out(&self, input: Store) -> Sample<G> {
        let space = self.subject.space();
        let mut trial = Trial::new(self.subject, &input, space.limits_for(&input));
        let goals = (self.judge)(&mut trial);
        let (has_failed, size) = (trial.run.outcome.is_err(), space.objects(&input).count());
        Sample {
            placement: space.placement_of(&input),
            rank: (has_failed, size),
            goals,
            behaviour: pool::behaviour(&trial),
            structure: if has_failed { Vec::new() } else { pool::structure(&self.sampler, &input) },
            unknown: trial.unknown().cloned(),
            steps: trial.work(),
            coverage: trial.coverage,
            input,
        }
    }

    fn absorb(&mut self, samples: Vec<Sample<G>>) {
        samples.iter().for_each(|sample| self.learn(sample));
        for shrunk in self.confirm(&samples) {
            self.learn(&shrunk);
        }
        self.tally.found = self.witnesses.len();
        samples.iter().for_each(|sample| self.count_run(sample.steps, sample.unknown.as_ref()));
    }

    fn learn(&mut self, sample: &Sample<G>) {
        let (mut kept, placement) = (None, sample.placement);
        let mut parent = || {
            let new = || Arc::new(Parent::new(self.sampler.compact(sample.input.clone()), placement));
            kept.get_or_insert_with(new).clone()
        };
        // Goals are numbered, since their own hashes may differ from one process to the next.
        let number = |goal: &G| {
            let entry = self.letdowns.entry(goal.clone());
            let index = entry.index();
            entry.or_default();
            signal(("goal", index))
        };
        let goals: Vec<_> = sample.goals.iter().map(number).collect();
        self.by_structure.note(&sample.structure, placement, sample.rank, &mut parent);
        if self.by_behaviour.note(&sample.behaviour, placement, sample.rank, &mut parent)
            | self.by_behaviour.note(&goals, placement, sample.rank, &mut parent)
        {
            self.last_news = self.tally.attempts;
            self.reached.merge(&sample.coverage);
        }
    }
}
