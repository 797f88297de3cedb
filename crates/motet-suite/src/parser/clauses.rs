//! What stands between a test's braces.

use motet_base::{Diagnostic, Result};
use motet_notation::syntax::{Block, Text, Word};
use motet_notation::{Kind, Scanner};

use crate::syntax::*;

const CLAUSES: [&str; 15] = [
    "given",
    "expect",
    "assert",
    "assume",
    "allow",
    "masking",
    "scope",
    "seed",
    "with",
    "for",
    "when",
    "super",
    "conformance",
    "textual",
    "semantic",
];
const GIVENS: [&str; 4] = ["each", "some", "any", "covering"];
const EXPECTATIONS: [&str; 6] = ["not", "exactly", "file", "stdout", "error", "snapshot"];

pub(super) fn body(scanner: &mut Scanner) -> Result<Body> {
    let (mut objects, mut clauses) = (Block::empty(scanner.span()), Vec::new());
    let mut first_object = None;
    let whole = scanner.enclosed("{", "}", |scanner| {
        if at_clause(scanner) {
            return clause(scanner).map(|clause| clauses.push(clause));
        }
        if !scanner.at_element() {
            return Err(scanner.expected("a clause or an object").suggesting(scanner.text(), CLAUSES));
        }
        first_object.get_or_insert(scanner.span());
        // `expct { Male {} }` reads as an object up to its second brace.
        let first = scanner.text();
        let is_misspelt = scanner.after().at("{") && first.starts_with(char::is_lowercase);
        let hint = |error: Diagnostic| if is_misspelt { error.suggesting(first, CLAUSES) } else { error };
        scanner.element(&mut objects).map_err(hint)
    })?;
    objects.span = first_object.unwrap_or(whole);
    Ok(Body { objects, clauses })
}

fn at_clause(scanner: &Scanner) -> bool {
    CLAUSES.iter().any(|keyword| scanner.at_keyword(keyword))
}

fn clause(scanner: &mut Scanner) -> Result<Clause> {
    let keyword = scanner.text();
    let mut head = scanner.advance();
    let kind = match keyword {
        "given" if scanner.at("files") && scanner.after().kind() == Kind::String => {
            head = head.to(scanner.advance());
            ClauseKind::GivenFiles(scanner.string("a folder")?)
        }
        "given" => {
            let model = model_name(scanner, &GIVENS)?;
            head = head.to(if GIVENS.contains(&scanner.text()) { scanner.span() } else { head });
            ClauseKind::Given(model, given(scanner)?)
        }
        "expect" => {
            let mut model = model_name(scanner, &EXPECTATIONS)?;
            head = head.to(if EXPECTATIONS.contains(&scanner.text()) { scanner.span() } else { head });
            let expect = expect(scanner, &mut model)?;
            ClauseKind::Expect(model, expect)
        }
        "assert" => ClauseKind::Assert(scanner.ocl()?),
        "assume" => ClauseKind::Assume(scanner.ocl()?),
        "when" => ClauseKind::When(scanner.ocl()?),
        "conformance" => ClauseKind::Level(Level::Conformance, scanner.ocl()?),
        "textual" => ClauseKind::Level(Level::Textual, scanner.ocl()?),
        "semantic" => ClauseKind::Level(Level::Semantic, scanner.ocl()?),
        "scope" => ClauseKind::Scope(number(scanner)?),
        "seed" => ClauseKind::Seed(number(scanner)?),
        "masking" => ClauseKind::Masking(scanner.string("a regular expression in double quotes")?),
        "with" => ClauseKind::With(listed(scanner, |scanner| {
            let name = scanner.word("`self` or a parameter")?;
            scanner.expect("=")?;
            Ok((name, scanner.item()?))
        })?),
        "for" => ClauseKind::For(listed(scanner, |scanner| {
            let name = scanner.word("a variable")?;
            scanner.expect(":")?;
            Ok((name, scanner.path("a class")?))
        })?),
        "allow" => {
            let kind = allowance(scanner)?;
            head = scanner.since(head);
            kind
        }
        _ => ClauseKind::Super,
    };
    Ok(Clause { kind, head })
}

/// One or more items with commas between them. A comma before the next clause ends the list.
fn listed<T>(scanner: &mut Scanner, item: impl Fn(&mut Scanner) -> Result<T>) -> Result<Vec<T>> {
    let mut items = vec![item(scanner)?];
    while scanner.eat(",") && !at_clause(scanner) && !scanner.at("}") {
        items.push(item(scanner)?);
    }
    Ok(items)
}

