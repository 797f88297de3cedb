//! From tags to the syntax tree.

use motet_base::{Diagnostic, Limit, Limits, Result, Source, Span, deeper};
use motet_ocl::Fragment;
use motet_ocl::syntax::{Expr, TypeRef, Word};

use crate::syntax::*;
use crate::tags::{Kind, Tag, Tags};
use crate::whitespace::{self, Owner};

/// The templates and queries of a module.
pub fn members(source: &Source, limits: Limits) -> Result<Vec<Member>> {
    let mut parser = Parser { source, tags: Tags::new(source), limits, depth: 0, has_main: false };
    let mut members = Vec::new();
    while let Some(tag) = parser.tags.next().transpose()? {
        match tag.kind {
            Kind::Text | Kind::Comment | Kind::Open("module" | "import") => {}
            Kind::Open("template" | "query") => members.push(parser.member(&tag)?),
            Kind::Open("macro") => return Err(Diagnostic::error(tag.span, "Acceleo cannot run a macro")),
            _ => return Err(Diagnostic::error(tag.span, "this tag stands outside any template")),
        }
    }
    Ok(members)
}

struct Parser<'s> {
    source: &'s Source,
    tags: Tags<'s>,
    limits: Limits,
    depth: u64,
    /// Whether a comment of the template that is being read says `@main`.
    has_main: bool,
}

