//! Which test files and which cases the arguments ask for.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use motet_base::{Diagnostic, Result, World};
use motet_project::{Project, config, projects_in};
use motet_suite::{Listed, Suite};

use super::Test;
use crate::console::Console;

/// Projects, each with those of its test files that were asked for.
pub type Selection = Vec<(Project, Vec<PathBuf>)>;

impl Test {
    pub(super) fn paths_and_filter(&self, world: &World) -> (&[PathBuf], String) {
        let is_path = |word: &Path| {
            let exists = world.files.is_file(word) || world.files.is_dir(word) && !word.as_os_str().is_empty();
            exists || word.extension().is_some_and(|extension| extension == "motet")
        };
        match (&self.filter, self.arguments.split_last()) {
            (None, Some((last, paths))) if !is_path(last) => (paths, last.to_string_lossy().into_owned()),
            (filter, _) => (&self.arguments, filter.clone().unwrap_or_default()),
        }
    }

    pub(super) fn select(&self, console: &Console, paths: &[PathBuf]) -> Result<Selection> {
        let mut selection = Selection::new();
        if paths.is_empty() {
            let root = self.metamodels.project(console, Path::new(""))?.root;
            self.add(console, &root, &mut selection)?;
        }
        paths.iter().try_for_each(|path| self.add(console, path, &mut selection))?;
        Ok(selection)
    }

    /// The names of the cases that `--shard` leaves to others. They take turns in the order of their names.
    /// The suites of one test stay together, since the later ones depend on the earlier.
    pub(super) fn in_other_shards(&self, suites: &[Suite], filter: &str) -> HashSet<String> {
        let Some(shard) = self.shard else { return HashSet::new() };
        let mut turns = BTreeMap::<String, Vec<String>>::new();
        for case in self.chosen(suites, filter) {
            turns.entry(case.stem().into()).or_default().push(case.name);
        }
        turns.into_values().enumerate().filter(|(index, _)| !shard.has(*index)).flat_map(|(_, names)| names).collect()
    }

    /// The cases that the filter, `--level` and `--criterion` leave.
    pub(super) fn chosen(&self, suites: &[Suite], filter: &str) -> Vec<Listed> {
        let options = self.options();
        suites
            .iter()
            .flat_map(Suite::list)
            .filter(|case| case.name.contains(filter) && case.is_picked(&options))
            .collect()
    }

    /// Adds a test file, or those of a folder. A folder outside any project stands for the projects in it too.
    fn add(&self, console: &Console, path: &Path, selection: &mut Selection) -> Result<()> {
        let files = &console.world.files;
        let project = self.metamodels.project(console, path)?;
        if let Some(program) = project.program_in(path) {
            let help = format!("its tests are in `.motet` files, and say `of {}`", program.name.text);
            return Err(
                Diagnostic::plain(format!("`{}` is a program, and no test file", path.display())).with_help(help)
            );
        }
        let found = match path.ends_with(config::FILE_NAME) && files.is_file(path) {
            true => project.test_files(&project.root)?,
            false if files.is_dir(path) => project.test_files(path)?,
            false => vec![path.to_owned()],
        };
        let inner = if project.is_configured { Vec::new() } else { projects_in(&**files, path) };
        match selection.iter_mut().find(|(known, _)| files.identity(&known.root) == files.identity(&project.root)) {
            Some((_, known)) => known.extend(found),
            None => selection.push((project, found)),
        }
        inner.iter().try_for_each(|root| self.add(console, root, selection))
    }
}

pub fn no_tests(suites: &[Suite], filter: &str) -> Diagnostic {
    let names: Vec<_> = suites.iter().flat_map(Suite::names).collect();
    if names.is_empty() {
        return Diagnostic::plain("there are no tests here")
            .with_help("tests go in `.motet` files, and `motet init` writes a first one");
    }
    let words = names.iter().flat_map(|name| name.split(' '));
    Diagnostic::plain(format!("`{filter}` is in no test's name, and is no file or folder"))
        .suggesting(filter, names.iter().map(String::as_str).chain(words))
}
