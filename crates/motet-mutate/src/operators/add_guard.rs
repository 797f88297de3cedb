//! Gives a rule that has no guard one that always holds.

use super::{Code, Edit, Operator};
use crate::sites::Language;

pub(super) static OPERATOR: Operator = Operator::of_code("add-guard", edits).anywhere().optional();

fn edits(code: &Code) -> Vec<Edit> {
    let guard = if code.language == Language::Atl { " (true)" } else { " guard : true " };
    code.rules.iter().filter_map(|rule| Some(Edit::new(rule.guard_place?, guard))).collect()
}
