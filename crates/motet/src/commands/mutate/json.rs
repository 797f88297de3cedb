//! Mutants as JSON.

use motet_base::{Changes, Result};
use motet_mutate::{Judged, Kill, Outcome, Score};
use motet_search::Placement;
use serde_json::{Value, json};

use super::text::difference;
use super::{Campaign, all_mutants};
use crate::search_flags::SearchFlags;

/// With `--witness-dir`, this saves the witnesses.
pub fn document(campaigns: &[Campaign], search: &SearchFlags) -> Result<Value> {
    let (mut mutants, mut changes, mut witnesses) = (Vec::new(), Changes::default(), 0);
    for Campaign { baseline, report } in campaigns {
        for judged in &report.mutants {
            let mut entry = entry(judged);
            if let Some(witness) = judged.outcome.witness() {
                witnesses += 1;
                let (space, input) = (&witness.space, &witness.input);
                entry["witness"] = search.witness(baseline.project(), space, input, witnesses, &mut changes)?;
                entry["difference"] = difference(witness).into();
                entry["loose"] = (space.placement_of(input) == Placement::Loose).into();
            }
            mutants.push(entry);
        }
    }
    changes.commit()?;
    let score = Score::of(all_mutants(campaigns));
    let counts = json!({
        "killed": score.killed,
        "timeout": score.timeout,
        "survived": score.survived + score.undecided,
        "undecided": score.undecided,
        "same-within-scope": score.same,
        "percent": score.percent(),
    });
    let untried: usize = campaigns.iter().map(|campaign| campaign.report.untried).sum();
    Ok(json!({"mutants": mutants, "score": counts, "untried": untried}))
}

/// All but the witness.
fn entry(Judged { mutant, outcome, reached_by }: &Judged) -> Value {
    let place = mutant.source.location(mutant.span.start as usize);
    let mut entry = json!({
        "operator": mutant.operator.name,
        "file": place.path.to_string_lossy(),
        "line": place.line,
        "column": place.column,
        "outcome": outcome.name(),
        "description": mutant.description,
        "diff": mutant.diff(),
        "reached_by": reached_by,
    });
    match outcome {
        Outcome::Killed(kills) | Outcome::Timeout(kills) => entry["killed_by"] = kills.iter().map(kill).collect(),
        Outcome::Undecided(reason) => entry["reason"] = reason.as_str().into(),
        Outcome::Same(scope) => entry["within"] = scope.to_string().into(),
        Outcome::Survived(_) => {}
    }
    entry
}

fn kill(kill: &Kill) -> Value {
    match kill.suite {
        Some([level, criterion]) => json!({"test": kill.test, "level": level, "criterion": criterion}),
        None => json!({"test": kill.test}),
    }
}
