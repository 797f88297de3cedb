//! What can stand at a place, guessed from the words before it.

use crate::vocabulary::{Class, Vocabulary};
use crate::words::Token;

/// Operations whose result has the class of their source, or of its elements.
const KEEPING: [&str; 22] = [
    "all",
    "allInstances",
    "allInstancesFrom",
    "allOfKind",
    "allOfType",
    "any",
    "asBag",
    "asOrderedSet",
    "asSequence",
    "asSet",
    "at",
    "excluding",
    "first",
    "flatten",
    "including",
    "last",
    "reject",
    "select",
    "selectOne",
    "sortBy",
    "sortedBy",
    "union",
];
/// Operations whose result has the class that is their argument.
const CASTING: [&str; 5] = ["oclAsType", "selectByKind", "selectByType", "filter", "asType"];
/// The steps that are followed back. A variable may seem to be defined by itself.
const FARTHEST: usize = 64;

pub(crate) enum Expected<'a> {
    /// A feature or an operation, of any class if it is not known which.
    Member(Option<Class<'a>>),
    /// A feature that is given a value.
    Slot(Class<'a>),
    /// A class, with the word that qualifies it. In OCL and Acceleo, also a member of the unwritten `self`.
    Class(&'a str, Option<Class<'a>>),
}

/// The last token is the place in question.
pub(crate) struct Before<'a> {
    pub tokens: &'a [Token<'a>],
    pub vocabulary: &'a Vocabulary,
    pub extension: &'a str,
}

