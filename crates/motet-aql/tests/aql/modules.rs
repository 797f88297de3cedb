use crate::{HEADER, Zoo, check, module, written};

fn template(head: &str, body: &str) -> String {
    format!("[template {head}]{body}[/template]\n")
}

/// A module with more in its header, such as `extends base`, and after it.
fn with_header(module: &str, inside: &str, after: &str) -> String {
    module.replacen("/]\n", &format!(" {inside}/]{after}\n"), 1)
}

#[test]
fn the_most_specific_service_runs_and_then_the_first_declared() {
    let of = |class: &str| template(&format!("public t(a : zoo::{class})"), class);
    let call = "[z.pens.animals.t()->sep(' ')/]";
    check(call, &["Animal", "Mammal", "Flyer"].map(of).concat(), "Mammal Mammal Flyer Mammal\n");
    check(call, &["Flyer", "Animal", "Mammal"].map(of).concat(), "Mammal Mammal Flyer Flyer\n");
    check(call, &["Mammal", "Bat"].map(of).concat(), "Mammal Mammal Bat\n");
}

#[test]
fn null_goes_to_the_service_of_its_type() {
    let services = template("public t(p : zoo::Pen)", "pen") + &template("public t(k : zoo::Keeper)", "keeper");
    check("[z.pens->last().keeper.t()/] [z.motto.t()/].", &services, "keeper .\n");
}

#[test]
fn a_module_comes_before_the_library() {
    let services = "[query public add(z : zoo::Zoo, n : Integer) : Integer = n/]
        [query public toUpper(s : String) : String = s + '!'/]";
    check("[z + 2/] [1 + 2/] [z.name.toUpper()/]", services, "2 3 cityZoo!\n");
}

#[test]
fn overrides_follow_the_module_that_was_entered() {
    let base = [
        HEADER.into(),
        template("public page(z : zoo::Zoo)", "[z.title()/][z.secret()/]"),
        template("protected title(z : zoo::Zoo)", "base"),
        template("private secret(z : zoo::Zoo)", "."),
    ];
    let overriding = |name: &str| {
        template("protected title(z : zoo::Zoo)", &format!("{name}+[z.super:title()/]"))
            + &template("public secret(z : zoo::Zoo)", "!")
    };
    let other = with_header(HEADER, "extends lib::base", "") + &overriding("other");
    let run = |inside, after| {
        let main = with_header(&module("[z.page()/]", &overriding("main")), inside, after);
        written(&[("m.mtl", &main), ("lib/base.mtl", &base.concat()), ("other.mtl", &other)])
    };
    assert_eq!(run("extends lib::base", ""), "main+base.\n");
    assert_eq!(run("", "[import lib::base/]"), "base.\n");
    assert_eq!(run("", "[import other/]"), "other+base.\n");
}

#[test]
fn a_module_that_extends_itself_is_refused() {
    let module = with_header(HEADER, "extends a::m", "");
    let error = motet_aql::parse(&motet_base::World::in_memory([("a/m.mtl", module.as_str())]), "a/m.mtl".as_ref());
    assert_eq!(error.err().unwrap().message, "`a::m` extends this module in its turn");
}

#[test]
fn an_import_that_is_no_module_is_a_java_class() {
    let run = |body| written(&[("m.mtl", &with_header(&module(body, ""), "", "[import com::acme::Names/]"))]);
    assert_eq!(run("[z.name.size()/]"), "7\n");
    assert_eq!(run("[z.slug()/]"), "m.mtl:5:6 `slug` may be a Java service of `com.acme.Names`");
    assert_eq!(written(&[("m.mtl", &with_header(&module("<[z.slug()/]>", ""), "", "[import gone/]"))]), "<>\n");
}

#[test]
fn a_java_class_comes_before_the_library_where_its_source_has_the_name() {
    let class = "public class Names { public static final int SIZE = size(); public String toUpper(String s) {} }";
    let run = |body| {
        written(&[("m.mtl", &with_header(&module(body, ""), "", "[import a::Names/]")), ("src/a/Names.java", class)])
    };
    assert_eq!(run("[z.name.size()/]"), "7\n");
    assert_eq!(run("[z.name.toUpper()/]"), "m.mtl:5:6 `toUpper` may be a Java service of `a.Names`");
}

#[test]
fn each_main_template_runs_on_every_instance() {
    let writing = |mode| format!("[file ('{mode}', {mode})][k.name/][/file]");
    let main = template("public main(k : zoo::Keeper)", &["overwrite", "append", "create"].map(writing).concat());
    let files = Zoo::new(&[("m.mtl", &format!("{HEADER}[** @main */]{main}"))]).generate(&[]).unwrap();
    assert_eq!(["overwrite", "append", "create"].map(|mode| files[mode].as_str()), ["Bob", "AnnBob", "Ann"]);
}

#[test]
fn a_query_and_a_binding_turn_nothing_into_null() {
    let query = "[query public q(z : zoo::Zoo) : String = z.nope/]";
    check("[z.q() = null/] [let a = z.nope, b = a = null][b/][/let]", query, "true true\n");
}

#[test]
fn errors_have_their_place() {
    check("[if (z.motto)]a[/if]", "", "m.mtl:5:10 expected a Boolean as the condition, found null");
    check("[z.pens.name.at(7)/]", "", "m.mtl:5:6 index 7 is outside 1..6");
    check("[for (p | z.pens)]", "", "m.mtl:5:5 this `[for]` is not closed");
    check("[if(true)][/if]", "", "m.mtl:5:5 Acceleo 4 needs a blank after `[if`");
    check("[z.name]", "", "m.mtl:5:12 expected `/]`, found `]`");
    check("", "[query public q(p : zoo::Pan) : String = ''/]", "m.mtl:7:21 `zoo` has no type `Pan`");
    assert_eq!(written(&[("m.mtl", HEADER)]), "`m.mtl` has no main template");
    let [first, second] = ["extends n", "extends m"].map(|base| with_header(HEADER, base, ""));
    assert_eq!(written(&[("m.mtl", &first), ("n.mtl", &second)]), "n.mtl:1:45 `m` extends this module in its turn");
}

#[test]
fn no_part_of_a_module_makes_the_parser_panic() {
    let text = module("é [for (p | z.pens) separator('é')]\n  [if (p.open)]é[elseif (true)][else][/if]\n[/for]", "");
    for (cut, _) in text.char_indices() {
        let world = motet_base::World::in_memory([]);
        let parsed = motet_aql::parse_module(&world.add("m.mtl", &text[..cut]), world.limits);
        assert!(parsed.is_err() || parsed.is_ok_and(|module| module.services.len() <= 1));
    }
    let deep = format!("{HEADER}{}", template("public t(z : zoo::Zoo)", &"[if (true)]".repeat(2_500)));
    assert!(written(&[("m.mtl", &deep)]).contains("nesting is deeper"));
}
