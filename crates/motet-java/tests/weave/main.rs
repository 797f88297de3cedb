//! Weaving, from texts to files and verdicts. Tests that run Java are skipped without a JDK and JUnit.

mod conflicts;
mod files;
mod junit;
mod members;
mod running;
mod syntax;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use motet_base::{Diagnostic, World};
use motet_java::{Output, Plan, RunOptions, Sources};

/// Paths and texts.
type Texts<'a> = [(&'a str, &'a str)];

/// Does a job on some texts. An error comes as it is printed.
fn with<T>(texts: &Texts, job: impl FnOnce(&World, &Sources) -> Result<T, Vec<Diagnostic>>) -> Result<T, String> {
    let world = World::in_memory(texts.iter().copied());
    let done = Sources::read(&world, &[PathBuf::new()]).and_then(|sources| job(&world, &sources));
    done.map_err(|errors| errors.iter().map(|error| world.render(error)).collect())
}

/// The cases of one file that run, each with its origin.
fn cases(text: &str) -> Result<Vec<String>, String> {
    with(&[("A.java", text)], |world, sources| {
        let plan = Plan::of(world, sources)?;
        motet_java::weave(world, &plan).map_err(|error| vec![error])?;
        Ok(plan.cases.iter().filter(|case| case.runs).map(|case| format!("{}: {}", case.name(), case.origin)).collect())
    })
}

fn texts_of(outputs: Vec<Output>) -> Vec<(String, String)> {
    let text = |Output { path, bytes }| (path.to_string_lossy().replace('\\', "/"), String::from_utf8(bytes).unwrap());
    outputs.into_iter().map(text).collect()
}

fn has_java() -> bool {
    let is_there = Path::new("/usr/share/java/junit-platform-console-standalone.jar").exists()
        && Command::new("javac").arg("-version").output().is_ok();
    if !is_there {
        // The test runner would hide what `eprintln!` prints.
        std::io::stderr().write_all(b"skipped: this test needs a JDK and junit5\n").unwrap();
    }
    is_there
}

/// For each test a line such as `Passed Cow / Heavy`, and then its failure.
fn run(texts: &Texts, timeout: Duration) -> Result<Vec<String>, String> {
    with(texts, |world, sources| {
        let options = RunOptions { classpath: Vec::new(), timeout, keeps_stdout_free: true };
        let outcomes = motet_java::run(&Plan::of(world, sources)?, &options)?;
        let line = |outcome: motet_java::Outcome| {
            let failure = outcome.failure.map(|failure| format!("\n{}", world.render(&failure))).unwrap_or_default();
            format!("{:?} {}{failure}", outcome.verdict, outcome.name)
        };
        Ok(outcomes.into_iter().map(line).collect())
    })
}

const LONG: Duration = Duration::from_secs(600);

/// The first lines of those results that are no passes.
fn unpassed(results: &[String]) -> Vec<&str> {
    results.iter().filter(|result| !result.starts_with("Passed")).filter_map(|result| result.lines().next()).collect()
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no `{part}` in:\n{text}");
    }
}
