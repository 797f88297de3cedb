//! Reading and assigning properties: features, parts of tuples, getters and extended properties.

use motet_base::{Diagnostic, Name, Span, deeper};
use motet_model::{Datum, Element, FeatureId, ObjectId, Store, ecore};
use rustc_hash::FxHashMap;

use super::delete::note_link;
use super::iteration::collected;
use super::lookup::{self, getter, has_java_getter};
use super::{ANY, STR, SYMBOL, text};
use crate::library::java;
use crate::library::shared::accessor;
use crate::{Equality, Fault, Items, Key, Kinds, Many, Op, Outcome, Reading, Runtime, Value};

/// Navigation goes through collections of collections, and one may hold itself.
const DEEPEST_NAVIGATED: u32 = 1000;

pub static READING: Reading =
    Reading { convert: |_, datum| datum.into(), many: Many::Live, equality: Equality::Java, otherwise: &PROPERTY };
/// For the operand of `isDefined` and its like, where a property that does not exist reads as null.
pub static FORGIVING: Reading = Reading { otherwise: &PROPERTY_OR_NULL, ..READING };

static PROPERTY: Op = Op::reads("eol::property", &[ANY, SYMBOL], |runtime, a| {
    read(runtime, &a[0], symbol(&a[1]), DEEPEST_NAVIGATED)?
        .map_err(|lacking| unknown(runtime.store(), &lacking, text(&a[1])))
});
static PROPERTY_OR_NULL: Op = Op::reads("eol::propertyOrNull", &[ANY, SYMBOL], |runtime, a| {
    Ok(read(runtime, &a[0], symbol(&a[1]), DEEPEST_NAVIGATED)?.unwrap_or_default())
});

pub static SET: Op = Op::changes("eol::setProperty", &[ANY, SYMBOL, ANY], |runtime, a| {
    let name = symbol(&a[1]);
    match &a[0] {
        Value::Object(object) => match runtime.store().class(*object).feature(name) {
            Some(feature) if is_lost(runtime.store(), *object) => Err(lost(runtime.store(), *object, feature)),
            Some(feature) => assign(runtime, *object, feature, &a[2]),
            None => Err(unknown(runtime.store(), &a[0], &name)),
        },
        Value::Tuple(parts) => Ok(parts.insert(name.as_str().into(), a[2].clone()).into()),
        Value::Null => Err(undefined(format!("`{name}` is assigned on an undefined value"))),
        receiver => lookup::call(runtime, &accessor("set", &name), &[receiver.clone(), a[2].clone()])
            .unwrap_or_else(|| Err(unknown(runtime.store(), receiver, &name))),
    }
});

/// `x.~name`
pub static EXTENDED: Op = Op::reads("eol::extended", &[ANY, SYMBOL], |runtime, a| {
    let key = (Holder::of(&a[0], text(&a[1]))?, symbol(&a[1]));
    Ok(runtime.state::<Extended>().0.get(&key).map(|(_, value)| value.clone()).into())
});
pub static SET_EXTENDED: Op = Op::changes("eol::setExtended", &[ANY, SYMBOL, ANY], |runtime, a| {
    let key = (Holder::of(&a[0], text(&a[1]))?, symbol(&a[1]));
    runtime.state::<Extended>().0.insert(key, (a[0].clone(), a[2].clone()));
    Ok(Value::Null)
});

pub(super) const METHODS: &[Op] = &[
    Op::reads("eol::hasProperty", &[ANY, STR], |runtime, a| {
        let name = text(&a[1]);
        Ok(match &a[0] {
            Value::Object(object) if runtime.store().class(*object).feature_named(name).is_some() => true,
            Value::Tuple(parts) => parts.get(&a[1]).is_some(),
            receiver => !receiver.is_null() && getter(runtime, receiver, name).is_some(),
        }
        .into())
    }),
    Op::changes("eol::eSet", &[Kinds::OBJECT, Kinds::OBJECT, ANY], |runtime, a| {
        let set = java::call(runtime, "eSet", a).unwrap_or(Ok(Value::Null))?;
        if let (Some(owner), Some(Element::Feature(feature))) =
            (a[0].as_object(), a[1].as_object().and_then(|feature| runtime.schema().element(feature)))
        {
            let targets: Vec<_> = runtime.store().stored(owner, feature).objects().collect();
            targets.into_iter().for_each(|target| note_link(runtime, owner, feature, target));
        }
        Ok(set)
    }),
];

