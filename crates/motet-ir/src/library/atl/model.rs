//! Reading model elements, listing them and making them.

use motet_base::{Diagnostic, Name};
use motet_model::{ClassId, ResourceId};

use super::arguments::{ANY, COLLECTION, STR, SYMBOL, TYPE, elements, from_datum, name, needs, text, wrap};
use super::binding::{SET, UNSET};
use super::missing::{call_outside, no_property};
use super::run::{catalog, created, fragment, object_at};
use super::types::class_of_type;
use crate::library::java;
use crate::{CollectionKind, Equality, Items, Kinds, Many, Model, ModelId, Op, Outcome, Reading};
use crate::{Runtime, Type, Value};

/// The property that stands for an element's `xmi:id`.
pub const XMI_ID: &str = "__xmiID__";

pub static READING: Reading = Reading {
    convert: from_datum,
    many: Many::Copy(CollectionKind::Sequence),
    equality: Equality::Java,
    otherwise: &PROPERTY,
};

/// As [`READING`], but it gives a many-valued feature itself.
pub static LIST_READING: Reading =
    Reading { convert: from_datum, many: Many::Live, equality: Equality::Java, otherwise: &PROPERTY };

static PROPERTY: Op = Op::reads("atl::property", &[ANY, SYMBOL], |runtime, a| read(runtime, &a[0], name(&a[1])));

pub const OPERATIONS: &[Op] = &[
    Op::reads("atl::refImmediateComposite", &[Kinds::OBJECT], |runtime, a| {
        Ok(a[0].as_object().and_then(|object| runtime.store().container(object)).into())
    }),
    Op::reads("atl::refGetValue", &[ANY, STR], |runtime, a| read(runtime, &a[0], name(&a[1]))),
    Op::changes("atl::refSetValue", &[ANY, STR, ANY], |runtime, a| (SET.run)(runtime, a)),
    Op::changes("atl::refUnsetValue", &[ANY, STR], |runtime, a| (UNSET.run)(runtime, a)),
    Op::changes("atl::refInvokeOperation", &[Kinds::DEFINED, STR, COLLECTION], |runtime, a| {
        let args: Vec<_> = std::iter::once(a[0].clone()).chain(elements(runtime.store(), &a[2])).collect();
        call_outside(runtime, name(&a[1]), &args)
    }),
    Op::reads("atl::allInstances", &[TYPE], |runtime, a| {
        all_instances(runtime, &a[0], |_| true).map(|items| wrap(CollectionKind::OrderedSet, items))
    }),
    Op::reads("atl::allInstancesFrom", &[TYPE, STR], |runtime, a| {
        instances_from(runtime, a).map(|items| wrap(CollectionKind::OrderedSet, items))
    }),
    Op::reads("atl::getInstanceById", &[TYPE, STR, STR], |runtime, a| {
        let resource = model_named(runtime, text(&a[1]))?.resource;
        Ok(object_at(runtime, resource, text(&a[2])).into())
    }),
    Op::changes("atl::newInstance", &[TYPE], |runtime, a| {
        let class = class(runtime, "newInstance", &a[0])?;
        let written = models_for(runtime, &a[0], class).into_iter().find(|model| model.role.is_written());
        let package = runtime.schema()[runtime.schema()[class].package].name;
        instantiate(runtime, class, written.ok_or_else(|| no_target_model(package))?)
    }),
    Op::changes("atl::newInstanceIn", &[TYPE, STR], |runtime, a| {
        let (class, model) = (class(runtime, "newInstanceIn", &a[0])?, model_named(runtime, text(&a[1]))?);
        instantiate(runtime, class, model)
    }),
];

pub fn abstract_class(class: Name) -> Diagnostic {
    Diagnostic::plain(format!("the class `{class}` is abstract, so it cannot be created"))
}

pub fn no_target_model(package: Name) -> Diagnostic {
    Diagnostic::plain(format!("no target model can hold an element of the package `{package}`"))
}

