//! The order of lists.
//!
//! Extents and containments are in the order of the document. Atoms of one class can be taken to stand there in the
//! order of their numbers, so a list of one class needs no variables for its order.

use motet_model::{ClassId, FeatureId, FeatureKind, ObjectId};

use super::{Links, Universe};
use crate::{Lit, Term};

/// A list with more possible members keeps one order. Its entries would grow with the square.
const MOST_SORTED: usize = 24;

impl Universe {
    /// An atom's reference in order, and whether that is just one of the orders that it could have.
    pub fn list(&mut self, owner: ObjectId, feature: FeatureId) -> (Links, bool) {
        let row = self.row(owner, feature);
        let definition = &self.schema()[feature];
        let is_containment = definition.kind == FeatureKind::Containment;
        if !definition.many || row.len() < 2 || is_containment && self.is_of_one_class(&row) {
            return (row, false);
        }
        if !self.bounds.exact_order || row.len() > MOST_SORTED {
            return (row, true);
        }
        if !self.lists.contains_key(&(owner, feature)) {
            let list =
                if is_containment { self.in_document_order(&row) } else { self.in_free_order(&row, definition.upper) };
            self.lists.insert((owner, feature), list);
        }
        (self.lists[&(owner, feature)].clone(), false)
    }

    /// The instances of a class in order, and whether that is just one of the orders that they could have.
    pub fn extent(&mut self, input: usize, class: ClassId, exact: bool) -> (Links, bool) {
        let instances = self.instances(input, class, exact);
        self.document_order_matters |= self.bounds.exact_order;
        match self.is_of_one_class(&instances) {
            false if self.bounds.exact_order && instances.len() <= MOST_SORTED => {
                (self.in_document_order(&instances), false)
            }
            is_fixed => (instances.into(), !is_fixed),
        }
    }

    /// From now on, atoms of one class stand in a solution's document in the order of their numbers.
    pub fn keep_document_order(&mut self) {
        self.document_order_matters = true;
    }

    fn is_of_one_class(&self, members: &[(Lit, ObjectId)]) -> bool {
        members.windows(2).all(|pair| self.store.class_of(pair[0].1) == self.store.class_of(pair[1].1))
    }

    fn in_free_order(&mut self, members: &[(Lit, ObjectId)], upper: Option<u32>) -> Links {
        let length = upper.map_or(members.len(), |upper| members.len().min(upper as usize));
        let places: Vec<Vec<Lit>> =
            (0..length).map(|_| members.iter().map(|_| self.logic.variable()).collect()).collect();
        let mut previous_is_filled = Lit::TRUE;
        for place in &places {
            let filled = self.logic.at_least(place.iter().copied(), 2);
            self.logic.clause(&[!filled[2]]);
            self.logic.clause(&[!filled[1], previous_is_filled]);
            previous_is_filled = filled[1];
        }
        for (index, &(is_member, _)) in members.iter().enumerate() {
            let placed = self.logic.at_least(places.iter().map(|place| place[index]), 2);
            for clause in [&[!placed[2]][..], &[!placed[1], is_member], &[placed[1], !is_member]] {
                self.logic.clause(clause);
            }
        }
        places.into_iter().flat_map(|place| place.into_iter().zip(members.iter().map(|member| member.1))).collect()
    }

    fn in_document_order(&mut self, members: &[(Lit, ObjectId)]) -> Links {
        let mut entries = Vec::new();
        for &(is_member, object) in members {
            let mut earlier = Vec::new();
            for &(is_other_member, other) in members {
                let before = self.before(other, object);
                earlier.push(self.logic.and(is_other_member, before));
            }
            let reached = self.logic.at_least(earlier, members.len());
            entries.extend((0..members.len()).map(|position| {
                (position, self.logic.all([is_member, reached[position], !reached[position + 1]]), object)
            }));
        }
        entries.sort_by_key(|entry| entry.0);
        entries.into_iter().filter(|entry| entry.1 != Lit::FALSE).map(|(_, lit, object)| (lit, object)).collect()
    }

