//! Running the user's own Java in one JVM, which starts when it is first needed and serves one run at a time.

mod copy;
mod process;
mod session;
mod wire;

use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Duration;

use motet_base::Diagnostic;
use motet_ir::{Fault, FaultKind};

pub(crate) use self::session::Session;
use crate::config::{Config, File};

/// How long a call may take, unless `java-timeout` says otherwise.
const TIMEOUT: Duration = Duration::from_secs(10);

pub(crate) struct Java {
    classpath: Vec<File>,
    timeout: Duration,
    /// Where the JVM runs.
    folder: PathBuf,
    running: Mutex<Option<Running>>,
}

struct Running {
    process: process::Process,
    /// The metamodels that it has loaded.
    metamodels: Option<copy::Metamodels>,
}

impl Java {
    /// Nothing, for a project without a `classpath`.
    pub fn of(config: &Config, folder: PathBuf) -> Option<Java> {
        let timeout = config.java_timeout.unwrap_or(TIMEOUT);
        Some(Java { classpath: config.classpath.clone()?, timeout, folder, running: Mutex::default() })
    }
}

/// A fault of the setup, which says nothing about the program.
fn refused(diagnostic: Diagnostic) -> Fault {
    Fault::new(FaultKind::BadInput, diagnostic)
}

fn unsupported(message: String) -> Fault {
    Fault::new(FaultKind::Unsupported, Diagnostic::plain(message))
}
