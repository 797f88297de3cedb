//! `motet compare`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use motet_base::{Changes, Diagnostic, Result, Severity, World, counted};
use motet_model::compare::Order;
use motet_project::{Archives, Project, Recipe, Revision, Searchable};
use motet_report::{Entry, Report, Tone};
use motet_search::compare::{Comparison, Difference, Line, Rivals, Verdict, Version};
use motet_search::{Placement, Space, Witness};
use serde_json::json;

use crate::console::{Console, Status};
use crate::options::{Format, SharedFlags};
use crate::reports::ReportFlags;
use crate::reports::runs::rivals_on;
use crate::witness::witness_text;

const MOST_DIFFERENCES: usize = 12;
/// The characters of a line that are shown on either side of the first difference.
const CONTEXT: usize = 60;

#[derive(Args)]
pub struct Compare {
    /// A file, or the name of a program, chain or black box in motet.toml. With --git, the only one
    old: PathBuf,
    /// The one to compare with it, in any language
    #[arg(required_unless_present = "git", conflicts_with = "git")]
    new: Option<PathBuf>,
    /// Compare a program or a chain with its code as this revision has it
    #[arg(long, value_name = "REV")]
    git: Option<String>,
    /// Let no order in the output models count, even in features that are declared ordered
    #[arg(long)]
    unordered: bool,
    /// Let what the two print not count
    #[arg(long)]
    ignore_printed: bool,
    #[command(flatten)]
    shared: SharedFlags,
    #[command(flatten)]
    reports: ReportFlags,
}

/// Puts a comparison into words.
pub(super) struct Teller<'a> {
    pub world: &'a World,
    pub space: &'a Space,
    /// The old one's and the new one's.
    pub names: [String; 2],
}

impl Compare {
    pub fn run(&self, console: &Console) -> Result<Status> {
        let Some(name) = &self.git else { return self.compare(console, None) };
        let revision = Revision::open(name, self.old.parent().unwrap_or(Path::new("")))?;
        let console = Console { world: Arc::new(World::new(Archives::new(revision.clone()), console.world.limits)) };
        // Only this world can show a place in the revision's files.
        Ok(self.compare(&console, Some(&revision)).unwrap_or_else(|refusal| {
            console.report(&refusal);
            Status::Refused
        }))
    }

    fn compare(&self, console: &Console, revision: Option<&Revision>) -> Result<Status> {
        let paths = [&self.old, self.new.as_ref().unwrap_or(&self.old)];
        let project = |path| self.shared.project(console, path);
        let projects = [project(paths[0])?, project(paths[1])?];
        let [old, new] = self.recipes(&projects, paths)?;
        let old = revision.into_iter().try_fold(old, Recipe::at)?;
        let subjects = console.with_warnings(|warnings| Recipe::load_rivals([&old, &new], warnings))?;
        let sides = [0, 1].map(|side| (&projects[side], &subjects[side]));
        let [old, new] = console.with_warnings(|warnings| Searchable::rivals(sides, warnings))?;

        let order = if self.unordered { Order::Ignored } else { Order::AsDeclared };
        let rivals = Rivals { order, counts_printed: !self.ignore_printed, ..Rivals::new(&old, &new) };
        let (comparison, placement) =
            self.shared.search.search(|options| Ok((rivals.compare(&options)?, options.placement)))?;

        let mut names = paths.map(|path| format!("`{}`", path.display()));
        names[0].extend(self.git.iter().map(|revision| format!(" at {revision}")));
        let teller = Teller { world: &console.world, space: &new.space, names };
        let (mut document, mut changes) = (teller.json(&comparison), Changes::default());
        if let Verdict::Differs(witness, _) = &comparison.verdict {
            document["witness"] =
                self.shared.search.witness(&projects[1], &new.space, &witness.input, 1, &mut changes)?;
        }
        changes.commit()?;
        match self.shared.format() {
            Format::Json => console.print_json(&document),
            Format::Text => teller.show(console, &comparison, placement),
        }
        self.reports.write(console, || teller.report(&comparison.verdict, [&old, &new]))?;
        Ok(Status::found_if(!matches!(comparison.verdict, Verdict::Same(_))))
    }

