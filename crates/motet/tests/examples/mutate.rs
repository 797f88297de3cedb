//! `motet mutate`. The project in `mutants/` has no tests, and a place for each operator in each language.

use std::fs;
use std::process::Command;

use motet_mutate::OPERATORS;
use serde_json::Value;

use crate::{Example, Output, families, motet};

const WEAK: &str = r#"test "a father is a male" of F2P {
  given { Family { lastName = "March", father = Member { firstName = "Jim" }, mother = Member { firstName = "Em" } } }
  expect { Male {} }
}"#;

fn shop() -> Example {
    Example::new("../crates/motet/tests/examples/mutants")
}

fn weakly_tested() -> Example {
    let example = Example::new("families");
    fs::remove_dir_all(example.0.path().join("tests")).unwrap();
    fs::write(example.0.path().join("weak.motet"), WEAK).unwrap();
    example
}

fn run(example: &Example, arguments: &str) -> Output {
    motet(example.0.path(), &["mutate"].into_iter().chain(arguments.split_whitespace()).collect::<Vec<_>>())
}

fn mutants(example: &Example, arguments: &str) -> Vec<Value> {
    let output = run(example, &format!("{arguments} --format json"));
    let document: Value = serde_json::from_str(&output.stdout).unwrap_or_else(|_| panic!("{}", output.stderr));
    let all = document["mutants"].as_array().unwrap().clone();
    assert_eq!(output.status, i32::from(all.iter().any(|mutant| mutant["outcome"] == "survived")));
    all
}

fn text<'a>(mutant: &'a Value, key: &str) -> &'a str {
    mutant[key].as_str().unwrap_or_else(|| panic!("no `{key}` in {mutant}"))
}

fn outcomes(mutants: &[Value]) -> Vec<&str> {
    mutants.iter().map(|mutant| text(mutant, "outcome")).collect()
}

fn git(example: &Example, arguments: &str) {
    assert!(Command::new("git").current_dir(example.0.path()).args(arguments.split(' ')).status().unwrap().success());
}

/// Saves tests, and checks that they pass and kill just the mutants that had a witness. Gives the first run's mutants.
#[track_caller]
fn saved(example: &Example, arguments: &str) -> Vec<Value> {
    let before = mutants(example, &format!("{arguments} --save"));
    example.check(&[], &[]);
    for (old, new) in before.iter().zip(mutants(example, &format!("{arguments} --no-compare"))) {
        let differs = old["outcome"] == "killed" || old.get("witness").is_some();
        assert_eq!(new["outcome"] == "killed", differs, "{old:#}");
    }
    before
}

#[test]
fn each_operator_makes_its_change() {
    let all = mutants(&shop(), "Etl Atl Egl Three Four Shop.ocl Bill --operators all --no-compare");
    let line = |it: &Value| {
        format!("{} {}:{} {}", text(it, "operator"), text(it, "file"), it["line"], text(it, "description"))
    };
    let made: Vec<_> = all.iter().map(line).collect();
    let (unwanted, wanted): (Vec<_>, Vec<_>) =
        include_str!("mutants/expected.txt").lines().partition(|it| it.starts_with("no "));
    for expected in &wanted {
        assert!(made.iter().any(|it| it == expected), "{expected} is not among:\n{}", made.join("\n"));
    }
    for start in unwanted {
        assert_eq!(made.iter().find(|it| it.starts_with(&start[3..])), None);
    }
    let manual = include_str!("../../../../docs/mutate.md");
    for name in OPERATORS.iter().map(|operator| operator.name) {
        assert!(wanted.iter().any(|it| it.split(' ').next() == Some(name)), "{name} has no example");
        assert!(manual.contains(&format!("`{name}`")), "{name} is not in the manual");
    }
}

