//! Empties one branch of a `switch`, or of an `if` that has an `else`.

use super::{Code, Edit, Operator};

pub(super) static OPERATOR: Operator = Operator::of_code("delete-branch", edits);

fn edits(code: &Code) -> Vec<Edit> {
    let whole = code.branches.iter().filter_map(|statements| Some(statements.first()?.to(*statements.last()?)));
    whole.filter(|&span| !code.text(span).trim().is_empty()).map(|span| code.without_statement(span)).collect()
}
