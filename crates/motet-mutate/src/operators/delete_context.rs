//! Deletes the context type of an operation of Epsilon, so that calls on an object no longer find it.

use super::{Code, Edit, Operator};

pub(super) static OPERATOR: Operator = Operator::of_code("delete-context", edits).anywhere();

fn edits(code: &Code) -> Vec<Edit> {
    code.operations.iter().filter_map(|operation| operation.context).map(Edit::delete).collect()
}
