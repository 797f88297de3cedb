//! A model as a value: what `M` means in `M.owns(x)`.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

use ecow::EcoString;
use motet_base::{Diagnostic, Name};
use motet_model::{ClassId, Classifier, LiteralId, PackageId, ResourceId, Schema, ecore};

use super::types::extent;
use super::{ANY, DELETE, NATIVE, STR, TYPE, text};
use crate::library::java;
use crate::{Fault, Kinds, ModelId, Native, Op, Outcome, Runtime, Type, Value};

pub(super) const CLASS: &str = "org.eclipse.epsilon.emc.emf.EmfModel";
const OF_OBJECT: &[Kinds] = &[NATIVE, Kinds::OBJECT];
const OF_NAME: &[Kinds] = &[NATIVE, STR];

#[derive(Debug)]
struct ModelValue {
    id: ModelId,
    name: Name,
    resource: ResourceId,
    /// A type that admits the classes of its metamodel, known once the program has named the model.
    classes: OnceCell<Arc<Type>>,
}

impl Native for ModelValue {
    fn class_name(&self) -> &'static str {
        CLASS
    }

    fn text(&self) -> EcoString {
        format!("EmfModel [name={}]", self.name).into()
    }
}

#[derive(Default)]
struct ModelValues(Vec<Rc<ModelValue>>);

/// Takes a type with one model, which admits just the classes of that model's metamodel.
pub static MODEL: Op = Op::reads("eol::model", &[TYPE], |runtime, a| {
    let model = a[0].as_type().and_then(|ty| Some((model_value(runtime, *ty.models.first()?)?, ty)));
    Ok(model.map_or(Value::Null, |(model, ty)| {
        model.classes.get_or_init(|| ty.clone());
        Value::Native(model)
    }))
});

/// Those that any value has.
pub(super) const METHODS: &[Op] = &[
    Op::reads("eol::owningModel", &[ANY], owning_model),
    Op::reads("eol::getOwningModel", &[ANY], owning_model),
    Op::reads("eol::id", &[Kinds::OBJECT], |runtime, a| element_id(runtime, &a[0])),
    Op::pure("eol::toEnum", &[STR], |runtime, a| {
        let written = text(&a[0]);
        let (path, label) = written.rsplit('!').next().and_then(|rest| rest.split_once('#')).unwrap_or_default();
        let found = literals(runtime.schema(), runtime.schema().packages(), path)
            .find(|&id| runtime.schema()[id].name == label);
        found.map(Value::Enum).ok_or_else(|| Fault::error(format!("there is no enumeration literal `{written}`")))
    }),
];

