//! Opening a project.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use motet_base::{Diagnostic, Disk, Limits, THREAD_STACK, World};
use motet_project::{Archives, Flags};
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::{Error, Result};

/// Metamodels, programs and tests that belong together.
///
/// It keeps the metamodels that it has read, so open it again after they change. Clones are cheap, and any thread may
/// use one. Relative paths start at the current folder.
#[derive(Clone)]
pub struct Project {
    pub(crate) inner: Arc<motet_project::Project>,
    /// Deep models and programs need more stack than a caller's thread may have.
    threads: Arc<ThreadPool>,
}

impl Project {
    /// The project of the nearest `motet.toml` at or above a file or folder. Without one, metamodels are looked for
    /// around that place.
    pub fn open(path: impl AsRef<Path>) -> Result<Project> {
        let (world, path) = (Arc::new(World::new(Archives::new(Disk), Limits::default())), path.as_ref());
        let open = || {
            if !world.files.is_dir(path) && !world.files.is_file(path) {
                return Err(Diagnostic::plain(format!("there is no file or folder `{}`", path.display())));
            }
            let threads = ThreadPoolBuilder::new().stack_size(THREAD_STACK).build();
            let threads = threads.map_err(|error| Diagnostic::plain(format!("cannot start threads: {error}")))?;
            let inner = threads.install(|| motet_project::Project::open(world.clone(), path, Flags::default()))?;
            Ok(Project { inner: Arc::new(inner), threads: Arc::new(threads) })
        };
        open().map_err(|error| Error::refused(&world, error))
    }

    pub(crate) fn world(&self) -> &World {
        &self.inner.world
    }

    pub(crate) fn install<T: Send>(&self, job: impl FnOnce() -> T + Send) -> T {
        self.threads.install(job)
    }

    /// Does a job whose errors are all refusals.
    pub(crate) fn attempt<T: Send>(&self, job: impl FnOnce() -> motet_base::Result<T> + Send) -> Result<T> {
        self.install(job).map_err(|error| Error::refused(self.world(), error))
    }

    pub(crate) fn rendered(&self, diagnostics: &[Diagnostic]) -> Vec<String> {
        diagnostics.iter().map(|diagnostic| self.world().render(diagnostic).trim_end().into()).collect()
    }
}

impl fmt::Debug for Project {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Project").field(&self.inner.root).finish()
    }
}
