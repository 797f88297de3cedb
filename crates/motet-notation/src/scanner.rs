//! The words of the notation and of the test language around it.

use ecow::EcoString;
use motet_base::{Diagnostic, Limit, Limits, Name, Result, Source, Span, Token, deeper};

use crate::strings::unquote;
use crate::syntax::{Text, Word};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    /// A name in backticks.
    Quoted,
    String,
    Number,
    Sign,
    /// A quote or a comment that is never closed.
    Unclosed,
    End,
}

/// A cursor that finds each token only when it is asked for, since OCL in the text has tokens of its own. A copy
/// looks ahead.
#[derive(Clone, Copy)]
pub struct Scanner<'s> {
    source: &'s Source,
    limits: Limits,
    next: Token<Kind>,
    /// Where the token read last ends.
    read_to: usize,
    depth: u64,
}

impl<'s> Scanner<'s> {
    pub fn new(source: &'s Source, limits: Limits) -> Self {
        Scanner { source, limits, next: token_from(source, 0), read_to: 0, depth: 0 }
    }

    pub fn kind(&self) -> Kind {
        self.next.kind
    }

    pub fn span(&self) -> Span {
        self.next.span
    }

    /// The next token as it is written.
    pub fn text(&self) -> &'s str {
        self.source.slice(self.next.span)
    }

    pub fn at(&self, text: &str) -> bool {
        self.text() == text
    }

    pub fn at_name(&self) -> bool {
        matches!(self.kind(), Kind::Word | Kind::Quoted)
    }

    /// Whether the next token is this word, and what follows does not show it to be a name.
    pub fn at_keyword(&self, word: &str) -> bool {
        self.at(word) && !matches!(self.after().text(), ":" | "=" | "->" | "!" | "::" | "<<")
    }

    /// Whether a line ends before the next token.
    pub fn at_new_line(&self) -> bool {
        self.source.text.get(self.read_to..self.span().start as usize).is_some_and(|gap| gap.contains(['\n', '\r']))
    }

    /// The cursor one token further on.
    pub fn after(mut self) -> Self {
        self.advance();
        self
    }

    /// From `start` to the end of the token read last.
    pub fn since(&self, start: Span) -> Span {
        start.to(self.source.span(self.read_to..self.read_to))
    }

    pub fn advance(&mut self) -> Span {
        let span = self.span();
        self.resume_at(span.end as usize);
        span
    }

    /// Reads the next token, whatever it is.
    pub fn skip(&mut self) -> &mut Self {
        self.advance();
        self
    }

    fn resume_at(&mut self, offset: usize) {
        self.read_to = offset;
        self.next = token_from(self.source, offset);
    }

    pub fn eat(&mut self, text: &str) -> bool {
        self.at(text).then(|| self.advance()).is_some()
    }

    pub fn expect(&mut self, text: &str) -> Result<Span> {
        if self.at(text) { Ok(self.advance()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    /// The error for a next token that is not `what`.
    pub fn expected(&self, what: &str) -> Diagnostic {
        let error = Diagnostic::expected(self.span(), what, self.text());
        match (self.kind(), self.text()) {
            (Kind::Unclosed, opening) => Diagnostic::error(self.span(), format!("this `{opening}` is never closed")),
            (_, "'") => error.with_help("a string takes double quotes, and OCL among objects goes in parentheses"),
            _ => error,
        }
    }

    /// Reads a name, bare or in backticks.
    pub fn word(&mut self, what: &str) -> Result<Word> {
        let name = match self.kind() {
            Kind::Word => Name::new(self.text()),
            Kind::Quoted => Name::new(&unquote(self.text(), self.span())?),
            _ => return Err(self.expected(what)),
        };
        Ok(Word { name, span: self.advance() })
    }

    pub fn string(&mut self, what: &str) -> Result<Text> {
        if self.kind() != Kind::String {
            return Err(self.expected(what));
        }
        let text: EcoString = unquote(self.text(), self.span())?;
        Ok(Text { text, span: self.advance() })
    }

    /// Reads OCL for as long as it can go on.
    pub fn ocl(&mut self) -> Result<motet_ocl::syntax::Expr> {
        let (expr, end) = motet_ocl::parse_embedded(self.source, self.read_to, self.limits)?;
        self.resume_at(end);
        Ok(expr)
    }

    /// Reads `open`, then items up to and with `close`. A comma may follow each. Every recursion passes through here.
    pub fn enclosed(&mut self, open: &str, close: &str, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<Span> {
        let start = self.expect(open)?;
        self.depth += 1;
        if self.depth > self.limits.nesting {
            return Err(self.limits.refusal(Limit::Nesting, start));
        }
        while !self.eat(close) {
            if self.kind() == Kind::End {
                return Err(Diagnostic::error(start, format!("this `{open}` is never closed")));
            }
            deeper(|| item(self))?;
            self.eat(",");
        }
        self.depth -= 1;
        Ok(self.since(start))
    }
}

pub(crate) fn is_word(text: &str) -> bool {
    text.starts_with(starts_word) && text.chars().all(continues_word)
}

fn starts_word(c: char) -> bool {
    c.is_alphabetic() || c == '_' || c == '$'
}

fn continues_word(c: char) -> bool {
    starts_word(c) || c.is_numeric()
}

/// The first token at or after `offset`. The end lies at `offset`, so that an error there is shown after the last token.
fn token_from(source: &Source, offset: usize) -> Token<Kind> {
    let mut rest = source.text.get(offset..).unwrap_or_default();
    loop {
        rest = rest.trim_start();
        if rest.starts_with("//") {
            rest = rest.trim_start_matches(|c| c != '\n' && c != '\r');
        } else if let Some((_, after)) = rest.strip_prefix("/*").and_then(|comment| comment.split_once("*/")) {
            rest = after;
        } else {
            break;
        }
    }
    let Some(first) = rest.chars().next() else { return Token { kind: Kind::End, span: source.span(offset..offset) } };
    let quoted = |kind, quote: &str| closed(rest, quote).map_or((Kind::Unclosed, quote.len()), |end| (kind, end));
    let (kind, length) = match first {
        '"' if rest.starts_with(r#"""""#) => quoted(Kind::String, r#"""""#),
        '"' => quoted(Kind::String, "\""),
        '`' => quoted(Kind::Quoted, "`"),
        _ if rest.starts_with("/*") => (Kind::Unclosed, 2),
        _ if starts_word(first) => (Kind::Word, rest.find(|c| !continues_word(c)).unwrap_or(rest.len())),
        _ if number_length(rest) > 0 => (Kind::Number, number_length(rest)),
        _ => {
            let long = ["...", "::", "->", "<<", ">>"].into_iter().find(|sign| rest.starts_with(sign));
            (Kind::Sign, long.map_or(first.len_utf8(), str::len))
        }
    };
    let start = source.text.len() - rest.len();
    Token { kind, span: source.span(start..start + length) }
}

/// The length of the quoted text at the start, quotes included. Only three quotes span lines.
fn closed(text: &str, quote: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    let mut at = quote.len();
    while !bytes.get(at..)?.starts_with(quote.as_bytes()) {
        at += match bytes.get(at)? {
            b'\n' | b'\r' if quote.len() == 1 => return None,
            b'\\' => 2,
            _ => 1,
        };
    }
    Some(at + quote.len())
}

/// The length of the number at the start of a text, or 0.
pub(crate) fn number_length(text: &str) -> usize {
    let mut length = 0;
    for starts in [&["-", ""][..], &["."], &["e", "E", "e-", "E-", "e+", "E+"]] {
        let with_digits = |start: &&str| {
            let digits = text[length..].strip_prefix(start)?.bytes().take_while(u8::is_ascii_digit).count();
            (digits > 0).then_some(start.len() + digits)
        };
        length += starts.iter().find_map(with_digits).unwrap_or(0);
        if length == 0 {
            break;
        }
    }
    length
}
