//! Expressions.

use ecow::EcoString;
use motet_base::{Name, Parser, Result, Span};
use motet_ir::CollectionKind;

use super::OclParser;
use super::lexer::{Kind, unquote};
use crate::syntax::{Call, Expr, ExprKind, Part, Path, TypeKind, TypeRef, Word};

const ADDITIVE: u8 = 7;

/// How tightly an operator binds. All group to the left.
fn precedence(operator: &str) -> Option<u8> {
    Some(match operator {
        "implies" => 1,
        "xor" => 2,
        "or" => 3,
        "and" => 4,
        "=" | "<>" => 5,
        "<" | "<=" | ">" | ">=" => 6,
        "+" | "-" => ADDITIVE,
        "*" | "/" => 8,
        _ => return None,
    })
}

impl OclParser<'_> {
    pub(super) fn expr(&mut self) -> Result<Expr> {
        self.binary(0)
    }

    fn finish(&self, kind: ExprKind, start: Span) -> Expr {
        Expr { kind, span: self.tokens.since(start) }
    }

    fn binary(&mut self, loosest: u8) -> Result<Expr> {
        self.nested(|this| {
            let start = this.tokens.span();
            let mut left = this.unary()?;
            while let Some(level) = precedence(this.tokens.text()).filter(|&level| level >= loosest) {
                this.tokens.deepen()?;
                let operator = Word { span: this.tokens.span(), name: Name::new(this.tokens.advance()) };
                let right = this.binary(level + 1)?.into();
                left = this.finish(ExprKind::Binary { operator, left: left.into(), right }, start);
            }
            match this.tokens.text() {
                "==" | "!=" | "&&" | "||" | "%" => Err(this.expected("an operator of OCL")),
                _ => Ok(left),
            }
        })
    }

    fn unary(&mut self) -> Result<Expr> {
        let start = self.tokens.span();
        let kind = if self.tokens.eat("not") {
            ExprKind::Not(self.nested(Self::unary)?.into())
        } else if self.tokens.eat("-") {
            ExprKind::Negate(self.nested(Self::unary)?.into())
        } else if self.tokens.eat("let") {
            return self.let_rest(start);
        } else {
            return self.nested(Self::postfix);
        };
        Ok(self.finish(kind, start))
    }

    fn let_rest(&mut self, start: Span) -> Result<Expr> {
        let binding = self.binding()?.into();
        let body = if self.tokens.eat(",") {
            self.nested(|this| this.let_rest(this.tokens.span()))?
        } else {
            self.tokens.expect("in")?;
            self.expr()?
        };
        Ok(self.finish(ExprKind::Let { binding, body: body.into() }, start))
    }

    fn postfix(&mut self) -> Result<Expr> {
        let start = self.tokens.span();
        let mut source = self.primary()?;
        while let sign @ ("." | "->" | "?." | "?->") = self.tokens.text() {
            self.tokens.deepen()?;
            self.tokens.advance();
            let name = self.path()?;
            source = self.member(Some(source), sign, name, start)?;
        }
        Ok(source)
    }

    /// What follows the name of a feature or an operation.
    fn member(&mut self, source: Option<Expr>, sign: &str, name: Path, start: Span) -> Result<Expr> {
        let (arrow, safe) = (sign.ends_with("->"), sign.starts_with('?'));
        let at_pre = self.tokens.at("@") && self.tokens.nth_text(1) == "pre";
        self.tokens.position += if at_pre { 2 } else { 0 };
        let kind = if self.tokens.eat("(") {
            let mut call = Call { source, arrow, safe, name, iterators: vec![], accumulator: None, args: vec![] };
            self.declarations(&mut call)?;
            call.args = self.list_until(")", Self::expr)?;
            ExprKind::Call(call.into())
        } else if arrow {
            return Err(self.expected("`(`").with_help(format!("`->` calls an operation, as in `->{name}()`")));
        } else if let Some(source) = source {
            ExprKind::Property { source: source.into(), safe, name }
        } else {
            ExprKind::Name(name)
        };
        let member = self.finish(kind, start);
        Ok(if at_pre { self.finish(ExprKind::AtPre(member.into()), start) } else { member })
    }

    /// The variables before an iterator's `|`, if it declares any.
    fn declarations(&mut self, call: &mut Call) -> Result<()> {
        let mut ahead = 0;
        while self.is_name(ahead) && self.tokens.nth_text(ahead + 1) == "," {
            ahead += 2;
        }
        if !self.is_name(ahead) || !matches!(self.tokens.nth_text(ahead + 1), "|" | ":" | ";") {
            return Ok(());
        }
        loop {
            let position = self.tokens.position;
            let variable = self.variable()?;
            if self.tokens.at("=") && call.iterators.is_empty() {
                self.tokens.position = position;
                break;
            }
            self.tokens.deepen()?;
            call.iterators.push(variable);
            if self.tokens.eat(";") {
                break;
            } else if !self.tokens.eat(",") {
                return self.tokens.expect("|").map(drop);
            }
        }
        call.accumulator = Some(self.binding()?);
        self.tokens.expect("|").map(drop)
    }

    fn primary(&mut self) -> Result<Expr> {
        let start = self.tokens.span();
        let word = self.tokens.text();
        let opens_literal = self.tokens.nth_text(1) == "{";
        let kind = match self.tokens.kind() {
            Some(Kind::String) => ExprKind::String(self.string()?),
            Some(Kind::Number) if word.contains(['.', 'e', 'E']) => ExprKind::Real(self.tokens.advance().into()),
            Some(Kind::Number) => ExprKind::Integer(self.tokens.advance().into()),
            _ if self.tokens.eat("(") => {
                let inner = self.expr()?;
                return if self.tokens.eat(")") { Ok(inner) } else { Err(self.expected("`)`")) };
            }
            _ if self.tokens.eat("true") || self.tokens.eat("false") => ExprKind::Boolean(word == "true"),
            _ if self.tokens.eat("null") => ExprKind::Null,
            _ if self.tokens.eat("invalid") => ExprKind::Invalid,
            _ if self.tokens.eat("*") => ExprKind::Unlimited,
            _ if self.tokens.eat("if") => self.if_rest()?,
            _ if self.at_compound_type() => self.type_or_typed_literal()?,
            _ if opens_literal && self.tokens.eat("Map") => self.map(None)?,
            _ if opens_literal && self.tokens.eat("Tuple") => {
                self.tokens.expect("{")?;
                ExprKind::Tuple(self.list_until("}", Self::binding)?)
            }
            _ => match CollectionKind::named(word) {
                Some(kind) if opens_literal => {
                    self.tokens.advance();
                    ExprKind::Collection { kind, element: None, parts: self.parts()? }
                }
                _ if self.is_name(0) => {
                    let name = self.path()?;
                    return self.member(None, "", name, start);
                }
                _ => return Err(self.expected("an expression")),
            },
        };
        Ok(self.finish(kind, start))
    }

    /// Adjacent literals join.
    fn string(&mut self) -> Result<EcoString> {
        let mut text = EcoString::new();
        while let Some(token) = self.tokens.eat_kind(Kind::String) {
            text.push_str(&unquote(token, self.tokens.previous())?);
        }
        Ok(text)
    }

    fn if_rest(&mut self) -> Result<ExprKind> {
        let condition = self.expr()?.into();
        self.tokens.expect("then")?;
        let then = self.expr()?.into();
        let start = self.tokens.span();
        let otherwise = if self.tokens.eat("elseif") {
            let rest = self.nested(Self::if_rest)?;
            self.finish(rest, start)
        } else {
            self.tokens.expect("else")?;
            let otherwise = self.expr()?;
            self.tokens.expect("endif")?;
            otherwise
        };
        Ok(ExprKind::If { condition, then, otherwise: otherwise.into() })
    }

    fn type_or_typed_literal(&mut self) -> Result<ExprKind> {
        let written = self.type_ref()?;
        match written.kind {
            TypeKind::Collection(Some(kind), element) if self.tokens.at("{") => {
                Ok(ExprKind::Collection { kind, element: Some(*element), parts: self.parts()? })
            }
            TypeKind::Map(types) if self.tokens.at("{") => self.map(Some(types)),
            _ => Ok(ExprKind::Type(written)),
        }
    }

    fn parts(&mut self) -> Result<Vec<Part>> {
        self.tokens.expect("{")?;
        self.list_until("}", |this| {
            Ok(Part { first: this.expr()?, last: this.tokens.eat("..").then(|| this.expr()).transpose()? })
        })
    }

    /// An entry is `key with value`, or `key <- value`.
    fn map(&mut self, types: Option<Box<[TypeRef; 2]>>) -> Result<ExprKind> {
        self.tokens.expect("{")?;
        let entries = self.list_until("}", |this| {
            let key = this.binary(ADDITIVE)?;
            if this.tokens.eat("with") || (this.tokens.eat("<") && this.tokens.eat("-")) {
                Ok([key, this.expr()?])
            } else {
                Err(this.expected("`with`"))
            }
        })?;
        Ok(ExprKind::Map { types, entries })
    }
}
