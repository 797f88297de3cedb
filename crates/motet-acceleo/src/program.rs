//! A module with all that it imports and extends.

use std::path::{Path, PathBuf};

use motet_base::{Diagnostic, Result, World};

use crate::syntax::Member;
use crate::{Outline, Reference, locate, parser, read};

/// The module that was asked for comes first.
pub struct Program {
    pub(crate) modules: Vec<Module>,
}

pub(crate) struct Module {
    pub path: PathBuf,
    pub metamodels: Vec<Reference>,
    /// Indices into the program's modules.
    pub extends: Vec<usize>,
    pub imports: Vec<usize>,
    pub members: Vec<Member>,
}

pub fn parse(world: &World, path: &Path) -> Result<Program> {
    let (mut paths, mut modules) = (vec![path.to_owned()], Vec::new());
    while let Some(path) = paths.get(modules.len()).cloned() {
        let source = read(world, &path)?;
        let (outline, members) = (Outline::of(&source)?, parser::members(&source, world.limits)?);
        let mut index_of = |name: &Reference| {
            let found = locate(world, &path, &name.text).ok_or_else(|| missing(name))?;
            let known = paths.iter().position(|known| world.files.identity(known) == world.files.identity(&found));
            Ok(known.unwrap_or_else(|| {
                paths.push(found);
                paths.len() - 1
            }))
        };
        let extends = outline.extends.iter().map(&mut index_of).collect::<Result<Vec<_>>>()?;
        let imports = outline.imports.iter().map(&mut index_of).collect::<Result<_>>()?;
        modules.push(Module { path, metamodels: outline.metamodels, extends, imports, members });
        let own = modules.len() - 1;
        if ancestors(&modules, own).contains(&own) {
            return Err(Diagnostic::error(outline.extends[0].span, "this module extends itself"));
        }
    }
    Ok(Program { modules })
}

fn missing(Reference { text, span }: &Reference) -> Diagnostic {
    let file = text.replace("::", "/");
    Diagnostic::error(*span, format!("there is no module `{text}`")).with_note(format!(
        "`{file}.mtl` was looked for in the folders around this module, and in the projects beside it"
    ))
}

/// The modules that one extends, directly or not, nearest first.
pub(crate) fn ancestors(modules: &[Module], module: usize) -> Vec<usize> {
    let (mut found, mut next, mut current) = (Vec::new(), 0, Some(module));
    while let Some(module) = current {
        for parent in modules.get(module).into_iter().flat_map(|module| &module.extends) {
            found.extend((!found.contains(parent)).then_some(*parent));
        }
        (current, next) = (found.get(next).copied(), next + 1);
    }
    found
}
