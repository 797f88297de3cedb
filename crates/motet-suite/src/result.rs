//! What comes of a test.

use std::time::Duration;

use motet_base::{Diagnostic, FileId, Span};
use motet_ir::{Fault, FaultKind};

use crate::program::Cell;
use crate::syntax::Level;
use crate::{Counterexample, Criterion, InputCounts, Record, Update};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Passed,
    Failed,
    Skipped,
    /// It could not be run: a file is missing or ill-formed, a name is unknown, or a limit was passed.
    Refused,
}

/// One case of a test.
#[derive(Clone)]
pub struct TestResult {
    /// The test's, and after ` / ` the case's: "detection / without warning.source".
    pub name: String,
    /// The test's file.
    pub file: FileId,
    /// The test, or the mark that the case was derived from.
    pub span: Span,
    pub verdict: Verdict,
    /// For a suite of generated text: which it is, and what became of its inputs.
    pub level: Option<Level>,
    pub criterion: Option<Criterion>,
    pub inputs: Option<InputCounts>,
    /// What there is to say of a pass, such as why an example was rejected: a summary, and then details.
    pub remarks: Vec<String>,
    /// Why it failed or was refused, and then any warnings.
    pub diagnostics: Vec<Diagnostic>,
    /// What the program printed, unless the test is about that.
    pub printed: String,
    /// A new snapshot that waits to be written.
    pub update: Option<Update>,
    /// The input that a search found it to fail on.
    pub counterexample: Option<Counterexample>,
    /// As much as [`Options::recording`](crate::Options) asks for.
    pub record: Record,
    pub duration: Duration,
}

impl TestResult {
    /// Its name without its level and its criterion, which all suites of one test and input share.
    pub fn stem(&self) -> &str {
        self.cell().stem(&self.name)
    }

    pub(crate) fn cell(&self) -> Cell {
        Cell { level: self.level, criterion: self.criterion }
    }
}

/// What was found in a case that could be run. It passes unless there is a failure.
#[derive(Clone, Default)]
pub(crate) struct Findings {
    pub failures: Vec<Diagnostic>,
    pub warnings: Vec<Diagnostic>,
    pub remarks: Vec<String>,
    pub printed: String,
    pub update: Option<Update>,
    pub counterexample: Option<Counterexample>,
    pub record: Record,
    pub inputs: Option<InputCounts>,
}

impl Findings {
    /// Whether it is of a suite that had no input left to judge.
    pub fn is_unjudged(&self) -> bool {
        self.inputs.is_some_and(|inputs| inputs.passed + inputs.failed == 0)
    }

    pub fn failed(failures: Vec<Diagnostic>) -> Self {
        Findings { failures, ..Findings::default() }
    }

    /// Takes an error of the code under test as a failure. Any other fault means that the case cannot be run.
    pub fn absorb(&mut self, fault: Fault) -> Result<(), Diagnostic> {
        if fault.kind != FaultKind::Error {
            return Err(fault.diagnostic);
        }
        self.failures.push(fault.diagnostic);
        Ok(())
    }
}
