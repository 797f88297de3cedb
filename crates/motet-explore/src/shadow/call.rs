//! Calls of functions, and requests to the scheduler.

use std::sync::Arc;

use motet_base::Span;
use motet_ir::rules::Request;
use motet_ir::rules::atl::{self, Resolution};
use motet_ir::{Callee, ExprKind, FunctionId, Key, Overloads, Purpose, Value};

use super::expr::Cursor;
use super::{Exit, Flow, Frame, Shadow, keys};
use crate::program::Reach;
use crate::term::{Head, Term, Traits};

/// An argument's term, and its node on the tape.
pub(super) type Arg = (Term, usize);

pub(super) fn terms(args: &[Arg]) -> Vec<Term> {
    args.iter().map(|arg| arg.0.clone()).collect()
}

impl Shadow<'_> {
    fn values(&self, args: &[Arg]) -> Vec<Value> {
        args.iter().map(|arg| self.value(arg.1).clone()).collect()
    }

    /// Walks the body of the call that the tape has at `at`.
    pub(super) fn run(&mut self, id: FunctionId, mut locals: Vec<Term>, at: usize) -> Flow {
        let function = &self.program.unit[id];
        locals.truncate(function.arity);
        locals.resize(function.locals.len(), Term::null());
        let cursor = &mut Cursor { own: at, next: at + 1, end: self.tape.nodes[at].end };
        self.now.active.push(id);
        let flow = self.next(&mut Frame { names: &function.locals, locals }, &function.body, cursor);
        self.now.active.pop();
        match flow {
            Ok(term) | Err(Exit::Return(term)) => Ok(term),
            Err(Exit::Fault(term)) => Err(Exit::Fault(term)),
            Err(_) => Ok(Term::null()),
        }
    }

    /// A recursive call that only gives a value stays a call, so that paths are finite.
    pub(super) fn call(&mut self, function: FunctionId, args: &[Arg], cursor: &Cursor) -> Flow {
        let (reach, is_recursive) = (self.program.facts.of_call(function), self.now.active.contains(&function));
        let at = match cursor.next {
            at if at < cursor.end => Some(at),
            _ if reach <= Reach::Input => self.cached.get(&(function, keys(&self.values(args)))).copied(),
            _ => None,
        };
        match at {
            Some(at) if !self.program.roles.contains_key(&function) && (!is_recursive || reach == Reach::Effects) => {
                let result = self.deep(is_recursive, |this| this.run(function, terms(args), at))?;
                Ok(if is_recursive { result.with(Traits::LOOPED) } else { result })
            }
            _ => {
                let is_rule = self.program.roles.contains_key(&function);
                self.nested(cursor.next..cursor.end, &|_| is_rule.then(|| terms(args)));
                let call = self.program.call(function, terms(args));
                let is_template = self.program.unit[function].purpose == Purpose::Template;
                Ok(if is_template { self.called_text(call, cursor.own) } else { call })
            }
        }
    }

    /// Which of several functions is called is a decision like any other.
    pub(super) fn dispatch(&mut self, overloads: &Arc<Overloads>, args: &[Arg], cursor: &Cursor, span: Span) -> Flow {
        let chosen = overloads.choose(self.store, &self.values(args));
        let mut functions: Vec<_> = overloads.candidates.iter().filter_map(|it| it.callee.function()).collect();
        let has_others = functions.len() < overloads.candidates.len();
        // Of lowering's own functions, only one that tries a template's guard stands for a choice of the user's.
        let unit = self.program.unit;
        functions.retain(|&it| unit[it].purpose != Purpose::Glue || matches!(unit[it].body.kind, ExprKind::If { .. }));
        if args.first().is_some_and(|receiver| receiver.0.made().is_none()) && chosen.is_some() {
            let is_alone = !has_others && functions.iter().all(|function| *function == functions[0]);
            for function in functions.into_iter().filter(|_| !is_alone).collect::<indexmap::IndexSet<_>>() {
                let taken = chosen.and_then(Callee::function) == Some(function);
                // Of the other arguments only the kinds count, and one that is opaque would hide the receiver.
                let plain = |(term, at): &Arg| match self.value(*at).as_object() {
                    None if term.is(Traits::OPAQUE) => self.lifted(*at).unwrap_or(term.clone()),
                    _ => term.clone(),
                };
                let all: Vec<_> = [args[0].0.clone()].into_iter().chain(args[1..].iter().map(plain)).collect();
                self.decide(
                    Term::new(Head::Chooses(overloads.clone(), function), all),
                    taken,
                    (span, function.0),
                    None,
                );
                if taken {
                    break;
                }
            }
        }
        Ok(match chosen {
            Some(Callee::Function(function)) => self.call(function, args, cursor)?,
            Some(Callee::Op(op)) if self.program.facts.of_op(op, None) == Reach::Effects => {
                self.operate(op, args, cursor, span)
            }
            Some(Callee::Property(reading)) if !args.is_empty() => {
                let term = Term::new(Head::Property(overloads.name, reading), terms(&args[..1]));
                self.read(term, overloads.name, args[0].1, cursor.own)
            }
            Some(Callee::Op(op)) if is_transparent(op) && !args.is_empty() => args[0].0.clone(),
            None if self.tape.nodes[cursor.own].has_failed && args.first().is_some_and(|it| it.0.made().is_some()) => {
                return Err(Exit::Fault(None));
            }
            _ => self.program.dispatch(overloads, terms(args)),
        })
    }

    pub(super) fn request(&mut self, request: &Request, args: &[Arg], cursor: &Cursor, span: Span) -> Term {
        let (tape, is_invoked) = (self.tape, matches!(request, Request::Atl(atl::Request::Invoke(_))));
        let asking = |sources: &[Value]| {
            if is_invoked {
                return Some(terms(args));
            }
            let ((term, at), source) = (args.first()?, Key::java(sources.first()?.clone()));
            let Some(items) = &tape.nodes[*at].items else { return Some(vec![term.clone()]) };
            let round = items.iter().position(|item| Key::java(item.clone()) == source)?;
            Some(vec![Term::new(Head::Element(round, "element".into()), [term.clone()])])
        };
        self.nested(cursor.next..cursor.end, &asking);
        match (request, self.value(cursor.own), args) {
            (Request::Atl(atl::Request::Create { .. } | atl::Request::Refine { .. }), &Value::Object(object), _) => {
                self.make(object)
            }
            (Request::Atl(atl::Request::Link(_)), ..) => {
                self.now.link = terms(args);
                Term::unknown(span)
            }
            (Request::Atl(atl::Request::Bind(binding)), _, [owner, value]) if !tape.nodes[cursor.own].has_failed => {
                self.write(binding.write, owner, binding.feature, value, binding.resolution != Resolution::None, span);
                Term::null()
            }
            _ => self.program.answer(request, terms(args)).unwrap_or(Term::unknown(span)),
        }
    }
}

/// Whether an operation gives its first argument, whatever else it does.
pub(super) fn is_transparent(op: &motet_ir::Op) -> bool {
    matches!(op.name, "eol::print" | "eol::println" | "atl::debug" | "emftvm::debug" | "emftvm::readable")
}
