//! The parts that the JSON of several commands has.

use motet_base::{Span, World};
use motet_search::Space;
use motet_search::find::{Absence, describe};
use motet_search::solve::Premise;
use serde_json::{Value as Json, json};

/// An entry with the `file` and the `line` of a place, unless that is nowhere.
pub fn placed(world: &World, mut entry: Json, span: Span) -> Json {
    if let Some(place) = world.location(span) {
        (entry["file"], entry["line"]) = (place.path.to_string_lossy().into(), place.line.into());
    }
    entry
}

/// A place with its column.
pub fn place(world: &World, span: Span) -> Option<Json> {
    let place = world.location(span)?;
    Some(json!({"file": place.path.to_string_lossy(), "line": place.line, "column": place.column}))
}

/// Adds to an entry why there is no model: the reason, or the scope and the conflict.
pub fn add_absence(entry: &mut Json, world: &World, space: &Space, absence: &Absence) {
    match absence {
        Absence::Unknown(reason) => entry["reason"] = reason.as_str().into(),
        Absence::None(scope, conflict) => {
            entry["scope"] = scope.objects.into();
            let described = premises(space, conflict.as_deref()).into_iter().map(|it| describe(&space.base, it));
            if conflict.is_some() {
                entry["conflict"] =
                    described.map(|(words, span)| placed(world, json!({"message": words}), span)).collect();
            }
        }
    }
}

/// Those of a conflict that the metamodel states, as opposed to the conditions.
pub fn premises(space: &Space, conflict: Option<&[Premise]>) -> Vec<Premise> {
    let is_assumed = |span| space.assumptions.iter().any(|(_, own)| own.span == span);
    let is_condition = |premise: &Premise| matches!(*premise, Premise::Invariant(_, span) if is_assumed(span));
    conflict.into_iter().flatten().copied().filter(|premise| !is_condition(premise)).collect()
}
