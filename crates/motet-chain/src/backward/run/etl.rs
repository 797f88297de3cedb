//! ETL's rules on a graph.

use motet_ir::Value;
use motet_ir::library::eol::sequence;
use motet_ir::rules::etl::{Flag, Request, Rule, Target};

use super::{Flow, Origin, Run, Stop, node_of};

fn is_set(flag: Flag) -> Flow<bool> {
    if let Flag::Fixed(holds) = flag { Ok(holds) } else { Err(Stop::Beyond("a computed annotation".into())) }
}

impl<'a> Run<'a> {
    fn etl_rules(&self) -> &'a [Rule] {
        &self.crossing.unit.rules.etl.all
    }

    /// With any lazy rule, each match fires at once and equivalents are made on demand.
    fn is_on_demand(&self) -> Flow<bool> {
        self.etl_rules().iter().try_fold(false, |any, rule| Ok(any || is_set(rule.lazy)?))
    }

    pub(super) fn etl_request(&mut self, request: &Request, args: Vec<Value>) -> Flow {
        match (request, self.all_read(args)?.as_slice()) {
            (Request::Start, _) => Ok(Value::Null),
            (Request::Transform, _) if self.is_whole() => self.transform().map(|()| Value::Null),
            (Request::Transform, _) => {
                self.has_matched = true;
                Err(Stop::Return(Value::Null))
            }
            (Request::Equivalent, [Value::Collection(sources)]) => {
                let distinct =
                    motet_ir::Collection::new(motet_ir::CollectionKind::Set, sources.equality, sources.items());
                let each = distinct.items().iter().map(|source| self.equivalents(source)).collect::<Flow<Vec<_>>>()?;
                Ok(sequence(each.into_iter().flatten()))
            }
            (Request::Equivalent, [source]) => Ok(self.equivalents(source)?.into_iter().next().into()),
            _ => Err(Stop::Beyond("`equivalents`, or an equivalent by a named rule".into())),
        }
    }

    fn transform(&mut self) -> Flow<()> {
        let at_once = self.is_on_demand()?;
        for (index, rule) in self.etl_rules().iter().enumerate() {
            if rule.is_abstract || is_set(rule.lazy)? {
                continue;
            }
            let models = self.crossing.step.setting.model_ids().filter(|model| rule.source.models.contains(model));
            for model in models {
                if !self.crossing.step.setting.models[model.0].role.is_read() {
                    return Err(Stop::Beyond("a rule on a result".into()));
                }
                for node in self.graph.in_order(self.schema, model) {
                    if let Some(firing) = self.etl_match(index, node)?.filter(|_| at_once) {
                        self.apply_firing(firing)?;
                    }
                }
            }
        }
        self.has_matched = true;
        for firing in 1..self.firings.len() {
            self.apply_all_on(self.firings[firing].sources[0])?;
        }
        Ok(())
    }

    fn apply_all_on(&mut self, node: usize) -> Flow<()> {
        self.firings_on(node).into_iter().try_for_each(|firing| self.apply_firing(firing))
    }

    pub(super) fn take_by_etl(&mut self, node: usize) -> Flow<()> {
        for (index, rule) in self.etl_rules().iter().enumerate() {
            if !rule.is_abstract && !is_set(rule.lazy)? && rule.source.models.contains(&self.graph.nodes[node].model) {
                self.etl_match(index, node)?;
            }
        }
        Ok(())
    }

    pub(super) fn fire_etl_rule(&mut self, index: usize, node: usize) -> Flow<()> {
        self.graph.nodes[node].is_called |= is_set(self.etl_rules()[index].lazy)?;
        self.etl_match(index, node).map(drop)
    }

    fn etl_applies(&mut self, index: usize, node: usize, as_parent: bool) -> Flow<bool> {
        let (rule, schema, source) = (&self.etl_rules()[index], self.schema, self.handle(node));
        let takes_kinds = as_parent || rule.source.class().is_none() || is_set(rule.greedy)?;
        let test = if takes_kinds { &rule.source.kind_of } else { &rule.source.type_of };
        let mut applies =
            self.split(node, |class| test.admits_class(schema, class))? && self.passes(rule.guard, &[source])?;
        for &parent in &rule.parents {
            if !self.etl_applies(parent, node, true)? {
                applies = false;
                break;
            }
        }
        Ok(applies)
    }

    /// The rule's firing on a node, with its targets made, if the rule applies.
    fn etl_match(&mut self, index: usize, node: usize) -> Flow<Option<usize>> {
        let (unit, rule) = (self.crossing.unit, &self.etl_rules()[index]);
        self.spend(1)?;
        if rule.is_extended && !rule.is_abstract {
            return Err(Stop::Beyond(format!("`{}`, which both fires and is extended", rule.name)));
        }
        if self.firing_of(index, &[node]).is_some() || !self.etl_applies(index, node, false)? {
            return Ok(self.firing_of(index, &[node]));
        }
        self.fire(index, &[node], |run| {
            let mut values = vec![run.handle(node)];
            for target in &rule.targets {
                let Target::New { class, model, .. } = *target else {
                    return Err(Stop::Beyond("a computed target".into()));
                };
                let variable = unit[rule.body].locals.get(values.len()).copied();
                values.push(run.create(class, model)?);
                run.made
                    .last_mut()
                    .into_iter()
                    .for_each(|made| made.origin = Origin { rule: rule.name, sources: vec![node], variable });
            }
            run.firings[run.firing].values = values;
            Ok(Some(run.firing))
        })
    }

    pub(super) fn etl_body(&mut self, index: usize, values: &[Value]) -> Flow<()> {
        let (unit, rule) = (self.crossing.unit, &self.etl_rules()[index]);
        rule.parents.iter().try_for_each(|&parent| self.etl_body(parent, values))?;
        self.call(unit, &unit[rule.body], values.into()).map(drop)
    }

    fn equivalents(&mut self, source: &Value) -> Flow<Vec<Value>> {
        let node = match node_of(source) {
            None if source.is_null() => return Ok(Vec::new()),
            node => node.ok_or_else(|| Stop::Beyond("the equivalent of a value".into()))?,
        };
        if self.is_on_demand()? {
            let concrete = self.etl_rules().iter().enumerate().filter(|(_, rule)| !rule.is_abstract);
            for (index, rule) in concrete {
                let firing = self.etl_match(index, node)?;
                let is_due = self.is_whole() || is_set(rule.lazy)?;
                firing.filter(|_| is_due).into_iter().try_for_each(|firing| self.apply_firing(firing))?;
            }
        } else if !self.has_matched {
            return Ok(Vec::new());
        } else if self.is_whole() {
            self.apply_all_on(node)?;
        } else {
            self.take(node)?;
        }
        let (mut firings, mut targets) = (self.firings_on(node), Vec::new());
        firings.sort_by_key(|&firing| self.firings[firing].rule);
        for firing in firings.into_iter().map(|firing| &self.firings[firing]) {
            let at = if is_set(self.etl_rules()[firing.rule].primary)? { 0 } else { targets.len() };
            targets.splice(at..at, firing.values.iter().skip(1).cloned());
        }
        Ok(targets)
    }
}
