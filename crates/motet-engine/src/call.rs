//! Calling functions.

use motet_base::{Limit, Span, with_room};
use motet_ir::{Callee, Expr, Fault, Function, FunctionId, Outcome, Overloads, Unit, Value};

use crate::Machine;
use crate::expr::Args;
use crate::frame::{Exit, Flow, Frame};
use crate::memo::Question;
use crate::word::{Word, push_copy, push_object, release};

impl Machine<'_> {
    /// Calls a function whose [`FunctionId`]s are those of `unit`. It need not be one of the unit's own. Missing
    /// arguments are null, and surplus ones are dropped.
    #[inline]
    pub fn call(&mut self, unit: &Unit, function: &Function, args: impl IntoIterator<Item = Value>) -> Outcome {
        let base = self.stack.len();
        self.stack.extend(args);
        self.call_pushed(unit, function, base).map(|word| self.take(word))
    }

    /// As [`Machine::call`], for rules, whose guards and bodies run for every object.
    #[inline(always)]
    pub(crate) fn call_on(&mut self, unit: &Unit, function: FunctionId, args: &[Value]) -> Outcome<Word> {
        let base = self.stack.len();
        for arg in args {
            push_copy(&mut self.stack, arg);
        }
        self.call_pushed(unit, &unit[function], base)
    }

    /// Calls a function on what the stack has from `base` on.
    #[inline(always)]
    pub(crate) fn call_pushed(&mut self, unit: &Unit, function: &Function, base: usize) -> Outcome<Word> {
        let frame = Frame::new(unit, function, base);
        self.enter(&frame).map_err(|leaving| frame.fault(leaving))
    }

    #[inline(never)]
    pub(crate) fn call_with(&mut self, frame: &Frame, function: FunctionId, args: &[Expr], span: &Span) -> Flow {
        let base = self.push_args(frame, args)?;
        self.call_from(frame, function, base, span)
    }

    #[inline(never)]
    pub(crate) fn dispatch(&mut self, frame: &Frame, overloads: &Overloads, args: &[Expr], span: &Span) -> Flow {
        let base = self.push_args(frame, args)?;
        match overloads.choose(self.store, &self.stack[base..]) {
            Some(Callee::Function(function)) => self.call_from(frame, function, base, span),
            callee => self.dispatch_to_library(frame, overloads, callee, base, span),
        }
    }

    #[inline(never)]
    fn dispatch_to_library(
        &mut self,
        frame: &Frame,
        overloads: &Overloads,
        callee: Option<Callee>,
        base: usize,
        span: &Span,
    ) -> Flow {
        let mut args = Args::new();
        self.stack.drain(base..).for_each(|arg| args.push(arg));
        match callee {
            Some(Callee::Op(op)) => self.apply(frame, op, &args, span),
            Some(Callee::Property(reading)) => {
                let source = self.hold(args.into_iter().next().unwrap_or_default());
                self.property(frame, source, overloads.name, reading, span)
            }
            _ => {
                args.insert(0, Value::Symbol(overloads.name));
                self.apply(frame, overloads.otherwise, &args, span)
            }
        }
    }

    /// Leaves the values on the stack, where they become the callee's first locals. Gives the place of the first.
    #[inline(always)]
    fn push_args(&mut self, frame: &Frame, args: &[Expr]) -> Flow<usize> {
        let base = self.stack.len();
        for arg in args {
            match self.eval(frame, arg).inspect_err(|_| self.stack.truncate(base))? {
                Word::Object(object) => push_object(&mut self.stack, object),
                word => {
                    let value = self.take(word);
                    self.stack.push(value);
                }
            }
        }
        Ok(base)
    }

    #[inline(always)]
    fn call_from(&mut self, caller: &Frame, function: FunctionId, base: usize, span: &Span) -> Flow {
        let frame = Frame::new(caller.unit, &caller.unit[function], base);
        self.enter(&frame).map_err(|leaving| caller.place(frame.fault(leaving), *span))
    }

    /// Runs a function whose arguments are on the stack, and clears them away. It ends in a value or a fault.
    #[inline(never)]
    fn enter(&mut self, frame: &Frame) -> Flow {
        let Frame { function, base, .. } = *frame;
        self.pop_to(base + function.arity);
        if self.stack.len() < base + function.locals.len() {
            self.stack.resize_with(base + function.locals.len(), Value::default);
        }
        let flow = if function.cached { self.run_cached(frame) } else { self.run_body(frame) };
        self.pop_to(base);
        flow
    }

    #[inline(always)]
    fn pop_to(&mut self, length: usize) {
        while let Some([.., last]) = self.stack.get_mut(length..) {
            release(last);
            std::mem::forget(self.stack.pop());
        }
    }

    #[inline(always)]
    fn run_body(&mut self, frame: &Frame) -> Flow {
        if self.depth >= self.limits.call_depth {
            return Err(frame.raise(self.past(Limit::CallDepth)));
        }
        self.charge(1).map_err(|fault| frame.raise(fault))?;
        if let Some(observer) = &mut self.observer {
            observer.enter(frame.function, &self.stack[frame.base..][..frame.function.arity]);
        }
        self.depth += 1;
        let flow = with_room(self.limits.nesting, || self.eval(frame, &frame.function.body));
        self.depth -= 1;
        flow.or_else(|leaving| match frame.why(leaving) {
            Exit::Return(word) => Ok(word),
            Exit::Fault(fault) => Err(frame.raise(Fault { left_a_call: true, ..fault })),
            Exit::Break | Exit::Continue => Ok(Word::Null),
        })
    }

    #[inline(never)]
    fn run_cached(&mut self, frame: &Frame) -> Flow {
        let question = Question::new(frame.function, &self.stack[frame.base..][..frame.function.arity]);
        if let Some(known) = self.memo.get(&question) {
            return Ok(self.hold(known.clone()));
        }
        let word = self.run_body(frame)?;
        let value = if word == Word::Held { self.held.clone() } else { self.take(word) };
        self.memo.insert(question, value);
        Ok(word)
    }
}
