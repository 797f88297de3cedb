//! Deletes one of a rule's several targets, if nothing in the rule names it.

use super::{Code, Edit, Operator};

pub(super) static OPERATOR: Operator = Operator::of_code("delete-target", edits).anywhere().typed();

fn edits(code: &Code) -> Vec<Edit> {
    let mut edits = Vec::new();
    for rule in &code.rules {
        let spans: Vec<_> = rule.targets.iter().map(|target| target.span).collect();
        for (index, target) in rule.targets.iter().enumerate().filter(|_| spans.len() > 1) {
            let mut uses =
                code.variables.iter().filter(|it| rule.span.contains(it.span) && !target.span.contains(it.span));
            if !uses.any(|variable| target.name == code.text(variable.span)) {
                edits.push(Edit::delete_item(&spans, index).described(format!("target `{}` is deleted", target.name)));
            }
        }
    }
    edits
}
