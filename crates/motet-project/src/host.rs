//! What a run prints and generates. Nothing reaches the disk before the run has succeeded.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use motet_base::{Changes, Diagnostic, Limits, Result, World, normalize};
use motet_engine::{Capture, Host, Inputs};
use motet_epsilon::Templates;
use motet_ir::library::java::services::Call;
use motet_ir::rules::text::{Template, TemplateSource};
use motet_ir::{Fault, FaultKind, Outcome, Setting, Value};

use crate::java::{Java, Session};

/// The surroundings of one run, and what it leaves in them.
#[derive(Default)]
pub struct Run<'a> {
    /// The output folder as it is before the run, for protected regions. It is only read.
    pub folder: Option<&'a Path>,
    /// Takes what the program prints, as it prints it, in the place of `printed`. Without it, what the program
    /// prints to standard error is dropped.
    pub echo: Option<&'a mut dyn Write>,
    pub printed: String,

    /// The generated files, by their path under the output folder, with `/` between its parts.
    pub files: BTreeMap<String, String>,
    /// The bytes of those among them that are not their text in UTF-8.
    pub encoded: BTreeMap<String, Vec<u8>>,
    pub warnings: Vec<Diagnostic>,
    /// In the place of the world's.
    pub limits: Option<Limits>,
    /// The engine's steps so far.
    pub steps: u64,
}

impl Run<'_> {
    /// Stages the generated files for writing under a folder.
    pub fn stage_files(&self, folder: &Path, changes: &mut Changes) -> Result<()> {
        // In this order `a.txt.lost` takes its place before `a.txt` loses what it saves.
        for name in self.files.keys().rev() {
            changes.write(&within(folder, name)?, self.bytes_of(name).unwrap_or_default())?;
        }
        Ok(())
    }

    /// What a search keeps of a run that has ended so.
    pub fn into_searched(self, outcome: Outcome<()>) -> motet_search::Run {
        motet_search::Run { outcome, steps: self.steps, output: Capture { printed: self.printed, files: self.files } }
    }

    /// A generated file as it goes to the disk.
    pub fn bytes_of(&self, name: &str) -> Option<&[u8]> {
        self.encoded.get(name).map(Vec::as_slice).or_else(|| self.files.get(name).map(String::as_bytes))
    }

    fn append(&mut self, name: String, text: &str, bytes: &[u8]) {
        let file = self.files.entry(name.clone()).or_default();
        if text.as_bytes() != bytes || self.encoded.contains_key(&name) {
            self.encoded.entry(name).or_insert_with(|| file.clone().into()).extend_from_slice(bytes);
        }
        file.push_str(text);
    }
}

/// A generated file's path, unless a symbolic link under the folder leads out of it.
fn within(folder: &Path, name: &str) -> Result<PathBuf> {
    let path = folder.join(name);
    let real = path.ancestors().take(Path::new(name).components().count()).find_map(|part| part.canonicalize().ok());
    let leaves = real.zip(folder.join(".").canonicalize().ok()).is_some_and(|(real, folder)| !real.starts_with(folder));
    if leaves { Err(outside(name)) } else { Ok(path) }
}

fn outside(path: &str) -> Diagnostic {
    Diagnostic::plain(format!("the program writes `{path}`, which is outside its output folder"))
}

/// A path that a program gave, as a key of [`Run::files`].
fn confined(path: &str) -> Outcome<String> {
    let normal = normalize(Path::new(&path.replace('\\', "/")));
    let part = |component| if let Component::Normal(part) = component { part.to_str() } else { None };
    let parts = normal.components().map(part).collect::<Option<Vec<_>>>();
    let is_drive = |part: &str| part.ends_with(':');
    let parts = parts.filter(|parts| parts.first().is_some_and(|first| !is_drive(first)));
    parts.map(|parts| parts.join("/")).ok_or_else(|| Fault::new(FaultKind::BadInput, outside(path)))
}

pub(crate) struct RunHost<'h, 'a> {
    pub world: &'h World,
    setting: &'h Setting,
    templates: &'h Templates,
    java: Option<&'h Java>,
    /// From the first call into Java on.
    session: Option<Session<'h>>,
    pub run: &'h mut Run<'a>,
}

impl<'h, 'a> RunHost<'h, 'a> {
    pub fn new(
        world: &'h World,
        setting: &'h Setting,
        templates: &'h Templates,
        java: Option<&'h Java>,
        run: &'h mut Run<'a>,
    ) -> Self {
        RunHost { world, setting, templates, java, session: None, run }
    }
}

impl Host for RunHost<'_, '_> {
    fn print(&mut self, text: &str) {
        match &mut self.run.echo {
            // A reader that has gone away is no reason to stop a transformation.
            Some(echo) => drop(echo.write_all(text.as_bytes())),
            None => self.run.printed.push_str(text),
        }
    }

    fn write_file(&mut self, path: &str, text: &str) -> Outcome<()> {
        let name = confined(path)?;
        self.run.encoded.remove(&name);
        self.run.files.insert(name, text.into());
        Ok(())
    }

    fn print_error(&mut self, text: &str) {
        if self.run.echo.is_some() {
            let _ = std::io::stderr().write_all(text.as_bytes());
        }
    }

    fn warn(&mut self, warning: Diagnostic) {
        self.run.warnings.push(warning);
    }

    fn read_file(&mut self, path: &str) -> Outcome<Option<String>> {
        Ok(self.read_bytes(path)?.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()))
    }

    fn read_bytes(&mut self, path: &str) -> Outcome<Option<Vec<u8>>> {
        let name = confined(path)?;
        let (None, Some(folder)) = (self.run.bytes_of(&name), self.run.folder) else {
            return Ok(self.run.bytes_of(&name).map(Vec::from));
        };
        let read = within(folder, &name)
            .and_then(|path| self.world.files.is_file(&path).then(|| self.world.read_bytes(&path)).transpose());
        read.map_err(|error| Fault::new(FaultKind::BadInput, error))
    }

    fn write_bytes(&mut self, path: &str, text: &str, bytes: &[u8], appends: bool) -> Outcome<()> {
        let name = confined(path)?;
        if !appends || !self.run.files.contains_key(&name) {
            let old = if appends { self.read_bytes(path)?.unwrap_or_default() } else { Vec::new() };
            self.write_file(path, "")?;
            self.run.append(name.clone(), &String::from_utf8_lossy(&old), &old);
        }
        self.run.append(name, text, bytes);
        Ok(())
    }

    fn template(&mut self, source: &TemplateSource) -> Outcome<Arc<Template>> {
        self.templates.get(self.world, self.setting, source)
    }

    fn java(&mut self, call: Call, args: &[Value], inputs: Inputs) -> Outcome<Option<Value>> {
        let session = match &mut self.session {
            Some(session) => session,
            none => none.insert(Session::begin(self.java.ok_or_else(|| call.unavailable())?, inputs.store)?),
        };
        let result = session.call(call, args, inputs);
        self.run.steps += std::mem::take(&mut session.steps);
        let printed = std::mem::take(&mut session.printed);
        self.print_error(&printed);
        result
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_paths_inside_the_folder_are_taken() {
        assert_eq!(confined("./a/../b\\c.txt").unwrap(), "b/c.txt");
        for path in ["../a", "a/../../b", "/etc/a", "C:\\a", "", "."] {
            assert_eq!(confined(path).unwrap_err().kind, FaultKind::BadInput, "{path}");
        }
    }
}
