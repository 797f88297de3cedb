//! Running an outside command: without a shell, under a time limit, and with a scratch folder of its own.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use motet_base::{Diagnostic, Limit, Limits, Span};
use motet_ir::{Fault, FaultKind, Outcome};

use crate::config::Word;
use crate::leash::Leashed;

/// How long a command may run, unless its `timeout` says otherwise.
pub(crate) const TIMEOUT: Duration = Duration::from_secs(30);
pub(crate) const OUT_DIR: &str = "{out-dir}";
const STREAMS: [&str; 2] = ["stdout", "stderr"];

/// A folder that goes when this is dropped.
pub(crate) struct Scratch(tempfile::TempDir);

pub(crate) struct Call<'a> {
    pub program: &'a Word,
    pub arguments: Vec<String>,
    /// Where it runs, and what a program's path is relative to.
    pub folder: &'a Path,
    pub timeout: Duration,
}

pub(crate) struct Ended {
    /// None if it was not over in time.
    pub status: Option<ExitStatus>,
    pub stdout: String,
    pub stderr: String,
}

impl Scratch {
    /// It has an empty folder `out`.
    pub fn new() -> Outcome<Self> {
        let folder = tempfile::Builder::new().prefix("motet-").tempdir();
        let folder = folder.and_then(|folder| fs::create_dir(folder.path().join("out")).map(|()| folder));
        folder.map(Scratch).map_err(broken("make a scratch folder"))
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    /// A text without this folder's name, which differs from run to run as results must not.
    pub fn unnamed_in(&self, text: &str) -> String {
        text.replace(&self.path("").display().to_string(), "")
    }

    /// The inner error says why the program cannot be started.
    pub fn run(&self, call: Call, limits: Limits) -> Outcome<Result<Ended, String>> {
        let folder = std::path::absolute(call.folder.join(".")).map_err(broken("find the project's folder"))?;
        let program = &call.program.text;
        // Whether a relative path starts at the child's folder or at its parent's differs between systems.
        let is_a_path = Path::new(program).components().count() > 1;
        let mut command = Command::new(if is_a_path { folder.join(program) } else { program.into() });
        let [stdout, stderr] = STREAMS.map(|name| File::create(self.path(name)).map_err(broken("make a scratch file")));
        command.args(call.arguments).current_dir(folder).stdin(Stdio::null()).stdout(stdout?).stderr(stderr?);
        let started = match Leashed::spawn(&mut command) {
            Ok(started) => started,
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Err("there is no such program".into())),
            Err(error) => return Ok(Err(error.to_string())),
        };
        let status = self.wait(started, call.timeout, limits.value_size).map_err(broken("wait for the command"))?;
        if self.is_too_talkative(limits.value_size) {
            return Err(Fault::new(FaultKind::Limit, limits.refusal(Limit::ValueSize, Span::NONE)));
        }
        let [stdout, stderr] = STREAMS.map(|name| self.unnamed_in(&self.text(name, limits.value_size)));
        Ok(Ok(Ended { status, stdout, stderr }))
    }

    /// The start of a file, as far as it can be read.
    pub fn text(&self, name: impl AsRef<Path>, most_bytes: u64) -> String {
        let mut bytes = Vec::new();
        let _ = File::open(self.path(name)).and_then(|file| file.take(most_bytes).read_to_end(&mut bytes));
        String::from_utf8_lossy(&bytes).into_owned()
    }

    /// `None` if the command had to be ended.
    fn wait(&self, mut command: Leashed, timeout: Duration, most_bytes: u64) -> io::Result<Option<ExitStatus>> {
        let start = Instant::now();
        while start.elapsed() < timeout && !self.is_too_talkative(most_bytes) {
            if let Some(status) = command.try_wait()? {
                return Ok(Some(status));
            }
            std::thread::sleep((start.elapsed() / 16).clamp(Duration::from_micros(200), Duration::from_millis(20)));
        }
        Ok(None)
    }

    fn is_too_talkative(&self, most_bytes: u64) -> bool {
        STREAMS.iter().any(|name| self.path(name).metadata().is_ok_and(|file| file.len() > most_bytes))
    }
}

/// The fault for what motet itself failed to do.
pub(crate) fn broken(job: &'static str) -> impl Fn(io::Error) -> Fault {
    move |error| Fault::new(FaultKind::BadInput, Diagnostic::plain(format!("cannot {job}: {error}")))
}

/// The regular files in and below a folder, relative to it. Links are not followed.
pub(crate) fn files_under(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let (mut files, mut pending) = (Vec::new(), vec![PathBuf::new()]);
    while let Some(below) = pending.pop() {
        for entry in fs::read_dir(folder.join(&below))? {
            let entry = entry?;
            match entry.file_type()? {
                kind if kind.is_dir() => pending.push(below.join(entry.file_name())),
                kind if kind.is_file() => files.push(below.join(entry.file_name())),
                _ => {}
            }
        }
    }
    files.sort();
    Ok(files)
}
