//! `--diff REV`: the lines that a revision does not have.

use std::ops::Range;
use std::sync::Arc;

use motet_base::{Diagnostic, FileId, Files, Result, Source};
use motet_mutate::Mutant;
use motet_project::{Project, Revision};
use similar::{DiffTag, TextDiff};

/// Runs of lines, counted from 1, each with its file.
pub struct Changed(Vec<(FileId, Range<usize>)>);

impl Changed {
    pub fn since<'a>(name: &str, project: &Project, files: impl Iterator<Item = &'a Arc<Source>>) -> Result<Self> {
        let (revision, mut changed) = (Revision::open(name, &project.root)?, Vec::new());
        for file in files {
            let unreadable =
                |error| Diagnostic::plain(format!("cannot read `{}` at `{name}`: {error}", file.path.display()));
            let old = revision.path_of(&file.path).map(|path| revision.read(&path)).transpose().map_err(unreadable)?;
            let [old, new] = [old.unwrap_or_default(), project.world.read_bytes(&file.path)?].map(|bytes| {
                String::from_utf8_lossy(&bytes).trim_start_matches('\u{FEFF}').replace("\r\n", "\n").replace('\r', "\n")
            });
            let [old, new] = [&old, &new].map(|text| text.lines().collect::<Vec<_>>());
            let diff = TextDiff::from_slices(&old, &new);
            let added = diff.ops().iter().filter(|op| matches!(op.tag(), DiffTag::Insert | DiffTag::Replace));
            changed.extend(added.map(|op| (file.id, op.new_range().start + 1..op.new_range().end + 1)));
        }
        Ok(Changed(changed))
    }

    pub fn has(&self, mutant: &Mutant) -> bool {
        let own = mutant.lines();
        self.0
            .iter()
            .any(|(file, lines)| *file == mutant.source.id && lines.start <= *own.end() && *own.start() < lines.end)
    }
}
