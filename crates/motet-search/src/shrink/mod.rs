//! Making an input as small and plain as it can be while something holds of it.

mod structure;
mod values;

use motet_model::{ObjectId, Store};

use crate::sample::{Draft, Sampler, Style, random};

/// Edits that are tried at most, for an input so large that its size is all that can be worked on.
const MOST_EDITS: u64 = 20_000;

/// What a predicate says of a smaller input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Holds,
    Fails,
    /// The input that held last is good enough.
    Stop,
}

impl From<bool> for Verdict {
    fn from(holds: bool) -> Self {
        if holds { Verdict::Holds } else { Verdict::Fails }
    }
}

/// A smallest input, as far as single edits tell, of which a predicate holds as it does of the one given.
///
/// The predicate sees only valid inputs, and only rooted ones once one was. What a fragment has stays.
pub fn shrink(sampler: &Sampler, input: Store, mut predicate: impl FnMut(&Store) -> Verdict) -> Store {
    let size = Size::of(sampler, &input);
    let mut shrinker = Shrinker { sampler, best: input, size, predicate: &mut predicate, edits: 0 };
    loop {
        let before = shrinker.size;
        shrinker.remove_objects();
        shrinker.drop_values();
        if shrinker.size.objects == before.objects {
            shrinker.reshape();
        }
        if shrinker.size.objects == before.objects {
            shrinker.simplify_values();
        }
        if shrinker.size == before {
            return shrinker.best;
        }
    }
}

/// What shrinking lowers, the weightiest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Size {
    objects: usize,
    /// A reader of UML would wonder why a class is a stereotype or an activity.
    unusual: usize,
    values: usize,
    /// An object that refers to itself is harder to believe than two objects.
    loops: usize,
    intricacy: u64,
}

impl Size {
    fn of(sampler: &Sampler, input: &Store) -> Size {
        let mut size = Size { objects: 0, unusual: 0, values: 0, loops: 0, intricacy: 0 };
        for object in sampler.space.objects(input) {
            size.objects += 1;
            size.unusual +=
                sampler.space.inputs.iter().filter(|free| free.shape.unusual.contains(input.class_of(object))).count();
            for (_, _, values) in input.assigned(object).filter(|slot| slot.1.is_saved()) {
                for value in values.iter() {
                    size.values += 1;
                    size.loops += usize::from(value == object.into());
                    size.intricacy = size.intricacy.saturating_add(values::intricacy(input.schema(), &value));
                }
            }
        }
        size
    }
}

struct Shrinker<'a> {
    sampler: &'a Sampler<'a>,
    best: Store,
    size: Size,
    predicate: &'a mut dyn FnMut(&Store) -> Verdict,
    edits: u64,
}

impl Shrinker<'_> {
    fn objects(&self) -> Vec<ObjectId> {
        if self.is_done() { Vec::new() } else { self.sampler.space.objects(&self.best).collect() }
    }

    fn is_done(&self) -> bool {
        self.edits >= MOST_EDITS
    }

    fn is_present(&self, object: ObjectId) -> bool {
        self.best.home(object) != self.sampler.space.bin
    }

    /// Keeps an edit if it applies, and leads to a smaller valid input of which the predicate holds.
    fn attempt(&mut self, edit: impl FnOnce(&mut Draft) -> bool) -> bool {
        if self.is_done() {
            return false;
        }
        self.edits += 1 + self.size.objects as u64 / 50;
        let space = self.sampler.space;
        let placement = space.placement_of(&self.best);
        let mut draft = Draft::new(self.sampler, self.best.clone(), placement, Style::FRUGAL, random(0, self.edits));
        if !edit(&mut draft) || !draft.settle() {
            return false;
        }
        let (size, mut edited) = (Size::of(self.sampler, &draft.store), draft.store);
        if size >= self.size || !space.is_valid(&mut edited) {
            return false;
        }
        let verdict = (self.predicate)(&edited);
        match verdict {
            Verdict::Holds => (self.best, self.size) = (edited, size),
            Verdict::Fails => {}
            Verdict::Stop => self.edits = MOST_EDITS,
        }
        verdict == Verdict::Holds
    }
}
