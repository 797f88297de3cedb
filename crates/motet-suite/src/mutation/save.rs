//! Tests that kill survivors. Each records what the original does today on a witness, right or wrong.

use std::fmt::Write;
use std::path::Path;

use motet_base::{Changes, Diagnostic, Result, Severity};
use motet_model::Store;
use motet_mutate::{Acceptance, Evidence, Judged, NewTest, Report, Witness};
use motet_notation::{print, quote, quote_name};
use motet_search::{Subject, Trial};

use super::Baseline;
use crate::program::allowance;
use crate::writing::{append, clause, given, indented, text_so_far};
use crate::{Options, TestResult, Verdict, apply_updates};

/// The mutants that a test's comment lists.
const MOST_LISTED: usize = 6;

impl Baseline {
    /// Adds to a file the tests that kill the survivors of one subject. It gives how many, and a warning for each
    /// witness of which no test could be made.
    pub fn save(&self, report: &Report, subject: usize, file: &Path) -> Result<(usize, Vec<Diagnostic>)> {
        let (mut text, mut saved, mut warnings) = (text_so_far(&self.project().world, file)?, Vec::new(), Vec::new());
        for judged in &report.mutants {
            let witness = judged.outcome.witness().filter(|it| it.subject == subject);
            let Some((witness, new)) = witness.and_then(|it| Some((it, it.test.as_ref()?))) else { continue };
            let head = format!("test {} of {}", title(judged, &text), quote_name(self.subjects()[subject]));
            let options = Options { updates_snapshots: true, ..Options::default() };
            let passing = |rest: String| {
                let test = format!("{}{head}{rest}", comment(report, new));
                let result = self.original.try_tests(file, &test, &options).pop()?;
                (result.verdict == Verdict::Passed).then_some((test, result))
            };
            let Some((test, result)) = self.forms(witness, &new.input).into_iter().find_map(passing) else {
                warnings
                    .push(Diagnostic::warning(judged.mutant.span, "no test can be written for this mutant's witness"));
                continue;
            };
            append(&mut text, &test);
            saved.push(result);
        }
        write(file, &text, &saved).map(|()| (saved.len(), warnings))
    }

    /// What may follow a test's subject, the most readable first.
    fn forms(&self, witness: &Witness, input: &Store) -> Vec<String> {
        let subject = self.original.get(witness.subject).map(|loaded| loaded.searchable());
        let objects = || indented(&print(input, witness.space.inputs[0].resource), 1);
        match (&witness.evidence, subject) {
            (Evidence::Acceptance([own, _]), _) => {
                let claim =
                    if let Acceptance::Invalid(why) = own { format!(" invalid because {why}") } else { String::new() };
                vec![format!("{claim} {{\n{}}}\n", objects())]
            }
            (Evidence::Assertion(claim), _) => vec![format!(" {{\n{}  assert {claim}\n}}\n", objects())],
            (Evidence::Runs(..), Some(subject)) => {
                let given = given(&witness.space, input);
                expectations(&*subject, input).iter().map(|it| format!(" {{\n{given}{it}}}\n")).collect()
            }
            (Evidence::Runs(..), None) => Vec::new(),
        }
    }
}

/// The snapshots come first, so that no test is ever without its own.
fn write(file: &Path, text: &str, saved: &[TestResult]) -> Result<()> {
    let mut changes = Changes::default();
    if !saved.is_empty() {
        changes.write(file, text.as_bytes())?;
    }
    apply_updates(saved)?;
    changes.commit()
}

/// In quotes, and unlike any in the file. `motet test review` runs them all.
fn title(Judged { mutant, .. }: &Judged, file: &str) -> String {
    let name = mutant.source.path.file_name().unwrap_or_default().to_string_lossy();
    let plain = format!("review {} in line {} of {name}", mutant.operator.name, mutant.lines().start());
    let numbered = (2..).map(|number| quote(&format!("{plain} ({number})")));
    std::iter::once(quote(&plain)).chain(numbered).find(|title| !file.contains(title)).unwrap_or_default()
}

fn comment(report: &Report, NewTest { kills, .. }: &NewTest) -> String {
    let mut text =
        "// REVIEW: this is what happens today, and may be wrong. If it is meant, rename the test. It kills:\n"
            .to_owned();
    for Judged { mutant, .. } in kills.iter().take(MOST_LISTED).map(|&index| &report.mutants[index]) {
        let name = mutant.source.path.file_name().unwrap_or_default().to_string_lossy();
        let line = format!("{name}:{}: {}", mutant.lines().start(), mutant.description);
        let _ = writeln!(text, "//   {}", line.replace(char::is_control, " "));
    }
    if let more @ 1.. = kills.len().saturating_sub(MOST_LISTED) {
        let _ = writeln!(text, "//   and {more} more");
    }
    text
}

/// The clauses that pin a run down: written out where that tells all, and as a snapshot.
fn expectations(subject: &dyn Subject, input: &Store) -> Vec<String> {
    let mut trial = Trial::new(subject, input, subject.space().limits);
    if let Some(error) = trial.error() {
        return vec![format!("  expect error {}\n", quote(&error.message))];
    }
    let violations = subject.violations(&mut trial.store, &trial.models, trial.limits);
    let errors = violations.iter().flatten().filter(|violation| violation.severity == Severity::Error);
    let mut flaws: Vec<_> = errors.map(|violation| allowance(&trial.store, violation)).collect();
    flaws.sort();
    flaws.dedup();
    let allow = match flaws.is_empty() && violations.is_ok() {
        true => String::new(),
        false => format!("{}\n", format!("  allow invalid output {}", flaws.join(", ")).trim_end()),
    };
    let (outputs, output) = (subject.outputs(), &trial.run.output);
    let exactly = |&(id, _): &(motet_ir::ModelId, _)| {
        let model = trial.models[id.0];
        let name = (outputs.len() > 1).then(|| model.name.as_str());
        clause("expect", name, "exactly ", &print(&trial.store, model.resource))
    };
    let models: String = outputs.iter().map(exactly).collect();
    let written = format!("{allow}{models}  expect stdout {}\n", quote(&output.printed));
    // Only a snapshot says that no other file is generated, and that a text has no last line end.
    let tells_all =
        !outputs.is_empty() && output.files.is_empty() && output.printed.chars().last().is_none_or(|it| it == '\n');
    let snapshots = [format!("{allow}  expect snapshot\n"), "  allow invalid output\n  expect snapshot\n".into()];
    tells_all.then_some(written).into_iter().chain(snapshots).collect()
}
