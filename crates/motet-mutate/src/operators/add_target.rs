//! Lets a rule make one more object, of its last target's class or of another. Only a test of the whole output, or one
//! that counts, can tell.

use super::{Code, Edit, Operator};
use crate::sites::after;

pub(super) static OPERATOR: Operator = Operator::of_code("add-target", edits).anywhere();

fn edits(code: &Code) -> Vec<Edit> {
    let mut edits = Vec::new();
    for last in code.rules.iter().filter_map(|rule| rule.targets.last()) {
        let own = code.text(last.class);
        let classes = [own.to_owned()].into_iter().chain(code.vocabulary.classes_like(own).into_iter().take(1));
        edits.extend(classes.map(|class| Edit::new(after(last.span), format!(", mutant : {class}"))));
    }
    edits
}
