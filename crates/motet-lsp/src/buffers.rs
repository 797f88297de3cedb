//! The disk as the editor sees it.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use motet_base::{Disk, Files, Limits, World};
use motet_project::Archives;

/// The texts of the open documents, by the identities of their paths.
#[derive(Clone, Default)]
pub(crate) struct Buffers(pub BTreeMap<PathBuf, Arc<str>>);

impl Buffers {
    pub fn world(&self, limits: Limits) -> Arc<World> {
        Arc::new(World::new(Archives::new(self.clone()), limits))
    }
}

impl Files for Buffers {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        // The editor has decoded the text already. The mark overrules any encoding that the text declares.
        let marked = |text: &Arc<str>| Ok(format!("\u{FEFF}{text}").into_bytes());
        self.0.get(&self.identity(path)).map_or_else(|| Disk.read(path), marked)
    }

    fn is_file(&self, path: &Path) -> bool {
        self.0.contains_key(&self.identity(path)) || Disk.is_file(path)
    }

    fn is_dir(&self, path: &Path) -> bool {
        Disk.is_dir(path)
    }

    fn is_link(&self, path: &Path) -> bool {
        Disk.is_link(path)
    }

    fn list(&self, dir: &Path) -> io::Result<Vec<PathBuf>> {
        let (mut paths, folder) = (Disk.list(dir)?, self.identity(dir));
        let open = self.0.keys().filter(|path| path.parent() == Some(&folder));
        paths.extend(open.filter_map(|path| Some(dir.join(path.file_name()?))));
        paths.sort();
        paths.dedup();
        Ok(paths)
    }

    fn identity(&self, path: &Path) -> PathBuf {
        Disk.identity(path)
    }
}
