//! The intermediate form that every language is lowered to, its values, and the library operations.
//!
//! The form is dynamically typed. Where languages differ, lowering picks different [`Op`]s, [`Reading`]s and
//! [`Overloads`]; no evaluator asks which language it is running.
//!
//! Internal to motet: only the `motet` crate is offered to other programs.

pub mod build;
mod code;
mod fault;
pub mod library;
mod op;
pub mod rules;
mod runtime;
mod setting;
mod types;
mod value;

pub use code::*;
pub use fault::{Fault, FaultKind, Outcome};
pub use op::{Effect, Gist, Op};
pub use runtime::{Model, Runtime};
pub use setting::{Metamodel, ModelId, ModelRole, ModelSlot, Setting};
pub use types::{Kinds, Type, TypeTest};
pub use value::*;