impl<'a> Before<'a> {
    pub fn expected(&self) -> Expected<'a> {
        let here = self.tokens.len() - 1;
        match self.before(here, 1) {
            "." => Expected::Member(here.checked_sub(2).and_then(|end| self.value(end, FARTHEST))),
            "!" | "::" => Expected::Class(self.before(here, 2), None),
            "on" if self.extension == "motet" => Expected::Member(self.variable("Current", here, FARTHEST)),
            previous => match self.object_around(here) {
                Some(class) if matches!(previous, "{" | "(" | ",") => Expected::Slot(class),
                Some(class) if self.extension != "atl" && self.starts_slot(here) => Expected::Slot(class),
                _ => Expected::Class(
                    "",
                    matches!(self.extension, "ocl" | "mtl").then(|| self.variable("self", here, FARTHEST)).flatten(),
                ),
            },
        }
    }

    fn text(&self, at: usize) -> &'a str {
        self.tokens.get(at).map_or("", |token| token.text)
    }

    fn before(&self, at: usize, steps: usize) -> &'a str {
        at.checked_sub(steps).map_or("", |at| self.text(at))
    }

    fn starts_slot(&self, at: usize) -> bool {
        let previous = self.before(at, 1);
        matches!(previous, "enforced" | "forbidden" | "optional") || self.tokens[at].starts_line && previous != "="
    }

    /// The bracket that is open at a token.
    fn opening(&self, at: usize) -> Option<usize> {
        let mut depth = 0;
        (0..at).rev().find(|&at| {
            depth += match self.text(at) {
                ")" | "]" | "}" => 1,
                "(" | "[" | "{" => -1,
                _ => 0,
            };
            depth < 0
        })
    }

    /// The class of the object whose slots a token is among: `Class { … }`, or ATL's `MM!Class ( … )`.
    fn object_around(&self, at: usize) -> Option<Class<'a>> {
        let open = self.opening(at)?;
        let mut name = open.checked_sub(1)?;
        if self.text(name) == ">" {
            name = (0..name).rev().find(|&at| self.text(at) == "<" && self.text(at + 1) == "<")?.checked_sub(1)?;
        }
        let start = self.start_of_path(name);
        match (self.extension, self.text(open)) {
            ("motet" | "objects", "{") if self.before(start, 1) != "of" => self.value(name, FARTHEST),
            // A source's parentheses hold its guard.
            ("atl", "(") if start < name => {
                let part = (0..start).rev().map(|at| self.text(at)).find(|word| matches!(*word, "from" | "to"));
                self.class_ending(name).filter(|_| part == Some("to"))
            }
            _ => None,
        }
    }

    fn start_of_path(&self, mut last: usize) -> usize {
        while last >= 2 && matches!(self.text(last - 1), "!" | "::") {
            last -= 2;
        }
        last
    }

    fn class_ending(&self, last: usize) -> Option<Class<'a>> {
        let qualifier = if self.start_of_path(last) < last { self.text(last - 2) } else { "" };
        self.vocabulary.named(qualifier, self.text(last)).first().copied()
    }

    /// Of `MM!Class`, `package::Class`, `Set(Class)`, `new Class` or `Class::operation`.
    fn class_starting(&self, mut at: usize) -> Option<Class<'a>> {
        if self.text(at) == "new" {
            at += 1;
        }
        let is_collection = matches!(self.text(at), "Set" | "OrderedSet" | "Sequence" | "Bag" | "Collection" | "List");
        if is_collection && matches!(self.text(at + 1), "(" | "<") {
            at += 2;
        }
        let mut found = self.class_ending(at);
        while matches!(self.text(at + 1), "!" | "::") {
            at += 2;
            found = self.class_ending(at).or(found);
        }
        found
    }

    /// The class of the expression that ends with a token, or of its elements.
    fn value(&self, end: usize, steps: usize) -> Option<Class<'a>> {
        let steps = steps.checked_sub(1)?;
        let open = if self.text(end) == ")" { Some(self.opening(end)?) } else { None };
        let at = open.map_or(Some(end), |open| open.checked_sub(1))?;
        let name = self.text(at);
        if !self.tokens[at].is_word() {
            return self.value(end - open.map(|_| 1)?, steps);
        } else if !matches!(self.before(at, 1), "." | "->") {
            let implicit = || self.variable("self", at, steps)?.through(name);
            return self.variable(name, at, steps).or_else(|| self.class_ending(at)).or_else(implicit);
        } else if CASTING.contains(&name) {
            return self.class_starting(open? + 1);
        }
        let source = self.value(at.checked_sub(2)?, steps)?;
        source.through(name).or(KEEPING.contains(&name).then_some(source))
    }

    /// By the nearest declaration before a token.
    fn variable(&self, name: &str, before: usize, steps: usize) -> Option<Class<'a>> {
        for at in (0..before).rev() {
            match (name, self.text(at), self.text(at + 1)) {
                ("self", "context" | "operation", _) => return self.class_starting(at + 1),
                ("self", "template" | "query", _) if self.extension == "mtl" => {
                    return self.class_starting((at..before).find(|&at| self.text(at) == ":")? + 1);
                }
                ("self", "for", "(") if self.extension == "mtl" && self.is_open_loop(at, before) => {
                    return match self.text(at + 3) {
                        ":" => self.class_starting(at + 4),
                        "|" => self.value(self.end_of_navigation(at + 4, before)?, steps),
                        _ => self.value(self.end_of_navigation(at + 2, before)?, steps),
                    };
                }
                ("Current", "tests", "of") => return self.class_starting(at + 2),
                (_, word, _) if word != name || matches!(self.before(at, 1), "." | "->") => {}
                (_, _, ":") => return self.class_starting(at + 2),
                (_, _, "|") if self.before(at, 2) == "for" => {
                    return self.value(self.end_of_navigation(at + 2, before)?, steps);
                }
                (_, _, "|") => return self.value(self.opening(at)?.checked_sub(3)?, steps),
                (_, _, "in") => return self.value(self.end_of_navigation(at + 2, before)?, steps),
                (_, _, "=") if matches!(self.before(at, 1), "var" | "let") => {
                    return match self.text(at + 2) {
                        "new" => self.class_starting(at + 2),
                        _ => self.value(self.end_of_navigation(at + 2, before)?, steps),
                    };
                }
                _ => {}
            }
        }
        None
    }

    /// Whether a token is in the body of Acceleo's `[for (…)]`, which makes each element `self`.
    fn is_open_loop(&self, keyword: usize, token: usize) -> bool {
        let mut depth = 0;
        let never_ends = (keyword..token).filter(|&at| self.text(at) == "for").all(|at| {
            depth += i32::from(self.before(at, 1) == "[") - i32::from(self.before(at, 1) == "/");
            depth > 0
        });
        never_ends && (keyword..token).any(|at| self.text(at) == "]")
    }

    /// The last token of `a.b->c(…)`.
    fn end_of_navigation(&self, start: usize, limit: usize) -> Option<usize> {
        let mut depth = 0;
        (start..limit).find(|&at| {
            depth += i32::from(self.text(at) == "(") - i32::from(self.text(at) == ")");
            let joins = |text| matches!(text, "." | "->" | "!" | "::");
            depth == 0 && !joins(self.text(at)) && !joins(self.text(at + 1)) && self.text(at + 1) != "("
        })
    }
}
