//! A module with all that it extends and imports.

use std::path::{Path, PathBuf};

use motet_acceleo::Options;
use motet_base::{Diagnostic, Name, Result, Span, World, normalize};
use motet_ir::{Setting, Unit};

use crate::lower::Lowerer;
use crate::parser::parse_module;
use crate::syntax::{self, Reference};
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
    let mut program = Program::default();
    program.load(world, path, Span::NONE)?;
    let mut next = MAIN;
    while next < program.modules.len() {
        program.link(world, next)?;
        next += 1;
    }
    Ok(program)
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

    fn load(&mut self, world: &World, path: &Path, named_at: Span) -> Result<ModuleId> {
        if let Some(known) = self.modules.iter().position(|module| normalize(&module.path) == normalize(path)) {
            return Ok(known);
        }
        let source = motet_acceleo::read(world, path).map_err(|refusal| refusal.or_at(named_at))?;
        let syntax = parse_module(&source, world.limits)?;
        self.modules.push(Module { path: path.into(), syntax, base: None, imports: vec![], classes: vec![] });
        Ok(self.modules.len() - 1)
    }

    fn link(&mut self, world: &World, id: ModuleId) -> Result<()> {
        let Module { path, syntax, .. } = &self.modules[id];
        let locate = |reference: &Reference| (reference.clone(), motet_acceleo::locate(world, path, &reference.name));
        let (base, imports) = (syntax.extends.as_ref().map(locate), Vec::from_iter(syntax.imports.iter().map(locate)));
        if let Some((Reference { name, span }, path)) = base {
            let path = path.ok_or_else(|| Diagnostic::error(span, format!("there is no module `{name}`")))?;
            let base = self.load(world, &path, span)?;
            if self.lineage(base).any(|ancestor| ancestor == id) {
                return Err(Diagnostic::error(span, format!("`{name}` extends this module in its turn")));
            }
            self.modules[id].base = Some(base);
        }
        for (Reference { name, span }, path) in imports {
            match path.map(|path| self.load(world, &path, span)).transpose()? {
                Some(import) => self.modules[id].imports.push(import),
                None if is_named_as_class(&name) => {
                    let methods = methods_of(world, &self.modules[id].path, &name).unwrap_or_default();
                    self.modules[id].classes.push(Class { name: name.replace("::", "."), methods });
                }
                // Eclipse passes over it too, and only warns at the calls that find nothing.
                None => {}
            }
        }
        Ok(())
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
