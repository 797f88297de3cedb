//! OCL's grammar, for the parser of a language whose tags hold it.

use std::ops::Range;

use motet_base::{Diagnostic, Limits, Result, Source, Span, Tokens};

use super::{OclParser, lexer};
use crate::syntax::{Expr, Path, TypeRef, Word};

/// A cursor in a stretch of a larger text.
pub struct Fragment<'s> {
    parser: OclParser<'s>,
    end: Span,
}

impl<'s> Fragment<'s> {
    pub fn new(source: &'s Source, range: Range<usize>, limits: Limits) -> Self {
        let inside = lexer::tokens(source, range.start, false).take_while(|token| token.span.end as usize <= range.end);
        let parser = OclParser { tokens: Tokens::new(source, inside.collect(), limits) };
        Fragment { parser, end: source.span(range.end..range.end) }
    }

    pub fn expr(&mut self) -> Result<Expr> {
        self.or_at_end("an expression", OclParser::expr)
    }

    pub fn type_ref(&mut self) -> Result<TypeRef> {
        self.or_at_end("a type", OclParser::type_ref)
    }

    /// Any word, be it one of OCL's own.
    pub fn word(&mut self) -> Result<Word> {
        self.or_at_end("a name", OclParser::any_word)
    }

    pub fn path(&mut self) -> Result<Path> {
        self.or_at_end("a name", OclParser::path)
    }

    /// The text of the token `ahead` places after the next one, empty past the end.
    pub fn peek(&self, ahead: usize) -> &'s str {
        self.parser.tokens.nth_text(ahead)
    }

    pub fn eat(&mut self, text: &str) -> bool {
        self.parser.tokens.eat(text)
    }

    /// Passes over tokens until the next is one of these, or there is none.
    pub fn skip_to(&mut self, texts: &[&str]) {
        while !self.parser.tokens.at_end() && !texts.contains(&self.peek(0)) {
            self.parser.tokens.advance();
        }
    }

    pub fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    pub fn expect_end(&self) -> Result<()> {
        if self.parser.tokens.at_end() { Ok(()) } else { Err(self.expected("the end of the tag")) }
    }

    pub fn expected(&self, what: &str) -> Diagnostic {
        match self.parser.tokens.at_end() {
            true => Diagnostic::error(self.end, format!("expected {what}, found the end of the tag")),
            false => self.parser.expected(what),
        }
    }

    fn or_at_end<T>(&mut self, what: &str, parse: fn(&mut OclParser<'s>) -> Result<T>) -> Result<T> {
        if self.parser.tokens.at_end() { Err(self.expected(what)) } else { parse(&mut self.parser) }
    }
}
