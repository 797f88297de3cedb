//! Expressions in a language that has variables and callable things of its own.

use motet_base::{Diagnostic, Name, Result, Span};
use motet_ir::{Expr, Function, Local, Purpose, Scopes, Type};
use motet_model::ecore;

use super::calls::Target;
use super::{Lowerer, Typed, Variable};
use crate::StaticType;
use crate::library::Shape;
use crate::syntax::{self, Call, TypeRef, Word};

/// Lowers a call from its arguments, the receiver first, and its span.
pub type Meaning<'h> = Box<dyn FnOnce(Vec<Typed>, Span) -> Typed + 'h>;

/// What the language adds to OCL. Types are those of the arguments, the receiver first.
pub trait Host {
    /// Something that the program declares. Its first argument may also stand between the parentheses.
    fn declared(&self, name: Name, types: &[StaticType]) -> Option<Meaning<'_>>;

    /// An operation that no table can hold. It comes before those of the dialect.
    fn built_in(&self, name: Name, types: &[StaticType]) -> Option<Meaning<'_>>;

    /// The names of both, each with its parameters as a message shows them.
    fn signatures(&self) -> Vec<(Name, String)>;

    /// A call to lower in the place of this one.
    fn rewrite(&self, call: &Call) -> Option<Call>;
}

/// Lowers the expressions of one function of the host.
pub struct Hosted<'a>(Lowerer<'a>);

impl<'a> Hosted<'a> {
    pub(crate) fn new(lowerer: Lowerer<'a>, host: &'a dyn Host) -> Self {
        Hosted(Lowerer { host: Some(host), scopes: Scopes::default(), arity: 0, ..lowerer })
    }

    /// Parameters come before all other variables.
    pub fn parameter(&mut self, name: Name, ty: StaticType) -> Local {
        self.0.arity += 1;
        self.0.declare(name, ty)
    }

    pub fn declare(&mut self, name: Name, ty: StaticType) -> Local {
        self.0.declare(name, ty)
    }

    /// A new `self`, which hides the one before with its features.
    pub fn declare_self(&mut self, ty: StaticType) -> Local {
        self.0.scopes.declare("self".into(), Variable { ty, is_implicit_source: true })
    }

    pub fn temporary(&mut self, name: &str) -> Local {
        self.0.scopes.temporary(name.into())
    }

    pub fn open_scope(&self) -> usize {
        self.0.scopes.open()
    }

    pub fn close_scope(&mut self, scope: usize) {
        self.0.scopes.close(scope);
    }

    pub fn lower(&mut self, expr: &syntax::Expr) -> Result<Typed> {
        self.0.lower(expr)
    }

    /// Lowers what must conform to a type.
    pub fn expect(&mut self, expr: &syntax::Expr, wanted: &StaticType) -> Result<Expr> {
        self.0.expect(expr, wanted)
    }

    pub fn resolve(&self, written: &TypeRef) -> Result<StaticType> {
        self.0.names.resolve(written)
    }

    pub fn finish(self, purpose: Purpose, name: &str, body: Expr, span: Span) -> Function {
        self.0.finish(purpose, name, body, span)
    }
}

impl StaticType {
    /// The type as a value, whose instances are those of every model.
    pub fn at_run_time(&self, schema: &motet_model::Schema) -> Type {
        self.to_value(schema, Vec::new())
    }
}

enum Found<'h> {
    Native(Target),
    Hosted(Meaning<'h>),
}

impl<'a> Lowerer<'a> {
    /// Any call but an iterator's. As in classic OCL, the arguments' types help to choose an unwritten receiver.
    pub(super) fn hosted_call(&mut self, host: &'a dyn Host, call: &Call, span: Span) -> Result<Typed> {
        if let Some(other) = host.rewrite(call) {
            return self.call(&other, span);
        }
        let name = call.name.last;
        let source = match &call.source {
            Some(source) if self.takes_type(name.name, 0) => Some(self.preferring_type(source)?),
            source => source.as_ref().map(|source| self.lower(source)).transpose()?,
        };
        let mut args = Vec::new();
        for arg in &call.args {
            let wants_type = self.takes_type(name.name, args.len() + 1) || name.name == "current";
            args.push(if wants_type { self.preferring_type(arg)? } else { self.lower(arg)? });
        }
        match source {
            None => self.without_receiver(host, name, args, span),
            Some(source) if call.arrow => self.with_receiver(host, name, self.as_collection(source), args, span),
            Some(source) => self.after_dot(source, call.safe, call.name.span.to(span), span, |this, one, span| {
                this.with_receiver(host, name, one, args, span)
            }),
        }
    }

