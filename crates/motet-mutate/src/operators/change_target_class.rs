//! Lets a rule make an object of the most similar other class: `Persons!Male` becomes `Persons!Female`.

use super::{Code, Edit, Operator};

pub(super) static OPERATOR: Operator = Operator::of_code("change-target-class", edits).anywhere();

fn edits(code: &Code) -> Vec<Edit> {
    let classes = code.rules.iter().flat_map(|rule| &rule.targets).map(|target| target.class);
    classes.map(|class| Edit::first_of(class, code.vocabulary.classes_like(code.text(class)))).collect()
}
