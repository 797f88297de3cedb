//! `motet weave`.

use std::fmt::Write as _;
use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use clap::{ArgGroup, Args};
use motet_base::{Diagnostic, Result, counted};
use motet_java::{Outcome, Output, Plan, RunOptions, Sources};
use motet_report::{Entry, Report, Tone};
use motet_suite::{TestResult, Verdict};
use serde_json::json;

use crate::console::{Console, Status};
use crate::json::placed;
use crate::options::{Format, FormatFlag};
use crate::reports::ReportFlags;

/// Errors that are shown. One fault may cause hundreds.
const MOST_ERRORS: usize = 20;

#[derive(Args)]
#[command(group(ArgGroup::new("job").required(true).multiple(true).args(["out", "run", "list"])))]
#[command(group(ArgGroup::new("mode").args(["strip", "run", "list", "from_junit"])))]
#[command(group(ArgGroup::new("reports").multiple(true).requires("run").args(["html", "junit", "sarif", "github"])))]
pub struct Weave {
    /// Java files, or folders of them: a source folder, or a whole Maven or Gradle project
    #[arg(required = true, value_name = "SRC")]
    sources: Vec<PathBuf>,
    /// Where to write. No source is ever changed
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Write the code without its tests
    #[arg(long, requires = "out")]
    strip: bool,
    /// Compile and run the tests, and report on standard error
    #[arg(long)]
    run: bool,
    /// Show which tests each class has, and where each is from
    #[arg(long, conflicts_with = "out")]
    list: bool,
    /// Move the methods of each FooTest beside the members of Foo that they test
    #[arg(long, requires = "out")]
    from_junit: bool,
    /// Jars or folders of classes that --run needs, listed as for `java`
    #[arg(long, value_name = "PATHS", requires = "run")]
    classpath: Vec<PathBuf>,
    /// The time that --run gives one test
    #[arg(long, value_name = "SECONDS", requires = "run", default_value_t = 60, value_parser = clap::value_parser!(u64).range(1..))]
    timeout: u64,
    #[command(flatten)]
    format: FormatFlag,
    #[command(flatten)]
    reports: ReportFlags,
}

/// All that keeps a job from being done.
struct Errors(Vec<Diagnostic>);

impl From<Diagnostic> for Errors {
    fn from(error: Diagnostic) -> Self {
        Errors(vec![error])
    }
}

impl Weave {
    pub fn run(&self, console: &Console) -> Result<Status> {
        let Errors(errors) = match self.job(console) {
            Ok(status) => return Ok(status),
            Err(errors) => errors,
        };
        for error in errors.iter().take(MOST_ERRORS) {
            console.report(error);
            console.tell("\n");
        }
        if errors.len() > MOST_ERRORS {
            console.tell(&format!("… and {}\n", counted(errors.len() - MOST_ERRORS, "more error")));
        }
        // So that no earlier report is taken for this run's.
        let broken = |error| Entry { tone: Tone::Broken, rule: "test-not-run", ..Entry::of(error, "Java", "not run") };
        self.report(console, "No test was run.".into(), || errors.into_iter().map(broken).collect())?;
        Ok(Status::Refused)
    }

    fn job(&self, console: &Console) -> Result<Status, Errors> {
        let world = &console.world;
        let sources = Sources::read(world, &self.sources).map_err(Errors)?;
        sources.warnings().take(MOST_ERRORS).for_each(|warning| console.report(warning));
        if self.strip {
            return self.write(console, &sources, &motet_java::strip(world, &sources)?, "without tests");
        } else if self.from_junit {
            return self.convert(console, &sources);
        }
        let plan = Plan::of(world, &sources).map_err(Errors)?;
        console.report_all(&plan.warnings);
        if self.list {
            self.list(console, &plan);
        } else if self.out.is_some() {
            let tests = counted(plan.cases.iter().filter(|case| case.runs).count(), "test");
            self.write(console, &sources, &motet_java::weave(world, &plan)?, &format!("with {tests}"))?;
        }
        if self.run { self.test(console, &plan) } else { Ok(Status::Fine) }
    }

    fn write(&self, console: &Console, sources: &Sources, outputs: &[Output], how: &str) -> Result<Status, Errors> {
        if let Some(out) = &self.out {
            motet_java::write(sources, outputs, out)?;
            if self.format.format == Format::Json && !self.run && !self.from_junit {
                let files: Vec<_> = outputs.iter().map(|output| out.join(&output.path).display().to_string()).collect();
                console.print_json(&json!({"files": files}));
            }
            console.tell(&format!(
                "wrote {} to {}, {how}\n",
                counted(sources.java_files(), "Java source"),
                out.display()
            ));
        }
        Ok(Status::Fine)
    }

