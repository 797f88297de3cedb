//! Writing tests, for the commands that save them and the messages that offer a clause to paste.

use std::path::Path;

use motet_base::{Result, World};
use motet_model::Store;
use motet_notation::{print, quote_name};
use motet_search::{Input, Space};

/// What a file holds that tests are to be added to. It need not exist.
pub fn text_so_far(world: &World, file: &Path) -> Result<String> {
    Ok(if world.files.is_file(file) { world.read(file)?.text.clone() } else { String::new() })
}

/// Adds a test to a file's text, after an empty line and with the line ends that the file has.
pub fn append(text: &mut String, test: &str) {
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let gap = if text.is_empty() { 0 } else { 2 - usize::from(text.ends_with('\n')) };
    *text += &("\n".repeat(gap) + test).replace('\n', line_end);
}

pub fn indented(text: &str, levels: usize) -> String {
    text.lines().map(|line| format!("{}{line}\n", "  ".repeat(levels))).collect()
}

/// A clause with objects. It names its model if it is one of several.
pub(crate) fn clause(keyword: &str, model: Option<&str>, adverb: &str, objects: &str) -> String {
    let model = model.map(|name| quote_name(name) + " ").unwrap_or_default();
    let body = if objects.is_empty() { String::new() } else { format!("\n{}  ", indented(objects, 2)) };
    format!("  {keyword} {model}{adverb}{{{body}}}\n")
}

/// The clauses that give all of an input.
pub fn given(space: &Space, input: &Store) -> String {
    given_naming(space, input, space.inputs.len() > 1)
}

pub(crate) fn given_naming(space: &Space, input: &Store, names_models: bool) -> String {
    let name = |free: &Input| names_models.then(|| space.models[free.model.0].name.as_str());
    space.inputs.iter().map(|free| clause("given", name(free), "", &print(input, free.resource))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_test_is_set_apart_and_gets_the_line_ends_of_its_file() {
        for (before, after) in [("", "t\n"), ("a", "a\n\nt\n"), ("a\n", "a\n\nt\n"), ("a\r\n", "a\r\n\r\nt\r\n")] {
            let mut text = before.to_owned();
            append(&mut text, "t\n");
            assert_eq!(text, after);
        }
    }
}
