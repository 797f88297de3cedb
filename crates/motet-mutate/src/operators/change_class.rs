//! Names the most similar other class in an expression, as in `oclIsKindOf(…)`, `allInstances()` or `new`.

use super::{Code, Edit, Operator};

pub(super) static OPERATOR: Operator = Operator::of_code("change-class", edits).typed();

fn edits(code: &Code) -> Vec<Edit> {
    code.classes.iter().map(|&class| Edit::first_of(class, code.vocabulary.classes_like(code.text(class)))).collect()
}