    fn without_receiver(&self, host: &'a dyn Host, name: Word, args: Vec<Typed>, span: Span) -> Result<Typed> {
        let types: Vec<_> = args.iter().map(|arg| arg.ty.clone()).collect();
        for source in self.implicit_sources() {
            let with_source: Vec<_> = [source.ty.clone()].into_iter().chain(types.iter().cloned()).collect();
            match (self.find(host, name.name, &with_source), host.declared(name.name, &types)) {
                (Some(Found::Native(target)), Some(meaning)) if !is_specific(&target) => {
                    return Ok(meaning(args, span));
                }
                (Some(found), _) => return Ok(self.apply_found(found, source.read(), args, span)),
                (None, Some(meaning)) => return Ok(meaning(args, span)),
                (None, None) => {}
            }
        }
        let receiver = self.implicit_sources().next().map_or(StaticType::Any, |source| source.ty);
        Err(self.no_fit(host, name, receiver, &types, false))
    }

    fn with_receiver(&self, host: &'a dyn Host, name: Word, one: Typed, args: Vec<Typed>, span: Span) -> Result<Typed> {
        let types: Vec<_> = [&one].into_iter().chain(&args).map(|arg| arg.ty.clone()).collect();
        if let Some(found) = self.find(host, name.name, &types) {
            return Ok(self.apply_found(found, one, args, span));
        }
        // A variable before a call that has all its arguments is ignored.
        let is_variable = matches!(one.expr.kind, motet_ir::ExprKind::Local(_));
        match host.declared(name.name, &types[1..]).filter(|_| is_variable) {
            Some(meaning) => Ok(meaning(args, span)),
            None => Err(self.no_fit(host, name, one.ty, &types[1..], true)),
        }
    }

    /// A type's own operations come first, then what the program declares, and last those of all objects.
    fn find(&self, host: &'a dyn Host, name: Name, types: &[StaticType]) -> Option<Found<'a>> {
        let native = self.choose(self.targets(&types[0], name), types);
        let declared = if native.as_ref().is_some_and(is_specific) { None } else { host.declared(name, types) };
        let reflective = || {
            let as_object = [&[StaticType::Object(ecore::OBJECT)], &types[1..]].concat();
            let may_be_object = matches!(types[0], StaticType::Object(_) | StaticType::Any);
            self.choose(self.targets(&as_object[0], name), &as_object).filter(|_| may_be_object)
        };
        let hosted = declared.or_else(|| host.built_in(name, types)).map(Found::Hosted);
        hosted.or_else(|| native.or_else(reflective).map(Found::Native))
    }

    fn apply_found(&self, found: Found, receiver: Typed, mut args: Vec<Typed>, span: Span) -> Typed {
        args.insert(0, receiver);
        match found {
            Found::Native(target) => self.apply(target, None, args, span),
            Found::Hosted(meaning) => meaning(args, span),
        }
    }

    fn no_fit(
        &self,
        host: &dyn Host,
        word: Word,
        receiver: StaticType,
        args: &[StaticType],
        has_dot: bool,
    ) -> Diagnostic {
        let (Word { name, span }, signatures) = (word, host.signatures());
        let mut taken: Vec<_> = signatures.iter().filter(|known| known.0 == name).map(|known| &*known.1).collect();
        taken.dedup();
        let types = [std::slice::from_ref(&receiver), args].concat();
        if !taken.is_empty() {
            let shown = if has_dot || args.is_empty() { &types } else { args };
            let given: Vec<_> = shown.iter().map(|ty| ty.name(self.schema)).collect();
            let message = format!("`{name}` takes {}, but is given ({})", taken.join(" or "), given.join(", "));
            return Diagnostic::error(span, message);
        }
        if !self.targets(&receiver, name).is_empty() {
            return self.wrong_arguments(word, &types);
        }
        let error = self.unknown_operation(&receiver, word);
        if error.help.is_some() { error } else { error.suggesting(&name, signatures.iter().map(|known| known.0)) }
    }
}

/// Whether an operation is one that Eclipse has, and of some types only.
fn is_specific(target: &Target) -> bool {
    match target {
        Target::Member(member) => member.declaration.is_some() && member.owner != StaticType::Object(ecore::OBJECT),
        Target::Library(_, signature) => {
            !matches!(signature.params[0], Shape::Any | Shape::Reflective | Shape::Object(ecore::OBJECT))
        }
    }
}
