//! Swaps the first two arguments of a call.

use super::{Code, Edit, Operator};
use crate::sites::{Call, between};

pub(super) static OPERATOR: Operator = Operator::of_code("swap-arguments", edits).typed();

fn edits(code: &Code) -> Vec<Edit> {
    let swapped = |call: &Call| {
        let &[first, second, ..] = &call.args[..] else { return None };
        Some(Edit::new(first.to(second), [second, between(first, second), first].map(|it| code.text(it)).concat()))
    };
    code.calls.iter().filter_map(swapped).collect()
}
