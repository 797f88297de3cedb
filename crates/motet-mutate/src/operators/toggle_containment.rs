//! Makes a containment a plain reference, and the other way round.

use motet_model::{Feature, FeatureKind};

use super::{Declarations, Edit, Operator};

pub(super) static OPERATOR: Operator = Operator::of_declarations("toggle-containment", edits);

fn edits(file: &Declarations) -> Vec<Edit> {
    let toggled = |feature: &Feature| match feature.kind {
        FeatureKind::Containment => file.with_containment(feature, false),
        FeatureKind::Link => file.with_containment(feature, true),
        FeatureKind::Attribute | FeatureKind::Container => None,
    };
    file.features().filter_map(toggled).collect()
}
