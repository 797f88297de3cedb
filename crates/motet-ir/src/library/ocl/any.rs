//! The operations of `OclAny`, and types as values.

use std::sync::Arc;

use ecow::{EcoString, eco_format};
use motet_base::deeper;
use motet_model::Store;

use super::collections::literal;
use super::{VALID, numbers};
use crate::{Collection, CollectionKind, Equality, Fault, Gist, Kinds, Op, Outcome, Runtime, Type, TypeTest, Value};

const WITH_TYPE: &[Kinds] = &[VALID, Kinds::TYPE];

/// What `->` makes of a single value.
pub static AS_SET: Op = Op::pure("ocl::oclAsSet", &[VALID], |rt, args| {
    let items = if args[0].is_null() { Some([].into()) } else { args[0].items(rt.store()) };
    Ok(literal(CollectionKind::Set, items.as_deref().unwrap_or(args)))
});

pub static OPS: &[Op] = &[
    Op { ..AS_SET },
    Op::pure("ocl::oclIsUndefined", &[Kinds::ANY], |_, args| {
        Ok(matches!(args[0], Value::Null | Value::Invalid(_)).into())
    })
    .with_gist(Gist::IsNull),
    Op::pure("ocl::oclIsInvalid", &[Kinds::ANY], |_, args| Ok(matches!(args[0], Value::Invalid(_)).into())),
    Op::pure("ocl::oclIsKindOf", WITH_TYPE, |rt, args| {
        Ok((args[0].is_null() || is_instance(rt.store(), &args[0], type_in(rt, &args[1])?, false)).into())
    }),
    Op::pure("ocl::oclIsTypeOf", WITH_TYPE, |rt, args| {
        Ok(is_instance(rt.store(), &args[0], type_in(rt, &args[1])?, true).into())
    }),
    Op::pure("ocl::oclAsType", WITH_TYPE, cast),
    Op::pure("ocl::oclType", &[VALID], |rt, args| Ok(Value::Type(type_of(rt.store(), &args[0]).into()))),
    Op::pure("ocl::oclIsNew", &[VALID], |_, _| Err(Fault::error("`oclIsNew` has a value only in a postcondition"))),
    Op::reads("ocl::toString", &[VALID], |rt, args| match &args[0] {
        text @ Value::Str(_) => Ok(text.clone()),
        other => Ok(print(rt, other)?.into()),
    }),
    Op::reads("ocl::allInstances", &[Kinds::TYPE], all_instances),
];

/// The types that OCL has by name, with what conforms to each and what is of just that type.
const BUILT_IN: &[(&str, Kinds, Kinds)] = &[
    ("Boolean", Kinds::BOOL, Kinds::BOOL),
    ("Integer", Kinds::INTEGER, Kinds::INTEGER),
    ("Real", Kinds::NUMBER, Kinds::REAL),
    ("String", Kinds::STR, Kinds::STR),
    ("OclVoid", Kinds::NULL, Kinds::NULL),
    ("OclInvalid", Kinds::empty(), Kinds::empty()),
    ("OclType", Kinds::TYPE, Kinds::TYPE),
    ("Sequence", Kinds::SEQUENCE, Kinds::SEQUENCE),
    ("OrderedSet", Kinds::ORDERED_SET, Kinds::ORDERED_SET),
    ("Set", Kinds::SET, Kinds::SET),
    ("Bag", Kinds::BAG, Kinds::BAG),
    ("Collection", Kinds::COLLECTION, Kinds::empty()),
    ("Map", Kinds::MAP, Kinds::MAP),
    ("Tuple", Kinds::TUPLE, Kinds::TUPLE),
];

/// One of OCL's own types, without its arguments. Any other name gives `OclAny`.
pub fn built_in_type(name: &str) -> Type {
    let (name, kind_of, type_of) =
        BUILT_IN.iter().find(|row| row.0 == name).copied().unwrap_or(("OclAny", VALID, Kinds::empty()));
    Type { type_of: TypeTest::Kinds(type_of), ..Type::built_in(name, TypeTest::Kinds(kind_of)) }
}

