//! What decides the order of a list that is held in just one of its orders.
//!
//! A list that is filtered, mapped and joined from the input's lists has its elements in the order of their *routes*, as
//! words stand in a dictionary. So which of two elements comes first is either the same in every order, or decided by
//! one pair of members of one input list. Two lists that agree in one order, and in what decides, agree in all.

use std::rc::Rc;

use motet_finder::Lit;
use motet_model::{FeatureId, ObjectId};

use crate::Evaluator;
use crate::evaluator::Step;
use crate::value::{Entries, Item};

/// A list of the input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Base {
    /// Any extent or containment.
    Document,
    Links(ObjectId, FeatureId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Turn {
    /// Into a stretch of the list that stays together. Each has its own number.
    Part(u64),
    Member(Base, ObjectId),
}

/// Nothing, if it is not known.
pub(crate) type Route = Option<Rc<[Turn]>>;

#[derive(Clone, Debug, Default)]
pub(crate) struct Routes {
    /// One for each entry, with its object. They count only while they still fit the entries.
    each: Vec<(Option<ObjectId>, Route)>,
    /// Where a slot was given an element twice. Which of the two it keeps depends on the order.
    pub repeats: Option<Lit>,
}

/// What decides which of two elements comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Decider {
    Nothing,
    Pair(Base, [ObjectId; 2]),
    Unknown,
}

pub(crate) fn direct() -> Route {
    Some(Rc::default())
}

fn followed_by(first: &Route, rest: &[Turn]) -> Route {
    Some([first.as_ref()?, rest].concat().into())
}

impl Entries {
    /// A list of the input.
    pub fn of_input(links: &[(Lit, ObjectId)], arbitrary: bool, base: Base) -> Entries {
        let mut entries = Entries { arbitrary, ..Entries::default() };
        for &(lit, object) in links {
            entries.push(
                lit,
                object.into(),
                if arbitrary { Some([Turn::Member(base, object)].into()) } else { direct() },
            );
        }
        entries
    }

    /// The route of an entry, for a list that is made from this one.
    pub fn route(&self, index: usize) -> Route {
        if self.arbitrary && self.routes.repeats.is_some() { None } else { self.own_route(index) }
    }

    /// The same, where no element was given twice.
    pub fn own_route(&self, index: usize) -> Route {
        if self.arbitrary { self.noted_route(index)? } else { direct() }
    }

    fn noted_route(&self, index: usize) -> Option<Route> {
        let (object, route) = self.routes.each.get(index).filter(|_| self.routes.each.len() == self.items.len())?;
        (*object == self.items[index].1.object()).then(|| route.clone())
    }

    pub fn push(&mut self, lit: Lit, item: Item, route: Route) {
        if lit == Lit::FALSE {
            return;
        }
        if self.arbitrary || !self.routes.each.is_empty() || route.as_ref().is_none_or(|route| !route.is_empty()) {
            if self.routes.each.len() != self.items.len() {
                let each =
                    self.items.iter().enumerate().map(|(index, entry)| (entry.1.object(), self.own_route(index)));
                self.routes.each = each.collect();
            }
            self.routes.each.push((item.object(), route));
        }
        self.items.push((lit, item));
    }

    /// Other entries for some of the same elements, in the same order. Routes stay if there is one entry for each.
    pub fn with(&self, items: impl IntoIterator<Item = (Lit, Item)>) -> Entries {
        let mut entries = Entries { items: items.into_iter().collect(), routes: self.routes.clone(), ..*self };
        if entries.items.len() != self.items.len() {
            entries.forget_routes();
        }
        entries.drop_absent();
        entries
    }

    pub fn drop_absent(&mut self) {
        let mut lits = self.items.iter().map(|entry| entry.0);
        let fit = self.routes.each.len() == self.items.len();
        self.routes.each.retain(|_| fit && lits.next() != Some(Lit::FALSE));
        self.items.retain(|entry| entry.0 != Lit::FALSE);
    }

    pub fn forget_routes(&mut self) {
        self.routes.each.clear();
    }
}

impl Evaluator<'_> {
    /// Some lists one after the other, each in the place of an entry of `outer`.
    pub(crate) fn spliced(&mut self, outer: &Entries, parts: Vec<Entries>) -> Entries {
        let mut all =
            Entries { arbitrary: outer.arbitrary || parts.iter().any(|part| part.arbitrary), ..Entries::default() };
        if !all.arbitrary {
            return Entries::of(parts.into_iter().flat_map(|part| part.items));
        }
        for (index, part) in parts.iter().enumerate() {
            let start = outer.route(index);
            for ((lit, item), turns) in part.items.iter().zip(self.turns(part)) {
                all.push(*lit, item.clone(), turns.and_then(|turns| followed_by(&start, &turns)));
            }
        }
        all
    }

    pub(crate) fn concatenated(&mut self, parts: Vec<Entries>) -> Entries {
        self.spliced(&Entries::default(), parts)
    }

    /// Entries that are there only where `guard` holds too.
    pub(crate) fn only_where(&mut self, guard: Lit, entries: &Entries) -> Entries {
        entries.with(entries.items.iter().map(|(lit, item)| (self.and(guard, *lit), item.clone())))
    }

    /// The way to each entry of a list that is to be a stretch of another.
    pub(crate) fn turns(&mut self, entries: &Entries) -> Vec<Route> {
        if !entries.arbitrary {
            return vec![direct(); entries.items.len()];
        }
        let part = Some([Turn::Part(self.run.heap.tick())].into());
        (0..entries.items.len()).map(|index| followed_by(&part, &entries.route(index)?)).collect()
    }

    /// Runs code that adds elements to slots at the end of some more turns.
    pub(crate) fn along<T>(&mut self, turns: &Route, code: impl FnOnce(&mut Self) -> T) -> T {
        let longer = turns.as_ref().and_then(|turns| followed_by(&self.run.heap.route, turns));
        let outer = std::mem::replace(&mut self.run.heap.route, longer);
        let result = code(self);
        self.run.heap.route = outer;
        result
    }

    /// Runs one round of a loop. With turns, other rounds may really come before it that come after it here.
    pub(crate) fn in_turn<T>(&mut self, turns: Option<&Route>, round: impl FnOnce(&mut Self) -> Step<T>) -> Step<T> {
        let Some(turns) = turns else { return round(self) };
        let outer = std::mem::replace(&mut self.run.heap.is_in_round, true);
        let result = self.along(turns, |this| this.shuffled(Vec::new(), round));
        self.run.heap.is_in_round = outer;
        result
    }

    /// Notes that a template's text grows, which shows the order of the loops around it.
    pub(crate) fn note_writing(&mut self) {
        self.order_matters_if(self.run.heap.is_in_round.into());
    }

    pub(crate) fn decider(&self, first: &Route, second: &Route) -> Decider {
        let Some((first, second)) = first.as_ref().zip(second.as_ref()) else { return Decider::Unknown };
        let class = |object| self.universe.store.class_of(object);
        match first.iter().zip(second.iter()).find(|(a, b)| a != b) {
            // Atoms of one class stand in the document in the order of their numbers.
            Some((&Turn::Member(Base::Document, a), &Turn::Member(_, b))) if class(a) == class(b) => Decider::Nothing,
            Some((&Turn::Member(base, a), &Turn::Member(_, b))) => Decider::Pair(base, [a, b]),
            _ => Decider::Nothing,
        }
    }
}
