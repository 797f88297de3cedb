//! A project: `motet.toml`, if there is one, together with the command line's flags.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use globset::{GlobBuilder, GlobSetBuilder};
use motet_base::{Diagnostic, Files, Result, Span, World, normalize};
use motet_formats::Loader;

use crate::config::{self, Code, Config, File, MetamodelSpec, ProgramSpec, Word};
use crate::discovery::{Discovery, Wanted};
use crate::java::Java;
use crate::variant::Domains;
use crate::{Domain, Subject};

/// What `-m` and `-c` say.
#[derive(Clone, Debug, Default)]
pub struct Flags {
    pub metamodels: Vec<(Option<String>, PathBuf)>,
    pub constraints: Vec<PathBuf>,
}

pub struct Project {
    pub world: Arc<World>,
    /// The folder of `motet.toml`, or without one the folder that the search for it began in.
    pub root: PathBuf,
    /// Whether there is a `motet.toml`.
    pub is_configured: bool,
    /// With the metamodels that flags name in the place of its own.
    pub config: Config,
    pub(crate) flags: Flags,
    pub(crate) discovery: Arc<Discovery>,
    pub(crate) domains: Domains,
    pub(crate) java: Option<Arc<Java>>,
}

impl Project {
    /// The project of the nearest `motet.toml` at or above a file or folder.
    pub fn open(world: Arc<World>, near: &Path, flags: Flags) -> Result<Project> {
        let start = normalize(if world.files.is_dir(near) { near } else { near.parent().unwrap_or(near) });
        let levels = world.files.identity(&start).components().count().max(1);
        let folders = std::iter::successors(Some(start.clone()), |folder| Some(normalize(&folder.join(".."))));
        let found = folders.take(levels + 1).find(|folder| world.files.is_file(&folder.join(config::FILE_NAME)));
        let mut config = match &found {
            Some(root) => Config::read(&world, &root.join(config::FILE_NAME))?,
            None => Config::default(),
        };
        override_metamodels(&mut config, &flags);
        let (is_configured, root) = (found.is_some(), found.unwrap_or(start));
        Ok(Project::new(world, root, is_configured, config, flags))
    }

    pub(crate) fn new(world: Arc<World>, root: PathBuf, is_configured: bool, config: Config, flags: Flags) -> Project {
        let discovery = Arc::new(Discovery::new(world.clone(), &root, &config, &flags));
        let java = Java::of(&config, root.clone()).map(Arc::new);
        Project { world, root, is_configured, config, flags, discovery, domains: Domains::default(), java }
    }

