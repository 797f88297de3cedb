//! Findings as tests, which fail until the program is mended.

use std::path::{Path, PathBuf};

use motet_base::{Changes, Diagnostic, Result, counted};
use motet_notation::{quote, quote_name};
use motet_project::{Project, config};
use motet_search::Space;
use motet_search::check::{Finding, What};
use motet_suite::writing::{append, given, text_so_far};

/// The file for a subject's tests: the one named, or one where `motet test` will find it.
pub fn destination(project: &Project, subject: &str, named: Option<&Path>, what: &str) -> Result<PathBuf> {
    if !project.config.has_subject(subject) {
        let message = format!("a test names its program, and no {} names `{subject}`", config::FILE_NAME);
        return Err(Diagnostic::plain(message).with_help("add it under `[programs]`, or run `motet init`"));
    }
    test_file(project, subject, named, what)
}

/// The same, for a subject that tests can name without `motet.toml`.
pub fn test_file(project: &Project, subject: &str, named: Option<&Path>, what: &str) -> Result<PathBuf> {
    if let Some(named) = named {
        return Ok(named.to_owned());
    }
    let folder = match project.config.tests.iter().flatten().next() {
        Some(glob) => {
            let is_literal = |part: &&str| !part.contains(['*', '?', '[', '{']) && !part.ends_with(".motet");
            project.root.join(glob.text.split('/').take_while(is_literal).collect::<PathBuf>())
        }
        None => {
            let tests = project.test_files(&project.root)?;
            tests.first().and_then(|file| file.parent()).unwrap_or(&project.root).to_owned()
        }
    };
    Ok(folder.join(format!("{}-{what}.motet", subject.replace(['/', '\\'], "_"))))
}

/// Adds the tests that the file does not have yet. Gives a line that says so.
pub fn stage(
    project: &Project,
    subject: &str,
    space: &Space,
    findings: &[Finding],
    file: &Path,
    changes: &mut Changes,
) -> Result<String> {
    let (mut text, mut added) = (text_so_far(&project.world, file)?, 0);
    for finding in findings.iter().filter(|finding| matches!(finding.what, What::Error | What::InvalidOutput)) {
        let head = format!("test {} of {}", quote(&finding.key), quote_name(subject));
        let Some(witness) = finding.witness().filter(|_| !text.contains(&head)) else { continue };
        let comment = finding.diagnostic.message.replace(char::is_control, " ");
        append(&mut text, &format!("// {comment}\n{head} {{\n{}}}\n", given(space, &witness.input)));
        added += 1;
    }
    if added > 0 {
        changes.write(file, text.as_bytes())?;
    }
    Ok(added_tests(added, file))
}

/// With none to add, no file is written, and so none is named.
pub fn added_tests(count: usize, file: &Path) -> String {
    match count {
        0 => "there is no new test to save".into(),
        _ => format!("added {} to {}", counted(count, "test"), file.display()),
    }
}
