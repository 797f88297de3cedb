//! Which faults would the tests miss?
//!
//! [`OPERATORS`] propose small changes to the text of programs, metamodels and constraints. Each that compiles is a
//! [`Mutant`]. [`mutate`] runs the [`Tests`] that reach it, and compares each survivor with the original.
//!
//! Internal to motet: only the `motet` crate is offered to other programs.

mod campaign;
mod candidates;
mod code;
mod declarations;
mod edit;
mod files;
mod mutant;
mod operators;
mod outcome;
mod project;
mod sites;
mod survivors;
mod target;
mod vocabulary;

pub use campaign::{Plan, Progress, mutate};
pub use files::SubjectFiles;
pub use mutant::Mutant;
pub use operators::{OPERATORS, Operator};
pub use outcome::{Evidence, Judged, Kill, NewTest, Outcome, Report, Score, Witness};
pub use project::{Acceptance, Case, Tests, Version};
