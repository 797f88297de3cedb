//! Marks a rule of ETL `@lazy`, so that it fires only where an equivalent is asked for.

use super::{Code, Edit, Operator};
use crate::sites::before;

pub(super) static OPERATOR: Operator = Operator::of_code("make-lazy", edits).anywhere();

fn edits(code: &Code) -> Vec<Edit> {
    let rules = code.rules.iter().filter(|rule| rule.is_automatic && rule.body.is_some());
    rules.map(|rule| Edit::new(before(rule.span), ["@lazy", code.line_end()].concat())).collect()
}
