//! Gives a rule the name of the one before it, which Epsilon then forgets without a word.

use super::{Code, Edit, Operator};
use crate::sites::Language;

pub(super) static OPERATOR: Operator = Operator::of_code("reuse-rule-name", edits).anywhere();

fn edits(code: &Code) -> Vec<Edit> {
    let pairs = code.rules.windows(2).filter(|_| code.language == Language::Epsilon);
    pairs.map(|pair| Edit::new(pair[1].name, code.text(pair[0].name))).collect()
}
