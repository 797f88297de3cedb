//! Files as a commit of git has them.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use motet_base::{Diagnostic, Disk, Files, MemoryFiles, Result, normalize};

/// The machine's own files, and those of one commit in a folder that is named for it, as in `HEAD:/src/Tables.atl`.
#[derive(Clone)]
pub struct Revision {
    /// As the user gave it.
    name: String,
    commit: String,
    /// The top of the working tree.
    top: PathBuf,
    /// The commit's files, without their contents.
    listing: Arc<MemoryFiles>,
}

impl Revision {
    /// A revision of the repository that a folder is in.
    pub fn open(name: &str, folder: &Path) -> Result<Revision> {
        let refusal = |error: io::Error| Diagnostic::plain(format!("cannot read `{name}` from git: {error}"));
        let line = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).trim_end_matches(['\r', '\n']).to_owned();
        let top = PathBuf::from(line(git(&folder.join("."), &["rev-parse", "--show-toplevel"]).map_err(refusal)?));
        let commit = git(&top, &["rev-parse", "--verify", "--end-of-options", &format!("{name}^{{commit}}")]);
        let commit = line(commit.map_err(|_| refusal(io::Error::other("there is no such commit")))?);
        let paths = git(&top, &["ls-tree", "-r", "-z", "--name-only", &commit]).map_err(refusal)?;
        let mut listing = MemoryFiles::default();
        String::from_utf8_lossy(&paths).split_terminator('\0').for_each(|path| listing.insert(path, []));
        Ok(Revision { name: name.into(), commit, top, listing: Arc::new(listing) })
    }

    fn root(&self) -> PathBuf {
        format!("{}:", self.name).into()
    }

    /// Where the commit's version of a file of the working tree is read, if it has one.
    pub fn path_of(&self, file: &Path) -> Option<PathBuf> {
        let real = file.canonicalize().ok()?;
        let inside = real.strip_prefix(self.top.canonicalize().ok()?).ok()?;
        self.listing.is_file(inside).then(|| self.root().join(inside))
    }

    pub(crate) fn lacks(&self, file: &Path) -> Diagnostic {
        Diagnostic::plain(match file.is_file() {
            true => format!("`{}` is not in `{}`", file.display(), self.name),
            false => format!("cannot read `{}`: there is no such file", file.display()),
        })
    }

    fn inside(&self, path: &Path) -> Option<PathBuf> {
        normalize(path).strip_prefix(self.root()).ok().map(Path::to_owned)
    }
}

impl Files for Revision {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let Some(inside) = self.inside(path) else { return Disk.read(path) };
        self.listing.read(&inside)?;
        let parts: Vec<_> = inside.iter().map(|part| part.to_string_lossy()).collect();
        // With the line ends that a checkout would give it, since those of a template are part of its result.
        git(&self.top, &["cat-file", "--filters", &format!("{}:{}", self.commit, parts.join("/"))])
    }

    fn is_file(&self, path: &Path) -> bool {
        self.inside(path).map_or_else(|| Disk.is_file(path), |inside| self.listing.is_file(&inside))
    }

    fn is_dir(&self, path: &Path) -> bool {
        self.inside(path).map_or_else(|| Disk.is_dir(path), |inside| self.listing.is_dir(&inside))
    }

    fn is_link(&self, path: &Path) -> bool {
        Disk.is_link(path)
    }

    fn list(&self, dir: &Path) -> io::Result<Vec<PathBuf>> {
        let Some(inside) = self.inside(dir) else { return Disk.list(dir) };
        Ok(self.listing.list(&inside)?.iter().filter_map(|path| Some(dir.join(path.file_name()?))).collect())
    }

    fn identity(&self, path: &Path) -> PathBuf {
        if self.inside(path).is_some() { normalize(path) } else { Disk.identity(path) }
    }
}

/// What git prints, or what it says is wrong.
fn git(folder: &Path, arguments: &[&str]) -> io::Result<Vec<u8>> {
    let output = Command::new("git").arg("-C").arg(folder).args(arguments).stdin(Stdio::null()).output();
    let output = output.map_err(|error| io::Error::other(format!("`git` cannot be run: {error}")))?;
    let said = String::from_utf8_lossy(&output.stderr);
    match output.status.success() {
        true => Ok(output.stdout),
        false => {
            Err(io::Error::other(said.lines().next().unwrap_or_default().trim_start_matches("fatal: ").to_owned()))
        }
    }
}
