//! A JUnit class's fields, set-up and helpers, and which of them some code needs.

use indexmap::IndexSet;
use motet_base::Span;

use super::code::{Code, Use};
use super::{Reason, TESTS};
use crate::classes::{ClassId, Classes, Known};
use crate::sources::File;
use crate::syntax::{Member, MemberKind, Modifiers};

const BEFORE: [&str; 2] = ["BeforeEach", "Before"];
const AFTER: [&str; 2] = ["AfterEach", "After"];
/// Annotations that change no verdict.
const HARMLESS: [&str; 3] = ["DisplayName", "SuppressWarnings", "SafeVarargs"];
/// Words that mean something else inside the class that is tested.
const BOUND_WORDS: [&str; 8] = ["super", "Current", "inherited", "getClass", "hashCode", "wait", "notify", "notifyAll"];

pub(super) struct Fixture<'c, 's> {
    pub classes: &'c Classes<'s>,
    pub suite: ClassId,
    pub subject: ClassId,
    /// Its instance fields.
    pub fields: Vec<&'s Member>,
    pub befores: Vec<Code<'s>>,
    pub afters: Vec<Code<'s>>,
}

/// What some code uses, itself or through helpers.
#[derive(Default)]
pub(super) struct Needs<'s> {
    pub fields: IndexSet<&'s str>,
    pub helpers: IndexSet<(&'s str, bool)>,
    pub names: IndexSet<&'s str>,
}

/// Refuses the first annotation that is not known to be safe.
pub(super) fn check_annotations(modifiers: &Modifiers, allowed: &[&str], whose: &str) -> Result<(), Reason> {
    let is_safe = |name, has_arguments: bool| HARMLESS.contains(&name) || allowed.contains(&name) && !has_arguments;
    match modifiers.annotations.iter().find(|annotation| !is_safe(&annotation.name, annotation.has_arguments)) {
        Some(found) => Err(format!("{whose} has `@{}{}`", found.name, if found.has_arguments { "(…)" } else { "" })),
        None => Ok(()),
    }
}

impl<'c, 's> Fixture<'c, 's> {
    pub fn of(classes: &'c Classes<'s>, suite: ClassId, subject: ClassId) -> Result<Self, Reason> {
        let Known { file, syntax, .. } = classes[suite];
        check_annotations(&syntax.modifiers, &[], "its class")?;
        if !syntax.supertypes.is_empty()
            || classes.all.iter().any(|class| class.parents.iter().any(|(id, _)| *id == suite))
        {
            return Err("its class inherits from another, or another from it".into());
        } else if syntax.has_initializer
            || classes[suite].constructors().next().is_some()
            || syntax.modifiers.is_abstract
        {
            return Err("its class is abstract, or has a constructor or an initializer".into());
        }
        for member in syntax.members.iter().filter(|member| !member.modifiers.has_annotation(&TESTS)) {
            check_annotations(&member.modifiers, &[BEFORE, AFTER].concat(), &format!("its class's `{}`", member.name))?;
        }
        let steps = |annotations: &[&str]| {
            let step = |member: &Member| {
                let code = member.code.map(|body| Code::new(file, body)).filter(|code| !code.words.contains(&"return"));
                code.filter(|_| member.parameters.is_empty())
                    .ok_or_else(|| format!("`{}` has parameters or a `return`", member.name))
            };
            syntax
                .members
                .iter()
                .filter(|member| member.modifiers.has_annotation(annotations))
                .map(step)
                .collect::<Result<_, _>>()
        };
        let fields = syntax
            .members
            .iter()
            .filter(|member| member.kind == MemberKind::Field && !member.modifiers.is_static)
            .collect();
        Ok(Fixture { classes, suite, subject, fields, befores: steps(&BEFORE)?, afters: steps(&AFTER)? })
    }

    pub fn file(&self) -> &'s File {
        self.classes[self.suite].file
    }

    pub fn field(&self, used: Use) -> Option<&'s Member> {
        self.fields.iter().copied().find(|field| !used.is_call && field.name == used.name)
    }

    pub fn type_of(&self, field: &Member) -> &'s str {
        self.file().text(field.head)
    }

    /// The methods, or else the constants and classes, that have a name. Each comes without its modifiers.
    pub fn declarations(&self, name: &str, is_call: bool) -> Result<Vec<(Span, Option<&'s Member>)>, Reason> {
        let (syntax, mut found) = (self.classes[self.suite].syntax, Vec::new());
        for member in
            syntax.members.iter().filter(|member| member.name == name && is_call == (member.kind == MemberKind::Method))
        {
            if member.modifiers.has_annotation(&[&TESTS[..], &BEFORE, &AFTER].concat()) {
                return Err(format!("it calls `{name}`, which JUnit calls too"));
            } else if !is_call && !member.modifiers.is_final {
                return Err(format!("it shares the field `{name}` with other tests"));
            }
            found.push((member.head.to(member.span), Some(member)));
        }
        if let Some(class) = self.classes.member_class(self.suite, name).filter(|_| !is_call) {
            if self.classes.enclosing_instance(class).is_some() {
                return Err(format!("it uses the inner class `{name}`"));
            }
            found.push((self.classes[class].syntax.span, None));
        }
        Ok(found)
    }

    pub fn gather(&self, code: &Code<'s>, needs: &mut Needs<'s>) -> Result<(), Reason> {
        let is_member =
            |used: &Use| self.classes[self.suite].syntax.members.iter().any(|member| member.name == used.name);
        let through_this = code.uses().filter(|used| used.follows_this && is_member(used)).count();
        let is_class = self.file().outline.classes.iter().any(|class| class.span == code.span);
        let bound = code
            .uses()
            .map(|used| used.name)
            .chain(code.words.iter().copied().filter(|word| *word == "super" && !is_class));
        if let Some(word) = bound
            .into_iter()
            .find(|word| BOUND_WORDS.contains(word) && !is_class || *word == self.classes[self.suite].name)
        {
            return Err(format!("it uses `{word}`"));
        } else if !is_class && code.words.iter().filter(|word| **word == "this").count() > through_this {
            return Err("it uses `this`".into());
        }
        for used in code.uses().filter(|used| !is_class || !used.follows_this) {
            if self.field(used).is_some() {
                needs.fields.extend((!is_class).then_some(used.name));
                continue;
            }
            let declarations = self.declarations(used.name, used.is_call)?;
            if declarations.is_empty() {
                needs.names.insert(used.name);
            } else if needs.helpers.insert((used.name, used.is_call)) {
                let gather = |(span, _)| motet_base::deeper(|| self.gather(&Code::new(self.file(), span), needs));
                declarations.into_iter().try_for_each(gather)?;
            }
        }
        Ok(())
    }

    /// The fields that a method of the JUnit class uses, which it will take as parameters.
    pub fn passed(&self, used: Use) -> Result<Vec<&'s Member>, Reason> {
        let mut needs = Needs::default();
        for (span, _) in self.declarations(used.name, true)?.into_iter().filter(|_| used.is_call) {
            self.gather(&Code::new(self.file(), span), &mut needs)?;
        }
        Ok(self.fields.iter().copied().filter(|field| needs.fields.contains(field.name.as_str())).collect())
    }
}
