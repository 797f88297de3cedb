//! A parser for Java up to version 25, with test blocks.

mod blocks;
mod declarations;
mod expressions;
mod statements;
mod types;

use motet_base::{Diagnostic, Limits, Parser as _, Result, Source, Span, Tokens};

use crate::lexer::{self, Kind};
use crate::syntax::{Import, Outline};

struct Parser<'s> {
    tokens: Tokens<'s, Kind>,
    limits: Limits,
    /// The comments that start like a block and were not read as one, the first last.
    comments: Vec<Span>,
    outline: Outline,
    /// Inside a method or a block, where no class can be named from outside.
    is_local: bool,
}

impl<'s> motet_base::Parser<'s> for Parser<'s> {
    type Kind = Kind;

    fn tokens(&mut self) -> &mut Tokens<'s, Kind> {
        &mut self.tokens
    }
}

pub(crate) fn parse(source: &Source, limits: Limits) -> Result<Outline> {
    let (mut tokens, mut comments) = (Vec::new(), Vec::new());
    for token in lexer::lex(&source.text, source.span(0..source.text.len())) {
        match token.kind {
            Kind::Unclosed => return Err(unclosed(source, token.span)),
            Kind::Comment => comments.extend(blocks::starts_like_one(source.slice(token.span)).then_some(token.span)),
            _ => tokens.push(token),
        }
    }
    comments.reverse();
    let tokens = Tokens::new(source, tokens, limits);
    let mut parser = Parser { tokens, limits, comments, outline: Outline::default(), is_local: false };
    parser.file()?;
    Ok(parser.outline)
}

fn unclosed(source: &Source, span: Span) -> Diagnostic {
    let what = match source.slice(span).as_bytes() {
        [b'/', ..] => "comment",
        [b'\'', ..] => "character",
        _ => "string",
    };
    Diagnostic::error(span, format!("this {what} does not end"))
}

impl<'s> Parser<'s> {
    fn file(&mut self) -> Result<()> {
        self.blocks(None, 0)?;
        if self.tokens.nth_text(self.after_annotations(0)) == "package" {
            self.modifiers()?;
            self.tokens.advance();
            self.outline.package = self.dotted_name()?;
            self.outline.package_end = self.semicolon()?.end as usize;
        }
        loop {
            self.blocks(None, 0)?;
            let ahead = self.after_annotations(0);
            match [ahead, ahead + 1].map(|ahead| self.tokens.nth_text(ahead)) {
                _ if self.tokens.at_end() => return Ok(()),
                ["import", _] if self.outline.classes.is_empty() => self.import()?,
                ["open", "module"] | ["module", _] => self.module()?,
                [";", _] => drop(self.semicolon()?),
                _ => self.top_level()?,
            }
        }
    }

    fn import(&mut self) -> Result<()> {
        let start = self.tokens.expect("import")?;
        let is_module = self.tokens.at("module") && self.is_name(1) && self.tokens.eat("module");
        let is_static = self.tokens.eat("static");
        let path = self.dotted_name()?;
        let is_on_demand = is_module || self.tokens.eat(".") && self.tokens.expect("*").map(|_| true)?;
        let span = start.to(self.semicolon()?);
        self.outline.imports.push(Import { path, is_static, is_on_demand, span });
        Ok(())
    }

    fn module(&mut self) -> Result<()> {
        self.modifiers()?;
        self.tokens.eat("open");
        self.tokens.advance();
        self.dotted_name()?;
        self.tokens.expect("{")?;
        while !self.tokens.eat("}") {
            if !["requires", "exports", "opens", "uses", "provides"].iter().any(|word| self.tokens.eat(word)) {
                return Err(self.tokens.expected("a module's directive"));
            }
            while self.tokens.eat("static") || self.tokens.nth_text(1) != ";" && self.tokens.eat("transitive") {}
            self.dotted_name()?;
            if self.tokens.eat("to") || self.tokens.eat("with") {
                self.separated(",", Self::dotted_name)?;
            }
            self.semicolon()?;
        }
        Ok(())
    }

    fn is_name(&self, ahead: usize) -> bool {
        self.is_kind(ahead, Kind::Name)
    }

    fn is_kind(&self, ahead: usize, kind: Kind) -> bool {
        self.tokens.nth(ahead).is_some_and(|token| token.kind == kind)
    }

    fn name(&mut self) -> Result<&'s str> {
        self.tokens.eat_kind(Kind::Name).ok_or_else(|| self.tokens.expected("a name"))
    }

    fn dotted_name(&mut self) -> Result<String> {
        let mut name = self.name()?.to_owned();
        while self.is_name(1) && self.tokens.eat(".") {
            name.extend([".", self.tokens.advance()]);
        }
        Ok(name)
    }

    /// A missing one is reported as a gap, on the line where it belongs.
    fn semicolon(&mut self) -> Result<Span> {
        self.tokens.expect(";").map_err(|mut error| {
            let gap = Span { start: self.tokens.previous().end, end: error.span.start, ..error.span };
            let at = if self.tokens.source.slice(gap).contains(['\n', '\r']) { gap.start } else { gap.end };
            error.span = Span { start: at, end: at, ..gap };
            error
        })
    }

    /// One item or more.
    fn separated<T>(&mut self, sign: &str, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.tokens.eat(sign) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Reads a `}`, if it is next. The end of the text in its place is an error about the `{`.
    fn closes(&mut self, open: Span) -> Result<bool> {
        if self.tokens.at_end() {
            return Err(Diagnostic::error(open, "this `{` is never closed"));
        }
        Ok(self.tokens.eat("}"))
    }

    /// Parses code, and gives its span.
    fn local(&mut self, parse: impl FnOnce(&mut Self) -> Result<()>) -> Result<Span> {
        let (start, was_local) = (self.tokens.span(), std::mem::replace(&mut self.is_local, true));
        let parsed = self.nested(parse);
        self.is_local = was_local;
        parsed.map(|()| self.tokens.since(start))
    }
}
