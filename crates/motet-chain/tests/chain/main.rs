//! Productions and preconditions, from the text of metamodels and programs.

mod bench;
mod preconditions;
mod productions;

use std::path::Path;
use std::sync::Arc;

use motet_base::World;
use motet_project::{Flags, Project, Subject};

const SHOP: &str = "@namespace(uri=\"shop\", prefix=\"shop\") package shop;
    enum Grade { plain; fine; }
    class Shop { attr String name; val Item[*]#shop items; val Order[*] orders; }
    abstract class Item { attr String name; attr int price; attr Grade grade; ref Shop#items shop; ref Item spare; }
    class Tool extends Item { attr boolean sharp; }
    class Food extends Item { attr int days; }
    class Order { attr int count; ref Item[1] item; ref Item[*] extras; }";

const TREE: &str = "@namespace(uri=\"tree\", prefix=\"tree\") package tree;
    enum Grade { fine; plain; }
    class Node {
        attr String label; attr int weight; attr Grade grade;
        val Node[*]#parent children; ref Node#children parent; ref Node next; ref Node[*] links;
    }
    class Leaf extends Node {}";

/// A project whose chain `C` has these programs, each a file name and a text. The first reads a `Shop`, and all write
/// a `Tree`. An ATL module gets its header here.
fn project(programs: &[(&str, &str)]) -> Project {
    let mut config = "[metamodels]\nShop = 'shop.emf'\nTree = 'tree.emf'\n[programs]\n".to_owned();
    let (mut files, mut names) = (vec![("shop.emf", SHOP.to_owned()), ("tree.emf", TREE.to_owned())], Vec::new());
    for (index, &(file, text)) in programs.iter().enumerate() {
        let ((name, extension), source) = (file.split_once('.').unwrap(), if index == 0 { "Shop" } else { "Tree" });
        config += &match extension {
            "atl" => format!("{name} = '{file}'\n"),
            _ => format!(
                "{name} = {{ file = '{file}', sources = {{ In = '{source}' }}, targets = {{ Out = 'Tree' }} }}\n"
            ),
        };
        let needs_header = extension == "atl" && !text.contains("module ");
        let header = format!("module {name}; create OUT : Tree from IN : {source};\n");
        files.push((file, if needs_header { header + text } else { text.into() }));
        names.push(name);
    }
    files.push(("motet.toml", format!("{config}[chains]\nC = {names:?}\n")));
    let world = Arc::new(World::in_memory(files.iter().map(|(file, text)| (*file, text.as_str()))));
    Project::open(world, Path::new("motet.toml"), Flags::default()).unwrap()
}

fn subject(project: &Project, name: &str) -> Subject {
    project.subject(&name.into()).unwrap_or_else(|error| panic!("{}", project.world.render(&error)))
}
