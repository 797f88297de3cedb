//! The state of a symbolic run: where it is, and what has happened on which inputs.

use indexmap::IndexMap;
use motet_base::{Name, Span};
use motet_finder::{Lit, Logic, Term, Universe};
use motet_ir::{Function, Model, Unit, Value};
use motet_model::{ObjectId, Schema};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::call::Calls;
use crate::heap::Heap;
use crate::library::Meanings;
use crate::precedents::Precedents;
use crate::rules::Traces;
use crate::statement::{Exit, Global};
use crate::value::{Entries, Item, Sym};

pub struct Evaluator<'a> {
    pub universe: Universe,
    /// The run under way.
    pub run: Run,
    /// Whether ETL bodies run as soon as their equivalents are asked for, as they really do. Otherwise they run in their
    /// turn, as if shuffled, which is far smaller and the same wherever the order of firings does not matter.
    pub follows_demand: bool,
    /// Whether any did run in their turn instead.
    pub has_reordered: bool,
    pub precedents: Precedents,
    /// The metamodels' own derivations and operations.
    pub(crate) definitions: &'a Unit,
    pub(crate) meanings: Meanings,
    /// Whether text was laid out as if each string of the input were one line with no blank at its ends.
    pub takes_strings_as_words: bool,
    /// How many atoms are held to their invariants, once any are.
    pub(crate) validated: Option<usize>,
    /// The expressions and gates that may still be spent.
    budget: usize,
    pub(crate) steps: usize,
}

/// What can happen in a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Event {
    /// As the engine's observer is told of them.
    Branch(Span, bool),
    /// By the function's span.
    Enter(Span),
    /// The run ends with an error here.
    Fault(Span),
    /// The evaluator gives up here, on what the text names.
    Unknown(Span, &'static str),
    /// A recursion goes deeper than it is followed. It becomes one of the two above.
    Overflow(Span),
    /// Eclipse may let something pass here that is probably a mistake.
    Suspect(Span),
    /// In a generator that goes on after errors: an expression fails here, and the code around it recovers.
    Recovered(Span),
}

pub(crate) type Events = IndexMap<Event, Lit, FxBuildHasher>;

/// One run of a program or a chain on the universe's inputs. Another may follow on the same inputs.
pub struct Run {
    /// The inputs on which the code at hand is reached, if nothing has failed.
    pub(crate) guard: Lit,
    pub(crate) outcome: Outcome,
    pub(crate) exits: Vec<(Exit, Lit, Sym)>,
    pub(crate) site: Span,
    /// The input object that the code at hand is about, if any is.
    pub(crate) origin: Option<ObjectId>,
    pub(crate) models: Vec<Model>,
    pub(crate) heap: Heap,
    pub(crate) globals: FxHashMap<Name, Global>,
    pub(crate) calls: Calls,
    pub(crate) traces: Traces,
    /// What is printed, piece by piece. A piece without a term is not known.
    pub(crate) printed: Vec<(Lit, Option<Term>)>,
    pub(crate) texts: crate::text::Texts,
    /// Where something looks at an order that is just one of many.
    pub(crate) order_matters: Lit,
}

/// What has happened so far, in a run or in a part of it that is evaluated on its own.
#[derive(Clone)]
pub(crate) struct Outcome {
    pub events: Events,
    /// Where no error has ended the run, and the evaluator has not given up.
    pub alive: Lit,
    /// Where it has given up.
    pub lost: Lit,
    /// Inside `Recover`: where its operand has failed.
    pub recovered: Option<Lit>,
}

impl Default for Outcome {
    fn default() -> Self {
        Outcome { events: Events::default(), alive: Lit::TRUE, lost: Lit::FALSE, recovered: None }
    }
}

impl Default for Run {
    fn default() -> Self {
        let (outcome, exits, models, heap, globals, calls, traces, printed) = Default::default();
        Run {
            guard: Lit::TRUE,
            outcome,
            exits,
            site: Span::NONE,
            origin: None,
            models,
            heap,
            globals,
            calls,
            traces,
            printed,
            texts: Default::default(),
            order_matters: Lit::FALSE,
        }
    }
}

impl Run {
    /// Each event that may happen, with the inputs on which it does.
    pub fn events(&self) -> impl Iterator<Item = (Event, Lit)> {
        self.outcome.events.iter().map(|(&event, &lit)| (event, lit))
    }

    pub fn happens(&self, event: Event) -> Lit {
        self.outcome.events.get(&event).copied().unwrap_or(Lit::FALSE)
    }

    /// The inputs on which the run has come this far.
    pub fn succeeds(&self) -> Lit {
        self.outcome.alive
    }

    /// The inputs on which the order of a list, which was not followed, may change what happens.
    pub fn order_matters(&self) -> Lit {
        self.order_matters
    }
}

/// The budget ran out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TooLarge;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stop {
    TooLarge,
    /// Code that was tried on its own, as a pure function, is about to change something.
    Impure,
}

pub(crate) type Step<T = Sym> = Result<T, Stop>;

