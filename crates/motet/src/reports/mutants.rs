//! The report of `mutate`.

use motet_base::{Diagnostic, Span, counted};
use motet_mutate::{Evidence, Judged, Kill, Mutant, Outcome, Score, Tests, Witness};
use motet_report::{Entry, Part, Report, Tone};
use motet_suite::{Baseline, Exhibit};

use super::runs::rivals_on;
use crate::witness::witness_text;

/// The mutants of one project.
pub struct Mutants<'a> {
    pub baseline: &'a Baseline,
    pub judged: &'a [Judged],
}

/// `difference` puts a witness's evidence into words. Only a report that `draws` runs the survivors again.
pub fn of_mutate(projects: &[Mutants], difference: fn(&Witness) -> String, draws: bool) -> Report<'static> {
    let all = || projects.iter().flat_map(|project| project.judged.iter().map(|judged| (project.baseline, judged)));
    let entry = |(baseline, judged): (&Baseline, &Judged)| {
        let mut entry = entry(judged, difference);
        let witness = judged.outcome.witness().filter(|_| draws);
        entry.parts.extend(witness.into_iter().flat_map(|witness| pictures(baseline, &judged.mutant, witness)));
        entry
    };
    let subjects: Vec<_> = projects.iter().flat_map(|project| project.baseline.subjects()).collect();
    let tests = counted(projects.iter().map(|project| project.baseline.cases().len()).sum(), "test");
    let score = Score::of(all().map(|(_, judged)| judged));
    let summary = |percent| format!("score {percent}%: {} of {} caught by {tests}", score.caught(), score.counted());
    let report = Report::new("mutate", format!("Mutants of {}", subjects.join(", ")), all().map(entry).collect());
    Report { summary: score.percent().map(summary).unwrap_or_default(), ..report }
}

fn entry(judged: &Judged, difference: fn(&Witness) -> String) -> Entry {
    let Judged { mutant, outcome, reached_by, .. } = judged;
    let reach = match reached_by {
        0 => "no test reaches it".into(),
        count => format!("it passes {}", counted(*count, "test")),
    };
    let missed = Diagnostic::warning(Span::NONE, format!("the mutant survives: {reach}"));
    let (state, remark, diagnostic) = match outcome {
        Outcome::Killed(kills) => (("killed", Tone::Good), first(kills), None),
        Outcome::Timeout(kills) => (("timeout", Tone::Good), first(kills), None),
        Outcome::Same(scope) => (("same", Tone::Neutral), format!("as the original within {scope}"), None),
        Outcome::Undecided(reason) => {
            let missed = missed.with_note(format!("it is unknown whether it differs: {reason}"));
            (("undecided", Tone::Warning), reach, Some(missed))
        }
        Outcome::Survived(witness) => {
            let input = witness_text(&witness.space, &witness.input);
            let missed =
                if input.is_empty() { missed } else { missed.with_note(format!("this input shows it:\n{input}")) };
            let missed = missed.with_note(difference(witness));
            (
                ("survived", Tone::Bad),
                reach,
                Some(missed.with_help("`motet mutate --save` writes a test that kills it")),
            )
        }
    };
    let (place, operator) = (mutant.source.location(mutant.span.start as usize), mutant.operator.name);
    let line = &mutant.source.text[mutant.source.line_at(mutant.span.start as usize).1];
    let name = format!("{}, at {}:{}", mutant.description, place.line, place.column);
    Entry {
        remark: format!("{operator} · {remark}"),
        rule: operator,
        key: format!("{} in {}", mutant.description, line.trim()),
        change: Some(mutant.diff()),
        diagnostics: Vec::from_iter(diagnostic),
        parts: vec![Part::Lines("Killed by".into(), outcome.kills().iter().map(killer).collect())],
        ..Entry::new(name, mutant.source.path.to_string_lossy(), state, mutant.span)
    }
}

fn first(kills: &[Kill]) -> String {
    let more = if kills.len() > 1 { format!(" and {} more", kills.len() - 1) } else { String::new() };
    kills.first().map(|kill| format!("by “{}”{more}", kill.test)).unwrap_or_default()
}

fn killer(kill: &Kill) -> String {
    let suite = kill.suite.map(|[level, criterion]| format!(" (level {level}, criterion {criterion})"));
    format!("{}{}", kill.test, suite.unwrap_or_default())
}

/// The witness and, for a program, what the original and the mutant make of it.
fn pictures(baseline: &Baseline, mutant: &Mutant, witness: &Witness) -> Vec<Part> {
    let runs = || {
        let path = &mutant.source.path;
        let bytes = mutant.bytes(&baseline.project().world.read_bytes(path).ok()?);
        let version = baseline.load(path, bytes, &[witness.subject])?;
        let (original, changed) = (baseline.original().subject(witness.subject)?, version.subject(witness.subject)?);
        Some(rivals_on([("original", &*original), ("mutant", &*changed)], &witness.input))
    };
    let alone = || vec![Part::Models(Exhibit::of_input("Witness", &witness.space, &witness.input))];
    matches!(witness.evidence, Evidence::Runs(..)).then(runs).flatten().unwrap_or_else(alone)
}
