//! A module's header, its templates and its queries.

use motet_acceleo::Reference;
use motet_acceleo::syntax::Visibility;
use motet_base::{Diagnostic, Limits, Name, Parser, Result, Source, Span};

use super::expr::Aql;
use super::lexer::Kind;
use crate::syntax::{Body, Expr, Module, Service, Type};

pub struct Reader<'s> {
    pub source: &'s Source,
    /// The offset of what is read next.
    pub at: usize,
    pub limits: Limits,
    /// How many blocks are open.
    pub depth: u64,
    /// The last offset whose column was asked for, and that column. A long line is not counted over and over.
    pub counted: (usize, usize),
}

impl<'s> Reader<'s> {
    pub fn new(source: &'s Source, limits: Limits) -> Self {
        Reader { source, at: 0, limits, depth: 0, counted: (0, 0) }
    }

    pub fn rest(&self) -> &'s str {
        &self.source.text[self.at..]
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.rest().starts_with(text);
        self.at += if found { text.len() } else { 0 };
        found
    }

    pub fn since(&self, start: usize) -> Span {
        self.source.span(start..self.at)
    }

    /// Reads the rest of a tag, and then `end`.
    pub fn tag<T>(&mut self, end: &str, read: impl FnOnce(&mut Aql<'s>) -> Result<T>) -> Result<T> {
        let mut aql = Aql::at(self.source, self.at, self.limits)?;
        let content = read(&mut aql)?;
        self.at = aql.tokens.expect(end)?.end as usize;
        Ok(content)
    }

    /// Reads a comment, if one comes next, and gives its text.
    pub fn comment(&mut self) -> Result<Option<&'s str>> {
        let start = self.at;
        let forms = [("[comment]", "[/comment]"), ("[comment ", "/]"), ("[**", "/]")];
        let Some((_, end)) = forms.into_iter().find(|form| self.eat(form.0)) else { return Ok(None) };
        let unclosed = || Diagnostic::error(self.since(start), format!("this comment has no `{end}`"));
        let (text, _) = self.rest().split_once(end).ok_or_else(unclosed)?;
        self.at += text.len() + end.len();
        Ok(Some(text))
    }

    /// Passes over white space and comments. Whether one of those says `@main`.
    fn comments(&mut self) -> Result<bool> {
        let mut says_main = false;
        loop {
            self.at = self.source.text.len() - self.rest().trim_start().len();
            let Some(comment) = self.comment()? else { return Ok(says_main) };
            says_main |= comment.contains("@main");
        }
    }

    pub fn module(&mut self) -> Result<Module> {
        self.comments()?;
        if !self.eat("[module ") {
            return Err(self.expected("`[module name('nsURI')/]`"));
        }
        let mut module = Module { extends: self.tag("/]", header)?, imports: vec![], services: vec![] };
        loop {
            let (is_main, start) = (self.comments()?, self.at);
            if self.eat("[import ") {
                module.imports.push(self.tag("/]", reference)?);
            } else if self.eat("[template ") {
                module.services.push(self.template(start, is_main)?);
            } else if self.eat("[query ") {
                module.services.push(self.query(start)?);
            } else if self.rest().is_empty() {
                return Ok(module);
            } else {
                return Err(self.expected("a template or a query"));
            }
        }
    }

    pub fn expected(&self, what: &str) -> Diagnostic {
        let line = self.rest().split_inclusive([']', '\r', '\n']).next().unwrap_or_default().trim_end();
        Diagnostic::expected(self.source.span(self.at..self.at + line.len()), what, line)
    }

    fn template(&mut self, start: usize, is_main: bool) -> Result<Service> {
        let ((visibility, name, parameters), post) = self.tag("]", |aql| {
            let signature = signature(aql)?;
            // Acceleo 4 reads a guard, and never looks at it again.
            option(aql, "?")?;
            Ok((signature, option(aql, "post")?))
        })?;
        let body = Body::Template { is_main, block: self.closed_block(start, "template")?, post };
        Ok(Service { name, span: self.since(start), visibility, parameters, body })
    }

    fn query(&mut self, start: usize) -> Result<Service> {
        let ((visibility, name, parameters), body) = self.tag("/]", |aql| {
            let signature = signature(aql)?;
            let ty = aql.tokens.expect(":").and_then(|_| aql.ty())?;
            Ok((signature, Body::Query { ty, value: aql.tokens.expect("=").and_then(|_| aql.expression())? }))
        })?;
        Ok(Service { name, span: self.since(start), visibility, parameters, body })
    }
}

/// What the module extends.
fn header(aql: &mut Aql) -> Result<Option<Reference>> {
    aql.tokens.eat_kind(Kind::Word).ok_or_else(|| aql.tokens.expected("the module's name"))?;
    aql.tokens.expect("(")?;
    aql.list_until(")", |aql| aql.tokens.eat_kind(Kind::String).ok_or_else(|| aql.tokens.expected("an nsURI")))?;
    aql.tokens.eat("extends").then(|| reference(aql)).transpose()
}

fn reference(aql: &mut Aql) -> Result<Reference> {
    let (start, mut segments) = (aql.tokens.span(), Vec::new());
    while segments.is_empty() || aql.tokens.eat("::") {
        segments.push(aql.tokens.eat_kind(Kind::Word).ok_or_else(|| aql.tokens.expected("a name"))?);
    }
    Ok(Reference { text: segments.join("::"), span: aql.tokens.since(start) })
}

type Signature = (Visibility, Name, Vec<(Name, Type)>);

fn signature(aql: &mut Aql) -> Result<Signature> {
    let visibility = Visibility::KEYWORDS.into_iter().find(|one| aql.tokens.eat(one.0));
    let (_, visibility) = visibility.ok_or_else(|| aql.tokens.expected("`public`, `protected` or `private`"))?;
    let name = aql.name()?;
    aql.tokens.expect("(")?;
    if aql.tokens.at(")") {
        return Err(aql.tokens.expected("a parameter").with_help("the first parameter is the receiver of a call"));
    }
    let parameter = |aql: &mut Aql| Ok((aql.name()?, aql.tokens.expect(":").and_then(|_| aql.ty())?));
    Ok((visibility, name, aql.list_until(")", parameter)?))
}

/// `word(expression)`, if that comes next.
pub fn option(aql: &mut Aql, word: &str) -> Result<Option<Expr>> {
    aql.tokens.eat(word).then(|| parenthesised(aql, Aql::expression)).transpose()
}

pub fn parenthesised<'s, T>(aql: &mut Aql<'s>, read: impl FnOnce(&mut Aql<'s>) -> Result<T>) -> Result<T> {
    let content = aql.tokens.expect("(").and_then(|_| read(aql))?;
    aql.tokens.expect(")").map(|_| content)
}
