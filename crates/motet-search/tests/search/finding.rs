//! Suites that cover a metamodel, and a metamodel's own faults.

use motet_search::find::{Absence, Fragment, Request, describe, find};
use motet_search::generate::{Criterion, crossings, generate};
use motet_search::lint::lint;
use motet_search::solve::{Answer, Encoding, Solver};
use motet_search::{Options, Space};

use crate::{project, space, text};

/// "none: premise; premise", or "unknown".
fn why(space: &Space, absence: &Absence) -> String {
    let Absence::None(_, conflict) = absence else { return "unknown".into() };
    let premises: Vec<_> = conflict.iter().flatten().map(|&premise| describe(&space.base, premise).0).collect();
    format!("none: {}", premises.join("; "))
}

#[track_caller]
fn check_find(classes: &str, constraints: &str, count: usize, expected: (usize, &str)) {
    let (space, options) = (space(classes, constraints), Options::default());
    let (models, absence) = find(&space, &Request { count, size: None, fragment: None }, &options);
    assert_eq!((models.len(), &*absence.map(|absence| why(&space, &absence)).unwrap_or_default()), expected);
    for mut model in models {
        assert!(space.objects(&model).count() > 0 && space.is_valid(&mut model), "{}", text(&space, &model));
    }
}

#[test]
fn find_gives_models_or_the_conflict() {
    check_find("class A { attr String s; }", "", 5, (5, ""));
    check_find("class A { attr int n; attr int m; }", "context A inv I: n * 7 = 8638 and m = n + 1", 1, (1, ""));
    check_find("class A { attr boolean b; }", "context A inv I: A.allInstances()->isUnique(b)", 9, (3, "none: "));
    check_find("class A { val A[1] next; }", "", 1, (0, "none: `A.next` needs 1 contained object"));
    let clash = "context A inv Low: n < 3 inv Other: n <> 7 inv High: n > 5";
    check_find("class A { attr int n; }", clash, 1, (0, "none: the invariant `Low`; the invariant `High`"));
}

#[test]
fn a_long_range_in_a_constraint_does_not_pass_for_an_endless_run() {
    check_find("class A { attr int n; }", "context A inv I: Sequence{0..150000}->size() > 0", 1, (1, ""));
}

#[test]
fn find_prefers_what_emf_loads_without_code() {
    let space = space(
        "datatype T : com.acme.T; class A { attr T[1] t; } class B extends ecore.ENamedElement {} class C {}",
        "",
    );
    let (models, _) = find(&space, &Request { count: 1, size: None, fragment: None }, &Options::default());
    assert!(text(&space, &models[0]).lines().all(|line| line == "C {}"), "{}", text(&space, &models[0]));
}

#[test]
fn a_scope_that_is_too_small_is_no_conflict() {
    let five = "context A inv Five: A.allInstances()->size() = 5 and n * 7 = 8638";
    check_find("class A { attr int n; }", five, 1, (1, ""));
}

#[test]
fn the_solver_fills_single_places_up_to_the_largest_size_and_no_further() {
    let space = space(
        "class Root { val Seat[1] seat; } class Seat { val Guest guest; } class Guest {} class Host extends Guest {}",
        "",
    );
    // Guests and hosts share the seats, so three of the four classes can be full.
    for (scope, objects, is_possible) in [(30, 90, true), (3, 9, true), (3, 10, false)] {
        let options = Options { scope, ..Options::default() };
        let mut solver = Solver::new(&space, &options);
        solver.effort.minimises = false;
        let is_large = |encoding: &mut Encoding| Ok(encoding.evaluator.universe.has_objects(objects));
        match solver.solve(&is_large, &mut |input| space.is_valid(&mut input.clone())) {
            Answer::Found(input) => assert!(is_possible && space.objects(&input).count() == objects),
            Answer::None(_) => assert!(!is_possible),
            Answer::Unknown(reason) => panic!("{objects} objects: {reason}"),
        }
    }
}

#[test]
fn a_fragment_that_sampling_cannot_complete_is_solved_for() {
    let space = space("class A { attr int n; attr int m; }", "context A inv I: m = n * 37 + 11 and n < 100");
    let schema = space.base.schema();
    let (class, home) = (space.inputs[0].classes()[0], space.inputs[0].resource);
    for (n, expected) in [(50, "A { n = 50, m = 1861 }"), (100, "none: the invariant `I`")] {
        let mut fragment = space.base.clone();
        let object = fragment.create(class, home);
        fragment.add_root(home, object);
        fragment.set(object, schema[class].features[0], motet_model::Datum::Int(n)).unwrap();
        let request =
            Request { count: 1, size: None, fragment: Some(Fragment { store: fragment, closed: Vec::new() }) };
        let (models, absence) = find(&space, &request, &Options::default());
        assert_eq!(absence.map_or_else(|| text(&space, &models[0]), |absence| why(&space, &absence)), expected);
    }
}

