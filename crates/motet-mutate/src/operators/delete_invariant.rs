//! Replaces an invariant by `true`. A test needs an example that breaks this invariant.

use super::{Code, Edit, Operator};

pub(super) static OPERATOR: Operator = Operator::of_code("delete-invariant", edits);

fn edits(code: &Code) -> Vec<Edit> {
    code.invariants.iter().map(|&invariant| Edit::new(invariant, "true")).collect()
}
