//! Joins one more string to the end of a concatenation.

use super::{Code, Edit, Operator};
use crate::sites::Binary;

pub(super) static OPERATOR: Operator = Operator::of_code("add-operand", edits);

fn edits(code: &Code) -> Vec<Edit> {
    let longer = |last: &Binary| {
        let joined = format!("{} + {}", code.text(last.right), code.string());
        Edit::new(last.right, joined).described(format!("`+ {}` is added", code.string()))
    };
    code.concatenations().map(|chain| longer(chain[0])).collect()
}
