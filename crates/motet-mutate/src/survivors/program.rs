//! Telling the mutants of a program from it: first on inputs that they all share, and then by a search for each.

use motet_base::Result;
use motet_model::Store;
use motet_search::compare::{Rivals, Verdict};
use motet_search::generate::{Criterion, generate, with_distinct_values};
use motet_search::solve::Effort;
use motet_search::{Hunt, Options, Placement, Sampler, Space, Subject, Trial};
use rayon::prelude::*;

use super::Comparer;
use crate::{Evidence, Outcome, Plan, Version, Witness};

/// The random inputs that are shared, and the objects of the largest.
const SAMPLES: usize = 96;
const LARGEST_SAMPLE: usize = 24;
/// What `motet compare` spends on sampling is divided by this, since there are many mutants and the shared inputs
/// have done part of that work.
const THRIFT: u64 = 10;
const EFFORT: Effort = Effort { size: 1_000_000, work_each: 2_000_000, work: 4_000_000, minimises: false };
/// Most of an encoding of texts is calls of the solver, which cost far more than gates.
const EFFORT_ON_TEXT: Effort = Effort { size: 100_000, work_each: 500_000, work: 1_000_000, minimises: false };

pub(super) struct Program<'a> {
    index: usize,
    original: &'a dyn Subject,
    plan: &'a Plan<'a>,
    options: Options,
    sampler: Sampler<'a>,
    shared: Vec<Store>,
    /// The witnesses that searches have found.
    learnt: Vec<Store>,
}

impl<'a> Program<'a> {
    pub fn new(index: usize, original: &'a dyn Subject, plan: &'a Plan<'a>, options: &Options) -> Self {
        let rooted = Options { placement: Placement::Rooted, ..options.clone() };
        let suite = generate(original, &[Criterion::Rules, Criterion::Branches, Criterion::Values], &rooted);
        let mut shared = suite.map(|suite| suite.models).unwrap_or_default();
        let sampler = Sampler::new(original.space(), &original.units());
        let sample = |number: usize| {
            let seed = options.seed.wrapping_add(number as u64);
            sampler.sample(1 + number * LARGEST_SAMPLE / SAMPLES, Placement::Rooted, seed)
        };
        shared.par_extend((0..SAMPLES).into_par_iter().filter(|_| options.stop().is_none()).filter_map(sample));
        let Options { patience, runs, steps, .. } = *options;
        let options =
            Options { patience: patience / THRIFT, runs: runs / THRIFT, steps: steps / THRIFT, ..options.clone() };
        Program { index, original, plan, options, sampler, shared, learnt: Vec::new() }
    }

    fn rivals<'r>(&'r self, mutant: &'r dyn Subject) -> Rivals<'r> {
        let Plan { order, counts_printed, .. } = *self.plan;
        let effort = if self.original.outputs().is_empty() { EFFORT_ON_TEXT } else { EFFORT };
        Rivals { order, counts_printed, effort, ..Rivals::new(self.original, mutant) }
    }

    /// A shrunk and replayed witness from some inputs.
    fn witness_among(&self, inputs: &[Store], rivals: &Rivals) -> Option<Verdict> {
        let inputs = inputs.iter().take_while(|_| self.options.stop().is_none());
        let mut leads = inputs.filter(|input| differ_on(rivals, input)).peekable();
        leads.peek()?;
        let old = |new: &Trial<'_>| rivals.differ(&Trial::new(rivals.old, new.input, new.limits), new);
        let mut hunt = Hunt::new(rivals, &self.options, |new| old(new).then_some(()).into_iter().collect());
        leads.take(3).find(|lead| !hunt.offer(lead).is_empty())?;
        let witness = hunt.witnesses().get(&())?;
        let new = hunt.replay(&witness.input);
        let differences = rivals.differences(&Trial::new(rivals.old, &witness.input, new.limits), &new);
        Some(Verdict::Differs(Box::new(witness.clone()), differences))
    }

    fn outcome(&self, mutant: &dyn Version, verdict: Result<Verdict>) -> Outcome {
        match verdict {
            Ok(Verdict::Differs(witness, differences)) => Outcome::Survived(Box::new(Witness {
                subject: self.index,
                space: self.original.space().clone(),
                input: witness.input,
                evidence: Evidence::Runs(mutant.world().clone(), differences),
                test: None,
            })),
            Ok(Verdict::Same(scope)) => Outcome::Same(scope),
            Ok(Verdict::Unknown { reason, same_within: Some(scope) }) => {
                Outcome::Undecided(format!("{}; it is the same within {scope}", reason.message))
            }
            Ok(Verdict::Unknown { reason, .. }) | Err(reason) => Outcome::Undecided(reason.message.clone()),
        }
    }
}

impl Comparer for Program<'_> {
    fn among_shared(&self, mutant: &dyn Version) -> Option<Outcome> {
        let verdict = self.witness_among(&self.shared, &self.rivals(&*mutant.subject(self.index)?))?;
        Some(self.outcome(mutant, Ok(verdict)))
    }

    fn search(&self, mutant: &dyn Version) -> Outcome {
        let Some(subject) = mutant.subject(self.index) else { return Outcome::Undecided("it cannot be run".into()) };
        let rivals = self.rivals(&*subject);
        let searched = || rivals.compare(&self.options).map(|comparison| comparison.verdict);
        self.outcome(mutant, self.witness_among(&self.learnt, &rivals).map_or_else(searched, Ok))
    }

    fn learn(&mut self, input: &Store) {
        if self.original.space().placement_of(input) == Placement::Rooted {
            self.learnt.push(input.clone());
        }
    }

    fn kills(&self, _: &Space, input: &Store, mutant: &dyn Version) -> bool {
        mutant.subject(self.index).is_some_and(|subject| differ_on(&self.rivals(&*subject), input))
    }

    /// Shrinking makes all values alike, and a reviewer could then not see which goes where.
    fn test_input(&self, witness: &Store, mutant: &dyn Version) -> Store {
        let (space, options) = (self.original.space(), &self.options);
        let fails = |input: &Store| Trial::new(self.original, input, space.limits_for(input)).run.outcome.is_err();
        let failed = fails(witness);
        let keeps = |input: &Store| fails(input) == failed && self.kills(space, input, mutant);
        with_distinct_values(&self.sampler, witness, options, &keeps)
    }
}

fn differ_on(rivals: &Rivals, input: &Store) -> bool {
    let [old, new] = [rivals.old, rivals.new].map(|it| Trial::new(it, input, it.space().limits_for(input)));
    rivals.differ(&old, &new)
}
