use motet_model::compare::{Order, Side, same};
use motet_model::{DataKind, Datum, FeatureId, FeatureKind, ObjectId, ResourceId, Schema, Store};
use motet_notation::print;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::{Bench, ZOO};

/// Reads a file and prints it, or gives the error.
#[track_caller]
fn check(source: &str, expected: &str) {
    let printed = Bench::zoo().read(source).map(|(store, resource)| print(&store, resource));
    assert_eq!(printed.unwrap_or_else(|error| error).trim_end(), expected);
}

#[test]
fn only_what_is_needed_is_printed() {
    check("a: Animal { name = \"Al\"\n legs = 4, weight = 2 }", r#"Animal { name = "Al", weight = 2.0 }"#);
    check("Animal { home = p }  p: Pen {}", "Pen { animals = [Animal {}] }");
    check("k: zoo::Keeper { wards = [a] }  a: Animal {}", "k: zoo::Keeper {}\nAnimal { keeper = k }");
    check(
        "a: Animal {}  b: Bird {}  k: zoo::Keeper {}  k -> a  b -> k",
        "Animal { keeper = k }\nBird { keeper = k }\nk: zoo::Keeper {}",
    );
    check(
        "Animal { friends = Bird { name = \"Tweety\" } }",
        "Animal { friends = [tweety] }\ntweety: Bird { name = \"Tweety\" }",
    );
}

#[test]
fn an_opposite_is_printed_where_its_order_needs_it() {
    check(
        "a: Animal {}  b: Animal {}  zoo::Keeper { wards = [b, a] }",
        "a: Animal { keeper = k1 }\nb: Animal { keeper = k1 }\nk1: zoo::Keeper { wards = [b, a] }",
    );
}

#[test]
fn what_does_not_fit_a_line_is_broken() {
    let name = "n".repeat(40);
    check(
        &format!(r#"Pen {{ name = "p", animals = [Animal {{ name = "{name}" }}, Bird {{ name = "{name}" }}] }}"#),
        &format!(
            "Pen {{\n  name = \"p\"\n  animals = [\n    Animal {{ name = \"{name}\" }}\n    Bird {{ name = \"{name}\" }}\n  ]\n}}"
        ),
    );
}

#[test]
fn words_strings_and_comments() {
    check("Animal { diet = `null`, optional = null } // c", "Animal { diet = `null`, `optional` = null }");
    check(
        r#"/* c */ Animal { diet = Diet::meat, legs = "2", ring = "r" }"#,
        r#"Animal { diet = meat, legs = 2, ring = "r" }"#,
    );
    check(r#"Animal { `odd tags` = ["a\t\"", "\u00e9\uD83D\uDE00"] }"#, r#"Animal { `odd tags` = ["a\t\"", "é😀"] }"#);
    for end in ["\n", "\r\n"] {
        let source = "\u{FEFF}Pen { name = \"\"\"\n    a\n\n      \"b\"\n  \"\"\" }".replace('\n', end);
        check(&source, r#"Pen { name = "a\n\n  \"b\"\n" }"#);
    }
}

#[test]
fn mistakes_have_a_place_and_a_way_out() {
    check("Pen {}\r\nAnimol {}", "2:1 there is no class `Animol` in `Zoo`; did you mean `Animal`?");
    check("Pen { nmae = \"a\" }", "1:7 `Pen` has no feature `nmae`; did you mean `name`?");
    check("Animal { diet = meet }", "1:17 `Diet` has no literal `meet`; did you mean `meat`?");
    check("rex: Animal { mate = rax }", "1:22 no object here is named `rax`; did you mean `rex`?");
    check("Pen { name = Al }", "1:14 no object here is named `Al`; a string takes quotes: \"Al\"");
    check("Keeper {}", "1:1 `Keeper` could be any of 2 classes; write `zoo::Keeper` or `zoo::guests::Keeper`");
    check("Animal { legs = 1.5 }", "1:17 `legs` takes an `EInt`, not 1.5");
    check("a: Pen {} a: Pen {}", "1:11 two objects are named `a`");
    check("Pen { animals = [...] }", "1:18 `...` belongs in a pattern");
    check("forbidden Pen {}", "1:1 `forbidden` belongs in a test of a metamodel");
    check("Pen { star = Animal {}", "1:5 this `{` is never closed");
    check("Pen { name = \"a }\nPen {}", "1:14 this `\"` is never closed");
    check(r#"Pen { name = "\d" }"#, r"1:14 `\d` starts no escape; write a backslash as `\\`");
    check(
        "Pen <<big { size = 2 }, old>> {}",
        "1:7 there is no stereotype `big`; name its profile under `profiles` of the metamodel in motet.toml",
    );
    check("Pen { rounds = @\"b.xmi#/\" }", "1:16 there is no file `b.xmi`");
    check(
        "p: Pen {} a: Animal {} p -> a",
        "1:24 3 references lead from a `Pen` to an `Animal`; write it as a slot: `animals` or `star` or `rounds`",
    );
}

#[test]
fn nesting_has_a_limit_that_printing_stays_within() {
    let error = Bench::zoo().read(&"Pen { pens = ".repeat(5_000)).err().unwrap();
    assert!(error.contains("nesting is deeper than the limit"), "{error}");
    let chain: String = (0..5_000).map(|level| format!("p{level}: Pen {{ pens = p{} }}\n", level + 1)).collect();
    let (store, resource) = Bench::zoo().read(&(chain + "p5000: Pen {}")).unwrap();
    assert_reads_back(&Bench::zoo(), &store, resource);
}

#[test]
fn no_part_of_a_file_makes_it_panic() {
    let text = "é: Pen <<a { b = 1 }>> { name = \"\"\"\n é\\u12\"\"\", `a\\` = [enforced(g) -1.5e3 because type, ...] } /* a -> b";
    for (cut, _) in text.char_indices().skip(1) {
        assert!(Bench::zoo().read(&text[..cut]).is_err());
    }
}

#[track_caller]
fn assert_reads_back(bench: &Bench, store: &Store, resource: ResourceId) {
    let text = print(store, resource);
    let (again, its_resource) = bench.read(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));
    let other = Side { store: &again, resource: its_resource };
    assert!(same(Side { store, resource }, other, Order::AsDeclared), "{text}\n{}", print(&again, its_resource));
}

#[test]
fn a_metamodel_reads_back() {
    let bench = Bench::of(Schema::ecore());
    let (store, resource) = bench.read(include_str!("zoo.objects")).unwrap();
    assert_reads_back(&bench, &store, resource);
}

#[test]
fn printing_then_reading_gives_the_same_graph() {
    let bench = Bench::zoo();
    for seed in 0..400 {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let size = rng.random_range(1..25);
        let (store, resource) = random_model(rng, size);
        assert_reads_back(&bench, &store, resource);
    }
}

/// A model that is made by random edits, as a program would make them.
pub fn random_model(rng: &mut ChaCha8Rng, size: usize) -> (Store, ResourceId) {
    let mut store = Store::new(ZOO.clone());
    let resource = store.add_resource("IN", None);
    let own = ZOO.classes().filter(|&class| ZOO[class].package != motet_model::ecore::PACKAGE_ID);
    let classes: Vec<_> = own.filter(|&class| !ZOO[class].is_abstract).collect();
    let objects: Vec<_> = (0..size).map(|_| store.create(*classes.choose(rng).unwrap(), resource)).collect();
    for _ in 0..size * 8 {
        let object = *objects.choose(rng).unwrap();
        let Some(&feature) = store.class(object).features.choose(rng) else { continue };
        let value = random_value(rng, feature, &objects);
        let above: Vec<_> = store.ancestors(object).chain([object]).map(Datum::from).collect();
        let closes_a_cycle = ZOO[feature].kind == FeatureKind::Containment && above.contains(&value);
        if !closes_a_cycle && (store.fits(feature, &value) || value.is_null() && !ZOO[feature].many) {
            // A container that would close a cycle is refused, which changes nothing.
            let _ = if ZOO[feature].many {
                store.add(object, feature, value).map(drop)
            } else {
                store.set(object, feature, value)
            };
        }
    }
    for &object in &objects {
        if store.container(object).is_none() {
            store.add_root(resource, object);
        }
    }
    (store, resource)
}

fn random_value(rng: &mut ChaCha8Rng, feature: FeatureId, objects: &[ObjectId]) -> Datum {
    let Some(data_type) = ZOO[feature].data_type() else { return (*objects.choose(rng).unwrap()).into() };
    let texts =
        ["", "a", "A", "a1", "null", "where", "two words", "\"\"\"", "\\", "`", "\r\n\t\0", "é😀", "// c", "12"];
    match ZOO[data_type].kind {
        DataKind::Enum => (*ZOO[data_type].literals.choose(rng).unwrap()).into(),
        DataKind::Int => (*[0, 4, -1, i32::MIN].choose(rng).unwrap()).into(),
        DataKind::Double => (*[0.1, -0.0, 1e300, 1e-7, f64::NAN, f64::NEG_INFINITY].choose(rng).unwrap()).into(),
        DataKind::Bool => rng.random::<bool>().into(),
        DataKind::Char => Datum::Char(*[0, 10, 34, 45, 53, 97, 0xD800].choose(rng).unwrap()),
        DataKind::Date => Datum::Date(rng.random_range(0..1 << 41)),
        _ if rng.random_ratio(1, 8) => Datum::Null,
        _ => (*texts.choose(rng).unwrap()).into(),
    }
}
