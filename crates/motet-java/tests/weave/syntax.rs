//! What parses, and what does not.

use crate::{assert_has, cases, with};

const MODERN: &str = r#"
import module java.base;
import static java.util.Map.*;;
@A(a = {1, 2,}, b = @B({,}), c = int[].class) public sealed interface I<T extends A & B<? super T>> permits J, I.K {
  non-sealed class K { K(String @N ... a) { int x = 1; <T>this(x); } void f(@A K this, int \u0061[]) { } }
  record R<T>(int x, T... y) { R { } }
  enum E { A(1) { }, @B C, ; }
  @interface N { int[] v() default {1}; }
  default <U> int[] f(Object o)[] throws X, Y {
    var text = """
      "Test T { " \""" */
      """;
    char c = '\'', d = '\u005c'';
    double e = 0x1.8p-3 + 1e+3f - .5 + 1_0L - 0xE-1;
    a >>>= b >> c >= d ? (int) -x : (A & B) () -> y;
    Map<A, List<B[]>>[] m = new Map[1][], n[] = {{}, {null}};
    g(a < b, c > d, (a) - b, (a, b) -> { }, (final A a) -> a, List<A>::new, int[]::new, A.<B>g(), A.super::h, a.new B<>() { });
    if (o instanceof final A.B(var p, C(int _)) && !(o instanceof D<?> q)) ; else if (p) { } else l: for (;;) break l;
    for (final var i : is) for (int j = 0, k; j < n; j++, k--) do continue; while (true);
    try (var r = g(); this.s;) { } catch (final X | Y x) { } finally { assert a : b; }
    int record = 1, yield = 2, sealed = 3; record++; yield = 4; yield++; Test select; Test t = new Test() { };
    record L(int x) { }
    switch (o) { case 1, 2: case A.B + 1: default: }
    return switch (o) { case A _, B _ -> 1; case final C c when c.ok -> { yield (int) 2; } case null, default -> throw x; };
  }
}
void main() { }
"#;

#[test]
fn modern_java_parses() {
    assert_eq!(cases(MODERN), Ok(Vec::new()));
    assert_eq!(
        cases("@A open module a.b { requires static transitive c; exports d to e, f; provides g with h; }"),
        Ok(Vec::new())
    );
}

#[test]
fn no_cut_or_gap_makes_the_parser_panic() {
    let text = format!("{MODERN} class Z {{ /* Test é on f(int) {{ inherited(); }} */ Test rename A.B on c as D; }}");
    let refused = |text: &String| cases(text).is_err();
    let cuts = text
        .char_indices()
        .flat_map(|(at, c)| [text[..at].into(), format!("{}{}", &text[..at], &text[at + c.len_utf8()..])]);
    assert!(cuts.filter(refused).count() > text.len());
}

#[test]
fn a_syntax_error_has_its_place() {
    for (text, message, place) in [
        ("class A { int n = ; }", "expected an expression, found `;`", "1:19"),
        ("class A { void f() {\n  g()\n  h();\n} }", "expected `;`, found `h`", "2:6"),
        ("class A {\n void f() { }", "this `{` is never closed", "1:9"),
        ("class A { } }", "expected a class", "1:13"),
        ("class A { String s = \"a;\n}", "this string does not end", "1:22"),
        ("class A { } /* ", "this comment does not end", "1:13"),
        ("class A { void f( { } }", "expected a type", "1:19"),
        ("class A { /* ClassTest T { f() } */ }", "expected `;`, found `}`", "1:32"),
        ("class A { List<> n; }", "expected a type", "1:16"),
        ("class A { final final int n; }", "`final` is repeated", "1:17"),
        ("class A { { for (A a : ) { } } }", "expected an expression", "1:24"),
        ("class A { { for (a : b) { } } }", "expected `;`", "1:20"),
        ("class A { { a[0]; } }", "this is not a statement", "1:13"),
        ("class A { Test unify T; }", "expected `on`", "1:23"),
    ] {
        assert_has(&cases(text).unwrap_err(), &[message, &format!("A.java:{place}\n")]);
    }
}

#[test]
fn deep_nesting_is_refused() {
    for (start, level) in
        [("int n = ", "("), ("int n = ", "{"), ("", "class B {"), ("{", "{"), ("", "A<"), ("", "@A("), ("{", "a -> ")]
    {
        assert_has(&cases(&format!("class A {{ {start}{}", level.repeat(5_000))).unwrap_err(), &["--max-nesting"]);
    }
}

#[test]
fn a_long_line_of_supertypes_is_refused() {
    let line: String = (0..5_000).map(|n| format!("class C{n} extends C{} {{ }}", n + 1)).collect();
    assert_has(&cases(&line).unwrap_err(), &["--max-nesting"]);
}

#[test]
fn prose_is_no_test_but_a_near_miss_is_warned_of() {
    let warnings = |member: &str| {
        let text = format!("class A {{ {member} int n; }}");
        assert_eq!(cases(&text), Ok(Vec::new()));
        with(&[("A.java", &text)], |_, sources| Ok(sources.warnings().count())).unwrap()
    };
    for prose in [
        "/* Test this on Windows */",
        "/* Test doesn't apply */",
        "/** Test T { f(); } */",
        "// Test T { }\n",
        "/* Tests { f(); } */",
    ] {
        assert_eq!(warnings(prose), 0, "{prose}");
    }
    for near in [
        "/* Test cases {1, 2} */",
        "/* Test T { f(); } and so on */",
        "@Deprecated /* Test T { f(); } */",
        "{ /* Test T { f(); } */ }",
    ] {
        assert_eq!(warnings(near), 1, "{near}");
    }
}

#[test]
fn files_are_numbered_in_their_order_on_any_number_of_threads() {
    let paths: Vec<_> = (0..500).map(|number| format!("A{number:03}.java")).collect();
    let world = motet_base::World::in_memory(paths.iter().map(|path| (path.as_str(), "class {")));
    let errors = motet_java::Sources::read(&world, &["".into()]).err().unwrap();
    assert!(errors.len() == paths.len() && errors.is_sorted_by_key(|error| error.span));
}
