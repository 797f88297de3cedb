//! What can go wrong, and where.

use std::fmt;
use std::path::PathBuf;

use motet_base::{Diagnostic, Span, World};
use motet_ir::{Fault, FaultKind};

/// The result of anything that can fail.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a job stopped. It displays as the command line prints it, with its line of source, its callers and any advice.
///
/// ```
/// # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))?;
/// let error = motet::Project::open("examples/families")?.load("missing.xmi").unwrap_err();
/// assert_eq!(error.kind, motet::ErrorKind::Refused);
/// assert_eq!(error.message, "cannot read `missing.xmi`: there is no such file");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Error {
    /// Whose fault it is.
    pub kind: ErrorKind,
    /// The cause alone.
    pub message: String,
    /// Its place, if it has one.
    pub location: Option<Location>,
    text: String,
}

/// Whether an [`Error`] says something about the program that ran.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A program or a constraint failed as it would in Eclipse. The command line exits with 1.
    Program,
    /// The job could not be done: a file is missing or ill-formed, a limit was passed, or a call into Java is not
    /// emulated. The command line exits with 2.
    Refused,
}

/// A place in a file. It displays as `path:line:column`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// As it was given, or as it was found from there.
    pub path: PathBuf,
    /// From 1.
    pub line: usize,
    /// From 1, in characters.
    pub column: usize,
}

impl Error {
    pub(crate) fn new(world: &World, fault: Fault) -> Self {
        let Fault { kind, diagnostic, .. } = fault;
        Error {
            kind: if kind == FaultKind::Error { ErrorKind::Program } else { ErrorKind::Refused },
            message: diagnostic.message.clone(),
            location: Location::of(world, diagnostic.span),
            text: world.render(&diagnostic).trim_end().into(),
        }
    }

    pub(crate) fn refused(world: &World, diagnostic: Diagnostic) -> Self {
        Self::new(world, Fault::new(FaultKind::BadInput, diagnostic))
    }
}

impl Location {
    pub(crate) fn of(world: &World, span: Span) -> Option<Self> {
        world.location(span).map(|motet_base::Location { path, line, column }| Location { path, line, column })
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl std::error::Error for Error {}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}:{}", self.path.display(), self.line, self.column)
    }
}
