//! Returns `null` in the place of a computed value.

use super::{Code, Edit, Operator};

pub(super) static OPERATOR: Operator = Operator::of_code("change-returned-value", edits);

fn edits(code: &Code) -> Vec<Edit> {
    code.results.iter().map(|&result| Edit::new(result, "null")).collect()
}