impl<'s> Parser<'s> {
    fn code(&self, tag: &Tag) -> Fragment<'s> {
        Fragment::new(self.source, tag.inside.clone(), self.limits)
    }

    fn member(&mut self, tag: &Tag) -> Result<Member> {
        let mut code = self.code(tag);
        let written = Visibility::KEYWORDS.into_iter().find(|(word, _)| code.peek(1) != "(" && code.eat(word));
        let (visibility, name) = (written.map_or(Visibility::Public, |(_, visibility)| visibility), code.word()?);
        code.expect("(")?;
        let mut parameters = Vec::new();
        while !code.eat(")") {
            if !parameters.is_empty() && !code.eat(",") {
                return Err(code.expected("`,` or `)`"));
            }
            parameters.push(typed_name(&mut code)?);
        }
        let (kind, span) = if tag.kind == Kind::Open("query") {
            code.expect(":")?;
            let result = code.type_ref()?;
            code.expect("=")?;
            let body = code.expr()?;
            code.expect_end()?;
            (MemberKind::Query((result, body).into()), tag.span)
        } else {
            self.template(tag, code)?
        };
        Ok(Member { name, span, visibility, parameters, kind })
    }

    fn template(&mut self, tag: &Tag, mut code: Fragment) -> Result<(MemberKind, Span)> {
        let mut overrides = Vec::new();
        while code.eat(if overrides.is_empty() { "overrides" } else { "," }) {
            overrides.push(code.path()?);
        }
        if overrides.is_empty() {
            // Acceleo passes over any other words here.
            code.skip_to(&["?", "post", "{"]);
        }
        let (guard, post) = (clause(&mut code, "?")?, clause(&mut code, "post")?);
        let variables = variables(&mut code)?;
        code.expect_end()?;
        let (body, span) = self.block(tag, Owner::Template)?;
        let is_main = std::mem::take(&mut self.has_main);
        Ok((MemberKind::Template(Template { overrides, guard, post, variables, body, is_main }.into()), span))
    }

    /// The body of a block without branches, and the block's span.
    fn block(&mut self, open: &Tag, owner: Owner) -> Result<(Body, Span)> {
        if open.is_closed {
            return Ok((Vec::new(), open.span));
        }
        let (mut body, end) = self.pieces(open, &[])?;
        whitespace::cut(self.source, &mut body, owner, open.span.to(end.span));
        Ok((body, open.span.to(end.span)))
    }

    /// The pieces up to the end of the block that `open` starts, or to one of its `branches`, and that tag.
    fn pieces(&mut self, open: &Tag, branches: &[&str]) -> Result<(Body, Tag)> {
        let keyword = if let Kind::Open(keyword) = open.kind { keyword } else { "" };
        let unclosed = || Diagnostic::error(open.span, format!("this block has no `[/{keyword}]`"));
        let (mut body, depth) = (Vec::new(), self.depth);
        self.deepen(open)?;
        loop {
            let tag = self.tags.next().transpose()?.ok_or_else(unclosed)?;
            match tag.kind {
                Kind::End(ended) if ended == keyword => {}
                Kind::Open(branch) if branches.contains(&branch) => {}
                Kind::End(_) | Kind::Open("template" | "query" | "macro" | "module" | "import") => {
                    return Err(unclosed());
                }
                _ => {
                    body.push(deeper(|| self.piece(&tag))?);
                    continue;
                }
            }
            self.depth = depth;
            return Ok((body, tag));
        }
    }

    fn deepen(&mut self, tag: &Tag) -> Result<()> {
        self.depth += 1;
        if self.depth > self.limits.nesting { Err(self.limits.refusal(Limit::Nesting, tag.span)) } else { Ok(()) }
    }

    fn piece(&mut self, tag: &Tag) -> Result<Piece> {
        let inside = &self.source.text[tag.inside.clone()];
        let (kind, span) = match tag.kind {
            Kind::Text => (PieceKind::Text(String::new()), tag.span),
            Kind::Comment => {
                self.has_main |= inside.contains("@main");
                (PieceKind::Comment, tag.span)
            }
            Kind::Expression if inside.trim() == "super" => (PieceKind::Super, tag.span),
            Kind::Expression => {
                let mut code = self.code(tag);
                let value = (code.expr()?, around(&mut code)?);
                code.expect_end()?;
                (PieceKind::Value(value.into()), tag.span)
            }
            Kind::Open("if") => self.choice(tag, "elseif")?,
            Kind::Open("let") => self.choice(tag, "elselet")?,
            Kind::Open("for") => self.for_block(tag)?,
            Kind::Open("file") => self.file(tag)?,
            Kind::Open("protected") => self.protected(tag)?,
            Kind::Open("trace") => self.block(tag, Owner::Other).map(|(body, span)| (PieceKind::Trace(body), span))?,
            _ => return Err(Diagnostic::error(tag.span, "this branch belongs to no block that is open here")),
        };
        Ok(Piece { kind, span })
    }

    fn choice(&mut self, open: &Tag, more: &str) -> Result<(PieceKind, Span)> {
        let (mut branches, mut tag, depth) = (Vec::<Branch>::new(), open.clone(), self.depth);
        while !matches!(tag.kind, Kind::End(_)) {
            let mut code = self.code(&tag);
            let test = match tag.kind {
                Kind::Open("if" | "elseif") => Test::Condition(code.expr()?),
                Kind::Open("else") => Test::Otherwise,
                _ => {
                    let (name, ty) = typed_name(&mut code)?;
                    code.expect("=")?;
                    Test::Binding(name, ty, code.expr()?.into())
                }
            };
            code.expect_end()?;
            let (mut body, next) =
                self.pieces(open, &[more, "else"][..if let Test::Otherwise = test { 0 } else { 2 }])?;
            if !branches.is_empty() {
                whitespace::cut(self.source, &mut body, Owner::Other, Span { end: next.span.start, ..tag.span });
            }
            branches.push(Branch { test, body });
            self.deepen(&tag)?;
            tag = next;
        }
        self.depth = depth;
        whitespace::cut(self.source, &mut branches[0].body, Owner::Other, open.span.to(tag.span));
        Ok((PieceKind::Choice(branches), open.span.to(tag.span)))
    }

    fn for_block(&mut self, tag: &Tag) -> Result<(PieceKind, Span)> {
        let mut code = self.code(tag);
        code.expect("(")?;
        let variable = matches!(code.peek(1), ":" | "|").then(|| typed_name(&mut code)).transpose()?;
        if variable.is_some() {
            code.expect("|")?;
        }
        let source = code.expr()?;
        code.expect(")")?;
        let (around, guard, variables) = (around(&mut code)?, clause(&mut code, "?")?, variables(&mut code)?);
        code.expect_end()?;
        let (body, span) = self.block(tag, Owner::Other)?;
        Ok((PieceKind::For(For { variable, source, around, guard, variables, body }.into()), span))
    }

    fn file(&mut self, tag: &Tag) -> Result<(PieceKind, Span)> {
        let mut code = self.code(tag);
        code.expect("(")?;
        let path = code.expr()?;
        code.expect(",")?;
        let appends = code.eat("true");
        if !appends && !code.eat("false") {
            return Err(code.expected("`true` to append or `false` to overwrite"));
        }
        let charset = code.eat(",").then(|| code.expr()).transpose()?;
        // Acceleo ignores the rest of the tag.
        code.expect(")")?;
        let (body, span) = self.block(tag, Owner::Other)?;
        Ok((PieceKind::File(File { path, appends, charset, body }.into()), span))
    }

    fn protected(&mut self, tag: &Tag) -> Result<(PieceKind, Span)> {
        let mut code = self.code(tag);
        let id = parenthesized(&mut code)?;
        code.expect_end()?;
        let end = tag.span.end as usize;
        let rest = end..self.source.line_at(end).1.end.max(end);
        if !self.source.text[rest.clone()].trim().is_empty() {
            let error = Diagnostic::error(self.source.span(rest), "nothing may follow `[protected]` on its line");
            return Err(error.with_help("it would be read back as part of the id, so put it there"));
        }
        let (body, span) = self.block(tag, Owner::Protected)?;
        Ok((PieceKind::Protected(id.into(), body), span))
    }
}

fn typed_name(code: &mut Fragment) -> Result<(Word, TypeRef)> {
    let name = code.word()?;
    code.expect(":").map_err(|error| error.with_help("in Acceleo 3 a variable needs a type"))?;
    Ok((name, code.type_ref()?))
}

fn parenthesized(code: &mut Fragment) -> Result<Expr> {
    code.expect("(")?;
    let expr = code.expr()?;
    code.expect(")").map(|()| expr)
}

fn clause(code: &mut Fragment, keyword: &str) -> Result<Option<Expr>> {
    code.eat(keyword).then(|| parenthesized(code)).transpose()
}

fn around(code: &mut Fragment) -> Result<Around> {
    Ok(Around { before: clause(code, "before")?, separator: clause(code, "separator")?, after: clause(code, "after")? })
}

/// `{name : Type = value; …}`, if it is there.
fn variables(code: &mut Fragment) -> Result<Vec<Variable>> {
    let mut variables = Vec::new();
    if code.eat("{") {
        while !code.eat("}") {
            let (name, ty) = typed_name(code)?;
            variables.push(Variable { name, ty, value: code.eat("=").then(|| code.expr()).transpose()? });
            if code.peek(0) != "}" {
                code.expect(";")?;
            }
        }
    }
    Ok(variables)
}
