//! One path through a step, run on a graph that is filled in as the code reads it.
//!
//! A run never forks. Where it could go several ways it asks [`Choices`], and the caller replays it with others.
//! Objects and terms travel as native values, so the languages' own operations on collections serve unchanged.

mod atl;
mod data;
mod etl;
mod expr;
mod iteration;
mod library;
mod pin;
mod read;
mod write;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use motet_base::Name;
use motet_ir::{Function, Label, ModelId, Native, Op, Reading, Value};
use motet_model::{ClassId, FeatureId, ObjectId, Schema, Store};
use rustc_hash::FxHashMap;

pub use self::read::Preference;
use super::crossing::Crossing;
use super::graph::{Classes, Graph, Seals};
use super::term::{Slot, Term};

/// The largest term that is carried along.
const LARGEST_TERM: usize = 1500;

#[derive(Clone, Copy)]
pub enum Mode<'a> {
    /// Applies just the productions that the goal asks for, and passes over what depends on the rest of the model.
    Overlap,
    /// Runs the whole step, and seals whatever it reads to the end.
    Whole,
    /// As `Whole`, on a model whose objects are the nodes and whose values take every decision.
    Guided(&'a Store, &'a [ObjectId]),
    /// Applies the rules of one object of which nothing is known, to learn what it can do to a run.
    Survey,
}

/// Why an expression gave no value.
#[derive(Debug)]
pub enum Stop {
    /// No model takes this path.
    Contradiction,
    /// The program fails here, or may.
    Failed,
    /// The graph has grown, so what was read from it may no longer be all.
    Grown,
    /// The value depends on the rest of a list, or of the model.
    Open(Option<Slot>),
    /// Code that was tried on the off chance decides or changes something.
    Impure,
    /// What cannot be followed, as a phrase.
    Beyond(String),
    Spent,
    Return(Value),
    Leave(Label, Value),
    Break,
    Continue,
}

pub type Flow<T = Value> = Result<T, Stop>;

#[derive(Debug)]
enum Symbolic {
    Node(usize),
    Made(usize),
    Data(Term),
    /// A reference or a list of a node, of which nothing has been asked yet.
    Unread(Slot, &'static Reading),
    /// A list of a made object, to which code may add.
    List(Slot),
    /// A `select` or `reject` of a collection, with what its body gave.
    Filtered(&'static Op, Value, Vec<Term>),
}

impl Native for Symbolic {
    fn class_name(&self) -> &'static str {
        "an unknown"
    }
}

impl From<Symbolic> for Value {
    fn from(symbolic: Symbolic) -> Value {
        match symbolic {
            Symbolic::Data(Term::Constant(datum)) => datum.into(),
            other => Value::Native(Rc::new(other)),
        }
    }
}

fn symbolic(value: &Value) -> Option<&Symbolic> {
    value.as_native()
}

fn node_of(value: &Value) -> Option<usize> {
    if let Symbolic::Node(node) = symbolic(value)? { Some(*node) } else { None }
}

pub fn made_of(value: &Value) -> Option<usize> {
    if let Symbolic::Made(made) = symbolic(value)? { Some(*made) } else { None }
}

/// An object of the step's result.
pub struct Made {
    pub class: ClassId,
    pub model: ModelId,
    /// The firing in which it was made.
    pub firing: usize,
    pub origin: Origin,
    pub container: Option<Slot>,
    slots: BTreeMap<FeatureId, Vec<Held>>,
    pub handle: Value,
}

/// The rule that made an object, its sources, and the variable that took the object.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    pub rule: Name,
    pub sources: Vec<usize>,
    pub variable: Option<Name>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Held {
    Made(usize),
    Data(Term),
    /// What is resolved from those values of a node's slot that the graph does not have.
    Pending(Slot),
    /// In an overlap, what could not be worked out, with the list that it depends on.
    Unknown(Option<Slot>),
}

/// One application of a rule. The first is the program's own code.
#[derive(Default)]
pub struct Firing {
    rule: usize,
    sources: Vec<usize>,
    /// The arguments of its body.
    values: Vec<Value>,
    is_applied: bool,
    /// In an overlap, some statement was passed over. These are the lists that such statements depend on.
    pub is_vague: bool,
    pub opened: Vec<Slot>,
}

/// The ways that a run is to take, and then always the first.
#[derive(Default)]
pub struct Choices {
    given: Vec<usize>,
    /// How many ways there were at each choice.
    counts: Vec<usize>,
}

impl Choices {
    pub fn made(&self) -> usize {
        self.counts.len()
    }

