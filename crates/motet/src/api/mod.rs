//! The library. All other modules belong to the command line.

pub mod error;
pub mod model;
pub mod project;
pub mod run;
pub mod test;
