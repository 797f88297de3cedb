//! The reports of `check` and `validate`.

use motet_base::{Diagnostic, Span, World, counted};
use motet_model::validate::Violation;
use motet_model::{Paths, ResourceId, Store};
use motet_project::Searchable;
use motet_report::{Entry, Part, Report, Tone};
use motet_search::check::Finding;
use motet_suite::Exhibit;

use super::chain;
use super::runs::run_on;

/// The violations whose pages have a picture of the model.
const MOST_DRAWN: usize = 100;

/// Each finding comes with its diagnostic as it is printed. A metamodel is no `program`.
pub fn of_check<'a>(
    name: &str,
    program: Option<&Searchable>,
    findings: impl Iterator<Item = (&'a Finding, Diagnostic)>,
) -> Report<'static> {
    let entry = |(finding, diagnostic): (&Finding, Diagnostic)| {
        let parts = program.zip(finding.witness()).map(|(program, witness)| run_on("Witness", program, &witness.input));
        Entry {
            key: finding.key.clone(),
            parts: parts.unwrap_or_default(),
            ..Entry::of(diagnostic, name, finding.what.name())
        }
    };
    let graphs = Vec::from_iter(program.and_then(|program| chain(program.subject)));
    let mut entries: Vec<_> = findings.map(entry).collect();
    // A CI server takes a report without a case for a run that broke.
    if entries.is_empty() {
        entries.push(Entry::new("nothing new was found", name, ("no finding", Tone::Good), Span::NONE));
    }
    Report { graphs, ..Report::new("check", name, entries) }
}

pub fn of_validate(
    world: &World,
    name: &str,
    store: &Store,
    model: ResourceId,
    violations: &[Violation],
) -> Report<'static> {
    let (whole, mut paths) = (Exhibit::new(name.into(), store, model), Paths::new(store));
    let entry = |(index, violation): (usize, &Violation)| {
        let drawn =
            (index < MOST_DRAWN).then(|| Exhibit { blemishes: vec![violation.clone().into()], ..whole.clone() });
        let object = violation.object.map(|object| paths.path(object)).unwrap_or_default();
        let feature = violation.feature.map_or("", |feature| store.schema()[feature].name.as_str());
        Entry {
            rule: violation.rule.name(),
            key: format!("{} {object} {feature}", violation.rule.name()),
            parts: vec![Part::Models(Vec::from_iter(drawn))],
            ..Entry::of(violation.diagnostic(world), name, "violation")
        }
    };
    let mut entries: Vec<_> = violations.iter().enumerate().map(entry).collect();
    if entries.is_empty() {
        let valid = Entry::new("the model is valid", name, ("valid", Tone::Good), Span::NONE);
        entries.push(Entry { parts: vec![Part::Models(vec![whole])], ..valid });
    }
    Report { summary: counted(violations.len(), "violation"), ..Report::new("validate", name, entries) }
}
