//! A project with one file changed in memory, which keeps the metamodels that are loaded already.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use motet_base::{Files, Limits, Result, World};
use rustc_hash::FxHashMap;

use crate::config::{File, MetamodelSpec, extension};
use crate::{Domain, Project};

/// For each metamodel: its name, and its files, constraints and profiles.
type Key = Vec<(String, [Vec<PathBuf>; 3])>;

/// The domains that a project has loaded. Subjects with the same metamodels share one, and so can share inputs.
#[derive(Default)]
pub(crate) struct Domains(Mutex<FxHashMap<Key, Domain>>);

impl Domains {
    pub fn get_or_load(&self, specs: &[MetamodelSpec], load: impl FnOnce() -> Result<Domain>) -> Result<Domain> {
        let paths = |files: &Vec<File>| files.iter().map(|file| file.path.clone()).collect();
        let part = |it: &MetamodelSpec| (it.name.text.clone(), [&it.files, &it.constraints, &it.profiles].map(paths));
        let key: Key = specs.iter().map(part).collect();
        if let Some(known) = self.known().get(&key) {
            return Ok(known.clone());
        }
        let loaded = load()?;
        Ok(self.known().entry(key).or_insert(loaded).clone())
    }

    fn known(&self) -> MutexGuard<'_, FxHashMap<Key, Domain>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Project {
    /// The project as it would be if a file had these contents. The spans given so far hold in its world too.
    pub fn with_file(&self, path: &Path, bytes: Vec<u8>, limits: Limits) -> Project {
        let is_of_metamodel = matches!(extension(path).as_str(), "ecore" | "emf" | "ocl" | "evl");
        // Before the fork, so that the new world has the sources of all that it takes over.
        let domains = if is_of_metamodel { FxHashMap::default() } else { self.domains.known().clone() };
        let files = Overlay { under: self.world.clone(), identity: self.world.files.identity(path), bytes };
        Project {
            world: Arc::new(self.world.fork(files, limits)),
            root: self.root.clone(),
            is_configured: self.is_configured,
            config: self.config.clone(),
            flags: self.flags.clone(),
            discovery: self.discovery.clone(),
            domains: Domains(Mutex::new(domains)),
            java: self.java.clone(),
        }
    }
}

/// The files of a world, with other contents for one.
struct Overlay {
    under: Arc<World>,
    identity: PathBuf,
    bytes: Vec<u8>,
}

impl Overlay {
    fn covers(&self, path: &Path) -> bool {
        path.file_name() == self.identity.file_name() && self.identity(path) == self.identity
    }
}

impl Files for Overlay {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        if self.covers(path) { Ok(self.bytes.clone()) } else { self.under.files.read(path) }
    }

    fn is_file(&self, path: &Path) -> bool {
        self.covers(path) || self.under.files.is_file(path)
    }

    fn is_dir(&self, path: &Path) -> bool {
        self.under.files.is_dir(path)
    }

    fn is_link(&self, path: &Path) -> bool {
        self.under.files.is_link(path)
    }

    fn list(&self, dir: &Path) -> io::Result<Vec<PathBuf>> {
        self.under.files.list(dir)
    }

    fn identity(&self, path: &Path) -> PathBuf {
        self.under.files.identity(path)
    }
}
