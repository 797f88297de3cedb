//! Drops a step inside a navigation: `s.owner.name` becomes `s.name`.

use super::{Code, Edit, Operator};

pub(super) static OPERATOR: Operator = Operator::of_code("drop-navigation", edits).typed();

fn edits(code: &Code) -> Vec<Edit> {
    code.navigations.iter().filter_map(|navigation| navigation.inner_step).map(Edit::delete).collect()
}
