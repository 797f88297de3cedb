//! Boolean circuits. Equal gates are shared, and constants are folded away.

use std::ops::Not;

use super::Logic;

/// A node of the circuit, or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Lit(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Node {
    False,
    /// With the value that the solver tries first.
    Variable(bool),
    And(Lit, Lit),
    Choice(Lit, Lit, Lit),
    /// An index into the terms' facts.
    Fact(u32),
}

impl Lit {
    pub const FALSE: Lit = Lit(0);
    pub const TRUE: Lit = Lit(1);

    pub(super) fn node(self) -> usize {
        (self.0 >> 1) as usize
    }

    pub(super) fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    /// The literal if `truth`, else its negation.
    pub fn is(self, truth: bool) -> Lit {
        if truth { self } else { !self }
    }
}

impl From<bool> for Lit {
    fn from(truth: bool) -> Self {
        Lit::TRUE.is(truth)
    }
}

impl Not for Lit {
    type Output = Lit;

    fn not(self) -> Lit {
        Lit(self.0 ^ 1)
    }
}

/// How far below a conjunction [`Logic::and`] looks for what it already says.
const LOOK_AHEAD: u32 = 3;

impl Logic {
    pub(super) fn push_node(&mut self, node: Node) -> Lit {
        self.nodes.push(node);
        Lit((self.nodes.len() as u32 - 1) << 1)
    }

    fn shared(&mut self, node: Node) -> Lit {
        if let Some(&known) = self.known_nodes.get(&node) {
            return known;
        }
        let lit = self.push_node(node);
        self.known_nodes.insert(node, lit);
        lit
    }

    /// A free variable, false unless something needs it true.
    pub fn variable(&mut self) -> Lit {
        self.push_node(Node::Variable(false))
    }

    /// Whether `premise` plainly has `consequence` among its conjuncts.
    fn says(&self, premise: Lit, consequence: Lit, depth: u32) -> bool {
        premise == consequence
            || match self.nodes[premise.node()] {
                Node::And(a, b) if depth > 0 && !premise.is_negated() && consequence.node() < premise.node() => {
                    self.says(a, consequence, depth - 1) || self.says(b, consequence, depth - 1)
                }
                _ => false,
            }
    }

    /// Whether a look at the top of the two shows that they cannot both hold.
    fn excludes(&self, a: Lit, b: Lit) -> bool {
        self.says(a, !b, LOOK_AHEAD)
            || match self.nodes[b.node()] {
                Node::And(x, y) if !b.is_negated() => self.says(a, !x, LOOK_AHEAD) || self.says(a, !y, LOOK_AHEAD),
                _ => false,
            }
    }

    pub fn and(&mut self, a: Lit, b: Lit) -> Lit {
        let (low, high) = (a.min(b), a.max(b));
        if low == Lit::TRUE || self.says(high, low, LOOK_AHEAD) {
            return high;
        }
        if low == Lit::FALSE || self.excludes(high, low) || self.excludes(low, high) {
            return Lit::FALSE;
        }
        if self.says(!high, !low, LOOK_AHEAD) {
            return low;
        }
        // Joining the two sides of a branch gives back its guard.
        if let (Node::And(w, x), Node::And(y, z), true, true) =
            (self.nodes[low.node()], self.nodes[high.node()], low.is_negated(), high.is_negated())
            && let Some((common, _)) =
                [(w, x), (x, w)].into_iter().find(|&(same, other)| (y, z) == (same, !other) || (z, y) == (same, !other))
        {
            return !common;
        }
        self.shared(Node::And(low, high))
    }

    pub fn or(&mut self, a: Lit, b: Lit) -> Lit {
        !self.and(!a, !b)
    }

    pub fn implies(&mut self, premise: Lit, consequence: Lit) -> Lit {
        self.or(!premise, consequence)
    }

    pub fn choose(&mut self, condition: Lit, then: Lit, otherwise: Lit) -> Lit {
        match (then, otherwise) {
            _ if condition == Lit::TRUE || then == otherwise => then,
            _ if condition.is_negated() => self.choose(!condition, otherwise, then),
            _ if condition == Lit::FALSE => otherwise,
            (Lit::TRUE, _) => self.or(condition, otherwise),
            (Lit::FALSE, _) => self.and(!condition, otherwise),
            (_, Lit::TRUE) => self.or(!condition, then),
            (_, Lit::FALSE) => self.and(condition, then),
            _ if then.node() == condition.node() => self.choose(condition, (then == condition).into(), otherwise),
            _ if otherwise.node() == condition.node() => self.choose(condition, then, (otherwise != condition).into()),
            _ if then.is_negated() => !self.shared(Node::Choice(condition, !then, !otherwise)),
            _ => self.shared(Node::Choice(condition, then, otherwise)),
        }
    }

    pub fn same(&mut self, a: Lit, b: Lit) -> Lit {
        self.choose(a.min(b), a.max(b), !a.max(b))
    }

    pub fn all(&mut self, lits: impl IntoIterator<Item = Lit>) -> Lit {
        lits.into_iter().fold(Lit::TRUE, |all, lit| self.and(all, lit))
    }

    pub fn any(&mut self, lits: impl IntoIterator<Item = Lit>) -> Lit {
        !self.all(lits.into_iter().map(Not::not))
    }

    /// For each count from 0 to `most`, whether at least so many of `lits` hold.
    pub fn at_least(&mut self, lits: impl IntoIterator<Item = Lit>, most: usize) -> Vec<Lit> {
        let mut reached = vec![Lit::FALSE; most + 1];
        reached[0] = Lit::TRUE;
        lits.into_iter().for_each(|lit| self.count_one_more(&mut reached, lit));
        reached
    }

    /// Whether two or more of the literals hold.
    pub fn several(&mut self, lits: impl IntoIterator<Item = Lit>) -> Lit {
        self.at_least(lits, 2)[2]
    }

    /// Adds a literal to those that a result of [`Logic::at_least`] counts.
    pub fn count_one_more(&mut self, reached: &mut [Lit], lit: Lit) {
        for count in (1..reached.len()).rev() {
            let carried = self.and(reached[count - 1], lit);
            reached[count] = self.or(reached[count], carried);
        }
    }
}
