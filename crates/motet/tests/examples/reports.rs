//! Coverage, and the files for CI servers and browsers.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::{Example, Output, files_in, motet};

const SHOP: &str = r#"@namespace(uri="shop", prefix="shop")
package shop;
class Item { attr String[1] name; attr int price; attr Size size; }
enum Size { small; large; }
"#;

const LABELS: &str = r#"rule Cheap transform i : Shop!Item to l : Labels!Label {
  guard : i.price < 10
  if (i.price < 0) {
    l.text = "owed";
  } else {
    l.text = i.name;
  }
}
rule Dear transform i : Shop!Item to l : Labels!Label {
  guard : i.price >= 10
  l.text = i.name.toUpperCase();
}
"#;

const TESTS: &str = r#"test "a pen" of Label {
  given { Item { name = "<script>alert(1)</script>", price = 1 } }
  expect { Label { text = "<script>alert(1)</script>" } }
}
test "<script>a price</script>" of Shop { Item { name = "ink", price = 2, forbidden price = -1 } }
"#;

/// Its tests leave one rule and one literal untested, and a constraint makes one branch dead.
fn shop() -> Example {
    let config = "[metamodels]\nShop = { files = [\"Shop.emf\"], constraints = [\"Shop.ocl\"] }\nLabels = \"Labels.emf\"\n\
                  [programs]\nLabel = \"labels.etl\"\n";
    let labels = "@namespace(uri=\"labels\", prefix=\"labels\")\npackage labels;\nclass Label { attr String text; }\n";
    let example = Example(tempfile::tempdir().unwrap());
    for (name, text) in [
        ("motet.toml", config),
        ("Shop.emf", SHOP),
        ("Shop.ocl", "package shop\ncontext Item inv Priced: price >= 0\nendpackage\n"),
        ("Labels.emf", labels),
        ("labels.etl", LABELS),
        ("shop.motet", TESTS),
    ] {
        fs::write(example.0.path().join(name), text).unwrap();
    }
    example
}

fn failing_shop() -> Example {
    shop().with("labels.etl", "l.text = i.name;", "l.text = i.name.size;")
}

fn run(example: &Example, arguments: &str) -> Output {
    motet(example.0.path(), &arguments.split(' ').collect::<Vec<_>>())
}

