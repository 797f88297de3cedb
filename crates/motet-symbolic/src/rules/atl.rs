//! ATL's schedule: match and create everything, then bind.

use motet_base::{Span, deeper};
use motet_finder::Lit;
use motet_ir::rules::atl::{Lookup, Request, Resolution, RuleId, RuleKind, Sameness};
use motet_ir::{Equality, Op, TypeTest, Unit, Value};
use motet_model::ClassId;
use rustc_hash::FxHashMap;

use crate::Evaluator;
use crate::evaluator::Step;
use crate::heap::Region;
use crate::value::{Entries, Identity, Item, Sym};

#[derive(Default)]
pub(super) struct Trace {
    links: Vec<Link>,
    applied: usize,
    /// For each source, the links that resolve it, each with the index of its default target among the link's values.
    defaults: FxHashMap<Identity, Vec<(Lit, usize, Option<usize>)>>,
    /// The arguments of calls of unique lazy rules, each with the link that the call made.
    calls: Vec<(RuleId, Lit, Item, usize)>,
    /// The calls of lazy rules that are under way.
    calling: Vec<(RuleId, Vec<Identity>)>,
    /// The writes that refining has put off.
    deferred: Vec<(Lit, Span, &'static Op, Vec<Sym>, bool)>,
}

#[derive(Clone)]
struct Link {
    rule: RuleId,
    exists: Lit,
    values: Vec<Sym>,
    /// The rule's matches were made in just one of the orders that they could have.
    is_shuffled: bool,
}

/// What came of trying a rule.
#[derive(Clone)]
struct Tried {
    fits: Lit,
    fired: Lit,
    result: Sym,
}

impl Default for Tried {
    fn default() -> Self {
        Tried { fits: Lit::FALSE, fired: Lit::FALSE, result: Sym::null() }
    }
}

impl Evaluator<'_> {
    pub(super) fn atl_request(&mut self, unit: &Unit, request: &Request, args: Vec<Sym>) -> Step {
        let site = self.run.site;
        match request {
            Request::Start => {}
            Request::Match(rule) => drop(self.try_rule(unit, *rule, &[], true)?),
            Request::Apply => self.apply_links(unit)?,
            Request::Commit => {
                for (guard, span, write, args, is_shuffled) in std::mem::take(&mut self.run.traces.atl.deferred) {
                    self.run.site = span;
                    let own = args[0].objects().collect();
                    self.under(guard, |this| this.firing(is_shuffled, own, |this| this.apply(write, &args)))?;
                }
            }
            Request::Finish => self.settle_roots()?,
            Request::Create { class, model } => {
                let home = self.run.models[model.0].resource;
                let object = self.create(*class, home)?;
                if self.run.models.iter().any(|model| model.resource == home && model.role.is_read()) {
                    self.keep_out(object);
                }
                return Ok(Sym::known(object));
            }
            Request::Refine { class, .. } => {
                return self.each(args[0].clone(), |this, source| match source.object() {
                    Some(object) if this.universe.store.is_kind_of(object, *class) => Ok(source.into()),
                    _ => this.give_up("refining an element into another class"),
                });
            }
            Request::Link(rule) => self.link_rule(unit, *rule, args)?,
            Request::Invoke(rule) => return self.cases(&args, &mut |this, items| this.invoke_lazy(unit, *rule, items)),
            Request::Resolve(resolution) => return self.resolve(args[0].clone(), *resolution),
            Request::Bind(binding) => {
                let args = vec![
                    args[0].clone(),
                    Sym::known(Value::Symbol(binding.feature)),
                    self.resolve(args[1].clone(), binding.resolution)?,
                ];
                self.run.site = site;
                if binding.deferred {
                    self.change(Region::Trace)?;
                    self.run.traces.atl.deferred.push((
                        self.run.guard,
                        site,
                        binding.write,
                        args,
                        self.run.heap.firing.is_some(),
                    ));
                } else {
                    self.apply(binding.write, &args)?;
                }
            }
            Request::ResolveTemp { strict } if args.len() == 2 => {
                return self.cases(&args, &mut |this, items| this.resolve_temp(unit, &items[0], &items[1], *strict));
            }
            Request::Attribute | Request::SetAttribute => {
                return self.each(args[0].clone(), |this, name| {
                    match (name.known().and_then(Value::as_str), args.get(1)) {
                        (Some(name), None) => Ok(this.global(name.into()).1),
                        (Some(name), Some(value)) => {
                            this.set_global(name.into(), None, value.clone()).map(|()| Sym::null())
                        }
                        (None, _) => this.give_up("an attribute whose name is computed"),
                    }
                });
            }
            _ => return self.give_up("this part of ATL"),
        }
        Ok(Sym::null())
    }

