//! Lets a rule match the most similar other class: `from s : IN!Class` becomes `from s : IN!DataType`.

use super::{Code, Edit, Operator};

pub(super) static OPERATOR: Operator = Operator::of_code("change-source-class", edits).anywhere();

fn edits(code: &Code) -> Vec<Edit> {
    let classes = code.rules.iter().flat_map(|rule| &rule.sources);
    classes.map(|&class| Edit::first_of(class, code.vocabulary.classes_like(code.text(class)))).collect()
}
