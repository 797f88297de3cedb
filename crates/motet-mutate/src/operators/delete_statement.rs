//! Deletes an assignment, a call, a `return`, a loop or an `if`, or a tag of a template with all that it holds.

use super::{Code, Edit, Operator};

pub(super) static OPERATOR: Operator = Operator::of_code("delete-statement", edits);

fn edits(code: &Code) -> Vec<Edit> {
    code.statements.iter().map(|statement| code.without_statement(statement.span)).collect()
}
