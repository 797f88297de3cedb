//! What is written, and where.

use std::fs;
use std::path::Path;

use motet_base::World;
use motet_java::{Plan, Sources};

use crate::{assert_has, texts_of, with};

const TESTED: &str = "package p;\r\nclass A { // é\r\n  /* Test T {\r\n  } */\r\n  Test U { } int n;\r\n}";

fn put(path: &Path, bytes: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, bytes).unwrap();
}

fn weave(source: &Path, out: &Path) -> Result<(), String> {
    let world = World::on_disk();
    let sources = Sources::read(&world, &[source.into()]).unwrap();
    let outputs = motet_java::weave(&world, &Plan::of(&world, &sources).unwrap()).unwrap();
    motet_java::write(&sources, &outputs, out).map_err(|error| error.message.clone())
}

fn encodings(text: &str) -> [Vec<u8>; 5] {
    let marked = format!("\u{FEFF}{text}");
    let wide = |bytes: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(bytes).collect();
    [
        text.into(),
        marked.clone().into(),
        text.chars().map(|c| c as u8).collect(),
        wide(u16::to_le_bytes),
        wide(u16::to_be_bytes),
    ]
}

#[test]
fn every_encoding_comes_back_as_it_was() {
    let folder = tempfile::tempdir().unwrap();
    let (source, out) = (folder.path().join("src/A.java"), folder.path().join("out"));
    let woven = |bytes: &[u8]| {
        put(&source, bytes);
        weave(source.parent().unwrap(), &out).unwrap();
        fs::read(out.join("A.java")).unwrap()
    };
    for bytes in encodings("class A {\r\n\tString s = \"é\";\r}\u{1A}").into_iter().chain([Vec::new()]) {
        assert_eq!(woven(&bytes), bytes);
    }
    let expected = String::from_utf8(woven(TESTED.as_bytes())).unwrap();
    assert_eq!(encodings(TESTED).map(|bytes| woven(&bytes)), encodings(&expected));
    assert_eq!(expected.matches("\r\n").count(), TESTED.matches("\r\n").count());
}

#[test]
fn stripping_keeps_the_lines() {
    let outputs = with(&[("A.java", TESTED), ("notes.txt", "Test T { }")], |world, sources| {
        Ok(motet_java::strip(world, sources).unwrap())
    });
    let expected = [("A.java", "package p;\r\nclass A { // é\r\n\r\n\r\n int n;\r\n}"), ("notes.txt", "Test T { }")];
    assert_eq!(texts_of(outputs.unwrap()), expected.map(|(path, text)| (path.into(), text.into())));
}

#[test]
fn a_project_keeps_tests_out_of_its_main_sources() {
    let texts = [
        ("m/pom.xml", ""),
        ("m/src/main/java/p/A.java", TESTED),
        ("m/src/main/java/p/B.java", "package p; class B extends A { }"),
        ("m/target/C.java", "?"),
    ];
    let outputs = with(&texts, |world, sources| Ok(motet_java::weave(world, &Plan::of(world, sources)?).unwrap()));
    let mut outputs = texts_of(outputs.unwrap());
    outputs.sort();
    let expected = [
        "m/pom.xml",
        "m/src/main/java/p/A.java",
        "m/src/main/java/p/B.java",
        "m/src/test/java/motet/Woven.java",
        "m/src/test/java/p/A.java",
        "m/src/test/java/p/AWovenTest.java",
        "m/src/test/java/p/BWovenTest.java",
    ];
    assert_eq!(Vec::from_iter(outputs.iter().map(|(path, _)| path)), expected);
    assert!(!outputs[1].1.contains("junit") && outputs[4].1.contains("junit"));
}

#[test]
fn no_source_is_written_over() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().join("src");
    put(&root.join("A.java"), TESTED);
    put(&root.join("src/A.java"), "");
    assert_has(&weave(&root, &root.join("new/..")).unwrap_err(), &["holds sources"]);
    assert_has(&weave(&root, &root.join("src")).unwrap_err(), &["holds sources"]);
    assert_has(&weave(&root, folder.path()).unwrap_err(), &["among the sources"]);
    assert_has(&weave(&root.join("A.java"), &root).unwrap_err(), &["among the sources"]);
    assert_eq!(fs::read_to_string(root.join("A.java")).unwrap(), TESTED);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn weaving_again_removes_only_its_own_stale_tests() {
    let folder = tempfile::tempdir().unwrap();
    let (root, out) = (folder.path(), folder.path().join("out"));
    put(&root.join("A.java"), TESTED);
    weave(root, &out).unwrap();
    assert!(out.join("AWovenTest.java").exists());
    put(&out.join("MineTest.java"), "");
    put(&root.join("A.java"), "class A { }");
    weave(root, &out).unwrap();
    assert_eq!(
        ["AWovenTest.java", "motet/Woven.java", "out", "MineTest.java"].map(|name| out.join(name).exists()),
        [false, false, false, true]
    );
}
