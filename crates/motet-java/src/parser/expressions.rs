//! Expressions and patterns. No tree is built, so the precedence of operators plays no part.

use motet_base::{Parser as _, Result};

use super::Parser;
use crate::lexer::Kind;

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Result<()> {
        self.operands(true)
    }

    /// In a `case`, an arrow ends the label and makes no lambda.
    pub(super) fn operands(&mut self, has_lambdas: bool) -> Result<()> {
        self.nested(|parser| {
            loop {
                parser.operand(has_lambdas)?;
                while parser.tokens.eat("instanceof") {
                    parser.pattern()?;
                }
                if parser.tokens.eat("?") {
                    parser.expression()?;
                    parser.tokens.expect(":")?;
                } else if !parser.operator() {
                    return Ok(());
                }
            }
        })
    }

    fn operator(&mut self) -> bool {
        if self.tokens.eat(">") {
            for sign in [">", ">", "="] {
                let _ = self.tokens.previous().end == self.tokens.span().start && self.tokens.eat(sign);
            }
            return true;
        }
        let text = self.tokens.text();
        let is_operator = matches!(text, "=" | "!=" | "&&" | "||")
            || matches!(
                text.strip_suffix('=').unwrap_or(text),
                "+" | "-" | "*" | "/" | "%" | "&" | "|" | "^" | "<" | "<<" | "="
            );
        self.tokens.position += usize::from(is_operator);
        is_operator
    }

    fn operand(&mut self, has_lambdas: bool) -> Result<()> {
        loop {
            match self.tokens.text() {
                "+" | "-" | "++" | "--" | "!" | "~" => self.tokens.position += 1,
                _ if has_lambdas && self.at_lambda() => return self.lambda(),
                "(" if self.at_cast() => {
                    self.tokens.advance();
                    self.separated("&", Self::ty)?;
                    self.tokens.expect(")")?;
                }
                _ => return self.primary().and_then(|()| self.suffixes()),
            }
        }
    }

    fn at_lambda(&self) -> bool {
        let text = |ahead| self.tokens.nth_text(ahead);
        match text(0) {
            "(" if text(1) == ")" || self.declares(1) => true,
            "(" => self.is_name(1) && (text(2) == "," || text(2) == ")" && text(3) == "->"),
            _ => self.is_name(0) && text(1) == "->",
        }
    }

    fn lambda(&mut self) -> Result<()> {
        let parameter = |parser: &mut Self| match parser.declares(0) {
            true => parser.parameter().map(drop),
            false => parser.variable().map(drop),
        };
        if self.tokens.eat("(") { self.list_until(")", parameter).map(drop) } else { self.variable().map(drop) }?;
        self.tokens.expect("->")?;
        if self.tokens.at("{") { self.block() } else { self.expression() }
    }

    fn at_cast(&self) -> bool {
        let mut end = self.after_type(1);
        while let Some(ampersand) = end.filter(|&end| self.tokens.nth_text(end) == "&") {
            end = self.after_type(ampersand + 1);
        }
        let starts_operand = |ahead| {
            matches!(self.tokens.nth_text(ahead), "(" | "!" | "~" | "this" | "super" | "new" | "switch")
                || [Kind::Name, Kind::Literal, Kind::Primitive].into_iter().any(|kind| self.is_kind(ahead, kind))
        };
        let is_primitive = self.is_kind(self.after_annotations(1), Kind::Primitive);
        end.is_some_and(|end| self.tokens.nth_text(end) == ")" && (is_primitive || starts_operand(end + 1)))
    }

    fn primary(&mut self) -> Result<()> {
        match (self.tokens.kind(), self.tokens.text()) {
            (Some(Kind::Literal), _) => self.tokens.position += 1,
            (Some(Kind::Name), _) | (_, "this" | "super") => self.called()?,
            (Some(Kind::Primitive), _) if matches!(self.tokens.nth_text(1), "." | "[") => self.tokens.position += 1,
            (_, "(") => self.parenthesized()?,
            (_, "new") => self.creation()?,
            (_, "switch") => self.switch()?,
            _ => return Err(self.tokens.expected("an expression")),
        }
        Ok(())
    }

    pub(super) fn parenthesized(&mut self) -> Result<()> {
        self.tokens.expect("(")?;
        self.expression()?;
        self.tokens.expect(")").map(drop)
    }

    /// A name, and its arguments if it has any.
    fn called(&mut self) -> Result<()> {
        self.tokens.advance();
        self.arguments()
    }

    pub(super) fn arguments(&mut self) -> Result<()> {
        if self.tokens.eat("(") { self.list_until(")", Self::expression).map(drop) } else { Ok(()) }
    }

    fn suffixes(&mut self) -> Result<()> {
        let continues_type = |parser: &Self, end| matches!(parser.tokens.nth_text(end), "::" | "." | "[");
        loop {
            match self.tokens.text() {
                "++" | "--" => self.tokens.position += 1,
                "." | "::" => self.selection()?,
                "[" if self.tokens.nth_text(1) == "]" && continues_type(self, 2) => self.tokens.position += 2,
                "[" => self.index()?,
                "<" if self.after_type_arguments(0).is_some_and(|end| continues_type(self, end)) => {
                    self.type_arguments()?;
                }
                _ => return Ok(()),
            }
        }
    }

    fn selection(&mut self) -> Result<()> {
        let is_reference = self.tokens.advance() == "::";
        self.type_arguments()?;
        match self.tokens.text() {
            "new" if !is_reference => self.creation(),
            "new" | "this" | "super" | "class" => self.called(),
            _ => self.name().and_then(|_| self.arguments()),
        }
    }

    fn index(&mut self) -> Result<()> {
        self.tokens.advance();
        self.expression()?;
        self.tokens.expect("]").map(drop)
    }

    fn creation(&mut self) -> Result<()> {
        self.tokens.advance();
        self.type_arguments()?;
        if self.created_type()?.dimensions > 0 {
            return self.braced(Self::initial_value);
        }
        if self.tokens.at("(") {
            return self.arguments().and_then(|()| self.anonymous_body());
        }
        if self.tokens.nth_text(self.after_annotations(0)) != "[" {
            return Err(self.tokens.expected("`(` or `[`"));
        }
        while self.dimensions() == 0 && self.tokens.nth_text(self.after_annotations(0)) == "[" {
            self.annotations()?;
            self.index()?;
        }
        Ok(())
    }

    pub(super) fn initial_value(&mut self) -> Result<()> {
        if self.tokens.at("{") { self.nested(|parser| parser.braced(Self::initial_value)) } else { self.expression() }
    }

    /// Items in braces. A comma may follow the last, or stand alone.
    pub(super) fn braced(&mut self, item: fn(&mut Self) -> Result<()>) -> Result<()> {
        self.tokens.expect("{")?;
        if !self.tokens.eat(",") {
            while !self.tokens.at("}") && item(self).map(|()| self.tokens.eat(","))? {}
        }
        self.tokens.expect("}").map(drop)
    }

    /// A type, perhaps with a variable or with the patterns of a record's components.
    pub(super) fn pattern(&mut self) -> Result<()> {
        self.modifiers()?;
        self.ty()?;
        if self.tokens.eat("(") {
            self.nested(|parser| parser.list_until(")", Self::pattern))?;
        } else if self.is_name(0) {
            self.variable()?;
        }
        Ok(())
    }
}
