//! Takes one supertype from a class.

use super::{Declarations, Edit, Operator};

pub(super) static OPERATOR: Operator = Operator::of_declarations("delete-supertype", edits);

fn edits(file: &Declarations) -> Vec<Edit> {
    let places = file.classes().flat_map(|class| (0..class.supertypes.len()).map(move |index| (class, index)));
    places.filter_map(|(class, index)| file.without_supertype(class, index)).collect()
}