    /// Loops over the sources after those that are given. Without `fires`, it only asks whether the rule fits.
    fn try_rule(&mut self, unit: &Unit, id: RuleId, given: &[Option<Item>], fires: bool) -> Step<Tried> {
        let rule = &unit.rules.atl[id];
        let mut candidates = Vec::new();
        for (index, source) in rule.sources.iter().enumerate() {
            candidates.push(match given.get(index).cloned().flatten() {
                Some(item) => Entries::of([(self.passes(&item, &source.test).into(), item)]),
                None => self.candidates(&source.test, &source.models)?,
            });
        }
        self.try_sources(unit, id, &candidates, &mut Vec::new(), fires)
    }

    fn candidates(&mut self, test: &TypeTest, models: &[motet_ir::ModelId]) -> Step<Entries> {
        let schema = self.universe.store.schema().clone();
        let (class, exact): (ClassId, bool) = match test {
            TypeTest::KindOf(class) => (*class, false),
            TypeTest::Classes(classes) if classes.iter().count() == 1 => {
                (classes.iter().next().unwrap_or(motet_model::ecore::OBJECT), true)
            }
            TypeTest::Classes(classes) => {
                let is_above_all = |&ancestor: &ClassId| classes.iter().all(|class| schema.conforms(class, ancestor));
                (
                    schema
                        .classes()
                        .filter(is_above_all)
                        .max_by_key(|&class| schema[class].all_supertypes.len())
                        .unwrap_or(motet_model::ecore::OBJECT),
                    false,
                )
            }
            _ => (motet_model::ecore::OBJECT, false),
        };
        let mut all = Entries::default();
        for model in models {
            let found = self.extent(self.run.models[model.0].resource, class, exact)?;
            all.arbitrary |= found.arbitrary;
            all.items.extend(found.items.into_iter().filter(|entry| self.passes(&entry.1, test)));
        }
        Ok(all)
    }

    fn try_sources(
        &mut self,
        unit: &Unit,
        id: RuleId,
        candidates: &[Entries],
        chosen: &mut Vec<Item>,
        fires: bool,
    ) -> Step<Tried> {
        let rule = &unit.rules.atl[id];
        let Some(entries) = candidates.get(chosen.len()) else {
            self.spend(1)?;
            let repeats = (1..chosen.len())
                .any(|index| chosen[..index].iter().any(|other| other.identity() == chosen[index].identity()));
            let sources = Sym::each(chosen);
            let fits = match rule.guard {
                _ if rule.distinct && repeats => Lit::FALSE,
                Some(guard) => self.call(unit, &unit[guard], sources)?.is(true),
                None => Lit::TRUE,
            };
            let fired = self.under(if fires { fits } else { Lit::FALSE }, |this| this.specialise(unit, id, chosen))?;
            return Ok(Tried {
                fits,
                fired: self.and(fits, fired.fired),
                result: self.merge(fits, fired.result, Sym::null()),
            });
        };
        let mut all = Tried::default();
        for (present, item) in &entries.items {
            chosen.push(item.clone());
            let tried = self.under(*present, |this| {
                this.firing(entries.arbitrary, Vec::new(), |this| this.try_sources(unit, id, candidates, chosen, fires))
            });
            chosen.pop();
            let Tried { fits, fired, result } = tried?;
            let (fits, fired) = (self.and(*present, fits), self.and(*present, fired));
            // Only a lazy rule's result is used, and it has one candidate.
            all = Tried {
                fits: self.or(all.fits, fits),
                fired: self.or(all.fired, fired),
                result: if entries.items.len() == 1 { result } else { Sym::null() },
            };
        }
        Ok(all)
    }

    /// Fires a rule that fits, or those under it that take its place.
    fn specialise(&mut self, unit: &Unit, id: RuleId, sources: &[Item]) -> Step<Tried> {
        let rule = &unit.rules.atl[id];
        let (mut all, mut is_taken) = (Tried::default(), Lit::FALSE);
        for choice in &rule.choices {
            let is_open = if rule.exclusive || choice.rule == id { !is_taken } else { Lit::TRUE };
            let tried = self.under(is_open, |this| {
                if choice.rule == id {
                    let result = this.inline(unit, &unit[rule.setup.unwrap_or(rule.body)], Sym::each(sources))?;
                    return Ok(Tried { fits: Lit::TRUE, fired: Lit::TRUE, result });
                }
                let given: Vec<_> =
                    choice.sources.iter().map(|index| index.map(|index| sources[index].clone())).collect();
                deeper(|| this.try_rule(unit, choice.rule, &given, choice.fires))
            })?;
            let (fits, fired) = (self.and(is_open, tried.fits), self.and(is_open, tried.fired));
            let is_first = self.and(fired, !all.fired);
            all = Tried {
                fits: Lit::TRUE,
                fired: self.or(all.fired, fired),
                result: self.merge(is_first, tried.result, all.result),
            };
            is_taken = self.any([is_taken, fired, if rule.exclusive || !choice.fires { fits } else { Lit::FALSE }]);
            if choice.rule == id {
                break;
            }
        }
        Ok(all)
    }

