//! Finding the files of metamodels.
//!
//! A search goes through pools of files until one has a candidate: first all that flags and `motet.toml` give, then
//! ever wider folders around the file that asks. No pool is read before it is needed.

mod archives;
mod choice;
pub(crate) mod nearby;
pub(crate) mod outline;
mod uml;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use motet_base::{Diagnostic, Name, Resolver, Result, World, normalize};
use motet_model::uml::own_file;
use motet_model::{ecore, percent};
use rustc_hash::FxHashMap;

pub use archives::Archives;
use archives::is_archive;
use choice::Candidates;
use outline::{Outline, is_metamodel_file, namespaces_used};

use crate::Flags;
use crate::config::{Config, ECORE, File, MetamodelSpec, Word, extension};
use crate::domain::distinct;

/// All that is known of a metamodel that a program or a test asks for.
pub(crate) struct Wanted<'a> {
    pub name: &'a Word,
    /// The file or folder that asks.
    pub from: &'a Path,
    /// Classes that it should have.
    pub classes: &'a [Name],
    /// What `-- @path` and `-- @nsURI` say.
    pub path: Option<&'a str>,
    pub ns_uri: Option<&'a str>,
    /// Files that are models of it.
    pub samples: Vec<&'a Path>,
}

impl<'a> Wanted<'a> {
    pub fn named(name: &'a Word, from: &'a Path) -> Self {
        Wanted { name, from, classes: &[], path: None, ns_uri: None, samples: Vec::new() }
    }

    /// Whether its name or its namespace is UML's.
    pub fn is_uml(&self) -> bool {
        ["uml", "uml2"].iter().any(|name| self.name.text.eq_ignore_ascii_case(name))
            || self.ns_uri.and_then(own_file).is_some()
    }
}

pub(crate) struct Discovery {
    world: Arc<World>,
    root: PathBuf,
    named: Vec<MetamodelSpec>,
    unnamed: Vec<File>,
    has_flags: bool,
    /// The files that may be metamodels in each folder or jar that has been walked.
    walked: Cache<Vec<PathBuf>>,
    outlines: Cache<Option<Arc<Outline>>>,
}

type Cache<T> = Mutex<FxHashMap<PathBuf, T>>;

fn cached<T: Clone>(cache: &Cache<T>, key: PathBuf, make: impl FnOnce() -> T) -> T {
    cache.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_insert_with(make).clone()
}

