//! What a command has found, in the one form from which JUnit XML, SARIF, annotations and HTML are written.

use std::time::Duration;

use motet_base::{Diagnostic, Severity, Span, World};
use motet_suite::Exhibit;
use motet_suite::coverage::Coverage;

use crate::graph::Graph;

pub struct Report<'a> {
    /// "test"
    pub command: &'static str,
    /// What the command was about.
    pub title: String,
    /// Its conclusion, in a line.
    pub summary: String,
    pub entries: Vec<Entry>,
    pub coverage: Option<&'a Coverage>,
    /// Pictures of the whole, such as a chain or the control flow of its rules.
    pub graphs: Vec<Graph>,
}

/// A test's case, a finding, a mutant or a path.
pub struct Entry {
    pub name: String,
    /// Neighbours of one group are listed together.
    pub group: String,
    /// "passed", "survived"
    pub outcome: &'static str,
    pub tone: Tone,
    pub span: Span,
    /// A few words that a list shows beside the name.
    pub remark: String,
    /// The kind of alert that it raises, such as "invalid-output". By default it is the outcome.
    pub rule: &'static str,
    /// What tells it from others in later runs, whatever lines it has moved to. By default it is the name.
    pub key: String,
    /// What a mutant changes, as a unified diff.
    pub change: Option<String>,
    pub diagnostics: Vec<Diagnostic>,
    /// What it said or printed.
    pub output: String,
    pub parts: Vec<Part>,
    pub duration: Duration,
}

/// From the gravest on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tone {
    /// The job could not be done.
    Broken,
    Bad,
    Warning,
    Good,
    /// Skipped, or left out of the count.
    Neutral,
}

/// Something that an entry's page shows. Most have a heading.
pub enum Part {
    /// OCL, or the object notation.
    Code(String, String),
    Lines(String, Vec<String>),
    /// In the unified format.
    Diff(String, String),
    /// Generated texts, each with its title.
    Texts(Vec<(String, String)>),
    /// Places that a run goes through, each with what happens there.
    Trail(Vec<(Span, String)>),
    /// Statements, each with the place that it is about.
    Places(String, Vec<(Span, String)>),
    /// They are drawn side by side.
    Models(Vec<Exhibit>),
    Graph(Graph),
}

impl Part {
    pub(crate) fn places(&self) -> &[(Span, String)] {
        if let Part::Trail(places) | Part::Places(_, places) = self { places } else { &[] }
    }
}

impl Report<'_> {
    pub fn new(command: &'static str, title: impl Into<String>, entries: Vec<Entry>) -> Self {
        Report { command, title: title.into(), summary: String::new(), entries, coverage: None, graphs: Vec::new() }
    }

    /// The entries that need attention.
    pub(crate) fn alerts(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(|entry| entry.tone <= Tone::Warning)
    }
}

impl Entry {
    pub fn new(
        name: impl Into<String>,
        group: impl Into<String>,
        (outcome, tone): (&'static str, Tone),
        span: Span,
    ) -> Self {
        let (name, group, rule) = (name.into(), group.into(), outcome);
        let (remark, change, diagnostics, output, parts, duration) = Default::default();
        Entry {
            key: name.clone(),
            name,
            group,
            outcome,
            tone,
            span,
            remark,
            rule,
            change,
            diagnostics,
            output,
            parts,
            duration,
        }
    }

    /// One that is nothing but a diagnostic.
    pub fn of(diagnostic: Diagnostic, group: impl Into<String>, outcome: &'static str) -> Self {
        let tone = if diagnostic.severity == Severity::Error { Tone::Bad } else { Tone::Warning };
        let entry = Entry::new(&diagnostic.message, group, (outcome, tone), diagnostic.span);
        Entry { diagnostics: vec![diagnostic], ..entry }
    }

    /// The place at fault.
    pub(crate) fn blamed(&self) -> Span {
        self.diagnostics.first().map_or(self.span, |first| first.span.or(self.span))
    }

    /// Its change and its diagnostics, as plain text.
    pub(crate) fn explanation(&self, world: &World) -> String {
        let diagnostics = self.diagnostics.iter().map(|diagnostic| world.render(diagnostic));
        self.change.iter().cloned().chain(diagnostics).collect::<Vec<_>>().join("\n").trim_end().into()
    }

    /// What an alert says where it stands beside the source: all but the source itself.
    pub(crate) fn message(&self) -> String {
        let mut lines = vec![self.name.clone()];
        for diagnostic in &self.diagnostics {
            lines.extend((diagnostic.message != self.name).then(|| diagnostic.message.clone()));
            lines.extend(diagnostic.notes.iter().map(|note| note.trim_end().to_owned()));
            lines.extend(diagnostic.help.iter().map(|help| format!("help: {help}")));
        }
        lines.join("\n")
    }
}