    fn link_rule(&mut self, unit: &Unit, id: RuleId, values: Vec<Sym>) -> Step<()> {
        self.change(Region::Trace)?;
        let (rule, index) = (&unit.rules.atl[id], self.run.traces.atl.links.len());
        let sources = values[..rule.sources.len()].to_vec();
        self.run.traces.atl.links.push(Link {
            rule: id,
            exists: self.run.guard,
            values,
            is_shuffled: self.run.heap.firing.is_some(),
        });
        if let RuleKind::Lazy { unique: Some((family, _)), .. } = rule.kind {
            let keys = self.guarded(self.run.guard, sources.iter().flat_map(|source| source.0.clone()));
            self.run.traces.atl.calls.extend(keys.into_iter().map(|(lit, key)| (family, lit, key, index)));
        }
        for default in &rule.defaults {
            self.cases(&sources, &mut |this, items| {
                let values = items.iter().map(|item| this.sample(item));
                let source = match default.of {
                    Lookup::Source(position) => this.sample(&items[position]),
                    Lookup::Tuple => motet_ir::library::atl::tuple(
                        rule.sources.iter().map(|source| source.name.as_str()).zip(values),
                    ),
                    Lookup::Sequence => motet_ir::library::atl::sequence(values),
                };
                let rivals = this.run.traces.atl.defaults.entry(Item::Known(source).identity()).or_default();
                let is_taken =
                    this.universe.logic.any(rivals.iter().filter(|rival| rival.1 != index).map(|rival| rival.0));
                rivals.push((this.run.guard, index, default.target.map(|target| sources.len() + target)));
                this.fail_if(is_taken);
                Ok(Sym::null())
            })?;
        }
        Ok(())
    }

    fn apply_links(&mut self, unit: &Unit) -> Step<()> {
        let trace = &mut self.run.traces.atl;
        let first = std::mem::replace(&mut trace.applied, trace.links.len());
        let mut links: Vec<_> =
            trace.links[first..].iter().filter(|link| unit.rules.atl[link.rule].setup.is_some()).cloned().collect();
        links.sort_by_key(|link| link.rule);
        for link in links {
            let rule = &unit.rules.atl[link.rule];
            let targets = link.values.iter().skip(rule.sources.len()).take(rule.targets.len());
            let own = targets.flat_map(Sym::objects).collect();
            self.under(link.exists, |this| {
                this.firing(link.is_shuffled, own, |this| this.inline(unit, &unit[rule.body], link.values))
            })?;
        }
        Ok(())
    }

    fn invoke_lazy(&mut self, unit: &Unit, id: RuleId, args: &[Item]) -> Step {
        self.change(Region::Trace)?;
        let rule = &unit.rules.atl[id];
        let RuleKind::Lazy { checked, unique } = rule.kind else { return Ok(Sym::null()) };
        let (mut earlier, mut is_known) = (Sym::default(), Lit::FALSE);
        if let Some((family, sameness)) = unique {
            if sameness != Sameness::FirstAmongAny {
                return self.give_up("a unique lazy rule of EMFTVM");
            }
            for (_, lit, key, link) in self.run.traces.atl.calls.clone().into_iter().filter(|call| call.0 == family) {
                let is_it = self
                    .same(&key, args.first().unwrap_or(&Item::NULL), Equality::Java)
                    .map(|same| self.and(lit, same))?;
                let link = &self.run.traces.atl.links[link];
                let target = link.values.get(unit.rules.atl[link.rule].sources.len()).cloned().unwrap_or(Sym::null());
                (earlier, is_known) = (self.merge(is_it, target, earlier), self.or(is_known, is_it));
            }
            // Which caller comes first decides the other arguments.
            self.order_matters_if((self.run.heap.firing.is_some() && args.len() > 1).into());
        }
        let call = (id, args.iter().map(Item::identity).collect());
        let (calling, site) = (&self.run.traces.atl.calling, self.run.site);
        let (depth, repeats) = (calling.iter().filter(|call| call.0 == id).count(), calling.contains(&call));
        if repeats && unique.is_some() {
            return Ok(earlier);
        }
        self.run.traces.atl.calling.push(call);
        let fresh = self.under(!is_known, |this| match () {
            () if depth > 0 && !this.may_be_reached() => Ok(Sym::default()),
            () if repeats || depth > 200 || depth > 8 && this.run.guard != Lit::TRUE => this.give_up("deep recursion"),
            () if checked => {
                Ok(this.try_rule(unit, id, &args.iter().cloned().map(Some).collect::<Vec<_>>(), true)?.result)
            }
            () => this.inline(unit, &unit[rule.body], Sym::each(args)),
        });
        self.run.traces.atl.calling.pop();
        self.run.site = site;
        Ok(self.merge(is_known, earlier, fresh?))
    }

