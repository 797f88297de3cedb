//! What the commands that search share: their flags, progress and Ctrl-C.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use motet_base::{Changes, Diagnostic, Result, THREAD_STACK, counted};
use motet_model::Store;
use motet_project::{Project, Searchable};
use motet_search::{Ending, Options, Placement, Space, Tally};

use crate::console::{Console, Status};
use crate::witness::staged;

/// A search that ends sooner shows no progress.
const QUIET_TIME: Duration = Duration::from_millis(500);

#[derive(Args)]
#[command(next_help_heading = "Search")]
pub struct SearchFlags {
    /// Input objects of each class in solving. Sampling goes beyond
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u16).range(1..))]
    scope: u16,
    /// Objects may lie outside any container
    #[arg(long)]
    loose: bool,
    /// The same seed gives the same result, on any number of threads
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Stop after this long, such as 500ms, 10s or 2m
    #[arg(long, value_name = "TIME", value_parser = duration)]
    budget: Option<Duration>,
    /// Threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    /// Also save each witness there as XMI
    #[arg(long, value_name = "DIR")]
    pub witness_dir: Option<PathBuf>,
}

/// Models that a search starts from.
#[derive(Args)]
pub struct SeedFlags {
    /// A valid input to start from. It helps where inputs must be large before a step gets anywhere. May be repeated
    #[arg(long, value_name = "MODEL")]
    pub from: Vec<PathBuf>,
}

impl SeedFlags {
    pub fn load(&self, console: &Console, project: &Project, subject: &Searchable) -> Result<Vec<Store>> {
        console.with_warnings(|warnings| self.from.iter().map(|path| subject.input(project, path, warnings)).collect())
    }
}

fn duration(text: &str) -> Result<Duration, &'static str> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let unit =
        [("ms", 0.001), ("", 1.0), ("s", 1.0), ("m", 60.0), ("h", 3600.0)].into_iter().find(|known| known.0 == unit);
    let seconds = number.trim().parse::<f64>().ok().zip(unit).map(|(number, (_, seconds))| number * seconds);
    let duration = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a time such as 500ms, 10s or 2m")
}

impl SearchFlags {
    pub fn options(&self) -> Options {
        Options {
            seed: self.seed,
            scope: self.scope.into(),
            placement: if self.loose { Placement::Loose } else { Placement::Rooted },
            deadline: self.budget.and_then(|budget| Instant::now().checked_add(budget)),
            ..Options::default()
        }
    }

    /// Runs a search on the threads asked for, with progress on a terminal. Ctrl-C ends it early, and a second one ends
    /// the process. Only the first call of a process gets Ctrl-C, so a command makes just one.
    pub fn search<T: Send>(&self, search: impl FnOnce(Options) -> Result<T> + Send) -> Result<T> {
        let threads = rayon::ThreadPoolBuilder::new()
            .num_threads(self.jobs.map_or_else(crate::guard::usual_threads, usize::from))
            .stack_size(THREAD_STACK);
        let threads = threads.build().map_err(|error| Diagnostic::plain(format!("cannot start threads: {error}")))?;
        let interrupted = Arc::new(AtomicBool::new(false));
        let flag = interrupted.clone();
        // Without the handler, Ctrl-C still ends the process.
        let _ = ctrlc::set_handler(move || {
            motet_project::interrupt_commands();
            if flag.swap(true, Ordering::Relaxed) {
                std::process::exit(Status::Refused as i32);
            }
        });
        let style =
            ProgressStyle::with_template("{spinner} {msg} ({elapsed})").unwrap_or(ProgressStyle::default_spinner());
        let bar = ProgressBar::new_spinner().with_style(style);
        let shown = bar.clone();
        let progress = move |tally: &Tally| {
            if shown.elapsed() > QUIET_TIME {
                shown.set_message(format!("{} tried, {} found", counted(tally.runs as usize, "input"), tally.found));
                shown.tick();
            }
        };
        let options = Options { interrupted, progress: Some(Arc::new(progress)), ..self.options() };
        let result = threads.install(|| search(options));
        bar.finish_and_clear();
        result
    }

    /// A witness for JSON: each model's text or, with `--witness-dir`, the path of the file that is staged for it.
    pub fn witness(
        &self,
        project: &Project,
        space: &Space,
        input: &Store,
        number: usize,
        changes: &mut Changes,
    ) -> Result<serde_json::Value> {
        staged(project, space, input, self.witness_dir.as_deref(), number, changes)
    }
}

/// What to say of a search that was cut short.
pub fn cut_short(ending: Ending) -> Option<&'static str> {
    match ending {
        Ending::OutOfTime => Some("the budget ran out, so there may be more, and another run may differ"),
        Ending::Interrupted => Some("the search was interrupted, so there may be more"),
        Ending::Satisfied | Ending::Exhausted => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_budget_is_a_positive_time() {
        for (text, millis) in [("500ms", 500), ("10s", 10_000), ("1.5", 1_500), ("2m", 120_000)] {
            assert_eq!(duration(text), Ok(Duration::from_millis(millis)));
        }
        for text in ["", "s", "0s", "-1s", "10 years", "1e400", "NaN"] {
            assert!(duration(text).is_err(), "{text}");
        }
    }
}
