//! What is constructed, and the property that it is sufficient.

use std::path::Path;
use std::sync::Arc;

use motet_base::World;
use motet_chain::Stage;
use motet_project::{Flags, Project};

use crate::bench::Bench;
use crate::{project, subject};

const SAMPLES: u64 = 40;

/// The stages of an objective, once every input that has a precondition has been seen to reach it.
fn checked(project: &Project, name: &str, objective: &str) -> Vec<Stage> {
    checked_after(project, name, usize::MAX, objective)
}

fn checked_after(project: &Project, name: &str, steps: usize, objective: &str) -> Vec<Stage> {
    let mut subject = subject(project, name);
    subject.steps.truncate(steps);
    let bench = Bench::new(project, &subject, objective);
    let stages = bench.stages(None);
    let hits = bench.check(&stages, None, SAMPLES);
    let first = stages.last().map_or(0, |stage| stage.preconditions.len());
    assert!(hits.iter().rev().take(first).all(|&inputs| inputs > 0), "some were never tried: {hits:?}");
    stages
}

/// The preconditions on the chain's input, each on one line.
fn on_the_input(stages: &[Stage]) -> Vec<String> {
    let texts = stages.last().unwrap().preconditions.iter();
    texts.map(|it| it.text.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
}

fn carried(programs: &[(&str, &str)], objective: &str) -> Vec<String> {
    on_the_input(&checked(&project(programs), "C", objective))
}

fn simulink() -> Project {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/simulink/motet.toml");
    Project::open(Arc::new(World::on_disk()), &file, Flags::default()).unwrap()
}

const ASSIGNMENT: &str =
    "AsgnStmt { leftExp = VarExp { variable = Variable {} }, rightExp = VarExp { variable = Variable {} } }";

#[test]
fn each_assignment_of_a_delay_has_its_own_precondition() {
    let found = on_the_input(&checked(&simulink(), "CMG", ASSIGNMENT));
    assert_eq!(found.len(), 2, "{found:#?}");
    assert!(found.iter().all(|text| ["UnitDelay", "Inport", "Outport"].iter().all(|class| text.contains(class))));
    assert!(!found[0].contains("Signal") && found[1].contains("Signal {"), "{found:#?}");
}

#[test]
fn the_assignments_are_carried_back_to_the_diagram() {
    let stages = checked_after(&simulink(), "Compiler", 3, ASSIGNMENT);
    assert!(stages.iter().all(|stage| !stage.preconditions.is_empty() && stage.stopped.is_none()));
}

#[test]
fn guards_and_bindings_become_conditions() {
    let program = "rule Tool { from t : Shop!Tool (t.sharp and t.price > 2)
                     to n : Tree!Node (weight <- t.price * 2 + 1, grade <- t.grade) }";
    assert_eq!(
        carried(&[("P.atl", program)], "Node { weight = 15, grade = fine }"),
        ["t1: Tool { price = 7, sharp = true } where t1.grade <> Grade::plain"]
    );
}

#[test]
fn what_no_values_meet_is_left_out() {
    let program = "rule Tool { from t : Shop!Tool (t.price > 9) to n : Tree!Node (weight <- t.price) }
                   rule Food { from f : Shop!Food to n : Tree!Node (weight <- f.days) }";
    assert_eq!(carried(&[("P.atl", program)], "n: Node {} where n.weight < 5"), ["f1: Food {} where f1.days < 5"]);
}

#[test]
fn what_the_metamodel_rules_out_is_left_out() {
    let program = "rule Order { from o : Shop!Order to n : Tree!Node (next <- o.item) }
                   rule Item { from i : Shop!Item to n : Tree!Leaf (next <- i.spare) }";
    assert_eq!(carried(&[("P.atl", program)], "Node { next = null }"), ["Item { spare = null }"]);
}

#[test]
fn symmetric_overlaps_give_one_precondition() {
    let program = "rule Item { from i : Shop!Item to n : Tree!Node (next <- i.spare) }";
    assert_eq!(
        carried(&[("P.atl", program)], "a: Node { next = Node { next = a } }"),
        ["i1: Item { spare = i2: Item { spare = i1 } }"]
    );
}

#[test]
fn a_rule_that_can_fail_gets_no_other_objects() {
    let program = "rule Item { from i : Shop!Item to n : Tree!Leaf }
                   rule Order { from o : Shop!Order to n : Tree!Node (weight <- 10 div o.count) }";
    assert_eq!(carried(&[("P.atl", program)], "Leaf {}"), ["Item {} where Order.allInstances()->isEmpty()"]);
}

#[test]
fn arithmetic_is_kept_from_overflowing() {
    let program = "rule Food { from f : Shop!Food to n : Tree!Node (weight <- f.price + f.days) }";
    let found = carried(&[("P.atl", program)], "n: Node {} where n.weight > 0");
    assert!(found[0].ends_with("where f1.price.abs() <= 100000000 and f1.days.abs() <= 100000000"), "{found:?}");
}

const SHOP_TO_TREE: &str = "
    helper context Shop!Item def : rank : Integer = Shop!Item.allInstances()->select(i | i.price > self.price)->size();
    rule Shop { from s : Shop!Shop to n : Tree!Node (label <- 'shop', children <- s.items,
      children <- s.orders->select(o | o.count > 0)->collect(o | thisModule.Order(o))) }
    rule Item { from i : Shop!Item to n : Tree!Leaf (label <- i.name + '!', weight <- i.rank, next <- i.spare) }
    lazy rule Order { from o : Shop!Order to n : Tree!Node (weight <- o.count, next <- o.item) }";

