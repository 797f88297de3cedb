//! `motet check`.

mod baseline;
mod save;

use std::path::PathBuf;

use clap::Args;
use motet_base::{Changes, Diagnostic, Result, Severity, World, counted};
use motet_project::{Project, Searchable};
use motet_search::check::{Cause, Finding, Report, What, check};
use motet_search::lint::lint;
use motet_search::{Ending, Space};
use serde_json::json;

use self::baseline::Baseline;
pub use self::save::{added_tests, destination, test_file};
use crate::console::{Console, Status};
use crate::options::{Format, SharedFlags};
use crate::reports::{ReportFlags, findings};
use crate::search_flags::cut_short;
use crate::witness::witness_text;

#[derive(Args)]
pub struct Check {
    /// A file, or the name of a program, chain or metamodel in motet.toml
    program: PathBuf,
    /// Add a test for each error and invalid output to a file [default: PROGRAM-findings.motet, among the other tests]
    #[arg(long, value_name = "FILE", num_args = 0..=1, require_equals = true)]
    save: Option<Option<PathBuf>>,
    /// The findings that are accepted [default: motet-baseline.json in the project's folder, if it is there]
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Accept today's findings, so that only new ones fail
    #[arg(long)]
    update_baseline: bool,
    #[command(flatten)]
    shared: SharedFlags,
    #[command(flatten)]
    reports: ReportFlags,
}

impl Check {
    pub fn run(&self, console: &Console) -> Result<Status> {
        let project = self.shared.project(console, &self.program)?;
        let baseline = Baseline::open(&project, self.baseline.as_deref(), self.update_baseline)?;
        if project.is_metamodel(&self.program) {
            if self.save.is_some() {
                return Err(Diagnostic::plain("a metamodel's findings have no input to save as a test")
                    .with_help("`motet generate --negative` writes tests for a metamodel"));
            }
            let domain = project.chosen_metamodel(Some(&self.program))?;
            let space = domain.space(0, console.world.limits);
            let report = self.shared.search.search(|options| Ok(lint(&space, &console.world, &options)))?;
            return self.conclude(
                console,
                &project,
                (&domain.metamodels[0].name, &space, None),
                report,
                baseline,
                None,
            );
        }
        let subject = self.shared.program.subject(&project, &self.program, &[], &[])?;
        let name = subject.name.text.as_str();
        let tests =
            self.save.as_ref().map(|file| destination(&project, name, file.as_deref(), "findings")).transpose()?;
        let searchable = console.with_warnings(|warnings| Searchable::new(&project, &subject, warnings))?;

        let report = self.shared.search.search(|options| check(&searchable, &console.world, &options))?;
        self.conclude(console, &project, (name, &searchable.space, Some(&searchable)), report, baseline, tests)
    }

    /// Saves and shows what was found.
    fn conclude(
        &self,
        console: &Console,
        project: &Project,
        (name, space, program): (&str, &Space, Option<&Searchable>),
        mut report: Report,
        mut baseline: Baseline,
        tests: Option<PathBuf>,
    ) -> Result<Status> {
        let (mut changes, mut remarks) = (Changes::default(), Vec::new());
        remarks.extend(cut_short(report.ending).map(String::from));
        if let Some(file) = tests {
            remarks.push(save::stage(project, name, space, &report.findings, &file, &mut changes)?);
        }
        let is_whole = cut_short(report.ending).is_none();
        if self.update_baseline {
            baseline.accept(name, &report.findings, is_whole);
            remarks.push(baseline.stage(&mut changes)?);
        } else if is_whole {
            remarks.extend(baseline.stale(name, &report.findings));
        }
        let found = report.findings.len();
        report.findings.retain(|finding| !baseline.accepts(name, finding));
        let accepted = found - report.findings.len();
        report.routes.retain(|route| report.findings.iter().any(|finding| finding.key == route.key));

        let entries = report
            .findings
            .iter()
            .chain(&report.routes)
            .zip(1..)
            .map(|(finding, number)| self.entry(project, space, finding, number, &mut changes));
        let entries = entries.collect::<Result<Vec<_>>>()?;
        changes.commit()?;
        match self.shared.format() {
            Format::Json => console.print_json(&to_json(&console.world, &report, entries, accepted)),
            Format::Text => show(console, name, space, &report, accepted),
        }
        console.tell_lines(remarks);
        self.reports.write(console, || {
            let explained = report.findings.iter().map(|finding| (finding, explained(space, finding)));
            motet_report::Report { summary: verdict(&report, accepted), ..findings::of_check(name, program, explained) }
        })?;
        let is_undecided = report.ending == Ending::Interrupted || report.tally.runs == report.tally.unknown;
        Ok(if report.findings.is_empty() && is_undecided {
            Status::Refused
        } else {
            Status::found_if(!report.findings.is_empty())
        })
    }

