//! Parsing, typing and lowering OCL.
//!
//! Internal to motet: only the `motet` crate is offered to other programs.

mod definitions;
mod dialect;
pub mod library;
mod lower;
mod members;
mod names;
mod parser;
pub mod syntax;
mod types;

pub use definitions::{Context, Declaration, Definitions, Rule, Supplement, imports};
pub use dialect::Dialect;
pub use lower::{Host, Hosted, Meaning, Typed};
pub use parser::{Fragment, parse, parse_document, parse_embedded};
pub use types::StaticType;
