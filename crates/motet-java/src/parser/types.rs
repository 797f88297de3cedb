//! Types, modifiers and annotations, and looking ahead over them.

use motet_base::{Diagnostic, Parser as _, Result};

use super::Parser;
use crate::lexer::Kind;
use crate::syntax::{Annotation, Modifiers, Type, TypeParameter, simple_name};

/// Tokens that a look ahead takes for type arguments at most, so that `a < b < c < …` is not quadratic.
const LONGEST_ARGUMENTS: usize = 1_000;

impl Parser<'_> {
    /// How far ahead the annotations end that start so far ahead.
    pub(super) fn after_annotations(&self, mut ahead: usize) -> usize {
        while self.tokens.nth_text(ahead) == "@" && self.is_name(ahead + 1) {
            ahead += 2;
            while self.tokens.nth_text(ahead) == "." {
                ahead += 2;
            }
            let mut depth = usize::from(self.tokens.nth_text(ahead) == "(");
            ahead += depth;
            while depth > 0 && self.tokens.nth(ahead).is_some() {
                let text = self.tokens.nth_text(ahead);
                depth = depth + usize::from(text == "(") - usize::from(text == ")");
                ahead += 1;
            }
        }
        ahead
    }

    /// How far ahead what looks like type arguments ends.
    pub(super) fn after_type_arguments(&self, start: usize) -> Option<usize> {
        let (mut ahead, mut depth) = (start, 0);
        while ahead < start + LONGEST_ARGUMENTS {
            ahead = self.after_annotations(ahead);
            match self.tokens.nth_text(ahead) {
                "<" => depth += 1,
                ">" if depth == 1 => return Some(ahead + 1),
                ">" => depth -= 1,
                "." | "," | "?" | "[" | "]" | "extends" | "super" => {}
                _ if self.is_name(ahead) || self.is_kind(ahead, Kind::Primitive) => {}
                _ => break,
            }
            ahead += 1;
        }
        None
    }

    /// How far ahead what looks like a type ends.
    pub(super) fn after_type(&self, mut ahead: usize) -> Option<usize> {
        loop {
            ahead = self.after_annotations(ahead);
            (self.is_name(ahead) || self.is_kind(ahead, Kind::Primitive)).then_some(())?;
            ahead += 1;
            if self.tokens.nth_text(ahead) == "<" {
                ahead = self.after_type_arguments(ahead)?;
            }
            if self.tokens.nth_text(ahead) != "." {
                break;
            }
            ahead += 1;
        }
        while let Some(end) = self.after_dimension(ahead) {
            ahead = end;
        }
        Some(ahead)
    }

    fn after_dimension(&self, ahead: usize) -> Option<usize> {
        let ahead = self.after_annotations(ahead);
        (self.tokens.nth_text(ahead) == "[" && self.tokens.nth_text(ahead + 1) == "]").then_some(ahead + 2)
    }

    /// Whether a variable is declared so far ahead.
    pub(super) fn declares(&self, ahead: usize) -> bool {
        let is_named = |end| self.is_name(end) || self.tokens.nth_text(self.after_annotations(end)) == "...";
        self.tokens.nth_text(self.after_annotations(ahead)) == "final" || self.after_type(ahead).is_some_and(is_named)
    }

    pub(super) fn ty(&mut self) -> Result<Type> {
        self.type_with(Self::type_arguments)
    }

    /// The type after `new`, whose arguments may be left out as `<>`.
    pub(super) fn created_type(&mut self) -> Result<Type> {
        self.type_with(|parser| {
            let is_diamond = parser.tokens.nth_text(1) == ">" && parser.tokens.eat("<") && parser.tokens.eat(">");
            if is_diamond { Ok(Vec::new()) } else { parser.type_arguments() }
        })
    }

    fn type_with(&mut self, arguments: fn(&mut Self) -> Result<Vec<Type>>) -> Result<Type> {
        let mut parsed = Type::default();
        loop {
            self.annotations()?;
            if !self.is_name(0) && !self.is_kind(0, Kind::Primitive) {
                return Err(self.tokens.expected("a type"));
            }
            parsed.name.push_str(self.tokens.advance());
            parsed.arguments = arguments(self)?;
            if !self.tokens.eat(".") {
                parsed.dimensions = self.dimensions();
                return Ok(parsed);
            }
            parsed.name.push('.');
        }
    }

    /// Reads pairs of brackets, and counts them.
    pub(super) fn dimensions(&mut self) -> usize {
        let mut count = 0;
        while let Some(end) = self.after_dimension(0) {
            self.tokens.position += end;
            count += 1;
        }
        count
    }

    pub(super) fn type_arguments(&mut self) -> Result<Vec<Type>> {
        let argument = |parser: &mut Self| {
            parser.annotations()?;
            let is_unbounded = parser.tokens.eat("?") && !parser.tokens.eat("extends") && !parser.tokens.eat("super");
            if is_unbounded { Ok(Type::default()) } else { parser.ty() }
        };
        self.angled(argument)
    }

    pub(super) fn type_parameters(&mut self) -> Result<Vec<TypeParameter>> {
        let parameter = |parser: &mut Self| {
            parser.annotations()?;
            let (start, name) = (parser.tokens.span(), parser.name()?.into());
            let bounds = if parser.tokens.eat("extends") { parser.separated("&", Self::ty)? } else { Vec::new() };
            Ok(TypeParameter { name, bound: bounds.into_iter().next(), span: parser.tokens.since(start) })
        };
        self.angled(parameter)
    }

    /// One item or more between `<` and `>`, or nothing at all.
    fn angled<T>(&mut self, item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        if !self.tokens.eat("<") {
            return Ok(Vec::new());
        }
        let items = self.nested(|parser| parser.separated(",", item))?;
        self.tokens.expect(">").map(|_| items)
    }

    pub(super) fn modifiers(&mut self) -> Result<Modifiers> {
        let (mut modifiers, mut words) = (Modifiers::default(), Vec::new());
        loop {
            modifiers.annotations.extend(self.annotations()?);
            match self.tokens.text() {
                "public" => modifiers.is_public = true,
                "protected" => modifiers.is_protected = true,
                "private" => modifiers.is_private = true,
                "static" => modifiers.is_static = true,
                "final" => modifiers.is_final = true,
                "abstract" => modifiers.is_abstract = true,
                "default" | "native" | "strictfp" | "synchronized" | "transient" | "volatile" => {}
                "sealed" if self.tokens.nth_text(1) != "." => {}
                "non" if self.tokens.nth_text(2) == "sealed" => self.tokens.position += 2,
                _ => return Ok(modifiers),
            }
            let word = self.tokens.advance();
            if words.contains(&word) {
                return Err(Diagnostic::error(self.tokens.previous(), format!("`{word}` is repeated")));
            }
            words.push(word);
        }
    }

    pub(super) fn annotations(&mut self) -> Result<Vec<Annotation>> {
        let mut annotations = Vec::new();
        while self.is_name(1) && self.tokens.eat("@") {
            let name = simple_name(&self.dotted_name()?).into();
            let arguments = if self.tokens.eat("(") { self.list_until(")", Self::element)?.len() } else { 0 };
            annotations.push(Annotation { name, has_arguments: arguments > 0 });
        }
        Ok(annotations)
    }

    /// An annotation's argument.
    pub(super) fn element(&mut self) -> Result<()> {
        if self.is_name(0) && self.tokens.nth_text(1) == "=" {
            self.tokens.position += 2;
        }
        self.nested(|parser| match parser.tokens.text() {
            "@" if parser.is_name(1) => parser.annotations().map(drop),
            "{" => parser.braced(Self::element),
            _ => parser.expression(),
        })
    }
}