    pub fn loader(&self) -> Loader<'_> {
        Loader::new(&self.world, &*self.discovery)
    }

    /// The metamodel with this name, as the only one of a domain.
    pub fn metamodel(&self, name: &Word) -> Result<Domain> {
        Domain::load(self, &[self.find_metamodel(&Wanted::named(name, &self.root))?])
    }

    pub(crate) fn find_metamodel(&self, wanted: &Wanted) -> Result<MetamodelSpec> {
        self.discovery.metamodel(wanted)?.ok_or_else(|| {
            let name = &wanted.name.text;
            let missing = Diagnostic::error(wanted.name.span, format!("no metamodel `{name}` was found"));
            if wanted.is_uml() {
                return missing.with_help(motet_model::uml::HOW_TO_GET);
            }
            missing
                .with_help(format!("give it with `-m {name}=FILE`, or under `[metamodels]` in {}", config::FILE_NAME))
                .suggesting(name, self.config.metamodels.iter().map(|metamodel| &metamodel.name.text))
        })
    }

    /// The program or chain with this name in `motet.toml`.
    pub fn subject(&self, name: &Word) -> Result<Subject> {
        match (self.config.program(&name.text), self.config.chain(&name.text)) {
            (Some(program), _) => Subject::of_program(self, program),
            (_, Some(chain)) => Subject::of_chain(self, chain),
            _ => Err(Diagnostic::error(
                name.span,
                format!("{} has no program or chain `{}`", config::FILE_NAME, name.text),
            )
            .suggesting(&name.text, self.config.subject_names())),
        }
    }

    /// What `motet.toml` says of a program that is given by name or by file. Any other file is a program as it stands.
    pub fn program(&self, name_or_file: &Path) -> Result<ProgramSpec> {
        let (files, name) = (&self.world.files, name_or_file.to_string_lossy());
        if let Some(program) = self.config.program(&name).or_else(|| self.program_in(name_or_file)) {
            return Ok(program.clone());
        }
        if name_or_file.extension().is_none() && !files.is_file(name_or_file) {
            let message = format!("`{name}` is no file, and no program or chain of {}", config::FILE_NAME);
            return Err(Diagnostic::plain(message).suggesting(&name, self.config.subject_names()));
        }
        let stem = name_or_file.file_stem().unwrap_or_default().to_string_lossy();
        Ok(ProgramSpec::new(stem.as_ref().into(), Code::File(File::from(name_or_file.to_owned()))))
    }

    /// The first program of `motet.toml` whose code is this file.
    pub fn program_in(&self, file: &Path) -> Option<&ProgramSpec> {
        let (files, identity) = (&self.world.files, self.world.files.identity(file));
        let is_it = |own: &File| files.identity(&own.path) == identity;
        self.config.programs.iter().find(|program| program.code.file().is_some_and(is_it))
    }

    /// The project's test files in or below a folder, sorted. Hidden folders and other projects are left out.
    pub fn test_files(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        let mut globs = GlobSetBuilder::new();
        for Word { text, span } in self.config.tests.clone().unwrap_or_else(|| vec!["**/*.motet".into()]) {
            let glob = GlobBuilder::new(text.trim_start_matches("./")).literal_separator(true).build();
            globs.add(glob.map_err(|error| Diagnostic::error(span, error.kind().to_string()))?);
        }
        let globs = globs.build().map_err(|error| Diagnostic::error(Span::NONE, error.to_string()))?;
        let (files, root) = (&self.world.files, self.world.files.identity(&self.root));
        let (mut found, mut pending) = (Vec::new(), vec![normalize(folder)]);
        while let Some(folder) = pending.pop() {
            for path in files.list(&folder).unwrap_or_default() {
                if !files.is_dir(&path) {
                    let is_test = files.identity(&path).strip_prefix(&root).is_ok_and(|path| globs.is_match(path));
                    found.extend(is_test.then_some(path));
                } else if is_entered(&**files, &path) && !files.is_file(&path.join(config::FILE_NAME)) {
                    pending.push(path);
                }
            }
        }
        found.sort();
        Ok(found)
    }
}

/// The outermost folders below one that have a `motet.toml`, sorted.
pub fn projects_in(files: &dyn Files, folder: &Path) -> Vec<PathBuf> {
    let below = |folder: PathBuf| match files.is_file(&folder.join(config::FILE_NAME)) {
        true => vec![folder],
        false => projects_in(files, &folder),
    };
    let entries = files.list(folder).unwrap_or_default().into_iter();
    entries.filter(|path| files.is_dir(path) && is_entered(files, path)).flat_map(below).collect()
}

/// Whether a search for tests goes into a folder, which it does unless that is hidden or a link.
fn is_entered(files: &dyn Files, folder: &Path) -> bool {
    !folder.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".")) && !files.is_link(folder)
}

/// A name that flags give files to keeps only its constraints from `motet.toml`.
fn override_metamodels(config: &mut Config, flags: &Flags) {
    for (name, _) in &flags.metamodels {
        let Some(name) = name else { continue };
        let files = flags.metamodels.iter().filter(|(other, _)| other.as_ref() == Some(name));
        let files = files.map(|(_, path)| File::from(path.clone())).collect();
        match config.metamodels.iter_mut().find(|metamodel| metamodel.name.text == *name) {
            Some(metamodel) => metamodel.files = files,
            None => config.metamodels.push(MetamodelSpec::new(name.as_str().into(), files)),
        }
    }
}
