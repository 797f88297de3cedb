//! Sets another feature of the same type: `t.name = …` becomes `t.label = …`.

use super::{Code, Edit, Operator};

pub(super) static OPERATOR: Operator = Operator::of_code("change-assigned-feature", edits).typed();

fn edits(code: &Code) -> Vec<Edit> {
    let features = code.assignments.iter().map(|assignment| assignment.feature);
    features.map(|feature| Edit::first_of(feature, code.vocabulary.features_like(code.text(feature), true))).collect()
}
