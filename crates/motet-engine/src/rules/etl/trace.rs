//! What each rule has made of each source.
//!
//! A source's entries form a linked list in one flat array, so that a match costs 40 bytes or so and no allocation.

use motet_ir::{Key, Value};
use motet_model::ObjectId;
use rustc_hash::FxHashMap;

const NONE: u32 = u32::MAX;

/// A value in 8 bytes.
#[derive(Clone, Copy)]
pub(super) enum Slim {
    Object(ObjectId),
    /// An index into [`Entries::others`].
    Other(u32),
}

/// What one rule knows of one source.
pub(super) struct Entry {
    pub source: Slim,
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
    /// The first entry of each of the store's own objects.
    first_of_object: Vec<u32>,
    first_of_other: FxHashMap<Key, u32>,
    targets: Vec<Slim>,
    others: Vec<Value>,
}

impl Entries {
    #[inline]
    pub fn first(&self, source: &Value) -> Option<usize> {
        let first = match source {
            Value::Object(object) if !object.is_meta() => self.first_of_object.get(object.index()),
            _ => self.first_of_other(source),
        };
        first.filter(|&&first| first != NONE).map(|&first| first as usize)
    }

    #[cold]
    fn first_of_other(&self, source: &Value) -> Option<&u32> {
        self.first_of_other.get(&Key::java(source.clone()))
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
            match (self.of(source).last(), source) {
                (Some(last), _) => self.all[last].next = added,
                (None, Value::Object(object)) if !object.is_meta() => {
                    let needed = self.first_of_object.len().max(object.index() + 1);
                    self.first_of_object.resize(needed, NONE);
                    self.first_of_object[object.index()] = added;
                }
                (None, _) => drop(self.first_of_other.insert(Key::java(source.clone()), added)),
            }
            let (source, rule) = (self.slim(source), rule as u32);
            self.all.push(Entry {
                source,
                rule,
                next: NONE,
                first_target: NONE,
                done: false,
                refused: false,
                asked: false,
            });
            added as usize
        })
    }

    /// Makes room for this many more matches, among this many objects.
    pub fn reserve(&mut self, matches: usize, objects: usize) {
        self.all.reserve(matches);
        self.firings.reserve(matches);
        self.targets.reserve(matches);
        self.first_of_object.reserve(objects.saturating_sub(self.first_of_object.len()));
    }

    pub fn record(&mut self, entry: usize, targets: &[Value]) {
        self.all[entry].first_target = self.targets.len() as u32;
        self.firings.push(entry as u32);
        for target in targets {
            let target = self.slim(target);
            self.targets.push(target);
        }
    }

    /// An entry's targets, if it has any. `count` is how many its rule declares.
    pub fn targets(&self, entry: usize, count: usize) -> impl Iterator<Item = Value> {
        let recorded = self.targets.get(self.all[entry].first_target as usize..).unwrap_or_default();
        recorded.iter().take(count).map(|&target| self.value(target))
    }

    pub fn value(&self, slim: Slim) -> Value {
        match slim {
            Slim::Object(object) => object.into(),
            Slim::Other(index) => self.others[index as usize].clone(),
        }
    }

    fn slim(&mut self, value: &Value) -> Slim {
        value.as_object().map(Slim::Object).unwrap_or_else(|| {
            self.others.push(value.clone());
            Slim::Other(self.others.len() as u32 - 1)
        })
    }
}