pub(super) const OWN_METHODS: &[Op] = &[
    Op::pure("eol::getName", &[NATIVE], |runtime, a| Ok(this(runtime, a)?.name.as_str().into())),
    Op::reads("eol::allContents", &[NATIVE], all_contents),
    Op::reads("eol::allInstances", &[NATIVE], all_contents),
    Op::reads("eol::getResource", &[NATIVE], resource),
    Op::reads("eol::getAllOfKind", OF_NAME, |runtime, a| {
        type_named(runtime, a).and_then(|ty| extent(runtime, &ty, false))
    }),
    Op::reads("eol::getAllOfType", OF_NAME, |runtime, a| {
        type_named(runtime, a).and_then(|ty| extent(runtime, &ty, true))
    }),
    Op::pure("eol::hasType", OF_NAME, |runtime, a| Ok(class_named(runtime, a).is_ok().into())),
    Op::pure("eol::isInstantiable", OF_NAME, |runtime, a| {
        Ok(class_named(runtime, a).is_ok_and(|class| !runtime.schema()[class].is_abstract).into())
    }),
    Op::pure("eol::classForName", OF_NAME, |runtime, a| Ok(runtime.schema()[class_named(runtime, a)?].object.into())),
    Op::changes("eol::createInstance", OF_NAME, |runtime, a| {
        let (class, model) = (class_named(runtime, a)?, this(runtime, a)?.id);
        create(runtime, class, model)
    }),
    Op::changes("eol::deleteElement", &[NATIVE, ANY], |runtime, a| (DELETE.run)(runtime, &a[1..])),
    Op::reads("eol::owns", &[NATIVE, ANY], |runtime, a| {
        Ok((home(runtime, &a[1]) == Some(this(runtime, a)?.resource)).into())
    }),
    Op::pure("eol::isModelElement", &[NATIVE, ANY], |_, a| Ok(a[1].as_object().is_some().into())),
    Op::pure("eol::isOfKind", &[NATIVE, ANY, STR], |runtime, a| {
        Ok(type_named(runtime, a)?.kind_of.admits(runtime.store(), &a[1]).into())
    }),
    Op::pure("eol::isOfType", &[NATIVE, ANY, STR], |runtime, a| {
        Ok(type_named(runtime, a)?.type_of.admits(runtime.store(), &a[1]).into())
    }),
    Op::pure("eol::getTypeOf", OF_OBJECT, |runtime, a| {
        Ok(a[1].as_object().map(|object| runtime.store().class(object).object).into())
    }),
    Op::pure("eol::getTypeNameOf", OF_OBJECT, |runtime, a| {
        Ok(a[1].as_object().map(|object| runtime.store().class(object).name.as_str()).into())
    }),
    Op::pure("eol::getFullyQualifiedTypeNameOf", OF_OBJECT, |runtime, a| {
        let class = a[1].as_object().map(|object| runtime.store().class(object));
        Ok(class.map(|class| qualified(runtime.schema(), class.package, class.name)).into())
    }),
    Op::reads("eol::getElementId", OF_OBJECT, |runtime, a| element_id(runtime, &a[1])),
    Op::reads("eol::getElementById", OF_NAME, |runtime, a| {
        let resource = resource(runtime, a)?;
        java::call(runtime, "getEObject", &[resource, a[1].clone()]).unwrap_or(Ok(Value::Null))
    }),
];

fn qualified(schema: &Schema, package: PackageId, name: Name) -> String {
    schema.path_of(package).into_iter().chain([name]).map(Name::as_str).collect::<Vec<_>>().join("::")
}

/// The classifiers of these packages that are called `Name` or `package::Name`. An empty path means them all.
fn classifiers(
    schema: &Schema,
    packages: impl Iterator<Item = PackageId>,
    path: &str,
) -> impl Iterator<Item = Classifier> {
    let is_meant = move |&classifier: &Classifier| {
        let name = schema.name_of(classifier);
        let ends =
            |full: String| full.strip_suffix(path).is_some_and(|outer| outer.is_empty() || outer.ends_with("::"));
        path.is_empty()
            || name == path
            || path.ends_with(&*name) && ends(qualified(schema, schema.package_of(classifier), name))
    };
    packages.flat_map(|package| &schema[package].classifiers).copied().filter(is_meant)
}

/// The classes among `classifiers`.
pub fn classes(
    schema: &Schema,
    packages: impl Iterator<Item = PackageId>,
    path: &str,
) -> impl Iterator<Item = ClassId> {
    let class = |classifier| if let Classifier::Class(class) = classifier { Some(class) } else { None };
    classifiers(schema, packages, path).filter_map(class)
}

/// The literals of the enumerations among `classifiers`.
pub fn literals(
    schema: &Schema,
    packages: impl Iterator<Item = PackageId>,
    path: &str,
) -> impl Iterator<Item = LiteralId> {
    classifiers(schema, packages, path).flat_map(|classifier| match classifier {
        Classifier::Data(enumeration) => schema[enumeration].literals.clone(),
        Classifier::Class(_) => Vec::new(),
    })
}

/// A new object, which is a root of its model until something contains it.
pub(super) fn create(runtime: &mut dyn Runtime, class: ClassId, model: ModelId) -> Outcome {
    if runtime.schema()[class].is_abstract {
        return Err(abstract_class(runtime.schema(), class).into());
    }
    let resource = runtime.models()[model.0].resource;
    let object = runtime.create(class, resource)?;
    runtime.store_mut().add_root(resource, object);
    Ok(object.into())
}

