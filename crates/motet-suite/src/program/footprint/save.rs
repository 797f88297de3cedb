//! Today's footprints as tests. Each is run first, and is kept only if it passes.

use std::path::PathBuf;

use motet_explore::{Path, RulePaths, conjunction};
use motet_notation::{quote, quote_name};
use motet_project::{Project, Subject};
use rayon::prelude::*;

use super::Footprint;
use crate::Options;
use crate::library::{Home, Library, TestFile};
use crate::syntax::CheckKind;
use crate::writing::{append, indented};

/// What a test may need to pass in spite of the program's other faults, the least first.
const ALLOWANCES: [&str; 4] =
    ["", "  allow invalid output\n", "  allow errors\n", "  allow invalid output\n  allow errors\n"];

pub struct Saved {
    /// The earlier text, and then the new tests.
    pub text: String,
    pub added: usize,
    /// The paths that have no test, by their numbers, each with the reason.
    pub left_out: Vec<(usize, &'static str)>,
}

/// Adds a test for each path that the `earlier` text of a file has none for, as told by its `for` and `when`.
pub fn footprint_tests(
    project: &Project,
    subject: &Subject,
    rules: &[RulePaths],
    earlier: &str,
    search: &motet_search::Options,
) -> Saved {
    let (schema, known) = (&*subject.domain.schema, earlier.replace("\r\n", "\n"));
    let (options, program) = (Options { search: search.clone(), ..Options::default() }, quote_name(&subject.name.text));
    let body = |path: &Path| -> Result<Option<String>, &'static str> {
        let trail = &path.trail;
        let conditions = [&trail.conditions[..], &trail.provisos].concat();
        if trail.footprint.pattern.objects.is_empty() {
            return Err("it makes no object");
        }
        if conditions.iter().any(|it| !it.is_standard) || trail.variables.iter().any(|it| it.class.is_none()) {
            return Err("OCL cannot say its condition");
        }
        let mut head = String::new();
        if !trail.variables.is_empty() {
            head += &format!("  for {}\n", trail.declarations(schema));
        }
        if !conditions.is_empty() {
            head += &format!("  when {}\n", conjunction(&conditions).replace('\n', "\n    "));
        }
        let is_it =
            |test: &str| test.starts_with(&format!("{} ", trail.rule)) && test.contains(&format!("{{\n{head}  expect"));
        if known.split("footprint \"").skip(1).any(is_it) {
            return Ok(None);
        }
        let pattern = indented(&trail.footprint.print(schema), 2);
        let mut variants =
            ALLOWANCES.iter().map(|allowance| format!("{{\n{head}  expect {{\n{pattern}  }}\n{allowance}}}\n"));
        let passing =
            variants.find(|body| passes(project, subject, &format!("footprint \"\" of {program} {body}"), &options));
        passing.map(Some).ok_or("its footprint, as OCL, is not in the output for all such sources")
    };
    let paths: Vec<_> = rules.iter().flat_map(|rule| &rule.paths).collect();
    let bodies: Vec<_> = paths.par_iter().map(|path| body(path)).collect();
    let mut saved = Saved { text: earlier.into(), added: 0, left_out: Vec::new() };
    for ((path, body), number) in paths.into_iter().zip(bodies).zip(1..) {
        match body {
            Ok(Some(body)) => {
                let name = (1..)
                    .map(|count| quote(&format!("{} {count}", path.trail.rule)))
                    .find(|name| !saved.text.contains(name));
                append(&mut saved.text, &format!("footprint {} of {program} {body}", name.unwrap_or_default()));
                saved.added += 1;
            }
            Ok(None) => {}
            Err(reason) => saved.left_out.push((number, reason)),
        }
    }
    saved
}

fn passes(project: &Project, subject: &Subject, text: &str, options: &Options) -> bool {
    let world = &project.world;
    let syntax = crate::parse(&world.add("", text), world.limits);
    let Ok(file) = syntax.and_then(|syntax| TestFile::new(PathBuf::new(), syntax)) else { return false };
    let mut library = Library::default();
    library.files.push(file);
    let home = Home { world, library: &library, index: 0 };
    home.file().syntax.checks.iter().all(|check| {
        let CheckKind::Footprint(test) = &check.kind else { return false };
        Footprint::new(project, subject, home, test)
            .and_then(|it| it.run(options))
            .is_ok_and(|it| it.failures.is_empty())
    })
}
