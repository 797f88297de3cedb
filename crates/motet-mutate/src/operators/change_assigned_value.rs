//! Gives a string attribute a constant in the place of its computed value.

use super::{Code, Edit, Operator};

pub(super) static OPERATOR: Operator = Operator::of_code("change-assigned-value", edits);

fn edits(code: &Code) -> Vec<Edit> {
    let assignments = code.assignments.iter().filter(|it| code.vocabulary.is_string_attribute(code.text(it.feature)));
    assignments.filter_map(|assignment| Some(Edit::new(assignment.value?, code.string()))).collect()
}
