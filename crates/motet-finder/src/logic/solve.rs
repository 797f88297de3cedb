//! Solving: ask SAT, check the candidate against what terms really mean, teach it what it got wrong, and ask again.

use super::terms::{Application, Argument, Fact};
use super::{Lit, Logic, Term};
use crate::Scalar;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Solution {
    /// [`Logic::valuation`] has it.
    Found,
    /// There is none. These assumptions are enough for that.
    None(Vec<Lit>),
    Undecided(Undecided),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Undecided {
    /// The work, or the room for circuits, ran out.
    Budget,
    /// The answer depends on a library operation, of this name, that can only be tried on one value after another.
    Operation(&'static str),
    /// Strings are too long for their circuits, or have too many letters beyond ASCII.
    Strings,
}

/// Candidates that may be wrong about an operation before the search gives up.
const MOST_GUESSES: u32 = 24;
/// After so many wrong candidates, all facts about integers get their meaning at once.
const PATIENCE: u32 = 3;
/// Checking a candidate costs a unit of work for so many nodes.
const NODES_PER_UNIT: u64 = 100;
const MOST_NODES: usize = 6_000_000;
/// Beyond so many, each node of the circuits for facts costs a unit of work.
const FREE_NODES: usize = 1_000_000;

/// What a candidate got wrong about an operation, and the arguments that it had.
struct Guess {
    application: Application,
    args: Vec<(Term, Scalar)>,
    wrong: Wrong,
}

enum Wrong {
    Fact(Lit),
    Result(Term, Scalar),
}

impl Logic {
    /// Looks for a solution in which the assumptions hold, taking [work](Logic::work) from a budget.
    pub fn solve(&mut self, assumptions: &[Lit], work: &mut u64) -> Solution {
        // Wishes make candidates better, and are dropped when they stand in the way.
        let mut wishes = vec![self.modest];
        let (mut guesses, mut rounds) = (0, 0);
        loop {
            let mut allowance = if wishes.is_empty() { *work } else { *work / 3 };
            let before = allowance;
            let verdict = self.satisfy(&[assumptions, &wishes].concat(), &mut allowance);
            *work = work.saturating_sub(before - allowance + self.size() as u64 / NODES_PER_UNIT);
            match verdict {
                Some(true) => {}
                None if wishes.pop().is_some() => continue,
                None => return Solution::Undecided(Undecided::Budget),
                Some(false) => match wishes.iter().rposition(|&wish| self.sat.is_blamed(wish)) {
                    Some(blamed) => {
                        wishes.remove(blamed);
                        continue;
                    }
                    None if self.blasted.is_lossy => return Solution::Undecided(Undecided::Strings),
                    None => {
                        return Solution::None(
                            assumptions.iter().copied().filter(|&lit| self.sat.is_blamed(lit)).collect(),
                        );
                    }
                },
            }
            let mut valuation = self.valuation();
            let wrong: Vec<_> = self
                .sat
                .facts
                .iter()
                .copied()
                .filter(|&fact| Some(valuation.holds(fact)) != self.sat.value(fact))
                .collect();
            if wrong.is_empty() || assumptions.iter().chain(&self.required).all(|&lit| valuation.holds(lit)) {
                return Solution::Found;
            }
            let guessed = self.wrong_guesses(&wrong, &mut valuation);
            let groups = valuation.groups;
            if self.size() > MOST_NODES || *work == 0 {
                return Solution::Undecided(Undecided::Budget);
            }
            rounds += 1;
            let (size, free) = (self.size(), FREE_NODES.saturating_sub(self.blasted.nodes));
            self.blasted.largest_size = MOST_NODES.min((size + free).saturating_add(*work as usize));
            if self.mend_groups(&groups) || self.mend_facts(&wrong, rounds > PATIENCE) {
                self.blasted.nodes += self.size() - size;
                *work = work.saturating_sub((self.size() - size).saturating_sub(free) as u64);
                continue;
            }
            let Some(first) = guessed.first() else { return Solution::Undecided(Undecided::Strings) };
            guesses += 1;
            if guesses > MOST_GUESSES {
                return Solution::Undecided(Undecided::Operation(
                    self.terms.calls[first.application.0].op.short_name(),
                ));
            }
            // Keeping the arguments lets the solver build on the result that it has just learnt.
            let kept: Vec<_> = guessed.into_iter().map(|guess| self.correct(guess)).collect();
            wishes.retain(|&wish| wish == self.modest);
            wishes.push(self.all(kept));
        }
    }

    /// Whether a formula may hold, by a short search that takes facts as they come. "No" is certain.
    pub fn may_hold(&mut self, formula: Lit) -> bool {
        self.may_hold_within(formula, 2_000)
    }

    /// The same with so much work.
    pub fn may_hold_within(&mut self, formula: Lit, mut work: u64) -> bool {
        formula == Lit::TRUE || formula != Lit::FALSE && self.satisfy(&[formula], &mut work) != Some(false)
    }

    /// Gives wrong facts their meaning. Whether there was anything to add.
    fn mend_facts(&mut self, wrong: &[Lit], all_integers: bool) -> bool {
        let is_of_integers = |&fact: &Lit| matches!(self.fact_of(fact), Some(Fact::IsZero(_) | Fact::IsNegative(_)));
        let (mut integers, texts): (Vec<_>, Vec<_>) = wrong.iter().copied().partition(is_of_integers);
        if all_integers && !integers.is_empty() {
            integers = self.sat.facts.iter().copied().filter(is_of_integers).collect();
        }
        // Characters cost most, so they wait until nothing else is wrong.
        let pieces = texts.iter().filter(|&&fact| self.mend_by_pieces(fact)).count();
        let mut define = |facts: Vec<Lit>| {
            facts.into_iter().filter(|&fact| self.size() <= self.blasted.largest_size && self.define_fact(fact)).count()
        };
        pieces + define(integers) > 0 || define(texts) > 0
    }

    fn wrong_guesses(&self, wrong: &[Lit], valuation: &mut super::Valuation) -> Vec<Guess> {
        let mut found = Vec::new();
        for &fact in wrong {
            if let Some(Fact::Gives(application, _)) = self.fact_of(fact) {
                found.push((application, Wrong::Fact(fact.is(valuation.holds(fact)))));
            }
        }
        for &(application, term) in &self.blasted.results {
            let real = valuation.scalar(term);
            if self.believed(term).as_ref() != Some(&real) {
                found.push((application, Wrong::Result(term, real)));
            }
        }
        let guess = |(application, wrong): (Application, Wrong)| {
            let unknown = |arg: &Argument| {
                if let Argument::Unknown(_, term) = arg { Some((*term, valuation.scalar(*term))) } else { None }
            };
            Guess {
                application,
                args: self.terms.calls[application.0].args.iter().filter_map(unknown).collect(),
                wrong,
            }
        };
        found.into_iter().map(guess).collect()
    }

    /// Teaches what an operation gives for some arguments. The literal says that it has those.
    fn correct(&mut self, guess: Guess) -> Lit {
        let mut equals = |term, value| {
            let value = self.constant(value);
            let same = self.equal(term, value);
            self.define_fact(same);
            same
        };
        let has_args: Vec<_> = guess.args.into_iter().map(|(term, value)| equals(term, value)).collect();
        let right = match guess.wrong {
            Wrong::Fact(right) => right,
            Wrong::Result(term, value) => equals(term, value),
        };
        let has_args = self.all(has_args);
        self.clause(&[!has_args, right]);
        has_args
    }
}
