//! `[tools]`: outside commands that judge generated files.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use globset::Glob;
use motet_base::{Diagnostic, Limits};
use motet_ir::{Fault, FaultKind, Outcome};

use crate::Project;
use crate::config::{FILE_NAME, ToolSpec, Word};
use crate::outside::{Call, Ended, OUT_DIR, Scratch, TIMEOUT, broken, files_under};

const SCRATCH: &str = "{scratch}";

/// Where tools work on the files of one run. Nothing reaches the disk until the first tool is asked for.
#[derive(Default)]
pub struct Workbench {
    tools: Vec<ToolSpec>,
    /// Where tools run.
    folder: PathBuf,
    /// The bytes of the files that are not their text in UTF-8.
    encoded: BTreeMap<String, Vec<u8>>,
    /// It has the files in `out`, and what the tools make in `scratch`.
    scratch: Option<Scratch>,
    runs: BTreeMap<String, Outcome<ToolRun>>,
}

/// What came of a tool that ran to its end.
#[derive(Clone, Debug)]
pub struct ToolRun {
    /// That of the tool that it comes `after`, if that failed.
    pub name: String,
    /// None if a signal ended it.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    /// The XML files that it made, among which may be reports of tests.
    pub reports: Vec<String>,
}

impl Workbench {
    pub fn new(project: &Project, encoded: BTreeMap<String, Vec<u8>>) -> Self {
        Workbench { tools: project.config.tools.clone(), folder: project.root.clone(), encoded, ..Workbench::default() }
    }

    /// Runs a tool on the generated files, once. One that is missing or does not end is an error from which no test
    /// recovers, so that it cannot pass.
    pub fn run(&mut self, name: &str, files: &BTreeMap<String, String>, limits: Limits) -> Outcome<ToolRun> {
        if let Some(run) = self.runs.get(name) {
            return run.clone();
        }
        let tool = self.tool(name)?.clone();
        let before = tool.after.as_ref().map(|before| self.run(&before.text, files, limits)).transpose()?;
        if let Some(failed) = before.filter(|before| before.status != Some(0)) {
            return Ok(failed);
        }
        let scratch = self.scratch.take().map_or_else(|| self.lay_out(files), Ok)?;
        let run = self.start(&tool, &scratch, files, limits);
        self.scratch = Some(scratch);
        self.runs.entry(name.into()).or_insert(run).clone()
    }

    fn tool(&self, name: &str) -> Outcome<&ToolSpec> {
        self.tools.iter().find(|tool| tool.name.text == name).ok_or_else(|| {
            let unknown = Diagnostic::plain(format!("there is no tool `{name}`"))
                .with_help(format!("give its command under `[tools]` in {FILE_NAME}"));
            Fault::new(FaultKind::BadInput, unknown.suggesting(name, self.tools.iter().map(|tool| &tool.name.text)))
        })
    }

    fn lay_out(&self, files: &BTreeMap<String, String>) -> Outcome<Scratch> {
        let scratch = Scratch::new()?;
        let write = |(name, text): (&String, &String)| {
            let path = scratch.path("out").join(name);
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            fs::write(path, self.encoded.get(name).map_or(text.as_bytes(), Vec::as_slice))
        };
        let written = fs::create_dir(scratch.path("scratch")).and_then(|()| files.iter().try_for_each(write));
        written.map(|()| scratch).map_err(broken("write the generated files for a tool"))
    }

    fn start(
        &self,
        tool: &ToolSpec,
        scratch: &Scratch,
        files: &BTreeMap<String, String>,
        limits: Limits,
    ) -> Outcome<ToolRun> {
        let (name, timeout) = (&tool.name.text, tool.timeout.unwrap_or(TIMEOUT));
        let arguments = tool.arguments.iter().map(|word| filled(word, scratch, files)).collect::<Outcome<Vec<_>>>()?;
        let call = Call { program: &tool.program, arguments: arguments.concat(), folder: &self.folder, timeout };
        let list = || files_under(&scratch.path("")).map_err(broken("read what the tool wrote"));
        let fatal = |message: String| Fault { is_final: true, ..Diagnostic::error(tool.program.span, message).into() };
        let before = list()?;
        let Ended { status, stdout, stderr } = scratch
            .run(call, limits)?
            .map_err(|why| fatal(format!("the tool `{name}` cannot run `{}`: {why}", tool.program.text)))?;
        let status = status.ok_or_else(|| {
            let mut late = fatal(format!("the tool `{name}` does not end within {} s", timeout.as_secs_f64()));
            late.diagnostic.help = Some(format!("if it needs longer, raise its `timeout` in {FILE_NAME}"));
            late
        })?;
        let is_report =
            |path: &PathBuf| path.extension() == Some("xml".as_ref()) && before.binary_search(path).is_err();
        let reports = list()?.into_iter().filter(is_report).map(|path| scratch.text(path, limits.value_size)).collect();
        Ok(ToolRun { name: name.clone(), status: status.code(), stdout, stderr, reports })
    }
}

/// An argument with its placeholders filled in. One with `{files}` or `{files:GLOB}` comes once for each such file.
fn filled(word: &Word, scratch: &Scratch, files: &BTreeMap<String, String>) -> Outcome<Vec<String>> {
    let [out, own] = ["out", "scratch"].map(|name| scratch.path(name));
    let with_folders =
        |text: &str| text.replace(OUT_DIR, &out.to_string_lossy()).replace(SCRATCH, &own.to_string_lossy());
    let parts = word.text.split_once("{files").and_then(|(before, rest)| match rest.strip_prefix(':') {
        Some(rest) => rest.rsplit_once('}').map(|(pattern, after)| (before, pattern, after)),
        None => rest.strip_prefix('}').map(|after| (before, "*", after)),
    });
    let Some((before, pattern, after)) = parts else { return Ok(vec![with_folders(&word.text)]) };
    let unusable = |error: globset::Error| Diagnostic::error(word.span, error.kind().to_string());
    let glob = Glob::new(pattern).map_err(|error| Fault::new(FaultKind::BadInput, unusable(error)))?.compile_matcher();
    let argument = |name| format!("{}{}{}", with_folders(before), out.join(name).display(), with_folders(after));
    Ok(files.keys().filter(|name| glob.is_match(name)).map(argument).collect())
}
