//! The cursor that every hand-written parser reads its tokens through.

use crate::{Diagnostic, Limit, Limits, Result, Source, Span, deeper};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token<K> {
    pub kind: K,
    pub span: Span,
}

/// A language's tokens, without white space and comments. Keywords and signs are asked for by their text.
pub struct Tokens<'s, K> {
    pub source: &'s Source,
    tokens: Vec<Token<K>>,
    /// The index of the next token. A parser may set it back to try another reading.
    pub position: usize,
    /// The empty span where the text ends.
    end: Span,
    /// The levels above the next token.
    depth: u64,
    /// The levels of what the innermost [`Parser::nested`] has read. A chain's next link goes on top of them.
    height: u64,
    limits: Limits,
}

impl<'s, K: Copy + PartialEq> Tokens<'s, K> {
    pub fn new(source: &'s Source, tokens: Vec<Token<K>>, limits: Limits) -> Self {
        let end = tokens.last().map_or(0, |last| last.span.end as usize);
        Tokens { source, tokens, position: 0, end: source.span(end..end), depth: 0, height: 0, limits }
    }

    /// The token `ahead` places after the next one.
    pub fn nth(&self, ahead: usize) -> Option<Token<K>> {
        self.tokens.get(self.position + ahead).copied()
    }

    /// The text of [`Tokens::nth`], empty past the end.
    pub fn nth_text(&self, ahead: usize) -> &'s str {
        self.nth(ahead).map_or("", |token| self.source.slice(token.span))
    }

    pub fn kind(&self) -> Option<K> {
        self.nth(0).map(|token| token.kind)
    }

    pub fn text(&self) -> &'s str {
        self.nth_text(0)
    }

    /// The span of the next token, or of the end.
    pub fn span(&self) -> Span {
        self.nth(0).map_or(self.end, |token| token.span)
    }

    /// The span of the token read last.
    pub fn previous(&self) -> Span {
        self.position.checked_sub(1).and_then(|last| self.tokens.get(last)).map_or(self.span(), |token| token.span)
    }

    /// From `start` to the end of the token read last.
    pub fn since(&self, start: Span) -> Span {
        start.to(self.previous())
    }

    pub fn at_end(&self) -> bool {
        self.position >= self.tokens.len()
    }

    pub fn at(&self, text: &str) -> bool {
        self.text() == text
    }

    /// Reads the next token and gives its text.
    pub fn advance(&mut self) -> &'s str {
        let text = self.text();
        self.position += usize::from(!self.at_end());
        text
    }

    /// Reads the next token if it has this text.
    pub fn eat(&mut self, text: &str) -> bool {
        let found = !self.at_end() && self.at(text);
        self.position += usize::from(found);
        found
    }

    /// Reads the next token if it is of this kind, and gives its text.
    pub fn eat_kind(&mut self, kind: K) -> Option<&'s str> {
        (self.kind() == Some(kind)).then(|| self.advance())
    }

    pub fn expect(&mut self, text: &str) -> Result<Span> {
        if self.eat(text) { Ok(self.previous()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    /// The error for a next token that is not `what`.
    pub fn expected(&self, what: &str) -> Diagnostic {
        Diagnostic::expected(self.span(), what, self.text())
    }

    /// Counts one more level of the tree until the enclosing [`Parser::nested`] ends. A loop that builds a chain
    /// such as `a + b + c` calls it for each link.
    pub fn deepen(&mut self) -> Result<()> {
        (self.depth, self.height) = (self.depth + 1, self.height + 1);
        if self.depth.max(self.height) > self.limits.nesting {
            Err(self.limits.refusal(Limit::Nesting, self.span()))
        } else {
            Ok(())
        }
    }
}

/// What parsers share.
pub trait Parser<'s>: Sized {
    type Kind: Copy + PartialEq;

    fn tokens(&mut self) -> &mut Tokens<'s, Self::Kind>;

    /// Parses one level further down, within the nesting limit. Every recursion of a grammar passes through here.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let (depth, height) = (self.tokens().depth, std::mem::take(&mut self.tokens().height));
        let parsed = self.tokens().deepen().and_then(|()| deeper(|| parse(self)));
        let tokens = self.tokens();
        (tokens.depth, tokens.height) = (depth, height.max(tokens.height));
        parsed
    }

    /// Items with commas between them, perhaps none, and then `close`.
    fn list_until<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.tokens().eat(close) {
            if !items.is_empty() && !self.tokens().eat(",") {
                return Err(self.tokens().expected(&format!("`,` or `{close}`")));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }
}
