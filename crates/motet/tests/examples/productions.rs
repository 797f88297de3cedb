//! `--productions` on the Simulink and families examples.

use std::fs;

use crate::{Example, motet};

#[test]
fn the_productions_are_printed_and_drawn() {
    let example = Example::new("simulink");
    let shown = motet(example.0.path(), &["explore", "CMG", "--productions", "--graphs", "pictures"]);
    assert_eq!(shown.status, 0, "{}", shown.stderr);
    for line in ["production UDel_Inst", "Trace { from -> srcPort, to -> image }", "program\n  O2Var_Inst↓;"] {
        assert!(shown.stdout.contains(line), "{}", shown.stdout);
    }
    assert!(example.read("pictures/S2VExp_Res.svg").contains("«create» variable"));
}

#[test]
fn rewriting_gives_what_the_rules_give() {
    let example = Example::new("simulink");
    let input = r#"Diagram { nodes = [i: Input { name = "i" }, Delay { name = "d", initial = 2, input = i }] }"#;
    fs::write(example.0.path().join("in.objects"), input).unwrap();
    for (output, more) in [("OUT=rules.xmi", &[][..]), ("OUT=rewritten.xmi", &["--productions"])] {
        let run = motet(example.0.path(), &[&["run", "Wire", "--in", "IN=in.objects", "--out", output], more].concat());
        assert_eq!(run.status, 0, "{}", run.stderr);
    }
    assert!(example.read("rules.xmi").contains("UnitDelay"));
    assert_eq!(example.read("rewritten.xmi"), example.read("rules.xmi"));
}

#[test]
fn a_rule_of_etl_has_a_production_for_each_path() {
    let example = Example::new("families");
    let shown = motet(example.0.path(), &["explore", "F2P", "--productions"]);
    assert!(shown.status == 0 && shown.stdout.contains("production Member2Female_Path2"), "{}", shown.stderr);
}
