//! The paper's figures 4, 5 and 6 over interfaces, each with its conflict and each resolution.

use crate::{LONG, assert_has, cases, has_java, run};

/// A diamond of interfaces, and a class at its foot.
fn diamond([a, b, c, d]: [&str; 4]) -> String {
    format!(
        "interface A {{ {a} }}\ninterface B extends A {{ {b} }}\ninterface C extends A {{ {c} }}\nclass D implements B, C {{ {d} }}"
    )
}

fn tests(bodies: [&str; 4]) -> Vec<String> {
    cases(&diamond(bodies)).unwrap()
}

const ADD: &str = "default void add() { }";
const OWN_ADD: &str = "public void add() { }";

#[test]
fn figure_4_siblings_introduce_one_name_on_an_inherited_method() {
    let (a, sibling) = (format!("Test One {{ }} {ADD}"), "Test Two on add { }");
    let error = cases(&diamond([&a, sibling, sibling, ""])).unwrap_err();
    assert_has(
        &error,
        &[
            "`B` and `C` each introduce a test `Two`",
            "A.java:2:25",
            "A.java:3:25",
            "factor",
            "redefine `add()`",
            "move",
        ],
    );

    let both = format!("Test Two {{ }} {a}");
    assert_eq!(tests([&both, "", "", ""]), ["D / Two on add(): introduced by A", "D / One on add(): introduced by A"]);

    // The other two ways leave each sibling a test of its own, which a class of each then has.
    let apart = |a: &str, sibling: &str| {
        let text = diamond([a, sibling, sibling, ""]).replace("B, C {", "B { } class E implements C {");
        cases(&text).unwrap().into_iter().filter(|case| case.contains("Two")).collect::<Vec<_>>()
    };
    let expected = ["D / Two on add(): introduced by B", "E / Two on add(): introduced by C"];
    assert_eq!(apart(&a, &format!("Test Two {{ }} {ADD}")), expected);
    let expected =
        ["D / Two on add(): introduced by A, redefined by B", "E / Two on add(): introduced by A, redefined by C"];
    assert_eq!(apart(&both, sibling), expected);
}

#[test]
fn figure_5_redefinitions_of_a_method_introduce_one_name() {
    let sibling = format!("Test Sum {{ }} {ADD}");
    let resolved = |how: &str| cases(&diamond([ADD, &sibling, &sibling, &format!("{how} {OWN_ADD}")]));
    let ways = ["Test select B.Sum on add();", "Test rename C.Sum on add() as NewName;", "Test unify Sum on add();"];
    let error = resolved("").unwrap_err();
    assert_has(
        &error,
        &["`D` inherits different tests `Sum` on `add()` from `B` and `C`", "A.java:2:25", "A.java:3:25"],
    );
    assert_has(&error, &ways);

    let names = |how| {
        resolved(how)
            .unwrap()
            .iter()
            .map(|case| case[4..case.find(',').unwrap_or(case.len())].to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(names(ways[0]), ["Sum on add(): introduced by B"]);
    assert_eq!(names("Test select C on add;"), ["Sum on add(): introduced by C"]);
    assert_eq!(names(ways[1]), ["Sum on add(): introduced by B", "NewName on add(): introduced by C as Sum"]);
    assert_eq!(names(ways[2]), ["Sum on add() of B: introduced by B", "Sum on add() of C: introduced by C"]);
}

#[test]
fn figure_6_siblings_redefine_one_test() {
    let (a, sibling) = (format!("Test Sum {{ }} {ADD}"), "Test Sum on add { }");
    let resolved = |how: &str| cases(&diamond([&a, sibling, sibling, how]));
    assert_has(
        &resolved("").unwrap_err(),
        &["`D` inherits different tests", "A.java:2:25", "A.java:3:25", "select", "rename", "unify"],
    );
    for (how, expected) in [
        ("Test select C.Sum on add;", &[("Sum", "C")][..]),
        ("/* Test rename B.Sum on add as Other; */", &[("Other", "B"), ("Sum", "C")]),
        ("Test unify Sum on add;", &[("Sum", "B"), ("Sum", "C")]),
        ("Test Sum on add { inherited(); }", &[("Sum", "D")]),
    ] {
        let found = resolved(how).unwrap();
        assert_eq!(found.len(), expected.len(), "{found:?}");
        for (name, class) in expected {
            let is_it = |case: &String| {
                case.starts_with(&format!("D / {name} on")) && case.contains(&format!("redefined by {class}"))
            };
            assert!(found.iter().any(is_it), "{found:?}");
        }
    }
}

#[test]
fn a_test_that_comes_along_two_paths_runs_once() {
    assert_eq!(tests(["ClassTest Named { }", "", "", ""]), ["D / Named: introduced by A"]);
    assert_eq!(
        tests(["ClassTest Named { }", "ClassTest Named { }", "", ""]),
        ["D / Named: introduced by A, redefined by B"]
    );
}

#[test]
fn class_tests_conflict_too() {
    let named = "ClassTest Named { }";
    assert_has(&cases(&diamond(["", named, named, ""])).unwrap_err(), &["ClassTest unify Named;"]);
    assert_eq!(tests(["", named, named, "ClassTest unify Named;"]).len(), 2);
    assert_has(
        &cases(&diamond(["", named, named, "ClassTest select E.Named;"])).unwrap_err(),
        &["`E` is no superclass of `D`"],
    );
}

#[test]
fn the_resolved_tests_are_the_ones_that_run() {
    if !has_java() {
        return;
    }
    let text = "interface A { StringBuilder log(); Test T { log().append('a'); } default void add() { } }
        interface B extends A { Test T on add { inherited(); log().append('b'); } }
        interface C extends A { Test T on add { fail(\"c\"); } }
        abstract class Base { StringBuilder log = new StringBuilder(); public StringBuilder log() { return log; } }
        class Selects extends Base implements B, C { Test select B.T on add; }
        class Renames extends Base implements B, C { Test rename C.T on add as U; }
        class Unifies extends Base implements B, C { Test unify T on add; }
        class Redefines extends Selects { Test T on add { inherited(); assertEquals(\"ab\", log.toString()); } }";
    let results = run(&[("A.java", text)], LONG).unwrap();
    let expected = [
        "Passed Selects / T on add()",
        "Passed Renames / T on add()",
        "Failed Renames / U on add()",
        "Passed Unifies / T on add() of B",
        "Failed Unifies / T on add() of C",
        "Passed Redefines / T on add()",
    ];
    assert_eq!(Vec::from_iter(results.iter().filter_map(|result| result.lines().next())), expected);
}
