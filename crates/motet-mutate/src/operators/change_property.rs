//! Reads another feature of the same type: `s.firstName` becomes `s.lastName`. A test needs distinct values in the two.

use super::{Code, Edit, Operator};

pub(super) static OPERATOR: Operator = Operator::of_code("change-property", edits).typed();

fn edits(code: &Code) -> Vec<Edit> {
    let names = code.navigations.iter().map(|navigation| navigation.name);
    names.map(|name| Edit::first_of(name, code.vocabulary.features_like(code.text(name), false))).collect()
}
