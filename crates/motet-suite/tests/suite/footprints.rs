use std::sync::Arc;

use motet_base::World;
use motet_project::{Flags, Project, Searchable};
use motet_suite::{Options, footprint_tests};

use crate::run;

const FILES: [(&str, &str); 4] = [
    ("motet.toml", "[metamodels]\nS = 's.emf'\nL = 'l.emf'\n[programs]\nP = 't.atl'"),
    (
        "s.emf",
        "@namespace(uri=\"s\", prefix=\"s\") package s; class Item { attr String name; attr int price; ref Item like; }",
    ),
    ("l.emf", "@namespace(uri=\"l\", prefix=\"l\") package l; class Line { attr String text; attr int amount; }"),
    (
        "t.atl",
        "module T; create OUT : L from IN : S;
        rule Bill { from i : S!Item to l : L!Line (
            text <- 'a ' + i.name,
            amount <- if i.price * 3 = 14133 then 0 else if i.price = 13 then i.like.price else i.price endif endif
        ) }",
    ),
];

fn search() -> motet_search::Options {
    motet_search::Options { patience: 50, scope: 2, ..Default::default() }
}

fn results(tests: &str) -> String {
    let world = World::in_memory(FILES.into_iter().chain([("a.motet", tests)]));
    run(world, "a.motet".as_ref(), Options { search: search(), ..Options::default() }).0
}

#[track_caller]
fn check(clauses: &str, shown: &[&str]) {
    let found = results(&format!("footprint \"a\" of P {{ {clauses} }}"));
    shown.iter().for_each(|part| assert!(found.contains(part), "`{part}` is not in:\n{found}"));
}

#[test]
fn a_failure_names_the_path_the_line_the_slot_and_an_input() {
    check(
        "for i: Item when i.price <> 13 expect { Line { amount = (i.price) } } allow errors",
        &["failed a", "on the path where i.price * 3 = 14133", "t.atl:4  sets `Line.amount`", "Item { price = 4711 }"],
    );
}

#[test]
fn a_pass_is_decided_by_the_solver() {
    let clauses = "for i: Item when i.price < 13 and i.price > 0 expect { Line { amount = (i.price) } }";
    check(&format!("{clauses} allow errors"), &["ok a: every input within scope 2"]);
    check(clauses, &["failed a", "undefined", "price = 13"]);
}

#[test]
fn a_footprint_that_nothing_fits_fails() {
    check("for i: Item when i.price < 0 and i.price > 0 expect { Line {} }", &["failed a", "no valid input"]);
}

#[test]
fn mistakes_are_refused() {
    check("for i: Itme expect { Line {} }", &["refused a", "did you mean `Item`?"]);
    check("for i: Item", &["refused a", "needs an `expect"]);
    check("given { Item {} } expect { Line {} }", &["refused a", "does not belong in a `footprint`"]);
}

#[test]
fn saved_footprints_pass_and_are_not_saved_twice() {
    let project = Project::open(Arc::new(World::in_memory(FILES)), "motet.toml".as_ref(), Flags::default()).unwrap();
    let subject = project.subject(&"P".into()).unwrap();
    let searchable = Searchable::new(&project, &subject, &mut Vec::new()).unwrap();
    let rules = motet_explore::explore(&searchable, &project.world, &search()).unwrap();
    let saved = footprint_tests(&project, &subject, &rules, "", &search());
    assert_eq!((saved.added, results(&saved.text).matches("ok Bill").count()), (3, 3), "{}", saved.text);
    assert_eq!(footprint_tests(&project, &subject, &rules, &saved.text, &search()).text, saved.text);
}
