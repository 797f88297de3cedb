//! A JUnit test with its fixture written into it.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use motet_base::Span;

use super::code::{Code, Use};
use super::fixture::{Fixture, Needs, check_annotations};
use super::{Reason, layout};
use crate::edits::Edits;
use crate::syntax::Member;

/// A test that needs nothing of its JUnit class any more.
pub(super) struct Inlined<'s> {
    pub statements: String,
    /// By where they are declared.
    pub helpers: BTreeMap<Span, Helper>,
    /// The other names that it uses.
    pub names: IndexSet<&'s str>,
    pub makes_current: bool,
}

/// A method, a constant or a class that a test uses.
pub(super) struct Helper {
    pub name: String,
    /// Its static declaration.
    pub text: String,
}

/// How a field becomes a variable.
enum Declared {
    /// A statement at the start.
    By(String),
    /// The set-up assigns to it here before anything else, so a type in front declares it.
    At(Span),
}

impl<'s> Fixture<'_, 's> {
    pub fn inline(&self, test: &Member) -> Result<Inlined<'s>, Reason> {
        check_annotations(&test.modifiers, &["Test"], "it")?;
        let body = Code::new(self.file(), test.code.filter(|_| test.parameters.is_empty()).ok_or("it has parameters")?);
        let steps: Vec<_> = self.befores.iter().chain([&body]).chain(&self.afters).collect();
        let mut needs = Needs::default();
        steps.iter().try_for_each(|code| self.gather(code, &mut needs))?;
        // A value that is made from another field may change that one, so it is made even if it is never read.
        let values: Vec<_> = self
            .fields
            .iter()
            .filter_map(|field| Some((field.name.as_str(), Code::new(self.file(), field.code?))))
            .collect();
        needs.fields.extend(
            values
                .iter()
                .filter(|(_, value)| value.uses().any(|used| self.field(used).is_some()))
                .map(|(name, _)| *name),
        );
        let mut evaluated = Vec::new();
        for (name, value) in values.iter().rev() {
            if needs.fields.contains(name) {
                self.gather(value, &mut needs)?;
                evaluated.insert(0, value);
            }
        }
        evaluated.extend(&steps);
        let fields: Vec<_> = self.fields.iter().filter(|field| needs.fields.contains(field.name.as_str())).collect();
        fields.iter().try_for_each(|field| self.gather(&Code::new(self.file(), field.head), &mut needs))?;
        if let Some(name) = evaluated.iter().flat_map(|code| &code.variables).find(|name| needs.fields.contains(*name))
        {
            return Err(format!("`{name}` is both a field and a variable"));
        }

        let (mut lines, mut typed) = (layout::description(self.classes[self.suite].file, test), Vec::new());
        for field in fields {
            match self.declaration(field, &evaluated)? {
                Declared::By(line) => lines.push(line),
                Declared::At(assignment) => typed.push((assignment, self.type_of(field))),
            }
        }
        let subject = &self.classes[self.subject];
        let statements = |code: &Code<'s>| Ok::<_, Reason>(layout::unbraced(&self.rewrite(code, &typed, true)?));
        for before in &self.befores {
            let text = statements(before)?;
            lines.push(if before.variables.is_empty() { text } else { layout::braced(subject, &text) });
        }
        lines.push(self.afters.iter().try_fold(statements(&body)?, |text, after| {
            Ok::<_, Reason>(format!(
                "try {} finally {}",
                layout::braced(subject, &text),
                layout::braced(subject, &statements(after)?)
            ))
        })?);
        lines.retain(|line| !line.is_empty());

        let mut helpers = BTreeMap::new();
        for &(name, is_call) in &needs.helpers {
            helpers.extend(self.helpers(name, is_call)?);
        }
        let statements = lines.join("\n");
        let makes_current =
            helpers.values().map(|helper| &helper.text).chain([&statements]).any(|text| text.contains("new Current"));
        Ok(Inlined { statements, helpers, names: needs.names, makes_current })
    }

    fn declaration(&self, field: &Member, evaluated: &[&Code<'s>]) -> Result<Declared, Reason> {
        let (ty, name) = (self.type_of(field), field.name.as_str());
        if Code::new(self.file(), field.name_span.to(field.span)).word(0, 1) == "[" {
            return Err(format!("the field `{name}` has brackets after its name"));
        }
        let is_passed = |used: Use| self.passed(used).is_ok_and(|fields| fields.iter().any(|other| other.name == name));
        let mentions = evaluated.iter().flat_map(|&code| code.uses().map(move |used| (code, used)));
        let mentions: Vec<_> =
            mentions.filter(|&(_, used)| used.name == name && !used.is_call || is_passed(used)).collect();
        let first = mentions.first().filter(|(code, used)| {
            let start = used.at - if used.follows_this { 2 } else { 0 };
            let is_statement = code.depth(start) == 1 && matches!(code.word(start, -1), "{" | ";" | "}");
            field.code.is_none()
                && is_statement
                && code.word(used.at, 1) == "="
                && self.befores.iter().any(|before| before.span == code.span)
        });
        let values =
            mentions.iter().filter(|(code, used)| code.is_assigned(*used)).count() + usize::from(first.is_none());
        if values > 1 && evaluated.iter().any(|code| code.captures()) {
            return Err(format!("the field `{name}` changes, so a lambda or a class could not use it as a variable"));
        }
        let value = match (first, field.code, ty) {
            (Some((code, used)), ..) if code.variables.is_empty() => {
                return Ok(Declared::At(code.tokens[used.at].span));
            }
            (Some(_), ..) => return Ok(Declared::By(format!("{ty} {name};"))),
            (_, Some(value), _) => self.rewrite(&Code::new(self.file(), value), &[], true)?,
            (.., "boolean") => "false".into(),
            (.., "byte" | "char" | "short" | "int" | "long" | "float" | "double") => "0".into(),
            _ => "null".into(),
        };
        Ok(Declared::By(format!("{ty} {name} = {value};")))
    }

    fn helpers(&self, name: &'s str, is_call: bool) -> Result<Vec<(Span, Helper)>, Reason> {
        let passed = self.passed(Use { name, at: 0, is_call, follows_this: false })?;
        let privacy = if self.classes[self.subject].is_interface() { "" } else { "private " };
        let declare = |(span, member): (Span, Option<&Member>)| {
            let code = Code::new(self.file(), span);
            let is_passed = |name: &str| passed.iter().any(|field| field.name == name);
            if code.variables.iter().any(|name| is_passed(name))
                || code.uses().any(|used| is_passed(used.name) && code.is_assigned(used))
            {
                return Err(format!("`{name}` changes or hides a field"));
            }
            let (head, start, end) = match member {
                Some(_) if is_call => (String::new(), span, ""),
                Some(field) => (format!("final {} ", self.type_of(field)), field.name_span, ";"),
                None => {
                    let is_dropped = |word: &&&str| matches!(**word, "public" | "protected" | "private" | "static");
                    (String::new(), code.tokens[code.words.iter().take_while(is_dropped).count()].span, "")
                }
            };
            // A constant may share its declaration with others.
            let last = member.filter(|_| !is_call).and_then(|field| field.code).unwrap_or(span);
            let text = self.rewrite(&Code::new(self.file(), start.to(last)), &[], is_call)?;
            let text = format!("{privacy}static {head}{}{end}", layout::dedented(&text));
            Ok((start, Helper { name: name.into(), text }))
        };
        self.declarations(name, is_call)?.into_iter().map(declare).collect()
    }

    /// Code as it is to stand in the class that is tested. `typed` are the assignments that become declarations.
    fn rewrite(&self, code: &Code<'s>, typed: &[(Span, &str)], makes_current: bool) -> Result<String, Reason> {
        let (mut edits, members) = (Edits::default(), &self.classes[self.suite].syntax.members);
        for used in code.uses() {
            let span = code.tokens[used.at].span;
            if used.follows_this && makes_current {
                edits.splice(code.tokens[used.at - 2].span.start as usize..span.start as usize, "");
            }
            if let Some((_, ty)) = typed.iter().find(|(assignment, _)| *assignment == span) {
                edits.insert(span.start as usize, format!("{ty} "));
            }
            let is_declared = members.iter().any(|member| member.name_span == span);
            let passed = |field: &&Member| {
                if is_declared { format!("{} {}", self.type_of(field), field.name) } else { field.name.clone() }
            };
            let passed: Vec<_> = self.passed(used)?.iter().map(passed).collect();
            if !passed.is_empty() {
                let comma = if code.word(used.at, 2) == ")" { "" } else { ", " };
                edits.insert(code.tokens[used.at + 1].span.end as usize, passed.join(", ") + comma);
            }
            if makes_current && used.name == self.classes[self.subject].name && is_under_test(code, used.at) {
                edits.splice(code.tokens[used.at - 1].span.to(span).range(), "new Current");
            }
        }
        Ok(edits.apply(&self.file().source, code.span.range()))
    }
}

/// Whether the name at `at` is that of an object which is made to be tested. One that is only an argument, such as an
/// expected value, keeps its class.
fn is_under_test(code: &Code, at: usize) -> bool {
    let is_plain = code.word(at, -1) == "new" && matches!(code.word(at, 1), "(" | "<");
    let after = is_plain.then(|| code.creation_end(at - 1)).flatten().map(|end| code.word(end, 1));
    after.is_some_and(|after| after != "{" && (after == "." || !matches!(code.word(at, -2), "(" | ",")))
}
