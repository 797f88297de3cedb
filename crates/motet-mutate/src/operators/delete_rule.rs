//! Deletes a rule that fires on its own. A test must miss what it makes.

use super::{Code, Edit, Operator};

pub(super) static OPERATOR: Operator = Operator::of_code("delete-rule", edits).anywhere();

fn edits(code: &Code) -> Vec<Edit> {
    let rules = code.rules.iter().filter(|rule| rule.is_automatic);
    rules.map(|rule| Edit::delete(rule.span).described(format!("rule `{}` is deleted", code.text(rule.name)))).collect()
}
