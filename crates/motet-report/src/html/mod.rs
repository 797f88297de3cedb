//! A report as a folder of pages that need no network and run no script.

mod coverage;
mod entry;
mod figure;
mod folder;
mod frame;
mod highlight;
mod listing;
mod results;
mod sources;

use motet_base::World;
use rayon::prelude::*;

use self::sources::Sources;
use crate::markup::Markup;
use crate::{Entry, Report, Tone};

/// Every address is relative to the report's folder, which each page names as its base.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Page {
    Results,
    /// The results with one outcome, by its index.
    Only(usize),
    Entry(usize),
    Coverage,
    Gap(usize),
    Files,
    Source(usize),
    Diagrams,
}

impl std::fmt::Display for Page {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let (kind, index) = match *self {
            Page::Results => return write!(f, "{}", folder::INDEX),
            Page::Only(index) => ("only", Some(index)),
            Page::Entry(index) => ("result", Some(index)),
            Page::Coverage => ("coverage", None),
            Page::Gap(index) => ("gap", Some(index)),
            Page::Files => ("files", None),
            Page::Source(index) => ("source", Some(index)),
            Page::Diagrams => ("diagrams", None),
        };
        let number = index.map(|index| format!("-{}", index + 1)).unwrap_or_default();
        write!(f, "{}/{kind}{number}.html", folder::PAGES)
    }
}

struct Site<'a> {
    world: &'a World,
    report: &'a Report<'a>,
    /// Those of the entries, the gravest first.
    outcomes: Vec<(Tone, &'static str)>,
    /// What the tests do not cover.
    gaps: Vec<Entry>,
    sources: Sources<'a>,
}

impl<'a> Site<'a> {
    fn new(world: &'a World, report: &'a Report) -> Self {
        let mut outcomes: Vec<_> = report.entries.iter().map(|entry| (entry.tone, entry.outcome)).collect();
        outcomes.sort_unstable();
        outcomes.dedup();
        let gaps = report.coverage.map(coverage::gaps).unwrap_or_default();
        Site { world, report, outcomes, sources: Sources::new(world, report, &gaps), gaps }
    }

    /// The pages that every page leads to, each with its label.
    fn tabs(&self) -> Vec<(Page, &'static str)> {
        let tabs = [
            (Page::Results, "Results", true),
            (Page::Coverage, "Coverage", self.report.coverage.is_some()),
            (Page::Files, "Source", !self.sources.files.is_empty()),
            (Page::Diagrams, "Diagrams", !self.report.graphs.is_empty()),
        ];
        tabs.into_iter().filter(|tab| tab.2).map(|(page, label, _)| (page, label)).collect()
    }

    fn pages(&self) -> Vec<(Page, String)> {
        let numbered = |page: fn(usize) -> Page, count: usize| (0..count).map(page);
        let pages: Vec<_> = (self.tabs().into_iter().map(|tab| tab.0))
            .chain(numbered(Page::Only, self.outcomes.len()))
            .chain(numbered(Page::Entry, self.report.entries.len()))
            .chain(numbered(Page::Gap, self.gaps.len()))
            .chain(numbered(Page::Source, self.sources.files.len()))
            .collect();
        let text = |page| {
            let (title, body) = self.content(page);
            (page, self.frame(page, &title, body))
        };
        pages.into_par_iter().map(text).collect()
    }

    /// A page's title and body.
    fn content(&self, page: Page) -> (String, Markup) {
        match page {
            Page::Results => (self.report.title.clone(), self.results(None)),
            Page::Only(index) => (self.outcomes[index].1.into(), self.results(Some(index))),
            Page::Entry(index) => self.entry(&self.report.entries, index, Page::Entry),
            Page::Coverage => ("Coverage".into(), self.report.coverage.map(|it| self.coverage(it)).unwrap_or_default()),
            Page::Gap(index) => self.entry(&self.gaps, index, Page::Gap),
            Page::Files => ("Source".into(), self.files()),
            Page::Source(index) => self.source(index),
            Page::Diagrams => ("Diagrams".into(), self.diagrams()),
        }
    }
}
