//! How much of a project's programs and metamodels its tests reach, and whether any test could reach the rest.

mod ledger;
mod metamodel;
mod program;

use std::collections::BTreeMap;
use std::sync::Arc;

use motet_base::{Diagnostic, Name, Source, Span};
use motet_ir::Metamodel;
use motet_model::Schema;
use motet_project::Project;
use motet_search::Options;
use motet_search::solve::Scope;

use self::ledger::Ledger;
use crate::{Exhibit, TestResult};

#[derive(Default)]
pub struct Coverage {
    /// Sorted by path.
    pub files: Vec<FileCoverage>,
    /// The metamodels whose elements are among the items.
    pub metamodels: Vec<(Arc<Schema>, Metamodel)>,
    /// Why something that `motet.toml` names was left out.
    pub warnings: Vec<Diagnostic>,
}

pub struct FileCoverage {
    pub source: Arc<Source>,
    /// In the order of the text.
    pub items: Vec<Item>,
    /// Those on which code or a declaration starts, by number.
    pub lines: BTreeMap<usize, Line>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    Rule,
    Template,
    /// Also an operation, or a query.
    Helper,
    /// One way of a condition.
    Branch,
    /// That an invariant holds, or that it is broken.
    Invariant,
    /// A class, a feature or a literal.
    Element,
}

pub struct Item {
    pub kind: Kind,
    /// "rule Member2Male", or a condition's text.
    pub name: String,
    /// Which way a condition goes, or whether an invariant holds.
    pub way: Option<bool>,
    pub span: Span,
    pub line: usize,
    /// How often the tests reached it.
    pub hits: u64,
    /// None for one that they did reach.
    pub gap: Option<Gap>,
}

/// Whether a test could reach what none does.
#[derive(Clone)]
pub enum Gap {
    /// These models would.
    Open(Vec<Exhibit>),
    /// That is not known, for this reason.
    Unknown(String),
    /// No valid input within the scope does.
    Dead(Scope),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Line {
    pub hits: u64,
    pub is_dead: bool,
}

/// What is dead counts neither for the tests nor against them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub covered: usize,
    pub untested: usize,
    pub dead: usize,
}

/// What a figure is taken of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    Of(Kind),
    Lines,
    /// All items. Lines are left out, since they repeat those.
    Total,
}

impl Coverage {
    /// Of projects, each with its tests' results, which must have [recorded](crate::Recording) their reach.
    pub fn measure(projects: &[(&Project, &[TestResult])], options: &Options) -> Coverage {
        let Some((first, _)) = projects.first() else { return Coverage::default() };
        let results = projects.iter().flat_map(|(_, results)| *results);
        let (mut ledger, mut coverage) = (Ledger::new(&first.world, results), Coverage::default());
        for (project, results) in projects {
            coverage.add_project(&mut ledger, project, results, options);
        }
        Coverage { files: ledger.into_files(), ..coverage }
    }

    /// Every program counts. A metamodel does if a test is of it, or if no program makes its models from those of another.
    fn add_project(&mut self, ledger: &mut Ledger, project: &Project, results: &[TestResult], options: &Options) {
        let mut written = Vec::new();
        for name in project.config.programs.iter().map(|program| &program.name) {
            let added = project.subject(name).and_then(|subject| {
                let metamodel = |id| subject.setting.metamodel_of(id).name;
                let read: Vec<_> = subject.inputs().map(metamodel).collect();
                written.extend(subject.outputs().map(metamodel).filter(|name| !read.contains(name)));
                program::add(ledger, project, &subject, options)
            });
            self.warnings.extend(added.err().map(|error| left_out(error.or_at(name.span), &name.text)));
        }
        let mut names: Vec<_> = project.config.metamodels.iter().map(|it| Name::new(&it.name.text)).collect();
        names.retain(|name| !written.contains(name));
        for tested in results.iter().filter_map(|result| result.record.metamodel) {
            names.extend(Some(tested).filter(|name| !names.contains(name)));
        }
        for name in names {
            match project.metamodel(&name.as_str().into()) {
                Ok(domain) => {
                    metamodel::add(ledger, &domain, options);
                    self.metamodels.push((domain.schema.clone(), domain.metamodels[0].clone()));
                }
                Err(error) => self.warnings.push(left_out(error, &name)),
            }
        }
    }

