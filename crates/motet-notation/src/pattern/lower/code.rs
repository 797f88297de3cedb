//! Pieces of OCL, built without parsing.

use motet_base::{Name, Span};
use motet_ir::library::ocl::{any, collections, logic, model, ordered};
use motet_ir::{Candidate, CollectionKind, Condition, Expr, Function, Local, Overloads, Probe, Purpose, build};
use motet_model::Datum;

/// The locals of a function under construction.
#[derive(Default)]
pub(super) struct Frame {
    /// The query's variable that each stands for, unless the function itself sets it.
    parameters: Vec<Option<usize>>,
}

impl Frame {
    pub fn read(&mut self, variable: usize) -> Expr {
        let known = self.parameters.iter().position(|&parameter| parameter == Some(variable));
        let local = known.map_or_else(|| self.push(Some(variable)), |index| Local(index as u32));
        Expr::local(local, Span::NONE)
    }

    pub fn temporary(&mut self) -> Local {
        self.push(None)
    }

    fn push(&mut self, variable: Option<usize>) -> Local {
        self.parameters.push(variable);
        Local(self.parameters.len() as u32 - 1)
    }

    /// The function, and its arguments.
    pub fn finish(self, body: Expr) -> (Function, Vec<Option<usize>>) {
        let arity = self.parameters.len();
        (glue(arity, vec![Name::new("object"); arity], body), self.parameters)
    }
}

pub(super) fn glue(arity: usize, locals: Vec<Name>, body: Expr) -> Function {
    Function::new(Purpose::Glue, "", arity, locals, body)
}

pub(super) fn constant(value: impl Into<Datum>) -> Expr {
    Expr::constant(value, Span::NONE)
}

/// An operation of OCL's library, by its name.
pub(super) fn call(name: &str, args: impl Into<Vec<Expr>>) -> Expr {
    let args = args.into();
    let tables = [logic::OPS, any::OPS, collections::OPS, ordered::OPS, &collections::CONVERSIONS];
    let candidates = Candidate::from_tables(&tables, name, args.len());
    let overloads = Overloads { name: Name::new(name), candidates, otherwise: &model::NO_BODY }.into();
    build::dispatch(overloads, args, Span::NONE)
}

pub(super) fn apply(probe: &Probe, read: &mut dyn FnMut(usize) -> Expr) -> Expr {
    let args = probe.arguments.iter().map(|argument| argument.map_or(Expr::null(Span::NONE), &mut *read));
    build::call(probe.function, args.collect::<Vec<_>>(), Span::NONE)
}

/// `then` where the test gives true. Where it gives anything else or fails, false.
pub(super) fn only_if(test: Expr, then: Expr) -> Expr {
    Expr::if_else(Condition { test: test.recover(), strict: false }, then, constant(false), Span::NONE)
}

/// The values that are not null, with collections spread out.
pub(super) fn sequence(values: Vec<Expr>) -> Expr {
    let flat =
        call("flatten", [Expr::op(&collections::LITERALS[CollectionKind::Sequence as usize], values, Span::NONE)]);
    Expr::op(&collections::EXCLUDING, [flat, Expr::null(Span::NONE)], Span::NONE)
}
