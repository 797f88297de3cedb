//! Marks an operation of Epsilon `@cached`. That matters only if it changes something, or reads what changes.

use super::{Code, Edit, Operator};
use crate::sites::before;

pub(super) static OPERATOR: Operator = Operator::of_code("make-cached", edits).anywhere().optional();

fn edits(code: &Code) -> Vec<Edit> {
    let operations = code.operations.iter().filter(|operation| operation.may_be_cached);
    operations.map(|operation| Edit::new(before(operation.span), ["@cached", code.line_end()].concat())).collect()
}
