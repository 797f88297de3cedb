//! Gives a rule a new name. That matters only where the name is used.

use super::{Code, Edit, Operator};

pub(super) static OPERATOR: Operator = Operator::of_code("rename-rule", edits).anywhere().optional();

fn edits(code: &Code) -> Vec<Edit> {
    code.rules.iter().map(|rule| Edit::new(rule.name, format!("{}Renamed", code.text(rule.name)))).collect()
}
