//! Swaps the upper bounds 1 and `*`. Any other becomes one larger, and one smaller.

use super::{Declarations, Edit, Operator};

pub(super) static OPERATOR: Operator = Operator::of_declarations("change-upper-bound", edits);

fn edits(file: &Declarations) -> Vec<Edit> {
    let mut edits = Vec::new();
    for feature in file.features() {
        let others = match feature.upper {
            None => vec![Some(feature.lower.max(1))],
            Some(0 | 1) => vec![None],
            Some(upper) => vec![Some(upper.saturating_add(1)), Some(upper - 1)],
        };
        let possible = others.into_iter().filter(|upper| upper.is_none_or(|upper| upper >= feature.lower));
        edits.extend(possible.filter_map(|upper| file.with_bounds(feature, feature.lower, upper)));
    }
    edits
}
