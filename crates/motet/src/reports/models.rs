//! The reports of `find` and `generate`.

use motet_base::{Diagnostic, Span, counted};
use motet_model::Store;
use motet_report::{Entry, Part, Report, Tone};
use motet_search::find::{Absence, describe};
use motet_search::{Space, Subject};

use super::runs::run_on;

/// An objective of a suite.
pub struct Aim<'a> {
    pub title: &'a str,
    pub step: Option<&'a str>,
    pub span: Span,
    /// The first model that covers it.
    pub model: Result<usize, &'a Absence>,
}

impl Aim<'_> {
    fn name(&self) -> String {
        self.step.map_or(self.title.into(), |step| format!("{step}: {}", self.title))
    }
}

/// `why` says why there are no more.
pub fn of_find(space: &Space, models: &[Store], why: Option<Diagnostic>) -> Report<'static> {
    let entries = entries(space, models).chain(why.map(|why| Entry::of(why, "Models", "not found"))).collect();
    let title = format!("Models of {}", space.inputs[0].metamodel.name);
    Report { summary: counted(models.len(), "model"), ..Report::new("find", title, entries) }
}

/// An entry for each model, and for each objective that has none.
pub fn of_generate(name: &str, subject: &dyn Subject, models: &[Store], aims: Vec<Aim>) -> Report<'static> {
    let (mut entries, mut missed): (Vec<_>, _) = (entries(subject, models).collect(), Vec::new());
    let mut covered = vec![Vec::new(); models.len()];
    for aim in &aims {
        match aim.model {
            Ok(index) => covered[index].push((aim.span, aim.name())),
            Err(absence) => missed.push(uncovered(subject.space(), aim, absence)),
        }
    }
    for (entry, covered) in entries.iter_mut().zip(covered) {
        entry.remark = format!("the first to cover {}", counted(covered.len(), "objective"));
        entry.parts.push(Part::Places("Objectives".into(), covered));
    }
    let (count, all) = (aims.len() - missed.len(), counted(aims.len(), "objective"));
    let summary = format!("{} for {count} of {all}", counted(models.len(), "model"));
    entries.extend(missed);
    Report { summary, ..Report::new("generate", format!("Suite for {name}"), entries) }
}

fn entries<'a>(subject: &'a dyn Subject, models: &'a [Store]) -> impl Iterator<Item = Entry> + 'a {
    let title = if subject.steps().is_empty() { "Model" } else { "Input" };
    models.iter().zip(1..).map(move |(model, number)| Entry {
        parts: run_on(title, subject, model),
        ..Entry::new(format!("model {number}"), "Models", ("found", Tone::Good), Span::NONE)
    })
}

fn uncovered(space: &Space, aim: &Aim, absence: &Absence) -> Entry {
    let entry = |outcome| Entry::new(aim.name(), "Objectives without a model", outcome, aim.span);
    match absence {
        Absence::Unknown(reason) => Entry { remark: reason.clone(), ..entry(("unknown", Tone::Warning)) },
        Absence::None(scope, conflict) => {
            let premises = conflict.iter().flatten().map(|&premise| describe(&space.base, premise));
            let parts =
                vec![Part::Places("Ruled out by".into(), premises.map(|(words, span)| (span, words)).collect())];
            Entry { remark: format!("within {scope}"), parts, ..entry(("impossible", Tone::Neutral)) }
        }
    }
}
