//! Evaluating expressions.

use motet_base::deeper;
use motet_finder::Lit;
use motet_ir::{Callee, Condition, Expr, ExprKind, FaultKind, Local, Overloads, Unit, Value};

use crate::evaluator::Step;
use crate::value::{Item, Sym};
use crate::{Evaluator, Event};

/// One call.
pub(crate) struct Frame<'u> {
    pub unit: &'u Unit,
    /// Each with the guard under which it was declared. Outside that, its value does not matter.
    pub locals: Vec<(Lit, Sym)>,
}

impl Evaluator<'_> {
    pub(crate) fn eval(&mut self, frame: &mut Frame, expr: &Expr) -> Step {
        if self.run.guard == Lit::FALSE {
            return Ok(Sym::default());
        }
        self.spend(1)?;
        deeper(|| self.eval_kind(frame, expr))
    }

    fn eval_kind(&mut self, frame: &mut Frame, expr: &Expr) -> Step {
        self.run.site = expr.span;
        match &expr.kind {
            ExprKind::Constant(datum) => Ok(Sym::known(datum.clone())),
            ExprKind::Symbol(name) => Ok(Sym::known(Value::Symbol(*name))),
            ExprKind::Type(ty) => Ok(Sym::known(Value::Type(ty.clone()))),
            ExprKind::Local(local) => Ok(self.valid(frame.locals[local.0 as usize].1.clone())),
            ExprKind::Let { local, value, body } => {
                let value = self.eval(frame, value)?;
                self.declare(frame, *local, value);
                self.eval(frame, body)
            }
            ExprKind::If { condition, then, otherwise } => {
                let (yes, no) = self.decide(frame, condition)?;
                let mut cases = Vec::new();
                for (lit, side) in [(yes, then), (no, otherwise)] {
                    let value = self.under(lit, |this| this.eval(frame, side))?;
                    cases.extend(self.guarded(lit, value.0));
                }
                Ok(self.join(cases))
            }
            ExprKind::ShortCircuit { left, stop_on, gives, right, combine } => {
                let first = self.eval(frame, left)?;
                self.branch(left.span, &first);
                let stops = first.is(*stop_on);
                let rest = self
                    .join(first.0.into_iter().filter(|case| case.1.known().and_then(Value::as_bool) != Some(*stop_on)));
                let combined = self.under(!stops, |this| {
                    let second = this.eval(frame, right)?;
                    this.run.site = expr.span;
                    this.apply(combine, &[rest, second])
                })?;
                Ok(self.merge(stops, Sym::known(*gives), combined))
            }
            ExprKind::Recover(operand) => self.recovering(|this| this.eval(frame, operand)),
            ExprKind::Fail(fault) if fault.kind == FaultKind::Error => self.fail(),
            ExprKind::Fail(_) => self.give_up("code that motet cannot run"),
            ExprKind::Property { source, name, reading } => {
                let source = self.eval(frame, source)?;
                self.run.site = expr.span;
                self.each(source, |this, item| this.property(item, *name, reading))
            }
            ExprKind::Op { op, args } => {
                let args = self.eval_args(frame, args, expr)?;
                self.apply(op, &args)
            }
            ExprKind::Call { function, args } => {
                let args = self.eval_args(frame, args, expr)?;
                self.call(frame.unit, &frame.unit[*function], args)
            }
            ExprKind::Dispatch { overloads, args } => {
                let args = self.eval_args(frame, args, expr)?;
                self.cases(&args, &mut |this, items| {
                    this.run.site = expr.span;
                    this.dispatch(frame.unit, overloads, items)
                })
            }
            ExprKind::Iteration(iteration) => self.iterate(frame, iteration, expr.span),
            ExprKind::Statement(statement) => self.perform(frame, statement, expr.span),
            ExprKind::Request { request, args } => {
                let args = self.eval_args(frame, args, expr)?;
                self.request(frame.unit, request, args)
            }
        }
    }

    fn eval_args(&mut self, frame: &mut Frame, args: &[Expr], of: &Expr) -> Step<Vec<Sym>> {
        let args = args.iter().map(|arg| self.eval(frame, arg)).collect();
        self.run.site = of.span;
        args
    }

    pub(crate) fn declare(&mut self, frame: &mut Frame, local: Local, value: Sym) {
        frame.locals[local.0 as usize] = (self.run.guard, value);
    }

    /// The value, failing where it is `invalid`.
    fn valid(&mut self, value: Sym) -> Sym {
        let Some(invalid) = value.when(Item::is_invalid).next() else { return value };
        self.fail_if(invalid);
        self.join(value.0.into_iter().filter(|case| !case.1.is_invalid()))
    }

    /// Where a condition holds, and where it does not.
    pub(crate) fn decide(&mut self, frame: &mut Frame, condition: &Condition) -> Step<(Lit, Lit)> {
        let value = self.eval(frame, &condition.test)?;
        if value.0.is_empty() {
            return Ok((Lit::FALSE, Lit::FALSE));
        }
        if condition.strict {
            let is_other = self.any(value.when(|item| item.known().and_then(Value::as_bool).is_none()));
            self.run.site = condition.test.span;
            self.fail_if(is_other);
        }
        let holds = value.is(true);
        self.record(Event::Branch(condition.test.span, true), holds);
        self.record(Event::Branch(condition.test.span, false), !holds);
        Ok((holds, !holds))
    }

    pub(crate) fn dispatch(&mut self, unit: &Unit, overloads: &Overloads, items: &[Item]) -> Step {
        match overloads.choose(&self.universe.store, &self.samples(items)) {
            Some(Callee::Function(function)) => self.call(unit, &unit[function], Sym::each(items)),
            Some(Callee::Op(op)) => self.apply_to(op, items),
            Some(Callee::Property(reading)) => {
                self.property(items.first().cloned().unwrap_or(Item::NULL), overloads.name, reading)
            }
            None => {
                self.apply_to(overloads.otherwise, &[&[Item::Known(Value::Symbol(overloads.name))], items].concat())
            }
        }
    }
}
