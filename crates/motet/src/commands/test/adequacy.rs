//! `motet test --adequacy`, as text and as JSON.

use std::fmt::Write;

use motet_base::{World, counted};
use motet_search::find::Absence;
use motet_suite::{Adequacy, Measured, Standing};
use serde_json::{Map, Value, json};

use crate::json::{add_absence, placed};

/// The objectives that are listed for one criterion. JSON has them all.
const MOST_SHOWN: usize = 12;

/// The objectives of one criterion, counted.
struct Tally {
    written: usize,
    /// By written and generated inputs together.
    covered: usize,
    /// All but the impossible.
    possible: usize,
    impossible: usize,
    unknown: usize,
}

impl Tally {
    fn of(objectives: &[Measured]) -> Self {
        let count = |wanted: &str| objectives.iter().filter(|objective| status(objective) == wanted).count();
        let (written, impossible) = (count("written"), count("impossible"));
        let (covered, possible) = (written + count("generated"), objectives.len() - impossible);
        Tally { written, covered, possible, impossible, unknown: count("unknown") }
    }

    /// Rounded down, so that 100% means all.
    fn share(&self, count: usize) -> String {
        format!("{count}/{} {:3}%", self.possible, (100 * count).checked_div(self.possible).unwrap_or(100))
    }
}

fn status(objective: &Measured) -> &'static str {
    match objective.standing {
        Standing::Written => "written",
        Standing::Generated => "generated",
        Standing::Lacking(_) => "lacking",
        Standing::Absent(Absence::None(..)) => "impossible",
        Standing::Absent(Absence::Unknown(_)) => "unknown",
    }
}

pub fn text(world: &World, subjects: &[Adequacy]) -> String {
    match subjects {
        [] => "\nno adequacy to measure: none of these tests runs a whole program or chain\n".into(),
        _ => subjects.iter().map(|subject| format!("\n{}{}", table(subject), lists(world, subject))).collect(),
    }
}

fn table(Adequacy { subject, written, generated, criteria, .. }: &Adequacy) -> String {
    let mut text = format!("adequacy of {subject}: {}, {generated} generated\n", counted(*written, "written input"));
    let _ = writeln!(text, "  {:10} {:>14} {:>16} {:>12}", "criterion", "written", "with generated", "impossible");
    for (criterion, objectives) in criteria {
        let tally = Tally::of(objectives);
        let [written, covered] = [tally.written, tally.covered].map(|count| tally.share(count));
        let _ = writeln!(text, "  {:10} {written:>14} {covered:>16} {:12}", criterion.name(), tally.impossible);
    }
    text
}

/// What no input meets, and then what only generated ones do, which is of no interest where none is written.
fn lists(world: &World, adequacy: &Adequacy) -> String {
    let (mut text, mut wanting) = (String::new(), Vec::new());
    for (criterion, objectives) in &adequacy.criteria {
        let name = criterion.name();
        let impossible = match adequacy.space.assumptions.is_empty() {
            true => "no valid input can have",
            false => "no valid input that fits `assume` can have",
        };
        let headings = [
            ("lacking", "no input has"),
            ("unknown", "no input has, and none was found with"),
            ("generated", "no written input has"),
            ("impossible", impossible),
        ];
        for (wanted, heading) in headings.into_iter().filter(|it| it.0 != "generated" || adequacy.written > 0) {
            let listed: Vec<_> = objectives.iter().filter(|objective| status(objective) == wanted).collect();
            text.extend((!listed.is_empty()).then(|| format!("  {name}: {heading}\n")));
            text.extend(listed.iter().take(MOST_SHOWN).map(|objective| line(world, objective)));
            text.extend((listed.len() > MOST_SHOWN).then(|| format!("    and {} more\n", listed.len() - MOST_SHOWN)));
            wanting.extend((wanted == "lacking" && !listed.is_empty()).then_some(name));
        }
    }
    if !wanting.is_empty() {
        let (subject, listed, flag) = (adequacy.subject, wanting.join(", "), wanting.join(","));
        let _ = writeln!(
            text,
            "  `given covering {listed}` adds what is lacking; `motet generate {subject} --cover {flag}` shows it"
        );
    }
    text
}

fn line(world: &World, Measured { title, span, standing }: &Measured) -> String {
    let remark = match standing {
        Standing::Absent(Absence::None(scope, _)) => format!(" (within {scope})"),
        Standing::Absent(Absence::Unknown(reason)) => format!(" ({reason})"),
        _ => String::new(),
    };
    let place = world.location(*span).map(|place| format!(", {place}")).unwrap_or_default();
    format!("    {title}{place}{remark}\n")
}

pub fn json(world: &World, subjects: &[Adequacy]) -> Value {
    let subject = |adequacy: &Adequacy| {
        let criterion = |(criterion, objectives): &(motet_suite::Criterion, Vec<Measured>)| {
            let Tally { written, covered, possible, impossible, unknown } = Tally::of(objectives);
            let objectives: Vec<_> = objectives.iter().map(|it| objective(world, adequacy, it)).collect();
            json!({
                "criterion": criterion.name(), "written": written, "covered": covered, "possible": possible,
                "impossible": impossible, "unknown": unknown, "objectives": objectives,
            })
        };
        json!({
            "subject": adequacy.subject.as_str(),
            "inputs": {"written": adequacy.written, "generated": adequacy.generated},
            "criteria": adequacy.criteria.iter().map(criterion).collect::<Vec<_>>(),
        })
    };
    subjects.iter().map(subject).collect()
}

fn objective(world: &World, Adequacy { space, .. }: &Adequacy, measured: &Measured) -> Value {
    let mut entry = placed(world, json!({"objective": measured.title}), measured.span);
    entry["status"] = status(measured).into();
    match &measured.standing {
        Standing::Absent(absence) => add_absence(&mut entry, world, space, absence),
        Standing::Lacking(input) => {
            let model = |free: &motet_search::Input| {
                (space.models[free.model.0].name.to_string(), motet_notation::print(input, free.resource).into())
            };
            entry["witness"] = space.inputs.iter().map(model).collect::<Map<_, _>>().into();
        }
        Standing::Written | Standing::Generated => {}
    }
    entry
}
