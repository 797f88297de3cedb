//! Putting the pages in a folder, in the place of an earlier report and of nothing else.

use std::path::{Path, PathBuf};

use motet_base::{Changes, Diagnostic, Disk, Files, Result, World};
use rustc_hash::FxHashSet;

use super::Site;
use crate::Report;

pub(super) const INDEX: &str = "index.html";
pub(super) const PAGES: &str = "pages";
pub(super) const STYLE: &str = "pages/motet.css";
/// What a page's `generator` says.
pub(super) const GENERATOR: &str = "motet report";

impl Report<'_> {
    /// Writes the pages, and takes away those that an earlier report had and this one has not. They are not read
    /// through the world, where a watch would take them for input.
    pub fn write_html(&self, world: &World, folder: &Path) -> Result<()> {
        let pages: Vec<_> = Site::new(world, self)
            .pages()
            .into_iter()
            .map(|(page, text)| (folder.join(page.to_string()), text))
            .collect();
        let is_foreign = |path: &Path| Disk.is_file(path) && !is_page(path);
        if let Some((path, _)) = pages.iter().find(|(path, _)| is_foreign(path)) {
            return Err(Diagnostic::plain(format!(
                "`{}` is there already, and is no page of a report",
                path.display()
            ))
            .with_help("give `--html` a folder of its own"));
        }
        let mut changes = Changes::default();
        changes.write(&folder.join(STYLE), include_bytes!("motet.css"))?;
        pages.iter().try_for_each(|(path, text)| changes.write(path, text.as_bytes()))?;
        changes.commit()?;
        let written: FxHashSet<&PathBuf> = pages.iter().map(|(path, _)| path).collect();
        let present = Disk.list(&folder.join(PAGES)).unwrap_or_default();
        let mut stale = present.iter().filter(|path| !written.contains(path) && is_page(path));
        stale.try_for_each(|path| std::fs::remove_file(path).map_err(|error| Changes::cannot_write(path, &error)))
    }
}

fn is_page(path: &Path) -> bool {
    let mark = format!("<meta name=\"generator\" content=\"{GENERATOR}\">");
    let is_marked = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).contains(&mark);
    path.extension().is_some_and(|extension| extension == "html") && Disk.read(path).is_ok_and(is_marked)
}
