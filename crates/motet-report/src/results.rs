//! The results of tests as the entries of a report.

use motet_base::World;
use motet_suite::{Exhibit, TestResult, Verdict};

use crate::{Entry, Part, Tone, by_file};

/// Grouped by their files.
pub fn entries(world: &World, results: &[TestResult]) -> Vec<Entry> {
    by_file(world, results).flat_map(|(path, results)| results.iter().map(move |result| entry(&path, result))).collect()
}

fn entry(path: &str, result: &TestResult) -> Entry {
    let (outcome, rule) = match result.verdict {
        Verdict::Passed => (("passed", Tone::Good), ""),
        Verdict::Failed => (("failed", Tone::Bad), "test-failed"),
        Verdict::Skipped => (("skipped", Tone::Neutral), ""),
        Verdict::Refused => (("not run", Tone::Broken), "test-not-run"),
    };
    let failure = result.diagnostics.first().filter(|_| result.verdict != Verdict::Passed);
    let models = match &result.counterexample {
        Some(found) => Exhibit::of_input("Counterexample", &found.space, &found.input),
        None => result.record.exhibits.clone(),
    };
    Entry {
        remark: failure.map(|failure| &failure.message).or(result.remarks.first()).cloned().unwrap_or_default(),
        rule,
        diagnostics: result.diagnostics.clone(),
        output: result.remarks.iter().map(|remark| format!("{remark}\n")).collect::<String>() + &result.printed,
        parts: vec![Part::Models(models), Part::Texts(result.record.files.clone())],
        duration: result.duration,
        ..Entry::new(&result.name, path, outcome, result.span)
    }
}