    /// The links that resolve a value. A tuple of sources is one only if its parts are certain.
    fn default_links(&mut self, source: &Item) -> Step<Vec<(Lit, usize, Option<usize>)>> {
        let is_tuple =
            |identity: &Identity| matches!(identity, Identity::Known(key) if matches!(key.0, Value::Tuple(_)));
        let identity = match (source, self.fixed_value(source)) {
            (Item::Table(_), Some(tuple)) => Item::Known(tuple).identity(),
            (Item::Table(parts), None) if self.run.traces.atl.defaults.keys().any(is_tuple) => {
                let (names, values): (Vec<_>, Vec<_>) =
                    parts.entries.borrow().iter().map(|entry| (self.sample(&entry.1), entry.2.clone())).unzip();
                let (mut links, guard) = (Vec::new(), std::mem::replace(&mut self.run.guard, Lit::TRUE));
                let tried = self.cases(&values, &mut |this, items| {
                    let tuple = Value::Tuple(std::rc::Rc::new(
                        names.iter().cloned().zip(items.iter().map(|item| this.sample(item))).collect(),
                    ));
                    for link in
                        this.run.traces.atl.defaults.get(&Item::Known(tuple).identity()).cloned().unwrap_or_default()
                    {
                        links.push((this.and(link.0, this.run.guard), link.1, link.2));
                    }
                    Ok(Sym::null())
                });
                self.run.guard = guard;
                return tried.map(|_| links);
            }
            _ => source.identity(),
        };
        Ok(self.run.traces.atl.defaults.get(&identity).cloned().unwrap_or_default())
    }

    /// An item's default target, or the item where it has none.
    fn resolved(&mut self, item: &Item) -> Step {
        let (mut cases, mut is_linked) = (Vec::new(), Lit::FALSE);
        for (lit, link, target) in self.default_links(item)? {
            let target = target.map_or(Sym::null(), |index| self.run.traces.atl.links[link].values[index].clone());
            cases.extend(self.guarded(lit, target.0));
            is_linked = self.or(is_linked, lit);
        }
        // An object that the code has in hand exists, so a rule without a guard has certainly taken it.
        let is_certain = item.object().is_some_and(|object| self.existence(object) == Some(is_linked));
        Ok(self.join(cases.into_iter().chain((!is_certain).then(|| (!is_linked, item.clone())))))
    }

    fn resolve(&mut self, value: Sym, resolution: Resolution) -> Step {
        if resolution == Resolution::None {
            return Ok(value);
        }
        self.each(value, |this, item| {
            if !item.is_collection() {
                return this.resolved(&item);
            }
            let flattened = |this: &mut Self, entries| {
                if resolution == Resolution::Flattening { this.leaves(entries) } else { Ok(entries) }
            };
            let sources = this.entries(&item).and_then(|entries| flattened(this, entries))?;
            let mut targets = Vec::new();
            for (present, source) in &sources.items {
                let target = this.resolved(source)?;
                targets.push(Entries::of(this.guarded(*present, target.0)));
            }
            let targets = this.spliced(&sources, targets);
            Ok(Item::sequence(flattened(this, targets)?).into())
        })
    }

    fn resolve_temp(&mut self, unit: &Unit, source: &Item, name: &Item, strict: bool) -> Step {
        let Some(name) = name.known() else { return self.give_up("a target whose name is computed") };
        let Some(name) = name.as_str() else { return self.fail() };
        let mut cases = Vec::new();
        for (lit, link, _) in self.default_links(source)? {
            let link = &self.run.traces.atl.links[link];
            let rule = &unit.rules.atl[link.rule];
            if let Some(index) = rule.targets.iter().position(|&target| target == name) {
                cases.extend(self.guarded(lit, link.values[rule.sources.len() + index].0.clone()));
            }
        }
        let is_found = self.any(cases.iter().map(|case| case.0));
        self.fail_if(if strict { !is_found } else { Lit::FALSE });
        Ok(self.or_null(cases))
    }
}
