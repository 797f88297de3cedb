//! Transformations as graph productions, and objectives carried back through them.
//!
//! - A [`Grammar`] is an ATL module as productions. It can be shown as [`Diagram`]s, and run by rewriting a graph.
//! - [`preconditions`] says, for each step of a chain, what in its input is enough for an objective.
//!
//! Internal to motet: only the `motet` crate is offered to other programs.

mod backward;
mod grammar;

pub use backward::{Chain, Precondition, Stage, preconditions};
pub use grammar::{Change, Diagram, Edge, Grammar, Imperative, TraceType, Vertex};
