//! Input that is too deep, too large or endless is refused with its file, its limit and the flag for that.

use std::fs;

use crate::{Example, Output, motet};

const NODES: &str = r#"@namespace(uri="urn:t", prefix="t") package t;
    class Node { attr String name; attr int n; val Node[*] kids; ref Node[*] next; }"#;
const RUN: &str = "run x.eol -m t.emf --in IN=m.xmi";

/// A folder with a metamodel `t.emf`, its model `m.xmi`, and these files.
pub fn folder(files: &[(&str, &str)]) -> Example {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [("t.emf", NODES), ("m.xmi", r#"<t:Node xmlns:t="urn:t" name="a"/>"#)].iter().chain(files) {
        fs::write(folder.path().join(name), text).unwrap();
    }
    Example(folder)
}

fn run(files: &[(&str, &str)], command: &str) -> Output {
    motet(folder(files).0.path(), &command.split(' ').collect::<Vec<_>>())
}

/// The first file is the one at fault.
#[track_caller]
fn refuses(files: &[(&str, &str)], command: &str, flag: &str) {
    let Output { status, stdout, stderr } = run(files, command);
    let names_all = [files[0].0, "the limit of", &format!("`--max-{flag}`")].iter().all(|part| stderr.contains(part));
    assert!(status == 2 && names_all && stdout.len() + stderr.len() < 10_000, "{command} gives {status}:\n{stderr}");
}

fn acceleo(parameter: &str, mode: &str, body: &str) -> String {
    format!(
        "[module x('urn:t')/][template public main(n : {parameter})][comment @main/][file ('a', {mode})]{body}[/file][/template]"
    )
}

#[test]
fn every_syntax_limits_the_depth_of_expressions() {
    // The last is deep although no bracket and no chain is.
    let deep = [
        "(".repeat(5_000) + "1" + &")".repeat(5_000),
        "1".to_owned() + &" + 1".repeat(5_000),
        "n".to_owned() + &".next".repeat(5_000),
        "-(".repeat(5_000) + "1" + &")".repeat(5_000),
        "(".repeat(70) + "1" + &(" + 1".repeat(70) + ")").repeat(70),
    ];
    let hosts = [
        ("x.ocl", "package t context Node inv: … = 1 endpackage".into(), "validate m.xmi -m t.emf -c x.ocl"),
        ("x.evl", "context Node { constraint A { check : … } }".into(), "validate m.xmi -m t.emf -c x.evl"),
        ("x.objects", "Node { n = (…) }".into(), "validate x.objects -m t.emf"),
        ("x.motet", "test \"a\" of t { Node {} assert … }".into(), "test x.motet"),
        ("x.atl", "query x = …;".into(), "run x.atl"),
        ("x.eol", "return …;".into(), RUN),
        ("x.egl", "[%=…%]".into(), "run x.egl"),
        ("x.mtl", acceleo("Node", "false", "[…/]"), "run x.mtl --in IN=m.xmi"),
        ("x.mtl", acceleo("t::Node", "overwrite", "[…/]"), "run x.mtl --in IN=m.xmi"),
    ];
    for (file, frame, command) in hosts {
        deep.iter().for_each(|expr| refuses(&[(file, &frame.replace('…', expr))], command, "nesting"));
    }
}

#[test]
fn a_type_is_limited_in_depth() {
    let program = |depth| format!("var a : {}Integer{};", "Set(".repeat(depth), ")".repeat(depth));
    assert_eq!(run(&[("x.eol", &program(3))], "run x.eol").status, 0);
    refuses(&[("x.eol", &program(5_000))], "run x.eol", "nesting");
}

#[test]
fn the_flag_lets_a_deeper_program_run() {
    let sum = format!("(1{}).print();", " + 1".repeat(3_000));
    assert_eq!(run(&[("x.eol", &sum)], "run x.eol --max-nesting 4000").stdout, "3001");
}

#[test]
fn a_metamodel_is_limited_in_depth_and_a_model_is_not() {
    let line: String = (0..3_000).map(|n| format!("class C{n} extends C{} {{}}", n + 1)).collect();
    refuses(&[("x.emf", &format!("package x; {line} class C3000 {{}}"))], "validate x.emf", "nesting");
    let packages = "<eSubpackages>".repeat(3_000) + &"</eSubpackages>".repeat(3_000);
    let ecore = format!(r#"<e:EPackage xmlns:e="http://www.eclipse.org/emf/2002/Ecore">{packages}</e:EPackage>"#);
    refuses(&[("x.ecore", &ecore)], "convert x.ecore y.emf", "nesting");
    let model = format!(r#"<t:Node xmlns:t="urn:t">{}{}</t:Node>"#, "<kids>".repeat(20_000), "</kids>".repeat(20_000));
    assert_eq!(run(&[("x.xmi", &model)], "diff x.xmi x.xmi -m t.emf").stdout, "the models are the same\n");
}

#[test]
fn a_runaway_program_meets_the_limit_of_its_kind() {
    for (program, flags, flag) in [
        ("f(); operation f() { f(); }", "", "call-depth"),
        ("var s = 'a'; while (true) s += s;", "", "value-size"),
        ("Sequence{1..19000000};", "", "collection-size"),
        ("'a'.pad(999, 'a', true).split('');", " --max-collection-size 100", "collection-size"),
        ("var s = ''; while (true) s += 'a';", " --max-steps 100000", "steps"),
        ("while (true) new Node;", " --max-objects 1000", "objects"),
        ("'aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!'.matches('(a*)*\\\\1b');", " --max-backtracks 1000", "backtracks"),
        (
            "var s = 'a'.pad(99999, 'a', true); var l = Sequence{}; while (true) l.add(s + 1);",
            " --max-memory 100",
            "memory",
        ),
    ] {
        refuses(&[("x.eol", program)], &format!("{RUN}{flags}"), flag);
    }
}

#[test]
fn a_long_text_can_be_built_line_by_line() {
    let program =
        "var s = ''; for (i in 1.to(5000)) s += 'a line of forty characters, more or less'; s.length().print();";
    assert_eq!(run(&[("x.eol", program)], "run x.eol").stdout, "200000");
}

#[test]
fn flexmi_that_multiplies_is_refused() {
    let validate = "validate x.flexmi -m t.emf --max-entity-expansion 10000 --max-collection-size 1000";
    let level = |n: u32| {
        format!("<:template name='t{n}'><content>{}</content></:template>", format!("<t{}/>", n + 1).repeat(10))
    };
    let templates = format!("<_>{}<t0/></_>", (0..20).map(level).collect::<String>());
    refuses(&[("x.flexmi", &templates)], validate, "entity-expansion");
    let including = |name: &str| format!("<node>{}</node>", format!("<?include {name}.flexmi?>").repeat(100));
    refuses(
        &[("z.flexmi", "<node/>"), ("x.flexmi", &including("y")), ("y.flexmi", &including("z"))],
        validate,
        "entity-expansion",
    );
    refuses(&[("x.flexmi", &format!("<node>{}</node>", "<node next='*'/>".repeat(100)))], validate, "collection-size");
}

#[test]
fn a_flood_of_warnings_is_cut() {
    let model = format!("<node>\n{}</node>", "<node next='nowhere'/>\n".repeat(5_000));
    let Output { status, stderr, .. } = run(&[("x.flexmi", &model)], "validate x.flexmi -m t.emf");
    assert!(status == 0 && stderr.len() < 100_000 && stderr.ends_with("… and 4900 more\n"), "{stderr}");
}
