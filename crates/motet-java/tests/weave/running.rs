//! Compiling and running.

use std::time::Duration;

use crate::{LONG, assert_has, has_java, run, unpassed};

const FARM: [(&str, &str); 4] = [
    (
        "farm/Crate.java",
        r#"package farm;

public class Crate extends shapes.Box<String> {
  private Crate() { }

  @Override protected String sample() { return "egg"; }

  Test Grows { inherited(); Current.put("hen"); }
  @Override public void put(String item) { super.put(item); }

  Test Many on put(String, int) { put("a", 0); }
  Test Shows on toString { assertNotNull(toString()); }

  private static class Small extends Crate { }

  class Lid {
    ClassTest Fits { assertEquals("egg", sample()); }
  }
}
"#,
    ),
    (
        "farm/Kinds.java",
        r#"package farm;

public class Kinds {
  interface Named {
    Test NotBlank { assertFalse(name().isBlank()); }
    String name();

    Test Polite { assertTrue(Current.greeting().contains(name())); }
    default String greeting() { return "hello " + name(); }
  }

  enum Animal implements Named {
    COW, HEN { @Override public String greeting() { return "cluck"; } }
    /* ClassTest Few { assertTrue(ordinal() < 2); } */
  }

  record Point(String name, int x) implements Named {
    Test Current { return new Point("origin", 0); }
    Test Zero on x { assertEquals(0, x); }
    ClassTest static Made { assertEquals(3, new Current("p", 3).x()); }
  }

  static class Pair<A> {
    final A first;
    Pair(A first) { this.first = first; }
    Pair(int... numbers) throws java.io.IOException { this.first = null; }
    ClassTest static Keeps {
      assertEquals("a", new Current<>("a").first);
      assertNull(new Current<String>(1, 2).first);
    }
  }

  static class Twin<A> extends Pair<A> {
    Twin(A first) { super(first); }
  }
}
"#,
    ),
    (
        "farm/package-info.java",
        r#"/** The farm. */
package farm;

import java.util.List;

PackageTest Opens { assertEquals(1, List.of(new Kinds()).size()); }

/* PackageTest Fails {
  throw new IllegalStateException("shut", new Error("why"));
} */
"#,
    ),
    (
        "shapes/Box.java",
        r#"package shapes;

import java.util.ArrayList;
import java.util.List;
/* Test import java.util.Map; */

public abstract class Box<T extends Comparable<T>> {
  Test StartsEmpty { assertTrue(items.isEmpty()); assertSame(this, Current); assertEquals(1, Map.of(1, 2).size()); }
  private final List<T> items = new ArrayList<>();

  protected abstract T sample();

  Test Grows { T item = sample(); Current.put(item); assertEquals(List.of(item), Current.items); }
  public void put(T item) { items.add(item); }

  Test Grows { put(sample(), 3); assertEquals(3, items.size()); }
  public void put(T item, int times) { for (int i = 0; i < times; i++) { put(item); } }

  /*
   * Test Doubles {
   *   assertEquals(FOUR, twice(2));
   * }
   */
  static int twice(int n) { return 2 * n; }
  Test private static final int FOUR = 4;
}
"#,
    ),
];

#[test]
fn every_kind_of_class_runs_its_tests() {
    if !has_java() {
        return;
    }
    let results = run(&FARM, LONG).unwrap();
    assert_eq!(results.len(), 26);
    let expected = [
        "Failed package farm / Fails",
        "Failed Kinds.Animal / Polite on greeting() / HEN",
        "Skipped Kinds.Twin / Keeps",
    ];
    assert_eq!(unpassed(&results), expected);
    assert_has(
        &results[1],
        &["IllegalStateException: shut", "package-info.java:9:3", "caused by java.lang.Error: why"],
    );
    assert_has(
        &results.concat(),
        &["Kinds.java:8:5", "`Kinds.Animal` breaks a test that was introduced by Kinds.Named"],
    );
}

#[test]
fn package_tests_see_only_what_is_public_and_errors_have_the_places_of_the_source() {
    if !has_java() {
        return;
    }
    let class =
        "package p;\r\npublic class Process { int hidden; public int shown;\r\n  ClassTest A { int é = missing; } }";
    let package = "PackageTest A {\n int a = new Process().shown;\n a = new Process().hidden; }\npackage p;";
    let errors = run(&[("p/Process.java", class), ("p/package-info.java", package)], LONG).unwrap_err();
    assert_has(&errors, &["cannot find symbol", "Process.java:3:25", "hidden is not public", "package-info.java:3:19"]);
    assert_eq!(errors.matches("error:").count(), 2, "{errors}");
}

#[test]
fn a_stack_has_the_lines_of_the_source_and_a_test_that_ends_the_jvm_fails() {
    if !has_java() {
        return;
    }
    let text = "class A {\n Test\n Divides\n {\n half(0);\n }\n int half(int n) {\n return 2 / n; }\n\
                ClassTest Asserts { assert false; }\n Test Exits { System.exit(0); } Test Never { } int f; }";
    let results = run(&[("A.java", text)], LONG).unwrap();
    assert_eq!(unpassed(&results), ["Failed A / Asserts", "Failed A / Divides on half(int)", "Failed A / Exits on f"]);
    assert_has(&results[1], &["/ by zero", "A.java:8:2", "called from A.Divides, A.java:5:2"]);
    assert_has(&results[2], &["the JVM ends during this test", "no test after it was run"]);
}

#[test]
fn a_test_that_hangs_is_ended() {
    if !has_java() {
        return;
    }
    let results =
        run(&[("A.java", "class A { ClassTest Spins {\n while (true) { } } }")], Duration::from_secs(1)).unwrap();
    assert_has(&results[0], &["Failed A / Spins", "does not end within 1 s", "`--timeout`"]);
}
