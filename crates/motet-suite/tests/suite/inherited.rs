//! `tests of`, with the paper's figures over Ecore.

use crate::{assert_lines, results};

const PROJECT: &str = r#"
[metamodels]
M = { files = ["M.emf"], constraints = ["M.ocl"] }
[programs]
Atl = "m.atl"
Eol = { file = "m.eol", sources = { IN = "M" } }
"#;

const CLASSES: &str = r#"@namespace(uri="m", prefix="m") package m;
abstract class A { attr int size; val A[*] parts; op int add(); derived transient volatile attr int twice; }
class B extends A {}
class C extends A {}
"#;

const DIAMOND: &str = "class D extends B, C {}";

const BODIES: &str = "context A::add() : Integer body: 1
context A::twice : Integer derive: 2 * size
context A inv Small: size >= 0 and size < 100";

const REDEFINED: &str = "context B::add() : Integer body: 2  context C::add() : Integer body: 3";

const ATL: &str = "query q = 0;
helper context M!A def: label : String = 'a';
helper context M!C def: label : String = 'c';
helper context M!A def: times(n : Integer) : Integer = n;
helper context M!B def: times(k : Integer) : Integer = 2 * k;
helper context M!A def: firstSize() : Integer = self.parts->first().size;
helper context M!A def: shared : Integer = 1;";

const EOL: &str = "operation A grow(step : Integer) { self.size = self.size + step; step.println(); }
operation C grow(by : Integer) { throw 'rigid'; }
operation A shared() { return 2; }";

fn outcome(classes: &str, bodies: &str, more: &[(&str, &str)], source: &str) -> String {
    let (classes, bodies) = (format!("{CLASSES}{classes}"), format!("package m {BODIES} {bodies} endpackage"));
    let files = [("motet.toml", PROJECT), ("M.emf", &classes), ("M.ocl", &bodies), ("m.atl", ATL), ("m.eol", EOL)];
    results(&[&files, more].concat(), source)
}

#[track_caller]
fn check(source: &str, expected: &str) {
    assert_lines(&outcome("", "", &[], source), expected);
}

/// The verdicts of the class below the diamond.
#[track_caller]
fn check_d(source: &str, expected: &str) {
    let found = outcome(DIAMOND, REDEFINED, &[], source);
    assert_lines(&found.lines().filter(|line| line.contains("M::D")).collect::<Vec<_>>().join("\n"), expected);
}

#[track_caller]
fn assert_has(found: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(found.contains(part), "`{part}` is not in:\n{found}"));
}

#[test]
fn each_concrete_class_runs_its_class_tests_and_then_those_of_its_members() {
    check(
        "tests of M::C { test own on twice {} }
         tests of M::A { test sum on add { assert Current.add() = 1 }  test sound { assert Current.size >= 0 } }
         tests of M { test whole { B {} } }",
        "ok M / whole
         ok M::B / sound
         ok M::B / sum on add
         ok M::C / sound
         ok M::C / own on twice
         ok M::C / sum on add",
    );
}

#[test]
fn a_failure_names_the_class_that_broke_the_test_and_the_one_that_introduced_it() {
    let found = outcome(
        "",
        "context C::add() : Integer body: 0",
        &[],
        "tests of A { test t on add { assert Current.add() > 0 } }",
    );
    assert_has(
        &found,
        &["ok M::B / t on add", "C breaks the test `t`, introduced by A: the assertion is false", "C {}"],
    );
}

#[test]
fn super_stands_for_the_redefined_clauses() {
    let found = outcome(
        "",
        "",
        &[],
        "tests of M::A { test t on twice { given { Current { size = 3 } } assert Current.twice = 6 } }
        tests of M::B { redefine test t on twice { super  assert Current.size = 3 } }
        tests of M::C { redefine test t on twice { super  given { Current { size = 4 } } } }",
    );
    assert_has(&found, &["ok M::B / t", "failed M::C / t", "introduced by A, redefined by C", "`Current.twice` is 8"]);
}

#[test]
fn current_may_be_written_inside_another_object() {
    check(
        "tests of M::B { test t { given { c: C { parts = [Current { size = 7 }] } } assert c.parts->first().twice = 14 } }",
        "ok M::B / t",
    );
}

#[test]
fn given_any_ranges_over_the_instances_of_just_that_class() {
    let any =
        |clauses: &str| outcome("", "", &[], &format!("tests of M::B {{ test t {{ given any scope 2 {clauses} }} }}"));
    assert_lines(&any("assert Current.oclIsTypeOf(B)"), "ok M::B / t: every input within scope 2");
    assert_lines(&any("assume Current.size > 5 assert Current.twice > 10"), "ok M::B / t: every input within scope 2");
    assert_has(&any("assert Current.size <> 42"), &["B breaks the test `t`", "size = 42"]);
    assert_has(&any("assume Current.size > 100"), &["failed", "no valid input was found that fits"]);
}

