//! `assert`, and the values that show why one fails.

use std::any::Any;

use motet_base::{Diagnostic, Name, Result, Span, World, deeper};
use motet_engine::{Capture, Observer};
use motet_ir::{
    Expr, ExprKind, FaultKind, Function, Iteration, IterationKind, Model, Outcome, Runtime, Setting, Value,
};
use motet_model::Store;
use motet_notation::Scope;
use motet_ocl::StaticType;
use rustc_hash::FxHashMap;

use crate::excerpt;
use crate::stage::Stage;

const MOST_PARTS: usize = 12;

type Describe = fn(&Value, &Store) -> String;

pub(crate) struct Assertion {
    pub function: Function,
    span: Span,
    /// A value as an explanation shows it.
    describe: Describe,
}

impl Assertion {
    /// It can name the scope's outer objects, and then `more`.
    pub fn new(expr: &motet_ocl::syntax::Expr, scope: Scope, more: &[(Name, StaticType)]) -> Result<Self> {
        Self::of(scope.compile(expr, more)?, expr.span, scope.setting, Value::describe)
    }

    pub fn of(function: Function, span: Span, setting: &Setting, describe: Describe) -> Result<Self> {
        let mut ambiguity = None;
        function.body.walk(&mut |part| ambiguity = ambiguity.take().or_else(|| ambiguous_extent(part, setting)));
        ambiguity.map_or(Ok(Assertion { function, span, describe }), Err)
    }

    /// The failure, unless it holds. `named` has a value for each thing that it can name.
    pub fn check(
        &self,
        stage: Stage,
        store: &mut Store,
        models: &[Model],
        named: &[Value],
    ) -> Result<Option<Diagnostic>> {
        self.check_with(stage, store, models, named, &mut ())
    }

    /// As [`Assertion::check`]. Library operations find `state` as that of the run.
    pub fn check_with<T: Any + Default>(
        &self,
        stage: Stage,
        store: &mut Store,
        models: &[Model],
        named: &[Value],
        state: &mut T,
    ) -> Result<Option<Diagnostic>> {
        let mut evaluate = |observer: Option<&mut dyn Observer>| -> Outcome {
            let mut host = Capture::default();
            let mut machine = stage.domain.machine(store, models, &mut host);
            if let Some(observer) = observer {
                machine = machine.with_observer(observer);
            }
            let args = std::iter::once(Value::Null).chain(named.iter().cloned());
            std::mem::swap(state, (&mut machine as &mut dyn Runtime).state());
            let outcome = machine.call(stage.domain.definitions.unit(), &self.function, args);
            std::mem::swap(state, (&mut machine as &mut dyn Runtime).state());
            outcome?.valid().cloned()
        };
        let outcome = match evaluate(None) {
            Ok(Value::Bool(true)) => return Ok(None),
            Err(fault) if fault.kind != FaultKind::Error => return Err(fault.diagnostic.or_at(self.span)),
            Err(fault) if fault.is_final => return Ok(Some(fault.diagnostic.or_at(self.span))),
            outcome => outcome,
        };
        // Watching slows evaluation down, so only a failure pays for it, by being evaluated again.
        let mut record = Record::of(&self.function.body, outcome.as_ref().err().map(|fault| fault.diagnostic.span));
        let _ = evaluate(Some(&mut record));
        let mut failure = match outcome {
            Ok(Value::Bool(_)) => Diagnostic::error(self.span, "the assertion is false"),
            Ok(other) => Diagnostic::error(self.span, format!("the assertion is {}, not true", other.describe(store))),
            Err(fault) => {
                let mut failure = fault.diagnostic.or_at(self.span);
                failure.message = format!("the assertion is invalid: {}", failure.message);
                failure
                    .stack
                    .iter_mut()
                    .filter(|frame| self.span.contains(frame.span))
                    .for_each(|frame| frame.caller = "the assertion".into());
                failure
            }
        };
        let mut parts = Parts {
            world: stage.world(),
            store,
            assertion: self,
            record: &record,
            shown: Vec::new(),
            notes: Vec::new(),
        };
        parts.explain(&self.function.body, 0);
        failure.notes.extend(parts.notes);
        Ok(Some(failure))
    }
}

/// The error for `Step.allInstances()` where both an input and an output can have steps.
fn ambiguous_extent(part: &Expr, setting: &Setting) -> Option<Diagnostic> {
    let ExprKind::Op { op, args } = &part.kind else { return None };
    let [Expr { kind: ExprKind::Type(ty), span }] = args.as_slice() else { return None };
    let class = &setting.schema[ty.class().filter(|_| op.short_name() == "allInstances" && ty.models.is_empty())?];
    let model = |is_written: bool| {
        let mut models = setting.model_ids().filter(|model| setting.models[model.0].role.is_written() == is_written);
        let found =
            models.find(|&model| setting.metamodel_of(model).all_packages().any(|package| package == class.package));
        found.map(|model| setting.models[model.0].name)
    };
    let (input, output, name) = (model(false)?, model(true)?, class.name);
    let error = Diagnostic::error(*span, format!("`{name}` is a class of both an input and an output"));
    Some(error.with_help(format!("write `{input}!{name}` or `{output}!{name}`")))
}

