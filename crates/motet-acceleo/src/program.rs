//! A module with all that it imports and extends.

use std::path::{Path, PathBuf};

use motet_base::{Diagnostic, Result, World};

use crate::syntax::Member;
use crate::{ModuleFiles, Outline, Reference, parser, read};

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
    let (mut files, mut modules) = (ModuleFiles::new(world, path), Vec::new());
    while let Some(path) = files.paths.get(modules.len()).cloned() {
        let source = read(world, &path)?;
        let (outline, members) = (Outline::of(&source)?, parser::members(&source, world.limits)?);
        let mut index_of = |name: &Reference| files.index_of(world, &path, name);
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
