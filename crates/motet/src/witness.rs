//! The models that searches find, as text and for JSON.

use std::path::Path;

use motet_base::{Changes, Result};
use motet_model::Store;
use motet_project::Project;
use motet_search::Space;

use crate::console::Console;

/// An input for JSON: each model's text or, with a folder, the path of the file that is staged for it there.
pub fn staged(
    project: &Project,
    space: &Space,
    input: &Store,
    folder: Option<&Path>,
    number: usize,
    changes: &mut Changes,
) -> Result<serde_json::Value> {
    let (mut input, mut models) = (input.clone(), serde_json::Map::new());
    for free in &space.inputs {
        let name = space.models[free.model.0].name;
        let shown = match folder {
            Some(folder) => {
                let suffix =
                    if space.inputs.len() > 1 { format!("-{}", name.replace(['/', '\\'], "_")) } else { String::new() };
                let path = folder.join(format!("{number}{suffix}.{}", free.extension()));
                input.set_path(free.resource, path.clone());
                project.write_model(&input, free.resource, changes)?;
                path.to_string_lossy().into_owned()
            }
            None => motet_notation::print(&input, free.resource),
        };
        models.insert(name.to_string(), shown.into());
    }
    Ok(models.into())
}

/// A witness for people: its objects in the notation, each line indented, and by model where there are several.
pub fn witness_text(space: &Space, input: &Store) -> String {
    let mut text = String::new();
    for free in &space.inputs {
        let objects = motet_notation::print(input, free.resource);
        let objects = if objects.trim().is_empty() { "// no objects".into() } else { objects };
        let mut indent = "  ";
        if space.inputs.len() > 1 {
            text += &format!("  // {}\n", space.models[free.model.0].name);
            indent = "    ";
        }
        text.extend(objects.lines().map(|line| format!("{indent}{line}\n")));
    }
    text
}

/// The object notation, under a heading where there are several inputs or several models in each.
pub fn show_models(console: &Console, space: &Space, inputs: &[Store]) {
    for (input, number) in inputs.iter().zip(1..) {
        for free in &space.inputs {
            let name =
                if space.inputs.len() > 1 { format!(", {}", space.models[free.model.0].name) } else { String::new() };
            if inputs.len() > 1 || space.inputs.len() > 1 {
                console.print(&format!("{}// model {number}{name}\n", if number > 1 { "\n" } else { "" }));
            }
            let objects = motet_notation::print(input, free.resource);
            console.print(if objects.trim().is_empty() { "// no objects\n" } else { &objects });
        }
    }
}
