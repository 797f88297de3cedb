//! Results for people: a line for each case, then what went wrong, then the totals.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use motet_base::{Diagnostic, Severity, World};
use motet_suite::{TestResult, Verdict};
use rustc_hash::FxHashMap;

use crate::levels;
use crate::{by_file, count};

pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const DIM: Style = Style::new().dimmed();
pub(crate) const GREEN: Style = AnsiColor::Green.on_default();
pub(crate) const YELLOW: Style = AnsiColor::Yellow.on_default();
const RED: Style = AnsiColor::Red.on_default().bold();

/// The cases that are named above a failure which they share, and the last printed lines that are shown below it.
const MOST_NAMES: usize = 5;
const MOST_PRINTED: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Output,
    /// For why a test could not be run.
    Errors,
}

/// A part of a report. Its text has ANSI styles, which the stream strips where they are not wanted.
pub type Piece = (Stream, String);

/// With `lists_all`, the cases that pass are listed too.
pub fn text(world: &World, results: &[TestResult], lists_all: bool) -> Vec<Piece> {
    let mut pieces = Vec::new();
    if lists_all {
        pieces.extend(by_file(world, results).map(|(path, results)| (Stream::Output, listing(&path, results))));
    }
    pieces.extend(failures(world, results));
    pieces.push((Stream::Output, levels::tables(results, lists_all)));
    pieces.push((Stream::Output, totals(results)));
    pieces
}

fn label(verdict: Verdict) -> String {
    let (style, word) = styled(verdict);
    format!("{style}{word:5}{style:#}")
}

pub(crate) fn styled(verdict: Verdict) -> (Style, &'static str) {
    match verdict {
        Verdict::Passed => (GREEN, "ok"),
        Verdict::Failed => (RED, "FAIL"),
        Verdict::Skipped => (YELLOW, "skip"),
        Verdict::Refused => (RED, "ERROR"),
    }
}

/// A name or a program's output must not control the terminal.
pub(crate) fn harmless(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n' && c != '\t', "\u{FFFD}")
}

fn listing(path: &str, results: &[TestResult]) -> String {
    let mut out = format!("{BOLD}{path}{BOLD:#}\n");
    for result in results {
        let remark = result.remarks.first().map(|remark| format!("{DIM} — {}{DIM:#}", harmless(remark)));
        let _ = writeln!(out, "  {} {}{}", label(result.verdict), harmless(&result.name), remark.unwrap_or_default());
    }
    out + "\n"
}

/// Cases that fail in just the same way, as all do when their program does not parse, share one explanation.
fn failures(world: &World, results: &[TestResult]) -> Vec<Piece> {
    let mut groups: Vec<(Piece, Vec<&TestResult>)> = Vec::new();
    let mut places = FxHashMap::default();
    for result in results.iter().filter(|result| !result.diagnostics.is_empty()) {
        let stream = if result.verdict == Verdict::Refused { Stream::Errors } else { Stream::Output };
        let first = result.criterion.and_then(|_| results.iter().find(|first| levels::fail_alike(first, result)));
        let explanation = explanation(world, first.unwrap_or(result));
        let place = *places.entry((stream == Stream::Errors, explanation.clone())).or_insert(groups.len());
        if place == groups.len() {
            groups.push(((stream, explanation), Vec::new()));
        }
        groups[place].1.push(result);
    }
    groups.into_iter().map(|((stream, explanation), cases)| (stream, heading(world, &cases) + &explanation)).collect()
}

fn heading(world: &World, cases: &[&TestResult]) -> String {
    let mut out = String::new();
    for case in cases.iter().take(MOST_NAMES) {
        let place = world.location(case.span).map(|place| format!("  {DIM}{place}{DIM:#}")).unwrap_or_default();
        let is_on_other_input = case.criterion.is_some() && case.diagnostics != cases[0].diagnostics;
        let aside = if is_on_other_input { " — at the same place, on another input" } else { "" };
        let _ = writeln!(out, "{} {BOLD}{}{BOLD:#}{place}{aside}", label(case.verdict), harmless(&case.name));
    }
    if cases.len() > MOST_NAMES {
        let _ = writeln!(out, "      … and {} more", cases.len() - MOST_NAMES);
    }
    out
}

fn explanation(world: &World, result: &TestResult) -> String {
    let draw = |diagnostic: &Diagnostic| {
        let text = harmless(&world.render(diagnostic));
        let (severity, rest) = text.split_at(text.find(':').unwrap_or_default());
        let style = if diagnostic.severity == Severity::Error { RED } else { YELLOW };
        format!("{style}{severity}{style:#}{rest}\n")
    };
    let mut out: String = result.diagnostics.iter().map(draw).collect();
    let printed: Vec<_> = result.printed.lines().collect();
    if !printed.is_empty() {
        let hidden = printed.len().saturating_sub(MOST_PRINTED);
        out.push_str(if hidden > 0 { "the last lines that the program printed:\n" } else { "the program printed:\n" });
        out.extend(printed[hidden..].iter().map(|line| format!("  {}\n", harmless(line))));
        out.push('\n');
    }
    out
}

fn totals(results: &[TestResult]) -> String {
    if results.is_empty() {
        return "no case falls to this shard\n".into();
    }
    let kinds = [
        (Verdict::Passed, GREEN, "passed"),
        (Verdict::Failed, RED, "failed"),
        (Verdict::Refused, RED, "could not be run"),
        (Verdict::Skipped, YELLOW, "skipped"),
    ];
    let counts = kinds.into_iter().map(|(verdict, style, words)| (count(results, verdict), style, words));
    let parts =
        counts.filter(|(count, ..)| *count > 0).map(|(count, style, words)| format!("{style}{count} {words}{style:#}"));
    parts.collect::<Vec<_>>().join(", ") + "\n"
}
