//! The files that weaving and stripping write.
//!
//! A test becomes a method of its class, on the lines where it was written. So it sees private members, `this` is
//! `Current`, and compilers and stack traces give the source's lines. For each class that has tests, a JUnit class
//! calls those methods through `Woven.java`.

mod blocks;
mod drivers;
mod package;

use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use motet_base::{Result, World};
use rustc_hash::FxHashMap;

use crate::edits::Edits;
use crate::encoding::Encoding;
use crate::hierarchy::PACKAGE_TESTS;
use crate::output::{NOTICE, Output};
use crate::plan::Plan;
use crate::sources::{File, Sources};

pub(crate) const SUPPORT: (&str, &str) = ("motet/Woven.java", include_str!("motet/Woven.java"));

/// A Java file of the woven program.
pub(crate) struct Unit<'s> {
    /// The source that it is, or that it was made for.
    pub file: &'s File,
    /// For a file that is added, its path from the source's folder.
    pub added: Option<PathBuf>,
    pub text: String,
    /// What makes it from the source, unless it is all new.
    pub edits: Option<Edits>,
}

impl<'s> Unit<'s> {
    fn edited(file: &'s File, edits: Edits, added: Option<PathBuf>) -> Self {
        Unit { file, added, text: edits.apply_all(&file.source), edits: Some(edits) }
    }

    /// Its path, if that of its source is `source`.
    pub fn path(&self, source: &Path) -> PathBuf {
        self.added.as_ref().map_or(source.into(), |added| source.with_file_name(added))
    }
}

/// Every source, with its blocks as methods, and the JUnit classes. [`SUPPORT`] is not among them.
pub(crate) fn units<'s>(plan: &Plan<'s>) -> Result<Vec<Unit<'s>>> {
    let weaver = blocks::Weaver::new(plan);
    let mut units = Vec::new();
    for file in &plan.sources.files {
        if package::has_tests(file) {
            units.push(Unit::edited(file, without_blocks(file), None));
            let path = Path::new(PACKAGE_TESTS.0).join("package-info.java");
            units.push(Unit::edited(file, package::tests(plan, &weaver, file)?, Some(path)));
        } else {
            units.push(Unit::edited(file, weaver.file(file)?, None));
        }
    }
    units.extend(drivers::drivers(plan));
    Ok(units)
}

/// The sources with their tests as JUnit tests. In a Maven or Gradle project, all that has to do with tests goes to
/// `src/test/java`, where it hides the stripped classes of `src/main/java` from the tests alone.
pub fn weave(world: &World, plan: &Plan) -> Result<Vec<Output>> {
    let mut outputs = plan.sources.other_outputs(world)?;
    let (mut test_roots, mut loose_root, mut places) = (IndexSet::new(), None, FxHashMap::default());
    for unit in units(plan)? {
        let file = unit.file;
        if unit.added.is_none() && (file.outline.blocks.is_empty() || package::has_tests(file)) {
            outputs.push(file.output(&unit.text));
            continue;
        }
        let place = places.entry(file.source.id).or_insert_with(|| plan.sources.place_in_project(file));
        let path = unit.path(&place.as_ref().map_or(file.relative.clone(), |(root, below)| root.join(below)));
        match place {
            Some((root, _)) => drop(test_roots.insert(root.clone())),
            None => drop(loose_root.get_or_insert_with(|| source_root(file))),
        }
        if path == file.relative {
            outputs.push(file.output(&unit.text));
            continue;
        } else if unit.added.is_none() {
            outputs.push(stripped(file));
        }
        let encoding = if unit.edits.is_some() { file.encoding } else { Encoding::Utf8 };
        outputs.push(Output { path, bytes: encoding.encode(&format!("{}\n{NOTICE}", unit.text)) });
    }
    let support =
        |root: PathBuf| Output { path: root.join(SUPPORT.0), bytes: format!("{}\n{NOTICE}", SUPPORT.1).into() };
    outputs.extend(test_roots.into_iter().chain(loose_root).map(support));
    Ok(outputs)
}

/// The sources without their tests. Every line keeps its number.
pub fn strip(world: &World, sources: &Sources) -> Result<Vec<Output>> {
    Ok(sources.files.iter().map(stripped).chain(sources.other_outputs(world)?).collect())
}

fn stripped(file: &File) -> Output {
    file.output(&without_blocks(file).apply_all(&file.source))
}

fn without_blocks(file: &File) -> Edits {
    let (mut edits, outline) = (Edits::default(), &file.outline);
    for mut span in outline.bare_blocks().chain(outline.wrappers.iter().map(|wrapper| wrapper.span)) {
        span.start = file.source.text[..span.start as usize].trim_end_matches([' ', '\t']).len() as u32;
        edits.replace(&file.source, span, "");
    }
    edits
}

/// The folder in which a file's package starts.
fn source_root(file: &File) -> PathBuf {
    let package = PathBuf::from_iter(file.outline.package.split('.').filter(|part| !part.is_empty()));
    let folder = file.relative.parent().filter(|folder| folder.ends_with(&package));
    folder
        .and_then(|folder| folder.ancestors().nth(package.components().count()))
        .map(PathBuf::from)
        .unwrap_or_default()
}
