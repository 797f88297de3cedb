//! The terms of expressions and statements.

use motet_base::{Name, Span, deeper};
use motet_ir::rules::Request;
use motet_ir::{Condition, Expr, ExprKind, Statement, Value};

use super::{Exit, Flow, Frame, Shadow};
use crate::program::Reach;
use crate::term::{Head, Term, Traits};
use crate::{Event, Step};

/// The children of a node of the tape that are still to be walked.
pub(super) struct Cursor {
    /// The node itself.
    pub own: usize,
    pub next: usize,
    pub end: usize,
}

/// Whether code may go more than one way, or do more than give a value.
fn may_fork(code: &Expr) -> bool {
    matches!(code.kind, ExprKind::If { .. } | ExprKind::Request { .. })
        || !code.callees().is_empty()
        || match &code.kind {
            ExprKind::Iteration(iteration) => deeper(|| may_fork(&iteration.source)),
            _ => code.children().into_iter().any(|child| deeper(|| may_fork(child))),
        }
}

impl<'s> Shadow<'s> {
    /// The term of the expression that the cursor is at.
    pub(super) fn next(&mut self, frame: &mut Frame, expr: &Expr, cursor: &mut Cursor) -> Flow {
        self.valued(frame, expr, cursor).map(|(term, _)| term)
    }

    /// The same with its node.
    pub(super) fn valued(&mut self, frame: &mut Frame, expr: &Expr, outer: &mut Cursor) -> Flow<(Term, usize)> {
        let at = outer.next;
        let node = self.tape.nodes.get(at).filter(|_| at < outer.end).ok_or(Exit::Fault(None))?;
        outer.next = node.end;
        let term = deeper(|| self.term(frame, expr, &mut Cursor { own: at, next: at + 1, end: node.end }))?;
        if node.has_failed {
            return Err(Exit::Fault(Some(term)));
        }
        Ok((self.settled(term, at, expr.span), at))
    }

    pub(super) fn all(&mut self, frame: &mut Frame, exprs: &[Expr], cursor: &mut Cursor) -> Flow<Vec<(Term, usize)>> {
        exprs.iter().map(|expr| self.valued(frame, expr, cursor)).collect()
    }