    /// The runs that first differ from this one after its given choices, the earliest difference first.
    pub fn alternatives(&self) -> Vec<Vec<usize>> {
        let with = |at: usize, way: usize| {
            let mut given = self.given.clone();
            given.resize(at, 0);
            given.push(way);
            given
        };
        let open = self.counts.iter().enumerate().skip(self.given.len());
        open.flat_map(|(at, &count)| (1..count).rev().map(move |way| with(at, way))).collect()
    }
}

pub struct Run<'a> {
    pub crossing: &'a Crossing<'a>,
    pub schema: &'a Schema,
    pub mode: Mode<'a>,
    pub graph: Graph,
    pub seals: Seals,
    pub choices: Choices,
    pub made: Vec<Made>,
    pub firings: Vec<Firing>,
    /// The path rests on something whose opposite no other path tries.
    pub is_narrowed: bool,
    /// The features that were given an object of another firing.
    pub shared: BTreeSet<FeatureId>,
    firing: usize,
    making: Origin,
    /// Natives are equal only if they are the same, so each node has one.
    handles: Vec<Value>,
    /// The nodes that every rule has been tried on.
    taken: BTreeSet<usize>,
    /// A variable whose value is open has none.
    globals: FxHashMap<Name, Option<Value>>,
    memo: FxHashMap<(*const Function, Vec<usize>), Value>,
    /// What is taken to hold in the branches that are being tried on the off chance.
    suppositions: Vec<Term>,
    /// In an overlap, the value at hand is not worth a choice.
    is_incidental: bool,
    has_matched: bool,
    /// The step is over, and the code at hand is the goal's.
    pub is_judging: bool,
    /// The extents that have had their chance to grow.
    extents: BTreeSet<(usize, Classes)>,
    depth: usize,
    /// What library operations run on.
    scratch: Store,
}

impl<'a> Run<'a> {
    pub fn new(crossing: &'a Crossing<'a>, mode: Mode<'a>, graph: Graph, given: Vec<usize>) -> Self {
        Run {
            crossing,
            schema: crossing.schema,
            mode,
            graph,
            seals: Seals::default(),
            choices: Choices { given, counts: Vec::new() },
            made: Vec::new(),
            firings: vec![Firing { is_applied: true, rule: usize::MAX, ..Firing::default() }],
            is_narrowed: false,
            shared: BTreeSet::new(),
            firing: 0,
            making: Origin { rule: Name::new("the program"), sources: Vec::new(), variable: None },
            handles: Vec::new(),
            taken: BTreeSet::new(),
            globals: FxHashMap::default(),
            memo: FxHashMap::default(),
            suppositions: Vec::new(),
            is_incidental: false,
            has_matched: false,
            is_judging: false,
            extents: BTreeSet::new(),
            depth: 0,
            scratch: Store::new(crossing.step.setting.schema.clone()),
        }
    }

    /// Runs the whole program, or in an overlap and a survey what comes before its rules.
    pub fn main(&mut self) -> Flow<()> {
        let unit = self.crossing.unit;
        unit.main.map_or(Ok(()), |main| self.call(unit, &unit[main], Vec::new()).map(drop))
    }

    pub fn is_whole(&self) -> bool {
        matches!(self.mode, Mode::Whole | Mode::Guided(..))
    }

    pub fn spend(&self, work: u64) -> Flow<()> {
        let left = self.crossing.work.get().saturating_sub(work);
        self.crossing.work.set(left);
        if left == 0 { Err(Stop::Spent) } else { Ok(()) }
    }

    /// One of so many ways.
    pub fn choose(&mut self, count: usize) -> Flow<usize> {
        match count {
            0 => Err(Stop::Contradiction),
            1 => Ok(0),
            _ if self.is_incidental => Err(Stop::Open(None)),
            _ => {
                self.choices.counts.push(count);
                Ok(self.choices.given.get(self.choices.counts.len() - 1).map_or(0, |&way| way.min(count - 1)))
            }
        }
    }

    pub fn pick<T>(&mut self, mut ways: Vec<T>) -> Flow<T> {
        self.choose(ways.len()).map(|way| ways.swap_remove(way))
    }

    /// A term as far as the graph and the suppositions settle it.
    fn simplified(&self, term: &Term) -> Term {
        let term = self.graph.simplified(term);
        let supposed = [true, false].into_iter().find(|&truth| self.suppositions.contains(&term.clone().is(truth)));
        supposed.map_or(term, Term::of)
    }

    /// What a condition is in the guiding model, or else whether it is plainly true or false.
    pub fn foresee(&self, term: &Term) -> Option<bool> {
        let Mode::Guided(store, objects) = self.mode else { return self.simplified(term).truth() };
        let value = term.substituted(|(node, feature)| Some(Term::Constant(store.get(objects[node], feature))));
        Some(value.truth() == Some(true))
    }

