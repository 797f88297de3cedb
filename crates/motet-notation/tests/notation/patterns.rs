use motet_ir::{Model, ModelRole};
use motet_model::{Classifier, FeatureId, ObjectId, ResourceId, Store};
use motet_notation::{Draft, Pattern, sketch};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::printing::random_model;
use crate::{Bench, ZOO};

/// "found", or the nearest misses.
fn search(store: &mut Store, resource: ResourceId, pattern: &str) -> String {
    let (bench, models) = (Bench::zoo(), [Model { name: "IN".into(), role: ModelRole::Source, resource }]);
    let block = bench.block(pattern).unwrap();
    bench.within(&bench.world, |scope, outside| {
        let pattern =
            Pattern::new(Draft::new(&[&block]).unwrap().resolve(scope).unwrap(), scope.definitions.unit()).unwrap();
        if pattern.find(store, &models, outside).unwrap().is_some() {
            return "found".into();
        }
        let misses = pattern.misses(store, &models, outside).unwrap();
        let nearest = |object: ObjectId| sketch(store, &object.into()) + ": ";
        let lines =
            misses.iter().map(|miss| miss.nearest.map(nearest).unwrap_or_default() + &miss.differences.join("; "));
        lines.collect::<Vec<_>>().join("\n")
    })
}

#[track_caller]
fn check(model: &str, pattern: &str, expected: &str) {
    let (mut store, resource) = Bench::zoo().read(model).unwrap();
    assert_eq!(search(&mut store, resource, pattern), expected);
}

const PEN: &str = r#"Pen { animals = [a: Animal { name = "a", friends = [b, a] }, b: Bird { name = "b" }] }"#;

