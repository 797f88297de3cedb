//! Tagged values, as `getValue`, `hasValue` and `setValue` name them: `tag`, `tag[2]` or `tag[2]::part`.

use motet_base::Diagnostic;
use motet_ir::{Fault, Outcome, Runtime, Value};
use motet_model::{Datum, FeatureId, ObjectId, Store};

use crate::primitives::{object, sequence, text};

struct Place {
    owner: ObjectId,
    feature: FeatureId,
    index: Option<usize>,
}

/// Where a path leads from an application. It is nowhere if a value on the way is missing.
fn place(store: &Store, mut owner: ObjectId, path: &str) -> Outcome<Option<Place>> {
    let (schema, mut steps) = (store.schema(), path.split("::").peekable());
    while let Some(step) = steps.next() {
        let indexed = step.strip_suffix(']').and_then(|step| step.split_once('['));
        let (name, index) = indexed.and_then(|(name, at)| Some((name, Some(at.parse().ok()?)))).unwrap_or((step, None));
        let feature = schema.tag(store.class_of(owner), name).ok_or_else(|| {
            let class = store.class(owner);
            let known = class.features.iter().map(|&feature| schema[feature].name);
            Diagnostic::plain(format!("`{}` has no tag `{name}`", class.name)).suggesting(name, known)
        })?;
        if steps.peek().is_none() {
            return Ok(Some(Place { owner, feature, index }));
        }
        let Some(Datum::Object(next)) = store.values(owner, feature).get(index.unwrap_or(0)) else { break };
        owner = next;
    }
    Ok(None)
}

fn no_value(path: &Value) -> Fault {
    Fault::error(format!("there is no value at `{}`", text(path)))
}

pub(crate) fn get(rt: &mut dyn Runtime, a: &[Value]) -> Outcome {
    let store = rt.store();
    let Some(Place { owner, feature, index }) = place(store, object(rt, &a[0])?, text(&a[1]))? else {
        return Ok(Value::Null);
    };
    let values = store.values(owner, feature);
    match index {
        _ if !store.schema()[feature].many => Ok(store.tagged_value(values.first()).into()),
        Some(index) => values.get(index).map(|value| store.tagged_value(value).into()).ok_or_else(|| no_value(&a[1])),
        None => Ok(sequence(values.iter().map(|value| store.tagged_value(value)))),
    }
}

/// A tag that is left at its default has no value, and neither has one that does not exist.
pub(crate) fn has(rt: &mut dyn Runtime, a: &[Value]) -> Outcome {
    let store = rt.store();
    let has_value = |Place { owner, feature, index }| {
        store
            .values(owner, feature)
            .get(index.unwrap_or(0))
            .is_some_and(|value| value != store.schema()[feature].default)
    };
    Ok(place(store, object(rt, &a[0])?, text(&a[1])).ok().flatten().is_some_and(has_value).into())
}

pub(crate) fn set(rt: &mut dyn Runtime, a: &[Value]) -> Outcome {
    let Place { owner, feature, index } =
        place(rt.store(), object(rt, &a[0])?, text(&a[1]))?.ok_or_else(|| no_value(&a[1]))?;
    let stored = |value: &Value| as_stored(rt.store(), feature, value);
    match index {
        _ if !rt.schema()[feature].many => {
            let value = if a[2].is_null() { Datum::Null } else { stored(&a[2])? };
            rt.store_mut().set(owner, feature, value)?;
        }
        Some(index) if index > rt.store().stored(owner, feature).len() => return Err(no_value(&a[1])),
        Some(index) => {
            let value = stored(&a[2])?;
            rt.store_mut().remove_at(owner, feature, index)?;
            rt.store_mut().insert(owner, feature, Some(index), value)?;
        }
        None => {
            let values = rt.items(&a[2])?.iter().map(stored).collect::<Outcome<Vec<_>>>()?;
            rt.store_mut().unset(owner, feature)?;
            values.into_iter().try_for_each(|value| rt.store_mut().add(owner, feature, value).map(drop))?;
        }
    }
    Ok(a[0].clone())
}

/// UML2 also takes a value's text, and a literal of the profile's own enumeration.
fn as_stored(store: &Store, feature: FeatureId, value: &Value) -> Outcome<Datum> {
    let (schema, definition) = (store.schema(), &store.schema()[feature]);
    let literal = value.as_object().filter(|&it| store.is_a(it, "EnumerationLiteral"));
    let written = value.as_str().or_else(|| store.text_at(literal?, "name"));
    let parsed = || schema.parse(definition.data_type()?, written?);
    value.to_datum().filter(|datum| store.fits(feature, datum)).or_else(parsed).ok_or_else(|| {
        let (name, ty) = (definition.name, schema.name_of(definition.ty));
        Fault::error(format!("the tag `{name}` holds values of `{ty}`, and cannot take {}", value.describe(store)))
    })
}
