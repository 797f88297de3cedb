//! Naming a finding by what it is about, so that the name survives edits elsewhere in the program.

use motet_base::{Span, World};

use super::{Cause, Finding};
use crate::Subject;

/// The characters of code that a key quotes.
const LONGEST_CODE: usize = 80;

/// "error in operation familyName: self.familyDaughter.lastName", "invalid-output Column.type: multiplicity".
pub(super) fn key(subject: &dyn Subject, world: &World, finding: &Finding) -> String {
    let (what, schema) = (finding.what.name(), subject.space().base.schema());
    match finding.shown.as_ref().map(|(cause, _)| cause) {
        Some(Cause::InvalidOutput { class, feature, rule }) => {
            let class = class.map_or("model", |class| schema[class].name.as_str());
            let feature = feature.map(|feature| format!(".{}", schema[feature].name)).unwrap_or_default();
            format!("{what} {class}{feature}: {}", rule.name())
        }
        Some(Cause::Endless) => format!("{what}: a run that does not end"),
        cause => {
            let place = place(subject, world, finding.diagnostic.span);
            let kind = if matches!(cause, Some(Cause::Recursion(_))) { "recursion" } else { what };
            // Quoted values come from the witness, and the lines of a black box's stack trace shift.
            let words = || finding.diagnostic.message.split('\'').step_by(2).collect::<Vec<_>>().join("…");
            place.map_or_else(|| format!("{kind}: {}", words()), |place| format!("{kind} in {place}"))
        }
    }
}

/// The function around a span and the span's first line, with a number if the function has that text more than once.
fn place(subject: &dyn Subject, world: &World, span: Span) -> Option<String> {
    let source = world.source(span.file)?;
    let functions = subject.units().into_iter().flat_map(|unit| unit.all_functions());
    let named = functions.filter(|function| function.span.contains(span) && !function.name.is_empty());
    let function = named.min_by_key(|function| function.span.range().len());
    let owner = match function {
        Some(function) => function.title(),
        None => source.path.file_name()?.to_string_lossy().into_owned(),
    };
    let code = source.slice(span).lines().next().unwrap_or_default().trim_end();
    let before =
        source.slice(Span { start: function.map_or(0, |function| function.span.start), end: span.start, ..span });
    let repeats = if code.is_empty() { 0 } else { before.matches(code).count() };
    let code: String = code.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(LONGEST_CODE).collect();
    Some(if repeats == 0 { format!("{owner}: {code}") } else { format!("{owner}: {code} #{}", repeats + 1) })
}

/// Numbers the keys that several findings share, in the order of the text.
pub(super) fn make_distinct(findings: &mut [Finding]) {
    let mut order: Vec<_> = findings.iter_mut().collect();
    order.sort_by_key(|finding| (finding.diagnostic.span.start, std::cmp::Reverse(finding.diagnostic.span.end)));
    let mut uses = rustc_hash::FxHashMap::<String, usize>::default();
    for finding in order {
        let count = uses.entry(finding.key.clone()).and_modify(|count| *count += 1).or_insert(1);
        if *count > 1 {
            finding.key += &format!(" ({count})");
        }
    }
}
