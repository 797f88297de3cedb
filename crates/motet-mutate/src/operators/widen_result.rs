//! Changes the result type of an operation of Epsilon to `Any`, so that it is no longer checked.

use super::{Code, Edit, Operator};

pub(super) static OPERATOR: Operator = Operator::of_code("widen-result", edits).anywhere().optional();

fn edits(code: &Code) -> Vec<Edit> {
    code.operations.iter().filter_map(|operation| Some(Edit::new(operation.result?, "Any"))).collect()
}
