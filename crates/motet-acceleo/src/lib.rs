//! Parsing and lowering Acceleo 3, and what both dialects share: finding modules, their headers, their properties, and
//! small pieces of code.
//!
//! Internal to motet: only the `motet` crate is offered to other programs.

pub mod code;
mod files;
mod lower;
mod outline;
mod parser;
mod program;
mod properties;
pub mod syntax;
mod tags;
mod whitespace;

pub use files::{ModuleFiles, read};
pub use lower::{Options, StandIn};
pub use outline::{Dialect, Outline, Reference};
pub use parser::members;
pub use program::{Program, parse};
pub use properties::Properties;
