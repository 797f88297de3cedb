//! Drops one operand of `+`, `and`, `or` or `implies`. Each operand needs a test in which it alone decides.

use super::{Code, Edit, Operator};
use crate::sites::between;

pub(super) static OPERATOR: Operator = Operator::of_code("drop-operand", edits);

fn edits(code: &Code) -> Vec<Edit> {
    let mut edits = Vec::new();
    for binary in &code.binaries {
        let sign = code.text(binary.sign);
        if matches!(sign, "+" | "and" | "or") {
            edits.push(Edit::delete(between(binary.left, binary.right).to(binary.right)));
        }
        // In `a + b + c`, the inner sum drops `a` and `b` one by one.
        let is_chain = code.binary_at(binary.left).is_some_and(|inner| code.text(inner.sign) == sign);
        if matches!(sign, "+" | "and" | "or" | "implies") && !is_chain {
            edits.push(Edit::delete(binary.left.to(between(binary.left, binary.right))));
        }
    }
    edits
}