    fn convert(&self, console: &Console, sources: &Sources) -> Result<Status, Errors> {
        let motet_java::Conversion { outputs, tests } = motet_java::from_junit(&console.world, sources)?;
        let moved = tests.iter().filter(|test| test.fate.is_ok()).count();
        self.write(
            console,
            sources,
            &outputs,
            &format!("with {} moved and {} left", counted(moved, "test"), tests.len() - moved),
        )?;
        let (mut text, mut entries) = (String::new(), Vec::new());
        for test in &tests {
            let mut entry = entry(console, &test.name, test.span);
            let place = console.world.location(test.span).map(|place| place.to_string()).unwrap_or_default();
            let _ = match &test.fate {
                Ok(member) => writeln!(text, "moved {} to {member}", test.name),
                Err(reason) => writeln!(text, "left  {} at {place}: {reason}", test.name),
            };
            entry[if test.fate.is_ok() { "moved" } else { "left" }] =
                test.fate.clone().unwrap_or_else(|reason| reason).into();
            entries.push(entry);
        }
        self.print(console, &text, entries);
        Ok(Status::Fine)
    }

    fn list(&self, console: &Console, plan: &Plan) {
        let (mut text, mut entries) = (String::new(), Vec::new());
        for cases in plan.cases.chunk_by(|a, b| a.owner == b.owner) {
            let _ = writeln!(text, "{}", cases[0].owner);
            for case in cases {
                let place = console.world.location(case.span).map(|place| place.to_string()).unwrap_or_default();
                let idle = if case.runs { "" } else { ", for its subclasses" };
                let _ = writeln!(text, "  {} — {}{idle}  {place}", case.test, case.origin);
                let mut entry = entry(console, &case.name(), case.span);
                (entry["origin"], entry["runs"]) = (case.origin.as_str().into(), case.runs.into());
                entries.push(entry);
            }
        }
        self.print(console, &text, entries);
    }

    fn print(&self, console: &Console, text: &str, entries: Vec<serde_json::Value>) {
        match self.format.format {
            Format::Text => console.print(text),
            Format::Json => console.print_json(&json!({"tests": entries})),
        }
    }

    fn test(&self, console: &Console, plan: &Plan) -> Result<Status, Errors> {
        let (world, is_json) = (&console.world, self.format.format == Format::Json);
        let classpath = self.classpath.iter().flat_map(std::env::split_paths).collect();
        let options = RunOptions { classpath, timeout: Duration::from_secs(self.timeout), keeps_stdout_free: is_json };
        let results: Vec<_> = motet_java::run(plan, &options).map_err(Errors)?.into_iter().map(result).collect();
        if results.is_empty() {
            let help = "write `Test Name { … }` before a method, or `ClassTest Name { … }` in a class";
            return Err(Diagnostic::plain("there are no tests to run").with_help(help).into());
        }
        for (_, text) in motet_report::text(world, &results, true) {
            let _ = anstream::stderr().write_all(text.as_bytes());
        }
        if is_json {
            console.print_json(&motet_report::json(world, &results, vec![None; results.len()]));
        }
        self.report(console, counted(results.len(), "case"), || motet_report::entries(world, &results))?;
        Ok(Status::found_if(results.iter().any(|result| result.verdict == Verdict::Failed)))
    }

    fn report(&self, console: &Console, summary: String, entries: impl FnOnce() -> Vec<Entry>) -> Result<()> {
        self.reports.write(console, || Report { summary, ..Report::new("weave", "Java tests", entries()) })
    }
}

fn entry(console: &Console, name: &str, span: motet_base::Span) -> serde_json::Value {
    placed(&console.world, json!({"name": name, "file": null, "line": null}), span)
}

fn result(Outcome { name, file, span, verdict, remark, failure, duration }: Outcome) -> TestResult {
    let verdict = match verdict {
        motet_java::Verdict::Passed => Verdict::Passed,
        motet_java::Verdict::Failed => Verdict::Failed,
        motet_java::Verdict::Skipped => Verdict::Skipped,
    };
    let (remarks, diagnostics) = (Vec::from_iter(remark), Vec::from_iter(failure));
    TestResult {
        name,
        file,
        span,
        verdict,
        level: None,
        criterion: None,
        inputs: None,
        remarks,
        diagnostics,
        printed: String::new(),
        update: None,
        counterexample: None,
        record: Default::default(),
        duration,
    }
}
