//! What `motet init` proposes.

use std::path::Path;

use motet_project::init::propose;

use crate::{ATL, ecore, world};

/// Each of `expected` is part of a proposed file or of a warning, and each that starts with `!` is of none.
#[track_caller]
fn check(more: &[(&str, &str)], expected: &[&str]) {
    let (from, to, other) = (ecore("From", &["A"]), ecore("one", &["B"]), ecore("two", &["B"]));
    let mut files: Vec<(_, &dyn AsRef<[u8]>)> =
        vec![("p/m/From.ecore", &from), ("p/m/one.ecore", &to), ("p/m/two.ecore", &other)];
    files.extend(more.iter().map(|(path, text)| (*path, text as &dyn AsRef<[u8]>)));
    let world = world(&files);
    let proposal = propose(&world, Path::new("p")).unwrap();
    let texts =
        proposal.config.iter().chain(&proposal.tests).map(|(path, text)| format!("{}:\n{text}", path.display()));
    let all: String = texts.chain(proposal.gaps.iter().map(|gap| world.render(gap))).collect();
    for part in expected {
        assert!(part.strip_prefix('!').map_or(all.contains(part), |part| !all.contains(part)), "{part}\n{all}");
    }
}

const PROGRAM: (&str, &str) = ("p/T.atl", ATL);
const SAMPLE: (&str, &str) = ("p/in/a b.xmi", "<f:A xmlns:f='urn:From'/>");

#[test]
fn what_is_unclear_is_said_and_left_out() {
    check(&[PROGRAM], &["`p/T.atl` is left out: 2 different files", "# T = \"T.atl\"", "p/m/two.ecore"]);
    check(&[("p/rules.ocl", "")], &["From = \"m/From.ecore\"", "of From {\n  A {}", "`p/rules.ocl` is not checked"]);
}

#[test]
fn the_models_of_uml2_are_no_samples_and_profiles_come_last() {
    let config = ("p/motet.toml", "[metamodels]\nTo = 'm/one.ecore'\n[programs]\nT = 'T.atl'");
    let [library, profile, model] =
        ["p/UMLPrimitiveTypes.library.uml", "p/db.profile.uml", "p/shop.uml"].map(|path| (path, SAMPLE.1));
    let in_order = "\"../shop.uml\"\n  expect snapshot\n}\n\ntest \"T on db.profile\"";
    check(&[PROGRAM, config, library, profile, model], &[in_order, "!UMLPrimitiveTypes"]);
    check(&[("p/Standard.profile.uml", ""), profile], &["no search applies `p/db.profile.uml`", "!Standard"]);
}

#[test]
fn launch_configurations_settle_metamodels() {
    let atl = "<launchConfiguration><stringAttribute key='ATL File Name' value='/old/T.atl'/>
        <mapAttribute key='Output'><mapEntry key='OUT' value='To'/></mapAttribute>
        <mapAttribute key='Path'><mapEntry key='To' value='/old/m/two.ecore'/></mapAttribute></launchConfiguration>";
    let wired = "T = { file = \"T.atl\", sources = { IN = \"From\" }, targets = { OUT = \"To\" } }";
    let expected = ["To = \"m/two.ecore\"", "# From \"T.launch\"", wired, "given \"../in/a b.xmi\"", "!warning"];
    check(&[PROGRAM, SAMPLE, ("p/T.launch", atl)], &expected);
    check(&[PROGRAM, ("p/T.launch", atl)], &["given { }", "has an empty input"]);
    let epsilon = r"<launchConfiguration><stringAttribute key='source' value='/p/T.etl'/><listAttribute key='models'>
        <listEntry value='type=EMF&#10;name=M&#10;aliases=Out&#10;metamodelUri=urn\:two'/></listAttribute></launchConfiguration>";
    let etl = ("p/T.etl", "rule R transform a : In!A to b : Out!B {}");
    check(&[etl, SAMPLE, ("p/T.launch", epsilon)], &["sources = { In = \"From\" }, targets = { Out = \"two\" }"]);
}

#[test]
fn ant_scripts_give_libraries_and_chains() {
    let script = "<project><property file='build.properties'/><property name='loop' value='${loop}x'/><target>
        <atl.loadModel name='Mid' metamodel='MOF' path='${dir}/one.ecore'/>
        <atl.launch path='T.asm'><inModel name='IN' model='a'/><outModel name='OUT' model='b' metamodel='Mid'/></atl.launch>
        <atl.launch path='U.asm'><inModel name='IN' model='b'/><library name='L' path='lib/L.asm'/></atl.launch>
        <atl.launch path='${loop}'/></target></project>";
    let second =
        ("p/U.atl", "module U; create OUT : From from IN : one; uses L; rule R { from b : one!B to a : From!A }");
    let files = [
        PROGRAM,
        SAMPLE,
        second,
        ("p/lib/L.atl", "library L;"),
        ("p/build.xml", script),
        ("p/build.properties", "dir = m"),
    ];
    check(&files, &["To = \"m/one.ecore\"", "libraries = { L = \"lib/L.atl\" }", "Chain = [\"T\", \"U\"]", "!L.motet"]);
}

#[test]
fn java_services_are_listed_and_not_run() {
    let files = [
        ("p/a.eol", "new Native('com.x.Tool').go(); Native(\"java.lang.Math\").abs(1); Native('org.far.Away');"),
        ("p/q.mtl", "[query public n(a : A) : String = invoke('com.x.Names', 'of(java.lang.Object)', Sequence{a})/]"),
        ("p/r.mtl", "[import com::x::More/]\n[import com::x::q/]"),
        ("p/src/com/x/Tool.java", ""),
        ("p/src/com/x/Names.java", ""),
        ("p/src/main/java/com/x/More.java", ""),
    ];
    let list = "#   com.x.More\n#   com.x.Names: of\n#   com.x.Tool\n#   org.far.Away (its source is not here)\n# To";
    check(&files, &[list, "\n# classpath = [\"src\", \"src/main/java\"]\n", "runs only with a `classpath`"]);
    check(&[("p/a.eol", "Native('java.lang.Math').abs(1);")], &["!classpath"]);
}

#[test]
fn nothing_that_exists_is_proposed() {
    let config = ("p/motet.toml", "[metamodels]\nTo = 'm/one.ecore'\n[programs]\nT = 'T.atl'\nU = 'T.atl'");
    check(&[PROGRAM, SAMPLE, config, ("p/tests/T.motet", "")], &["!motet.toml:", "!T.motet", "p/tests/U.motet"]);
}
