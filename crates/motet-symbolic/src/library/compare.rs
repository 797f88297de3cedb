//! Equality and order.

use std::cmp::Ordering;

use motet_base::deeper;
use motet_finder::{Lit, Term};
use motet_ir::{CollectionKind, Equality, Op, Value};

use super::Meant;
use super::lifting::sample_of;
use crate::Evaluator;
use crate::evaluator::Step;
use crate::value::{Entries, Item, Sym, Table};

/// Two values that have an order, as two integers or two strings.
#[derive(Clone, Copy)]
pub(crate) struct Pair {
    a: Term,
    b: Term,
    /// How they compare when the terms are equal. A constant may lie between two values of the other side's form.
    tie: Ordering,
}

impl Evaluator<'_> {
    /// Two numbers or two values of one form, if their order can be encoded.
    pub(crate) fn pair(&mut self, a: &Item, b: &Item) -> Option<Pair> {
        let ((first, x), (second, y)) = self.term(a).zip(self.term(b))?;
        match (a, b) {
            _ if first == second || first.is_integer() && second.is_integer() => {
                Some(Pair { a: x, b: y, tie: Ordering::Equal })
            }
            _ if !first.is_number() || !second.is_number() => None,
            (_, Item::Known(constant)) if a.known().is_none() || first.is_real() => {
                let number = constant.as_f64()?;
                let (nearest, value) = match first.is_real() {
                    true => first.rank(number).map(|rank| (rank, first.real(rank)))?,
                    false => (number as i128, number.trunc()),
                };
                Some(Pair {
                    a: x,
                    b: self.logic().int(nearest.clamp(-1 << 100, 1 << 100)),
                    tie: value.partial_cmp(&number)?,
                })
            }
            (Item::Known(_), _) => self.pair(b, a).map(|Pair { a, b, tie }| Pair { a: b, b: a, tie: tie.reverse() }),
            _ => None,
        }
    }

    pub(crate) fn is_ordered(&mut self, pair: Pair, order: Ordering) -> Lit {
        let logic = self.logic();
        match order {
            Ordering::Equal if pair.tie == order => logic.equal(pair.a, pair.b),
            Ordering::Equal => Lit::FALSE,
            Ordering::Less if pair.tie == order => !logic.less(pair.b, pair.a),
            Ordering::Less => logic.less(pair.a, pair.b),
            Ordering::Greater if pair.tie == order => !logic.less(pair.a, pair.b),
            Ordering::Greater => logic.less(pair.b, pair.a),
        }
    }

    pub(super) fn compare(&mut self, op: &'static Op, a: &Item, b: &Item) -> Meant {
        let args = [a.clone(), b.clone()];
        if let Some((first, second)) = a.form().zip(b.form()).filter(|&(a, b)| a == b || a.is_number() && b.is_number())
        {
            let Some(pair) = self.pair(a, b) else { return Ok(None) };
            let [less, equal, greater] = [(1, 2), (1, 1), (2, 1)]
                .map(|(x, y)| self.try_on(op, &[sample_of(first, x), sample_of(second, y)]).ok());
            let Some(((less, equal), greater)) = less.zip(equal).zip(greater) else { return self.fail().map(Some) };
            let agree = |a: &Value, b: &Value| Equality::Java.holds(a, b);
            // Asking only what tells the results apart keeps strings that are just tested for equality cheap.
            let (order, then, otherwise) = match () {
                () if agree(&less, &greater) && agree(&less, &equal) => return Ok(Some(Sym::known(less))),
                () if agree(&less, &greater) => (Ordering::Equal, equal, Sym::known(less)),
                () if agree(&equal, &greater) => (Ordering::Less, less, Sym::known(equal)),
                () if agree(&equal, &less) => (Ordering::Greater, greater, Sym::known(equal)),
                () => {
                    let is_less = self.is_ordered(pair, Ordering::Less);
                    (Ordering::Equal, equal, self.merge(is_less, Sym::known(less), Sym::known(greater)))
                }
            };
            let holds = self.is_ordered(pair, order);
            return Ok(Some(self.merge(holds, Sym::known(then), otherwise)));
        }
        let is_compound = |item: &Item| !matches!(item, Item::Known(_) | Item::Term(..));
        if !is_compound(a) || !is_compound(b) {
            return self.as_on_samples(op, &args).map(Some);
        }
        // The samples are both empty, so if they count as different, it is for their kinds.
        let [on_equal, on_samples, on_unequal] = [[1.into(), 1.into()], args.clone(), [1.into(), 2.into()]]
            .map(|args| self.probe(op, &args).ok()?.as_bool());
        if on_samples != on_equal || on_equal == on_unequal {
            return self.as_on_samples(op, &args).map(Some);
        }
        let same = self.same(a, b, if op.name.starts_with("ocl::") { Equality::Ocl } else { Equality::Java })?;
        Ok(Some(Sym::boolean(same.is(on_equal == Some(true)))))
    }

    /// Whether two items count as one in a collection.
    pub(crate) fn same(&mut self, a: &Item, b: &Item, equality: Equality) -> Step<Lit> {
        match (a, b) {
            (Item::Known(a), Item::Known(b)) => Ok(equality.holds(a, b).into()),
            _ if a.identity() == b.identity() => Ok(Lit::TRUE),
            (Item::Table(a), Item::Table(b)) if a.is_tuple == b.is_tuple => {
                self.spend(10).and_then(|()| deeper(|| self.same_table(a, b, equality)))
            }
            _ if a.is_collection() && b.is_collection() => {
                self.spend(10).and_then(|()| deeper(|| self.same_collection(a, b, equality)))
            }
            _ => {
                let Some((first, second)) = a.form().zip(b.form()) else { return Ok(Lit::FALSE) };
                if !equality.holds(&sample_of(first, 1), &sample_of(second, 1)) {
                    return Ok(Lit::FALSE);
                }
                match self.pair(a, b) {
                    Some(pair) => Ok(self.is_ordered(pair, Ordering::Equal)),
                    None => self.give_up("comparing numbers of two kinds").map(|_| Lit::FALSE),
                }
            }
        }
    }

    pub(crate) fn same_value(&mut self, a: &Sym, b: &Sym, equality: Equality) -> Step<Lit> {
        let entries = Entries::of(b.0.clone());
        Ok(self.each(a.clone(), |this, item| this.includes(&entries, &item, equality).map(Sym::boolean))?.is(true))
    }

    /// For each entry, whether it is there and equals an item.
    pub(crate) fn matches(&mut self, entries: &[(Lit, Item)], wanted: &Item, equality: Equality) -> Step<Vec<Lit>> {
        entries.iter().map(|(lit, item)| self.same(item, wanted, equality).map(|same| self.and(*lit, same))).collect()
    }

    pub(crate) fn includes(&mut self, entries: &Entries, wanted: &Item, equality: Equality) -> Step<Lit> {
        self.matches(&entries.items, wanted, equality).map(|hits| self.any(hits))
    }

    /// Whether `inner` has only elements that `outer` has, or with `held` false only ones that it lacks.
    pub(crate) fn has_each(&mut self, outer: &Entries, inner: &Entries, held: bool, equality: Equality) -> Step<Lit> {
        self.spend(outer.items.len() * inner.items.len() / 8)?;
        self.unordered(inner).iter().try_fold(Lit::TRUE, |all, (lit, item)| {
            let is_held = self.includes(outer, item, equality)?;
            let fits = self.logic().implies(*lit, is_held.is(held));
            Ok(self.and(all, fits))
        })
    }

    fn same_collection(&mut self, a: &Item, b: &Item, equality: Equality) -> Step<Lit> {
        let [first, second] =
            [a, b].map(|item| self.sample(item).collection_kind(self.schema()).unwrap_or(CollectionKind::Bag));
        let are_java_sets = equality == Equality::Java && first.is_unique() && second.is_unique();
        if first != second && !are_java_sets {
            return Ok(Lit::FALSE);
        }
        let (a, b) = (self.entries(a)?, self.entries(b)?);
        let same = &mut |this: &mut Self, a: &Item, b: &Item| this.same(a, b, equality);
        if first.is_ordered() && !are_java_sets {
            self.same_sequence(&a, &b, same)
        } else {
            self.same_bag(&a, &b, equality)
        }
    }

    /// Whether two lists have equal elements in the same order.
    pub(crate) fn same_sequence(
        &mut self,
        a: &Entries,
        b: &Entries,
        same: &mut dyn FnMut(&mut Self, &Item, &Item) -> Step<Lit>,
    ) -> Step<Lit> {
        self.observe_order(a);
        self.observe_order(b);
        let mut shared = 0;
        while let Some((x, y)) = a.items.get(shared).zip(b.items.get(shared)).filter(|(x, y)| x.0 == y.0) {
            if same(self, &x.1, &y.1)? != Lit::TRUE {
                break;
            }
            shared += 1;
        }
        let (a, b) = (&a.items[shared..], &b.items[shared..]);
        self.spend(a.len() * b.len())?;
        // For each start in `b`: whether the rest of it equals the part of `a` seen so far, from the end.
        let mut rest = vec![Lit::TRUE; b.len() + 1];
        for (index, entry) in b.iter().enumerate().rev() {
            rest[index] = self.and(!entry.0, rest[index + 1]);
        }
        for (is_there, item) in a.iter().rev() {
            let mut with_it = vec![Lit::FALSE; b.len() + 1];
            for (index, (other_is_there, other)) in b.iter().enumerate().rev() {
                let pairs_up = same(self, item, other)?;
                let pairs_up = self.and(pairs_up, rest[index + 1]);
                with_it[index] = self.logic().choose(*other_is_there, pairs_up, with_it[index + 1]);
            }
            rest = with_it
                .into_iter()
                .zip(rest)
                .map(|(with, without)| self.logic().choose(*is_there, with, without))
                .collect();
        }
        Ok(rest[0])
    }

    /// Whether two lists have each element equally often.
    pub(crate) fn same_bag(&mut self, a: &Entries, b: &Entries, equality: Equality) -> Step<Lit> {
        if a.distinct && b.distinct {
            let (forwards, backwards) = (self.has_each(a, b, true, equality)?, self.has_each(b, a, true, equality)?);
            return Ok(self.and(forwards, backwards));
        }
        let elements = self.gather(a.items.iter().chain(&b.items).cloned());
        self.spend(elements.len() * (a.items.len() + b.items.len()))?;
        elements.iter().try_fold(Lit::TRUE, |all, (_, item)| {
            let (mine, theirs) = (self.matches(&a.items, item, equality)?, self.matches(&b.items, item, equality)?);
            let (mine, theirs) = (self.logic().count(mine), self.logic().count(theirs));
            let same = self.logic().equal(mine, theirs);
            Ok(self.and(all, same))
        })
    }

    fn same_table(&mut self, a: &Table, b: &Table, equality: Equality) -> Step<Lit> {
        let mut all = Lit::TRUE;
        for (one, other) in [(a, b), (b, a)] {
            self.look_inside(one.access);
            for (is_there, key, value) in one.entries.borrow().clone() {
                let (theirs, has_it) = self.get(other, &key)?;
                let same = self.same_value(&value, &theirs, equality)?;
                let same = self.and(has_it, same);
                let fits = self.logic().implies(is_there, same);
                all = self.and(all, fits);
            }
        }
        Ok(all)
    }
}
