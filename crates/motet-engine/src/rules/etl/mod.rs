//! The ETL scheduler.
//!
//! Epsilon has two algorithms. With no lazy rule, it matches everything and makes all targets, and then runs the
//! bodies source by source. With any lazy rule, it fires each match at once, and equivalents are made on demand.

mod equivalents;
mod trace;

use motet_base::deeper;
use motet_ir::rules::etl::{Flag, Request, Target};
use motet_ir::{FunctionId, Outcome, Runtime, Unit, Value};
use rustc_hash::FxHashMap;

use crate::Machine;
use crate::expr::Args;
use crate::word::{Word, push_copy};
use trace::Entries;

#[derive(Default)]
pub(super) struct Trace {
    phase: Phase,
    entries: Entries,
    flags: FxHashMap<FunctionId, bool>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Phase {
    /// No rule is lazy, and nothing has an equivalent yet.
    #[default]
    Matching,
    /// No rule is lazy, and every target exists.
    Matched,
    OnDemand,
}

impl Machine<'_> {
    pub(super) fn etl_request(&mut self, unit: &Unit, request: &Request, args: &[Value]) -> Outcome {
        match (request, args) {
            (Request::Start, _) => {
                self.traces.etl = Trace::default();
                for rule in &unit.rules.etl.all {
                    if self.etl_flag(unit, rule.lazy)? {
                        self.traces.etl.phase = Phase::OnDemand;
                        break;
                    }
                }
            }
            (Request::Transform, _) => self.etl_transform(unit)?,
            (Request::Equivalent, [source, names @ ..]) => return self.equivalent(unit, source, names),
            (Request::Equivalents, [source, names @ ..]) => return self.equivalents(unit, source, names),
            (Request::Firings, _) => return Ok(self.etl_firings(unit)),
            (_, []) => {}
        }
        Ok(Value::Null)
    }

    fn etl_entries(&mut self) -> &mut Entries {
        &mut self.traces.etl.entries
    }

    fn etl_flag(&mut self, unit: &Unit, flag: Flag) -> Outcome<bool> {
        match flag {
            Flag::Fixed(holds) => Ok(holds),
            Flag::Computed(function) => match self.traces.etl.flags.get(&function) {
                Some(&known) => Ok(known),
                None => {
                    let holds = self.call(unit, &unit[function], [])?.is_true();
                    self.traces.etl.flags.insert(function, holds);
                    Ok(holds)
                }
            },
        }
    }

    fn etl_transform(&mut self, unit: &Unit) -> Outcome<()> {
        let at_once = self.traces.etl.phase == Phase::OnDemand;
        for (index, rule) in unit.rules.etl.all.iter().enumerate() {
            if rule.is_abstract || self.etl_flag(unit, rule.lazy)? {
                continue;
            }
            let exact = !self.etl_flag(unit, rule.greedy)?;
            let sources = self.instances(&rule.source, exact);
            self.charge(sources.len() as u64)?;
            for source in &sources {
                match self.etl_applies(unit, index, source, false)? {
                    true if at_once => drop(self.etl_fire(unit, index, source)?),
                    true => drop(self.etl_make_targets(unit, index, source)?),
                    false => {}
                }
            }
        }
        if !at_once {
            self.traces.etl.phase = Phase::Matched;
            for firing in 0..self.etl_entries().firings.len() {
                let entries = self.etl_entries();
                let source = entries.sources.get(entries.firings[firing] as usize);
                self.etl_run_pending(unit, &source)?;
            }
        }
        Ok(())
    }

