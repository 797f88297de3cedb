//! Running the intermediate form on a bounded model.
//!
//! The [`Evaluator`] never forks. Both sides of a branch run, each under its guard, and a value is a set of guarded
//! alternatives. What it cannot follow it gives up on, under the guard at that point, so that the rest stays exact:
//! an input on which [`Evaluator::doubt`] is false behaves in the engine just as the formulas say.
//!
//! Internal to motet: only the `motet` crate is offered to other programs.

mod call;
mod evaluator;
mod expr;
mod foreign;
mod heap;
mod iteration;
mod library;
mod loops;
mod merge;
mod outputs;
mod precedents;
mod query;
mod realize;
mod routes;
mod rules;
mod statement;
mod text;
mod validity;
mod value;

pub use evaluator::{Evaluator, Event, Run, TooLarge};
pub use foreign::Alternative;
pub use outputs::Pairing;
pub use realize::Snapshot;
pub use validity::Flaw;
pub use value::Sym;
