//! Adds a `pre` or a `post` block that prints a line, before the first rule of ETL or EGX.

use super::{Code, Edit, Operator};
use crate::sites::{Language, before};

pub(super) static OPERATOR: Operator = Operator::of_code("add-block", edits).anywhere().optional();

fn edits(code: &Code) -> Vec<Edit> {
    let Some(first) = code.rules.first().filter(|_| code.language == Language::Epsilon) else { return Vec::new() };
    let block = |keyword| format!("{keyword} Mutant {{ {}.println(); }}{}", code.string(), code.line_end());
    ["pre", "post"].map(|keyword| Edit::new(before(first.span), block(keyword))).into()
}
