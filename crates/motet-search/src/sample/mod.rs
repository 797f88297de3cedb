//! Building valid inputs.

mod aimed;
mod compared;
mod copy;
mod draft;
mod fill;
mod hints;
mod leads;
mod lookups;
mod mutate;
mod objective;
mod place;
mod repair;
mod steered;
mod values;
mod wanted;

use motet_ir::Unit;
use motet_model::{FeatureId, Store};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

pub(crate) use aimed::{Aim, held};
pub(crate) use compared::{Comparisons, Pair};
pub(crate) use draft::{Draft, Style};
use hints::Hints;
pub(crate) use hints::named_classes;
pub(crate) use leads::Leads;
pub(crate) use lookups::{Lookups, Want};
pub(crate) use steered::Focus;
pub(crate) use values::convert;

use crate::{Placement, Space, Verdict, shrink};

pub(crate) type Random = ChaCha8Rng;

/// The generator for one piece of work, which depends on no other piece.
pub(crate) fn random(seed: u64, piece: u64) -> Random {
    let mut random = Random::seed_from_u64(seed);
    random.set_stream(piece);
    random
}

/// Builds inputs that are valid by construction, but for invariants and assumptions, which it repairs.
///
/// It gives `None` when it has failed, which does not mean that there is no such input.
pub struct Sampler<'a> {
    pub space: &'a Space,
    hints: Hints,
}

impl<'a> Sampler<'a> {
    /// Values are mined from the space's constraints and assumptions, and from `code`.
    pub fn new(space: &'a Space, code: &[&Unit]) -> Self {
        Sampler { space, hints: Hints::new(space, code) }
    }

    /// A random input of about `size` objects, with varied values.
    pub fn sample(&self, size: usize, placement: Placement, seed: u64) -> Option<Store> {
        (0..40).find_map(|attempt| self.fresh(size, placement, random(seed, attempt)))
    }

    /// An input of `size` objects, or as few more as multiplicities demand, with few roots and plain values. The time
    /// that it takes is linear in the size.
    pub fn build(&self, size: usize, placement: Placement, seed: u64) -> Option<Store> {
        let attempts = if size > 1_000 { 4 } else { 40 };
        (0..attempts).find_map(|attempt| {
            let style = Style::plain(size, attempt);
            let mut draft = Draft::new(self, self.space.base.clone(), placement, style, random(seed, attempt));
            // A repair may take objects away, which are then made up for.
            for _ in 0..12 {
                draft.grow_to(size);
                draft = draft.repaired(repair::THOROUGH)?;
                if draft.objects.len() >= size {
                    return Some(draft.store);
                }
            }
            None
        })
    }

    /// A smallest input. For a space [around a fragment](Space::around), that is the fragment's completion.
    pub fn complete(&self, placement: Placement, seed: u64) -> Option<Store> {
        let completed = (0..24).find_map(|attempt| {
            let style = Style { size: attempt as usize / 2, ..Style::FRUGAL };
            let mut draft = Draft::new(self, self.space.base.clone(), placement, style, random(seed, attempt));
            draft.mend();
            Some(draft.repaired(repair::THOROUGH)?.store)
        })?;
        Some(shrink(self, completed, |_| Verdict::Holds))
    }

    /// Whether the code names a feature or its opposite. Without code, any may be read.
    pub(crate) fn is_read(&self, feature: FeatureId) -> bool {
        self.hints.is_read(feature)
    }

    /// One attempt at a random input.
    pub(crate) fn fresh(&self, size: usize, placement: Placement, mut random: Random) -> Option<Store> {
        let style = Style::varied(size, &mut random);
        let mut draft = Draft::new(self, self.space.base.clone(), placement, style, random);
        draft.mend();
        draft.scatter(draft.objects.len() + size);
        Some(draft.repaired(repair::QUICK)?.store)
    }
}
