//! Rewriting by the productions gives what the engine gives.

use motet_chain::{Change, Grammar};
use motet_engine::{Capture, Machine};
use motet_project::Searchable;
use motet_search::{Placement, Sampler, Subject as _, Trial};

use crate::{project, subject};

/// Compares the two on random inputs, on most of which the program must succeed.
fn agrees(program: &str) {
    let project = project(&[("P.atl", program)]);
    let subject = subject(&project, "P");
    let searchable = Searchable::new(&project, &subject, &mut Vec::new()).unwrap();
    let (space, step) = (&searchable.space, searchable.steps()[0]);
    let (unit, output) = (step.unit.unwrap(), subject.outputs().next().unwrap());
    let (grammar, sampler, mut compared) = (Grammar::new(unit, &step.setting.schema), Sampler::new(space, &[unit]), 0);
    for input in (0..40).filter_map(|seed| sampler.sample(2 + seed as usize % 10, Placement::Rooted, seed)) {
        let trial = Trial::new(&searchable, &input, space.limits);
        if trial.run.outcome.is_ok() {
            let (mut store, mut all) = (input.clone(), space.models.clone());
            let (models, mut host) = (step.models(&mut all), Capture::default());
            grammar.rewrite(&mut Machine::new(&mut store, &models, &mut host, space.limits)).unwrap().unwrap();
            let expected = motet_notation::print(&trial.store, trial.models[output.0].resource);
            assert_eq!(motet_notation::print(&store, all[output.0].resource), expected);
            compared += usize::from(!expected.is_empty());
        }
    }
    assert!(compared >= 15, "only {compared} outputs were compared");
}

#[test]
fn paths_lists_and_unresolved_sources() {
    agrees(
        "helper def : cheap : Integer = 3;
         rule Shop { from s : Shop!Shop to n : Tree!Node (label <- s.name, children <- s.items, children <- s.orders) }
         rule Item { from i : Shop!Item (i.price < thisModule.cheap) to n : Tree!Leaf (next <- i.spare, grade <- i.grade) }
         rule Order { from o : Shop!Order using { twice : Integer = 2 * o.count; }
           to n : Tree!Node (weight <- twice, next <- o.item.spare, links <- Sequence{m, o.extras, o.item}),
              m : Tree!Leaf (parent <- n, links <:= o.extras->select(e | e.price > 0)) }",
    );
}

#[test]
fn named_targets_and_several_sources() {
    agrees(
        "rule Item { from i : Shop!Item to n : Tree!Node, tag : Tree!Leaf (label <- i.name) }
         rule Pair { from a : Shop!Tool, b : Shop!Food (a.price <= b.price)
           to n : Tree!Node (next <- thisModule.resolveTemp(a, 'tag'), links <- b) }
         rule Food { from o : Shop!Order to n : Tree!Node (
           links <- o.extras->collect(e | thisModule.resolveTemp(e, 'tag')),
           links <- o.extras->collect(e | Tuple{a = o.item, b = e})->select(t |
             t.a.oclIsKindOf(Shop!Tool) and t.b.oclIsKindOf(Shop!Food) and t.a.price <= t.b.price)) }",
    );
}

#[test]
fn inheritance_keeps_the_order_of_objects_and_of_rules() {
    agrees(
        "rule Item { from i : Shop!Item to n : Tree!Node (label <- i.name) }
         abstract rule Tool extends Item { from i : Shop!Tool (i.price > 0) to n : Tree!Node (weight <- 1) }
         rule Knife extends Tool { from i : Shop!Tool (i.sharp) to n : Tree!Leaf }
         rule Fine extends Item { from i : Shop!Item (i.grade = #fine) to n : Tree!Leaf (weight <- 2) }",
    );
}

#[test]
fn distinct_foreach() {
    agrees(
        "rule Shop { from s : Shop!Shop
           to n : Tree!Node (children <- each),
              each : distinct Tree!Leaf foreach (i in s.items) (label <- i.name, next <- n, weight <- s.items->collect(e | e.price)) }",
    );
}

#[test]
fn refining_mode() {
    agrees(
        "-- @atlcompiler atl2010
         module P; create OUT : Shop refining IN : Shop;
         rule Tool { from t : Shop!Tool (t.sharp) to f : Shop!Food (days <- t.price, spare <- t.spare) }
         rule Order { from o : Shop!Order (o.count < 0) to drop }",
    );
}

#[test]
fn a_reference_is_resolved_through_a_trace() {
    let project = project(&[(
        "P.atl",
        "rule Item { from i : Shop!Item (i.price > -- a comment\n 0) to n : Tree!Node (next <- i.spare) }",
    )]);
    let subject = subject(&project, "P");
    let motet_project::Action::Unit(unit) = &subject.steps[0].action else { panic!() };
    let groups = Grammar::new(unit, &subject.setting.schema).diagrams(&project.world);
    let [instantiation, resolving] = [0, 1].map(|group| &groups[group][0]);
    assert_eq!(instantiation.conditions, [("where", "i.price > 0".into())]);
    let vertices: Vec<_> = instantiation.vertices.iter().map(|it| (it.class.as_str(), it.change)).collect();
    assert_eq!(
        vertices,
        [
            ("Item", Change::Kept),
            ("Item_Trace", Change::Forbidden),
            ("Node", Change::Created),
            ("Item_Trace", Change::Created)
        ]
    );
    let edges: Vec<_> = resolving.edges.iter().map(|it| (it.label.as_str(), it.change == Change::Created)).collect();
    assert_eq!(edges, [("n", false), ("i", false), ("spare", false), ("from", false), ("to", false), ("next", true)]);
}

#[test]
fn imperative_rules_are_listed_and_not_run() {
    let project = project(&[(
        "P.atl",
        "rule Item { from i : Shop!Item to n : Tree!Node do { n.weight <- 1; } }
         lazy rule Tag { from i : Shop!Item to n : Tree!Leaf }",
    )]);
    let subject = subject(&project, "P");
    let motet_project::Action::Unit(unit) = &subject.steps[0].action else { panic!() };
    let grammar = Grammar::new(unit, &subject.setting.schema);
    let reasons: Vec<_> = grammar.imperative.iter().map(|rule| format!("{} {}", rule.name, rule.reason)).collect();
    assert_eq!(reasons, ["Item has a `do` block", "Tag is lazy"]);
    let ((mut store, models), mut host) = (subject.prepare(&project, &mut Vec::new()).unwrap(), Capture::default());
    let refusal = grammar.rewrite(&mut Machine::new(&mut store, &models, &mut host, project.world.limits)).unwrap_err();
    assert!(refusal.message.contains("`Item` has a `do` block"), "{}", refusal.message);
}
