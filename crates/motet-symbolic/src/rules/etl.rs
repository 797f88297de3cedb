//! ETL's two schedules: all matches first and then the bodies, or with a lazy rule each body at once.

use motet_base::deeper;
use motet_finder::Lit;
use motet_ir::rules::etl::{Flag, Request, Target};
use motet_ir::{CollectionKind, Equality, ExprKind, ModelId, Unit, Value, rules};
use rustc_hash::FxHashMap;

use crate::Evaluator;
use crate::evaluator::Step;
use crate::heap::Region;
use crate::value::{Access, Entries, Identity, Item, Sym};

#[derive(Default)]
pub(super) struct Trace {
    phase: Phase,
    entries: FxHashMap<(Identity, usize), Entry>,
    /// The source of each match, in order, and whether that is just one of the orders that they could have.
    firings: Vec<(Lit, Item, bool)>,
    /// Where a source's equivalents were asked for before.
    asked: FxHashMap<Identity, Lit>,
    /// Whether bodies that would run at once wait for their turn instead.
    puts_off: bool,
    /// The entries whose bodies are running. They are done wherever code is reached from there.
    running: Vec<(Identity, usize)>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Phase {
    #[default]
    Matching,
    Matched,
    OnDemand,
}

/// What one rule knows of one source.
#[derive(Clone)]
struct Entry {
    has_targets: Lit,
    targets: Vec<Sym>,
    done: Lit,
    refused: Lit,
}

impl Default for Entry {
    fn default() -> Self {
        Entry { has_targets: Lit::FALSE, targets: Vec::new(), done: Lit::FALSE, refused: Lit::FALSE }
    }
}

fn is_set(flag: Flag) -> bool {
    matches!(flag, Flag::Fixed(true))
}

fn asks_for_equivalents(unit: &Unit) -> bool {
    let mut asks = false;
    for function in &unit.functions {
        function.body.walk(&mut |expr| {
            asks |= matches!(
                expr.kind,
                ExprKind::Request { request: rules::Request::Etl(Request::Equivalent | Request::Equivalents), .. }
            );
        });
    }
    asks
}

impl Evaluator<'_> {
    pub(super) fn etl_request(&mut self, unit: &Unit, request: &Request, args: Vec<Sym>) -> Step {
        let rules = &unit.rules.etl.all;
        match request {
            Request::Start
                if rules
                    .iter()
                    .flat_map(|rule| [rule.lazy, rule.greedy, rule.primary])
                    .any(|flag| matches!(flag, Flag::Computed(_))) =>
            {
                return self.give_up("an annotation that is computed");
            }
            Request::Start if rules.iter().any(|rule| is_set(rule.lazy)) => self.run.traces.etl.phase = Phase::OnDemand,
            Request::Start => {}
            Request::Transform => self.transform(unit)?,
            Request::Equivalent => {
                return self.cases(&args, &mut |this, items| this.equivalent(unit, &items[0], &items[1..]));
            }
            Request::Equivalents => {
                return self.cases(&args, &mut |this, items| this.equivalents(unit, &items[0], &items[1..]));
            }
            _ => return self.give_up("the trace"),
        }
        Ok(Sym::null())
    }

    fn entry(&mut self, source: &Item, rule: usize) -> &mut Entry {
        self.run.traces.etl.entries.entry((source.identity(), rule)).or_default()
    }

    fn is_done(&mut self, source: &Item, rule: usize) -> Lit {
        if self.run.traces.etl.running.contains(&(source.identity(), rule)) {
            Lit::TRUE
        } else {
            self.entry(source, rule).done
        }
    }

    fn transform(&mut self, unit: &Unit) -> Step<()> {
        let puts_off = self.may_put_off(unit);
        let at_once = self.run.traces.etl.phase == Phase::OnDemand;
        (self.run.traces.etl.puts_off, self.has_reordered) = (puts_off, self.has_reordered || puts_off);
        for (index, rule) in
            unit.rules.etl.all.iter().enumerate().filter(|(_, rule)| !rule.is_abstract && !is_set(rule.lazy))
        {
            let sources = self.instances(&rule.source, !is_set(rule.greedy), false)?;
            for (present, source) in &sources.items {
                let fire = |this: &mut Self| {
                    let applies = this.applies(unit, index, source, false)?;
                    this.under(applies, |this| {
                        if at_once { this.fire(unit, index, source) } else { this.make_targets(unit, index, source) }
                    })
                };
                self.under(*present, |this| this.firing(sources.arbitrary || puts_off, Vec::new(), fire))?;
            }
        }
        if puts_off {
            self.catch_up(unit)?;
        } else if !at_once {
            self.run.traces.etl.phase = Phase::Matched;
            let is_reordered = !self.follows_demand && asks_for_equivalents(unit);
            self.has_reordered |= is_reordered;
            for (fired, source, is_shuffled) in self.run.traces.etl.firings.clone() {
                let is_shuffled = is_shuffled || is_reordered;
                self.under(fired, |this| this.run_pending(unit, &source, is_shuffled))?;
            }
        }
        Ok(())
    }

