//! Between OCL and models: reading features, containment, and what a metamodel's own code gives back.

use motet_base::Name;
use motet_model::{Classifier, DataKind, Datum, FeatureId, ObjectId, Schema};

use super::collections::sequence;
use super::{Elements, VALID, any, numbers};
use crate::library::java;
use crate::{Collection, CollectionKind, Equality, Fault, Kinds, Many, Op, Outcome, Reading, Runtime, Value};

const OBJECT: &[Kinds] = &[Kinds::OBJECT];
const NAME_AND_OBJECT: &[Kinds] = &[Kinds::SYMBOL, Kinds::OBJECT];

pub static READING: Reading = Reading { convert, many: Many::AsDeclared, equality: Equality::Ocl, otherwise: &PART };

/// Reads a part of a tuple, or a type's name.
static PART: Op = Op::pure("ocl::part", &[VALID, Kinds::SYMBOL], |rt, args| {
    let name = symbol(rt, &args[1])?;
    let part = match &args[0] {
        Value::Null => return Err(Fault::error(format!("`{name}` is read from null"))),
        Value::Tuple(parts) => parts.get(&name.as_str().into()),
        Value::Type(ty) if name == "name" => Some(ty.name.clone().into()),
        _ => None,
    };
    part.ok_or_else(|| Fault::error(format!("{} has no feature `{name}`", args[0].describe(rt.store()))))
});

/// Ends a call of an operation that has no body for its receiver.
pub static NO_BODY: Op = Op::pure("ocl::noBody", &[Kinds::SYMBOL, VALID], |rt, args| {
    let name = symbol(rt, &args[0])?;
    Err(match args.get(1).unwrap_or(&Value::Null) {
        Value::Null => Fault::error(format!("`{name}` is asked of null")),
        Value::Object(object) => Fault::java(&format!("{}.{name}", rt.store().class(*object).name)),
        other => Fault::error(format!("{} has no `{name}`", other.describe(rt.store()))),
    })
})
.variadic();

/// Calls one of the operations that Ecore itself declares.
pub static ECORE_OPERATION: Op = Op::reads("ocl::ecoreOperation", &[Kinds::SYMBOL, VALID], |rt, args| {
    let result = match args {
        [Value::Symbol(name), Value::Object(_), ..] => java::call(rt, name, &args[1..]),
        _ => None,
    };
    let result = result.unwrap_or_else(|| (NO_BODY.run)(rt, args))?;
    Ok(result.items(rt.store()).map_or(result, sequence))
})
.variadic();

/// Whether a model gives a feature a value.
pub static IS_SET: Op = Op::reads("ocl::isSet", NAME_AND_OBJECT, |rt, args| {
    let (object, feature) = slot(rt, args)?;
    Ok(rt.store().is_set(object, feature).into())
});

/// What a model holds for a feature, whatever derives it.
pub static STORED: Op = Op::reads("ocl::stored", NAME_AND_OBJECT, |rt, args| {
    let (object, feature) = slot(rt, args)?;
    Ok(sequence(rt.store().values(object, feature).iter()))
});

/// A number, or a collection of numbers, as a data type holds it.
pub static TO_STORED: Op = Op::pure("ocl::toStored", &[VALID, Kinds::TYPE], |rt, args| {
    let Some(Classifier::Data(data_type)) = any::type_in(rt, &args[1])?.classifier else { return Ok(args[0].clone()) };
    let kind = rt.schema()[data_type].kind;
    Ok(match args[0].collection_kind(rt.schema()) {
        Some(_) => Elements::of(rt, &args[0]).map(|all| all.with(all.iter().map(|item| to_stored(kind, item))))?,
        None => to_stored(kind, args[0].clone()),
    })
});

/// An object's container if that is of a type, and null otherwise.
pub static CONTAINER_OF_TYPE: Op = Op::reads("ocl::containerOfType", &[Kinds::OBJECT, Kinds::TYPE], |rt, args| {
    let (container, ty) = (Value::from(rt.store().container(object(rt, &args[0])?)), any::type_in(rt, &args[1])?);
    Ok(if ty.kind_of.admits(rt.store(), &container) { container } else { Value::Null })
});

pub static OPS: &[Op] = &[
    Op::reads("ocl::oclContainer", OBJECT, container),
    Op::reads("ocl::eContainer", OBJECT, container),
    Op::reads("ocl::oclContents", OBJECT, |rt, args| {
        Ok(objects(CollectionKind::Set, rt.store().children(object(rt, &args[0])?)))
    }),
    Op::reads("ocl::eContents", OBJECT, |rt, args| {
        Ok(objects(CollectionKind::Sequence, rt.store().children(object(rt, &args[0])?)))
    }),
    Op::reads("ocl::eAllContents", OBJECT, |rt, args| {
        Ok(objects(CollectionKind::Sequence, rt.store().descendants(object(rt, &args[0])?)))
    }),
    Op::pure("ocl::eClass", OBJECT, |rt, args| Ok(rt.store().class(object(rt, &args[0])?).object.into())),
];

/// A `char` is an integer in OCL, and each integer has one form.
fn convert(_: &Schema, datum: Datum) -> Value {
    match datum {
        Datum::Long(number) => numbers::integer(number),
        Datum::BigInt(number) => numbers::big_integer(number.as_ref().clone()),
        Datum::Char(unit) => Value::Int(unit.into()),
        other => other.into(),
    }
}

fn to_stored(kind: DataKind, number: Value) -> Value {
    let stored = match kind {
        DataKind::Long => number.as_i64().map(Value::Long),
        DataKind::Float => number.as_f64().map(|real| Value::Float(real as f32)),
        DataKind::Double => number.as_f64().map(Value::Double),
        DataKind::BigInt => number.as_i64().map(|whole| Value::BigInt(std::sync::Arc::new(whole.into()))),
        DataKind::BigDecimal => number.to_decimal().map(Value::from),
        DataKind::Char => number.as_i64().and_then(|unit| unit.try_into().ok()).map(Value::Char),
        _ => None,
    };
    stored.unwrap_or(number)
}

fn symbol(rt: &dyn Runtime, value: &Value) -> Outcome<Name> {
    value.as_symbol().ok_or_else(|| rt.mismatch("a name", value))
}

pub(crate) fn object(rt: &dyn Runtime, value: &Value) -> Outcome<ObjectId> {
    value.as_object().ok_or_else(|| rt.mismatch("an object", value))
}

fn slot(rt: &dyn Runtime, args: &[Value]) -> Outcome<(ObjectId, FeatureId)> {
    let (name, object) = (symbol(rt, &args[0])?, object(rt, &args[1])?);
    let feature = rt.store().class(object).feature(name);
    Ok((object, feature.ok_or_else(|| rt.mismatch(&format!("an object with a feature `{name}`"), &args[1]))?))
}

fn container(rt: &mut dyn Runtime, args: &[Value]) -> Outcome {
    Ok(rt.store().container(object(rt, &args[0])?).into())
}

fn objects(kind: CollectionKind, objects: impl Iterator<Item = ObjectId>) -> Value {
    Collection::from_distinct(kind, Equality::Ocl, objects.map(Value::from).collect()).into()
}
