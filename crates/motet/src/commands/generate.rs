//! `motet generate`.

mod covering;

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use motet_base::{Changes, Diagnostic, Result, Span, World};
use motet_model::Store;
use motet_project::{Project, Searchable};
use motet_search::find::{Absence, describe};
use motet_search::generate::{Criterion, Example, Objective, Reason, crossings, generate_from};
use motet_search::{Ending, Space, Subject};
use serde_json::{Value as Json, json};

use super::check::word;
use super::find::{add_absence, placed, show_models};
use crate::console::{Console, Status, counted};
use crate::options::{Format, FormatFlag, ProgramFlags};
use crate::reports::HtmlFlag;
use crate::reports::models::{Aim, of_generate};
use crate::search_flags::{SearchFlags, SeedFlags, cut_short, staged};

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
    flags: ProgramFlags,
    #[command(flatten)]
    format: FormatFlag,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    html: HtmlFlag,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Cover {
    /// An instance of every concrete class
    Classes,
    /// Every feature, set and unset. For a generator, each case of the relevant features, as `given covering` has them
    Features,
    /// The fewest and the most values of every feature
    Bounds,
    /// Every literal, in each attribute of its enumeration
    Literals,
    /// For each invariant, a valid model that one edit makes break it
    Invariants,
    /// The five above
    Metamodel,
    /// Every rule fires
    Rules,
    /// Every condition is true, and is false. In a program, also every rule fires, with values that make faults show
    Branches,
    /// All of the above that apply to the subject
    All,
    /// Each relevant class, stereotype and tagged value, in a small input
    Constructs,
    /// Each two of those together
    Pairs,
    /// The pattern of each `design`
    Designs,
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

impl Cover {
    fn criteria(self, has_code: bool) -> &'static [Criterion] {
        use Criterion::*;
        match self {
            Cover::Classes => &[Classes],
            Cover::Features => &[Features],
            Cover::Bounds => &[Bounds],
            Cover::Literals => &[Literals],
            Cover::Invariants => &[Invariants],
            Cover::Rules => &[Rules],
            Cover::Branches => &[Branches],
            Cover::All if has_code => &[Rules, Branches, Classes, Features, Bounds, Literals, Invariants],
            Cover::Metamodel | Cover::All => &[Classes, Features, Bounds, Literals, Invariants],
            Cover::Constructs | Cover::Pairs | Cover::Designs => &[],
        }
    }

    fn of_generator(self) -> Option<motet_suite::Criterion> {
        use motet_suite::Criterion::*;
        match self {
            Cover::Constructs => Some(Constructs),
            Cover::Pairs => Some(Pairs),
            Cover::Features => Some(Features),
            Cover::Designs => Some(Designs),
            _ => None,
        }
    }
}

impl Generate {
    pub fn run(&self, console: &Console) -> Result<Status> {
        let project = self.flags.metamodels.project(console, &self.subject)?;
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
        let subject = self.flags.subject(&project, &self.subject, &[], &[])?;
        if self.negative {
            let message = format!("`--negative` writes tests of a metamodel, and `{}` is none", subject.name.text);
            return Err(Diagnostic::plain(message));
        }
        let mut warnings = Vec::new();
        let searchable = Searchable::new(&project, &subject, &mut warnings)?;
        console.report_all(&warnings);
        let Some(criteria) = self.criteria_of_generator(&searchable) else {
            return self.write_suite(console, &project, &searchable, &self.seeds.load(console, &project, &searchable)?);
        };
        if !self.seeds.from.is_empty() {
            return Err(Diagnostic::plain("`--from` starts a search for rules and branches, and none is asked for"));
        }
        let tests = covering::test_files(&project)?;
        let suite = |options| Ok((covering::suite(&tests, &searchable, &criteria, &options)?, options.stop()));
        let ((models, objectives), stop) = self.search.search(suite)?;
        self.show_suite(console, &project, &searchable, &models, &objectives)?;
        Ok(ended(console, stop))
    }

    /// Those of `given covering`, if no other is asked for. `features` alone is one of them for what writes no model.
    fn criteria_of_generator(&self, searchable: &Searchable) -> Option<Vec<motet_suite::Criterion>> {
        let mut criteria = self.cover.iter().map(|cover| cover.of_generator()).collect::<Option<Vec<_>>>()?;
        criteria.sort();
        criteria.dedup();
        let writes_model = searchable.steps().last().is_some_and(|step| step.results().next().is_some());
        criteria.iter().any(|&it| it != motet_suite::Criterion::Features || !writes_model).then_some(criteria)
    }

    fn criteria(&self, subject: &dyn Subject) -> Result<Vec<Criterion>> {
        if self.cover.iter().any(|cover| cover.criteria(true).is_empty()) {
            let error = match subject.steps().is_empty() {
                true => {
                    "`constructs`, `pairs` and `designs` are criteria of a program or a chain, and this is a metamodel"
                }
                false => "`constructs`, `pairs` and `designs` can be joined only with each other and with `features`",
            };
            return Err(Diagnostic::plain(error));
        }
        let has_code = subject.steps().iter().any(|step| step.unit.is_some());
        let default: &[_] = match has_code {
            true if subject.as_chain().is_some() => &[Cover::Rules, Cover::Branches, Cover::Classes, Cover::Features],
            true => &[Cover::Rules, Cover::Branches],
            false => &[Cover::Metamodel],
        };
        let asked = if self.cover.is_empty() { default } else { &self.cover };
        if !has_code && asked.iter().any(|cover| matches!(cover, Cover::Rules | Cover::Branches)) {
            let what = if subject.steps().is_empty() { "a metamodel has no" } else { "motet cannot see a black box's" };
            return Err(Diagnostic::plain(format!("{what} rules or branches")).with_help("use `--cover metamodel`"));
        }
        let mut criteria: Vec<_> = asked.iter().flat_map(|cover| cover.criteria(has_code)).copied().collect();
        if criteria.contains(&Criterion::Branches) && subject.as_chain().is_none() {
            criteria.extend([Criterion::Rules, Criterion::Values]);
        }
        Ok(criteria)
    }

