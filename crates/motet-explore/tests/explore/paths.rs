use motet_explore::MOST_PATHS;

use crate::{check, rules, with};

fn etl(body: &str) -> String {
    format!("@greedy\nrule R transform i : S!Item to l : L!Line {{ {body} }}")
}

#[test]
fn containment_prunes_paths() {
    let code =
        etl("if (i.showcase.isDefined()) l.text = i.showcase.name; if (i.shelf.isDefined()) l.amount = i.price + 1;");
    check(
        &[("t.etl", &code)],
        "R: i.showcase <> null and i.shelf = null => Line { text = (i.showcase.name) }
         R: i.showcase = null and i.shelf <> null => Line { amount = (i.price + 1) }",
    );
    assert_eq!(rules(&[("t.etl", &code)])[0].infeasible, 2);
}

#[test]
fn a_turn_that_a_change_to_the_input_opens_is_not_infeasible() {
    let changes = [
        ("i.name = null;", "i.name == null and i.like <> null"),
        ("i.like = new S!Book;", "i.like <> null and i.like.name == null"),
        ("new S!Book;", "S!Item.all.exists(b | b.showcase == null and b.shelf == null)"),
    ];
    for (change, test) in changes {
        let rule = etl(&format!("if ({test}) l.amount = 1;"));
        let code = format!("pre {{ for (i in S!Item.all.clone()) if (i.price == 4711) {change} }}\n{rule}");
        for chosen in [None, Some("R")] {
            let rules = with(&[("t.etl", &code)], |explorer, _| explorer.paths(chosen).unwrap());
            let rule = rules.last().unwrap();
            assert_eq!((rule.infeasible, rule.paths.len() + rule.unknown.len()), (0, 2), "{change}");
        }
    }
}

#[test]
fn a_dead_branch_stays_infeasible_where_another_attribute_changes() {
    let rules = rules(&[("t.etl", &etl("if (i.price > 2 and i.price < 1) l.amount = 1; i.name = 'seen';"))]);
    assert_eq!((rules[0].paths.len(), rules[0].infeasible, rules[0].unknown.len()), (1, 1, 0));
}

#[test]
fn a_name_that_ocl_reserves_is_quoted_as_ocl_does() {
    let code = "rule R transform `let` : S!Book to l : L!Line { l.amount = `let`.pages; }";
    check(&[("t.etl", code)], "R: true => Line { amount = (_'let'.pages) }");
}

#[test]
fn a_needle_gets_its_test_model() {
    let rules = rules(&[("t.etl", &etl("guard : i.price * 3 = 14133 l.text = i.name;"))]);
    let [path] = &rules[0].paths[..] else { panic!() };
    let price = |item| path.witness.class(item).feature_named("price").map(|price| path.witness.get(item, price));
    assert!(path.witness.objects().filter_map(price).any(|price| price.as_int() == Some(4711)));
}

#[test]
fn a_helper_forks_each_of_its_callers_though_it_is_cached() {
    let code = "helper context S!Item def : label : String = if self.price > 9 then 'dear' else self.name endif;
        rule Label { from i : S!Item (i.label <> 'x') to l : L!Line (text <- i.label) }";
    check(
        &[("t.atl", code)],
        r#"Label: i.price > 9 => Line { text = "dear" }
           Label: i.price <= 9 and i.name <> 'x' => Line { text = (i.name) }"#,
    );
}

#[test]
fn a_helper_inside_an_iterator_is_written_out() {
    let code = "helper context S!Item def : dear() : Boolean = self.price > 9;
        rule R { from s : S!Shop to l : L!Line (amount <- s.items->select(i | i.dear())->size()) }";
    check(&[("t.atl", code)], "R: true => Line { amount = (s.items->select(i | i.price > 9)->size()) }");
}

#[test]
fn dispatch_is_a_decision() {
    let code = etl("l.amount = i.size();")
        + "operation S!Item size() { return 1; } operation S!Book size() { return self.pages; }";
    check(
        &[("t.etl", &code)],
        "R: i.oclIsTypeOf(Item) => Line { amount = 1 }
         R: i.oclIsKindOf(Book) => Line { amount = (i.oclAsType(Book).pages) }",
    );
}

