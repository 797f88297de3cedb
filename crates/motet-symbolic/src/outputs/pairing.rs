//! Pairing the objects of two outputs. No object ever has two partners at once, whatever is tried.

use indexmap::IndexMap;
use motet_finder::{Lit, Logic};
use motet_model::{FeatureId, FeatureKind};
use rustc_hash::FxBuildHasher;

use super::{Member, Outputs};
use crate::Evaluator;
use crate::evaluator::Step;
use crate::value::Entries;

/// The levels of containment that are paired by place.
const DEEPEST: usize = 10;

/// The number of a member of each side.
type Pair = [usize; 2];
type Guarded = IndexMap<Pair, Lit, FxBuildHasher>;

pub(super) struct Pairs {
    paired: Guarded,
    /// For each member: where it is there and has no partner, and how many partners it may have.
    open: [Vec<(Lit, usize)>; 2],
}

impl Pairs {
    fn new(outputs: &Outputs) -> Self {
        let open = outputs.sides.each_ref().map(|side| side.members.iter().map(|it| (it.is_there, 0)).collect());
        Pairs { paired: Guarded::default(), open }
    }

    pub fn all(&self) -> impl Iterator<Item = (Pair, Lit)> {
        self.paired.iter().map(|(&pair, &lit)| (pair, lit))
    }

    pub fn unpaired(&self) -> impl Iterator<Item = Lit> {
        self.open.iter().flatten().map(|open| open.0)
    }

    /// Where two members are partners, given that both are there and that every member has one.
    pub fn are_partners(&self, pair: Pair) -> Lit {
        let has_no_choice = (0..2).any(|side| self.open[side][pair[side]].1 == 1);
        self.paired.get(&pair).map_or(Lit::FALSE, |&lit| if has_no_choice { Lit::TRUE } else { lit })
    }

    fn openings(&self, pair: Pair) -> [Lit; 2] {
        [0, 1].map(|side| self.open[side][pair[side]].0)
    }

    /// Pairs two members where a condition holds and neither has a partner yet. It gives where that is.
    fn claim(&mut self, logic: &mut Logic, pair: Pair, condition: Lit) -> Lit {
        let [first, second] = self.openings(pair);
        let claimed = logic.all([first, second, condition]);
        if claimed != Lit::FALSE {
            let known = self.paired.entry(pair).or_insert(Lit::FALSE);
            let is_new = *known == Lit::FALSE;
            *known = logic.or(*known, claimed);
            for (side, member) in self.open.iter_mut().zip(pair) {
                let (open, partners) = &mut side[member];
                (*open, *partners) = (logic.and(*open, !claimed), *partners + usize::from(is_new));
            }
        }
        claimed
    }
}

/// The members of the two sides that have one model, one class and one key, in the order made.
fn candidates<K: std::hash::Hash + Eq>(outputs: &Outputs, key: impl Fn(&Member) -> K) -> Vec<Pair> {
    let mut groups = IndexMap::<_, [Vec<usize>; 2], FxBuildHasher>::default();
    for (side, output) in outputs.sides.iter().enumerate() {
        for (number, member) in output.members.iter().enumerate() {
            let group = (member.model, member.class, member.is_shared.then_some(member.object), key(member));
            groups.entry(group).or_default()[side].push(number);
        }
    }
    groups.values().flat_map(|[old, new]| old.iter().flat_map(move |&a| new.iter().map(move |&b| [a, b]))).collect()
}