    /// A refusal is remembered, and a yes is not.
    fn etl_applies(&mut self, unit: &Unit, index: usize, source: &Value, as_parent: bool) -> Outcome<bool> {
        let rule = &unit.rules.etl.all[index];
        let entries = &self.traces.etl.entries;
        if let Some(known) = entries.find(source, index).map(|entry| &entries.all[entry])
            && (known.done || known.refused)
        {
            return Ok(known.done);
        }
        let takes_kinds = as_parent || rule.source.class().is_none() || self.etl_flag(unit, rule.greedy)?;
        let fits = if takes_kinds { &rule.source.kind_of } else { &rule.source.type_of }.admits(self.store, source);
        let mut applies = match rule.guard {
            Some(guard) if fits => self.call_on(unit, guard, std::slice::from_ref(source))? == Word::True,
            _ => fits,
        };
        for &parent in &rule.parents {
            if !deeper(|| self.etl_applies(unit, parent, source, true))? {
                applies = false;
                break;
            }
        }
        // A refusal takes room only where asking again could be noticed.
        let is_asked_again = self.traces.etl.phase == Phase::OnDemand && (fits || !rule.parents.is_empty());
        if !applies && (rule.is_extended || is_asked_again) {
            let entry = self.etl_entries().find_or_add(source, index);
            self.etl_entries().all[entry].refused = true;
        }
        Ok(applies)
    }

    /// Gives the entry that now has the targets.
    fn etl_make_targets(&mut self, unit: &Unit, index: usize, source: &Value) -> Outcome<usize> {
        let mut targets = Args::new();
        for &target in &unit.rules.etl.all[index].targets {
            let made = match target {
                Target::New { class, model, span } => {
                    self.site = span;
                    let resource = self.models[model.0].resource;
                    let object = self.create(class, resource).map_err(|fault| fault.or_at(span))?;
                    self.store.add_root(resource, object);
                    object.into()
                }
                Target::Computed(function) => {
                    self.call(unit, &unit[function], [source].into_iter().chain(&targets).cloned())?
                }
            };
            targets.push(made);
        }
        let entry = self.etl_entries().find_or_add(source, index);
        self.etl_entries().record(entry, &targets);
        Ok(entry)
    }

    /// Makes the targets and runs the body, unless the rule has run for this source. Gives the entry.
    fn etl_fire(&mut self, unit: &Unit, index: usize, source: &Value) -> Outcome<usize> {
        let entries = &self.traces.etl.entries;
        if let Some(entry) = entries.find(source, index).filter(|&entry| entries.all[entry].done) {
            return Ok(entry);
        }
        let entry = self.etl_make_targets(unit, index, source)?;
        self.etl_run_entry(unit, entry, source).map(|()| entry)
    }

    fn etl_run_pending(&mut self, unit: &Unit, source: &Value) -> Outcome<()> {
        let mut next = self.etl_entries().first(source);
        while let Some(entry) = next {
            let known = &self.etl_entries().all[entry];
            if known.has_targets() && !known.done {
                self.etl_run_entry(unit, entry, source)?;
            }
            next = self.etl_entries().next(entry);
        }
        Ok(())
    }

    fn etl_run_entry(&mut self, unit: &Unit, entry: usize, source: &Value) -> Outcome<()> {
        let (entries, base) = (&self.traces.etl.entries, self.stack.len());
        push_copy(&mut self.stack, source);
        entries.unpack_targets(
            entry,
            unit.rules.etl.all[entries.all[entry].rule as usize].targets.len(),
            &mut self.stack,
        );
        self.etl_run(unit, entry, base)
    }

    /// From `base` on, the stack has the source and the targets, which a parent takes by position.
    fn etl_run(&mut self, unit: &Unit, entry: usize, base: usize) -> Outcome<()> {
        let entry = &mut self.etl_entries().all[entry];
        entry.done = true;
        let rule = &unit.rules.etl.all[entry.rule as usize];
        for &parent in &rule.parents {
            let (entry, copy) = (self.traces.etl.entries.find_or_add(&self.stack[base], parent), self.stack.len());
            self.stack.extend_from_within(base..);
            deeper(|| self.etl_run(unit, entry, copy)).inspect_err(|_| self.stack.truncate(base))?;
        }
        self.call_pushed(unit, &unit[rule.body], base).map(drop)
    }
}
