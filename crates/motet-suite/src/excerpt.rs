//! Texts, models and lists, cut to what a message can hold.

use std::time::Duration;

use motet_base::{Diagnostic, Span, World};
use motet_model::{ResourceId, Store};
use similar::{ChangeTag, TextDiff};

const MOST_LINES: usize = 30;
const MOST_CHARACTERS: usize = 160;
const MOST_PLACES: usize = 5;
/// A model with more objects is not shown.
const SMALL_MODEL: usize = 20;
/// After this, the diff of two huge texts settles for a longer script.
const DIFF_TIME: Duration = Duration::from_secs(2);

/// A heading, and indented lines under it.
pub(crate) fn listing(heading: &str, lines: impl IntoIterator<Item = String>) -> String {
    let mut lines = lines.into_iter();
    let mut note = heading.to_owned();
    for line in lines.by_ref().take(MOST_LINES) {
        note = note + "\n  " + &shortened(&line, MOST_CHARACTERS * 2);
    }
    match lines.count() {
        0 => note,
        more => format!("{note}\n  … and {more} more"),
    }
}

/// The first diagnostics, the last of which says how many others there are.
pub(crate) fn first_few(diagnostics: impl IntoIterator<Item = Diagnostic>) -> Vec<Diagnostic> {
    let mut diagnostics = diagnostics.into_iter();
    let mut few: Vec<_> = diagnostics.by_ref().take(MOST_PLACES).collect();
    if let (Some(last), more @ 1..) = (few.last_mut(), diagnostics.count()) {
        last.notes.push(format!("… and {more} more like these"));
    }
    few
}

/// A note that shows a model, if it is small.
pub(crate) fn model(store: &Store, resource: ResourceId, title: &str) -> Option<String> {
    match store.descendants_of(resource).take(SMALL_MODEL + 1).count() {
        0 => Some(format!("{title} is empty")),
        1..=SMALL_MODEL => {
            Some(listing(&format!("{title} is:"), motet_notation::print(store, resource).lines().map(str::to_owned)))
        }
        _ => None,
    }
}

/// What is written at a place, on one short line.
pub(crate) fn source(world: &World, span: Span) -> String {
    let text = world.text(span);
    let lines: Vec<_> = text.lines().map(str::trim).collect();
    shortened(&lines.join(" "), MOST_CHARACTERS / 2)
}

/// A note with the lines in which two texts differ, and a few around them.
pub(crate) fn diff(expected: &str, actual: &str) -> String {
    let diff = TextDiff::configure().timeout(DIFF_TIME).diff_lines(expected, actual);
    let common = expected.chars().zip(actual.chars()).take_while(|(a, b)| a == b);
    let column = common.fold(0, |column, (c, _)| if c == '\n' { 0 } else { column + 1 });
    // Where the first difference lies far along a line, all lines are shown from shortly before that.
    let hidden = if column > MOST_CHARACTERS { column - MOST_CHARACTERS / 4 } else { 0 };
    let mut lines = Vec::new();
    for hunk in diff.grouped_ops(2) {
        lines.extend(hunk.first().map(|first| format!("@@ line {}", first.new_range().start + 1)));
        for change in hunk.iter().flat_map(|step| diff.iter_changes(step)) {
            let line = change.value().strip_suffix('\n').unwrap_or(change.value());
            let line =
                &if hidden > 0 { "…".chars().chain(line.chars().skip(hidden)).collect() } else { line.to_owned() };
            lines.push(match change.tag() {
                ChangeTag::Equal => format!("  {}", shortened(line, MOST_CHARACTERS)),
                tag => format!("{tag} {}", with_blanks_shown(line)),
            });
            if change.missing_newline()
                && change.tag() != ChangeTag::Equal
                && expected.ends_with('\n') != actual.ends_with('\n')
            {
                lines.push("\\ no line end".into());
            }
        }
    }
    listing("- expected, + actual:", lines)
}

fn with_blanks_shown(line: &str) -> String {
    let text = line.trim_end_matches(' ');
    text.replace('\t', "→").replace('\r', "␍") + &"·".repeat(line.len() - text.len())
}

/// At most so many characters, none of which controls a terminal.
fn shortened(text: &str, most: usize) -> String {
    motet_base::shortened(text, most).replace(|c: char| c.is_control() && c != '\t', "\u{FFFD}")
}
