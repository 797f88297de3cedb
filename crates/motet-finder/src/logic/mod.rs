//! Formulas over Booleans, integers and strings.
//!
//! A comparison of terms is at first a free variable, a *fact*. Only when a candidate solution gets a fact wrong is it
//! given its meaning, by a lemma or as a circuit over bits. So a value that no goal depends on costs nothing.

mod blast;
mod circuit;
mod equalities;
mod sat;
mod solve;
mod terms;
mod valuation;

use std::sync::Arc;

use motet_model::Schema;
use rustc_hash::FxHashMap;

pub use circuit::Lit;
pub use solve::{Solution, Undecided};
pub use terms::{Application, Argument, Gives, Layout, Term};
pub use valuation::Valuation;

/// The characters that an unknown string may have, once anything but equality looks at it.
pub const TEXT_LENGTH: usize = 32;

pub struct Logic {
    nodes: Vec<circuit::Node>,
    known_nodes: FxHashMap<circuit::Node, Lit>,
    terms: terms::Terms,
    sat: sat::Sat,
    blasted: blast::Blasted,
    /// What [`Logic::require`] was given, as opposed to the clauses that only define things.
    required: Vec<Lit>,
    /// Holds when numbers and strings are small. It is tried first, since that is quicker and reads better.
    modest: Lit,
    schema: Arc<Schema>,
}

impl Logic {
    pub fn new(schema: Arc<Schema>) -> Self {
        let mut logic = Logic {
            nodes: vec![circuit::Node::False],
            known_nodes: FxHashMap::default(),
            terms: terms::Terms::default(),
            sat: sat::Sat::default(),
            blasted: blast::Blasted::default(),
            required: Vec::new(),
            modest: Lit::FALSE,
            schema,
        };
        logic.modest = logic.variable();
        logic
    }

    /// How much has been built, for budgets.
    pub fn size(&self) -> usize {
        self.nodes.len() + self.terms.len()
    }

    /// Makes a formula hold in every solution.
    pub fn require(&mut self, formula: Lit) {
        if formula != Lit::TRUE {
            self.required.push(formula);
            self.clause(&[formula]);
        }
    }

    /// Whether an answer of "no solution" rests on the length of strings being bounded.
    pub fn bounds_strings(&self) -> bool {
        !self.blasted.texts.is_empty()
    }
}

#[cfg(test)]
mod tests;
