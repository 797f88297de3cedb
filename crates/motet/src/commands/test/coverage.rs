//! `--coverage`, `--lcov` and `--fail-under`.

use std::path::PathBuf;

use clap::Args;
use motet_base::{Changes, Diagnostic, Result};
use motet_report::coverage::{lcov, percent};
use motet_suite::coverage::{Coverage, Measure};

use crate::console::{Console, Status};

#[derive(Args)]
#[command(next_help_heading = "Coverage")]
pub struct CoverageFlags {
    /// Say how much of the programs and metamodels the tests reach, and what no test could
    #[arg(long)]
    coverage: bool,
    /// Also write the coverage as LCOV
    #[arg(long, value_name = "FILE")]
    lcov: Option<PathBuf>,
    /// Fail if the coverage is lower, such as 80 for the total, or rules=100,branches=90
    #[arg(long, value_name = "[MEASURE=]PERCENT", value_delimiter = ',')]
    fail_under: Vec<Threshold>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Threshold {
    measure: Measure,
    percent: f64,
}

impl std::str::FromStr for Threshold {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, number) = text.split_once('=').unwrap_or((Measure::Total.name(), text));
        let measure = Measure::ALL.into_iter().find(|measure| measure.name() == name);
        let measure =
            measure.ok_or_else(|| format!("the measures are {}", Measure::ALL.map(Measure::name).join(", ")))?;
        let percent = number.trim_end_matches('%').parse().ok().filter(|percent| (0.0..=100.0).contains(percent));
        Ok(Threshold { measure, percent: percent.ok_or("expected a percentage from 0 to 100")? })
    }
}

impl CoverageFlags {
    pub fn is_asked(&self) -> bool {
        self.coverage || self.lcov.is_some() || !self.fail_under.is_empty()
    }

    /// Writes the LCOV file, and holds the figures against the thresholds.
    pub fn conclude(&self, console: &Console, coverage: &Coverage) -> Result<Status> {
        console.report_all(&coverage.warnings);
        let mut changes = Changes::default();
        if let Some(path) = &self.lcov {
            changes.write(path, lcov(&console.world, coverage).as_bytes())?;
        }
        changes.commit()?;
        if !self.fail_under.is_empty() && (coverage.files.is_empty() || !coverage.warnings.is_empty()) {
            let what = if coverage.files.is_empty() { "there is nothing to cover" } else { "a part was left out" };
            return Err(Diagnostic::plain(format!("`--fail-under` cannot be judged, since {what}")));
        }
        let shortfall = |&Threshold { measure, percent: least }: &Threshold| {
            let (tally, name) = (coverage.tally(measure), measure.name());
            let message = format!("coverage is too low: `{name}` is at {}, and should be at {least}%", percent(tally));
            (100.0 * (tally.covered as f64) < least * tally.live() as f64).then(|| Diagnostic::plain(message))
        };
        let shortfalls: Vec<_> = self.fail_under.iter().filter_map(shortfall).collect();
        console.report_all(&shortfalls);
        Ok(Status::found_if(!shortfalls.is_empty()))
    }
}
