//! Reads the nearest other variable with which the code is still well typed.

use motet_base::Name;

use super::{Code, Edit, Operator};

pub(super) static OPERATOR: Operator = Operator::of_code("change-variable", edits).typed();

fn edits(code: &Code) -> Vec<Edit> {
    let others = |names: &[Name]| names.iter().map(Name::to_string).collect();
    code.variables.iter().map(|variable| Edit::first_of(variable.span, others(&variable.others))).collect()
}
