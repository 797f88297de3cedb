//! Which rules made an object of a chain's run, and from which objects.

use ecow::EcoString;
use motet_base::Span;
use motet_engine::Observer;
use motet_ir::{Expr, Function, Model, Purpose, Unit, Value};
use motet_model::{ObjectId, Paths, Store};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Chain;

/// One firing of a rule.
#[derive(Clone, Debug)]
pub struct Origin {
    pub step: usize,
    /// None for code outside any rule.
    pub rule: Option<EcoString>,
    /// Objects from before the step. A rule that is called without any has those of its caller.
    pub sources: Vec<ObjectId>,
}

/// One link on the way from a firing back to the input.
pub struct Hop<'a> {
    pub origin: &'a Origin,
    /// One of its sources.
    pub source: Option<ObjectId>,
    /// How many firings with several sources lie on the way here.
    depth: usize,
}

/// A run of a chain's first steps, as far as it got.
pub struct Trace {
    /// As the run left it. The input's objects have kept their ids.
    pub store: Store,
    /// For each step that began: the store before it, and the models as it knows them.
    pub stages: Vec<(Store, Vec<Model>)>,
    /// The space's models after the last step.
    pub models: Vec<Model>,
    /// The firing in which the run failed.
    pub failure: Option<Origin>,
    /// The first firing that did something suspect at each place.
    pub suspects: FxHashMap<Span, Origin>,
    origins: FxHashMap<ObjectId, Origin>,
}

struct Tracer<'a> {
    step: usize,
    unit: Option<&'a Unit>,
    /// Objects from this index on are the step's own, and those before `seen` have an origin.
    first_own: usize,
    seen: usize,
    /// The firings under way, each with how many expressions were under way when it began.
    active: Vec<(usize, Origin)>,
    depth: usize,
    /// The firing of an error that nothing has caught so far.
    failure: Option<Origin>,
    origins: &'a mut FxHashMap<ObjectId, Origin>,
    suspects: &'a mut FxHashMap<Span, Origin>,
}

impl Trace {
    pub fn new(chain: &dyn Chain, input: &Store, last: usize) -> Trace {
        let (space, (stages, suspects, origins)) = (chain.space(), Default::default());
        let mut trace =
            Trace { store: input.clone(), stages, models: space.models.clone(), failure: None, suspects, origins };
        for (index, step) in chain.steps().into_iter().take(last + 1).enumerate() {
            let Trace { store, stages, models, suspects, origins, .. } = &mut trace;
            stages.push((store.clone(), step.models(models)));
            let (first_own, active) = (store.objects().len(), Vec::new());
            let mut tracer = Tracer {
                step: index,
                unit: step.unit,
                first_own,
                seen: first_own,
                active,
                depth: 0,
                failure: None,
                origins,
                suspects,
            };
            let run = chain.run_steps(index..index + 1, (store, models), space.limits_for(input), &mut tracer);
            tracer.note_new(store);
            if run.outcome.is_err() {
                trace.failure = Some(tracer.failure.take().unwrap_or_else(|| tracer.current()));
                break;
            }
        }
        trace
    }

    /// None for an object that no step has made.
    pub fn origin(&self, object: ObjectId) -> Option<&Origin> {
        self.origins.get(&object)
    }

