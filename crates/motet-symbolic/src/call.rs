//! Calling functions.
//!
//! A function is first tried on its own, as if nothing guarded the call. If it changes nothing, that result serves every
//! call with the same arguments, which keeps recursion over a graph polynomial. Otherwise it runs in place.

use std::rc::Rc;

use indexmap::IndexMap;
use motet_finder::Lit;
use motet_ir::{Function, Unit};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::evaluator::{Outcome, Step, Stop};
use crate::expr::Frame;
use crate::heap::{Reads, Region};
use crate::statement::Exit;
use crate::value::{Access, Identity, Item, Sym};
use crate::{Evaluator, Event};

/// The combinations of alternatives that a call is split into.
const MOST_CASES: usize = 64;
/// The most levels of recursion that are followed on an input that is not fixed.
const DEEPEST: usize = 20;
/// The most that are followed while nothing depends on the input.
const DEEPEST_CERTAIN: usize = 2_000;

type Signature = (*const Function, Vec<Identity>);
/// How deep a call is, and for each recursion under way how many more calls it can make before one comes again.
type Leeway = (usize, Vec<(*const Function, isize)>);

#[derive(Default)]
pub(crate) struct Calls {
    /// By the leeway too, where a result depends on that.
    known: FxHashMap<(Signature, Option<Leeway>), Rc<Known>>,
    impure: FxHashSet<*const Function>,
    /// The results of cached functions that run in place, each with the inputs on which it has been computed.
    cached: FxHashMap<Signature, (Lit, Sym)>,
    active: Vec<Signature>,
    /// How many of the active calls are of a function that was active already, under a guard that may fail.
    depth: usize,
    /// All that each function was ever called with while it was active. Recursion deeper than their number has no end.
    recursive: IndexMap<*const Function, FxHashSet<Vec<Identity>>, FxBuildHasher>,
    /// How many calls are being tried on their own.
    pub isolation: usize,
    /// The code at hand is tried on its own within the innermost call, so its guard does not tell whether it may be skipped.
    is_guarded: bool,
}

/// What some code gives and does when it is reached.
pub(crate) struct Known {
    pub value: Sym,
    pub exits: Vec<(Exit, Lit, Sym)>,
    pub outcome: Outcome,
    order_matters: Lit,
    reads: Reads,
    /// Lists are known by their address, so they must outlive the entry.
    _args: Vec<Item>,
}

