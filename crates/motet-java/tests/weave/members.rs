//! Which member a test is about, and which classes have it.

use motet_java::Plan;

use crate::{assert_has, cases, with};

/// Whether `B`'s test `T` redefines `A`'s.
fn redefines(a: &str, b: &str) -> bool {
    cases(&format!("{a}\n{b}")).unwrap().iter().any(|case| case.contains("redefined by") && case.ends_with('B'))
}

#[test]
fn a_test_redefines_that_of_the_method_which_its_own_overrides() {
    for (a, b) in [
        ("class A { Test T { } Object f() { } }", "class B extends A { Test T { } String f() { } }"),
        (
            "class A<X> { Test T { } void f(X[] x) { } }",
            "class B extends A<String> { Test T { } void f(String... x) { } }",
        ),
        (
            "class A<X> { Test T { } void f(X x) { } }",
            "class M<Y> extends A<Y[]> { } class B extends M<Long> { Test T { } void f(Long x[]) { } }",
        ),
        (
            "class A<X extends Number> { Test T { } void f(X x) { } }",
            "class B extends A { Test T { } void f(Number x) { } }",
        ),
        ("class A { Test T { } <X> void f(X x) { } }", "class B extends A { Test T { } <Y> void f(Y y) { } }"),
        (
            "class A { Test T { } void f(java.util.List<A> x) { } }",
            "class B extends A { Test T { } void f(List<A> x) { } }",
        ),
        ("interface A { Test T { } int x(); }", "record B(int x) implements A { Test static T on x { } }"),
        ("class A { Test T on toString { } }", "class B extends A { Test T { } public String toString() { } }"),
        (
            "abstract class A<X> implements Comparable<X> { Test T on compareTo { } }",
            "class B extends A<B> { Test T { } public int compareTo(B other) { } }",
        ),
        (
            "abstract class A<X> implements List<X> { Test T on add(X) { } }",
            "class B extends A<Long> { Test T { } public boolean add(Long x) { } public void add(int at, Long x) { } }",
        ),
        ("class A { Test T { } int n; int n() { } }", "class B extends A { Test T on n { } }"),
        (
            "class O { static class A { Test T { } int n; } }",
            "class P extends O { class B extends A { Test T on n { } } }",
        ),
    ] {
        assert!(redefines(a, b), "{a} {b}");
    }
}

#[test]
fn overloads_and_hidden_members_have_tests_of_their_own() {
    for (a, b) in [
        ("class A { Test T { } void f(int n) { } }", "class B extends A { Test T { } void f(long n) { } }"),
        (
            "class A { Test T { } void f(java.util.Date d) { } }",
            "class B extends A { Test T { } void f(java.sql.Date d) { } }",
        ),
        ("class A<X> { Test T { } void f(X x) { } }", "class B<X> extends A<Long> { Test T { } void f(X[] x) { } }"),
        ("class A extends Outside { Test T on f(int) { } }", "class B extends A { Test T { } void f(long n) { } }"),
        ("class A { Test T on toString { } }", "class B extends A { Test T { } String toString(int radix) { } }"),
        ("class A { Test T { } private void f() { } }", "class B extends A { Test T { } void f() { } }"),
        ("class A { Test T { } int n; }", "class B extends A { Test T { } int n; }"),
    ] {
        let found = cases(&format!("{a}\n{b}")).unwrap();
        assert_eq!(found.iter().filter(|case| case.starts_with("B /")).count(), 2, "{found:?}");
    }
}

#[test]
fn a_test_of_a_static_member_runs_once_unless_it_uses_an_instance() {
    let text = "class A { A(int n) { } Test T { f(); } static void f() { } } class B extends A { B(int n) { } }";
    assert_eq!(cases(text).unwrap(), ["A / T on f(): introduced by A"]);
    assert_eq!(cases(&text.replace("f(); }", "Current.f(); }").replace("int n", "")).unwrap().len(), 2);
}

#[test]
fn supertypes_are_found_through_imports() {
    let texts = [
        ("a/A.java", "package a; public class A { ClassTest T { } public static class N { ClassTest U { } } }"),
        ("b/B.java", "package b; import a.*; class B extends A { } class C extends a.A.N { }"),
        ("c/D.java", "package c; import a.*; import other.A; class D extends A { }"),
    ];
    let names = with(&texts, |world, sources| {
        Ok(Vec::from_iter(Plan::of(world, sources)?.cases.iter().map(|case| case.name())))
    });
    assert_eq!(names.unwrap(), ["A / T", "A.N / U", "B / T", "C / U"]);
}

#[test]
fn mistakes_are_told_with_their_places() {
    for (text, parts) in [
        ("class A { int size; Test T on sise { } }", &["no member `sise`", "1:31", "did you mean `size`?"][..]),
        ("class A { void f() { } void f(int n) { } Test T on f { } }", &["overloaded", "`f()`, `f(int)`"]),
        ("class A { Test T { } }", &["no method or field follows", "ClassTest"]),
        ("class A { ClassTest T { } ClassTest T { } }", &["twice"]),
        ("class A { ClassTest T { inherited(); } }", &["redefines no test", "1:25"]),
        (
            "class A { ClassTest T { } } class B extends A { B(int n) { } }",
            &["`B` has no constructor without", "Test Current {"],
        ),
        ("record A(int n) { ClassTest T { } }", &["`A` has no constructor without"]),
        ("abstract class A { class B { ClassTest T { } } }", &["`A` is abstract", "`A.B` needs it"]),
        ("enum A { X; ClassTest T { new Current(); } }", &["`new Current` stands only"]),
        ("class A extends B { ClassTest T { } } class B extends A { }", &["inherits from itself"]),
        ("class A { PackageTest T { } }", &["package-info.java"]),
        ("ClassTest T { }", &["inside its class"]),
        ("class A { void f() { Test T { } } }", &["cannot stand here"]),
        ("class A { Object o = new Object() { ClassTest T { } }; }", &["cannot stand here"]),
        ("class A { @Deprecated Test T { } int n; }", &["cannot stand here"]),
    ] {
        assert_has(&cases(text).unwrap_err(), parts);
    }
}

#[test]
fn tests_that_no_class_runs_are_warned_of() {
    let warnings =
        |text| with(&[("A.java", text)], |world, sources| Ok(Plan::of(world, sources)?.warnings.len())).unwrap();
    assert_eq!(warnings("interface A { ClassTest T { } ClassTest U { } } interface B extends A { }"), 1);
    assert_eq!(warnings("interface A { ClassTest T { } } class B implements A { ClassTest T { } }"), 0);
    assert_eq!(warnings("interface A { ClassTest T { } Test Current { return new A() { }; } }"), 0);
}
