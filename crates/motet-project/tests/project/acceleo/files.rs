use super::{Generated, module, run, text_of};

const AREA: &str = "  // [protected ('a')]\n  default\n  // [/protected]\n";

fn over(old: &[u8], body: &str, others: &str) -> Generated {
    run("main.mtl", &[("main.mtl", &module(body, others)), ("out/a.txt", &old)]).unwrap()
}

fn holds(bytes: &[u8], part: &[u8]) -> bool {
    bytes.windows(part.len()).any(|window| window == part)
}

#[test]
fn an_area_keeps_its_bytes_through_indentation_and_post() {
    let kept = b"Start of user code a\r\nmine \xe9\n\n# End of user code";
    let others = format!("[template public t(z : Zoo) post(toUpper())]\nx\n{AREA}[/template]");
    let new = over(&[b"old ", &kept[..], b" old"].concat(), "\t[t()/]", &others);
    assert_eq!(new.files["a.txt"], [b"\tX\n\t  // ", &kept[..]].concat());
    assert_eq!(new.files.len(), 1);
}

#[test]
fn what_is_not_kept_is_saved() {
    let area = |id: &str, text: &str| format!("Start of user code {id}\n{text}\nEnd of user code\n");
    for old in [
        area("gone", "precious"),
        area("a", "precious") + &area("a", "second"),
        area("a", "End of user code\nprecious"),
        "precious\nEnd of user code".into(),
        "Start of user code gone\nprecious".into(),
    ] {
        let new = over(old.as_bytes(), AREA, "");
        assert!(holds(&new.files["a.txt.lost"], b"precious"), "{old}");
        assert_eq!(new.warnings.len(), 1, "{old}");
    }
    let wide: Vec<_> = area("a", "precious").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert!(holds(&over(&wide, AREA, "").files["a.txt.lost"], &wide));
    let fails = "[protected (motto.toUpper())]\n[/protected]";
    assert!(holds(&over(area("a", "precious").as_bytes(), fails, "").files["a.txt.lost"], b"precious"));
    let dropped = format!("[template public t(z : Zoo) post(first(0))]\n{AREA}[/template]");
    assert!(holds(&over(area("a", "precious").as_bytes(), "[t()/]", &dropped).files["a.txt.lost"], b"precious"));
}

#[test]
fn earlier_lost_text_stays() {
    let old = "Start of user code gone\nnew loss\nEnd of user code";
    let new = run("main.mtl", &[("main.mtl", &module("", "")), ("out/a.txt", &old), ("out/a.txt.lost", b"\xffold")]);
    let lost = &new.unwrap().files["a.txt.lost"];
    assert!(lost.starts_with(b"\xffold") && holds(lost, old.as_bytes()));
}

#[test]
fn a_file_for_jmerge_is_refused() {
    let main = module("[file ('A.java', false)]/** @generated */ class A {}[/file]", "");
    let over = |old: &str| text_of("main.mtl", &[("main.mtl", &main), ("out/A.java", &old)]);
    let refusal = |tag| format!("error: `A.java` holds `{tag}`, and motet cannot merge it as JMerge would");
    assert_eq!(over("/** @generated NOT */ class A {}"), refusal("@generated NOT"));
    assert_eq!(over("/** @generated */ class A { int mine; }"), refusal("@generated"));
    assert_eq!(over("/** @generated */ class A {}"), "");
}

#[test]
fn files_are_appended_to_encoded_and_confined() {
    let body = "[for (pens)][file (' /log', true, 'ISO-8859-1')]é€[/file][/for]";
    let new = run("main.mtl", &[("main.mtl", &module(body, "")), ("out/log", &"old\r\n")]).unwrap();
    assert_eq!(new.files["log"], b"old\r\n\r\n\xe9?\r\n\xe9?");
    let escapes = module("[file ('../b', false)][/file]", "");
    let refusal = "error: the program writes `../b`, which is outside its output folder";
    assert_eq!(text_of("main.mtl", &[("main.mtl", &escapes)]), refusal);
}

#[test]
fn a_module_is_read_in_its_charset() {
    let main = module("é", "");
    let latin: Vec<_> = main.chars().map(|c| c as u8).collect();
    let declared = [b"[comment encoding = Cp1252 /]", &latin[..]].concat();
    for bytes in [latin, declared, format!("\u{feff}{main}").into()] {
        assert_eq!(text_of("main.mtl", &[("main.mtl", &bytes)]), "é");
    }
}