fn type_of(store: &Store, value: &Value) -> Type {
    let schema = store.schema();
    match value {
        Value::Object(object) => Type::of_class(schema, store.class_of(*object), vec![]),
        Value::Enum(literal) => Type::of_enum(schema, schema[*literal].enumeration),
        _ => built_in_type(
            BUILT_IN.iter().find(|row| row.2.intersects(value.kind(schema))).map_or("OclAny", |row| row.0),
        ),
    }
}

pub(crate) fn type_in<'a>(rt: &dyn Runtime, value: &'a Value) -> Outcome<&'a Arc<Type>> {
    value.as_type().ok_or_else(|| rt.mismatch("a type", value))
}

/// Whether a value conforms to a type, or with `exact` is of just that type. A collection's elements need only conform.
pub(crate) fn is_instance(store: &Store, value: &Value, ty: &Type, exact: bool) -> bool {
    let all_conform = |element: &Type| {
        let items = value.items(store).unwrap_or_default();
        items.iter().all(|item| item.is_null() || deeper(|| is_instance(store, item, element, false)))
    };
    if exact { &ty.type_of } else { &ty.kind_of }.admits(store, value)
        && ty.arguments.first().is_none_or(|element| all_conform(element))
}

pub(crate) fn cast(rt: &mut dyn Runtime, args: &[Value]) -> Outcome {
    let (value, ty) = (&args[0], type_in(rt, &args[1])?);
    if !value.is_null() && !is_instance(rt.store(), value, ty, false) {
        return Err(Fault::error(format!("{} cannot be cast to `{}`", value.describe(rt.store()), ty.name)));
    }
    Ok(if ty.type_of == TypeTest::Kinds(Kinds::REAL) { numbers::to_real(value) } else { value.clone() })
}

fn all_instances(rt: &mut dyn Runtime, args: &[Value]) -> Outcome {
    let ty = type_in(rt, &args[0])?;
    let items = match ty.kind_of {
        TypeTest::Enum(enumeration) => {
            rt.schema()[enumeration].literals.iter().map(|&literal| literal.into()).collect()
        }
        TypeTest::Kinds(Kinds::BOOL) => [false.into(), true.into()].into(),
        TypeTest::Kinds(Kinds::NULL) => [Value::Null].into(),
        _ => rt.instances(ty, false),
    };
    Ok(Collection::from_distinct(CollectionKind::Set, Equality::Ocl, items).into())
}

/// A value as it is written in OCL.
fn print(rt: &mut dyn Runtime, value: &Value) -> Outcome<EcoString> {
    let keyed = |(key, value)| (Some(key), value);
    let (name, sign, parts): (_, _, Vec<_>) = match value {
        Value::Str(text) => return Ok(eco_format!("'{text}'")),
        Value::Enum(literal) => return Ok(rt.schema()[*literal].name.as_str().into()),
        Value::Double(f64::INFINITY) => return Ok("*".into()),
        Value::Tuple(parts) => ("Tuple", "=", parts.entries().into_iter().map(keyed).collect()),
        Value::Map(map) => ("Map", "<-", map.entries().into_iter().map(keyed).collect()),
        _ => match value.collection_kind(rt.schema()) {
            Some(kind) => (kind.name(), "", rt.items(value)?.into_iter().map(|item| (None, item)).collect()),
            None => return Ok(value.describe(rt.store()).into()),
        },
    };
    let mut shown = Vec::new();
    for (key, part) in &parts {
        let key = match key {
            Some(Value::Str(name)) if matches!(value, Value::Tuple(_)) => name.clone(),
            Some(key) => deeper(|| print(rt, key))?,
            None => EcoString::new(),
        };
        let text = format!("{key}{sign}{}", deeper(|| print(rt, part))?);
        rt.reserve_text(text.len())?;
        shown.push(text);
    }
    Ok(eco_format!("{name}{{{}}}", shown.join(",")))
}
