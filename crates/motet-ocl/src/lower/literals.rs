//! Numbers, collections, maps and tuples as they are written.

use motet_base::{Diagnostic, Result, Span};
use motet_ir::library::ocl::{collections, maps, numbers};
use motet_ir::{CollectionKind, Expr};

use super::{Lowerer, Typed};
use crate::StaticType;
use crate::syntax::{self, Binding, Part, TypeRef};

fn too_large(span: Span) -> Diagnostic {
    Diagnostic::error(span, "this number is too large")
}

pub(super) fn integer(digits: &str, span: Span) -> Result<Typed> {
    /// Reading digits takes the square of their count.
    const MOST_DIGITS: usize = 100_000;
    let digits = Some(digits).filter(|digits| digits.len() <= MOST_DIGITS);
    let number = digits.and_then(|digits| numbers::parse_integer(digits)?.to_datum()).ok_or_else(|| too_large(span))?;
    Ok(Typed { expr: Expr::constant(number, span), ty: StaticType::Integer })
}

pub(super) fn real(text: &str, span: Span) -> Result<Typed> {
    let number: f64 = text.parse().ok().filter(|number: &f64| number.is_finite()).ok_or_else(|| too_large(span))?;
    Ok(Typed { expr: Expr::constant(number, span), ty: StaticType::Real })
}

/// The type of a literal's elements, keys or values: the declared one, or else the one that grows to fit them.
struct Column {
    ty: StaticType,
    is_declared: bool,
}

impl Lowerer<'_> {
    fn column(&self, declared: Option<&TypeRef>) -> Result<Column> {
        let ty = declared.map_or(Ok(StaticType::Void), |declared| self.names.resolve(declared))?;
        Ok(Column { ty, is_declared: declared.is_some() })
    }

    fn admit(&self, column: &mut Column, item: Typed) -> Result<Expr> {
        if column.is_declared && !item.ty.conforms(self.schema, &column.ty) {
            return Err(self.mismatch(&column.ty, &item.ty, item.expr.span));
        }
        column.ty = item.ty.common(self.schema, &column.ty);
        Ok(item.expr)
    }

    pub(super) fn collection(
        &mut self,
        kind: CollectionKind,
        element: Option<&TypeRef>,
        parts: &[Part],
        span: Span,
    ) -> Result<Typed> {
        let mut column = self.column(element)?;
        let literal = |kind: CollectionKind| &collections::LITERALS[kind as usize];
        let has_range = parts.iter().any(|part| part.last.is_some());
        let mut args = Vec::new();
        for part in parts {
            let item = match &part.last {
                None => self.lower(&part.first)?,
                Some(last) => {
                    let ty = StaticType::Integer;
                    let bounds = [self.expect(&part.first, &ty)?, self.expect(last, &ty)?];
                    Typed { expr: self.op(&collections::RANGE, bounds, part.first.span.to(last.span)), ty }
                }
            };
            let item = self.admit(&mut column, item)?;
            let needs_wrapping = has_range && part.last.is_none();
            args.push(if needs_wrapping {
                self.op(literal(CollectionKind::Sequence), [item], Span::NONE)
            } else {
                item
            });
        }
        let expr = if has_range {
            args.insert(0, self.op(literal(kind), [], Span::NONE));
            self.op(&collections::INCLUDING_ALL, args, span)
        } else {
            self.op(literal(kind), args, span)
        };
        Ok(Typed { expr, ty: StaticType::collection(kind, column.ty) })
    }

    pub(super) fn map(
        &mut self,
        types: Option<&[TypeRef; 2]>,
        entries: &[[syntax::Expr; 2]],
        span: Span,
    ) -> Result<Typed> {
        let mut columns = [self.column(types.map(|types| &types[0]))?, self.column(types.map(|types| &types[1]))?];
        let mut args = Vec::new();
        for entry in entries {
            for (column, written) in columns.iter_mut().zip(entry) {
                let item = self.lower(written)?;
                args.push(self.admit(column, item)?);
            }
        }
        Ok(Typed { expr: self.op(&maps::MAP, args, span), ty: StaticType::Map(columns.map(|column| column.ty).into()) })
    }

    pub(super) fn tuple(&mut self, parts: &[Binding], span: Span) -> Result<Typed> {
        if parts.is_empty() {
            return Err(Diagnostic::error(span, "a tuple needs at least one part"));
        }
        let (mut args, mut types) = (Vec::new(), Vec::new());
        for part in parts {
            let word = part.variable.name;
            if types.iter().any(|(name, _)| *name == word.name) {
                return Err(Diagnostic::error(word.span, format!("the tuple has two parts named `{}`", word.name)));
            }
            let value = self.bound(part)?;
            args.extend([Expr::constant(word.name.as_str(), Span::NONE), value.expr]);
            types.push((word.name, value.ty));
        }
        Ok(Typed { expr: self.op(&maps::TUPLE, args, span), ty: StaticType::tuple(types) })
    }
}
