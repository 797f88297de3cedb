//! Evaluating expressions.
//!
//! Each kind has a function of its own, kept out of line, so that a simple one does not pay for the room of the others.

use std::rc::Rc;

use motet_base::{Limit, Span};
use motet_ir::rules::Request;
use motet_ir::{Condition, Expr, ExprKind, FaultKind, Gist, Local, Op, Runtime, Statement, Value};
use motet_model::Datum;
use smallvec::SmallVec;

use crate::Machine;
use crate::frame::{Exit, Flow, Frame, Leaving};
use crate::runtime::BULK;
use crate::word::{Word, discard, hold_text, release};

pub(crate) type Args = SmallVec<[Value; 4]>;

impl Machine<'_> {
    #[inline(always)]
    pub(crate) fn value(&mut self, frame: &Frame, expr: &Expr) -> Flow<Value> {
        let word = self.eval(frame, expr)?;
        Ok(self.take(word))
    }

    #[inline(always)]
    pub(crate) fn eval(&mut self, frame: &Frame, expr: &Expr) -> Flow {
        if self.reports_values {
            return self.eval_observed(frame, expr);
        }
        // Most operands are variables that hold objects, which are not worth a call, or properties. A test for those
        // in each place is easier to foresee than the one jump that all kinds share.
        if let ExprKind::Local(local) = expr.kind
            && let Value::Object(object) = *self.local(frame, local)
        {
            return Ok(Word::Object(object));
        }
        match expr.kind {
            ExprKind::Property { .. } => self.navigate(frame, expr),
            _ => self.eval_kind(frame, expr),
        }
    }

    #[cold]
    #[inline(never)]
    fn eval_observed(&mut self, frame: &Frame, expr: &Expr) -> Flow {
        if let Some(observer) = &mut self.observer {
            observer.begin(expr);
        }
        let flow = self.eval_kind(frame, expr).map(|word| self.take(word)).map_err(|leaving| frame.why(leaving));
        match (&mut self.observer, &flow) {
            (Some(observer), Ok(value)) => observer.value(self.store, expr, value),
            (Some(observer), Err(exit)) => observer.abandon(matches!(exit, Exit::Fault(_))),
            (None, _) => {}
        }
        flow.map(|value| self.hold(value)).map_err(|exit| frame.leave(exit))
    }

    #[inline(never)]
    fn eval_kind(&mut self, frame: &Frame, expr: &Expr) -> Flow {
        let span = &expr.span;
        match &expr.kind {
            ExprKind::Constant(Datum::Null) => Ok(Word::Null),
            ExprKind::Constant(Datum::Bool(truth)) => Ok((*truth).into()),
            ExprKind::Constant(Datum::Str(text)) => Ok(hold_text(&mut self.held, text)),
            ExprKind::Local(local) => self.variable(frame, *local),
            ExprKind::Property { .. } => self.navigate(frame, expr),
            ExprKind::If { condition, then, otherwise } => self.choose(frame, condition, then, otherwise),
            ExprKind::Op { op, args } => match args.as_slice() {
                [only] => self.unary(frame, op, only, span),
                args => self.operate(frame, op, args, span),
            },
            ExprKind::Request { request, args } => self.ask(frame, request, args, span),
            ExprKind::Call { function, args } => self.call_with(frame, *function, args, span),
            ExprKind::Dispatch { overloads, args } => self.dispatch(frame, overloads, args, span),
            ExprKind::Iteration(iteration) => self.iterate(frame, iteration, span),
            ExprKind::Statement(statement) => self.execute(frame, statement, span),
            _ => self.eval_rare(frame, expr),
        }
    }

    #[inline(never)]
    fn eval_rare(&mut self, frame: &Frame, expr: &Expr) -> Flow {
        let span = expr.span;
        match &expr.kind {
            ExprKind::Constant(datum) => Ok(self.hold(datum.clone().into())),
            ExprKind::Symbol(name) => Ok(self.hold(Value::Symbol(*name))),
            ExprKind::Type(ty) => Ok(self.hold(Value::Type(ty.clone()))),
            ExprKind::Let { local, value, body } => {
                self.assign(frame, *local, value)?;
                self.eval(frame, body)
            }
            ExprKind::ShortCircuit { left, stop_on, gives, right, combine } => {
                let first = self.eval(frame, left)?;
                if let Some(truth) = first.as_bool() {
                    self.observe_branch(&left.span, truth);
                    if truth == *stop_on {
                        return Ok((*gives).into());
                    }
                }
                let pair = [self.take(first), self.value(frame, right)?];
                self.apply(frame, combine, &pair, &span)
            }
            ExprKind::Recover(operand) => self.eval(frame, operand).or_else(|leaving| match frame.why(leaving) {
                Exit::Fault(fault) if fault.kind == FaultKind::Error && !fault.is_final => {
                    Ok(self.hold(Value::Invalid(Rc::new(fault))))
                }
                exit => Err(frame.leave(exit)),
            }),
            ExprKind::Fail(fault) => Err(frame.raise(fault.clone().or_at(span))),
            _ => self.eval_kind(frame, expr),
        }
    }

    #[inline(never)]
    fn variable(&mut self, frame: &Frame, local: Local) -> Flow {
        let value = self.local(frame, local).valid().map_err(|fault| frame.raise(fault))?;
        Ok(match Word::of(value) {
            Word::Held => {
                let value = value.clone();
                self.hold(value)
            }
            word => word,
        })
    }

    #[inline]
    pub(crate) fn assign(&mut self, frame: &Frame, local: Local, value: &Expr) -> Flow<()> {
        let value = self.value(frame, value)?;
        discard(std::mem::replace(self.local(frame, local), value));
        Ok(())
    }

    #[inline(never)]
    fn choose(&mut self, frame: &Frame, condition: &Condition, then: &Expr, otherwise: &Expr) -> Flow {
        let chosen = if self.decide(frame, condition)? { then } else { otherwise };
        match chosen.as_statement() {
            Some(Statement::Block(steps)) if steps.len() == 1 && !self.reports_values => self.eval(frame, &steps[0]),
            _ => self.eval(frame, chosen),
        }
    }

    #[inline(never)]
    fn unary(&mut self, frame: &Frame, op: &Op, only: &Expr, span: &Span) -> Flow {
        match (op.gist, self.eval(frame, only)?) {
            (Gist::Not, Word::False) | (Gist::IsNull, Word::Null) | (Gist::IsNotNull, Word::Object(_)) => {
                Ok(Word::True)
            }
            (Gist::Not, Word::True) | (Gist::IsNull, Word::Object(_)) | (Gist::IsNotNull, Word::Null) => {
                Ok(Word::False)
            }
            (_, only) => self.apply_to(frame, op, only, span),
        }
    }

    #[inline(never)]
    fn apply_to(&mut self, frame: &Frame, op: &Op, only: Word, span: &Span) -> Flow {
        let only = self.take(only);
        let flow = self.apply(frame, op, std::slice::from_ref(&only), span);
        discard(only);
        flow
    }

    #[inline(never)]
    fn operate(&mut self, frame: &Frame, op: &Op, args: &[Expr], span: &Span) -> Flow {
        self.with_args(frame, args, |machine, args| machine.apply(frame, op, args, span))
    }

    #[inline(never)]
    fn ask(&mut self, frame: &Frame, request: &Request, args: &[Expr], span: &Span) -> Flow {
        self.with_args(frame, args, |machine, args| match machine.request(frame, request, args, *span) {
            Ok(Value::Null) => Ok(Word::Null),
            Ok(Value::Object(object)) => Ok(Word::Object(object)),
            outcome => frame.locate(outcome, *span).map(|value| machine.hold(value)),
        })
    }

    /// A few arguments are built in place, and dropped only if they own something.
    #[inline(always)]
    fn with_args(&mut self, frame: &Frame, exprs: &[Expr], then: impl FnOnce(&mut Self, &[Value]) -> Flow) -> Flow {
        let mut few = [const { Value::Null }; 4];
        let Some(args) = few.get_mut(..exprs.len()) else {
            return self.values_of(frame, exprs).and_then(|args| then(self, &args));
        };
        for (arg, expr) in args.iter_mut().zip(exprs) {
            let word = self.eval(frame, expr)?;
            self.take_into(word, arg);
        }
        let flow = then(self, args);
        args.iter_mut().for_each(release);
        std::mem::forget(few);
        flow
    }

    #[inline(never)]
    pub(crate) fn values_of(&mut self, frame: &Frame, exprs: &[Expr]) -> Flow<Vec<Value>> {
        exprs.iter().map(|expr| self.value(frame, expr)).collect()
    }

    #[inline(always)]
    pub(crate) fn decide(&mut self, frame: &Frame, condition: &Condition) -> Flow<bool> {
        let word = self.eval(frame, &condition.test)?;
        if condition.strict && word.as_bool().is_none() {
            return Err(self.no_condition(frame, word, condition.test.span));
        }
        self.observe_branch(&condition.test.span, word == Word::True);
        Ok(word == Word::True)
    }

    #[cold]
    fn no_condition(&mut self, frame: &Frame, word: Word, span: Span) -> Leaving {
        frame.raise(match self.take(word).valid() {
            Ok(value) => (self as &dyn Runtime).mismatch("a Boolean as the condition", value).or_at(span),
            Err(fault) => fault,
        })
    }

    /// Calls a library operation on behalf of the code at `span`.
    #[inline(always)]
    pub(crate) fn apply(&mut self, frame: &Frame, op: &Op, args: &[Value], span: &Span) -> Flow {
        self.site = *span;
        match (op.run)(self, args) {
            Ok(value) => match self.hold(value) {
                Word::Held => self.pay_for_held(frame, span),
                word => Ok(word),
            },
            Err(fault) => Err(frame.place(fault, *span)),
        }
    }

    /// Holds a large result to the limits. It counts as steps, so that a loop which keeps growing a value ends soon.
    fn pay_for_held(&mut self, frame: &Frame, span: &Span) -> Flow {
        let paid = match &self.held {
            Value::Str(text) if text.len() as u64 >= BULK => self.reserve_text(text.len()),
            Value::Collection(many) => match many.len() as u64 {
                size if size > self.limits.collection_size => Err(self.past(Limit::CollectionSize)),
                size => self.charge(size / BULK),
            },
            _ => Ok(()),
        };
        frame.locate(paid, *span).map(|()| Word::Held)
    }
}
