//! What a parser, the database or a tool has found wrong with generated text.

use std::ops::Range;

use motet_base::Source;
use motet_ir::{Fault, FaultKind, Outcome};
use motet_text::{Error, Flaw};

use super::Generated;
use crate::excerpt;

/// The lines that are shown before the one at fault, and the characters that are shown before the fault.
const LINES_BEFORE: usize = 2;
const MOST_BEFORE: usize = 100;

#[derive(Clone, PartialEq)]
pub(crate) struct Complaint {
    pub message: String,
    pub spot: Option<Spot>,
    pub notes: Vec<String>,
}

/// Some bytes of a generated file.
#[derive(Clone, PartialEq)]
pub(crate) struct Spot {
    pub path: String,
    pub bytes: Range<usize>,
}

impl Spot {
    /// A note with its line, a mark under it, and the lines before.
    pub fn shown(&self, text: &str) -> String {
        let source = Source::built_in(text);
        // What is missing belongs right after what is there.
        let before = text.get(..self.bytes.start).unwrap_or(text);
        let start = if self.bytes.is_empty() { before.trim_end().len() } else { before.len() };
        let (place, (_, line)) = (source.location(start), source.line_at(start));
        let hidden = (place.column - 1).saturating_sub(MOST_BEFORE);
        let part = |bytes: Range<usize>| -> String {
            text.get(bytes).unwrap_or_default().chars().skip(hidden).collect::<String>().replace('\t', "    ")
        };
        let earlier = |line: &Range<usize>| Some(source.line_at(line.start.checked_sub(1)?).1);
        let lines: Vec<_> = std::iter::successors(Some(line.clone()), earlier).take(LINES_BEFORE + 1).collect();
        let width = place.line.to_string().len();
        let numbered = |(back, line): (usize, Range<usize>)| format!("{:width$} │ {}", place.line - back, part(line));
        let marked = text.get(start..self.bytes.end.min(line.end)).unwrap_or_default().chars().count();
        let indent = " ".repeat(part(line.start..start).chars().count());
        let marks = format!("{:width$} │ {indent}{}", "", "^".repeat(marked.clamp(1, MOST_BEFORE)));
        let heading = format!("the generated text, at {}:{}:{}:", self.path, place.line, place.column);
        excerpt::listing(&heading, lines.into_iter().enumerate().rev().map(numbered).chain([marks]))
    }
}

impl Generated {
    pub(super) fn complain(&mut self, complaint: Complaint) {
        if !self.complaints.contains(&complaint) {
            self.complaints.push(complaint);
        }
    }

    /// Takes note of a file's flaw, and gives the error that is for a clause to fail with. `what` is true of the file.
    pub(super) fn blame(&mut self, path: &str, what: &str, error: Error) -> Fault {
        let Flaw { message, range } = match flaw(error) {
            Ok(flaw) => flaw,
            Err(limit) => return limit,
        };
        let spot = Some(Spot { path: path.into(), bytes: range });
        self.complain(Complaint { message: format!("`{path}` {what}: {message}"), spot, notes: Vec::new() });
        Fault::error(format!("`{path}` {what}"))
    }
}

/// A limit that was passed ends the test.
pub(super) fn flaw(error: Error) -> Outcome<Flaw> {
    match error {
        Error::Flaw(flaw) => Ok(flaw),
        Error::Limit(refusal) => Err(Fault::new(FaultKind::Limit, refusal)),
    }
}
