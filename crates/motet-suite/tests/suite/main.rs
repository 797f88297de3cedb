//! The test language, from text to results, on the project beside this file.

mod footprints;
mod generators;
mod inherited;
mod language;
mod levels;
mod members;
mod metamodels;
mod programs;
mod searches;
mod texts;
mod uml;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use motet_base::{Diagnostic, Disk, Files, Limits, MemoryFiles, World};
use motet_project::{Flags, Project};
use motet_suite::{Options, Suite, TestResult, Verdict};

fn project_files() -> impl Iterator<Item = (PathBuf, Vec<u8>)> {
    let paths = Disk.list(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/suite/project")).unwrap();
    paths.into_iter().map(|path| (path.file_name().unwrap().into(), Disk.read(&path).unwrap()))
}

/// Runs a test file that imports the fixtures. Each line of `expected` is a case, or under it a message or a note.
#[track_caller]
fn check(source: &str, expected: &str) {
    check_with(&[], source, expected);
}

#[track_caller]
fn check_with(more: &[(&str, &str)], source: &str, expected: &str) {
    assert_lines(&results(more, source), expected);
}

fn results(more: &[(&str, &str)], source: &str) -> String {
    let mut files = MemoryFiles::default();
    project_files().for_each(|(name, bytes)| files.insert(name, bytes));
    more.iter().for_each(|(name, text)| files.insert(name, *text));
    files.insert("a.motet", format!("import \"fixtures.motet\" {source}"));
    let search = motet_search::Options { patience: 200, ..Default::default() };
    run(World::new(files, Limits::default()), "a.motet".as_ref(), Options { search, ..Options::default() }).0
}

#[track_caller]
fn assert_lines(found: &str, expected: &str) {
    let lines = |text: &str| text.trim().lines().map(|line| line.trim().to_owned()).collect::<Vec<_>>();
    assert!(lines(found) == lines(expected), "found:\n{found}");
}

fn run(world: World, file: &Path, options: Options) -> (String, Vec<TestResult>) {
    let project = Project::open(Arc::new(world), file, Flags::default()).unwrap();
    let describe = |diagnostic: &Diagnostic| {
        let notes = diagnostic.notes.iter().chain(&diagnostic.help).map(|note| format!("\n  {note}"));
        format!("\n  <{}> {}{}", project.world.text(diagnostic.span), diagnostic.message, notes.collect::<String>())
    };
    let results = match Suite::load(&project, &[file.into()]) {
        Ok(suite) => suite.run(&options),
        Err(errors) => return (errors.iter().map(describe).collect(), Vec::new()),
    };
    let line = |result: &TestResult| {
        let verdict = match result.verdict {
            Verdict::Passed => "ok",
            Verdict::Failed => "failed",
            Verdict::Skipped => "skipped",
            Verdict::Refused => "refused",
        };
        let remark = result.remarks.first().map(|remark| format!(": {remark}")).unwrap_or_default();
        format!("{verdict} {}{remark}{}\n", result.name, result.diagnostics.iter().map(describe).collect::<String>())
    };
    (results.iter().map(line).collect(), results)
}
