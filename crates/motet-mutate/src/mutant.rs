//! A mutant is one replacement in the text of one file.

use std::ops::RangeInclusive;
use std::sync::Arc;

use motet_base::{Source, Span};
use rustc_hash::FxHashMap;
use similar::TextDiff;

use crate::Operator;

pub(crate) const MARK: &str = "\u{FEFF}";

#[derive(Clone)]
pub struct Mutant {
    pub operator: &'static Operator,
    /// "`>` becomes `>=`"
    pub description: String,
    /// The original file.
    pub source: Arc<Source>,
    /// What is replaced in it. It is empty where text is only added.
    pub span: Span,
    pub replacement: String,
    /// The file starts with a byte order mark, which is no part of its text.
    pub(crate) has_mark: bool,
}

impl Mutant {
    /// The whole file, changed.
    pub fn text(&self) -> String {
        let mut text = self.source.text.clone();
        text.replace_range(self.span.range(), &self.replacement);
        text
    }

    /// The first and the last line that it changes in the original.
    pub fn lines(&self) -> RangeInclusive<usize> {
        let line = |offset: u32| self.source.line_at(offset as usize).0;
        line(self.span.start)..=line(self.span.end.saturating_sub(1).max(self.span.start))
    }

    /// The change as a unified diff, which `patch -p0` applies.
    pub fn diff(&self) -> String {
        let (path, mark) = (self.source.path.to_string_lossy(), if self.has_mark { MARK } else { "" });
        let [old, new] = [&self.source.text, &self.text()].map(|text| [mark, text].concat());
        TextDiff::from_lines(&old, &new).unified_diff().context_radius(1).header(&path, &path).to_string()
    }

    /// The changed file, encoded so that whatever read the bytes of the `original` reads the rest of the text alike.
    pub fn bytes(&self, original: &[u8]) -> Vec<u8> {
        let (old, new) = (&self.source.text, self.text());
        if original == old.as_bytes() {
            return new.into_bytes();
        }
        if old.chars().count() == original.len() {
            let table: FxHashMap<_, _> = old.chars().zip(original.iter().copied()).collect();
            return new.chars().map(|character| table.get(&character).copied().unwrap_or(character as u8)).collect();
        }
        // A byte order mark overrules the encoding that a file declares.
        [MARK, &new].concat().into_bytes()
    }
}
