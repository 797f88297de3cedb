//! Telling faults apart, so that each is reported once.

use motet_base::{Diagnostic, Span};
use motet_ir::FaultKind;
use motet_model::validate::{Rule, Violation};
use motet_model::{ClassId, FeatureId, FeatureKind, Store};

use super::{routes, set_order};
use crate::{Subject, Trial};

/// What `check` hunts for. Two runs with one cause show one fault.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Cause {
    /// A run-time error, by its innermost place.
    Error(Span),
    /// A run-time error in an ETL rule, by the place where another rule asked for its result.
    Surfaced(Span),
    /// An error that has no place in a program, such as a black box's, by its words.
    Failure(String),
    /// Unbounded recursion, by a call of its cycle.
    Recursion(Span),
    /// The faulty object's own class, and the rule that it breaks.
    InvalidOutput {
        class: Option<ClassId>,
        feature: Option<FeatureId>,
        rule: Rule,
    },
    Suspect(Span),
    /// The run passed a limit on its steps, time or memory.
    Endless,
}

/// The causes that a run shows, each with its message.
pub(super) fn causes(subject: &dyn Subject, trial: &mut Trial) -> Vec<(Cause, Diagnostic)> {
    let suspect = |(&span, message): (&Span, &String)| (Cause::Suspect(span), Diagnostic::warning(span, message));
    let mut found: Vec<_> = trial.coverage.suspects.iter().map(suspect).collect();
    found.extend(set_order::dependences(subject, trial).into_iter().map(|it| (Cause::Suspect(it.span), it)));
    match &trial.run.outcome {
        Ok(()) if is_well_typed(trial) => {
            let violations = subject.violations(&mut trial.store, &trial.models, trial.limits).unwrap_or_default();
            found.extend(violations.into_iter().map(|violation| invalid_output(&trial.store, violation)));
        }
        Ok(()) => {}
        Err(fault) => {
            let (diagnostic, span) = (fault.diagnostic.clone(), fault.diagnostic.span);
            match fault.kind {
                FaultKind::Error if trial.overflowed => found.push((Cause::Recursion(span), diagnostic)),
                FaultKind::Error if span.is_none() => found.push((Cause::Failure(gist(&diagnostic)), diagnostic)),
                FaultKind::Error => {
                    let asker = routes::asker(subject, &diagnostic);
                    found.extend(asker.map(|asker| (Cause::Surfaced(asker), diagnostic.clone())));
                    found.push((Cause::Error(span), diagnostic));
                }
                FaultKind::Limit => found.push((Cause::Endless, endless(diagnostic))),
                FaultKind::Unsupported | FaultKind::BadInput => {}
            }
        }
    }
    found
}

/// EMF lets an object of the wrong class into a list, and then cannot read the file. That is a suspect already, and what
/// else the file would break is moot.
fn is_well_typed(trial: &Trial) -> bool {
    let (store, schema) = (&trial.store, trial.store.schema());
    let written = trial.models.iter().filter(|model| model.role.is_written());
    trial.coverage.suspects.is_empty()
        || written.flat_map(|model| store.descendants_of(model.resource)).all(|object| {
            let is_list =
                |&&feature: &&FeatureId| schema[feature].many && schema[feature].kind != FeatureKind::Attribute;
            let fits =
                |&feature: &FeatureId| store.stored(object, feature).iter().all(|value| store.fits(feature, &value));
            store.class(object).features.iter().filter(is_list).all(fits)
        })
}

fn invalid_output(store: &Store, violation: Violation) -> (Cause, Diagnostic) {
    let Violation { object, feature, rule, severity, message, span, rule_span } = violation;
    let mut diagnostic = Diagnostic::error(span.or(rule_span), format!("the output is invalid: {message}"));
    diagnostic.severity = severity;
    (Cause::InvalidOutput { class: object.map(|object| store.class_of(object)), feature, rule }, diagnostic)
}

fn endless(refusal: Diagnostic) -> Diagnostic {
    let mut suspect = Diagnostic::warning(refusal.span, format!("the run may never end: {}", refusal.message));
    suspect.stack = refusal.stack.iter().rev().take(20).rev().cloned().collect();
    suspect
}

/// What stays the same in an error when its input changes: the message without its quoted values, and the lines that a
/// stack trace in its notes names, as in `Main.java:12` or `line 12`.
fn gist(error: &Diagnostic) -> String {
    let unquoted = error.message.split('\'').step_by(2);
    let words: Vec<_> = error.notes.iter().flat_map(|note| note.split([' ', '\n', '(', ')', ','])).collect();
    let is_number = |word: &str| word.trim_end_matches(':').parse::<u32>().is_ok();
    let is_place = |word: &str| {
        let mut parts = word.split(':');
        parts.next().is_some_and(|file| file.contains('.')) && parts.next().is_some_and(is_number)
    };
    let names_a_line = |pair: &&[&str]| pair[0] == "line" && is_number(pair[1]) || is_place(pair[1]);
    // A folder may be a scratch folder.
    let places = words.windows(2).filter(names_a_line).filter_map(|pair| pair[1].rsplit(['/', '\\']).next());
    unquoted.chain(places).collect::<Vec<_>>().join(" ")
}
