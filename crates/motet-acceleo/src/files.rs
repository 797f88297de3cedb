//! Finding and decoding modules.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use motet_base::{Diagnostic, Files, Result, Source, World, normalize};
use motet_ir::library::acceleo::charset::Charset;
use rustc_hash::FxHashMap;

use crate::Reference;

/// What marks the folder of an Eclipse project, or of one of motet's.
const PROJECT_FILES: [&str; 5] = ["motet.toml", ".project", "plugin.xml", "META-INF/MANIFEST.MF", "pom.xml"];
const SOURCE_FOLDERS: [&str; 4] = ["src", "src/main/java", "src/main/resources", "src/main/acceleo"];
/// How many folders a search for a bare name goes through.
const MOST_FOLDERS: usize = 2000;

/// Reads a module in the charset that its `[comment encoding = … /]` names.
pub fn read(world: &World, path: &Path) -> Result<Arc<Source>> {
    let bytes = world.read_bytes(path)?;
    let start = Charset::LATIN_1.decode(&bytes[..bytes.len().min(1024)]);
    let declared = start.split('[').filter_map(|tag| tag.trim_start().strip_prefix("comment")).find_map(|comment| {
        let value = comment.trim_start().strip_prefix("encoding")?.trim_start().strip_prefix('=')?;
        Charset::named(value.split(['/', ']']).next()?)
    });
    Ok(world.add(path, decode(&bytes, declared)))
}

/// Without a declared charset, it is UTF-8 if it can be, and otherwise Latin-1.
pub(crate) fn decode(bytes: &[u8], declared: Option<Charset>) -> String {
    let guessed = || if str::from_utf8(bytes).is_ok() { Charset::default() } else { Charset::LATIN_1 };
    declared.unwrap_or_else(guessed).decode(bytes)
}

/// The files of a program's modules, each once however its path is spelt.
pub struct ModuleFiles {
    /// In the order in which they were first named.
    pub paths: Vec<PathBuf>,
    indices: FxHashMap<PathBuf, usize>,
}

impl ModuleFiles {
    pub fn new(world: &World, first: &Path) -> Self {
        ModuleFiles { paths: vec![first.into()], indices: FxHashMap::from_iter([(world.files.identity(first), 0)]) }
    }

    /// The index of the module that the one in `from` names. A new one is added.
    pub fn index_of(&mut self, world: &World, from: &Path, Reference { text, span }: &Reference) -> Result<usize> {
        let path = locate(world, from, text).ok_or_else(|| {
            let file = text.replace("::", "/");
            Diagnostic::error(*span, format!("there is no module `{text}`")).with_note(format!(
                "`{file}.mtl` was looked for in the folders around this module, and in the projects beside it"
            ))
        })?;
        Ok(*self.indices.entry(world.files.identity(&path)).or_insert_with(|| {
            self.paths.push(path);
            self.paths.len() - 1
        }))
    }
}

/// The file of the module `a::b::c` that the module in `from` names: `a/b/c.mtl` under one of the folders around it, or
/// in a project next to its own. A bare name may also be anywhere in its own project.
fn locate(world: &World, from: &Path, name: &str) -> Option<PathBuf> {
    let files = &*world.files;
    let relative = PathBuf::from(name.split("::").map(str::trim).collect::<Vec<_>>().join("/") + ".mtl");
    let start = normalize(from.parent()?);
    let levels = files.identity(from).components().count();
    let around = || std::iter::successors(Some(start.clone()), |it| Some(normalize(&it.join("..")))).take(levels);
    let is_project = |folder: &PathBuf| PROJECT_FILES.iter().any(|mark| files.is_file(&folder.join(mark)));
    let is_other = |path: &PathBuf| files.is_file(path) && files.identity(path) != files.identity(from);
    let project = around().find(is_project);
    if !name.contains("::") {
        let top = project.or_else(|| around().find(|it| files.identity(it).ends_with("src"))).unwrap_or(start.clone());
        let inside = |folder: &PathBuf| files.identity(folder).starts_with(files.identity(&top));
        let folders = around().take_while(inside).flat_map(|folder| folders_under(files, folder));
        return folders.map(|folder| folder.join(&relative)).find(is_other);
    }
    let projects = project.into_iter().flat_map(|own| {
        let others = files.list(&normalize(&own.join(".."))).unwrap_or_default();
        [own].into_iter().chain(others.into_iter().filter(is_project))
    });
    let sources = projects.flat_map(|project| SOURCE_FOLDERS.map(|folder| project.join(folder)));
    around().chain(sources).map(|folder| folder.join(&relative)).find(|path| files.is_file(path))
}

/// A folder and those in it, nearest first, without hidden ones and those that a build fills with copies.
fn folders_under(files: &dyn Files, top: PathBuf) -> impl Iterator<Item = PathBuf> {
    let mut pending = std::collections::VecDeque::from([top]);
    let is_searched = move |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        !name.starts_with('.') && name != "bin" && name != "target" && files.is_dir(path) && !files.is_link(path)
    };
    let next = move || {
        let folder = pending.pop_front()?;
        pending.extend(files.list(&folder).unwrap_or_default().into_iter().filter(is_searched));
        Some(folder)
    };
    std::iter::from_fn(next).take(MOST_FOLDERS)
}
