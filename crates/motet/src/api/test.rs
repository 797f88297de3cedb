//! Running a project's tests.

use std::time::Duration;

use motet_base::Diagnostic;
use motet_suite::{Options, Suite, Verdict};

use crate::{Location, Project, Result};

/// One case of a test: an example of a metamodel, an input of a program, or a class that inherits the test.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TestResult {
    /// The test's name, and after ` / ` the case's.
    pub name: String,
    /// What became of it.
    pub outcome: Outcome,
    /// Why it failed, with any counterexample, or how far its search got.
    pub message: String,
    /// Where the test is written.
    pub location: Option<Location>,
    /// How long it took.
    pub duration: Duration,
}

/// What became of a test.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// All that it expects holds.
    Passed,
    /// Something that it expects does not hold.
    Failed,
    /// It is marked `skip`, or an earlier level of its test left it no input to judge.
    Skipped,
    /// It could not be run, as when its program does not parse.
    Refused,
}

impl Project {
    /// Runs the tests whose names contain `filter`, on all cores, and gives their results in the order written. No
    /// snapshot is updated. A test that fails is a result. A test file that does not parse is an error, and so is a
    /// filter that matches no test.
    ///
    /// ```
    /// # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))?;
    /// let results = motet::Project::open("examples/earthquake")?.test("")?;
    /// assert!(results.len() > 1 && results.iter().all(|result| result.outcome == motet::Outcome::Passed));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn test(&self, filter: &str) -> Result<Vec<TestResult>> {
        let results = self.attempt(|| {
            let files = self.inner.test_files(&self.inner.root)?;
            let suite = Suite::load(&self.inner, &files).map_err(|mut errors| errors.remove(0))?;
            match suite.run(&Options { filter, ..Options::default() }) {
                results if !results.is_empty() => Ok(results),
                _ if filter.is_empty() => Err(Diagnostic::plain("there are no tests here")),
                _ => Err(Diagnostic::plain(format!("`{filter}` is in no test's name"))),
            }
        })?;
        let result = |result: motet_suite::TestResult| TestResult {
            outcome: match result.verdict {
                Verdict::Passed => Outcome::Passed,
                Verdict::Failed => Outcome::Failed,
                Verdict::Skipped => Outcome::Skipped,
                Verdict::Refused => Outcome::Refused,
            },
            message: motet_report::message(self.world(), &result),
            location: Location::of(self.world(), result.span),
            duration: result.duration,
            name: result.name,
        };
        Ok(results.into_iter().map(result).collect())
    }
}
