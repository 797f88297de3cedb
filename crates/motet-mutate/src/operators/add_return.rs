//! Returns at the start of a rule of ETL, which then leaves its targets empty.

use super::{Code, Edit, Operator};

pub(super) static OPERATOR: Operator = Operator::of_code("add-return", edits).anywhere();

fn edits(code: &Code) -> Vec<Edit> {
    let bodies = code.rules.iter().filter_map(|rule| rule.body).filter(|[start, end]| start != end);
    bodies.map(|[start, _]| Edit::new(start, "return; ")).collect()
}
