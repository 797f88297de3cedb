//! Calls. The program's own operations come first, then what the language adds, and then the library.

use std::sync::Arc;

use motet_base::{Diagnostic, Name, Span, counted, nearest};
use motet_ir::library::eol::{self, assertion, operator};
use motet_ir::library::java::services::REMOTE;
use motet_ir::rules::{Request, etl, text};
use motet_ir::{Callee, Candidate, Expr, ExprKind, Fault, Op, Overloads, Purpose, Statement, TypeTest};
use motet_model::Datum;

use super::expr::prefixed;
use super::{Lowerer, block, request, symbol};
use crate::Language;
use crate::syntax::tree::{self, Call, ExprKind as Syntax, Link, TypeName};

const CLOSURE: &str = "java.util.function.Function";
const TYPE_TESTS: [&str; 5] = ["isKindOf", "isTypeOf", "instanceOf", "selectByKind", "selectByType"];

/// Code that is no library operation, made of the receiver and the arguments.
pub(super) type Special<'a> = fn(&mut Lowerer<'a>, Name, Vec<Expr>, Span) -> Expr;

impl<'a> Lowerer<'a> {
    pub(super) fn call(&mut self, call: &Call, span: Span) -> Expr {
        let Some(written) = &call.receiver else { return self.function_call(call, span) };
        if let Some(write) = self.error_stream(call, written, span) {
            return write;
        }
        let forgives = matches!(&*call.name, "isDefined" | "isUndefined" | "ifUndefined");
        let receiver = if forgives { self.forgiving(written, true) } else { self.expr(written) };
        self.linked(receiver, call.link, span, |this, receiver| {
            this.first_order(call, receiver, span).unwrap_or_else(|receiver| this.method_call(call, receiver, span))
        })
    }

    fn method_call(&mut self, call: &Call, receiver: Expr, span: Span) -> Expr {
        let (name, count) = (call.name, call.args.len() + 1);
        if let ("as", [tree::Expr { kind: Syntax::Name(variable), .. }]) = (&*name, call.args.as_slice()) {
            return self.keep_as(*variable, receiver, span);
        }
        if let ("asVar", [tree::Expr { kind: Syntax::Literal(Datum::Str(variable)), .. }]) =
            (&*name, call.args.as_slice())
        {
            return self.keep_as(Name::new(variable), receiver, span);
        }
        let receiver = self.sharing_variables(name, receiver);
        let argument = |arg: &tree::Expr| match &arg.kind {
            Syntax::Type(ty @ TypeName::Native(class)) if TYPE_TESTS.contains(&&*name) => match self.instances(class) {
                Some(_) => self.type_expr(ty, arg.span),
                None => Expr::fail(Fault::java(class), arg.span),
            },
            _ => self.expr(arg),
        };
        let args = prefixed(receiver, call.args.iter().map(argument).collect());
        let mut overloads = self.overloads(name, count, call.link != Link::Arrow);
        if let Some((test, special)) = self.special(&name, count) {
            let is_own = |candidate: &Candidate| matches!(candidate.callee, Callee::Function(_));
            let place = overloads.candidates.iter().take_while(|candidate| is_own(candidate)).count();
            if place == 0 && test == TypeTest::ANY {
                return special(self, name, args, span);
            }
            let callee = self.glue(count, span, |this, args| special(this, name, args, span));
            Arc::make_mut(&mut overloads).candidates.insert(place, Candidate { tests: vec![test], callee });
        }
        match overloads.candidates.is_empty().then(|| nearest(&name, self.operation_names())).flatten() {
            Some(near) => {
                Expr::op(&eol::MISSPELT_METHOD, [vec![symbol(near, span), symbol(name, span)], args].concat(), span)
            }
            None => dispatch(overloads, args, span),
        }
    }

    fn overloads(&mut self, name: Name, count: usize, with_own: bool) -> Arc<Overloads> {
        let key = (name, count, with_own, self.owner);
        if let Some(known) = self.overloads.get(&key) {
            return known.clone();
        }
        let mut candidates = if with_own { self.own_candidates(self.owner, name, count, true) } else { Vec::new() };
        for (class, _) in self.stand_ins {
            let methods = self.own_candidates(Some(*class), name, count - 1, false);
            if !methods.is_empty() {
                let methods = Arc::new(Overloads { name, candidates: methods, otherwise: &eol::NO_FUNCTION });
                let callee = self.glue(count, Span::NONE, |_, args| dispatch(methods, args[1..].into(), Span::NONE));
                candidates.push(Candidate { tests: vec![TypeTest::Native(class.as_str())], callee });
            }
        }
        let built_in = eol::candidates(&name, count);
        if self.has_jvm && !built_in.is_empty() {
            let method =
                |_: &mut Self, args| Expr::op(&eol::NO_METHOD, prefixed(symbol(name, Span::NONE), args), Span::NONE);
            candidates.push(Candidate {
                tests: vec![TypeTest::Native(REMOTE)],
                callee: self.glue(count, Span::NONE, method),
            });
        }
        candidates.extend(built_in);
        let overloads = Arc::new(Overloads { name, candidates, otherwise: &eol::NO_METHOD });
        self.overloads.insert(key, overloads.clone());
        overloads
    }

