//! Expressions other than calls.

use motet_acceleo::code::{after, apply, declare, local, map, type_value};
use motet_base::{Diagnostic, Name, Result, Span, deeper};
use motet_ir::library::aql::{any, collections, model};
use motet_ir::{CollectionKind, Condition, Expr, ExprKind, Kinds, Type, TypeTest, Value};
use motet_model::{Classifier, ecore};

use super::{Lowerer, Typed, choice};
use crate::syntax::{self, ExprKind as Syntax};
use crate::types::Ty;

impl Lowerer<'_> {
    pub(super) fn expr(&mut self, expr: &syntax::Expr) -> Typed {
        deeper(|| self.try_expr(expr)).unwrap_or_else(|problem| self.failure(problem, expr.span))
    }

    /// An expression whose value leaves AQL, which turns nothing into null.
    pub(super) fn settled(&mut self, expr: &syntax::Expr) -> Typed {
        let Typed { expr, ty } = self.expr(expr);
        match expr.kind {
            ExprKind::Constant(_) | ExprKind::Iteration(_) => Typed { expr, ty },
            _ if is_boolean(&expr) => Typed { expr, ty },
            _ => Typed { expr: Expr { span: expr.span, ..apply(&any::SETTLED, [expr]) }, ty },
        }
    }

    /// Eclipse reports an unknown name only when it is reached.
    pub(super) fn failure(&mut self, problem: Diagnostic, span: Span) -> Typed {
        self.problems.push(problem.clone());
        Typed { expr: Expr::fail(problem, span), ty: Ty::Any }
    }

    fn try_expr(&mut self, expr: &syntax::Expr) -> Result<Typed> {
        let (span, schema) = (expr.span, self.types.schema);
        let (expr, ty) = match &expr.kind {
            Syntax::Literal(datum) => {
                let ty = if datum.is_null() { Ty::Any } else { Ty::Plain(Value::from(datum.clone()).kind(schema)) };
                (Expr::constant(datum.clone(), span), ty)
            }
            Syntax::Variable(name) => return self.variable(*name, span),
            Syntax::Type(written) => return self.type_as_value(written, span),
            Syntax::EnumLiteral(enumeration, name) => {
                let ty = self.types.classifier(enumeration)?;
                let literals = if let Classifier::Data(id) = ty { &schema[id].literals[..] } else { &[] };
                let literal = literals.iter().find(|&&literal| schema[literal].name == *name).ok_or_else(|| {
                    Diagnostic::error(span, format!("`{}` has no literal `{name}`", enumeration.name))
                        .suggesting(name, literals.iter().map(|&literal| schema[literal].name.as_str()))
                })?;
                (Expr::constant(*literal, span), Ty::of_classifier(schema, ty))
            }
            Syntax::Collection(kind, items) => {
                let (items, types): (Vec<_>, Vec<_>) = items.iter().map(|item| self.expr(item).parts()).unzip();
                let op =
                    if *kind == CollectionKind::Sequence { &collections::SEQUENCE } else { &collections::ORDERED_SET };
                (Expr::op(op, items, span), Ty::Many(kind.kinds(), Ty::any_of(types).unwrap_or(Ty::Any).into()))
            }
            Syntax::Feature(source, name) => return Ok(self.feature(source, *name, span)),
            Syntax::Call(call) => return Ok(self.call(call, span)),
            Syntax::Lambda(..) => {
                return Err(Diagnostic::error(span, "only `->select(…)` and the other iterators take a lambda"));
            }
            Syntax::If(parts) => return Ok(self.conditional(parts, span)),
            Syntax::Let(bindings, body) => return Ok(self.scoped(|this| this.let_in(bindings, body, span))),
        };
        Ok(Typed { expr, ty })
    }

    fn variable(&mut self, name: Name, span: Span) -> Result<Typed> {
        let Some((local, ty)) = self.scopes.find(name) else {
            let unknown = Diagnostic::error(span, format!("there is no variable `{name}`"))
                .with_help("AQL has no implicit `self`: a feature is read from a variable, as in `x.name`");
            return Err(unknown.suggesting(&name, self.scopes.visible().map(|variable| variable.0.as_str())));
        };
        self.read.insert(local);
        Ok(Typed { expr: Expr::local(local, span), ty: ty.clone() })
    }

    /// Where no service wants a type, a classifier is its object in the metamodel.
    fn type_as_value(&mut self, written: &syntax::Type, span: Span) -> Result<Typed> {
        let syntax::Type::Classifiers(classifiers) = written else { return self.type_as_argument(written, span) };
        let object = |one| Ok(Expr::constant(self.types.schema.object_of(self.types.classifier(one)?), span));
        let mut objects = classifiers.iter().map(object).collect::<Result<Vec<_>>>()?;
        let ty = Ty::Objects(vec![ecore::CLASS, ecore::ENUM]);
        Ok(match objects.len() {
            1 => Typed { expr: objects.remove(0), ty },
            _ => Typed { expr: Expr::op(&collections::ORDERED_SET, objects, span), ty: ty.as_many() },
        })
    }

    pub(super) fn type_as_argument(&mut self, written: &syntax::Type, span: Span) -> Result<Typed> {
        let (instance, ty) = self.types.resolve(written)?;
        Ok(Typed { expr: type_value(ty.into(), span), ty: Ty::Type(instance.into()) })
    }

    /// A property reads from a collection as well, but analyses see more in an iteration.
    fn feature(&mut self, source: &syntax::Expr, name: Name, span: Span) -> Typed {
        let source = self.expr(source);
        let ty = source.ty.mapped(self.feature_type(&source.ty, name, span));
        let read = |source| Expr::property(source, name, &model::READING, span);
        if !source.ty.kinds().intersects(Kinds::COLLECTION) {
            return Typed { expr: read(source.expr), ty };
        }
        let (held, element) = (self.temporary(), self.temporary());
        let from = || Expr::local(held, source.expr.span);
        let of_each = map(from(), element, read(local(element)), &collections::COLLECT, span);
        let body = choice(is_of_kinds(local(held), Kinds::COLLECTION), of_each, read(from()));
        Typed { expr: Expr::let_in(held, source.expr, body, span), ty }
    }

    fn feature_type(&mut self, source: &Ty, name: Name, span: Span) -> Ty {
        let schema = self.types.schema;
        let classes = match source {
            Ty::Many(_, element) => return self.feature_type(element, name, span),
            Ty::Objects(classes) => &classes[..],
            Ty::Enum(_) => &[ecore::ENUM_LITERAL],
            Ty::Any => &[ecore::OBJECT],
            Ty::Plain(_) | Ty::Type(_) => &[],
        };
        self.doubts += usize::from(classes.is_empty() || classes.iter().any(|&it| schema[it].feature(name).is_none()));
        let declared = classes.iter().filter_map(|&class| schema[class].feature(name));
        if let Some(ty) = Ty::any_of(declared.map(|feature| Ty::of_feature(schema, feature))) {
            return ty;
        }
        let subclasses = || classes.iter().flat_map(|&class| schema.subclasses(class));
        let inherited = subclasses().filter_map(|class| schema[class].feature(name));
        Ty::any_of(inherited.map(|feature| Ty::of_feature(schema, feature))).unwrap_or_else(|| {
            let holder = classes.first().map_or("this value".into(), |&class| format!("`{}`", schema[class].name));
            let known = subclasses().flat_map(|class| &schema[class].features).map(|&it| schema[it].name.as_str());
            let problem = Diagnostic::error(span, format!("{holder} has no feature `{name}`"));
            self.problems.push(problem.suggesting(&name, known));
            Ty::Any
        })
    }

    fn conditional(&mut self, parts: &[syntax::Expr; 3], span: Span) -> Typed {
        let [test, then, otherwise] = parts.each_ref().map(|part| self.expr(part));
        let ty = match (&then.expr.kind, &otherwise.expr.kind) {
            (ExprKind::Constant(datum), _) if datum.is_null() => otherwise.ty,
            (_, ExprKind::Constant(datum)) if datum.is_null() => then.ty,
            _ => then.ty.or(otherwise.ty),
        };
        let decided = |test| Expr::if_else(Condition { test, strict: true }, then.expr, otherwise.expr, span);
        if is_boolean(&test.expr) {
            return Typed { expr: decided(test.expr), ty };
        }
        let (held, place) = (self.temporary(), test.expr.span);
        let undecided = Expr::op(&any::UNDECIDED, [local(held)], place);
        let body = choice(is_of_kinds(local(held), Kinds::BOOL), decided(Expr::local(held, place)), undecided);
        Typed { expr: Expr::let_in(held, test.expr, body, span), ty }
    }

    /// No value sees another binding of the same `let`.
    fn let_in(&mut self, bindings: &[syntax::Binding], body: &syntax::Expr, span: Span) -> Typed {
        let values: Vec<_> = bindings.iter().map(|binding| self.expr(&binding.value)).collect();
        let bind =
            |(binding, value): (&syntax::Binding, Typed)| (self.declare(&binding.variable, value.ty), value.expr);
        let bound: Vec<_> = bindings.iter().zip(values).map(bind).collect();
        let Typed { expr, ty } = self.expr(body);
        let steps = bound.into_iter().map(|(local, value)| declare(local, value)).collect();
        Typed { expr: Expr { span, ..after(steps, expr) }, ty }
    }

    pub(super) fn declare(&mut self, variable: &syntax::Variable, inferred: Ty) -> motet_ir::Local {
        let ty = variable.ty.as_ref().map_or(inferred, |written| self.types.expected(written));
        self.scopes.declare(variable.name, ty)
    }
}

impl Typed {
    pub fn parts(self) -> (Expr, Ty) {
        (self.expr, self.ty)
    }
}

/// Whether an expression is sure to give a Boolean, if it gives anything.
pub(super) fn is_boolean(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Op { op, .. } => matches!(op.short_name(), "=" | "<>"),
        ExprKind::ShortCircuit { left, right, .. } => deeper(|| is_boolean(left) && is_boolean(right)),
        _ => false,
    }
}

pub(super) fn is_of_kinds(value: Expr, kinds: Kinds) -> Expr {
    let name = match kinds {
        Kinds::BOOL => "Boolean",
        Kinds::SYMBOL => "Nothing",
        _ => "Collection",
    };
    let ty = Type::built_in(name, TypeTest::Kinds(kinds));
    apply(&any::IS_KIND_OF, [value, type_value(ty.into(), Span::NONE)])
}
