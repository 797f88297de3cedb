//! Makes two references that are each other's opposite independent.

use super::{Declarations, Edit, Operator};

pub(super) static OPERATOR: Operator = Operator::of_declarations("delete-opposite", edits);

fn edits(file: &Declarations) -> Vec<Edit> {
    file.features().filter_map(|feature| file.without_opposite(feature)).collect()
}