const COUNTING: &str = "
    helper def : seen : Integer = 0;
    rule Node { from s : Tree!Node to t : Tree!Node (label <- s.label, children <- s.children, next <- s.next)
      do { thisModule.seen <- thisModule.seen + 1; t.weight <- s.weight + thisModule.seen; } }";

const HEAVY: &str = "
    @greedy
    rule Node transform s : In!Node to t : Out!Node {
      t.label = s.label;
      t.next ::= s.next;
      t.children ::= s.children;
      if (s.weight < 2) { var leaf = new Out!Leaf; leaf.weight = s.weight + 2; t.children.add(leaf); }
    }";

#[test]
fn every_input_that_has_a_precondition_reaches_the_objective() {
    let one: &[_] = &[("P.atl", SHOP_TO_TREE)];
    let two: &[_] = &[("P.atl", SHOP_TO_TREE), ("Q.atl", COUNTING)];
    let three: &[_] = &[("P.atl", SHOP_TO_TREE), ("Q.atl", COUNTING), ("R.etl", HEAVY)];
    for (programs, objective) in [
        (one, "Leaf { weight = 1, label = \"a!\" }"),
        (one, "Node { children = [a: Leaf {}, Node { next = a, weight = 4 }] }"),
        (one, "n: Leaf { next = null } where n.label.size() > 3"),
        (two, "Node { children = [Node { weight = 2 }] }"),
        (three, "Node { label = \"shop\", children = [Leaf { weight = 3 }] }"),
    ] {
        assert!(!carried(programs, objective).is_empty(), "{objective}");
    }
}

#[test]
fn a_witness_guides_where_the_search_ends() {
    let program = "rule Shop { from s : Shop!Shop to n : Tree!Node (weight <- s.orders->size(), label <- s.name) }";
    let project = project(&[("P.atl", program)]);
    let subject = subject(&project, "C");
    let bench = Bench::new(&project, &subject, "Node { weight = 14 }");
    assert_eq!(bench.stages(None)[0].stopped.as_deref(), Some("none was found within the bounds of the construction"));

    let (space, schema) = (&bench.searchable.space, &subject.setting.schema);
    let class = |name: &str| schema.classes().find(|&class| schema[class].name == name).unwrap();
    let (mut witness, resource) = (space.base.clone(), space.inputs[0].resource);
    let shop = witness.create(class("Shop"), resource);
    witness.add_root(resource, shop);
    let feature = |owner, name| schema[class(owner)].feature_named(name).unwrap();
    let tool = witness.create_child(shop, feature("Shop", "items"), class("Tool"), motet_base::Span::NONE);
    for _ in 0..14 {
        let order = witness.create_child(shop, feature("Shop", "orders"), class("Order"), motet_base::Span::NONE);
        witness.set(order, feature("Order", "item"), tool.into()).unwrap();
    }
    let stages = bench.stages(Some(&witness));
    assert!(stages[0].preconditions[0].is_guided && !stages[0].preconditions[0].text.contains("name"));
    assert!(bench.check(&stages, Some(&witness), SAMPLES)[0] > 1);
}

#[test]
fn an_operation_that_has_no_term_gets_one_value() {
    let program = "rule Item { from i : Shop!Item to n : Tree!Node (label <- i.name.regexReplaceAll('a+', 'b')) }";
    assert_eq!(
        carried(&[("P.atl", program)], "Node { label = \"b\" }"),
        ["Item { name = \"a\" } where Item.allInstances()->size() = 1"]
    );
}

#[test]
fn a_required_link_gets_its_object_where_no_other_is_allowed() {
    let program = "rule Order { from o : Shop!Order to n : Tree!Leaf }
                   rule Item { from i : Shop!Item to n : Tree!Node (weight <- 1 div i.price) }";
    let found = carried(&[("P.atl", program)], "Leaf {}");
    assert!(found[0].contains("Order { item = i1: Item {} }") && found[0].contains("i1.price <> 0"), "{found:?}");
}

#[test]
fn a_required_link_gets_its_object_where_no_other_container_is_allowed() {
    let program = "rule Order { from o : Shop!Order to n : Tree!Leaf }
                   rule Shop { from s : Shop!Shop to n : Tree!Node (weight <- s.items->size()) }";
    let found = carried(&[("P.atl", program)], "Leaf {}");
    assert!(found[0].starts_with("Shop { items = [i1: Item {}], orders = [Order { item = i1 }, ...] }"), "{found:?}");
}

#[test]
fn endless_recursion_ends_the_search() {
    let program =
        "helper def : f(n : Integer) : Integer = if n = 0 then n else thisModule.f(n + n * n) + thisModule.f(n) endif;
                   rule Item { from i : Shop!Item to n : Tree!Node (weight <- thisModule.f(i.price)) }";
    let project = project(&[("P.atl", program)]);
    let subject = subject(&project, "C");
    assert!(Bench::new(&project, &subject, "Node { weight = 3 }").stages(None)[0].stopped.is_some());
}

#[test]
fn an_obstacle_is_named() {
    let program = "rule Item { from i : Shop!Item to n : Tree!Node (label <:= i.name) }";
    let stages = checked(&project(&[("P.atl", program)]), "C", "Node {}");
    assert_eq!(stages[0].stopped.as_deref(), Some("the construction cannot follow `unset`"));
}
