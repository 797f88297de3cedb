//! Collections and maps. They keep the order of insertion, so that every run repeats.

use std::cell::{Cell, Ref, RefCell};
use std::rc::Rc;

use ecow::EcoVec;
use indexmap::IndexMap;
use indexmap::map::Entry;
use motet_base::deeper;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::{Equality, Key, Kinds, Value};

/// A list that is copied only when a shared one is changed.
pub type Items = EcoVec<Value>;

/// The length from which a collection that is asked for its members keeps an index of them.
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
    /// How often each element occurs.
    members: RefCell<Option<Box<FxHashMap<Key, usize>>>>,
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

    /// As in a `HashSet`, an element that has changed since it came in may not be found.
    pub fn contains(&self, wanted: &Value) -> bool {
        if self.len() < LONG {
            return self.position(wanted).is_some();
        }
        if self.members.borrow().is_none() {
            self.members.replace(Some(Box::new(FxHashMap::with_capacity_and_hasher(self.len(), FxBuildHasher))));
            self.items().iter().for_each(|item| self.index(item));
        }
        self.members.borrow().as_ref().is_some_and(|members| members.contains_key(&Key(wanted.clone(), self.equality)))
    }

    /// Counts an element in the index, if there is one.
    #[inline]
    fn index(&self, item: &Value) {
        if let Some(members) = &mut *self.members.borrow_mut() {
            *members.entry(Key(item.clone(), self.equality)).or_default() += 1;
        }
    }

    /// Appends. Whether it did: a unique kind ignores a repeat.
    pub fn push(&self, item: Value) -> bool {
        if self.kind.is_unique() && self.contains(&item) {
            return false;
        }
        self.index(&item);
        self.items.borrow_mut().push(item);
        self.changes.set(self.changes.get().wrapping_add(1));
        true
    }

    /// For a kind that is not unique, and a position up to the length.
    pub(crate) fn insert(&self, position: usize, item: Value) {
        self.index(&item);
        self.items.borrow_mut().insert(position, item);
        self.changes.set(self.changes.get().wrapping_add(1));
    }

    /// Takes out the element at a position below the length.
    pub(crate) fn remove(&self, position: usize) -> Value {
        let item = self.items.borrow_mut().remove(position);
        self.changes.set(self.changes.get().wrapping_add(1));
        // An element that can change may be in the index under what it once was.
        if let Some(mut members) = self.members.take().filter(|_| item.address().is_none())
            && let Some((key, count)) = members.remove_entry(&Key(item.clone(), self.equality))
        {
            members.extend((count > 1).then_some((key, count - 1)));
            self.members.replace(Some(members));
        }
        item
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

impl Value {
    /// What tells a collection or a map, which can change, from an equal one.
    pub(crate) fn address(&self) -> Option<*const ()> {
        match self {
            Value::Collection(collection) => Some(Rc::as_ptr(collection).cast()),
            Value::Map(map) | Value::Tuple(map) => Some(Rc::as_ptr(map).cast()),
            _ => None,
        }
    }
}

/// Each value comes with its key's rank in the order of insertion, so that a removal need not shift the later ones.
type Entries = IndexMap<Key, (usize, Value), FxBuildHasher>;

/// Keys are compared as Java compares them.
#[derive(Debug, Default)]
pub struct Map {
    entries: RefCell<Entries>,
    next_rank: Cell<usize>,
    arrange: Option<Arrange>,
}

type Arrange = fn(&mut [(Value, Value)]);

impl Map {
    /// A map that lists its entries as `arrange` sorts them, as a `TreeMap` does.
    pub fn arranged(arrange: Arrange) -> Self {
        Map { entries: RefCell::default(), next_rank: 0.into(), arrange: Some(arrange) }
    }

    pub fn len(&self) -> usize {
        self.entries.borrow().len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn get(&self, key: &Value) -> Option<Value> {
        self.entries.borrow().get(&Key::java(key.clone())).map(|(_, value)| value.clone())
    }

    /// Gives the value that the key had. A key that was there keeps its place.
    pub fn insert(&self, key: Value, value: Value) -> Option<Value> {
        self.edit(|entries| match entries.entry(Key::java(key)) {
            Entry::Occupied(known) => Some(std::mem::replace(&mut known.into_mut().1, value)),
            Entry::Vacant(new) => {
                new.insert((self.next_rank.replace(self.next_rank.get() + 1), value));
                None
            }
        })
    }

    pub fn remove(&self, key: &Value) -> Option<Value> {
        self.edit(|entries| entries.swap_remove(&Key::java(key.clone()))).map(|(_, value)| value)
    }

    pub fn clear(&self) {
        self.entries.take();
    }

    pub fn entries(&self) -> Vec<(Value, Value)> {
        let stored = self.borrow();
        let mut ranked = Vec::from_iter(stored.iter());
        ranked.sort_by_key(|(_, (rank, _))| *rank);
        let mut entries: Vec<_> = ranked.into_iter().map(|(key, (_, value))| (key.0.clone(), value.clone())).collect();
        self.arrange.inspect(|arrange| arrange(&mut entries));
        entries
    }

    pub(super) fn borrow(&self) -> Ref<'_, Entries> {
        self.entries.borrow()
    }

    /// A key may hold the map itself, so the map is not borrowed while keys are hashed.
    fn edit<T>(&self, edit: impl FnOnce(&mut Entries) -> T) -> T {
        let mut entries = self.entries.take();
        let result = edit(&mut entries);
        self.entries.replace(entries);
        result
    }
}

impl FromIterator<(Value, Value)> for Map {
    fn from_iter<I: IntoIterator<Item = (Value, Value)>>(entries: I) -> Self {
        let (map, entries) = (Map::default(), entries.into_iter());
        map.edit(|stored| stored.reserve(entries.size_hint().0));
        entries.for_each(|(key, value)| drop(map.insert(key, value)));
        map
    }
}

impl Drop for Map {
    fn drop(&mut self) {
        let entries = self.entries.take();
        deeper(|| drop(entries));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_index_follows_insertions_and_removals() {
        let list = Collection::new(CollectionKind::Sequence, Equality::Java, (0..40).map(Value::Int));
        assert!(list.contains(&7.into()));
        list.insert(0, 7.into());
        list.insert(0, 99.into());
        assert!(list.contains(&99.into()));
        let holds_after_removal = |position| list.contains(&list.remove(position));
        assert_eq!([0, 0, 7].map(holds_after_removal), [false, true, false]);
    }

    #[test]
    fn a_map_keeps_the_order_of_insertion_through_removals() {
        let map: Map = (0..5).map(|key| (Value::Int(key), Value::Null)).collect();
        map.remove(&1.into());
        map.insert(0.into(), true.into());
        map.insert(1.into(), true.into());
        let keys: Vec<_> = map.entries().iter().filter_map(|(key, _)| key.as_i64()).collect();
        assert_eq!(keys, [0, 2, 3, 4, 1]);
    }
}
