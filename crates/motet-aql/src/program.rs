//! A module with all that it extends and imports.

use std::path::{Path, PathBuf};

use motet_acceleo::{ModuleFiles, Options, Reference};
use motet_base::{Diagnostic, Name, Result, World};
use motet_ir::{Setting, Unit};

use crate::lower::Lowerer;
use crate::parser::parse_module;
use crate::syntax;
use crate::types::Types;

/// An index into [`Program::modules`].
pub type ModuleId = usize;

pub const MAIN: ModuleId = 0;

#[derive(Default)]
pub struct Program {
    pub(crate) modules: Vec<Module>,
}

pub(crate) struct Module {
    pub path: PathBuf,
    pub syntax: syntax::Module,
    pub base: Option<ModuleId>,
    pub imports: Vec<ModuleId>,
    /// The Java classes that it imports.
    pub classes: Vec<Class>,
}

pub(crate) struct Class {
    /// As Java writes it.
    pub name: String,
    /// The names of its public methods, if its source is near the module.
    pub methods: Vec<String>,
}

pub fn parse(world: &World, path: &Path) -> Result<Program> {
    let (mut files, mut modules) = (ModuleFiles::new(world, path), Vec::<Module>::new());
    while let Some(path) = files.paths.get(modules.len()).cloned() {
        let syntax = parse_module(&*motet_acceleo::read(world, &path)?, world.limits)?;
        let base = syntax.extends.as_ref().map(|name| files.index_of(world, &path, name)).transpose()?;
        // A circle closes with the last of its modules to be read.
        let mut bases = std::iter::successors(base, |&module| modules.get(module)?.base);
        if let Some(Reference { text, span }) = &syntax.extends
            && bases.any(|module| module == modules.len())
        {
            return Err(Diagnostic::error(*span, format!("`{text}` extends this module in its turn")));
        }
        let (mut imports, mut classes) = (Vec::new(), Vec::new());
        for name in &syntax.imports {
            match files.index_of(world, &path, name) {
                Ok(import) => imports.push(import),
                Err(_) if is_named_as_class(&name.text) => {
                    let methods = methods_of(world, &path, &name.text).unwrap_or_default();
                    classes.push(Class { name: name.text.replace("::", "."), methods });
                }
                // Eclipse passes over it too, and only warns at the calls that find nothing.
                Err(_) => {}
            }
        }
        modules.push(Module { path, syntax, base, imports, classes });
    }
    Ok(Program { modules })
}

impl Program {
    /// The unit's `main` runs the main templates, or the one that is named, on the first model.
    pub fn lower(&self, setting: &Setting, options: &Options) -> Result<Unit> {
        let packages = setting.metamodels.iter().flat_map(|metamodel| metamodel.all_packages());
        Lowerer::new(self, Types::new(&setting.schema, packages), options).generator()
    }

    /// A module, and then those that it extends, nearest first.
    pub(crate) fn lineage(&self, module: ModuleId) -> impl Iterator<Item = ModuleId> {
        std::iter::successors(Some(module), |&module| self.modules[module].base)
    }

    pub(crate) fn services(&self) -> impl Iterator<Item = &syntax::Service> {
        self.modules.iter().flat_map(|module| &module.syntax.services)
    }

    pub(crate) fn declares(&self, name: Name, arity: usize) -> bool {
        self.services().any(|service| service.name == name && service.parameters.len() == arity)
    }
}

fn is_named_as_class(qualified: &str) -> bool {
    qualified.rsplit("::").next().is_some_and(|last| last.starts_with(char::is_uppercase))
}

fn methods_of(world: &World, module: &Path, class: &str) -> Option<Vec<String>> {
    let (module, file) = (world.files.identity(module), class.replace("::", "/") + ".java");
    let folders = module.ancestors().flat_map(|folder| ["", "src", "src/main/java"].map(|inner| folder.join(inner)));
    let source = folders.into_iter().find_map(|folder| world.files.read(&folder.join(&file)).ok())?;
    let name = |declaration: &str| {
        let (head, _) = declaration.split_once('(').filter(|(head, _)| !head.contains(['{', ';', '=']))?;
        head.split_whitespace().next_back().map(String::from)
    };
    Some(String::from_utf8_lossy(&source).split("public ").filter_map(name).collect())
}
