//! The texts of `motet.toml` and of the first tests.

use std::collections::BTreeSet;
use std::path::Path;

use motet_base::World;
use motet_notation::quote_name;

use super::samples::Trial;
use super::services::Services;
use super::survey::Survey;
use super::wiring::{Wired, identifier};
use crate::Project;
use crate::config::{ECORE, File, ModelSpec, ProgramSpec};

const HEAD: &str = r#"# What `motet test` and the other commands know of this project. Paths are relative to this file.

# Every .motet file below this one holds tests, unless this says otherwise:
# tests = ["tests/**/*.motet"]
"#;
const CLASSPATH: &str = r#"# To let motet run it, take the `#` off the next line. Add the jars that it needs, and EMF's if it is given elements:
"#;
const METAMODELS: &str = r#"
# A metamodel is an .ecore or .emf file, a folder or a jar, a list of those, or "ecore" for Ecore itself.
# To add constraints: Shop = { files = ["shop.ecore"], constraints = ["shop.ocl", "shop.evl"] }
[metamodels]
"#;

const PROGRAMS: &str = r#"
# `sources` and `targets` give each model, under the program's name for it, its metamodel.
[programs]
"#;

const CHAINS: &str = r#"
# Each step of a chain reads what the one before wrote: Compiler = ["Flatten", "Generate"]
[chains]
"#;

const SNAPSHOTS: &str = "\
// `expect snapshot` compares the result with the one stored under snapshots/, which is what the program gave when this
// file was written. Look through it once. After an intended change, `motet test --update` stores the new result.
// To say what must hold instead, add clauses such as `expect { Class { feature = \"value\" } }` or `assert <OCL>`.
";

pub(super) fn config(wired: &Wired, services: &Services, survey: &Survey) -> String {
    let path = |path: &Path| match path == Path::new(ECORE) {
        true => quoted(ECORE),
        false => quoted(&relative(&survey.world, path, &survey.folder)),
    };
    let origin = |name: &str| match wired.origins.iter().find(|(own, _)| own == name) {
        Some((_, script)) => format!("# From {}\n", path(script)),
        None => String::new(),
    };
    let mut text = String::from(HEAD);
    if !services.0.is_empty() {
        let folders: BTreeSet<_> =
            services.0.values().filter_map(|service| service.folder.as_deref()).map(path).collect();
        let list: String = services.lines().map(|line| format!("#   {line}\n")).collect();
        let folders = Vec::from_iter(folders).join(", ");
        text += &format!("\n# The programs call this Java:\n{list}{CLASSPATH}# classpath = [{folders}]\n");
    }
    text += METAMODELS;
    for metamodel in &wired.config.metamodels {
        let files: Vec<_> = metamodel.files.iter().map(|file| path(&file.path)).collect();
        let files = if let [only] = &files[..] { only.clone() } else { format!("[{}]", files.join(", ")) };
        text += &format!("{} = {files}\n", key(&metamodel.name.text));
    }
    text += PROGRAMS;
    for spec in &wired.config.programs {
        text += &format!("{}{} = {}\n", origin(&spec.name.text), spec.name.text, program(spec, &path));
    }
    for (name, file, reason) in &wired.failures {
        text += &format!("# Left out, because {}\n# {name} = {}\n", one_line(reason), path(file));
    }
    text += CHAINS;
    for chain in &wired.config.chains {
        let steps: Vec<_> = chain.steps.iter().map(|step| quoted(&step.program.text)).collect();
        text += &format!("{}{} = [{}]\n", origin(&chain.name.text), chain.name.text, steps.join(", "));
    }
    text
}

fn program(spec: &ProgramSpec, path: &dyn Fn(&Path) -> String) -> String {
    let group =
        |open, items: Vec<String>, close| (!items.is_empty()).then(|| format!("{open}{}{close}", items.join(", ")));
    let table = |entries| group("{ ", entries, " }");
    let model = |it: &ModelSpec| Some(format!("{} = {}", key(&it.name.text), quoted(&it.metamodel.as_ref()?.text)));
    let library = |(name, file): &(crate::config::Word, File)| format!("{} = {}", key(&name.text), path(&file.path));
    let fields = [
        ("file", spec.code.file().map(|file| path(&file.path))),
        ("sources", table(spec.sources.iter().filter_map(model).collect())),
        ("targets", table(spec.targets.iter().filter_map(model).collect())),
        ("main", spec.generator.main.as_ref().map(|main| quoted(&main.text))),
        ("libraries", table(spec.libraries.iter().map(library).collect())),
        ("superimpose", group("[", spec.superimposed.iter().map(|file| path(&file.path)).collect(), "]")),
    ];
    let fields = fields.into_iter().filter_map(|(name, value)| Some(format!("{name} = {}", value?)));
    table(fields.collect()).unwrap_or_default()
}

pub(super) fn program_tests(project: &Project, subject: &str, trials: &[Trial], folder: &Path) -> String {
    let (mut text, mut titles) = (String::from(SNAPSHOTS), Vec::new());
    for Trial { inputs, input_fault, output_fault } in trials {
        let file = inputs.first().and_then(|(_, file)| file.as_deref());
        let stem = file.and_then(Path::file_stem).map(|stem| format!("{subject} on {}", stem.to_string_lossy()));
        let title = stem.unwrap_or_else(|| format!("{subject} runs"));
        let repeats = titles.iter().filter(|other: &&String| other.eq_ignore_ascii_case(&title)).count();
        let numbered = if repeats == 0 { title.clone() } else { format!("{title} ({})", repeats + 1) };
        titles.push(title);
        text += &format!("\ntest {} of {} {{\n", quoted(&numbered), quote_name(subject));
        for (model, file) in inputs {
            let model = if inputs.len() > 1 { format!("{} ", quote_name(model)) } else { String::new() };
            let value = file.as_ref().map_or("{ }".into(), |file| quoted(&relative(&project.world, file, folder)));
            text += &format!("  given {model}{value}\n");
        }
        for (side, fault) in [("input", input_fault), ("output", output_fault)] {
            text.extend(fault.iter().map(|fault| format!("  allow invalid {side}  // {}\n", one_line(fault))));
        }
        text += "  expect snapshot\n}\n";
    }
    text
}

pub(super) fn metamodel_test(metamodel: &str, class: &str) -> String {
    let title = quoted(&format!("{class} needs no values"));
    format!(
        "// An example that the metamodel must accept. Mark what it must insist on `enforced`, and add what it must\n\
         // reject as `forbidden`.\n\ntest {title} of {} {{\n  {} {{}}\n}}\n",
        quote_name(metamodel),
        quote_name(class)
    )
}

/// A path as seen from a folder, with `/` between its parts.
fn relative(world: &World, path: &Path, from: &Path) -> String {
    let relative = pathdiff::diff_paths(world.files.identity(path), world.files.identity(from));
    relative.as_deref().unwrap_or(path).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// A string as both TOML and tests write it.
fn quoted(text: &str) -> String {
    let escaped = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        _ if c.is_control() => format!("\\u{:04X}", c as u32),
        _ => c.into(),
    };
    format!("\"{}\"", text.chars().map(escaped).collect::<String>())
}

fn key(text: &str) -> String {
    if identifier(text) == text { text.into() } else { quoted(text) }
}

fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}
