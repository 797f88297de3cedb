//! The state of one run.

use std::any::{Any, TypeId};

use motet_base::{Limit, Limits, Span};
use motet_ir::{Fault, FaultKind, Local, Model, Outcome, Unit, Value};
use motet_model::Store;

use crate::constraints::Checks;
use crate::frame::Frame;
use crate::memo::Memo;
use crate::rules::Traces;
use crate::runtime::Extents;
use crate::statement::Globals;
use crate::{Host, Observer};

/// Runs code on a store. Making one allocates nothing, so a search can make one for every input.
pub struct Machine<'a> {
    pub store: &'a mut Store,
    pub(crate) models: &'a [Model],
    pub(crate) host: &'a mut dyn Host,
    pub(crate) limits: Limits,
    /// The metamodels' own derivations and operations.
    pub(crate) definitions: Option<&'a Unit>,
    pub(crate) observer: Option<&'a mut dyn Observer>,
    pub(crate) reports_values: bool,
    /// The locals of all calls under way.
    pub(crate) stack: Vec<Value>,
    /// The value that a [`Word::Held`](crate::word::Word::Held) stands for.
    pub(crate) held: Value,
    pub(crate) depth: u64,
    steps: u64,
    /// How often library operations have asked to change the store.
    pub(crate) edits: u64,
    /// The library operation that is running.
    pub(crate) site: Span,
    pub(crate) globals: Globals,
    pub(crate) memo: Memo,
    pub(crate) extents: Extents,
    pub(crate) traces: Traces,
    pub(crate) checks: Checks,
    pub(crate) library_state: Vec<(TypeId, Box<dyn Any>)>,
}

impl<'a> Machine<'a> {
    /// `models` are those of the setting that the code was lowered against, in its order.
    pub fn new(store: &'a mut Store, models: &'a [Model], host: &'a mut dyn Host, limits: Limits) -> Self {
        Machine {
            store,
            models,
            host,
            limits,
            definitions: None,
            observer: None,
            reports_values: false,
            stack: Vec::new(),
            held: Value::Null,
            depth: 0,
            steps: 0,
            edits: 0,
            site: Span::NONE,
            globals: Globals::default(),
            memo: Memo::default(),
            extents: Extents::default(),
            traces: Traces::default(),
            checks: Checks::default(),
            library_state: Vec::new(),
        }
    }

    /// Computes derived features and operations as this unit, the metamodels' OCL, defines them.
    pub fn with_definitions(mut self, definitions: &'a Unit) -> Self {
        self.definitions = Some(definitions);
        self
    }

    pub fn with_observer(mut self, observer: &'a mut dyn Observer) -> Self {
        self.reports_values = observer.wants_values();
        self.observer = Some(observer);
        self
    }

    /// Runs a program.
    pub fn run(&mut self, unit: &Unit) -> Outcome {
        unit.main.map_or(Ok(Value::Null), |main| self.call(unit, &unit[main], []))
    }

    /// The steps taken so far.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    #[inline]
    pub(crate) fn charge(&mut self, steps: u64) -> Outcome<()> {
        self.steps = self.steps.saturating_add(steps);
        if self.steps > self.limits.steps { Err(self.past(Limit::Steps)) } else { Ok(()) }
    }

    #[cold]
    pub(crate) fn past(&self, limit: Limit) -> Fault {
        Fault::new(FaultKind::Limit, self.limits.refusal(limit, Span::NONE))
    }

    #[inline]
    pub(crate) fn local(&mut self, frame: &Frame, local: Local) -> &mut Value {
        &mut self.stack[frame.base + local.0 as usize]
    }

    #[inline]
    pub(crate) fn observe_branch(&mut self, span: &Span, taken: bool) {
        if let Some(observer) = &mut self.observer {
            observer.branch(*span, taken);
        }
    }
}
