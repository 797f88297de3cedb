//! `--html`, `--junit`, `--sarif` and `--github`, and what each command puts in its report.

pub mod findings;
pub mod models;
pub mod mutants;
pub mod paths;
pub mod runs;

use std::path::PathBuf;

use clap::Args;
use motet_base::{Changes, Result};
use motet_report::graph::{Colour, Graph, Look};
use motet_report::{Report, diagram};

use crate::console::Console;

#[derive(Args)]
#[command(next_help_heading = "Reports")]
pub struct HtmlFlag {
    /// Also write a report with pictures to this folder, which a browser opens without a network
    #[arg(long, value_name = "DIR")]
    html: Option<PathBuf>,
}

#[derive(Args)]
#[command(next_help_heading = "Reports")]
pub struct ReportFlags {
    #[command(flatten)]
    html: HtmlFlag,
    /// Also write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Also write what needs attention as SARIF, for code scanning
    #[arg(long, value_name = "FILE")]
    sarif: Option<PathBuf>,
    /// Also print what needs attention as annotations of GitHub Actions, to standard error
    #[arg(long)]
    github: bool,
}

impl HtmlFlag {
    /// The report is made only if it was asked for.
    pub fn write<'a>(&self, console: &Console, report: impl FnOnce() -> Report<'a>) -> Result<()> {
        let Some(folder) = &self.html else { return Ok(()) };
        report().write_html(&console.world, folder)?;
        console.tell(&format!("the report is in {}\n", folder.join("index.html").display()));
        Ok(())
    }
}

impl ReportFlags {
    pub fn draws(&self) -> bool {
        self.html.html.is_some()
    }

    /// The report is made only if some form of it was asked for.
    pub fn write<'a>(&self, console: &Console, report: impl FnOnce() -> Report<'a>) -> Result<()> {
        if !(self.draws() || self.junit.is_some() || self.sarif.is_some() || self.github) {
            return Ok(());
        }
        let (world, report, mut changes) = (&*console.world, report(), Changes::default());
        if self.github {
            console.tell(&report.annotations(world));
        }
        if let Some(path) = &self.junit {
            changes.write(path, report.junit(world).as_bytes())?;
        }
        if let Some(path) = &self.sarif {
            changes.write(path, format!("{:#}\n", report.sarif(world)).as_bytes())?;
        }
        changes.commit()?;
        self.html.write(console, || report)
    }
}

/// The picture of a subject, if it is a chain.
pub fn chain(subject: &motet_project::Subject) -> Option<Graph> {
    (subject.steps.len() > 1).then(|| diagram::chain(subject, &|_| Look::solid(Colour::Blue)))
}
