//! Bounded models as SAT.
//!
//! [`Logic`] builds and solves formulas over Booleans, integers and strings. A [`Universe`] describes in it all valid
//! models up to a size. Both do work only for what is asked about.
//!
//! Internal to motet: only the `motet` crate is offered to other programs.

mod form;
mod logic;
mod universe;

pub use form::{Form, Scalar};
pub use logic::{Application, Argument, Gives, Layout, Lit, Logic, Solution, TEXT_LENGTH, Term, Undecided, Valuation};
pub use universe::{Bounds, Cell, Cheapest, Input, Links, Premise, Universe};
