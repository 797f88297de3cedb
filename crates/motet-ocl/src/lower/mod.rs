//! Typing expressions and lowering them, in one pass.
//!
//! A node has the span of the text whose value it gives. What the text only implies, such as an unwritten `self`, has none.

mod calls;
mod hosted;
mod iterators;
mod literals;
mod navigation;

use motet_base::{Diagnostic, Name, Result, Span, deeper};
use motet_ir::build::branch;
use motet_ir::library::ocl::{collections, logic};
use motet_ir::{Expr, ExprKind, Function, Local, Op, Purpose, Scopes};
use motet_model::{Schema, Store};

pub use hosted::{Host, Hosted, Meaning};

use crate::members::Members;
use crate::names::Namespace;
use crate::syntax::{self, Binding, Word};
use crate::{Dialect, StaticType};

/// Lowers one function.
pub(crate) struct Lowerer<'a> {
    pub schema: &'a Schema,
    pub names: Namespace<'a>,
    /// Where the metamodels' operations are read.
    store: &'a Store,
    members: &'a Members,
    dialect: &'a Dialect,
    host: Option<&'a dyn Host>,
    scopes: Scopes<Variable>,
    arity: usize,
    /// Whether `@pre` may be written.
    pub in_postcondition: bool,
}

#[derive(Clone)]
struct Variable {
    ty: StaticType,
    /// Its features and operations may be named without it.
    is_implicit_source: bool,
}

pub struct Typed {
    pub expr: Expr,
    pub ty: StaticType,
}

/// A variable that only lowering reads.
struct Temporary {
    local: Local,
    ty: StaticType,
}

impl Temporary {
    fn read(&self) -> Typed {
        Typed { expr: Expr::local(self.local, Span::NONE), ty: self.ty.clone() }
    }
}

/// The first local of every function.
pub(crate) const SELF: Local = Local(0);

impl<'a> Lowerer<'a> {
    /// Without a type for `self`, the function still takes one but cannot name it.
    pub fn new(
        store: &'a Store,
        members: &'a Members,
        names: Namespace<'a>,
        dialect: &'a Dialect,
        self_type: Option<StaticType>,
    ) -> Self {
        let mut scopes = Scopes::default();
        match self_type {
            Some(ty) => scopes.declare("self".into(), Variable { ty, is_implicit_source: true }),
            None => scopes.temporary("self".into()),
        };
        Lowerer {
            schema: names.schema,
            names,
            store,
            members,
            dialect,
            host: None,
            scopes,
            arity: 1,
            in_postcondition: false,
        }
    }

    /// Adds parameters. No other variable may have been declared yet.
    pub fn with_parameters(mut self, parameters: &[(Name, StaticType)]) -> Self {
        for (name, ty) in parameters {
            self.declare(*name, ty.clone());
        }
        self.arity += parameters.len();
        self
    }

    pub fn declare(&mut self, name: Name, ty: StaticType) -> Local {
        self.scopes.declare(name, Variable { ty, is_implicit_source: false })
    }

    pub fn finish(self, purpose: Purpose, name: &str, body: Expr, span: Span) -> Function {
        Function { span, ..Function::new(purpose, name, self.arity, self.scopes.into_locals(), body) }
    }

    pub fn lower(&mut self, expr: &syntax::Expr) -> Result<Typed> {
        deeper(|| self.lower_here(expr))
    }

    fn lower_here(&mut self, expr: &syntax::Expr) -> Result<Typed> {
        use syntax::ExprKind::*;
        let span = expr.span;
        let constant = |expr, ty| Ok(Typed { expr, ty });
        match &expr.kind {
            Null => constant(Expr::null(span), StaticType::Void),
            Invalid => {
                constant(Expr::fail(Diagnostic::error(span, "`invalid` is evaluated"), span), StaticType::Invalid)
            }
            Unlimited => constant(Expr::constant(f64::INFINITY, span), StaticType::Integer),
            Boolean(truth) => constant(Expr::constant(*truth, span), StaticType::Boolean),
            String(text) => constant(Expr::constant(text.clone(), span), StaticType::String),
            Integer(digits) => literals::integer(digits, span),
            Real(text) => literals::real(text, span),
            Collection { kind, element, parts } => self.collection(*kind, element.as_ref(), parts, span),
            Map { types, entries } => self.map(types.as_deref(), entries, span),
            Tuple(parts) => self.tuple(parts, span),
            Name(path) => self.name(path),
            Type(written) => Ok(self.type_value(self.names.resolve(written)?, vec![], span)),
            Property { source, safe, name } => self.property(source, *safe, name, span),
            Call(call) => self.call(call, span),
            Not(operand) => {
                let operand = self.boolean(operand)?;
                constant(self.op(&logic::NOT, [operand], span), StaticType::Boolean)
            }
            Negate(operand) => self.operator(Word { name: "-".into(), span }, &[operand], span),
            Binary { operator, left, right } => self.binary(*operator, left, right, span),
            If { condition, then, otherwise } => self.conditional(condition, then, otherwise, span),
            Let { binding, body } => self.let_in(binding, body, span),
            AtPre(inner) if self.in_postcondition => self.lower(inner),
            AtPre(_) => Err(Diagnostic::error(span, "`@pre` can only stand in a postcondition")),
        }
    }