/// When each part of an assertion gave a value, and the last that it gave.
struct Record {
    parts: FxHashMap<*const Expr, (Vec<u64>, Value)>,
    clock: u64,
    /// Where the error is that makes the assertion invalid. OCL goes on after an error, but the record ends there.
    error_at: Option<Span>,
    is_closed: bool,
}

impl Record {
    fn of(body: &Expr, error_at: Option<Span>) -> Self {
        let mut parts = FxHashMap::default();
        body.walk(&mut |part| drop(parts.insert(part as *const _, Default::default())));
        Record { parts, clock: 0, error_at, is_closed: false }
    }

    /// The times after `since` at which a part gave a value.
    fn times(&self, part: &Expr, since: u64) -> &[u64] {
        let times = self.parts.get(&(part as *const _)).map_or(&[][..], |(times, _)| times);
        &times[times.partition_point(|&time| time <= since)..]
    }

    fn last(&self, part: &Expr, since: u64) -> Option<&Value> {
        self.times(part, since).last().and(self.parts.get(&(part as *const _))).map(|(_, value)| value)
    }
}

impl Observer for Record {
    fn wants_values(&self) -> bool {
        true
    }

    fn value(&mut self, _: &Store, expr: &Expr, value: &Value) {
        self.is_closed |= matches!(value, Value::Invalid(fault) if Some(fault.diagnostic.span) == self.error_at);
        if let Some((times, last)) = self.parts.get_mut(&(expr as *const _)).filter(|_| !self.is_closed) {
            self.clock += 1;
            times.push(self.clock);
            *last = value.clone();
        }
    }
}

struct Parts<'a> {
    world: &'a World,
    store: &'a Store,
    assertion: &'a Assertion,
    record: &'a Record,
    /// The texts whose values were told.
    shown: Vec<String>,
    notes: Vec<String>,
}

impl Parts<'_> {
    fn describe(&self, value: &Value) -> String {
        (self.assertion.describe)(value, self.store)
    }

    /// Tells the values that a part and those in it gave after `since`, which is when the round of interest began.
    fn explain(&mut self, part: &Expr, since: u64) {
        let value = self.record.last(part, since);
        // A `let` has the value of its body, and the text of its second variable would read as a comparison.
        let is_evident = matches!(part.kind, ExprKind::Constant(_) | ExprKind::Type(_) | ExprKind::Let { .. })
            || part.span.is_none();
        if let Some(value) =
            value.filter(|value| !is_evident && part.span != self.assertion.span && value.valid().is_ok())
        {
            let (text, value) = (excerpt::source(self.world, part.span), self.describe(value));
            if text != value && !self.shown.contains(&text) && self.notes.len() < MOST_PARTS {
                self.notes.push(format!("`{text}` is {value}"));
                self.shown.push(text);
            }
        }
        match &part.kind {
            ExprKind::Iteration(iteration) => self.iteration(iteration, value.is_some(), since),
            // The true half of an `and` explains nothing.
            ExprKind::ShortCircuit { left, right, stop_on: false, gives: false, .. }
                if self.record.last(left, since).is_some_and(Value::is_true) && !value.is_some_and(Value::is_true) =>
            {
                deeper(|| self.explain(right, since))
            }
            _ => part.children().into_iter().for_each(|child| deeper(|| self.explain(child, since))),
        }
    }

    /// Tells of the element that decided an iteration or made it fail, if one did, and otherwise of its source.
    fn iteration(&mut self, iteration: &Iteration, has_ended: bool, since: u64) {
        let Some((element, began)) = self.last_round(iteration, has_ended, since) else {
            return deeper(|| self.explain(&iteration.source, since));
        };
        let name = self.assertion.function.locals[iteration.element.0 as usize];
        let element = self.describe(&element);
        let is_witness = has_ended && self.record.last(&iteration.body, began).is_some_and(Value::is_true);
        let verb = if is_witness { "the body holds" } else { "it breaks" };
        self.notes.push(if name.is_empty() {
            format!("{verb} for {element}")
        } else {
            format!("{verb} for `{name}` = {element}")
        });
        self.shown.push(name.to_string());
        deeper(|| self.explain(&iteration.body, began));
    }

    /// The element at which an iteration stopped early, and when its round began.
    fn last_round(&self, iteration: &Iteration, has_ended: bool, since: u64) -> Option<(Value, u64)> {
        let IterationKind::Map { stop, .. } = &iteration.kind else { return None };
        let start = *self.record.times(&iteration.source, since).last()?;
        let mut rounds = self.record.times(&iteration.body, start);
        if has_ended {
            self.record
                .last(&iteration.body, start)?
                .as_bool()
                .filter(|&truth| stop.as_ref().is_some_and(|stop| stop.on == truth))?;
            rounds = rounds.split_last()?.1;
        }
        let items = self.record.last(&iteration.source, since)?.items(self.store)?;
        Some((items.get(rounds.len())?.clone(), rounds.last().copied().unwrap_or(start)))
    }
}
