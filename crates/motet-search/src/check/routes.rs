//! Errors that surface in another rule. When an ETL rule fails while a second one asks for its result, Epsilon reports
//! the error at the line that asked. That is no new cause, but it is the line that a user sees in Eclipse.

use motet_base::{Diagnostic, Span, World};

use super::{Cause, Finding};
use crate::Subject;

/// Where the outermost rule asked for the result of the one that failed.
pub(super) fn asker(subject: &dyn Subject, error: &Diagnostic) -> Option<Span> {
    if error.stack.is_empty() {
        return None;
    }
    let units = subject.units();
    let rules = || units.iter().flat_map(|unit| &unit.rules.etl.all);
    error.places().filter(|&place| rules().any(|rule| rule.span.contains(place))).skip(1).last()
}

/// Takes out the findings that only repeat an error by another route, and notes each on that error's own finding.
pub(super) fn split_off(world: &World, findings: &mut Vec<Finding>) -> Vec<Finding> {
    let asker = |finding: &Finding| match finding.shown {
        Some((Cause::Surfaced(asker), _)) => Some(asker),
        _ => None,
    };
    let mut surfaced: Vec<_> = findings.extract_if(.., |finding| asker(finding).is_some()).collect();
    surfaced.sort_by_key(asker);
    let mut routes = Vec::new();
    for route in surfaced {
        let (asker, failing) = (asker(&route), route.diagnostic.span);
        match findings.iter_mut().find(|finding| finding.what == route.what && finding.diagnostic.span == failing) {
            None => findings.push(route),
            Some(own) if own.diagnostic.places().any(|place| Some(place) == asker) => {}
            Some(own) => {
                let note = |place| format!("it also happens when {place} asks for the rule's result");
                own.diagnostic.notes.extend(asker.and_then(|asker| world.location(asker)).map(note));
                routes.push(route);
            }
        }
    }
    routes
}
