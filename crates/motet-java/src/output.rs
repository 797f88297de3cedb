//! Writing the output folder, and never a source.

use std::fs;
use std::path::{Path, PathBuf};

use motet_base::{Changes, Diagnostic, Result};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::Sources;
use crate::encoding::Encoding;

/// The file that marks an output folder inside a source folder, so that it is not read as sources.
pub(crate) const FOLDER_MARK: &str = ".motet-woven";
const FOLDER_NOTICE: &str = "format 1\nThis folder is the output of motet weave, which does not read it as sources.\n";
/// The last line of each file that has no source of its own path. At the end, it moves no other line.
pub(crate) const NOTICE: &str = "// Written by motet weave, which will replace or remove this file.\n";

pub struct Output {
    /// From the output folder.
    pub path: PathBuf,
    pub bytes: Vec<u8>,
}

/// Writes the files that differ from what the folder has, and removes those tests of an earlier weaving that are gone.
pub fn write(sources: &Sources, outputs: &[Output], folder: &Path) -> Result<()> {
    let real_folder = real(folder);
    let roots: Vec<_> = sources.roots.iter().map(|root| real(root)).collect();
    let java = sources.files.par_iter().map(|file| &file.source.path);
    let read: FxHashSet<_> =
        java.chain(sources.others.par_iter().map(|other| &other.path)).map(|path| real(path)).collect();
    let refusal = |message: String| Diagnostic::plain(message).with_help("give `--out` a folder of its own");
    if roots.contains(&real_folder)
        || read.iter().any(|path| path.starts_with(&real_folder)) && is_inside(&real_folder, &roots)
    {
        return Err(refusal(format!("the output folder `{}` holds sources", folder.display())));
    }
    let is_source = |path: &Path| read.contains(path) || is_inside(path, &roots) && !is_inside(&real_folder, &roots);
    let paths: Vec<_> = outputs.iter().map(|output| folder.join(&output.path)).collect();
    if let Some(path) = paths.par_iter().find_first(|path| is_source(&real(path))) {
        return Err(refusal(format!("`{}` would be written among the sources", path.display())));
    }
    let mut written = FxHashSet::default();
    if let Some(path) = paths.iter().find(|path| !written.insert(path.as_path())) {
        return Err(Diagnostic::plain(format!("two files would be written to `{}`", path.display())));
    }
    let mark = is_inside(&real_folder, &roots).then(|| stage(&folder.join(FOLDER_MARK), FOLDER_NOTICE.as_bytes()));
    let staged: Vec<_> = paths.par_iter().zip(outputs).map(|(path, output)| stage(path, &output.bytes)).collect();
    mark.into_iter().chain(staged).collect::<Result<Vec<_>>>()?.into_iter().try_for_each(Changes::commit)?;
    remove_stale(folder, &|path| written.contains(path) || is_source(&real(path)))
}

/// A file that stays as it is keeps its date, so that a build has less to do.
fn stage(path: &Path, bytes: &[u8]) -> Result<Changes> {
    let mut changes = Changes::default();
    if !(path.is_file() && fs::read(path).is_ok_and(|old| old == bytes)) {
        changes.write(path, bytes)?;
    }
    Ok(changes)
}

fn is_inside(path: &Path, roots: &[PathBuf]) -> bool {
    roots.iter().any(|root| path.starts_with(root))
}

/// The path without links, whether or not it exists yet.
fn real(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.into());
    let resolved = |known: &Path| Some(known.canonicalize().ok()?.join(absolute.strip_prefix(known).ok()?));
    motet_base::normalize(&absolute.ancestors().find_map(resolved).unwrap_or(absolute.clone()))
}

fn remove_stale(folder: &Path, is_kept: &dyn Fn(&Path) -> bool) -> Result<()> {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let (path, Ok(kind)) = (entry.path(), entry.file_type()) else { continue };
        let has_notice = || fs::read(&path).is_ok_and(|bytes| Encoding::decode(bytes).1.ends_with(NOTICE));
        if kind.is_dir() {
            remove_stale(&path, is_kept)?;
        } else if kind.is_file() && path.extension().is_some_and(|end| end == "java") && !is_kept(&path) && has_notice()
        {
            fs::remove_file(&path).map_err(|error| Changes::cannot_write(&path, &error))?;
        }
    }
    Ok(())
}
