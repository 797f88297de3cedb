//! Test files, with those that they import and the fixtures of all of them.

use std::path::{Path, PathBuf};

use motet_base::{Diagnostic, Limit, Name, Result, Span, World, deeper, normalize};
use motet_notation::syntax::{Block, Word};
use motet_project::config::Config;
use rustc_hash::FxHashMap;

use crate::syntax::{File, Fixture, Layer};

#[derive(Default)]
pub(crate) struct Library {
    pub files: Vec<TestFile>,
    by_identity: FxHashMap<PathBuf, usize>,
}

pub(crate) struct TestFile {
    pub path: PathBuf,
    pub syntax: File,
    /// Indices into [`Library::files`].
    pub imports: Vec<usize>,
    /// Indices into the fixtures of `syntax`.
    by_name: FxHashMap<Name, usize>,
}

impl TestFile {
    /// Its imports are not loaded.
    pub fn new(path: PathBuf, syntax: File) -> Result<TestFile> {
        let mut by_name = FxHashMap::default();
        for (index, Fixture { name, .. }) in syntax.fixtures.iter().enumerate() {
            if by_name.insert(name.name, index).is_some() {
                return Err(Diagnostic::error(name.span, format!("two models are named `{}`", name.name)));
            }
        }
        Ok(TestFile { path, syntax, imports: Vec::new(), by_name })
    }

    fn fixture(&self, name: Name) -> Option<&Fixture> {
        self.by_name.get(&name).map(|&index| &self.syntax.fixtures[index])
    }
}

/// A test file among those that it can see.
#[derive(Clone, Copy)]
pub(crate) struct Home<'a> {
    pub world: &'a World,
    pub library: &'a Library,
    pub index: usize,
}

/// The blocks that some layers come to, and the fixtures that those came from.
#[derive(Default)]
pub(crate) struct Expansion<'a> {
    pub blocks: Vec<&'a Block>,
    pub fixtures: Vec<&'a Fixture>,
}

impl Library {
    /// Reads a file and all that it imports, each once, and gives its index.
    pub fn load(&mut self, world: &World, path: &Path, named_at: Span) -> Result<usize> {
        let identity = world.files.identity(path);
        if let Some(&index) = self.by_identity.get(&identity) {
            return Ok(index);
        }
        let syntax = crate::parse(&*world.read(path).map_err(|error| error.or_at(named_at))?, world.limits)?;
        let (index, imports) = (self.files.len(), syntax.imports.clone());
        self.by_identity.insert(identity, index);
        self.files.push(TestFile::new(path.to_owned(), syntax)?);
        for import in imports {
            let imported = deeper(|| self.load(world, &beside(path, &import.text), import.span))?;
            self.files[index].imports.push(imported);
        }
        Ok(index)
    }

    /// Some files, and then all that they import, directly or not.
    pub fn reached_from(&self, files: &[usize]) -> Vec<usize> {
        let (mut reached, mut next) = (files.to_vec(), 0);
        while let Some(&index) = reached.get(next) {
            next += 1;
            for import in &self.files[index].imports {
                reached.extend(Some(*import).filter(|import| !reached.contains(import)));
            }
        }
        reached
    }
}

/// Refuses a name that `motet.toml` has no program or chain for.
pub(crate) fn check_subject(config: &Config, word: Word) -> Result<()> {
    if config.has_subject(&word.name) {
        return Ok(());
    }
    Err(Diagnostic::error(word.span, format!("there is no program or chain `{}`", word.name))
        .suggesting(&word.name, config.subject_names()))
}

fn beside(file: &Path, name: &str) -> PathBuf {
    normalize(&file.parent().unwrap_or(Path::new("")).join(name))
}

impl<'a> Home<'a> {
    pub fn file(&self) -> &'a TestFile {
        &self.library.files[self.index]
    }

    /// What a path that the file gives means.
    pub fn path(&self, name: &str) -> PathBuf {
        beside(&self.file().path, name)
    }

    pub fn expand(&self, layers: &'a [Layer]) -> Result<Expansion<'a>> {
        let mut expansion = Expansion::default();
        self.expand_into(layers, &mut Vec::new(), &mut expansion)?;
        Ok(expansion)
    }

    fn expand_into(&self, layers: &'a [Layer], open: &mut Vec<Span>, expansion: &mut Expansion<'a>) -> Result<()> {
        for layer in layers {
            let word = match layer {
                Layer::Fixture(word) => *word,
                Layer::Block(block) => {
                    expansion.blocks.push(block);
                    continue;
                }
            };
            let (home, fixture) = self.fixture(word)?;
            if open.contains(&fixture.name.span) {
                return Err(Diagnostic::error(word.span, format!("the model `{}` is made of itself", word.name)));
            }
            if expansion.fixtures.len() as u64 >= self.world.limits.nesting {
                return Err(self.world.limits.refusal(Limit::Nesting, word.span));
            }
            expansion.fixtures.push(fixture);
            open.push(fixture.name.span);
            deeper(|| home.expand_into(&fixture.model, open, expansion))?;
            open.pop();
        }
        Ok(())
    }

    /// The file's own fixture of this name, or else the one among those that it imports, directly or not.
    fn fixture(&self, word: Word) -> Result<(Home<'a>, &'a Fixture)> {
        let reached = self.library.reached_from(&[self.index]);
        let homes = reached.iter().map(|&index| Home { index, ..*self });
        let mut named = homes.clone().filter_map(|home| Some((home, home.file().fixture(word.name)?)));
        let all = homes.flat_map(|home| &home.file().syntax.fixtures);
        match (named.next(), named.next()) {
            (Some((first, _)), Some((second, _))) if first.index != self.index => {
                let [first, second] = [first, second].map(|home| home.file().path.display());
                Err(Diagnostic::error(word.span, format!("both `{first}` and `{second}` have a model `{}`", word.name)))
            }
            (Some(found), _) => Ok(found),
            (None, _) => Err(Diagnostic::error(word.span, format!("there is no model named `{}`", word.name))
                .with_help("declare it with `model`, or `import` the file that does")
                .suggesting(&word.name, all.map(|fixture| fixture.name.name))),
        }
    }
}
