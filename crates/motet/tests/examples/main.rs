//! The example projects through the binary: as they are, and with faults put in.

mod chains;
mod criteria;
mod hard_input;
mod levels;
mod mutate;
#[cfg(unix)]
mod nothing_lost;
mod parts;
mod productions;
mod reports;
mod weave;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

/// A copy of an example that a test may change.
struct Example(TempDir);

struct Output {
    status: i32,
    stdout: String,
    stderr: String,
}

fn examples() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples")
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
}

fn motet_test(folder: &Path, arguments: &[&str]) -> Output {
    motet(folder, &[&["test"], arguments].concat())
}

fn motet(folder: &Path, arguments: &[&str]) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_motet"));
    let output = command.current_dir(folder).env("NO_COLOR", "1").args(arguments).output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Output { status: output.status.code().unwrap(), stdout, stderr }
}

impl Example {
    fn new(name: &str) -> Self {
        let (original, copy) = (examples().join(name), tempfile::tempdir().unwrap());
        for file in files_in(&original) {
            let target = copy.path().join(file.strip_prefix(&original).unwrap());
            fs::create_dir_all(target.parent().unwrap()).unwrap();
            fs::write(target, fs::read_to_string(file).unwrap().replace("\r\n", "\n")).unwrap();
        }
        Example(copy)
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.0.path().join(file)).unwrap()
    }

    /// Replaces a text that the file has just once.
    fn with(self, file: &str, old: &str, new: &str) -> Self {
        let text = self.read(file);
        assert_eq!(text.matches(old).count(), 1, "`{old}` in {file}");
        fs::write(self.0.path().join(file), text.replace(old, new)).unwrap();
        self
    }

    fn test(&self, arguments: &[&str]) -> Output {
        motet_test(self.0.path(), arguments)
    }

    /// The exit status, and each case with its outcome.
    fn cases(&self, arguments: &[&str]) -> (i32, Vec<Value>) {
        let output = self.test(&[&["--format", "json"], arguments].concat());
        let document: Value = serde_json::from_str(&output.stdout).unwrap_or_else(|_| panic!("{}", output.stderr));
        (output.status, document["tests"].as_array().unwrap().clone())
    }

    /// Checks that just these cases fail, and that the first one's message has all of `shown`.
    #[track_caller]
    fn check(&self, failing: &[&str], shown: &[&str]) {
        let (status, mut cases) = self.cases(&[]);
        cases.retain(|case| case["outcome"] != "passed");
        assert_eq!(cases.iter().map(|case| &case["name"]).collect::<Vec<_>>(), failing, "{cases:#?}");
        assert_eq!(status, i32::from(!failing.is_empty()));
        let message = cases.first().and_then(|case| case["message"].as_str()).unwrap_or_default();
        shown.iter().for_each(|part| assert!(message.contains(part), "`{part}` is not in:\n{message}"));
    }
}

/// Without its searched tests, which are slow in a build that is not optimised.
fn families() -> Example {
    let example = Example::new("families");
    ["tests/any.motet", "tests/footprints.motet"]
        .iter()
        .for_each(|file| fs::remove_file(example.0.path().join(file)).unwrap());
    example
}