/// Each value with its holder, which must outlive it so that its address stays its own.
#[derive(Default)]
struct Extended(FxHashMap<(Holder, Name), (Value, Value)>);

#[derive(PartialEq, Eq, Hash)]
enum Holder {
    /// What can change is known by where it is.
    Address(*const ()),
    Value(Key),
}

impl Holder {
    fn of(value: &Value, name: &str) -> Outcome<Holder> {
        if value.is_null() {
            return Err(undefined(format!("`{name}` is used on an undefined value")));
        }
        Ok(value.address().map_or_else(|| Holder::Value(Key::java(value.clone())), Holder::Address))
    }
}

fn symbol(value: &Value) -> Name {
    value.as_symbol().unwrap_or_else(|| Name::new(""))
}

pub(super) fn undefined(message: String) -> Fault {
    Diagnostic::plain(message).with_label("undefined").into()
}

/// A property's value, or the value that lacks the property: the source or an element of it.
fn read(runtime: &mut dyn Runtime, source: &Value, name: Name, depth: u32) -> Outcome<Result<Value, Value>> {
    let own = match source {
        Value::Null if depth == DEEPEST_NAVIGATED => {
            return Err(undefined(format!("`{name}` is read from an undefined value")));
        }
        Value::Null => return Err(Fault::error(format!("`{name}` is read from an undefined element of a collection"))),
        Value::Object(object) => {
            runtime.store().class(*object).feature(name).map(|feature| runtime.read(*object, feature, &READING))
        }
        Value::Tuple(parts) => parts.get(&name.as_str().into()).map(Ok),
        _ => None,
    };
    if let Some(value) = own.or_else(|| getter(runtime, source, &name)) {
        return value.map(Ok);
    }
    let Some(items) = source.items(runtime.store()).filter(|_| depth > 0) else {
        return if has_java_getter(runtime.store(), source, &name) {
            Err(Fault::java(&name))
        } else {
            Ok(Err(source.clone()))
        };
    };
    runtime.reserve(items.len())?;
    let mut values = Items::with_capacity(items.len());
    for item in &items {
        match deeper(|| read(runtime, item, name, depth - 1))? {
            Ok(value) => values.push(value),
            lacking => return Ok(lacking),
        }
    }
    Ok(Ok(collected(runtime, source, values)))
}

fn unknown(store: &Store, source: &Value, name: &str) -> Fault {
    let (owner, known): (_, Vec<String>) = match source {
        Value::Object(object) => {
            let class = store.class(*object);
            (
                format!("`{}`", class.name),
                class.features.iter().map(|&feature| store.schema()[feature].name.to_string()).collect(),
            )
        }
        Value::Tuple(parts) => ("the tuple".into(), parts.entries().iter().map(|(key, _)| text(key).into()).collect()),
        _ => (source.describe(store), Vec::new()),
    };
    let known = known.into_iter().chain(lookup::names_for(store, source).map(String::from));
    Diagnostic::plain(format!("{owner} has no property `{name}`")).suggesting(name, known).into()
}

/// Epsilon asks an object's model to set its features. Only Ecore's own objects also have setters in Java.
fn is_lost(store: &Store, object: ObjectId) -> bool {
    !store.is_root(object) && store.container(object).is_none() && store.class(object).package != ecore::PACKAGE_ID
}

fn lost(store: &Store, object: ObjectId, feature: FeatureId) -> Fault {
    let (object, name) = (Value::Object(object).describe(store), store.schema()[feature].name);
    let note = "an object that is taken out of its container does not become a root again";
    Diagnostic::plain(format!("`{name}` cannot be assigned, since {object} is in no model")).with_note(note).into()
}