#[test]
fn what_a_fragment_writes_as_empty_or_with_its_default_stays_so() {
    let classes =
        "class Club { val Member[*] members; val Member[*] guests; } class Member { attr int age; ref Member friend; }";
    let completed = |objects, size| {
        let project =
            project(classes, "context Member inv I: age = 0 implies friend <> null", &[("a.objects", objects)]);
        let domain = project.metamodel(&"M".into()).unwrap();
        let space = domain.space(0, project.world.limits);
        let mut store = space.base.clone();
        let (read, closed) = domain.read_fragment(&project, &mut store, "a.objects".as_ref(), &mut Vec::new()).unwrap();
        store
            .roots(read)
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|root| store.add_root(space.inputs[0].resource, root));
        let (models, absence) =
            find(&space, &Request { count: 1, size, fragment: Some(Fragment { store, closed }) }, &Options::default());
        absence.map_or_else(|| text(&space, &models[0]), |absence| why(&space, &absence))
    };
    assert_eq!(
        completed("Club { members = [Member { friend = null }] }", None),
        "Club { members = [Member { age = 1 }] }"
    );
    assert_eq!(completed("Club { members = [Member { age = 0, friend = null }] }", None), "none: the invariant `I`");
    let grown = completed("Club { members = [] }", Some(9));
    assert!(grown.starts_with("Club { guests"), "{grown}");
}

const LIBRARY: &str = "
    enum Kind { novel; poem; scroll; }
    class Shelf { attr String[1] name; val Book[1..7] books; }
    class Book { attr int pages; attr Kind kind; ref Book[*] cites; }";

#[test]
fn each_objective_is_covered_or_impossible_and_each_model_is_needed() {
    let space =
        space(LIBRARY, "context Book inv Thick: pages > 20 inv Modern: kind <> Kind::scroll inv Some: pages > 2");
    let criteria =
        [Criterion::Classes, Criterion::Features, Criterion::Bounds, Criterion::Literals, Criterion::Invariants];
    let suite = generate(&space, &criteria, &Options::default()).unwrap();
    let missed = suite.objectives.iter().filter_map(|it| Some((&*it.title, why(&space, it.model.as_ref().err()?))));
    let missed: Vec<_> = missed.map(|(title, why)| (title, why.starts_with("none: the invariant"))).collect();
    let expected = ["`Book.pages` unset", "`Book.kind` with the literal `scroll`", "the boundary of `Some`"];
    assert_eq!(missed, expected.map(|title| (title, true)));
    assert!(suite.objectives.iter().any(|it| it.title == "`Shelf.books` with 7 contained objects"));
    for (index, mut model) in suite.models.into_iter().enumerate() {
        assert!(space.is_valid(&mut model));
        assert!(suite.objectives.iter().any(|it| it.model.as_ref().ok() == Some(&index)));
    }
}

#[test]
fn the_two_sides_of_a_boundary_are_neighbours() {
    let space = space("class A { attr int n; attr boolean[1..2] flags; }", "context A inv Small: n * 3 < 1000");
    let crossings = crossings(&space, &[Criterion::Bounds, Criterion::Invariants], &Options::default());
    let last = crossings.last().unwrap().examples.as_ref().unwrap();
    for (example, n) in last.iter().zip(["n = 333", "n = 334"]) {
        assert!(text(&space, &example.model).contains(n), "{}", text(&space, &example.model));
    }
    let lower: Vec<_> = crossings[0].examples.iter().flatten().map(|it| (&*it.title, it.because.len())).collect();
    assert_eq!(lower, [("A.flags can have 1 value", 0), ("A.flags cannot have 0 values", 1)]);
}

#[track_caller]
fn check_lint(classes: &str, constraints: &str, expected: &[&str]) {
    let project = project(classes, constraints, &[]);
    let space = project.metamodel(&"M".into()).unwrap().space(0, project.world.limits);
    let report = lint(&space, &project.world, &Options::default());
    assert_eq!(report.findings.iter().map(|finding| &finding.diagnostic.message).collect::<Vec<_>>(), expected);
}

#[test]
fn a_metamodel_has_one_finding_for_each_cause() {
    let (classes, clash) = (
        "class A { attr int n; ref B[*] bs; } class B {} class C { ref A[1] a; }",
        "context A inv Low: n < 3 inv High: n > 5",
    );
    check_lint(classes, clash, &["`A` can have no instance: the invariants `Low` and `High` contradict each other"]);
    check_lint(classes, "context A inv One: n > 0 inv Two: n >= 1", &["`Two` follows from `One`"]);
    check_lint(classes, "context C inv Has: a <> null", &["`Has` follows from the multiplicities"]);
    check_lint("class A { ref B[1] b; } abstract class B {}", "", &["`A` can have no instance"]);
}

#[test]
fn what_only_the_scope_or_java_decides_is_no_finding() {
    let classes = "class A { ref A[*] others; }";
    check_lint(classes, "context A inv Few: others->size() <= 3 inv Apart: others->excludes(self)", &[]);
    check_lint(classes, "context A inv Many: others->size() > 40", &[]);
    check_lint(classes, "context A inv Few: others->size() < 100", &[]);
    check_lint("class A { transient attr String[1] label; }", "", &[]);
}
