//! Operations that read models, and the fallbacks for properties and calls.

use motet_base::Name;
use motet_finder::Lit;
use motet_ir::library::{atl, eol};
use motet_ir::{
    Callee, CollectionKind, Equality, FaultKind, FunctionId, ModelId, ModelRole, Op, Overloads, Type, Value,
};
use motet_model::{FeatureKind, ObjectId};

use super::Meant;
use crate::Evaluator;
use crate::evaluator::Step;
use crate::heap::Region;
use crate::value::{self, Entries, Item, Sym};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    Instances {
        exact: bool,
    },
    InstancesFrom,
    Container,
    ContainerOfType,
    Children,
    Descendants,
    IsSet,
    Stored,
    /// Where the source is no object with such a feature.
    Property,
    /// Where no candidate fits a call.
    Missing,
    /// What needs nothing of the run, though its library keeps it there.
    Constant,
    New,
    Delete,
    Extended,
    SetExtended,
    EpsilonSet,
    EmftvmSet {
        replaces: bool,
    },
    /// A target element may not be read.
    EmftvmRead,
    IsInModel,
    AtlSet {
        unsets: bool,
        sets: bool,
    },
}

impl Access {
    pub fn named(library: &str, name: &str) -> Option<Self> {
        Some(match (library, name) {
            ("emftvm", "set" | "replace" | "refSetValue") => Access::EmftvmSet { replaces: name != "set" },
            ("emftvm", "readable" | "read" | "refGetValue") => Access::EmftvmRead,
            ("emftvm", "isInModel") => Access::IsInModel,
            (_, "allInstances" | "all" | "allOfKind" | "getAll" | "getAllInstances" | "getAllOfKind") => {
                Access::Instances { exact: false }
            }
            (_, "allOfType" | "getAllOfType") => Access::Instances { exact: true },
            (_, "allInstancesFrom") => Access::InstancesFrom,
            (_, "refImmediateComposite" | "oclContainer" | "eContainer") => Access::Container,
            (_, "containerOfType") => Access::ContainerOfType,
            (_, "oclContents" | "eContents") => Access::Children,
            ("ocl", "eAllContents") => Access::Descendants,
            ("ocl", "isSet") => Access::IsSet,
            ("ocl", "stored") => Access::Stored,
            (_, "property" | "propertyOrNull" | "part" | "refGetValue") => Access::Property,
            ("eol", "otherMethod") | ("atl", "call") => Access::Missing,
            ("atl", "thisModule" | "unsetAttribute") => Access::Constant,
            ("eol", "new" | "createInstance") => Access::New,
            ("eol", "delete") => Access::Delete,
            ("eol", "extended") => Access::Extended,
            ("eol", "setExtended") => Access::SetExtended,
            ("eol", "setProperty") => Access::EpsilonSet,
            ("atl", "set" | "refSetValue" | "unset" | "refUnsetValue" | "replace") => {
                let unsets = !matches!(name, "set" | "refSetValue");
                Access::AtlSet { unsets, sets: !unsets || name == "replace" }
            }
            _ => return None,
        })
    }
}

/// A property's name, which some operations take as a string.
pub(crate) fn name_in(item: &Item) -> Option<Name> {
    item.known().and_then(|value| value.as_symbol().or(value.as_str().map(Name::new)))
}

