//! One edit of an input, and those that make something of it.
//!
//! A later step runs only if all before it succeed, so an edit that leads into a new rule is of no use until the input
//! also has all that this rule reads. An episode therefore goes on editing what the failing run read last, for as long
//! as the error keeps moving.

use std::sync::Arc;

use motet_model::{ObjectId, Store};
use rand::Rng;

use super::Climb;
use super::sample::Sample;
use crate::Placement;
use crate::sample::{Focus, Random, random};

/// Edits in a row that may leave an error where it is, and the most errors that one episode gets past.
const PATIENCE: usize = 8;
const MOST_ERRORS: usize = 40;
/// An input of so many objects is not worth trimming.
const SMALL: usize = 7;
const MOST_TRIMS: usize = 12;

impl Climb<'_> {
    pub(super) fn episode(&self, parents: Option<[Arc<Sample>; 2]>, number: u64, mut random: Random) -> Vec<Sample> {
        let parents = parents.filter(|[parent, _]| parent.size < self.largest);
        let Some(input) = self.first_edit(parents.as_ref(), number, &mut random) else { return Vec::new() };
        let mut samples = vec![self.try_out(input)];
        if let Some([parent, _]) = parents.as_ref().filter(|_| random.random_bool(0.4)) {
            samples.extend(self.follow_up(parent, &samples[0], &mut random));
        }
        // Most errors have been mended many times, and led to nothing.
        let last = &samples[samples.len() - 1];
        let is_nearer =
            |sample: &Sample| parents.as_ref().is_some_and(|it| sample.reading.distance < it[0].reading.distance);
        if !self.news(last).is_empty() || random.random_bool(if is_nearer(last) { 0.5 } else { 0.05 }) {
            self.mend(&mut samples, &mut random);
        }
        let best = (0..samples.len()).max_by_key(|&index| samples[index].steps_done).unwrap_or(0);
        if let Some(trimmed) = self.trimmed(&samples[best], is_nearer(&samples[best]), &mut random) {
            samples.extend(trimmed);
        }
        samples
    }

    /// The runs that try a promising sample without some of its objects. Edits of a large input mostly miss what matters.
    fn trimmed(&self, sample: &Sample, is_nearer: bool, random: &mut Random) -> Option<Vec<Sample>> {
        let news = (sample.size > SMALL).then(|| self.news(sample)).filter(|news| is_nearer || !news.is_empty())?;
        let (mut tries, mut smallest): (Vec<Sample>, Option<usize>) = (Vec::new(), None);
        for _ in 0..(sample.size / 2).min(MOST_TRIMS) {
            let input = &smallest.map_or(sample, |index| &tries[index]).input;
            let Some(smaller) = self.hunt.sampler.without_an_object(input, own(random)) else { continue };
            let smaller = self.try_out(smaller);
            let is_as_good =
                smaller.steps_done >= sample.steps_done && smaller.reading.distance <= sample.reading.distance;
            if is_as_good && (is_nearer || news.iter().all(|signal| smaller.behaviour.binary_search(signal).is_ok())) {
                smallest = Some(tries.len());
            }
            tries.push(smaller);
        }
        Some(tries)
    }

    pub(super) fn first_edit(
        &self,
        parents: Option<&[Arc<Sample>; 2]>,
        number: u64,
        random: &mut Random,
    ) -> Option<Store> {
        let (sampler, options) = (&self.hunt.sampler, self.hunt.options);
        let placement = if random.random_bool(0.4) { options.placement } else { Placement::Rooted };
        let Some([parent, donor]) = parents else {
            let most = (number as usize).div_ceil(6).min(options.scope.clamp(1, 1_000) * 5) as f64;
            return sampler.fresh((most * random.random::<f64>().powi(2)).ceil() as usize, placement, own(random));
        };
        let misses = &parent.reading.misses;
        let edited = match random.random_range(0..100) {
            0..40 if !misses.is_empty() => sampler.approach(&parent.input, misses, own(random)),
            0..65 => {
                let focus = if parent.failure.is_some() && random.random_bool(0.5) {
                    self.focus(parent)
                } else {
                    Focus::Anywhere
                };
                sampler.steer(&parent.input, self.leads(parent), focus, own(random))
            }
            65..72 => sampler.without_an_object(&parent.input, own(random)),
            72..82 => sampler.mutate(&parent.input, self.pairs(parent), &donor.input, placement, own(random)),
            _ => sampler.mutate(&parent.input, misses, &donor.input, placement, own(random)),
        };
        edited.map(|input| sampler.compact(input))
    }

    fn focus<'s>(&self, failed: &'s Sample) -> Focus<'s> {
        match self.suspects(failed) {
            [] => Focus::Latest,
            suspects => Focus::Around(suspects),
        }
    }

    /// What a program asks of a new object shows only once that is there.
    fn follow_up(&self, before: &Sample, after: &Sample, random: &mut Random) -> Option<Sample> {
        let objects = self.chain.space().objects(&after.input);
        let new: Vec<ObjectId> = objects.filter(|object| object.index() >= before.input.objects().len()).collect();
        let leads = (!new.is_empty() && after.unknown.is_none()).then(|| self.leads(after))?;
        Some(self.try_out(self.hunt.sampler.steer(&after.input, leads, Focus::On(&new), own(random))?))
    }

    /// Adds the runs on edits that try to get the last sample past its errors.
    pub(super) fn mend(&self, samples: &mut Vec<Sample>, random: &mut Random) {
        let mut current = samples.len() - 1;
        let (mut errors, mut patience) = (Vec::from_iter(samples[current].failure), PATIENCE);
        while patience > 0 && errors.len() < MOST_ERRORS && self.hunt.options.stop().is_none() {
            let failed @ Sample { failure: Some(_), unknown: None, .. } = &samples[current] else { return };
            patience -= 1;
            let edited = self.hunt.sampler.steer(&failed.input, self.leads(failed), self.focus(failed), own(random));
            let Some(mut sample) = edited.map(|input| self.try_out(input)) else { continue };
            if !sample.is_past(failed, &errors) {
                sample = self.follow_up(failed, &sample, random).unwrap_or(sample);
            }
            if sample.is_past(failed, &errors) {
                errors.extend(sample.failure);
                (current, patience) = (samples.len(), PATIENCE + 2 * errors.len());
            }
            samples.push(sample);
        }
    }
}

/// A generator for one edit.
pub(super) fn own(episode: &mut Random) -> Random {
    random(episode.random(), 0)
}