    /// An ATL header names its own models, so beside another language `--source` and `--target` are for that one.
    fn recipes<'p>(&self, projects: &'p [Project; 2], paths: [&PathBuf; 2]) -> Result<[Recipe<'p>; 2]> {
        let is_atl = |side: usize| projects[side].program(paths[side]).is_ok_and(|it| it.code.has_extension("atl"));
        let recipe = |side: usize| {
            let (project, path) = (&projects[side], paths[side]);
            if let Some(chain) = Recipe::of_chain(project, &path.to_string_lossy()) {
                return Ok(chain);
            }
            let mut program = self.shared.program.program(project, path, &[], &[])?;
            if is_atl(side) && !is_atl(1 - side) {
                let plain = project.program(path)?;
                (program.sources, program.targets) = (plain.sources, plain.targets);
            }
            Result::<_>::Ok(Recipe::of_program(project, program))
        };
        Ok([recipe(0)?, recipe(1)?])
    }
}

impl Teller<'_> {
    /// All but the witness.
    fn json(&self, comparison: &Comparison) -> serde_json::Value {
        let mut document = match &comparison.verdict {
            Verdict::Differs(witness, differences) => {
                let loose = witness.placement == Placement::Loose;
                json!({"verdict": "differs", "witness": null, "difference": self.differences(differences), "loose": loose})
            }
            Verdict::Same(scope) => {
                json!({"verdict": "same-within-scope", "scope": scope.objects, "within": scope.to_string()})
            }
            Verdict::Unknown { reason, same_within } => {
                let place = self.world.location(reason.span);
                json!({
                    "verdict": "unknown",
                    "reason": reason.message,
                    "place": place.map(|place| json!({"file": place.path.to_string_lossy(), "line": place.line})),
                    "same_within_scope": same_within.map(|scope| scope.objects),
                })
            }
        };
        document["inputs"] = comparison.tally.runs.into();
        document
    }

    fn show(&self, console: &Console, comparison: &Comparison, placement: Placement) {
        let ([old, new], Comparison { tally, both_failed, .. }) = (&self.names, comparison);
        let mut sampled = format!("no difference in {}", counted(tally.runs as usize, "sampled input"));
        if *both_failed > 0 {
            sampled += &format!("; both stop with an error on {both_failed} of them");
        }
        if tally.unknown > 0 {
            sampled += &format!("; {} did not run to the end", tally.unknown);
        }
        console.print(&match &comparison.verdict {
            Verdict::Differs(witness, differences) => {
                let input = witness_text(self.space, &witness.input);
                let on = if input.is_empty() { String::new() } else { format!(" on this valid input:\n{input}") };
                let loose = self.looseness(witness, placement).unwrap_or_default();
                format!("{old} and {new} differ{on}\n{}\n{loose}", self.differences(differences))
            }
            Verdict::Same(scope) => format!("{old} and {new} are the same within {scope}\n{sampled}\n"),
            Verdict::Unknown { reason, same_within } => {
                let mut causes: Vec<_> = comparison.unknown.iter().map(|fault| fault.diagnostic.clone()).collect();
                causes.extend((!reason.span.is_none()).then(|| Diagnostic::error(reason.span, &reason.message)));
                causes.iter_mut().for_each(|cause| cause.severity = Severity::Warning);
                console.report_all(&causes);
                let smaller = same_within.map(|scope| format!("they are the same within {scope}"));
                let notes: String = reason.notes.iter().chain(&smaller).map(|note| format!("{note}\n")).collect();
                format!("it is unknown whether {old} and {new} differ: {}\n{notes}{sampled}\n", reason.message)
            }
        });
    }

    fn report(&self, verdict: &Verdict, versions: [&Searchable; 2]) -> Report<'static> {
        let title = format!("{} and {}", self.names[0], self.names[1]);
        // Code scanning refuses an alert that has no place.
        let steps = motet_search::Subject::steps(versions[1]);
        let places = steps.iter().flat_map(|step| step.unit).flat_map(|unit| &unit.functions).map(|it| it.span);
        let place = places.filter(|span| !span.is_none()).min().unwrap_or(versions[1].subject.name.span);
        let entry = |outcome, words: &str| Entry::new(format!("{title} {words}"), "Verdict", outcome, place);
        let entry = match verdict {
            Verdict::Same(scope) => entry(("same", Tone::Good), &format!("are the same within {scope}")),
            Verdict::Unknown { reason, .. } => {
                Entry { diagnostics: vec![reason.clone()], ..entry(("unknown", Tone::Warning), "may differ") }
            }
            Verdict::Differs(witness, differences) => {
                let failure =
                    Diagnostic::plain("their results differ on a valid input").with_note(self.differences(differences));
                let parts = rivals_on([("old", versions[0]), ("new", versions[1])], &witness.input);
                Entry { diagnostics: vec![failure], parts, ..entry(("differs", Tone::Bad), "differ") }
            }
        };
        Report::new("compare", title, vec![entry])
    }

    fn looseness(&self, witness: &Witness, placement: Placement) -> Option<String> {
        let class = witness.input.class(self.space.loose_objects(&witness.input).next()?).name;
        let word = if placement == Placement::Loose { "note" } else { "warning" };
        Some(format!("{word}: it was only found with a loose object: here, the `{class}` outside any container\n"))
    }

    pub fn differences(&self, differences: &[Difference]) -> String {
        let name = |version| &self.names[usize::from(version == Version::New)];
        let (mut lines, mut model) = (Vec::new(), None);
        for difference in differences.iter().take(MOST_DIFFERENCES) {
            match difference {
                Difference::Fails(version, error) => {
                    lines.push(format!("only {} stops with an error:", name(*version)));
                    lines.extend(self.world.render(error).lines().map(|line| format!("  {line}")));
                }
                Difference::Model { name, message, place } => {
                    if model.replace(name) != Some(name) {
                        lines.push(format!("in `{name}`, with the result of {} as the expected one:", self.names[0]));
                    }
                    let place = self.world.location(*place).map(|place| format!("{place}: ")).unwrap_or_default();
                    lines.push(format!("  {place}{message}"));
                }
                Difference::Printed(line) => lines.extend(told("what they print", line)),
                Difference::File(path, line) => lines.extend(told(&format!("`{path}`"), line)),
                Difference::ExtraFile(version, path) => {
                    lines.push(format!("only {} generates `{path}`", name(*version)))
                }
            }
        }
        if let more @ 1.. = differences.len().saturating_sub(MOST_DIFFERENCES) {
            lines.push(format!("… and {more} more"));
        }
        lines.join("\n")
    }
}

/// The two versions of a line, quoted so that white space shows, and cut around the place where they part.
fn told(text: &str, line: &Line) -> [String; 3] {
    let [old, new] = line.texts.each_ref().map(|text| text.as_deref().unwrap_or_default().chars());
    let skipped = old.zip(new).take_while(|(old, new)| old == new).count().saturating_sub(CONTEXT);
    let [old, new] = line.texts.each_ref().map(|text| {
        let Some(text) = text else { return "nothing".into() };
        let shown: String = text.chars().skip(skipped).take(2 * CONTEXT).collect();
        let [before, after] =
            [skipped > 0, text.chars().count() > skipped + 2 * CONTEXT].map(|is_cut| if is_cut { "…" } else { "" });
        format!("{before}{shown:?}{after}")
    });
    [format!("in line {} of {text}:", line.number), format!("  old: {old}"), format!("  new: {new}")]
}
