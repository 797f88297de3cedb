//! Results for scripts.

use motet_base::World;
use motet_suite::{TestResult, Verdict};
use serde_json::{Value, json};

/// One entry for each case. One that could not be run has failed, and is also marked `refused`. `witnesses` has each
/// result's counterexample, if it has one.
pub fn json(world: &World, results: &[TestResult], witnesses: Vec<Option<Value>>) -> Value {
    let entry = |(result, witness): (&TestResult, Option<Value>)| {
        let outcome = match result.verdict {
            Verdict::Passed => "passed",
            Verdict::Failed | Verdict::Refused => "failed",
            Verdict::Skipped => "skipped",
        };
        let mut entry = json!({"name": result.name, "outcome": outcome, "message": crate::message(world, result)});
        if let Some(place) = world.location(result.span) {
            entry["file"] = place.path.to_string_lossy().into();
            entry["line"] = place.line.into();
        }
        if let Some(level) = result.level {
            entry["level"] = level.name().into();
        }
        if let Some(criterion) = result.criterion {
            entry["criterion"] = criterion.name().into();
        }
        if result.verdict == Verdict::Refused {
            entry["refused"] = true.into();
        }
        if let Some(witness) = witness {
            entry["witness"] = witness;
        }
        entry
    };
    json!({"tests": results.iter().zip(witnesses).map(entry).collect::<Vec<_>>()})
}
