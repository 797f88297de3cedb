//! Running the intermediate form on models.
//!
//! Internal to motet: only the `motet` crate is offered to other programs.

mod call;
mod constraints;
mod expr;
mod frame;
mod host;
mod iteration;
mod machine;
mod memo;
mod observer;
mod packed;
mod property;
mod rules;
mod runtime;
mod statement;
mod word;

pub use constraints::Breach;
pub use host::{Capture, Host, Inputs};
pub use machine::Machine;
pub use observer::Observer;
