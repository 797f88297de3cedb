//! Stored results: `snapshots/FILE/TEST/INPUT/` beside the test file.
//!
//! The folder has the generated files, each output model in the object notation, and what was printed.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use motet_base::{Changes, Diagnostic, Result, Span};
use motet_ir::ModelId;
use motet_project::Run;
use rustc_hash::FxHashMap;

use super::oracle::Oracle;
use crate::TestResult;
use crate::files::{Sample, Tree, read_tree};
use crate::library::Home;
use crate::result::Findings;
use crate::stage::Scene;
use crate::syntax::{Check, CheckKind, ClauseKind, Expect, Given, Test};

/// What `INPUT` is for a test that reads no file.
const INLINE: &str = "given";
const PRINTED: &str = "stdout.txt";

#[derive(Clone, Copy)]
pub(crate) struct Snapshot<'a> {
    pub folder: &'a Path,
    /// One that differs is replaced, and is no failure.
    pub updates: bool,
}

/// New contents for a snapshot's folder.
#[derive(Clone, Debug)]
pub struct Update {
    folder: PathBuf,
    files: Tree,
    /// The files that it has and should no longer have.
    stale: Vec<String>,
}

/// Writes the new snapshots of the tests that passed: all of them, or none.
pub fn apply_updates(results: &[TestResult]) -> Result<()> {
    let updates = || results.iter().filter_map(|result| result.update.as_ref());
    let mut changes = Changes::default();
    for update in updates() {
        Run { files: update.files.clone(), ..Run::default() }.stage_files(&update.folder, &mut changes)?;
    }
    changes.commit()?;
    let mut stale = updates().flat_map(|update| update.stale.iter().map(|name| update.folder.join(name)));
    stale.try_for_each(|path| std::fs::remove_file(&path).map_err(|error| Changes::cannot_write(&path, &error)))
}

/// The folder of each of a test's cases.
pub(super) fn folders(home: Home, check: &Check, test: &Test, samples: &[Option<Sample>]) -> Result<Vec<PathBuf>> {
    let has_snapshot = |test: &Test| {
        test.body.clauses.iter().any(|clause| matches!(clause.kind, ClauseKind::Expect(_, Expect::Snapshot)))
    };
    let is_rival = |other: &Check| {
        other.span < check.span
            && other.name.text == check.name.text
            && matches!(&other.kind, CheckKind::Test(other) if has_snapshot(other))
    };
    if has_snapshot(test) && home.file().syntax.checks.iter().any(is_rival) {
        return Err(Diagnostic::error(check.name.span, "an earlier test has this name, and so the same snapshot"));
    }
    let file = home.file().path.file_stem().unwrap_or_default().to_string_lossy();
    let folder = home.path("snapshots").join(&*file).join(as_file_name(&check.name.text));
    let given_file = test.body.clauses.iter().find_map(|clause| match &clause.kind {
        ClauseKind::Given(_, Given::File(name)) => name.text.rsplit('/').next(),
        _ => None,
    });
    let names: Vec<_> = samples
        .iter()
        .map(|sample| sample.as_ref().map(|sample| sample.name.as_str()).or(given_file).unwrap_or(INLINE))
        .collect();
    let stem = |name: &str| Path::new(name).with_extension("").to_string_lossy().into_owned();
    let mut uses: FxHashMap<_, usize> = FxHashMap::default();
    names.iter().for_each(|name| *uses.entry(stem(name)).or_default() += 1);
    Ok(names
        .iter()
        .map(|name| folder.join(as_file_name(&if uses[&stem(name)] > 1 { name.to_string() } else { stem(name) })))
        .collect())
}

/// A text with `%XX` for each character that some file system refuses or takes for something else.
fn as_file_name(text: &str) -> String {
    let mut name = String::new();
    for (at, c) in text.char_indices() {
        let is_at_an_end = at == 0 || at + 1 == text.len();
        let is_special = c.is_ascii_control() || r#"/\:*?"<>|%"#.contains(c) || is_at_an_end && matches!(c, '.' | ' ');
        let _ = if is_special { write!(name, "%{:02X}", c as u32) } else { name.write_char(c) };
    }
    if name.is_empty() { "%".into() } else { name }
}

impl Oracle<'_> {
    pub fn check_snapshot(
        &self,
        Snapshot { folder, updates }: Snapshot,
        scene: &Scene,
        models: &[ModelId],
        run: &Run,
        head: Span,
        findings: &mut Findings,
    ) -> Result<()> {
        let (mut copy, mut actual) = (scene.clone(), self.tree_after(run)?);
        let name = |&model: &ModelId| {
            let name = format!("{}.{}", as_file_name(&scene.models[model.0].name), motet_notation::EXTENSION);
            (model, unused(&actual, name))
        };
        let names: Vec<_> = models.iter().map(name).collect();
        // References to other files are written as seen from the snapshot.
        names.iter().for_each(|(model, name)| copy.store.set_path(scene.models[model.0].resource, folder.join(name)));
        for (model, name) in &names {
            actual.insert(name.clone(), motet_notation::print(&copy.store, scene.models[model.0].resource));
        }
        if !run.printed.is_empty() || actual.is_empty() {
            actual.insert(unused(&actual, PRINTED.into()), run.printed.clone());
        }
        let stored = read_tree(self.stage.world(), folder)?;
        let failures = match self.compare_snapshot(&mut copy, folder, &names, &stored, &actual, head) {
            // The metamodel may have changed so that the old snapshot no longer reads.
            Err(unreadable) => vec![unreadable],
            Ok(failures) => failures,
        };
        if updates && !failures.is_empty() {
            let stale = stored.into_keys().filter(|name| !actual.contains_key(name)).collect();
            findings.update = Some(Update { folder: folder.to_owned(), files: actual, stale });
            findings.remarks = vec!["snapshot written".into(), folder.display().to_string()];
        } else if let Some((last, others)) = failures.split_last() {
            findings.failures.extend_from_slice(others);
            findings
                .failures
                .push(last.clone().with_help(format!("`motet test --update` writes `{}`", folder.display())));
        }
        Ok(())
    }

    /// Models are compared as graphs, and the rest as text.
    fn compare_snapshot(
        &self,
        copy: &mut Scene,
        folder: &Path,
        models: &[(ModelId, String)],
        stored: &Tree,
        actual: &Tree,
        head: Span,
    ) -> Result<Vec<Diagnostic>> {
        if stored.is_empty() {
            return Ok(vec![Diagnostic::error(head, "there is no snapshot yet")]);
        }
        let (mut failures, mut texts) = (Vec::new(), stored.clone());
        for (model, name) in models {
            if let Some((text, printed)) =
                texts.get_mut(name).zip(actual.get(name)).filter(|(text, printed)| text != printed)
            {
                text.clone_from(printed);
                let differences = self.differences_from_file(copy, &folder.join(name), *model)?;
                failures.extend(self.unlike(copy, *model, differences, head));
            }
        }
        Ok([failures, self.masks.compare_trees(&texts, actual, head)].concat())
    }
}

/// A name that no generated file has.
fn unused(tree: &Tree, mut name: String) -> String {
    while tree.contains_key(&name) {
        name.insert(0, '_');
    }
    name
}
