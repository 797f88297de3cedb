//! `motet mutate`.

mod changed;
mod json;
mod table;
mod text;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use motet_base::{Diagnostic, Result, counted};
use motet_model::compare::Order;
use motet_mutate::{Evidence, Judged, Mutant, OPERATORS, Operator, Plan, Progress, Report, Score, Tests, mutate};
use motet_project::Project;
use motet_project::config::{FILE_NAME, File};
use motet_search::{Ending, Options};
use motet_suite::{Baseline, Mutable, NoBaseline};

use self::changed::Changed;
use super::check::{added_tests, destination, test_file};
use crate::console::{Console, Status};
use crate::options::{Format, SharedFlags};
use crate::reports::ReportFlags;
use crate::reports::mutants::{Mutants, of_mutate};
use crate::search_flags::cut_short;
use crate::shard::Shard;

#[derive(Args)]
pub struct Mutate {
    /// A program, a chain or a metamodel, by its file or its name; or a project's folder [default: all that has tests]
    #[arg(value_name = "SUBJECT")]
    subjects: Vec<PathBuf>,
    /// Write tests that kill the survivors, for review [default: NAME-mutants.motet beside the other tests]
    #[arg(long, value_name = "FILE", require_equals = true, conflicts_with = "no_compare")]
    save: Option<Option<PathBuf>>,
    /// Mutate only the lines that have changed since this revision of git
    #[arg(long, value_name = "REV")]
    diff: Option<String>,
    /// The operators to use, with commas. `default` is most of them, and `all` adds those that seldom change a result
    #[arg(long, value_name = "NAMES", value_delimiter = ',', default_value = "default")]
    operators: Vec<String>,
    /// Print which of a generator's nine suites kill the mutants of each operator, as Markdown
    #[arg(long, conflicts_with = "format")]
    table: bool,
    /// List every mutant, and not just the survivors
    #[arg(long)]
    list: bool,
    /// Do not compare the survivors with the original: none gets a witness, and all count
    #[arg(long)]
    no_compare: bool,
    /// Let no order in the output models make a survivor differ
    #[arg(long)]
    unordered: bool,
    /// Let what it prints not make a survivor differ
    #[arg(long)]
    ignore_printed: bool,
    /// Try only the K-th of N equal parts of the mutants
    #[arg(long, value_name = "K/N", conflicts_with = "save")]
    shard: Option<Shard>,
    #[command(flatten)]
    shared: SharedFlags,
    #[command(flatten)]
    reports: ReportFlags,
}

/// What came of one project.
struct Campaign {
    baseline: Baseline,
    report: Report,
}

fn all_mutants(campaigns: &[Campaign]) -> impl Iterator<Item = &Judged> + Clone {
    campaigns.iter().flat_map(|campaign| &campaign.report.mutants)
}

impl Mutate {
    pub fn run(&self, console: &Console) -> Result<Status> {
        let (operators, projects) = (self.operators()?, self.projects(console)?);
        let (campaigns, stop) = self.shared.search.search(|options| {
            let run = |(project, subjects)| self.campaign(console, project, subjects, &operators, &options);
            Ok((projects.into_iter().map(run).collect::<Result<Vec<_>>>()?, options.stop()))
        })?;
        let document = json::document(&campaigns, &self.shared.search)?;
        match self.shared.format() {
            Format::Json => console.print_json(&document),
            Format::Text if self.table => console.print(&table::table(&campaigns)?),
            Format::Text => console.print(&text::listing(&campaigns, self.list)),
        }
        if let Some(remark) = stop.and_then(cut_short) {
            let untried: usize = campaigns.iter().map(|campaign| campaign.report.untried).sum();
            let untried = (untried > 0).then(|| format!(": {} not tried", counted(untried, "change")));
            console.tell(&format!("{remark}{}\n", untried.unwrap_or_default()));
        }
        let mutants = campaigns.iter().map(|it| Mutants { baseline: &it.baseline, judged: &it.report.mutants });
        self.reports
            .write(console, || of_mutate(&mutants.collect::<Vec<_>>(), text::difference, self.reports.draws()))?;
        if let Some(named) = &self.save {
            campaigns.iter().try_for_each(|campaign| save(console, campaign, named.as_deref()))?;
        }
        let score = Score::of(all_mutants(&campaigns));
        Ok(if stop == Some(Ending::Interrupted) {
            Status::Refused
        } else {
            Status::found_if(score.caught() < score.counted())
        })
    }

