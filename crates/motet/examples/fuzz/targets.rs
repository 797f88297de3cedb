//! The parsers, and where the seeds of each come from. Folders are named from `crates/motet-` on.

use crate::jobs::{self, Job};

pub struct Target {
    pub name: &'static str,
    pub job: Job,
    /// The files with these extensions are seeds, in `examples/` and in `folders`.
    pub extensions: &'static [&'static str],
    pub folders: &'static [&'static str],
    pub strings: &'static [Strings],
}

/// Each string in the Rust files under `tests` is put into each frame, at `…`, and saved as `path`.
pub struct Strings {
    pub tests: &'static str,
    pub frames: &'static [&'static str],
    pub path: &'static str,
    /// The files around it.
    pub folder: &'static str,
    pub more: &'static [(&'static str, &'static str)],
}

const SHOP: &str = "suite/tests/suite/project";
const UML: &str = "suite/tests/suite/uml";
const FORMATS: &str = "formats/tests/formats";
const ZOO: &str = "aql/tests/aql";

const fn strings(tests: &'static str, folder: &'static str, path: &'static str) -> Strings {
    Strings { tests, frames: &["…"], path, folder, more: &[] }
}

const fn epsilon(tests: &'static str, path: &'static str) -> Strings {
    const PROJECT: &str = r#"
        metamodels = { Farm = "farm.emf" }
        [programs]
        A = { file = "a.eol", sources = { In = "Farm" } }
        B = { file = "a.etl", sources = { In = "Farm" }, targets = { Out = "Farm" } }
        C = { file = "a.egl", sources = { In = "Farm" } }
        D = { file = "a.egx", sources = { In = "Farm" } }"#;
    Strings { more: &[("motet.toml", PROJECT)], ..strings(tests, "epsilon/tests/epsilon/data", path) }
}

const fn target(
    name: &'static str,
    job: Job,
    extensions: &'static [&'static str],
    strings: &'static [Strings],
) -> Target {
    Target { name, job, extensions, folders: &[SHOP, UML], strings }
}

const ACCELEO_3: &[&str] = &[
    "[module a('http://example.org/zoo')/]\n[template public main(z : Zoo)]\n[comment @main/]\n[file ('a', false)]\n…[/file]\n[/template]",
    "[module a('http://example.org/zoo')/]\n[template public main(z : Zoo)]\n[comment @main/]\n[file ('a', false)][…/][/file]\n[/template]",
    "[module a('http://example.org/zoo')/]\n[template public main(z : Zoo)]\n[comment @main/]\n[/template]\n…",
];

const ACCELEO_4: &[&str] = &[
    "[module a('http://example.org/zoo')/]\n[comment @main/]\n[template public main(z : zoo::Zoo)]\n  [file ('a', overwrite)]\n    …\n  [/file]\n[/template]",
    "[module a('http://example.org/zoo')/]\n[comment @main/]\n[template public main(z : zoo::Zoo)][file ('a', overwrite)][/file][/template]\n…",
];

const AQL: &[&str] = &[
    "[module a('http://example.org/zoo')/][comment @main/][template public main(z : zoo::Zoo)][file ('a', overwrite)][…/][/file][/template]",
];

const FLEXMI_METAMODEL: &str = r#"@namespace(uri="plan", prefix="plan") package plan;
    class Project { attr String name; attr String[*] tags; val Task[*] tasks; val Person[*] people; }
    class Task { attr String name; attr int start; attr int duration; ref Person[*] team; val Task[*] parts; }
    class Person { id attr String login; attr String name; }"#;

const PROPERTIES: Strings = Strings {
    frames: &["a = …", "# b\n! c\na : \\u00e9 '{0}' {1,number} \\\n  …"],
    more: &[(
        "a.mtl",
        "[module a('http://example.org/zoo')/][template public main(z : Zoo)][comment @main/]\
         [file ('a', false)][getProperty('a', Sequence{'b', 1})/][/file][/template]",
    )],
    ..strings("project/tests/project/acceleo/wiring.rs", ZOO, "a.properties")
};

