use crate::{check, results};

/// A search's summary starts with a count that no test should depend on.
#[track_caller]
fn check_search(test: &str, shown: &[&str]) {
    let found = results(&[], &format!("test \"a\" of {test}"));
    shown.iter().for_each(|part| assert!(found.contains(part), "`{part}` is not in:\n{found}"));
}

const TAME: &str = "given any  scope 2  assume Item.allInstances()->forAll(name <> null and price <> 13)";

#[test]
fn a_counterexample_is_shrunk_and_can_be_pasted() {
    let assertion = "assert Line.allInstances()->forAll(amount <> 4711)";
    let found = results(&[], &format!("test \"a\" of Billing {{ {TAME} {assertion} }}"));
    let given = &found[found.find("given {").unwrap_or_else(|| panic!("{found}"))..];
    assert!(given.contains("price = 4711") && given.matches("price").count() == 1, "{found}");
    check_search(&format!("Billing {{ {given} {assertion} }}"), &["failed a", "the assertion is false"]);
}

#[test]
fn an_error_or_an_invalid_output_is_a_counterexample_too() {
    check_search("Lenient { given any }", &["failed a", "read from an undefined value", "price = 13"]);
    let clauses = "given any  scope 2  assume Item.allInstances()->forAll(price <> 13)";
    check_search(&format!("Billing {{ {clauses} }}"), &["failed a", "the output `OUT` is invalid: `label`"]);
    check_search(
        &format!("Billing {{ {clauses} allow invalid output Line.label }}"),
        &["ok a: every input within scope 2"],
    );
}

#[test]
fn a_pass_says_how_far_it_got() {
    let assertion = "assert Line.allInstances()->size() = Item.allInstances()->size()";
    check_search(&format!("Billing {{ {TAME} {assertion} }}"), &["ok a: every input within scope 2"]);
    check_search(
        &format!("Billing {{ {TAME} seed 7 expect not {{ Line {{ amount = 0 }} }} }}"),
        &["ok a: every input within scope 2"],
    );
    check_search(
        "Billing { given any  scope 2  assume Shelf.allInstances()->isEmpty()  expect exactly {} }",
        &["ok a: ", "; the solver cannot follow `expect exactly`"],
    );
    check_search(
        "Shop { given any  scope 1  assume Shelf.allInstances()->size() = 2 }",
        &["ok a: ", " samples; no input within scope 1 fits"],
    );
}

#[test]
fn a_pattern_is_solved_for() {
    let rare = "a: Line {}  b: Line { amount = (a.amount * 37 + 1001) }  Line { amount = (a.amount + b.amount) }";
    let tame = TAME.replace("scope 2", "scope 3");
    check_search(&format!("Billing {{ {tame} expect not {{ {rare} }} }}"), &["failed a", "has this pattern"]);
    let some = "assume Item.allInstances()->notEmpty()";
    check_search(
        &format!("Billing {{ {TAME} {some} expect {{ Bill {{ lines = [Line {{}}, ...] }} }} expect stdout \"\" }}"),
        &["ok a: every input within scope 2"],
    );
}

#[test]
fn one_rule_or_helper_is_solved_for() {
    let given =
        "given any  scope 2  assume Item.allInstances()->notEmpty() and Item.allInstances()->forAll(price < 99999)";
    let with = "with self = (Item.allInstances()->asSequence()->first()), count = 3";
    check_search(&format!("Parts.gross {{ {given} {with} assert result > 8 }}"), &["ok a: every input within scope 2"]);
    check_search(&format!("Parts.gross {{ {given} {with} assert result <> 149769 }}"), &["failed a", "price = 49921"]);
    check_search(
        "Steps.Item2Line { given any  scope 2  assert Line.allInstances()->forAll(amount < 12) }",
        &["ok a: every input within scope 2"],
    );
}

#[test]
fn an_input_on_which_an_expected_error_is_missing_is_solved_for() {
    let items = "given any  scope 2  assume Item.allInstances()->exists(price = 13 and next = null)";
    check_search(&format!("Lenient {{ {items} expect error \"\" }}"), &["ok a: every input within scope 2"]);
    check_search(&format!("Lenient {{ {items} expect error \"undefined\" }}"), &["ok a: ", "what an error says"]);
}

#[test]
fn a_test_that_no_input_fits_fails() {
    check_search(
        "Billing { given any  assume Item.allInstances()->exists(price < 0) }",
        &["failed a", "no valid input"],
    );
    check_search(
        "Billing { given some { Item { price = 0 } } }",
        &["failed a", "no valid input", "the invariant `Priced`"],
    );
}

#[test]
fn any_model_of_a_metamodel_can_be_asked_for() {
    check_search("Shop { given any  scope 2  assert Item.allInstances()->forAll(price >= 1) }", &["ok a: every input"]);
    check_search("Shop { given any  assert Item.allInstances()->forAll(cheap) }", &["failed a", "price = 10"]);
}

#[test]
fn any_stands_for_the_inputs_that_are_not_given() {
    let old = r#"given OLD { l: Line { label = "a" } }"#;
    let assertion = "assert OUT!Line.allInstances()->forAll(amount = 1) and l.label = 'a'";
    check_search(&format!("Merge {{ {TAME} {old} {assertion} }}"), &["ok a: every input within scope 2"]);
}

#[test]
fn a_fragment_is_completed_around_what_is_written() {
    let given = r#"given some { i: Item { name = "i", next = null } }"#;
    check(
        &format!("test \"a\" of Billing {{ {given} assume i.price = 40  expect {{ Line {{ amount = 40 }} }} }}"),
        "ok a",
    );
    check_search(
        &format!("Billing {{ {given} assert i.shelf = null }}"),
        &["failed a", "completed to:", "Shelf { items = [Item {"],
    );
}

#[test]
fn a_fragment_is_solved_for_where_samples_miss() {
    let given = r#"given some { i: Item { name = "i", next = null } }"#;
    let assume = "assume Item.allInstances()->exists(price * 7 = 86415) and Item.allInstances()->forAll(name <> null)";
    check_search(&format!("Billing {{ {given} {assume} assert i.next = null and i.name = 'i' }}"), &["ok a"]);
}

#[test]
fn clauses_of_a_search_need_one() {
    check("test \"a\" of Billing { seed 1 }", "refused a\n<seed> this clause needs `given any` or `given some`");
    check(
        "test \"a\" of Billing { given any scope 0 }",
        "refused a\n<scope> a scope is a number of objects from 1 to 65535",
    );
    check_search(&format!("Billing {{ {TAME} expect snapshot }}"), &["refused a", "an input that stays the same"]);
}
