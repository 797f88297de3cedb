//! The JVM as a process. Requests and replies are frames of bytes, each after its length.

use std::fs;
use std::io::{self, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use motet_base::{Diagnostic, Result, normalize};

use crate::config::{FILE_NAME, File};
use crate::leash::Leashed;

const SOURCES: [(&str, &str); 7] = [
    ("Launcher.java", include_str!("bridge/Launcher.java")),
    ("motet/Bridge.java", include_str!("bridge/motet/Bridge.java")),
    ("motet/Calls.java", include_str!("bridge/motet/Calls.java")),
    ("motet/Elements.java", include_str!("bridge/motet/Elements.java")),
    ("motet/EmfElements.java", include_str!("bridge/motet/EmfElements.java")),
    ("motet/Refusal.java", include_str!("bridge/motet/Refusal.java")),
    ("motet/Wire.java", include_str!("bridge/motet/Wire.java")),
];

/// These make it start sooner, and keep its own messages off standard output.
const FLAGS: [&str; 5] = [
    "-XX:TieredStopAtLevel=1",
    "-XX:+UseSerialGC",
    "-XX:-UsePerfData",
    "-XX:+DisplayVMOutputToStderr",
    "-Xlog:disable",
];

const NEEDS: &str = "Java services need a JDK, version 17 or later, in `JAVA_HOME` or on the `PATH`";

pub(super) struct Process {
    /// Ends with this.
    _jvm: Leashed,
    requests: ChildStdin,
    replies: Receiver<Vec<u8>>,
    /// Holds the bridge's sources, all that is compiled, and what the JVM itself says.
    scratch: tempfile::TempDir,
}

impl Process {
    pub fn start(classpath: &[File], folder: &Path) -> Result<Process> {
        let entries = classpath.iter().map(expanded).collect::<Result<Vec<_>>>()?;
        Self::spawn(entries.concat(), folder).map_err(|error| {
            let why = if error.kind() == io::ErrorKind::NotFound { "there is none".into() } else { error.to_string() };
            Diagnostic::plain(format!("cannot run `java`: {why}")).with_help(NEEDS)
        })
    }

    fn spawn(classpath: Vec<PathBuf>, folder: &Path) -> io::Result<Process> {
        let scratch = tempfile::Builder::new().prefix("motet-").tempdir()?;
        fs::create_dir(scratch.path().join("motet"))?;
        SOURCES.iter().try_for_each(|(name, text)| fs::write(scratch.path().join(name), text))?;
        let home = std::env::var_os("JAVA_HOME").filter(|home| !home.is_empty());
        let mut command = Command::new(home.map_or("java".into(), |home| Path::new(&home).join("bin/java")));
        command.args(FLAGS).arg(scratch.path().join(SOURCES[0].0)).arg(scratch.path()).args(classpath);
        command.current_dir(folder.join(".")).stderr(fs::File::create(scratch.path().join("stderr"))?);
        let mut jvm = Leashed::spawn(command.stdin(Stdio::piped()).stdout(Stdio::piped()))?;
        let (requests, stdout) =
            jvm.child.stdin.take().zip(jvm.child.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        let (sender, replies) = mpsc::channel();
        let process = Process { _jvm: jvm, requests, replies, scratch };
        std::thread::Builder::new().spawn(move || {
            let mut stdout = BufReader::new(stdout);
            while read_frame(&mut stdout).is_ok_and(|frame| sender.send(frame).is_ok()) {}
        })?;
        Ok(process)
    }

    /// A JVM that has ended shows in the next [`Process::receive`].
    pub fn send(&mut self, frame: &[u8]) {
        let _ = self.requests.write_all(&[&(frame.len() as u32).to_be_bytes(), frame].concat());
    }

    pub fn receive(&self, within: Duration) -> std::result::Result<Vec<u8>, RecvTimeoutError> {
        self.replies.recv_timeout(within)
    }

    /// The error for a JVM that has ended.
    pub fn last_words(&self) -> Diagnostic {
        let ended = Diagnostic::plain("the JVM ends during this call");
        match fs::read_to_string(self.scratch.path().join("stderr")).unwrap_or_default().trim() {
            "" => ended,
            said => ended.with_note(format!("it says: {said}")).with_help(NEEDS),
        }
    }
}

fn read_frame(input: &mut impl Read) -> io::Result<Vec<u8>> {
    let (mut length, mut frame) = ([0; 4], Vec::new());
    input.read_exact(&mut length)?;
    input.take(u32::from_be_bytes(length).into()).read_to_end(&mut frame)?;
    Ok(frame)
}

/// The absolute paths of an entry of the classpath, whose last part may be a pattern.
fn expanded(entry: &File) -> Result<Vec<PathBuf>> {
    let path = normalize(&std::path::absolute(entry.path.join(".")).unwrap_or_default());
    let pattern = path.file_name().and_then(|name| globset::Glob::new(name.to_str()?).ok());
    let mut found = Vec::from_iter(path.exists().then(|| path.clone()));
    if let (true, Some(pattern), Some(Ok(folder))) = (found.is_empty(), pattern, path.parent().map(fs::read_dir)) {
        let pattern = pattern.compile_matcher();
        found.extend(folder.flatten().filter(|file| pattern.is_match(file.file_name())).map(|file| file.path()));
        found.retain(|file| file.is_dir() || crate::config::extension(file) == "jar");
        found.sort();
    }
    if found.is_empty() {
        let message = format!("the `classpath` in {FILE_NAME} names `{}`, which does not exist", entry.path.display());
        return Err(Diagnostic::plain(message));
    }
    Ok(found)
}
