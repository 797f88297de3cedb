//! Code as one term for all its paths, without running it: the body of a `select`, or the side of an `and` that a run
//! left out.

use std::sync::Arc;

use motet_base::{Name, deeper};
use motet_ir::rules::{Request, atl, etl};
use motet_ir::{Expr, ExprKind, FunctionId, Iteration, IterationKind, Label, Op, Overloads, Statement, Value};

use super::{Program, Reach};
use crate::term::{Head, Rounds, Term, Traits};

/// The expressions that one quotation may look at.
const FUEL: usize = 2_000;

struct Quoter<'p, 'a> {
    program: &'p Program<'a>,
    names: &'p [Name],
    fuel: usize,
    /// How many variables are bound around the code.
    level: usize,
}

/// What is left to do in a function.
#[derive(Clone, Copy)]
enum Next<'e> {
    Code(&'e Expr),
    EndOf(Label),
}

impl Program<'_> {
    /// None if the code changes something, or has a loop. `names` are those of the `locals`.
    pub fn quote(&self, expr: &Expr, names: &[Name], locals: &[Term]) -> Option<Term> {
        Quoter { program: self, names, fuel: FUEL, level: 0 }.expr(expr, &mut locals.to_vec())
    }

    /// An iteration whose source has a term already.
    pub fn quote_iteration(
        &self,
        iteration: &Iteration,
        source: Term,
        names: &[Name],
        locals: &[Term],
    ) -> Option<Term> {
        Quoter { program: self, names, fuel: FUEL, level: 0 }.iteration(iteration, source, &mut locals.to_vec())
    }

    /// The body of a function, inside `level` bound variables.
    pub fn quote_call(&self, function: FunctionId, args: &[Term], level: usize) -> Option<Term> {
        let function = &self.unit[function];
        let mut locals = args.to_vec();
        locals.resize(function.locals.len(), Term::null());
        let mut quoter = Quoter { program: self, names: &function.locals, fuel: FUEL, level };
        quoter.statements(vec![Next::Code(&function.body)], locals, true)
    }

    /// The value of a global variable that never changes.
    pub fn quote_global(&self, name: Name) -> Option<Term> {
        let (value, function) = self.facts.constant(name)?;
        self.quote(value, &function.locals, &vec![Term::null(); function.locals.len()])
    }

    pub fn call(&self, function: FunctionId, args: Vec<Term>) -> Term {
        match self.facts.of_call(function) {
            Reach::Run
                if self.roles.contains_key(&function) && self.unit[function].purpose != motet_ir::Purpose::Guard =>
            {
                Term::new(Head::Asked(Name::new(&self.unit[function].name)), args)
            }
            reach => reaching(Term::new(Head::Call(function), args), reach),
        }
    }

    pub fn apply(&self, op: &'static Op, args: Vec<Term>) -> Term {
        let reach = self.facts.of_op(op, receiver(&args));
        reaching(Term::new(Head::Op(op), args), reach)
    }

    pub fn dispatch(&self, overloads: &Arc<Overloads>, args: Vec<Term>) -> Term {
        let reach = self.facts.of_dispatch(overloads, receiver(&args));
        reaching(Term::new(Head::Dispatch(overloads.clone()), args), reach)
    }

    /// What the scheduler gives, if asking for it is all that the request does.
    pub fn answer(&self, request: &Request, args: Vec<Term>) -> Option<Term> {
        let asked = |name: &str, args| Some(Term::new(Head::Asked(Name::new(name)), args));
        match request {
            Request::Etl(etl::Request::Equivalent) | Request::Atl(atl::Request::Resolve(_)) if args.len() == 1 => {
                Some(Term::new(Head::Equivalent, args))
            }
            Request::Etl(etl::Request::Equivalent) => asked("equivalent", args),
            Request::Etl(etl::Request::Equivalents) => asked("equivalents", args),
            Request::Atl(atl::Request::ResolveTemp { .. }) => asked("resolveTemp", args),
            Request::Atl(atl::Request::Invoke(rule)) => asked(&self.unit.rules.atl[*rule].name, args),
            Request::Atl(atl::Request::Attribute) => asked("refGetValue", args),
            _ => None,
        }
    }
}

fn receiver(args: &[Term]) -> Option<&motet_ir::Type> {
    Some(args.first()?.value()?.as_type()?)
}

fn reaching(term: Term, reach: Reach) -> Term {
    match reach {
        Reach::Arguments => term,
        Reach::Input => term.with(Traits::VARIES),
        Reach::Run | Reach::Effects => term.opaque(),
    }
}

impl Quoter<'_, '_> {
    fn expr(&mut self, expr: &Expr, locals: &mut Vec<Term>) -> Option<Term> {
        self.fuel = self.fuel.checked_sub(1)?;
        deeper(|| self.expr_here(expr, locals))
    }

