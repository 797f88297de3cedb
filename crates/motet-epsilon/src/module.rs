//! A file with all that it imports.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use motet_base::{Diagnostic, Name, Result, Source, Span, World, deeper, normalize};
use motet_ir::library::eol::types;
use motet_ir::{Function, ModelRole, Setting, Unit};
use rustc_hash::FxHashSet;

use crate::syntax::tree::File;
use crate::{Language, Options, lower, syntax};

/// A program, parsed with its imports. It needs no metamodel.
pub struct Module {
    pub(crate) language: Language,
    pub(crate) source: Arc<Source>,
    /// Each before those that it imports, which is the order in which operations are looked for.
    pub(crate) files: Vec<File>,
    /// Indices into `files`, each after those that it imports, which is the order in which rules are gathered.
    imports_first: Vec<usize>,
}

/// What a program's text tells about one of its models.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ModelUse {
    /// What stands before `!`. `None` gathers the types that are written without.
    pub name: Option<Name>,
    pub role: Option<ModelRole>,
    pub classes: Vec<Name>,
    /// The first use.
    pub span: Span,
}

/// Reads a program, whose extension tells its language.
pub fn parse(world: &World, path: &Path) -> Result<Module> {
    let language = Language::of(path).ok_or_else(|| {
        Diagnostic::plain(format!("`{}` is no Epsilon program", path.display()))
            .with_help("the extension must be .eol, .etl, .evl, .egl or .egx")
    })?;
    parse_source(world, world.read(path)?, language)
}

pub fn parse_source(world: &World, source: Arc<Source>, language: Language) -> Result<Module> {
    let file = syntax::parse(&source, language, world.limits)?;
    Module::new(world, source, language, file, &[])
}

/// What a piece of code in another kind of file is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    Expression,
    /// A whole EOL program.
    Statements,
    /// EGL.
    Template,
}

/// Lowers embedded code, as if it imported `libraries`. The unit's `main` takes the values of `variables`, and gives the
/// code's value or text.
pub fn snippet(
    world: &World,
    setting: &Setting,
    source: &Arc<Source>,
    form: Form,
    variables: &[Name],
    libraries: &[PathBuf],
) -> Result<Unit> {
    let language = if form == Form::Template { Language::Egl } else { Language::Eol };
    let file = match form {
        Form::Expression => syntax::parse_expression(source, world.limits)?,
        _ => syntax::parse(source, language, world.limits)?,
    };
    Ok(lower::snippet(&Module::new(world, source.clone(), language, file, libraries)?, setting, variables))
}

impl Module {
    fn new(
        world: &World,
        source: Arc<Source>,
        language: Language,
        file: File,
        libraries: &[PathBuf],
    ) -> Result<Module> {
        let mut module = Module { language, source: source.clone(), files: Vec::new(), imports_first: Vec::new() };
        module.add(
            world,
            &source.path,
            file,
            libraries,
            &mut [world.files.identity(&source.path)].into_iter().collect(),
        )?;
        Ok(module)
    }

    /// Adds a file, and what it imports that is not among `seen`.
    fn add(
        &mut self,
        world: &World,
        path: &Path,
        file: File,
        libraries: &[PathBuf],
        seen: &mut FxHashSet<PathBuf>,
    ) -> Result<()> {
        let (index, folder) = (self.files.len(), path.parent().unwrap_or(Path::new("")));
        let written = file.imports.iter().map(|(written, span)| (locate(world, written, folder), *span));
        let imports: Vec<_> = written.chain(libraries.iter().map(|library| (library.clone(), Span::NONE))).collect();
        self.files.push(file);
        for (path, span) in imports {
            if seen.insert(world.files.identity(&path)) {
                let source = world.read(&path).map_err(|error| error.or_at(span))?;
                let file = syntax::parse(&source, Language::of(&path).unwrap_or(self.language), world.limits)?;
                deeper(|| self.add(world, &path, file, &[], seen))?;
            }
        }
        self.imports_first.push(index);
        Ok(())
    }

    pub fn language(&self) -> Language {
        self.language
    }

    /// The models that the text names, in order of first use.
    pub fn models(&self) -> Vec<ModelUse> {
        let mut uses: Vec<ModelUse> = Vec::new();
        let is_built_in = |name: Name| name == "Template" || types::built_in(&name).is_some();
        let mentions = self.files.iter().flat_map(|file| &file.mentions);
        for (path, role) in mentions.filter(|(path, _)| !(path.is_plain() && is_built_in(path.name))) {
            let name = path.model.map(|model| self.unaliased(model));
            let index = uses.iter().position(|known| known.name == name).unwrap_or_else(|| {
                uses.push(ModelUse { name, role: None, classes: Vec::new(), span: path.span });
                uses.len() - 1
            });
            let known = &mut uses[index];
            known.role = match (known.role, *role) {
                (Some(one), Some(other)) if one != other => Some(ModelRole::InPlace),
                (earlier, role) => earlier.or(role),
            };
            if !known.classes.contains(&path.name) {
                known.classes.push(path.name);
            }
        }
        uses
    }

    /// Running the unit's `main` does it all, and prints a template's text. EVL's unit has constraints instead.
    pub fn lower(&self, world: &World, setting: &Setting, options: &Options) -> Result<Unit> {
        lower::program(world, self, setting, options)
    }

    /// For a program in another language to call: a unit that starts with `functions` and goes on with the module's
    /// operations. Its statements are left out.
    pub fn lower_operations(&self, setting: &Setting, functions: Vec<Arc<Function>>) -> Unit {
        lower::operations(self, setting, functions)
    }

    /// The model that a `model … alias …` declaration gives this name to, or the name itself.
    pub(crate) fn unaliased(&self, name: Name) -> Name {
        let mut aliases = self.files.iter().flat_map(|file| &file.aliases);
        aliases.find(|(alias, _)| *alias == name).map_or(name, |(_, model)| *model)
    }

    /// Things of all files, the imported ones first.
    pub(crate) fn gather<'a, T: 'a>(&'a self, of: impl Fn(&'a File) -> &'a [T]) -> impl Iterator<Item = &'a T> {
        self.imports_first.iter().flat_map(move |&index| of(&self.files[index]))
    }

    /// As [`Module::gather`], where each thing removes any earlier one of its name.
    pub(crate) fn gather_named<T>(&self, of: fn(&File) -> &[T], name: fn(&T) -> Name) -> Vec<&T> {
        let (mut all, mut seen): (Vec<_>, FxHashSet<_>) = (self.gather(of).collect(), FxHashSet::default());
        all.reverse();
        all.retain(|thing| seen.insert(name(thing)));
        all.reverse();
        all
    }
}

/// The file that an import in the folder `from` means. An Eclipse project is looked for in the folders above.
fn locate(world: &World, written: &str, from: &Path) -> PathBuf {
    let in_workspace = written.strip_prefix("platform:/resource/").or(written.strip_prefix("platform:/plugin/"));
    let found = in_workspace.and_then(|path| {
        let in_project = path.split_once('/').map_or(path, |(_, rest)| rest);
        let from = world.files.identity(from);
        let mut places =
            [path, in_project].into_iter().flat_map(|path| from.ancestors().map(move |above| above.join(path)));
        places.find(|place| world.files.is_file(place))
    });
    found.unwrap_or_else(|| normalize(&from.join(written)))
}
