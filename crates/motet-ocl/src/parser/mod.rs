//! From text to the syntax tree.

mod document;
mod expr;
mod fragment;
mod lexer;
mod types;

use motet_base::{Diagnostic, Limits, Name, Parser, Result, Source, Tokens};

use crate::syntax::{Document, Expr, Path, Word};
pub use fragment::Fragment;
use lexer::Kind;

/// Parses a text that is one expression.
pub fn parse(source: &Source, limits: Limits) -> Result<Expr> {
    let mut parser = OclParser::of_whole(source, limits);
    let expr = parser.expr()?;
    if parser.tokens.at_end() { Ok(expr) } else { Err(parser.expected("an operator or the end of the expression")) }
}

/// The longest expression that starts at `offset` of a larger text, and where it ends. `//` starts a comment in it,
/// and backticks quote a name.
pub fn parse_embedded(source: &Source, offset: usize, limits: Limits) -> Result<(Expr, usize)> {
    const LOOKAHEAD: usize = 4;
    // What follows is not OCL and may be long, so it is lexed in windows that grow until the expression fits one.
    let mut window = 32;
    loop {
        let tokens: Vec<_> = lexer::tokens(source, offset, true).take(window).collect();
        if tokens.is_empty() {
            let message = "expected an expression, found the end of the text";
            return Err(Diagnostic::error(source.span(offset..offset), message));
        }
        let is_all = tokens.len() < window;
        let mut parser = OclParser { tokens: Tokens::new(source, tokens, limits) };
        let parsed = parser.expr();
        if is_all || (parsed.is_ok() && parser.tokens.position + LOOKAHEAD < window) {
            return parsed.map(|expr| (expr, parser.tokens.previous().end as usize));
        }
        window *= 4;
    }
}

/// Parses a Complete OCL file.
pub fn parse_document(source: &Source, limits: Limits) -> Result<Document> {
    OclParser::of_whole(source, limits).document()
}

/// The words that are names only after a `.`, `->` or `::`, or when quoted.
const RESERVED: &[&str] = &[
    "and",
    "else",
    "elseif",
    "endif",
    "endpackage",
    "false",
    "if",
    "implies",
    "in",
    "invalid",
    "let",
    "not",
    "null",
    "or",
    "then",
    "true",
    "xor",
];

struct OclParser<'s> {
    tokens: Tokens<'s, Kind>,
}

impl<'s> Parser<'s> for OclParser<'s> {
    type Kind = Kind;

    fn tokens(&mut self) -> &mut Tokens<'s, Kind> {
        &mut self.tokens
    }
}

impl<'s> OclParser<'s> {
    fn of_whole(source: &'s Source, limits: Limits) -> Self {
        OclParser { tokens: Tokens::new(source, lexer::tokens(source, 0, false).collect(), limits) }
    }

    /// The error for a next token that is not `what`, with OCL's way to write what other languages write so.
    fn expected(&self, what: &str) -> Diagnostic {
        let unclosed = |what: &str| Diagnostic::error(self.tokens.span(), format!("this {what} is never closed"));
        let help = match self.tokens.text() {
            "'" | "_'" => return unclosed("quote"),
            "/*" => return unclosed("comment"),
            "==" => "OCL compares with `=`",
            "!=" => "OCL writes this as `<>`",
            "&&" => "OCL writes this as `and`",
            "||" => "OCL writes this as `or`",
            "!" => "OCL writes this as `not`",
            "%" => "OCL writes this as `a.mod(b)`",
            text if text.starts_with('"') => "OCL's strings stand in single quotes",
            text if text.starts_with("//") => "OCL's comments start with `--`",
            _ => return self.tokens.expected(what),
        };
        self.tokens.expected(what).with_help(help)
    }

    fn is_name(&self, ahead: usize) -> bool {
        match self.tokens.nth(ahead).map(|token| token.kind) {
            Some(Kind::Word) => !RESERVED.contains(&self.tokens.nth_text(ahead)),
            kind => matches!(kind, Some(Kind::QuotedName | Kind::Backticked)),
        }
    }

    fn name(&mut self) -> Result<Word> {
        if self.is_name(0) { self.any_word() } else { Err(self.expected("a name")) }
    }

    fn any_word(&mut self) -> Result<Word> {
        let span = self.tokens.span();
        let name = match self.tokens.kind() {
            Some(Kind::Word) => Name::new(self.tokens.advance()),
            Some(Kind::QuotedName | Kind::Backticked) => Name::new(&lexer::unquote(self.tokens.advance(), span)?),
            _ => return Err(self.expected("a name")),
        };
        Ok(Word { name, span })
    }

    fn path(&mut self) -> Result<Path> {
        let mut last = self.any_word()?;
        let start = last.span;
        let mut model = None;
        if self.tokens.eat("!") {
            model = Some(std::mem::replace(&mut last, self.any_word()?));
        }
        let mut qualifiers = Vec::new();
        while self.tokens.at("::") && self.tokens.nth_text(1) != "*" {
            self.tokens.advance();
            qualifiers.push(std::mem::replace(&mut last, self.any_word()?));
        }
        Ok(Path { model, qualifiers, last, span: self.tokens.since(start) })
    }
}
