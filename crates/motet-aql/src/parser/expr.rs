//! Expressions and types.

use motet_base::{Diagnostic, Limits, Name, Parser, Result, Source, Span, Tokens};
use motet_ir::CollectionKind;
use motet_model::Datum;

use super::lexer::{Kind, lex};
use crate::syntax::{Binding, Call, Classifier, Expr, ExprKind, Style, Type, Variable};

/// Each operator with its service, from those that bind least to those that bind most.
const OPERATORS: &[&[(&str, &str)]] = &[
    &[("implies", "implies")],
    &[("xor", "xor")],
    &[("or", "or")],
    &[("and", "and")],
    &[
        ("=", "equals"),
        ("==", "equals"),
        ("<>", "differs"),
        ("!=", "differs"),
        ("<", "lessThan"),
        ("<=", "lessThanEqual"),
        (">", "greaterThan"),
        (">=", "greaterThanEqual"),
    ],
    &[("+", "add"), ("-", "sub")],
    &[("*", "mult"), ("/", "divOp")],
];
const PRIMITIVES: [&str; 4] = ["String", "Integer", "Real", "Boolean"];
const KEYWORDS: &str = "not and or xor implies if then else endif let in true false null String Integer Real Boolean";

pub struct Aql<'s> {
    pub tokens: Tokens<'s, Kind>,
}

impl<'s> Parser<'s> for Aql<'s> {
    type Kind = Kind;

    fn tokens(&mut self) -> &mut Tokens<'s, Kind> {
        &mut self.tokens
    }
}

impl<'s> Aql<'s> {
    pub fn at(source: &'s Source, offset: usize, limits: Limits) -> Result<Self> {
        Ok(Aql { tokens: Tokens::new(source, lex(source, offset)?, limits) })
    }

    pub fn expression(&mut self) -> Result<Expr> {
        self.nested(|aql| aql.operation(0))
    }

    /// Operators of one level of `OPERATORS` or a later one. All group to the left.
    fn operation(&mut self, lowest: usize) -> Result<Expr> {
        let start = self.tokens.span();
        let mut left = self.unary()?;
        while let Some((level, service)) = self.operator().filter(|&(level, _)| level >= lowest) {
            self.tokens.advance();
            self.tokens.deepen()?;
            let right = self.nested(|aql| aql.operation(level + 1))?;
            left = self.operator_call(service, vec![left, right], start);
        }
        Ok(left)
    }

