//! The test language and its runners.
//!
//! A [`Suite`] reads test files, splits each test into its cases (an example of a metamodel, or one input of a
//! program), and runs them to [`TestResult`]s. It prints nothing.
//!
//! Internal to motet: only the `motet` crate is offered to other programs.

mod assertion;
pub mod coverage;
mod covering;
mod excerpt;
mod files;
mod generated;
mod inherited;
mod library;
mod metamodel;
mod mutation;
mod objective;
mod origins;
mod parser;
mod program;
mod record;
mod result;
mod runner;
mod search;
mod stage;
pub mod syntax;
pub mod writing;

pub use covering::{Adequacy, Criterion, Measured, Standing};
pub use mutation::{Baseline, Mutable, NoBaseline};
pub use objective::{Objective, Outcome};
pub use parser::parse;
pub use program::{InputCounts, KeptInputs, Saved, Update, apply_updates, footprint_tests};
pub use record::{Blemish, Exhibit, Reach, Record, Recording};
pub use result::{TestResult, Verdict};
pub use runner::{Listed, Options, Suite};
pub use search::Counterexample;
