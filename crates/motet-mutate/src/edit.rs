//! What an operator proposes.

use motet_base::{Span, shortened};

use crate::sites::between;

/// The alternatives that are tried for one place.
const MOST_REPLACEMENTS: usize = 4;
/// The characters of code that a description quotes.
const LONGEST_QUOTE: usize = 48;

pub(crate) struct Edit {
    pub span: Span,
    /// The first that compiles makes the mutant.
    pub replacements: Vec<String>,
    /// Where quoting the old and the new text would not tell enough.
    description: Option<String>,
}

impl Edit {
    pub fn new(span: Span, replacement: impl Into<String>) -> Self {
        Self::first_of(span, vec![replacement.into()])
    }

    pub fn first_of(span: Span, mut replacements: Vec<String>) -> Self {
        replacements.truncate(MOST_REPLACEMENTS);
        Edit { span, replacements, description: None }
    }

    pub fn delete(span: Span) -> Self {
        Self::new(span, "")
    }

    /// Deletes an item of a list, with the comma after it or else the one before it.
    pub fn delete_item(items: &[Span], index: usize) -> Self {
        let item = items[index];
        Self::delete(match (items[..index].last(), items.get(index + 1)) {
            (_, Some(&next)) => item.to(between(item, next)),
            (Some(&previous), None) => between(previous, item).to(item),
            (None, None) => item,
        })
    }

    pub fn described(self, description: String) -> Self {
        Edit { description: Some(description), ..self }
    }

    /// In words, given the text of its span and one of its replacements.
    pub fn describe(&self, old: &str, new: &str) -> String {
        match (&self.description, quoted(old), quoted(new)) {
            (Some(description), ..) => description.clone(),
            (_, Some(old), Some(new)) => format!("{old} becomes {new}"),
            (_, Some(old), None) => format!("{old} is deleted"),
            (_, None, new) => format!("{} is added", new.unwrap_or_default()),
        }
    }
}

/// Code on one line, in backticks and without the comma that joins it to a list.
fn quoted(code: &str) -> Option<String> {
    let code = code.trim();
    let code = Some(code.trim_matches(',').trim()).filter(|rest| !rest.is_empty()).unwrap_or(code);
    let line = code.split_whitespace().collect::<Vec<_>>().join(" ");
    (!line.is_empty()).then(|| format!("`{}`", shortened(&line, LONGEST_QUOTE)))
}
