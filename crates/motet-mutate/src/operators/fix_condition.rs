//! Replaces the condition of an `if` expression by `true`, and by `false`, so that one branch is never taken.

use super::{Code, Edit, Operator};

pub(super) static OPERATOR: Operator = Operator::of_code("fix-condition", edits);

fn edits(code: &Code) -> Vec<Edit> {
    code.choices.iter().flat_map(|&condition| ["true", "false"].map(|truth| Edit::new(condition, truth))).collect()
}
