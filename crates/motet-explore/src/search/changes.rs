//! Programs that change their input.
//!
//! A query reads the input as it is before the run, so it rules a turn out only for a program that leaves the input
//! alone. Otherwise that takes the solver of the whole program. The first change of any run is made on an unchanged
//! input, so the search of the paths comes upon it.

use motet_model::{FeatureId, ObjectId};

use super::{Run, Search, Verdict};
use crate::shadow::Firing;

impl Search<'_> {
    pub(super) fn has_changed_input(&self, Run { input, output, .. }: &Run, firings: &[Firing]) -> bool {
        let is_altered = |object: ObjectId| {
            let differs = |&feature: &FeatureId| {
                !input.schema()[feature].derived
                    && !input.stored(object, feature).iter().eq(output.stored(object, feature).iter())
            };
            input.class_of(object) != output.class_of(object) || input.class(object).features.iter().any(differs)
        };
        let mut resources = self.program.subject.space().inputs.iter().map(|free| free.resource);
        // A later write may have put the old value back.
        firings.iter().flat_map(Firing::writes).any(|write| write.object.index() < input.objects().len())
            || resources.any(|resource| !input.roots(resource).eq(output.roots(resource)))
            || input.objects().any(is_altered)
    }

    /// Reopens the turns that only a query has ruled out, if the program may change its input.
    pub(super) fn reopen_refuted(&mut self) {
        let is_partial = self.trees.iter().any(|tree| !tree.pending.is_empty());
        if is_partial
            && !self.refuted.is_empty()
            && !self.changes_input
            && !std::mem::replace(&mut self.has_surveyed, true)
        {
            // A search of its own leaves the test models of this one as they are.
            let mut survey = Search::new(self.program, self.options);
            survey.work(&Vec::from_iter(0..self.trees.len()));
            self.changes_input = survey.changes_input;
        }
        if self.changes_input {
            for (rule, route) in self.refuted.drain(..) {
                if let Some((_, verdict)) = self.trees[rule].failed.get_mut(&route) {
                    *verdict =
                        Verdict::Unknown("the program changes its input, and may do so before it gets there".into());
                }
            }
        }
    }
}
