//! `motet generate`.

mod covering;
mod criteria;
mod negative;

use std::path::PathBuf;

use clap::Args;
use motet_base::{Changes, Diagnostic, Result, Span, World, counted};
use motet_model::Store;
use motet_project::{Project, Searchable};
use motet_search::find::{Absence, describe};
use motet_search::generate::{Objective, generate_from};
use motet_search::{Ending, Space, Subject};
use serde_json::{Value as Json, json};

use self::criteria::Cover;
use crate::console::{Console, Status};
use crate::json::{add_absence, placed};
use crate::options::{Format, SharedFlags};
use crate::reports::HtmlFlag;
use crate::reports::models::{Aim, of_generate};
use crate::search_flags::{SeedFlags, cut_short};
use crate::witness::{show_models, staged};

/// Objectives that are not covered and are shown as text. JSON has them all.
const MOST_SHOWN: usize = 50;
/// What stands for a step where an objective is about a chain's input.
const INPUT: &str = "(input)";

#[derive(Args)]
pub struct Generate {
    /// A file, or the name of a metamodel, program or chain in motet.toml
    subject: PathBuf,
    /// What to cover, with commas [default: rules,branches for a program; those and classes,features for a chain; otherwise metamodel]
    #[arg(long, value_name = "CRITERIA", value_enum, value_delimiter = ',', num_args = 0..=1)]
    cover: Vec<Cover>,
    /// Write tests of a metamodel on both sides of each bound and each invariant, for review
    #[arg(long, conflicts_with = "html")]
    negative: bool,
    /// Save the models there as 1.xmi, 2.xmi and so on, or the tests as NAME-boundaries.motet, and do not print them
    #[arg(long, value_name = "DIR")]
    out_dir: Option<PathBuf>,
    #[command(flatten)]
    seeds: SeedFlags,
    #[command(flatten)]
    shared: SharedFlags,
    #[command(flatten)]
    html: HtmlFlag,
}

/// An objective of either kind of suite.
struct Listed {
    criterion: String,
    step: Option<usize>,
    title: String,
    span: Span,
    /// The first of the suite's models that covers it.
    model: Result<usize, Absence>,
}

impl From<Objective> for Listed {
    fn from(Objective { criterion, step, title, span, model }: Objective) -> Self {
        Listed { criterion: format!("{criterion:?}").to_lowercase(), step, title, span, model }
    }
}

impl Generate {
    pub fn run(&self, console: &Console) -> Result<Status> {
        let project = self.shared.project(console, &self.subject)?;
        if project.is_metamodel(&self.subject) {
            if !self.seeds.from.is_empty() {
                return Err(Diagnostic::plain(
                    "`--from` gives inputs of a program or a chain, and this is a metamodel",
                ));
            }
            let space = project.chosen_metamodel(Some(&self.subject))?.space(0, console.world.limits);
            return match self.negative {
                true => self.write_tests(console, &project, &space),
                false => self.write_suite(console, &project, &space, &[]),
            };
        }
        let subject = self.shared.program.subject(&project, &self.subject, &[], &[])?;
        if self.negative {
            let message = format!("`--negative` writes tests of a metamodel, and `{}` is none", subject.name.text);
            return Err(Diagnostic::plain(message));
        }
        let searchable = console.with_warnings(|warnings| Searchable::new(&project, &subject, warnings))?;
        let Some(criteria) = self.criteria_of_generator(&searchable) else {
            return self.write_suite(console, &project, &searchable, &self.seeds.load(console, &project, &searchable)?);
        };
        if !self.seeds.from.is_empty() {
            return Err(Diagnostic::plain("`--from` starts a search for rules and branches, and none is asked for"));
        }
        let tests = covering::test_files(&project)?;
        let suite = |options| Ok((covering::suite(&tests, &searchable, &criteria, &options)?, options.stop()));
        let ((models, objectives), stop) = self.shared.search.search(suite)?;
        self.show_suite(console, &project, &searchable, &models, &objectives)?;
        Ok(ended(console, stop))
    }

    fn write_suite(
        &self,
        console: &Console,
        project: &Project,
        subject: &dyn Subject,
        seeds: &[Store],
    ) -> Result<Status> {
        let criteria = self.criteria(subject)?;
        let (suite, stop) = self
            .shared
            .search
            .search(|options| Ok((generate_from(subject, &criteria, seeds, &options)?, options.stop())))?;
        let objectives: Vec<_> = suite.objectives.into_iter().map(Listed::from).collect();
        self.show_suite(console, project, subject, &suite.models, &objectives)?;
        Ok(ended(console, stop))
    }

