//! Whether two slots hold the same, once objects are paired.

use indexmap::IndexMap;
use motet_finder::Lit;
use motet_ir::Equality;
use motet_model::compare::Order;
use motet_model::{FeatureId, ObjectId};
use rustc_hash::FxBuildHasher;

use super::{Outputs, Pairs};
use crate::Evaluator;
use crate::evaluator::Step;
use crate::routes::Decider;
use crate::value::{Entries, Item};

type Sameness<'s, 'e> = &'s mut dyn FnMut(&mut Evaluator<'e>, &Item, &Item) -> Step<Lit>;
/// The pairs of elements that change places with one pair of the input, each with where both are in the list.
type Swaps = IndexMap<(ObjectId, ObjectId), Lit, FxBuildHasher>;

impl<'e> Evaluator<'e> {
    pub(super) fn is_ordered_slot(&self, outputs: &Outputs, feature: FeatureId) -> bool {
        let definition = &self.schema()[feature];
        !definition.many || definition.ordered && outputs.order == Order::AsDeclared
    }

    pub(super) fn same_slot(
        &mut self,
        outputs: &Outputs,
        pairs: &Pairs,
        feature: FeatureId,
        [old, new]: [&Entries; 2],
    ) -> Step<Lit> {
        let same = &mut |this: &mut Self, a: &Item, b: &Item| this.same_datum(outputs, pairs, a, b);
        let definition = &self.schema()[feature];
        let (is_many, is_reference) = (definition.many, definition.is_reference());
        let counts_order = is_many && self.is_ordered_slot(outputs, feature);
        // It is enough that the two agree entry by entry, and that is what the solver can see soonest.
        let mut in_step = Lit::from(old.items.len() == new.items.len());
        for ((first, a), (second, b)) in old.items.iter().zip(&new.items) {
            if in_step != Lit::FALSE {
                let (are_equal, are_both) = (same(self, a, b)?, self.logic().same(*first, *second));
                let agree = self.logic().implies(*first, are_equal);
                in_step = self.logic().all([in_step, are_both, agree]);
            }
        }
        let in_any_way = match () {
            () if counts_order && is_reference && old.distinct => {
                let doubt = self.orders_may_differ([old, new], same)?;
                self.order_matters_if(doubt);
                let [old, new] = [old, new].map(|list| Entries::of(list.items.clone()));
                if in_step == Lit::TRUE { in_step } else { self.same_sequence(&old, &new, same)? }
            }
            () if counts_order => self.same_sequence(old, new, same)?,
            () if in_step == Lit::TRUE => Lit::TRUE,
            () if !is_many || old.distinct && new.distinct => self.same_set(old, new, same)?,
            () if is_reference => self.same_sequence(old, new, same)?,
            () => self.same_bag(old, new, Equality::Java)?,
        };
        Ok(self.or(in_step, in_any_way))
    }

    /// Where two lists of distinct objects that are the same in the order at hand may not be so in another.
    fn orders_may_differ(&mut self, lists: [&Entries; 2], same: Sameness<'_, 'e>) -> Step<Lit> {
        let mut doubts = Vec::new();
        let mut pairs = IndexMap::<Decider, [Swaps; 2], FxBuildHasher>::default();
        for (side, list) in lists.into_iter().enumerate().filter(|(_, list)| list.arbitrary) {
            self.spend(list.items.len().pow(2) / 4)?;
            doubts.extend(list.routes.repeats);
            let routes: Vec<_> = (0..list.items.len()).map(|index| list.own_route(index)).collect();
            for (later, (second, b)) in list.items.iter().enumerate() {
                for (earlier, (first, a)) in list.items[..later].iter().enumerate() {
                    match (self.decider(&routes[earlier], &routes[later]), a.object().zip(b.object())) {
                        (Decider::Nothing, _) => {}
                        (Decider::Unknown, _) | (_, None) => doubts.push(self.and(*first, *second)),
                        (decider, Some(objects)) => {
                            let any = pairs.entry(decider).or_default()[side].entry(objects).or_insert(Lit::FALSE);
                            let both = self.and(*first, *second);
                            *any = self.or(*any, both);
                        }
                    }
                }
            }
        }
        for [olds, news] in pairs.values() {
            let mut lacking: Vec<_> = olds.values().chain(news.values()).copied().collect();
            for (i, (old, first)) in olds.iter().enumerate() {
                for (j, (new, second)) in (olds.len()..).zip(news) {
                    let are_same =
                        [same(self, &old.0.into(), &new.0.into())?, same(self, &old.1.into(), &new.1.into())?];
                    for (index, other) in [(i, *second), (j, *first)] {
                        let is_met = self.logic().all([are_same[0], are_same[1], other]);
                        lacking[index] = self.and(lacking[index], !is_met);
                    }
                }
            }
            doubts.extend(lacking);
        }
        Ok(self.any(doubts))
    }

    fn same_datum(&mut self, outputs: &Outputs, pairs: &Pairs, old: &Item, new: &Item) -> Step<Lit> {
        if let Some(objects) = old.object().zip(new.object()) {
            return Ok(match outputs.numbers(objects.into()) {
                [Some(first), Some(second)] => pairs.are_partners([first, second]),
                [None, None] => (objects.0 == objects.1).into(),
                _ => Lit::FALSE,
            });
        }
        match old.known().zip(new.known()) {
            Some((old, new)) => Ok((old.to_datum() == new.to_datum()).into()),
            None => self.same(old, new, Equality::Java),
        }
    }

    /// Whether each element of either list is in the other.
    fn same_set(&mut self, old: &Entries, new: &Entries, same: Sameness<'_, 'e>) -> Step<Lit> {
        let (old, new) = (self.gather(old.items.iter().cloned()), self.gather(new.items.iter().cloned()));
        self.spend(old.len() * new.len())?;
        let mut lacking: Vec<_> = old.iter().chain(&new).map(|entry| entry.0).collect();
        for (i, (first, a)) in old.iter().enumerate() {
            for (j, (second, b)) in (old.len()..).zip(&new) {
                if self.and(*first, *second) != Lit::FALSE {
                    let are_equal = same(self, a, b)?;
                    for (index, other) in [(i, *second), (j, *first)] {
                        let is_met = self.and(other, are_equal);
                        lacking[index] = self.and(lacking[index], !is_met);
                    }
                }
            }
        }
        Ok(!self.any(lacking))
    }
}