    /// With a lazy rule, a body would be encoded anew for each place that may be the first to ask for it. Putting it
    /// off encodes it once, as if shuffled. That needs what matches, and its targets, not to depend on what has run.
    fn may_put_off(&self, unit: &Unit) -> bool {
        let (rules, models) = (&unit.rules.etl.all, &self.run.models);
        let is_plain = |rule: &rules::etl::Rule| {
            let is_written = |id: &ModelId| models.get(id.0).is_none_or(|model| model.role.is_written());
            rule.targets.iter().all(|target| matches!(target, Target::New { .. }))
                && rule.parents.iter().all(|&parent| rules[parent].is_abstract)
                && !rule.source.models.is_empty()
                && !rule.source.models.iter().any(is_written)
        };
        !self.follows_demand && self.run.traces.etl.phase == Phase::OnDemand && rules.iter().all(is_plain)
    }

    /// Runs the bodies that were put off, and those that they ask for. No chain of those is longer than there are entries.
    fn catch_up(&mut self, unit: &Unit) -> Step<()> {
        let mut waves = 0;
        while !self.run.traces.etl.firings.is_empty() && waves <= self.run.traces.etl.entries.len() {
            let wave = std::mem::take(&mut self.run.traces.etl.firings);
            for (_, source) in self.gather(wave.into_iter().map(|(fired, source, _)| (fired, source))) {
                self.run_pending(unit, &source, true)?;
            }
            waves += 1;
        }
        self.run.traces.etl.puts_off = false;
        Ok(())
    }

    /// A refusal is remembered, and a yes is not.
    fn applies(&mut self, unit: &Unit, index: usize, source: &Item, as_parent: bool) -> Step<Lit> {
        let rule = &unit.rules.etl.all[index];
        let takes_kinds = as_parent || rule.source.class().is_none() || is_set(rule.greedy);
        let fits = self.passes(source, if takes_kinds { &rule.source.kind_of } else { &rule.source.type_of });
        if !fits && rule.parents.is_empty() && !rule.is_extended {
            return Ok(Lit::FALSE);
        }
        if fits && source.known().is_none() {
            return self.give_up("a rule on a computed value").map(|_| Lit::FALSE);
        }
        let (done, refused) = (self.is_done(source, index), self.entry(source, index).refused);
        let is_open = self.and(!done, !refused);
        let applies = self.under(is_open, |this| {
            let mut applies = match rule.guard {
                Some(guard) if fits => this.call(unit, &unit[guard], vec![source.clone().into()])?.is(true),
                _ => fits.into(),
            };
            let mut parents_apply = Lit::TRUE;
            for &parent in &rule.parents {
                let holds =
                    this.under(parents_apply, |this| deeper(|| this.applies(unit, parent, source, true)).map(Some))?;
                parents_apply = this.and(parents_apply, holds.unwrap_or(Lit::FALSE));
            }
            applies = this.and(applies, parents_apply);
            if rule.is_extended || this.run.traces.etl.phase == Phase::OnDemand {
                this.change(Region::Trace)?;
                let is_refused = this.and(this.run.guard, !applies);
                this.entry(source, index).refused = this.or(refused, is_refused);
            }
            Ok(Some(applies))
        })?;
        let applies = self.and(!refused, applies.unwrap_or(Lit::FALSE));
        Ok(self.or(done, applies))
    }

    /// An entry has one object for each target, however many places may be the first to ask for it.
    fn make_targets(&mut self, unit: &Unit, index: usize, source: &Item) -> Step<()> {
        self.change(Region::Trace)?;
        let (Entry { has_targets, targets: old, .. }, guard) = (self.entry(source, index).clone(), self.run.guard);
        let has_targets = self.or(has_targets, guard);
        let mut targets = Vec::new();
        for (position, &target) in unit.rules.etl.all[index].targets.iter().enumerate() {
            let made = match (target, old.get(position)) {
                (Target::New { model, .. }, Some(old)) => {
                    self.revive(old, has_targets, self.run.models[model.0].resource)?;
                    old.clone()
                }
                (Target::New { class, model, span }, None) => {
                    self.run.site = span;
                    let (origin, home) = (self.origin_among([source]), self.run.models[model.0].resource);
                    let object = self.about(origin, |this| this.create(class, home))?;
                    if self.run.traces.etl.phase == Phase::OnDemand || self.follows_demand {
                        self.run.heap.revivable.insert(object);
                    }
                    Sym::known(object)
                }
                (Target::Computed(function), old) => {
                    let new = self.inline(unit, &unit[function], [&[source.clone().into()], &targets[..]].concat())?;
                    self.merge(guard, new, old.cloned().unwrap_or_default())
                }
            };
            targets.push(made);
        }
        let entry = self.entry(source, index);
        (entry.has_targets, entry.targets) = (has_targets, targets);
        self.run.traces.etl.firings.push((guard, source.clone(), self.run.heap.firing.is_some()));
        Ok(())
    }

