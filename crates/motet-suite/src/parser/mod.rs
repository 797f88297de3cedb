//! The grammar of test files. It needs no metamodel, so tests can come first.

mod clauses;

use motet_base::{Diagnostic, Limits, Result, Source};
use motet_notation::syntax::Text;
use motet_notation::{Kind, Scanner};

use self::clauses::{body, layers};
use crate::syntax::*;

const DECLARATIONS: [&str; 10] =
    ["test", "model", "import", "skip", "failing", "footprint", "objective", "design", "tests", "relevant"];

pub fn parse(source: &Source, limits: Limits) -> Result<File> {
    let (scanner, mut file) = (&mut Scanner::new(source, limits), File::default());
    while scanner.kind() != Kind::End {
        match scanner.text() {
            "import" => file.imports.push(scanner.skip().string("a file's name in double quotes")?),
            "model" => file.fixtures.push(fixture(scanner.skip())?),
            "relevant" => file.relevant.push(crate::covering::relevant(scanner.skip())?),
            _ => file.checks.push(check(scanner)?),
        }
    }
    Ok(file)
}

fn fixture(scanner: &mut Scanner) -> Result<Fixture> {
    let name = scanner.word("the model's name")?;
    scanner.expect("of")?;
    let metamodel = scanner.word("a metamodel")?;
    scanner.eat("=");
    Ok(Fixture { name, metamodel, model: layers(scanner)? })
}

fn modifier(scanner: &mut Scanner) -> Option<Modifier> {
    [("skip", Modifier::Skip), ("failing", Modifier::Failing)]
        .into_iter()
        .find(|word| scanner.eat(word.0))
        .map(|word| word.1)
}

fn check(scanner: &mut Scanner) -> Result<Check> {
    let modifier = modifier(scanner);
    let (start, keyword) = (scanner.span(), scanner.text());
    if keyword == "tests" && modifier == Some(Modifier::Failing) {
        return Err(Diagnostic::error(start, "`failing` stands before one `test`, not before `tests of`"));
    }
    if !matches!(keyword, "test" | "tests" | "footprint" | "objective" | "design") {
        let what = if modifier.is_some() { "`test`" } else { "`test`, `model` or `import`" };
        return Err(scanner.expected(what).suggesting(keyword, DECLARATIONS));
    }
    scanner.advance();
    if keyword == "tests" {
        let tests = inherited_tests(scanner)?;
        let name = Text { text: tests.owner.to_string().into(), span: tests.owner.span };
        return Ok(Check { modifier, span: start.to(name.span), name, kind: CheckKind::Inherited(tests) });
    }
    let name = scanner.string(&format!("the {keyword}'s name in double quotes"))?;
    scanner.expect("of")?;
    let subject = scanner.word("a metamodel, a program or a chain")?;
    let kind = match keyword {
        "test" => {
            let member = scanner.eat(".").then(|| scanner.word("a rule, helper, operation or template")).transpose()?;
            CheckKind::Test(Test { subject, member, invalid: invalid(scanner)?, body: body(scanner)? })
        }
        "footprint" => {
            let Body { objects, mut clauses } = body(scanner)?;
            if !objects.elements.is_empty() {
                return Err(Diagnostic::error(objects.span, "a footprint's objects belong in `expect { … }`"));
            }
            clauses.insert(0, Clause { kind: ClauseKind::Given(None, Given::Any), head: start.to(name.span) });
            CheckKind::Footprint(Test { subject, member: None, invalid: None, body: Body { objects, clauses } })
        }
        "design" => {
            let pattern = scanner.block()?;
            scanner.expect("yields")?;
            CheckKind::Design(Design { subject, pattern, yields: scanner.item()? })
        }
        _ => {
            let after = scanner.eat("after").then(|| scanner.word("a step of the chain")).transpose()?;
            let is_impossible = scanner.eat("impossible");
            CheckKind::Objective(Objective { subject, after, is_impossible, pattern: scanner.block()? })
        }
    };
    Ok(Check { modifier, span: start.to(name.span), name, kind })
}

fn invalid(scanner: &mut Scanner) -> Result<Option<Invalid>> {
    let span = scanner.span();
    if !scanner.eat("invalid") {
        return Ok(None);
    }
    let because = if scanner.eat("because") { scanner.reasons(|_| true)? } else { Vec::new() };
    Ok(Some(Invalid { because, span }))
}

fn inherited_tests(scanner: &mut Scanner) -> Result<InheritedTests> {
    scanner.expect("of")?;
    let owner = scanner.path("a class or a package")?;
    let mut members = Vec::new();
    scanner.enclosed("{", "}", |scanner| member(scanner).map(|member| members.push(member)))?;
    Ok(InheritedTests { owner, members })
}

fn member(scanner: &mut Scanner) -> Result<Member> {
    const KEYWORDS: [&str; 5] = ["test", "redefine", "select", "rename", "unify"];
    let modifier = modifier(scanner);
    let start = scanner.span();
    let redefines = scanner.eat("redefine");
    let keyword = scanner.text();
    if modifier.is_some() || redefines {
        scanner.expect("test")?;
    } else if KEYWORDS.contains(&keyword) {
        scanner.advance();
    } else {
        return Err(scanner
            .expected("`test`, `redefine`, `select`, `rename` or `unify`")
            .suggesting(keyword, KEYWORDS));
    }
    let name = scanner.path("the test's name")?;
    let on = scanner.eat("on").then(|| scanner.word("an operation, helper or feature")).transpose()?;
    let span = scanner.since(start);
    let shape = match (keyword, name.simple().is_some()) {
        ("select", true) if on.is_none() => Some("name the class to select from, as in `select Horse::steady`"),
        ("rename", true) => Some("name the class whose test is renamed, as in `rename Horse::steady as calm`"),
        ("select" | "rename", _) | (_, true) => None,
        (_, false) => Some("a test's name is one word"),
    };
    if let Some(message) = shape {
        return Err(Diagnostic::error(name.span, message));
    }
    let kind = match keyword {
        "select" => MemberKind::Select,
        "unify" => MemberKind::Unify,
        "rename" => MemberKind::Rename(scanner.expect("as").and_then(|_| scanner.word("the test's new name"))?),
        _ => MemberKind::Test { modifier, redefines, body: body(scanner)? },
    };
    Ok(Member { kind, name, on, span })
}
