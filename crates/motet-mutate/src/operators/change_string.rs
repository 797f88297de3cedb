//! Replaces a string literal by another.

use motet_model::Datum;

use super::{Code, Edit, Operator};

pub(super) static OPERATOR: Operator = Operator::of_code("change-string", edits);

fn edits(code: &Code) -> Vec<Edit> {
    let strings = code.literals.iter().filter(|(_, value)| matches!(value, Datum::Str(_)));
    strings.map(|(span, _)| Edit::new(*span, code.string())).collect()
}
