//! What there is to cover, with the tests' counts. Each subject reads its files anew, so places go by path.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use motet_base::{FileId, Source, Span, World};
use motet_search::find::Absence;
use rustc_hash::FxHashMap;

use super::{FileCoverage, Gap, Item, Kind, Line};
use crate::{Exhibit, Reach, TestResult};

/// One item, under all the readings of its file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Key {
    span: Span,
    kind: Kind,
    /// Whether it is the way of false, which comes second.
    is_negative: Option<bool>,
}

/// The code that starts on one line.
#[derive(Default)]
struct Starts {
    /// The count of the first thing that was reached, with its place.
    first: Option<(Span, u64)>,
    /// The items that lead to it. None stands for a way that is no item.
    ways: Vec<Option<Key>>,
    /// An item is declared there. It alone counts, since the code that tries a rule has the rule's place too.
    is_heading: bool,
}

pub(super) struct Ledger<'a> {
    pub world: &'a World,
    texts: Texts<'a>,
    /// Of all tests, with each place in the first reading of its text.
    reach: Reach,
    items: BTreeMap<Key, Item>,
    lines: FxHashMap<(FileId, usize), Starts>,
}

/// The first reading of each text.
struct Texts<'a> {
    world: &'a World,
    by_id: RefCell<FxHashMap<FileId, Option<FileId>>>,
    by_place: RefCell<FxHashMap<Origin, FileId>>,
}

/// A text's path and, if it is inside another, its place there and the text itself.
type Origin = (PathBuf, Option<u32>, String);

impl Texts<'_> {
    /// None for a place that is in no file of the user's: built in, made by a program, or in an archive.
    fn first(&self, span: Span) -> Option<Span> {
        let look_up = || {
            let (source, files) = (self.world.source(span.file)?, &self.world.files);
            let is_in_archive = source.path.ancestors().skip(1).any(|outer| files.is_file(outer));
            let inner = source.embedded_at.map(|_| source.text.clone()).unwrap_or_default();
            let place = (files.identity(&source.path), source.embedded_at.map(|place| place.start), inner);
            (files.is_file(&source.path) && !is_in_archive)
                .then(|| *self.by_place.borrow_mut().entry(place).or_insert(span.file))
        };
        let file = *self.by_id.borrow_mut().entry(span.file).or_insert_with(look_up);
        file.map(|file| Span { file, ..span })
    }

    /// The file on disk that has a place, and the line there.
    fn line(&self, span: Span) -> Option<(Arc<Source>, usize)> {
        let source = self.world.source(self.first(span)?.file)?;
        match source.embedded_at {
            Some(place) => self.line(place),
            None => Some((source.clone(), source.line_at(span.start as usize).0)),
        }
    }
}

impl<'a> Ledger<'a> {
    pub fn new<'r>(world: &'a World, results: impl Iterator<Item = &'r TestResult>) -> Self {
        let texts = Texts { world, by_id: RefCell::default(), by_place: RefCell::default() };
        let mut reach = Reach::default();
        results.for_each(|result| reach.merge_moved(&result.record.reach, |span| texts.first(span)));
        Ledger { world, texts, reach, items: BTreeMap::new(), lines: FxHashMap::default() }
    }

    /// Takes note of an item, unless it is in no file of the user's.
    pub fn item(&mut self, kind: Kind, span: Span, way: Option<bool>, name: impl FnOnce() -> String) -> Option<Key> {
        let ((_, line), span) = (self.texts.line(span)?, self.texts.first(span)?);
        let Reach { entered, decided, verdicts, instantiated, .. } = &self.reach;
        let hits = match kind {
            Kind::Rule | Kind::Template | Kind::Helper => entered.get(&span),
            Kind::Branch => decided.get(&(span, way == Some(true))),
            Kind::Invariant => verdicts.get(&(span, way == Some(true))),
            Kind::Element => instantiated.get(&span),
        };
        let (hits, key) = (hits.copied().unwrap_or(0), Key { span, kind, is_negative: way.map(|way| !way) });
        self.items.entry(key).or_insert_with(|| Item { kind, name: name(), way, span, line, hits, gap: None });
        if kind != Kind::Branch {
            self.add_start(span, hits, Some(key), true);
        }
        Some(key)
    }

    /// Takes note of an expression that runs only by way of an item.
    pub fn expression(&mut self, span: Span, way: Option<Key>) {
        if let Some(span) = self.texts.first(span) {
            self.add_start(span, self.reach.evaluated.get(&span).copied().unwrap_or(0), way, false);
        }
    }

    fn add_start(&mut self, span: Span, hits: u64, way: Option<Key>, is_heading: bool) {
        let Some((source, line)) = self.texts.line(span) else { return };
        let starts = self.lines.entry((source.id, line)).or_default();
        if starts.is_heading && !is_heading {
            return;
        }
        starts.is_heading = is_heading;
        if hits > 0 && starts.first.is_none_or(|(first, _)| span < first) {
            starts.first = Some((span, hits));
        }
        starts.ways.extend(Some(way).filter(|way| !starts.ways.contains(way)));
    }

    /// Whether no test reaches an item, and no input for it is known yet.
    pub fn is_wanted(&self, key: Key) -> bool {
        self.items[&key].hits == 0 && !matches!(self.items[&key].gap, Some(Gap::Open(_)))
    }

    /// What one subject says of an item. It is dead only if it is so in all that have it.
    pub fn settle(&mut self, key: Key, answer: Result<Vec<Exhibit>, Absence>) {
        let Some(Item { gap, .. }) = self.items.get_mut(&key) else { return };
        match answer {
            Ok(models) => *gap = Some(Gap::Open(models)),
            Err(Absence::Unknown(reason)) => *gap = Some(Gap::Unknown(reason)),
            Err(Absence::None(scope, _)) => _ = gap.get_or_insert(Gap::Dead(scope)),
        }
    }

    pub fn into_files(self) -> Vec<FileCoverage> {
        let mut files = BTreeMap::<PathBuf, FileCoverage>::new();
        let empty = |source| FileCoverage { source, items: Vec::new(), lines: BTreeMap::new() };
        let is_dead = |way: &Option<Key>| way.is_some_and(|key| self.items[&key].is_dead());
        for (&(file, number), Starts { first, ways, .. }) in &self.lines {
            let Some(source) = self.world.source(file) else { continue };
            let line =
                Line { hits: first.map_or(0, |first| first.1), is_dead: first.is_none() && ways.iter().all(is_dead) };
            files.entry(source.path.clone()).or_insert_with(|| empty(source)).lines.insert(number, line);
        }
        for item in self.items.into_values() {
            let Some((source, _)) = self.texts.line(item.span) else { continue };
            files.entry(source.path.clone()).or_insert_with(|| empty(source)).items.push(item);
        }
        files.values_mut().for_each(|file| file.items.sort_by_key(|item| item.line));
        files.into_values().collect()
    }
}
