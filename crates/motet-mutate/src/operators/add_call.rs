//! Repeats a statement that is a call, and prints a line at the start of a rule of ETL.

use super::{Code, Edit, Operator};
use crate::sites::after;

pub(super) static OPERATOR: Operator = Operator::of_code("add-call", edits).anywhere().optional();

fn edits(code: &Code) -> Vec<Edit> {
    let calls = code.statements.iter().filter(|statement| statement.is_call && !statement.is_bare);
    let repeats = calls.map(|call| Edit::new(after(call.span), format!(" {}", code.text(call.span))));
    let print = format!("{}.println(); ", code.string());
    repeats.chain(code.rules.iter().filter_map(|rule| Some(Edit::new(rule.body?[0], &print)))).collect()
}
