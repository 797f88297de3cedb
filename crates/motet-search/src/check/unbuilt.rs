//! Saying so when a check found nothing because the inputs lack what the program is about.

use motet_base::Diagnostic;
use motet_model::ClassId;

use crate::cover::Mentions;
use crate::generate::objective::concrete_classes;
use crate::lint::class_names;
use crate::{Input, Subject};

/// A warning about the classes that the first step names, and of which no input can be built with an object.
pub(super) fn unbuilt(subject: &dyn Subject) -> Option<Diagnostic> {
    let (space, unit) = (subject.space(), subject.steps().first()?.unit?);
    let (schema, mentions) = (space.base.schema(), Mentions::of(space, Some(&[unit])));
    let lacking = |free: &Input| {
        let is_named = |class: ClassId| {
            mentions.classes().any(|it| free.shape.subclasses(it).is_empty() && schema.conforms(class, it))
        };
        concrete_classes(&space.base, free).into_iter().filter(|&class| is_named(class)).collect::<Vec<_>>()
    };
    let classes: Vec<_> = space.inputs.iter().flat_map(lacking).collect();
    let place = space.base.span(schema[*classes.first()?].object);
    let message = format!("no input had an object of {}, so code for those never ran", class_names(schema, &classes));
    Some(Diagnostic::warning(place, message).with_help("`motet check` on the metamodel tells why"))
}
