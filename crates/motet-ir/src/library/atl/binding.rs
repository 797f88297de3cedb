//! Giving a value to a feature, as EMFVM does. Each operation takes the element and the feature's name, and gives the
//! element.

use motet_base::{Diagnostic, Name, Span};
use motet_model::{DataKind, DataTypeId, Datum, FeatureId, FeatureKind, ObjectId, Store, ecore};

use super::arguments::{ANY, SYMBOL, elements, kind_of, name, shown};
use super::missing::no_property;
use super::model::XMI_ID;
use super::run::lose;
use crate::library::java;
use crate::{Fault, Op, Outcome, Runtime, Value};

/// Adds to a many-valued feature, and overwrites any other. An undefined value changes nothing.
pub static SET: Op = Op::changes("atl::set", &[ANY, SYMBOL, ANY], |runtime, a| set(runtime, a).map(|()| a[0].clone()));

pub static UNSET: Op = Op::changes("atl::unset", &[ANY, SYMBOL], |runtime, a| unset(runtime, a).map(|()| a[0].clone()));

pub static REPLACE: Op = Op::changes("atl::replace", &[ANY, SYMBOL, ANY], |runtime, a| {
    unset(runtime, a).and_then(|()| set(runtime, a)).map(|()| a[0].clone())
});

/// The feature that a write goes to. A write to a tuple or to an `xmi:id` is made here, and has none.
pub fn place(
    runtime: &mut dyn Runtime,
    holder: &Value,
    name: Name,
    value: &Value,
) -> Outcome<Option<(ObjectId, FeatureId)>> {
    match *holder {
        Value::Object(object) => match runtime.store().class(object).feature(name) {
            Some(feature) => return Ok(Some((object, feature))),
            None if name == XMI_ID && value.is_null() => {}
            None if name == XMI_ID => {
                let id = java::to_string(runtime.store(), value);
                runtime.store_mut().set_xmi_id(object, id);
            }
            None => return Err(no_property(runtime, holder, name)),
        },
        Value::Tuple(ref parts) => drop(parts.insert(name.as_str().into(), value.clone())),
        _ => return Err(Fault::error(format!("`{name}` cannot be set on {}", shown(runtime.store(), holder)))),
    }
    Ok(None)
}

fn unset(runtime: &mut dyn Runtime, a: &[Value]) -> Outcome<()> {
    match place(runtime, &a[0], name(&a[1]), &Value::Null)? {
        Some((object, feature)) => {
            note_evictions(runtime, object, feature);
            Ok(runtime.store_mut().unset(object, feature)?)
        }
        None => Ok(()),
    }
}

/// EMFVM makes every element a root, and EMF lets it stay one inside a containment that resolves proxies. Out of any
/// other containment, an element has no place to fall back to.
#[inline]
fn note_evictions(runtime: &mut dyn Runtime, object: ObjectId, feature: FeatureId) {
    let store = runtime.store();
    let is_final = |containment: FeatureId| !store.flag(store.schema()[containment].object, ecore::RESOLVE_PROXIES);
    let evicted = match store.schema()[feature].kind {
        FeatureKind::Containment if is_final(feature) => store.stored(object, feature).into_objects().collect(),
        FeatureKind::Container if store.containment(object).is_some_and(|(_, holding)| is_final(holding)) => {
            vec![object]
        }
        _ => return,
    };
    lose(runtime, evicted);
}

fn set(runtime: &mut dyn Runtime, a: &[Value]) -> Outcome<()> {
    let value = &a[2];
    if value.is_null() && a[0].as_object().is_some() {
        return Ok(());
    }
    let Some((object, feature)) = place(runtime, &a[0], name(&a[1]), value)? else { return Ok(()) };
    if let Value::Str(text) = value
        && runtime.schema()[feature].holds_plain_text()
    {
        return Ok(runtime.store_mut().set_text(object, feature, text)?);
    }
    let is_many = runtime.schema()[feature].many;
    if kind_of(value).is_none() {
        let widened = widened(runtime.store(), feature, value);
        return give(runtime, object, feature, widened.as_ref().unwrap_or(value));
    }
    let items = elements(runtime.store(), value);
    let mut defined = items.iter().filter(|item| !item.is_null());
    match is_many {
        true => defined.try_for_each(|item| give(runtime, object, feature, item)),
        false => match defined.next() {
            None if enumeration_of(runtime.store(), feature).is_some() => Ok(()),
            first => give(runtime, object, feature, first.unwrap_or(&Value::Null)),
        },
    }
}

/// Only a number that stands alone is converted.
fn widened(store: &Store, feature: FeatureId, value: &Value) -> Option<Value> {
    match (value, store.schema()[store.schema()[feature].data_type()?].kind) {
        (Value::Int(number), DataKind::Double) => Some(f64::from(*number).into()),
        (Value::Int(_) | Value::Double(_), DataKind::Float) => Some((value.as_f64()? as f32).into()),
        _ => None,
    }
}

