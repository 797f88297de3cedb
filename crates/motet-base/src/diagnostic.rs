//! The one type for everything that motet has to say about a file.

use std::ops::{Deref, DerefMut};

use crate::{Limit, Span};

pub type Result<T, E = Diagnostic> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Warning,
    Error,
}

/// One call that was under way.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    /// The caller, as in "called from rule Member2Male".
    pub caller: String,
    pub span: Span,
}

/// A message with its place. [`World::render`](crate::World::render) shows it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic(Box<Parts>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parts {
    pub severity: Severity,
    /// The cause: lower case, no full stop, the user's names in backticks.
    pub message: String,
    pub span: Span,
    /// A few words beside the marked text.
    pub label: Option<String>,
    /// The callers, innermost first.
    pub stack: Vec<Frame>,
    /// More facts. A note may have several lines.
    pub notes: Vec<String>,
    /// What the user can do.
    pub help: Option<String>,
    /// The limit that was passed, if that is the cause.
    pub limit: Option<Limit>,
}

impl Diagnostic {
    pub fn error(span: Span, message: impl Into<String>) -> Self {
        let (severity, message) = (Severity::Error, message.into());
        let (label, stack, notes, help, limit) = Default::default();
        Diagnostic(Box::new(Parts { severity, message, span, label, stack, notes, help, limit }))
    }

    /// The error for a text that is not `what`. Where nothing is `found`, the text has ended.
    pub fn expected(span: Span, what: &str, found: &str) -> Self {
        let shown: String = found.chars().take_while(|c| !c.is_control()).take(40).collect();
        let found = if found.is_empty() { "the end of the text".into() } else { format!("`{shown}`") };
        Self::error(span, format!("expected {what}, found {found}"))
    }

    pub fn warning(span: Span, message: impl Into<String>) -> Self {
        Self::error(span, message).into_warning()
    }

    pub fn into_warning(mut self) -> Self {
        self.severity = Severity::Warning;
        self
    }

    /// An error that belongs to no place in a file.
    pub fn plain(message: impl Into<String>) -> Self {
        Self::error(Span::NONE, message)
    }

    /// Gives the diagnostic a place, unless it has one.
    pub fn or_at(mut self, span: Span) -> Self {
        self.span = self.span.or(span);
        self
    }

    /// Its own place, then those of its callers.
    pub fn places(&self) -> impl Iterator<Item = Span> {
        std::iter::once(self.span).chain(self.stack.iter().map(|frame| frame.span))
    }

    pub fn with_label(mut self, label: impl Into<String>) -> Self {
        self.label = Some(label.into());
        self
    }

    pub fn with_note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// Offers the known name that is nearest to a misspelt one, if any is near.
    pub fn suggesting<S: AsRef<str>>(self, written: &str, known: impl IntoIterator<Item = S>) -> Self {
        match nearest(written, known) {
            Some(name) => self.with_help(format!("did you mean `{}`?", name.as_ref())),
            None => self,
        }
    }
}

impl Deref for Diagnostic {
    type Target = Parts;

    fn deref(&self) -> &Parts {
        &self.0
    }
}

impl DerefMut for Diagnostic {
    fn deref_mut(&mut self) -> &mut Parts {
        &mut self.0
    }
}

/// The known name that `written` most likely stands for. Ties go to the alphabetically first.
pub fn nearest<S: AsRef<str>>(written: &str, known: impl IntoIterator<Item = S>) -> Option<S> {
    // The distance between two texts takes the product of their lengths to find.
    const LONGEST: usize = 200;
    let lower = (written.len() <= LONGEST).then(|| written.to_lowercase())?;
    let allowed = lower.chars().count().div_ceil(3).min(8);
    known
        .into_iter()
        .filter(|name| name.as_ref() != written && name.as_ref().len().abs_diff(written.len()) <= 2 * allowed)
        .map(|name| (strsim::osa_distance(&lower, &name.as_ref().to_lowercase()), name))
        .filter(|(distance, _)| *distance <= allowed && *distance < lower.len())
        .min_by(|a, b| (a.0, a.1.as_ref()).cmp(&(b.0, b.1.as_ref())))
        .map(|(_, name)| name)
}

#[cfg(test)]
mod tests {
    use super::nearest;

    #[test]
    fn only_near_names_are_offered() {
        assert_eq!(nearest("Bok", ["Shelf", "Book"]), Some("Book"));
        assert_eq!(nearest("firstname", ["lastName", "firstName"]), Some("firstName"));
        assert_eq!(nearest("Motion", ["Shelf", "Book"]), None);
        assert_eq!(nearest("x", ["y"]), None);
    }
}