    fn write_suite(
        &self,
        console: &Console,
        project: &Project,
        subject: &dyn Subject,
        seeds: &[Store],
    ) -> Result<Status> {
        let criteria = self.criteria(subject)?;
        let (suite, stop) =
            self.search.search(|options| Ok((generate_from(subject, &criteria, seeds, &options)?, options.stop())))?;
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
            (Changes::default(), self.out_dir.as_deref().or(self.search.witness_dir.as_deref()));
        let stage = |(model, number)| staged(project, space, model, folder, number, &mut changes);
        let models = inputs.iter().zip(1..).map(stage).collect::<Result<Vec<_>>>()?;
        changes.commit()?;
        let outcomes = objectives.iter().map(|objective| objective.model.as_ref().err());
        let [covered, impossible, unknown] = tally(outcomes);
        let steps = by_step(subject, objectives);
        if self.format.format == Format::Json {
            let details: Vec<_> = objectives.iter().map(|it| detail(&console.world, subject, it)).collect();
            let objectives = json!({"covered": covered, "impossible": impossible, "unknown": unknown});
            let mut document = json!({"models": models, "objectives": objectives, "details": details});
            if !steps.is_empty() {
                let entry = |(step, [covered, impossible, unknown]): (_, [usize; 3])| json!({"step": step, "covered": covered, "impossible": impossible, "unknown": unknown});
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

    fn write_tests(&self, console: &Console, project: &Project, space: &Space) -> Result<Status> {
        let (criteria, name) = (self.criteria(space)?, space.inputs[0].metamodel.name);
        if !criteria.iter().any(|criterion| matches!(criterion, Criterion::Bounds | Criterion::Invariants)) {
            return Err(Diagnostic::plain("only `bounds` and `invariants` have a side that is invalid"));
        }
        let file = self
            .out_dir
            .as_ref()
            .map(|folder| folder.join(format!("{}-boundaries.motet", name.replace(['/', '\\'], "_"))));
        if let Some(file) = file.as_ref().filter(|file| project.world.files.is_file(file)) {
            return Err(Diagnostic::plain(format!("`{}` is there already, and may have been edited", file.display()))
                .with_help("delete it, or give another `--out-dir`"));
        }
        let (crossings, stop) =
            self.search.search(|options| Ok((crossings(space, &criteria, &options), options.stop())))?;
        let mut titles = std::collections::HashSet::new();
        // A feature with equal bounds has one valid example for both.
        let all = crossings.iter().filter_map(|crossing| crossing.examples.as_ref().ok()).flatten();
        let examples: Vec<_> = all.filter(|example| titles.insert(&example.title)).collect();
        let mut text =
            format!("// What {name} accepts and rejects today. Review each test: it is right only if that is meant.\n");
        text.extend(examples.iter().map(|example| test(space, example)));
        if let Some(file) = &file {
            let mut changes = Changes::default();
            changes.write(file, text.as_bytes())?;
            changes.commit()?;
        }
        let [covered, impossible, unknown] = tally(crossings.iter().map(|crossing| crossing.examples.as_ref().err()));
        if self.format.format == Format::Json {
            let tests = file.map_or(text, |file| file.to_string_lossy().into_owned());
            let objectives = json!({"covered": covered, "impossible": impossible, "unknown": unknown});
            console.print_json(&json!({"tests": tests, "objectives": objectives}));
        } else {
            if file.is_none() {
                console.print(&text);
            }
            let missed = crossings.iter().filter_map(|it| Some((it.title.clone(), it.examples.as_ref().err()?)));
            show_missed(console, space, missed.collect());
            let place = file.map(|file| format!(" in {}", file.display())).unwrap_or_default();
            console.tell(&format!("{}{place}\n", counted(examples.len(), "test")));
        }
        Ok(ended(console, stop))
    }
}

fn ended(console: &Console, stop: Option<Ending>) -> Status {
    stop.and_then(cut_short).iter().for_each(|remark| console.tell(&format!("{remark}\n")));
    if stop == Some(Ending::Interrupted) { Status::Refused } else { Status::Fine }
}

/// How many are covered, impossible and unknown.
fn tally<'a>(outcomes: impl Iterator<Item = Option<&'a Absence>>) -> [usize; 3] {
    let mut counts = [0; 3];
    outcomes.for_each(|absence| counts[status(absence).0] += 1);
    counts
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
    let mut entry = placed(world, "objective", &objective.title, objective.span);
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

fn test(space: &Space, example: &Example) -> String {
    let reason = |reason: &Reason| match *reason {
        Reason::Multiplicity(feature) => format!("multiplicity({})", word(&feature)),
        Reason::Invariant(name) => word(&name),
    };
    let reasons: Vec<_> = example.because.iter().map(reason).collect();
    let verdict = if reasons.is_empty() { String::new() } else { format!(" invalid because {}", reasons.join(", ")) };
    let free = &space.inputs[0];
    let objects = motet_notation::print(&example.model, free.resource);
    let objects: String = objects.lines().map(|line| format!("  {line}\n")).collect();
    let (title, subject) = (motet_notation::quote(&example.title), word(&free.metamodel.name));
    format!("\ntest {title} of {subject}{verdict} {{\n{objects}}}\n")
}
