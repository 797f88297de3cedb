//! Which of a project's Acceleo modules are generators, and which only parts of those.

use std::path::{Path, PathBuf};

use motet_acceleo::Outline;
use rustc_hash::{FxHashMap, FxHashSet};

use super::survey::Survey;

/// The modules that can be read. Any other is left for wiring to report.
pub(super) struct Modules<'a> {
    outlines: FxHashMap<&'a Path, Outline>,
    parts: FxHashSet<&'a Path>,
}

impl<'a> Modules<'a> {
    pub fn of(survey: &'a Survey) -> Self {
        let (mut outlines, mut imported) = (FxHashMap::default(), FxHashSet::<PathBuf>::default());
        for path in survey.files(&["mtl"]) {
            if let Ok((outline, others)) = Outline::with_imports(&survey.world, path) {
                imported.extend(others.iter().map(|other| survey.world.files.identity(other)));
                outlines.insert(path, outline);
            }
        }
        let is_part = |path: &&Path| {
            let Outline { has_main, first_writer, .. } = &outlines[path];
            !has_main && (first_writer.is_none() || imported.contains(&survey.world.files.identity(path)))
                || is_built_copy(survey, path)
        };
        Modules { parts: outlines.keys().copied().filter(is_part).collect(), outlines }
    }

    pub fn is_part(&self, path: &Path) -> bool {
        self.parts.contains(path)
    }

    /// The template to start with, for a module that marks none.
    pub fn unmarked_main(&self, path: &Path) -> Option<&str> {
        self.outlines.get(path).filter(|outline| !outline.has_main)?.first_writer.as_deref()
    }
}

/// Eclipse copies the modules under `src` to `bin`, and Maven to `target/classes`.
fn is_built_copy(survey: &Survey, path: &Path) -> bool {
    let is_output = |folder: &&Path| folder.ends_with("bin") || folder.ends_with("target/classes");
    let inside = path.ancestors().find(is_output).and_then(|folder| path.strip_prefix(folder).ok());
    inside.is_some_and(|inside| survey.files(&["mtl"]).any(|other| other != path && other.ends_with(inside)))
}
