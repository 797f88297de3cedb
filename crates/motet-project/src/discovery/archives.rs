//! Reading inside jars.

use std::collections::BTreeSet;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use motet_base::{Files, normalize};
use rustc_hash::FxHashMap;
use zip::ZipArchive;

use crate::config::extension;

/// An entry may unpack to a megabyte and this many times its packed size. Models stay below 50.
const MOST_GROWTH: u64 = 200;
/// No file system takes a longer path, and no walk should go down one.
const LONGEST_NAME: usize = 4096;

struct Archive {
    zip: ZipArchive<Cursor<Vec<u8>>>,
    names: BTreeSet<String>,
}

impl Archive {
    fn open(bytes: Vec<u8>) -> io::Result<Archive> {
        let zip = ZipArchive::new(Cursor::new(bytes))?;
        let names = zip.file_names().filter(|name| name.len() <= LONGEST_NAME).map(String::from).collect();
        Ok(Archive { zip, names })
    }

    fn read(&mut self, name: &str) -> io::Result<Vec<u8>> {
        let (entry, mut bytes) = (self.zip.by_name(name)?, Vec::new());
        let most = entry.compressed_size().saturating_mul(MOST_GROWTH).saturating_add(1 << 20);
        let is_too_large = entry.size() > most || entry.take(most).read_to_end(&mut bytes)? as u64 == most;
        let refusal =
            || format!("it unpacks to over {MOST_GROWTH} times its size; if this is meant, unpack the archive");
        if is_too_large { Err(io::Error::other(refusal())) } else { Ok(bytes) }
    }

    /// The names directly in a folder.
    fn children(&self, folder: &str) -> impl Iterator<Item = &str> {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let inside = self.names.range(prefix.clone()..).map_while(move |name| name.strip_prefix(&prefix));
        inside.filter_map(|rest| rest.split('/').next()).filter(|name| !matches!(*name, "" | "." | ".."))
    }
}

/// Files in which a path goes on into a jar or a zip file, as in `lib/uml.jar/model/UML.ecore`.
///
/// The archive itself stays a file, so that only a walk which asks for its [`list`](Files::list) enters it.
pub struct Archives<F> {
    outer: F,
    opened: Mutex<FxHashMap<PathBuf, Archive>>,
}

pub(crate) fn is_archive(path: &Path) -> bool {
    matches!(extension(path).as_str(), "jar" | "zip")
}

impl<F: Files> Archives<F> {
    pub fn new(outer: F) -> Self {
        Archives { outer, opened: Mutex::default() }
    }

    /// Gives `visit` the archive that a path is or leads into, if any, and the rest of the path as an entry's name.
    fn inside<T>(&self, path: &Path, visit: impl FnOnce(&mut Archive, &str) -> io::Result<T>) -> Option<io::Result<T>> {
        path.ancestors().find(|&outer| is_archive(outer))?;
        let path = normalize(path);
        let file = path.ancestors().find(|&outer| is_archive(outer) && self.outer.is_file(outer))?;
        let entry: Vec<_> = path.strip_prefix(file).ok()?.iter().map(|segment| segment.to_string_lossy()).collect();
        let mut opened = self.opened.lock().unwrap_or_else(PoisonError::into_inner);
        if !opened.contains_key(file) {
            match self.outer.read(file).and_then(Archive::open) {
                Ok(archive) => opened.insert(file.to_owned(), archive),
                Err(error) => return Some(Err(error)),
            };
        }
        Some(visit(opened.get_mut(file)?, &entry.join("/")))
    }
}

impl<F: Files> Files for Archives<F> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.outer.read(path).or_else(|error| self.inside(path, Archive::read).unwrap_or(Err(error)))
    }

    fn is_file(&self, path: &Path) -> bool {
        let has_entry = |archive: &mut Archive, entry: &str| Ok(archive.names.contains(entry));
        self.outer.is_file(path) || matches!(self.inside(path, has_entry), Some(Ok(true)))
    }

    fn is_dir(&self, path: &Path) -> bool {
        let has_children = |archive: &mut Archive, entry: &str| Ok(archive.children(entry).next().is_some());
        let may_be_inside =
            || path.parent().is_some_and(|parent| parent.ancestors().any(is_archive)) && !self.is_file(path);
        self.outer.is_dir(path) || may_be_inside() && matches!(self.inside(path, has_children), Some(Ok(true)))
    }

    fn is_link(&self, path: &Path) -> bool {
        self.outer.is_link(path)
    }

    fn list(&self, dir: &Path) -> io::Result<Vec<PathBuf>> {
        let list_entries = |archive: &mut Archive, entry: &str| {
            Ok(archive.children(entry).collect::<BTreeSet<_>>().into_iter().map(|name| dir.join(name)).collect())
        };
        self.inside(dir, list_entries).unwrap_or_else(|| self.outer.list(dir))
    }

    fn identity(&self, path: &Path) -> PathBuf {
        self.outer.identity(path)
    }
}
