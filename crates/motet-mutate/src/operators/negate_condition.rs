//! Adds `not` to what an `if`, a `while` or an iterator such as `select` tests, or drops the one that it has.

use super::{Code, Edit, Operator};

pub(super) static OPERATOR: Operator = Operator::of_code("negate-condition", edits);

fn edits(code: &Code) -> Vec<Edit> {
    code.conditions.iter().map(|&condition| code.negated(condition)).collect()
}
