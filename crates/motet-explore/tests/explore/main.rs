//! Exploring, from the text of a program to its paths.

mod graphs;
mod paths;
mod texts;
mod walks;

use std::path::Path;
use std::sync::Arc;

use motet_base::World;
use motet_explore::{Explorer, RulePaths, with_explorer};
use motet_project::{Flags, Project, Searchable};
use motet_search::Options;

const SHOP: &str = r#"@namespace(uri="shop", prefix="shop") package shop;
    class Shop { attr String[1] name; val Item#showcase best; val Item[*]#shelf items; }
    class Item { attr String[1] name; attr int price; ref Shop#best showcase; ref Shop#items shelf; ref Item like; }
    class Book extends Item { attr int pages; }"#;
const LIST: &str = r#"@namespace(uri="list", prefix="list") package list;
    class Line { attr String text; attr int amount; val Line[*] parts; ref Line see; }
    class Total { attr String[1] text; }"#;
const ATL_HEADER: &str = "module T; create OUT : L from IN : S;";

/// Explores the first of some files.
fn with<T>(files: &[(&str, &str)], work: impl FnOnce(&mut Explorer, &World) -> T) -> T {
    let (name, code) = files[0];
    let (code, models) = match name.rsplit('.').next() {
        Some("atl") => (format!("{ATL_HEADER} {code}"), ""),
        Some("etl") => (code.to_owned(), ", sources = { S = 'S' }, targets = { L = 'L' }"),
        Some("mtl") => (code.to_owned(), ""),
        _ => (code.to_owned(), ", sources = { S = 'S' }"),
    };
    let config = format!("[metamodels]\nS = 's.emf'\nL = 'l.emf'\n[programs]\nP = {{ file = '{name}'{models} }}");
    let own = [("motet.toml", &*config), ("s.emf", SHOP), ("l.emf", LIST), (name, &code)];
    let world = Arc::new(World::in_memory(own.into_iter().chain(files[1..].iter().copied())));
    let project = Project::open(world.clone(), Path::new("motet.toml"), Flags::default()).unwrap();
    let subject = project.subject(&"P".into()).unwrap_or_else(|error| panic!("{}", world.render(&error)));
    let searchable = Searchable::new(&project, &subject, &mut Vec::new()).unwrap();
    let options = Options { scope: 2, ..Options::default() };
    with_explorer(&searchable, &world, &options, |explorer| Ok(work(explorer, &world))).unwrap()
}

fn rules(files: &[(&str, &str)]) -> Vec<RulePaths> {
    with(files, |explorer, _| explorer.paths(None).unwrap())
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Each line of `expected` is a path: `rule: condition => footprint`, and then `!` and any fault.
#[track_caller]
fn check(files: &[(&str, &str)], expected: &str) {
    let rules = rules(files);
    let line = |path: &motet_explore::Path| {
        let footprint = path.trail.footprint.print(path.witness.schema());
        let faults: String = path.faults.iter().map(|fault| format!(" ! {}", fault.message)).collect();
        one_line(&format!("{}: {} => {footprint}{faults}", path.trail.rule, path.trail.condition()))
    };
    let found: Vec<_> = rules.iter().flat_map(|rule| &rule.paths).map(line).collect();
    assert!(found == expected.trim().lines().map(one_line).collect::<Vec<_>>(), "found:\n{}", found.join("\n"));
    assert!(rules.iter().all(|rule| rule.unknown.is_empty()), "something is unknown");
}
