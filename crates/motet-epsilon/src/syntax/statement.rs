//! Statements.

use motet_base::{Parser, Result};
use motet_ir::ModelRole;

use super::Reader;
use super::lexer::Kind;
use super::tree::{Block, Body, Declaration, Expr, Parameter, Stmt, StmtKind};

const ASSIGNMENTS: [&str; 8] = ["=", ":=", "::=", "+=", "-=", "*=", "/=", "?="];

impl Reader<'_> {
    /// Statements in braces.
    pub(super) fn block(&mut self) -> Result<Block> {
        let start = self.tokens.span();
        self.expect("{")?;
        let Block { statements, .. } = self.statements_until(&["}"])?;
        self.expect("}")?;
        Ok(Block { statements, span: self.tokens.since(start) })
    }

    pub(super) fn statements_until(&mut self, ends: &[&str]) -> Result<Block> {
        let start = self.tokens.span();
        let mut statements = Vec::new();
        while !self.tokens.at_end() && !ends.contains(&self.peek()) {
            statements.push(self.statement()?);
        }
        Ok(Block { statements, span: self.tokens.since(start) })
    }

    /// What follows the keyword that was just read.
    pub(super) fn body(&mut self) -> Result<Body> {
        let keyword = self.tokens.previous();
        match self.peek() {
            ":" => self.expect(":").and_then(|()| self.expr()).map(Body::Expr),
            "{" => self.block().map(|block| Body::Block(Block { span: keyword.to(block.span), ..block })),
            _ => Err(self.expected("`:` or `{`")),
        }
    }

    fn branch(&mut self) -> Result<Block> {
        if self.peek() == "{" {
            return self.block();
        }
        self.statement().map(|only| Block { span: only.span, statements: vec![only] })
    }

    pub(super) fn statement(&mut self) -> Result<Stmt> {
        let start = self.tokens.span();
        let kind = self.nested(|this| match this.tokens.kind() {
            Some(Kind::Text) => {
                let text = this.tokens.advance();
                Ok(StmtKind::Text(if text.starts_with('\r') { "\n" } else { text }.into()))
            }
            Some(Kind::OutputStart) => {
                this.tokens.advance();
                let value = this.expr()?;
                this.tokens.eat_kind(Kind::OutputEnd).ok_or_else(|| this.expected("`%]`"))?;
                Ok(StmtKind::Output(value))
            }
            _ if this.tokens.eat_kind(Kind::Outdent).is_some() => Ok(StmtKind::Outdent),
            _ => match this.eat_any(&["if", "switch", "for", "while", "transaction"]) {
                Some(keyword) => this.compound(&keyword),
                None => this.simple().and_then(|kind| this.semicolon().map(|()| kind)),
            },
        })?;
        Ok(Stmt { kind, span: self.tokens.since(start) })
    }

    fn semicolon(&mut self) -> Result<()> {
        self.expect(";").map_err(|error| {
            let line = |offset: u32| self.tokens.source.line_at(offset as usize).0;
            let last = line(self.tokens.previous().end);
            if last == line(error.span.start) {
                error
            } else {
                error.with_note(format!("the statement ends on line {last}"))
            }
        })
    }

    fn bracketed(&mut self) -> Result<Expr> {
        self.expect("(")?;
        let inner = self.expr()?;
        self.expect(")").map(|()| inner)
    }

    fn compound(&mut self, keyword: &str) -> Result<StmtKind> {
        Ok(match keyword {
            "if" => StmtKind::If {
                condition: self.bracketed()?,
                then: self.branch()?,
                otherwise: self.eat("else").then(|| self.branch()).transpose()?,
            },
            "while" => StmtKind::While { condition: self.bracketed()?, body: self.branch()? },
            "for" => {
                self.expect("(")?;
                let variable = self.parameter(None)?;
                self.expect("in")?;
                let source = self.expr()?;
                self.expect(")")?;
                StmtKind::For { variable, source, body: self.branch()? }
            }
            "switch" => {
                let subject = self.bracketed()?;
                self.expect("{")?;
                let mut cases = Vec::new();
                while self.eat("case") {
                    cases.push((self.expr()?, self.case()?));
                }
                let default = self.eat("default").then(|| self.case()).transpose()?;
                self.expect("}")?;
                StmtKind::Switch { subject, cases, default }
            }
            _ => {
                self.attempt(|this| {
                    this.separated(Self::name)?;
                    if this.peek() == "{" { Ok(()) } else { Err(this.expected("`{`")) }
                });
                StmtKind::Transaction(self.branch()?)
            }
        })
    }

    fn case(&mut self) -> Result<Block> {
        self.expect(":")?;
        if self.peek() == "{" { self.block() } else { self.statements_until(&["case", "default", "}"]) }
    }

    /// A statement that a semicolon ends.
    fn simple(&mut self) -> Result<StmtKind> {
        let keywords = ["var", "ext", "return", "throw", "delete", "break", "breakAll", "continue", "abort"];
        let Some(keyword) = self.eat_any(&keywords) else { return self.assignment() };
        let mut operand = || (self.peek() != ";").then(|| self.expr()).transpose();
        Ok(match &*keyword {
            "return" => StmtKind::Return(operand()?),
            "throw" => StmtKind::Throw(operand()?),
            "delete" => StmtKind::Delete(operand()?),
            "break" => StmtKind::Break,
            "breakAll" => StmtKind::BreakAll,
            "continue" => StmtKind::Continue,
            "abort" => StmtKind::Abort,
            _ => StmtKind::Declare(self.declaration(keyword == "ext")?),
        })
    }

    /// `=` assigns only right after the first operand of a statement. Anywhere else it compares.
    fn assignment(&mut self) -> Result<StmtKind> {
        if !matches!(self.peek(), "not" | "-") {
            let target = self.nested(Self::postfix)?;
            if let Some(sign) = self.eat_any(&ASSIGNMENTS) {
                return Ok(StmtKind::Assign { target, sign, value: self.expr()? });
            }
            self.operand = Some(target);
        }
        self.expr().map(StmtKind::Expr)
    }

    fn declaration(&mut self, external: bool) -> Result<Declaration> {
        let start = self.tokens.span();
        let name = self.name()?;
        let (mut ty, mut new) = (None, None);
        if self.eat(":") {
            let is_new = self.eat("new");
            ty = Some(self.type_name(is_new.then_some(ModelRole::Target))?);
            let arguments = self.arguments()?;
            new = is_new.then(|| arguments.unwrap_or_default());
        }
        let variable = Parameter { name, ty, span: self.tokens.since(start) };
        let value = self.eat_any(&ASSIGNMENTS).map(|sign| self.expr().map(|value| (sign, value))).transpose()?;
        Ok(Declaration { variable, external, new, value })
    }
}
