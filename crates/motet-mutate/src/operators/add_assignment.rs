//! Sets a string attribute of a target that its rule leaves unset. In ETL, where there is none, one is overwritten.

use super::{Code, Edit, Operator};
use crate::sites::{Rule, Target, after};

pub(super) static OPERATOR: Operator = Operator::of_code("add-assignment", edits).anywhere();

fn edits(code: &Code) -> Vec<Edit> {
    let targets = code.rules.iter().flat_map(|rule| rule.targets.iter().map(move |target| (rule, target)));
    targets.filter_map(|(rule, target)| assignment(code, rule, target)).collect()
}

fn assignment(code: &Code, rule: &Rule, target: &Target) -> Option<Edit> {
    let attributes = code.vocabulary.string_attributes(code.text(target.class));
    let extent = if rule.body.is_some() { rule.span } else { target.span };
    let is_set =
        |name: &str| code.assignments.iter().any(|it| extent.contains(it.feature) && code.text(it.feature) == name);
    let (unset, value) = (attributes.iter().find(|name| !is_set(name)), code.string());
    Some(match (rule.body, target.bindings.last()) {
        (Some([_, end]), _) => Edit::new(end, format!(" {}.{} = {value};", target.name, unset.or(attributes.first())?)),
        (None, Some(&last)) => Edit::new(after(last), format!(", {} <- {value}", unset?)),
        (None, None) => {
            let brackets = code.find_last("(", target.span).map_or(after(target.span), |open| open.to(target.span));
            Edit::new(brackets, format!("({} <- {value})", unset?))
        }
    })
}