#[test]
fn classes_and_values() {
    check(PEN, r#"Named { name = "b" }  Animal { legs = 4, mate = null, eats = [] }"#, "found");
    check(PEN, r#"Bird { name = "a" }"#, r#"Animal { name = "a", … }: it is an `Animal`, not a `Bird`"#);
    check(PEN, r#"Bird { name = "c" }"#, r#"Bird { name = "b" }: `name` is "b", not "c""#);
    check(PEN, "guests::Keeper {}", "there is no `Keeper`");
    check("Bird {}", "Bird {} Bird {}", "other objects of the pattern need all that match this one");
}

#[test]
fn lists() {
    check(PEN, "Pen { animals = [Animal {}, Bird {}] }", "found");
    check(PEN, "Pen { animals = [Bird {}, Animal {}, ...] }", "found");
    check(PEN, "x: Animal { friends = [x, Bird {}] }", "found");
    check(
        PEN,
        "Pen { animals = [Bird {}, Animal {}] }",
        r#"Pen { … }: `animals` is in another order: [Animal { name = "a", … }, Bird { name = "b" }]"#,
    );
    check(
        PEN,
        "Pen { animals = [Bird {}] }",
        r#"Pen { … }: `animals` also has [Animal { name = "a", … }], and the pattern's list has no `...`"#,
    );
    check(PEN, "Pen { animals = [Bird { legs = 2 }, ...] }", "Pen { … }: `animals[2].legs` is 4, not 2");
    check(PEN, "Pen { star = Bird {} }", "Pen { … }: `star` is null, with no object for `Bird`");
}

#[test]
fn look_alikes_are_not_tried_in_every_order() {
    let (two, tame) = ("Animal { legs = 2 }\n", "Animal { tame = true }\n");
    let model = "Animal { legs = 2, tame = true }\n".repeat(30) + &two.repeat(30);
    check(&model, &(two.repeat(30) + &tame.repeat(30)), "found");
    let (mut store, resource) = Bench::zoo().read(&format!("Pen {{ animals = [{model}] }}").repeat(2)).unwrap();
    assert_ne!(search(&mut store, resource, &format!("Pen {{ animals = [{}, ...] }}", tame.repeat(31))), "found");
}

#[test]
fn a_large_model_is_a_pattern_for_itself() {
    let animals: String =
        (0..3_000).map(|n| format!("a{n}: Animal {{ name = \"{n}\", eats = [a{}] }}\n", n / 2)).collect();
    let model = format!("Pen {{ animals = [{animals}] }}");
    check(&model, &model, "found");
    check(&model, &animals, "found");
    check(&model, &model.replace("\"1234\"", "\"x\""), r#"Pen { … }: `animals[1235].name` is "1234", not "x""#);
}

/// One slot of a random pattern: the owner, the feature, the targets, and whether it has `...`.
type Slot = (usize, FeatureId, Vec<usize>, bool);

#[test]
fn the_search_agrees_with_trying_everything() {
    let class = |name| match ZOO.classifier_in(ZOO.package_at("zoo").unwrap(), name) {
        Some(Classifier::Class(class)) => class,
        _ => unreachable!(),
    };
    let mut verdicts = [0, 0];
    for seed in 0..1_500 {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let (mut store, resource) = random_model(rng, 10);
        let names: Vec<_> =
            (0..rng.random_range(1..5)).map(|_| *["Animal", "Animal", "Bird", "Pen"].choose(rng).unwrap()).collect();
        let mut slots: Vec<Slot> = Vec::new();
        for _ in 0..rng.random_range(0..4) {
            let owner = rng.random_range(0..names.len());
            let references: Vec<_> =
                ZOO[class(names[owner])].features.iter().filter(|&&id| ZOO[id].is_reference()).collect();
            let targets =
                (0..*[0, 1, 1, 1, 2].choose(rng).unwrap()).map(|_| rng.random_range(0..names.len())).collect();
            slots.push((owner, **references.choose(rng).unwrap(), targets, rng.random()));
        }
        let slot = |(_, feature, targets, is_open): &Slot| {
            let items: String = targets.iter().map(|target| format!("n{target}, ")).collect();
            format!("{} = [{items}{}]\n", ZOO[*feature].name, if *is_open { "..." } else { "" })
        };
        let body = |node| slots.iter().filter(|slot| slot.0 == node).map(slot).collect::<String>();
        let text: String =
            names.iter().enumerate().map(|(node, name)| format!("n{node}: {name} {{ {} }}\n", body(node))).collect();
        let domains: Vec<Vec<_>> =
            names.iter().map(|name| store.instances(resource, class(name), false).collect()).collect();
        let expected = exists(&store, &domains, &slots, &[]);
        assert_eq!(search(&mut store, resource, &text) == "found", expected, "seed {seed}: {text}");
        verdicts[usize::from(expected)] += 1;
    }
    assert!(verdicts.iter().all(|&count| count > 300), "{verdicts:?}");
}

fn exists(store: &Store, domains: &[Vec<ObjectId>], slots: &[Slot], chosen: &[ObjectId]) -> bool {
    if let Some(domain) = domains.get(chosen.len()) {
        return domain
            .iter()
            .any(|object| !chosen.contains(object) && exists(store, domains, slots, &[chosen, &[*object]].concat()));
    }
    slots.iter().all(|(owner, feature, targets, is_open)| {
        let mut held: Vec<_> = store.values(chosen[*owner], *feature).objects().collect();
        let wanted: Vec<_> = targets.iter().map(|&target| chosen[target]).collect();
        if !is_open && ZOO[*feature].ordered {
            return held == wanted;
        }
        let has_all = wanted
            .iter()
            .all(|object| held.iter().position(|other| other == object).map(|at| held.remove(at)).is_some());
        has_all && (*is_open || held.is_empty())
    })
}

#[test]
fn ocl_takes_only_the_objects_that_it_mentions() {
    let bench = Bench::zoo();
    let arguments = |condition: &str| {
        let block = bench.block(&format!("ant: Animal {{}} bee: Animal {{}} cat: Animal {{}} where {condition}"))?;
        bench.within(&bench.world, |scope, _| {
            let pattern = Pattern::new(Draft::new(&[&block])?.resolve(scope)?, scope.definitions.unit())?;
            motet_base::Result::<_>::Ok(pattern.outline().unwrap().conditions.remove(0).arguments)
        })
    };
    assert_eq!(arguments("cat.eats->exists(it | it = _ant)"), Ok(vec![None, Some(0), Some(2)]));
    assert_eq!(arguments("bees = ant").unwrap_err().help.as_deref(), Some("did you mean `bee`?"));
}

#[test]
fn only_the_first_unknown_objects_get_a_suggestion() {
    let bench = Bench::zoo();
    let block = bench.block(&format!("bee: Animal {{}} {}", "Animal { mate = bees }".repeat(150))).unwrap();
    let graph = bench.within(&bench.world, |scope, _| Draft::new(&[&block]).unwrap().resolve(scope)).unwrap();
    let helped: Vec<_> = graph.unknown_names().iter().map(|error| error.help.is_some()).collect();
    assert_eq!(helped, [vec![true; 100], vec![false; 50]].concat());
}
