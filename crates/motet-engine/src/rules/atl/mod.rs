//! ATL's schedule: match and create everything, then bind.

mod links;
mod matching;
mod refining;
mod resolving;

use motet_base::Name;
use motet_ir::library::atl::{install, is_lost};
use motet_ir::rules::atl::{Binding, Request, RuleId, RuleKind, Sameness};
use motet_ir::{Fault, Key, ModelId, Outcome, Runtime, Unit, Value};
use motet_model::ResourceId;
use rustc_hash::FxHashSet;

use crate::Machine;
use crate::statement::Global;
use links::Links;
use matching::{Contents, Extent};
use refining::Changes;

#[derive(Default)]
pub(super) struct Trace {
    links: Links,
    /// How many of the links `Apply` has seen.
    applied: u32,
    /// The objects of the store before this index are not the run's, or have been made roots if they had to be.
    settled: usize,
    contents: Contents,
    changes: Changes,
    /// The calls of unique lazy rules that are under way, where a cycle is an error.
    calling: FxHashSet<(RuleId, Key)>,
}

impl Machine<'_> {
    pub(super) fn atl_request(&mut self, unit: &Unit, request: &Request, args: &[Value]) -> Outcome {
        match (request, args) {
            (Request::Bind(binding), [holder, value]) => self.bind(binding, holder, value)?,
            (Request::Create { class, model }, _) => return Ok(self.create(*class, self.resource(*model)?)?.into()),
            (Request::Link(rule), _) => self.link(unit, *rule, args)?,
            (Request::Invoke(rule), _) => return self.invoke_lazy(unit, *rule, args),
            (Request::Resolve(resolution), [value]) => return self.resolve(value, *resolution),
            (Request::ResolveTemp { strict }, [source, rule @ .., target]) => {
                return self.resolve_temp(unit, source, rule.first(), target, *strict);
            }
            (Request::SourceElement, [source]) => return Ok(self.source_element(unit, source)),
            (Request::Start, _) => {
                self.traces.atl = Trace { settled: self.store.objects().len(), ..Trace::default() };
                install(self, unit.rules.atl.catalog.clone());
            }
            (Request::Match(rule), _) => drop(self.match_rule(unit, *rule, Extent::All)?),
            (Request::Apply, _) => self.apply_links(unit)?,
            (Request::Commit, _) => self.commit()?,
            (Request::Repeat(rules), _) => self.repeat(unit, rules)?,
            (Request::Finish, _) => self.settle_roots(),
            (Request::Refine { class, inherits }, [Value::Object(source)]) => {
                return Ok(self.refine(*source, *class, *inherits)?.into());
            }
            (Request::Drop { unlinks }, [Value::Object(source)]) => self.traces.atl.changes.drop(*source, *unlinks),
            (Request::Attribute, [name]) => {
                let attribute = self.globals.get(&self.attribute_name(name)?);
                return Ok(attribute.map(|attribute| attribute.value.clone()).unwrap_or_default());
            }
            (Request::SetAttribute, [name, value]) => {
                self.globals.insert(self.attribute_name(name)?, Global { value: value.clone(), ty: None });
            }
            _ => return Err((self as &dyn Runtime).mismatch("a model element", args.first().unwrap_or(&Value::Null))),
        }
        Ok(Value::Null)
    }

    fn resource(&self, model: ModelId) -> Outcome<ResourceId> {
        Ok(self.models.get(model.0).ok_or_else(|| Fault::error("the run lacks one of the program's models"))?.resource)
    }

    fn attribute_name(&self, name: &Value) -> Outcome<Name> {
        name.as_str().map(Name::new).ok_or_else(|| (self as &dyn Runtime).mismatch("an attribute's name", name))
    }

    fn bind(&mut self, binding: &Binding, holder: &Value, value: &Value) -> Outcome<()> {
        let args = [holder.clone(), Value::Symbol(binding.feature), self.resolve(value, binding.resolution)?];
        if binding.deferred {
            self.traces.atl.changes.defer(binding.write, args, self.site);
            return Ok(());
        }
        (binding.write.run)(self, &args).map(drop)
    }

    fn apply_links(&mut self, unit: &Unit) -> Outcome<()> {
        let trace = &mut self.traces.atl;
        let new = std::mem::replace(&mut trace.applied, trace.links.len())..trace.links.len();
        let mut order: Vec<_> = new.filter(|&link| unit.rules.atl[trace.links.rule(link)].setup.is_some()).collect();
        order.sort_by_key(|&link| trace.links.rule(link));
        for link in order {
            let links = &self.traces.atl.links;
            let body = &unit[unit.rules.atl[links.rule(link)].body];
            let base = self.stack.len();
            links.unpack(link, body.arity, &mut self.stack);
            self.call_pushed(unit, body, base)?;
        }
        Ok(())
    }

    fn repeat(&mut self, unit: &Unit, rules: &[RuleId]) -> Outcome<()> {
        let mut next = 0;
        while let Some(&rule) = rules.get(next) {
            self.settle_roots();
            next += 1;
            if self.match_rule(unit, rule, Extent::First)? {
                self.apply_links(unit)?;
                self.commit()?;
                next = 0;
            }
        }
        Ok(())
    }

    fn invoke_lazy(&mut self, unit: &Unit, id: RuleId, args: &[Value]) -> Outcome {
        let rule = &unit.rules.atl[id];
        let RuleKind::Lazy { checked, unique } = rule.kind else { return Ok(Value::Null) };
        let run = |machine: &mut Self| match checked {
            true => machine.match_given(unit, id, args),
            false => machine.call(unit, &unit[rule.body], args.iter().cloned()),
        };
        let Some((family, sameness)) = unique else { return run(self) };
        let key = links::unique_keys(sameness, args).next().unwrap_or(Key::java(Value::Null));
        let call = (family, key);
        if self.traces.atl.calling.contains(&call) {
            return Err(Fault::error(format!("the unique lazy rule `{}` needs its own result", rule.name)));
        }
        if let Some(link) = self.traces.atl.links.unique(&call) {
            return Ok(self.traces.atl.links.target(&unit.rules.atl, link, 0));
        }
        if sameness == Sameness::FirstAmongAny {
            return run(self);
        }
        self.traces.atl.calling.insert(call.clone());
        let result = run(self);
        self.traces.atl.calling.remove(&call);
        result
    }

    fn settle_roots(&mut self) {
        let objects = self.store.objects();
        let settled = std::mem::replace(&mut self.traces.atl.settled, objects.len());
        for object in objects.skip(settled) {
            let home = self.store.home(object);
            let is_loose = self.store.container(object).is_none() && !self.store.is_root(object);
            let is_written = || self.models.iter().any(|model| model.resource == home && model.role.is_written());
            if is_loose && is_written() && !self.store.is_proxy(object) && !is_lost(self, object) {
                self.store.add_root(home, object);
            }
        }
    }
}