    fn show_suite(
        &self,
        console: &Console,
        project: &Project,
        subject: &dyn Subject,
        inputs: &[Store],
        objectives: &[Listed],
    ) -> Result<()> {
        let space = subject.space();
        let (mut changes, folder) =
            (Changes::default(), self.out_dir.as_deref().or(self.shared.search.witness_dir.as_deref()));
        let stage = |(model, number)| staged(project, space, model, folder, number, &mut changes);
        let models = inputs.iter().zip(1..).map(stage).collect::<Result<Vec<_>>>()?;
        changes.commit()?;
        let outcomes = objectives.iter().map(|objective| objective.model.as_ref().err());
        let [covered, impossible, unknown] = tally(outcomes);
        let steps = by_step(subject, objectives);
        if self.shared.format() == Format::Json {
            let details: Vec<_> = objectives.iter().map(|it| detail(&console.world, subject, it)).collect();
            let objectives = counted_in(json!({}), [covered, impossible, unknown]);
            let mut document = json!({"models": models, "objectives": objectives, "details": details});
            if !steps.is_empty() {
                let entry = |(step, counts)| counted_in(json!({"step": step}), counts);
                document["steps"] = steps.into_iter().map(entry).collect();
            }
            console.print_json(&document);
        } else {
            if self.out_dir.is_none() {
                show_models(console, space, inputs);
            }
            let missed = objectives.iter().filter_map(|objective| {
                let place =
                    console.world.location(objective.span).map(|place| format!(", {place}")).unwrap_or_default();
                let step = step_name(subject, objective).map(|step| format!("{step}: ")).unwrap_or_default();
                Some((format!("{step}{}{place}", objective.title), objective.model.as_ref().err()?))
            });
            show_missed(console, space, missed.collect());
            let width = steps.iter().map(|(step, _)| step.unwrap_or(INPUT).chars().count()).max().unwrap_or(0);
            for (step, [covered, impossible, unknown]) in steps {
                let step = step.unwrap_or(INPUT);
                console.tell(&format!(
                    "{step:width$} {covered:4} covered {impossible:4} impossible {unknown:4} unknown\n"
                ));
            }
            let place = folder.map(|folder| format!(" in {}", folder.display())).unwrap_or_default();
            let (models, objectives) = (counted(models.len(), "model"), counted(objectives.len(), "objective"));
            let counts = format!("{covered} covered, {impossible} impossible, {unknown} unknown");
            console.tell(&format!("{models}{place} for {objectives}: {counts}\n"));
        }
        let aims = objectives.iter().map(|it| Aim {
            title: &it.title,
            step: step_name(subject, it),
            span: it.span,
            model: it.model.as_ref().copied(),
        });
        self.html.write(console, || of_generate(&self.subject.to_string_lossy(), subject, inputs, aims.collect()))
    }
}

fn ended(console: &Console, stop: Option<Ending>) -> Status {
    console.tell_lines(stop.and_then(cut_short));
    if stop == Some(Ending::Interrupted) { Status::Refused } else { Status::Fine }
}

/// How many are covered, impossible and unknown.
fn tally<'a>(outcomes: impl Iterator<Item = Option<&'a Absence>>) -> [usize; 3] {
    let mut counts = [0; 3];
    outcomes.for_each(|absence| counts[status(absence).0] += 1);
    counts
}

/// An entry with a [`tally`].
fn counted_in(mut entry: Json, [covered, impossible, unknown]: [usize; 3]) -> Json {
    (entry["covered"], entry["impossible"], entry["unknown"]) = (covered.into(), impossible.into(), unknown.into());
    entry
}

/// The tally for a chain's input, if it has objectives, and for each of its steps.
fn by_step<'a>(subject: &'a dyn Subject, objectives: &[Listed]) -> Vec<(Option<&'a str>, [usize; 3])> {
    let Some(chain) = subject.as_chain().filter(|_| objectives.iter().any(|it| it.step.is_some())) else {
        return Vec::new();
    };
    let of = |step| tally(objectives.iter().filter(|it| it.step == step).map(|it| it.model.as_ref().err()));
    let input = Some((None, of(None))).filter(|(_, counts)| *counts != [0; 3]);
    input
        .into_iter()
        .chain((0..chain.steps().len()).map(|step| (Some(chain.step_name(step)), of(Some(step)))))
        .collect()
}

fn step_name<'a>(subject: &'a dyn Subject, objective: &Listed) -> Option<&'a str> {
    Some(subject.as_chain()?.step_name(objective.step?))
}

fn status(absence: Option<&Absence>) -> (usize, &'static str) {
    match absence {
        None => (0, "covered"),
        Some(Absence::None(..)) => (1, "impossible"),
        Some(Absence::Unknown(_)) => (2, "unknown"),
    }
}

fn detail(world: &World, subject: &dyn Subject, objective: &Listed) -> Json {
    let mut entry = placed(world, json!({"objective": objective.title}), objective.span);
    step_name(subject, objective).into_iter().for_each(|step| entry["step"] = step.into());
    entry["criterion"] = objective.criterion.as_str().into();
    entry["status"] = status(objective.model.as_ref().err()).1.into();
    match &objective.model {
        Ok(index) => entry["model"] = (index + 1).into(),
        Err(absence) => add_absence(&mut entry, world, subject.space(), absence),
    }
    entry
}

fn show_missed(console: &Console, space: &Space, missed: Vec<(String, &Absence)>) {
    for (title, absence) in missed.iter().take(MOST_SHOWN) {
        console.tell(&match absence {
            Absence::Unknown(reason) => format!("unknown: {title}\n  {reason}\n"),
            Absence::None(scope, conflict) => {
                let premises = conflict.iter().flatten().map(|&premise| describe(&space.base, premise).0);
                let premises: String = premises.map(|words| format!("  {words}\n")).collect();
                format!("impossible within {scope}: {title}\n{premises}")
            }
        });
    }
    if missed.len() > MOST_SHOWN {
        console.tell(&format!("and {} more that are not covered\n", missed.len() - MOST_SHOWN));
    }
}
