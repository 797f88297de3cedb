//! Comparison as graphs.

use motet_model::compare::{Order, Side, differences, same};
use motet_model::{ResourceId, Store};
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::{load, metamodel, model};

type Model = (Store, ResourceId);

fn people(roots: &str) -> Model {
    let classifiers = "<class name='Person'><attribute name='fullName' eType='@EString'/>
        <attribute name='age' eType='@EInt'/><attribute name='tags' eType='@EString' upperBound='-1' ordered='false'/>
        <attribute name='cache' eType='@EInt' transient='true'/>
        <reference name='knows' eType='#//Person' upperBound='-1' ordered='false'/>
        <reference name='boss' eType='#//Person'/>
        <reference name='children' eType='#//Person' upperBound='-1' containment='true'/></class>
        <class name='Male' eSuperTypes='#//Person'/><class name='Female' eSuperTypes='#//Person'/>";
    load(&[("m.ecore", metamodel(classifiers)), ("a.xmi", model(roots))])
}

fn messages(expected: &Model, actual: &Model, order: Order) -> Vec<String> {
    let [expected, actual] = [expected, actual].map(|(store, resource)| Side { store, resource: *resource });
    let found = differences(expected, actual, order);
    assert_eq!(found.is_empty(), same(expected, actual, order));
    found.into_iter().map(|difference| difference.message).collect()
}

#[track_caller]
fn check(expected: &str, actual: &str, wanted: &[&str]) {
    assert_eq!(messages(&people(expected), &people(actual), Order::AsDeclared), wanted);
}

#[test]
fn only_what_a_file_means_counts() {
    check(
        "<m:Male xmi:id='a' tags='x y' age='0'/><m:Female boss='a'/>",
        "<m:Female boss='/1' cache='1'/><m:Male tags='y x'/>",
        &[],
    );
    check("<m:Male><boss href='x/b.xmi#/0'/></m:Male>", "<m:Male><boss href='../b.xmi#/0'/></m:Male>", &[]);
}

#[test]
fn differences_pair_the_nearest_objects() {
    check(
        "<m:Male fullName='Jim'/><m:Female fullName='Jo'/><m:Female fullName='a' age='3'/>",
        "<m:Female fullName='b' age='3'/><m:Male fullName='Jo'/><m:Male fullName='Jim'/>",
        &[
            "a `Male` stands where a `Female` was expected (`Male` 'Jo' at /1)",
            "`fullName` is 'b', not 'a' (`Female` 'b' at /0)",
        ],
    );
    check(
        "<m:Male tags='a b'><children fullName='x'><children/></children><children fullName='y'/></m:Male>",
        "<m:Male tags='c a'><children fullName='y'/></m:Male><m:Female/>",
        &[
            "`tags` has ['c'] in place of ['b'] (`Male` at /0)",
            "the expected `Person` 'x' at //@children.0 is missing",
            "the `Female` at /1 was not expected",
        ],
    );
    check(
        "<m:Male><boss href='b.xmi#/0'/></m:Male>",
        "<m:Male><boss href='b.xmi#/1'/></m:Male>",
        &["`boss` is `b.xmi#/1`, not `b.xmi#/0` (`Male` at /)"],
    );
}

#[test]
fn a_twin_is_not_told_apart_by_its_own_name() {
    let twin = |age| format!("<m:Female fullName='a' age='{age}' tags='{age}'/>");
    let twins = |first, second| format!("<m:Male boss='/1'/>{}{}", twin(first), twin(second));
    let told = "`boss` is the `Female` 'a' at /1, not another that looks the same (`Male` at /0)";
    check(&twins(1, 2), &twins(2, 1), &[told]);
}

#[test]
fn order_counts_unless_it_is_ignored() {
    let family = |a, b| people(&format!("<m:Male><children age='{a}'/><children age='{b}'/></m:Male>"));
    assert!(messages(&family(1, 2), &family(2, 1), Order::AsDeclared)[0].starts_with("`children` is in another order"));
    assert!(messages(&family(1, 2), &family(2, 1), Order::Ignored).is_empty());
}

/// Roots that differ only in whom they know, in a random order.
fn network(size: usize, links: &[(usize, usize)], random: &mut ChaCha8Rng) -> Model {
    thread_local!(static EMPTY: Model = people(""));
    let (mut store, resource) = EMPTY.with(Clone::clone);
    let class = store.schema().classes().next_back().unwrap();
    let knows = store.schema()[class].feature_named("knows").unwrap();
    let mut objects: Vec<_> = (0..size).map(|_| store.create(class, resource)).collect();
    objects.iter().for_each(|&object| store.add_root(resource, object));
    objects.shuffle(random);
    links.iter().for_each(|&(from, to)| store.put(objects[from], knows, objects[to].into()));
    (store, resource)
}

/// Tries every bijection that extends `image`.
fn is_isomorphic(size: usize, a: &[(usize, usize)], b: &[(usize, usize)], image: &[usize]) -> bool {
    let sorted = |mut links: Vec<_>| (links.sort(), links).1;
    if image.len() == size {
        return sorted(a.iter().map(|&(from, to)| (image[from], image[to])).collect()) == sorted(b.to_vec());
    }
    (0..size).any(|next| !image.contains(&next) && is_isomorphic(size, a, b, &[image, &[next]].concat()))
}

#[test]
fn agrees_with_brute_force_where_all_objects_look_alike() {
    let (mut random, mut verdicts) = (ChaCha8Rng::seed_from_u64(1), [0, 0]);
    for _ in 0..300 {
        let (size, degree) = (random.random_range(2..7), random.random_range(1..3));
        let mut regular = || -> Vec<_> {
            let mut targets: Vec<_> = (0..size * degree).map(|end| end % size).collect();
            targets.shuffle(&mut random);
            (0..size).cycle().zip(targets).collect()
        };
        let (a, b) = (regular(), regular());
        let [first, again, second] = [&a, &a, &b].map(|links| network(size, links, &mut random));
        let expected = is_isomorphic(size, &a, &b, &[]);
        assert!(messages(&first, &again, Order::AsDeclared).is_empty(), "{a:?}");
        assert_eq!(messages(&first, &second, Order::AsDeclared).is_empty(), expected, "{a:?} {b:?}");
        verdicts[usize::from(expected)] += 1;
    }
    assert!(verdicts.iter().all(|&count| count > 30), "{verdicts:?}");
}

#[test]
fn one_change_among_many_look_alikes_is_told_briefly() {
    const SIZE: usize = 1_200;
    let rings = |length| (0..SIZE).map(|at| (at, at / length * length + (at + 1) % length)).collect::<Vec<_>>();
    let mut random = ChaCha8Rng::seed_from_u64(2);
    let mut count = |a: &[_], b: &[_]| {
        messages(&network(SIZE, a, &mut random), &network(SIZE, b, &mut random), Order::AsDeclared).len()
    };
    for length in [1, 3, SIZE] {
        assert_eq!(count(&rings(length), &rings(length)), 0);
        assert!((1..10).contains(&count(&rings(length), &rings(length)[1..])), "rings of {length}");
    }
    assert!((1..5).contains(&count(&rings(3), &[&rings(6)[..6], &rings(3)[6..]].concat())));
}
