use crate::check_with;

const FILES: [(&str, &str); 2] = [
    ("motet.toml", "[metamodels]\nShop = \"Shop.emf\"\n[programs]\nLabels = \"labels.mtl\""),
    (
        "labels.mtl",
        "[module labels('shop')/]
         [template public label(i : Item)][name/] at [doubled()/][/template]
         [template public label(f : Fruit) ? (price > 10)]fine [name/][/template]
         [query public doubled(i : Item) : Integer = price * 2/]
         [template public page(s : Shelf)][comment @main/][file ('a.txt', false)][items.label()->sep(', ')/][/file][/template]",
    ),
];

#[test]
fn a_generator_is_tested_whole_or_by_one_template_or_query() {
    let test = |of: &str, clauses: &str| format!("test \"a\" of {of} {{ given two {clauses} }}");
    check_with(&FILES, &test("Labels", "expect file \"a.txt\" \"apple at 10, fine pear\""), "ok a");
    check_with(&FILES, &test("Labels.label", "with self = apple assert result = 'apple at 10'"), "ok a");
    check_with(&FILES, &test("Labels.label", "with i = (shelf.items->last()) assert result = 'fine pear'"), "ok a");
    check_with(&FILES, &test("Labels.doubled", "with i = apple assert result = 10"), "ok a");
    let unknown = "refused a\n<lable> there is no template or query `lable`\ndid you mean `label`?";
    check_with(&FILES, &test("Labels.lable", ""), unknown);
}
