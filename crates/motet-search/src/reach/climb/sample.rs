//! What a climb keeps of a run.

use std::sync::OnceLock;

use motet_ir::Fault;
use motet_model::{ObjectId, Store};
use rustc_hash::FxHashSet;

use super::{Climb, Guide};
use crate::chain::Stretch;
use crate::hunt::signal;
use crate::reach::Trace;
use crate::reach::gauge::Reading;
use crate::reach::waypoint::links;
use crate::sample::{Comparisons, Leads, Lookups, Pair};
use crate::{Point, Trial};

pub(super) struct Sample {
    pub input: Store,
    pub size: usize,
    pub goals: Vec<usize>,
    /// It has no tests where the guide could not be read.
    pub reading: Reading,
    pub behaviour: Vec<u64>,
    /// How much of that is neither its failure nor a point that it reached again.
    pub variety: usize,
    fired: FxHashSet<Point>,
    pub steps_done: usize,
    /// Where the run failed, with its callers.
    pub failure: Option<u64>,
    pub unknown: Option<Fault>,
    pub steps: u64,
    leads: OnceLock<Leads>,
    lookups: OnceLock<Lookups>,
    pairs: OnceLock<Vec<Pair>>,
    suspects: OnceLock<Vec<ObjectId>>,
}

impl Sample {
    /// Whether it is past another's error, and not by undoing what led there. `errors` were got past before.
    pub fn is_past(&self, other: &Sample, errors: &[u64]) -> bool {
        self.steps_done >= other.steps_done
            && self.fired.is_superset(&other.fired)
            && self.failure.is_none_or(|it| !errors.contains(&it))
    }
}

impl Climb<'_> {
    pub(super) fn try_out(&self, input: Store) -> Sample {
        let (space, steps) = (self.chain.space(), self.chain.steps());
        let mut trial = Trial::new(self.chain, &input, space.limits_for(&input));
        let (goals, steps_done) = ((self.judge)(&mut trial), trial.coverage.steps_done());
        let failure = trial.run.outcome.as_ref().err().map(|fault| {
            let callers = fault.diagnostic.stack.iter().take(6).map(|frame| frame.span);
            signal((fault.diagnostic.span, callers.collect::<Vec<_>>()))
        });
        let reading = match (&self.guide, steps.last()) {
            (Guide::Pattern(gauge), Some(last)) if failure.is_none() => {
                let models = last.models(&mut trial.models);
                gauge.read(&mut trial, &models)
            }
            (Guide::Waypoint(waypoint), _) if steps_done > 0 => waypoint.read(&trial),
            _ => Reading { distance: f64::INFINITY, ..Reading::default() },
        };
        let mut behaviour = Vec::from_iter(failure);
        for (point, times) in trial.coverage.counts() {
            behaviour.extend((0..times.min(2)).map(|number| signal((point, number))));
        }
        // A later step turns on links that no branch of an earlier one shows.
        for (_, model) in steps.iter().take(steps_done.min(steps.len() - 1)).flat_map(|step| step.results()) {
            behaviour.extend(links(&trial.store, trial.models[model.0].resource).map(|link| signal((model, link))));
        }
        behaviour.sort_unstable();
        behaviour.dedup();
        let repeats = trial.coverage.counts().filter(|&(_, times)| times > 1).count();
        let variety = behaviour.len().saturating_sub(repeats + usize::from(failure.is_some()));
        let fired = trial.coverage.points().filter(|point| matches!(point, Point::Fired(_))).collect();
        let steps = trial.work();
        let (size, unknown, (leads, lookups, pairs, suspects)) =
            (space.objects(&input).count(), trial.unknown().cloned(), Default::default());
        Sample {
            size,
            goals,
            reading,
            behaviour,
            variety,
            fired,
            steps_done,
            failure,
            unknown,
            steps,
            leads,
            lookups,
            pairs,
            suspects,
            input,
        }
    }

    pub(super) fn leads<'s>(&self, sample: &'s Sample) -> &'s Leads {
        sample.leads.get_or_init(|| Leads::of(&self.readers(), &sample.input))
    }

    pub(super) fn lookups<'s>(&self, sample: &'s Sample) -> &'s Lookups {
        sample.lookups.get_or_init(|| Lookups::of(&self.readers(), &sample.input))
    }

    /// The steps up to the last that reads the chain's input.
    pub(super) fn readers(&self) -> Stretch<'_> {
        let is_input = |model| self.chain.space().inputs.iter().any(|free| free.model == model);
        let last = self.chain.steps().iter().rposition(|step| step.sources().any(|(_, model)| is_input(model)));
        Stretch::up_to(self.chain, last.unwrap_or(0))
    }

    /// The values that any step compared.
    pub(super) fn pairs<'s>(&self, sample: &'s Sample) -> &'s [Pair] {
        sample.pairs.get_or_init(|| Comparisons::of(self.chain, &sample.input))
    }

    /// Where a later step has failed: the input's objects that the failing rule's sources were made from.
    pub(super) fn suspects<'s>(&self, sample: &'s Sample) -> &'s [ObjectId] {
        sample.suspects.get_or_init(|| {
            let is_late = sample.failure.is_some() && sample.steps_done > 0;
            let Some(trace) = is_late.then(|| Trace::new(self.chain, &sample.input, sample.steps_done)) else {
                return Vec::new();
            };
            let sources = trace.lineage(trace.failure.as_ref()).into_iter().filter_map(|hop| hop.source);
            sources.filter(|&source| !source.is_meta() && source.index() < sample.input.objects().len()).collect()
        })
    }
}
