//! The paper's figures, and what follows from them further down a hierarchy.

use crate::{errors, hierarchy, last_has};

const FIGURE_5: &str =
    "A: add; test one add \n B < A: add; test two add \n C < A: add; test two add; test three add \n";
const FIGURE_6: &str = "A: add; test t add \n B < A: redefine t add \n C < A: redefine t add \n";

#[test]
fn the_cow_and_the_mouse_run_in_the_papers_order() {
    let zoo =
        hierarchy("Animal: eaten; test NotNull eaten \n Mouse < Animal: \n Cow < Animal: eaten; test Grass eaten");
    let inheritance = zoo.inherit().unwrap();
    let runs: Vec<_> = inheritance.runs.iter().map(|run| format!("{}.{}", zoo.name(run.owner), run.name)).collect();
    assert_eq!(runs, ["Animal.NotNull", "Mouse.NotNull", "Cow.NotNull", "Cow.Grass"]);
}

#[test]
fn figure_4_is_one_error_with_three_ways_out() {
    let expected = "error: `B` and `C` each introduce a test `t` on `op`, which they inherit from `A`
  = the test of `B`
  = the test of `C`
  = help: do one of these:
    if the tests are the same, factor them up into `A`
    redefine `op` in `B` and `C`, so that each tests its own
    move the test up into `A`, and redefine it in `B` and `C`: Redefine A.t\n";
    assert_eq!(errors("A: op \n B < A: test t op \n C < A: test t op"), expected);
    assert_eq!(errors("A: op \n B < A: test t op \n C < A: test t op \n D < B C:"), expected);
    assert_eq!(last_has("A: op; test t op \n B < A: \n C < A:"), "t@A");
    assert_eq!(last_has("A: op \n B < A: op; test t op \n C < A: op; test t op"), "t@C");
    assert_eq!(last_has("A: op; test t op \n B < A: redefine t op \n C < A: redefine t op"), "t@C");
}

#[test]
fn figure_5_and_its_resolutions() {
    let with = |line: &str| format!("{FIGURE_5} D < B C: {line}");
    assert!(errors(&with("")).starts_with("error: `D` inherits different tests `two` on `add` from `B` and `C`"));
    assert_eq!(last_has(&with("select B two add")), "one@A two@B three@C");
    assert_eq!(last_has(&with("add; all B add")), "one@A two@B");
    assert_eq!(last_has(&with("rename C two four add")), "one@A two@B three@C four@C");
    assert_eq!(last_has(&with("unify two add")), "one@A two@B two@C three@C");
}

#[test]
fn figure_6_and_its_resolutions() {
    let with = |line: &str| format!("{FIGURE_6} D < B C: {line}");
    let expected = "error: `D` inherits different tests `t` on `add` from `B` and `C`
  = the test of `B`
  = the test of `C`
  = help: write one of these for `D`:
    to keep only one:         Select B.t
    to keep them apart:       Rename C.t
    to keep them by one name: Unify B.t
    to replace them:          Redefine B.t\n";
    assert_eq!(errors(&with("\n E < D:")), expected);
    assert_eq!(last_has(&with("select C t add")), "t@C");
    assert_eq!(last_has(&with("rename B t u add")), "t@C u@B");
    assert_eq!(last_has(&with("rename B t u add; redefine u add")), "t@C u@D");
    assert_eq!(last_has(&with("unify t add")), "t@B t@C");
    assert_eq!(last_has(&with("redefine t add")), "t@D");
}

#[test]
fn two_paths_to_one_test_are_no_conflict() {
    assert_eq!(last_has("A: test t \n B < A: \n C < A: \n D < B C:"), "t@A");
    assert_eq!(last_has("A: test t \n B < A: \n C < A: redefine t \n D < B C:"), "t@C");
}

#[test]
fn a_resolution_is_inherited() {
    let with = |lines: &str| format!("{FIGURE_6} D < B C: select B t add \n {lines}");
    assert_eq!(last_has(&with("E < C D:")), "t@B");
    assert_eq!(last_has(&with("E < B C: select B t add \n F < D E:")), "t@B");
    let disagreement = errors(&with("E < B C: select C t add \n F < D E:"));
    assert!(disagreement.contains("the test of `C`, selected by `E`"), "{disagreement}");
}

#[test]
fn the_origin_tells_the_whole_story() {
    let classes = hierarchy(&format!("{FIGURE_6} D < B C: rename C t u add"));
    let inheritance = classes.inherit().unwrap();
    let origin = inheritance.origin(&classes, inheritance.runs.last().unwrap());
    assert_eq!(origin, "introduced by A, redefined by C as t, renamed by D");
}

#[test]
fn mistakes_are_named() {
    for (text, expected) in [
        ("A: test t \n B < A: test t", "`B` already inherits a test `t`"),
        ("A: test steady \n B < A: redefine stedy", "did you mean `steady`?"),
        ("A: m; test t m \n B < A: select A t", "did you mean `t` on `m`?"),
        ("A: test t; test t", "`A` defines the test `t` twice"),
        ("A: test t \n B < A: unify t; select A t", "`B` defines the test `t` twice"),
        ("A: gait; test t gate", "`A` has no member `gate` to test"),
        ("A: test t \n B: select A t", "`A` is no superclass of `B`"),
        ("A: test t; test u \n B < A: rename A t u", "`B` inherits different tests `u`"),
        ("A < B: \n B < A:", "`A` inherits from itself"),
    ] {
        let errors = errors(text);
        assert!(errors.contains(expected) && errors.matches("error:").count() == 1, "{text}: {errors}");
    }
}
