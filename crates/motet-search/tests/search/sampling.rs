use std::fmt::Write;

use motet_model::compare::{Order, Side, same};
use motet_model::{Datum, Store};
use motet_search::{Placement, Sampler, Space};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use crate::{FAMILIES, space, text};

/// An input must be valid and placed as asked, and the same once it has been through a file.
fn assert_sound(space: &Space, mut input: Store, placement: Placement) {
    let (shown, resource) = (text(space, &input), space.inputs[0].resource);
    assert_eq!(space.violations(&mut input).unwrap(), [], "{shown}");
    assert!(placement == Placement::Loose || space.placement_of(&input) == Placement::Rooted, "{shown}");
    let mut read = space.reread(&input).expect(&shown);
    assert_eq!(space.violations(&mut read).unwrap(), [], "{shown}");
    assert!(same(Side { store: &input, resource }, Side { store: &read, resource }, Order::Ignored), "{shown}");
}

/// Samples and builds models, in which just the expected classes must occur.
fn check(classes: &str, constraints: &str, expected: &[&str]) {
    let space = space(classes, constraints);
    let (sampler, mut seen) = (Sampler::new(&space, &[]), std::collections::BTreeSet::new());
    for seed in 0..30 {
        let placement = [Placement::Rooted, Placement::Loose][seed % 2];
        let input = sampler.sample(1 + seed / 3, placement, seed as u64).expect(classes);
        seen.extend(space.objects(&input).map(|object| input.class(object).name.as_str()));
        assert_sound(&space, input, placement);
    }
    assert_eq!(Vec::from_iter(seen), expected);
    let large = sampler.build(200, Placement::Rooted, 0).expect(classes);
    assert!((200..220).contains(&space.objects(&large).count()), "{classes}");
    assert_sound(&space, large, Placement::Rooted);
}

#[test]
fn structure_is_valid_by_construction() {
    check(FAMILIES, "", &["Family", "Member"]);
    check("class A { val B[2..3]#a bs; } class B { ref A[1]#bs a; ref B[2] peers; }", "", &["A", "B"]);
    check("class A { ref B[1]#a b; } class B { ref A[1]#b a; }", "", &["A", "B"]);
    check("class A { ref A[1]#previous next; ref A[1]#next previous; }", "", &["A"]);
    check("class A { ref B[2]#as bs; } class B { ref A[1..3]#bs ~as; }", "", &["A", "B"]);
    check(
        "abstract class E {} class Sum extends E { val E[1] left; val E[1] right; } class One extends E {}",
        "",
        &["One", "Sum"],
    );
    check(
        "class A { val B[*] bs; } class B { id attr String[1] code; attr int[2..4] marks; attr K[1] k; } enum K { x; y; }",
        "",
        &["A", "B"],
    );
    check("class A { val Entry[*] map; } mapentry Entry : String -> int;", "", &["A", "Entry"]);
    check(
        "class A { attr ecore.EDate[1] d; attr char c; attr byte b; attr ecore.EBigDecimal[1] n; unsettable attr int[1] u; }",
        "",
        &["A"],
    );
    check("class A { ref ecore.EDataType[1] type; ref ecore.EObject other; }", "", &["A"]);
}

#[test]
fn what_a_file_cannot_hold_is_left_out() {
    check(
        "class A { transient attr String t; readonly attr String r; transient val B b; } class B {}",
        "",
        &["A", "B"],
    );
    check("class A {} class B { transient attr String[1] t; } class C { ref B[1] b; }", "", &["A"]);
    check("class A {} class Endless { val Endless[1] inner; }", "", &["A"]);
    check(
        "class A { val C[*]#a cs; } class B { val C[*]#b cs; } class C { ref A[1]#cs a; ref B[1]#cs b; }",
        "",
        &["A", "B"],
    );
}

#[test]
fn invariants_are_repaired() {
    let both = &["Family", "Member"];
    check(FAMILIES, "context Member inv Adult: age >= 18 and age < 130", both);
    check(FAMILIES, "context Family inv Distinct: children->isUnique(name)", both);
    check(FAMILIES, "context Member inv NoLoop: friend <> self inv Named: name <> null and name.size() > 1", both);
    check(FAMILIES, "context Family inv Parent: children->notEmpty() implies father <> null", both);
}

