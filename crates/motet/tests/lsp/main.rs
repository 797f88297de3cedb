//! `motet lsp`, as an editor meets it.

mod client;

use serde_json::{Value, json};

use self::client::Client;

const TESTS: &str = "tests/transformation.motet";
const ETL: &str = "Families2Persons.etl";
const ATL: &str = "Families2Persons.atl";

/// Checks that a file is sound, that one change gives one diagnostic on its line, and that undoing it takes that away.
#[track_caller]
fn check_fault(client: &mut Client, file: &str, (old, new): (&str, &str), message: &str) {
    let text = client.read(file);
    let line = text.split_once(old).unwrap().0.matches('\n').count();
    client.edit(file, &text.replacen(old, new, 1));
    let found = client.diagnostics(file);
    let is_it = |only: &String| only.starts_with(&format!("{line}:")) && only.contains(message);
    assert!(matches!(found.as_slice(), [only] if is_it(only)), "{file}:{line}: {found:#?}");
    client.edit(file, &text);
    assert_eq!(client.diagnostics(file), [""; 0], "{file}");
}

fn completions(client: &mut Client, file: &str, text: &str) -> Vec<String> {
    let items = client.at_caret("textDocument/completion", file, text);
    items.iter().map(|item| item["label"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn unsaved_faults_are_shown_in_each_language() {
    let client = &mut Client::new("families");
    check_fault(client, TESTS, ("expect { Female", "expect { Femail"), "did you mean `Female`?");
    check_fault(client, TESTS, ("of F2P {", "F2P {"), "expected `of`");
    check_fault(client, ETL, ("s.firstName", "s.firstNam"), "`firstNam`");
    check_fault(client, ATL, ("s.firstName", "s.firstNam"), "`firstNam`");
    check_fault(client, "model/Families.ocl", ("(firstName)", "(firstNam)"), "`firstNam`");
    check_fault(client, "model/Persons.ecore", ("#//Person", "#//Persn"), "Persn");
    check_fault(client, "models/sample.xmi", ("lastName", "lastNam"), "`lastNam`");
    check_fault(client, "motet.toml", ("constraints", "constraint"), "`constraints`?");

    let client = &mut Client::new("tables");
    check_fault(client, "Tables2Sql.egx", ("target :", "target : )"), "`)`");
    check_fault(client, "templates/table.egl", ("[%=", "[%=)"), "`)`");
    check_fault(client, "model/Tables.emf", ("class Table", "class Table extends Tble"), "`Tble`");

    let client = &mut Client::new("migration");
    check_fault(client, "acceleo3/python.mtl", (".name", ".nam"), "`nam`");
    check_fault(client, "acceleo4/python.mtl", (".name.", ".name.)"), "`)`");
}

#[test]
fn a_file_needs_no_project_and_need_not_be_saved() {
    let client = &mut Client::new("families");
    for (file, text) in [
        ("a.eol", "var a = '𝄞' + ;"),
        ("a.evl", "context 𝄞 {}"),
        ("a.ocl", "import 'model/Persons.ecore' context Male inv A: fulName <> ''"),
        ("A.java", "class A { void f( }"),
        ("a.objects", "Family { lastName = }"),
    ] {
        client.edit(file, text);
        assert_eq!(client.diagnostics(file).len(), 1, "{file}");
    }
    assert!(client.diagnostics("a.eol")[0].starts_with("0:15 "), "columns count UTF-16 units");
    client.edit("notes.txt", "{{");
    assert_eq!(client.diagnostics("notes.txt"), [""; 0]);
}

#[test]
fn a_change_to_a_metamodel_reaches_the_files_that_use_it() {
    let client = &mut Client::new("families");
    client.edit(ATL, &format!("\u{FEFF}{}", client.read(ATL).replace("\r\n", "\n").replace('\n', "\r\n")));
    client.edit("model/Persons.ecore", &client.read("model/Persons.ecore").replace("fullName", "name"));
    let found = client.diagnostics(ATL);
    assert!(found.len() == 2 && found[0].starts_with("11:23 ") && found[0].contains("`fullName`"), "{found:#?}");
    client.notify("textDocument/didClose", json!({"textDocument": {"uri": client.uri("model/Persons.ecore")}}));
    assert_eq!(client.diagnostics(ATL), [""; 0]);
}

#[test]
fn completion_follows_the_class_in_text_that_does_not_parse() {
    let client = &mut Client::new("families");
    let family = ["lastName", "father", "mother", "sons", "daughters"];
    let test = |body: &str| format!("test \"t\" of F2P {{ {body}");
    assert_eq!(completions(client, TESTS, &test("given { Family { ‸")), family);
    assert_eq!(completions(client, TESTS, &test("expect { Male { fu‸")), ["fullName"]);
    assert_eq!(completions(client, TESTS, &test("assert Person.allInstances()->forAll(p | p.‸")), ["fullName"]);
    assert!(completions(client, TESTS, &test("given { ‸")).contains(&"Family".into()));
    assert_eq!(completions(client, TESTS, &test("// Family { ‸")), [""; 0]);
    assert_eq!(completions(client, TESTS, &test("given { Family { lastName = \"‸")), [""; 0]);
    assert!(completions(client, "model/Families.ocl", "context Member inv A: fi‸ and").contains(&"firstName".into()));
    let rule = "rule R transform s : Families!Member to t : Persons!";
    assert_eq!(completions(client, ETL, &format!("{rule}‸")), ["Person", "Male", "Female"]);
    assert!(completions(client, ETL, &format!("{rule}Male {{ s.familySon.‸")).starts_with(&family.map(String::from)));
    let rule = "rule R { from s : Families!Member to t : Persons!Male (‸";
    assert_eq!(completions(client, ATL, rule), ["fullName"]);
}

#[test]
fn completion_follows_the_loops_of_a_template() {
    let client = &mut Client::new("zoo");
    for (body, expected) in [
        ("[ani‸", "animals"),
        ("[for (a | park.animals)][a.‸", "name"),
        ("[for (animals)][self.‸", "name"),
        ("[for (animals)][/for][self.‸", "animals"),
    ] {
        let text = format!("[module m('urn:example:zoo')/][template public t(park : Park)]{body}");
        assert_eq!(completions(client, "signs.mtl", &text)[0], expected, "{body}");
    }
}

#[test]
fn definitions_lead_into_the_metamodel() {
    let client = &mut Client::new("families");
    for (file, caret, target, declaration) in [
        (TESTS, "Fem‸ale", "model/Persons.ecore", "name=\"Female\""),
        (TESTS, "‸daughters", "model/Families.ecore", "name=\"daughters\""),
        (ETL, "t.fullName‸", "model/Persons.ecore", "name=\"fullName\""),
        ("model/Families.ocl", "mem‸bers->", "model/Families.ocl", "def: members"),
    ] {
        let text = client.read(file).replacen(&caret.replace('‸', ""), caret, 1);
        let found = client.at_caret("textDocument/definition", file, &text);
        let line = client.read(target).lines().position(|line| line.contains(declaration)).unwrap();
        assert!(found.len() == 1 && found[0]["uri"].as_str().unwrap().ends_with(target), "{caret}: {found:#?}");
        assert_eq!(found[0]["range"]["start"]["line"], line, "{caret}");
    }
}

#[test]
fn a_lens_runs_its_one_test_on_the_buffers() {
    let client = &mut Client::new("families");
    client.edit(TESTS, &client.read(TESTS));
    let lenses = client.lenses(TESTS);
    assert_eq!(lenses.len(), 6);
    let run = |client: &mut Client| {
        let tests = client.ask("workspace/executeCommand", lenses[0]["command"].clone())["result"]["tests"].take();
        tests.as_array().unwrap().iter().map(|it| format!("{} {}", it["name"], it["outcome"])).collect::<Vec<_>>()
    };
    assert_eq!(run(client), [r#""a daughter becomes a female" "passed""#]);
    client.edit(ETL, &client.read(ETL).replace("Persons!Female", "Persons!Male"));
    assert_eq!(run(client), [r#""a daughter becomes a female" "failed""#]);
    assert!(client.diagnostics(TESTS)[0].starts_with("11:11 the output has no match for `Female"));
    client.edit(ETL, &client.read(ETL));
    assert_eq!(client.diagnostics(TESTS), [""; 0]);
}

#[test]
fn bad_messages_do_not_end_the_session() {
    let client = &mut Client::new("families");
    client.send("{ no JSON");
    client.notify("textDocument/didOpen", json!({"textDocument": {"uri": "untitled:1", "text": "x"}}));
    assert_eq!(client.ask("textDocument/rename", Value::Null)["error"]["code"], -32601);
    assert_eq!(client.ask("textDocument/completion", json!({}))["error"]["code"], -32602);
    assert_eq!(client.ask("workspace/executeCommand", json!({"command": "motet.runTest"}))["error"]["code"], -32602);
    client.edit(ETL, "é");
    let beyond = json!({"textDocument": {"uri": client.uri(ETL)}, "position": {"line": 99, "character": 99}});
    assert_eq!(client.ask("textDocument/definition", beyond)["result"], json!([]));
    assert_eq!(client.ask("shutdown", Value::Null).get("result"), Some(&Value::Null));
    assert_eq!(client.exit(), Some(0));
    assert_eq!(Client::new("families").exit(), Some(1));
}
