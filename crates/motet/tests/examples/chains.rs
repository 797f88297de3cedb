//! Objectives, lines, coverage and faults of a chain.

use std::fs;

use serde_json::{Value, json};

use crate::{Example, Output, motet};

fn simulink() -> Example {
    Example::new("simulink")
}

impl Example {
    fn plus(self, file: &str, text: &str) -> Self {
        fs::write(self.0.path().join(file), text).unwrap();
        self
    }

    fn output(&self, arguments: &[&str]) -> Output {
        motet(self.0.path(), arguments)
    }

    /// The exit status, and the JSON.
    fn answer(&self, arguments: &[&str]) -> (i32, Value) {
        let output = self.output(&[arguments, &["--format", "json"]].concat());
        (output.status, serde_json::from_str(&output.stdout).unwrap_or_else(|_| panic!("{}", output.stderr)))
    }
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "`{part}` is not in:\n{text}"));
}

#[test]
fn the_papers_objective_has_a_witness_and_a_precondition_for_each_assignment() {
    let (status, answer) = simulink().answer(&["reach", "assignment between variables"]);
    assert_eq!((status, &answer["status"]), (0, &json!("reached")));
    let of_cmg = answer["preconditions"].as_array().unwrap().iter().filter(|it| it["step"] == "CMG");
    let patterns: Vec<_> = of_cmg.map(|it| it["pattern"].as_str().unwrap()).collect();
    for has_signal in [false, true] {
        assert!(patterns.iter().any(|it| it.contains("UnitDelay") && it.contains("Signal") == has_signal), "{answer}");
    }
    let trace = answer["match"][0]["trace"].as_array().unwrap();
    assert_eq!(trace.iter().map(|hop| hop["step"].as_str().unwrap()).collect::<Vec<_>>(), ["CMG", "Wire", "Prune"]);
    assert_has(trace[2]["from"].as_str().unwrap(), &["Delay", "the input's //@nodes.0"]);
}

#[test]
fn a_witness_has_the_values_that_the_steps_compute_with_and_can_be_run() {
    let example = simulink();
    let (_, answer) = example.answer(&["reach", "starts at five", "--witness-dir", "w"]);
    let input = format!("IN={}", answer["witness"]["IN"].as_str().unwrap());
    assert_eq!(example.output(&["run", "Compiler", "--in", &input, "--out", "OUT=out.xmi"]).status, 0);
    assert_has(&example.read("out.xmi"), &[r#"name="mem_speed" initial="80""#]);
}

#[test]
fn an_impossible_objective_names_the_step_that_rules_it_out() {
    let example = simulink().plus("a.motet", "objective \"late\" of Compiler { AsgnStmt { leftExp = null } }");
    for (name, step) in [("between two numbers", "Wire"), ("late", "Sweep")] {
        let (status, answer) = example.answer(&["reach", name]);
        assert_eq!((status, &answer["status"], &answer["step"]), (1, &json!("impossible"), &json!(step)));
    }
}

#[test]
fn objectives_fail_as_tests_when_the_chain_changes() {
    simulink()
        .with("Wire.atl", "block : SMM!Source", "block : SMM!Sum")
        .check(&["a sum"], &["an input reaches", "Input"]);
    simulink()
        .with("objectives.motet", "after Wire impossible", "after Wire")
        .check(&["a sum"], &["no input reaches", "`Wire` rules it out"]);
}

#[test]
fn a_line_is_reached_from_the_input_or_ruled_out() {
    let choice = "initial <- if s.initial = 48 then\n1\nelse if s.initial = 47 then\n2\nelse 3 endif endif";
    let example = simulink().with("Sweep.atl", "initial <- s.initial", choice);
    let (_, answer) = example.answer(&["reach", "--line", "Sweep.atl:10"]);
    assert_has(answer["witness"]["IN"].as_str().unwrap(), &["initial = 3"]);
    assert_eq!(example.answer(&["reach", "--line", "Sweep.atl:12"]).1["status"], "impossible");
    assert_has(&example.output(&["reach", "--line", "Sweep.atl:1"]).stderr, &["no code of `Compiler` starts"]);
}

#[test]
fn coverage_is_told_apart_for_two_steps_of_one_program() {
    let twice = r#"Twice = ["Prune", { program = "Prune", name = "Again" }]"#;
    let example = simulink().with("motet.toml", "[chains]", &format!("[chains]\n{twice}")).with(
        "Prune.atl",
        "rule Input {",
        "rule Note { from s : Diagrams!Input (s.commentedOut) to t : Diagrams!Diagram }\nrule Input {",
    );
    let (_, answer) = example.answer(&["generate", "Twice", "--cover", "rules"]);
    let first = json!({"step": "Prune", "covered": 5, "impossible": 0, "unknown": 0});
    assert_eq!(answer["steps"], json!([first, {"step": "Again", "covered": 4, "impossible": 1, "unknown": 0}]));
}

#[test]
fn the_models_between_the_steps_are_covered_too() {
    let (_, answer) = simulink().answer(&["generate", "Compiler", "--cover", "classes"]);
    let missed = answer["details"].as_array().unwrap().iter().filter(|it| it["status"] != "covered");
    let missed: Vec<_> = missed.map(|it| json!([it["step"], it["objective"], it["status"]])).collect();
    assert_eq!(missed, [json!(["Wire", "an instance of `Sum` in OUT", "impossible"])]);
}

#[test]
fn a_fault_of_a_late_step_is_led_back_to_the_input() {
    let output = simulink().with("Sweep.atl", " (s.isWhole)", "").output(&["check", "Compiler"]);
    let trace = ["in CMG by rule UDel from UnitDelay", "the input's //@nodes.0", "Diagram { nodes = [Delay"];
    assert_has(&output.stderr, &trace);
    assert_eq!(output.status, 1);
}

#[test]
fn a_fault_that_no_input_of_the_chain_causes_is_not_the_chains() {
    let example = simulink();
    assert_has(&example.output(&["check", "CMG"]).stderr, &["CMG.atl:"]);
    assert_eq!(example.output(&["check", "Compiler"]).status, 0);
}

#[test]
fn steps_that_do_not_fit_are_named_with_their_metamodels() {
    let output = simulink().with("motet.toml", r#""Wire", "#, "").output(&["check", "Compiler"]);
    assert_has(&output.stderr, &["`Prune` writes `Diagrams`, and `CMG` reads `SMM`"]);
    assert_eq!(output.status, 2);
}