pub fn abstract_class(schema: &Schema, class: ClassId) -> Diagnostic {
    let error = Diagnostic::plain(format!("`{}` is abstract, so no object of it can be made", schema[class].name));
    let concrete = schema.subclasses(class).filter(|&subclass| !schema[subclass].is_abstract);
    match concrete.take(5).map(|subclass| format!("`{}`", schema[subclass].name)).collect::<Vec<_>>().join(", ") {
        names if names.is_empty() => error,
        names => error.with_help(format!("make one of a subclass, such as {names}")),
    }
}

fn this<'a>(runtime: &dyn Runtime, a: &'a [Value]) -> Outcome<&'a ModelValue> {
    a[0].as_native().ok_or_else(|| runtime.mismatch("a model", &a[0]))
}

/// There is one for each model, so that it equals itself.
fn model_value(runtime: &mut dyn Runtime, id: ModelId) -> Option<Rc<ModelValue>> {
    if runtime.state::<ModelValues>().0.is_empty() {
        let value = |(index, model): (usize, &crate::Model)| {
            Rc::new(ModelValue {
                id: ModelId(index),
                name: model.name,
                resource: model.resource,
                classes: OnceCell::new(),
            })
        };
        runtime.state::<ModelValues>().0 = runtime.models().iter().enumerate().map(value).collect();
    }
    runtime.state::<ModelValues>().0.get(id.0).cloned()
}

fn home(runtime: &dyn Runtime, value: &Value) -> Option<ResourceId> {
    value.as_object().and_then(|object| runtime.store().resource_of(object))
}

fn owning_model(runtime: &mut dyn Runtime, a: &[Value]) -> Outcome {
    let home = home(runtime, &a[0]);
    let id = runtime.models().iter().position(|model| Some(model.resource) == home);
    Ok(id.and_then(|id| model_value(runtime, ModelId(id))).map_or(Value::Null, |model| Value::Native(model)))
}

fn resource_of(runtime: &mut dyn Runtime, object: &Value) -> Outcome {
    java::call(runtime, "eResource", std::slice::from_ref(object)).unwrap_or(Ok(Value::Null))
}

fn resource(runtime: &mut dyn Runtime, a: &[Value]) -> Outcome {
    let root = runtime.store().roots(this(runtime, a)?.resource).next();
    resource_of(runtime, &root.into())
}

fn element_id(runtime: &mut dyn Runtime, object: &Value) -> Outcome {
    let resource = resource_of(runtime, object)?;
    java::call(runtime, "getURIFragment", &[resource, object.clone()]).unwrap_or(Ok(Value::Null))
}

fn all_contents(runtime: &mut dyn Runtime, a: &[Value]) -> Outcome {
    let all = Type::of_class(runtime.schema(), ecore::OBJECT, vec![this(runtime, a)?.id]);
    extent(runtime, &all, false)
}

/// The class that the last argument names in the receiver's metamodel.
fn class_named(runtime: &dyn Runtime, a: &[Value]) -> Outcome<ClassId> {
    let (model, schema, name) = (this(runtime, a)?, runtime.schema(), a.last().map_or("", text));
    let is_own = |class: &ClassId| match model.classes.get().map(|ty| &ty.kind_of) {
        Some(crate::TypeTest::Classes(classes)) => classes.contains(*class),
        _ => true,
    };
    // Ecore comes first in a schema, and last in a search.
    let packages = || schema.packages().skip(1).chain([ecore::PACKAGE_ID]);
    let classes = |path| classes(schema, packages(), path).filter(is_own);
    classes(name).next().filter(|_| !name.is_empty()).ok_or_else(|| {
        let error = Diagnostic::plain(format!("model `{}` has no class `{name}`", model.name));
        error.suggesting(name, classes("").map(|class| schema[class].name)).into()
    })
}

fn type_named(runtime: &dyn Runtime, a: &[Value]) -> Outcome<Type> {
    Ok(Type::of_class(runtime.schema(), class_named(runtime, a)?, vec![this(runtime, a)?.id]))
}