impl<'a> Evaluator<'a> {
    /// `budget` bounds the expressions evaluated plus the gates built.
    pub fn new(universe: Universe, definitions: &'a Unit, budget: usize) -> Self {
        Evaluator {
            follows_demand: universe.bounds.exact_order,
            has_reordered: false,
            precedents: Precedents::default(),
            universe,
            run: Run::default(),
            definitions,
            meanings: Meanings::default(),
            takes_strings_as_words: false,
            validated: None,
            budget,
            steps: 0,
        }
    }

    /// Runs a program on the models as earlier programs of this run have left them.
    pub fn execute(&mut self, unit: &Unit, models: &[Model]) -> Result<(), TooLarge> {
        self.execute_with(unit, models, Vec::new()).map(drop)
    }

    /// The same for a `main` that takes arguments and gives a result.
    pub fn execute_with(&mut self, unit: &Unit, models: &[Model], args: Vec<Sym>) -> Result<Sym, TooLarge> {
        (self.run.globals, self.run.traces, self.run.calls) = Default::default();
        self.run.heap.begin_program(self.universe.store.objects().len());
        let Some(main) = unit.main else { return Ok(Sym::null()) };
        self.run.models = models.to_vec();
        self.inline(unit, &unit[main], args).map_err(|_| TooLarge)
    }

    /// Where a function gives true on the models as they are now, and where that is in doubt. To fail is not to be true.
    pub fn condition(
        &mut self,
        unit: &Unit,
        function: &Function,
        args: &[Value],
        models: &[Model],
    ) -> Result<(Lit, Lit), TooLarge> {
        self.condition_on(unit, function, args.iter().cloned().map(Sym::known).collect(), models)
    }

    /// The same for arguments that depend on the input.
    pub fn condition_on(
        &mut self,
        unit: &Unit,
        function: &Function,
        args: Vec<Sym>,
        models: &[Model],
    ) -> Result<(Lit, Lit), TooLarge> {
        let ((value, succeeds), doubt) =
            self.aside(models, |this| (this.inline(unit, function, args), this.run.succeeds()));
        Ok((self.and(succeeds, value.map_err(|_| TooLarge)?.is(true)), doubt))
    }

    /// Evaluates code on the models as they are now, without its events becoming the run's. It also gives the code's doubt.
    pub(crate) fn aside<T>(&mut self, models: &[Model], code: impl FnOnce(&mut Self) -> T) -> (T, Lit) {
        let run = &mut self.run;
        (run.models, run.calls) = (models.to_vec(), Calls::default());
        let outer = (std::mem::take(&mut run.outcome), std::mem::replace(&mut run.order_matters, Lit::FALSE));
        let (result, doubt) = (code(self), self.doubt());
        (self.run.outcome, self.run.order_matters) = outer;
        (result, doubt)
    }

    /// The inputs on which the run ends with an error.
    pub fn fails(&mut self) -> Lit {
        let faults: Vec<_> =
            self.run.events().filter(|(event, _)| matches!(event, Event::Fault(_))).map(|(_, lit)| lit).collect();
        self.any(faults)
    }

    /// The inputs on which the engine may do otherwise than the formulas of this run say.
    pub fn doubt(&mut self) -> Lit {
        let unknown: Vec<_> =
            self.run.events().filter(|(event, _)| matches!(event, Event::Unknown(..))).map(|(_, lit)| lit).collect();
        self.any(unknown.into_iter().chain([self.run.order_matters]))
    }

    pub fn logic(&mut self) -> &mut Logic {
        &mut self.universe.logic
    }

    pub(crate) fn schema(&self) -> &Schema {
        self.universe.store.schema()
    }

    pub(crate) fn and(&mut self, a: Lit, b: Lit) -> Lit {
        self.logic().and(a, b)
    }

    pub(crate) fn or(&mut self, a: Lit, b: Lit) -> Lit {
        self.logic().or(a, b)
    }

    pub(crate) fn any(&mut self, lits: impl IntoIterator<Item = Lit>) -> Lit {
        self.logic().any(lits)
    }

    pub(crate) fn spend(&mut self, steps: usize) -> Step<()> {
        self.steps = self.steps.saturating_add(steps);
        if self.steps.saturating_add(self.universe.logic.size()) > self.budget { Err(Stop::TooLarge) } else { Ok(()) }
    }

    /// Whether the code at hand may be reached, by a short search. "No" is certain.
    pub(crate) fn may_be_reached(&mut self) -> bool {
        let logic = &mut self.universe.logic;
        let before = logic.work();
        let may_hold = logic.may_hold(self.run.guard);
        self.steps = self.steps.saturating_add((logic.work() - before) as usize);
        may_hold
    }

    /// Records that an event happens where the code at hand is reached and `condition` holds. It gives those inputs.
    pub(crate) fn record(&mut self, event: Event, condition: Lit) -> Lit {
        let here = self.and(self.run.guard, condition);
        let here = self.and(here, self.run.outcome.alive);
        if here != Lit::FALSE {
            let happens = self.or(self.run.happens(event), here);
            self.run.outcome.events.insert(event, happens);
        }
        here
    }

