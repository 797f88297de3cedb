//! Recording links, and going from source elements to their targets.

use motet_base::{Diagnostic, Limit};
use motet_ir::library::atl::{leaves, sequence, tuple};
use motet_ir::rules::atl::{Lookup, Resolution, RuleId, RuleKind};
use motet_ir::{Fault, Outcome, Runtime, Unit, Value};

use super::links::unique_keys;
use crate::Machine;

/// Links address their values with 31 bits.
const MOST_VALUES: usize = 1 << 30;

impl Machine<'_> {
    pub(super) fn link(&mut self, unit: &Unit, id: RuleId, values: &[Value]) -> Outcome<()> {
        let (rules, links) = (&unit.rules.atl, &mut self.traces.atl.links);
        if u64::from(links.len()) >= self.limits.objects || links.size() > MOST_VALUES {
            return Err(self.past(Limit::Objects));
        }
        let rule = &rules[id];
        let sources = &values[..rule.sources.len()];
        let link = links.add(id, values);
        if let RuleKind::Lazy { unique: Some((family, sameness)), .. } = rule.kind {
            unique_keys(sameness, sources).for_each(|key| links.remember_call((family, key), link));
        }
        for default in &rule.defaults {
            let source = match default.of {
                Lookup::Source(index) => &sources[index],
                Lookup::Tuple => &tuple(rule.sources.iter().map(|source| source.name.as_str()).zip(sources.to_vec())),
                Lookup::Sequence => &sequence(sources.iter().cloned()),
            };
            let target = default.target.map(|target| sources.len() + target);
            if let Some(rival) = links.set_default(source, link, target).err().filter(|&rival| rival != link) {
                let (first, second) = (rules[links.rule(rival)].name, rule.name);
                let element = source.describe(self.store);
                let message = match first == second {
                    true => format!("rule `{first}` matches {element} twice"),
                    false => format!("rules `{first}` and `{second}` both match {element}"),
                };
                let help = "make their guards exclude each other, or make one a `nodefault` or a lazy rule";
                return Err(Diagnostic::plain(message).with_help(help).into());
            }
        }
        Ok(())
    }

    pub(super) fn resolve(&mut self, value: &Value, resolution: Resolution) -> Outcome {
        let resolve =
            |machine: &Self, value: &Value| machine.traces.atl.links.resolve(value).unwrap_or_else(|| value.clone());
        Ok(match (resolution, value) {
            (Resolution::None, _) => value.clone(),
            (Resolution::Shallow, Value::Collection(_) | Value::Live(..)) => {
                let resolve_one =
                    |item: &Value| if item.as_object().is_some() { resolve(self, item) } else { item.clone() };
                sequence((self as &dyn Runtime).items(value)?.iter().map(resolve_one))
            }
            (Resolution::Flattening, Value::Collection(_) | Value::Live(..)) => {
                let targets = sequence(leaves(self, value)?.iter().map(|item| resolve(self, item)));
                // The default target of `distinct foreach` is itself a sequence.
                sequence(leaves(self, &targets)?)
            }
            _ => resolve(self, value),
        })
    }

    pub(super) fn resolve_temp(
        &mut self,
        unit: &Unit,
        source: &Value,
        rule_name: Option<&Value>,
        target_name: &Value,
        strict: bool,
    ) -> Outcome {
        let rules = &unit.rules.atl;
        let name =
            target_name.as_str().ok_or_else(|| (self as &dyn Runtime).mismatch("a target's name", target_name))?;
        let links = &mut self.traces.atl.links;
        let link = match rule_name {
            None => links.default_link(source),
            Some(wanted) => (rules.rules.iter().position(|rule| wanted.as_str() == Some(&rule.name)))
                .and_then(|index| links.of_rule(rules, RuleId(index as u32), source)),
        };
        let error = match link.map(|link| (link, &rules[links.rule(link)])) {
            Some((link, rule)) => match rule.targets.iter().position(|&target| target == name) {
                Some(index) => return Ok(links.target(rules, link, index)),
                None => Diagnostic::plain(format!("rule `{}` has no target `{name}`", rule.name))
                    .suggesting(name, &rule.targets),
            },
            None if !strict => return Ok(Value::Null),
            None => Diagnostic::plain(format!("`resolveTemp` finds no rule that took {}", source.describe(self.store))),
        };
        if strict { Err(Fault::from(error)) } else { Ok(Value::Null) }
    }

    pub(super) fn source_element(&self, unit: &Unit, source: &Value) -> Value {
        let links = &self.traces.atl.links;
        let Some(link) = links.default_link(source) else { return Value::Null };
        let rule = &unit.rules.atl[links.rule(link)];
        let names = rule.sources.iter().map(|source| source.name).chain(rule.targets.iter().copied());
        let parts = |(index, name): (usize, motet_base::Name)| {
            [("name", name.as_str().into()), ("object", links.value(link, index))]
        };
        let elements: Vec<_> = names.enumerate().map(parts).collect();
        let (sources, targets) = elements.split_at(rule.sources.len());
        let listed = |elements: &[[(&str, Value); 2]]| sequence(elements.iter().cloned().map(tuple));
        let source_of = tuple([
            ("rule", tuple([("rule", rule.name.as_str().into())])),
            ("sourceElements", listed(sources)),
            ("targetElements", listed(targets)),
        ]);
        let own = sources.iter().find(|parts| parts[1].1.as_object() == source.as_object());
        tuple(own.into_iter().flatten().cloned().chain([("sourceOf", source_of)]))
    }
}
