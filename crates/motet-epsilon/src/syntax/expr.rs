//! Expressions.

use motet_base::{Diagnostic, Name, Parser, Result, Span};
use motet_ir::ModelRole;
use motet_model::Datum;

use super::lexer::Kind;
use super::tree::{Call, Expr, ExprKind, LAMBDA_MAKERS, Link, Parameter, Path, TypeName};
use super::{COLLECTIONS, MAPS, Reader};
use crate::Language;

/// What only a model type is asked for.
const EXTENTS: [&str; 6] = ["all", "allInstances", "allOfKind", "allOfType", "getAllOfKind", "getAllOfType"];

impl Reader<'_> {
    fn node(&self, kind: ExprKind, start: Span) -> Expr {
        Expr { kind, span: self.tokens.since(start) }
    }

    /// Where the next expression starts.
    fn start(&self) -> Span {
        self.operand.as_ref().map_or(self.tokens.span(), |operand| operand.span)
    }

    /// The logical operators and `? :` share one level.
    pub(super) fn expr(&mut self) -> Result<Expr> {
        self.nested(|this| {
            let start = this.start();
            let mut left = this.relation()?;
            while let Some(sign) = this.eat_any(&["or", "and", "xor", "implies", "?"]) {
                this.tokens.deepen()?;
                let right = this.nested(Self::relation)?;
                let kind = if sign == "?" {
                    this.eat_any(&[":", "else"]).ok_or_else(|| this.expected("`:`"))?;
                    ExprKind::Ternary([left, right, this.nested(Self::relation)?].into())
                } else {
                    ExprKind::Binary(sign, [left, right].into())
                };
                left = this.node(kind, start);
            }
            Ok(left)
        })
    }

    fn relation(&mut self) -> Result<Expr> {
        self.chain(&["=", "==", "!=", "?:", "<", ">", "<=", ">=", "<>"], Self::sum)
    }

    fn sum(&mut self) -> Result<Expr> {
        self.chain(&["+", "-"], |this| this.chain(&["*", "/"], Self::unary))
    }

    /// The links count towards the level of the first operand, since they lie above it in the tree.
    fn chain(&mut self, signs: &[&str], operand: fn(&mut Self) -> Result<Expr>) -> Result<Expr> {
        let start = self.start();
        let mut left = operand(self)?;
        while let Some(sign) = self.eat_any(signs) {
            self.tokens.deepen()?;
            let groups_right = matches!(&*sign, "=" | "==" | "!=" | "?:");
            let right = self.nested(if groups_right { Self::relation } else { operand })?;
            left = self.node(ExprKind::Binary(sign, [left, right].into()), start);
        }
        Ok(left)
    }

    fn unary(&mut self) -> Result<Expr> {
        let start = self.start();
        let sign = if self.operand.is_some() { None } else { self.eat_any(&["not", "-"]) };
        let mut operand = self.operand.take().map_or_else(|| self.postfix(), Ok)?;
        if let Some(step) = self.eat_any(&["++", "--"]) {
            operand = self.node(ExprKind::Step(Name::new(&step[1..]), operand.into()), start);
        }
        Ok(match sign {
            Some(sign) => self.node(ExprKind::Unary(sign, operand.into()), start),
            None => operand,
        })
    }

    pub(super) fn postfix(&mut self) -> Result<Expr> {
        let start = self.tokens.span();
        let mut source = self.primary()?;
        let mut is_primary = true;
        while let Some(sign) = self.eat_any(&["[", ".", "->", "?."]) {
            self.tokens.deepen()?;
            let kind = match &*sign {
                "[" => ExprKind::Index([source, self.index(is_primary)?].into()),
                "." => self.member(source, Link::Dot)?,
                "->" => self.member(source, Link::Arrow)?,
                _ => self.member(source, Link::Safe)?,
            };
            is_primary &= sign == "[";
            source = self.node(kind, start);
        }
        Ok(source)
    }

    fn index(&mut self, after_primary: bool) -> Result<Expr> {
        let index = if after_primary { self.primary() } else { self.expr() }?;
        let help = "in this place Epsilon needs round brackets around the index, as in `s[(i + 1)]`";
        self.expect("]").map_err(|error| if after_primary { error.with_help(help) } else { error })?;
        Ok(index)
    }

    fn member(&mut self, source: Expr, link: Link) -> Result<ExprKind> {
        let name = self.name()?;
        if EXTENTS.contains(&&*name) {
            let role = (self.language != Language::Etl).then_some(ModelRole::Source);
            let path = match &source.kind {
                ExprKind::Type(TypeName::Path(path)) => Some(path.clone()),
                ExprKind::Name(name) if name.starts_with(char::is_uppercase) => {
                    Some(Path { model: None, packages: Vec::new(), name: *name, span: source.span })
                }
                _ => None,
            };
            self.file.mentions.extend(path.map(|path| (path, role)));
        }
        Ok(match self.arguments()? {
            Some(args) => ExprKind::Call(Call { receiver: Some(source), link, name, args }.into()),
            None => ExprKind::Property(source.into(), link, name),
        })
    }

    /// A list of arguments in brackets, if one follows.
    pub(super) fn arguments(&mut self) -> Result<Option<Vec<Expr>>> {
        self.eat("(").then(|| self.listed(")", Self::argument)).transpose()
    }

    fn argument(&mut self) -> Result<Expr> {
        let start = self.tokens.span();
        let Some((close, parameters)) = self.attempt(Self::lambda_head) else { return self.expr() };
        let body = self.expr()?;
        close.map(|close| self.expect(close)).transpose()?;
        Ok(self.node(ExprKind::Lambda(parameters, body.into()), start))
    }

    /// The bracket that is to close the lambda, if it has one, and its parameters.
    fn lambda_head(&mut self) -> Result<(Option<&'static str>, Vec<Parameter>)> {
        let close = self.eat_any(&["(", "["]).map(|open| if open == "(" { ")" } else { "]" });
        let parameters = if self.at_name() { self.separated(|this| this.parameter(None))? } else { Vec::new() };
        self.eat_any(&["|", "=>"]).ok_or_else(|| self.expected("`|`"))?;
        Ok((close, parameters))
    }

    fn primary(&mut self) -> Result<Expr> {
        let start = self.tokens.span();
        let word = self.peek();
        let has_braces = self.tokens.nth_text(1) == "{";
        let kind = match word {
            _ if self.tokens.kind() == Some(Kind::String) => ExprKind::Literal(self.string()?.into()),
            _ if self.tokens.kind() == Some(Kind::Number) => ExprKind::Literal(self.number()?),
            "true" | "false" => ExprKind::Literal((self.tokens.advance() == "true").into()),
            "(" => {
                self.tokens.advance();
                let inner = self.expr()?;
                self.expect(")")?;
                inner.kind
            }
            "new" => {
                self.tokens.advance();
                ExprKind::New(self.type_name(Some(ModelRole::Target))?, self.arguments()?.unwrap_or_default())
            }
            _ if has_braces && COLLECTIONS.contains(&word) => self.collection()?,
            _ if has_braces && MAPS.contains(&word) => {
                self.tokens.position += 2;
                let entry =
                    |this: &mut Self| Ok((this.nested(Self::sum)?, this.expect("=").and_then(|()| this.expr())?));
                ExprKind::Map(Name::new(word), self.listed("}", entry)?)
            }
            _ if word == "Native" || COLLECTIONS.contains(&word) || MAPS.contains(&word) => {
                ExprKind::Type(self.type_name(None)?)
            }
            "#" => self.enum_literal(None, None)?,
            _ if self.at_name() => self.named()?,
            _ => return Err(self.no_name("an expression")),
        };
        Ok(self.node(kind, start))
    }

    fn named(&mut self) -> Result<ExprKind> {
        if (self.tokens.nth_text(1), self.tokens.nth_text(2)) == ("!", "#") {
            let model = self.name()?;
            self.tokens.advance();
            return self.enum_literal(Some(model), None);
        }
        let path = self.path()?;
        if self.peek() == "#" {
            return self.enum_literal(path.model, Some(path));
        }
        if !path.is_plain() {
            self.file.mentions.push((path.clone(), None));
            return Ok(ExprKind::Type(TypeName::Path(path)));
        }
        self.file.makes_lambdas |= LAMBDA_MAKERS.contains(&&*path.name);
        Ok(match self.arguments()? {
            Some(args) => ExprKind::Call(Call { receiver: None, link: Link::Dot, name: path.name, args }.into()),
            None if path.name == "null" => ExprKind::Literal(Datum::Null),
            None => ExprKind::Name(path.name),
        })
    }

    fn enum_literal(&mut self, model: Option<Name>, enumeration: Option<Path>) -> Result<ExprKind> {
        self.expect("#")?;
        Ok(ExprKind::EnumLiteral { model, enumeration, label: self.name()? })
    }

    fn collection(&mut self) -> Result<ExprKind> {
        let name = Name::new(self.tokens.advance());
        self.expect("{")?;
        if self.eat("}") {
            return Ok(ExprKind::Collection(name, Vec::new()));
        }
        let first = self.expr()?;
        if self.eat("..") {
            let last = self.expr()?;
            return self.expect("}").map(|()| ExprKind::Range(name, [first, last].into()));
        }
        let rest = if self.eat(",") { self.listed("}", Self::expr)? } else { self.expect("}").map(|()| Vec::new())? };
        Ok(ExprKind::Collection(name, [first].into_iter().chain(rest).collect()))
    }

    fn number(&mut self) -> Result<Datum> {
        let span = self.tokens.span();
        let text = self.tokens.advance();
        let digits = text.trim_end_matches(['l', 'L', 'f', 'F', 'd', 'D']);
        let number = if text.ends_with(['d', 'D']) {
            digits.parse().ok().map(Datum::Double)
        } else if text.contains(['.', 'e', 'E', 'f', 'F']) {
            digits.parse().ok().map(Datum::Float)
        } else {
            text.parse().map(Datum::Int).or_else(|_| digits.parse().map(Datum::Long)).ok()
        };
        number.ok_or_else(|| Diagnostic::error(span, "this integer does not fit in 64 bits"))
    }
}
