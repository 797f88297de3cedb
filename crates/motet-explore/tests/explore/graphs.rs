use motet_explore::as_ecore;
use motet_model::ecore;

use crate::{rules, with};

const CODE: &str = "@greedy\nrule R transform i : S!Item to l : L!Line {
    if (i.price > 9) {
        if (i.price < 5) {
            l.amount = 0;
        }
    }
    l.text = i.name;
}";

#[test]
fn an_infeasible_edge_is_marked() {
    let flows = with(&[("t.etl", CODE)], |explorer, _| explorer.flows());
    let line = |node: usize| flows[0].nodes[node].text.split([':', ' ']).next().unwrap();
    let edge = |edge: &motet_explore::flow::Edge| {
        format!(
            "{} -{}-> {}{}",
            line(edge.from),
            edge.label,
            line(edge.to),
            if edge.is_feasible.unwrap() { "" } else { " never" }
        )
    };
    assert_eq!(
        flows[0].edges.iter().map(edge).collect::<Vec<_>>(),
        [
            "rule --> 3",
            "3 -true-> 4",
            "4 -true-> 5 never",
            "5 --> 8 never",
            "4 -false-> 8",
            "3 -false-> 8",
            "8 --> end"
        ]
    );
}

#[test]
fn each_path_is_a_package_of_the_saved_metamodel() {
    let rules = rules(&[("t.etl", CODE)]);
    let (store, resource) = as_ecore(&rules, rules[0].paths[0].witness.schema());
    let texts = |feature| store.descendants_of(resource).filter_map(|it| store.text(it, feature)).collect::<Vec<_>>();
    assert_eq!(texts(ecore::NAME), ["Target", "Target1", "Line", "text", "Target2", "Line", "text"]);
    assert_eq!(texts(ecore::DEFAULT_VALUE_LITERAL), ["i.name", "i.name"]);
}