    pub fn op(&self, op: &'static Op, args: impl Into<Vec<Expr>>, span: Span) -> Expr {
        Expr::op(self.dialect.op(op), args, span)
    }

    pub fn mismatch(&self, wanted: &StaticType, found: &StaticType, span: Span) -> Diagnostic {
        let (wanted, found) = (wanted.name(self.schema), found.name(self.schema));
        Diagnostic::error(span, format!("expected a value of type `{wanted}`, found one of type `{found}`"))
    }

    /// Lowers what must conform to a type.
    fn expect(&mut self, expr: &syntax::Expr, wanted: &StaticType) -> Result<Expr> {
        let found = self.lower(expr)?;
        if found.ty.conforms(self.schema, wanted) {
            Ok(found.expr)
        } else {
            Err(self.mismatch(wanted, &found.ty, expr.span))
        }
    }

    /// Makes a body give what it is declared to. A collection becomes one of the declared kind.
    pub fn fit(&self, body: Typed, declared: &StaticType, span: Span) -> Result<Expr> {
        if !body.ty.may_serve_as(self.schema, declared) {
            return Err(self.mismatch(declared, &body.ty, span));
        }
        Ok(match declared.kind() {
            Some(kind) if body.ty.is_collection() && body.ty.kind() != Some(kind) => {
                self.op(&collections::CONVERSIONS[kind as usize], [body.expr], span)
            }
            _ => body.expr,
        })
    }

    fn boolean(&mut self, expr: &syntax::Expr) -> Result<Expr> {
        self.expect(expr, &StaticType::Boolean)
    }

    /// The value of a binding, with its declared type if it has one.
    fn bound(&mut self, binding: &Binding) -> Result<Typed> {
        let Some(declared) = &binding.variable.declared else { return self.lower(&binding.value) };
        let ty = self.names.resolve(declared)?;
        Ok(Typed { expr: self.expect(&binding.value, &ty)?, ty })
    }

    /// Declares a variable of the source, in a scope that the caller opened.
    fn declare_written(&mut self, word: Word, ty: StaticType) -> Result<Local> {
        if word.name == "self" {
            return Err(Diagnostic::error(word.span, "a variable cannot be named `self`"));
        }
        Ok(self.declare(word.name, ty))
    }

    fn temporary(&mut self, ty: StaticType) -> Temporary {
        Temporary { local: self.scopes.temporary("it".into()), ty }
    }

    fn binary(&mut self, operator: Word, left: &syntax::Expr, right: &syntax::Expr, span: Span) -> Result<Typed> {
        let (stop_on, gives, combine) = match operator.name.as_str() {
            "and" => (false, false, &logic::AND),
            "or" => (true, true, &logic::OR),
            "implies" => (false, true, &logic::IMPLIES),
            "xor" => {
                let operands = [self.boolean(left)?, self.boolean(right)?];
                return Ok(Typed { expr: self.op(&logic::XOR, operands, span), ty: StaticType::Boolean });
            }
            _ => return self.operator(operator, &[left, right], span),
        };
        // The right side may decide although the left one failed.
        let (left, right) = (self.boolean(left)?.recover().into(), self.boolean(right)?.into());
        let kind = ExprKind::ShortCircuit { left, stop_on, gives, right, combine: self.dialect.op(combine) };
        Ok(Typed { expr: Expr::new(kind, span), ty: StaticType::Boolean })
    }

    fn conditional(
        &mut self,
        condition: &syntax::Expr,
        then: &syntax::Expr,
        otherwise: &syntax::Expr,
        span: Span,
    ) -> Result<Typed> {
        let test = self.lower(condition)?;
        if test.ty != StaticType::Boolean {
            return Err(self.mismatch(&StaticType::Boolean, &test.ty, condition.span));
        }
        let (then, otherwise) = (self.lower(then)?, self.lower(otherwise)?);
        let ty = then.ty.common(self.schema, &otherwise.ty);
        Ok(Typed { expr: branch(test.expr, then.expr, otherwise.expr, span), ty })
    }

    /// An invalid value does no harm until the variable is read.
    fn let_in(&mut self, binding: &Binding, body: &syntax::Expr, span: Span) -> Result<Typed> {
        let value = self.bound(binding)?;
        let scope = self.scopes.open();
        let local = self.declare_written(binding.variable.name, value.ty)?;
        let body = self.lower(body)?;
        self.scopes.close(scope);
        Ok(Typed { expr: Expr::let_in(local, value.expr.recover(), body.expr, span), ty: body.ty })
    }
}
