//! The inputs to start from: the files of examples and tests, and the strings in tests.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use motet_base::{Disk, Files, MemoryFiles};

use crate::targets::{Strings, Target};

/// One file among the others of its folder.
#[derive(Clone)]
pub struct Case {
    pub folder: Arc<Folder>,
    pub path: PathBuf,
    pub text: Arc<[u8]>,
}

pub struct Folder {
    name: String,
    pub files: MemoryFiles,
    pub paths: Vec<PathBuf>,
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} in {}: {:?}", self.path.display(), self.folder.name, String::from_utf8_lossy(&self.text))
    }
}

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn files_in(path: &Path) -> Vec<PathBuf> {
    if path.is_dir() {
        Disk.list(path).unwrap().iter().flat_map(|path| files_in(path)).collect()
    } else {
        vec![path.into()]
    }
}

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|extension| own == *extension))
}

impl Folder {
    fn read(name: &str) -> Folder {
        let (mut folder, top) =
            (Folder { name: name.into(), files: MemoryFiles::default(), paths: Vec::new() }, root().join(name));
        for path in files_in(&top).iter().filter(|path| !has_extension(path, &["rs"])) {
            folder.add(path.strip_prefix(&top).unwrap(), &Disk.read(path).unwrap());
        }
        folder
    }

    fn add(&mut self, path: impl Into<PathBuf>, text: &[u8]) {
        let path = path.into();
        self.files.insert(&path, text);
        self.paths.push(path);
    }
}

pub fn of(target: &Target) -> Vec<Case> {
    let examples = Disk.list(&root().join("examples")).unwrap();
    let examples = examples.iter().filter(|path| path.is_dir());
    let examples = examples.map(|path| format!("examples/{}", path.file_name().unwrap().display()));
    let mut cases = Vec::new();
    for name in examples.chain(target.folders.iter().map(|name| format!("crates/motet-{name}"))) {
        let folder = Arc::new(Folder::read(&name));
        for path in folder.paths.iter().filter(|path| has_extension(path, target.extensions)) {
            cases.push(Case {
                folder: folder.clone(),
                path: path.clone(),
                text: folder.files.read(path).unwrap().into(),
            });
        }
    }
    cases.extend(target.strings.iter().flat_map(from_strings));
    cases
}

fn from_strings(strings: &Strings) -> Vec<Case> {
    let sources = files_in(&root().join(format!("crates/motet-{}", strings.tests)));
    let sources = sources.iter().filter(|path| has_extension(path, &["rs"]));
    let texts: Vec<_> = sources.flat_map(|path| literals(&std::fs::read_to_string(path).unwrap())).collect();
    let mut folder = Folder::read(&format!("crates/motet-{}", strings.folder));
    strings.more.iter().for_each(|(path, text)| folder.add(path, text.as_bytes()));
    let folder = Arc::new(folder);
    let case =
        |text: String| Case { folder: folder.clone(), path: strings.path.into(), text: text.into_bytes().into() };
    strings.frames.iter().flat_map(|frame| texts.iter().map(|text| case(frame.replace('…', text)))).collect()
}

/// The string literals of Rust source, near enough.
fn literals(source: &str) -> Vec<String> {
    let (mut found, mut rest) = (Vec::new(), source);
    while let Some((before, after)) = rest.split_once('"') {
        rest = after;
        let hashes = &before[before.trim_end_matches('#').len()..];
        if before.ends_with('\'') {
            continue;
        } else if before.trim_end_matches('#').ends_with('r') {
            let (text, after) = rest.split_once(&format!("\"{hashes}")).unwrap_or_default();
            found.push(text.to_owned());
            rest = after;
            continue;
        }
        let (mut text, mut characters) = (String::new(), rest.chars());
        while let Some(c) = characters.next().filter(|&c| c != '"') {
            let escaped = (c == '\\').then(|| characters.next()).flatten();
            text.push(escaped.map_or(c, |c| "nrt".find(c).map_or(c, |index| ['\n', '\r', '\t'][index])));
        }
        found.push(text);
        rest = characters.as_str();
    }
    found.retain(|text| text.len() > 5);
    found
}