impl Evaluator<'_> {
    pub(crate) fn call(&mut self, unit: &Unit, function: &Function, mut args: Vec<Sym>) -> Step {
        args.resize(function.arity, Sym::null());
        let cases = args.iter().fold(1, |cases: usize, arg| cases.saturating_mul(arg.0.len()));
        if cases > MOST_CASES
            && !function.cached
            && self.run.calls.active.iter().all(|active| !std::ptr::eq(active.0, function))
        {
            return self.as_active((function, Vec::new()), |this| this.inline(unit, function, args));
        }
        let site = self.run.site;
        self.cases(&args, &mut |this, items| {
            this.run.site = site;
            let signature = (function as *const _, items.iter().map(Item::identity).collect());
            match this.call_pure(unit, function, items, &signature)? {
                Some(value) => Ok(value),
                None => this.call_in_place(unit, function, items, signature),
            }
        })
    }

    /// Runs a function's body under the present guard.
    pub(crate) fn inline(&mut self, unit: &Unit, function: &Function, args: Vec<Sym>) -> Step {
        let origin = self.origin_among(args.iter().filter_map(|arg| Some(&arg.0.first()?.1)));
        let values = args.into_iter().take(function.arity).chain(std::iter::repeat(Sym::null()));
        let mut frame =
            Frame { unit, locals: values.take(function.locals.len()).map(|value| (self.run.guard, value)).collect() };
        self.record(Event::Enter(function.span), Lit::TRUE);
        self.about(origin, |this| this.catching(Exit::Return, |this| this.eval(&mut frame, &function.body)))
    }

    fn as_active<T>(&mut self, signature: Signature, code: impl FnOnce(&mut Self) -> Step<T>) -> Step<T> {
        let outer = (self.run.site, self.run.calls.depth, self.run.calls.is_guarded);
        (self.run.calls.depth, self.run.calls.is_guarded) = (self.depth_of(&signature), false);
        self.run.calls.active.push(signature);
        let result = code(self);
        self.run.calls.active.pop();
        (self.run.site, self.run.calls.depth, self.run.calls.is_guarded) = outer;
        result
    }

    fn is_recursive(&self, signature: &Signature) -> bool {
        self.run.calls.active.iter().any(|active| active.0 == signature.0)
    }

    fn depth_of(&self, signature: &Signature) -> usize {
        let is_guarded = self.run.calls.is_guarded || self.run.guard != Lit::TRUE;
        self.run.calls.depth + usize::from(self.is_recursive(signature) && is_guarded)
    }

    /// That of a call which is about to be made.
    fn leeway(&self, signature: &Signature) -> Leeway {
        let Calls { active, recursive, .. } = &self.run.calls;
        let left = |(&function, seen): (_, &FxHashSet<_>)| {
            let inner = active.iter().chain([signature]).filter(|call| call.0 == function).skip(1).count();
            (inner > 0).then_some((function, seen.len() as isize - inner as isize))
        };
        (self.depth_of(signature), recursive.iter().filter_map(left).collect())
    }

    /// As deep as a walk over all objects goes.
    fn deepest(&self) -> usize {
        (self.universe.atoms().len() + self.run.heap.made_before_this_program() + 2).clamp(8, DEEPEST)
    }

    /// The result, unless the function changes something.
    fn call_pure(
        &mut self,
        unit: &Unit,
        function: &Function,
        items: &[Item],
        signature: &Signature,
    ) -> Step<Option<Sym>> {
        if self.run.calls.impure.contains(&signature.0) {
            return Ok(None);
        }
        let is_recursive = self.is_recursive(signature);
        if is_recursive {
            self.run.calls.recursive.entry(signature.0).or_default().insert(signature.1.clone());
        }
        let leeway = self.leeway(signature);
        let is_too_deep = leeway.0 > self.deepest() || self.run.calls.active.len() > DEEPEST_CERTAIN;
        if is_recursive && (is_too_deep || leeway.1.iter().any(|left| left.1 < 0)) {
            self.lose(Event::Overflow(self.run.site), Lit::TRUE);
            return Ok(Some(Sym::default()));
        }
        let keys = [None, Some(leeway)].map(|leeway| (signature.clone(), leeway));
        let known = match keys.iter().find_map(|key| self.run.calls.known.get(key)).cloned() {
            Some(known) if self.run.heap.is_unchanged(known.reads) => known,
            Some(_) if function.cached => return self.give_up("a cached result of values that change").map(Some),
            _ => {
                let args = Sym::each(items);
                let tried =
                    self.as_active(signature.clone(), |this| this.isolated(|this| this.inline(unit, function, args)))?;
                let Some(known) = tried.filter(|known| !known.value.0.iter().any(|case| can_change(&case.1))) else {
                    self.run.calls.impure.insert(signature.0);
                    return Ok(None);
                };
                let overflows = known.outcome.events.keys().any(|event| matches!(event, Event::Overflow(_)));
                let value = self.by_precedent(function, items, known.value, known.outcome.alive);
                let known = Rc::new(Known { value, _args: items.to_vec(), ..known });
                self.run.calls.known.insert(keys[usize::from(overflows)].clone(), known.clone());
                known
            }
        };
        self.replay(&known)?;
        Ok(Some(known.value.clone()))
    }

    fn call_in_place(&mut self, unit: &Unit, function: &Function, items: &[Item], signature: Signature) -> Step {
        if self.is_recursive(&signature) {
            if !self.may_be_reached() {
                return Ok(Sym::default());
            }
            let repeats =
                self.run.guard != Lit::TRUE && self.run.calls.active.contains(&signature) && !items.is_empty();
            if repeats || self.depth_of(&signature) > self.deepest() || self.run.calls.active.len() > DEEPEST_CERTAIN {
                return self.give_up("deep recursion");
            }
        }
        let args = Sym::each(items);
        if !function.cached {
            return self.as_active(signature, |this| this.inline(unit, function, args));
        }
        self.change(Region::Trace)?;
        let (done, old) = self.run.calls.cached.get(&signature).cloned().unwrap_or((Lit::FALSE, Sym::default()));
        let new =
            self.under(!done, |this| this.as_active(signature.clone(), |this| this.inline(unit, function, args)))?;
        let (value, done) = (self.merge(done, old, new), self.or(done, self.run.guard));
        self.run.calls.cached.insert(signature, (done, value.clone()));
        Ok(value)
    }

    /// One round of a loop, [isolated](Self::isolated).
    pub(crate) fn apart(&mut self, round: impl FnOnce(&mut Self) -> Step) -> Step<Option<Known>> {
        let outer = std::mem::replace(&mut self.run.calls.is_guarded, true);
        let known = self.isolated(round);
        self.run.calls.is_guarded = outer;
        known
    }

    /// Evaluates code as if it were always reached, without letting it happen. Nothing, if it would change something.
    fn isolated(&mut self, code: impl FnOnce(&mut Self) -> Step) -> Step<Option<Known>> {
        let run = &mut self.run;
        let guard = std::mem::replace(&mut run.guard, Lit::TRUE);
        let order = std::mem::replace(&mut run.order_matters, Lit::FALSE);
        let (outer, exits, reads) = (std::mem::take(&mut run.outcome), run.exits.len(), run.heap.start_reading());
        run.calls.isolation += 1;
        let result = code(self);
        let run = &mut self.run;
        run.calls.isolation -= 1;
        run.guard = guard;
        let exits = run.exits.split_off(exits);
        let (outcome, reads) = (std::mem::replace(&mut run.outcome, outer), run.heap.stop_reading(reads));
        let order_matters = std::mem::replace(&mut run.order_matters, order);
        match result {
            Ok(value) => Ok(Some(Known { value, exits, outcome, order_matters, reads, _args: Vec::new() })),
            Err(Stop::Impure) => Ok(None),
            Err(stop) => Err(stop),
        }
    }

    /// Lets what isolated code does happen here.
    pub(crate) fn replay(&mut self, known: &Known) -> Step<()> {
        self.spend(known.outcome.events.len())?;
        self.run.heap.note_reads(known.reads);
        self.order_matters_if(known.order_matters);
        let is_endless = self.run.calls.recursive.values().map(FxHashSet::len).sum::<usize>() < self.deepest();
        let mut failed = Lit::FALSE;
        for (&event, &lit) in &known.outcome.events {
            match event {
                Event::Fault(span) if self.run.outcome.recovered.is_some() => {
                    self.note_recovery(span, lit);
                    failed = self.or(failed, lit);
                }
                Event::Overflow(span) if self.run.calls.isolation == 0 => {
                    self.record(
                        if is_endless { Event::Fault(span) } else { Event::Unknown(span, "deep recursion") },
                        lit,
                    );
                }
                _ => drop(self.record(event, lit)),
            }
        }
        let (guard, alive) = (self.run.guard, self.run.outcome.alive);
        let lost = self.logic().all([known.outcome.lost, guard, alive]);
        self.run.outcome.lost = self.or(self.run.outcome.lost, lost);
        self.fail_if(failed);
        let ends = self.and(guard, !known.outcome.alive);
        self.run.outcome.alive = self.and(self.run.outcome.alive, !ends);
        for (exit, lit, value) in &known.exits {
            self.under(*lit, |this| this.jump(*exit, value.clone()))?;
        }
        Ok(())
    }
}

/// Whether a value is or holds a collection that can be changed, and so cannot be shared between calls.
fn can_change(item: &Item) -> bool {
    match item {
        Item::List(list) => {
            matches!(list.access, Access::Changeable(..))
                || list.entries.borrow().items.iter().any(|entry| can_change(&entry.1))
        }
        Item::Table(table) => table.access != Access::Constant,
        _ => false,
    }
}
