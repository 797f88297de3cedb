//! The machine as library operations see it.

use std::any::{Any, TypeId};

use motet_base::{Diagnostic, Limit, Name, Span};
use motet_ir::library::java::services::Call;
use motet_ir::{Callee, Items, Model, Outcome, Reading, Runtime, Type, Value};
use motet_model::{ClassId, FeatureId, ObjectId, ResourceId, Store};
use rustc_hash::FxHashMap;

use crate::{Inputs, Machine};

/// The bytes, or the elements, whose mere copying counts as one step.
pub(crate) const BULK: u64 = 64;

/// The instances of a class in a resource, or of just that class, with the resource's version when they were listed.
#[derive(Default)]
pub(crate) struct Extents(FxHashMap<(ResourceId, ClassId, bool), (u64, Items)>);

/// The places whose failures the user has been told of.
#[derive(Default)]
struct Swallowed(rustc_hash::FxHashSet<Span>);

impl Machine<'_> {
    pub(crate) fn extent(&mut self, resource: ResourceId, class: ClassId, exact: bool) -> Items {
        let version = self.store.version(resource);
        match self.extents.0.get(&(resource, class, exact)) {
            Some((listed_at, items)) if *listed_at == version => items.clone(),
            _ => {
                let items: Items = self.store.instances(resource, class, exact).map(Value::from).collect();
                self.extents.0.insert((resource, class, exact), (version, items.clone()));
                items
            }
        }
    }
}

impl Runtime for Machine<'_> {
    fn store(&self) -> &Store {
        self.store
    }

    fn store_mut(&mut self) -> &mut Store {
        self.edits += 1;
        self.store
    }

    fn models(&self) -> &[Model] {
        self.models
    }

    fn instances(&mut self, ty: &Type, exact: bool) -> Items {
        let Some(class) = ty.class() else { return Items::new() };
        let mut resources: Vec<_> = match ty.models.as_slice() {
            [] => self.models.iter().map(|model| model.resource).collect(),
            ids => ids.iter().filter_map(|id| Some(self.models.get(id.0)?.resource)).collect(),
        };
        resources.dedup();
        let extents = resources.into_iter().map(|resource| self.extent(resource, class, exact));
        let joined = extents.filter(|extent| !extent.is_empty()).reduce(|mut all, more| {
            all.extend_from_slice(&more);
            all
        });
        joined.unwrap_or_default()
    }

    fn create(&mut self, class: ClassId, home: ResourceId) -> Outcome<ObjectId> {
        if self.store.objects().len() as u64 >= self.limits.objects {
            return Err(self.past(Limit::Objects));
        }
        let object = self.store.create(class, home);
        self.store.set_span(object, self.site);
        Ok(object)
    }

    fn read(&mut self, object: ObjectId, feature: FeatureId, reading: &Reading) -> Outcome {
        self.read_feature(object, feature, reading)
    }

    fn invoke(&mut self, name: Name, args: &[Value]) -> Option<Outcome> {
        let unit = self.definitions?;
        let named = unit.operations.iter().filter(|overloads| overloads.name == name);
        let function =
            named.filter_map(|overloads| overloads.choose(self.store, args)).find_map(|callee| match callee {
                Callee::Function(function) if unit[function].arity == args.len() => Some(function),
                _ => None,
            })?;
        Some(self.call(unit, &unit[function], args.iter().cloned()))
    }

    fn print(&mut self, text: &str) {
        self.host.print(text);
    }

    fn write_file(&mut self, path: &str, text: &str) -> Outcome<()> {
        self.host.write_file(path, text)
    }

    fn read_bytes(&mut self, path: &str) -> Outcome<Option<Vec<u8>>> {
        self.host.read_bytes(path)
    }

    fn write_bytes(&mut self, path: &str, text: &str, bytes: &[u8], appends: bool) -> Outcome<()> {
        self.host.write_bytes(path, text, bytes, appends)
    }

    fn warn(&mut self, warning: Diagnostic) {
        self.host.warn(warning.or_at(self.site));
    }

    fn swallow(&mut self, failure: Diagnostic) {
        let warning = failure.or_at(self.site).into_warning();
        if let Some(observer) = &mut self.observer {
            observer.swallowed(&warning);
        }
        if (self as &mut dyn Runtime).state::<Swallowed>().0.insert(warning.span) {
            self.host.warn(warning);
        }
    }

    fn java(&mut self, call: Call, args: &[Value]) -> Outcome<Option<Value>> {
        self.host.java(call, args, Inputs { store: self.store, models: self.models, edits: self.edits })
    }

    fn reserve(&mut self, size: usize) -> Outcome<()> {
        let size = size as u64;
        if size > self.limits.collection_size { Err(self.past(Limit::CollectionSize)) } else { self.charge(size) }
    }

    fn reserve_text(&mut self, bytes: usize) -> Outcome<()> {
        let bytes = bytes as u64;
        if bytes > self.limits.value_size { Err(self.past(Limit::ValueSize)) } else { self.charge(bytes / BULK + 1) }
    }

    fn suspect(&mut self, span: Span, describe: &dyn Fn(&Store) -> String) {
        if let Some(observer) = &mut self.observer {
            observer.suspect(span.or(self.site), describe(self.store));
        }
    }

    fn state_slot(&mut self, id: TypeId, new: fn() -> Box<dyn Any>) -> &mut dyn Any {
        let index = self.library_state.iter().position(|(known, _)| *known == id).unwrap_or_else(|| {
            self.library_state.push((id, new()));
            self.library_state.len() - 1
        });
        self.library_state[index].1.as_mut()
    }
}
