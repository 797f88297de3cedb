//! Adds `not` to a guard, or drops the one that it has.

use super::{Code, Edit, Operator};

pub(super) static OPERATOR: Operator = Operator::of_code("negate-guard", edits);

fn edits(code: &Code) -> Vec<Edit> {
    code.guards.iter().filter_map(|guard| Some(code.negated(guard.test?))).collect()
}