    /// A function that lets dispatch choose some code.
    fn glue(&mut self, arity: usize, span: Span, body: impl FnOnce(&mut Self, Vec<Expr>) -> Expr) -> Callee {
        let function = self.function(Purpose::Glue, "", arity, |this| {
            let args = (0..arity).map(|_| Expr::local(this.temporary("argument"), span)).collect();
            body(this, args)
        });
        Callee::Function(self.unit.add(function))
    }

    /// What the engine itself does for a call with `count` arguments, and for which receivers.
    fn special(&self, name: &str, count: usize) -> Option<(TypeTest, Special<'a>)> {
        let special: Special = match (name, count, self.module.language) {
            ("equivalent", _, Language::Etl) => {
                |_, _, args, span| request(Request::Etl(etl::Request::Equivalent), args, span)
            }
            ("equivalents", _, Language::Etl) => {
                |_, _, args, span| request(Request::Etl(etl::Request::Equivalents), args, span)
            }
            ("satisfies" | "satisfiesAll" | "satisfiesOne", 2.., Language::Evl) => Self::satisfies,
            ("err" | "errln", ..=3, _) => Self::print_error,
            ("apply" | "applyThrows" | "test" | "accept" | "get" | "run", ..=3, _)
                if self.module.files.iter().any(|file| file.makes_lambdas) =>
            {
                let apply: Special =
                    |_, _, mut args, span| Expr::statement(Statement::Apply { closure: args.remove(0), args }, span);
                return Some((TypeTest::Native(CLOSURE), apply));
            }
            _ => return self.template_method(name, count),
        };
        Some((TypeTest::ANY, special))
    }

    fn print_error(&mut self, name: Name, mut args: Vec<Expr>, span: Span) -> Expr {
        self.with(args.remove(0), span, |_, receiver| {
            let line = Expr::op(&eol::DECORATE, prefixed(receiver.clone(), args), span);
            block([write_error(line, name == "errln", span), receiver], span)
        })
    }

    /// `System.err.print(x)` and `System.err.println(x)`.
    fn error_stream(&mut self, call: &Call, receiver: &tree::Expr, span: Span) -> Option<Expr> {
        let Syntax::Property(system, _, stream) = &receiver.kind else { return None };
        let is_meant = matches!(system.kind, Syntax::Name(name) if name == "System") && *stream == "err";
        (is_meant && matches!(&*call.name, "print" | "println")).then(|| {
            let value = call.args.first().map_or(Expr::null(span), |arg| self.expr(arg));
            write_error(Expr::op(&eol::TEXT, [value], span), call.name == "println", span)
        })
    }

    /// `x.as(name)` gives `x`, and leaves it in a new variable.
    fn keep_as(&mut self, name: Name, value: Expr, span: Span) -> Expr {
        self.with(value, span, |this, value| block([this.bind(name, None, value.clone(), span), value], span))
    }

    fn function_call(&mut self, call: &Call, span: Span) -> Expr {
        let (name, count) = (call.name, call.args.len());
        let mut candidates = self.own_candidates(self.owner, name, count, false);
        match (&*name, call.args.as_slice()) {
            (_, [tree::Expr { kind: Syntax::Lambda(parameters, body), .. }])
                if tree::LAMBDA_MAKERS.contains(&&*name) =>
            {
                return self.closure(parameters, body, span);
            }
            _ if !candidates.is_empty() => {}
            ("assertError", [tested]) => return Expr::op(&assertion::ERROR, [self.expr(tested).recover()], span),
            ("include", [path]) if self.module.language == Language::Egl => return self.include(path, span),
            _ => {}
        }
        candidates.extend(Candidate::from_tables(&[assertion::FUNCTIONS], &name, count));
        let args = self.exprs(&call.args);
        if !candidates.is_empty() {
            return dispatch(Overloads { name, candidates, otherwise: &eol::NO_FUNCTION }.into(), args, span);
        }
        let known: Vec<_> =
            self.operation_names().map(Name::as_str).chain(assertion::FUNCTIONS.iter().map(Op::short_name)).collect();
        let error = if known.contains(&name.as_str()) {
            let arguments = counted(count, "argument");
            Diagnostic::error(span, format!("no operation `{name}` takes {arguments} and no receiver"))
        } else {
            Diagnostic::error(span, format!("there is no operation `{name}`")).suggesting(&name, known)
        };
        block([args, vec![Expr::fail(error, span)]].concat(), span)
    }
}

fn write_error(text: Expr, ends_line: bool, span: Span) -> Expr {
    let text = if ends_line { Expr::op(&operator::PLUS, [text, Expr::constant("\n", span)], span) } else { text };
    request(Request::Text(text::Request::PrintError), [text], span)
}

/// A call whose first candidate takes anything needs no dispatch.
fn dispatch(overloads: Arc<Overloads>, args: Vec<Expr>, span: Span) -> Expr {
    let admits = |(test, arg): (&TypeTest, &Expr)| match (test, &arg.kind) {
        (TypeTest::Kinds(kinds), ExprKind::Type(_)) => kinds.contains(motet_ir::Kinds::TYPE),
        _ => *test == TypeTest::ANY,
    };
    match overloads
        .candidates
        .first()
        .filter(|first| first.tests.iter().zip(&args).all(admits))
        .map(|first| first.callee)
    {
        Some(Callee::Op(op)) => Expr::op(op, args, span),
        Some(Callee::Function(function)) => super::call(function, args, span),
        _ => motet_ir::build::dispatch(overloads, args, span),
    }
}