    fn fire(&mut self, unit: &Unit, index: usize, source: &Item) -> Step<()> {
        if self.run.traces.etl.puts_off {
            self.make_targets(unit, index, source)?;
            let targets = self.entry(source, index).targets.clone();
            self.run.heap.put_off.extend(targets.iter().flat_map(Sym::objects));
            return Ok(());
        }
        let done = self.is_done(source, index);
        self.under(!done, |this| {
            if !this.run.traces.etl.running.is_empty() && !this.may_be_reached() {
                return Ok(());
            }
            this.make_targets(unit, index, source)?;
            this.run_entry(unit, index, source, this.run.heap.firing.is_some())
        })
    }

    fn pending(&mut self, unit: &Unit, source: &Item) -> Vec<(usize, Lit)> {
        let known: Vec<_> = (0..unit.rules.etl.all.len())
            .filter(|&rule| self.run.traces.etl.entries.contains_key(&(source.identity(), rule)))
            .collect();
        known
            .into_iter()
            .map(|rule| (rule, self.is_pending(source, rule)))
            .filter(|(_, is_pending)| *is_pending != Lit::FALSE)
            .collect()
    }

    fn is_pending(&mut self, source: &Item, rule: usize) -> Lit {
        let (has_targets, done) = (self.entry(source, rule).has_targets, self.is_done(source, rule));
        self.and(has_targets, !done)
    }

    fn run_pending(&mut self, unit: &Unit, source: &Item, is_shuffled: bool) -> Step<()> {
        for (rule, _) in self.pending(unit, source) {
            let is_pending = self.is_pending(source, rule);
            self.under(is_pending, |this| match this.may_be_reached() {
                true => this.run_entry(unit, rule, source, is_shuffled),
                false => Ok(()),
            })?;
        }
        Ok(())
    }

    fn run_entry(&mut self, unit: &Unit, index: usize, source: &Item, is_shuffled: bool) -> Step<()> {
        let targets = self.entry(source, index).targets.clone();
        let own = targets.iter().flat_map(Sym::objects).collect();
        let args = [&[source.clone().into()], &targets[..]].concat();
        let (site, running) = (self.run.site, self.run.traces.etl.running.len());
        let result = self.firing(is_shuffled, own, |this| this.run_body(unit, index, source, &args));
        self.run.traces.etl.running.truncate(running);
        self.run.site = site;
        result
    }

    fn run_body(&mut self, unit: &Unit, index: usize, source: &Item, args: &[Sym]) -> Step<()> {
        self.change(Region::Trace)?;
        let (rule, done) = (&unit.rules.etl.all[index], self.entry(source, index).done);
        self.entry(source, index).done = self.or(done, self.run.guard);
        self.run.traces.etl.running.push((source.identity(), index));
        rule.parents.iter().try_for_each(|&parent| deeper(|| self.run_body(unit, parent, source, args)))?;
        self.inline(unit, &unit[rule.body], args.to_vec()).map(drop)
    }

    fn run_on_demand(&mut self, unit: &Unit, source: &Item) -> Step<()> {
        let asked = self.run.traces.etl.asked.get(&source.identity()).copied().unwrap_or(Lit::FALSE);
        if self.pending(unit, source).is_empty() {
            return Ok(());
        }
        self.change(Region::Trace)?;
        let asked_now = self.or(asked, self.run.guard);
        self.run.traces.etl.asked.insert(source.identity(), asked_now);
        self.under(!asked, |this| this.run_pending(unit, source, this.run.heap.firing.is_some()))
    }

