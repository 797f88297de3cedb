//! Searching, from the text of metamodels and programs to witnesses.

#[cfg(unix)]
mod black_boxes;
mod checking;
mod documents;
mod enumeration;
mod finding;
mod generators;
mod sampling;
mod shrinking;

use std::path::Path;
use std::sync::Arc;

use motet_base::World;
use motet_model::Store;
use motet_project::{Flags, Project};
use motet_search::Space;

const HEADER: &str = "@namespace(uri=\"m\", prefix=\"m\") package m;\n";

const FAMILIES: &str = "
    class Family { attr String[1] name; val Member#fatherOf father; val Member[*]#childOf children; }
    class Member { attr String name; attr int age; ref Family#father fatherOf; ref Family#children childOf; ref Member friend; }";

/// A project of these files, whose metamodel `M` is the Emfatic classes under the OCL constraints.
fn project(classes: &str, constraints: &str, files: &[(&str, &str)]) -> Project {
    let (metamodel, constraints) = (format!("{HEADER}{classes}"), format!("package m\n{constraints}\nendpackage"));
    let config = "[metamodels]\nM = { files = ['m.emf'], constraints = ['m.ocl'] }";
    let own = [("motet.toml", config), ("m.emf", &metamodel), ("m.ocl", &constraints)];
    let world = Arc::new(World::in_memory(own.into_iter().chain(files.iter().copied())));
    Project::open(world, Path::new("motet.toml"), Flags::default()).unwrap()
}

fn space(classes: &str, constraints: &str) -> Space {
    let project = project(classes, constraints, &[]);
    let domain = project.metamodel(&"M".into()).unwrap_or_else(|error| panic!("{}", project.world.render(&error)));
    domain.space(0, project.world.limits)
}

/// An input in the object notation, on one line.
fn text(space: &Space, input: &Store) -> String {
    motet_notation::print(input, space.inputs[0].resource).split_whitespace().collect::<Vec<_>>().join(" ")
}
