//! Changes a logical operator: `and` and `or` swap, `xor` becomes `or`, and `implies` becomes `and` and `or`.

use super::{Code, Edit, Operator};

pub(super) static OPERATOR: Operator = Operator::of_code("change-logic", edits);

fn edits(code: &Code) -> Vec<Edit> {
    code.with_other_signs(|sign| match sign {
        "and" | "xor" => &["or"],
        "or" => &["and"],
        "implies" => &["and", "or"],
        _ => &[],
    })
}
