//! Java sources with inherited tests, woven into Java and JUnit.
//!
//! [`Sources`] are read and parsed. A [`Plan`] says which tests each class has. From both come the [`Output`]s of
//! [`weave`] and [`strip`], and the verdicts of [`run`]. [`from_junit`] goes the other way.
//!
//! Internal to motet: only the `motet` crate is offered to other programs.

mod classes;
mod edits;
mod encoding;
mod hierarchy;
mod junit;
mod lexer;
mod members;
mod output;
mod parser;
mod plan;
mod run;
mod sources;
mod syntax;
mod weave;

pub use junit::{Conversion, JunitTest, from_junit};
use motet_base::{Diagnostic, Limits, Result, Source};
pub use output::{Output, write};
pub use plan::{Case, Plan};
pub use run::{Outcome, RunOptions, Verdict, run};
pub use sources::Sources;
pub use weave::{strip, weave};

/// The first syntax error in a plain Java file, if it has one.
pub fn check_syntax(source: &Source, limits: Limits) -> Result<()> {
    let bare = parser::parse(source, limits)?.bare_blocks().next();
    bare.map_or(Ok(()), |span| Err(Diagnostic::error(span, "a test block outside a comment is not plain Java")))
}
