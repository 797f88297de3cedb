//! The object notation, read, checked, matched and printed.
//!
//! A [`Scanner`] parses blocks of [`syntax`]. A [`Draft`] joins them and derives [`Example`]s from their marks, still
//! with no metamodel. Resolving it in a [`Scope`] gives a [`Graph`], which becomes a [`Blueprint`] to build models
//! from, or a [`Pattern`] to look for. Nothing is executed here: OCL is run through [`Outside`].
//!
//! Internal to motet: only the `motet` crate is offered to other programs.

mod build;
mod draft;
mod graph;
mod outside;
mod parser;
mod pattern;
mod print;
mod resolve;
mod scanner;
mod scope;
mod sketch;
mod stereotypes;
mod strings;
pub mod syntax;

use std::path::Path;

pub use build::{Blueprint, Built, Marked};
pub use draft::{Draft, Example};
pub use graph::{Flaw, Graph};
use motet_base::Result;
use motet_model::{ResourceId, Store};
pub use outside::{Call, Outside};
pub use pattern::{Match, Miss, Pattern, outline};
pub use print::{class_name, print, print_naming};
pub use scanner::{Kind, Scanner};
pub use scope::Scope;
pub use sketch::sketch;
pub use strings::{enquote, quote, quote_name};

/// The extension of a file that holds just objects.
pub const EXTENSION: &str = "objects";

/// Loads a file of objects into a new resource.
pub fn read(path: &Path, scope: Scope, store: &mut Store, outside: &mut Outside) -> Result<(ResourceId, Built)> {
    let world = scope.world;
    let block = Scanner::new(&*world.read(path)?, world.limits).whole()?;
    let graph = Draft::new(&[&block])?.unmarked()?.resolve(scope)?.sound()?;
    let blueprint = Blueprint::new(graph, scope.definitions.unit())?;
    let resource = store.add_resource(&path.to_string_lossy(), Some(path.to_owned()));
    let built = blueprint.build(store, resource, outside).map_err(|fault| fault.diagnostic)?;
    Ok((resource, built))
}
