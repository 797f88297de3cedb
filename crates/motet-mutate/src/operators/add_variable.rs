//! Declares a variable that nothing reads, at the start of a rule of ETL.

use super::{Code, Edit, Operator};

pub(super) static OPERATOR: Operator = Operator::of_code("add-variable", edits).anywhere().optional();

fn edits(code: &Code) -> Vec<Edit> {
    code.rules.iter().filter_map(|rule| Some(Edit::new(rule.body?[0], "var mutant = 0; "))).collect()
}