/// A feature, a part of a tuple, or one of the few properties that other values have.
pub fn read(runtime: &mut dyn Runtime, source: &Value, name: Name) -> Outcome {
    let found = match source {
        Value::Object(object) => match runtime.store().class(*object).feature(name) {
            Some(feature) => return runtime.read(*object, feature, &READING),
            None => (name == XMI_ID).then(|| fragment(runtime, *object).into()),
        },
        Value::Tuple(parts) => Some(parts.get(&name.as_str().into()).unwrap_or_default()),
        Value::Symbol(literal) => (name == "name").then(|| literal.as_str().into()),
        Value::Type(ty) => (name == "name").then(|| ty.name.clone().into()),
        Value::Enum(_) => java::property(runtime, source, &name).transpose()?,
        _ => None,
    };
    found.ok_or_else(|| no_property(runtime, source, name))
}

fn class(runtime: &dyn Runtime, operation: &str, ty: &Value) -> Outcome<ClassId> {
    class_of_type(runtime.store(), ty).ok_or_else(|| needs(runtime.store(), operation, "a class of a metamodel", ty))
}

pub fn model_named(runtime: &dyn Runtime, name: &str) -> Outcome<Model> {
    let models = runtime.models();
    models.iter().find(|model| model.name == name).copied().ok_or_else(|| {
        let error = Diagnostic::plain(format!("there is no model `{name}`"));
        error.suggesting(name, models.iter().map(|model| model.name)).into()
    })
}

/// Those that lowering found for a type. For a class that was computed, those whose metamodel has it.
fn models_for(runtime: &mut dyn Runtime, ty: &Value, class: ClassId) -> Vec<Model> {
    if let Value::Type(ty) = ty {
        return ty.models.iter().filter_map(|id| runtime.models().get(id.0)).copied().collect();
    }
    let Some(catalog) = catalog(runtime) else { return runtime.models().to_vec() };
    let package = runtime.schema()[class].package;
    let has_it = |slot: &crate::ModelSlot| catalog.metamodels[slot.metamodel].all_packages().any(|own| own == package);
    runtime.models().iter().zip(&catalog.models).filter(|(_, slot)| has_it(slot)).map(|(model, _)| *model).collect()
}

pub fn all_instances(runtime: &mut dyn Runtime, ty: &Value, counts: fn(&Model) -> bool) -> Outcome<Items> {
    let class = class(runtime, "allInstances", ty)?;
    let mut searched = Vec::new();
    let mut all = Items::new();
    for model in models_for(runtime, ty, class).into_iter().filter(counts) {
        if !searched.contains(&model.resource) {
            searched.push(model.resource);
            let found = instances_in(runtime, model.resource, class);
            if all.is_empty() { all = found } else { all.extend_from_slice(&found) }
        }
    }
    Ok(all)
}

/// A metamodel is a model too.
pub fn instances_from(runtime: &mut dyn Runtime, a: &[Value]) -> Outcome<Items> {
    let (class, name) = (class(runtime, "allInstancesFrom", &a[0])?, text(&a[1]));
    let model = model_named(runtime, name);
    let catalog = catalog(runtime).filter(|_| model.is_err());
    let Some(metamodel) = catalog.iter().flat_map(|catalog| &catalog.metamodels).find(|known| known.name == name)
    else {
        return Ok(instances_in(runtime, model?.resource, class));
    };
    let store = runtime.store();
    let mut files: Vec<_> =
        metamodel.packages.iter().map(|&package| store.home(store.schema()[package].object)).collect();
    files.dedup();
    Ok(files.into_iter().flat_map(|file| store.instances(file, class, false)).map(Value::from).collect())
}

fn instances_in(runtime: &mut dyn Runtime, resource: ResourceId, class: ClassId) -> Items {
    match runtime.models().iter().position(|model| model.resource == resource && model.role.is_read()) {
        Some(index) => {
            let ty = Type::of_class(runtime.schema(), class, vec![ModelId(index)]);
            runtime.instances(&ty, false)
        }
        None => created(runtime, resource, class),
    }
}

fn instantiate(runtime: &mut dyn Runtime, class: ClassId, model: Model) -> Outcome {
    match &runtime.schema()[class] {
        definition if definition.is_abstract => Err(abstract_class(definition.name).into()),
        _ => Ok(runtime.create(class, model.resource)?.into()),
    }
}
