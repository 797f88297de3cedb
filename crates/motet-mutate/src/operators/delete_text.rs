//! Deletes the fixed text of a template, as far as it runs within one line. The blanks around it stay.

use motet_base::Span;

use super::{Code, Edit, Operator};

pub(super) static OPERATOR: Operator = Operator::of_code("delete-text", edits);

fn edits(code: &Code) -> Vec<Edit> {
    let mut edits = Vec::new();
    for &text in &code.texts {
        let mut start = text.start;
        for line in code.text(text).split_inclusive(['\r', '\n']) {
            let end = start + line.len() as u32;
            edits.push(Edit::delete(code.trimmed(Span { start, end, ..text })));
            start = end;
        }
    }
    edits
}
