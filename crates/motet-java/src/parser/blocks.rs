//! Test blocks, bare or in comments.

use motet_base::{Diagnostic, Parser as _, Result, Source, Span, Tokens};

use super::Parser;
use crate::lexer::{self, Kind, Token};
use crate::syntax::{Block, BlockKind, Level, MemberName, Resolution, Subject, Test, Way, Wrapper};

const LEVELS: [(&str, Level); 3] =
    [("Test", Level::Property), ("ClassTest", Level::Class), ("PackageTest", Level::Package)];

/// A quick test of a comment, which most fail. Documentation comments never hold blocks.
pub(super) fn starts_like_one(comment: &str) -> bool {
    let text = comment[2..].trim_start_matches(|c: char| c.is_whitespace() || c == '*');
    !comment.starts_with("/**") && LEVELS.iter().any(|(word, _)| text.starts_with(word))
}

/// The head of a test that is about the member after it.
pub(super) fn awaiting_member(block: &Block) -> Option<Span> {
    match &block.kind {
        BlockKind::Test(Test { subject: Subject::Next(_), head, .. }) => Some(*head),
        _ => None,
    }
}

/// A comment's signs, and the tokens between them. If all its lines begin with a star, those are signs too.
fn unwrap(source: &Source, span: Span) -> (Wrapper, Vec<Token>) {
    let inner = Span { start: span.start + 2, end: span.end - 2, ..span };
    let mut text = source.slice(inner).to_owned();
    let first_of_line = |(end, _)| text[end..].find(|c: char| !c.is_whitespace()).map(|indent| end + indent);
    let mut firsts: Vec<usize> = text.match_indices(['\n', '\r']).filter_map(first_of_line).collect();
    firsts.dedup();
    let mut signs = vec![Span { end: inner.start, ..span }, Span { start: inner.end, ..span }];
    if firsts.iter().all(|&at| text[at..].starts_with('*')) {
        for at in firsts {
            text.replace_range(at..=at, " ");
            signs.push(source.span(inner.start as usize + at..inner.start as usize + at + 1));
        }
    }
    (Wrapper { span, signs }, lexer::lex(&text, inner).collect())
}

