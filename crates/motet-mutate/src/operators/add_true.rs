//! Adds `and true` to a guard or a condition. That matters only for a value that is no Boolean.

use super::{Code, Edit, Operator};

pub(super) static OPERATOR: Operator = Operator::of_code("add-true", edits).optional();

fn edits(code: &Code) -> Vec<Edit> {
    let tests = code.guards.iter().filter_map(|guard| guard.test).chain(code.conditions.iter().copied());
    tests.map(|test| Edit::new(test, format!("{} and true", code.bracketed(test)))).collect()
}