    /// Whether one atom stands before another in the document.
    pub(super) fn before(&mut self, a: ObjectId, b: ObjectId) -> Lit {
        if self.store.class_of(a) == self.store.class_of(b) {
            return (self.atoms[&a].index < self.atoms[&b].index).into();
        }
        let (first, second) = (self.rank(a), self.rank(b));
        // Equal ranks are told apart as decoding tells them apart.
        if self.store.class_of(a) < self.store.class_of(b) {
            !self.logic.less(second, first)
        } else {
            self.logic.less(first, second)
        }
    }

    fn rank(&mut self, object: ObjectId) -> Term {
        const RANKS: i128 = 64;
        if self.atoms[&object].rank.is_none() {
            let mut previous = self.logic.int(0);
            for sibling in &self.by_class[&(self.atoms[&object].input, self.store.class_of(object))] {
                let rank = self.logic.unknown_int(0, RANKS - 1, 0);
                let falls = self.logic.less(rank, previous);
                self.logic.require(!falls);
                self.atoms[sibling].rank = Some(rank);
                previous = rank;
            }
        }
        self.atoms[&object].rank.unwrap_or_else(|| self.logic.int(0))
    }

    /// The atoms that exist in the last solution, in the order that it claims for them.
    pub(super) fn solved_order(&self) -> Vec<ObjectId> {
        let mut valuation = self.logic.valuation();
        let mut key = |(&object, atom): (&ObjectId, &super::Atom)| {
            valuation.holds(atom.exists).then(|| {
                (atom.rank.map_or(0, |rank| valuation.int(rank)), self.store.class_of(object), atom.index, object)
            })
        };
        let mut present: Vec<_> = self.atoms.iter().filter_map(&mut key).collect();
        present.sort();
        present.into_iter().map(|key| key.3).collect()
    }

    /// Where the last solution claims an order that its tree does not have, teaches it why. Whether it did.
    pub(super) fn mend_document_order(&mut self) -> bool {
        if !self.document_order_matters {
            return false;
        }
        let (claimed, parents) = (self.solved_order(), self.solved_parents());
        // An atom's ancestors from the root down, and then the atom.
        let lineage = |object| {
            let mut lineage: Vec<_> =
                std::iter::successors(Some(object), |object| parents.get(object).map(|parent| parent.1)).collect();
            lineage.reverse();
            lineage
        };
        let slot = |store: &motet_model::Store, object| {
            parents.get(&object).and_then(|&(_, parent, feature)| {
                store.class(parent).containments.iter().position(|&own| own == feature)
            })
        };
        let position = |object| claimed.iter().position(|&other| other == object);
        let mut lemmas = Vec::new();
        for (index, &later) in claimed.iter().enumerate() {
            // Any pair out of order makes some neighbours among one input's atoms out of order.
            let Some(&earlier) =
                claimed[..index].iter().rfind(|&other| self.atoms[other].input == self.atoms[&later].input)
            else {
                continue;
            };
            let (a, b) = (lineage(later), lineage(earlier));
            let shared = a.iter().zip(&b).take_while(|(a, b)| a == b).count();
            let key =
                |lineage: &[ObjectId]| lineage.get(shared).map(|&object| (slot(&self.store, object), position(object)));
            if key(&a) > key(&b) {
                continue;
            }
            let mut lemma = vec![self.before(later, earlier), !self.atoms[&later].exists, !self.atoms[&earlier].exists];
            for &step in a[shared..].iter().chain(&b[shared..]) {
                lemma.push(parents.get(&step).map_or(self.atoms[&step].is_contained, |parent| !parent.0));
            }
            if let Some((&x, &y)) =
                a.get(shared).zip(b.get(shared)).filter(|&(&x, &y)| slot(&self.store, x) == slot(&self.store, y))
            {
                lemma.push(!self.before(x, y));
            }
            lemmas.push(self.logic.any(lemma));
        }
        lemmas.iter().for_each(|&lemma| self.logic.require(lemma));
        !lemmas.is_empty()
    }
}