fn parsed(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

/// Each gap as "line status name".
fn gaps(example: &Example) -> Vec<String> {
    let document = parsed(&run(example, "test --coverage --format json").stdout);
    let items = document["coverage"]["files"].as_array().unwrap().iter().flat_map(|it| it["items"].as_array().unwrap());
    let words = |item: &Value| {
        assert_eq!(item["status"] == "untested", item["witness"].is_object(), "{item}");
        format!("{} {} {}", item["line"], item["status"].as_str().unwrap(), item["name"].as_str().unwrap())
    };
    items.filter(|item| item["status"] != "covered").map(words).collect()
}

fn pages(example: &Example) -> Vec<String> {
    let files = files_in(&example.0.path().join("site"));
    files.iter().filter(|it| it.extension().unwrap() == "html").map(|it| fs::read_to_string(it).unwrap()).collect()
}

#[test]
fn dead_code_is_told_from_untested_code() {
    let expected = [
        "3 untested feature Item.size",
        "4 untested literal Size::large",
        "2 untested i.price < 10",
        "3 dead i.price < 0",
        "9 untested rule Dear",
        "10 untested i.price >= 10",
    ];
    assert_eq!(gaps(&shop()), expected);
    let unconstrained = shop().with("Shop.ocl", "price >= 0", "price <> -1");
    assert!(gaps(&unconstrained).contains(&"3 untested i.price < 0".into()));
}

#[test]
fn an_invariant_is_covered_once_it_has_held_and_been_broken() {
    let gaps = gaps(&shop().with("shop.motet", ", forbidden price = -1", ""));
    assert_eq!(gaps.iter().filter(|gap| *gap == "2 untested invariant Item.Priced").count(), 1, "{gaps:?}");
}

#[test]
fn lcov_leaves_out_what_is_dead() {
    let example = shop();
    assert_eq!(run(&example, "test --lcov out/lcov.info").status, 0);
    let lcov = example.read("out/lcov.info");
    let record: Vec<_> = lcov.split("labels.etl\n").nth(1).unwrap().lines().collect();
    for line in ["FNDA:1,rule Cheap", "FNDA:0,rule Dear", "BRDA:3,1,1,1", "BRF:5", "DA:6,1", "DA:11,0"] {
        assert!(record.contains(&line), "`{line}` is not in:\n{lcov}");
    }
    assert!(!record.iter().any(|line| line.starts_with("DA:4,")), "{lcov}");
}

#[test]
fn a_rule_counts_its_firings_and_not_the_attempts() {
    let example = Example::new("simulink");
    assert_eq!(example.test(&["keeps one assignment", "--scope", "1", "--lcov", "lcov.info"]).status, 0);
    let (lcov, text) = (example.read("lcov.info"), example.read("Prune.atl"));
    let record: Vec<_> =
        lcov.split("Prune.atl\n").nth(1).unwrap().split("end_of_record").next().unwrap().lines().collect();
    for (rule, hits) in [("rule Diagram", 1), ("rule Input", 0), ("rule OpenDelay", 1)] {
        let line = 1 + text.lines().position(|line| line.starts_with(rule)).unwrap();
        let expected = [format!("FNDA:{hits},{rule}"), format!("DA:{line},{hits}")];
        assert!(expected.iter().all(|line| record.contains(&line.as_str())), "{expected:?} in {record:?}");
    }
    assert!(lcov.contains("Diagrams.emf"), "a metamodel that a step reads and writes is an input");
}

#[test]
fn too_little_coverage_fails() {
    let example = shop();
    assert_eq!(run(&example, "test --fail-under rules=50,branches=60").status, 0);
    let short = run(&example, "test --fail-under rules=50.1");
    assert!(short.status == 1 && short.stderr.contains("`rules` is at 50%"), "{}", short.stderr);
    assert_eq!(run(&example, "test --fail-under 100").status, 1);
    assert_eq!(run(&example, "test --fail-under rule=5").status, 2);
}

#[test]
fn pages_keep_names_as_text_and_link_only_to_each_other() {
    let example = failing_shop();
    for command in ["test", "check Label", "explore Label"] {
        assert_eq!(run(&example, &format!("{command} --html site")).status, 1, "{command}");
        let pages = pages(&example);
        assert!(pages.iter().all(|page| !page.contains("<script")), "{command}");
        assert_eq!(pages.iter().any(|page| page.contains("&lt;script&gt;alert(1)")), command == "test");
        assert!(pages.iter().any(|page| page.contains("role=\"img\"")), "{command} draws nothing");
        let addresses = pages.iter().flat_map(|page| page.split(" href=\"").skip(1));
        for address in addresses.map(|rest| rest.split(['"', '#']).next().unwrap()).filter(|it| *it != "data:,") {
            assert!(example.0.path().join("site").join(address).exists(), "{command} links to {address}");
        }
    }
}

#[test]
fn a_survivor_is_drawn_with_both_outputs() {
    let example = shop();
    let arguments = "mutate Label --operators drop-call --html site --sarif out.sarif --junit junit.xml";
    assert_eq!(run(&example, arguments).status, 1);
    let page = example.read("site/pages/result-1.html");
    for shown in [">survived<", "change red", "Witness", "Output Labels, original", "Output Labels, mutant"] {
        assert!(page.contains(shown), "`{shown}` is not in:\n{page}");
    }
    let result = &parsed(&example.read("out.sarif"))["runs"][0]["results"][0];
    let line = &result["locations"][0]["physicalLocation"]["region"]["startLine"];
    assert_eq!(json!([result["ruleId"], line]), json!(["drop-call", 11]));
    assert!(example.read("junit.xml").contains("+  l.text = i.name;"));
}

#[test]
fn pages_show_generated_text_marks_and_found_models() {
    let shows = |example: &Example, arguments: &str, parts: &[&str]| {
        assert_eq!(run(example, &format!("{arguments} --html site")).status, 0, "{arguments}");
        let pages = pages(example).concat();
        parts.iter().for_each(|part| assert!(pages.contains(part), "`{arguments}` does not show `{part}`"));
    };
    shows(&Example::new("tables"), "test becomes --scope 1", &[".sql</h2>", "Chain Schema"]);
    shows(&Example::new("earthquake"), "test", &["«enforced»", "✗ warning: WarningSink", "✗ MotionDetector", "✗ sink"]);
    shows(&shop(), "generate Label --cover rules", &["Output Labels", "rule Dear fires"]);
    shows(&shop(), "find Shop", &["Models of Shop", ">Item</text>"]);
}

#[test]
fn a_report_replaces_only_an_earlier_one() {
    let example = shop();
    run(&example, "test --html site");
    let (site, all) = (example.0.path().join("site"), pages(&example).len());
    fs::write(site.join("pages/mine.html"), "mine").unwrap();
    run(&example, "test pen --html site");
    assert!(all > 3 && !site.join("pages/result-2.html").exists() && site.join("pages/mine.html").exists());
    fs::write(site.join("index.html"), "mine").unwrap();
    assert_eq!((run(&example, "test --html site").status, example.read("site/index.html").as_str()), (2, "mine"));
}

#[test]
fn alerts_point_at_the_fault_from_the_root_of_the_repository() {
    let (example, repository) = (failing_shop(), Example(tempfile::tempdir().unwrap()));
    let project = repository.0.path().join("a b,c");
    fs::create_dir(repository.0.path().join(".git")).unwrap();
    fs::rename(example.0.path(), &project).unwrap();
    let output = motet(&project, &["test", "--github", "--sarif", "../out.sarif"]);
    let annotations: Vec<_> = output.stderr.lines().filter(|line| line.starts_with("::")).collect();
    assert!(
        matches!(annotations[..], [only] if only.starts_with("::error file=a b%2Cc/labels.etl,line=6,")),
        "{annotations:?}"
    );
    let sarif = parsed(&repository.read("out.sarif"));
    let [result] = &sarif["runs"][0]["results"].as_array().unwrap()[..] else { panic!("{sarif:#}") };
    let place = &result["locations"][0]["physicalLocation"];
    let found = json!([result["ruleId"], place["artifactLocation"]["uri"], place["region"]["startLine"]]);
    assert_eq!(found, json!(["test-failed", "a%20b%2Cc/labels.etl", 6]));
}

#[test]
fn a_file_that_does_not_parse_is_in_the_reports() {
    let example = shop().with("shop.motet", "given", "gave");
    assert_eq!(run(&example, "test --junit junit.xml").status, 2);
    assert!(example.read("junit.xml").contains("<error message="));
}

#[test]
fn shards_share_out_every_case_once() {
    let example = shop();
    let names = |arguments: &[&str]| {
        let (status, cases) = example.cases(arguments);
        assert_eq!(status, 0);
        cases.iter().map(|case| case["name"].to_string()).collect::<Vec<_>>()
    };
    let shards = ["1/4", "2/4", "3/4", "4/4"].map(|shard| names(&["--shard", shard]));
    assert_eq!(shards.each_ref().map(Vec::len), [1, 1, 1, 0]);
    assert!(names(&[]).iter().all(|name| shards.concat().contains(name)));
}

#[test]
fn shards_share_out_every_mutant_once() {
    let example = shop();
    let diffs = |flag: &str| {
        let document = parsed(&run(&example, &format!("mutate Label --no-compare --format json{flag}")).stdout);
        document["mutants"].as_array().unwrap().iter().map(|it| it["diff"].to_string()).collect::<Vec<_>>()
    };
    let (mut all, mut joined) = (diffs(""), [diffs(" --shard 1/2"), diffs(" --shard 2/2")].concat());
    all.sort();
    joined.sort();
    assert!(all.len() > 10 && all == joined);
}

#[test]
fn models_and_metamodels_are_drawn() {
    let example = shop();
    fs::write(example.0.path().join("a.objects"), r#"pen: Item { name = "<b>", price = -1 }"#).unwrap();
    for (input, shown) in
        [("Shop.emf", ["name: EString [1]", "«enumeration»"]), ("a.objects", ["✗ pen: Item", "&lt;b&gt;"])]
    {
        assert_eq!(run(&example, &format!("convert {input} a.svg")).status, 0);
        let svg = example.read("a.svg");
        assert!(shown.iter().all(|text| svg.contains(text)), "{svg}");
    }
}

#[test]
fn no_color_wins_and_completions_know_every_flag() {
    let example = shop();
    let is_coloured = |variables: &[(&str, &str)]| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_motet"));
        command.current_dir(example.0.path()).arg("test").env_remove("NO_COLOR").envs(variables.iter().copied());
        command.output().unwrap().stdout.contains(&0x1b)
    };
    assert!(is_coloured(&[("CLICOLOR_FORCE", "1")]) && !is_coloured(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
    let script = run(&example, "completions bash").stdout;
    assert!(script.contains("--fail-under") && script.contains("--watch"));
}

#[test]
fn a_watch_runs_once_for_a_change_and_not_for_its_own_reports() {
    let (example, changed) = (shop(), failing_shop().read("labels.etl"));
    let mut command = Command::new(env!("CARGO_BIN_EXE_motet"));
    command.current_dir(example.0.path()).args(["test", "--watch", "--junit", "junit.xml", "--html", "site"]);
    let mut watch = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(watch.stderr.take().unwrap()).lines().map_while(Result::ok);
    // How many runs there are until it rests, and whether the last has a failure.
    let mut runs = || {
        let told = lines.by_ref().take_while(|line| !line.starts_with("waiting"));
        let count = told.filter(|line| line.starts_with("the report")).take(3).count();
        (count, example.read("junit.xml").contains("<failure"))
    };
    let before = runs();
    let [draft, program] = [".draft", "labels.etl"].map(|name| example.0.path().join(name));
    fs::write(&draft, changed).and_then(|()| fs::rename(draft, program)).unwrap();
    let after = runs();
    watch.kill().and_then(|()| watch.wait()).unwrap();
    assert_eq!([before, after], [(1, false), (1, true)]);
}
