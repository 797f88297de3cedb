//! Results as text, JSON, JUnit XML, SARIF and HTML, coverage also as LCOV, and graphs as DOT and SVG.
//!
//! Internal to motet: only the `motet` crate is offered to other programs.

pub mod coverage;
pub mod diagram;
mod github;
pub mod graph;
mod html;
mod json;
mod junit;
mod levels;
mod markup;
mod region;
mod report;
mod results;
mod sarif;
mod text;

pub use json::json;
use motet_base::World;
use motet_suite::{TestResult, Verdict};
pub use report::{Entry, Part, Report, Tone};
pub use results::entries;
pub use text::{Piece, Stream, text};

/// All that there is to say of a result, as plain text.
pub fn message(world: &World, result: &TestResult) -> String {
    let diagnostics = result.diagnostics.iter().map(|diagnostic| world.render(diagnostic));
    result.remarks.iter().cloned().chain(diagnostics).collect::<Vec<_>>().join("\n").trim_end().into()
}

/// The results of each test file, with its path.
fn by_file<'a>(world: &'a World, results: &'a [TestResult]) -> impl Iterator<Item = (String, &'a [TestResult])> {
    let path = |result: &TestResult| world.source(result.file).map(|source| source.path.display().to_string());
    results.chunk_by(|a, b| a.file == b.file).map(move |results| (path(&results[0]).unwrap_or_default(), results))
}

fn count(results: &[TestResult], verdict: Verdict) -> usize {
    results.iter().filter(|result| result.verdict == verdict).count()
}
