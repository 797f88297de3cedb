//! Leading a fault in a later step of a chain back to the input.

use super::{Cause, Finding};
use crate::Chain;
use crate::reach::Trace;

/// Notes which rules and which objects of the witness led to a finding.
pub(super) fn add_trace(chain: &dyn Chain, finding: &mut Finding) {
    let Some((cause, witness)) = &finding.shown else { return };
    let trace = Trace::new(chain, &witness.input, chain.steps().len() - 1);
    let (heading, origin) = match *cause {
        Cause::InvalidOutput { class, feature, rule } => {
            let limits = chain.space().limits_for(&witness.input);
            let violations = chain.violations(&mut trace.store.clone(), &trace.models, limits).unwrap_or_default();
            let objects = violations.iter().filter(|it| (it.feature, it.rule) == (feature, rule));
            let object = objects.filter_map(|it| it.object).find(|&it| Some(trace.store.class_of(it)) == class);
            ("the object was made", object.and_then(|object| trace.origin(object)))
        }
        Cause::Suspect(span) => ("the run gets here", trace.suspects.get(&span)),
        _ => ("the run gets here", trace.failure.as_ref()),
    };
    if origin.is_some_and(|origin| !origin.sources.is_empty()) {
        let story: String = trace.tell(chain, origin).lines().map(|line| format!("\n  {line}")).collect();
        finding.diagnostic.notes.push(format!("{heading}{story}"));
    }
}
