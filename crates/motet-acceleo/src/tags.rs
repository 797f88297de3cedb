//! Cutting a module of either dialect into text and tags.

use std::ops::Range;

use motet_base::{Diagnostic, Result, Source, Span};

#[derive(Clone, Debug)]
pub struct Tag {
    pub kind: Kind,
    pub span: Span,
    /// What stands after the keyword and before the `]` or `/]`.
    pub inside: Range<usize>,
    /// It ends in `/]`, and so has no body.
    pub is_closed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Text,
    /// In any of its forms, with its body.
    Comment,
    Expression,
    /// By its keyword.
    Open(&'static str),
    End(&'static str),
}

const DECLARATIONS: [&str; 5] = ["module", "import", "template", "query", "macro"];
const BLOCKS: [&str; 9] = ["file", "for", "protected", "trace", "if", "elseif", "else", "let", "elselet"];

/// Gives nothing more after an error.
pub struct Tags<'s> {
    source: &'s Source,
    offset: usize,
    is_in_template: bool,
}

impl<'s> Tags<'s> {
    pub fn new(source: &'s Source) -> Self {
        Tags { source, offset: 0, is_in_template: false }
    }

    fn tag(&self, kind: Kind, inside: Range<usize>, end: usize) -> Tag {
        let is_closed = self.source.text[inside.end..end].starts_with('/');
        Tag { kind, span: self.source.span(self.offset..end), inside, is_closed }
    }

    fn unclosed(&self, message: &str) -> Diagnostic {
        Diagnostic::error(self.source.span(self.offset..self.offset + 1), message)
    }

    fn bare_bracket(&self, message: &str) -> Diagnostic {
        self.unclosed(message).with_help("a bracket that is text is written `['['/]`")
    }

    fn read(&self) -> Result<Tag> {
        let (text, start) = (self.source.text.as_str(), self.offset);
        let Some(rest) = text[start..].strip_prefix('[') else {
            let end = text[start..].find('[').map_or(text.len(), |length| start + length);
            return Ok(self.tag(Kind::Text, start..end, end));
        };
        let offset_of = |rest: &str| text.len() - rest.len();
        if let Some(body) = rest.strip_prefix("**") {
            let end =
                offset_of(body) + body.find("*/]").ok_or_else(|| self.unclosed("this comment is never closed"))?;
            return Ok(self.tag(Kind::Comment, offset_of(body)..end, end + 3));
        }
        let (is_end, rest) = rest.trim_start().strip_prefix('/').map_or((false, rest), |rest| (true, rest));
        let rest = rest.trim_start();
        let (word, after) = rest.split_at(rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len()));
        if word == "comment" && !is_end {
            return self.comment(offset_of(after));
        }
        let bracket =
            offset_of(after) + closing_bracket(after).ok_or_else(|| self.bare_bracket("this tag never ends"))?;
        let end = text[..bracket].trim_end().strip_suffix('/').map_or(bracket, str::len).max(offset_of(after));
        let is_closed = end < bracket;
        let known: &[_] = if self.is_in_template && is_closed { &BLOCKS[..4] } else { &BLOCKS };
        let declarations = DECLARATIONS.iter().filter(|_| !self.is_in_template || !is_closed);
        let keyword = known.iter().chain(declarations).copied().find(|keyword| *keyword == word);
        match keyword {
            Some(keyword) if is_end => Ok(self.tag(Kind::End(keyword), end..end, bracket + 1)),
            // A variable may be called `file`.
            Some(keyword) if !(self.is_in_template && is_closed) || after.trim_start().starts_with('(') => {
                Ok(self.tag(Kind::Open(keyword), offset_of(after)..end, bracket + 1))
            }
            _ if is_end => Err(self.bare_bracket(&format!("`[/{word}]` ends no block"))),
            _ if is_closed => Ok(self.tag(Kind::Expression, offset_of(rest)..end, bracket + 1)),
            _ => {
                let error =
                    self.bare_bracket("this tag starts no block, and does not end in `/]` as an expression does");
                Err(error.suggesting(word, BLOCKS.iter().chain(&DECLARATIONS)))
            }
        }
    }

    /// The first `]` decides: after a slash it ends the comment, and otherwise it starts a body.
    fn comment(&self, start: usize) -> Result<Tag> {
        let (text, unclosed) = (self.source.text.as_str(), || self.unclosed("this comment is never closed"));
        let bracket = start + text[start..].find(']').ok_or_else(unclosed)?;
        if let Some(inside) = text[start..bracket].trim_end().strip_suffix('/') {
            return Ok(self.tag(Kind::Comment, start..start + inside.len(), bracket + 1));
        }
        let after_end_tag = |at: usize| {
            ["[", "/", "comment", "]"].iter().try_fold(&text[at..], |rest, part| rest.trim_start().strip_prefix(part))
        };
        let mut tags = text[bracket..].match_indices('[').map(|(at, _)| bracket + at);
        let (end, after) = tags.find_map(|at| Some((at, after_end_tag(at)?))).ok_or_else(unclosed)?;
        Ok(self.tag(Kind::Comment, bracket + 1..end, text.len() - after.len()))
    }
}

impl Iterator for Tags<'_> {
    type Item = Result<Tag>;

    fn next(&mut self) -> Option<Result<Tag>> {
        let tag = (self.offset < self.source.text.len()).then(|| self.read())?;
        self.offset = tag.as_ref().map_or(usize::MAX, |tag| tag.span.end as usize);
        match &tag {
            Ok(Tag { kind: Kind::Open("template" | "macro"), is_closed: false, .. }) => self.is_in_template = true,
            Ok(Tag { kind: Kind::End("template" | "macro"), .. }) => self.is_in_template = false,
            _ => {}
        }
        Some(tag)
    }
}

/// The first `]` outside a string. A quote in one of OCL's comments starts no string.
fn closing_bracket(text: &str) -> Option<usize> {
    let (mut is_quoted, mut is_escaped, mut is_comment) = (false, false, false);
    text.bytes().enumerate().position(|(at, byte)| {
        match byte {
            _ if is_escaped => is_escaped = false,
            b'\\' => is_escaped = is_quoted,
            b'\'' if !is_comment => is_quoted = !is_quoted,
            b'-' if !is_quoted && text[at..].starts_with("--") => is_comment = true,
            b'\n' | b'\r' => is_comment = false,
            _ => return byte == b']' && !is_quoted,
        }
        false
    })
}
