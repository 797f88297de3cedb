//! Writing files whole or not at all.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::files::or_here;
use crate::{Diagnostic, Result};

/// Starts the name of a staged file. One stays behind if the process is killed, so listings leave them out.
pub(crate) const STAGED: &str = ".motet-staged-";

/// New contents for some files. Each is written beside its file, and none takes its place before [`Changes::commit`].
#[derive(Default)]
pub struct Changes {
    staged: Vec<(TempPath, PathBuf)>,
}

impl Changes {
    pub fn write(&mut self, path: &Path, bytes: &[u8]) -> Result<()> {
        self.write_with(path, |out| out.write_all(bytes).map_err(|error| Self::cannot_write(path, &error)))
    }

    /// Stages a file whose contents `fill` streams. Missing folders are made.
    pub fn write_with(&mut self, path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        let failed = |error: io::Error| Self::cannot_write(path, &error);
        // Renaming over a link would replace the link and leave the file behind it as it was.
        let destination = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let old = destination.metadata().ok();
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return Err(failed(io::Error::other("it is not a regular file")));
        }
        let dir = or_here(destination.parent().unwrap_or(Path::new("")));
        std::fs::create_dir_all(dir).map_err(failed)?;
        let create = |name: &Path| std::fs::File::create_new(name);
        let mut file = tempfile::Builder::new().prefix(STAGED).make_in(dir, create).map_err(failed)?;
        if let Some(old) = old {
            file.as_file().set_permissions(old.permissions()).map_err(failed)?;
        }
        let mut out = BufWriter::with_capacity(1 << 16, file.as_file_mut());
        fill(&mut out)?;
        out.flush().map_err(failed)?;
        drop(out);
        self.staged.push((file.into_temp_path(), destination));
        Ok(())
    }

    pub fn commit(self) -> Result<()> {
        self.staged.into_iter().try_for_each(|(staged, path)| {
            staged.persist(&path).map_err(|error| Self::cannot_write(&path, &error.error))
        })
    }

    pub fn cannot_write(path: &Path, error: &io::Error) -> Diagnostic {
        Diagnostic::plain(format!("cannot write `{}`: {error}", path.display()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_was_left_staged_is_not_listed() {
        let (dir, mut changes) = (tempfile::tempdir().unwrap(), Changes::default());
        changes.write(&dir.path().join("a.txt"), b"new").unwrap();
        assert!(crate::Files::list(&crate::Disk, dir.path()).unwrap().is_empty());
    }

    #[test]
    fn nothing_changes_before_the_commit() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("a.txt");
        std::fs::write(&path, "old").unwrap();
        let stage = || {
            let mut changes = Changes::default();
            changes.write(&path, b"new").unwrap();
            changes
        };
        drop(stage());
        assert_eq!(std::fs::read_to_string(&path).unwrap(), "old");
        stage().commit().unwrap();
        assert_eq!(std::fs::read_to_string(&path).unwrap(), "new");
        assert_eq!(std::fs::read_dir(dir.path()).unwrap().count(), 1);
    }
}
