//! `select`, `collect` and the other operations that take a lambda.

use motet_base::{Diagnostic, Name, Span};
use motet_ir::library::eol::{self, iteration as ops, literal, operator};
use motet_ir::{Equality, Expr, Fault, IterationKind, Local, Op, Purpose, Statement, Stop};

use super::{Lowerer, fail, implicit_branch};
use crate::syntax::tree::{self, Call, ExprKind as Syntax, Parameter};

/// What an operation does with its lambda's values.
#[derive(Clone, Copy)]
enum Shape {
    /// They are any values.
    Values(&'static Op),
    /// They are Booleans, and the rounds may stop at the first that is this.
    Tests(&'static Op, Option<bool>),
    /// The number of those that are true is compared with a bound. This many past the bound settle it.
    Counted(&'static Op, i32),
    Closure,
    Aggregate,
}

static SHAPES: &[(&str, Shape)] = &[
    ("select", Shape::Tests(&ops::SELECT, None)),
    ("find", Shape::Tests(&ops::SELECT, None)),
    ("findOne", Shape::Tests(&ops::SELECT, Some(true))),
    ("reject", Shape::Tests(&ops::REJECT, None)),
    ("rejectOne", Shape::Tests(&ops::REJECT, Some(true))),
    ("selectOne", Shape::Tests(&ops::SELECT_ONE, Some(true))),
    ("selectFirst", Shape::Tests(&ops::SELECT_ONE, Some(true))),
    ("exists", Shape::Tests(&ops::EXISTS, Some(true))),
    ("none", Shape::Tests(&ops::NONE, Some(true))),
    ("forAll", Shape::Tests(&ops::FOR_ALL, Some(false))),
    ("count", Shape::Tests(&ops::COUNT, None)),
    ("removeIf", Shape::Tests(&ops::REMOVE_IF, None)),
    ("one", Shape::Counted(&operator::EQUAL, 1)),
    ("nMatch", Shape::Counted(&operator::EQUAL, 1)),
    ("atMostNMatch", Shape::Counted(&operator::AT_MOST, 1)),
    ("atLeastNMatch", Shape::Counted(&operator::AT_LEAST, 0)),
    ("collect", Shape::Values(&ops::COLLECT)),
    ("sortBy", Shape::Values(&ops::SORT_BY)),
    ("mapBy", Shape::Values(&ops::MAP_BY)),
    ("forEach", Shape::Values(&ops::FOR_EACH)),
    ("closure", Shape::Closure),
    ("aggregate", Shape::Aggregate),
];

/// Parallel operations give what the sequential ones do.
fn shape(name: &str) -> Option<Shape> {
    let plain = ["parallel", "sequential"].iter().find_map(|prefix| name.strip_prefix(prefix));
    let is_meant = |known: &str| plain.map_or(known == name, |plain| known.eq_ignore_ascii_case(plain));
    SHAPES.iter().find(|(known, _)| is_meant(known)).map(|(_, shape)| *shape)
}

/// Only Java's methods take a lambda besides, so a name that is not misspelt is one of those.
fn unknown(name: &str) -> Fault {
    let error = Diagnostic::plain(format!("there is no operation `{name}`"));
    match error.suggesting(name, SHAPES.iter().map(|(known, _)| known)) {
        misspelt if misspelt.help.is_some() && !matches!(name, "map" | "sort") => misspelt.into(),
        _ => Fault::java(name),
    }
}

impl Lowerer<'_> {
    /// Gives the receiver back if the call is of another kind.
    pub(super) fn first_order(&mut self, call: &Call, receiver: Expr, span: Span) -> Result<Expr, Expr> {
        let Some((first, rest)) = call.args.split_first() else { return Err(receiver) };
        let is_taken = call.name == "count" || self.operations.contains_key(&call.name);
        Ok(match (shape(&call.name), &first.kind) {
            (Some(shape), Syntax::Lambda(parameters, body)) => match parameters.as_slice() {
                [parameter] => self.scoped(|this| {
                    let filter = parameter.ty.as_ref().map(|ty| this.type_expr(ty, parameter.span));
                    let bound = matches!(shape, Shape::Counted(..)).then(|| this.bound(call, rest, span));
                    let element = this.fixed(parameter.name);
                    let body = this.expr(body);
                    this.iterate(shape, Rounds { receiver, filter, element, body, bound }, rest, span)
                }),
                _ => fail(format!("the lambda of `{}` takes one variable", call.name), first.span),
            },
            (None, Syntax::Lambda(..)) => super::block([receiver, Expr::fail(unknown(&call.name), span)], span),
            (Some(shape), _) if !is_taken => {
                let closure = self.expr(first);
                self.with(closure, span, |this, closure| {
                    let (element, bound) = (
                        this.temporary("element"),
                        matches!(shape, Shape::Counted(..)).then(|| this.bound(call, rest, span)),
                    );
                    let body = Expr::statement(
                        Statement::Apply { closure, args: vec![Expr::local(element, first.span)] },
                        first.span,
                    );
                    this.iterate(shape, Rounds { receiver, filter: None, element, body, bound }, rest, span)
                })
            }
            _ => return Err(receiver),
        })
    }

    /// How many elements are to match.
    fn bound(&mut self, call: &Call, rest: &[tree::Expr], span: Span) -> Expr {
        match rest.first() {
            _ if !call.name.ends_with("Match") => Expr::constant(1, span),
            Some(bound) => self.expr(bound),
            None => fail(format!("`{}` needs a number after its lambda", call.name), span),
        }
    }

    fn iterate(&mut self, shape: Shape, rounds: Rounds, rest: &[tree::Expr], span: Span) -> Expr {
        let Rounds { receiver, filter, element, body, bound } = rounds;
        let (from, at) = (receiver.span, body.span);
        let elements = |receiver, filter: Option<Expr>| {
            Expr::op(&ops::ELEMENTS, [receiver].into_iter().chain(filter).collect::<Vec<_>>(), from)
        };
        let iteration = |source, body, kind| motet_ir::build::iteration(source, element, body, kind, span);
        let tested = |body| Expr::op(&operator::BOOLEAN, [body], at);
        match shape {
            Shape::Values(finish) => {
                iteration(elements(receiver, filter), body, IterationKind::Map { stop: None, finish })
            }
            Shape::Tests(finish, stop_on) => {
                let source = if std::ptr::eq(finish, &ops::REMOVE_IF) { receiver } else { elements(receiver, filter) };
                iteration(
                    source,
                    tested(body),
                    IterationKind::Map { stop: stop_on.map(|on| Stop { on, after: None }), finish },
                )
            }
            Shape::Counted(compare, past) => self.with(bound.unwrap_or(Expr::null(span)), span, |_, bound| {
                let after = Some(Expr::op(&operator::PLUS, [bound.clone(), Expr::constant(past, span)], span));
                let kind = IterationKind::Map { stop: Some(Stop { on: true, after }), finish: &ops::COUNT };
                Expr::op(compare, [iteration(elements(receiver, filter), tested(body), kind), bound], span)
            }),
            // An element of another type is reached, but not followed.
            Shape::Closure => {
                let body = filter.into_iter().fold(body, |body, ty| {
                    implicit_branch(
                        Expr::op(&eol::KIND_OF, [Expr::local(element, at), ty], Span::NONE),
                        body,
                        Expr::null(at),
                    )
                });
                let kind =
                    IterationKind::Closure { includes_source: false, equality: Equality::Java, finish: &ops::CLOSURE };
                iteration(elements(receiver, None), Expr::op(&ops::PRESENT, [body], at), kind)
            }
            Shape::Aggregate => {
                let Some(value) = rest.first() else {
                    return fail("`aggregate` needs a value after its key".into(), span);
                };
                let accumulator = self.temporary("map");
                let (map, first) =
                    (Expr::local(accumulator, span), rest.get(1).map_or(Expr::null(span), |first| self.expr(first)));
                let round = self.with(body, span, |this, key| {
                    let total = this.fixed(Name::new("total"));
                    let so_far = Expr::op(&eol::GET_OR_DEFAULT, [map.clone(), key.clone(), first], span);
                    Expr::let_in(total, so_far, Expr::op(&eol::SET_ITEM, [map, key, this.expr(value)], span), span)
                });
                iteration(
                    elements(receiver, filter),
                    round,
                    IterationKind::Fold { accumulator, initial: Expr::op(&literal::MAP, [], span) },
                )
            }
        }
    }

    /// A lambda as a value. It keeps the variables in scope as they are now.
    pub(super) fn closure(&mut self, parameters: &[Parameter], body: &tree::Expr, span: Span) -> Expr {
        let (mut names, captured): (Vec<_>, Vec<_>) = self.visible_variables(span).into_iter().unzip();
        names.extend(parameters.iter().map(|parameter| parameter.name));
        let function = self.add(Purpose::Operation, "", &names, |this| this.expr(body));
        Expr::statement(Statement::Closure { function, captured }, span)
    }

    /// The local variables, each before any that hides it.
    pub(super) fn visible_variables(&mut self, span: Span) -> Vec<(Name, Expr)> {
        let visible: Vec<_> = self.scope.variables.visible().map(|(name, local, _)| (name, local)).collect();
        self.scope.read.extend(visible.iter().map(|(_, local)| *local));
        visible.into_iter().rev().map(|(name, local)| (name, Expr::local(local, span))).collect()
    }
}

struct Rounds {
    receiver: Expr,
    /// The type of the lambda's variable.
    filter: Option<Expr>,
    element: Local,
    body: Expr,
    bound: Option<Expr>,
}
