//! The operations of AQL that have no like in the other languages.

use motet_base::Name;
use motet_finder::Lit;
use motet_ir::library::acceleo;
use motet_ir::library::aql::{calls, collections, numbers};
use motet_ir::{Op, Value};

use super::lists::Query;
use super::meaning::Meaning;
use super::models::{Access, name_in};
use super::{Meant, Round};
use crate::evaluator::Step;
use crate::value::{Entries, Item, Sym};
use crate::{Evaluator, Event};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Aql {
    /// It changes only values that are known, or the order of a closure, which is left open anyway.
    Keeps,
    Collects,
    /// Where the source is no object with such a feature.
    Feature,
    /// Where no candidate fits a call.
    Missing,
    /// As `Missing`, in a module that imports Java.
    Imported,
    Undecided,
    Instances,
    ContainerOrSelf,
    Sum,
    /// The greatest if true, else the least.
    Extreme(bool),
}

impl Aql {
    pub fn meaning(op: &Op) -> Option<Meaning> {
        Some(Meaning::Aql(match op.name.strip_prefix("aql::")? {
            "null" | "lineSeparator" => return Some(Meaning::ByKind),
            "drop" | "dropRight" => return Some(Meaning::Positional),
            "settled" | "asType" | "breadthFirst" => Aql::Keeps,
            "collect" => Aql::Collects,
            "feature" => Aql::Feature,
            "otherService" => Aql::Missing,
            "importedService" => Aql::Imported,
            "undecided" => Aql::Undecided,
            "allInstances" => Aql::Instances,
            "eContainerOrSelf" => Aql::ContainerOrSelf,
            "sum" => Aql::Sum,
            name @ ("greatest" | "least") => Aql::Extreme(name == "greatest"),
            _ => return None,
        }))
    }
}

impl Evaluator<'_> {
    pub(super) fn in_aql(&mut self, op: &'static Op, meaning: Aql, args: &[Item]) -> Meant {
        let (first, ty) = (&args[0], args.last().and_then(|last| last.known()?.as_type()));
        Ok(Some(match meaning {
            Aql::Keeps if !first.is_collection() || op.short_name() != "asType" => first.clone().into(),
            Aql::Feature if first.is_collection() => {
                let (entries, mut rounds) = (self.entries(first)?, Vec::new());
                for (present, item) in entries.items.iter().cloned() {
                    let (name, reading) = (name_in(&args[1]), &motet_ir::library::aql::model::READING);
                    let read = |this: &mut Self| {
                        name.map_or(Ok(Sym::null()), |name| this.property(item.clone(), name, reading))
                    };
                    rounds.push(Round { present, reached: present, value: self.under(present, read)?, item });
                }
                self.collect_results(first, &entries, rounds)?
            }
            Aql::Missing if self.is_operation(args) => {
                let result = self.access(op, Access::Missing, args)?.unwrap_or_default();
                self.each(result, |this, item| match item.is_collection() {
                    true => {
                        this.entries(&item).and_then(|entries| this.shaped_like(&collections::SEQUENCE, &[], entries))
                    }
                    false => Ok(item.into()),
                })?
            }
            Aql::Imported if self.own_operation(&args[1..]).is_some() => {
                return self.in_aql(&calls::OTHER, Aql::Missing, &args[1..]);
            }
            Aql::Feature | Aql::Missing | Aql::Undecided => self.nothing(op, args)?,
            Aql::Instances if ty.is_none_or(|ty| ty.class().is_some()) => {
                return self.access(op, Access::Instances { exact: false }, args);
            }
            Aql::ContainerOrSelf => match ty.filter(|_| first.object().is_some()) {
                Some(ty) if self.passes(first, &ty.kind_of) => first.clone().into(),
                Some(_) => match acceleo::model::OPS.iter().find(|op| op.short_name() == "eContainer") {
                    Some(upwards) => self.apply_to(upwards, args)?,
                    None => return Ok(None),
                },
                None => self.as_on_samples(op, args)?,
            },
            Aql::Sum if first.is_collection() => self.wide_sum(first)?,
            Aql::Extreme(greatest) if first.is_collection() => {
                // Of reals, Java's first guess can win over all of them.
                if !self.entries(first)?.items.iter().all(|entry| entry.1.is_integer()) {
                    return Ok(None);
                }
                let Some(best) = self.query(op, Query::Extreme(greatest), args)? else { return Ok(None) };
                self.apply(&numbers::AS_LONG, &[best])?
            }
            _ => return Ok(None),
        }))
    }

    /// Whether a call that no candidate takes may be of one of the metamodel's operations.
    fn is_operation(&self, args: &[Item]) -> bool {
        let is_declared = |name: Name| {
            calls::is_of_ecore(&name) || calls::declares(&self.universe.store, &self.sample(&args[1]), &name)
        };
        self.own_operation(args).is_some() || name_in(&args[0]).is_some_and(is_declared)
    }

    /// What an operation gives that finds nothing to do, and warns unless that was to be expected.
    fn nothing(&mut self, op: &'static Op, args: &[Item]) -> Step {
        let is_nothing = |item: &Item| matches!(item, Item::Known(Value::Symbol(name)) if name.is_empty());
        let result = self.as_on_samples(op, args)?;
        if result.0.iter().any(|case| is_nothing(&case.1)) && !args.iter().any(is_nothing) {
            self.record(Event::Suspect(self.run.site), Lit::TRUE);
        }
        Ok(result)
    }

    /// Ends `collect`: one level is flattened, and null and nothing are left out.
    pub(super) fn collect_results(&mut self, source: &Item, entries: &Entries, rounds: Vec<Round>) -> Step {
        let mut flat = Entries { arbitrary: entries.arbitrary, ..Entries::default() };
        for round in rounds {
            for (lit, item) in self.guarded(round.reached, round.value.0) {
                if item.known().is_none_or(collections::is_something) {
                    let inner = self.under(lit, |this| this.entries(&item))?;
                    flat.arbitrary |= inner.arbitrary;
                    flat.items.extend(self.guarded(lit, inner.items));
                }
            }
        }
        self.shaped_like(&collections::COLLECT, &[source.clone(), Item::sequence(Entries::default())], flat)
    }

    fn wide_sum(&mut self, numbers: &Item) -> Step {
        let mut entries = self.entries(numbers)?;
        if entries.items.iter().all(|entry| entry.1.is_integer()) {
            entries.items = self.unordered(&entries);
        } else {
            self.observe_order(&entries);
        }
        entries.items.into_iter().try_fold(Sym::known(0i64), |total, (present, item)| {
            let next = self.under(present, |this| this.apply(&numbers::WIDE_PLUS, &[total.clone(), item.into()]))?;
            Ok(self.merge(present, next, total))
        })
    }
}
