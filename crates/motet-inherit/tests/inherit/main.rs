//! Tests of inheritance, on hierarchies that are written in a line for each class.

mod equations;
mod figures;

use motet_base::{Span, World};
use motet_inherit::{Choice, Class, Hierarchy, Package, Redefines, Resolution, Test};

/// Reads `D < B C: add; test t add; select B t add; rename C t u add; unify t; all B add`. A lone word is a member.
fn hierarchy(text: &str) -> Hierarchy<()> {
    let lines: Vec<_> = text.lines().filter_map(|line| line.split_once(':')).collect();
    let names: Vec<_> = lines.iter().filter_map(|(head, _)| head.split_whitespace().next()).collect();
    let find = |name: &str| names.iter().position(|known| *known == name).unwrap();
    let mut classes = Vec::new();
    for ((head, items), name) in lines.iter().zip(&names) {
        let parents = head.split_whitespace().skip(2).map(find).collect();
        let mut class = class(name, parents);
        for item in items.split(';') {
            let words: Vec<_> = item.split_whitespace().collect();
            let on = |at: usize| words.get(at).map(|&member| member.to_owned());
            let (choice, on) = match words[..] {
                [] => continue,
                [member] => {
                    class.members.push(member.into());
                    continue;
                }
                ["select", from, name, ..] => (Choice::Select { from: find(from), name: name.into() }, on(3)),
                ["all", from, ..] => (Choice::SelectAll { from: find(from) }, on(2)),
                ["rename", from, name, to, ..] => {
                    (Choice::Rename { from: find(from), name: name.into(), to: to.into() }, on(4))
                }
                ["unify", name, ..] => (Choice::Unify { name: name.into() }, on(2)),
                [keyword, name, ..] => {
                    class.tests.push(test(name, on(2), if keyword == "test" { Redefines::No } else { Redefines::Yes }));
                    continue;
                }
            };
            class.resolutions.push(Resolution { choice, on, span: Span::NONE });
        }
        classes.push(class);
    }
    Hierarchy { packages: vec![Package { name: "p".into(), tests: Vec::new() }], classes }
}

fn class(name: &str, parents: Vec<usize>) -> Class<()> {
    let name = name.into();
    Class { name, span: Span::NONE, package: 0, parents, members: vec![], tests: vec![], resolutions: vec![] }
}

fn test(name: &str, on: Option<String>, redefines: Redefines) -> Test<()> {
    Test { name: name.into(), on, redefines, span: Span::NONE, body: () }
}

/// The tests of the class on the last line, each as its name and the class that wrote it.
fn last_has(text: &str) -> String {
    let hierarchy = hierarchy(text);
    let runs = hierarchy.inherit().unwrap().runs;
    let own = runs.iter().filter(|run| run.owner == motet_inherit::Owner::Class(hierarchy.classes.len() - 1));
    own.map(|run| format!("{}@{}", run.name, hierarchy.name(run.test.owner))).collect::<Vec<_>>().join(" ")
}

fn errors(text: &str) -> String {
    let (hierarchy, world) = (hierarchy(text), World::in_memory([]));
    let spell = |advice: motet_inherit::Advice| format!("{:?} {}.{}", advice.way, advice.class, advice.name);
    let problems = hierarchy.inherit().unwrap_err();
    problems.iter().map(|problem| world.render(&problem.diagnostic(&hierarchy, &world, spell))).collect()
}
