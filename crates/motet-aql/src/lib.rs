//! The Acceleo Query Language, and Acceleo 4's modules on top of it: parsing, and lowering to the IR.
//!
//! Internal to motet: only the `motet` crate is offered to other programs.

mod library;
mod lower;
mod parser;
mod program;
pub mod syntax;
mod types;

pub use lower::{Query, lower_query};
pub use parser::{parse_expression, parse_module};
pub use program::{Program, parse};
