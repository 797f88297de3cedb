//! The traits through which all reading goes.

use std::collections::BTreeMap;
use std::io;
use std::path::{Component, Path, PathBuf};

use crate::Result;
use crate::output::STAGED;

/// A tree of files.
pub trait Files: Send + Sync {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    fn is_file(&self, path: &Path) -> bool;

    fn is_dir(&self, path: &Path) -> bool;

    /// Whether a path is a symbolic link. Walks do not follow those, since they may lead in a circle.
    fn is_link(&self, _: &Path) -> bool {
        false
    }

    /// The files and folders directly in a folder, sorted, each with the folder's path in front.
    fn list(&self, dir: &Path) -> io::Result<Vec<PathBuf>>;

    /// One spelling for all the paths that lead to a file.
    fn identity(&self, path: &Path) -> PathBuf {
        normalize(path)
    }
}

/// Finds the files behind names that are not relative paths. A URI is only ever a name: nothing is downloaded.
pub trait Resolver: Sync {
    /// The file that a URI without fragment means, where it is no path from the file `from` to an existing file.
    fn file(&self, uri: &str, from: &Path) -> Result<Option<PathBuf>>;

    /// The metamodel file that declares a namespace which the file `from` uses.
    fn package(&self, ns_uri: &str, from: &Path) -> Result<Option<PathBuf>>;
}

/// The resolver that knows no file.
pub struct NoResolver;

impl Resolver for NoResolver {
    fn file(&self, _: &str, _: &Path) -> Result<Option<PathBuf>> {
        Ok(None)
    }

    fn package(&self, _: &str, _: &Path) -> Result<Option<PathBuf>> {
        Ok(None)
    }
}

/// The machine's own files.
pub struct Disk;

impl Files for Disk {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        std::fs::read(path)
    }

    fn is_file(&self, path: &Path) -> bool {
        path.is_file()
    }

    fn is_dir(&self, path: &Path) -> bool {
        or_here(path).is_dir()
    }

    fn is_link(&self, path: &Path) -> bool {
        path.is_symlink()
    }

    fn list(&self, dir: &Path) -> io::Result<Vec<PathBuf>> {
        let entries = std::fs::read_dir(or_here(dir))?.map(|entry| Ok(dir.join(entry?.file_name())));
        let mut paths = entries.collect::<io::Result<Vec<_>>>()?;
        paths.retain(|path| {
            !path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(STAGED.as_bytes()))
        });
        paths.sort();
        Ok(paths)
    }

    fn identity(&self, path: &Path) -> PathBuf {
        normalize(&std::path::absolute(or_here(path)).unwrap_or_else(|_| path.to_owned()))
    }
}

/// The parent of a bare file name is the empty path, which the system does not take for the current folder.
pub(crate) fn or_here(path: &Path) -> &Path {
    if path.as_os_str().is_empty() { Path::new(".") } else { path }
}

/// Files that exist only in memory.
#[derive(Clone, Default)]
pub struct MemoryFiles(BTreeMap<PathBuf, Vec<u8>>);

impl MemoryFiles {
    pub fn insert(&mut self, path: impl AsRef<Path>, bytes: impl Into<Vec<u8>>) {
        self.0.insert(normalize(path.as_ref()), bytes.into());
    }

    fn children(&self, dir: &Path) -> impl Iterator<Item = Component<'_>> {
        let dir = normalize(dir);
        self.0.keys().filter_map(move |path| path.strip_prefix(&dir).ok()?.components().next())
    }
}

impl Files for MemoryFiles {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.0.get(&normalize(path)).cloned().ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    fn is_file(&self, path: &Path) -> bool {
        self.0.contains_key(&normalize(path))
    }

    fn is_dir(&self, path: &Path) -> bool {
        self.children(path).next().is_some()
    }

    fn list(&self, dir: &Path) -> io::Result<Vec<PathBuf>> {
        let mut paths: Vec<_> = self.children(dir).map(|child| dir.join(child)).collect();
        paths.dedup();
        if paths.is_empty() { Err(io::ErrorKind::NotFound.into()) } else { Ok(paths) }
    }
}

/// Takes `.` and inner `..` out of a path as URIs do, without asking the file system.
pub fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match (component, normal.components().next_back()) {
            (Component::CurDir, _) | (Component::ParentDir, Some(Component::RootDir)) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => drop(normal.pop()),
            _ => normal.push(component),
        }
    }
    normal
}
