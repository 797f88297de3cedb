//! Drops `@lazy`, `@abstract`, `@greedy`, `@primary` or `@cached`, or ATL's `unique` or `nodefault`.

use super::{Code, Edit, Operator};

pub(super) static OPERATOR: Operator = Operator::of_code("drop-modifier", edits).anywhere();

fn edits(code: &Code) -> Vec<Edit> {
    code.modifiers.iter().copied().map(Edit::delete).collect()
}
