//! State machines that read a row whose elements may be there or not.

use motet_finder::{Lit, Solution};

use super::rope::Piece;
use crate::Evaluator;
use crate::evaluator::Step;

/// With more states than this, a scan asks the solver which can really occur.
const FEW_STATES: usize = 3;
const MOST_STATES: usize = 40;
/// So much of the solver's work counts as one step of an encoding.
const WORK_PER_STEP: usize = 16;

/// What a scan writes for one element and its next state. Nothing, where that cannot be told.
pub(super) type Move<S, T = Piece> = Option<(S, Vec<T>)>;

/// What a scan has written, and the states that it may end in.
pub(super) type Scanned<S, T> = (Vec<(Lit, T)>, Vec<(Lit, S)>);

impl Evaluator<'_> {
    /// Whether a formula may hold, by a short search whose answer is kept.
    pub(super) fn is_possible(&mut self, formula: Lit) -> Step<bool> {
        if let Some(&known) = self.run.texts.possible.get(&formula) {
            return Ok(known);
        }
        let before = self.logic().work();
        let may_hold = self.logic().may_hold(formula);
        let work = self.logic().work() - before;
        self.run.texts.possible.insert(formula, may_hold);
        self.spend(work as usize / WORK_PER_STEP).map(|()| may_hold)
    }

    /// As [`Evaluator::is_possible`], by a search that knows what comparisons mean.
    pub(super) fn can_hold(&mut self, formula: Lit) -> Step<bool> {
        const WORK: u64 = 100_000;
        if let Some(&known) = self.run.texts.solvable.get(&formula) {
            return Ok(known);
        }
        let mut left = WORK;
        let can_hold =
            formula != Lit::FALSE && !matches!(self.universe.solve(&[formula], &mut left), Solution::None(_));
        self.run.texts.solvable.insert(formula, can_hold);
        self.spend((WORK - left) as usize / WORK_PER_STEP).map(|()| can_hold)
    }

    /// Whether a formula may hold where the code at hand is reached.
    pub(super) fn may_happen(&mut self, formula: Lit) -> Step<bool> {
        let here = self.and(self.run.guard, formula);
        self.is_possible(here)
    }

    /// Runs a state machine over a row. It is in each of its states under a condition, so nothing is enumerated.
    pub(super) fn scan<'r, S: Clone + PartialEq, T: 'r, U: Clone + PartialEq>(
        &mut self,
        row: impl IntoIterator<Item = &'r (Lit, T)>,
        mut states: Vec<(Lit, S)>,
        mut step: impl FnMut(&mut Self, &S, &T) -> Move<S, U>,
    ) -> Step<Scanned<S, U>> {
        self.takes_strings_as_words = true;
        let mut written = Vec::new();
        for (is_there, element) in row {
            self.spend(states.len() / 2)?;
            let (mut next, mut outputs) = (Vec::new(), Vec::new());
            for (is_in, state) in &states {
                let takes = self.and(*is_in, *is_there);
                let Some((new, output)) = step(self, state, element).filter(|_| takes != Lit::FALSE) else {
                    self.give_up_if("the layout of a computed string", takes);
                    next.push((*is_in, state.clone()));
                    continue;
                };
                outputs.push((takes, output));
                match new == *state {
                    true => next.push((*is_in, new)),
                    false => next.extend([(self.and(*is_in, !*is_there), state.clone()), (takes, new)]),
                }
            }
            self.write_outputs(*is_there, outputs, &mut written);
            states = self.possible_states(next)?;
        }
        Ok((written, states))
    }

    /// What all states end their output with is written once, whichever of them holds.
    fn write_outputs<U: Clone + PartialEq>(
        &mut self,
        is_there: Lit,
        outputs: Vec<(Lit, Vec<U>)>,
        written: &mut Vec<(Lit, U)>,
    ) {
        let Some(last) = outputs.last().map(|output| output.1.clone()) else { return };
        let in_common = |output: &[U]| output.iter().rev().zip(last.iter().rev()).take_while(|(a, b)| a == b).count();
        let shared = outputs.iter().map(|output| in_common(&output.1)).min().unwrap_or_default();
        let own = outputs.into_iter().map(|(lit, mut output)| {
            output.truncate(output.len() - shared);
            (lit, output)
        });
        for (lit, output) in self.grouped(own.filter(|output| !output.1.is_empty())) {
            written.extend(output.into_iter().map(|part| (lit, part)));
        }
        written.extend(last[last.len() - shared..].iter().map(|part| (is_there, part.clone())));
    }

    /// Each value once, under the condition that any of its cases holds.
    pub(super) fn grouped<S: PartialEq>(&mut self, cases: impl IntoIterator<Item = (Lit, S)>) -> Vec<(Lit, S)> {
        let mut groups: Vec<(Lit, S)> = Vec::new();
        for (lit, value) in cases.into_iter().filter(|case| case.0 != Lit::FALSE) {
            match groups.iter_mut().find(|group| group.1 == value) {
                Some(group) => group.0 = self.or(group.0, lit),
                None => groups.push((lit, value)),
            }
        }
        groups
    }

    fn possible_states<S: PartialEq>(&mut self, states: Vec<(Lit, S)>) -> Step<Vec<(Lit, S)>> {
        let (all, mut kept) = (self.grouped(states), Vec::new());
        let are_few = all.len() <= FEW_STATES;
        for (lit, state) in all {
            let here = self.and(self.run.guard, lit);
            if kept.len() == MOST_STATES {
                self.give_up_if("text that is laid out in many ways", lit);
            } else if here != Lit::FALSE && (are_few || self.is_possible(here)?) {
                kept.push((lit, state));
            }
        }
        if let [only] = &mut kept[..] {
            only.0 = Lit::TRUE;
        }
        Ok(kept)
    }
}
