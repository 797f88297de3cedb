use crate::{check, check_with};

/// Runs clauses on the bill for an apple at 5 and a pear at 20.
#[track_caller]
fn check_bill(clauses: &str, expected: &str) {
    let output = r#"the output is:
                    Bill { lines = [Line { label = "apple", amount = 5 }, Line { label = "pear", amount = 20 }] }"#;
    check(&format!("test \"a\" of Billing {{ given two {clauses} }}"), &expected.replace("OUTPUT", output));
}

#[test]
fn patterns_may_use_ocl_and_the_names_of_the_input() {
    check_bill("expect OUT { Line { label = (apple.name), amount = (2 + 3) } }", "ok a");
    check_bill("expect { x: Line {}  Line { amount = (x.amount * 4) } }", "ok a");
    check_bill("expect { x: Line {}  y: Line {}  where x.amount > y.amount }", "ok a");
    check_bill("expect { i: IN!Item { cheap = false }  Line { label = (i.name), amount = 20 } }", "ok a");
    check_bill("expect not { x: Line {}  Line { label = (x.label) } }", "ok a");
    check_bill("expect not { Line { label = \"apple\" }  Line { label = \"plum\" } }", "ok a");
    check_bill("expect IN { Shelf { items = [apple, Fruit {}] } }", "ok a");
}

#[test]
fn a_pattern_that_fails_shows_what_is_there() {
    check_bill(
        "expect { Line { label = \"peer\" } }",
        r#"failed a
             <Line { label = "peer" }> the output has no match for `Line { label = "peer" }`
             the nearest is `Line { label = "pear", amount = 20 }`, from billing.atl:11:6:
               `label` is "pear", not "peer"
             OUTPUT"#,
    );
    check_bill(
        "expect { x: Line {} where x.amount = 7 }",
        r#"failed a
             <x.amount = 7> the output has no match where `x.amount = 7`
             the objects are there, but the condition holds for none of their matches
             in one of them, `x` is `Line { label = "apple", amount = 5 }`
             OUTPUT"#,
    );
    check_bill(
        "expect not { Line { amount = 5 } }",
        r#"failed a
             <Line { amount = 5 }> the output has this pattern, and should not
             it matches:
               `Line { label = "apple", amount = 5 }`, from billing.atl:11:6"#,
    );
    check_bill(
        "expect not { Item {} }",
        "refused a\n<Item> there is no class `Item` in `Bill`\nfor the class of another model, write `IN!Item`",
    );
}

