//! The levels of generated text, and designs, for each kind of subject.

use super::{check, check_with, results};

const CONFIG: &str = r#"
[metamodels]
Shop = { files = ["Shop.emf"], constraints = ["Shop.ocl"] }
Bill = "Bill.emf"

[programs]
Billing = "billing.atl"
Three = "three.mtl"
Four = { file = "four.mtl", dialect = 4 }
Json = { file = "bill.json.egl", sources = { IN = "Bill" } }

[chains]
Checkout = ["Billing", "Three"]
"#;

/// Each generator writes a label as it is, and the first leaves a line open if its amount is large.
const FILES: [(&str, &str); 4] = [
    ("motet.toml", CONFIG),
    (
        "three.mtl",
        "[module three('bill')/]
         [template public page(b : Bill)][comment @main/][file ('bill.xml', false)]<bill>[lines.row()/]</bill>[/file][/template]
         [template public row(l : Line)]<line>[label/][if (amount < 10)]</line>[/if][/template]",
    ),
    (
        "four.mtl",
        "[module four('bill')/]
[comment @main/]
[template public page(b : bill::Bill)]
  [file ('bill.xml', overwrite)]
    <bill>[for (l | b.lines)]<line>[l.label/]</line>[/for]</bill>
  [/file]
[/template]",
    ),
    ("bill.json.egl", r#"[[% for (l in Line.all) { %]"[%=l.label%]"[%=hasMore ? "," : ""%][% } %]]"#),
];

fn bill(labels: &[&str]) -> String {
    let lines: Vec<_> = labels.iter().map(|label| format!("Line {{ label = {label:?} }}")).collect();
    format!("given {{ Bill {{ lines = [{}] }} }}", lines.join(", "))
}

#[track_caller]
fn check_shows(source: &str, parts: &[&str]) {
    let report = results(&FILES, source);
    parts.iter().for_each(|part| assert!(report.contains(part), "`{part}` is not in:\n{report}"));
}

#[test]
fn levels_run_in_their_order_and_before_other_clauses() {
    let clauses = "assert files.name->includes('bill.json')  semantic file('bill.json').json('/1') = 'b'
                   conformance files->forAll(parses('json'))";
    let source = format!("test \"a\" of Json {{ {} {clauses} }}", bill(&["a", "b"]));
    check_with(&FILES, &source, "ok a / conformance\nok a / semantic\nok a");
}

#[test]
fn a_syntax_error_is_traced_through_a_chain_and_is_not_judged_later() {
    check_shows(
        "test \"a\" of Checkout { given two conformance files->forAll(f | f.parses('xml')) semantic false }",
        &[
            "<<line>> `bill.xml` is not valid XML: `<line>` is not closed before `</bill>`",
            "skipped a / semantic: not judged, since conformance failed",
        ],
    );
}

#[test]
fn a_clause_is_explained_unless_a_syntax_error_is_all_that_fails_it() {
    let test = |body: &str| format!("test \"a\" of Checkout {{ given two conformance files->forAll(f | {body}) }}");
    let report = results(&FILES, &test("f.parses('xml')"));
    assert!(report.contains("is not valid XML") && !report.contains("the assertion"), "{report}");
    let shown = ["is not valid XML", "the assertion is false", "it breaks for `f` = file('bill.xml')"];
    check_shows(&test("f.parses('xml') and f.name = 'b.xml'"), &shown);
}

#[test]
fn text_is_traced_through_variables_lists_and_printing() {
    let programs = [
        (
            "a.egl",
            r#"<a>[% var s = ""; for (l in Line.all) { s += "<open>"; s = s + l.label; } out.println(s); %]</a>"#,
        ),
        ("a.egl", r#"<a>[%=Line.all.collect(l | "<open>" + l.label).concat(", ")%]</a>"#),
        ("a.eol", r#""<a>".println(); for (l in Line.all) { ("<open>" + l.label).println(); } "</a>".println();"#),
        ("a.atl", "query a = ('<a>' + '<open>' + Bill!Line.allInstances()->first().label + '</a>').writeTo('a.xml');"),
    ];
    let source = format!("test \"a\" of A {{ {} conformance files->forAll(parses('xml')) }}", bill(&["p", "q"]));
    for (file, text) in programs {
        let program = format!("[programs]\nA = {{ file = '{file}', sources = {{ IN = 'Bill' }} }}");
        let config = format!("[metamodels]\nShop = 'Shop.emf'\nBill = 'Bill.emf'\n{program}");
        let report = results(&[("motet.toml", &config), (file, text)], &source);
        assert!(report.starts_with("failed a / conformance\n  <<open>> "), "{text}\n{report}");
    }
}

#[test]
fn a_string_that_breaks_the_syntax_is_traced_and_gets_its_constraint() {
    for (subject, label, format) in [("Four", "a & b", "xml"), ("Json", "a\"b", "json")] {
        let given = bill(&["plain", label]);
        check_shows(
            &format!("test \"a\" of {subject} {{ {given} conformance files->forAll(parses('{format}')) }}"),
            &["failed a / conformance\n  <l.label> ", "context Line inv PlainLabel: self.label.matches("],
        );
    }
}

#[test]
fn no_constraint_is_offered_where_no_string_is_the_cause() {
    let given = "given { Bill { lines = [Line { label = \"a b\", amount = 10 }] } }";
    let report =
        results(&FILES, &format!("test \"a\" of Three {{ {given} conformance files->forAll(parses('xml')) }}"));
    assert!(report.starts_with("failed") && !report.contains("context"), "{report}");
}

#[test]
fn a_search_finds_a_text_that_does_not_conform() {
    check_shows(
        "test \"a\" of Four { given any conformance files->forAll(parses('xml')) textual true }",
        &["failed a / conformance", "this valid input shows it", "skipped a / textual"],
    );
}

#[test]
fn one_templates_text_is_its_result() {
    let given = "given { Bill { lines = [l: Line { label = \"a\", amount = 10 }] } } with self = l";
    let source = format!("test \"a\" of Three.row {{ {given} conformance result.parses('xml') }}");
    check_shows(&source, &["<<line>> `result` is not valid XML"]);
}

#[test]
fn a_design_is_checked_on_every_match() {
    let test = |yields: &str| {
        let design = format!("design \"d\" of Four {{ l: Line {{}} }} yields ({yields})");
        format!("{design} test \"a\" of Four {{ {} conformance true }}", bill(&["a  b", "B"]))
    };
    check_with(&FILES, &test("'<line>' + l.label.replaceAll(' +', ' ')"), "ok a / conformance\nok a / textual");
    check_shows(
        &test("'<line>' + l.label.toLowerCase()"),
        &["failed a / textual", "no generated file has \"<line>b\""],
    );
}

#[test]
fn a_design_of_an_unknown_subject_is_refused() {
    let source = r#"design "a" of Lorry {} yields """#;
    check(source, "refused a\n<Lorry> there is no program or chain `Lorry`");
    check(&format!("skip {source}"), "");
}

#[test]
fn a_pass_says_when_there_was_no_text_to_judge() {
    let source = "test \"a\" of Billing { given two conformance files->forAll(parses('xml')) }";
    check(source, "ok a / conformance: no text was generated");
}

#[test]
fn a_misspelt_file_parser_or_tool_cannot_pass() {
    let test = |clause: &str| format!("test \"a\" of Four {{ {} semantic {clause} }}", bill(&[]));
    check_shows(&test("not file('bil.xml').parses('xml')"), &["failed a", "did you mean `bill.xml`?"]);
    check_shows(&test("not file('bill.xml').parses('xm')"), &["refused a", "there is no parser for `xm`"]);
    check_shows(&test("not tool('lint').succeeded"), &["refused a", "there is no tool `lint`"]);
}
