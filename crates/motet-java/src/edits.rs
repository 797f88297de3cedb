//! Changes to a source, and the way back from the result.

use std::ops::Range;

use motet_base::{Source, Span};

/// Replacements that do not overlap. Those at one place apply in the order in which they were made.
#[derive(Clone, Default)]
pub(crate) struct Edits(Vec<(Range<usize>, String)>);

impl Edits {
    pub fn insert(&mut self, at: usize, text: impl Into<String>) {
        self.splice(at..at, text);
    }

    pub fn splice(&mut self, range: Range<usize>, text: impl Into<String>) {
        let place = self.0.partition_point(|(other, _)| (other.start, other.end) <= (range.start, range.end));
        self.0.insert(place, (range, text.into()));
    }

    /// Replaces a span but keeps its line ends, so that no line moves.
    pub fn replace(&mut self, source: &Source, span: Span, text: &str) {
        self.splice(span.range(), text.chars().chain(line_ends(source.slice(span))).collect::<String>());
    }

    /// The result, for a part of the source that holds all the edits.
    pub fn apply(&self, source: &Source, part: Range<usize>) -> String {
        let (mut result, mut at) = (String::new(), part.start);
        for (range, text) in &self.0 {
            result.extend([&source.text[at..range.start], text]);
            at = range.end;
        }
        result + &source.text[at..part.end]
    }

    pub fn apply_all(&self, source: &Source) -> String {
        self.apply(source, 0..source.text.len())
    }

    /// Where an offset in the result comes from. New text comes from the start of what it replaced.
    pub fn origin(&self, offset: usize) -> usize {
        let (mut old, mut new) = (0, 0);
        for (range, text) in &self.0 {
            let start = new + range.start - old;
            if offset < start {
                break;
            } else if offset < start + text.len() {
                return range.start;
            }
            (old, new) = (range.end, start + text.len());
        }
        old + offset - new
    }
}

/// A lone CR and a later LF must not join into one line end.
fn line_ends(text: &str) -> impl Iterator<Item = char> {
    let is_after_return = |at: usize| text[..at].ends_with('\r');
    text.char_indices()
        .filter(move |&(at, c)| c == '\r' || c == '\n' || is_after_return(at))
        .map(|(_, c)| if c == '\r' || c == '\n' { c } else { ' ' })
}
