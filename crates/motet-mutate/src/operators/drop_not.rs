//! Drops a `not` inside an expression.

use super::{Code, Edit, Operator};

pub(super) static OPERATOR: Operator = Operator::of_code("drop-not", edits);

fn edits(code: &Code) -> Vec<Edit> {
    code.negations.iter().map(|&negation| code.negated(negation)).collect()
}
