//! What is done with an input. It all happens in memory.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use motet_base::{Diagnostic, Files, Limits, Result, World};
use motet_ir::library::java::regex;
use motet_project::{Flags, Opened, Project, Run, Subject};
use motet_suite::Suite;

use crate::seeds::{Case, has_extension};

/// It gives the diagnostics that do not refuse the input.
pub type Job = fn(&Arc<World>, &Case) -> Result<Vec<Diagnostic>>;

pub fn accepts(job: Job, case: &Case) -> bool {
    let mut files = case.folder.files.clone();
    files.insert(&case.path, &*case.text);
    let limits = Limits {
        call_depth: 100,
        steps: 20_000,
        steps_per_object: 0,
        value_size: 20_000,
        collection_size: 20_000,
        objects: 20_000,
        entity_expansion: 20_000,
        ..Limits::default()
    };
    let world = Arc::new(World::new(files, limits));
    let outcome = job(&world, case);
    for diagnostic in outcome.as_deref().unwrap_or_else(std::slice::from_ref) {
        assert!(world.render(diagnostic).len() < 100_000);
    }
    outcome.is_ok()
}

fn open(world: &Arc<World>, flags: Flags) -> Result<Project> {
    Project::open(world.clone(), Path::new(""), flags)
}

fn files_with<'c>(case: &'c Case, extensions: &'c [&str]) -> impl Iterator<Item = &'c PathBuf> {
    case.folder.paths.iter().filter(move |path| has_extension(path, extensions))
}

/// Outside commands are never started.
fn is_self_contained(case: &Case) -> bool {
    let config = case.folder.files.read(Path::new("motet.toml")).unwrap_or_default();
    ["command", "classpath", "tools"].iter().all(|word| !String::from_utf8_lossy(&config).contains(word))
}

fn needs_a_command() -> Diagnostic {
    Diagnostic::plain("the project has an outside command")
}

/// Validates models, and writes them in each notation.
fn validate(project: &Project, paths: &[PathBuf]) -> Result<Vec<Diagnostic>> {
    let Opened { mut store, resources, domain, mut warnings } = project.open_models(paths)?;
    for resource in resources {
        match domain.validate(&mut store, resource, 0) {
            Ok(violations) => warnings.extend(violations.iter().map(|violation| violation.diagnostic(&project.world))),
            Err(fault) => warnings.push(fault.diagnostic),
        }
        warnings.extend(motet_formats::write_xmi(&store, resource, &mut Vec::new()).err());
        warnings.extend(motet_formats::emfatic::write(&store, resource).err());
        motet_notation::print(&store, resource);
    }
    Ok(warnings)
}

/// Without a `motet.toml`, the metamodels of the folder.
fn metamodels(case: &Case) -> Vec<(Option<String>, PathBuf)> {
    let is_configured = files_with(case, &["toml"]).next().is_some();
    files_with(case, &["ecore", "emf"]).filter(|_| !is_configured).map(|path| (None, path.clone())).collect()
}

pub fn model(world: &Arc<World>, case: &Case) -> Result<Vec<Diagnostic>> {
    validate(
        &open(world, Flags { metamodels: metamodels(case), ..Flags::default() })?,
        std::slice::from_ref(&case.path),
    )
}

/// As a model of Ecore, and then as a metamodel.
pub fn metamodel(world: &Arc<World>, case: &Case) -> Result<Vec<Diagnostic>> {
    let mut said = validate(&open(world, Flags::default())?, std::slice::from_ref(&case.path))?;
    let flags = Flags { metamodels: vec![(None, case.path.clone())], ..Flags::default() };
    said.extend(validate(&open(world, flags)?, &sample(case)).unwrap_or_else(|error| vec![error]));
    Ok(said)
}

fn sample(case: &Case) -> Vec<PathBuf> {
    files_with(case, &["xmi"]).last().cloned().into_iter().collect()
}

pub fn constraints(world: &Arc<World>, case: &Case) -> Result<Vec<Diagnostic>> {
    validate(&open(world, Flags { metamodels: metamodels(case), constraints: vec![case.path.clone()] })?, &sample(case))
}