    /// Takes one side of a condition: `first`, unless told otherwise.
    fn decide(&mut self, term: &Term, first: bool) -> Flow<bool> {
        if let Some(truth) = self.simplified(term).truth() {
            return Ok(truth);
        }
        self.commit()?;
        let truth = match self.foresee(term) {
            Some(truth) => truth,
            None => self.pick(vec![first, !first])?,
        };
        self.record(&term.clone().is(truth)).map(|()| truth)
    }

    /// Takes the side of a condition on which the program goes on.
    pub fn require(&mut self, term: &Term) -> Flow<()> {
        if let Some(truth) = self.simplified(term).truth() {
            return if truth { Ok(()) } else { Err(Stop::Failed) };
        }
        self.commit()?;
        self.is_narrowed = true;
        if self.foresee(term) == Some(false) { Err(Stop::Failed) } else { self.record(term) }
    }

    fn record(&mut self, term: &Term) -> Flow<()> {
        self.afford(term)?;
        if self.graph.assume(term) { Ok(()) } else { Err(Stop::Contradiction) }
    }

    /// Comes before a walk over a term, whose parts may be shared many times over.
    pub fn afford(&self, term: &Term) -> Flow<()> {
        match term.size() {
            size if size > LARGEST_TERM => Err(Stop::Beyond("a condition that has grown too large".into())),
            size => self.spend(size as u64 / 4),
        }
    }

    /// Comes before whatever cannot be taken back.
    fn commit(&self) -> Flow<()> {
        if self.suppositions.is_empty() { Ok(()) } else { Err(Stop::Impure) }
    }

    /// Runs code as if a condition held. It gives nothing if the code fails, decides or changes anything.
    fn supposing<T>(&mut self, condition: Term, code: impl FnOnce(&mut Self) -> Flow<T>) -> Flow<Option<T>> {
        self.suppositions.push(condition);
        let flow = code(self);
        self.suppositions.pop();
        match flow {
            Err(Stop::Impure | Stop::Failed | Stop::Beyond(_)) => Ok(None),
            other => other.map(Some),
        }
    }

    fn handle(&mut self, node: usize) -> Value {
        while self.handles.len() <= node {
            self.handles.push(Symbolic::Node(self.handles.len()).into());
        }
        self.handles[node].clone()
    }

    /// Starts a firing, and runs code as part of it.
    fn fire<T>(&mut self, rule: usize, sources: &[usize], code: impl FnOnce(&mut Self) -> Flow<T>) -> Flow<T> {
        self.commit()?;
        self.firings.push(Firing { rule, sources: sources.into(), ..Firing::default() });
        self.within(self.firings.len() - 1, code)
    }

    fn within<T>(&mut self, firing: usize, code: impl FnOnce(&mut Self) -> Flow<T>) -> Flow<T> {
        let outer = std::mem::replace(&mut self.firing, firing);
        let flow = code(self);
        self.firing = outer;
        flow
    }

    fn firing_of(&self, rule: usize, sources: &[usize]) -> Option<usize> {
        self.firings.iter().position(|firing| firing.rule == rule && firing.sources == sources)
    }

    /// Tries on a node every rule that needs no call and no other source. A whole run does so in its own time.
    pub fn take(&mut self, node: usize) -> Flow<()> {
        if !self.is_whole() && !self.taken.contains(&node) {
            self.take_by_atl(node)?;
            self.take_by_etl(node)?;
            self.taken.insert(node);
        }
        Ok(())
    }

    /// Runs a firing's body, unless that has been done.
    pub fn apply_firing(&mut self, firing: usize) -> Flow<()> {
        if self.firings[firing].is_applied {
            return Ok(());
        }
        self.commit()?;
        self.firings[firing].is_applied = true;
        let (unit, Firing { rule, values, .. }) = (self.crossing.unit, &self.firings[firing]);
        let (rule, values) = (*rule, values.clone());
        self.within(firing, |run| match unit.rules.atl.rules.get(rule) {
            Some(rule) => run.call(unit, &unit[rule.body], values).map(drop),
            None => run.etl_body(rule, &values),
        })
    }

    /// Applies a rule to these nodes, and gives the firing.
    pub fn apply_rule(&mut self, rule: usize, sources: &[usize]) -> Flow<usize> {
        if self.firing_of(rule, sources).is_some() {
            return Err(Stop::Contradiction);
        }
        match self.crossing.unit.rules.atl.rules.is_empty() {
            true => self.fire_etl_rule(rule, sources[0])?,
            false => self.fire_atl_rule(rule, sources)?,
        }
        let firing = self.firing_of(rule, sources).ok_or(Stop::Contradiction)?;
        self.apply_firing(firing).map(|()| firing)
    }

    pub fn firings_on(&self, node: usize) -> Vec<usize> {
        (0..self.firings.len()).filter(|&firing| self.firings[firing].sources == [node]).collect()
    }
}