#[test]
fn only_classes_without_a_container_of_their_own_are_roots() {
    let space = space(
        "class Model { val Tree[*] trees; } class Tree { val Tree[*] below; } class Node { val Node[*] inner; }",
        "",
    );
    let input = &space.inputs[0];
    let roots = input.classes().iter().filter(|&&class| input.may_be_root(class));
    assert_eq!(roots.map(|&class| space.base.schema()[class].name.as_str()).collect::<Vec<_>>(), ["Model", "Node"]);
}

#[test]
fn random_metamodels_give_valid_models() {
    let bounds = ["", "", "[1]", "[*]", "[*]", "[+]", "[2..3]"];
    for seed in 0..40 {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(seed);
        let mut bodies = vec![String::new(); 4];
        for n in 0..5 {
            let (from, to) = (random.random_range(0..4), random.random_range(0..4));
            let (kind, bound) = (*["val", "ref"].choose(&mut random).unwrap(), bounds.choose(&mut random).unwrap());
            let back = (if kind == "val" { &bounds[..3] } else { &bounds[..] }).choose(&mut random).unwrap();
            if random.random() {
                write!(bodies[from], "{kind} C{to}{bound}#b{n} f{n}; ").unwrap();
                write!(bodies[to], "ref C{from}{back}#f{n} b{n}; ").unwrap();
            } else {
                write!(bodies[from], "{kind} C{to}{bound} f{n}; attr String{bound} a{n}; ").unwrap();
            }
        }
        let class = |(n, body)| format!("class C{n} {} {{ {body} }}\n", if n == 3 { "extends C0" } else { "" });
        let space = space(&bodies.iter().enumerate().map(class).collect::<String>(), "");
        for placement in [Placement::Rooted, Placement::Loose] {
            // Multiplicities may contradict each other, so there need not be a model.
            if let Some(input) = Sampler::new(&space, &[]).sample(4, placement, seed) {
                assert_sound(&space, input, placement);
            }
        }
    }
}

#[test]
fn a_fragment_is_completed_and_keeps_what_it_has() {
    let whole = space(FAMILIES, "context Member inv Named: name <> null inv Old: age > 2 or friend <> null");
    let (mut fragment, resource) = (whole.base.clone(), whole.inputs[0].resource);
    let class = whole.inputs[0].classes()[1];
    let [name, age] = ["name", "age"].map(|name| whole.base.schema()[class].feature_named(name).unwrap());
    let member = fragment.create(class, resource);
    fragment.add_root(resource, member);
    fragment.set(member, name, "Jo".into()).unwrap();
    let space = whole.around(fragment, &[(member, age)]);
    let completed = Sampler::new(&space, &[]).complete(Placement::Rooted, 0).unwrap();
    assert_eq!((completed.text(member, name), completed.get(member, age)), (Some("Jo"), Datum::Int(0)));
    assert_eq!(space.objects(&completed).count(), 2);
    assert_sound(&whole, completed, Placement::Rooted);
}

#[test]
fn an_object_of_a_fragment_stays_out_of_a_container_that_it_is_said_not_to_have() {
    let whole = space(FAMILIES, "");
    let (mut fragment, resource) = (whole.base.clone(), whole.inputs[0].resource);
    let class = whole.inputs[0].classes()[1];
    let child_of = whole.base.schema()[class].feature_named("childOf").unwrap();
    let members = [(); 3].map(|()| fragment.create(class, resource));
    members.iter().for_each(|&member| fragment.add_root(resource, member));
    let space = whole.around(fragment, &members.map(|member| (member, child_of)));
    let sampler = Sampler::new(&space, &[]);
    for seed in 0..10 {
        for input in [sampler.complete(Placement::Rooted, seed), sampler.sample(4, Placement::Rooted, seed)] {
            let input = input.unwrap();
            assert!(members.iter().all(|&member| input.get(member, child_of).is_null()), "{}", text(&space, &input));
        }
    }
}