#[test]
fn figure_4_and_its_three_ways_out() {
    let siblings = "tests of M::B { test t on add {} }\ntests of M::C { test t on add {} }";
    let both = "ok M::B / t on add\nok M::C / t on add";
    check(
        siblings,
        "<test t on add> `B` and `C` each introduce a test `t` on `add`, which they inherit from `A`
         the test of `B`: a.motet:1:41
         the test of `C`: a.motet:2:17
         do one of these:
         if the tests are the same, factor them up into `A`
         redefine `add` in `B` and `C`, so that each tests its own
         move the test up into `A`, and redefine it in `B` and `C`: redefine test t on add { … }",
    );
    check("tests of M::A { test t on add {} }", both);
    assert_lines(&outcome("", REDEFINED, &[], siblings), both);
    check(&format!("tests of M::A {{ test t on add {{}} }} {}", siblings.replace("test t", "redefine test t")), both);
}

#[test]
fn figure_5_and_its_resolutions() {
    let figure = "tests of M::A { test one on add {} }
                  tests of M::B { test two on add {} }
                  tests of M::C { test two on add {} test three on add {} }";
    assert_has(
        &outcome(DIAMOND, REDEFINED, &[], figure),
        &["`D` inherits different tests `two` on `add` from `B` and `C`", "a.motet:2:35", "a.motet:3:35"],
    );
    let with = |resolution: &str| format!("{figure} tests of M::D {{ {resolution} }}");
    let names = |names: &[&str]| names.iter().map(|name| format!("ok M::D / {name}\n")).collect::<String>();
    check_d(&with("select B::two on add"), &names(&["one on add", "two on add", "three on add"]));
    check_d(&with("select B on add"), &names(&["one on add", "two on add"]));
    check_d(
        &with("rename C::two on add as four"),
        &names(&["one on add", "two on add", "three on add", "four on add"]),
    );
    check_d(
        &with("unify two on add"),
        &names(&["one on add", "two on add from B", "two on add from C", "three on add"]),
    );
}

#[test]
fn figure_6_and_its_resolutions() {
    let figure = "tests of M::A { test t on add {} }
                  tests of M::B { redefine test t on add { super } }
                  tests of M::C { redefine test t on add { assert Current.oclIsTypeOf(C) } }";
    assert_has(
        &outcome(DIAMOND, REDEFINED, &[], figure),
        &["the test of `B`: a.motet:2", "select B::t on add", "rename C::t on add as NEW", "unify t on add"],
    );
    let with = |resolution: &str| format!("{figure} tests of M::D {{ {resolution} }}");
    check_d(&with("select B::t on add"), "ok M::D / t on add");
    check_d(&with("select C::t on add"), "failed M::D / t on add");
    check_d(&with("rename C::t on add as u"), "ok M::D / t on add\nfailed M::D / u on add");
    check_d(&with("unify t on add"), "ok M::D / t on add from B\nfailed M::D / t on add from C");
    check_d(&with("redefine test t on add { super }"), "failed M::D / t on add");
    check_d("tests of M::A { test t {} }", "ok M::D / t");
}

#[test]
fn the_tests_of_other_files_count() {
    let base = [("b.motet", "tests of M::A { test t { assert false } }")];
    assert_lines(&outcome("", "", &base, "tests of M::C { redefine test t {} }"), "ok M::C / t");
    let heirs = [("b.motet", "tests of M::B { redefine test t {} } tests of M::C { redefine test t {} }")];
    assert_lines(&outcome("", "", &heirs, "tests of M::A { test t { assert false } } test \"a\" of M {}"), "ok a");
}

#[test]
fn atl_helpers_are_dispatched_on_current() {
    let found =
        outcome("", "", &[], "tests of M::A { test t on times { assert Current.times(3) = Current.times(1) + 2 } }");
    assert_has(&found, &["failed M::B / t on times", "`Current.times(3)` is 6", "ok M::C / t on times"]);
    check("tests of M::C { test t on label { assert result = 'c' and Current.label = 'c' } }", "ok M::C / t on label");
    check("tests of M::B { test t on times { with k = 4  assert result = 8 } }", "ok M::B / t on times");
    check("tests of Atl::B { test t { assert Current.shared = 1 } }", "ok Atl::B / t");
}

