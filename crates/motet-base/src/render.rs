//! A diagnostic as plain text.

use std::fmt::Write;

use crate::{Diagnostic, Frame, Severity, Source, Span, World};

/// Characters shown on each side of the start of a span. A model may be one line of many megabytes.
const REACH: usize = 100;
/// Callers shown at each end of a stack. Only runaway recursion has more.
const STACK_ENDS: usize = 50;
/// Characters shown at each end of a line of a message, which may quote a huge name or value.
const LINE_ENDS: usize = 1_000;
/// Lines shown at each end of a message or a note.
const TEXT_ENDS: usize = 200;

impl World {
    /// The message, the place with its source line, the callers, the notes and the help. It ends with a line end.
    pub fn render(&self, diagnostic: &Diagnostic) -> String {
        let severity = if diagnostic.severity == Severity::Error { "error" } else { "warning" };
        let mut out = format!("{severity}: {}\n", abridged(&diagnostic.message));
        let place = self.location(diagnostic.span).zip(self.source(diagnostic.span.file));
        let gutter = " ".repeat(place.as_ref().map_or(1, |(location, _)| location.line.to_string().len()));
        if let Some((location, source)) = place {
            let (line, marks) = excerpt(&source, diagnostic.span);
            let label = diagnostic.label.as_ref().map(|label| format!(" {}", abridged(label))).unwrap_or_default();
            let _ = write!(out, "{gutter} ┌─ {location}\n{gutter} │\n{} │ {line}\n", location.line);
            let _ = writeln!(out, "{gutter} │ {marks}{label}");
        }
        let help = diagnostic.help.iter().map(|help| format!("help: {help}"));
        for note in self.callers(&diagnostic.stack).into_iter().chain(diagnostic.notes.iter().cloned()).chain(help) {
            let _ = writeln!(out, "{gutter} = {}", abridged(note.trim_end()).replace('\n', &format!("\n{gutter}   ")));
        }
        out
    }

    fn callers(&self, stack: &[Frame]) -> Vec<String> {
        let describe = |calls: &[Frame]| {
            let place = self.location(calls[0].span).map(|location| format!(", {location}")).unwrap_or_default();
            let times = if calls.len() > 1 { format!(" ({} times)", calls.len()) } else { String::new() };
            format!("called from {}{place}{times}", calls[0].caller)
        };
        let mut lines: Vec<_> = stack.chunk_by(|a, b| a == b).map(describe).collect();
        if lines.len() > 2 * STACK_ENDS {
            let hidden = STACK_ENDS..lines.len() - STACK_ENDS;
            lines.splice(hidden.clone(), [format!("… {} more calls …", hidden.len())]);
        }
        lines
    }
}

/// A text without the middle of each very long line, and without its middle lines if there are very many.
pub fn abridged(text: &str) -> String {
    let shorten = |line: &str| match (line.char_indices().nth(LINE_ENDS), line.char_indices().nth_back(LINE_ENDS)) {
        (Some((head, _)), Some((tail, _))) if head < tail => format!("{} … {}", &line[..head], &line[tail..]),
        _ => line.to_owned(),
    };
    let mut lines: Vec<_> = text.split('\n').map(shorten).collect();
    if lines.len() > 2 * TEXT_ENDS + 1 {
        let hidden = TEXT_ENDS..lines.len() - TEXT_ENDS;
        lines.splice(hidden.clone(), [format!("… {} more lines …", hidden.len())]);
    }
    lines.join("\n")
}

/// The line in which a span starts, and a line that marks the span under it.
fn excerpt(source: &Source, span: Span) -> (String, String) {
    let (_, line) = source.line_at(span.start as usize);
    let start = (span.start as usize).min(line.end);
    let piece = |range| source.text.get(range).unwrap_or_default();
    let (before, after): (&str, &str) = (piece(line.start..start), piece(start..line.end));
    let before = match before.char_indices().nth_back(REACH) {
        Some((cut, _)) => format!("…{}", &before[cut..]),
        None => before.to_owned(),
    };
    let shown = after.char_indices().nth(REACH).map_or(after, |(cut, _)| &after[..cut]);
    let marked = shown.get(..span.range().len()).unwrap_or(shown);
    let ellipsis = if shown.len() < after.len() { "…" } else { "" };
    let width = |text| printable(text).chars().count();
    (printable(&format!("{before}{shown}{ellipsis}")), " ".repeat(width(&before)) + &"^".repeat(width(marked).max(1)))
}

/// A file's control characters must not reach the terminal.
fn printable(text: &str) -> String {
    text.replace('\t', "    ").replace(char::is_control, "\u{FFFD}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shows_place_callers_and_help() {
        let world = World::in_memory([]);
        let source = world.add("a.etl", "rule A\r\n\treturn self.x.y;");
        let mut error = Diagnostic::error(source.span(16..22), "no").with_label("here").with_help("mend it");
        error.stack = vec![Frame { caller: "rule A".into(), span: source.span(0..4) }; 2];
        let expected = "error: no\n  ┌─ a.etl:2:9\n  │\n2 │     return self.x.y;\n  │            ^^^^^^ here\n  \
                        = called from rule A, a.etl:1:1 (2 times)\n  = help: mend it\n";
        assert_eq!(world.render(&error), expected);
    }

    #[test]
    fn a_huge_message_keeps_its_ends() {
        let error = Diagnostic::plain(format!("`{}` is unknown", "é".repeat(100_000))).with_note("a\n".repeat(100_000));
        let text = World::in_memory([]).render(&error);
        assert!(text.len() < 10_000 && text.contains("é` is unknown") && text.contains("… 99600 more lines …"));
    }

    #[test]
    fn a_huge_line_is_cut() {
        let world = World::in_memory([]);
        let source = world.add("a.xmi", "é".repeat(100_000));
        assert!(world.render(&Diagnostic::error(source.span(50_000..150_000), "no")).len() < 1_000);
    }
}
