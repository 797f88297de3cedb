//! Types as values.

use std::sync::Arc;

use motet_model::{ClassId, Classifier, Element, Store};

use super::arguments::{ANY, TYPE, kind_of, needs};
use crate::{Kinds, Op, Outcome, Runtime, Type, TypeTest, Value};

/// The widest come last.
const BUILT_IN: &[(&str, Kinds)] = &[
    ("Boolean", Kinds::BOOL),
    ("Integer", Kinds::INT),
    ("Real", Kinds::DOUBLE.union(Kinds::FLOAT)),
    ("String", Kinds::STR),
    ("Sequence", Kinds::SEQUENCE),
    ("OrderedSet", Kinds::ORDERED_SET),
    ("Set", Kinds::SET),
    ("Bag", Kinds::BAG),
    ("Map", Kinds::MAP),
    ("TupleType", Kinds::TUPLE),
    ("OclType", Kinds::TYPE),
    ("Collection", Kinds::COLLECTION),
    ("OclAny", Kinds::ANY),
];

pub static IS_KIND_OF: Op =
    Op::pure("atl::oclIsKindOf", &[ANY, ANY], |runtime, a| is_kind_of(runtime, a).map(Value::from));

pub const OPERATIONS: &[Op] = &[
    Op { ..IS_KIND_OF },
    Op::pure("atl::oclIsTypeOf", &[ANY, ANY], |runtime, a| {
        let store = runtime.store();
        Ok(Value::Bool(match (&a[1], class_of_type(store, &a[1])) {
            (_, Some(class)) => a[0].as_object().is_some_and(|object| store.class_of(object) == class),
            (Value::Type(ty), _) => {
                ty.name != "OclAny" && a[0].as_object().is_none() && ty.name == type_name(store, &a[0])
            }
            (other, _) => return Err(needs(store, "oclIsTypeOf", "a type", other)),
        }))
    }),
    Op::pure("atl::oclType", &[ANY], |runtime, a| {
        Ok(match a[0] {
            Value::Object(object) => runtime.store().class(object).object.into(),
            _ => built_in_type(type_name(runtime.store(), &a[0])).map_or(Value::Null, |ty| Value::Type(Arc::new(ty))),
        })
    }),
    Op::pure("atl::conformsTo", &[TYPE, TYPE], |runtime, a| {
        let store = runtime.store();
        let kinds = |value: &Value| match value.as_type().map(|ty| &ty.kind_of) {
            Some(TypeTest::Kinds(kinds)) => Some(*kinds),
            _ => None,
        };
        Ok(Value::Bool(match (class_of_type(store, &a[0]), class_of_type(store, &a[1])) {
            (Some(class), Some(ancestor)) => store.schema().conforms(class, ancestor),
            _ => kinds(&a[1]).is_some_and(|wider| wider.contains(kinds(&a[0]).unwrap_or(Kinds::OBJECT))),
        }))
    }),
];

/// One of the language's own types. A collection's type says nothing of its elements.
pub fn built_in_type(name: &str) -> Option<Type> {
    BUILT_IN.iter().find(|(known, _)| *known == name).map(|&(name, kinds)| Type::built_in(name, TypeTest::Kinds(kinds)))
}

fn kinds_of(store: &Store, value: &Value) -> Kinds {
    kind_of(value).map_or_else(|| value.kind(store.schema()), |kind| kind.kinds())
}

fn type_name(store: &Store, value: &Value) -> &'static str {
    let kind = kinds_of(store, value);
    BUILT_IN.iter().find(|(_, kinds)| kinds.contains(kind)).map_or("OclAny", |(name, _)| name)
}

/// The class that a type or an `EClass` of a metamodel stands for.
pub fn class_of_type(store: &Store, value: &Value) -> Option<ClassId> {
    match value {
        Value::Type(ty) => ty.class(),
        _ => match store.schema().element(value.as_object()?)? {
            Element::Classifier(Classifier::Class(class)) => Some(class),
            _ => None,
        },
    }
}

pub fn is_kind_of(runtime: &dyn Runtime, a: &[Value]) -> Outcome<bool> {
    let store = runtime.store();
    match (&a[1], class_of_type(store, &a[1])) {
        (_, Some(class)) => Ok(a[0].as_object().is_some_and(|object| store.is_kind_of(object, class))),
        (Value::Type(ty), _) => {
            Ok(matches!(ty.kind_of, TypeTest::Kinds(kinds) if kinds.contains(kinds_of(store, &a[0]))))
        }
        // A class of an input model has no instances.
        (Value::Object(object), _) if store.class_of(*object) == motet_model::ecore::CLASS => Ok(false),
        (other, _) => Err(needs(store, "oclIsKindOf", "a type", other)),
    }
}
