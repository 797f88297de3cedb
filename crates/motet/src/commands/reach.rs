//! `motet reach`.

mod line;
mod page;
mod show;

use std::path::{Path, PathBuf};

use clap::Args;
use motet_base::{Changes, Diagnostic, Result, Span};
use motet_project::{Project, Searchable};
use motet_suite::{Objective, Outcome, Suite};

use self::line::Line;
use self::show::Report;
use crate::console::{Console, Status};
use crate::options::{Format, SharedFlags};
use crate::reports::ReportFlags;
use crate::search_flags::{SeedFlags, cut_short};

#[derive(Args)]
pub struct Reach {
    /// An objective's name, or a part that only one has. With --line, the chain, where several have that file
    #[arg(required_unless_present = "line")]
    objective: Option<String>,
    /// A test file or a folder in which to look for the objective [default: the nearest motet.toml's]
    #[arg(conflicts_with = "line")]
    path: Option<PathBuf>,
    /// Aim at a line of any step: the rule that starts there fires, or the code there is run
    #[arg(long, value_name = "FILE:LINE")]
    line: Option<Line>,
    #[command(flatten)]
    seeds: SeedFlags,
    #[command(flatten)]
    shared: SharedFlags,
    #[command(flatten)]
    reports: ReportFlags,
}

impl Reach {
    pub fn run(&self, console: &Console) -> Result<Status> {
        match &self.line {
            Some(line) => self.reach_line(console, line),
            None => self.reach_objective(console, self.objective.as_deref().unwrap_or_default()),
        }
    }

    fn reach_objective(&self, console: &Console, name: &str) -> Result<Status> {
        let project = self.shared.project(console, self.path.as_deref().unwrap_or(Path::new("")))?;
        let files = match &self.path {
            Some(path) if !console.world.files.is_dir(path) => vec![path.clone()],
            path => project.test_files(path.as_ref().unwrap_or(&project.root))?,
        };
        let suite = match Suite::load(&project, &files) {
            Ok(suite) => suite,
            Err(errors) => {
                console.report_all(&errors);
                return Ok(Status::Refused);
            }
        };
        let (name, syntax) = suite.objective(name)?;
        let at_subject = |error: Diagnostic| error.or_at(syntax.subject.span);
        let subject = project.subject(&syntax.subject.name.as_str().into()).map_err(at_subject)?;
        let objective = console.with_warnings(|warnings| Objective::new(&project, &subject, syntax, warnings))?;
        let seeds = self.seeds.load(console, &project, &objective.chain)?;
        let (outcome, stop) =
            self.shared.search.search(|options| Ok((objective.search(&seeds, &options)?, options.stop())))?;
        let title = format!("{} after {}", motet_notation::quote(name), subject.steps[objective.step].name.text);
        let mut report = Report::new(title, &objective.chain, objective.step, outcome);
        report.matched = report.trace.as_ref().and_then(|trace| objective.matched(trace));
        if !matches!(report.outcome, Outcome::Impossible(..)) && stop.is_none() {
            report.stages = objective.preconditions(report.trace.as_ref());
        }
        self.conclude(console, &project, &report, syntax.subject.span, stop)
    }

    fn reach_line(&self, console: &Console, line: &Line) -> Result<Status> {
        let project = self.shared.project(console, &line.file)?;
        let (subject, aims) = line.aims(&project, &self.shared.program, self.objective.as_deref())?;
        let chain = console.with_warnings(|warnings| Searchable::new(&project, &subject, warnings))?;
        let seeds = self.seeds.load(console, &project, &chain)?;
        // A chain may run one file in several steps, and any of them will do.
        let (mut outcomes, stop) = self.shared.search.search(|options| {
            let mut outcomes = Vec::new();
            for &aim in &aims {
                outcomes.push((aim.step, Outcome::of(&chain, aim, &seeds, &Vec::new, &options)?));
                if matches!(outcomes.last(), Some((_, Outcome::Reached(_)))) {
                    break;
                }
            }
            Ok((outcomes, options.stop()))
        })?;
        let best = outcomes.iter().rposition(|(_, outcome)| !matches!(outcome, Outcome::Impossible(..)));
        let (step, outcome) = outcomes.swap_remove(best.unwrap_or(0));
        let title = format!("{line} in {}", subject.steps[step].name.text);
        self.conclude(console, &project, &Report::new(title, &chain, step, outcome), Span::NONE, stop)
    }

    fn conclude(
        &self,
        console: &Console,
        project: &Project,
        report: &Report,
        span: Span,
        stop: Option<motet_search::Ending>,
    ) -> Result<Status> {
        let (mut changes, mut document) = (Changes::default(), report.to_json());
        if let Outcome::Reached(input) = &report.outcome {
            document["witness"] = self.shared.search.witness(project, &report.chain.space, input, 1, &mut changes)?;
        }
        changes.commit()?;
        match self.shared.format() {
            Format::Json => console.print_json(&document),
            Format::Text => console.print(&report.to_text()),
        }
        if matches!(report.outcome, Outcome::Unknown(_)) {
            console.tell_lines(stop.and_then(cut_short));
        }
        self.reports.write(console, || report.page(span))?;
        Ok(Status::found_if(!matches!(report.outcome, Outcome::Reached(_))))
    }
}
