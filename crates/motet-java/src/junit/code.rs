//! A stretch of code as tokens, and the names that it uses.

use motet_base::Span;

use crate::lexer::{Kind, Token};
use crate::sources::File;

pub(super) struct Code<'s> {
    pub span: Span,
    pub tokens: Vec<Token>,
    pub words: Vec<&'s str>,
    /// The variables and parameters that it declares.
    pub variables: Vec<&'s str>,
}

/// A name that no dot comes before, unless that follows `this`.
#[derive(Clone, Copy)]
pub(super) struct Use<'s> {
    pub name: &'s str,
    /// The position of its token.
    pub at: usize,
    pub is_call: bool,
    pub follows_this: bool,
}

impl<'s> Code<'s> {
    pub fn new(file: &'s File, span: Span) -> Self {
        let variables = file.outline.variables.iter().filter(|name| span.contains(**name)).map(|name| file.text(*name));
        Code { span, tokens: file.tokens(span), words: file.words(span), variables: variables.collect() }
    }

    /// The word so many places from one, or nothing.
    pub fn word(&self, at: usize, offset: isize) -> &'s str {
        at.checked_add_signed(offset).and_then(|at| self.words.get(at)).copied().unwrap_or_default()
    }

    /// The names that it does not declare itself.
    pub fn uses(&self) -> impl Iterator<Item = Use<'s>> {
        let to_use = |at: usize| {
            let (name, is_call) = (self.words[at], self.word(at, 1) == "(" && self.word(at, -1) != "new");
            let follows_this = self.word(at, -1) == "." && self.word(at, -2) == "this";
            let is_free = !matches!(self.word(at, -1), "." | "::") && (is_call || !self.variables.contains(&name));
            (self.tokens[at].kind == Kind::Name && (follows_this || is_free)).then_some(Use {
                name,
                at,
                is_call,
                follows_this,
            })
        };
        (0..self.words.len()).filter_map(to_use)
    }

    pub fn is_assigned(&self, used: Use) -> bool {
        let (before, after) = (self.word(used.at, if used.follows_this { -3 } else { -1 }), self.word(used.at, 1));
        let is_shift = after == ">"
            && self.word(used.at, 2) == ">"
            && [3, 4].iter().any(|&ahead| self.word(used.at, ahead) == "=");
        let is_assignment = after.ends_with('=') && !matches!(after, "==" | "!=" | "<=");
        !used.is_call && (is_assignment || is_shift || [before, after].iter().any(|sign| matches!(*sign, "++" | "--")))
    }

    /// How many brackets are open at a token.
    pub fn depth(&self, at: usize) -> isize {
        self.words[..at].iter().map(|word| step(word)).sum()
    }

    /// The position of the bracket that closes the one at `open`.
    pub fn closing(&self, open: usize) -> usize {
        let mut depth = 0;
        let closes = |&at: &usize| {
            depth += step(self.words[at]);
            depth == 0
        };
        (open..self.words.len()).find(closes).unwrap_or(open)
    }

    /// The number of arguments after the `(` at `open`.
    pub fn arity(&self, open: usize) -> usize {
        let (mut count, mut at, end) = (usize::from(self.word(open, 1) != ")"), open + 1, self.closing(open));
        while at < end {
            count += usize::from(self.words[at] == ",");
            at = if step(self.words[at]) > 0 { self.closing(at) } else { at } + 1;
        }
        count
    }

    /// The position of the `)` that ends the arguments of the `new` at `at`. None for an array.
    pub fn creation_end(&self, at: usize) -> Option<usize> {
        let open = (at..self.words.len()).find(|&next| {
            matches!(self.words[next], "(" | "{" | ";") || self.words[next] == "[" && self.word(next, 1) != "]"
        })?;
        (self.words[at] == "new" && self.words[open] == "(").then(|| self.closing(open))
    }

    /// Whether it has a lambda or a class, which can use no variable that changes.
    pub fn captures(&self) -> bool {
        let is_anonymous =
            |at: usize| self.words[at] == "new" && self.creation_end(at).is_some_and(|end| self.word(end, 1) == "{");
        let is_local_class = |at: usize| self.words[at] == "class" && self.word(at, -1) != ".";
        (0..self.words.len()).any(|at| self.words[at] == "->" || is_anonymous(at) || is_local_class(at))
    }
}

fn step(word: &str) -> isize {
    isize::from(matches!(word, "(" | "[" | "{")) - isize::from(matches!(word, ")" | "]" | "}"))
}