    pub(crate) fn branch(&mut self, span: Span, value: &Sym) {
        for truth in [true, false] {
            self.record(Event::Branch(span, truth), value.is(truth));
        }
    }

    /// The code at hand fails where `condition` holds.
    pub(crate) fn fail_if(&mut self, condition: Lit) {
        let here = self.and(self.run.guard, condition);
        self.note_recovery(self.run.site, condition);
        match self.run.outcome.recovered {
            Some(so_far) => self.run.outcome.recovered = Some(self.or(so_far, here)),
            None => drop(self.record(Event::Fault(self.run.site), condition)),
        }
        self.run.outcome.alive = self.and(self.run.outcome.alive, !here);
    }

    pub(crate) fn fail(&mut self) -> Step {
        self.fail_if(Lit::TRUE);
        Ok(Sym::default())
    }

    /// Stops following the run where `condition` holds.
    pub(crate) fn lose(&mut self, event: Event, condition: Lit) {
        let here = self.record(event, condition);
        self.run.outcome.lost = self.or(self.run.outcome.lost, here);
        self.run.outcome.alive = self.and(self.run.outcome.alive, !here);
    }

    pub(crate) fn give_up_if(&mut self, on: &'static str, condition: Lit) {
        self.lose(Event::Unknown(self.run.site, on), condition);
    }

    pub(crate) fn give_up(&mut self, on: &'static str) -> Step {
        self.give_up_if(on, Lit::TRUE);
        Ok(Sym::default())
    }

    /// Notes that the code at hand depends on the order of some entries.
    pub(crate) fn observe_order(&mut self, entries: &Entries) {
        if entries.arbitrary {
            let has_two = self.logic().several(entries.lits());
            self.order_matters_if(has_two);
        }
    }

    pub(crate) fn order_matters_if(&mut self, condition: Lit) {
        let here = self.and(self.run.guard, condition);
        self.run.order_matters = self.or(self.run.order_matters, here);
    }

    /// Runs code where `condition` holds as well. It gives nothing where that is nowhere.
    pub(crate) fn under<T: Default>(&mut self, condition: Lit, code: impl FnOnce(&mut Self) -> Step<T>) -> Step<T> {
        let (outer, exits) = (self.run.guard, self.run.exits.len());
        self.run.guard = self.and(outer, condition);
        let result = if self.run.guard == Lit::FALSE { Ok(T::default()) } else { code(self) };
        self.resume(outer, exits);
        result
    }

    /// Goes on under `guard`, except where the code since the first `exits` has jumped away.
    pub(crate) fn resume(&mut self, guard: Lit, exits: usize) {
        let gone = self.universe.logic.any(self.run.exits.iter().skip(exits).map(|exit| exit.1));
        self.run.guard = self.and(guard, !gone);
    }

    /// Runs code on each alternative of a value, and joins the results.
    pub(crate) fn each(&mut self, value: Sym, mut code: impl FnMut(&mut Self, Item) -> Step) -> Step {
        let mut results = Vec::new();
        for (lit, item) in value.0 {
            let result = self.under(lit, |this| code(this, item))?;
            results.extend(self.guarded(lit, result.0));
        }
        Ok(self.join(results))
    }

    /// Runs code on each combination of the alternatives of some values, and joins the results.
    pub(crate) fn cases(&mut self, values: &[Sym], code: &mut dyn FnMut(&mut Self, &[Item]) -> Step) -> Step {
        self.combine(values, &mut Vec::with_capacity(values.len()), code)
    }

    fn combine(
        &mut self,
        values: &[Sym],
        chosen: &mut Vec<Item>,
        code: &mut dyn FnMut(&mut Self, &[Item]) -> Step,
    ) -> Step {
        let Some((first, rest)) = values.split_first() else {
            self.spend(1)?;
            return code(self, chosen);
        };
        let mut choose = |this: &mut Self, item| {
            chosen.push(item);
            let result = motet_base::deeper(|| this.combine(rest, chosen, code));
            chosen.pop();
            result
        };
        match &first.0[..] {
            [(Lit::TRUE, only)] => choose(self, only.clone()),
            _ => self.each(first.clone(), choose),
        }
    }

    /// The value of some code, or `invalid` where it fails.
    pub(crate) fn recovering(&mut self, code: impl FnOnce(&mut Self) -> Step) -> Step {
        let (alive, outer) = (self.run.outcome.alive, self.run.outcome.recovered.replace(Lit::FALSE));
        let time = self.run.heap.last_change();
        let value = code(self)?;
        let failed = std::mem::replace(&mut self.run.outcome.recovered, outer).unwrap_or(Lit::FALSE);
        self.run.outcome.alive = self.and(alive, !self.run.outcome.lost);
        if self.run.heap.last_change() != time {
            self.give_up_if("recovering from an error after a change", failed);
        }
        let invalid = Sym::known(Value::Invalid(motet_ir::Fault::error("invalid").into()));
        Ok(if failed == Lit::FALSE { value } else { self.merge(failed, invalid, value) })
    }
}