    fn operators(&self) -> Result<Vec<&'static Operator>> {
        let is_meant =
            |word: &str, it: &Operator| word == it.name || word == "all" || word == "default" && !it.is_optional;
        if let Some(word) = self.operators.iter().find(|word| !OPERATORS.iter().any(|it| is_meant(word, it))) {
            let names: Vec<_> = OPERATORS.iter().map(|operator| operator.name).collect();
            let unknown = Diagnostic::plain(format!("there is no operator `{word}`"));
            return Err(unknown.with_note(format!("they are {}", names.join(", "))).suggesting(word, names));
        }
        Ok(OPERATORS.iter().copied().filter(|it| self.operators.iter().any(|word| is_meant(word, it))).collect())
    }

    /// Each with the subjects that were named in it. None stands for all that has tests.
    fn projects(&self, console: &Console) -> Result<Vec<(Project, Vec<Mutable>)>> {
        let (files, mut projects) = (&console.world.files, Vec::<(Project, Vec<Mutable>)>::new());
        if self.subjects.is_empty() {
            projects.push((self.shared.project(console, Path::new(""))?, Vec::new()));
        }
        for path in &self.subjects {
            let is_folder = files.is_file(&path.join(FILE_NAME));
            // A name in motet.toml wins over a folder that happens to have it.
            let near = if is_folder || !files.is_dir(path) { path } else { Path::new("") };
            let project = self.shared.project(console, near)?;
            let is_it = |file: &File| files.identity(&file.path) == files.identity(path);
            let constrained = project.config.metamodels.iter().find(|it| it.constraints.iter().any(is_it));
            let subject = match path.to_string_lossy() {
                _ if is_folder => None,
                _ if constrained.is_some() => constrained.map(|it| Mutable::Metamodel(it.name.text.as_str().into())),
                _ if project.is_metamodel(path) => Some(Mutable::Metamodel(path.clone())),
                name if project.config.chain(&name).is_some() => Some(Mutable::Named(name.into())),
                _ => Some(Mutable::Program(self.shared.program.program(&project, path, &[], &[])?.into())),
            };
            match projects.iter_mut().find(|(known, _)| files.identity(&known.root) == files.identity(&project.root)) {
                Some((_, subjects)) if subject.is_none() || subjects.is_empty() => subjects.clear(),
                Some((_, subjects)) => subjects.extend(subject),
                None => projects.push((project, subject.into_iter().collect())),
            }
        }
        Ok(projects)
    }

    fn campaign(
        &self,
        console: &Console,
        project: Project,
        subjects: Vec<Mutable>,
        operators: &[&'static Operator],
        options: &Options,
    ) -> Result<Campaign> {
        let baseline = Baseline::run(Arc::new(project), subjects, options).map_err(|why| refusal(console, why))?;
        console.report_all(&baseline.warnings);
        let subjects = baseline.subjects().len();
        let files = baseline.files()[..subjects].iter().flat_map(|files| &files.own);
        let changed = self.diff.as_ref().map(|name| Changed::since(name, baseline.project(), files)).transpose()?;
        let chooses = |number: usize, mutant: &Mutant| {
            self.shard.is_none_or(|shard| shard.has(number)) && changed.as_ref().is_none_or(|lines| lines.has(mutant))
        };
        let style =
            ProgressStyle::with_template("{msg} {pos}/{len} ({elapsed})").unwrap_or(ProgressStyle::default_bar());
        let bar = ProgressBar::new(0).with_style(style);
        let progress = |progress| {
            let (doing, done, total) = match progress {
                Progress::Testing(done, total) => ("testing mutants", done, total),
                Progress::Sorting(done, total) => ("comparing survivors", done, total),
            };
            bar.set_length(total as u64);
            bar.set_position(done as u64);
            bar.set_message(doing);
        };
        let plan = Plan {
            subjects,
            operators,
            chooses: &chooses,
            order: if self.unordered { Order::Ignored } else { Order::AsDeclared },
            counts_printed: !self.ignore_printed,
            sorts_survivors: !self.no_compare,
            search: options.clone(),
            progress: &progress,
        };
        let report = mutate(&baseline, &plan);
        bar.finish_and_clear();
        Ok(Campaign { report: report?, baseline })
    }
}

/// Reports the causes, and gives the last word.
fn refusal(console: &Console, why: NoBaseline) -> Diagnostic {
    match why {
        NoBaseline::Refused(mut errors) => {
            let last = errors.pop().unwrap_or_else(|| Diagnostic::plain("the tests cannot be read"));
            console.report_all(&errors);
            last
        }
        NoBaseline::Failed(results) => {
            results
                .iter()
                .for_each(|result| console.report_all(&result.diagnostics[..result.diagnostics.len().min(1)]));
            let names: Vec<_> = results.iter().map(|result| result.name.as_str()).collect();
            Diagnostic::plain("the tests must pass before anything is mutated")
                .with_note(format!("these do not:\n{}", names.join("\n")))
                .with_help("`motet test` says more; mend them, or mark them `failing` or `skip`")
        }
    }
}

fn save(console: &Console, Campaign { baseline, report }: &Campaign, named: Option<&Path>) -> Result<()> {
    let witnesses = || report.mutants.iter().filter_map(|judged| judged.outcome.witness());
    for (index, name) in baseline.subjects().into_iter().enumerate() {
        let Some(witness) = witnesses().find(|witness| witness.subject == index) else { continue };
        let file = match witness.evidence {
            Evidence::Runs(..) => destination(baseline.project(), name, named, "mutants")?,
            Evidence::Acceptance(_) | Evidence::Assertion(_) => test_file(baseline.project(), name, named, "mutants")?,
        };
        let (added, warnings) = baseline.save(report, index, &file)?;
        console.report_all(&warnings);
        console.tell_lines([added_tests(added, &file) + if added > 0 { ", for review" } else { "" }]);
    }
    Ok(())
}
