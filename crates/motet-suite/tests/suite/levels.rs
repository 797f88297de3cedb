//! The levels of generated text, and designs.

use super::check;

#[test]
fn a_design_of_an_unknown_subject_is_refused() {
    let source = r#"design "a" of Lorry {} yields """#;
    check(source, "refused a\n<Lorry> there is no program or chain `Lorry`");
    check(&format!("skip {source}"), "");
}
