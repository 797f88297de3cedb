//! Makes an abstract class concrete, and a concrete one abstract.

use super::{Declarations, Edit, Operator};

pub(super) static OPERATOR: Operator = Operator::of_declarations("toggle-abstract", edits);

fn edits(file: &Declarations) -> Vec<Edit> {
    file.classes().filter_map(|class| file.with_abstract(class, !class.is_abstract)).collect()
}
