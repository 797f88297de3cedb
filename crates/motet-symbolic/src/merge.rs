//! Joining values that come from different branches, so that the number of alternatives stays small.

use std::rc::Rc;

use indexmap::IndexMap;
use motet_finder::{Form, Lit, Term};
use rustc_hash::FxBuildHasher;

use crate::Evaluator;
use crate::value::{Access, Entries, Identity, Item, List, Sym, Table};

/// Numbers or strings that are kept apart. More become one term.
const MOST_CONSTANTS: usize = 16;
const COMPARISONS_PER_STEP: usize = 128;

impl Evaluator<'_> {
    /// The term for a number, a string or the like.
    pub(crate) fn term(&mut self, item: &Item) -> Option<(Form, Term)> {
        match item {
            Item::Term(form, term) => Some((*form, *term)),
            Item::Known(value) => Form::of(value).map(|(form, scalar)| (form, self.logic().constant(scalar))),
            _ => None,
        }
    }

    pub(crate) fn item(&mut self, form: Form, term: Term) -> Item {
        self.logic().as_constant(term).map_or(Item::Term(form, term), |scalar| Item::Known(form.value(scalar)))
    }

    pub(crate) fn text_item(&mut self, text: Term) -> Sym {
        self.item(Form::Text, text).into()
    }

    /// Each item once, under the condition that any of its entries holds.
    pub(crate) fn gather(&mut self, cases: impl IntoIterator<Item = (Lit, Item)>) -> Vec<(Lit, Item)> {
        let mut gathered: IndexMap<Identity, (Lit, Item), FxBuildHasher> = IndexMap::default();
        for (lit, item) in cases.into_iter().filter(|case| case.0 != Lit::FALSE) {
            let known = &mut gathered.entry(item.identity()).or_insert((Lit::FALSE, item)).0;
            *known = self.or(*known, lit);
        }
        gathered.into_values().collect()
    }

    /// The value with these alternatives, which must exclude each other.
    pub(crate) fn join(&mut self, cases: impl IntoIterator<Item = (Lit, Item)>) -> Sym {
        let mut cases = self.gather(cases);
        let mut index = 0;
        while index + 1 < cases.len() {
            self.absorb_alike(&mut cases, index);
            index += 1;
        }
        // Where no alternative holds the run has failed, and the value does not matter.
        match &mut cases[..] {
            [only] => only.0 = Lit::TRUE,
            [first, second] if first.1.known().is_some_and(|value| value.is_true()) || second.1.is_null() => {
                second.0 = !first.0
            }
            [first, second] => first.0 = !second.0,
            _ => {}
        }
        Sym(cases.into_iter().filter(|case| case.0 != Lit::FALSE).collect())
    }

    /// Makes one of the alternative at `index` and the later ones that are terms of its form, lists of its kind or maps.
    fn absorb_alike(&mut self, cases: &mut Vec<(Lit, Item)>, index: usize) {
        let first = &cases[index].1;
        let is_alike = |other: &Item| match (first, other) {
            (Item::List(a), Item::List(b)) => {
                can_merge(a) && can_merge(b) && (a.kind, a.equality) == (b.kind, b.equality) && same_access(a, b)
            }
            (Item::Table(a), Item::Table(b)) => [a, b].iter().all(|it| !it.is_tuple && it.access == Access::Constant),
            _ => first.form().is_some() && first.form() == other.form(),
        };
        if first.object().is_some() {
            return;
        }
        // What cannot be merged, such as a tuple, doubles in each round of a loop.
        self.steps = self.steps.saturating_add(cases.len() / COMPARISONS_PER_STEP);
        let alike: Vec<_> = (index + 1..cases.len()).filter(|&other| is_alike(&cases[other].1)).collect();
        if alike.len() < MOST_CONSTANTS && alike.iter().chain([&index]).all(|&other| cases[other].1.known().is_some()) {
            return;
        }
        for (removed, other) in alike.into_iter().enumerate() {
            let (lit, item) = cases.remove(other - removed);
            let (so_far, merged) = cases[index].clone();
            cases[index] = (self.or(so_far, lit), self.either(lit, &item, &merged));
        }
    }

    fn either(&mut self, condition: Lit, then: &Item, otherwise: &Item) -> Item {
        if let (Item::List(a), Item::List(b)) = (then, otherwise) {
            let entries = self.either_entries(condition, &a.entries.borrow(), &b.entries.borrow());
            let access =
                if let Access::Changeable(_, time) = b.access { Access::Changeable(Lit::TRUE, time) } else { b.access };
            return Item::list(a.kind, a.equality, access, entries);
        }
        if let (Item::Table(a), Item::Table(b)) = (then, otherwise) {
            return Item::Table(Rc::new(self.either_map(condition, a, b)));
        }
        match self.term(then).zip(self.term(otherwise)) {
            Some(((form, a), (_, b))) => {
                let term = self.logic().either(condition, a, b);
                self.item(form, term)
            }
            None => then.clone(),
        }
    }

    /// The keys that both start with are kept once, so a map that grows in a loop stays linear.
    fn either_map(&mut self, condition: Lit, a: &Table, b: &Table) -> Table {
        let (then, otherwise) = (a.entries.borrow().clone(), b.entries.borrow().clone());
        let shared = then.iter().zip(&otherwise).take_while(|(a, b)| a.1.identity() == b.1.identity()).count();
        let mut entries = Vec::new();
        for (a, b) in then.iter().zip(&otherwise).take(shared) {
            let value = self.merge(condition, a.2.clone(), b.2.clone());
            entries.push((self.logic().choose(condition, a.0, b.0), a.1.clone(), value));
        }
        for (side, own) in [(condition, then), (!condition, otherwise)] {
            entries.extend(own.into_iter().skip(shared).map(|(lit, key, value)| (self.and(side, lit), key, value)));
        }
        Table { is_tuple: false, entries: entries.into(), access: Access::Constant }
    }

    /// What two lists start and end with is kept once, so a list that grows in a loop stays linear.
    pub(crate) fn either_entries(&mut self, condition: Lit, a: &Entries, b: &Entries) -> Entries {
        let same = |(a, b): &(&(Lit, Item), &(Lit, Item))| a.1.identity() == b.1.identity();
        let start = a.items.iter().zip(&b.items).take_while(same).count();
        let end = a.items[start..].iter().rev().zip(b.items[start..].iter().rev()).take_while(same).count();
        let (end_a, end_b) = (a.items.len() - end, b.items.len() - end);
        let places = ((0..start).map(|index| (Some(index), Some(index))))
            .chain((start..end_a).map(|index| (Some(index), None)))
            .chain((start..end_b).map(|index| (None, Some(index))))
            .chain((0..end).map(|index| (Some(end_a + index), Some(end_b + index))));
        let mut all =
            Entries { distinct: a.distinct && b.distinct, arbitrary: a.arbitrary || b.arbitrary, ..Entries::default() };
        for (in_a, in_b) in places {
            let [then, otherwise] =
                [(a, in_a), (b, in_b)].map(|(list, at)| at.map_or(Lit::FALSE, |at| list.items[at].0));
            let Some((list, index)) = in_a.map(|at| (a, at)).or(in_b.map(|at| (b, at))) else { continue };
            let route = list.route(index);
            let is_agreed = in_b.is_none_or(|at| b.route(at) == route);
            all.push(
                self.logic().choose(condition, then, otherwise),
                list.items[index].1.clone(),
                route.filter(|_| is_agreed),
            );
        }
        all
    }

    /// Entries or alternatives that hold only where `guard` does too.
    pub(crate) fn guarded(&mut self, guard: Lit, cases: impl IntoIterator<Item = (Lit, Item)>) -> Vec<(Lit, Item)> {
        cases.into_iter().map(|(lit, item)| (self.and(guard, lit), item)).filter(|case| case.0 != Lit::FALSE).collect()
    }

    pub(crate) fn merge(&mut self, condition: Lit, then: Sym, otherwise: Sym) -> Sym {
        let mut cases = self.guarded(!condition, otherwise.0);
        cases.extend(self.guarded(condition, then.0));
        self.join(cases)
    }

    /// The value of entries that exclude each other, or null where none holds.
    pub(crate) fn or_null(&mut self, cases: Vec<(Lit, Item)>) -> Sym {
        let is_there = self.any(cases.iter().map(|case| case.0));
        self.join(cases.into_iter().chain([(!is_there, Item::NULL)]))
    }

    /// Leaves each entry only where none before it is there. It gives where any is.
    pub(crate) fn keep_first(&mut self, entries: &mut [(Lit, Item)]) -> Lit {
        entries.iter_mut().fold(Lit::FALSE, |is_taken, (lit, _)| {
            let is_there = *lit;
            *lit = self.and(is_there, !is_taken);
            self.or(is_taken, is_there)
        })
    }

    /// The entries in no particular order, each element once if that loses nothing.
    pub(crate) fn unordered(&mut self, entries: &Entries) -> Vec<(Lit, Item)> {
        if entries.distinct { self.gather(entries.items.iter().cloned()) } else { entries.items.clone() }
    }
}

/// A list that can change may be merged only while nothing else holds it.
fn can_merge(list: &Rc<List>) -> bool {
    !matches!(list.access, Access::Changeable(..)) || Rc::strong_count(list) == 1
}

fn same_access(a: &List, b: &List) -> bool {
    std::mem::discriminant(&a.access) == std::mem::discriminant(&b.access)
}
