//! What each rule has made of each source.
//!
//! A source's entries form a linked list in one flat array, so that a match costs 40 bytes or so and no allocation.

use std::ops::Range;

use motet_ir::Value;

use crate::packed::{ByValue, Packed};

const NONE: u32 = u32::MAX;

/// What one rule knows of one source.
pub(super) struct Entry {
    pub rule: u32,
    next: u32,
    first_target: u32,
    /// The rule's body has started, for its own targets or for those of a rule that extends it.
    pub done: bool,
    pub refused: bool,
    /// In a source's first entry: its equivalents were asked for before.
    pub asked: bool,
}

impl Entry {
    pub fn has_targets(&self) -> bool {
        self.first_target != NONE
    }
}

#[derive(Default)]
pub(super) struct Entries {
    pub all: Vec<Entry>,
    /// The entries with targets, in the order in which they got them.
    pub firings: Vec<u32>,
    /// The source of each entry.
    pub sources: Packed,
    /// The first entry of each source.
    firsts: ByValue,
    targets: Packed,
}

impl Entries {
    #[inline]
    pub fn first(&self, source: &Value) -> Option<usize> {
        self.firsts.get(source).map(|first| first as usize)
    }

    /// The next entry of the same source.
    pub fn next(&self, entry: usize) -> Option<usize> {
        Some(self.all[entry].next).filter(|&next| next != NONE).map(|next| next as usize)
    }

    pub fn of(&self, source: &Value) -> impl Iterator<Item = usize> {
        std::iter::successors(self.first(source), |&entry| self.next(entry))
    }

    #[inline]
    pub fn find(&self, source: &Value, rule: usize) -> Option<usize> {
        self.of(source).find(|&entry| self.all[entry].rule as usize == rule)
    }

    pub fn find_or_add(&mut self, source: &Value, rule: usize) -> usize {
        self.find(source, rule).unwrap_or_else(|| {
            let added = self.all.len() as u32;
            match self.of(source).last() {
                Some(last) => self.all[last].next = added,
                None => self.firsts.insert(source, added),
            }
            self.sources.push(source);
            let rule = rule as u32;
            self.all.push(Entry { rule, next: NONE, first_target: NONE, done: false, refused: false, asked: false });
            added as usize
        })
    }

    pub fn record(&mut self, entry: usize, targets: &[Value]) {
        self.all[entry].first_target = self.targets.len() as u32;
        self.firings.push(entry as u32);
        targets.iter().for_each(|target| self.targets.push(target));
    }

    /// An entry's targets, if it has any. `count` is how many its rule declares.
    pub fn targets(&self, entry: usize, count: usize) -> impl Iterator<Item = Value> {
        self.places_of_targets(entry, count).map(|index| self.targets.get(index))
    }

    /// Appends those to a machine's stack.
    pub fn unpack_targets(&self, entry: usize, count: usize, stack: &mut Vec<Value>) {
        self.targets.unpack(self.places_of_targets(entry, count), stack);
    }

    fn places_of_targets(&self, entry: usize, count: usize) -> Range<usize> {
        let entry = &self.all[entry];
        if entry.has_targets() { entry.first_target as usize..entry.first_target as usize + count } else { 0..0 }
    }
}
