//! The suites of a test of generated text as a table: its levels down, and its criteria across.

use std::fmt::Write;

use motet_base::{Severity, Span};
use motet_suite::{InputCounts, TestResult, Verdict};

use crate::text::{BOLD, harmless, styled};

/// One table for each test that has levels and criteria. With `lists_all`, those that pass have theirs too.
pub(crate) fn tables(results: &[TestResult], lists_all: bool) -> String {
    let suites: Vec<_> = results.iter().filter(|result| result.level.is_some() && result.criterion.is_some()).collect();
    let tests = suites.chunk_by(|a, b| a.span == b.span && a.stem() == b.stem());
    let is_shown = |suites: &&[&TestResult]| {
        let has = |verdict| suites.iter().any(|suite| suite.verdict == verdict);
        has(Verdict::Failed) || lists_all && has(Verdict::Passed)
    };
    tests.filter(is_shown).map(table).collect()
}

/// Whether two suites of one test and one level fail with the same errors at the same places.
pub(crate) fn fail_alike(a: &TestResult, b: &TestResult) -> bool {
    fn errors(suite: &TestResult) -> impl Iterator<Item = (Span, &str)> {
        let errors = suite.diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error);
        errors.map(|error| (error.span, error.message.as_str()))
    }
    let is_of_row = (a.span, a.level) == (b.span, b.level) && a.level.is_some() && a.stem() == b.stem();
    is_of_row && [a.verdict, b.verdict] == [Verdict::Failed; 2] && errors(a).eq(errors(b))
}

fn table(suites: &[&TestResult]) -> String {
    let mut criteria: Vec<_> = suites.iter().filter_map(|suite| suite.criterion).collect();
    criteria.sort();
    criteria.dedup();
    let title = harmless(suites[0].stem());
    let first = title.chars().count().max("conformance".len());
    let width = suites.iter().map(|suite| cell(suite).len()).fold("constructs".len(), usize::max);
    let heads: String = criteria.iter().map(|criterion| format!("   {:width$}", criterion.name())).collect();
    let mut out = format!("{BOLD}{title:first$}{BOLD:#}{}\n", heads.trim_end());
    for row in suites.chunk_by(|a, b| a.level == b.level) {
        let _ = write!(out, "{:first$}", row[0].level.map_or("", |level| level.name()));
        let mut gap = 0;
        for &criterion in &criteria {
            let suite = row.iter().find(|suite| suite.criterion == Some(criterion));
            let (style, text) = suite.map(|suite| (styled(suite.verdict).0, cell(suite))).unwrap_or_default();
            let _ = write!(out, "{:gap$}   {style}{text}{style:#}", "");
            gap = width - text.len();
        }
        out.push('\n');
    }
    out + "\n"
}

fn cell(suite: &TestResult) -> String {
    let InputCounts { passed, failed, unjudged } = suite.inputs.unwrap_or_default();
    let all = passed + failed + unjudged;
    match suite.verdict {
        Verdict::Passed if failed > 0 => format!("failing {failed}/{all}"),
        Verdict::Passed => format!("ok {passed}/{all}"),
        Verdict::Failed if failed > 0 => format!("FAIL {failed}/{all}"),
        Verdict::Failed => "FAIL".into(),
        Verdict::Skipped => "not judged".into(),
        Verdict::Refused => "ERROR".into(),
    }
}
