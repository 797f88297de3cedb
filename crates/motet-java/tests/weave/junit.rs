//! From JUnit.

use crate::{LONG, Texts, assert_has, has_java, run, texts_of, unpassed, with};

const BANK: [(&str, &str); 3] = [
    (
        "main/bank/Account.java",
        r#"package bank;

import java.util.ArrayList;
import java.util.List;

public class Account {
    private final List<Integer> history = new ArrayList<>();
    protected int balance;

    public Account(int opening) {
        if (opening < 0) {
            throw new IllegalArgumentException("negative");
        }
        balance = opening;
    }

    /** Pays in. */
    public void deposit(int amount) {
        balance += amount;
        history.add(amount);
    }

    // Takes out.
    public void withdraw(int amount) {
        if (amount > balance) {
            throw new IllegalStateException("overdrawn");
        }
        balance -= amount;
    }

    public int balance() {
        return balance;
    }

    public static int fee(int amount) {
        return amount / 100;
    }
}
"#,
    ),
    (
        "main/bank/Savings.java",
        r#"package bank;

public class Savings extends Account {
    public Savings(int opening) {
        super(opening);
    }

    @Override
    public void withdraw(int amount) {
        balance -= amount;
    }
}
"#,
    ),
    (
        "test/bank/AccountTest.java",
        r#"package bank;

import static org.junit.jupiter.api.Assertions.*;

import java.math.BigDecimal;
import java.util.*;
import org.junit.jupiter.api.*;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AccountTest {
  private static final int OPENING = 100, LARGE = OPENING * 10;
  private Account account;
  private final Set<String> log = new HashSet<>();
  private int count;

  @BeforeEach
  void open() {
    this.account = new Account(OPENING);
  }

  @AfterEach
  void close() {
    assertNotNull(account);
  }

  private void payIn(int times) {
    for (int i = 0; i < times; i++) {
      account.deposit(1);
    }
  }

  static class Note {
    String text;
    Note(String text) { this.text = text; }
  }

  /** Money that is paid in is there. */
  @Test
  @DisplayName("a deposit counts")
  void depositAdds() {
    account.deposit(5); /* five */
    payIn(2);
    count++;
    log.add(new Note("*/").text);
    assertEquals(new BigDecimal(107), new BigDecimal(account.balance()));
    assertEquals(Set.of("*" + "/"), log);
  }

  @Test
  void refusesAnOverdraft() {
    assertThrows(IllegalStateException.class, () -> account.withdraw(LARGE));
  }

  @Test void wrong() { assertEquals(1, account.balance()); }

  @Test
  void refusesADebt() {
    Assertions.assertThrows(IllegalArgumentException.class, () -> new Account(-1));
  }

  @Test
  void counts() {
    Runnable step = () -> count++;
    step.run();
    assertEquals(1, count);
  }

  @Disabled("later")
  @Test
  void later() {
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void small(int amount) {
    assertEquals(0, Account.fee(amount));
  }
}
"#,
    ),
];

/// The new sources, and a line for each test.
fn convert(texts: &Texts) -> (Vec<(String, String)>, Vec<String>) {
    let conversion =
        with(texts, |world, sources| motet_java::from_junit(world, sources).map_err(|error| vec![error])).unwrap();
    let fate = |test: motet_java::JunitTest| {
        format!("{} {}", test.name, test.fate.map_or_else(|why| format!("left: {why}"), |to| format!("to {to}")))
    };
    (texts_of(conversion.outputs), conversion.tests.into_iter().map(fate).collect())
}

/// What becomes of the last test among the members of a JUnit class.
fn fate(members: &str) -> String {
    let subject = "import java.awt.List; class A { List items; A() { } void add(int n) { } void add() { } int size() { return 0; } static A of() { return null; } }";
    let suite = format!("import org.junit.jupiter.api.*; import java.util.List; class ATest {{ {members} }}");
    convert(&[("A.java", subject), ("ATest.java", &suite)]).1.pop().unwrap()
}

#[test]
fn tests_move_beside_what_they_test() {
    let (texts, fates) = convert(&BANK);
    let moved = [
        "AccountTest.depositAdds to Account.deposit(int)",
        "AccountTest.refusesAnOverdraft to Account.withdraw(int)",
        "AccountTest.wrong to Account.balance()",
        "AccountTest.refusesADebt to Account",
    ];
    assert_eq!(fates[..4], moved);
    assert!(fates[4..].iter().all(|fate| fate.contains("left: ")), "{fates:?}");
    assert_has(&texts[0].1, &["Account account = new Current(OPENING);", "payIn(account, 2);", "// a deposit counts"]);
    assert_eq!(texts[1].1, BANK[1].1);
    assert!(texts[2].1.contains("void counts()") && !texts[2].1.contains("depositAdds"));
}

#[test]
fn verdicts_stay_and_a_subclass_is_caught() {
    if !has_java() {
        return;
    }
    let mut before = run(&BANK, LONG).unwrap();
    before.sort();
    assert_eq!(unpassed(&before), ["Failed AccountTest / wrong", "Skipped AccountTest / later"]);
    let texts = convert(&BANK).0;
    let after = run(&Vec::from_iter(texts.iter().map(|(path, text)| (path.as_str(), text.as_str()))), LONG).unwrap();
    let expected = [
        "Failed Account / wrong on balance()",
        "Failed Savings / refusesAnOverdraft on withdraw(int)",
        "Failed Savings / wrong on balance()",
        "Skipped AccountTest / later",
    ];
    assert_eq!(unpassed(&after), expected);
    assert_eq!(after.iter().filter(|result| !result.contains("Savings /")).count(), before.len());
}

#[test]
fn the_member_is_the_one_named_or_acted_on() {
    assert_eq!(
        fate("@Test void grows() { A a = new A(); a.add(f(1, 2)); assertEquals(1, a.size()); }"),
        "ATest.grows to A.add(int)"
    );
    assert_eq!(
        fate("@Test void testSize() { A a = new A(); a.add(); assertEquals(1, a.size()); }"),
        "ATest.testSize to A.size()"
    );
    assert_eq!(fate("@Test void empty() { assertEquals(0, A.of().size()); }"), "ATest.empty to A.of()");
}

#[test]
fn a_test_that_might_change_its_meaning_is_left() {
    for (members, reason) in [
        ("@Test void t() { assertTrue(true); }", "it makes no `A` with `new`"),
        ("@Test void t(TestInfo info) { new A(); }", "it has parameters"),
        ("@Test(timeout = 1) void t() { new A(); }", "it has `@Test(…)`"),
        ("@BeforeAll static void all() { } @Test void t() { new A(); }", "`all` has `@BeforeAll`"),
        ("static int n; @Test void t() { new A().add(n++); }", "shares the field `n`"),
        ("@Test void t() { new A(); print(this); }", "it uses `this`"),
        ("@Test void t() { new A(); getClass(); }", "it uses `getClass`"),
        ("@Test void t() { new A(); List<A> all; }", "`List` means something else in `A`"),
        ("int size() { return 1; } @Test void t() { new A().add(size()); }", "`size` means something else in `A`"),
        ("A a; void reset() { a = new A(); } @Test void t() { reset(); }", "`reset` changes or hides a field"),
        ("A a; @BeforeEach void s() { a = new A(); } @Test void t() { A a; }", "`a` is both a field and a variable"),
        ("class Spy { } @Test void t() { new A(); new Spy(); }", "the inner class `Spy`"),
        ("@Nested class When { @Test void t() { new A(); } }", "nested in another"),
    ] {
        assert_has(&fate(members), &["left: ", reason]);
    }
}

#[test]
fn an_emptied_class_goes_and_junit_4_keeps_its_assertions() {
    let old = "import static org.junit.Assert.*; class ATest { @org.junit.Test void t() { assertEquals(\"why\", new A(), new A().copy()); } }";
    let new = "class ATests { @org.junit.jupiter.api.Test void u() { new A(); } }";
    let (texts, fates) = convert(&[
        ("A.java", "class A {\r\n\tA copy() { return this; }\r\n}"),
        ("ATest.java", old),
        ("ATests.java", new),
    ]);
    assert_eq!(Vec::from_iter(texts.iter().map(|(path, _)| path)), ["A.java", "ATests.java"]);
    let block =
        "\t/* Test static t {\r\n\t\tassertEquals(\"why\", new A(), new Current().copy());\r\n\t} */\r\n\tA copy()";
    assert_has(&texts[0].1, &["/* Test import static org.junit.Assert.assertEquals; */\r\n", block]);
    assert_has(&fates[1], &["another version of JUnit"]);
}

#[test]
fn a_test_follows_an_import_to_another_package_unless_it_needs_its_own() {
    let suite = "package t; import m.A; import m.Part;
        class ATest { @org.junit.Test void moves() { new A().f(new Part()); } @org.junit.Test void stays() { new A().f(new Spy()); } }";
    let (texts, fates) = convert(&[
        ("m/A.java", "package m; public class A extends Part { public void f(Part part) { } }"),
        ("m/Part.java", "package m; public class Part { public Part() { } }"),
        ("t/ATest.java", suite),
        ("t/Spy.java", "package t; class Spy extends m.Part { }"),
    ]);
    assert_eq!(
        fates,
        ["ATest.moves to A.f(Part)", "ATest.stays left: it uses `Spy`, which is not in the package of `A`"]
    );
    assert!(!texts[0].1.contains("import"), "{}", texts[0].1);
}

#[test]
fn an_emptied_class_stays_if_another_file_names_it() {
    let suite = "class ATest { static final int N = 1; @org.junit.Test void t() { new A(); } }";
    let (texts, _) =
        convert(&[("A.java", "class A { }"), ("ATest.java", suite), ("B.java", "class B { int n = ATest.N; }")]);
    assert!(texts[1].1.contains("N = 1") && !texts[1].1.contains("void t()"), "{texts:?}");
}
