//! Showing the results, and writing them to files.

use std::io::Write;

use motet_base::{Changes, Result};
use motet_report::Stream;
use motet_suite::TestResult;
use serde_json::Value;

use super::Test;
use super::selection::Selection;
use crate::console::Console;
use crate::options::Format;

impl Test {
    /// For each result, its counterexample as JSON has it. With `--witness-dir` they are saved.
    pub(super) fn witnesses(
        &self,
        selection: &Selection,
        by_project: &[Vec<TestResult>],
    ) -> Result<Vec<Option<Value>>> {
        let (mut witnesses, mut changes, mut number) = (Vec::new(), Changes::default(), 0);
        for ((project, _), results) in selection.iter().zip(by_project) {
            for result in results {
                let witness = result.counterexample.as_ref().map(|found| {
                    number += 1;
                    self.search.witness(project, &found.space, &found.input, number, &mut changes)
                });
                witnesses.push(witness.transpose()?);
            }
        }
        changes.commit().map(|()| witnesses)
    }

    pub(super) fn report(
        &self,
        console: &Console,
        results: &[TestResult],
        witnesses: Vec<Option<Value>>,
    ) -> Result<()> {
        let is_text = self.format.format == Format::Text;
        for (stream, text) in motet_report::text(&console.world, results, !self.quiet) {
            // A reader that has gone away changes neither the job nor its status.
            let _ = match stream {
                Stream::Output if is_text => anstream::stdout().write_all(text.as_bytes()),
                Stream::Output => Ok(()),
                Stream::Errors => anstream::stderr().write_all(text.as_bytes()),
            };
        }
        if !is_text {
            results.iter().for_each(|result| console.tell(&result.printed));
            console.print_json(&motet_report::json(&console.world, results, witnesses));
        }
        let mut changes = Changes::default();
        if let Some(path) = &self.junit {
            changes.write(path, motet_report::junit(&console.world, results).as_bytes())?;
        }
        changes.commit()
    }
}