    fn all<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>, locals: &mut Vec<Term>) -> Option<Vec<Term>> {
        exprs.into_iter().map(|expr| self.expr(expr, locals)).collect()
    }

    fn expr_here(&mut self, expr: &Expr, locals: &mut Vec<Term>) -> Option<Term> {
        let program = self.program;
        Some(match &expr.kind {
            ExprKind::Constant(datum) => Term::constant(datum.clone()),
            ExprKind::Symbol(name) => Term::constant(Value::Symbol(*name)),
            ExprKind::Type(ty) => Term::constant(Value::Type(ty.clone())),
            ExprKind::Local(local) => locals[local.0 as usize].clone(),
            ExprKind::Let { local, value, body } => {
                locals[local.0 as usize] = self.expr(value, locals)?;
                self.expr(body, locals)?
            }
            ExprKind::If { condition, .. } => {
                Term::new(Head::If { strict: condition.strict }, self.all(expr.children(), locals)?)
            }
            &ExprKind::ShortCircuit { stop_on, gives, combine, .. } => {
                Term::new(Head::ShortCircuit { stop_on, gives, combine }, self.all(expr.children(), locals)?)
            }
            ExprKind::Recover(operand) => Term::new(Head::Recover, [self.expr(operand, locals)?]),
            ExprKind::Fail(_) => Term::unknown(expr.span),
            ExprKind::Property { source, name, reading } => {
                Term::new(Head::Property(*name, reading), [self.expr(source, locals)?])
            }
            ExprKind::Op { op, args } => program.apply(op, self.all(args, locals)?),
            ExprKind::Call { function, args } => program.call(*function, self.all(args, locals)?),
            ExprKind::Dispatch { overloads, args } => program.dispatch(overloads, self.all(args, locals)?),
            ExprKind::Request { request, args } => program.answer(request, self.all(args, locals)?)?,
            ExprKind::Iteration(iteration) => {
                let source = self.expr(&iteration.source, locals)?;
                self.iteration(iteration, source, locals)?
            }
            ExprKind::Statement(statement) => match &**statement {
                Statement::Global { name, .. } => program.quote_global(*name).unwrap_or(Term::unknown(expr.span)),
                Statement::Block(_) | Statement::Labelled { .. } => {
                    self.statements(vec![Next::Code(expr)], locals.clone(), false)?
                }
                _ => return None,
            },
        })
    }

    fn iteration(&mut self, iteration: &Iteration, source: Term, locals: &mut Vec<Term>) -> Option<Term> {
        let (level, mut initial) = (self.level, None);
        let rounds = match &iteration.kind {
            IterationKind::Map { stop: Some(motet_ir::Stop { after: Some(_), .. }), .. } => return None,
            IterationKind::Map { stop, finish } => Rounds::Map { stop_on: stop.as_ref().map(|stop| stop.on), finish },
            &IterationKind::Closure { includes_source, equality, finish } => {
                Rounds::Closure { includes_source, equality, finish }
            }
            IterationKind::Fold { accumulator, initial: first } => {
                initial = Some(self.expr(first, locals)?);
                locals[accumulator.0 as usize] = Term::new(Head::Bound(level + 1), []);
                Rounds::Fold(self.names[accumulator.0 as usize])
            }
        };
        let element = iteration.element.0 as usize;
        locals[element] = Term::new(Head::Bound(level), []);
        self.level += 2;
        let body = self.expr(&iteration.body, locals);
        self.level = level;
        let args: Vec<_> = [source, body?].into_iter().chain(initial).collect();
        Some(Term::new(Head::Iterate { level, name: self.names[element], rounds }, args))
    }

    /// The value of all that is left to do. Unless that is a whole function, it must neither assign nor return.
    fn statements(&mut self, mut pending: Vec<Next>, mut locals: Vec<Term>, is_whole: bool) -> Option<Term> {
        let mut value = Term::null();
        while let Some(next) = pending.pop() {
            let Next::Code(expr) = next else { continue };
            self.fuel = self.fuel.checked_sub(1)?;
            match &expr.kind {
                ExprKind::If { condition, then, otherwise } => {
                    let mut args = vec![self.expr(&condition.test, &mut locals)?];
                    for side in [then, otherwise] {
                        let pending = [&pending[..], &[Next::Code(side)]].concat();
                        args.push(deeper(|| self.statements(pending, locals.clone(), is_whole))?);
                    }
                    return Some(Term::new(Head::If { strict: condition.strict }, args));
                }
                ExprKind::Statement(statement) => match &**statement {
                    Statement::Block(steps) => pending.extend(steps.iter().rev().map(Next::Code)),
                    Statement::Assign { .. } | Statement::Return(_) if !is_whole => return None,
                    Statement::Declare { local, value } | Statement::Assign { local, value } => {
                        locals[local.0 as usize] = self.expr(value, &mut locals)?;
                    }
                    Statement::Return(value) => return self.expr(value, &mut locals),
                    Statement::Labelled { label, body } => pending.extend([Next::EndOf(*label), Next::Code(body)]),
                    Statement::Leave { label, value: given } => {
                        value = self.expr(given, &mut locals)?;
                        pending
                            .truncate(pending.iter().rposition(|it| matches!(it, Next::EndOf(own) if own == label))?);
                    }
                    _ => value = self.expr(expr, &mut locals)?,
                },
                _ => value = self.expr(expr, &mut locals)?,
            }
        }
        Some(value)
    }
}
