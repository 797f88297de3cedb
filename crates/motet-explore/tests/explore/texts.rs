use crate::check;

#[test]
fn an_egx_rule_writes_its_template_with_terms_in_it() {
    let rule = "rule File transform s : Shop { template : 'shop.egl' target : s.name + '.txt' }";
    let template = "Shop [%=s.name%][% if (s.best.isDefined()) { %] sells [%=s.best.name%][% } %].";
    check(
        &[("t.egx", rule), ("shop.egl", template)],
        "File: s.best <> null => [file «s.name».txt] Shop «s.name» sells «s.best.name».[/file]
         File: s.best = null => [file «s.name».txt] Shop «s.name».[/file]",
    );
}

#[test]
fn each_acceleo_template_has_its_own_paths() {
    let module = "[module t('shop')/]
[template public main(s : Shop)]
[comment @main/]
[file (s.name, false)]
[for (i : Item | s.items)]<[i.tag()/]>[/for]
[/file]
[/template]
[template private tag(i : Item)][i.name/][if (i.price > 9)]![/if][/template]";
    check(
        &[("t.mtl", module)],
        "main: s.items->size() = 1 and i = s.items->first() => [file «s.name»] <«tag(i)»> [/file]
         main: s.items->isEmpty() => [file «s.name»] [/file]
         tag: i.price > 9 => «i.name»!
         tag: i.price <= 9 => «i.name»",
    );
}

#[test]
fn a_path_goes_on_where_acceleo_reads_from_null() {
    let module = "[module t('shop')/]
[template public main(s : Shop)]
[comment @main/]
[file ('a', false)]
[s.best.name/][if (s.name = 'x')]![/if]
[/file]
[/template]";
    check(
        &[("t.mtl", module)],
        "main: s.name = 'x' => [file a] «s.best.name»! [/file]
         main: s.name <> 'x' => [file a] «s.best.name» [/file]",
    );
}
