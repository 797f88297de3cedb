//! Findings as tests, which fail until the program is mended.

use std::path::{Path, PathBuf};

use motet_base::{Changes, Diagnostic, Result, counted};
use motet_project::{Project, config};
use motet_search::Space;
use motet_search::check::{Finding, What};

/// The file for a subject's tests: the one named, or one where `motet test` will find it.
pub fn destination(project: &Project, subject: &str, named: Option<&Path>, what: &str) -> Result<PathBuf> {
    if !project.config.subject_names().any(|known| known == subject) {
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
    let mut text =
        if project.world.files.is_file(file) { project.world.read(file)?.text.clone() } else { String::new() };
    let mut added = 0;
    for finding in findings.iter().filter(|finding| matches!(finding.what, What::Error | What::InvalidOutput)) {
        let head = format!("test {} of {}", motet_notation::quote(&finding.key), word(subject));
        let Some(witness) = finding.witness().filter(|_| !text.contains(&head)) else { continue };
        if !text.is_empty() {
            text += if text.ends_with('\n') { "\n" } else { "\n\n" };
        }
        text += &format!("// {}\n{head} {{\n", finding.diagnostic.message.replace(char::is_control, " "));
        for free in &space.inputs {
            let model =
                if space.inputs.len() > 1 { word(&space.models[free.model.0].name) + " " } else { String::new() };
            let objects = motet_notation::print(&witness.input, free.resource);
            let objects: String = objects.lines().map(|line| format!("    {line}\n")).collect();
            text += &format!("  given {model}{{\n{objects}  }}\n");
        }
        text += "}\n";
        added += 1;
    }
    if added > 0 {
        changes.write(file, text.as_bytes())?;
    }
    Ok(format!("added {} to {}", counted(added, "test"), file.display()))
}

/// A name as the test language writes it.
pub fn word(name: &str) -> String {
    let is_plain = name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_alphanumeric() || c == '_');
    if is_plain { name.into() } else { format!("`{name}`") }
}
