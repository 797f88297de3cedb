//! Iterators.

use motet_base::{Diagnostic, Result, Span};
use motet_ir::build::iteration;
use motet_ir::library::ocl::iterators as finish;
use motet_ir::{CollectionKind, Expr, IterationKind, Local, Op, Stop};

use super::{Lowerer, Typed, Variable};
use crate::StaticType;
use crate::library::Shape;
use crate::syntax::{self, Call, Word};

pub(super) const ITERATORS: &[&str] = &[
    "any",
    "closure",
    "collect",
    "collectNested",
    "exists",
    "forAll",
    "isUnique",
    "iterate",
    "one",
    "reject",
    "select",
    "sortedBy",
];

/// A collection of `element`s that is ordered if the source is.
fn gathered(source: &StaticType, unique: bool, element: &StaticType) -> StaticType {
    StaticType::Collection(
        source.kind().map(|kind| CollectionKind::of(kind.is_ordered(), unique)),
        element.clone().into(),
    )
}

impl Lowerer<'_> {
    pub(super) fn iterator(&mut self, source: Typed, call: &Call, span: Span) -> Result<Typed> {
        let Word { name, span: name_span } = call.name.last;
        let refuse = |what: &str| Diagnostic::error(name_span, format!("`{name}` {what}"));
        let is_quantifier = name == "forAll" || name == "exists";
        let [body] = call.args.as_slice() else { return Err(refuse("takes one expression as its body")) };
        if !source.ty.is_collection() {
            return Err(refuse("goes through a collection").with_help("a map has `->keys()` and `->values()`"));
        } else if call.iterators.len() > 1 && !is_quantifier {
            return Err(refuse("takes only one iterator variable"));
        } else if call.accumulator.is_some() && name != "iterate" {
            return Err(refuse("takes no accumulator"));
        }
        let initial = call.accumulator.as_ref().map(|accumulator| self.bound(accumulator)).transpose()?;
        let scope = self.scopes.open();
        let mut elements = Vec::new();
        for variable in &call.iterators {
            elements.push(self.iterator_variable(variable, source.ty.element())?);
        }
        if elements.is_empty() {
            let implicit = Variable { ty: source.ty.element().clone(), is_implicit_source: true };
            elements.push(self.scopes.declare("".into(), implicit));
        }
        let lowered = match call.accumulator.as_ref().zip(initial) {
            Some((accumulator, initial)) => self.fold(source, elements[0], &accumulator.variable, initial, body, span),
            None if name == "iterate" => {
                Err(refuse("needs an accumulator, as in `iterate(x; sum : Integer = 0 | sum + x)`"))
            }
            None if is_quantifier => self.quantifier(source, &elements, body, name == "exists", span),
            None if name == "closure" => self.closure(source, elements[0], body, span),
            None => self.mapping(&name, source, elements[0], body, span),
        };
        self.scopes.close(scope);
        lowered
    }

    fn iterator_variable(&mut self, variable: &syntax::Variable, element: &StaticType) -> Result<Local> {
        let Some(declared) = &variable.declared else { return self.declare_written(variable.name, element.clone()) };
        let ty = self.names.resolve(declared)?;
        if !element.may_serve_as(self.schema, &ty) {
            let [element, ty] = [element, &ty].map(|ty| ty.name(self.schema));
            return Err(Diagnostic::error(declared.span, format!("the elements are of type `{element}`, not `{ty}`")));
        }
        self.declare_written(variable.name, ty)
    }

    fn map_kind(&self, finish: &'static Op, stop: Option<Stop>) -> IterationKind {
        IterationKind::Map { stop, finish: self.dialect.op(finish) }
    }

    pub(super) fn collect(&self, source: Typed, element: Local, body: Typed, span: Span) -> Typed {
        let ty = gathered(&source.ty, false, body.ty.innermost());
        Typed { expr: iteration(source.expr, element, body.expr, self.map_kind(&finish::COLLECT, None), span), ty }
    }

    fn mapping(
        &mut self,
        name: &str,
        source: Typed,
        element: Local,
        written: &syntax::Expr,
        span: Span,
    ) -> Result<Typed> {
        let body = match name {
            "select" | "reject" | "any" | "one" => Typed { expr: self.boolean(written)?, ty: StaticType::Boolean },
            "isUnique" => self.lower(written).map(|body| Typed { expr: body.expr.recover(), ..body })?,
            _ => self.lower(written)?,
        };
        let stop =
            |after: Option<i32>| Some(Stop { on: true, after: after.map(|hits| Expr::constant(hits, Span::NONE)) });
        let (finish, stop, ty) = match name {
            "select" => (&finish::SELECT, None, source.ty),
            "reject" => (&finish::REJECT, None, source.ty),
            "any" => (&finish::ANY, stop(None), source.ty.element().clone()),
            "one" => (&finish::ONE, stop(Some(2)), StaticType::Boolean),
            "isUnique" => (&finish::IS_UNIQUE, None, StaticType::Boolean),
            "collectNested" => (&finish::COLLECT_NESTED, None, gathered(&source.ty, false, &body.ty)),
            "sortedBy" => {
                let sortable = [Shape::Real, Shape::String, Shape::Date, Shape::Boolean];
                if !sortable.iter().any(|shape| shape.admits(self.schema, &body.ty)) {
                    let message = format!("values of type `{}` have no order to sort by", body.ty.name(self.schema));
                    return Err(Diagnostic::error(written.span, message));
                }
                let kind = source.ty.kind().map(|kind| CollectionKind::of(true, kind.is_unique()));
                (&finish::SORTED_BY, None, StaticType::Collection(kind, source.ty.element().clone().into()))
            }
            _ => return Ok(self.collect(source, element, body, span)),
        };
        Ok(Typed { expr: iteration(source.expr, element, body.expr, self.map_kind(finish, stop), span), ty })
    }

    /// `exists`, which a true body decides, or `forAll`. Several variables nest, over a source that is evaluated once.
    fn quantifier(
        &mut self,
        source: Typed,
        elements: &[Local],
        body: &syntax::Expr,
        decisive: bool,
        span: Span,
    ) -> Result<Typed> {
        let body = self.boolean(body)?;
        let held = (elements.len() > 1).then(|| self.temporary(source.ty));
        let quantify = |source, element, body: Expr| {
            let finish = if decisive { &finish::EXISTS } else { &finish::FOR_ALL };
            let body = if self.dialect.quantifiers_recover { body.recover() } else { body };
            iteration(source, element, body, self.map_kind(finish, Some(Stop { on: decisive, after: None })), span)
        };
        let expr = match held {
            None => quantify(source.expr, elements[0], body),
            Some(held) => {
                let again = || Expr::local(held.local, source.expr.span);
                let nested = elements.iter().rfold(body, |inner, &element| quantify(again(), element, inner));
                Expr::let_in(held.local, source.expr, nested, span)
            }
        };
        Ok(Typed { expr, ty: StaticType::Boolean })
    }

    fn closure(&mut self, source: Typed, element: Local, written: &syntax::Expr, span: Span) -> Result<Typed> {
        let body = self.lower(written)?;
        let (first, next) = (source.ty.element(), body.ty.innermost());
        if !next.may_serve_as(self.schema, first) && !first.conforms(self.schema, next) {
            return Err(self.mismatch(first, next, written.span));
        }
        let includes_source = self.dialect.closure_includes_source;
        let ty =
            gathered(&source.ty, true, &if includes_source { first.common(self.schema, next) } else { next.clone() });
        let (equality, finish) = (self.dialect.reading.equality, self.dialect.op(&finish::CLOSURE));
        let successors = self.op(&finish::SUCCESSORS, [body.expr], written.span);
        let kind = IterationKind::Closure { includes_source, equality, finish };
        Ok(Typed { expr: iteration(source.expr, element, successors, kind, span), ty })
    }

    fn fold(
        &mut self,
        source: Typed,
        element: Local,
        variable: &syntax::Variable,
        initial: Typed,
        written: &syntax::Expr,
        span: Span,
    ) -> Result<Typed> {
        let accumulator = self.declare_written(variable.name, initial.ty.clone())?;
        let body = self.lower(written)?;
        let (body, ty) = match variable.declared {
            Some(_) => (self.fit(body, &initial.ty, written.span)?, initial.ty),
            None => (body.expr, initial.ty.common(self.schema, &body.ty)),
        };
        let kind = IterationKind::Fold { accumulator, initial: initial.expr };
        Ok(Typed { expr: iteration(source.expr, element, body, kind, span), ty })
    }
}
