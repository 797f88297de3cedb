//! The adequacy criteria, and the generators of OWL and of Petri nets with faults put in.

use std::io::Write;

use super::levels::check_caught;
use super::*;

impl Example {
    pub(super) fn adding(self, file: &str, text: &str) -> Self {
        let path = self.0.path().join(file);
        fs::File::options().create(true).append(true).open(path).unwrap().write_all(text.as_bytes()).unwrap();
        self
    }

    fn json(&self, command: &str) -> Value {
        let output = motet(self.0.path(), &command.split(' ').chain(["--format", "json"]).collect::<Vec<_>>());
        serde_json::from_str(&output.stdout).unwrap_or_else(|_| panic!("{}", output.stderr))
    }

    /// Those of the SQL generator that have a status.
    fn objectives(&self, criterion: &str, status: &str) -> Vec<String> {
        let suite = self.json(&format!("generate Sql --cover {criterion}"));
        let listed = suite["details"].as_array().unwrap().iter().filter(|it| it["status"] == status);
        listed.map(|it| it["objective"].as_str().unwrap().replace('`', "")).collect()
    }

    /// What `--adequacy` says of one criterion, for the tests that a filter leaves.
    fn adequacy(&self, filter: &str, criterion: &str) -> Value {
        let report = self.json(&format!("test --adequacy --filter {filter}"));
        report["adequacy"][0]["criteria"]
            .as_array()
            .unwrap()
            .iter()
            .find(|it| it["criterion"] == criterion)
            .unwrap()
            .clone()
    }
}

fn sql() -> Example {
    Example::new("sql")
}

fn owl() -> Example {
    Example::new("owl")
}

/// None, after saying so, where the example's tool is missing.
fn petri() -> Option<Example> {
    if Command::new("xmllint").arg("--version").output().is_ok() {
        return Some(Example::new("petri"));
    }
    // The test runner would hide what `eprintln!` prints.
    std::io::stderr().write_all(b"skipped: examples/petri needs xmllint\n").unwrap();
    None
}

/// The lists follow from MeDMot's three criteria, applied to Data.emf and schema.motet.
#[test]
fn the_objectives_for_sql_are_those_of_the_definitions() {
    // Criterion 1: a predicate "x appears" for each relevant construct, and one for each two of them.
    let constructs = ["Model", "Class", "Attribute", "Reference"];
    let pairs = (0..4).flat_map(|x| (x + 1..4).map(move |y| format!("{} and {}", constructs[x], constructs[y])));
    // Criterion 2: the cases of their features. No name can be missing or have a space, so those are no cases.
    let features = [
        "Model with no classes",
        "Model with 3 classes",
        "Class with stored = false",
        "Class with stored = true",
        "Class with no properties",
        "Class with 3 properties",
        "Attribute with required = false",
        "Attribute with required = true",
        "Attribute with kind = text",
        "Attribute with kind = number",
        "Attribute with kind = flag",
        "Reference with required = false",
        "Reference with required = true",
        "Reference with a distinct target",
    ];
    // Criterion 3: the left side of each source-target pair.
    let designs = ["table", "text", "number", "flag", "foreign key"].map(|name| format!("{name:?}"));
    let example = sql();
    assert_eq!(example.objectives("constructs", "covered"), constructs);
    assert_eq!(example.objectives("pairs", "covered"), pairs.collect::<Vec<_>>());
    assert_eq!(example.objectives("features", "covered"), features);
    assert_eq!(example.objectives("designs", "covered"), designs);
    let all = example.json("generate Sql --cover constructs,pairs,features,designs");
    assert_eq!(all["details"].as_array().unwrap().len(), 4 + 6 + features.len() + designs.len());
}