#[test]
fn saved_tests_kill_all_that_a_weak_test_misses() {
    let example = weakly_tested();
    let before = saved(&example, "");
    let survivors: Vec<_> = before.iter().filter(|mutant| mutant["outcome"] != "killed").collect();
    assert!(before.len() >= 50 && survivors.len() >= 20, "{} of {}", survivors.len(), before.len());
    assert!(survivors.iter().all(|mutant| text(&mutant["witness"], "Families").contains("Family {")));
    let tests = example.read("F2P-mutants.motet");
    assert!(
        tests.starts_with("// REVIEW") && tests.contains(r#"Male { fullName = "firstName2 lastName1" }"#),
        "{tests}"
    );
    assert_eq!(run(&example, "--save").status, 0);
    assert_eq!(example.read("F2P-mutants.motet"), tests);
}

#[test]
fn generated_inputs_with_snapshots_kill_every_mutant_that_differs() {
    let example = shop();
    assert_eq!(motet(example.0.path(), &["generate", "Atl", "--cover", "branches", "--out-dir", "in"]).status, 0);
    fs::write(example.0.path().join("a.motet"), r#"test "all" of Atl { given each "in/*.xmi"  expect snapshot }"#)
        .unwrap();
    assert_eq!(example.test(&["--update"]).status, 0);
    let all = mutants(&example, "--scope 1");
    let left: Vec<_> = all.iter().filter(|it| it["outcome"] != "killed").map(|it| text(it, "description")).collect();
    assert_eq!(left, ["`text <- 'mutant'` is added"]);
}

#[test]
fn a_mutant_that_changes_nothing_is_left_out_of_the_score() {
    let output = run(&families(), "Port --operators rename-rule,delete-rule --scope 1");
    let summary = "2 survived, 2 the same within the scope\nscore: 0% (0 of 2)\n";
    assert!(output.stdout.ends_with(summary), "{}", output.stdout);
    assert_eq!(run(&families(), "Port --operators rename-rule --scope 1").status, 0);
}

#[test]
fn saved_tests_kill_the_mutants_of_templates() {
    for subject in ["Egl", "Three", "Four"] {
        let all = saved(&shop(), subject);
        assert!(all.len() >= 15 && all.iter().all(|mutant| mutant.get("witness").is_some()), "{all:#?}");
    }
}

#[test]
fn saved_examples_lie_on_both_sides_of_a_metamodels_boundary() {
    let example = shop();
    let all = saved(&example, "Bill --operators toggle-abstract,toggle-containment,change-number,delete-supertype");
    assert!(all.iter().all(|mutant| mutant.get("witness").is_some()), "{all:#?}");
    let tests = example.read("Bill-mutants.motet");
    for part in [
        "invalid because Small {",
        "amount = 1000",
        "amount = 999",
        "forAll(oclContainer() <> null)",
        "invalid because type {\n  Entry {}",
    ] {
        assert!(tests.contains(part), "`{part}` is not in:\n{tests}");
    }
}

#[test]
fn a_saved_test_records_an_error_or_an_invalid_output() {
    let stopping = shop().with("bill.atl", "then i.price", "then i.note.size()");
    saved(&stopping, "Atl --operators fix-condition");
    assert!(stopping.read("Atl-mutants.motet").contains("expect error \""));

    let invalid = shop().with("bill.atl", "else 0", "else 1000");
    saved(&invalid, "Atl --operators change-number");
    assert!(invalid.read("Atl-mutants.motet").contains("allow invalid output Small"));
}

#[test]
fn only_the_tests_that_reach_a_change_are_run() {
    let all = mutants(&weakly_tested(), "--operators change-returned-value --no-compare");
    let reached: Vec<_> =
        all.iter().map(|it| [&it["line"], &it["reached_by"]].map(|it| it.as_u64().unwrap())).collect();
    assert_eq!(reached, [[27, 1], [29, 1], [31, 0], [33, 0]]);
}

#[test]
fn a_mutant_that_loops_for_ever_times_out() {
    let looping = "var n = 0; while (n < 2) { n = n + 1; }\n  return self.familyFather.lastName;";
    let example = weakly_tested().with("Families2Persons.etl", "return self.familyFather.lastName;", looping);
    assert_eq!(outcomes(&mutants(&example, "--operators change-arithmetic")), ["timeout"]);
}

#[test]
fn a_diff_applies_to_a_file_however_it_was_saved_and_the_result_fails_the_test() {
    let ways: [fn(&str) -> String; 3] =
        [str::to_owned, |text| text.replace('\n', "\r\n"), |text| format!("\u{FEFF}{text}")];
    for (way, save) in ways.into_iter().enumerate() {
        let (example, file) = (weakly_tested(), "Families2Persons.etl");
        fs::write(example.0.path().join(file), save(&example.read(file))).unwrap();
        let all = mutants(&example, "--operators delete-rule --no-compare");
        assert_eq!(outcomes(&all), ["killed", "survived"], "way {way}");
        fs::write(example.0.path().join("mutant.diff"), text(&all[0], "diff")).unwrap();
        git(&example, "apply -p0 --whitespace=nowarn mutant.diff");
        example.check(&["a father is a male"], &["no match"]);
    }
}

#[test]
fn only_changed_lines_are_mutated() {
    let example = weakly_tested();
    for arguments in ["init -q", "add .", "-c user.name=a -c user.email=a@example.org commit -q --no-gpg-sign -m a"] {
        git(&example, arguments);
    }
    assert!(mutants(&example, "--diff HEAD").is_empty());
    let example = example.with("Families2Persons.etl", "familySon.lastName", "familySon.lastName.trim()");
    let all = mutants(&example, "--diff HEAD --no-compare");
    assert!(all.iter().any(|mutant| mutant["operator"] == "drop-call"));
    assert!(all.iter().all(|mutant| text(mutant, "diff").contains("-    return self.familySon")), "{all:#?}");
}

#[test]
fn shards_and_threads_change_no_result() {
    let (example, flags) = (weakly_tested(), "--operators change-property,drop-operand");
    let whole = mutants(&example, &format!("{flags} --jobs 1"));
    assert_eq!(mutants(&example, &format!("{flags} --jobs 4")), whole);
    let shards =
        ["1/2", "2/2"].map(|shard| mutants(&example, &format!("{flags} --no-compare --shard {shard}"))).concat();
    assert_eq!(shards.len(), whole.len());
    assert!(
        whole.iter().all(|it| shards.iter().any(|own| own["diff"] == it["diff"] && own["outcome"] == it["outcome"]))
    );
}

#[test]
fn a_chains_tests_and_inherited_tests_count() {
    let killers = |example: &str, arguments: &str| {
        let all = mutants(&Example::new(example), &format!("{arguments} --no-compare"));
        all.iter().filter_map(|it| it["killed_by"][0]["test"].as_str().map(str::to_owned)).collect::<Vec<_>>()
    };
    let of_chain = killers("tables", "ToTables --operators change-string");
    assert!(of_chain.iter().any(|test| test == "an entity becomes a file"), "{of_chain:?}");
    let inherited = killers("zoo", "Signs --operators delete-text");
    assert!(inherited.iter().any(|test| test.contains("showsName")), "{inherited:?}");
}

#[test]
fn a_generators_mutants_are_killed_by_level_and_criterion() {
    let example = Example::new("sql");
    let all = mutants(&example, "Sql --operators change-string,delete-text --no-compare");
    let suites = |change: &str| {
        let mutant = all.iter().find(|it| text(it, "description").starts_with(change)).unwrap();
        let kills = mutant["killed_by"].as_array().unwrap().iter().filter(|kill| kill.get("level").is_some());
        kills.map(|kill| format!("{} {}", text(kill, "level"), text(kill, "criterion"))).collect::<Vec<_>>()
    };
    assert_eq!(suites("`CREATE TABLE T_`"), ["conformance constructs", "conformance features", "conformance designs"]);
    assert!(suites("`\"char(64)\"`").iter().all(|suite| suite.starts_with("textual")));
    let table = run(&example, "Sql --operators delete-text --no-compare --table").stdout;
    assert!(table.contains("\n| `delete-text` | ") && table.contains("\n| all | "), "{table}");
}

#[test]
fn a_job_that_cannot_be_done_exits_2_and_changes_nothing() {
    let refused = |example: Example, arguments: &str, shown: &str| {
        let output = run(&example, arguments);
        assert!(output.status == 2 && output.stderr.contains(shown), "{arguments}: {}", output.stderr);
        assert!(!example.0.path().join("F2P-mutants.motet").exists());
    };
    refused(weakly_tested().with("weak.motet", "Male {}", "Male { fullName = \"Al\" }"), "--save", "must pass before");
    refused(weakly_tested().with("weak.motet", "expect {", "expect"), "", "weak.motet:4:1");
    refused(weakly_tested(), "--operators negate-gard", "did you mean `negate-guard`?");
    refused(weakly_tested(), "--diff HEAD", "git");
    refused(weakly_tested(), "--table --save", "no test here has a level");
    refused(shop(), "", "no program or metamodel here has a test");
    refused(Example::new("black-box"), "Total", "has no code to mutate");
}