    /// A firing's sources, each followed by what made it. An object that comes up again is not followed again.
    pub fn lineage<'t>(&'t self, firing: Option<&'t Origin>) -> Vec<Hop<'t>> {
        let hops_of = |origin: &'t Origin, depth| {
            let sources = origin.sources.iter().rev().copied().map(Some);
            let sources = sources.chain(origin.sources.is_empty().then_some(None));
            sources.map(move |source| Hop { origin, source, depth })
        };
        let mut pending: Vec<_> = firing.into_iter().flat_map(|origin| hops_of(origin, 0)).collect();
        let (mut hops, mut seen) = (Vec::new(), FxHashSet::default());
        while let Some(hop) = pending.pop() {
            let maker = hop.source.filter(|&source| seen.insert(source)).and_then(|source| self.origin(source));
            let depth = hop.depth + usize::from(hop.origin.sources.len() > 1);
            pending.extend(maker.into_iter().flat_map(|origin| hops_of(origin, depth)));
            hops.push(hop);
        }
        hops
    }

    /// The lineage in words, a line for each hop.
    pub fn tell(&self, chain: &dyn Chain, firing: Option<&Origin>) -> String {
        let line = |Hop { origin, source, depth }| {
            let rule = origin.rule.as_ref().map(|rule| format!(" by rule {rule}")).unwrap_or_default();
            let source = source.map(|source| format!(" from {}", self.describe(source, origin.step)));
            format!("{}in {}{rule}{}\n", "  ".repeat(depth), chain.step_name(origin.step), source.unwrap_or_default())
        };
        self.lineage(firing).into_iter().map(line).collect()
    }

    /// An object as a step got it. One of the input comes with its path there.
    pub fn describe(&self, object: ObjectId, step: usize) -> String {
        let sketch = motet_notation::sketch(&self.stages[step].0, &object.into());
        match self.origin(object) {
            Some(_) => sketch,
            None => format!("{sketch}, the input's {}", Paths::new(&self.stages[0].0).path(object)),
        }
    }
}

impl Tracer<'_> {
    fn current(&self) -> Origin {
        let outside = || Origin { step: self.step, rule: None, sources: Vec::new() };
        self.active.last().map_or_else(outside, |(_, origin)| origin.clone())
    }

    fn end(&mut self) {
        self.depth = self.depth.saturating_sub(1);
        self.active.truncate(self.active.partition_point(|firing| firing.0 < self.depth));
    }

    fn note_new(&mut self, store: &Store) {
        for object in store.objects().rev().take(store.objects().len() - self.seen) {
            let origin = self.current();
            self.origins.entry(object).or_insert(origin);
        }
        self.seen = store.objects().len();
    }
}

impl Observer for Tracer<'_> {
    fn enter(&mut self, function: &Function, args: &[Value]) {
        if !matches!(function.purpose, Purpose::Guard | Purpose::RuleSetup | Purpose::RuleBody) {
            return;
        }
        let is_it = |unit: &Unit, body| std::ptr::eq(&unit[body], function);
        // The body of a matched rule of ATL also gets the rule's variables.
        let rule = self.unit.and_then(|unit| unit.rules.atl.rules.iter().find(|rule| is_it(unit, rule.body)));
        let objects = args.iter().take(rule.map_or(usize::MAX, |rule| rule.sources.len())).filter_map(Value::as_object);
        let (sources, own): (Vec<_>, Vec<_>) = objects.partition(|it| it.is_meta() || it.index() < self.first_own);
        let sources = if sources.is_empty() { self.current().sources } else { sources };
        let origin = Origin { step: self.step, rule: Some(function.name.clone()), sources };
        // ETL makes a rule's targets before its body runs.
        if self.unit.is_some_and(|unit| unit.rules.etl.all.iter().any(|rule| is_it(unit, rule.body))) {
            self.origins.extend(own.into_iter().map(|target| (target, origin.clone())));
        }
        self.active.push((self.depth, origin));
    }

    fn wants_values(&self) -> bool {
        true
    }

    fn begin(&mut self, _: &Expr) {
        self.depth += 1;
    }

    fn value(&mut self, store: &Store, _: &Expr, _: &Value) {
        self.note_new(store);
        self.failure = None;
        self.end();
    }

    fn abandon(&mut self, has_failed: bool) {
        if has_failed && self.failure.is_none() {
            self.failure = Some(self.current());
        }
        self.end();
    }

    fn suspect(&mut self, span: Span, _: String) {
        let origin = self.current();
        self.suspects.entry(span).or_insert(origin);
    }
}
