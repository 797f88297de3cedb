//! Parsing expressions and types.

use motet_base::{Diagnostic, Name, Parser, Result};
use motet_ir::CollectionKind;
use motet_ir::library::atl::built_in_type;
use motet_model::Datum;

use super::{AtlParser, KEYWORDS};
use crate::ast::{Expr, ExprKind, Ident, Type, TypeKind};
use crate::lexer::{Lexeme, unquote};

/// The binary operators, loosest first. Unlike OCL's, all the logical ones share a level, as do all comparisons.
const LEVELS: [&[&str]; 4] =
    [&["and", "or", "xor", "implies"], &["=", "<>", "<", "<=", ">", ">="], &["+", "-"], &["*", "/", "div", "mod"]];

fn level_of(operator: &str) -> Option<usize> {
    LEVELS.iter().position(|level| level.contains(&operator))
}

pub(super) fn continues_an_expression(token: &str) -> bool {
    matches!(token, "." | "->") || level_of(token).is_some()
}

impl AtlParser<'_> {
    pub(super) fn expr(&mut self) -> Result<Expr> {
        self.binary(0)
    }

    /// An expression and the parenthesis that closes it.
    pub(super) fn parenthesised(&mut self) -> Result<Expr> {
        let expr = self.expr()?;
        self.tokens.expect(")")?;
        Ok(expr)
    }

    fn operand_before(&mut self, closing: &str) -> Result<Box<Expr>> {
        let expr = self.expr()?;
        self.tokens.expect(closing)?;
        Ok(expr.into())
    }

    fn binary(&mut self, loosest: usize) -> Result<Expr> {
        self.nested(|parser| {
            let start = parser.tokens.span();
            let mut left = parser.unary()?;
            while let Some(level) = level_of(parser.tokens.text()).filter(|&level| level >= loosest) {
                parser.tokens.deepen()?;
                let name = Name::new(parser.tokens.advance());
                let args = vec![parser.binary(level + 1)?];
                left =
                    Expr { kind: ExprKind::Call { source: left.into(), name, args }, span: parser.tokens.since(start) };
            }
            Ok(left)
        })
    }

    fn unary(&mut self) -> Result<Expr> {
        let start = self.tokens.span();
        if !self.tokens.at("not") && !self.tokens.at("-") {
            return self.postfix();
        }
        let name = Name::new(self.tokens.advance());
        let operand = self.nested(Self::unary)?;
        let kind = match operand.kind {
            ExprKind::Literal(Datum::Int(number)) if name == "-" => ExprKind::Literal(number.wrapping_neg().into()),
            ExprKind::Literal(Datum::Double(number)) if name == "-" => ExprKind::Literal((-number).into()),
            _ => ExprKind::Call { source: operand.into(), name, args: Vec::new() },
        };
        Ok(Expr { kind, span: self.tokens.since(start) })
    }

    fn postfix(&mut self) -> Result<Expr> {
        let start = self.tokens.span();
        let mut expr = self.primary()?;
        while self.tokens.at(".") || self.tokens.at("->") {
            self.tokens.deepen()?;
            let is_arrow = self.tokens.advance() == "->";
            let (source, name) = (Box::new(expr), self.feature_name("the name of a feature or an operation")?);
            let kind = if is_arrow || self.tokens.at("(") {
                self.tokens.expect("(")?;
                self.call(source, name, is_arrow)?
            } else {
                ExprKind::Navigation { source, name: name.name }
            };
            expr = Expr { kind, span: self.tokens.since(start) };
        }
        Ok(expr)
    }

    /// What follows the opening parenthesis of an operation or an iterator.
    fn call(&mut self, source: Box<Expr>, name: Ident, is_arrow: bool) -> Result<ExprKind> {
        let after_elements = (1..).step_by(2).map(|ahead| self.tokens.nth_text(ahead)).find(|&text| text != ",");
        let is_iterate = is_arrow && name.name == "iterate";
        if !is_iterate && after_elements != Some("|") {
            return Ok(ExprKind::Call { source, name: name.name, args: self.list_until(")", Self::expr)? });
        }
        if !is_arrow {
            return Err(Diagnostic::error(name.span, format!("the iterator `{}` needs `->` before it", name.name)));
        }
        let elements =
            self.separated(|parser| parser.tokens.deepen().and_then(|()| parser.name("a variable's name")))?;
        if !is_iterate {
            self.tokens.expect("|")?;
            return Ok(ExprKind::Iterator { source, name, elements, body: self.operand_before(")")? });
        }
        self.tokens.expect(";")?;
        let (accumulator, initial) = self.definition()?;
        self.tokens.expect("|")?;
        Ok(ExprKind::Iterate {
            source,
            elements,
            accumulator,
            initial: initial.into(),
            body: self.operand_before(")")?,
        })
    }

    fn primary(&mut self) -> Result<Expr> {
        let start = self.tokens.span();
        let (text, next) = (self.tokens.text(), self.tokens.nth_text(1));
        let kind = match self.tokens.kind() {
            Some(Lexeme::String) => ExprKind::Literal(unquote(self.tokens.advance()).into()),
            Some(Lexeme::Number) => ExprKind::Literal(self.number()?),
            _ if self.tokens.eat("(") => return self.parenthesised(),
            _ if self.tokens.eat("#") => ExprKind::EnumLiteral(self.feature_name("a literal's name")?.name),
            Some(Lexeme::Word) if next == "{" => self.braced()?,
            _ if next == "!" || built_in_type(text).is_some() => ExprKind::Type(self.ty()?),
            _ if self.tokens.eat("true") || self.tokens.eat("false") => ExprKind::Literal((text == "true").into()),
            _ if self.tokens.eat("OclUndefined") => ExprKind::Literal(Datum::Null),
            _ if self.tokens.eat("super") => ExprKind::Super,
            _ if self.tokens.eat("if") => ExprKind::If {
                condition: self.operand_before("then")?,
                then: self.operand_before("else")?,
                otherwise: self.operand_before("endif")?,
            },
            _ if self.tokens.eat("let") => {
                let (variable, value) = self.definition()?;
                self.tokens.expect("in")?;
                ExprKind::Let { variable, value: value.into(), body: self.expr()?.into() }
            }
            _ if KEYWORDS.contains(&text) => return Err(self.tokens.expected("an expression")),
            _ => ExprKind::Variable(self.name("an expression")?.name),
        };
        Ok(Expr { kind, span: self.tokens.since(start) })
    }

    fn number(&mut self) -> Result<Datum> {
        let text = self.tokens.advance();
        let number =
            if text.contains('.') { text.parse().map(Datum::Double).ok() } else { text.parse().map(Datum::Int).ok() };
        number
            .ok_or_else(|| Diagnostic::error(self.tokens.previous(), "this number does not fit an Integer of 32 bits"))
    }

    /// A collection, a map or a tuple.
    fn braced(&mut self) -> Result<ExprKind> {
        let word = self.tokens.text();
        let collection = CollectionKind::named(word);
        if collection.is_none() && word != "Map" && word != "Tuple" {
            return Err(self.expected_word(&["Sequence", "OrderedSet", "Set", "Bag", "Map", "Tuple"]));
        }
        self.tokens.position += 2;
        Ok(match collection {
            Some(kind) => ExprKind::Collection(kind, self.list_until("}", Self::expr)?),
            None if word == "Map" => ExprKind::Map(self.list_until("}", |parser| {
                parser.tokens.expect("(")?;
                Ok((*parser.operand_before(",")?, parser.parenthesised()?))
            })?),
            None => ExprKind::Tuple(self.list_until("}", |parser| {
                let name = parser.feature_name("the name of a part")?;
                parser.after(":", Self::ty)?;
                parser.tokens.expect("=")?;
                Ok((name, parser.expr()?))
            })?),
        })
    }

    pub(super) fn ty(&mut self) -> Result<Type> {
        let start = self.tokens.span();
        let kind = if self.tokens.nth_text(1) == "!" {
            let metamodel = self.feature_name("a metamodel's name")?;
            self.tokens.advance();
            let name = self.qualified_name()?.name;
            self.note_use(metamodel, Some(name));
            TypeKind::Element { metamodel, name }
        } else {
            TypeKind::BuiltIn(self.nested(Self::built_in)?)
        };
        Ok(Type { kind, span: self.tokens.since(start) })
    }

    fn built_in(&mut self) -> Result<Name> {
        let name = self.tokens.text();
        if built_in_type(name).is_none() {
            let error =
                self.tokens.expected("a type").with_help("a class is written with its metamodel: `Metamodel!Class`");
            return Err(error.suggesting(name, ["Integer", "Real", "Boolean", "String", "OclAny", "Sequence", "Set"]));
        }
        self.tokens.advance();
        if matches!(name, "Collection" | "Map" | "TupleType") || CollectionKind::named(name).is_some() {
            self.tokens.expect("(")?;
            self.list_until(")", |parser| {
                if name == "TupleType" {
                    parser.feature_name("the name of a part")?;
                    parser.tokens.expect(":")?;
                }
                parser.ty()
            })?;
        }
        Ok(name.into())
    }
}
