//! The files that a report points into, each with what there is to say at its lines.

use std::collections::BTreeMap;
use std::sync::Arc;

use motet_base::{FileId, Source, Span, World};
use motet_suite::coverage::FileCoverage;
use rustc_hash::FxHashMap;

use super::Page;
use super::highlight::{Syntax, Token};
use crate::{Entry, Part, Report};

pub(super) struct Sources<'a> {
    world: &'a World,
    pub files: Vec<File<'a>>,
    /// A file that was read twice has two ids, and one page.
    indices: FxHashMap<FileId, usize>,
}

pub(super) struct File<'a> {
    pub source: Arc<Source>,
    pub tokens: Vec<Token>,
    pub coverage: Option<&'a FileCoverage>,
    /// By line, the pages of the entries and gaps that are about it.
    pub notes: BTreeMap<usize, Vec<Page>>,
}

impl<'a> Sources<'a> {
    pub fn new(world: &'a World, report: &'a Report, gaps: &[Entry]) -> Self {
        let mut sources = Sources { world, files: Vec::new(), indices: FxHashMap::default() };
        for covered in report.coverage.iter().flat_map(|coverage| &coverage.files) {
            sources.add(covered.source.span(0..0), None).into_iter().for_each(|file| file.coverage = Some(covered));
        }
        for (index, entry) in report.entries.iter().enumerate() {
            let page = Some(Page::Entry(index));
            sources.add(entry.span, page);
            sources.add(entry.blamed(), page);
            let steps = entry.parts.iter().flat_map(Part::places);
            for span in entry.diagnostics.iter().flat_map(|it| it.places()).chain(steps.map(|step| step.0)) {
                sources.add(span, None);
            }
        }
        for (index, gap) in gaps.iter().enumerate() {
            sources.add(gap.span, Some(Page::Gap(index)));
        }
        sources
    }

    fn add(&mut self, span: Span, note: Option<Page>) -> Option<&mut File<'a>> {
        let span = self.world.outermost(span);
        let (source, files, disk) = (self.world.source(span.file)?, &self.files, &self.world.files);
        let index = *self.indices.entry(span.file).or_insert_with(|| {
            let is_same = |file: &File| {
                file.source.text == source.text && disk.identity(&file.source.path) == disk.identity(&source.path)
            };
            files.iter().position(is_same).unwrap_or(files.len())
        });
        if index == self.files.len() {
            let tokens = Syntax::of(&source.path).tokens(&source.text);
            self.files.push(File { source: source.clone(), tokens, coverage: None, notes: BTreeMap::new() });
        }
        let notes = self.files[index].notes.entry(source.line_at(span.start as usize).0).or_default();
        notes.extend(note.filter(|note| notes.last() != Some(note)));
        self.files.get_mut(index)
    }

    /// The index of a place's file, and the place in that file.
    pub fn find(&self, span: Span) -> Option<(usize, Span)> {
        let span = self.world.outermost(span);
        Some((*self.indices.get(&span.file)?, span))
    }
}
