use std::path::Path;

use super::{MODEL, ZOO, module, run, text_of};

#[test]
fn the_dialect_is_told_from_the_text_or_asked_for() {
    let four = "[module main('urn:zoo')/]\n[comment @main/]\n[template public main(z : zoo::Zoo)]\n  \
        [file ('a.txt', overwrite)]\n    [z.name/]\n  [/file]\n[/template]\n";
    assert_eq!(text_of("main.mtl", &[("main.mtl", &four)]), "city\n");
    let either = "[module main('urn:zoo')/]\n[template public main(z : zoo::Zoo)]\n  [z.name/]\n[/template]\n";
    assert_eq!(text_of("main.mtl", &[("main.mtl", &either)]), "error: `main.mtl` may be Acceleo 3 or Acceleo 4");
    for dialect in ["3", "\"4\""] {
        let config = format!("[programs]\nG = {{ file = \"main.mtl\", main = \"main\", dialect = {dialect} }}");
        assert!(run("G", &[("main.mtl", &either), ("motet.toml", &config)]).unwrap().files.is_empty());
    }
}

#[test]
fn a_main_template_is_marked_or_named() {
    let unmarked = module("x", "").replace("@main", "");
    assert_eq!(text_of("main.mtl", &[("main.mtl", &unmarked)]), "error: `main.mtl` has no main template");
    let named = |main: &str| {
        let config = format!("[programs]\nG = {{ file = \"main.mtl\", main = \"{main}\" }}");
        text_of("G", &[("main.mtl", &unmarked), ("motet.toml", &config)])
    };
    assert_eq!(named("main"), "x");
    assert_eq!(named("mian"), "error: `main.mtl` has no public template `mian` with one parameter");
}

#[test]
fn a_namespace_that_no_metamodel_has_is_an_error() {
    let main = module("", "").replace("urn:zoo", "urn:zo");
    assert_eq!(
        text_of("main.mtl", &[("main.mtl", &main)]),
        "error: no metamodel with the namespace `urn:zo` was found"
    );
}

#[test]
fn a_chain_can_end_in_a_module() {
    let config = "[metamodels]\nZoo = \"zoo.emf\"\n[programs]\nG = \"main.mtl\"\n\
        Rename = { file = \"rename.eol\", sources = { M = \"Zoo\" }, targets = { M = \"Zoo\" } }\n\
        [chains]\nBoth = [\"Rename\", \"G\"]";
    let rename = "Zoo.all.first().name = 'new';";
    assert_eq!(
        text_of("Both", &[("main.mtl", &module("[name/]", "")), ("rename.eol", &rename), ("motet.toml", &config)]),
        "new"
    );
}

#[test]
fn properties_are_read_from_beside_the_module() {
    let main = module("[getProperty('a b')/] [getProperty('hi', Sequence{name})/] [getProperty('other', 'hi')/]", "");
    let own = "# no\na\\ b = x\\u00e9 \\\n   y\r\nhi: lost\nhi:it''s {0}";
    let files: super::Files = &[("main.mtl", &main), ("main.properties", &own), ("other.properties", &"hi=else")];
    assert_eq!(text_of("main.mtl", files), "xé y it's city else");
}

#[test]
fn a_service_goes_to_its_stand_in() {
    let query = "[query public shout(n : Named, s : String) : String = \
        invoke('a.Tool', 'shout(zoo.Named, java.lang.String)', Sequence{n, s})/]";
    let main = module("[shout('!')/]", query);
    assert_eq!(
        text_of("main.mtl", &[("main.mtl", &main)]),
        "error: `a.Tool.shout(zoo.Named, java.lang.String)` is a Java service"
    );
    for (file, code) in [
        ("tool.eol", "operation shout(n, s) { return n.name.toUpperCase() + s; }"),
        ("tool.ocl", "context zoo::Named def: shout(s : String) : String = name.toUpper() + s"),
    ] {
        let config = format!("[stand-ins]\n\"a.Tool\" = \"{file}\"");
        let port = "[module main('urn:zoo')/][import a::Tool/][comment @main/][template public main(z : zoo::Zoo)]\
            [file ('a.txt', overwrite)][z.shout('!')/][/file][/template]";
        for main in [main.as_str(), port] {
            assert_eq!(text_of("main.mtl", &[("main.mtl", &main), (file, &code), ("motet.toml", &config)]), "CITY!");
        }
    }
}

#[test]
fn init_takes_generators_and_leaves_their_parts() {
    let main = module("[name/]", "[import util/]").replace("@main", "");
    let util = "[module util('urn:zoo')/]";
    let files = [
        ("zoo.emf", ZOO),
        ("city.xmi", MODEL),
        ("src/main.mtl", &main),
        ("bin/main.mtl", &main),
        ("src/a/util.mtl", util),
    ];
    let world = crate::world(&files.each_ref().map(|(path, text)| (*path, text as _)));
    let proposal = motet_project::init::propose(&world, Path::new("")).unwrap();
    let config = proposal.config.unwrap().1;
    let programs: Vec<_> = config.lines().filter(|line| line.contains(".mtl")).collect();
    assert_eq!(programs, [r#"main = { file = "src/main.mtl", sources = { IN = "zoo" }, main = "main" }"#]);
    assert!(proposal.tests[0].1.contains("city.xmi") && proposal.gaps.is_empty());
}
