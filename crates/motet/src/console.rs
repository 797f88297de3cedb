//! Standard output, standard error and the exit status.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::{Arc, OnceLock};

use anstyle::{AnsiColor, Style};
use motet_base::{Diagnostic, Severity, World};
use motet_ir::{Fault, FaultKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Fine = 0,
    /// Something was found, or what was asked for was not.
    Found = 1,
    /// The job could not be done.
    Refused = 2,
}

impl Status {
    pub fn found_if(found: bool) -> Status {
        if found { Status::Found } else { Status::Fine }
    }
}

/// Why some of standard output was lost.
static LOST_OUTPUT: OnceLock<String> = OnceLock::new();

/// Standard output, whose writes never fail. A reader that has gone away changes neither the job nor its status. Any
/// other failure, such as a full disk, is kept for [`Stdout::failure`].
pub struct Stdout;

impl Stdout {
    pub fn failure() -> Option<Diagnostic> {
        LOST_OUTPUT.get().map(|why| Diagnostic::plain(format!("cannot write to standard output: {why}")))
    }

    fn note(outcome: io::Result<()>) {
        if let Some(error) = outcome.err().filter(|error| error.kind() != io::ErrorKind::BrokenPipe) {
            LOST_OUTPUT.get_or_init(|| error.to_string());
        }
    }
}

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        Self::note(io::stdout().write_all(bytes));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Self::note(io::stdout().flush());
        Ok(())
    }
}

/// Diagnostics shown of one list.
const MOST_SHOWN: usize = 100;

pub struct Console {
    pub world: Arc<World>,
}

impl Console {
    /// Writes a result to standard output, as it is.
    pub fn print(&self, text: &str) {
        let _ = Stdout.write_all(text.as_bytes()).and_then(|()| Stdout.flush());
    }

    pub fn print_json(&self, document: &serde_json::Value) {
        self.print(&format!("{document:#}\n"));
    }

    /// Writes a message to standard error, as it is.
    pub fn tell(&self, text: &str) {
        let _ = io::stderr().write_all(text.as_bytes());
    }

    /// Writes each as a line to standard error.
    pub fn tell_lines(&self, lines: impl IntoIterator<Item = impl Display>) {
        lines.into_iter().for_each(|line| self.tell(&format!("{line}\n")));
    }

    pub fn report(&self, diagnostic: &Diagnostic) {
        let text = self.world.render(diagnostic);
        let (word, rest) = text.split_at(text.find(':').unwrap_or_default());
        let colour = if diagnostic.severity == Severity::Error { AnsiColor::Red } else { AnsiColor::Yellow };
        let style = Style::new().bold().fg_color(Some(colour.into()));
        let _ = write!(anstream::stderr(), "{style}{word}{style:#}{rest}");
    }

    pub fn report_all(&self, diagnostics: &[Diagnostic]) {
        diagnostics.iter().take(MOST_SHOWN).for_each(|diagnostic| self.report(diagnostic));
        if diagnostics.len() > MOST_SHOWN {
            self.tell(&format!("… and {} more\n", diagnostics.len() - MOST_SHOWN));
        }
    }

    /// Does some work, and reports what it warns of, even if it then fails.
    pub fn with_warnings<T>(&self, work: impl FnOnce(&mut Vec<Diagnostic>) -> T) -> T {
        let mut warnings = Vec::new();
        let result = work(&mut warnings);
        self.report_all(&warnings);
        result
    }

    /// Reports why a run stopped. Only the program's own error is a finding.
    pub fn fail(&self, fault: &Fault) -> Status {
        self.report(&fault.diagnostic);
        if fault.kind == FaultKind::Error { Status::Found } else { Status::Refused }
    }
}
