//! Swaps `true` and `false`.

use motet_model::Datum;

use super::{Code, Edit, Operator};

pub(super) static OPERATOR: Operator = Operator::of_code("change-boolean", edits);

fn edits(code: &Code) -> Vec<Edit> {
    let other = |(span, value): &(_, Datum)| match value {
        Datum::Bool(truth) => Some(Edit::new(*span, (!truth).to_string())),
        _ => None,
    };
    code.literals.iter().filter_map(other).collect()
}
