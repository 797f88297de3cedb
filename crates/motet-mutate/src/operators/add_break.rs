//! Ends a loop of Epsilon after its first round. A test needs several elements.

use motet_base::Span;

use super::{Code, Edit, Operator};

pub(super) static OPERATOR: Operator = Operator::of_code("add-break", edits);

fn edits(code: &Code) -> Vec<Edit> {
    let braced = code.loops.iter().filter(|&&body| code.text(body).starts_with('{'));
    braced.map(|&body| Edit::new(Span { start: body.end - 1, end: body.end - 1, ..body }, "break; ")).collect()
}
