//! Deletes Acceleo's `separator`, `before` or `after`. The first needs a test with several elements.

use super::{Code, Edit, Operator};

pub(super) static OPERATOR: Operator = Operator::of_code("delete-separator", edits);

fn edits(code: &Code) -> Vec<Edit> {
    code.separators.iter().copied().map(Edit::delete).collect()
}
