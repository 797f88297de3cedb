//! What a run has generated, and the OCL in which a test speaks of it.

mod complaint;
mod documents;
mod queries;
mod tools;
mod values;
mod vocabulary;

use std::collections::BTreeMap;

use motet_base::{Diagnostic, Limits, Span};
use motet_ir::{Fault, Outcome};
use motet_project::Workbench;
use motet_text::rdf::Graph;
use motet_text::sql::Database;
use motet_text::xml::Element;

pub(crate) use self::complaint::{Complaint, Spot};
pub(crate) use self::values::plain;
pub(crate) use self::vocabulary::Check;
use crate::excerpt;
use crate::files::Tree;

/// The text of one run. What is read from it is kept, so each parser and each tool runs once for all clauses.
#[derive(Default)]
pub(crate) struct Generated {
    pub files: Tree,
    /// The only file is a text that the run printed or returned.
    pub is_unfiled: bool,
    pub printed: String,
    /// What a tested rule, helper or template gave, if that is a string.
    pub result: Option<String>,
    pub limits: Limits,
    pub workbench: Workbench,
    /// What the clause under way has found wrong. It is told only if the clause fails.
    pub complaints: Vec<Complaint>,
    /// Each parser and each tool is taken to succeed, which shows whether a clause fails for nothing else.
    is_lenient: bool,
    documents: BTreeMap<String, Vec<Element>>,
    graphs: BTreeMap<String, Graph>,
    /// By the paths of their scripts.
    databases: BTreeMap<Vec<String>, Database>,
    tools: BTreeMap<String, tools::Ran>,
}

impl Generated {
    pub fn new(files: Tree, limits: Limits, workbench: Workbench) -> Self {
        Generated { files, limits, workbench, ..Generated::default() }
    }

    fn text(&self, path: &str) -> Outcome<&str> {
        let missing = || not_generated(&self.files, path, Span::NONE).suggesting(path, self.files.keys());
        self.files.get(path).map(String::as_str).ok_or_else(|| Fault::from(missing()))
    }
}

pub(crate) fn not_generated(tree: &Tree, name: &str, span: Span) -> Diagnostic {
    let note =
        if tree.is_empty() { "no file was".into() } else { excerpt::listing("these were:", tree.keys().cloned()) };
    Diagnostic::error(span, format!("`{name}` was not generated")).with_note(note)
}