    pub(super) fn value(&self, at: usize) -> &'s Value {
        &self.tape.nodes[at].value
    }

    fn term(&mut self, frame: &mut Frame, expr: &Expr, cursor: &mut Cursor) -> Flow {
        Ok(match &expr.kind {
            ExprKind::Constant(_) | ExprKind::Symbol(_) | ExprKind::Type(_) => {
                Term::constant(self.value(cursor.own).clone())
            }
            ExprKind::Local(local) => frame.locals[local.0 as usize].clone(),
            ExprKind::Let { local, value, body } => {
                frame.locals[local.0 as usize] = self.next(frame, value, cursor)?;
                self.next(frame, body, cursor)?
            }
            ExprKind::If { condition, then, otherwise } => {
                let (taken, _) = self.condition(frame, condition, expr.span, cursor)?;
                self.next(frame, if taken { then } else { otherwise }, cursor)?
            }
            &ExprKind::ShortCircuit { ref left, stop_on, gives, ref right, combine } => {
                let (first, at) = self.valued(frame, left, cursor)?;
                let truth = self.value(at).as_bool();
                let is_plain = !may_fork(right) && self.program.facts.reach(right) < Reach::Effects;
                if is_plain && truth == Some(stop_on) && first.is(Traits::VARIES) {
                    let second = self.program.quote(right, frame.names, &frame.locals);
                    let args = [first, second.unwrap_or(Term::unknown(right.span))];
                    return Ok(Term::new(Head::ShortCircuit { stop_on, gives, combine }, args));
                }
                if let Some(truth) = truth.filter(|_| !is_plain || !first.is(Traits::VARIES)) {
                    self.decide(first, truth, (left.span, 1), (!is_plain).then_some(Event::Condition(truth)));
                    return if truth == stop_on { Ok(Term::constant(gives)) } else { self.next(frame, right, cursor) };
                }
                let head = Head::ShortCircuit { stop_on, gives, combine };
                match self.next(frame, right, cursor) {
                    Ok(second) => Term::new(head, [first, second]),
                    Err(Exit::Fault(Some(failed))) => return Err(Exit::Fault(Some(Term::new(head, [first, failed])))),
                    Err(exit) => return Err(exit),
                }
            }
            ExprKind::Recover(operand) => match self.next(frame, operand, cursor) {
                Ok(term) if !term.is(Traits::VARIES) => term,
                Ok(term) => Term::new(Head::Recover, [term]),
                Err(Exit::Fault(_)) if !self.tape.nodes[cursor.own].has_failed => {
                    self.program.quote(expr, frame.names, &frame.locals).unwrap_or(Term::unknown(expr.span))
                }
                Err(exit) => return Err(exit),
            },
            ExprKind::Fail(_) => return Err(Exit::Fault(None)),
            ExprKind::Property { source, name, reading } => {
                let (source, at) = self.valued(frame, source, cursor)?;
                self.read(Term::new(Head::Property(*name, reading), [source]), *name, at, cursor.own)
            }
            ExprKind::Op { op, args } => {
                let args = self.all(frame, args, cursor)?;
                self.operate(op, &args, cursor, expr.span)
            }
            ExprKind::Call { function, args } => {
                let args = self.all(frame, args, cursor)?;
                self.call(*function, &args, cursor)?
            }
            ExprKind::Dispatch { overloads, args } => {
                let args = self.all(frame, args, cursor)?;
                self.dispatch(overloads, &args, cursor, expr.span)?
            }
            ExprKind::Request { request, args } => {
                let args = self.all(frame, args, cursor)?;
                match request {
                    Request::Text(request) => self.run_template(request, &args, cursor, expr.span)?,
                    _ => self.request(request, &args, cursor, expr.span),
                }
            }
            ExprKind::Iteration(iteration) => self.iterate(frame, iteration, cursor, expr.span)?,
            ExprKind::Statement(statement) => self.statement(frame, statement, cursor, expr.span)?,
        })
    }

    /// Which way a condition went, and whether that depends on the input. Lowering's own choices have no `place`.
    pub(super) fn condition(
        &mut self,
        frame: &mut Frame,
        condition: &Condition,
        place: Span,
        cursor: &mut Cursor,
    ) -> Flow<(bool, bool)> {
        let (term, at) = self.valued(frame, &condition.test, cursor)?;
        if condition.strict && self.value(at).as_bool().is_none() {
            return Err(Exit::Fault(Some(Term::new(Head::If { strict: true }, [term, Term::null(), Term::null()]))));
        }
        let (taken, varies) = (self.value(at).is_true(), term.is(Traits::VARIES));
        self.decide(term, taken, (condition.test.span, 0), (!place.is_none()).then_some(Event::Condition(taken)));
        Ok((taken, varies))
    }

    /// Whether a declaration is that of a constant with a term of its own, which did not fail.
    fn is_worked_out(&self, name: Name, value: &Expr, cursor: &Cursor) -> bool {
        let is_call = matches!(value.kind, ExprKind::Call { .. });
        is_call && self.program.facts.constant(name).is_some() && !self.tape.nodes[cursor.own].has_failed
    }

    fn statement(&mut self, frame: &mut Frame, statement: &Statement, cursor: &mut Cursor, span: Span) -> Flow {
        match statement {
            Statement::Block(steps) => {
                return steps.iter().try_fold(Term::null(), |_, step| self.next(frame, step, cursor));
            }
            Statement::Declare { local, value } | Statement::Assign { local, value } => {
                let term = self.next(frame, value, cursor)?;
                self.name(&term, frame.names[local.0 as usize]);
                frame.locals[local.0 as usize] = term;
            }
            Statement::SetProperty { target, name, value, write } => {
                let (owner, value) = (self.valued(frame, target, cursor)?, self.valued(frame, value, cursor)?);
                if self.tape.nodes[cursor.own].has_failed {
                    let lacks_it = owner.0.made().is_some_and(|made| self.store.class(made).feature(*name).is_none());
                    return Err(Exit::Fault((!lacks_it).then(|| Term::unknown(span))));
                }
                self.write(write, &owner, *name, &value, false, span);
            }
            // The attributes of a module are worked out wherever a rule reads them.
            Statement::DeclareGlobal { name, value, .. } if self.is_worked_out(*name, value, cursor) => {}
            Statement::DeclareGlobal { name, value, .. } => {
                let term = self.next(frame, value, cursor)?;
                self.name(&term, *name);
                self.globals.insert(*name, (self.now.number, term));
            }
            Statement::SetGlobal { .. } if self.tape.nodes[cursor.own].has_failed => return Err(Exit::Fault(None)),
            Statement::SetGlobal { name, value, .. } => {
                let term = self.next(frame, value, cursor)?;
                self.globals.insert(*name, (self.now.number, term));
            }
            Statement::Global { name, otherwise } => {
                return Ok(match self.globals.get(name) {
                    Some((writer, term)) if *writer == self.now.number => self.remembered(term.clone()),
                    // The name means a type or the like.
                    None if cursor.next < cursor.end && self.program.facts.reach(otherwise) < Reach::Effects => {
                        self.next(frame, otherwise, cursor)?
                    }
                    _ => {
                        self.nested(cursor.next..cursor.end, &|_| None);
                        self.program.quote_global(*name).unwrap_or(Term::unknown(span))
                    }
                });
            }
            Statement::While { condition, body } => self.repeat(frame, condition, body, cursor, span)?,
            Statement::ForEach { source, element, body } => {
                let collection = self.valued(frame, source, cursor)?;
                self.rounds(frame, (&collection, source.span), *element, body, cursor, &mut |_, _| {})?;
            }
            Statement::Break => return Err(Exit::Break),
            Statement::Continue => return Err(Exit::Continue),
            Statement::Return(value) => {
                let term = self.next(frame, value, cursor)?;
                self.now.firing.steps.push(Step { span, event: Event::Return });
                return Err(Exit::Return(term));
            }
            Statement::Labelled { label, body } => {
                return match self.next(frame, body, cursor) {
                    Err(Exit::Leave(own, term)) if own == *label => Ok(term),
                    other => other,
                };
            }
            Statement::Leave { label, value } => return Err(Exit::Leave(*label, self.next(frame, value, cursor)?)),
            Statement::Ensure { body, cleanup } => {
                let flow = self.next(frame, body, cursor);
                self.next(frame, cleanup, cursor)?;
                return flow;
            }
            Statement::Tentative(body) => {
                let effects = self.now.firing.effects.len();
                let kept = self.next(frame, body, cursor)?;
                if !self.value(cursor.own).is_true() {
                    self.now.firing.effects.truncate(effects);
                }
                return Ok(kept);
            }
            Statement::Closure { .. } | Statement::Apply { .. } => {
                self.nested(cursor.next..cursor.end, &|_| None);
                return Ok(Term::unknown(span));
            }
        }
        Ok(Term::null())
    }
}
