//! The SAT solver. A gate becomes clauses only when a clause or an assumption first depends on it.

use batsat::{Callbacks, SolverInterface, lbool};

use super::Logic;
use super::circuit::{Lit, Node};

/// The conflicts after which a search is first asked how much work it has done.
const FIRST_STRETCH: u64 = 50;

#[derive(Default)]
pub(super) struct Sat {
    solver: batsat::Solver<Conflicts>,
    /// The solver's variable for each node that has one.
    variables: Vec<Option<batsat::Var>>,
    /// The facts that have a variable, in that order.
    pub facts: Vec<Lit>,
    scratch: Vec<batsat::Lit>,
}

/// Counts down the conflicts of one stretch of a search.
#[derive(Default)]
struct Conflicts {
    left: u64,
    must_stop: Option<Box<dyn Fn() -> bool>>,
}

impl Conflicts {
    fn is_stopped(&self) -> bool {
        self.must_stop.as_ref().is_some_and(|must_stop| must_stop())
    }
}

impl Callbacks for Conflicts {
    fn on_new_clause(&mut self, _: &[batsat::Lit], kind: batsat::ClauseKind) {
        if matches!(kind, batsat::ClauseKind::Learnt) {
            self.left = if self.is_stopped() { 0 } else { self.left.saturating_sub(1) };
        }
    }

    fn stop(&self) -> bool {
        self.left == 0
    }
}

impl Sat {
    fn variable(&self, lit: Lit) -> Option<batsat::Var> {
        self.variables.get(lit.node()).copied().flatten()
    }

    fn literal(&self, lit: Lit) -> Option<batsat::Lit> {
        Some(batsat::Lit::new(self.variable(lit)?, !lit.is_negated()))
    }

    fn add(&mut self, clause: &[Lit]) {
        let mut literals = std::mem::take(&mut self.scratch);
        literals.clear();
        literals.extend(clause.iter().filter_map(|&lit| self.literal(lit)));
        self.solver.add_clause_reuse(&mut literals);
        self.scratch = literals;
    }

    /// A literal's value in the last solution, if the solver knew of it.
    pub fn value(&self, lit: Lit) -> Option<bool> {
        let value = *self.solver.get_model().get(self.variable(lit)?.idx() as usize)?;
        (value != lbool::UNDEF).then_some((value == lbool::TRUE) != lit.is_negated())
    }

    /// Whether an assumption is among those that the last failure was due to.
    pub fn is_blamed(&self, assumption: Lit) -> bool {
        self.variable(assumption).is_some_and(|variable| self.solver.unsat_core_contains_var(variable))
    }
}

impl Logic {
    /// Once this says so, a search ends as if its work had run out.
    pub fn stop_when(&mut self, must_stop: impl Fn() -> bool + 'static) {
        self.sat.solver.cb_mut().must_stop = Some(Box::new(must_stop));
    }

    /// Makes one of the literals hold, without a gate for their disjunction.
    pub fn clause(&mut self, lits: &[Lit]) {
        if !lits.contains(&Lit::TRUE) {
            lits.iter().for_each(|&lit| self.encode(lit));
            self.sat.add(lits);
        }
    }

    pub(super) fn encode(&mut self, root: Lit) {
        if self.sat.variable(root).is_some() {
            return;
        }
        self.sat.variables.resize(self.nodes.len(), None);
        let mut pending = vec![root];
        while let Some(&lit) = pending.last() {
            let (gate, node) = (lit.is(!lit.is_negated()), self.nodes[lit.node()]);
            let inputs = match node {
                Node::And(a, b) => [Some(a), Some(b), None],
                Node::Choice(a, b, c) => [Some(a), Some(b), Some(c)],
                _ => [None; 3],
            };
            let waiting = pending.len();
            pending.extend(inputs.into_iter().flatten().filter(|&input| self.sat.variable(input).is_none()));
            if pending.len() == waiting && pending.pop().is_some() && self.sat.variable(gate).is_none() {
                self.define(gate, node);
            }
        }
    }

    fn define(&mut self, gate: Lit, node: Node) {
        let sat = &mut self.sat;
        let first_tried = match node {
            Node::Variable(preferred) => lbool::new(preferred),
            Node::Fact(_) => lbool::FALSE,
            _ => lbool::UNDEF,
        };
        sat.variables[gate.node()] = Some(sat.solver.new_var(first_tried, true));
        match node {
            Node::False => sat.add(&[!gate]),
            Node::Variable(_) => {}
            Node::Fact(_) => sat.facts.push(gate),
            Node::And(a, b) => {
                [&[!gate, a][..], &[!gate, b], &[gate, !a, !b]].into_iter().for_each(|clause| sat.add(clause))
            }
            Node::Choice(condition, then, otherwise) => {
                for (side, value) in [(condition, then), (!condition, otherwise)] {
                    sat.add(&[!side, !value, gate]);
                    sat.add(&[!side, value, !gate]);
                }
            }
        }
    }

    /// Whether the clauses can hold with the assumptions, taking facts as they come. `None` if the work ran out.
    pub(super) fn satisfy(&mut self, assumptions: &[Lit], work: &mut u64) -> Option<bool> {
        assumptions.iter().for_each(|&lit| self.encode(lit));
        let literals: Vec<_> = assumptions.iter().filter_map(|&lit| self.sat.literal(lit)).collect();
        // The solver can only be stopped by a count of conflicts, whose cost varies widely. So each stretch is given
        // as many as the last one suggests that there is work for.
        let mut conflicts = FIRST_STRETCH;
        loop {
            let before = self.work();
            self.sat.solver.cb_mut().left = conflicts;
            let verdict = self.sat.solver.solve_limited(&literals);
            let spent = (self.work() - before).max(1);
            *work = if self.sat.solver.cb().is_stopped() { 0 } else { work.saturating_sub(spent) };
            if verdict != lbool::UNDEF || *work == 0 {
                return (verdict != lbool::UNDEF).then_some(verdict == lbool::TRUE);
            }
            conflicts = (conflicts.saturating_mul(*work) / spent).clamp(1, 8 * conflicts);
        }
    }

    /// The work of solving so far. A unit takes about a microsecond, and is counted rather than timed so that giving up
    /// repeats from run to run.
    pub fn work(&self) -> u64 {
        self.sat.solver.num_propagations() / 4 + self.sat.solver.num_conflicts() * 20
    }
}
