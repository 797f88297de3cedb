//! ATL's rules on a graph.

use motet_ir::library::atl::sequence;
use motet_ir::rules::atl::{Binding, Lookup, Request, Resolution, Rule, RuleId, RuleKind};
use motet_ir::{Expr, Value};
use motet_model::FeatureId;

use super::expr::Frame;
use super::{Flow, Held, Mode, Run, Stop, Symbolic, made_of, node_of, symbolic};
use crate::backward::producers::target_classes;
use crate::backward::term::Slot;

impl<'a> Run<'a> {
    fn atl_rules(&self) -> &'a [Rule] {
        &self.crossing.unit.rules.atl.rules
    }

    pub(super) fn atl_request(&mut self, frame: &mut Frame, request: &Request, args: &[Expr]) -> Flow {
        if let (Request::Bind(binding), [holder, value]) = (request, args) {
            return self.bind(frame, binding, holder, value).map(|()| Value::Null);
        }
        let args = self.eval_all(frame, args)?;
        match (request, args.as_slice()) {
            (Request::Start | Request::Finish, _) => {}
            (Request::Match(_) | Request::Apply, _) if !self.is_whole() => return Err(Stop::Return(Value::Null)),
            (Request::Match(rule), _) => self.match_all(rule.0 as usize, &mut Vec::new())?,
            (Request::Apply, _) => {
                let mut firings: Vec<_> = (0..self.firings.len()).collect();
                firings.sort_by_key(|&firing| self.firings[firing].rule);
                firings.into_iter().try_for_each(|firing| self.apply_firing(firing))?;
            }
            (Request::Create { class, model }, _) => return self.create(*class, *model),
            (Request::Link(_), _) => self.link(args)?,
            (Request::Invoke(rule), _) => return self.invoke(*rule, args),
            (Request::Resolve(resolution), [value]) => return self.resolve(value.clone(), *resolution),
            (Request::ResolveTemp { strict }, [source, Value::Str(name)]) => {
                let source = self.read(source.clone())?;
                let firing = match node_of(&source) {
                    Some(node) => self.take(node).map(|()| self.default_of(node))?,
                    None if source.is_null() => None,
                    None => return Err(Stop::Beyond("`resolveTemp` of several sources".into())),
                };
                let target = firing.and_then(|(firing, _)| {
                    let rule = &self.atl_rules()[self.firings[firing].rule];
                    Some(self.target(firing, rule.targets.iter().position(|target| *target == name.as_str())?))
                });
                return if *strict { target.ok_or(Stop::Failed) } else { Ok(target.into()) };
            }
            _ => return Err(Stop::Beyond("refining mode, or a look at the module or its traces".into())),
        }
        Ok(Value::Null)
    }

    fn match_all(&mut self, id: usize, sources: &mut Vec<usize>) -> Flow<()> {
        let Some(next) = self.atl_rules()[id].sources.get(sources.len()) else {
            return self.try_rule(id, sources).map(drop);
        };
        for node in next.models.iter().flat_map(|&model| self.graph.in_order(self.schema, model)).collect::<Vec<_>>() {
            sources.push(node);
            self.match_all(id, sources)?;
            sources.pop();
        }
        Ok(())
    }

    pub(super) fn take_by_atl(&mut self, node: usize) -> Flow<()> {
        let rules = self.atl_rules();
        for (id, rule) in rules.iter().enumerate() {
            let is_below =
                |other: &Rule| other.name != rule.name && other.choices.iter().any(|it| it.rule.0 as usize == id);
            if let (RuleKind::Matched, [source], false) =
                (rule.kind, rule.sources.as_slice(), rules.iter().any(is_below))
                && source.models.contains(&self.graph.nodes[node].model)
            {
                self.try_rule(id, &[node])?;
            }
        }
        Ok(())
    }

    pub(super) fn fire_atl_rule(&mut self, id: usize, sources: &[usize]) -> Flow<()> {
        match (self.atl_rules()[id].kind, sources) {
            (RuleKind::Matched, &[only]) => self.take(only),
            (RuleKind::Matched, _) => self.try_rule(id, sources).map(drop),
            _ => {
                sources.iter().for_each(|&node| self.graph.nodes[node].is_called = true);
                self.fire_lazy(id, sources).map(drop)
            }
        }
    }

    /// Whether the sources and the guard fit, and whether some rule fired.
    fn try_rule(&mut self, id: usize, sources: &[usize]) -> Flow<(bool, bool)> {
        let (unit, rule, schema) = (self.crossing.unit, &self.atl_rules()[id], self.schema);
        self.spend(1)?;
        for (index, (source, &node)) in rule.sources.iter().zip(sources).enumerate() {
            let is_repeated = rule.distinct && sources[..index].contains(&node);
            if is_repeated || !self.split(node, |class| source.test.admits_class(schema, class))? {
                return Ok((false, false));
            }
        }
        let args: Vec<_> = sources.iter().map(|&node| self.handle(node)).collect();
        if self.firing_of(id, sources).is_some() {
            return Ok((true, true));
        }
        if !self.passes(rule.guard, &args)? {
            return Ok((false, false));
        }
        let (mut has_fired, mut is_taken) = (false, false);
        for choice in &rule.choices {
            if choice.rule.0 as usize == id {
                if let Some(setup) = rule.setup.filter(|_| !is_taken) {
                    self.fire(id, sources, |run| run.call(unit, &unit[setup], args))?;
                    has_fired = true;
                }
                break;
            }
            let own: Option<Vec<_>> = choice.sources.iter().map(|index| Some(sources[(*index)?])).collect();
            let own =
                own.filter(|_| choice.fires).ok_or_else(|| Stop::Beyond("multiple or widening inheritance".into()))?;
            let (fits, fired) = self.try_rule(choice.rule.0 as usize, &own)?;
            (has_fired, is_taken) = (has_fired || fired, is_taken || fired || fits && rule.exclusive);
            if is_taken && rule.exclusive {
                break;
            }
        }
        Ok((true, has_fired))
    }

    /// An overlap guesses a guard that depends on the rest of the model.
    pub(super) fn passes(&mut self, guard: Option<motet_ir::FunctionId>, args: &[Value]) -> Flow<bool> {
        let Some(guard) = guard else { return Ok(true) };
        let unit = self.crossing.unit;
        match self.call(unit, &unit[guard], args.into()) {
            Err(Stop::Open(_)) if matches!(self.mode, Mode::Overlap) => self.pick(vec![true, false]),
            value => self.test(&value?).and_then(|test| self.decide(&test, true)),
        }
    }

    fn link(&mut self, values: Vec<Value>) -> Flow<()> {
        let firing = &self.firings[self.firing];
        let defaults = self.atl_rules().get(firing.rule).map_or(&[][..], |rule| &rule.defaults);
        for default in defaults {
            let is_rival = |other: &super::Firing| other.sources == firing.sources && !other.values.is_empty();
            let is_taken = match default.of {
                Lookup::Source(index) => self.default_of(firing.sources[index]).is_some(),
                _ => self.firings.iter().any(is_rival),
            };
            if is_taken {
                return Err(Stop::Failed);
            }
        }
        self.firings[self.firing].values = values;
        Ok(())
    }

    /// The firing that a node resolves by, and which of its targets it resolves to.
    fn default_of(&self, node: usize) -> Option<(usize, Option<usize>)> {
        self.firings.iter().enumerate().filter(|(_, firing)| !firing.values.is_empty()).find_map(|(index, firing)| {
            let mut defaults = self.atl_rules().get(firing.rule)?.defaults.iter();
            let default = defaults.find(|it| matches!(it.of, Lookup::Source(at) if firing.sources[at] == node))?;
            Some((index, default.target))
        })
    }

    fn target(&self, firing: usize, index: usize) -> Value {
        let firing = &self.firings[firing];
        firing.values.get(firing.sources.len() + index).cloned().unwrap_or_default()
    }

    pub(super) fn default_target(&mut self, node: usize) -> Flow {
        self.take(node)?;
        Ok(match self.default_of(node) {
            Some((firing, target)) => target.map(|index| self.target(firing, index)).into(),
            None => self.handle(node),
        })
    }

    /// The node whose default target an object is.
    pub(super) fn resolved_from(&self, made: usize) -> Option<usize> {
        let is_it = |&&node: &&usize| match self.default_of(node) {
            Some((firing, Some(index))) => made_of(&self.target(firing, index)) == Some(made),
            _ => false,
        };
        self.firings[self.made[made].firing].sources.iter().find(is_it).copied()
    }

    fn resolve(&mut self, value: Value, resolution: Resolution) -> Flow {
        let value = self.read(value)?;
        match (&value, node_of(&value)) {
            _ if resolution == Resolution::None => Ok(value),
            (_, Some(node)) => self.default_target(node),
            (Value::Tuple(_), _) => Err(Stop::Beyond("the target of several sources".into())),
            (Value::Collection(items), _) => {
                let mut flat = Vec::new();
                for item in items.items() {
                    match self.resolve(item, resolution)? {
                        Value::Collection(inner) if resolution == Resolution::Flattening => flat.extend(inner.items()),
                        other => flat.push(other),
                    }
                }
                Ok(sequence(flat))
            }
            _ => Ok(value),
        }
    }

    fn invoke(&mut self, id: RuleId, args: Vec<Value>) -> Flow {
        let (unit, index) = (self.crossing.unit, id.0 as usize);
        let rule = &unit.rules.atl[id];
        match rule.kind {
            RuleKind::Lazy { checked: false, unique: None } => self.call(unit, &unit[rule.body], args),
            RuleKind::Lazy { checked: false, unique: Some(_) } if args.len() == 1 => {
                let source = self.all_read(args)?.first().and_then(node_of);
                let source = source.ok_or_else(|| Stop::Beyond("a unique lazy rule on a value".into()))?;
                match self.firing_of(index, &[source]) {
                    Some(firing) => Ok(self.target(firing, 0)),
                    None => self.fire_lazy(index, &[source]),
                }
            }
            _ => Err(Stop::Beyond(format!("the choice among the rules of `{}`", rule.name))),
        }
    }

    fn fire_lazy(&mut self, id: usize, sources: &[usize]) -> Flow {
        let (unit, args) = (self.crossing.unit, sources.iter().map(|&node| self.handle(node)).collect());
        self.fire(id, sources, |run| {
            run.firings[run.firing].is_applied = true;
            run.call(unit, &unit[unit.rules.atl.rules[id].body], args)
        })
    }

    fn bind(&mut self, frame: &mut Frame, binding: &Binding, holder: &Expr, value: &Expr) -> Flow<()> {
        let holder = self.eval_read(frame, holder)?;
        let slot = self.place(&holder, binding.feature)?;
        let is_overlap = matches!(self.mode, Mode::Overlap);
        let is_incidental = is_overlap && !(self.schema[slot.1].is_reference() && self.crossing.observes(slot.1));
        let outer = self.is_incidental;
        self.is_incidental |= is_incidental;
        let flow = self.eval(frame, value).and_then(|value| match symbolic(&value) {
            Some(&Symbolic::Unread(source, _)) if self.can_wait(binding, slot, source) => self.defer(slot, source),
            _ => {
                let value = self.resolve(value, binding.resolution)?;
                self.write(binding.write, &holder, binding.feature, value)
            }
        });
        self.is_incidental = outer;
        match flow {
            Err(Stop::Open(list)) if is_overlap => self.written_mut(slot).push(Held::Unknown(list)),
            other => other?,
        }
        Ok(())
    }

    /// Whether a binding of a node's reference can neither fail nor change what the goal sees of another object.
    fn can_wait(&self, binding: &Binding, slot: Slot, source: Slot) -> bool {
        let (feature, read) = (&self.schema[slot.1], &self.schema[source.1]);
        let is_plain = feature.is_reference() && read.is_reference() && (feature.many || !read.many);
        if matches!(self.mode, Mode::Overlap) {
            return is_plain;
        }
        let is_known = self.seals.whole.contains(&source) || !read.many && !self.graph.targets(source).is_empty();
        let is_seen = self.is_whole() && feature.opposite.is_some() && self.crossing.observes(slot.1);
        let is_free = feature.many || self.written(slot).is_empty();
        let may_nest = || feature.kind != read.kind && self.crossing.may_nest(self.made[slot.0].model, slot.1);
        let is_safe = || binding.write.name == "atl::set" && self.resolves_well(source.1, slot.1) && !may_nest();
        is_plain && !is_known && !is_seen && is_free && is_safe()
    }

    /// Whether every default target of what one reference may hold is of the type of another.
    fn resolves_well(&self, read: FeatureId, written: FeatureId) -> bool {
        let (schema, unit) = (self.schema, self.crossing.unit);
        let (Some(read), Some(written)) = (schema[read].class(), schema[written].class()) else { return false };
        self.atl_rules().iter().all(|rule| {
            rule.defaults.iter().all(|default| {
                let (Lookup::Source(source), Some(target)) = (default.of, default.target) else { return true };
                let fits = target_classes(unit, rule).get(target).is_some_and(|&class| schema.conforms(class, written));
                fits || !schema.subclasses(read).any(|class| rule.sources[source].test.admits_class(schema, class))
            })
        })
    }

    fn defer(&mut self, slot: Slot, source: Slot) -> Flow<()> {
        let known = if self.schema[source.1].many { self.graph.targets(source).to_vec() } else { Vec::new() };
        for node in known {
            let target = self.default_target(node)?;
            let targets = target.items(&self.scratch).unwrap_or_else(|| [target].into());
            targets.iter().try_for_each(|target| self.give(slot, target, true))?;
        }
        self.shared.insert(slot.1);
        self.written_mut(slot).push(Held::Pending(source));
        Ok(())
    }
}