impl Evaluator<'_> {
    pub(super) fn access(&mut self, op: &'static Op, access: Access, args: &[Item]) -> Meant {
        let object = args.first().and_then(Item::object);
        let ty = |index: usize| args.get(index)?.known()?.as_type();
        Ok(Some(match (access, object) {
            (Access::Instances { exact }, _) => match ty(0).filter(|ty| ty.class().is_some() && args.len() == 1) {
                Some(ty) if op.name.starts_with("emftvm::") => {
                    let is_read = |id: &ModelId| self.run.models.get(id.0).is_some_and(|model| model.role.is_read());
                    if ty.models.is_empty() {
                        return Ok(None);
                    }
                    let ty = Type { models: ty.models.iter().copied().filter(is_read).collect(), ..Type::clone(ty) };
                    self.instances(&ty, exact, true).and_then(|all| self.shaped_like(op, args, all))?
                }
                Some(ty) => self
                    .instances(ty, exact, op.name.starts_with("atl::"))
                    .and_then(|all| self.shaped_like(op, args, all))?,
                None if ty(0).is_some() => self.as_on_samples(op, args)?,
                None => return Ok(None),
            },
            (Access::InstancesFrom, _) => {
                let name = name_in(&args[1]);
                let model = self.run.models.iter().position(|model| Some(model.name) == name);
                let Some((ty, model)) = ty(0).filter(|ty| ty.class().is_some()).zip(model) else { return Ok(None) };
                let all = self.instances(&Type { models: vec![ModelId(model)], ..Type::clone(ty) }, false, true)?;
                let kind =
                    if op.name.starts_with("atl::") { CollectionKind::OrderedSet } else { CollectionKind::Sequence };
                Item::list(kind, Equality::Java, value::Access::Constant, all).into()
            }
            (Access::Container | Access::ContainerOfType, Some(object)) => {
                self.look_at(object, true);
                let mut parents = self.parents(object);
                parents
                    .retain(|parent| ty(1).is_none_or(|ty| ty.kind_of.admits(&self.universe.store, &parent.1.into())));
                self.or_null(parents.into_iter().map(|(lit, parent, _)| (lit, parent.into())).collect())
            }
            (Access::Children, Some(object)) => {
                self.children(object).and_then(|children| self.shaped_like(op, args, children))?
            }
            (Access::Descendants, Some(object)) => match self.descendants(object)? {
                Some(all) => self.shaped_like(op, args, all)?,
                None => self.give_up("all the contents of a deeply nested object")?,
            },
            (Access::IsSet | Access::Stored, _) => return self.stored(op, access, args),
            (Access::Property, _) => return self.other_property(op, args),
            (Access::Missing, _) => self.missing(op, args)?,
            (Access::Constant, _) => self.as_on_samples(op, args)?,
            (Access::New, _) => match ty(0).and_then(|ty| ty.class().zip(ty.models.first())) {
                Some((class, _)) if self.schema()[class].is_abstract => self.fail()?,
                Some((class, model)) => Sym::known(self.create(class, self.run.models[model.0].resource)?),
                None if ty(0).is_some() => self.as_on_samples(op, args)?,
                None => return Ok(None),
            },
            (Access::Delete, _) => {
                for (present, item) in self.entries(&args[0])?.items {
                    self.under(present, |this| item.object().map_or(Ok(()), |object| this.delete(object)))?;
                }
                Sym::null()
            }
            (Access::Extended | Access::SetExtended, Some(object)) => self.extended(object, args)?,
            (Access::Extended | Access::SetExtended, None) if args[0].is_null() => self.fail()?,
            (Access::EpsilonSet, _) => return self.epsilon_set(args),
            (Access::EmftvmSet { replaces }, _) => return self.emftvm_set(args, replaces),
            (Access::EmftvmRead, _) => {
                let (source, name) =
                    if op.short_name() == "read" { (&args[1], &args[0]) } else { (&args[0], &args[1]) };
                match name_in(name) {
                    _ if source.object().is_some_and(|it| self.role_of(it) == Some(ModelRole::Target)) => {
                        self.fail()?
                    }
                    _ if op.short_name() == "readable" => source.clone().into(),
                    Some(name) => self.property(source.clone(), name, &atl::READING)?,
                    None => return Ok(None),
                }
            }
            (Access::IsInModel, Some(object)) => {
                let Some(model) = self.run.models.iter().find(|model| Some(model.name) == name_in(&args[1])) else {
                    return Ok(None);
                };
                Sym::known(self.universe.store.home(object) == model.resource)
            }
            (Access::AtlSet { unsets, sets }, _) => return self.atl_set(args, unsets, sets),
            _ => return Ok(None),
        }))
    }

    pub(super) fn role_of(&self, object: ObjectId) -> Option<ModelRole> {
        let home = self.universe.store.home(object);
        self.run.models.iter().find(|model| model.resource == home).map(|model| model.role)
    }

    /// With `as_made`, a model that is only written gives all that was made for it, as in ATL.
    pub(crate) fn instances(&mut self, ty: &Type, exact: bool, as_made: bool) -> Step<Entries> {
        let Some(class) = ty.class() else { return Ok(Entries::default()) };
        let models = self.run.models.clone();
        let mut resources: Vec<_> = match &ty.models[..] {
            [] if !as_made => models.iter().map(|model| model.resource).collect(),
            ids => ids.iter().filter_map(|id| Some(models.get(id.0)?.resource)).collect(),
        };
        resources.dedup();
        let schema = self.universe.store.schema().clone();
        let mut all = Vec::new();
        for resource in resources {
            let is_read = models.iter().any(|model| model.resource == resource && model.role.is_read());
            let found = if as_made && !is_read {
                self.made_for(resource, |other| schema.conforms(other, class))
            } else {
                self.extent(resource, class, exact)?
            };
            all.push(found);
        }
        Ok(Entries { distinct: true, ..self.concatenated(all) })
    }

    fn stored(&mut self, op: &'static Op, access: Access, args: &[Item]) -> Meant {
        let slot = args[1]
            .object()
            .and_then(|object| Some((object, self.universe.store.class(object).feature(name_in(&args[0])?)?)));
        let Some((object, feature)) = slot else { return Ok(None) };
        let entries = self.look(object, feature)?;
        let definition = self.schema()[feature].clone();
        if access == Access::Stored {
            return self.shaped_like(op, args, entries).map(Some);
        }
        if definition.unsettable && definition.kind == FeatureKind::Attribute && !definition.default.is_null() {
            return Ok(None);
        }
        let (is_filled, is_default) =
            (self.any(entries.lits()), self.includes(&entries, &definition.default.into(), Equality::Java)?);
        Ok(Some(Sym::boolean(self.and(is_filled, !is_default))))
    }

    fn extended(&mut self, object: ObjectId, args: &[Item]) -> Step {
        let key = (object, name_in(&args[1]).unwrap_or(Name::new("")));
        self.run.heap.note_read(Region::State);
        let old = self.run.heap.extended.get(&key).cloned().unwrap_or(Sym::null());
        let Some(new) = args.get(2) else { return Ok(old) };
        self.change(Region::State)?;
        let value = self.merge(self.run.guard, new.clone().into(), old);
        self.run.heap.extended.insert(key, value);
        Ok(Sym::null())
    }

    fn other_property(&mut self, op: &'static Op, args: &[Item]) -> Meant {
        let (source, Some(name)) = (&args[0], name_in(&args[1])) else { return Ok(None) };
        let is_epsilon = op.name.starts_with("eol::");
        if let Some(feature) =
            source.object().and_then(|object| self.universe.store.class(object).feature(name)).zip(source.object())
        {
            return self
                .read(feature.1, feature.0, if is_epsilon { &eol::property::READING } else { &atl::READING })
                .map(Some);
        }
        let (part, is_part) = if let Item::Table(parts) = source
            && parts.is_tuple
        {
            self.get(parts, &name.as_str().into())?
        } else {
            (Sym::default(), Lit::FALSE)
        };
        let other = self.under(!is_part, |this| match source {
            _ if is_epsilon && !source.is_null() => this.epsilon_property(op, source, name),
            Item::Known(Value::Object(object)) if this.existence(*object).is_some() && this.probe(op, args).is_ok() => {
                this.give_up("an object's id")
            }
            _ => this.as_on_samples(op, args),
        })?;
        Ok(Some(self.merge(is_part, part, other)))
    }

    /// A built-in operation without arguments, or else the property of each element.
    fn epsilon_property(&mut self, op: &'static Op, source: &Item, name: Name) -> Step {
        let capitalised: String =
            name.chars().take(1).flat_map(char::to_uppercase).chain(name.chars().skip(1)).collect();
        let candidates = [name.to_string(), format!("get{capitalised}"), format!("is{capitalised}")]
            .into_iter()
            .flat_map(|name| eol::candidates(&name, 1));
        let getters = Overloads { name, candidates: candidates.collect(), otherwise: op };
        if let Some(Callee::Op(getter)) = getters.choose(&self.universe.store, &[self.sample(source)]) {
            return self.apply_to(getter, std::slice::from_ref(source));
        }
        let args = [source.clone(), Value::Symbol(name).into()];
        if !source.is_collection() {
            let is_found = self.probe(op, &args).is_ok_and(|value| !value.is_null());
            let is_open = source.known().is_none()
                || self.has_open_object(&args)
                || matches!(source, Item::Known(Value::Native(_) | Value::Type(_)));
            return if is_found && is_open {
                self.give_up("a property of Java")
            } else {
                self.as_on_samples(op, &args)
            };
        }
        let elements = self.entries(source)?;
        let mut values = Vec::new();
        for (present, element) in elements.items.clone() {
            let value = self.under(present, |this| match this.probe(op, &[element.clone(), args[1].clone()]) {
                Ok(Value::Null) if op.short_name() == "propertyOrNull" && !this.has_feature(&element, name) => {
                    this.give_up("a property that an element lacks")
                }
                _ => motet_base::deeper(|| this.property(element, name, &eol::property::READING)),
            })?;
            values.push(Entries::of(self.guarded(present, value.0)));
        }
        let values = self.spliced(&elements, values);
        self.shaped_like(&eol::iteration::COLLECT, &[source.clone(), Item::sequence(Entries::default())], values)
    }

    fn has_feature(&self, item: &Item, name: Name) -> bool {
        item.object().is_some_and(|object| self.universe.store.class(object).feature(name).is_some())
    }

    /// The metamodel's own operation that a call is of. The call's name comes before its arguments.
    pub(super) fn own_operation(&self, args: &[Item]) -> Option<FunctionId> {
        let (name, unit, samples) = (name_in(&args[0]), self.definitions, self.samples(&args[1..]));
        let named = unit.operations.iter().filter(|overloads| Some(overloads.name) == name);
        named.filter_map(|overloads| overloads.choose(&self.universe.store, &samples)).find_map(|callee| match callee {
            Callee::Function(function) if unit[function].arity == samples.len() => Some(function),
            _ => None,
        })
    }

    /// A call that no candidate takes: one of the metamodel's own operations, one of Java's, or an error.
    fn missing(&mut self, op: &'static Op, args: &[Item]) -> Step {
        if let Some(function) = self.own_operation(args) {
            let unit = self.definitions;
            return self.call(unit, &unit[function], Sym::each(&args[1..]));
        }
        let is_fixed = !self.has_open_object(args)
            && args.iter().all(|item| item.known().is_some_and(|value| !matches!(value, Value::Native(_))));
        match self.probe(op, args) {
            Err(fault) if fault.kind == FaultKind::Error => self.fail(),
            outcome if is_fixed => self.accept(op, outcome, &Vec::new()),
            _ => self.give_up("a method of Java"),
        }
    }
}
