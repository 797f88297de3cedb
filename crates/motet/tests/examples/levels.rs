//! Tests of generated text: the SQL and Java examples, as they are and with faults put in.

use std::io::Write;

use super::*;

const LEVELS: [&str; 3] = ["conformance", "textual", "semantic"];
const CRITERIA: [&str; 3] = ["constructs", "features", "designs"];

fn sql() -> Example {
    Example::new("sql")
}

/// None, after saying so, where the example's tools are missing.
fn java() -> Option<Example> {
    let has_jdk = Command::new("javac").arg("-version").output().is_ok_and(|output| output.status.success());
    if has_jdk && Path::new("/usr/share/java/junit-platform-console-standalone.jar").exists() {
        return Some(Example::new("java"));
    }
    // The test runner would hide what `eprintln!` prints.
    std::io::stderr().write_all(b"skipped: examples/java needs a JDK and junit5\n").unwrap();
    None
}

/// Checks the level at which a fault is first caught, that a small input shows it, and what is said.
#[track_caller]
pub(super) fn check_caught(example: &Example, arguments: &[&str], level: &str, shown: &[&str]) {
    let (status, cases) = example.cases(arguments);
    let first = cases.iter().find(|case| case["outcome"] != "passed").expect("a suite that fails");
    assert_eq!((status, &first["outcome"], &first["level"]), (1, &"failed".into(), &level.into()), "{first:#}");
    let objects: usize =
        first["witness"].as_object().unwrap().values().map(|it| it.to_string().matches('{').count()).sum();
    assert!((1..=6).contains(&objects), "{first:#}");
    let message = first["message"].as_str().unwrap();
    shown.iter().for_each(|part| assert!(message.contains(part), "`{part}` is not in:\n{message}"));
}

#[test]
fn the_nine_suites_run_level_by_level() {
    let (status, cases) = sql().cases(&["the schema"]);
    let found: Vec<_> = cases.iter().map(|case| [&case["level"], &case["criterion"], &case["outcome"]]).collect();
    let expected: Vec<_> =
        LEVELS.iter().flat_map(|level| CRITERIA.map(|criterion| [level, criterion, "passed"])).collect();
    assert_eq!(status, 0);
    assert_eq!(found, expected);
}

#[test]
fn flags_pick_suites() {
    let (_, cases) = sql().cases(&["--level", "semantic,textual", "--criterion", "designs"]);
    let names: Vec<_> = cases.iter().map(|case| &case["name"]).collect();
    assert_eq!(names, ["the schema / textual / designs", "the schema / semantic / designs"]);
    assert_eq!(sql().test(&["--criterion", "pairs"]).status, 2);
    let (_, listed) = sql().cases(&["--list", "--level", "textual", "--criterion", "designs"]);
    let listed: Vec<_> = listed.iter().map(|case| [&case["level"], &case["criterion"]]).collect();
    assert_eq!(listed, [["textual", "designs"]]);
}

#[test]
fn the_suites_of_one_test_are_in_one_shard() {
    assert_eq!(["1/2", "2/2"].map(|shard| sql().cases(&["--shard", shard]).1.len()), [2, 9]);
}

#[test]
fn a_missing_comma_fails_conformance() {
    let example = sql().with("schema.egl", "%],", "%]");
    let shown = ["a comma is missing before `id`", "schema.egl:6:3"];
    check_caught(&example.with("schema.egl", "char(64)", "text"), &[], "conformance", &shown);
}

#[test]
#[cfg(unix)]
fn a_black_box_is_judged_by_its_files_and_a_slow_tool_fails() {
    let command = r#"command = ["sh", "-c", "echo 'CREATE TABLE a b (c);' > $0/schema.sql", "{out-dir}", "{IN}"]"#;
    let example = sql().with("motet.toml", "file = \"Sql.egx\"", command);
    check_caught(&example, &["--criterion", "designs"], "conformance", &["the generated text, at schema.sql:1:16"]);

    let tools = "[tools]\nslow = { command = [\"sleep\", \"30\"], timeout = 0.1 }\n[programs]";
    let clause = "semantic tool('slow').succeeded or sqlRejects('insert into T_Book";
    let example = sql().with("motet.toml", "[programs]", tools);
    let example = example.with("schema.motet", "semantic sqlRejects('insert into T_Book", clause);
    example.check(&["a library / semantic"], &["the tool `slow` does not end within 0.1 s"]);
}

#[test]
fn a_missing_parenthesis_fails_conformance_and_is_not_judged_later() {
    let example = sql().with("schema.egl", "\n);", "\n;");
    check_caught(&example, &[], "conformance", &["is not valid SQL", "schema.egl:7:1", "written here for Class"]);
    let report = example.test(&["--criterion", "designs"]).stdout;
    assert!(report.contains("\ntextual       not judged\nsemantic      not judged\n"), "{report}");
}

#[test]
fn a_column_of_another_width_fails_the_textual_level() {
    let example = sql().with("schema.egl", "char(64)", "char(60)");
    check_caught(&example, &[], "textual", &["the design \"text\"", "return \"char(60)\";"]);
    let report = example.test(&["the schema"]).stdout;
    assert_eq!(report.matches("error: no generated file has").count(), 1, "{report}");
    assert_eq!(example.test(&["--level", "conformance,semantic"]).status, 0);
}

#[test]
fn a_lost_constraint_fails_the_semantic_level() {
    let example = sql().with("schema.egl", "(self.required)", "(self.required and self.isTypeOf(Attribute))");
    check_caught(&example, &[], "semantic", &["required = true"]);
}

#[test]
fn the_constraint_that_is_offered_for_a_name_with_a_space_mends_the_test() {
    let example = sql().with("Data.ocl", "inv PlainClassName: name.matches('[A-Za-z][A-Za-z0-9]*')\n", "");
    let report = example.test(&["--level", "conformance"]).stdout;
    let offered = report.lines().map(str::trim).find(|line| line.starts_with("context Class inv PlainName:"));
    let mended = format!("{}\nendpackage", offered.unwrap_or_else(|| panic!("{report}")));
    assert_eq!(example.with("Data.ocl", "endpackage", &mended).test(&[]).status, 0);
}

#[test]
fn generated_junit_tests_pass_and_catch_a_wrong_operation() {
    let Some(example) = java() else { return };
    let (status, cases) = example.cases(&["--criterion", "designs"]);
    assert_eq!((status, cases.len()), (0, 3), "{cases:#?}");
    let shown = ["1 of the 1 tests that `junit` ran failed", "expected: <1> but was: <-1>"];
    check_caught(&example.with("java.mtl", "+=", "-="), &["--criterion", "constructs"], "semantic", &shown);
}

#[test]
fn a_compilers_error_is_shown_at_its_template_line() {
    let Some(example) = java() else { return };
    let example = example.with("java.mtl", "entity.[t.operation.method()/]", "entity.[t.operation.name/]");
    let shown = ["the tool `javac` exits with status 1", "java.mtl:90:11", "cannot find symbol"];
    check_caught(&example, &["--level", "conformance", "--criterion", "constructs"], "conformance", &shown);
}

#[test]
fn a_missing_compiler_fails_by_name() {
    let example = Example::new("java").with("motet.toml", "\"javac\",", "\"./no-javac\",");
    check_caught(&example, &["--criterion", "designs"], "conformance", &["the tool `javac` cannot run `./no-javac`"]);
}