/// Lowers a program, and runs it on the first model that each of its inputs can be.
pub fn program(world: &Arc<World>, case: &Case) -> Result<Vec<Diagnostic>> {
    let (project, mut said) = (open(world, Flags::default())?, Vec::new());
    let subject = Subject::of_program(&project, &project.program(&case.path)?)?;
    is_self_contained(case).then_some(()).ok_or_else(needs_a_command)?;
    let (mut store, mut models) = subject.prepare(&project, &mut said)?;
    for input in subject.inputs() {
        let load = |path: &PathBuf| subject.load(&project, &mut store, input, path, &mut said).ok();
        models[input.0].resource =
            files_with(case, &["xmi", "objects"]).find_map(load).unwrap_or(models[input.0].resource);
    }
    let mut run = Run::default();
    said.extend(subject.run(&mut store, &mut models, &mut run, None).err().map(|fault| fault.diagnostic));
    Ok([said, run.warnings].concat())
}

/// Runs one of a file's tests, with hardly any search.
pub fn tests(world: &Arc<World>, case: &Case) -> Result<Vec<Diagnostic>> {
    is_self_contained(case).then_some(()).ok_or_else(needs_a_command)?;
    let project = open(world, Flags::default())?;
    let suite = Suite::load(&project, std::slice::from_ref(&case.path)).map_err(first)?;
    let names = suite.names();
    let filter = names.get(case.text.len() % names.len().max(1)).map_or("", String::as_str);
    // A test's own scope wins, and may ask for any amount of work.
    let deadline = Some(Instant::now() + Duration::from_millis(200));
    let search = motet_search::Options { scope: 1, patience: 5, runs: 20, deadline, ..Default::default() };
    let results = suite.run(&motet_suite::Options { filter, search, ..Default::default() });
    Ok(results.into_iter().flat_map(|result| result.diagnostics).collect())
}

fn first(mut errors: Vec<Diagnostic>) -> Diagnostic {
    errors.swap_remove(0)
}

/// Wires every program and chain, and runs none.
pub fn project(world: &Arc<World>, _: &Case) -> Result<Vec<Diagnostic>> {
    let project = open(world, Flags::default())?;
    project.test_files(Path::new(""))?;
    Ok(project.config.subject_names().filter_map(|name| project.subject(&name.into()).err()).collect())
}

/// Runs the module that lies beside a property file.
pub fn properties(world: &Arc<World>, case: &Case) -> Result<Vec<Diagnostic>> {
    program(world, &Case { path: case.path.with_extension("mtl"), ..case.clone() })
}

/// Wires a project by a launch configuration or an Ant script.
pub fn launch(world: &Arc<World>, _: &Case) -> Result<Vec<Diagnostic>> {
    let proposal = motet_project::init::propose(world, Path::new("p"))?;
    let is_used = proposal.config.is_some_and(|(_, text)| text.contains("# From"));
    if is_used { Ok(proposal.gaps) } else { Err(Diagnostic::plain("it launches nothing")) }
}

pub fn regex(world: &Arc<World>, case: &Case) -> Result<Vec<Diagnostic>> {
    let pattern = &world.read(&case.path)?.text;
    regex::finds(pattern, "aab é1\n_𝄞").map(|_| Vec::new()).map_err(|fault| fault.diagnostic)
}

pub fn java(world: &Arc<World>, case: &Case) -> Result<Vec<Diagnostic>> {
    let sources = motet_java::Sources::read(world, &[case.path.parent().unwrap().into()]).map_err(first)?;
    let (stripped, converted) = (motet_java::strip(world, &sources), motet_java::from_junit(world, &sources));
    motet_java::weave(world, &motet_java::Plan::of(world, &sources).map_err(first)?)?;
    Ok(stripped.err().into_iter().chain(converted.err()).collect())
}

/// Generated text, in each format that a test can ask for.
pub fn text(world: &Arc<World>, case: &Case) -> Result<Vec<Diagnostic>> {
    let text = &world.read(&case.path)?.text;
    motet_text::junit::cases(text, world.limits);
    let fitting = motet_text::Format::ALL.iter().filter(|format| format.check(text, world.limits).is_ok());
    if fitting.count() > 0 { Ok(Vec::new()) } else { Err(Diagnostic::plain("it is in no format")) }
}