    /// The targets of one source, from the rules that are named or from all, and where Epsilon gives null instead.
    fn targets_of(&mut self, unit: &Unit, source: &Item, names: &[Item]) -> Step<(Entries, Lit)> {
        if source.is_null() {
            return Ok((Entries::default(), Lit::TRUE));
        }
        if names.iter().any(|name| name.known().is_none()) {
            return self.give_up("a rule whose name is computed").map(|_| (Entries::default(), Lit::TRUE));
        }
        let (rules, phase) = (&unit.rules.etl.all, self.run.traces.etl.phase);
        let is_named = |rule: usize| {
            names.is_empty() || names.iter().any(|name| name.known().and_then(Value::as_str) == Some(&rules[rule].name))
        };
        let mut chosen = Vec::new();
        if phase == Phase::Matched && self.follows_demand {
            self.run_on_demand(unit, source)?;
        }
        for (index, rule) in rules.iter().enumerate() {
            let holds = match phase {
                Phase::OnDemand if !rule.is_abstract => self.applies(unit, index, source, false)?,
                Phase::Matched => self
                    .run
                    .traces
                    .etl
                    .entries
                    .get(&(source.identity(), index))
                    .map_or(Lit::FALSE, |entry| entry.has_targets),
                _ => Lit::FALSE,
            };
            // An object that the code has in hand exists, so a rule without a guard has certainly taken it.
            let is_certain = source.object().is_some_and(|object| self.existence(object) == Some(holds));
            chosen.extend(
                (holds != Lit::FALSE && is_named(index)).then_some((index, if is_certain { Lit::TRUE } else { holds })),
            );
        }
        let is_plain_lookup = phase != Phase::OnDemand && names.is_empty();
        let mut targets = Entries::default();
        for &(index, holds) in &chosen {
            if phase == Phase::OnDemand {
                self.under(holds, |this| this.fire(unit, index, source))?;
            }
            let own = self.entry(source, index).targets.clone().into_iter().flat_map(|target| target.0);
            let leads = (is_plain_lookup || phase == Phase::OnDemand) && is_set(rules[index].primary);
            let at = if leads { 0 } else { targets.items.len() };
            targets.items.splice(at..at, self.guarded(holds, own));
        }
        let has_any = self.any(chosen.into_iter().map(|choice| choice.1));
        Ok((targets, if is_plain_lookup { !has_any } else { Lit::FALSE }))
    }

    fn equivalent(&mut self, unit: &Unit, source: &Item, names: &[Item]) -> Step {
        if source.is_collection() {
            let lists = self.equivalents_of_each(unit, source, names)?;
            let (flat, access) = (self.leaves(lists)?, self.changeable());
            return Ok(Item::list(CollectionKind::Sequence, Equality::Java, access, flat).into());
        }
        let mut targets = self.targets_of(unit, source, names)?.0.items;
        let is_taken = self.keep_first(&mut targets);
        Ok(self.join(targets.into_iter().chain([(!is_taken, Item::NULL)])))
    }

    fn equivalents(&mut self, unit: &Unit, source: &Item, names: &[Item]) -> Step {
        let (entries, is_null) = match source.is_collection() {
            true => (self.equivalents_of_each(unit, source, names)?, Lit::FALSE),
            false => self.targets_of(unit, source, names)?,
        };
        let list = Item::list(CollectionKind::Sequence, Equality::Java, self.changeable(), entries);
        Ok(self.merge(is_null, Sym::null(), list.into()))
    }

    /// A list of targets for each element, without those that equal an earlier one.
    fn equivalents_of_each(&mut self, unit: &Unit, sources: &Item, names: &[Item]) -> Step<Entries> {
        let sources = self.entries(sources)?;
        let mut lists = Entries { arbitrary: sources.arbitrary, ..Entries::default() };
        let (mut seen, mut has_empty) = (FxHashMap::<Identity, Lit>::default(), Lit::FALSE);
        let mut may_repeat = false;
        let are_own =
            unit.rules.etl.all.iter().flat_map(|rule| &rule.targets).all(|target| matches!(target, Target::New { .. }));
        for (index, (present, source)) in sources.items.iter().enumerate() {
            let own = self.run.heap.firing.as_ref().map(|firing| firing.targets.clone()).unwrap_or_default();
            let runs_bodies =
                sources.arbitrary && (self.run.traces.etl.phase == Phase::OnDemand || self.follows_demand);
            let found = self.under(*present, |this| {
                this.firing(runs_bodies, own, |this| this.targets_of(unit, source, names)).map(Some)
            })?;
            let Some((targets, is_null)) = found else { continue };
            // New objects belong to one source, so two lists are equal only for the same source, or when both are empty.
            let (is_listed, is_empty) = (self.and(*present, !is_null), !self.any(targets.lits()));
            let was_seen =
                if sources.distinct { Lit::FALSE } else { seen.get(&source.identity()).copied().unwrap_or(Lit::FALSE) };
            let (is_repeat, is_empty) =
                (self.logic().choose(is_empty, has_empty, was_seen), self.and(is_listed, is_empty));
            has_empty = self.or(has_empty, is_empty);
            seen.insert(source.identity(), self.or(was_seen, is_listed));
            may_repeat |= was_seen != Lit::FALSE;
            lists.push(self.and(is_listed, !is_repeat), Item::sequence(targets), sources.route(index));
        }
        if may_repeat {
            lists.forget_routes();
        }
        if are_own {
            return Ok(lists);
        }
        let distinct = self.collection(CollectionKind::OrderedSet, Equality::Java, Access::Constant, lists)?;
        self.entries(&distinct)
    }
}
