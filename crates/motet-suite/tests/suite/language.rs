use motet_base::World;
use motet_suite::parse;
use motet_suite::syntax::CheckKind;

use crate::{check, check_with};

const EVERYTHING: &str = include_str!("language.motet");

#[test]
fn every_construct_parses_without_a_metamodel() {
    let world = World::in_memory([]);
    let file = parse(&world.add("a.motet", EVERYTHING), world.limits).unwrap();
    let size = |kind: &CheckKind| match kind {
        CheckKind::Test(test) => format!("{}+{}", test.body.objects.elements.len(), test.body.clauses.len()),
        CheckKind::Footprint(footprint) => format!("footprint {}", footprint.body.clauses.len() - 1),
        CheckKind::Objective(objective) => format!("objective {}", objective.pattern.conditions.len()),
        CheckKind::Design(_) => "design".into(),
        CheckKind::Inherited(tests) => format!("tests {}", tests.members.len()),
    };
    assert_eq!(
        file.checks.iter().map(|check| size(&check.kind)).collect::<Vec<_>>().join(", "),
        "6+0, 1+0, 0+4, 0+2, 0+2, 0+5, 0+2, 0+3, footprint 3, objective 1, objective 0, design, 0+4, \
         tests 2, tests 1, tests 3, tests 1, 0+16, 0+1"
    );
    assert_eq!((file.imports.len(), file.fixtures.len()), (1, 2));
}

#[test]
fn a_file_that_is_cut_short_parses_or_has_an_error_in_it() {
    let world = World::in_memory([]);
    for (cut, _) in EVERYTHING.char_indices().step_by(7) {
        let source = world.add("a.motet", &EVERYTHING[..cut]);
        assert!(
            parse(&source, world.limits).err().is_none_or(|error| source.span(0..cut).contains(error.span)),
            "{cut}"
        );
    }
}

#[test]
fn misspelt_words_get_a_suggestion() {
    check("tset \"a\" of Shop {}", "<tset> expected `test`, `model` or `import`, found `tset`\ndid you mean `test`?");
    check(
        "test \"a\" of Billing { asert true }",
        "<asert> expected a clause or an object, found `asert`\ndid you mean `assert`?",
    );
    check("test \"a\" of Billing { expct { Line {} } }", "<{> expected `=`, found `{`\ndid you mean `expect`?");
    check(
        "test \"a\" of Billing { expect snapshop }",
        "<snapshop> expected `{`, `not`, `exactly`, `file`, `stdout`, `error` or `snapshot`, found `snapshop`
         did you mean `snapshot`?",
    );
    check(
        "import \"fixture.motet\"",
        "<\"fixture.motet\"> cannot read `fixture.motet`: there is no such file\ndid you mean `fixtures.motet`?",
    );
    check(
        "test \"a\" of Biling { given two }",
        "refused a\n<Biling> no metamodel `Biling` was found\ndid you mean `Billing`?",
    );
}

#[test]
fn a_keyword_is_a_name_where_no_clause_can_begin() {
    check(
        r#"test "a" of Shop { given: Item { name = "g", price = 1, next = optional }
                              optional: Item { name = "o", price = 1 }  assert given.next = optional }"#,
        "ok a",
    );
}

#[test]
fn a_failing_test_passes_only_while_it_fails() {
    check("failing test \"a\" of Billing { assert false }", "ok a: still failing");
    check(
        "failing test \"a\" of Billing { assert true }",
        "failed a\n<test \"a\"> this test passes, but is marked `failing`\ntake `failing` away",
    );
    check("failing test \"a\" of Shop { forbidden Shelf {} }", "ok a\nok a / with Shelf: still failing");
    check(
        "failing test \"a\" of Billing { given { Lorry {} } }",
        "refused a\n<Lorry> there is no class `Lorry` in `Shop`",
    );
}

#[test]
fn fixtures_are_found_through_imports() {
    let files =
        [("b.motet", "import \"a.motet\" import \"sub/c.motet\""), ("sub/c.motet", "model one of Shop { Shelf {} }")];
    let source = "import \"b.motet\" model three of Shop one + two
                  test \"a\" of Billing { given three assert Bill.allInstances()->size() = 2 }";
    check_with(&files, source, "ok a");
    check("test \"a\" of Billing { given twp }", "refused a\n<twp> there is no model named `twp`\ndid you mean `two`?");
    check("model m of Shop m + {} test \"a\" of Billing { given m }", "refused a\n<m> the model `m` is made of itself");
    check(
        "model m of Shp {} test \"a\" of Billing { given m }",
        "refused a\n<Shp> there is no metamodel `Shp`\ndid you mean `Shop`?",
    );
}
