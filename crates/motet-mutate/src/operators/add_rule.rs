//! Adds a copy of a rule under another name, so that all it makes is made twice.
//!
//! In ATL two rules must not match one element, so this is for Epsilon.

use super::{Code, Edit, Operator};
use crate::sites::{Language, Rule, after};

pub(super) static OPERATOR: Operator = Operator::of_code("add-rule", edits).anywhere();

fn edits(code: &Code) -> Vec<Edit> {
    let copy = |rule: &Rule| {
        let mut text = code.text(rule.span).to_owned();
        text.insert_str((rule.name.end - rule.span.start) as usize, "Again");
        let edit = Edit::new(after(rule.span), [code.line_end(), &text].concat());
        edit.described(format!("rule `{}` is copied", code.text(rule.name)))
    };
    code.rules.iter().filter(|rule| rule.is_automatic && code.language == Language::Epsilon).map(copy).collect()
}
