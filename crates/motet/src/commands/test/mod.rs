//! `motet test`.

mod list;
mod output;
mod selection;

use std::path::PathBuf;

use clap::Args;
use motet_base::Result;
use motet_suite::{Options, Suite, TestResult, Verdict};

use self::selection::no_tests;
use crate::console::{Console, Status};
use crate::options::{FormatFlag, MetamodelFlags};
use crate::search_flags::SearchFlags;

#[derive(Args)]
pub struct Test {
    /// Test files or folders, by default all of the nearest motet.toml. A last word that is no path is the filter
    #[arg(value_name = "PATH|FILTER")]
    arguments: Vec<PathBuf>,
    /// Run only the tests whose names contain this, even if it is also a path
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    /// Run nothing, and show the cases: for each class the tests that it has, and where they come from
    #[arg(long)]
    list: bool,
    /// Write the snapshots that are missing or differ
    #[arg(long)]
    update: bool,
    /// List no tests but those that fail
    #[arg(short, long)]
    quiet: bool,
    /// Fail a searched test that passes on samples, but is not decided for its whole scope
    #[arg(long)]
    strict: bool,
    /// Also write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    #[command(flatten)]
    format: FormatFlag,
    #[command(flatten)]
    metamodels: MetamodelFlags,
    #[command(flatten)]
    search: SearchFlags,
}

impl Test {
    pub fn run(&self, console: &Console) -> Result<Status> {
        let (paths, filter) = self.paths_and_filter(&console.world);
        let selection = self.select(console, paths)?;
        let mut suites = Vec::new();
        for (project, files) in &selection {
            Suite::load(project, files).map_or_else(|errors| console.report_all(&errors), |suite| suites.push(suite));
        }
        if suites.len() < selection.len() {
            return Ok(Status::Refused);
        }
        if self.list {
            return self.list(console, &suites, &filter);
        }
        let by_project: Vec<_> = self.search.search(|search| {
            let options = Options { filter: &filter, search, ..self.options() };
            Ok(suites.iter().map(|suite| suite.run(&options)).collect())
        })?;
        let witnesses = self.witnesses(&selection, &by_project)?;
        let results: Vec<_> = by_project.into_iter().flatten().collect();
        if results.is_empty() {
            return Err(no_tests(&suites, &filter));
        }
        motet_suite::apply_updates(&results)?;
        self.report(console, &results, witnesses)?;
        let status = |result: &TestResult| match result.verdict {
            Verdict::Passed | Verdict::Skipped => Status::Fine,
            Verdict::Failed => Status::Found,
            Verdict::Refused => Status::Refused,
        };
        Ok(results.iter().map(status).max().unwrap_or(Status::Fine))
    }

    /// What the flags say of how to run each case.
    fn options(&self) -> Options<'_> {
        Options { updates_snapshots: self.update, is_strict: self.strict, ..Options::default() }
    }
}