    pub fn tally(&self, measure: Measure) -> Tally {
        self.files.iter().map(|file| file.tally(measure)).sum()
    }
}

fn left_out(error: Diagnostic, name: &str) -> Diagnostic {
    error.into_warning().with_note(format!("coverage leaves out `{name}`"))
}

impl FileCoverage {
    pub fn tally(&self, measure: Measure) -> Tally {
        let one = |hits: u64, is_dead: bool| Tally {
            covered: usize::from(hits > 0),
            untested: usize::from(hits == 0 && !is_dead),
            dead: usize::from(is_dead),
        };
        if measure == Measure::Lines {
            return self.lines.values().map(|line| one(line.hits, line.is_dead)).sum();
        }
        let counts = |item: &&Item| measure == Measure::Total || measure == Measure::Of(item.kind);
        self.items.iter().filter(counts).map(|item| one(item.hits, item.is_dead())).sum()
    }
}

impl Item {
    pub fn is_dead(&self) -> bool {
        matches!(self.gap, Some(Gap::Dead(_)))
    }

    /// What reports call its state.
    pub fn status(&self) -> &'static str {
        match self.gap {
            None => "covered",
            Some(Gap::Dead(_)) => "dead",
            Some(_) => "untested",
        }
    }

    /// What the tests do not show: "rule Member2Male never fires".
    pub fn lack(&self) -> String {
        let name = &self.name;
        match (self.kind, self.way) {
            (Kind::Branch, way) => format!("`{name}` is never {}", way == Some(true)),
            (Kind::Invariant, Some(true)) => format!("{name} never holds"),
            (Kind::Invariant, _) => format!("{name} is never broken"),
            (Kind::Rule, _) => format!("{name} never fires"),
            (Kind::Template | Kind::Helper, _) => format!("{name} never runs"),
            (Kind::Element, _) => format!("{name} is in no model"),
        }
    }
}

impl Tally {
    /// All but the dead.
    pub fn live(self) -> usize {
        self.covered + self.untested
    }

    /// Rounded down to a tenth, so that 100 means all. None where there is nothing to cover.
    pub fn percent(self) -> Option<f64> {
        (self.live() > 0).then(|| (1000 * self.covered / self.live()) as f64 / 10.0)
    }
}

impl std::iter::Sum for Tally {
    fn sum<I: Iterator<Item = Tally>>(tallies: I) -> Tally {
        tallies.fold(Tally::default(), |a, b| Tally {
            covered: a.covered + b.covered,
            untested: a.untested + b.untested,
            dead: a.dead + b.dead,
        })
    }
}

impl Measure {
    /// In the order of a table's columns.
    pub const ALL: [Measure; 8] = [
        Measure::Of(Kind::Rule),
        Measure::Of(Kind::Template),
        Measure::Of(Kind::Helper),
        Measure::Of(Kind::Branch),
        Measure::Lines,
        Measure::Of(Kind::Invariant),
        Measure::Of(Kind::Element),
        Measure::Total,
    ];

    /// What flags and reports call it.
    pub fn name(self) -> &'static str {
        match self {
            Measure::Of(Kind::Rule) => "rules",
            Measure::Of(Kind::Template) => "templates",
            Measure::Of(Kind::Helper) => "helpers",
            Measure::Of(Kind::Branch) => "branches",
            Measure::Of(Kind::Invariant) => "invariants",
            Measure::Of(Kind::Element) => "metamodel",
            Measure::Lines => "lines",
            Measure::Total => "total",
        }
    }
}
