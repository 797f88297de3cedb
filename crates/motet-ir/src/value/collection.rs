//! Collections and maps. They keep the order of insertion, so that every run repeats.

use std::cell::{Cell, Ref, RefCell};

use ecow::EcoVec;
use indexmap::IndexMap;
use motet_base::deeper;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::{Equality, Key, Kinds, Value};

/// A list that is copied only when a shared one is changed.
pub type Items = EcoVec<Value>;

/// The length from which a collection that is asked for its members keeps a set of them.
const LONG: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CollectionKind {
    Sequence,
    OrderedSet,
    Set,
    Bag,
}

impl CollectionKind {
    pub fn of(ordered: bool, unique: bool) -> Self {
        match (ordered, unique) {
            (true, false) => CollectionKind::Sequence,
            (true, true) => CollectionKind::OrderedSet,
            (false, true) => CollectionKind::Set,
            (false, false) => CollectionKind::Bag,
        }
    }

    pub fn named(name: &str) -> Option<Self> {
[Self::Sequence, Self::OrderedSet, Self::Set, Self::Bag].into_iter().find(|kind| kind.name() == name)
}

pub fn is_ordered(self) -> bool {
        matches!(self, CollectionKind::Sequence | CollectionKind::OrderedSet)
    }

    pub fn is_unique(self) -> bool {
        matches!(self, CollectionKind::Set | CollectionKind::OrderedSet)
    }

    pub fn name(self) -> &'static str {
        ["Sequence", "OrderedSet", "Set", "Bag"][self as usize]
    }

    pub fn kinds(self) -> Kinds {
        [Kinds::SEQUENCE, Kinds::ORDERED_SET, Kinds::SET, Kinds::BAG][self as usize]
    }
}

/// Epsilon changes a collection in place, and all who hold it see that. The other languages only make new ones.
#[derive(Debug)]
pub struct Collection {
    pub kind: CollectionKind,
    pub equality: Equality,
    /// A library that changes collections must refuse to change this one.
    pub read_only: bool,
    items: RefCell<Items>,
    members: RefCell<Option<Box<FxHashSet<Key>>>>,
    changes: Cell<u32>,
}

impl Collection {
    /// A collection of these elements. A unique kind keeps the first of equal ones.
    pub fn new(kind: CollectionKind, equality: Equality, items: impl IntoIterator<Item = Value>) -> Self {
        if !kind.is_unique() {
            return Self::from_distinct(kind, equality, items.into_iter().collect());
        }
        let collection = Self::from_distinct(kind, equality, Items::new());
        for item in items {
            collection.push(item);
        }
        collection
    }

    /// As [`Collection::new`], in constant time, for elements that hold no repeat if the kind is unique.
    pub fn from_distinct(kind: CollectionKind, equality: Equality, items: Items) -> Self {
        Collection { kind, equality, read_only: false, items: items.into(), members: None.into(), changes: 0.into() }
    }

    /// The elements as they are now.
    pub fn items(&self) -> Items {
        self.items.borrow().clone()
    }

    pub fn len(&self) -> usize {
        self.items.borrow().len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn get(&self, index: usize) -> Option<Value> {
        self.items.borrow().get(index).cloned()
    }

    pub fn position(&self, wanted: &Value) -> Option<usize> {
        self.items.borrow().iter().position(|item| self.equality.holds(item, wanted))
    }

    pub fn contains(&self, wanted: &Value) -> bool {
        if self.len() < LONG {
            return self.position(wanted).is_some();
        }
        let key = |value: &Value| Key(value.clone(), self.equality);
        if self.members.borrow().is_none() {
            self.members.replace(Some(Box::new(self.items().iter().map(key).collect())));
        }
        self.members.borrow().as_ref().is_some_and(|members| members.contains(&key(wanted)))
    }

    /// Appends. Whether it did: a unique kind ignores a repeat.
    pub fn push(&self, item: Value) -> bool {
        if self.kind.is_unique() && self.contains(&item) {
            return false;
        }
        if let Some(mut members) = self.members.take() {
            members.insert(Key(item.clone(), self.equality));
            self.members.replace(Some(members));
        }
        self.items.borrow_mut().push(item);
        self.changes.set(self.changes.get().wrapping_add(1));
        true
    }

    /// Any other change. `edit` must leave a unique kind without repeats, and finds the collection itself empty.
    pub fn edit<T>(&self, edit: impl FnOnce(&mut Items) -> T) -> T {
        let mut items = self.items.take();
        let length = items.len();
        self.members.take();
        let result = edit(&mut items);
        self.changes.set(self.changes.get().wrapping_add((items.len() != length).into()));
        self.items.replace(items);
        result
    }

    /// Counts the changes of length, as Java's lists do to notice one during a loop.
    pub fn changes(&self) -> u32 {
        self.changes.get()
    }
}

impl Drop for Collection {
    /// A program can nest collections as deeply as it likes.
    fn drop(&mut self) {
        let items = self.items.take();
        deeper(|| drop(items));
    }
}

type Entries = IndexMap<Key, Value, FxBuildHasher>;

/// Keys are compared as Java compares them.
#[derive(Debug, Default)]
pub struct Map(RefCell<Entries>, Option<Arrange>);

type Arrange = fn(&mut [(Value, Value)]);

impl Map {
    /// A map that lists its entries as `arrange` sorts them, as a `TreeMap` does.
    pub fn arranged(arrange: Arrange) -> Self {
        Map(RefCell::default(), Some(arrange))
    }

    pub fn len(&self) -> usize {
        self.0.borrow().len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn get(&self, key: &Value) -> Option<Value> {
        self.0.borrow().get(&Key::java(key.clone())).cloned()
    }

    /// Gives the value that the key had. A key that was there keeps its place.
    pub fn insert(&self, key: Value, value: Value) -> Option<Value> {
        self.edit(|entries| entries.insert(Key::java(key), value))
    }

    pub fn remove(&self, key: &Value) -> Option<Value> {
        self.edit(|entries| entries.shift_remove(&Key::java(key.clone())))
    }

    pub fn clear(&self) {
        self.0.take();
    }

    pub fn entries(&self) -> Vec<(Value, Value)> {
        let mut entries: Vec<_> = self.0.borrow().iter().map(|(key, value)| (key.0.clone(), value.clone())).collect();
        self.1.inspect(|arrange| arrange(&mut entries));
        entries
    }

    pub(super) fn borrow(&self) -> Ref<'_, Entries> {
        self.0.borrow()
    }

    /// A key may hold the map itself, so the map is not borrowed while keys are hashed.
    fn edit<T>(&self, edit: impl FnOnce(&mut Entries) -> T) -> T {
        let mut entries = self.0.take();
        let result = edit(&mut entries);
        self.0.replace(entries);
        result
    }
}

impl FromIterator<(Value, Value)> for Map {
    fn from_iter<I: IntoIterator<Item = (Value, Value)>>(entries: I) -> Self {
        Map(RefCell::new(entries.into_iter().map(|(key, value)| (Key::java(key), value)).collect()), None)
    }
}

impl Drop for Map {
    fn drop(&mut self) {
        let entries = self.0.take();
        deeper(|| drop(entries));
    }
}
