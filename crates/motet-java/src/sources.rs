//! The files that were given, read and parsed.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use motet_base::{Diagnostic, Result, Source, Span, World};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::encoding::Encoding;
use crate::lexer::{self, Token};
use crate::output::{FOLDER_MARK, Output};
use crate::parser::parse;
use crate::syntax::Outline;

const BUILD_FILES: [&str; 3] = ["pom.xml", "build.gradle", "build.gradle.kts"];
/// What Maven and Gradle write beside a build file.
const BUILD_FOLDERS: [&str; 3] = ["target", "build", ".gradle"];
const VERSION_FOLDERS: [&str; 3] = [".git", ".hg", ".svn"];

pub struct Sources {
    /// The files and folders as they were given.
    pub(crate) roots: Vec<PathBuf>,
    /// In the order of the roots, and then of their paths.
    pub(crate) files: Vec<File>,
    /// The files that are not Java.
    pub(crate) others: Vec<Entry>,
}

pub(crate) struct Entry {
    pub path: PathBuf,
    /// From its root.
    pub relative: PathBuf,
}

pub(crate) struct File {
    pub relative: PathBuf,
    pub source: Arc<Source>,
    pub encoding: Encoding,
    pub outline: Outline,
}

impl File {
    pub fn text(&self, span: Span) -> &str {
        self.source.slice(span)
    }

    pub fn tokens(&self, span: Span) -> Vec<Token> {
        lexer::tokens(&self.source, span)
    }

    /// The texts of the tokens in a span.
    pub fn words(&self, span: Span) -> Vec<&str> {
        self.tokens(span).iter().map(|token| self.text(token.span)).collect()
    }

    /// A new text for this file, in its encoding.
    pub fn output(&self, text: &str) -> Output {
        Output { path: self.relative.clone(), bytes: self.encoding.encode(text) }
    }
}

impl Sources {
    /// Reads files, and all that is in folders. There is an error for each file that does not parse.
    pub fn read(world: &World, roots: &[PathBuf]) -> Result<Sources, Vec<Diagnostic>> {
        let mut walk = Walk { world, entries: Vec::new(), open: FxHashSet::default() };
        roots.iter().try_for_each(|root| walk.root(root)).map_err(|error| vec![error])?;
        let is_java = |entry: &Entry| entry.path.extension().is_some_and(|extension| extension == "java");
        let (java, others): (Vec<_>, _) = walk.entries.into_iter().partition(is_java);
        let texts: Vec<_> = java.par_iter().map(|entry| world.read_bytes(&entry.path).map(Encoding::decode)).collect();
        // One thread numbers the files, since the order of spans decides that of moved helpers.
        let add = |(Entry { path, relative }, text): (Entry, Result<(Encoding, String)>)| {
            text.map(|(encoding, text)| (relative, encoding, world.add(path, text)))
        };
        let added: Vec<_> = java.into_iter().zip(texts).map(add).collect();
        let read = |added: Result<(PathBuf, Encoding, Arc<Source>)>| {
            let (relative, encoding, source) = added?;
            Ok(File { relative, encoding, outline: parse(&source, world.limits)?, source })
        };
        let (mut files, mut errors) = (Vec::new(), Vec::new());
        for file in added.into_par_iter().map(read).collect::<Vec<Result<File>>>() {
            file.map_or_else(|error| errors.push(error), |file| files.push(file));
        }
        if files.is_empty() && errors.is_empty() {
            let roots: Vec<_> = roots.iter().map(|root| format!("`{}`", root.display())).collect();
            errors.push(Diagnostic::plain(format!("there is no `.java` file in {}", roots.join(", "))));
        }
        if errors.is_empty() { Ok(Sources { roots: roots.into(), files, others }) } else { Err(errors) }
    }

    pub fn java_files(&self) -> usize {
        self.files.len()
    }

    /// About comments that are nearly tests.
    pub fn warnings(&self) -> impl Iterator<Item = &Diagnostic> {
        self.files.iter().flat_map(|file| &file.outline.warnings)
    }

    /// For a file in `src/main/java` or `src/test/java` beside a build file: the folder of that project's test sources,
    /// and the file's path from its own such folder.
    pub(crate) fn place_in_project<'a>(&self, file: &'a File) -> Option<(PathBuf, &'a Path)> {
        let is_root = |folder: &&Path| folder.ends_with("src/main/java") || folder.ends_with("src/test/java");
        let root = file.relative.ancestors().find(is_root)?;
        let project = root.ancestors().nth(3)?;
        let is_build_file = |other: &Entry| BUILD_FILES.iter().any(|name| other.relative == project.join(name));
        self.others
            .iter()
            .any(is_build_file)
            .then_some((project.join("src/test/java"), file.relative.strip_prefix(root).ok()?))
    }

    /// Copies of the files that are not Java.
    pub(crate) fn other_outputs(&self, world: &World) -> Result<Vec<Output>> {
        let copy = |other: &Entry| Ok(Output { path: other.relative.clone(), bytes: world.read_bytes(&other.path)? });
        self.others.iter().map(copy).collect()
    }
}

struct Walk<'w> {
    world: &'w World,
    entries: Vec<Entry>,
    /// The folders that are being walked, so that a link to one of them is not followed.
    open: FxHashSet<PathBuf>,
}

impl Walk<'_> {
    fn root(&mut self, root: &Path) -> Result<()> {
        if self.world.files.is_dir(root) {
            return self.folder(root, Path::new(""));
        } else if !self.world.files.is_file(root) {
            self.world.read_bytes(root)?;
        }
        self.entries.push(Entry { path: root.into(), relative: root.file_name().unwrap_or_default().into() });
        Ok(())
    }

    fn folder(&mut self, folder: &Path, relative: &Path) -> Result<()> {
        let files = &self.world.files;
        let identity = folder.canonicalize().unwrap_or_else(|_| folder.into());
        if !self.open.insert(identity.clone()) {
            return Ok(());
        }
        let cannot_list = |error| Diagnostic::plain(format!("cannot read `{}`: {error}", folder.display()));
        let paths = files.list(folder).map_err(cannot_list)?;
        let is_among = |path: &Path, names: &[&str]| names.iter().any(|name| path.ends_with(name));
        let is_project = paths.iter().any(|path| is_among(path, &BUILD_FILES));
        for path in paths.into_iter().filter(|path| !is_among(path, &VERSION_FOLDERS) && !path.ends_with(FOLDER_MARK)) {
            let relative = relative.join(path.file_name().unwrap_or_default());
            let is_output = || is_project && is_among(&path, &BUILD_FOLDERS) || files.is_file(&path.join(FOLDER_MARK));
            if files.is_file(&path) {
                self.entries.push(Entry { path: path.strip_prefix(".").unwrap_or(&path).into(), relative });
            } else if files.is_dir(&path) && !is_output() {
                self.folder(&path, &relative)?;
            }
        }
        self.open.remove(&identity);
        Ok(())
    }
}
