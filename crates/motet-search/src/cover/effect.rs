//! Which objects of an input show in the generated text.
//!
//! The smallest model with an attribute may have it in a class that the generator passes over. That meets the objective
//! and tests nothing, so an input in which the object shows is preferred.

use motet_model::{ObjectId, Store};

use super::{Need, Wanted};
use crate::{Sampler, Subject, Trial};

/// A subject whose result is text.
#[derive(Clone, Copy)]
pub struct Generator<'a> {
    pub subject: &'a dyn Subject,
    /// What may make it heed an object: see [`Mentions::switches`](super::Mentions::switches).
    pub switches: &'a [Wanted],
}

impl Generator<'_> {
    /// Those of some objects without which the text would be another.
    pub(super) fn showing(&self, sampler: &Sampler, input: &Store, mut objects: Vec<ObjectId>) -> Vec<ObjectId> {
        let text = |input: &Store| {
            let run = Trial::new(self.subject, input, sampler.space.limits_for(input)).run;
            (run.outcome.is_ok(), run.output.printed, run.output.files)
        };
        let whole = text(input);
        objects.retain(|&object| sampler.without(input, object).is_none_or(|rest| text(&rest) != whole));
        objects
    }

    pub(super) fn shows(&self, sampler: &Sampler, input: &Store, wanted: &Wanted) -> bool {
        let mut groups = wanted.groups_in(sampler.space, input).into_iter();
        groups.any(|group| group.len() == self.showing(sampler, input, group).len())
    }
}

/// A pattern says itself where its objects are to be.
pub(super) fn objects_of<'a>(goal: &'a [Need]) -> impl Iterator<Item = &'a Wanted> {
    goal.iter().filter_map(|need| if let Need::Object(wanted) = need { Some(wanted) } else { None })
}
