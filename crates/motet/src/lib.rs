//! Load, validate, run and test metamodels, model transformations and code generators, as the `motet` command does.
//!
//! Everything starts from a [`Project`]. Nothing is printed, and nothing is written but by [`Model::save`].
//!
//! ```
//! # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))?;
//! let project = motet::Project::open("examples/families")?;
//!
//! let families = project.load("examples/families/models/sample.xmi")?;
//! assert!(families.validate()?.is_empty());
//!
//! let run = project.run("F2P", &[("Families", "examples/families/models/sample.xmi".as_ref())])?;
//! assert!(run.models["Persons"].to_string().contains("Female"));
//!
//! for test in project.test("daughter")? {
//!     assert_eq!(test.outcome, motet::Outcome::Passed, "{}: {}", test.name, test.message);
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! These items follow semantic versioning. The `motet-*` crates behind them are internal, and none of their types shows
//! here. The wording of messages may change.

#![warn(missing_docs)]

mod api;

pub use api::error::{Error, ErrorKind, Location, Result};
pub use api::model::{Model, Violation};
pub use api::project::Project;
pub use api::run::Run;
pub use api::test::{Outcome, TestResult};
