//! Searching for a valid input on which a goal is met.
//!
//! - A [`Space`] says what inputs there can be. An input is a [`Store`](motet_model::Store): a copy of the space's base
//!   whose free models have been filled.
//! - A [`Sampler`] builds valid inputs: random ones, one of a given size, or the completion of a fragment.
//! - [`shrink`] makes an input small while a predicate holds.
//! - A [`Subject`] is what runs on an input, and a [`Trial`] is one finished run.
//! - A [`Hunt`] samples under the guidance of coverage. It gives a shrunk and replayed [`Witness`] for each goal that a
//!   judge sees in a trial, and takes inputs from elsewhere, such as a solver's, through [`Hunt::offer`].
//! - A [`Solver`](solve::Solver) takes the goals that sampling missed, and alone can say that no input meets one.
//! - [`check`] is the hunt for a program's faults, and [`compare`] that for a difference between two programs.
//! - [`reach`] is the search for an input that meets an objective after some steps of a [`Chain`].
//! - [`find`] gives valid models, [`generate`] a suite that covers objectives, and [`lint`] a metamodel's faults.
//! - [`cover`] gives a generator small inputs, each for few objectives of an adequacy criterion.
//!
//! All work is counted in runs and steps, so a seed gives the same result on any number of threads.
//!
//! Internal to motet: only the `motet` crate is offered to other programs.

mod chain;
pub mod check;
pub mod compare;
pub mod contrast;
pub mod cover;
mod coverage;
pub mod find;
pub mod gaps;
pub mod generate;
mod hunt;
pub mod lint;
pub mod reach;
mod sample;
mod shrink;
pub mod solve;
mod space;
mod subject;

pub use chain::Chain;
pub use coverage::{Coverage, Point};
pub use hunt::{Ending, Hunt, Options, Tally, Witness};
pub use motet_symbolic::Flaw;
pub use sample::Sampler;
pub use shrink::{Verdict, shrink};
pub use space::{Input, Placement, Space, violations};
pub use subject::{Run, Step, Subject, Trial};
