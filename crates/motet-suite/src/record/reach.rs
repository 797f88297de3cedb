//! The code that a case ran, and the parts of metamodels that its models had.

use std::hash::Hash;
use std::ops::Range;
use std::path::Path;

use motet_base::{Limits, Span, World};
use motet_engine::{Capture, Machine, Observer};
use motet_ir::{Expr, Function, Model, ModelRole, Purpose, Unit, Value};
use motet_model::{Datum, Store};
use rustc_hash::{FxHashMap, FxHashSet};

/// Counts by place. A file that was read twice has two ids, so spans of different subjects may mean the same text.
#[derive(Clone, Debug, Default)]
pub struct Reach {
    /// Each expression that was begun and each function that was entered, in programs and in invariants.
    pub evaluated: FxHashMap<Span, u64>,
    /// Each function that was entered, but for the guards and preparations of rules.
    pub entered: FxHashMap<Span, u64>,
    /// Each way that a condition went.
    pub decided: FxHashMap<(Span, bool), u64>,
    /// The objects that an invariant held of, and those that broke it.
    pub verdicts: FxHashMap<(Span, bool), u64>,
    /// The declarations of the classes, features and literals that the models had.
    pub instantiated: FxHashMap<Span, u64>,
    /// The test searches for its inputs, so after a change it may reach anything.
    pub is_partial: bool,
    /// Lowering gives many nodes one place. Only the first that runs is counted, and this is its address.
    counted: FxHashMap<Span, usize>,
}

fn count<K: Eq + Hash>(counts: &mut FxHashMap<K, u64>, key: K) {
    *counts.entry(key).or_default() += 1;
}

fn add<K: Copy + Eq + Hash>(counts: &mut FxHashMap<K, u64>, more: &FxHashMap<K, u64>, moved: impl Fn(K) -> Option<K>) {
    for (key, times) in more.iter().filter_map(|(&key, times)| Some((moved(key)?, times))) {
        *counts.entry(key).or_default() += times;
    }
}

impl Reach {
    pub fn merge(&mut self, other: &Reach) {
        self.merge_moved(other, Some);
    }

    /// Adds each of another's counts at the place that `moved` gives for it.
    pub(crate) fn merge_moved(&mut self, other: &Reach, moved: impl Fn(Span) -> Option<Span>) {
        let moved_way = |(span, way)| Some((moved(span)?, way));
        add(&mut self.evaluated, &other.evaluated, &moved);
        add(&mut self.entered, &other.entered, &moved);
        add(&mut self.decided, &other.decided, moved_way);
        add(&mut self.verdicts, &other.verdicts, moved_way);
        add(&mut self.instantiated, &other.instantiated, &moved);
        self.is_partial |= other.is_partial;
    }

    /// Whether something that lies within these bytes of a file was evaluated.
    pub fn touches(&self, world: &World, path: &Path, bytes: Range<usize>) -> bool {
        let identity = world.files.identity(path);
        let is_it = |file| {
            world.source(file).is_some_and(|it| it.embedded_at.is_none() && world.files.identity(&it.path) == identity)
        };
        let is_within = |span: &&Span| bytes.start <= span.start as usize && span.end as usize <= bytes.end;
        let mut tried = FxHashSet::default();
        self.evaluated.keys().filter(is_within).any(|span| tried.insert(span.file) && is_it(span.file))
    }

    fn count_node(&mut self, span: Span, address: usize) {
        if *self.counted.entry(span).or_insert(address) == address {
            count(&mut self.evaluated, span);
        }
    }

    /// Counts what a model has of its metamodel, and how the invariants judge it.
    pub(super) fn add_model(
        &mut self,
        store: &Store,
        model: Model,
        definitions: &Unit,
        constraints: &[Unit],
        limits: Limits,
    ) {
        let schema = store.schema();
        for object in store.descendants_of(model.resource) {
            let class = store.class(object);
            count(&mut self.instantiated, store.span(class.object));
            for &feature in class.features.iter().filter(|&&feature| !schema[feature].derived) {
                if store.is_set(object, feature) {
                    count(&mut self.instantiated, store.span(schema[feature].object));
                }
                for value in store.stored(object, feature).iter().filter(|_| !schema[feature].is_reference()) {
                    if let Datum::Enum(literal) = value {
                        count(&mut self.instantiated, store.span(schema[literal].object));
                    }
                }
            }
        }
        for unit in constraints {
            // EVL may change the model.
            let (mut store, mut host) = (store.clone(), Capture::default());
            let (models, mut judge) = ([Model { role: ModelRole::Source, ..model }], Judge::new(unit, self));
            let machine = Machine::new(&mut store, &models, &mut host, limits).with_definitions(definitions);
            let breaches = machine.with_observer(&mut judge).check(unit, model.resource).unwrap_or_default();
            breaches.iter().for_each(|breach| count(&mut self.verdicts, (breach.span, false)));
        }
    }
}

impl Observer for Reach {
    fn enter(&mut self, function: &Function, _: &[Value]) {
        if !matches!(function.purpose, Purpose::Guard | Purpose::RuleSetup | Purpose::Glue) {
            count(&mut self.entered, function.span);
        }
        self.count_node(function.span, std::ptr::from_ref(function).addr());
    }

    fn branch(&mut self, span: Span, taken: bool) {
        count(&mut self.decided, (span, taken));
    }

    fn wants_values(&self) -> bool {
        true
    }

    fn begin(&mut self, expr: &Expr) {
        self.count_node(expr.span, std::ptr::from_ref(expr).addr());
    }
}

/// Also notices when an invariant holds, which is more than not being broken: its guard may keep it from applying.
struct Judge<'a> {
    /// Each invariant's place, by the address of its code.
    invariants: FxHashMap<*const Expr, Span>,
    reach: &'a mut Reach,
}

impl<'a> Judge<'a> {
    fn new(unit: &Unit, reach: &'a mut Reach) -> Self {
        let invariants = unit.constraints.contexts.iter().flat_map(|context| &context.invariants);
        Judge { invariants: invariants.map(|it| (&raw const unit[it.check].body, it.span)).collect(), reach }
    }
}

impl Observer for Judge<'_> {
    fn enter(&mut self, function: &Function, args: &[Value]) {
        self.reach.enter(function, args);
    }

    fn branch(&mut self, span: Span, taken: bool) {
        self.reach.branch(span, taken);
    }

    fn wants_values(&self) -> bool {
        true
    }

    fn begin(&mut self, expr: &Expr) {
        self.reach.begin(expr);
    }

    fn value(&mut self, _: &Store, expr: &Expr, value: &Value) {
        if let Some(&span) = self.invariants.get(&std::ptr::from_ref(expr)).filter(|_| value.is_true()) {
            count(&mut self.reach.verdicts, (span, true));
        }
    }
}