fn with_optional_source() -> Example {
    Example::new("earthquake").with("Stream.ecore", r#" lowerBound="1""#, "")
}

fn with_male_daughters() -> Example {
    let test = "self.familyDaughter.isDefined()) {\n    return ";
    families().with("Families2Persons.etl", &format!("{test}true"), &format!("{test}false"))
}

fn with_other_keys() -> Example {
    Example::new("tables").with("Entities2Tables.atl", "'_id'", "'_key'")
}

#[test]
#[cfg(unix)]
fn every_example_passes_in_the_same_order_on_any_number_of_threads() {
    // Those that need outside tools have tests of their own, which are skipped without them.
    let is_plain = |name: &String| {
        fs::read_to_string(examples().join(name).join("motet.toml")).is_ok_and(|config| !config.contains("[tools"))
    };
    let names = fs::read_dir(examples()).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let names: Vec<_> = names.filter(is_plain).collect();
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    let [one, many] = ["1", "8"].map(|jobs| motet_test(&examples(), &[&["--jobs", jobs], &names[..]].concat()));
    assert_eq!((one.status, one.stderr.as_str()), (0, ""), "{}", one.stdout);
    assert!(one.stdout.ends_with(" passed\n"), "{}", one.stdout);
    assert!(one.stdout.contains("each member — every input within scope 3\n"), "{}", one.stdout);
    assert_eq!(one.stdout, many.stdout);
}

#[test]
fn the_earthquake_test_is_four_examples_with_their_reasons() {
    let expected = "stream.motet
  ok    earthquake detection
  ok    earthquake detection / without warning.source — rejected because multiplicity(source)
  ok    earthquake detection / with motion — rejected because unknown
  ok    earthquake detection / with warning2 — rejected because multiplicity(sink)

4 passed
";
    assert_eq!(Example::new("earthquake").test(&[]).stdout, expected);
}

#[test]
fn each_fault_in_the_metamodel_fails_its_own_example() {
    with_optional_source()
        .check(&["earthquake detection / without warning.source"], &["accepts", "stream.motet:10:26"]);
    let (end, class) = ("</ecore:EPackage>", r#"<eClassifiers xsi:type="ecore:EClass" name="MotionDetector""#);
    let with_class = |rest| Example::new("earthquake").with("Stream.ecore", end, &format!("{class} {rest}/>{end}"));
    with_class("").check(&["earthquake detection / with motion"], &["accepts", "MotionDetector {}"]);
    with_class(r##"eSuperTypes="#//Filter""##)
        .check(&["earthquake detection / with motion"], &["because multiplicity(source), not because unknown"]);
    Example::new("earthquake")
        .with("Stream.ecore", r#"upperBound="1""#, r#"upperBound="2""#)
        .check(&["earthquake detection / with warning2"], &["accepts", "stream.motet:16:3"]);
}

#[test]
fn a_daughter_who_is_not_female_shows_the_male_that_was_made() {
    with_male_daughters().check(
        &["a daughter becomes a female", "the sample"],
        &[
            "no match for `Female { fullName = \"Jo March\" }`",
            "the nearest is `Male { fullName = \"Jo March\" }`, from Families2Persons.etl:",
            "it is a `Male`, not a `Female`",
            "transformation.motet:12:12",
        ],
    );
}

#[test]
fn a_footprint_catches_the_wrong_return_with_no_input_written() {
    let example = with_male_daughters();
    fs::copy(examples().join("families/tests/footprints.motet"), example.0.path().join("tests/footprints.motet"))
        .unwrap();
    let Output { status, stdout, .. } = example.test(&["tests/footprints.motet"]);
    let shown = ["Families2Persons.etl:19  `return false;`", "sets `Male.fullName`", "daughters = [Member {"];
    assert!(status == 1 && shown.iter().all(|part| stdout.contains(part)), "{stdout}");
}

#[test]
fn explore_lists_the_four_paths_and_draws_each_rule_and_operation() {
    let example = families();
    let output = motet(example.0.path(), &["explore", "F2P", "--format", "json", "--graphs", "graphs"]);
    let document: Value = serde_json::from_str(&output.stdout).unwrap();
    assert_eq!((output.status, document["paths"].as_array().unwrap().len(), &document["unknown"]), (0, 4, &0.into()));
    assert_eq!(
        document["paths"][2]["footprint"],
        "Female { fullName = (s.firstName + ' ' + s.familyMother.lastName) }"
    );
    assert_eq!(files_in(&example.0.path().join("graphs")).len(), 8);
}

#[test]
fn a_change_in_generated_text_fails_its_snapshots_until_they_are_updated() {
    let example = with_other_keys().with("schema.motet", "author_id", "author_key");
    example.check(
        &["samples / library.objects", "samples / staff.objects"],
        &["-   author_id", "+   author_key", "--update"],
    );
    assert_eq!(example.test(&["--update"]).status, 0);
    assert!(example.read("snapshots/schema/samples/staff/employee.sql").contains("boss_key"));
    example.check(&[], &[]);
}

#[test]
fn a_generator_that_drops_a_protected_region_fails() {
    let example = Example::new("tables").with("Tables2Sql.egx", "  target :", "  merge : false\n  target :");
    example.check(&["a hand-written index survives"], &["- CREATE INDEX newest"]);
    assert!(example.read("edited/note.sql").contains("CREATE INDEX"));
}

#[test]
#[cfg(unix)]
fn the_fault_of_the_black_box_is_found_and_shrunk() {
    let example = Example::new("black-box").with("total.motet", "failing test", "test");
    example.check(
        &["every quantity is counted"],
        &["the assertion is false", "Order { items = [Item { quantity = 10 }] }"],
    );
    assert_eq!(example.cases(&["--witness-dir", "found", "every"]).1[0]["witness"]["IN"], "found/1.xmi");
    assert!(example.read("found/1.xmi").contains(r#"quantity="10""#));

    let mended = example.with("total.sh", r"[0-9]\)", r"[0-9]*\)");
    let (status, cases) = mended.cases(&["--strict", "every"]);
    let message = cases[0]["message"].as_str().unwrap();
    assert!(status == 1 && message.contains(" samples; a black box can only be sampled"), "{message}");
}

#[test]
fn check_says_when_no_input_has_what_the_program_is_about() {
    let example = hard_input::folder(&[
        ("m.emf", "package m; class Root {} class Table { val Table[1] inner; }"),
        ("x.egl", "[% for (table in Table.all) { %]table[% } %]"),
    ]);
    let output = motet(example.0.path(), &["check", "x.egl", "-m", "M=m.emf"]);
    assert!(output.stderr.contains("no input had an object of `Table`, so"), "{}", output.stderr);
    assert!(output.status == 0 && output.stdout.contains("nothing found"), "{}", output.stdout);
}

#[test]
fn a_search_finds_the_one_name_that_a_guard_leaves_out() {
    let guard = "guard : s.isFemale()";
    Example::new("families").with("Families2Persons.etl", guard, &format!("{guard} and s.firstName <> 'Zelda'")).check(
        &["one person for each member", "daughters"],
        &["this valid input shows it:", "given {", r#"mother = Member { firstName = "Zelda" }"#],
    );
}

#[test]
fn the_way_a_file_is_saved_changes_no_result_and_no_place() {
    let ways: [fn(&str) -> String; 3] =
        [|text| format!("\u{FEFF}{text}"), |text| text.replace('\n', "\r\n"), |text| text.trim_end().into()];
    for faulty in [with_optional_source, with_male_daughters, with_other_keys] {
        let expected = faulty().cases(&[]);
        assert_eq!(expected.0, 1);
        for (way, save) in ways.iter().enumerate() {
            let example = faulty();
            // The last line end of a template, or of generated text, is part of the result.
            let is_text = |file: &PathBuf| file.extension().is_some_and(|end| end == "egl" || end == "sql");
            for file in files_in(example.0.path()).into_iter().filter(|file| way == 1 || !is_text(file)) {
                fs::write(&file, save(&fs::read_to_string(&file).unwrap())).unwrap();
            }
            assert_eq!(example.cases(&[]), expected, "way {way}");
        }
    }
}

#[test]
fn paths_and_a_filter_choose_the_tests() {
    let example = families();
    let names = |arguments| example.cases(arguments).1.iter().map(|case| case["name"].clone()).collect::<Vec<_>>();
    assert_eq!(names(&["a son"]), ["a son cannot have his father's name", "a son becomes a male"]);
    assert_eq!(names(&["tests/transformation.motet", "a son"]), ["a son becomes a male"]);
    assert_eq!(names(&["tests", "--filter", "/ without march.m"]), ["a family / without march.mother"]);
    assert_eq!(motet_test(&example.0.path().join("model"), &["-q"]).stdout, "12 passed\n");
}

#[test]
fn a_job_that_cannot_be_done_exits_2_and_says_why() {
    let refused = |example: Example, arguments: &[&str], shown: &[&str]| {
        let output = example.test(arguments);
        assert_eq!(output.status, 2, "{}", output.stdout);
        shown.iter().for_each(|part| assert!(output.stderr.contains(part), "`{part}` is not in:\n{}", output.stderr));
    };
    let tests = "tests/transformation.motet";
    refused(families(), &["daugter"], &["in no test's name", "did you mean `daughter`?"]);
    refused(families(), &["tests/fixture.motet"], &["no such file", "did you mean `fixtures.motet`?"]);
    refused(families().with(tests, "expect not {", "expect not"), &[], &["transformation.motet:13:"]);
    refused(
        families().with(tests, "Female { fullName = \"Jo", "Femail { fullName = \"Jo"),
        &[],
        &[":12:12", "`Female`?"],
    );
    refused(families().with("models/sample.xmi", "</xmi:XMI>", ""), &[], &["sample.xmi:"]);
    refused(families().with("Families2Persons.etl", "rule Member2Male", "rule"), &[], &["Families2Persons.etl:2:"]);
}

#[test]
fn junit_has_every_case_and_each_failure() {
    let example = with_optional_source().with("stream.motet", "earthquake detection", "<a> & \\\"b\\\"");
    assert_eq!(example.test(&["--junit", "out/junit.xml"]).status, 1);
    let xml = example.read("out/junit.xml");
    assert!(xml.contains(r#"<testsuite name="stream.motet" tests="4" failures="1" errors="0" time="#), "{xml}");
    assert!(xml.contains(r#"<testcase name="&lt;a&gt; &amp; &quot;b&quot; / with motion""#), "{xml}");
    assert_eq!((xml.matches("<testcase ").count(), xml.matches("<failure message=").count()), (4, 1));
}

#[test]
fn generated_tests_pass_and_generated_inputs_cover_the_program() {
    let example = Example::new("families");
    let run = |arguments: &str| motet(example.0.path(), &arguments.split(' ').collect::<Vec<_>>());
    assert_eq!(run("generate Families --negative --out-dir tests").status, 0);
    let tests = example.read("tests/Families-boundaries.motet");
    for reason in ["multiplicity(father)", "DistinctFirstNames"] {
        assert!(tests.contains(&format!("invalid because {reason} {{")), "{tests}");
    }
    example.check(&[], &[]);
    assert_eq!(run("generate Families --negative --out-dir tests").status, 2);

    let suite: Value = serde_json::from_str(&run("generate F2P --out-dir in --format json").stdout).unwrap();
    assert_eq!(suite["objectives"]["unknown"], 0, "{suite:#}");
    assert_eq!(suite["details"][0]["status"], "covered");
    assert_eq!(run("validate in/1.xmi").status, 0);
}

#[test]
fn find_saves_a_model_or_names_what_rules_it_out() {
    let example = Example::new("families");
    let find = |condition| motet(example.0.path(), &["find", "Families", "--where", condition, "--out", "found.xmi"]);
    assert_eq!(find("Family.allInstances()->exists(sons->size() = 2)").status, 0);
    assert_eq!(example.read("found.xmi").matches("<sons ").count(), 2);
    let none = find("Family.allInstances()->exists(father.firstName = mother.firstName)");
    assert_eq!(none.status, 1);
    assert!(none.stderr.contains("the invariant `DistinctFirstNames`, model"), "{}", none.stderr);
    assert_eq!(find("Family.allInstances()->size()").status, 2);
}

#[test]
fn a_finding_can_be_accepted_in_a_baseline_or_kept_as_a_test() {
    let example = families().with("Families2Persons.etl", "self.familySon.lastName", "self.familyFather.lastName");
    let check = |arguments: &[&str]| motet(example.0.path(), &[&["check", "F2P"], arguments].concat());
    assert_eq!(check(&["--save=found.motet"]).status, 1);
    let (status, cases) = example.cases(&["found.motet"]);
    assert!(status == 1 && cases.iter().all(|case| case["outcome"] == "failed"), "{cases:#?}");

    assert_eq!(check(&["--update-baseline"]).status, 0);
    assert!(example.read("motet-baseline.json").contains("self.familyFather"));
    let moved = example.with("Families2Persons.etl", "rule Member2Male", "\n\nrule Member2Male");
    assert_eq!(motet(moved.0.path(), &["check", "F2P"]).status, 0);
    let with_another = moved.with("Families2Persons.etl", "self.familyMother.lastName", "self.familySon.lastName");
    assert_eq!(motet(with_another.0.path(), &["check", "F2P"]).status, 1);
}

#[test]
fn a_port_to_acceleo_4_is_the_same_unless_a_fault_is_planted() {
    let compare = |port| motet(&examples().join("migration"), &["compare", "Old", port, "--scope", "1"]);
    let same = compare("New");
    assert!(same.status == 0 && same.stdout.contains("the same within scope 1"), "{}", same.stdout);
    for (port, shown) in [("Indented", r#"new: "         self."#), ("Careless", r#"new: "    def __init__(self):"#)] {
        let output = compare(port);
        assert!(output.status == 1 && output.stdout.contains(shown), "{}", output.stdout);
    }
}

impl Example {
    fn compare(&self, arguments: &[&str]) -> (i32, Value) {
        let output = motet(self.0.path(), &[&["compare", "--format", "json"], arguments].concat());
        (output.status, serde_json::from_str(&output.stdout).unwrap_or_else(|_| panic!("{}", output.stderr)))
    }
}

#[test]
fn the_families_port_is_the_same_until_one_character_of_either_changes() {
    let (status, answer) = families().compare(&["F2P", "Port"]);
    assert_eq!((status, &answer["verdict"], &answer["scope"]), (0, &"same-within-scope".into(), &4.into()));
    let changes = [
        ("Families2Persons.etl", "guard : s.isFemale()\n  t.fullName = s.firstName + \" \"", "\" \"", "\"_\""),
        ("Families2Persons.atl", "Male (fullName <- s.firstName + ' '", "' '", "''"),
    ];
    for (file, place, old, new) in changes {
        let (status, answer) = families().with(file, place, &place.replace(old, new)).compare(&["F2P", "Port"]);
        assert_eq!((status, &answer["verdict"]), (1, &"differs".into()));
        assert!(answer["difference"].as_str().unwrap().contains("fullName"), "{answer}");
        let objects = answer["witness"]["IN"].as_str().unwrap().matches('{').count();
        assert!((1..=5).contains(&objects), "{answer}");
    }
}

#[test]
fn the_old_program_can_come_from_git() {
    let example = families();
    for arguments in ["init -q", "add .", "-c user.name=a -c user.email=a@example.org commit -q --no-gpg-sign -m a"] {
        assert!(
            Command::new("git").current_dir(example.0.path()).args(arguments.split(' ')).status().unwrap().success()
        );
    }
    let changed = example.with("Families2Persons.etl", "self.familySon.lastName", "self.familyFather.lastName");
    let (status, answer) = changed.compare(&["--git", "HEAD", "F2P"]);
    assert!(status == 1 && answer["difference"].as_str().unwrap().starts_with("only `F2P` stops"), "{answer}");
    let refusal = motet(changed.0.path(), &["compare", "--git", "nowhere", "F2P"]);
    assert!(refusal.status == 2 && refusal.stderr.contains("there is no such commit"), "{}", refusal.stderr);
}

#[test]
#[cfg(unix)]
fn a_black_box_can_differ_and_is_never_the_same() {
    let example = Example::new("black-box");
    let empty = "module E; create OUT : Receipts from IN : Orders; rule R { from o : Orders!Order (false) to r : Receipts!Receipt }";
    fs::write(example.0.path().join("Empty.atl"), empty).unwrap();
    for sides in [["Total", "Empty.atl"], ["Empty.atl", "Total"]] {
        assert_eq!(example.compare(&sides).1["verdict"], "differs");
    }
    let (status, answer) = example.compare(&["Total", "Total"]);
    assert_eq!((status, &answer["reason"]), (1, &"a black box can only be sampled".into()));
}

#[test]
fn a_program_is_not_taken_for_a_test_file() {
    let output = families().test(&["Families2Persons.etl"]);
    assert!(output.status == 2 && output.stderr.contains("is a program, and no test file"), "{}", output.stderr);
}

#[test]
fn saving_no_finding_names_no_file() {
    let config = ("motet.toml", "[programs]\nP = 'p.eol'");
    let folder = hard_input::folder(&[config, ("p.eol", "1.println();")]);
    let output = motet(folder.0.path(), &["check", "P", "--save"]);
    assert_eq!((output.status, output.stderr.as_str()), (0, "there is no new test to save\n"));
}
