//! Types and declarations of variables.

use motet_base::{Parser, Result};
use motet_ir::CollectionKind;

use super::OclParser;
use super::lexer::Kind;
use crate::syntax::{Binding, TypeKind, TypeRef, Variable, Word};

impl OclParser<'_> {
    /// Whether a type that is more than a name starts here.
    pub(super) fn at_compound_type(&self) -> bool {
        let word = self.tokens.text();
        self.tokens.nth_text(1) == "("
            && (CollectionKind::named(word).is_some() || matches!(word, "Collection" | "Map" | "Tuple"))
    }

    pub(super) fn type_ref(&mut self) -> Result<TypeRef> {
        let start = self.tokens.span();
        let kind = match self.at_compound_type() {
            true => self.nested(Self::compound_type)?,
            false if self.is_name(0) => TypeKind::Named(self.path()?),
            false => return Err(self.expected("a type")),
        };
        Ok(TypeRef { kind, span: self.tokens.since(start) })
    }

    fn compound_type(&mut self) -> Result<TypeKind> {
        let word = self.tokens.advance();
        self.tokens.expect("(")?;
        if word == "Tuple" {
            return self.list_until(")", Self::typed_name).map(TypeKind::Tuple);
        }
        let first = self.declared_type()?;
        let kind = if word == "Map" {
            self.tokens.expect(",")?;
            TypeKind::Map([first, self.declared_type()?].into())
        } else {
            TypeKind::Collection(CollectionKind::named(word), first.into())
        };
        self.tokens.expect(")")?;
        Ok(kind)
    }

    /// A type with perhaps a multiplicity, such as `[1]` or `[*|?]`, which has no bearing on any value.
    pub(super) fn declared_type(&mut self) -> Result<TypeRef> {
        let declared = self.type_ref()?;
        if self.tokens.eat("[") {
            while self.tokens.kind() == Some(Kind::Number) || matches!(self.tokens.text(), "*" | "+" | "?" | ".." | "|")
            {
                self.tokens.advance();
            }
            self.tokens.expect("]")?;
        }
        Ok(declared)
    }

    /// `: Type`, if it is there.
    pub(super) fn annotation(&mut self) -> Result<Option<TypeRef>> {
        self.tokens.eat(":").then(|| self.declared_type()).transpose()
    }

    pub(super) fn typed_name(&mut self) -> Result<(Word, TypeRef)> {
        let name = self.name()?;
        self.tokens.expect(":")?;
        Ok((name, self.declared_type()?))
    }

    pub(super) fn variable(&mut self) -> Result<Variable> {
        Ok(Variable { name: self.name()?, declared: self.annotation()? })
    }

    pub(super) fn binding(&mut self) -> Result<Binding> {
        let variable = self.variable()?;
        self.tokens.expect("=")?;
        Ok(Binding { variable, value: self.expr()? })
    }
}
