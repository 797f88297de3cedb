//! Reading Flexmi models, in XML and in YAML.
//!
//! Both flavours become one tree of elements. That is walked, with its templates and includes, to make the objects.
//! References are set once all imported files are read, and the embedded EOL runs last.
//!
//! Internal to motet: only the `motet` crate is offered to other programs.

mod allocation;
mod attributes;
mod building;
mod computation;
mod names;
mod objects;
mod references;
mod script;
mod session;
mod template;
mod tree;
mod xml;
mod yaml;

use std::path::Path;

use motet_base::{Diagnostic, Result, Span, World};
use motet_formats::Loader;
use motet_model::{ResourceId, Store};

use session::Session;

/// Loads a model into a new resource, with the files it imports in further ones. Gives the warnings too: like Flexmi
/// itself, this goes on after most mistakes.
///
/// Its classes are those of the namespaces that it names and those that the loader prefers. If the loader prefers none,
/// those of all metamodel files in the store's schema count.
pub fn read(loader: &Loader, store: &mut Store, path: &Path) -> Result<(ResourceId, Vec<Diagnostic>)> {
    let mut session = Session::new(*loader, store);
    let resource = session.load(&tree::Document::read(loader.world, path)?)?;
    session.link()?;
    session.compute()?;
    Ok((resource, session.warnings))
}

/// The namespaces that a file names in `nsuri` instructions, without loading it.
pub fn namespaces(world: &World, path: &Path) -> Result<Vec<(String, Span)>> {
    let document = tree::Document::read(world, path)?;
    let instructions = document.instructions().filter(|instruction| instruction.target == "nsuri");
    Ok(instructions.map(|instruction| (instruction.data.to_string(), instruction.span)).collect())
}

/// Whether a file's name says that it is Flexmi.
fn is_flexmi(path: &Path) -> bool {
    path.extension().is_some_and(|extension| ["flexmi", "yaml", "yml"].iter().any(|known| extension == *known))
}