#[test]
fn exactly_leaves_no_slot_and_no_object_open() {
    let whole = r#"Bill { lines = [Line { label = "apple", amount = 5 }, Line { label = "pear", amount = 20 }] }"#;
    check_bill(&format!("expect exactly {{ {whole} }}"), "ok a");
    check_with(&[("b.objects", whole)], "test \"a\" of Billing { given two expect exactly \"b.objects\" }", "ok a");
    check_bill(
        r#"expect exactly { Bill { lines = [Line { label = "apple" }] } }"#,
        "failed a
           <expect exactly> the output is not the expected model
           2 differences:
             `amount` is 5, not 0 (`Line` 'apple' at //@lines.0), from billing.atl:11:6
             the `Line` 'pear' at //@lines.1 was not expected, from billing.atl:11:6
           OUTPUT",
    );
    check_bill(
        &format!(
            "expect exactly {{ {} }} masking \"pe+a?r|2\\\\d\"",
            whole.replace("pear", "peer").replace("20", "21")
        ),
        "ok a",
    );
}

#[test]
fn a_failed_assertion_shows_its_parts() {
    check_bill(
        "assert apple.price = 5 and apple.name.size() = 4",
        "failed a
           <apple.price = 5 and apple.name.size() = 4> the assertion is false
           `apple.name.size() = 4` is false
           `apple.name.size()` is 5
           `apple.name` is 'apple'
           `apple` is Item { name = 'apple' }",
    );
    check_bill(
        "assert Line.allInstances()->forAll(l | l.amount < 10) // a comment\n",
        "failed a
           <Line.allInstances()->forAll(l | l.amount < 10)> the assertion is false
           it breaks for `l` = Line { label = 'pear' }
           `l.amount < 10` is false
           `l.amount` is 20",
    );
    check_bill(
        "assert shelf.items->forAll(i | i.next.cheap)",
        "failed a
           <i.next> the assertion is invalid: `cheap` is read from null
           it breaks for `i` = Item { name = 'apple' }
           `i.next` is null",
    );
    check_bill(
        "assert let a = 1, b = 2 in a > b",
        "failed a
           <let a = 1, b = 2 in a > b> the assertion is false
           `a > b` is false
           `a` is 1
           `b` is 2",
    );
    check_bill("assert null", "failed a\n<null> the assertion is null, not true");
}

#[test]
fn inputs_and_outputs_must_be_valid_unless_allowed() {
    check(
        r#"test "a" of Billing { given "free.objects" }  test "b" of Billing { given "free.objects" allow invalid input }"#,
        "failed a
           <Item> the input `IN` is invalid: Item { name = 'free' } breaks `Priced`
           rule `Priced`, Shop.ocl:3:1
           if that is meant, add `allow invalid input`
         ok b",
    );
    let given = "given { Item { price = 1 } }";
    for allowance in ["Billing { allow invalid output", "Billing { allow invalid output A, Line.label", "Lenient {"] {
        check(&format!("test \"a\" of {allowance} {given} }}"), "ok a");
    }
    check(
        &format!("failing test \"a\" of Billing {{ {given} allow invalid output Line.amount }}"),
        "ok a: still failing",
    );
    check(
        "test \"a\" of Billing { given { Item { price = 1, price = 2 } } allow invalid input }",
        "failed a
           <2> the input is invalid: `price` of `Item { price = 1 }` may have one value, but has both 1 and 2
           no model can hold this, so it cannot be allowed",
    );
}

#[test]
fn an_error_fails_a_test_unless_it_is_expected() {
    let test = |clause| format!("test \"a\" of Billing {{ given {{ Item {{ name = \"x\", price = 13 }} }} {clause} }}");
    let failure = "failed a\n<i.next> `price` is read from an undefined value";
    check(&test(""), failure);
    check(&test("expect error \"undefined\""), "ok a");
    check(&test("expect error \"zero\""), &format!("{failure}\nthe test expects an error with \"zero\""));
    check_bill("expect error \"x\"", "failed a\n<\"x\"> the run succeeds, and should stop with this error");
}

#[test]
fn each_file_is_a_case() {
    let files = [("in/a.objects", "Shelf {}"), ("in/deep/b.objects", ""), ("in/.c.objects", "?"), ("in/d.txt", "?")];
    check_with(&files, "test \"a\" of Billing { given each \"in/*.objects\" }", "ok a / a.objects");
    check_with(
        &files,
        "test \"a\" of Billing { given each \"in/**/*.objects\" }",
        "ok a / a.objects\nok a / deep/b.objects",
    );
    check("test \"a\" of Billing { given each \"*.uml\" }", "refused a\n<\"*.uml\"> no file matches `*.uml`");
    check(
        "test \"a\" of Billing { given \"sampel.xmi\" }",
        "refused a\n<\"sampel.xmi\"> cannot read `sampel.xmi`: there is no such file\ndid you mean `sample.xmi`?",
    );
}

#[test]
fn several_inputs_are_told_apart_by_name_or_by_class() {
    let test =
        |clauses| format!("test \"a\" of Merge {{ {clauses} expect {{ Line {{ label = \"fig\", amount = 1 }} }} }}");
    check(&test(r#"given IN "sample.xmi"  given OLD { Line { label = "a" } }"#), "ok a");
    check(&test(r#"given { Line { label = "a" }  Item { name = "fig", price = 1 } }"#), "ok a");
    check(
        &test(r#"given "sample.xmi""#),
        "refused a\n<given> this clause must say which input it is about\nwrite `IN` or `OLD` after its first word",
    );
    check(&test("given OLF {}"), "refused a\n<OLF> there is no input named `OLF`\ndid you mean `OLD`?");
    check(
        &test("assert Line.allInstances()->isEmpty()"),
        "refused a\n<Line> `Line` is a class of both an input and an output\nwrite `OLD!Line` or `OUT!Line`",
    );
    check("test \"a\" of Merge { given two assert OUT!Line.allInstances()->size() = 2 }", "ok a");
}

#[test]
fn ocl_in_an_input_sees_the_rest_of_it() {
    check_bill(
        "+ { plum: Item { name = (apple.name.toUpper()), price = (shelf.items.price->sum()) }
             Item { name = (plum.name + '!'), price = ('3'), next = (plum) } }
         assert plum.price = 25 and plum.previous.name = 'APPLE!'",
        "ok a",
    );
    check_bill(
        "+ { apple { price = (1 / 2) } }",
        "failed a\n<1 / 2> the input is invalid: `price` takes an `EInt`, not 0.5",
    );
}

#[test]
fn a_model_that_is_changed_in_place_is_input_and_output() {
    check("test \"a\" of Raise { given two  expect { Fruit { price = 21 } }  assert apple.price = 6 }", "ok a");
}
