//! Models of many objects.
//!
//! A count of the atoms as a circuit makes the solver leave out all that it can, and then try every way to fit the rest
//! into too few places. So a small solution is grown instead, with its links held fixed, and the circuit is only made
//! when that gets stuck.

use motet_model::{ObjectId, ecore};

use super::Universe;
use crate::{Lit, Solution};

/// So few objects are counted from the start.
const FEW: usize = 8;

/// Where `holds` does, `least` of the atoms are to exist. The solver does not know that yet.
pub(super) struct Size {
    holds: Lit,
    least: usize,
    atoms: Vec<(Lit, ObjectId)>,
}

impl Universe {
    /// A formula that asks for at least so many objects in all inputs together. Its negation asks for nothing.
    pub fn has_objects(&mut self, least: usize) -> Lit {
        let inputs = (0..self.inputs.len()).filter(|_| least > 0);
        let atoms: Vec<_> = inputs.flat_map(|input| self.instances(input, ecore::OBJECT, false)).collect();
        if least <= FEW {
            return self.logic.at_least(atoms.into_iter().map(|atom| atom.0), least)[least];
        }
        let holds = self.logic.variable();
        self.sizes.push(Size { holds, least, atoms });
        holds
    }

    /// Whether the last solution is as large as it says, or could be grown to that. If not, the size is now encoded.
    pub(super) fn attain_sizes(&mut self, assumptions: &[Lit], work: &mut u64) -> bool {
        let mut valuation = self.logic.valuation();
        let mut is_short = |size: &Size| {
            valuation.holds(size.holds) && size.atoms.iter().filter(|atom| valuation.holds(atom.0)).count() < size.least
        };
        let Some(index) = self.sizes.iter().position(&mut is_short) else { return true };
        let (size, mut left) = (self.sizes.swap_remove(index), *work / 2);
        let is_grown = self.grow(&size, assumptions, &mut left);
        *work -= *work / 2 - left;
        if is_grown {
            self.sizes.push(size);
            return self.attain_sizes(assumptions, work);
        }
        let has_enough = self.logic.at_least(size.atoms.iter().map(|atom| atom.0), size.least)[size.least];
        self.logic.clause(&[!size.holds, has_enough]);
        false
    }

    /// Each round asks for one more object of every class that has not been refused one. A class waits for its
    /// subclasses, which fit the same places and offer more.
    fn grow(&mut self, size: &Size, assumptions: &[Lit], work: &mut u64) -> bool {
        let mut refused = Vec::new();
        loop {
            let mut valuation = self.logic.valuation();
            let (present, mut absent): (Vec<_>, Vec<_>) =
                size.atoms.iter().copied().partition(|atom| valuation.holds(atom.0));
            if present.len() >= size.least {
                return true;
            }
            let links = self.rows.values().flat_map(|row| row.iter()).filter(|link| valuation.holds(link.0));
            let kept: Vec<_> = present.iter().chain(links).map(|it| it.0).collect();
            absent.dedup_by_key(|atom| self.store.class_of(atom.1));
            loop {
                absent.retain(|atom| !refused.contains(&atom.0));
                let waits = |object| {
                    let class = self.store.class_of(object);
                    let mut others = absent.iter().map(|atom| self.store.class_of(atom.1));
                    others.any(|other| other != class && self.schema().conforms(other, class))
                };
                let next = absent.iter().filter(|atom| !waits(atom.1)).map(|atom| atom.0);
                let next: Vec<_> = next.take(size.least - present.len()).collect();
                if next.is_empty() {
                    return false;
                }
                let blamed = match self.solve_valid(&[assumptions, &kept, &next].concat(), work) {
                    Solution::Found => break,
                    Solution::None(blamed) => next.into_iter().rfind(|exists| blamed.contains(exists)),
                    Solution::Undecided(_) => None,
                };
                let Some(blamed) = blamed else { return false };
                refused.push(blamed);
            }
        }
    }
}
