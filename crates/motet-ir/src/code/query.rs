//! A pattern of objects as code, so that both evaluators can look for it.

use motet_base::{Name, Span};
use motet_model::ClassId;

use crate::{FunctionId, Unit};

/// Distinct objects that are sought one after the other. Its *variables* are the given objects, and then those.
#[derive(Clone, Debug)]
pub struct Query {
    /// The metamodels' definitions, and the query's own functions.
    pub unit: Unit,
    /// A function of the given objects. It gives true where there is a match, and otherwise false or an error.
    pub whole: FunctionId,
    /// What must hold of the given objects alone.
    pub tests: Vec<Probe>,
    pub sought: Vec<Sought>,
}

#[derive(Clone, Debug)]
pub struct Sought {
    /// Its name, or else its class's.
    pub title: Name,
    pub span: Span,
    pub class: ClassId,
    /// Gives the objects to try, of any class: a collection, or with `is_single` one object or null.
    pub source: Probe,
    pub is_single: bool,
    /// Each must give true once this object and the earlier ones are chosen.
    pub tests: Vec<Probe>,
}

/// A function of some of a query's variables.
#[derive(Clone, Debug)]
pub struct Probe {
    pub function: FunctionId,
    /// One for each parameter, none where the function does not read it.
    pub arguments: Vec<Option<usize>>,
}
