//! `motet test`.

mod adequacy;
mod coverage;
mod list;
mod output;
mod report;
mod selection;
mod suites;

use std::path::PathBuf;

use clap::Args;
use motet_base::Result;
use motet_suite::coverage::Coverage;
use motet_suite::{Options, Recording, Suite, TestResult, Verdict};

use self::coverage::CoverageFlags;
use self::selection::{Selection, no_tests};
use crate::console::{Console, Status};
use crate::options::{FormatFlag, MetamodelFlags};
use crate::reports::ReportFlags;
use crate::search_flags::SearchFlags;
use crate::shard::Shard;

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
    /// Also measure the tests' inputs by constructs, pairs, features and designs, and list what they lack
    #[arg(long)]
    adequacy: bool,
    /// Run only the K-th of N equal parts of the cases
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    #[command(flatten)]
    suites: suites::SuiteFlags,
    #[command(flatten)]
    format: FormatFlag,
    #[command(flatten)]
    metamodels: MetamodelFlags,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    coverage: CoverageFlags,
    #[command(flatten)]
    reports: ReportFlags,
}

impl Test {
    pub fn run(&self, console: &Console) -> Result<Status> {
        let (paths, filter) = self.paths_and_filter(&console.world);
        let selection = self.select(console, paths)?;
        let Some(suites) = self.load(console, &selection)? else { return Ok(Status::Refused) };
        if self.list {
            return self.list(console, &suites, &filter);
        }
        let elsewhere = self.in_other_shards(&suites, &filter);
        let (by_project, coverage, adequacy) = self.search.search(|search| {
            let chooses = |name: &str| !elsewhere.contains(name);
            let options = Options { filter: &filter, chooses: Some(&chooses), search, ..self.options() };
            let by_project: Vec<_> = suites.iter().map(|suite| suite.run(&options)).collect();
            let projects: Vec<_> =
                selection.iter().zip(&by_project).map(|(it, results)| (&it.0, &results[..])).collect();
            let coverage = options.recording.reach.then(|| Coverage::measure(&projects, &options.search));
            let measure = |suite: &Suite| suite.adequacy(&options);
            let adequacy = self.adequacy.then(|| suites.iter().map(measure).collect::<Result<Vec<_>>>());
            Ok((by_project, coverage, adequacy))
        })?;
        let witnesses = self.witnesses(&selection, &by_project)?;
        let results: Vec<_> = by_project.into_iter().flatten().collect();
        if results.is_empty() && elsewhere.is_empty() {
            return Err(self.suites.nothing_picked().unwrap_or_else(|| no_tests(&suites, &filter)));
        }
        motet_suite::apply_updates(&results)?;
        let asked = coverage.as_ref().filter(|_| self.coverage.is_asked());
        let adequacy = adequacy.transpose()?.map(|by_project| by_project.into_iter().flatten().collect::<Vec<_>>());
        self.report(console, &results, witnesses, asked, adequacy.as_deref());
        self.reports.write(console, || report::of_results(&console.world, &selection, &results, coverage.as_ref()))?;
        let enough = asked.map_or(Ok(Status::Fine), |coverage| self.coverage.conclude(console, coverage))?;
        let status = |result: &TestResult| match result.verdict {
            Verdict::Passed | Verdict::Skipped => Status::Fine,
            Verdict::Failed => Status::Found,
            Verdict::Refused => Status::Refused,
        };
        Ok(results.iter().map(status).fold(enough, Status::max))
    }

    /// None if a file cannot be read, which has then been reported.
    fn load<'p>(&self, console: &Console, selection: &'p Selection) -> Result<Option<Vec<Suite<'p>>>> {
        let (mut suites, mut errors) = (Vec::new(), Vec::new());
        for (project, files) in selection {
            Suite::load(project, files).map_or_else(|more| errors.extend(more), |suite| suites.push(suite));
        }
        if errors.is_empty() {
            return Ok(Some(suites));
        }
        console.report_all(&errors);
        self.reports.write(console, || report::of_errors(&console.world, selection, errors)).map(|()| None)
    }

    /// What the flags say of how to run each case.
    fn options(&self) -> Options<'_> {
        let draws = self.reports.draws();
        let recording = Recording { reach: draws || self.coverage.is_asked(), models: draws };
        let suites::SuiteFlags { levels, criteria } = &self.suites;
        Options {
            updates_snapshots: self.update,
            is_strict: self.strict,
            levels,
            criteria,
            recording,
            ..Options::default()
        }
    }
}
