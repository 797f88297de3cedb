//! Deletes a guard. A test needs an element that the guard keeps out.

use super::{Code, Edit, Operator};

pub(super) static OPERATOR: Operator = Operator::of_code("delete-guard", edits).anywhere();

fn edits(code: &Code) -> Vec<Edit> {
    code.guards.iter().map(|guard| Edit::delete(guard.clause)).collect()
}