fn give(runtime: &mut dyn Runtime, object: ObjectId, feature: FeatureId, value: &Value) -> Outcome<()> {
    match value.as_object().filter(|&other| runtime.store().home(other) != runtime.store().home(object)) {
        Some(other) => skip(runtime, feature, other),
        None if runtime.schema()[feature].many => drop(add_to_list(runtime, object, feature, value)?),
        None => {
            note_evictions(runtime, object, feature);
            overwrite(runtime, object, feature, value)?;
        }
    }
    Ok(())
}

/// Tells the observer that a binding leaves out an element of another model.
pub fn skip(runtime: &mut dyn Runtime, feature: FeatureId, element: ObjectId) {
    let home = runtime.store().home(element);
    let is_source = runtime.models().iter().any(|model| model.resource == home && model.role.is_read());
    let reason = if is_source { "it is a source element, not the target of a rule" } else { "it is in another model" };
    runtime.suspect(Span::NONE, &|store| {
        format!("`{}` drops {}: {reason}", store.schema()[feature].name, shown(store, &element.into()))
    });
}

pub fn overwrite(runtime: &mut dyn Runtime, object: ObjectId, feature: FeatureId, value: &Value) -> Outcome<()> {
    let definition = &runtime.schema()[feature];
    if !definition.changeable {
        return Err(Fault::error(format!("the feature `{}` cannot be changed", definition.name)));
    }
    let datum = if value.is_null() { Datum::Null } else { fitting(runtime.store(), feature, value)? };
    Ok(runtime.store_mut().set(object, feature, datum)?)
}

/// EMF's lists take any element for a reference, whatever its class. Whether the value was added.
pub fn add_to_list(runtime: &mut dyn Runtime, object: ObjectId, feature: FeatureId, value: &Value) -> Outcome<bool> {
    let store = runtime.store();
    let datum = match (fitting(store, feature, value), value) {
        (Ok(datum), _) => datum,
        (Err(_), &Value::Object(misfit)) if tolerates(store, object, feature, misfit) => {
            runtime.suspect(Span::NONE, &|store| misfit_message(store, feature, value));
            misfit.into()
        }
        (Err(fault), _) => return Err(fault),
    };
    Ok(runtime.store_mut().add(object, feature, datum)?)
}

/// Where an element lacks a reference's opposite, EMF takes the holder's first feature for the one that contains it. If
/// that is an attribute, EMF fails.
fn tolerates(store: &Store, holder: ObjectId, feature: FeatureId, misfit: ObjectId) -> bool {
    let schema = store.schema();
    let lacks_opposite =
        schema[feature].opposite.is_some_and(|opposite| !store.is_kind_of(misfit, schema[opposite].owner));
    let starts_with_attribute =
        store.class(holder).features.first().is_some_and(|&first| schema[first].kind == FeatureKind::Attribute);
    schema[feature].is_reference() && !(lacks_opposite && starts_with_attribute)
}

/// A value as a feature holds it, if it is of the feature's type.
pub fn fitting(store: &Store, feature: FeatureId, value: &Value) -> Outcome<Datum> {
    match enumeration_of(store, feature) {
        Some(enumeration) => literal(store, enumeration, value),
        None => (value.to_datum().filter(|datum| store.fits(feature, datum)))
            .ok_or_else(|| Fault::error(misfit_message(store, feature, value))),
    }
}

fn enumeration_of(store: &Store, feature: FeatureId) -> Option<DataTypeId> {
    store.schema()[feature].data_type().filter(|&data_type| store.schema()[data_type].kind == DataKind::Enum)
}

fn misfit_message(store: &Store, feature: FeatureId, value: &Value) -> String {
    let (schema, value) = (store.schema(), shown(store, value));
    format!("`{}` is of type `{}`, but is given {value}", schema[feature].name, schema.name_of(schema[feature].ty))
}

/// By its text, or else by its name.
fn literal(store: &Store, enumeration: DataTypeId, value: &Value) -> Outcome<Datum> {
    let schema = store.schema();
    let text = value.as_symbol().map_or_else(|| java::to_string(store, value), |symbol| symbol.as_str().into());
    let literals = || schema[enumeration].literals.iter().copied();
    let by_text = literals().find(|&literal| schema[literal].text == text);
    by_text.or_else(|| literals().find(|&literal| schema[literal].name == text.as_str())).map(Datum::from).ok_or_else(
        || {
            let error =
                Diagnostic::plain(format!("the enumeration `{}` has no literal `{text}`", schema[enumeration].name));
            error.suggesting(&text, literals().map(|literal| schema[literal].name)).into()
        },
    )
}