    fn operator(&self) -> Option<(usize, &'static str)> {
        let service = |row: &[(&str, &'static str)]| Some(row.iter().find(|operator| self.tokens.at(operator.0))?.1);
        OPERATORS.iter().enumerate().find_map(|(level, row)| Some((level, service(row)?)))
    }

    fn operator_call(&self, service: &str, args: Vec<Expr>, start: Span) -> Expr {
        self.ended(ExprKind::Call(Call { style: Style::Operator, name: service.into(), is_super: false, args }), start)
    }

    fn ended(&self, kind: ExprKind, start: Span) -> Expr {
        Expr { kind, span: self.tokens.since(start) }
    }

    fn unary(&mut self) -> Result<Expr> {
        let start = self.tokens.span();
        for (sign, service) in [("not", "not"), ("-", "unaryMin")] {
            if self.tokens.eat(sign) {
                let operand = self.nested(Self::unary)?;
                return Ok(self.operator_call(service, vec![operand], start));
            }
        }
        let mut expr = self.primary().map(|kind| self.ended(kind, start))?;
        while self.tokens.at(".") || self.tokens.at("->") {
            self.tokens.deepen()?;
            expr = self.navigation(expr).map(|kind| self.ended(kind, start))?;
        }
        Ok(expr)
    }

    fn navigation(&mut self, receiver: Expr) -> Result<ExprKind> {
        let style = if self.tokens.advance() == "." { Style::Dot } else { Style::Arrow };
        let is_super = self.tokens.nth_text(1) == ":" && self.tokens.eat("super") && self.tokens.eat(":");
        let name = self.name()?;
        if style == Style::Dot && !is_super && !self.tokens.at("(") {
            return Ok(ExprKind::Feature(receiver.into(), name));
        }
        self.tokens.expect("(")?;
        let args = [receiver].into_iter().chain(self.list_until(")", Self::argument)?).collect();
        Ok(ExprKind::Call(Call { style, name, is_super, args }))
    }

    fn argument(&mut self) -> Result<Expr> {
        if !matches!(self.tokens.nth_text(1), "|" | ":") {
            return self.expression();
        }
        let (start, Binding { variable, value }) = (self.tokens.span(), self.binding("|")?);
        Ok(self.ended(ExprKind::Lambda(variable, value.into()), start))
    }

    fn primary(&mut self) -> Result<ExprKind> {
        let (start, text) = (self.tokens.span(), self.tokens.text());
        if let Some(datum) = self.literal()? {
            self.tokens.advance();
            return Ok(ExprKind::Literal(datum));
        }
        Ok(match text {
            _ if self.tokens.eat("(") => {
                let inner = self.expression()?;
                self.tokens.expect(")").map(|_| inner.kind)?
            }
            _ if self.tokens.eat("if") => {
                let mut part = |end| self.expression().and_then(|part| self.tokens.expect(end).map(|_| part));
                ExprKind::If(Box::new([part("then")?, part("else")?, part("endif")?]))
            }
            _ if self.tokens.eat("let") => {
                let bindings = self.bindings()?;
                self.tokens.expect("in")?;
                ExprKind::Let(bindings, self.expression()?.into())
            }
            "Sequence{" | "OrderedSet{" => {
                let kind = CollectionKind::of(true, self.tokens.advance() == "OrderedSet{");
                ExprKind::Collection(kind, self.list_until("}", Self::expression)?)
            }
            _ if self.tokens.nth_text(1) == "::" => match (self.classifier()?, self.tokens.eat("::")) {
                (enumeration, true) => ExprKind::EnumLiteral(enumeration, self.name()?),
                (classifier, false) => ExprKind::Type(Type::Classifiers(vec![classifier])),
            },
            _ if text == "{" || PRIMITIVES.contains(&text) || self.collection_type().is_some() => {
                ExprKind::Type(self.ty()?)
            }
            _ if self.tokens.kind() != Some(Kind::Word) => return Err(self.tokens.expected("an expression")),
            _ if self.tokens.nth_text(1) == "(" => {
                let help = format!("AQL has no implicit `self`: write `x.{text}(…)`");
                return Err(Diagnostic::error(start, format!("`{text}` is called on nothing")).with_help(help));
            }
            _ if self.tokens.nth_text(1) == "{" => {
                let help = "AQL has `Sequence{…}` and `OrderedSet{…}`, with no blank before the brace";
                return Err(Diagnostic::error(start, format!("`{text}` starts no collection")).with_help(help));
            }
            _ => ExprKind::Variable(self.name()?),
        })
    }

    /// The value of the next token, if that is a literal.
    fn literal(&self) -> Result<Option<Datum>> {
        let (text, refusal) = (self.tokens.text(), |why: String| Diagnostic::error(self.tokens.span(), why));
        Ok(match (self.tokens.kind(), text) {
            (Some(Kind::Integer), _) => {
                Some(Datum::Int(text.parse().map_err(|_| refusal(format!("{text} does not fit in 32 bits")))?))
            }
            (Some(Kind::Real), _) => text.parse().ok().map(Datum::Double),
            (Some(Kind::String), _) => Some(unescape(&text[1..text.len() - 1]).map_err(refusal)?.as_str().into()),
            (_, "true" | "false") => Some(Datum::Bool(text == "true")),
            (_, "null") => Some(Datum::Null),
            _ => None,
        })
    }

    /// One `_` in front makes a keyword a name, and is dropped.
    pub fn name(&mut self) -> Result<Name> {
        let text = self.tokens.text();
        if KEYWORDS.split(' ').any(|keyword| keyword == text) {
            return Err(self.tokens.expected("a name").with_help(format!("as a name, this keyword is `_{text}`")));
        }
        let word = self.tokens.eat_kind(Kind::Word).ok_or_else(|| self.tokens.expected("a name"))?;
        Ok(word.strip_prefix('_').unwrap_or(word).into())
    }

    /// A variable, perhaps its type, `sign` and a value.
    pub fn binding(&mut self, sign: &str) -> Result<Binding> {
        let variable = Variable { name: self.name()?, ty: self.tokens.eat(":").then(|| self.ty()).transpose()? };
        self.tokens.expect(sign)?;
        Ok(Binding { variable, value: self.expression()? })
    }

    pub fn bindings(&mut self) -> Result<Vec<Binding>> {
        let mut bindings = vec![self.binding("=")?];
        while self.tokens.eat(",") {
            bindings.push(self.binding("=")?);
        }
        Ok(bindings)
    }

    pub fn ty(&mut self) -> Result<Type> {
        if PRIMITIVES.contains(&self.tokens.text()) {
            return Ok(Type::Primitive(self.tokens.advance().into()));
        }
        if let Some(kind) = self.collection_type() {
            self.tokens.position += 2;
            let element = self.nested(Self::ty)?;
            return self.tokens.expect(")").map(|_| Type::Collection(kind, element.into()));
        }
        let is_union = self.tokens.eat("{");
        let mut classifiers = vec![self.classifier()?];
        while is_union && !self.tokens.eat("}") {
            self.tokens.expect("|")?;
            classifiers.push(self.classifier()?);
        }
        Ok(Type::Classifiers(classifiers))
    }

    fn collection_type(&self) -> Option<CollectionKind> {
        let mut kinds = [CollectionKind::Sequence, CollectionKind::OrderedSet].into_iter();
        kinds.find(|kind| self.tokens.at(kind.name()) && self.tokens.nth_text(1) == "(")
    }

    fn classifier(&mut self) -> Result<Classifier> {
        if self.tokens.nth_text(1) != "::" {
            let help = "AQL names a class after its package, as in `ecore::EClass`";
            return Err(self.tokens.expected("a type").with_help(help));
        }
        let (start, package) = (self.tokens.span(), self.name()?);
        self.tokens.advance();
        Ok(Classifier { package, name: self.name()?, span: self.tokens.since(start) })
    }
}

fn unescape(text: &str) -> Result<String, String> {
    let (mut units, mut rest) = (Vec::new(), text);
    while let Some((plain, escape)) = rest.split_once('\\') {
        let code = |digits| Some((u16::from_str_radix(escape.get(1..=digits)?, 16).ok()?, 1 + digits));
        let letter = escape.chars().next().unwrap_or_default();
        let meaning = match letter {
            'x' => code(2),
            'u' => code(4),
            _ => "btnfr\\\"'".find(letter).map(|at| (b"\x08\t\n\x0c\r\\\"'"[at].into(), 1)),
        };
        let unknown = || format!("`\\{letter}` is no escape; a backslash is written `\\\\`");
        let (unit, length) = meaning.ok_or_else(unknown)?;
        units.extend(plain.encode_utf16().chain([unit]));
        rest = &escape[length..];
    }
    Ok(String::from_utf16_lossy(&units) + rest)
}
