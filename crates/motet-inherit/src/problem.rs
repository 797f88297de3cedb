//! Conflicts and mistakes, and how they are told.

use std::fmt;

use motet_base::{Diagnostic, Span, World, listed};

use crate::{Hierarchy, Owner, Test, TestId};

/// What a class knows a test by.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Key {
    pub name: String,
    pub on: Option<String>,
}

/// A way to settle which version of a test a class has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    Select,
    Rename,
    Unify,
    Redefine,
}

/// One of the versions in a conflict.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    /// The class that wrote it, or that last chose it in this `way`.
    pub class: usize,
    pub way: Option<Way>,
    pub tests: Vec<TestId>,
}

/// A way out of a conflict, for the caller to write in its own syntax.
#[derive(Clone, Copy, Debug)]
pub struct Advice<'a> {
    pub way: Way,
    /// The class whose version is selected or renamed.
    pub class: &'a str,
    pub name: &'a str,
    pub on: Option<&'a str>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Problem {
    /// The paper's figure 4: unrelated classes introduce one name on a member that all have from `declarer`.
    Siblings {
        declarer: usize,
        tests: Vec<TestId>,
    },
    /// Its figures 5 and 6: a class inherits different tests of one name, or different redefinitions of one test.
    Clash {
        class: usize,
        key: Key,
        sources: Vec<Source>,
    },
    /// A test has an inherited name, and says that it redefines nothing.
    Unmarked {
        test: TestId,
        inherited: TestId,
    },
    /// A test is written twice, or settled twice.
    Twice {
        owner: Owner,
        key: Key,
        spans: [Span; 2],
    },
    NoSuchTest {
        class: usize,
        key: Key,
        span: Span,
        known: Vec<Key>,
    },
    NoSuchMember {
        class: usize,
        member: String,
        span: Span,
        known: Vec<String>,
    },
    NoSuperclass {
        class: usize,
        from: usize,
        span: Span,
    },
    /// A package's test is on a member, or redefines.
    NotOfPackage {
        test: TestId,
    },
    Cycle {
        class: usize,
    },
}

impl Key {
    pub(crate) fn of<T>(test: &Test<T>) -> Self {
        Key { name: test.name.clone(), on: test.on.clone() }
    }

    fn advice<'a>(&'a self, way: Way, class: &'a str) -> Advice<'a> {
        Advice { way, class, name: &self.name, on: self.on.as_deref() }
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "`{}`", self.name)?;
        self.on.iter().try_for_each(|member| write!(f, " on `{member}`"))
    }
}

impl Way {
    pub(crate) fn participle(self) -> &'static str {
        match self {
            Way::Select => "selected",
            Way::Rename => "renamed",
            Way::Unify => "unified",
            Way::Redefine => "redefined",
        }
    }
}

impl Problem {
    /// Whether this is only the meeting of tests that one of `earlier` is about.
    pub(crate) fn follows_from(&self, earlier: &[Problem]) -> bool {
        let Problem::Clash { sources, .. } = self else { return false };
        let covers = |tests: &[TestId]| sources.iter().flat_map(|source| &source.tests).all(|id| tests.contains(id));
        earlier.iter().any(|problem| matches!(problem, Problem::Siblings { tests, .. } if covers(tests)))
    }

