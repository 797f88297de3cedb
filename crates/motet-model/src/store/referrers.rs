//! Following links backwards, for the references that UML2 does that for.

use rustc_hash::FxHashSet;

use super::Store;
use crate::{FeatureId, ObjectId};

impl Store {
    #[cold]
    pub(super) fn note_referrer(&mut self, target: ObjectId, referrer: ObjectId, feature: FeatureId) {
        self.heap.referrers.entry(target).or_default().push((referrer, feature));
    }

    /// The objects that refer to one by an accepted feature, each once, in the order in which they began to. Only UML's
    /// references without an opposite count, and the `base_…` references of stereotypes.
    pub fn referrers(&self, target: ObjectId, accept: impl Fn(ObjectId, FeatureId) -> bool) -> Vec<ObjectId> {
        let noted = [true, false].into_iter().filter_map(|is_meta| self.heap_of(is_meta).referrers.get(&target));
        let mut seen = FxHashSet::default();
        // Nothing is struck from the index, so a link may be gone by now.
        let counts = |&&(referrer, feature): &&(ObjectId, FeatureId)| {
            accept(referrer, feature)
                && !self[self.home(referrer)].name.is_empty()
                && self.stored(referrer, feature).position(&target.into()).is_some()
                && seen.insert(referrer)
        };
        noted.flatten().filter(counts).map(|link| link.0).collect()
    }
}
