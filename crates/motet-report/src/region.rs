//! Places as code hosts name them.

use std::path::{Component, Path};

use motet_base::{Span, World};

/// Lines and columns count from 1, columns in characters. The end is just past the last character.
pub(crate) struct Region {
    /// With `/` between its parts. It is relative to the root of the file's git repository, if that is in one.
    pub path: String,
    pub start: (usize, usize),
    pub end: (usize, usize),
}

impl Region {
    /// None for a place in no file.
    pub fn of(world: &World, span: Span) -> Option<Region> {
        let span = world.outermost(span);
        let source = world.source(span.file).filter(|source| world.files.is_file(&source.path))?;
        let [start, end] = [span.start, span.end].map(|offset| source.location(offset as usize));
        let path = within_repository(world, &source.path);
        Some(Region { path, start: (start.line, start.column), end: (end.line, end.column) })
    }
}

fn within_repository(world: &World, path: &Path) -> String {
    let (files, whole) = (&world.files, world.files.identity(path));
    let is_root = |folder: &&Path| files.is_dir(&folder.join(".git")) || files.is_file(&folder.join(".git"));
    let path = whole.ancestors().find(is_root).and_then(|root| whole.strip_prefix(root).ok()).unwrap_or(path);
    let name = |part: Component| match part {
        Component::CurDir | Component::RootDir => None,
        part => Some(part.as_os_str().display().to_string().replace(r"\\?\", "")),
    };
    // A drive is the first part of an absolute path, as in a file's URI.
    let root = if path.has_root() { "/" } else { "" };
    format!("{root}{}", path.components().filter_map(name).collect::<Vec<_>>().join("/"))
}
