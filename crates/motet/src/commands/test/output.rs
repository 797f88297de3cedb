//! Showing the results.

use anstream::adapter::strip_str;
use anstream::stream::RawStream;
use anstream::{AutoStream, ColorChoice};
use motet_base::{Changes, Result};
use motet_report::Stream;
use motet_suite::coverage::Coverage;
use motet_suite::{Adequacy, TestResult};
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
        coverage: Option<&Coverage>,
        adequacy: Option<&[Adequacy]>,
    ) {
        let is_text = self.format.format == Format::Text;
        let mut pieces = motet_report::text(&console.world, results, !self.quiet);
        pieces.extend(coverage.map(|it| (Stream::Output, motet_report::coverage::text(it, !self.quiet))));
        pieces.extend(adequacy.map(|it| (Stream::Output, super::adequacy::text(&console.world, it))));
        for (stream, text) in pieces {
            match stream {
                Stream::Output if is_text => console.print(&styled(&text, &std::io::stdout())),
                Stream::Output => {}
                Stream::Errors => console.tell(&styled(&text, &std::io::stderr())),
            }
        }
        if !is_text {
            results.iter().for_each(|result| console.tell(&result.printed));
            let mut document = motet_report::json(&console.world, results, witnesses);
            coverage.into_iter().for_each(|coverage| document["coverage"] = motet_report::coverage::json(coverage));
            adequacy.into_iter().for_each(|it| document["adequacy"] = super::adequacy::json(&console.world, it));
            console.print_json(&document);
        }
    }
}

/// A text keeps its styles only where a stream wants them.
fn styled<S: RawStream>(text: &str, stream: &S) -> String {
    if AutoStream::choice(stream) == ColorChoice::Never { strip_str(text).to_string() } else { text.into() }
}
