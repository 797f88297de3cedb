//! How near a model comes to a pattern.
//!
//! The pattern's objects are placed one after the other, keeping the few best ways so far. An object that is missing
//! costs 1, and so does each test at most: less the closer its two sides are.

use motet_engine::{Capture, Machine};
use motet_ir::{Expr, ExprKind, Function, Model, Probe, Query, Value};
use motet_model::{ObjectId, Store};

use crate::Trial;
use crate::sample::Pair;

/// The ways to place the objects so far that are followed further, and the most objects that are tried in each.
const BEAM: usize = 5;
const MOST_CANDIDATES: usize = 64;
/// What a test costs that fails by next to nothing, and one whose sides have no distance.
const NEAR_MISS: f64 = 0.3;
const FAR_MISS: f64 = 0.9;
/// Inputs whose costs differ by a grade are kept side by side, since the nearest may lie in a dead end.
const GRADES: f64 = 16.0;

pub(crate) struct Gauge<'a> {
    query: &'a Query,
    /// For the query's own tests, and then for those of each of its objects.
    clauses: Vec<Vec<Clause<'a>>>,
}

/// A test, or one operand of its `and`.
struct Clause<'a> {
    arguments: &'a [Option<usize>],
    test: Function,
    /// The operands, if it compares two.
    sides: Option<[Function; 2]>,
}

#[derive(Clone, Default)]
pub(crate) struct Reading {
    pub distance: f64,
    /// What each object and each test costs, in a few grades.
    pub grades: Vec<u8>,
    /// What the tests that fail found, and what they wanted.
    pub misses: Vec<Pair>,
}

#[derive(Clone, Default)]
struct Placing {
    objects: Vec<Option<ObjectId>>,
    reading: Reading,
}

impl<'a> Gauge<'a> {
    pub fn new(query: &'a Query) -> Self {
        let tests = std::iter::once(&query.tests).chain(query.sought.iter().map(|sought| &sought.tests));
        let clauses = tests.map(|tests| tests.iter().flat_map(|test| clauses(query, test)).collect()).collect();
        Gauge { query, clauses }
    }

    /// `models` are those that the query knows. The work is added to the trial's.
    pub fn read(&self, trial: &mut Trial, models: &[Model]) -> Reading {
        let (query, mut host) = (self.query, Capture::default());
        let machine =
            &mut Machine::new(&mut trial.store, models, &mut host, trial.limits).with_definitions(&query.unit);
        let mut beam = vec![Placing::default()];
        self.test(machine, &self.clauses[0], &mut beam[0]);
        for (sought, clauses) in query.sought.iter().zip(&self.clauses[1..]) {
            // The objects that leave no choice belong to the choice before them.
            if !sought.is_single {
                beam.sort_by(|a, b| a.reading.distance.total_cmp(&b.reading.distance));
                beam.truncate(BEAM);
            }
            for placing in std::mem::take(&mut beam) {
                let source =
                    self.call(machine, &query.unit[sought.source.function], &sought.source.arguments, &placing);
                let values = source.map(|value| value.items(machine.store).unwrap_or_else(|| [value].into()));
                let fits =
                    |&it: &ObjectId| machine.store.is_kind_of(it, sought.class) && !placing.objects.contains(&Some(it));
                let found = values.iter().flatten().filter_map(Value::as_object).filter(fits).take(MOST_CANDIDATES);
                let mut candidates: Vec<_> = found.map(Some).collect();
                candidates.extend(candidates.is_empty().then_some(None));
                for (object, mut next) in candidates.iter().zip(std::iter::repeat_n(placing, candidates.len())) {
                    next.objects.push(*object);
                    next.reading.add(if object.is_some() { 0.0 } else { 1.0 });
                    self.test(machine, clauses, &mut next);
                    beam.push(next);
                }
            }
        }
        trial.run.steps += machine.steps();
        let readings = beam.into_iter().map(|placing| placing.reading);
        readings.min_by(|a, b| a.distance.total_cmp(&b.distance)).unwrap_or_default()
    }

