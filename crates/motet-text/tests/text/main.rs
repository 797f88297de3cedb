//! The readers, on small texts.

mod rdf;
mod sql;
mod syntax;

use motet_base::Limits;
use motet_text::junit::{self, Outcome};

#[test]
fn a_report_gives_each_case_its_outcome() {
    let report = r#"<testsuites><testsuite name="s">
        <testcase classname="a.B" name="good"><system-out>error</system-out></testcase>
        <testcase classname="a.B" name="bad"><failure message="expected 1">trace</failure></testcase>
        <testcase classname="a.B" name="broken"><error>Oops
            at a.B</error></testcase>
        <testcase classname="a.B" name="later"><skipped/></testcase>
        <error>of the suite</error>
    </testsuite></testsuites>"#;
    let cases = junit::cases(report, Limits::default());
    let seen: Vec<_> = cases.iter().map(|case| (&*case.name, case.outcome, &*case.message)).collect();
    let expected = [
        ("good", Outcome::Passed, ""),
        ("bad", Outcome::Failed, "expected 1"),
        ("broken", Outcome::Failed, "Oops"),
        ("later", Outcome::Skipped, ""),
    ];
    assert_eq!(seen, expected);
    assert_eq!(junit::cases("<pom><testcase name='a'/></pom>", Limits::default()), []);
}
