//! Loops. Whether a round takes place is a decision, and only the first round tells paths apart.

use motet_base::Span;
use motet_ir::{CollectionKind, Condition, Expr, ExprKind, Iteration, IterationKind, Local, Statement};

use super::call::Arg;
use super::expr::Cursor;
use super::{Exit, Flow, Frame, Shadow};
use crate::Event;
use crate::program::Reach;
use crate::term::{Head, Term, Traits};

/// The variables that code assigns.
fn assigned(code: &Expr) -> Vec<Local> {
    let mut locals = Vec::new();
    code.walk(&mut |expr| {
        if let ExprKind::Statement(statement) = &expr.kind
            && let Statement::Assign { local, .. } = **statement
        {
            locals.push(local);
        }
    });
    locals
}

/// The variable under which a loop's body knows its element, where lowering has put one of its own between.
fn named(element: Local, body: &Expr) -> Local {
    let mut named = None;
    body.walk(&mut |expr| {
        if let ExprKind::Let { local, value, .. } = &expr.kind
            && expr.span.is_none()
            && matches!(value.kind, ExprKind::Local(read) if read == element)
        {
            named.get_or_insert(*local);
        }
    });
    named.unwrap_or(element)
}

/// The terms of a collection's elements, if their number does not depend on the input.
fn members(collection: &Term) -> Option<&[Term]> {
    match (&collection.head, collection.operation(), &collection.args[..]) {
        (Head::List(_), ..) => Some(&collection.args),
        (_, Some("present" | "elements" | "conform"), [inner, ..]) => members(inner),
        _ => None,
    }
}

impl Shadow<'_> {
    /// Walks the rounds that the cursor has. `each` is given the value of each.
    pub(super) fn rounds(
        &mut self,
        frame: &mut Frame,
        ((collection, at), span): (&Arg, Span),
        element: Local,
        body: &Expr,
        cursor: &mut Cursor,
        each: &mut dyn FnMut(&mut Frame, Term),
    ) -> Flow<()> {
        let Some(items) = &self.tape.nodes[*at].items else { return Err(Exit::Fault(None)) };
        let known = members(collection).filter(|members| members.len() == items.len());
        let varies = known.is_none() && collection.is(Traits::VARIES);
        let looped = collection.traits & Traits::LOOPED;
        let reaches = |round: usize| match varies {
            true => Term::new(Head::Reaches(round), [collection.clone()]),
            false => Term::constant(round < items.len()).with(looped),
        };
        self.decide(reaches(0), !items.is_empty(), (span, 0), Some(Event::Loop(!items.is_empty())));
        self.now.loops += usize::from(varies);
        let name = frame.names[named(element, body).0 as usize];
        let (mut round, mut flow) = (0, Ok(()));
        while cursor.next < cursor.end && round < items.len() && flow.is_ok() {
            let unknown = || Term::new(Head::Element(round, name), [collection.clone()]);
            frame.locals[element.0 as usize] = known.map_or_else(unknown, |known| known[round].clone().with(looped));
            flow = match self.deep(varies && round > 0, |this| this.next(frame, body, cursor)) {
                Ok(term) => {
                    each(frame, term);
                    Ok(())
                }
                Err(Exit::Continue) => Ok(()),
                Err(exit) => Err(exit),
            };
            round += 1;
            if flow.is_ok() {
                self.deep(true, |this| this.decide(reaches(round), round < items.len(), (span, round as u32), None));
            }
        }
        self.now.loops -= usize::from(varies);
        if varies && round > 0 {
            self.leave_loop(frame, body);
        }
        if matches!(flow, Err(Exit::Break)) { Ok(()) } else { flow }
    }

    pub(super) fn repeat(
        &mut self,
        frame: &mut Frame,
        condition: &Condition,
        body: &Expr,
        cursor: &mut Cursor,
        span: Span,
    ) -> Flow<()> {
        let mut is_deep = false;
        self.now.loops += 1;
        let flow = loop {
            let round = self.deep(is_deep, |this| {
                let (goes_on, varies) = this.condition(frame, condition, span, cursor)?;
                is_deep |= varies && goes_on;
                if goes_on { this.next(frame, body, cursor) } else { Err(Exit::Break) }
            });
            match round {
                Ok(_) | Err(Exit::Continue) => {}
                Err(Exit::Break) => break Ok(()),
                Err(exit) => break Err(exit),
            }
        };
        self.now.loops -= 1;
        if is_deep {
            self.leave_loop(frame, body);
        }
        flow
    }

    /// More rounds could have left anything in what the body assigns.
    fn leave_loop(&mut self, frame: &mut Frame, body: &Expr) {
        self.now.has_looped = true;
        for local in assigned(body) {
            let term = &mut frame.locals[local.0 as usize];
            *term = term.clone().with(Traits::LOOPED);
        }
    }

    /// An iteration that only gives a value is one term for any number of elements. Any other is a loop.
    pub(super) fn iterate(
        &mut self,
        frame: &mut Frame,
        iteration: &Iteration,
        cursor: &mut Cursor,
        span: Span,
    ) -> Flow {
        let source = self.valued(frame, &iteration.source, cursor)?;
        let (body, mut results) = (&iteration.body, Vec::new());
        let finish = if let IterationKind::Map { finish, .. } = iteration.kind { Some(finish) } else { None };
        let writes_text = finish.is_some_and(|finish| finish.short_name() == "joinAll");
        let is_loop = writes_text || self.program.facts.reach(body) == Reach::Effects || !assigned(body).is_empty();
        let quoted = (!is_loop)
            .then(|| self.program.quote_iteration(iteration, source.0.clone(), frame.names, &frame.locals))
            .flatten();
        let (mut accumulator, mut last) = (None, Term::unknown(span));
        match &iteration.kind {
            // Its rounds are walked only to learn how they ask other rules.
            _ if !is_loop && (cursor.next..cursor.end).all(|at| self.part_at(at).is_none()) => {
                return Ok(quoted.unwrap_or(last));
            }
            IterationKind::Fold { accumulator: local, initial } => {
                last = self.next(frame, initial, cursor)?;
                (frame.locals[local.0 as usize], accumulator) = (last.clone(), Some(local.0 as usize));
            }
            IterationKind::Map { stop, .. } if stop.as_ref().is_none_or(|stop| stop.after.is_none()) => {}
            _ => {
                self.nested(cursor.next..cursor.end, &|_| None);
                return Ok(quoted.unwrap_or(last));
            }
        }
        let before = (!is_loop).then(|| (self.now.firing.clone(), self.now.has_looped));
        let mut each = |frame: &mut Frame, term: Term| {
            accumulator.into_iter().for_each(|local| frame.locals[local] = term.clone());
            results.push(term);
        };
        let flow = self.rounds(frame, (&source, iteration.source.span), iteration.element, body, cursor, &mut each);
        if let Some(before) = before {
            (self.now.firing, self.now.has_looped) = before;
            return Ok(quoted.unwrap_or(Term::unknown(span)));
        }
        flow?;
        let looped = if source.0.is(Traits::VARIES) && !results.is_empty() { Traits::LOOPED } else { Traits::empty() };
        let list = || Term::new(Head::List(CollectionKind::Sequence), results.clone());
        let term = match finish {
            None => results.last().cloned().unwrap_or(last),
            Some(finish) if finish.short_name() == "collect" => list(),
            Some(finish) if writes_text => self.program.apply(finish, vec![source.0.clone(), list()]),
            Some(_) => Term::unknown(span),
        };
        Ok(term.with(looped))
    }
}
