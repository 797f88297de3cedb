//! What `select`, `forAll` and their like make of the values that their body gave.

use std::cmp::Ordering;

use motet_finder::Lit;
use motet_ir::{Collection, CollectionKind, Equality, Op, Value};

use super::Meaning;
use crate::Evaluator;
use crate::evaluator::Step;
use crate::value::{Entries, Item, Sym};

/// The entries that are sorted. The result has as many for each position.
const MOST_SORTED: usize = 36;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Finish {
    /// Keeps the elements that gave this truth.
    Filters(bool),
    /// One element that gave this truth settles the result.
    Decides(bool),
    Finds,
    One,
    Counts,
    IsUnique,
    Collects {
        flattens: bool,
    },
    Sorts,
    Ignores,
}

impl Finish {
    pub fn named(library: &str, name: &str) -> Option<Self> {
        Some(match name {
            "select" | "reject" => Finish::Filters(name == "select"),
            "exists" | "none" | "forAll" => Finish::Decides(name != "forAll"),
            "any" | "selectOne" => Finish::Finds,
            "one" => Finish::One,
            "countMatches" => Finish::Counts,
            "isUnique" => Finish::IsUnique,
            "collect" | "collectNested" => Finish::Collects { flattens: (library, name) == ("ocl", "collect") },
            "sortedBy" | "sortBy" => Finish::Sorts,
            "forEach" => Finish::Ignores,
            _ => return None,
        })
    }
}

/// One entry of an iteration's source.
pub(crate) struct Round {
    pub present: Lit,
    /// It is there, and the iteration has not stopped before it.
    pub reached: Lit,
    pub item: Item,
    pub value: Sym,
}

fn is_boolean(item: &Item) -> bool {
    item.known().and_then(Value::as_bool).is_some()
}

