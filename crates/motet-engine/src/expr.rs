//! Evaluating expressions.

use std::rc::Rc;

use motet_base::{Limit, Span};
use motet_ir::{Condition, Expr, ExprKind, Fault, FaultKind, Op, Outcome, Purpose, Runtime, Value};
use smallvec::SmallVec;

use crate::Machine;
use crate::machine::{Exit, Flow, Frame};
use crate::runtime::BULK;

pub(crate) type Args = SmallVec<[Value; 4]>;

impl Machine<'_> {
    #[inline]
    pub(crate) fn eval(&mut self, frame: &Frame, expr: &Expr) -> Flow {
        if self.reports_values {
            return self.eval_observed(frame, expr);
        }
        // Most operands are variables, which are not worth a call.
        match expr.kind {
            ExprKind::Local(local) => Ok(self.local(frame, local).valid()?.clone()),
            _ => self.eval_kind(frame, expr),
        }
    }

    #[cold]
    fn eval_observed(&mut self, frame: &Frame, expr: &Expr) -> Flow {
        if let Some(observer) = &mut self.observer {
            observer.begin(expr);
        }
        let flow = self.eval_kind(frame, expr);
        match (&mut self.observer, &flow) {
            (Some(observer), Ok(value)) => observer.value(self.store, expr, value),
            (Some(observer), Err(exit)) => observer.abandon(matches!(exit, Exit::Fault(_))),
            (None, _) => {}
        }
        flow
    }

    fn eval_kind(&mut self, frame: &Frame, expr: &Expr) -> Flow {
        let span = expr.span;
        match &expr.kind {
            ExprKind::Constant(datum) => Ok(datum.clone().into()),
            ExprKind::Symbol(name) => Ok(Value::Symbol(*name)),
            ExprKind::Type(ty) => Ok(Value::Type(ty.clone())),
            ExprKind::Local(local) => Ok(self.local(frame, *local).valid()?.clone()),
            ExprKind::Let { local, value, body } => {
                *self.local(frame, *local) = self.eval(frame, value)?;
                self.eval(frame, body)
            }
            ExprKind::If { condition, then, otherwise } => {
                let chosen = if self.decide(frame, condition)? { then } else { otherwise };
                self.eval(frame, chosen)
            }
            ExprKind::ShortCircuit { left, stop_on, gives, right, combine } => {
                let first = self.eval(frame, left)?;
                if let Value::Bool(truth) = first {
                    self.observe_branch(left.span, truth);
                    if truth == *stop_on {
                        return Ok(Value::Bool(*gives));
                    }
                }
                let second = self.eval(frame, right)?;
                self.apply(frame, combine, &[first, second], span)
            }
            ExprKind::Recover(operand) => match self.eval(frame, operand) {
                Err(Exit::Fault(fault)) if fault.kind == FaultKind::Error && !fault.is_final => {
                    Ok(Value::Invalid(Rc::new(fault)))
                }
                other => other,
            },
            ExprKind::Fail(fault) => Err(fault.clone().or_at(span).into()),
            ExprKind::Property { source, name, reading } => {
                let value = self.eval(frame, source)?;
                // What is wrong with reading from null is the source, so that is what an error marks.
                let span = if value.is_null() { Span { start: span.start, ..source.span.or(span) } } else { span };
                self.property(frame, value, *name, reading, span)
            }
            ExprKind::Op { op, args } => match args.as_slice() {
                [only] => {
                    let only = self.eval(frame, only)?;
                    self.apply(frame, op, &[only], span)
                }
                [first, second] => {
                    let pair = [self.eval(frame, first)?, self.eval(frame, second)?];
                    self.apply(frame, op, &pair, span)
                }
                _ => self.with_args(frame, args, |machine, args| machine.apply(frame, op, &args, span)),
            },
            ExprKind::Call { function, args } => self.with_args(frame, args, |machine, args| {
                frame.locate(machine.call(frame.unit, &frame.unit[*function], args), span)
            }),
            ExprKind::Dispatch { overloads, args } => {
                self.with_args(frame, args, |machine, args| machine.dispatch(frame, overloads, args, span))
            }
            ExprKind::Iteration(iteration) => self.iterate(frame, iteration, span),
            ExprKind::Statement(statement) => self.execute(frame, statement, span),
            ExprKind::Request { request, args } => self.with_args(frame, args, |machine, args| {
                frame.locate(machine.request(frame, request, &args, span), span)
            }),
        }
    }

    /// Kept out of line, so that the arguments' room is not part of every level of an expression.
    #[inline(never)]
    fn with_args(&mut self, frame: &Frame, exprs: &[Expr], then: impl FnOnce(&mut Self, Args) -> Flow) -> Flow {
        let mut args = Args::new();
        for expr in exprs {
            args.push(self.eval(frame, expr)?);
        }
        then(self, args)
    }

    pub(crate) fn decide(&mut self, frame: &Frame, condition: &Condition) -> Flow<bool> {
        let taken = match self.eval(frame, &condition.test)? {
            Value::Bool(truth) => truth,
            other if condition.strict => {
                let fault = (self as &dyn Runtime).mismatch("a Boolean as the condition", other.valid()?);
                return Err(fault.or_at(condition.test.span).into());
            }
            _ => false,
        };
        self.observe_branch(condition.test.span, taken);
        Ok(taken)
    }

    /// Calls a library operation on behalf of the code at `span`.
    #[inline]
    pub(crate) fn apply(&mut self, frame: &Frame, op: &Op, args: &[Value], span: Span) -> Flow {
        self.site = span;
        let result = (op.run)(self, args);
        let size = match &result {
            Ok(Value::Str(text)) => text.len(),
            Ok(Value::Collection(collection)) => collection.len(),
            _ => 0,
        };
        frame.locate(if size as u64 >= BULK { result.and_then(|large| self.pay_for(large)) } else { result }, span)
    }

    /// Holds a large result to the limits. It counts as steps, so that a loop which keeps growing a value ends soon.
    #[inline(never)]
    fn pay_for(&mut self, large: Value) -> Outcome {
        match &large {
            Value::Str(text) => self.reserve_text(text.len())?,
            Value::Collection(many) if many.len() as u64 > self.limits.collection_size => {
                return Err(self.past(Limit::CollectionSize));
            }
            Value::Collection(many) => self.charge(many.len() as u64 / BULK)?,
            _ => {}
        }
        Ok(large)
    }
}

impl Frame<'_> {
    /// Ties a fault to the code at `span`: as its place if it has none, and as a caller if it comes from a function.
    #[inline]
    pub(crate) fn locate<T>(&self, outcome: Outcome<T>, span: Span) -> Flow<T> {
        outcome.map_err(|fault| self.place(fault, span))
    }

    #[cold]
    fn place(&self, mut fault: Fault, span: Span) -> Exit {
        if std::mem::take(&mut fault.left_a_call) && self.function.purpose != Purpose::Glue && !span.is_none() {
            fault.diagnostic.stack.push(motet_base::Frame { caller: self.function.title(), span });
        }
        fault.or_at(span).into()
    }
}
