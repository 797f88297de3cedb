//! Bounds on the work that an input can cause.

use crate::{Diagnostic, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// Levels of a syntax tree. Each operator of a chain such as `a + b + c` is one.
    pub nesting: u64,
    /// Calls under way at once.
    pub call_depth: u64,
    /// Calls, loop rounds and elements visited in one run.
    pub steps: u64,
    /// What [`Limits::for_objects`] adds to `steps`.
    pub steps_per_object: u64,
    /// Bytes of one string.
    pub value_size: u64,
    /// Elements of one collection.
    pub collection_size: u64,
    /// Objects that one run holds.
    pub objects: u64,
    /// Bytes that the entities of one XML file expand to.
    pub entity_expansion: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Limits {
            nesting: 2_000,
            call_depth: 10_000,
            steps: 50_000_000,
            steps_per_object: 50_000,
            value_size: 20_000_000,
            collection_size: 5_000_000,
            objects: 20_000_000,
            entity_expansion: 10_000_000,
        }
    }
}

/// One of the [`Limits`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Nesting,
    CallDepth,
    Steps,
    ValueSize,
    CollectionSize,
    Objects,
    EntityExpansion,
}

impl Limits {
    /// The limits of a run that starts with this many objects. So an endless loop on a small model ends soon, and a
    /// large model still gets the steps that it needs.
    pub fn for_objects(self, objects: usize) -> Limits {
        let steps = self.steps.saturating_add(self.steps_per_object.saturating_mul(objects as u64));
        Limits { steps, steps_per_object: 0, ..self }
    }

    /// The refusal for passing a limit. It names the flag that raises it.
    pub fn refusal(&self, limit: Limit, span: Span) -> Diagnostic {
        let (message, flag) = match limit {
            Limit::Nesting => (format!("nesting is deeper than the limit of {} levels", self.nesting), "nesting"),
            Limit::CallDepth => {
                (format!("calls are nested deeper than the limit of {}", self.call_depth), "call-depth")
            }
            Limit::Steps => (format!("the run takes more than the limit of {} steps", self.steps), "steps"),
            Limit::ValueSize => (format!("a text is longer than the limit of {} bytes", self.value_size), "value-size"),
            Limit::CollectionSize => (
                format!("a collection has more than the limit of {} elements", self.collection_size),
                "collection-size",
            ),
            Limit::Objects => (format!("the run holds more than the limit of {} objects", self.objects), "objects"),
            Limit::EntityExpansion => (
                format!("entities expand to more than the limit of {} bytes", self.entity_expansion),
                "entity-expansion",
            ),
        };
        let mut refusal = Diagnostic::error(span, message);
        refusal.limit = Some(limit);
        refusal.with_help(format!("if this is meant, raise the limit with `--max-{flag}`"))
    }
}

/// Runs one level of a recursion whose depth the input decides, on more stack if little is left.
#[inline]
pub fn deeper<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 4 << 20, level)
}

/// The stack that a thread should start with, so that [`with_room`] seldom has to find more.
pub const THREAD_STACK: usize = 64 << 20;

/// Runs code that walks a tree as deep as `nesting` without calling [`deeper`] at each level.
#[inline]
pub fn with_room<T>(nesting: u64, walk: impl FnOnce() -> T) -> T {
    const BYTES_PER_LEVEL: usize = if cfg!(debug_assertions) { 12 << 10 } else { 2 << 10 };
    let needed = (nesting.min(1 << 20) as usize + 100) * BYTES_PER_LEVEL;
    stacker::maybe_grow(needed, 2 * needed, walk)
}
