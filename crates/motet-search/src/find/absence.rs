//! Why a search gave no model.

use motet_base::{Diagnostic, Span, World, counted};
use motet_model::{Feature, FeatureId, FeatureKind, Schema, Store};

use crate::solve::{Answer, Premise, Scope};

#[derive(Clone, Debug)]
pub enum Absence {
    /// There is none. The premises rule it out together, where they could be worked out.
    None(Scope, Option<Vec<Premise>>),
    /// Why that is not known, as a phrase.
    Unknown(String),
}

impl Absence {
    pub(crate) fn no_replay() -> Self {
        Absence::Unknown("what was found did not replay".into())
    }
}

impl Answer {
    /// The input, or why there is none. No conflict is worked out.
    pub(crate) fn input(self) -> Result<Store, Absence> {
        match self {
            Answer::Found(input) => Ok(input),
            Answer::None(scope) => Err(Absence::None(scope, None)),
            Answer::Unknown(reason) => Err(Absence::Unknown(reason)),
        }
    }
}

/// A premise in words, and where it is written.
pub fn describe(store: &Store, premise: Premise) -> (String, Span) {
    let schema = store.schema();
    match premise {
        Premise::LowerBound(id) => {
            let feature = &schema[id];
            let lacks_classes = |&class: &_| schema.subclasses(class).all(|class| schema[class].is_abstract);
            let catch = match feature.class().filter(lacks_classes) {
                _ if !is_in_files(schema, feature) => ", which no file can hold".into(),
                Some(class) => format!(", and `{}` has no concrete class", schema[class].name),
                None => String::new(),
            };
            let values = values(schema, id, feature.lower as usize);
            (format!("`{}` needs {values}{catch}", title(schema, id)), store.span(feature.object))
        }
        Premise::UpperBound(id) => {
            let values = values(schema, id, schema[id].upper.unwrap_or(1) as usize);
            (format!("`{}` takes at most {values}", title(schema, id)), store.span(schema[id].object))
        }
        Premise::Contained(class) => {
            (format!("each `{}` lies in a container", schema[class].name), store.span(schema[class].object))
        }
        Premise::Invariant(name, span) => (format!("the invariant `{name}`"), span),
    }
}

/// Adds a note for each premise, with its place.
pub fn with_premises(mut diagnostic: Diagnostic, world: &World, store: &Store, premises: &[Premise]) -> Diagnostic {
    for (words, span) in premises.iter().map(|&premise| describe(store, premise)) {
        diagnostic.notes.push(world.location(span).map_or_else(|| words.clone(), |place| format!("{words}, {place}")));
    }
    diagnostic
}

/// Otherwise only Java code can give the feature a value.
pub(crate) fn is_in_files(schema: &Schema, feature: &Feature) -> bool {
    let is_written = |end: &Feature| end.is_saved() && end.changeable;
    is_written(feature) || feature.opposite.is_some_and(|opposite| is_written(&schema[opposite]))
}

/// "Family.father"
pub(crate) fn title(schema: &Schema, feature: FeatureId) -> String {
    format!("{}.{}", schema[schema[feature].owner].name, schema[feature].name)
}

/// "1 value", "2 contained objects".
pub(crate) fn values(schema: &Schema, feature: FeatureId, count: usize) -> String {
    let noun = match schema[feature].kind {
        FeatureKind::Attribute => "value",
        FeatureKind::Containment => "contained object",
        FeatureKind::Container => "container",
        FeatureKind::Link => "object",
    };
    counted(count, noun)
}
