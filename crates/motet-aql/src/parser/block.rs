//! The body of a template or a block.
//!
//! Unless a body is inline, its *margin* is two columns right of its opening tag. Only blanks and tags may stand left
//! of that, and those blanks are no part of the text.

use motet_base::{Diagnostic, Limit, Result, deeper};
use motet_ir::library::acceleo::files::{APPEND, CREATE, OVERWRITE};

use super::expr::Aql;
use super::module::{Reader, option, parenthesised};
use crate::syntax::{Block, Statement, StatementKind};

const BREAKS: [char; 2] = ['\r', '\n'];
const INDENTATION: usize = 2;

impl Reader<'_> {
    /// The body of the tag that was read from `start`, and its end tag.
    pub fn closed_block(&mut self, start: usize, keyword: &str) -> Result<Block> {
        let block = self.block(start)?;
        self.end_tag(start, keyword).map(|()| block)
    }

    fn end_tag(&mut self, start: usize, keyword: &str) -> Result<()> {
        if self.eat(&format!("[/{keyword}]")) {
            return Ok(());
        }
        let (tag, line) = (self.source.span(start..start + 1 + keyword.len()), self.source.line_at(self.at).0);
        let found = &self.expected(&format!("`[/{keyword}]` on line {line}")).message;
        Err(Diagnostic::error(tag, format!("this `[{keyword}]` is not closed")).with_note(found))
    }

    fn block(&mut self, tag: usize) -> Result<Block> {
        self.depth += 1;
        if self.depth > self.limits.nesting {
            return Err(self.limits.refusal(Limit::Nesting, self.since(tag)));
        }
        let margin = self.column(tag) + INDENTATION;
        let mut block = Block { is_inline: !self.eat_break() && !self.holds_break(tag), statements: vec![] };
        let mut has_begun = false;
        loop {
            let start = self.at;
            if self.rest().is_empty() || ["[/", "[else]", "[elseif "].iter().any(|end| self.rest().starts_with(end)) {
                self.depth -= 1;
                return Ok(block);
            }
            let kind = match self.rest().starts_with('[') {
                true => Some(deeper(|| self.tagged(block.is_inline))?),
                false if block.is_inline => Some(self.line_of_text()),
                false => self.indented_text(margin)?,
            };
            let is_comment = matches!(kind, Some(StatementKind::Comment));
            if is_comment && !block.is_inline && self.rest().starts_with(BREAKS) {
                end_last_line(&mut block);
            }
            let is_multi_line = self.source.text[start..].starts_with('[') && self.holds_break(start);
            // A comment that comes first counts as part of the opening tag.
            if is_comment && !has_begun {
                block.is_inline = !self.eat_break() && !self.holds_break(tag);
            }
            has_begun |= kind.is_some() && !is_comment;
            block.statements.extend(kind.map(|kind| Statement { kind, span: self.since(start), is_multi_line }));
        }
    }

    /// A statement that starts with `[`.
    fn tagged(&mut self, is_inline: bool) -> Result<StatementKind> {
        let start = self.at;
        Ok(if self.comment()?.is_some() {
            StatementKind::Comment
        } else if self.eat("[if ") {
            self.conditional(start)?
        } else if self.eat("[for ") {
            let (binding, separator) =
                self.tag("]", |aql| Ok((parenthesised(aql, |aql| aql.binding("|"))?, option(aql, "separator")?)))?;
            StatementKind::For { binding, separator, body: self.closed_block(start, "for")? }
        } else if self.eat("[let ") {
            StatementKind::Let { bindings: self.tag("]", Aql::bindings)?, body: self.closed_block(start, "let")? }
        } else if self.eat("[file ") {
            self.file(start)?
        } else if self.eat("[protected ") {
            let (id, start_prefix, end_prefix) = self.tag("]", |aql| {
                let id = parenthesised(aql, Aql::expression)?;
                Ok((id, option(aql, "startTagPrefix")?, option(aql, "endTagPrefix")?))
            })?;
            StatementKind::Protected { id, start_prefix, end_prefix, body: self.closed_block(start, "protected")? }
        } else {
            let keywords = ["if", "elseif", "for", "file", "protected"];
            if let Some(keyword) = keywords.into_iter().find(|keyword| self.eat(&format!("[{keyword}("))) {
                return Err(Diagnostic::error(
                    self.since(start),
                    format!("Acceleo 4 needs a blank after `[{keyword}`"),
                ));
            }
            self.eat("[");
            let value = self.tag("/]", Aql::expression)?;
            StatementKind::Value { value, ends_line: !is_inline && self.eat_break() }
        })
    }

    fn conditional(&mut self, mut start: usize) -> Result<StatementKind> {
        let (first, mut branches) = (start, Vec::new());
        loop {
            branches.push((self.tag("]", |aql| parenthesised(aql, Aql::expression))?, self.block(start)?));
            start = self.at;
            if branches.len() as u64 > self.limits.nesting {
                return Err(self.limits.refusal(Limit::Nesting, self.since(start)));
            }
            if !self.eat("[elseif ") {
                let otherwise = self.eat("[else]").then(|| self.block(start)).transpose()?;
                return self.end_tag(first, "if").map(|()| StatementKind::If { branches, otherwise });
            }
        }
    }

    fn file(&mut self, start: usize) -> Result<StatementKind> {
        let arguments = |aql: &mut Aql| {
            let path = aql.expression()?;
            aql.tokens.expect(",")?;
            let mode = [OVERWRITE, APPEND, CREATE].into_iter().find(|mode| aql.tokens.eat(mode));
            let mode = mode.ok_or_else(|| aql.tokens.expected("`overwrite`, `append` or `create`"))?;
            Ok((path, mode, aql.tokens.eat(",").then(|| aql.expression()).transpose()?))
        };
        let (path, mode, charset) = self.tag("]", |aql| parenthesised(aql, arguments))?;
        Ok(StatementKind::File { path, mode, charset, body: self.closed_block(start, "file")? })
    }

    /// The text up to the next tag or the end of the line.
    fn line_of_text(&mut self) -> StatementKind {
        let text = self.rest().split(['[', '\r', '\n']).next().unwrap_or_default();
        self.at += text.len();
        StatementKind::Text { text: text.into(), ends_line: self.eat_break() }
    }

    /// Nothing, if only a margin comes before the next tag.
    fn indented_text(&mut self, margin: usize) -> Result<Option<StatementKind>> {
        let mut column = self.column(self.at);
        if column == 0 && self.eat_break() {
            return Ok(Some(StatementKind::EmptyLine { is_prefixed: false }));
        }
        if column == margin && self.eat_break() {
            column = 0;
        }
        // A line of blanks that ends left of the margin is dropped, and so are the empty lines after it.
        while let Some(next) = self.rest().chars().next().filter(|&next| column < margin && next != '[') {
            if !next.is_whitespace() {
                let message = format!("text stands left of column {}, where this block's lines start", margin + 1);
                return Err(Diagnostic::error(self.source.span(self.at..self.at + next.len_utf8()), message)
                    .with_help("indent a body two columns further than its opening tag; a tab counts as one"));
            }
            self.at += next.len_utf8();
            column = if BREAKS.contains(&next) { 0 } else { column + 1 };
        }
        if column == margin && self.eat_break() {
            return Ok(Some(StatementKind::EmptyLine { is_prefixed: true }));
        }
        Ok((!self.rest().is_empty() && !self.rest().starts_with('[')).then(|| self.line_of_text()))
    }

    fn eat_break(&mut self) -> bool {
        self.eat("\r\n") || self.eat("\n") || self.eat("\r")
    }

    fn holds_break(&self, start: usize) -> bool {
        self.source.text[start..self.at].contains(BREAKS)
    }

    /// From 0, in UTF-16 units.
    fn column(&mut self, offset: usize) -> usize {
        let start = self.source.line_at(offset).1.start;
        let (from, before) = Some(self.counted).filter(|(at, _)| (start..=offset).contains(at)).unwrap_or((start, 0));
        self.counted = (offset, before + self.source.text[from..offset].encode_utf16().count());
        self.counted.1
    }
}

/// Gives the line break after a comment to the text or the expression before it.
fn end_last_line(block: &mut Block) {
    let last = block.statements.iter_mut().rfind(|statement| !matches!(statement.kind, StatementKind::Comment));
    if let Some(StatementKind::Text { ends_line, .. } | StatementKind::Value { ends_line, .. }) =
        last.map(|statement| &mut statement.kind)
    {
        *ends_line = true;
    }
}
