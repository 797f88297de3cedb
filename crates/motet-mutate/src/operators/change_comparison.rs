//! Moves the boundary of a comparison, or turns it round: `<` becomes `<=` and `>`, and `=` becomes `<>`.

use super::{Code, Edit, Operator};

pub(super) static OPERATOR: Operator = Operator::of_code("change-comparison", edits);

fn edits(code: &Code) -> Vec<Edit> {
    code.with_other_signs(|sign| match sign {
        "<" => &["<=", ">"],
        "<=" => &["<", ">="],
        ">" => &[">=", "<"],
        ">=" => &[">", "<="],
        "=" | "==" => &["<>"],
        "<>" => &["="],
        "!=" => &["=="],
        _ => &[],
    })
}
