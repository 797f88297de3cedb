//! Makes a lower bound one larger, and one smaller: an optional feature becomes required, and the other way round.

use super::{Declarations, Edit, Operator};

pub(super) static OPERATOR: Operator = Operator::of_declarations("change-lower-bound", edits);

fn edits(file: &Declarations) -> Vec<Edit> {
    let mut edits = Vec::new();
    // A default meets any lower bound.
    for feature in file.features().filter(|it| it.many || it.unsettable || it.default.is_null()) {
        let larger = Some(feature.lower.saturating_add(1)).filter(|&it| feature.upper.is_none_or(|upper| it <= upper));
        for lower in larger.into_iter().chain(feature.lower.checked_sub(1)) {
            edits.extend(file.with_bounds(feature, lower, feature.upper));
        }
    }
    edits
}
