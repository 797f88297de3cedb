//! The JUnit classes that run the woven methods.

use std::fmt::Write;
use std::path::Path;

use super::Unit;
use crate::encoding::escaped;
use crate::hierarchy::{Code, PACKAGE_TESTS};
use crate::plan::{Case, Plan};

/// A string by which `Woven.java` finds a test's method.
pub(super) fn address(code: &Code) -> String {
    format!("\"{}#{}\"", code.class, code.method)
}

pub(super) fn drivers<'s>(plan: &Plan<'s>) -> Vec<Unit<'s>> {
    let cases: Vec<_> = plan.cases.iter().filter(|case| case.runs).collect();
    cases.chunk_by(|a, b| a.driver.0 == b.driver.0).map(|cases| driver(plan, cases)).collect()
}

fn driver<'s>(plan: &Plan<'s>, cases: &[&Case<'s>]) -> Unit<'s> {
    let Case { owner, file, class, driver: (qualified, _), .. } = cases[0];
    let (package, name) = qualified.rsplit_once('.').unwrap_or(("", qualified));
    let mut text = if package.is_empty() { String::new() } else { format!("package {package};\n\n") };
    // The annotations are spelled out, since the package may have a class of its own called `Test` or `Order`.
    let _ = writeln!(
        text,
        "@org.junit.jupiter.api.DisplayName(\"{owner}\")\n\
         @org.junit.jupiter.api.TestMethodOrder(org.junit.jupiter.api.MethodOrderer.OrderAnnotation.class)\n\
         class {name} {{"
    );
    for (order, case) in cases.iter().enumerate() {
        let code = plan.code(case.id);
        let tested = class.map_or(code.class.clone(), |class| plan.classes[class].binary_name());
        let constant = case.constant.map_or("null".into(), |constant| format!("\"{constant}\""));
        let _ = writeln!(
            text,
            "{}  @org.junit.jupiter.api.Test\n  \
             @org.junit.jupiter.api.Order({order})\n  \
             @org.junit.jupiter.api.DisplayName(\"{} ({})\")\n  \
             void {}() {{\n    motet.Woven.test(\"{tested}\", {constant}, {});\n  }}",
            if order > 0 { "\n" } else { "" },
            case.test,
            case.origin,
            case.driver.1,
            address(code),
        );
    }
    let folder = Path::new(if class.is_some() { "" } else { PACKAGE_TESTS.0 });
    Unit { file, added: Some(folder.join(format!("{name}.java"))), text: escaped(&(text + "}\n"), 0x7F), edits: None }
}
