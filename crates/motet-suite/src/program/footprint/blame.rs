//! What the program did with the objects that a footprint fails for.

use motet_base::{Diagnostic, Name, Span, World};
use motet_explore::{Event, Trail, excerpt, trails};
use motet_model::{ObjectId, Schema, Store};
use motet_notation::sketch;
use motet_search::Subject;

/// More would bury the input.
const MOST_TRAILS: usize = 3;

/// Adds the binding to a failure, and the path of each rule that fired for one of its objects.
pub(super) fn explain(
    failure: &mut Diagnostic,
    subject: &dyn Subject,
    world: &World,
    input: &Store,
    binding: Vec<(Name, ObjectId)>,
) {
    let bound = binding.iter().map(|&(name, object)| format!("`{name}` is `{}`", sketch(input, &object.into())));
    let objects: Vec<_> = binding.iter().map(|bound| bound.1).collect();
    // A chain or a black box has no paths to show.
    let paths = trails(subject, world, input, &objects).map(|trails| match &trails[..] {
        [] => vec!["no rule fires for that".to_owned()],
        _ => trails.iter().take(MOST_TRAILS).map(|trail| path(world, input.schema(), trail)).collect(),
    });
    failure.notes.splice(..0, bound);
    let before_input = failure.notes.len().saturating_sub(1);
    failure.notes.splice(before_input..before_input, paths.into_iter().flatten());
}

fn path(world: &World, schema: &Schema, trail: &Trail) -> String {
    let place =
        |span: Span| world.location(span).map(|it| format!("{}:{}", it.path.display(), it.line)).unwrap_or_default();
    let mut lines = vec![match trail.conditions.is_empty() {
        true => format!("rule {} fires:", trail.rule),
        false => format!("rule {} fires, on the path where {}:", trail.rule, trail.condition()),
    }];
    for step in &trail.steps {
        let (place, code) = (place(step.span), excerpt(world, step.span));
        lines.push(match step.event {
            Event::Return => format!("{place}  `{code}`"),
            event => format!("{place}  `{code}` {}", event.verb()),
        });
    }
    let footprint = &trail.footprint;
    for (slot, &span) in footprint.pattern.slots.iter().zip(&footprint.places) {
        let class = schema[footprint.pattern.objects[slot.owner].class].name;
        lines.push(format!("{}  sets `{class}.{}`", place(span), schema[slot.feature].name));
    }
    lines.extend(
        footprint
            .rest
            .iter()
            .map(|it| format!("{}  sets `{}.{}`", place(it.span), it.target.text, schema[it.feature].name)),
    );
    lines.extend(
        footprint
            .print(schema)
            .lines()
            .zip(0..)
            .map(|(line, index)| format!("{}{line}", if index == 0 { "makes " } else { "      " })),
    );
    lines.join("\n  ")
}
