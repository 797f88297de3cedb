use super::{check, module, run, text_of};

const LINES: &str = "[template public lines(n : Named)]\n1\n2\n[/template]";

#[test]
fn lines_of_block_tags_vanish() {
    check("  [for (p : Pen | z.pens)]\n  [p.name/]\n  [/for]\n  [comment no/]\nend\n", "", "  plain\n  sky\nend\n");
    check("[if (false)]x[/if]\n[z.motto/]\nend\n", "", "\n\nend\n");
    check("[for (z.pens)][name/] [/for]\nend\n", "", "plain sky end\n");
    check("[if (false)]\nno\n[elseif (true)]\r\nyes\r\n[else]\nno\n[/if]\n", "", "yes\r\n");
    check("<[z.t()/]>", "[template public t(z : Zoo)]\n  x\n[/template]", "<  x>");
}

#[test]
fn a_called_template_is_indented_as_its_line_is() {
    check("\t// [z.lines()/]", LINES, "\t// 1\n\t2");
    check("  [z.notes/]", LINES, "  a\n b");
    check("    [z.notes/][z.lines()/]", LINES, "    a\n b1\n 2");
    check("  [for (z.pens) separator('\\n ')][lines()/][/for]", LINES, "  1\n  2\n 1\n 2");
    check("[if (z.pens->size() = 2)]['  '/][else]x[/if][z.lines()/]", LINES, "  1\n  2");
    let queries = "[query public a(z : Zoo) : String = b(z)/][query public b(z : Zoo) : String = z.lines()/]";
    // A query's second call gives what its first gave.
    check("  [z.a()/]\n[z.a()/]", &format!("{queries}{LINES}"), "  1\n  2\n1\n  2");
    check(" [t()/]", "[template public t(z : Zoo) post(replaceAll(',', '\\n'))]a,b[/template]", " a\n b");
}

#[test]
fn a_loop_counts_what_it_skips() {
    check("[for (a : Animal | pens.animals) before('(') separator(',') after(')') ? (age < 5)][i/][/for]", "", "(2)");
    check("[for (b : Bird | pens.animals)][i/][name/][/for]", "", "2emu");
    check("[for (pens)][i/][for (animals)][i/][current(Pen).name/][/for][i/][/for]", "", "11plain121sky2");
    check("[for (n : Integer | Sequence{1, 0, 2}) after('!') ? (1 / n > 0)][n/][/for]", "", "1");
    check("[for (s : String | Set{'b', 'a'})][s/][/for]", "", "ab");
}

#[test]
fn let_tests_a_type() {
    let body = "[for (pens.animals)][let b : Bird = self]B[elselet m : Mammal = self]M[/let][/for]";
    check(body, "", "MB");
    check("[let s : String = motto]some[else]none[/let]", "", "none");
}

#[test]
fn templates_are_dispatched_and_queries_are_not() {
    let others = "[template public t(a : Animal)]animal[/template][template public t(a : Bird)]bird[/template]\
        [template public g(a : Animal) ? (age > 5)]old[/template]\
        [query public q(a : Animal) : String = 'animal'/][query public q(a : Bird) : String = 'bird'/]";
    check("[for (pens.animals)][t()/] [q()/] [g(self)/];[/for]", others, "animal animal old;bird animal ;");
    check("<[pens->first().boss.t()/]> [pens->first().boss.q()/]", others, "<> animal");
}

#[test]
fn acceleo_is_lax_about_types_and_stray_words() {
    let others = "[query public all(s : Set(Pen)) : Sequence(T) = s.name/][query public n(c : Collection) : Integer = c->size()/]\
        [template public t(e : EObject) stray]e[/template]";
    check(
        "[all(pens)/] [n(pens)/] [eAllContents().t()/][file ('b', false), 'UTF-8')][/file]",
        others,
        "plainsky 2 eeee",
    );
}

#[test]
fn overriding_is_seen_only_from_the_extending_module() {
    let base = "[module base('urn:zoo')/][template public page(z : Zoo)]<[head()/]>[/template]\
        [template protected head(z : Zoo)]base[/template]";
    let main = module("[page()/][head()/]", "[template protected own(z : Zoo) overrides head]own [super/][/template]");
    let main = main.replacen(")/]", ") extends lib::base/]", 1);
    assert_eq!(
        text_of("src/gen/main.mtl", &[("src/gen/main.mtl", &main), ("src/lib/base.mtl", &base)]),
        "<base>own base"
    );
}

#[test]
fn values_are_those_of_classic_ocl() {
    check(
        "[pens.area->sum()/] [4 / 2/] [2147483647 + 1/] [motto + 'x' + 1/]",
        "",
        "0.30000000000000004 2.0 2147483648 x1",
    );
    check(
        "[pens.name->sep(', ')/] [name.toUpperFirst()/] [eAllContents(Bird).eClass().name/]",
        "",
        "plain, sky City Bird",
    );
    check("['['/]['it\\'s /]'/]]", "", "[it's /]]");
}

#[test]
fn a_failure_is_swallowed_and_told_once() {
    let others = "[query public q(p : Pen) : String = p.boss.name/][template public t(s : String)]t[/template]";
    check("[pens->first().boss.name/] ['get' + pens->first().boss.name/]", "", "invalid getinvalid");
    check("<[pens->first().q()/][pens->first().boss.name.t()/]>", others, "<>");
    check("<[if (motto.size() > 0)]a[else]b[/if]>", "", "<>");
    let main = module("[for (Sequence{1, 2})][1 / 0/][/for]", "");
    let warnings = run("main.mtl", &[("main.mtl", &main)]).unwrap().warnings;
    assert_eq!(warnings, ["division by zero; Acceleo prints `invalid` here and goes on"]);
}

#[test]
fn what_acceleo_would_not_compile_is_refused() {
    let bird = "[template public t(b : Bird)][/template]";
    for (body, error) in [
        ("int a[3];", "this tag starts no block, and does not end in `/]` as an expression does"),
        ("[if (true)]", "this block has no `[/if]`"),
        ("[else]", "this branch belongs to no block that is open here"),
        ("[if (name)][/if]", "expected a value of type `Boolean`, found one of type `String`"),
        ("[for (p | pens)][/for]", "expected `:`, found `|`"),
        ("[for (pens)][motto/][/for]", "there is no variable, feature or type `motto` here"),
        ("[pens.animals.t()/]", "`t` takes (Bird), but is given (Animal)"),
        ("[protected ('a')] -->\n[/protected]", "nothing may follow `[protected]` on its line"),
        ("[super/]", "this template overrides none, so it has no `super`"),
        ("[ /]", "`[/]` ends no block"),
        ("[name + /]", "expected an expression, found the end of the text"),
    ] {
        check(body, bird, &format!("error: {error}"));
    }
}

#[test]
fn no_beginning_of_a_module_panics() {
    let whole =
        module("é[for (p : Pen | pens) ? (true) {s : String = 'é';}][** é */][p.name/][/for][comment]é[/comment]", "");
    for (end, _) in whole.char_indices().filter(|(end, _)| *end < whole.trim_end().len()) {
        assert!(run("main.mtl", &[("main.mtl", &&whole[..end])]).is_err(), "{}", &whole[..end]);
    }
}
