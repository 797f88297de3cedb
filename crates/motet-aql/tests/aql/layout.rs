use crate::{Zoo, check, module, written};

const LINES: &str = "[template public lines(z : zoo::Zoo)]\n  a\n  b\n[/template]";

#[test]
fn a_block_repeats_all_that_is_before_it_on_its_line() {
    check("// [for (k | z.staff)]\n     [k.name/]\n     -\n   [/for]", "", "// Ann\n// -\n// Bob\n// -\n");
    check("[z.name/]: [if (true)]\n             a\n             b\n[/if]", "", "cityZoo: a\ncityZoo: b\n");
}

#[test]
fn a_value_gets_the_prefix_after_each_line_break_but_a_final_one() {
    check("  [z.lines()/]\nend", LINES, "  a\n  b\nend\n");
    check("<[z.lines()/]>", LINES, "<a\n<b\n>\n");
    check(r"- ['a\r\nb\rc'/]", "", "- a\n- b\n- c\n");
    check("- [if (true)][z.lines()/][/if]", LINES, "- a\nb\n");
}

#[test]
fn a_long_line_is_a_prefix_like_any_other() {
    let prefix = "cityZoo ".repeat(40);
    check(&("[z.name/] ".repeat(40) + "[z.lines()/]"), LINES, &format!("{prefix}a\n{prefix}b\n"));
}

#[test]
fn separators_are_no_part_of_the_prefix() {
    check("[for (k | z.staff) separator(', ')][k.name/][/for] [z.lines()/]", LINES, "Ann, Bob a\nAnnBob b\n");
    check(r"[for (k | z.staff) separator(kIndex + '\n')][k.name/][/for]", "", "Ann2\nBob\n");
}

#[test]
fn a_line_that_would_be_empty_is_dropped() {
    check("a\n[z.motto/]\n[if (false)]x[/if]\n  [z.motto/]\nb", "", "a\n  \nb\n");
    // It takes an empty line after it along.
    check("a\n[z.motto/]\n\nb\n[z.name/]\n\nc", "", "a\nb\ncityZoo\n\nc\n");
}

#[test]
fn a_block_that_writes_nothing_takes_its_prefix_back() {
    for body in ["x", "[p/]"] {
        check(&format!("a\n  [for (p | z.motto)]\n    {body}\n  [/for]\nb"), "", "a\nb\n");
    }
    check("a\n  [if (false)]\n    x\n  [/if]b", "", "a\n  b\n");
}

#[test]
fn comments_write_nothing() {
    check("a[comment x/]\n[comment]\ny\n[/comment]\nb [comment x/]c", "", "a\nb c\n");
}

#[test]
fn the_way_a_module_is_saved_changes_nothing() {
    let text = module("a\n\n  [for (k | z.staff)]\n    [k.name/]\n    \n  [/for]\n[z.lines()/]", LINES);
    for text in [text.replace('\n', "\r\n"), format!("\u{feff}{text}"), format!("{text}\n"), text] {
        assert_eq!(written(&[("m.mtl", &text)]), "a\n\n  Ann\n  \n  Bob\n  \na\nb\n");
    }
}

#[test]
fn text_left_of_the_margin_is_an_error() {
    check("[if (true)]\n x\n[/if]", "", "m.mtl:6:6 text stands left of column 7, where this block's lines start");
}

#[test]
fn a_protected_area_comes_back_as_it_was() {
    let area = "[template public area(z : zoo::Zoo) post(self.replaceAll(' +', ' '))]
  [protected (z.name) startTagPrefix('# ') endTagPrefix('# ')]
    new
  [/protected]
[/template]";
    let mut zoo = Zoo::new(&[("m.mtl", &module("  [z.area()/]", area))]);
    assert_eq!(zoo.generate(&[]).unwrap()["out"], "  # Start of user code cityZoo\n  new\n  # End of user code\n");
    let edited = "  # Start of user code cityZoo\r\n\tby   hand $1\r\n\n # End of user code\n";
    assert_eq!(zoo.generate(&[("out", edited)]).unwrap()["out"], edited);
    let files = zoo.generate(&[("out", &edited.replace("cityZoo", "gone"))]).unwrap();
    assert!(files["out-lost.txt"].contains("gone\r\n\tby   hand $1\r\n\n # End"), "{files:?}");
}

#[test]
fn a_protected_area_needs_an_id_of_its_own() {
    check("[protected (z.motto)]\n[/protected]", "", "m.mtl:5:17 the id of a protected area is empty");
    let twice = "[for (t | z.tags)]\n  [protected (t)]\n  [/protected]\n[/for]";
    check(twice, "", "m.mtl:6:19 the file has two protected areas `big`");
}

#[test]
fn a_long_block_of_values_is_laid_out() {
    check(&"[z.name/]\n".repeat(5_000), "", &"cityZoo\n".repeat(5_000));
    check(&"[z.name/]".repeat(500), "", &("cityZoo".repeat(500) + "\n"));
}
