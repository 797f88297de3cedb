//! Deletes a binding of ATL, such as `name <- s.name`.

use super::{Code, Edit, Operator};

pub(super) static OPERATOR: Operator = Operator::of_code("delete-binding", edits);

fn edits(code: &Code) -> Vec<Edit> {
    let targets = code.rules.iter().flat_map(|rule| &rule.targets);
    targets.flat_map(|target| (0..target.bindings.len()).map(|at| Edit::delete_item(&target.bindings, at))).collect()
}