    /// A finding for JSON. Its witness is staged for saving, if that was asked for.
    fn entry(
        &self,
        project: &Project,
        space: &Space,
        finding: &Finding,
        number: usize,
        changes: &mut Changes,
    ) -> Result<serde_json::Value> {
        let (world, diagnostic, schema) = (&project.world, &finding.diagnostic, space.base.schema());
        let severity = if diagnostic.severity == Severity::Error { "error" } else { "warning" };
        let mut entry = json!({"what": finding.what.name(), "severity": severity});
        if let Some((Cause::InvalidOutput { class, feature, rule }, _)) = &finding.shown {
            class.iter().for_each(|&class| entry["class"] = schema[class].name.as_str().into());
            feature.iter().for_each(|&feature| entry["feature"] = schema[feature].name.as_str().into());
            entry["rule"] = rule.name().into();
        }
        entry["message"] = diagnostic.message.as_str().into();
        if !diagnostic.notes.is_empty() {
            entry["notes"] = json!(diagnostic.notes);
        }
        entry["stack"] = stack(world, diagnostic);
        if finding.is_loose() {
            entry["loose"] = true.into();
        }
        if let Some(witness) = finding.witness() {
            entry["witness"] = self.shared.search.witness(project, space, &witness.input, number, changes)?;
        }
        entry["key"] = finding.key.as_str().into();
        Ok(entry)
    }
}

/// The place, and then the callers.
fn stack(world: &World, diagnostic: &Diagnostic) -> serde_json::Value {
    diagnostic.places().filter_map(|span| crate::json::place(world, span)).collect()
}

fn to_json(world: &World, report: &Report, findings: Vec<serde_json::Value>, accepted: usize) -> serde_json::Value {
    let unknown = report.unknown.iter().map(|why| json!({"message": why.message, "stack": stack(world, why)}));
    let ended = match report.ending {
        Ending::OutOfTime => "budget",
        Ending::Interrupted => "interrupted",
        Ending::Satisfied | Ending::Exhausted => "complete",
    };
    let unknown: Vec<_> = unknown.collect();
    json!({"findings": findings, "accepted": accepted, "unknown": unknown, "inputs": report.tally.runs, "ended": ended})
}

fn show(console: &Console, name: &str, space: &Space, report: &Report, accepted: usize) {
    for diagnostic in report.findings.iter().map(|finding| explained(space, finding)) {
        console.report(&diagnostic);
        console.tell("\n");
    }
    for why in &report.unknown {
        let note = why.clone().with_note(match why.severity {
            Severity::Error => "this is no finding: what Eclipse does from here on is not known",
            _ => "this is no finding",
        });
        console.report(&note.into_warning());
        console.tell("\n");
    }
    console.print(&format!("{name}: {}\n", verdict(report, accepted)));
}

/// "2 errors found in 300 valid inputs"
fn verdict(report: &Report, accepted: usize) -> String {
    let errors = report.findings.iter().filter(|finding| finding.diagnostic.severity == Severity::Error).count();
    let counts =
        [(errors, "error"), (report.findings.len() - errors, "warning")].into_iter().filter(|count| count.0 > 0);
    let mut verdict = counts.map(|(count, noun)| counted(count, noun)).collect::<Vec<_>>().join(" and ");
    if verdict.is_empty() {
        verdict = if accepted > 0 { "nothing new" } else { "nothing" }.into();
    }
    let mut line = format!("{verdict} found in {}", counted(report.tally.runs as usize, "valid input"));
    if report.tally.unknown > 0 {
        line += &format!(", {} of which did not run to the end", report.tally.unknown);
    }
    if accepted > 0 {
        line += &format!("; the baseline accepts {}", counted(accepted, "finding"));
    }
    line
}

/// A finding's diagnostic with its witness, and what the user can do.
fn explained(space: &Space, finding: &Finding) -> Diagnostic {
    let mut diagnostic = finding.diagnostic.clone();
    let Some(witness) = finding.witness().filter(|_| !space.inputs.is_empty()) else { return diagnostic };
    diagnostic.notes.push(format!("this valid input shows it:\n{}", witness_text(space, &witness.input)));
    if let Some(loose) = space.loose_objects(&witness.input).next() {
        let class = witness.input.class(loose).name;
        diagnostic
            .notes
            .push(format!("it was only found with a loose object: here, the `{class}` outside any container"));
    }
    let help = match finding.what {
        What::Suspect => "rule it out with a constraint, or accept it with `motet check --update-baseline`",
        _ => "keep it as a test with `motet check --save`, or rule it out with a constraint",
    };
    diagnostic.help.get_or_insert_with(|| help.into());
    diagnostic
}
