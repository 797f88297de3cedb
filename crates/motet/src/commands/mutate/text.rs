//! Mutants for people.

use motet_base::counted;
use motet_mutate::{Acceptance, Evidence, Judged, Outcome, Score, Tests, Witness};
use motet_search::Placement;

use super::table::kills_by_suite;
use super::{Campaign, all_mutants};
use crate::commands::compare::Teller;
use crate::witness::witness_text;

/// The lines of a diff, and of a difference, that are shown. JSON has them all.
const MOST_LINES: usize = 12;

/// The survivors in full, perhaps the others in a line each, and the score.
pub fn listing(campaigns: &[Campaign], lists_all: bool) -> String {
    let mut text = String::new();
    let is_missed = |judged: &&Judged| matches!(judged.outcome, Outcome::Survived(_) | Outcome::Undecided(_));
    let (missed, others): (Vec<_>, Vec<_>) = all_mutants(campaigns).partition(is_missed);
    if lists_all && !others.is_empty() {
        text.extend(others.into_iter().map(|judged| format!("{}{}\n", heading(judged), cause(&judged.outcome))));
        text += "\n";
    }
    text.extend(missed.into_iter().map(survivor));
    text += &kills_by_suite(campaigns);
    text + &summary(campaigns)
}

fn heading(Judged { mutant, outcome, .. }: &Judged) -> String {
    let place = mutant.source.location(mutant.span.start as usize);
    format!("{} {place}: {} [{}]", outcome.name(), mutant.description, mutant.operator.name)
}

fn cause(outcome: &Outcome) -> String {
    let tests: Vec<_> = outcome.kills().iter().map(|kill| format!("\n  by {}", kill.test)).collect();
    tests.concat()
}

fn survivor(judged: &Judged) -> String {
    let diff = judged.mutant.diff();
    let changed: Vec<_> = diff.lines().skip(2).filter(|line| line.starts_with(['+', '-'])).collect();
    let mut text = format!("{}\n{}", heading(judged), shortened(&changed.join("\n")));
    if judged.reached_by == 0 {
        text += "  no test reaches it\n";
    }
    match &judged.outcome {
        Outcome::Survived(witness) => {
            let is_loose = witness.space.placement_of(&witness.input) == Placement::Loose;
            let input = witness_text(&witness.space, &witness.input);
            if !input.is_empty() {
                text +=
                    &format!("  this input{} shows it:\n", if is_loose { ", which has a loose object," } else { "" });
                text.extend(input.lines().map(|line| format!("  {line}\n")));
            }
            text += &shortened(&difference(witness));
        }
        Outcome::Undecided(reason) => text += &format!("  it is unknown whether it differs: {reason}\n"),
        _ => {}
    }
    text + "\n"
}

/// The first lines of a text, indented.
fn shortened(text: &str) -> String {
    let mut lines: Vec<_> = text.lines().map(|line| format!("  {}\n", line.trim_end())).collect();
    if lines.len() > MOST_LINES {
        let more = counted(lines.len() - MOST_LINES + 1, "more line");
        lines.splice(MOST_LINES - 1.., [format!("  … and {more}\n")]);
    }
    lines.concat()
}

/// What tells a survivor from the original on its witness.
pub fn difference(witness: &Witness) -> String {
    let verb = |acceptance: &Acceptance| match acceptance {
        Acceptance::Valid => "accepts it".to_owned(),
        Acceptance::Invalid(why) => format!("rejects it because {why}"),
        Acceptance::Fails => "cannot take it as it is written".into(),
    };
    match &witness.evidence {
        Evidence::Acceptance([own, other]) => format!("the original {}, and the mutant {}", verb(own), verb(other)),
        Evidence::Assertion(claim) => format!("both accept it, and only in the original {claim}"),
        Evidence::Runs(world, differences) => {
            let names = ["the original", "the mutant"].map(String::from);
            Teller { world, space: &witness.space, names }.differences(differences)
        }
    }
}

fn summary(campaigns: &[Campaign]) -> String {
    let score = Score::of(all_mutants(campaigns));
    let subjects: Vec<_> = campaigns.iter().flat_map(|campaign| campaign.baseline.subjects()).collect();
    let tests = counted(campaigns.iter().map(|campaign| campaign.baseline.cases().len()).sum(), "test");
    let parts = [
        (score.killed, "killed"),
        (score.timeout, "timed out"),
        (score.survived, "survived"),
        (score.undecided, "survived undecided"),
        (score.same, "the same within the scope"),
    ];
    let parts: Vec<_> = parts.iter().filter(|part| part.0 > 0).map(|(count, what)| format!("{count} {what}")).collect();
    let head =
        format!("{} of {}, against {tests}", counted(score.counted() + score.same, "mutant"), subjects.join(", "));
    let mut text = if parts.is_empty() { format!("{head}\n") } else { format!("{head}: {}\n", parts.join(", ")) };
    text.extend(score.percent().map(|share| format!("score: {share}% ({} of {})\n", score.caught(), score.counted())));
    text
}
