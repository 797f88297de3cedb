//! Answering `equivalent()` and `equivalents()`.

use motet_ir::library::eol::{Record, sequence};
use motet_ir::{Collection, CollectionKind, Equality, Outcome, Unit, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Phase;
use crate::Machine;
use crate::expr::Args;

impl Machine<'_> {
    pub(super) fn equivalent(&mut self, unit: &Unit, source: &Value, names: &[Value]) -> Outcome {
        if source.collection_kind(self.store.schema()).is_none() {
            return Ok(self.targets_of(unit, source, names)?.and_then(|targets| targets.into_iter().next()).into());
        }
        let lists = self.equivalents(unit, source, names)?;
        motet_ir::library::eol::flatten(self, &lists)
    }

    pub(super) fn equivalents(&mut self, unit: &Unit, source: &Value, names: &[Value]) -> Outcome {
        let Some(elements) = source.items(self.store) else {
            return Ok(self.targets_of(unit, source, names)?.map(sequence).into());
        };
        self.charge(elements.len() as u64)?;
        let distinct = Collection::new(CollectionKind::OrderedSet, Equality::Java, []);
        for element in &elements {
            if let Some(targets) = self.targets_of(unit, element, names)? {
                distinct.push(sequence(targets));
            }
        }
        Ok(sequence(distinct.items()))
    }

    /// The targets of one source, from the rules that are named, or from all. `None` is Epsilon's null.
    fn targets_of(&mut self, unit: &Unit, source: &Value, names: &[Value]) -> Outcome<Option<Args>> {
        let rules = &unit.rules.etl.all;
        let is_named =
            |rule: usize| names.is_empty() || names.iter().any(|name| name.as_str() == Some(&rules[rule].name));
        let phase = self.traces.etl.phase;
        let mut chosen = SmallVec::<[usize; 4]>::new();
        match phase {
            _ if source.is_null() => return Ok(None),
            Phase::Matching => {}
            Phase::Matched => {
                let entries = self.etl_entries();
                if entries.first(source).is_some_and(|first| !std::mem::replace(&mut entries.all[first].asked, true)) {
                    self.etl_run_pending(unit, source)?;
                }
                let entries = &self.traces.etl.entries;
                let is_wanted =
                    |&entry: &usize| entries.all[entry].has_targets() && is_named(entries.all[entry].rule as usize);
                chosen.extend(entries.of(source).filter(is_wanted));
            }
            Phase::OnDemand => {
                for (index, rule) in rules.iter().enumerate() {
                    if !rule.is_abstract && self.etl_applies(unit, index, source, false)? && is_named(index) {
                        chosen.push(index);
                    }
                }
                for choice in &mut chosen {
                    *choice = self.etl_fire(unit, *choice, source)?;
                }
            }
        }
        let is_plain_lookup = phase != Phase::OnDemand && names.is_empty();
        if is_plain_lookup && chosen.is_empty() {
            return Ok(None);
        }
        let mut targets = Args::new();
        for entry in chosen {
            let rule = &rules[self.etl_entries().all[entry].rule as usize];
            let leads = (is_plain_lookup || phase == Phase::OnDemand) && self.etl_flag(unit, rule.primary)?;
            targets.insert_many(
                if leads { 0 } else { targets.len() },
                self.etl_entries().targets(entry, rule.targets.len()),
            );
        }
        Ok(Some(targets))
    }

    pub(super) fn etl_firings(&self, unit: &Unit) -> Value {
        let entries = &self.traces.etl.entries;
        let mut firings = entries.firings.clone();
        // Epsilon groups them by source.
        let mut places = FxHashMap::default();
        firings.sort_by_cached_key(|&firing| {
            let (source, next) = (entries.first(&entries.sources.get(firing as usize)), places.len());
            *places.entry(source).or_insert(next)
        });
        sequence(firings.iter().map(|&firing| {
            let entry = &entries.all[firing as usize];
            let rule = &unit.rules.etl.all[entry.rule as usize];
            let fields = [
                ("rule", Record::rule(rule.name.as_str().into())),
                ("source", entries.sources.get(firing as usize)),
                ("targets", sequence(entries.targets(firing as usize, rule.targets.len()))),
            ];
            Record::value("org.eclipse.epsilon.etl.trace.Transformation", fields)
        }))
    }
}