fn number(scanner: &mut Scanner) -> Result<u64> {
    let number = scanner.text().parse().map_err(|_| scanner.expected("a whole number"))?;
    scanner.advance();
    Ok(number)
}

/// `IN` in `given IN { … }`, `given IN smiths` or `expect OUT exactly "…"`. In `given smiths` the name is a fixture's.
fn model_name(scanner: &mut Scanner, keywords: &[&str]) -> Result<Option<Word>> {
    let after = scanner.after();
    let names_a_fixture = after.at_name() && !after.at_new_line() && !at_clause(&after) && !after.after().at(":");
    let goes_on = after.at("{") || after.kind() == Kind::String || keywords.contains(&after.text()) || names_a_fixture;
    let is_model = scanner.at_name() && !keywords.contains(&scanner.text()) && goes_on;
    is_model.then(|| scanner.word("a model")).transpose()
}

fn given(scanner: &mut Scanner) -> Result<Given> {
    Ok(match scanner.text() {
        "each" => Given::Each(scanner.skip().string("a pattern of file names in double quotes")?),
        "some" => Given::Some(layers(scanner.skip())?),
        "covering" => Given::Covering(listed(scanner.skip(), |scanner| scanner.word("a criterion"))?),
        _ if scanner.eat("any") => Given::Any,
        _ if scanner.kind() == Kind::String => Given::File(scanner.string("a file")?),
        _ => Given::Objects(layers(scanner)?),
    })
}

/// Fixtures and blocks, joined by `+`.
pub(super) fn layers(scanner: &mut Scanner) -> Result<Vec<Layer>> {
    let mut layers = Vec::new();
    while layers.is_empty() || scanner.eat("+") {
        layers.push(match scanner.at("{") {
            true => Layer::Block(scanner.block()?),
            false => Layer::Fixture(scanner.word("`{` or the name of a `model`")?),
        });
    }
    Ok(layers)
}

fn expect(scanner: &mut Scanner, model: &mut Option<Word>) -> Result<Expect> {
    let keyword = scanner.text();
    if keyword == "{" {
        return Ok(Expect::Pattern(scanner.block()?));
    }
    if !EXPECTATIONS.contains(&keyword) {
        let what = "`{`, `not`, `exactly`, `file`, `stdout`, `error` or `snapshot`";
        return Err(scanner.expected(what).suggesting(model.map_or(keyword, |word| word.name.as_str()), EXPECTATIONS));
    }
    scanner.advance();
    if matches!(keyword, "not" | "exactly") && model.is_none() {
        *model = model_name(scanner, &[])?;
    }
    if let Some(word) = model.filter(|_| matches!(keyword, "file" | "stdout" | "error")) {
        return Err(Diagnostic::error(word.span, format!("`expect {keyword}` is about no model")));
    }
    Ok(match keyword {
        "not" => Expect::Not(scanner.block()?),
        "exactly" if scanner.kind() == Kind::String => Expect::ExactlyPath(scanner.string("a file or a folder")?),
        "exactly" => Expect::Exactly(layers(scanner)?),
        "file" => {
            let path = scanner.string("the file's path in double quotes")?;
            Expect::File { path, text: scanner.string("the file's text in double quotes")? }
        }
        "stdout" => Expect::Stdout(scanner.string("the text in double quotes")?),
        "error" => Expect::Error(scanner.string("a part of the message in double quotes")?),
        _ => Expect::Snapshot,
    })
}

fn allowance(scanner: &mut Scanner) -> Result<ClauseKind> {
    if scanner.eat("errors") {
        return Ok(ClauseKind::AllowErrors);
    }
    scanner.expect("invalid")?;
    if scanner.eat("input") {
        return Ok(ClauseKind::AllowInvalidInput);
    }
    if !scanner.eat("output") {
        return Err(scanner.expected("`input` or `output`"));
    }
    let names_some = scanner.at_name() && !at_clause(scanner) && !scanner.at_element();
    Ok(ClauseKind::AllowInvalidOutput(if names_some { listed(scanner, exception)? } else { Vec::new() }))
}

/// `Column.type`, `SomeInvariant` or `duplicate-id`.
fn exception(scanner: &mut Scanner) -> Result<Text> {
    let first = scanner.word("`Class.feature` or a constraint's name")?;
    let sign = scanner.text();
    let text = match sign {
        "." | "-" => format!("{}{sign}{}", first.name, scanner.skip().word("a feature")?.name),
        _ => first.name.to_string(),
    };
    Ok(Text { text: text.into(), span: scanner.since(first.span) })
}
