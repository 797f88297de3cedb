//! The files of a project that has no `motet.toml` yet.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use motet_base::{Resolver, World, normalize};
use motet_model::{ecore, percent, uml};

use super::launch::Launch;
use super::{ant, launch};
use crate::config::{Config, ECORE, FILE_NAME, extension};
use crate::discovery::nearby::{self, shared_ending, shared_start};
use crate::{Flags, Project};

pub(super) struct Survey {
    pub world: Arc<World>,
    pub folder: PathBuf,
    /// Sorted, and without those of other projects further down, or the models that come with UML2.
    files: Vec<PathBuf>,
    pub is_cut_short: bool,
    pub launches: Vec<Launch>,
    /// The project with nothing said of it.
    pub bare: Project,
}

/// Whether a file is named as Eclipse names those of UML profiles.
pub(super) fn is_profile(file: &Path) -> bool {
    file.to_string_lossy().ends_with(".profile.uml")
}

impl Survey {
    pub fn new(world: &Arc<World>, folder: &Path) -> Survey {
        let nearby::Walk { mut files, is_cut_short } = nearby::walk(&*world.files, folder);
        let configs = files.iter().filter(|file| file.ends_with(FILE_NAME));
        let inner: Vec<_> =
            configs.filter_map(|it| it.parent()).filter(|&it| it != folder).map(Path::to_owned).collect();
        let is_of_uml2 = |file: &Path| uml::pathmap(&file.file_name().unwrap_or_default().to_string_lossy()).is_some();
        files.retain(|file| !is_of_uml2(file) && !inner.iter().any(|inner| file.starts_with(inner)));
        files.sort();
        let bare = Project::new(world.clone(), folder.into(), false, Config::default(), Flags::default());
        let launches = Vec::new();
        let mut survey = Survey { world: world.clone(), folder: folder.into(), files, is_cut_short, launches, bare };
        let configured = survey.files(&["launch"]).filter_map(|script| launch::read(&survey, script));
        survey.launches =
            configured.chain(survey.files(&["xml", "ant"]).flat_map(|it| ant::read(&survey, it))).collect();
        survey
    }

    pub fn all_files(&self) -> &[PathBuf] {
        &self.files
    }

    pub fn files(&self, extensions: &[&str]) -> impl Iterator<Item = &Path> {
        self.files.iter().map(PathBuf::as_path).filter(|file| extensions.contains(&&*extension(file)))
    }

    /// The file that a script means by a path, a workspace's path, a URI or a namespace. Scripts name ATL's compiled
    /// files, and outlive moves and renamings, so the last resort is the file whose path ends most alike.
    pub fn locate(&self, written: &str, script: &Path) -> Option<PathBuf> {
        let written = written.trim_start_matches("uri:").trim_start_matches("ext:").replace('\\', "/");
        if [ecore::NS_URI_TEXT, "#EMF", "%EMF"].contains(&&*written) {
            return Some(ECORE.into());
        }
        let mut path =
            PathBuf::from(&*percent::decode(written.trim_start_matches("${workspace_loc:").trim_end_matches('}')));
        if matches!(&*extension(&path), "asm" | "emftvm") {
            path.set_extension("atl");
        }
        let beside = normalize(&script.parent()?.join(&path));

        let alike = self.files.iter().filter(|file| file.file_name() == path.file_name());
        let discovery = &self.bare.discovery;
        let exact = Some(beside).filter(|beside| self.world.files.is_file(beside));
        exact
            .or_else(|| {
                alike.rev().max_by_key(|file| (shared_ending(file, &path), shared_start(file, script))).cloned()
            })
            .or_else(|| discovery.file(&path.to_string_lossy(), script).ok()?)
            .or_else(|| discovery.package(&written, script).ok()?)
    }
}