#[test]
fn a_call_that_fails_does_no_harm_behind_a_guard() {
    let test =
        |assertion: &str| outcome("", "", &[], &format!("tests of M::B {{ test t on firstSize {{ {assertion} }} }}"));
    assert_lines(
        &test("assert Current.parts->notEmpty() implies Current.firstSize() + 1 > 0"),
        "ok M::B / t on firstSize",
    );
    assert_has(&test("assert Current.firstSize() + 1 > 0"), &["failed", "the assertion is invalid"]);
    assert_has(&test("given any assume Current.parts->notEmpty() assert result <> 7"), &["failed", "size = 7"]);
}

#[test]
fn a_class_is_blamed_for_a_result_of_the_wrong_type_and_not_for_a_typo() {
    let blames = |assertion: &str| {
        let found = outcome("", "", &[], &format!("tests of M::B {{ test t on times {{ assert {assertion} }} }}"));
        assert!(!found.contains("ok M::B"), "{found}");
        found.contains("B breaks")
    };
    assert!(blames("Current.times(1).startsWith('a')"));
    assert!(blames("let n = Current.times(1) in n.startsWith('a')"));
    assert!(!blames("Current.times(1) > Current.sise"));
}

#[test]
fn an_eol_operation_changes_what_the_assertions_see() {
    check(
        "tests of M::A { test t on grow { given { Current { size = 1 } } with step = 2  expect stdout \"2\"  assert Current.size = 3 } }
         tests of M::C { redefine test t on grow { with by = 1  expect error \"rigid\" } }",
        "ok M::B / t on grow\nok M::C / t on grow",
    );
}

#[test]
fn generators_are_dispatched_on_current() {
    let project = format!("{PROJECT}Egx = {{ file = \"g.egx\", sources = {{ IN = \"M\" }} }}\nMtl = \"m.mtl\"");
    let egl = "[%=a.tag()%][% @template\noperation A tag() { %]<a>[% } %][% @template\noperation C tag() { %]c[% } %]";
    let mtl = "[module m('m')/]
               [template public main(a : A)][comment @main/][a.show()/][/template]
               [template public show(a : A)]<a>[/template]
               [template public show(c : C)]c[/template]";
    let egx = "rule Page transform a : A { template : 'page.egl' target : 'a.txt' }";
    let files = [("motet.toml", project.as_str()), ("g.egx", egx), ("page.egl", egl), ("m.mtl", mtl)];
    for (member, clause) in
        [("tag", "assert result = '<a>'"), ("show", "assert result = '<a>'"), ("Page", "expect file \"a.txt\" \"<a>\"")]
    {
        let found = outcome("", "", &files, &format!("tests of M::A {{ test t on {member} {{ {clause} }} }}"));
        assert_has(&found, &["ok M::B / t on", "C breaks the test `t`, introduced by A"]);
    }
}

#[test]
fn skip_and_failing_hold_for_all_heirs() {
    check("skip tests of M::A { test t { assert false } }", "skipped M::B / t\nskipped M::C / t");
    check("skip tests of M::Later { test t {} }", "skipped M::Later");
    check(
        "tests of M::A { failing test t { assert Current.oclIsTypeOf(B) } }",
        "ok M::B / t\nok M::C / t: still failing",
    );
}

#[test]
fn mistakes_are_named() {
    for (source, expected) in [
        ("tests of M::Bee {}", "there is no class `Bee` in `M`"),
        ("tests of M::A { test t on ad {} }", "did you mean `add`?"),
        ("tests of M::A { test t on shared {} }", "write `tests of Atl::A` or `tests of Eol::A`"),
        ("tests of M::A { test t {} } tests of M::B { test t {} }", "`B` already inherits a test `t`"),
        ("tests of M::B { redefine test t {} }", "`B` has no test `t` to inherit"),
        ("tests of M::B { test t { super } }", "this clause belongs in a `redefine test`"),
        ("tests of M::B { test t { given \"a.xmi\" } }", "given objects around `Current`, or `any`"),
        ("tests of M::B { test t { expect stdout \"\" } }", "this clause needs a test `on` a helper"),
        ("tests of M::B { test t on times { assert Current.parts->forAll(p | p.times(1) > 0) } }", "only on `Current`"),
        ("tests of M::B { test t on times { assert Set{1}->forAll(n | Current.times(n) > 0) } }", "no variable of the"),
        ("tests of M::B { select t }", "name the class to select from"),
        ("tests of M { unify t }", "a package inherits no tests"),
    ] {
        assert_has(&outcome("", "", &[], source), &[expected]);
    }
}