impl Parser<'_> {
    /// No Java has these words in a row.
    pub(super) fn at_bare_block(&self) -> bool {
        let text = |ahead| self.tokens.nth_text(ahead);
        LEVELS.iter().any(|(word, _)| self.tokens.at(word))
            && match text(1) {
                "import" | "private" | "static" => true,
                "select" | "rename" | "unify" if self.is_name(2) => true,
                _ => self.is_name(1) && matches!(text(2), "{" | "on"),
            }
    }

    pub(super) fn misplaced_block(&self) -> Diagnostic {
        misplaced(self.tokens.span())
    }

    /// Reads the blocks that stand before the next declaration, which would be member number `next` of `class`.
    pub(super) fn blocks(&mut self, class: Option<usize>, next: usize) -> Result<()> {
        loop {
            let from = if self.tokens.position == 0 { 0 } else { self.tokens.previous().end };
            let to = self.tokens.nth(0).map_or(u32::MAX, |token| token.span.start);
            while let Some(comment) = self.comments.pop_if(|comment| comment.start < to) {
                self.comment(comment, (comment.start >= from && !self.is_local).then_some((class, next)))?;
            }
            if !self.at_bare_block() {
                return Ok(());
            } else if self.is_local {
                return Err(self.misplaced_block());
            }
            self.test_block(class, next)?;
        }
    }

    /// Prose may start with `Test` too. It is left alone, with a warning if it is nearly a block.
    fn comment(&mut self, span: Span, place: Option<(Option<usize>, usize)>) -> Result<()> {
        let source = self.tokens.source;
        let (wrapper, tokens) = unwrap(source, span);
        let has = |sign| tokens.iter().any(|token| source.slice(token.span) == sign);
        let ends_as_code = tokens.last().is_some_and(|last| matches!(source.slice(last.span), "}" | ";"));
        let has_body = has("{") && (has("(") || has(";"));
        let outline = std::mem::take(&mut self.outline);
        let tokens = Tokens::new(source, tokens, self.limits);
        let mut inside = Parser { tokens, limits: self.limits, comments: Vec::new(), outline, is_local: false };
        let counts = (inside.outline.blocks.len(), inside.outline.imports.len());
        let parsed = match place {
            _ if !inside.at_bare_block() => None,
            Some((class, next)) => Some(inside.blocks(class, next).and_then(|()| match inside.tokens.at_end() {
                true => Ok(()),
                false => Err(inside.tokens.expected("another test or the end of the comment")),
            })),
            None => Some(Err(misplaced(span))),
        };
        self.outline = inside.outline;
        match parsed {
            None => {}
            Some(Ok(())) => self.outline.wrappers.push(wrapper),
            Some(Err(error)) if place.is_some() && has_body && ends_as_code => return Err(error),
            Some(Err(error)) => {
                self.outline.blocks.truncate(counts.0);
                self.outline.imports.truncate(counts.1);
                if has_body || ends_as_code {
                    self.outline
                        .warnings
                        .push(error.into_warning().with_note("so this comment is not taken for a test"));
                }
            }
        }
        Ok(())
    }

    fn test_block(&mut self, class: Option<usize>, next: usize) -> Result<()> {
        let (start, word) = (self.tokens.span(), self.tokens.advance());
        let level = LEVELS.iter().find(|(known, _)| *known == word).map_or(Level::Property, |(_, level)| *level);
        let is_test = |ahead| self.is_name(ahead) && matches!(self.tokens.nth_text(ahead + 1), "{" | "on");
        let is_declaration =
            matches!(self.tokens.text(), "import" | "private") || self.tokens.at("static") && !is_test(1);
        let is_package_file = self.tokens.source.path.ends_with("package-info.java");
        let mistake = match (self.tokens.at("import"), class, level) {
            (true, None, _) if self.outline.classes.is_empty() => None,
            (true, ..) => Some("an import stands before the first class"),
            (_, None, _) if is_package_file && (level == Level::Package || is_declaration) => None,
            (_, _, Level::Package) => Some("a `PackageTest` stands in `package-info.java`, outside any class"),
            (_, None, _) => Some("a test of a class or of a member stands inside its class"),
            _ => None,
        };
        if let Some(mistake) = mistake {
            return Err(Diagnostic::error(start, mistake));
        }
        let kind = match self.tokens.text() {
            _ if is_declaration => BlockKind::Declaration(self.test_declaration()?),
            "Current" if self.tokens.nth_text(1) == "{" && class.is_some() => {
                self.tokens.advance();
                BlockKind::Maker(self.local(Self::block)?)
            }
            "select" | "rename" | "unify" if !is_test(0) && class.is_some() => {
                BlockKind::Resolution(self.resolution(level)?)
            }
            _ => BlockKind::Test(self.test(start, level, next)?),
        };
        self.outline.blocks.push(Block { span: self.tokens.since(start), level, class, kind });
        Ok(())
    }

    fn test_declaration(&mut self) -> Result<Span> {
        let start = self.tokens.span();
        if !self.tokens.at("import") {
            return self.local(Self::loose_member);
        }
        self.import()?;
        match self.tokens.source.slice(self.tokens.since(start)).contains('.') {
            true => Ok(self.tokens.since(start)),
            false => Err(Diagnostic::error(self.tokens.since(start), "an import names a package")),
        }
    }

    fn test(&mut self, start: Span, level: Level, next: usize) -> Result<Test> {
        let (is_static, name) = (self.tokens.eat("static"), self.name()?.into());
        let subject = match self.member_name(level)? {
            Some(named) => Subject::Named(named),
            None if level == Level::Property => Subject::Next(next),
            None => Subject::Whole,
        };
        let head = self.tokens.since(start);
        Ok(Test { name, head, is_static, subject, body: self.local(Self::block)? })
    }

    fn resolution(&mut self, level: Level) -> Result<Resolution> {
        let word = self.tokens.advance();
        let (start, path) = (self.tokens.span(), self.dotted_name()?);
        let (path_span, on) = (self.tokens.since(start), self.member_name(level)?);
        if on.is_none() && level == Level::Property {
            return Err(self.tokens.expected("`on` and a member").with_help("for a class test, write `ClassTest`"));
        }
        let way = match word {
            "select" => Way::Select,
            "unify" => Way::Unify,
            _ => Way::Rename(self.tokens.expect("as").and_then(|_| self.name())?.into()),
        };
        self.semicolon()?;
        Ok(Resolution { way, path, path_span, on })
    }

    /// `on weight`, or `on add(int, String)`.
    fn member_name(&mut self, level: Level) -> Result<Option<MemberName>> {
        if !self.tokens.eat("on") {
            return Ok(None);
        } else if level != Level::Property {
            return Err(Diagnostic::error(self.tokens.previous(), "only a `Test` is about a member"));
        }
        let parameter = |parser: &mut Self| {
            let mut declared = parser.ty()?;
            declared.dimensions += usize::from(parser.tokens.eat("..."));
            parser.tokens.eat_kind(Kind::Name);
            Ok(declared)
        };
        let (start, name) = (self.tokens.span(), self.name()?.into());
        let parameters = if self.tokens.eat("(") { Some(self.list_until(")", parameter)?) } else { None };
        Ok(Some(MemberName { name, parameters, span: self.tokens.since(start) }))
    }
}

fn misplaced(span: Span) -> Diagnostic {
    Diagnostic::error(span, "a test cannot stand here").with_help(
        "put it between the members of a class that has a name and is in no method, before any annotation or modifier",
    )
}
