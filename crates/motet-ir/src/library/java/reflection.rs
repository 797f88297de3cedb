//! EMF's reflective methods, which every object of a model has.

use motet_model::{Datum, Element, FeatureId, FeatureKind, ObjectId, Store, ecore};

use super::arguments::*;
use super::{Cursor, lookup, resource};
use crate::{Equality, Fault, Kinds, Many, Op, Outcome, Reading, Runtime, Value};

/// A value of an enumeration is its `EEnumLiteral` too.
pub const E_OBJECT: Kinds = OBJECT.union(Kinds::ENUM);

static AS_JAVA: Reading = Reading {
    convert: |_, datum| datum.into(),
    many: Many::Live,
    equality: Equality::Java,
    otherwise: &lookup::PROPERTY,
};

pub const METHODS: &[Op] = &[
    Op::pure("java::eClass", &[E_OBJECT], |runtime, a| {
        view(runtime, a, |store, object| store.class(object).object.into())
    }),
    Op::reads("java::eContainer", &[E_OBJECT], |runtime, a| {
        view(runtime, a, |store, object| store.container(object).into())
    }),
    Op::reads("java::eContainingFeature", &[E_OBJECT], |runtime, a| view(runtime, a, containing_feature)),
    Op::reads("java::eContainmentFeature", &[E_OBJECT], |runtime, a| view(runtime, a, containing_feature)),
    Op::reads("java::eContents", &[E_OBJECT], |runtime, a| {
        view(runtime, a, |store, object| list(store.children(object)))
    }),
    Op::reads("java::eAllContents", &[E_OBJECT], |runtime, a| {
        view(runtime, a, |store, object| Cursor::over(store.descendants(object).map(Value::from).collect()))
    }),
    Op::reads("java::eCrossReferences", &[E_OBJECT], |runtime, a| view(runtime, a, cross_references)),
    Op::reads("java::eIsProxy", &[E_OBJECT], |runtime, a| {
        view(runtime, a, |store, object| store.is_proxy(object).into())
    }),
    Op::reads("java::eResource", &[E_OBJECT], |runtime, a| {
        let home = runtime.store().resource_of(object(runtime, &a[0])?);
        Ok(home.map(|home| resource::value(runtime, home)).into())
    }),
    Op::reads("java::eGet", &[E_OBJECT, OBJECT], get),
    Op::reads("java::eGet", &[E_OBJECT, OBJECT, BOOL], get),
    Op::reads("java::eIsSet", &[E_OBJECT, OBJECT], |runtime, a| {
        let (object, feature) = slot(runtime, a)?;
        Ok(runtime.store().is_set(object, feature).into())
    }),
    Op::changes("java::eSet", &[E_OBJECT, OBJECT, ANY], |runtime, a| {
        let (object, feature) = slot(runtime, a)?;
        write(runtime, object, feature, &a[2])
    }),
    Op::changes("java::eUnset", &[E_OBJECT, OBJECT], |runtime, a| {
        let (object, feature) = slot(runtime, a)?;
        check_changeable(runtime.store(), feature)?;
        runtime.store_mut().unset(object, feature)?;
        Ok(Value::Null)
    }),
];

pub fn as_object(store: &Store, value: &Value) -> Option<ObjectId> {
    if let Value::Enum(literal) = value { Some(store.schema()[*literal].object) } else { value.as_object() }
}

pub fn object(runtime: &dyn Runtime, value: &Value) -> Outcome<ObjectId> {
    as_object(runtime.store(), value).ok_or_else(|| runtime.mismatch("an object of a model", value))
}

/// An object as a value. A literal of an enumeration that is in use is that enumeration's value.
pub fn from_object(store: &Store, object: ObjectId) -> Value {
    if let Some(Element::Literal(literal)) = store.schema().element(object) { literal.into() } else { object.into() }
}

fn view(runtime: &mut dyn Runtime, a: &[Value], look: fn(&Store, ObjectId) -> Value) -> Outcome {
    Ok(look(runtime.store(), object(runtime, &a[0])?))
}

fn containing_feature(store: &Store, object: ObjectId) -> Value {
    store.containment(object).map(|(_, feature)| store.schema()[feature].object).into()
}

fn cross_references(store: &Store, object: ObjectId) -> Value {
    let links =
        store.class(object).features.iter().filter(|&&feature| store.schema()[feature].kind == FeatureKind::Link);
    list(links.flat_map(|&feature| store.values(object, feature).into_objects()))
}

/// The receiver, and its feature that the first argument is the `EStructuralFeature` of.
fn slot(runtime: &dyn Runtime, a: &[Value]) -> Outcome<(ObjectId, FeatureId)> {
    let (store, owner, definition) = (runtime.store(), object(runtime, &a[0])?, object(runtime, &a[1])?);
    match store.schema().element(definition) {
        Some(Element::Feature(feature)) if store.is_kind_of(owner, store.schema()[feature].owner) => {
            Ok((owner, feature))
        }
        _ => Err(runtime.mismatch(&format!("a feature of `{}`", store.class(owner).name), &a[1])),
    }
}

fn get(runtime: &mut dyn Runtime, a: &[Value]) -> Outcome {
    let (object, feature) = slot(runtime, a)?;
    read(runtime, object, feature)
}

pub fn read(runtime: &mut dyn Runtime, object: ObjectId, feature: FeatureId) -> Outcome {
    if feature == ecore::LITERAL_INSTANCE {
        return Ok(from_object(runtime.store(), object));
    }
    runtime.read(object, feature, &AS_JAVA)
}

fn check_changeable(store: &Store, feature: FeatureId) -> Outcome<()> {
    let feature = &store.schema()[feature];
    if feature.changeable { Ok(()) } else { Err(Fault::error(format!("`{}` is not changeable", feature.name))) }
}

/// A value as a feature would hold it. Java converts nothing.
pub fn datum(runtime: &dyn Runtime, feature: FeatureId, value: &Value) -> Outcome<Datum> {
    let (store, definition) = (runtime.store(), &runtime.schema()[feature]);
    let datum = match as_object(store, value) {
        Some(object) if definition.is_reference() => Some(object.into()),
        Some(object) => from_object(store, object).to_datum(),
        None => value.to_datum(),
    };
    let fits = |datum: &Datum| if datum.is_null() { !definition.many } else { store.fits(feature, datum) };
    datum.filter(fits).ok_or_else(|| {
        let (name, ty) = (definition.name, store.schema().name_of(definition.ty));
        Fault::error(format!("`{name}` holds values of `{ty}`, and cannot take {}", value.describe(store)))
    })
}

/// As `eSet`.
pub fn write(runtime: &mut dyn Runtime, object: ObjectId, feature: FeatureId, value: &Value) -> Outcome {
    check_changeable(runtime.store(), feature)?;
    if runtime.schema()[feature].many {
        let data =
            runtime.items(value)?.iter().map(|item| datum(runtime, feature, item)).collect::<Outcome<Vec<_>>>()?;
        runtime.store_mut().unset(object, feature)?;
        for datum in data {
            runtime.store_mut().add(object, feature, datum)?;
        }
    } else {
        let datum = datum(runtime, feature, value)?;
        runtime.store_mut().set(object, feature, datum)?;
    }
    Ok(Value::Null)
}
