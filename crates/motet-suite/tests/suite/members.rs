use crate::check;

#[track_caller]
fn check_member(member: &str, clauses: &str, expected: &str) {
    check(&format!("test \"a\" of {member} {{ given two {clauses} }}"), expected);
}

#[test]
fn a_helper_is_called_with_its_arguments_after_the_module_is_set_up() {
    check_member("Parts.gross", "with self = apple, count = 3  assert result = 21", "ok a");
    check_member(
        "Parts.gross",
        "with count = (1 + 1) with self = apple  assert result = 14  expect not { Line {} }",
        "ok a",
    );
    check_member("Parts.tax", "assert result = 2", "ok a");
    check_member("Parts.names", "with self = shelf  assert result->last().size() = 4", "ok a");
    check_member("Parts.kind", "with self = apple  assert result = 'item'", "ok a");
    check_member("Parts.kind", "with self = (shelf.items->last())  assert result = 'fruit'", "ok a");
    check_member("Parts.tax", "assert result = 3", "failed a\n<result = 3> the assertion is false\n`result` is 2");
}

#[test]
fn an_atl_rule_runs_without_the_bindings_of_the_others() {
    check_member("Parts.Item2Line", "with i = apple  assert result.amount = 7  expect { Bill { lines = [] } }", "ok a");
    check_member("Parts.Shelf2Bill", "expect { Bill { lines = [Line { label = null }, Line {}] } }", "ok a");
    check_member(
        "Parts.Refund",
        "with self = apple  assert result.amount = -5  expect { Line { amount = -5 } }",
        "ok a",
    );
}

#[test]
fn an_etl_rule_runs_with_the_rules_that_it_asks_for() {
    let line = r#"Line { label = "apple", amount = 7 }"#;
    check_member(
        "Steps.Item2Line",
        &format!("with i = apple  assert result.amount = 7  expect exactly {{ {line} }}"),
        "ok a",
    );
    check_member("Steps.Item2Line", "with i = (shelf.items->last())  assert result = null", "ok a");
    check_member("Steps.Shelf2Bill", &format!("expect exactly {{ Bill {{ lines = [{line}] }} }}"), "ok a");
}

#[test]
fn a_rule_of_a_generator_writes_its_file() {
    let clauses =
        r#"given { l: Line { label = "a" }  Line { label = "b" } }  with line = l  expect file "lines/a.txt" "a: 0""#;
    check(&format!("test \"a\" of Print.Line2File {{ {clauses} }}"), "ok a");
}

#[test]
fn names_and_arguments_are_checked() {
    check_member(
        "Parts.gros",
        "",
        "refused a\n<gros> there is no rule, helper or operation `gros`\ndid you mean `gross`?",
    );
    check_member(
        "Parts.gross",
        "with self = apple",
        "refused a\n<gross> `gross` needs a value for `count`\nadd `with count = …`",
    );
    check_member(
        "Parts.gross",
        "with cont = 1",
        "refused a\n<cont> `gross` has no parameter `cont`\ndid you mean `count`?",
    );
    check_member(
        "Checkout.Item2Line",
        "",
        "refused a
           <Item2Line> a chain or a black box can only be tested as a whole
           name the program that has it, as in `of PROGRAM.Item2Line`",
    );
    check_member(
        "Parts",
        "with self = apple",
        "refused a
           <self> `with` gives the arguments of one rule, helper or operation
           name it after a dot, as in `of Parts.name`",
    );
}
