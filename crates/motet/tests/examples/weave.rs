//! `motet weave` on the accounts.

use std::io::Write;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::{Example, Output, files_in, motet};

const SAVINGS: &str = "src/main/java/bank/Savings.java";

fn weave(example: &Example, arguments: &[&str]) -> Output {
    motet(example.0.path(), &[&["weave", "."], arguments].concat())
}

#[test]
fn the_accounts_are_listed_woven_and_stripped() {
    let example = Example::new("accounts");
    let listed = weave(&example, &["--list"]).stdout;
    assert!(
        listed.contains("StopsAtTheLimit on withdraw(int) — introduced by Account, redefined by Credit"),
        "{listed}"
    );

    assert_eq!(weave(&example, &["--out", "woven"]).stderr, "wrote 4 Java sources to woven, with 11 tests\n");
    assert!(example.read("woven/src/test/java/bank/SavingsWovenTest.java").contains("Adds on deposit(int)"));

    let stripped: Value =
        serde_json::from_str(&weave(&example, &["--strip", "--out", "plain", "--format", "json"]).stdout).unwrap();
    assert_eq!(stripped["files"].as_array().unwrap().len(), files_in(&example.0.path().join("plain/src")).len() + 1);
    let [source, plain, main] = ["", "plain/", "woven/"].map(|folder| example.read(&format!("{folder}{SAVINGS}")));
    assert!(source.contains("assert") && !plain.contains("assert"));
    assert_eq!((plain.lines().count(), &plain), (source.lines().count(), &main));
}

#[test]
fn a_source_that_does_not_parse_is_refused_and_nothing_is_written() {
    let example = Example::new("accounts").with(SAVINGS, "FEE = 2;", "FEE = ;");
    let output = weave(&example, &["--out", "woven"]);
    assert!(output.status == 2 && output.stderr.contains("Savings.java:5:34"), "{}", output.stderr);
    assert!(!example.0.path().join("woven").exists());
}

#[test]
fn a_subclass_that_breaks_an_inherited_test_fails() {
    let has_jdk = Command::new("javac").arg("-version").output().is_ok();
    if !has_jdk || !Path::new("/usr/share/java/junit-platform-console-standalone.jar").exists() {
        return std::io::stderr().write_all(b"skipped: this test needs a JDK and junit5\n").unwrap();
    }
    let example = Example::new("accounts").with(SAVINGS, "super.withdraw(amount + FEE)", "deposit(-amount - FEE)");
    let Output { status, stdout, stderr } = weave(&example, &["--run", "--junit", "results.xml"]);
    assert_eq!((status, stdout.as_str()), (1, ""), "{stderr}");
    for part in ["`Savings` breaks a test that was introduced by Account", "Account.java:23:5", "10 passed", "1 failed"]
    {
        assert!(stderr.contains(part), "`{part}` is not in:\n{stderr}");
    }
    assert_eq!(example.read("results.xml").matches("<failure ").count(), 1);
}