#[test]
fn a_loop_has_a_second_round_only_where_a_branch_needs_it() {
    let code = "rule R transform s : S!Shop to l : L!Line { l.text = ''; for (i in s.items) { if (loopCount > 1) l.amount = i.price; } }";
    check(
        &[("t.etl", code)],
        r#"R: s.items->size() = 2 and i = s.items->at(2) => Line { text = "", amount = (i.price) }
           R: s.items->size() = 1 => Line { text = "" }
           R: s.items->isEmpty() => Line { text = "" }"#,
    );
}

#[test]
fn a_lazy_rule_has_paths_of_its_own_with_a_caller() {
    let code =
        "rule R { from s : S!Shop (s.name = 'open') to l : L!Line (parts <- s.items->collect(i | thisModule.Part(i))) }
        lazy rule Part { from i : S!Item to l : L!Line (amount <- if i.price = 77 then 0 else i.price endif) }";
    check(
        &[("t.atl", code)],
        "R: s.name = 'open' => l: Line {} // l.parts += s.items->collect(i | Part(i))
         Part: i.price = 77 => Line { amount = 0 }
         Part: i.price <> 77 => Line { amount = (i.price) }",
    );
}

#[test]
fn a_called_rule_may_take_a_target() {
    let code = "rule R { from i : S!Item to l : L!Line do { thisModule.Fill(l, i); } }
        rule Fill(l : L!Line, i : S!Item) { do { if (i.price = 4711) { l.amount <- 1; } } }";
    let rules = rules(&[("t.atl", code)]);
    assert_eq!((rules[1].paths.len(), rules[1].infeasible), (2, 0));
}

#[test]
fn a_package_of_ecore_needs_no_factory() {
    let config = "[metamodels]\nS = 'ecore'\nL = 'l.emf'\n[programs]\nP = 't.atl'";
    let code = "rule R { from p : S!EPackage to l : L!Line (text <- p.nsURI) }";
    check(&[("t.atl", code), ("motet.toml", config)], "R: true => Line { text = (p.nsURI) }");
}

#[test]
fn a_rule_does_not_fire_where_one_that_extends_it_does() {
    let code = "rule Any { from i : S!Item to l : L!Line (text <- i.name) }
        rule Thick extends Any { from i : S!Book (i.pages > 500) to l : L!Line (amount <- i.pages) }";
    check(
        &[("t.atl", code)],
        "Any: not i.oclIsKindOf(Book) or i.oclAsType(Book).pages <= 500 => Line { text = (i.name) }
         Thick: i.pages > 500 => Line { amount = (i.pages), text = (i.name) }",
    );
}

#[test]
fn a_test_model_avoids_the_errors_that_it_can() {
    let code = etl("l.text = i.like.name; l.see = i.like.equivalent();");
    check(&[("t.etl", &code)], "R: i.like <> null => l: Line { text = (i.like.name) } // l.see = i.like.equivalent()");
    assert!(rules(&[("t.etl", &code)])[0].paths[0].remark.is_none());
}

#[test]
fn a_footprint_that_does_not_conform_is_a_fault() {
    let code = "@greedy\nrule R transform i : S!Item to t : L!Total { if (i.price = 1) t.text = i.name; if (i.price = 2) t.txet = 'a'; }";
    let rules = rules(&[("t.etl", code)]);
    let faults: Vec<_> = rules[0].paths.iter().map(|path| path.faults.first().map_or("", |it| &it.message)).collect();
    assert!(
        matches!(faults[..], ["", unknown, unset] if unknown.contains("txet") && unset.contains("does not conform")),
        "{faults:?}"
    );
}

#[test]
fn a_block_is_listed_only_if_it_decides_something() {
    let rules = rules(&[("t.etl", "pre { 'a'.println(); } post { if (S!Shop.all.isEmpty()) 'b'.println(); }")]);
    assert_eq!(rules.iter().map(|rule| rule.paths.len()).collect::<Vec<_>>(), [2]);
}

#[test]
fn too_many_paths_are_cut_to_a_cover() {
    let body: String = (0..7)
        .map(|bit| format!("if (i.price / {} - i.price / {} * 2 = 1) l.amount = {bit};", 1 << bit, 2 << bit))
        .collect();
    let rules = rules(&[("t.etl", &etl(&body))]);
    assert!(rules[0].is_cover && rules[0].paths.len() < MOST_PATHS);
    let steps = rules[0].paths.iter().flat_map(|path| &path.trail.steps);
    assert_eq!(steps.map(|step| (step.span, step.event.verb())).collect::<std::collections::HashSet<_>>().len(), 14);
}
