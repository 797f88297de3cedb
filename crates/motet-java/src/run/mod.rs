//! Compiling and running the woven program, in one JVM.

mod events;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;
use std::{env, fs, io};

use indexmap::IndexSet;
use motet_base::{Diagnostic, FileId, Result, Span};

use crate::plan::Plan;
use crate::weave::{SUPPORT, Unit, units};

/// Where Debian and its derivatives put JUnit 5. This jar names all the others.
const SYSTEM_JUNIT: &str = "/usr/share/java/junit-platform-console-standalone.jar";
const NEEDS: &str = "`--run` needs a JDK, version 17 or later, in `JAVA_HOME` or on the `PATH`, and JUnit 5: \
                     `apt-get install default-jdk-headless junit5`, or give `--classpath` JUnit's console-standalone jar";

pub struct RunOptions {
    /// Jars and folders of classes, with JUnit among them unless the system has it.
    pub classpath: Vec<PathBuf>,
    /// For one test, in whole seconds.
    pub timeout: Duration,
    /// Sends what the program prints to standard error too.
    pub keeps_stdout_free: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Passed,
    Failed,
    Skipped,
}

/// What became of one case, or of a JUnit test that the sources have.
#[derive(Debug)]
pub struct Outcome {
    pub name: String,
    /// The file of the class that was tested.
    pub file: FileId,
    /// Where the test is written.
    pub span: Span,
    pub verdict: Verdict,
    /// Where an inherited test is from, or why the test was skipped.
    pub remark: Option<String>,
    pub failure: Option<Diagnostic>,
    pub duration: Duration,
}

/// Runs the plan's cases in order, and then the sources' own JUnit tests. The errors are the compiler's.
pub fn run(plan: &Plan, options: &RunOptions) -> Result<Vec<Outcome>, Vec<Diagnostic>> {
    let mut units = units(plan).map_err(|error| vec![error])?;
    // Everything is compiled and run on the classpath, where reflection may open any class.
    units.retain(|unit| !unit.file.relative.ends_with("module-info.java"));
    let cannot =
        |why: &dyn std::fmt::Display| vec![Diagnostic::plain(format!("cannot run the tests: {why}")).with_help(NEEDS)];
    let mut classpath = options.classpath.clone();
    classpath.extend(Path::new(SYSTEM_JUNIT).is_file().then(|| SYSTEM_JUNIT.into()));
    if classpath.is_empty() {
        return Err(cannot(&"JUnit was not found"));
    }
    let scratch = tempfile::Builder::new().prefix("motet-").tempdir().map_err(|error| cannot(&error))?;
    stage(plan, &units, scratch.path()).map_err(|error| cannot(&error))?;
    let status =
        launch(plan, &classpath, options, scratch.path()).map_err(|error| cannot(&format!("`java`: {error}")))?;
    let events = fs::read(scratch.path().join("events")).map_err(|_| cannot(&"Java could not start JUnit"))?;
    events::read(plan, &units, &String::from_utf8_lossy(&events), status)
}

/// Writes what `Runner.java` reads. All of it is UTF-8, whatever the sources are.
fn stage(plan: &Plan, units: &[Unit], scratch: &Path) -> io::Result<()> {
    let texts = units.iter().map(|unit| (unit.path(&unit.file.relative), unit.text.as_str()));
    let mut listing = String::new();
    for (number, (path, text)) in texts.chain([(SUPPORT.0.into(), SUPPORT.1)]).enumerate() {
        // Each has a folder of its own, since several roots may have files of one path.
        let folder = scratch.join(number.to_string());
        let path = folder.join(path.file_name().unwrap_or_default());
        fs::create_dir(folder)?;
        fs::write(&path, text)?;
        listing += &format!("{}\n", path.display());
    }
    let drivers = plan.cases.iter().filter(|case| case.runs).map(|case| case.driver.0.clone());
    let selected: IndexSet<_> = drivers.chain(plan.classes.all.iter().map(|class| class.binary_name())).collect();
    fs::write(scratch.join("selected"), selected.into_iter().map(|name| name + "\n").collect::<String>())?;
    fs::write(scratch.join("sources"), listing)?;
    fs::write(scratch.join("Runner.java"), include_str!("Runner.java"))?;
    fs::create_dir(scratch.join("classes"))
}

fn launch(plan: &Plan, libraries: &[PathBuf], options: &RunOptions, scratch: &Path) -> io::Result<ExitStatus> {
    let joined = |paths: Vec<PathBuf>| env::join_paths(paths).map_err(io::Error::other);
    let whole = [scratch.join("classes")].into_iter().chain(libraries.iter().cloned()).chain(resource_folders(plan));
    let home = env::var_os("JAVA_HOME").filter(|home| !home.is_empty());
    let mut command =
        Command::new(home.map_or(OsString::from("java"), |home| Path::new(&home).join("bin/java").into()));
    command.args(["-ea", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Dfile.encoding=UTF-8", "-cp"]);
    command.arg(joined(whole.collect())?).arg(scratch.join("Runner.java")).arg(scratch);
    command.arg(joined(libraries.into())?).arg(options.timeout.as_secs().min(u32::MAX.into()).to_string());
    if options.keeps_stdout_free {
        command.stdout(io::stderr());
    }
    command.stdin(Stdio::null()).status()
}

/// The folders in which the program finds its resources: those that were given, and those of Maven's layout.
fn resource_folders(plan: &Plan) -> IndexSet<PathBuf> {
    let is_resources = |folder: &&Path| folder.ends_with("main/resources") || folder.ends_with("test/resources");
    let of_projects = plan.sources.others.iter().filter_map(|other| other.path.ancestors().find(is_resources));
    of_projects
        .chain(plan.sources.roots.iter().map(PathBuf::as_path).filter(|root| root.is_dir()))
        .map(PathBuf::from)
        .collect()
}