impl Evaluator<'_> {
    /// What an operation gives for a source of some elements whose body gave these values.
    fn on_results(&mut self, op: &Op, results: &[Value]) -> motet_ir::Outcome {
        let list = |items: Vec<Value>| {
            Value::from(Collection::from_distinct(CollectionKind::Sequence, Equality::Java, items.into()))
        };
        self.try_on(op, &[list((0..results.len() as i32).map(Value::from).collect()), list(results.to_vec())])
    }

    pub(crate) fn finish(&mut self, op: &'static Op, source: &Item, entries: &Entries, rounds: Vec<Round>) -> Step {
        let shape = [source.clone(), Item::sequence(Entries::default())];
        let finish = match self.meanings.of(op) {
            Meaning::Finish(finish) => finish,
            Meaning::Aql(_) => return self.collect_results(source, entries, rounds),
            Meaning::Writing(_) => return self.join_rounds(entries, &rounds),
            _ => return self.finish_as_it_is(op, source, rounds),
        };
        match finish {
            Finish::Decides(decisive) => return self.decide_by(op, decisive, entries, &rounds),
            Finish::Ignores => return Ok(Sym::null()),
            Finish::IsUnique => return self.are_unique(source, &rounds),
            Finish::Sorts => return self.sort(op, &shape, entries, &rounds),
            Finish::Collects { flattens } => {
                let values =
                    rounds.into_iter().map(|round| Entries::of(self.guarded(round.reached, round.value.0))).collect();
                let values = self.spliced(entries, values);
                let values = if flattens { self.leaves(values)? } else { values };
                return self.shaped_like(op, &shape, values);
            }
            _ => {}
        }
        let is_strict =
            self.on_results(op, &[Value::Null]).is_err() && self.on_results(op, &[Value::Null, true.into()]).is_err();
        let mut hits = Vec::new();
        for round in &rounds {
            let is_other = self.any(round.value.when(|item| is_strict && !is_boolean(item)));
            let fails = self.and(round.reached, is_other);
            self.fail_if(fails);
            hits.push(self.and(round.reached, round.value.is(true)));
        }
        let items = rounds.iter().map(|round| round.item.clone());
        let found = entries.with(hits.iter().copied().zip(items.clone()));
        match finish {
            Finish::Filters(true) => self.shaped_like(op, &shape, found),
            Finish::Filters(false) => {
                let kept: Vec<_> = rounds.iter().zip(hits).map(|(round, hit)| self.and(round.present, !hit)).collect();
                self.shaped_like(op, &shape, entries.with(kept.into_iter().zip(items)))
            }
            Finish::Finds => {
                // After an early stop only one element was found, but any that fits could have been the first.
                let fitting: Vec<_> = rounds.iter().map(|round| round.present).collect();
                let stops_early = rounds.iter().any(|round| round.present != round.reached);
                let has_rivals = self.logic().several(if stops_early { fitting } else { hits });
                let mut firsts = found.items;
                let is_found = self.keep_first(&mut firsts);
                let matters = self.logic().all([entries.arbitrary.into(), is_found, has_rivals]);
                self.order_matters_if(matters);
                let (first, nothing) =
                    (self.join(firsts), self.under(!is_found, |this| this.as_on_samples(op, &shape))?);
                Ok(self.merge(is_found, first, nothing))
            }
            _ => {
                let hits: Vec<_> = self.unordered(&found).into_iter().map(|entry| entry.0).collect();
                if finish == Finish::Counts {
                    return Ok(self.count(hits));
                }
                let reached = self.logic().at_least(hits, 2);
                Ok(Sym::boolean(self.and(reached[1], !reached[2])))
            }
        }
    }

    /// An operation that has no meaning here, which can still be run if nothing depends on the input.
    fn finish_as_it_is(&mut self, op: &'static Op, source: &Item, rounds: Vec<Round>) -> Step {
        let results: Vec<_> = rounds.into_iter().flat_map(|round| self.guarded(round.reached, round.value.0)).collect();
        self.without_meaning(op, &[source.clone(), Item::sequence(Entries::of(results))])
    }

    fn decide_by(&mut self, op: &'static Op, decisive: bool, entries: &Entries, rounds: &[Round]) -> Step {
        let [Ok(decided), Ok(undecided)] = [decisive, !decisive].map(|truth| self.on_results(op, &[truth.into()]))
        else {
            return self.give_up(op.short_name());
        };
        let (mut is_decided, mut is_null, mut is_failed, mut fails_first) =
            (Lit::FALSE, Lit::FALSE, Lit::FALSE, Lit::FALSE);
        for round in rounds {
            for (lit, item) in self.guarded(round.reached, round.value.0.clone()) {
                let sample = self.sample(&item);
                match self.on_results(op, std::slice::from_ref(&sample)) {
                    Ok(result) if result.as_bool() == decided.as_bool() => is_decided = self.or(is_decided, lit),
                    Ok(Value::Null) => is_null = self.or(is_null, lit),
                    Ok(_) => {}
                    // In OCL an element that decides makes up for one that fails, wherever it stands.
                    Err(_) if self.on_results(op, &[sample, decisive.into()]).is_ok() => {
                        is_failed = self.or(is_failed, lit)
                    }
                    Err(_) => {
                        let is_first = self.and(lit, !is_decided);
                        fails_first = self.or(fails_first, is_first);
                        self.under(lit, |this| {
                            this.observe_order(entries);
                            Ok(())
                        })?;
                    }
                }
            }
        }
        let fails = self.and(is_failed, !is_decided);
        let fails = self.or(fails, fails_first);
        self.fail_if(fails);
        let otherwise = self.merge(is_null, Sym::null(), Sym::known(undecided));
        Ok(self.merge(is_decided, Sym::known(decided), otherwise))
    }

    fn are_unique(&mut self, source: &Item, rounds: &[Round]) -> Step {
        let equality = source.equality();
        self.spend(rounds.len().pow(2) / 4)?;
        let mut clashes = Vec::new();
        for (index, round) in rounds.iter().enumerate() {
            for earlier in &rounds[..index] {
                let both = self.and(round.reached, earlier.reached);
                let same =
                    self.under(both, |this| this.same_value(&round.value, &earlier.value, equality).map(Some))?;
                clashes.push(self.and(both, same.unwrap_or(Lit::FALSE)));
            }
        }
        Ok(Sym::boolean(!self.any(clashes)))
    }

    /// A stable sort: each element stands at the count of those that must come before it.
    fn sort(&mut self, op: &'static Op, shape: &[Item], entries: &Entries, rounds: &[Round]) -> Step {
        if rounds.len() > MOST_SORTED && rounds.iter().any(|round| round.present != Lit::TRUE) {
            return self.give_up("sorting a long list");
        }
        self.spend(rounds.len().pow(2))?;
        let mut before = vec![Vec::new(); rounds.len()];
        for (index, round) in rounds.iter().enumerate() {
            for (other, earlier) in rounds[..index].iter().enumerate() {
                let both = self.and(round.present, earlier.present);
                let keys = [round.value.clone(), earlier.value.clone()];
                let overtakes = self
                    .under(both, |this| {
                        this.cases(&keys, &mut |this, keys| this.key_is_less(op, keys, entries.arbitrary))
                    })?
                    .is(true);
                before[other].push(self.and(round.present, overtakes));
                before[index].push(self.and(earlier.present, !overtakes));
            }
        }
        let most = self.unordered(entries).len();
        let mut placed = Vec::new();
        for (round, before) in rounds.iter().zip(before) {
            let reached = self.logic().at_least(before, most);
            placed.extend((0..most).map(|position| {
                (
                    position,
                    self.logic().all([round.present, reached[position], !reached[position + 1]]),
                    round.item.clone(),
                )
            }));
        }
        placed.sort_by_key(|entry| entry.0);
        let by_position = placed
            .chunk_by(|a, b| a.0 == b.0)
            .flat_map(|place| self.gather(place.iter().map(|entry| (entry.1, entry.2.clone()))));
        let sorted = Entries { distinct: entries.distinct, ..Entries::of(by_position.collect::<Vec<_>>()) };
        self.shaped_like(op, shape, sorted)
    }

    /// Whether the first key sorts before the second. With `ties_matter`, equal keys make the order matter.
    fn key_is_less(&mut self, op: &'static Op, keys: &[Item], ties_matter: bool) -> Step {
        let samples = [self.sample(&keys[1]), self.sample(&keys[0])];
        let Ok(sorted) = self.on_results(op, &samples) else { return self.fail() };
        let Some(pair) = self.pair(&keys[0], &keys[1]) else {
            if keys.iter().any(|key| key.known().is_none()) && !keys.iter().any(Item::is_null)
                || self.has_open_object(keys)
            {
                return self.give_up("sorting by such keys");
            }
            self.order_matters_if(ties_matter.into());
            let first = sorted.items(&self.universe.store).and_then(|items| items.first()?.as_i64());
            return Ok(Sym::known(first == Some(1)));
        };
        if ties_matter {
            let is_tie = self.is_ordered(pair, Ordering::Equal);
            self.order_matters_if(is_tie);
        }
        Ok(Sym::boolean(self.is_ordered(pair, Ordering::Less)))
    }
}