fn assign(runtime: &mut dyn Runtime, object: ObjectId, feature: FeatureId, value: &Value) -> Outcome {
    let definition = &runtime.schema()[feature];
    if let (Value::Str(text), true) = (value, definition.holds_plain_text()) {
        runtime.store_mut().set_text(object, feature, text)?;
    } else if !definition.many {
        if !definition.changeable {
            return Err(Fault::error(format!("`{}` is not changeable", definition.name)));
        }
        let datum = as_datum(runtime.store(), feature, value)
            .filter(|datum| datum.is_null() || runtime.store().fits(feature, datum));
        let datum = datum.ok_or_else(|| misfit(runtime.store(), feature, value))?;
        let target = datum.as_object();
        runtime.store_mut().set(object, feature, datum)?;
        target.into_iter().for_each(|target| note_link(runtime, object, feature, target));
    } else if !value.is_null() {
        let name = definition.name;
        let mut items = value.items(runtime.store()).ok_or_else(|| {
            let error = runtime.mismatch(&format!("a collection for the many-valued `{name}`"), value).diagnostic;
            error.with_help(format!("to add one value, write `{name}.add(…)`"))
        })?;
        // Epsilon clears the feature before it reads the new values.
        if Equality::Java.holds(value, &Value::Live(object, feature)) && !items.is_empty() {
            runtime.suspect(Span::NONE, &|_| format!("assigning `{name}` to itself empties it"));
            items.clear();
        }
        runtime.reserve(items.len())?;
        runtime.store_mut().unset(object, feature)?;
        items.iter().try_for_each(|item| add_to_feature(runtime, object, feature, None, item).map(drop))?;
    }
    Ok(Value::Null)
}

/// Whether the value went in. EMF does not check the class of an object that joins a list, and trips over a wrong one
/// only where there is an opposite to set.
pub(super) fn add_to_feature(
    runtime: &mut dyn Runtime,
    object: ObjectId,
    feature: FeatureId,
    index: Option<usize>,
    value: &Value,
) -> Outcome<bool> {
    let store = runtime.store();
    let definition = &store.schema()[feature];
    let takes_null = || definition.data_type().is_some_and(|ty| store.schema()[ty].default().is_null());
    let datum = match as_datum(store, feature, value) {
        Some(datum) if store.fits(feature, &datum) || datum.is_null() && takes_null() => datum,
        Some(datum @ Datum::Object(_)) if definition.is_reference() && definition.opposite.is_none() => {
            runtime.suspect(Span::NONE, &|store| misfit(store, feature, value).diagnostic.message.clone());
            datum
        }
        _ => return Err(misfit(store, feature, value)),
    };
    let target = datum.as_object();
    let added = runtime.store_mut().insert(object, feature, index, datum)?;
    target.into_iter().for_each(|target| note_link(runtime, object, feature, target));
    Ok(added)
}

/// A value of an enumeration and its `EEnumLiteral` are one thing in Java.
fn as_datum(store: &Store, feature: FeatureId, value: &Value) -> Option<Datum> {
    match (value, store.schema()[feature].is_reference()) {
        (Value::Enum(literal), true) => Some(store.schema()[*literal].object.into()),
        (Value::Object(object), false) => match store.schema().element(*object) {
            Some(Element::Literal(literal)) => Some(literal.into()),
            _ => value.to_datum(),
        },
        _ => value.to_datum(),
    }
}

fn misfit(store: &Store, feature: FeatureId, value: &Value) -> Fault {
    use motet_model::DataKind::{Double, Enum, Float, Int, Long, String};
    let (schema, definition) = (store.schema(), &store.schema()[feature]);
    let (name, ty) = (definition.name, schema.name_of(definition.ty));
    let error =
        Diagnostic::plain(format!("`{name}` holds values of `{ty}`, and cannot take {}", value.describe(store)));
    let conversion = match (definition.data_type().map(|ty| schema[ty].kind), value.as_f64()) {
        _ if value.is_null() => return error.into(),
        (Some(Enum), _) => return error.with_help(format!("a value of it is written `{ty}#name`")).into(),
        (Some(String), _) => "asString",
        (Some(Int), Some(_)) => "asInteger",
        (Some(Long), Some(_)) => "asLong",
        (Some(Float), Some(_)) => "asFloat",
        (Some(Double), Some(_)) => "asDouble",
        _ => return error.into(),
    };
    error.with_help(format!("Epsilon converts nothing on assignment; `.{conversion}()` does")).into()
}