    /// Nothing if an object is missing, or if the function fails.
    fn call(
        &self,
        machine: &mut Machine,
        function: &Function,
        arguments: &[Option<usize>],
        placing: &Placing,
    ) -> Option<Value> {
        let object = |argument: &Option<usize>| argument.and_then(|variable| placing.objects[variable]);
        if arguments.iter().any(|argument| argument.is_some() && object(argument).is_none()) {
            return None;
        }
        machine.call(&self.query.unit, function, arguments.iter().map(|argument| object(argument).into())).ok()
    }

    fn test(&self, machine: &mut Machine, clauses: &[Clause], placing: &mut Placing) {
        for Clause { arguments, test, sides } in clauses {
            let cost = match (self.call(machine, test, arguments, placing), sides) {
                (None, _) => 1.0,
                (Some(holds), _) if holds.is_true() => 0.0,
                (_, None) => FAR_MISS,
                (_, Some(sides)) => {
                    let values = sides.each_ref().map(|side| self.call(machine, side, arguments, placing));
                    let [found, wanted] = values.map(|value| only(machine.store, value.unwrap_or_default()));
                    let is_constant = sides.each_ref().map(|side| matches!(side.body.kind, ExprKind::Constant(_)));
                    if let Some((a, b)) =
                        found.to_datum().zip(wanted.to_datum()).filter(|_| gap(&found, &wanted).is_some())
                    {
                        let pairs = [(a.clone(), b.clone()), (b, a)].into_iter().zip(is_constant);
                        placing.reading.misses.extend(pairs.filter(|pair| !pair.1).map(|pair| pair.0));
                    }
                    let share = gap(&found, &wanted).map_or(1.0, |gap| 1.0 - 1.0 / (1.0 + gap.ln_1p()));
                    NEAR_MISS + (FAR_MISS - NEAR_MISS) * share
                }
            };
            placing.reading.add(cost);
        }
    }
}

impl Reading {
    pub fn add(&mut self, cost: f64) {
        self.distance += cost;
        self.grades.push((cost * GRADES).ceil() as u8);
    }
}

fn clauses<'a>(query: &Query, probe: &'a Probe) -> Vec<Clause<'a>> {
    let whole = &query.unit[probe.function];
    let with = |body: &Expr| Function::new(whole.purpose, "", whole.arity, whole.locals.clone(), body.clone());
    let (mut clauses, mut pending) = (Vec::new(), vec![&whole.body]);
    while let Some(expr) = pending.pop() {
        let sides = match &expr.kind {
            ExprKind::Recover(operand) => {
                pending.push(operand);
                continue;
            }
            ExprKind::ShortCircuit { left, stop_on: false, gives: false, right, .. } => {
                pending.extend([&**right, left]);
                continue;
            }
            ExprKind::Op { args, .. } | ExprKind::Dispatch { args, .. } => <&[Expr; 2]>::try_from(&args[..]).ok(),
            _ => None,
        };
        let sides = sides.map(|sides| sides.each_ref().map(with));
        clauses.push(Clause { arguments: &probe.arguments, test: with(expr), sides });
    }
    clauses
}

/// A collection of one counts as its element.
fn only(store: &Store, value: Value) -> Value {
    value.items(store).filter(|items| items.len() == 1).map_or(value, |items| items[0].clone())
}

/// How far two numbers are apart, or how many characters of two texts lie between what they both start and end with.
fn gap(a: &Value, b: &Value) -> Option<f64> {
    if let Some((a, b)) = a.as_str().zip(b.as_str()) {
        let start = a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count();
        let ends = a.as_bytes()[start..].iter().rev().zip(b.as_bytes()[start..].iter().rev());
        return Some((a.len().max(b.len()) - start - ends.take_while(|(a, b)| a == b).count()) as f64);
    }
    Some((a.as_f64()? - b.as_f64()?).abs()).filter(|gap| gap.is_finite())
}
