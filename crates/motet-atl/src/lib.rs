//! Parsing and lowering ATL.
//!
//! Internal to motet: only the `motet` crate is offered to other programs.

pub mod ast;
mod lexer;
mod lower;
mod parser;
mod program;

pub use parser::parse_file;
pub use program::{DeclaredModel, Kind, MetamodelUse, Program, parse};
