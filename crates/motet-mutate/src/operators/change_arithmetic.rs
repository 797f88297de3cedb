//! Swaps `+` and `-`, `*` and `/`, or `div` and `mod`. A `+` that joins strings stays.

use super::{Code, Edit, Operator};

pub(super) static OPERATOR: Operator = Operator::of_code("change-arithmetic", edits).typed();

fn edits(code: &Code) -> Vec<Edit> {
    let mut edits = code.with_other_signs(|sign| match sign {
        "+" => &["-"],
        "-" => &["+"],
        "*" => &["/"],
        "/" => &["*"],
        "div" => &["mod"],
        "mod" => &["div"],
        _ => &[],
    });
    let joins: Vec<_> = code.concatenations().flatten().map(|link| link.sign).collect();
    edits.retain(|edit| !joins.contains(&edit.span));
    edits
}