/// Where to look.
#[derive(Clone, Copy)]
enum Scope<'a> {
    Among(&'a [File]),
    /// In all that was given, and then near a file or folder.
    Near(&'a Path),
    Given,
}

impl Discovery {
    pub fn new(world: Arc<World>, root: &Path, config: &Config, flags: &Flags) -> Self {
        let unnamed = flags.metamodels.iter().filter(|(name, _)| name.is_none());
        Discovery {
            world,
            root: root.to_owned(),
            named: config.metamodels.clone(),
            unnamed: unnamed.map(|(_, path)| path.clone().into()).collect(),
            has_flags: !flags.metamodels.is_empty(),
            walked: Cache::default(),
            outlines: Cache::default(),
        }
    }

    /// The metamodel under the wanted name, with files that can be loaded: no folders or jars.
    pub fn metamodel(&self, wanted: &Wanted) -> Result<Option<MetamodelSpec>> {
        let found = match self.named.iter().find(|metamodel| metamodel.name.text == wanted.name.text) {
            Some(named) => self.unpacked(named, wanted).map(Some),
            None => self.discovered(wanted),
        };
        found.map_err(|error| error.or_at(wanted.name.span))
    }

    /// The files that a command with no program loads before it reads a model: those that flags name one by one.
    pub fn given_files(&self) -> Result<Vec<File>> {
        let flagged = self.given().filter(|file| file.span.is_none());
        let (containers, files): (Vec<_>, _) = flagged.cloned().partition(|file| self.is_container(file));
        containers.iter().try_for_each(|container| self.contents(container).map(drop))?;
        Ok(files)
    }

    fn given(&self) -> impl Iterator<Item = &File> {
        self.named.iter().flat_map(|metamodel| &metamodel.files).chain(&self.unnamed)
    }

    fn is_container(&self, file: &File) -> bool {
        !file.is_ecore_itself() && (is_archive(&file.path) || self.world.files.is_dir(&file.path))
    }

    /// A metamodel that has a name already. Of its folders and jars it takes what fits, or else everything.
    fn unpacked(&self, named: &MetamodelSpec, wanted: &Wanted) -> Result<MetamodelSpec> {
        let (containers, mut files): (Vec<_>, _) =
            named.files.iter().cloned().partition(|file| self.is_container(file));
        let has_clues = !wanted.classes.is_empty() || !wanted.samples.is_empty();
        // UML2's jars hold other metamodels too, and Eclipse's folder has a thousand jars.
        let in_containers = || containers.iter().find_map(|it| uml::file_in(&*self.world.files, &it.path, "UML.ecore"));
        if let Some(path) = (!has_clues || wanted.is_uml() || !named.profiles.is_empty()).then(in_containers).flatten()
        {
            files.push(path.into());
        } else if !containers.is_empty() {
            let mut paths = if has_clues { self.identify(wanted, Scope::Among(&containers))? } else { Vec::new() };
            if paths.is_empty() {
                paths = self.pool(containers.iter())?.0.iter().map(|outline| outline.path.clone()).collect();
            }
            files.extend(paths.into_iter().map(File::from));
        }
        Ok(MetamodelSpec { files, ..named.clone() })
    }

    fn discovered(&self, wanted: &Wanted) -> Result<Option<MetamodelSpec>> {
        let mut files: Vec<_> = self.identify(wanted, Scope::Near(wanted.from))?.into_iter().map(File::from).collect();
        if files.is_empty() {
            files.extend(self.unnamed.iter().filter(|file| !self.is_container(file)).cloned());
        }
        if files.is_empty() && wanted.is_uml() {
            files.extend(self.uml_file("UML.ecore", wanted.from).map(File::from));
        }
        let identity = |file: &File| self.world.files.identity(&file.path);
        let is_found = |own: &File| files.iter().any(|file| identity(file).starts_with(identity(own)));
        let configured = self.named.iter().filter(|metamodel| metamodel.files.iter().any(is_found));
        let constraints = distinct(configured.clone().flat_map(|metamodel| metamodel.constraints.clone()));
        let profiles = distinct(configured.flat_map(|metamodel| metamodel.profiles.clone()));
        Ok((!files.is_empty()).then(|| MetamodelSpec { name: wanted.name.clone(), files, constraints, profiles }))
    }

    /// The files of a metamodel, by the strongest clue that leads to any.
    fn identify(&self, wanted: &Wanted, scope: Scope) -> Result<Vec<PathBuf>> {
        let mut paths = Vec::from_iter(self.hinted(wanted, scope)?);
        for sample in &wanted.samples {
            let has_hint = paths.first().and_then(|path| self.outline(path));
            for (ns_uri, location) in namespaces_used(&self.world, sample) {
                if !has_hint.as_ref().is_some_and(|outline| outline.declares(&ns_uri)) {
                    paths.extend(self.of_sample(wanted, scope, sample, &ns_uri, location.as_deref())?);
                }
            }
        }
        if paths.is_empty() {
            let what = format!("the metamodel `{}`", wanted.name.text);
            paths.extend(self.search(scope, &what, &wanted.name.text, |mut pool| {
                pool.0.extend(self.outline(Path::new(ECORE)));
                pool.fitting(wanted)
            })?);
            self.complete(&mut paths, wanted, scope)?;
        }
        Ok(distinct(paths))
    }

    /// What `-- @nsURI` or `-- @path` leads to. Projects move, so either may well lead nowhere.
    fn hinted(&self, wanted: &Wanted, scope: Scope) -> Result<Option<PathBuf>> {
        let declaring = wanted.ns_uri.map(|ns_uri| self.declaring(ns_uri, scope, Some(wanted))).transpose()?.flatten();
        match wanted.path {
            Some(path) if declaring.is_none() => self.located(&path.replace('\\', "/"), wanted.from, scope),
            _ => Ok(declaring),
        }
    }

    fn of_sample(
        &self,
        wanted: &Wanted,
        scope: Scope,
        sample: &Path,
        ns_uri: &str,
        location: Option<&str>,
    ) -> Result<Option<PathBuf>> {
        // A profile's definition is loaded with the model that applies it.
        if location.is_some_and(|location| {
            location.split('#').next().is_some_and(|file| file.is_empty() || file.ends_with(".uml"))
        }) || own_file(ns_uri) == Some("Standard.ecore")
        {
            return Ok(None);
        }
        if let Scope::Among(_) = scope {
            return self.declaring(ns_uri, scope, Some(wanted));
        }
        let mut found = self.declaring(ns_uri, Scope::Given, Some(wanted))?;
        if let Some(location) = location.filter(|_| found.is_none()) {
            let file = percent::decode(location.split('#').next().unwrap_or_default());
            found = self.located(&file, sample, Scope::Near(sample))?.filter(|path| self.outline(path).is_some());
        }
        for scope in [scope, Scope::Near(sample)] {
            if found.is_none() {
                found = self.declaring(ns_uri, scope, Some(wanted))?;
            }
        }
        Ok(found)
    }

    /// Adds the given files that have the classes which those found lack: a metamodel may be several files.
    fn complete(&self, paths: &mut Vec<PathBuf>, wanted: &Wanted, scope: Scope) -> Result<()> {
        let pool = match scope {
            Scope::Among(files) => self.pool(files.iter())?,
            _ => self.pool(self.unnamed.iter())?,
        };
        for &class in wanted.classes {
            let having = pool.clone().only(|outline| outline.has(class));
            let is_had = paths.iter().any(|path| self.outline(path).is_none_or(|outline| outline.has(class)));
            if let ([only], false) = (&having.0[..], is_had || paths.is_empty()) {
                paths.push(only.path.clone());
            }
        }
        Ok(())
    }

    fn declaring(&self, ns_uri: &str, scope: Scope, wanted: Option<&Wanted>) -> Result<Option<PathBuf>> {
        if ns_uri == ecore::NS_URI_TEXT {
            return Ok(Some(ECORE.into()));
        }
        let stem = ns_uri.rsplit('/').next().unwrap_or_default();
        let of_uml = || {
            let from = if let Scope::Near(from) = scope { from } else { &self.root };
            self.uml_file(own_file(ns_uri)?, from)
        };
        // Only an earlier version may have a file of its own, which is then a metamodel like any other.
        if motet_model::uml::current_namespace(ns_uri) == Some(ns_uri)
            && let Some(path) = of_uml()
        {
            return Ok(Some(path));
        }
        let found = self.search(scope, &format!("the metamodel of `{ns_uri}`"), stem, |pool| {
            let declaring = pool.only(|outline| outline.declares(ns_uri));
            wanted.into_iter().fold(declaring, Candidates::fullest)
        })?;
        Ok(found.or_else(of_uml))
    }

    /// The file that a relative path, a workspace's path or a URI means in the file `from`.
    fn located(&self, uri: &str, from: &Path, scope: Scope) -> Result<Option<PathBuf>> {
        let (files, path) = (&*self.world.files, Path::new(uri));
        let like_it = |scope| self.search(scope, &format!("`{uri}`"), "", |pool| pool.ending_like(path));
        if let Scope::Among(_) = scope {
            return like_it(scope);
        }
        let folder = self.folder_of(from);
        let in_workspace = ["platform:/resource/", "platform:/plugin/", "/"].iter().find_map(|it| uri.strip_prefix(it));
        let beside = Some(normalize(&folder.join(path))).filter(|path| files.is_file(path));
        let is_metamodel = is_metamodel_file(path);
        let given = if is_metamodel && beside.is_none() { like_it(Scope::Given)? } else { None };
        match given.or(beside).or_else(|| nearby::in_workspace(files, in_workspace?, &folder)) {
            None if uri.ends_with("org.eclipse.emf.ecore/model/Ecore.ecore") => Ok(Some(ECORE.into())),
            None if is_metamodel => like_it(scope),
            found => Ok(found),
        }
    }

    /// The choice from the first pool in which `narrow` leaves any candidate. A metamodel may be saved as `.xmi` too,
    /// but so are large models, so of those files only the ones called `stem` are read.
    fn search(
        &self,
        scope: Scope,
        what: &str,
        stem: &str,
        narrow: impl Fn(Candidates) -> Candidates,
    ) -> Result<Option<PathBuf>> {
        let given = match scope {
            Scope::Among(files) => self.pool(files.iter())?,
            _ => self.pool(self.given())?,
        };
        let mut found = narrow(given).decide(&self.world, what)?;
        if let (Scope::Near(from), None) = (scope, &found) {
            let files = &*self.world.files;
            let starts = [self.folder_of(from), self.root.clone()];
            // A configured project means the same from whichever folder it is run.
            let current = (!files.is_file(&self.root.join(crate::config::FILE_NAME))).then(PathBuf::new);
            for folder in starts.iter().flat_map(|start| nearby::enclosing(files, start)).chain(current) {
                found = narrow(self.outlined(self.metamodels_in(&folder, stem))).decide(&self.world, what)?;
                if found.is_some() {
                    break;
                }
            }
        }
        Ok(found)
    }

    fn folder_of(&self, from: &Path) -> PathBuf {
        normalize(if self.world.files.is_dir(from) { from } else { from.parent().unwrap_or(from) })
    }

    fn pool<'f>(&self, given: impl Iterator<Item = &'f File>) -> Result<Candidates> {
        let contents = given.filter(|file| !file.is_ecore_itself()).map(|file| self.contents(file));
        Ok(self.outlined(distinct(contents.collect::<Result<Vec<_>>>()?.concat())))
    }

    /// A file that was given, or the metamodel files in a folder or jar, and in that folder's jars.
    fn contents(&self, given: &File) -> Result<Vec<PathBuf>> {
        if !self.is_container(given) {
            return Ok(vec![given.path.clone()]);
        }
        let fault =
            |why: String| Diagnostic::error(given.span, format!("cannot search `{}`: {why}", given.path.display()));
        let entries = self.world.files.list(&given.path).map_err(|error| fault(error.to_string()))?;
        let jars = entries.iter().filter(|entry| is_archive(entry));
        let found: Vec<_> =
            std::iter::once(&given.path).chain(jars).flat_map(|top| self.metamodels_in(top, "")).collect();
        if found.is_empty() { Err(fault("it holds no `.ecore` or `.emf` file".into())) } else { Ok(found) }
    }

    fn metamodels_in(&self, top: &Path, stem: &str) -> Vec<PathBuf> {
        let is_kept = |path: &PathBuf| is_metamodel_file(path) || extension(path) == "xmi";
        let walk = || nearby::walk(&*self.world.files, top).files.into_iter().filter(is_kept).collect();
        let mut paths = cached(&self.walked, self.world.files.identity(top), walk);
        paths.retain(|path| {
            is_metamodel_file(path) || path.file_stem().is_some_and(|own| own.eq_ignore_ascii_case(stem))
        });
        paths
    }

    fn outlined(&self, paths: Vec<PathBuf>) -> Candidates {
        Candidates(paths.iter().filter_map(|path| self.outline(path)).collect())
    }

    pub fn outline(&self, path: &Path) -> Option<Arc<Outline>> {
        let read =
            || if path == Path::new(ECORE) { Some(Outline::of_ecore()) } else { Outline::read(&self.world, path) };
        cached(&self.outlines, self.world.files.identity(path), || read().map(Arc::new))
    }

    /// Where a URI in a file is looked for. With `-m`, what is missing stays missing.
    fn scope_of_uris<'a>(&self, from: &'a Path) -> Scope<'a> {
        if self.has_flags { Scope::Given } else { Scope::Near(from) }
    }
}

impl Resolver for Discovery {
    fn file(&self, uri: &str, from: &Path) -> Result<Option<PathBuf>> {
        if let Some(path) = own_file(uri).and_then(|name| self.uml_file(name, from)) {
            return Ok(Some(path));
        }
        // Only its tool knows where another `pathmap` leads.
        let mut profiles = self.named.iter().flat_map(|metamodel| &metamodel.profiles).map(|file| &file.path);
        let name = uri.strip_prefix("pathmap:").and_then(|rest| rest.rsplit('/').next()).map(percent::decode);
        if let Some(path) = name.and_then(|name| profiles.find(|path| path.ends_with(&*name))) {
            return Ok(Some(path.clone()));
        }
        let found = self.located(&percent::decode(uri), from, self.scope_of_uris(from))?;
        Ok(found.filter(|path| path != Path::new(ECORE)))
    }

    fn package(&self, ns_uri: &str, from: &Path) -> Result<Option<PathBuf>> {
        Ok(self.declaring(ns_uri, self.scope_of_uris(from), None)?.filter(|path| path != Path::new(ECORE)))
    }
}
