//! Acceleo 3, from a project's files to the bytes that it generates.

mod files;
mod language;
mod wiring;

use std::collections::BTreeMap;
use std::path::Path;

use motet_base::{Diagnostic, Result};
use motet_ir::ModelId;
use motet_project::{Flags, Project, Run, Subject};

const ZOO: &str = r#"@namespace(uri="urn:zoo", prefix="zoo") package zoo;
    abstract class Named { attr String name; }
    class Zoo extends Named { attr String motto; attr String notes; val Pen[*] pens; }
    class Pen extends Named { attr double area; val Animal[*] animals; ref Animal boss; }
    abstract class Animal extends Named { attr int age; }
    class Mammal extends Animal {}
    class Bird extends Animal {}"#;

const MODEL: &str = r#"<zoo:Zoo xmlns:zoo="urn:zoo" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
      name="city" notes="a&#10; b">
    <pens name="plain" area="0.1"><animals xsi:type="zoo:Mammal" name="lion" age="7"/></pens>
    <pens name="sky" area="0.2" boss="//@pens.1/@animals.0"><animals xsi:type="zoo:Bird" name="emu" age="3"/></pens>
  </zoo:Zoo>"#;

type Files<'a> = &'a [(&'a str, &'a dyn AsRef<[u8]>)];

struct Generated {
    files: BTreeMap<String, Vec<u8>>,
    warnings: Vec<String>,
}

/// Runs a program or a chain on the zoo, over what the folder `out` holds.
fn run(subject: &str, files: Files) -> Result<Generated> {
    let world = crate::world(&[&[("zoo.emf", &ZOO as _), ("city.xmi", &MODEL as _)], files].concat());
    let project = Project::open(world, Path::new(subject), Flags::default())?;
    let subject = match project.config.chain(subject) {
        Some(chain) => project.subject(&chain.name)?,
        None => Subject::of_program(&project, &project.program(subject.as_ref())?)?,
    };
    let (mut store, mut models) = subject.prepare(&project, &mut Vec::new())?;
    models[0].resource = subject.load(&project, &mut store, ModelId(0), "city.xmi".as_ref(), &mut Vec::new())?;
    let mut run = Run { folder: Some("out".as_ref()), ..Run::default() };
    subject.run(&mut store, &mut models, &mut run, None).map_err(|fault| fault.diagnostic)?;
    Ok(Generated {
        files: run.files.keys().map(|name| (name.clone(), run.bytes_of(name).unwrap().into())).collect(),
        warnings: run.warnings.iter().map(|warning| warning.message.clone()).collect(),
    })
}

/// A module whose main template writes `body` to `a.txt`. Its `z` is the zoo.
fn module(body: &str, others: &str) -> String {
    format!(
        "[module main('urn:zoo')/]\n[template public main(z : Zoo)]\n[comment @main/]\n[file ('a.txt', false)]\n\
         {body}[/file]\n[/template]\n{others}"
    )
}

/// The text of `a.txt`, or the error.
fn text_of(subject: &str, files: Files) -> String {
    let describe = |error: Diagnostic| format!("error: {}", error.message);
    run(subject, files).map_or_else(describe, |run| String::from_utf8_lossy(&run.files["a.txt"]).into())
}

#[track_caller]
fn check(body: &str, others: &str, expected: &str) {
    assert_eq!(text_of("main.mtl", &[("main.mtl", &module(body, others))]), expected, "{body}");
}