/// Only the whole scripts among the strings launch anything.
const fn script(path: &'static str) -> Strings {
    const MORE: &[(&str, &str)] = &[
        ("p/From.emf", "package From; class A {}"),
        ("p/To.emf", "package To; class B {}"),
        ("p/T.atl", "module T; create OUT : To from IN : From; rule R { from a : From!A to b : To!B }"),
        ("p/T.etl", "rule R transform a : In!A to b : Out!B {}"),
    ];
    Strings { more: MORE, ..strings("project/tests/project/init.rs", "text/tests", path) }
}

pub const TARGETS: &[Target] = &[
    Target {
        folders: &[SHOP, UML, ZOO],
        ..target("xmi", jobs::model, &["xmi", "uml"], &[strings(FORMATS, FORMATS, "a.xmi")])
    },
    Target { folders: &[FORMATS, ZOO], ..target("ecore", jobs::metamodel, &["ecore"], &[]) },
    target(
        "emfatic",
        jobs::metamodel,
        &["emf"],
        &[Strings {
            frames: &["…", "@namespace(uri=\"a\", prefix=\"a\") package a; …"],
            ..strings(FORMATS, FORMATS, "a.emf")
        }],
    ),
    target(
        "flexmi",
        jobs::model,
        &["flexmi"],
        &[Strings {
            frames: &["<?nsuri plan?>…", "?nsuri: plan\n…"],
            more: &[("plan.emf", FLEXMI_METAMODEL)],
            ..strings("flexmi/tests", "flexmi/tests", "a.flexmi")
        }],
    ),
    target("objects", jobs::model, &["objects"], &[strings("notation/tests", ZOO, "a.objects")]),
    target(
        "ocl",
        jobs::constraints,
        &["ocl"],
        &[Strings {
            frames: &["…", "package shop context Shop inv A: (…) <> null endpackage"],
            ..strings("ocl/tests", "ocl/tests/ocl", "a.ocl")
        }],
    ),
    target("evl", jobs::constraints, &["evl"], &[epsilon("epsilon/tests/epsilon/evl.rs", "a.evl")]),
    target(
        "eol",
        jobs::program,
        &["eol"],
        &[Strings {
            frames: &["…\noperation p(a) { a.println(); }", "(…).println();"],
            ..epsilon("epsilon/tests/epsilon/eol.rs", "a.eol")
        }],
    ),
    target("etl", jobs::program, &["etl"], &[epsilon("epsilon/tests/epsilon/etl.rs", "a.etl")]),
    target("egl", jobs::program, &["egl"], &[epsilon("epsilon/tests/epsilon/egl.rs", "a.egl")]),
    target("egx", jobs::program, &["egx"], &[epsilon("epsilon/tests/epsilon/egl.rs", "a.egx")]),
    target(
        "atl",
        jobs::program,
        &["atl"],
        &[Strings {
            frames: &["…", "query Q = …;", "module M; create OUT : Tree from IN : Shop; …"],
            ..strings("atl/tests", "atl/tests/atl/data", "a.atl")
        }],
    ),
    target(
        "acceleo3",
        jobs::program,
        &["mtl"],
        &[Strings { frames: ACCELEO_3, ..strings("project/tests/project/acceleo", ZOO, "a.mtl") }],
    ),
    target("acceleo4", jobs::program, &["mtl"], &[Strings { frames: ACCELEO_4, ..strings(ZOO, ZOO, "a.mtl") }]),
    target("aql", jobs::program, &[], &[Strings { frames: AQL, ..strings(ZOO, ZOO, "a.mtl") }]),
    target(
        "motet",
        jobs::tests,
        &["motet"],
        &[Strings { frames: &["import \"fixtures.motet\" …"], ..strings("suite/tests", SHOP, "a.motet") }],
    ),
    target("toml", jobs::project, &["toml"], &[]),
    target("properties", jobs::properties, &[], &[PROPERTIES]),
    target("launch", jobs::launch, &[], &[script("p/T.launch"), script("p/build.xml")]),
    target("regex", jobs::regex, &[], &[strings("ir/src/library/java/regex", ZOO, "a")]),
    target(
        "java",
        jobs::java,
        &["java"],
        &[Strings {
            frames: &["…", "class A { … }", "class A { … void add() { } }"],
            ..strings("java/tests", ZOO, "src/A.java")
        }],
    ),
    target("text", jobs::text, &["sql"], &[strings("text/tests", ZOO, "a")]),
];
