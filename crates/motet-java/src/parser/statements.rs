//! Statements.

use motet_base::{Diagnostic, Parser as _, Result};

use super::Parser;

impl<'s> Parser<'s> {
    pub(super) fn block(&mut self) -> Result<()> {
        let open = self.tokens.expect("{")?;
        while !self.closes(open)? {
            self.statement()?;
        }
        Ok(())
    }

    fn statement(&mut self) -> Result<()> {
        self.nested(|parser| match parser.tokens.text() {
            "{" => parser.block(),
            "if" => parser.conditional(),
            "for" => parser.for_loop(),
            "try" => parser.attempt(),
            "switch" => parser.switch(),
            "while" | "synchronized" => {
                parser.tokens.advance();
                parser.parenthesized()?;
                parser.statement()
            }
            _ if parser.is_name(0) && parser.tokens.nth_text(1) == ":" => {
                parser.tokens.position += 2;
                parser.statement()
            }
            _ if parser.at_bare_block() => Err(parser.misplaced_block()),
            "@" | "final" | "abstract" | "static" | "strictfp" => parser.declaration(),
            _ if parser.class_kind().is_some() => parser.declaration(),
            _ => parser.simple_statement().and_then(|()| parser.semicolon().map(drop)),
        })
    }

    fn declaration(&mut self) -> Result<()> {
        let (start, modifiers) = (self.tokens.span(), self.modifiers()?);
        match self.class_kind() {
            Some(kind) => self.class(kind, start, modifiers, None),
            None => self.variables().and_then(|()| self.semicolon().map(drop)),
        }
    }

    /// One that a semicolon ends.
    fn simple_statement(&mut self) -> Result<()> {
        match self.tokens.text() {
            ";" => Ok(()),
            "return" | "break" | "continue" if self.tokens.nth_text(1) == ";" => {
                self.tokens.advance();
                Ok(())
            }
            word @ ("return" | "break" | "continue" | "throw" | "assert" | "yield") if !self.at_yield_variable() => {
                self.tokens.advance();
                self.expression()?;
                if word == "assert" && self.tokens.eat(":") { self.expression() } else { Ok(()) }
            }
            "do" => {
                self.tokens.advance();
                self.statement()?;
                self.tokens.expect("while")?;
                self.parenthesized()
            }
            // The type arguments of `this(…)` or `super(…)`.
            "<" => self.type_arguments().and_then(|_| self.expression()),
            _ if self.declares(0) => self.variables(),
            _ => self.effect(),
        }
    }

    /// An expression as a statement. One that cannot be a call, a creation or an assignment is refused.
    fn effect(&mut self) -> Result<()> {
        let (start, is_step) = (self.tokens.span(), matches!(self.tokens.text(), "++" | "--"));
        self.expression()?;
        let (span, source) = (self.tokens.since(start), self.tokens.source);
        let may_act = is_step || matches!(source.slice(self.tokens.previous()), ")" | "}" | "++" | "--");
        // Without its semicolon, the fault is more likely in what follows.
        match may_act || source.slice(span).contains('=') || !self.tokens.at(";") {
            true => Ok(()),
            false => Err(Diagnostic::error(span, "this is not a statement")),
        }
    }

    /// Whether the next word is `yield` as the name of a variable, or of a method in Java before 14.
    fn at_yield_variable(&self) -> bool {
        let is_used = || match [1, 2, 3].map(|ahead| self.tokens.nth_text(ahead)) {
            ["." | "[", ..] | ["++" | "--", ";", _] | ["(", ")", ";"] => true,
            [sign, ..] => sign.ends_with('='),
        };
        self.tokens.at("yield") && is_used()
    }

    fn variables_or_expression(&mut self) -> Result<()> {
        if self.declares(0) { self.variables() } else { self.expression() }
    }

    fn variables(&mut self) -> Result<()> {
        self.modifiers()?;
        self.ty()?;
        let declarator = |parser: &mut Self| {
            parser.variable()?;
            parser.dimensions();
            if parser.tokens.eat("=") { parser.initial_value() } else { Ok(()) }
        };
        self.separated(",", declarator).map(drop)
    }

    /// The name of a local variable or a parameter.
    pub(super) fn variable(&mut self) -> Result<&'s str> {
        self.outline.variables.push(self.tokens.span());
        self.name()
    }

    /// A chain of `else if` does not nest.
    fn conditional(&mut self) -> Result<()> {
        while self.tokens.eat("if") {
            self.parenthesized()?;
            self.statement()?;
            if !self.tokens.eat("else") {
                return Ok(());
            }
        }
        self.statement()
    }

    fn for_loop(&mut self) -> Result<()> {
        self.tokens.advance();
        self.tokens.expect("(")?;
        let declares = self.declares(0);
        if !self.tokens.at(";") {
            self.separated(",", Self::variables_or_expression)?;
        }
        if declares && self.tokens.eat(":") {
            self.expression()?;
            self.tokens.expect(")")?;
        } else {
            self.semicolon()?;
            self.list_until(";", Self::expression)?;
            self.list_until(")", Self::expression)?;
        }
        self.statement()
    }

    fn attempt(&mut self) -> Result<()> {
        self.tokens.advance();
        let has_resources = self.tokens.eat("(");
        if has_resources {
            while self.variables_or_expression().map(|()| self.tokens.eat(";") && !self.tokens.at(")"))? {}
            self.tokens.expect(")")?;
        }
        self.block()?;
        if !has_resources && !matches!(self.tokens.text(), "catch" | "finally") {
            return Err(self.tokens.expected("`catch` or `finally`"));
        }
        while self.tokens.eat("catch") {
            self.tokens.expect("(")?;
            self.modifiers()?;
            self.separated("|", Self::ty)?;
            self.variable()?;
            self.tokens.expect(")")?;
            self.block()?;
        }
        if self.tokens.eat("finally") { self.block() } else { Ok(()) }
    }

    pub(super) fn switch(&mut self) -> Result<()> {
        self.tokens.advance();
        self.parenthesized()?;
        let open = self.tokens.expect("{")?;
        while !self.closes(open)? {
            if !self.tokens.eat("default") {
                self.tokens.expect("case")?;
                self.separated(",", Self::label)?;
                if self.tokens.eat("when") {
                    self.operands(false)?;
                }
            }
            if self.tokens.eat("->") {
                match self.tokens.text() {
                    "{" | "throw" => self.statement()?,
                    _ => self.expression().and_then(|()| self.semicolon().map(drop))?,
                }
                continue;
            }
            self.tokens.expect(":")?;
            while !matches!(self.tokens.text(), "case" | "default" | "}" | "") {
                self.statement()?;
            }
        }
        Ok(())
    }

    fn label(&mut self) -> Result<()> {
        let is_pattern = self.declares(0) || self.after_type(0).is_some_and(|end| self.tokens.nth_text(end) == "(");
        match self.tokens.eat("default") {
            true => Ok(()),
            false if is_pattern => self.pattern(),
            false => self.operands(false),
        }
    }
}
