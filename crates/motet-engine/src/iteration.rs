//! Evaluating iterations.

use motet_base::Span;
use motet_ir::{Collection, CollectionKind, Equality, Expr, Items, Iteration, IterationKind, Runtime, Stop, Value};

use crate::Machine;
use crate::frame::{Flow, Frame};

impl Machine<'_> {
    #[inline(never)]
    pub(crate) fn iterate(&mut self, frame: &Frame, iteration: &Iteration, span: &Span) -> Flow {
        let source = self.value(frame, &iteration.source)?;
        let items = self.items_of(frame, &source, &iteration.source)?;
        match &iteration.kind {
            IterationKind::Map { stop, finish } => {
                let results = self.map(frame, iteration, &items, stop.as_ref())?;
                let results = Collection::from_distinct(CollectionKind::Sequence, Equality::Java, results);
                self.apply(frame, finish, &[source, results.into()], span)
            }
            IterationKind::Fold { accumulator, initial } => {
                let mut value = self.value(frame, initial)?;
                for item in &items {
                    *self.local(frame, *accumulator) = value;
                    value = self.round(frame, iteration, item)?;
                }
                Ok(self.hold(value))
            }
            IterationKind::Closure { includes_source, equality, finish } => {
                let reached = Collection::new(CollectionKind::OrderedSet, *equality, []);
                let mut pending: Vec<_> = items.into_iter().rev().map(|item| (item, *includes_source)).collect();
                while let Some((item, counts)) = pending.pop() {
                    if !counts || reached.push(item.clone()) {
                        let successors = self.round(frame, iteration, &item)?;
                        let successors = self.items_of(frame, &successors, &iteration.body)?;
                        frame.locate(self.reserve(successors.len()), *span)?;
                        pending.extend(successors.into_iter().rev().map(|successor| (successor, true)));
                    }
                }
                self.apply(frame, finish, &[source, reached.into()], span)
            }
        }
    }

    /// The elements of the value that `expr` gave.
    pub(crate) fn items_of(&mut self, frame: &Frame, value: &Value, expr: &Expr) -> Flow<Items> {
        frame.locate(value.valid().and_then(|value| (self as &dyn Runtime).items(value)), expr.span)
    }

    fn map(&mut self, frame: &Frame, iteration: &Iteration, items: &[Value], stop: Option<&Stop>) -> Flow<Items> {
        let mut hits_left = match stop.and_then(|stop| stop.after.as_ref()) {
            Some(after) => self.value(frame, after)?.as_i64().unwrap_or(i64::MAX),
            None => 1,
        };
        let mut results = Items::with_capacity(if stop.is_some() { 0 } else { items.len() });
        for item in items {
            let result = self.round(frame, iteration, item)?;
            let truth = result.as_bool();
            results.push(result);
            if let Some(truth) = truth {
                self.observe_branch(&iteration.body.span, truth);
                if stop.is_some_and(|stop| stop.on == truth) {
                    hits_left -= 1;
                    if hits_left <= 0 {
                        break;
                    }
                }
            }
        }
        Ok(results)
    }

    #[inline]
    fn round(&mut self, frame: &Frame, iteration: &Iteration, item: &Value) -> Flow<Value> {
        frame.locate(self.charge(1), iteration.body.span)?;
        *self.local(frame, iteration.element) = item.clone();
        self.value(frame, &iteration.body)
    }
}