    /// The error, with every source and the ways out. `spell` writes one of those in the user's syntax.
    pub fn diagnostic<T>(
        &self,
        hierarchy: &Hierarchy<T>,
        world: &World,
        spell: impl Fn(Advice) -> String,
    ) -> Diagnostic {
        let teller = Teller { hierarchy, world, spell: &spell };
        let named = |class: &usize| &hierarchy.classes[*class].name;
        match self {
            Problem::Siblings { declarer, tests } => teller.siblings(named(declarer), tests),
            Problem::Clash { class, key, sources } => teller.clash(*class, key, sources),
            Problem::Unmarked { test, inherited } => {
                let (class, written) = (hierarchy.name(test.owner), hierarchy.test(*test));
                let key = Key::of(written);
                let redefinition = spell(key.advice(Way::Redefine, class));
                Diagnostic::error(written.span, format!("`{class}` already inherits a test {key}"))
                    .with_note(teller.source(*inherited, ""))
                    .with_help(format!("give this one another name, or write `{redefinition}`"))
            }
            Problem::Twice { owner, key, spans: [first, second] } => {
                Diagnostic::error(*second, format!("`{}` defines the test {key} twice", hierarchy.name(*owner)))
                    .with_note(format!("the first time{}", teller.place(*first)))
            }
            Problem::NoSuchTest { class, key, span, known } => {
                let error = Diagnostic::error(*span, format!("`{}` has no test {key} to inherit", named(class)));
                match known.iter().find(|other| other.name == key.name) {
                    Some(other) if other.on.is_none() => error.with_help(format!("{other} is a test of the class")),
                    Some(other) => error.with_help(format!("did you mean {other}?")),
                    None => error.suggesting(&key.name, known.iter().map(|other| &other.name)),
                }
            }
            Problem::NoSuchMember { class, member, span, known } => {
                Diagnostic::error(*span, format!("`{}` has no member `{member}` to test", named(class)))
                    .suggesting(member, known)
            }
            Problem::NoSuperclass { class, from, span } => {
                Diagnostic::error(*span, format!("`{}` is no superclass of `{}`", named(from), named(class)))
            }
            Problem::NotOfPackage { test } => {
                Diagnostic::error(hierarchy.test(*test).span, "a package has no members and inherits no tests")
                    .with_help("move this test to a class")
            }
            Problem::Cycle { class } => {
                Diagnostic::error(hierarchy.classes[*class].span, format!("`{}` inherits from itself", named(class)))
            }
        }
    }
}

struct Teller<'a, T> {
    hierarchy: &'a Hierarchy<T>,
    world: &'a World,
    spell: &'a dyn Fn(Advice) -> String,
}

impl<T> Teller<'_, T> {
    fn siblings(&self, declarer: &str, tests: &[TestId]) -> Diagnostic {
        let second = self.hierarchy.test(tests[1]);
        let (key, member) = (Key::of(second), second.on.as_deref().unwrap_or_default());
        let classes = listed(tests.iter().map(|test| format!("`{}`", self.hierarchy.name(test.owner))));
        let message = format!("{classes} each introduce a test {key}, which they inherit from `{declarer}`");
        let mut error = Diagnostic::error(second.span, message);
        error.notes = tests.iter().map(|&test| self.source(test, "")).collect();
        let redefinition = (self.spell)(key.advice(Way::Redefine, declarer));
        error.with_help(format!(
            "do one of these:\n\
             if the tests are the same, factor them up into `{declarer}`\n\
             redefine `{member}` in {classes}, so that each tests its own\n\
             move the test up into `{declarer}`, and redefine it in {classes}: {redefinition}"
        ))
    }

    fn clash(&self, class: usize, key: &Key, sources: &[Source]) -> Diagnostic {
        let name_of = |class: usize| self.hierarchy.classes[class].name.as_str();
        let (name, first, last) = (name_of(class), &sources[0], &sources[sources.len() - 1]);
        let classes = listed(sources.iter().map(|source| format!("`{}`", name_of(source.class))));
        let span = self.hierarchy.classes[class].span.or(self.hierarchy.test(last.tests[0]).span);
        let mut error = Diagnostic::error(span, format!("`{name}` inherits different tests {key} from {classes}"));
        for Source { class, way, tests } in sources {
            let chosen = way.map(|way| format!(", {} by `{}`", way.participle(), name_of(*class))).unwrap_or_default();
            error.notes.extend(tests.iter().map(|&test| self.source(test, &chosen)));
        }
        let [select, rename, unify, redefine] =
            [(Way::Select, first), (Way::Rename, last), (Way::Unify, first), (Way::Redefine, first)]
                .map(|(way, source)| (self.spell)(key.advice(way, name_of(source.class))));
        error.with_help(format!(
            "write one of these for `{name}`:\n\
             to keep only one:         {select}\n\
             to keep them apart:       {rename}\n\
             to keep them by one name: {unify}\n\
             to replace them:          {redefine}"
        ))
    }

    fn source(&self, id: TestId, chosen: &str) -> String {
        format!("the test of `{}`{chosen}{}", self.hierarchy.name(id.owner), self.place(self.hierarchy.test(id).span))
    }

    fn place(&self, span: Span) -> String {
        self.world.location(span).map(|location| format!(": {location}")).unwrap_or_default()
    }
}
