//! Replaces a literal of an enumeration by the next one.

use super::{Code, Edit, Operator};

pub(super) static OPERATOR: Operator = Operator::of_code("change-literal", edits);

fn edits(code: &Code) -> Vec<Edit> {
    code.labels.iter().map(|&label| Edit::first_of(label, code.vocabulary.literals_after(code.text(label)))).collect()
}
