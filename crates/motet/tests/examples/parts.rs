//! A generator's decomposition tree, and tests of its parts.

use super::*;

fn sql_with(tests: &str) -> Example {
    let example = Example::new("sql");
    fs::remove_file(example.0.path().join("schema.motet")).unwrap();
    example.adding("parts.motet", tests)
}

#[test]
fn the_tree_is_printed_and_drawn() {
    let unused = "[template public unused(c : Category)][c.unused()/][/template]\n";
    let example = Example::new("owl").adding("owl.mtl", unused);
    let output = motet(example.0.path(), &["explore", "Owl", "--calls", "--graphs", "graphs"]);
    let shown = [
        "Owl\n└─ template ontology(o: Ontology)  (owl.mtl:4)\n",
        "   ├─ template concept(c: Category)  (owl.mtl:29)\n   │  └─ query iri(",
        "(see above)\n      └─ query escaped(",
        "never called\n└─ template unused(",
        "(recursive)\n",
    ];
    shown.iter().for_each(|part| assert!(output.stdout.contains(part), "`{part}` is not in:\n{}", output.stdout));
    assert!(example.read("graphs/Owl_calls.svg").contains(">concept(c: Category)<"));
    assert_eq!(example.read("graphs/Owl_calls.dot").matches(" -> ").count(), 12);
}

#[test]
fn a_rule_calls_its_template_and_that_its_operations() {
    let output = motet(&examples().join("sql"), &["explore", "Sql", "--calls", "--format", "json"]);
    let document: Value = serde_json::from_str(&output.stdout).unwrap();
    let program = &document["programs"][0];
    let named = |indices: &Value| -> Vec<Value> {
        indices.as_array().unwrap().iter().map(|it| program["parts"][it.as_u64().unwrap() as usize].clone()).collect()
    };
    let [rule] = &named(&program["entries"])[..] else { panic!("{program:#}") };
    let [template] = &named(&rule["calls"])[..] else { panic!("{program:#}") };
    let operations = named(&template["calls"]);
    let names: Vec<_> = [rule, template].into_iter().chain(&operations).map(|part| &part["name"]).collect();
    assert_eq!(names, ["Schema", "schema.egl", "columnType", "columnType", "nullability"]);
}

#[test]
fn a_template_and_its_operations_are_tested_alone() {
    let example = sql_with(
        r#"
        test "number" of Sql.columnType {
          given some { a: Attribute { kind = number } }  with self = a
          assert result = 'integer'
        }
        test "key" of Sql.columnType {
          given some { r: Reference { target = c }  c: Class { name = "Author" } }  with self = r
          assert result = 'integer REFERENCES T_Author'
        }
        test "table" of Sql.schema {
          given some { m: Model { classes = [Class { name = "A", stored = true }] } }  with schema = m
          semantic sql('select count(*) from T_A') = Sequence{Sequence{0}}
        }"#,
    );
    example.check(&[], &[]);
    example.with("schema.egl", "REFERENCES T_", "REFERENCES ").check(&["key"], &["REFERENCES Author"]);
}

#[test]
fn a_fragment_that_no_valid_model_contains_is_an_error() {
    let example = sql_with(
        r#"
        test "key" of Sql.columnType {
          given some { Class { stored = true, properties = [r: Reference { target = c }] }  c: Class { stored = false } }
          with self = r
        }"#,
    );
    example.check(&["key"], &["no valid input has these objects", "the invariant `StoredTarget`"]);
}