#[test]
fn each_suite_covers_all_that_is_possible_and_needs_each_of_its_inputs() {
    for criterion in ["constructs", "pairs", "features", "designs"] {
        let example = sql().adding("schema.motet", "test \"kept\" of Sql { given each \"in/*.xmi\" }\n");
        example.json(&format!("generate Sql --cover {criterion} --out-dir in"));
        let whole = example.adequacy("kept", criterion);
        assert_eq!(whole["written"], whole["possible"], "{whole:#}");
        for input in files_in(&example.0.path().join("in")) {
            let text = fs::read(&input).unwrap();
            // An empty model has no construct, and leaves the test an input to run on.
            fs::write(&input, r#"<xmi:XMI xmi:version="2.0" xmlns:xmi="http://www.omg.org/XMI"/>"#).unwrap();
            let rest = example.adequacy("kept", criterion);
            assert!(rest["written"].as_u64() < rest["possible"].as_u64(), "{criterion} without {input:?}");
            assert_eq!(rest["possible"], whole["possible"]);
            fs::write(&input, text).unwrap();
        }
    }
}

#[test]
fn adequacy_lists_what_a_written_input_lacks() {
    let report = sql().test(&["--adequacy", "--filter", "a library"]).stdout;
    let shown = [
        "adequacy of Sql: 1 written input, 0 generated",
        "  designs          3/5  60%         3/5  60%            0\n",
        "  designs: no input has\n    \"number\", schema.motet:",
        "    `Class` with 3 `properties`, Data.emf:",
        "`given covering features, designs` adds what is lacking",
    ];
    shown.iter().for_each(|part| assert!(report.contains(part), "`{part}` is not in:\n{report}"));
}

#[test]
fn what_the_constraints_forbid_is_impossible_and_not_counted() {
    let rules = "context Class inv Few: properties->size() < 3
                 context Reference inv Own: target = owner
                 endpackage";
    let example = sql().with("Data.ocl", "endpackage", rules);
    let impossible = ["Class with 3 properties", "Reference with a distinct target"];
    assert_eq!(example.objectives("features", "impossible"), impossible);
    let measured = example.adequacy("schema", "features");
    assert_eq!([&measured["covered"], &measured["possible"], &measured["impossible"]], [12, 12, 2]);
}

#[test]
fn what_a_test_assumes_away_is_not_held_against_it() {
    let given = "given covering constructs, features, designs";
    let assumed = format!("{given} assume Attribute.allInstances()->forAll(kind <> Kind::flag)");
    let example = sql().with("schema.motet", given, &assumed);
    let measured = example.adequacy("schema", "features");
    assert_eq!([&measured["covered"], &measured["possible"], &measured["impossible"]], [13, 13, 1]);
}

#[test]
fn the_user_says_what_is_relevant() {
    let declared = "relevant constructs of Sql { Class, Property }
                    relevant features of Sql { Attribute.kind, \"two classes\" { Class {}  Class {} } }";
    let example = sql().adding("schema.motet", declared);
    assert_eq!(example.objectives("constructs,pairs", "covered"), ["Class", "Property", "Class and Property"]);
    let kinds = ["text", "number", "flag"].map(|kind| format!("Attribute with kind = {kind}"));
    assert_eq!(example.objectives("features", "covered"), [&kinds[..], &["\"two classes\"".into()]].concat());
    for (right, wrong, meant) in
        [("Attribute.kind", "Attribute.knid", "kind"), ("of Sql { Class,", "of Sqll { Class,", "Sql")]
    {
        let refusal = sql().adding("schema.motet", &declared.replace(right, wrong)).test(&[]);
        assert!(
            refusal.status == 2 && refusal.stderr.contains(&format!("did you mean `{meant}`?")),
            "{}",
            refusal.stderr
        );
    }
}

#[test]
fn a_property_is_put_where_the_generator_writes_it() {
    let suite = sql().json("generate Sql --cover constructs,pairs,features");
    let models = suite["models"].as_array().unwrap().iter().map(|model| model["IN"].as_str().unwrap());
    let with_properties: Vec<_> = models.filter(|model| model.contains("properties")).collect();
    assert!(with_properties.len() > 5 && with_properties.iter().all(|it| it.contains("stored = true")), "{suite:#}");
}

#[test]
fn a_missing_closing_tag_fails_conformance() {
    let example = owl().with("owl.mtl", "</owl:Class>\n", "");
    check_caught(&example, &["ontology"], "conformance", &["owl:Class", "owl.mtl:"]);
}

#[test]
fn an_individual_in_the_wrong_class_fails_the_semantic_level() {
    let wrong = "(if i.category.parent.oclIsUndefined() then i.category else i.category.parent endif).iri()";
    let example = owl().with("owl.mtl", "i.category.iri()", wrong);
    check_caught(&example, &["ontology"], "semantic", &["directClassesOf"]);
}

#[test]
fn one_end_of_a_link_in_the_place_of_the_other_is_caught() {
    let example = owl().with("owl.mtl", "a.target.iri()", "a.source.iri()");
    check_caught(&example, &["--criterion", "features"], "textual", &["the design \"association\""]);
}

#[test]
fn a_petri_net_is_checked_against_its_schema() {
    let Some(example) = petri() else { return };
    example.check(&[], &[]);
    // Well formed, but an arc now ends at no node.
    let example = example.with("pnml.mtl", r#"target="[target/]""#, r#"target="[target/]x""#);
    check_caught(&example, &["--criterion", "constructs"], "conformance", &["the tool `xmllint`", "keyref"]);
}

#[test]
fn a_transition_that_returns_to_its_source_fails_the_semantic_level() {
    let Some(example) = petri() else { return };
    let example = example.with("Machines2Nets.atl", "prepend(s.target)", "prepend(s.source)");
    check_caught(&example, &["--criterion", "features"], "semantic", &["a distinct `"]);
}
