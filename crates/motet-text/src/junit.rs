//! The XML in which JUnit, and many tools after it, report tests.

use motet_base::Limits;

use crate::xml;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TestCase {
    pub class: String,
    pub name: String,
    pub outcome: Outcome,
    /// Why it failed or was skipped.
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Passed,
    /// By an assertion or by an error.
    Failed,
    Skipped,
}

impl Outcome {
    pub fn name(self) -> &'static str {
        match self {
            Outcome::Passed => "passed",
            Outcome::Failed => "failed",
            Outcome::Skipped => "skipped",
        }
    }
}

/// The cases of a report. Any other text has none.
pub fn cases(text: &str, limits: Limits) -> Vec<TestCase> {
    let elements = xml::elements(text, limits).unwrap_or_default();
    if !elements.first().is_some_and(|root| matches!(root.local_name(), "testsuite" | "testsuites")) {
        return Vec::new();
    }
    let mut cases: Vec<(usize, TestCase)> = Vec::new();
    for (index, element) in elements.iter().enumerate() {
        let attribute = |name| element.attribute(name).unwrap_or_default().to_owned();
        let outcome = match element.local_name() {
            "testcase" => {
                let (class, name) = (attribute("classname"), attribute("name"));
                cases.push((index, TestCase { class, name, outcome: Outcome::Passed, message: String::new() }));
                continue;
            }
            "failure" | "error" => Outcome::Failed,
            "skipped" => Outcome::Skipped,
            _ => continue,
        };
        let is_open =
            |(own, case): &&mut (_, TestCase)| element.parent == Some(*own) && case.outcome != Outcome::Failed;
        if let Some((_, case)) = cases.last_mut().filter(is_open) {
            let message = element.attribute("message").or(element.text.trim().lines().next());
            (case.outcome, case.message) = (outcome, message.unwrap_or_default().into());
        }
    }
    cases.into_iter().map(|(_, case)| case).collect()
}
