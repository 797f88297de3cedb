//! Makes a number one larger and, if it is at least 1, one smaller.

use motet_model::Datum;

use super::{Code, Edit, Operator};

pub(super) static OPERATOR: Operator = Operator::of_code("change-number", edits);

fn edits(code: &Code) -> Vec<Edit> {
    let steps = |may_shrink: bool| if may_shrink { &[1_i8, -1][..] } else { &[1] }.iter().copied();
    let whole = |number: i64| steps(number >= 1).map(move |step| number.saturating_add(step.into()).to_string());
    let real = |number: f64| steps(number >= 1.0).map(move |step| format!("{:?}", number + f64::from(step)));
    let mut edits = Vec::new();
    for (span, value) in &code.literals {
        let others: Vec<_> = match *value {
            Datum::Int(number) => whole(number.into()).collect(),
            Datum::Long(number) => whole(number).collect(),
            // As it is written, and not as the nearest `f64`.
            Datum::Float(number) => number.to_string().parse().into_iter().flat_map(real).collect(),
            Datum::Double(number) => real(number).collect(),
            _ => continue,
        };
        edits.extend(others.into_iter().map(|other| Edit::new(*span, other)));
    }
    edits
}
