//! Lowering calls and navigation.

use std::sync::Arc;

use motet_base::{Diagnostic, Name, Result, Span};
use motet_ir::build::dispatch;
use motet_ir::library::atl::{self, emftvm};
use motet_ir::library::java;
use motet_ir::rules::atl::{Request, Resolution};
use motet_ir::{
    Callee, Candidate, Expr, ExprKind, Function, Kinds, Local, ModelRole, Op, Overloads, Purpose, Reading, TypeTest,
};
use motet_model::Datum;

use super::expr::stop_at_first;
use super::{Lowering, block, call, request, symbol};
use crate::ast::{self, Dialect, ExprKind as Syntax};

/// These take a feature's own list as well as a copy, which spares making one. `add` needs the list.
const ON_THE_LIST: &[&str] = &["size", "isEmpty", "notEmpty", "first", "last", "at", "add", "addAll"];
const TYPE_TESTS: &[&str] = &["oclIsKindOf", "oclIsTypeOf", "oclAsType"];
const ON_A_CLASS: &[&str] = &["allInstances", "allInstancesFrom", "newInstance", "newInstanceIn"];

impl Lowering<'_> {
    pub(super) fn library(&self) -> &'static [&'static [Op]] {
        self.dialect.pick(atl::OPERATIONS, emftvm::OPERATIONS)
    }

    pub(super) fn is_module(&self, expr: &ast::Expr) -> bool {
        matches!(expr.kind, Syntax::Variable(name) if self.names_module(name))
    }

    pub(super) fn navigation(
        &mut self,
        source: &ast::Expr,
        name: Name,
        reading: &'static Reading,
        span: Span,
    ) -> Result<Expr> {
        if self.is_module(source) {
            return Ok(self.module_attribute(name, span));
        }
        if matches!(source.kind, Syntax::Super) {
            return self.super_call(name, None, span);
        }
        let source = self.expr(source)?;
        let has_helper = self.helpers_named(name, None).next().is_some();
        Ok(if has_helper {
            dispatch(self.overloads(name, None), vec![source], span)
        } else if self.hides_targets() {
            Expr::property(Expr::op(&emftvm::READABLE, [source, symbol(name, span)], span), name, reading, span)
        } else {
            Expr::property(source, name, reading, span)
        })
    }

    fn hides_targets(&self) -> bool {
        self.dialect == Dialect::Emftvm && self.setting.models.iter().any(|model| model.role == ModelRole::Target)
    }

    pub(super) fn operation(&mut self, source: &ast::Expr, name: Name, args: &[ast::Expr], span: Span) -> Result<Expr> {
        if matches!(source.kind, Syntax::Super) {
            return self.super_call(name, Some(args), span);
        }
        let is_built_in = self.helpers_named(name, Some(args.len())).next().is_none();
        let is_among = |names: &[&str]| is_built_in && names.contains(&name.as_str());
        let mut receiver = match &source.kind {
            Syntax::Type(ty) if is_among(ON_A_CLASS) => self.type_value(ty, true),
            Syntax::Navigation { source: holder, name } if is_among(ON_THE_LIST) => {
                self.navigation(holder, *name, &atl::LIST_READING, source.span)?
            }
            _ => self.expr(source)?,
        };
        if self.dialect == Dialect::Emftvm && is_among(&["first", "isEmpty", "notEmpty"]) {
            stop_at_first(&mut receiver);
        }
        let mut operands = match args {
            [ast::Expr { kind: Syntax::Type(ty), .. }] if is_among(TYPE_TESTS) => vec![self.type_value(ty, true)],
            _ => self.exprs(args)?,
        };
        if self.is_module(source) && self.is_module_operation(name, operands.len()) {
            return Ok(self.module_call(name, operands, span));
        }
        let overloads = self.overloads(name, Some(operands.len()));
        let only_op = match overloads.candidates.first() {
            Some(Candidate { tests, callee: Callee::Op(op) }) if tests.iter().all(is_any) => Some(*op),
            _ => None,
        };
        let stops = match name.as_str() {
            "and" => Some((false, false)),
            "or" => Some((true, true)),
            "implies" => Some((false, true)),
            _ => None,
        };
        if let (Some(combine), Some((stop_on, gives)), Dialect::Emftvm) = (only_op, stops, self.dialect) {
            let (left, right) = (receiver.into(), operands.pop().unwrap_or(Expr::null(span)).into());
            return Ok(Expr::new(ExprKind::ShortCircuit { left, stop_on, gives, right, combine }, span));
        }
        operands.insert(0, receiver);
        Ok(match only_op {
            Some(op) => Expr::op(op, operands, span),
            None => dispatch(overloads, operands, span),
        })
    }

    /// All that a name means on a receiver that is only known at run time.
    fn overloads(&mut self, name: Name, count: Option<usize>) -> Arc<Overloads> {
        if let Some(known) = self.overloads.get(&(name, count)) {
            return known.clone();
        }
        let mut candidates = self.candidates(self.helpers_named(name, count).filter(|helper| helper.context.is_some()));
        candidates.splice(..0, self.module_candidate(name, count));
        let overloads = Arc::new(self.with_built_ins(name, count, candidates));
        self.overloads.insert((name, count), overloads.clone());
        overloads
    }

    fn with_built_ins(&self, name: Name, count: Option<usize>, mut candidates: Vec<Candidate>) -> Overloads {
        let Some(count) = count.map(|count| count + 1) else {
            let plain = Candidate { tests: Vec::new(), callee: Callee::Property(&atl::READING) };
            candidates.extend((!self.hides_targets()).then_some(plain));
            return Overloads { name, candidates, otherwise: &emftvm::READ };
        };
        candidates.extend(match atl::operator_name(&name, count) {
            Some(word) => Candidate::from_tables(self.dialect.pick(atl::OPERATORS, emftvm::OPERATORS), word, count),
            None => Candidate::from_tables(self.library(), &name, count),
        });
        // A helper of OclAny does not replace what the library has for a String or a collection.
        candidates.sort_by_key(|candidate| candidate.tests.first().is_none_or(is_any));
        let hidden = self.dialect.pick(atl::receivers(self.library(), &name), Kinds::empty());
        let is_visible = |method: &Candidate| !matches!(method.tests.first(), Some(TypeTest::Kinds(receivers)) if receivers.intersects(hidden));
        for methods in [atl::JAVA_METHODS, java::METHODS] {
            candidates.extend(Candidate::from_tables(methods, &name, count).into_iter().filter(is_visible));
        }
        Overloads { name, candidates, otherwise: &atl::NO_OPERATION }
    }

    fn super_call(&mut self, name: Name, args: Option<&[ast::Expr]>, span: Span) -> Result<Expr> {
        if self.dialect == Dialect::Emfvm {
            let help = "only EMFTVM runs it: start the file with `-- @atlcompiler emftvm`";
            return Err(Diagnostic::error(span, "EMFVM cannot load a program that uses `super`").with_help(help));
        }
        if self.names_module("self".into()) {
            return Err(Diagnostic::error(span, "`super` belongs in a helper that has a context"));
        }
        let count = args.map(<[_]>::len);
        let inherited = self.candidates(self.helpers_named(name, count).filter(|helper| self.is_above_current(helper)));
        let overloads = Arc::new(self.with_built_ins(name, count, inherited));
        let mut operands = vec![self.with_variable("self".into(), span, |local| Expr::local(local, span))?];
        operands.extend(self.exprs(args.unwrap_or_default())?);
        Ok(dispatch(overloads, operands, span))
    }

    /// The module is seldom passed around, but `thisModule.refSetValue(…)` gives it back.
    fn module_candidate(&mut self, name: Name, count: Option<usize>) -> Option<Candidate> {
        let span = Span::NONE;
        let args = (1..=count.unwrap_or(0)).map(|index| Expr::local(Local(index as u32), span));
        let (class, body) = match count {
            None if self.is_module_attribute(name) => (atl::MODULE_CLASS, self.module_attribute(name, span)),
            Some(count) if self.is_module_operation(name, count) => {
                (atl::MODULE_CLASS, self.module_call(name, args.collect(), span))
            }
            Some(0) if name == "getStaticValue" && self.dialect == Dialect::Emftvm => {
                let attribute =
                    dispatch(self.overloads("getName".into(), count), vec![Expr::local(Local(0), span)], span);
                (emftvm::FIELD_CLASS, request(Request::Attribute, [attribute], span))
            }
            _ => return None,
        };
        let locals = vec![Name::new("argument"); 1 + count.unwrap_or(0)];
        let glue = self.unit.add(Function::new(Purpose::Glue, &name, locals.len(), locals, body));
        Some(Candidate { tests: vec![TypeTest::Native(class)], callee: Callee::Function(glue) })
    }

    fn is_module_operation(&self, name: Name, count: usize) -> bool {
        self.helpers_named(name, Some(count)).any(|helper| helper.context.is_none())
            || self.family.named(name).is_some_and(|id| !self.family[id].kind.is_automatic())
            || self.built_into_module(name, &mut vec![Expr::null(Span::NONE); count], Span::NONE).is_some()
    }

    fn module_call(&self, name: Name, mut args: Vec<Expr>, span: Span) -> Expr {
        if let Some(id) = self.family.named(name).filter(|&id| !self.family[id].kind.is_automatic()) {
            let is_lazy = self.family[id].kind.is_lazy();
            return if is_lazy {
                request(Request::Invoke(id), args, span)
            } else {
                call(self.bodies[id.0 as usize], args, span)
            };
        }
        let candidates =
            self.candidates(self.helpers_named(name, Some(args.len())).filter(|helper| helper.context.is_none()));
        match candidates.as_slice() {
            [] => self.built_into_module(name, &mut args, span).unwrap_or(Expr::null(span)),
            [Candidate { tests, callee: Callee::Function(only) }] if tests.is_empty() => call(*only, args, span),
            _ => dispatch(Overloads { name, candidates, otherwise: &emftvm::NO_MODULE_HELPER }.into(), args, span),
        }
    }

    /// Takes the arguments, if the module has such an operation.
    fn built_into_module(&self, name: Name, args: &mut Vec<Expr>, span: Span) -> Option<Expr> {
        let is_emftvm = self.dialect == Dialect::Emftvm;
        let module = || Expr::op(&atl::MODULE, [], span);
        let asks = |what, args: &mut Vec<Expr>| request(what, std::mem::take(args), span);
        Some(match (name.as_str(), args.as_slice()) {
            ("resolveTemp", [_, _]) => asks(Request::ResolveTemp { strict: is_emftvm }, args),
            ("refGetValue", [Expr { kind: ExprKind::Constant(Datum::Str(name)), .. }]) => {
                self.module_attribute(Name::new(name), span)
            }
            ("refGetValue", [_]) => asks(Request::Attribute, args),
            ("refSetValue", [_, _]) => block([asks(Request::SetAttribute, args), module()], span),
            ("refUnsetValue", [_]) => {
                args.push(Expr::null(span));
                block([asks(Request::SetAttribute, args), module()], span)
            }
            ("__resolve__", [_]) if !is_emftvm => asks(Request::Resolve(Resolution::Flattening), args),
            _ if !is_emftvm => return None,
            ("resolveTemp", [_, _, _]) => asks(Request::ResolveTemp { strict: true }, args),
            ("getDefaultSourceElement", [_]) => asks(Request::SourceElement, args),
            ("getEnv", []) => module(),
            _ => return None,
        })
    }
}

fn is_any(test: &TypeTest) -> bool {
    *test == TypeTest::Kinds(Kinds::ANY)
}
