//! Running one test from the editor.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use motet_base::{Diagnostic, World};
use motet_project::{Flags, Project};
use motet_suite::{Listed, Options, Suite, Verdict};
use rustc_hash::FxHashSet;
use serde_json::{Value, json};

use crate::places::{diagnostic, place};

/// Its arguments are a document, a line, and perhaps a column. It runs the last test that starts there or before.
pub(crate) const COMMAND: &str = "motet.runTest";

/// What came of a test.
pub(crate) struct Report {
    /// As `motet test --format json` has it, without witnesses.
    pub document: Value,
    pub summary: String,
    /// Empty if all is well.
    pub failures: Vec<Value>,
}

/// A test's line and column.
fn start(range: &Value) -> (Option<u64>, Option<u64>) {
    (range["start"]["line"].as_u64(), range["start"]["character"].as_u64())
}

/// One for each test, however many cases it has.
pub(crate) fn lenses(world: &World, uri: &str, cases: &[Listed]) -> Vec<Value> {
    let mut seen = FxHashSet::default();
    let lens = |case: &Listed| {
        let (_, range) = place(world, case.test)?;
        let (line, column) = start(&range);
        let command = json!({"title": "Run test", "command": COMMAND, "arguments": [uri, line, column]});
        Some(json!({"range": range, "command": command}))
    };
    cases.iter().filter(|case| !case.is_skipped && seen.insert(case.test)).filter_map(lens).collect()
}

/// The error is for the user to read.
pub(crate) fn run(
    world: &Arc<World>,
    path: &Path,
    (line, column): (u64, u64),
    interrupted: Arc<AtomicBool>,
) -> Result<Report, String> {
    let told = |errors: &[Diagnostic]| errors.iter().map(|error| world.render(error)).collect::<String>();
    let project = Project::open(world.clone(), path, Flags::default()).map_err(|error| told(&[error]))?;
    let suite = Suite::load(&project, &[path.to_owned()]).map_err(|errors| told(&errors))?;
    let cases = suite.list();
    let starts_before = |case: &&Listed| {
        place(world, case.test).is_some_and(|(file, range)| file == path && start(&range) <= (Some(line), Some(column)))
    };
    let test = cases.iter().filter(starts_before).map(|case| case.test).max().ok_or("there is no test here")?;
    let names: FxHashSet<_> = cases.iter().filter(|case| case.test == test).map(|case| case.name.as_str()).collect();
    let search = motet_search::Options { interrupted, ..Default::default() };
    let results = suite.run(&Options { chooses: Some(&|name| names.contains(name)), search, ..Options::default() });
    let failed = || results.iter().filter(|result| matches!(result.verdict, Verdict::Failed | Verdict::Refused));
    let document = motet_report::json(world, &results, vec![None; results.len()]);
    let summary = match (failed().next(), results.as_slice()) {
        (Some(first), _) => {
            let why = first.diagnostics.first().map_or("", |diagnostic| &diagnostic.message);
            format!("{} of {} failed. {}: {why}", failed().count(), results.len(), first.name)
        }
        (None, [only]) => format!("{} {}", only.name, document["tests"][0]["outcome"].as_str().unwrap_or_default()),
        (None, all) => format!("{} passed", all.iter().filter(|result| result.verdict == Verdict::Passed).count()),
    };
    let failures =
        failed().flat_map(|result| result.diagnostics.iter().map(|it| diagnostic(world, path, it, result.span)));
    Ok(Report { document, summary, failures: failures.collect() })
}
