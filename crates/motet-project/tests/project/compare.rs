//! Comparing two programs. Next to nothing is sampled, so that it is the solver that must tell them apart.

use std::path::Path;
use std::sync::Arc;

use motet_base::{THREAD_STACK, World};
use motet_project::{Flags, Project, Recipe, Searchable};
use motet_search::Options;
use motet_search::compare::{Difference, Rivals, Verdict};

const SHOP: &str = "package shop;
    class Shop { val Item[*]#shop items; ref Item[*] featured; }
    abstract class Item { attr String[1] name; attr int price; ref Shop[1]#items shop; }
    class Book extends Item {}
    class Toy extends Item {}";

const TREE: &str =
    "package tree; class Node { attr String label; attr int weight; val Node[*] children; ref Node[*] links; }";

const ATL: &str = "module P; create OUT : Tree from IN : Shop;
    rule Shop2Node { from s : Shop!Shop to n : Tree!Node (children <- s.items, links <- s.featured) }
    rule Item2Node { from i : Shop!Item to n : Tree!Node (label <- i.name, weight <- i.price * 2) }";

const ETL: &str = "rule Shop2Node transform s : Shop!Shop to n : Tree!Node {
        n.children ::= s.items;
        n.links ::= s.featured;
    }
    @greedy
    rule Item2Node transform i : Shop!Item to n : Tree!Node { n.label = i.name; n.weight = i.price + i.price; }";

const LINKS: &str = "n.links ::= s.featured;";

/// The verdict as a line.
fn compare(old: &str, new: &str) -> String {
    let name = |stem, code: &str| format!("{stem}.{}", if code.starts_with("module") { "atl" } else { "etl" });
    let names = [name("old", old), name("new", new)];
    let config = "[metamodels]\nShop = 'shop.emf'\nTree = 'tree.emf'";
    let files = [("shop.emf", SHOP), ("tree.emf", TREE), ("motet.toml", config), (&names[0], old), (&names[1], new)];
    let world = Arc::new(World::in_memory(files));
    let run = || -> motet_base::Result<String> {
        let project = Project::open(world.clone(), Path::new("motet.toml"), Flags::default())?;
        let recipe = |name| project.program(Path::new(name)).map(|program| Recipe::of_program(&project, program));
        let [old, new] = Recipe::load_rivals([&recipe(&names[0])?, &recipe(&names[1])?], &mut Vec::new())?;
        let [old, new] = Searchable::rivals([(&project, &old), (&project, &new)], &mut Vec::new())?;
        Ok(match Rivals::new(&old, &new).compare(&Options { runs: 1, scope: 2, ..Options::default() })?.verdict {
            Verdict::Same(scope) => format!("same within {scope}"),
            Verdict::Unknown { reason, .. } => format!("unknown: {}", reason.message),
            Verdict::Differs(_, differences) => match &differences[0] {
                Difference::Model { message, .. } => format!("differs: {message}"),
                Difference::Fails(version, _) => format!("differs: {version:?} fails"),
                other => format!("differs: {other:?}"),
            },
        })
    };
    let thread = std::thread::Builder::new().stack_size(THREAD_STACK);
    let verdict = std::thread::scope(|scope| thread.spawn_scoped(scope, run).unwrap().join().unwrap());
    verdict.unwrap_or_else(|refusal| format!("refused: {}", refusal.message))
}

/// Compares the ATL program with a variant of either.
#[track_caller]
fn check(program: &str, (old, new): (&str, &str), expected: &str) {
    assert!(program.contains(old));
    let verdict = compare(ATL, &program.replace(old, new));
    assert!(verdict.contains(expected), "{verdict}");
}

#[test]
fn a_port_is_the_same_however_it_fills_its_lists() {
    check(ETL, (LINKS, LINKS), "same within scope 2");
    check(ETL, (LINKS, "for (i in s.featured) { n.links.add(i.equivalent()); }"), "same");
    check(ETL, (LINKS, "n.links.addAll(s.featured.collect(i | i.equivalent()));"), "same");
    check(ETL, ("@greedy", "@greedy\n@lazy"), "same");
    check(ATL, ("s.items", "Shop!Item.allInstances()->select(i | i.shop = s)"), "same");
}

#[test]
fn lists_that_agree_in_just_some_orders_differ() {
    let by_kind = "s.items->select(i | i.oclIsKindOf(Shop!Book))->union(s.items->select(i | i.oclIsKindOf(Shop!Toy)))";
    check(ATL, ("s.items", by_kind), "differs");
    check(ATL, ("s.featured", "Shop!Item.allInstances()->select(i | s.featured->includes(i))"), "differs");
    let twice = "for (i in s.featured) { if (i.isTypeOf(Shop!Book)) n.links.add(i.equivalent()); }
        for (i in s.featured) { n.links.add(i.equivalent()); }";
    check(ETL, (LINKS, twice), "differs");
}

#[test]
fn a_loop_that_stops_early_is_followed_in_every_order() {
    let with = |body: &str| {
        let program = ETL.replace(LINKS, "n.weight = s.pick();");
        format!("{program} operation Shop!Shop pick() {{ {body} }}")
    };
    let looped = with("for (i in self.featured) { if (i.price > 5) return 1; } return 0;");
    assert!(compare(&looped, &with("return self.featured.exists(i | i.price >= 6) ? 1 : 0;")).starts_with("same"));
    let first = "for (i in LIST) { if (self.featured.includes(i)) return i.price; } return 0;";
    let [own, all] = ["self.featured", "Shop!Item.all"].map(|list| with(&first.replace("LIST", list)));
    assert!(compare(&own, &all).starts_with("differs"));
}

#[test]
fn a_rule_sees_what_the_rules_that_it_asks_for_have_added() {
    let with = |weight: &str| {
        let program = ETL.replace(LINKS, &format!("n.weight = {weight};"));
        program.replace("i.name;", "i.name; if (i.price = 4711) i.shop.equivalent().links.add(n);")
    };
    assert!(!compare(&with("0"), &with("n.links.size()")).starts_with("same"));
}

#[test]
fn values_failing_and_printing_all_count() {
    check(ETL, ("i.price + i.price", "(i.price * 7 = 86415) ? 0 : i.price * 2"), "weight");
    check(ETL, ("i.name;", "i.name; if (i.name.toUpperCase() = 'A' + i.price) throw 'no';"), "New fails");
    check(ETL, ("i.name;", "i.name; if (i.price = 4711) 'hello'.println();"), "Printed");
    check(ATL, ("i.name", "if i.price = 4711 then i.name.debug('name') else i.name endif"), "Printed");
    check(ETL, ("@greedy", "post { delete Tree!Node.all.select(n | n.weight = 9422); } @greedy"), "differs");
}

#[test]
fn what_the_solver_cannot_follow_is_never_the_same() {
    check(ETL, ("i.name;", "i.name; if (i.price = 4711) i.owningModel();"), "unknown: the solver cannot follow");
}

#[test]
fn programs_of_different_models_are_refused() {
    let other = "module P; create OUT : Shop from IN : Tree; rule R { from n : Tree!Node to s : Shop!Shop }";
    assert!(compare(ATL, other).contains("has no model to match it"));
}
