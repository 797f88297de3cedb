//! Drops a call that gives a value of its receiver's type, such as `.trim()`, `->select(…)` or `->sortedBy(…)`.

use super::{Code, Edit, Operator};

pub(super) static OPERATOR: Operator = Operator::of_code("drop-call", edits).typed();

fn edits(code: &Code) -> Vec<Edit> {
    let calls = code.calls.iter().filter(|call| NAMES.contains(&code.text(call.name)));
    calls.filter_map(|call| call.step).map(Edit::delete).collect()
}

#[rustfmt::skip]
const NAMES: &[&str] = &[
    "select", "reject", "sortBy", "sortedBy", "reverse", "invert", "including", "excluding", "includingAll",
    "excludingAll", "append", "prepend", "union", "intersection", "concat", "trim", "substring", "replace",
    "replaceAll", "regexReplaceAll", "substitute", "substituteAll", "toUpper", "toLower", "toUpperCase", "toLowerCase",
    "toUpperFirst", "toLowerFirst", "firstToUpperCase", "firstToLowerCase", "escapeXml", "abs",
];