impl Evaluator<'_> {
    pub(super) fn pair_by_origin(&mut self, outputs: &Outputs) -> Step<Pairs> {
        let (mut pairs, candidates) = (Pairs::new(outputs), candidates(outputs, |member| member.origin));
        self.spend(candidates.len())?;
        // Two that exist on the very same inputs need no formula, and all the more if their attributes are the same terms.
        for needs_same_terms in [true, false] {
            for &pair in &candidates {
                let [first, second] = pairs.openings(pair);
                if first == second
                    && first != Lit::FALSE
                    && (!needs_same_terms || self.same_attributes(outputs, &pairs, pair)? == Lit::TRUE)
                {
                    pairs.claim(self.logic(), pair, Lit::TRUE);
                }
            }
        }
        for pair in candidates {
            pairs.claim(self.logic(), pair, Lit::TRUE);
        }
        Ok(pairs)
    }

    pub(super) fn pair_by_place(&mut self, outputs: &Outputs) -> Step<Pairs> {
        let (mut pairs, mut roots) = (Pairs::new(outputs), candidates(outputs, |_| ()));
        self.spend(roots.len())?;
        roots.sort_by_key(|&pair| matches!(outputs.members(pair), [old, new] if old.origin != new.origin));
        let mut level = Guarded::default();
        for pair in roots {
            let [old, new] = outputs.members(pair);
            let are_roots = self.and(old.is_root, new.is_root);
            if are_roots != Lit::FALSE {
                let are_alike = if old.is_shared { Lit::TRUE } else { self.same_attributes(outputs, &pairs, pair)? };
                let fit = self.and(are_roots, are_alike);
                level.insert(pair, pairs.claim(self.logic(), pair, fit));
            }
        }
        for _ in 0..DEEPEST {
            let mut below = Guarded::default();
            for (parents, are_paired) in level.into_iter().filter(|(_, lit)| *lit != Lit::FALSE) {
                let [old, new] = outputs.members(parents);
                for ((feature, first), (_, second)) in old.slots.iter().zip(&new.slots) {
                    for (pair, is_aligned) in self.aligned(outputs, &pairs, *feature, [first, second])? {
                        let (known, here) = (below.entry(pair).or_insert(Lit::FALSE), self.and(are_paired, is_aligned));
                        *known = self.or(*known, here);
                    }
                }
            }
            below.iter_mut().for_each(|(&pair, lit)| *lit = pairs.claim(self.logic(), pair, *lit));
            level = below;
        }
        Ok(pairs)
    }

    /// The children in two slots that stand at the same position or, where order does not count, look alike.
    fn aligned(
        &mut self,
        outputs: &Outputs,
        pairs: &Pairs,
        feature: FeatureId,
        slots: [&Entries; 2],
    ) -> Step<Vec<(Pair, Lit)>> {
        if self.schema()[feature].kind != FeatureKind::Containment {
            return Ok(Vec::new());
        }
        let most = slots.map(|slot| self.unordered(slot).len()).into_iter().min().unwrap_or(0);
        let places = match self.is_ordered_slot(outputs, feature) {
            true => self.positions(slots[0], most)?.at.into_iter().zip(self.positions(slots[1], most)?.at).collect(),
            false => vec![(self.unordered(slots[0]), self.unordered(slots[1]))],
        };
        let mut aligned = Vec::new();
        for (olds, news) in places {
            self.spend(olds.len() * news.len())?;
            for (old, new) in olds.iter().flat_map(|old| news.iter().map(move |new| (old, new))) {
                let numbers = old.1.object().zip(new.1.object()).map(|objects| outputs.numbers(objects.into()));
                let Some([Some(first), Some(second)]) = numbers else { continue };
                let pair = [first, second];
                if matches!(outputs.members(pair), [a, b] if a.class == b.class && !a.is_shared && !b.is_shared) {
                    let are_alike = match self.is_ordered_slot(outputs, feature) {
                        true => Lit::TRUE,
                        false => self.same_attributes(outputs, pairs, pair)?,
                    };
                    aligned.push((pair, self.logic().all([old.0, new.0, are_alike])));
                }
            }
        }
        Ok(aligned)
    }

    /// Whether two members of one class agree in their single-valued attributes.
    fn same_attributes(&mut self, outputs: &Outputs, pairs: &Pairs, pair: Pair) -> Step<Lit> {
        let [old, new] = outputs.members(pair);
        let mut all = Lit::TRUE;
        for ((feature, first), (_, second)) in old.slots.iter().zip(&new.slots) {
            let definition = &self.schema()[*feature];
            if definition.kind == FeatureKind::Attribute && !definition.many && all != Lit::FALSE {
                let same = self.same_slot(outputs, pairs, *feature, [first, second])?;
                all = self.and(all, same);
            }
        }
        Ok(all)
    }
}
