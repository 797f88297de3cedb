//! The services of every value: equality, order, logic and types.

use std::cmp::Ordering;

use motet_model::{Classifier, DataKind, Element, Schema};

use super::{ANY, is_nothing, nothing};
use crate::library::java;
use crate::library::ocl::any::type_in;
use crate::{Equality, Fault, Kinds, Op, Outcome, Runtime, Type, TypeTest, Value};

const TWO: &[Kinds] = &[ANY, ANY];
const WITH_TYPE: &[Kinds] = &[ANY, Kinds::TYPE];

pub static EQUALS: Op = Op::pure("aql::=", TWO, |_, args| Ok(Equality::Java.holds(&args[0], &args[1]).into()));

pub static AND: Op = Op::pure("aql::and", TWO, |rt, args| logic(rt, args, |a, b| a && b));
pub static OR: Op = Op::pure("aql::or", TWO, |rt, args| logic(rt, args, |a, b| a || b));
pub static IMPLIES: Op = Op::pure("aql::implies", TWO, |rt, args| match args {
    [Value::Bool(true), Value::Null] => Ok(Value::Null),
    _ => logic(rt, args, |a, b| !a || b),
});

/// Null is of no type.
pub static IS_KIND_OF: Op = Op::pure("aql::oclIsKindOf", WITH_TYPE, |rt, args| {
    Ok((!args[0].is_null() && type_in(rt, &args[1])?.kind_of.admits(rt.store(), &args[0])).into())
});

/// What a query or a binding of Acceleo keeps of a value: null in place of nothing.
pub static SETTLED: Op =
    Op::pure("aql::settled", &[ANY], |_, args| Ok(if is_nothing(&args[0]) { Value::Null } else { args[0].clone() }));

/// What some services give for a null receiver.
pub static NULL: Op = Op::pure("aql::null", &[ANY], |_, _| Ok(Value::Null)).variadic();

/// What `if` gives where its condition is no Boolean.
pub static UNDECIDED: Op = Op::reads("aql::undecided", &[ANY], |rt, args| Ok(no_boolean(rt, &args[0])));

/// The type that a classifier's object stands for, or a collection of those. Any other value stays as it is.
pub static AS_TYPE: Op = Op::pure("aql::asType", &[ANY], |rt, args| {
    let schema = rt.schema();
    let classifier = |value: &Value| match schema.element(value.as_object()?)? {
        Element::Classifier(classifier) => Some(classifier),
        _ => None,
    };
    let items = args[0].items(rt.store()).unwrap_or_else(|| args.into());
    let classifiers = items.iter().map(classifier).collect::<Option<Vec<_>>>();
    Ok(classifiers.map_or_else(|| args[0].clone(), |classifiers| Value::Type(type_of(schema, &classifiers).into())))
});

pub static OPS: &[Op] = &[
    Op { ..EQUALS },
    Op::pure("aql::<>", TWO, |_, args| Ok((!Equality::Java.holds(&args[0], &args[1])).into())),
    Op::pure("aql::<", TWO, |rt, args| Ok(order(rt, args)?.is_lt().into())),
    Op::pure("aql::<=", TWO, |rt, args| Ok(order(rt, args)?.is_le().into())),
    Op::pure("aql::>", TWO, |rt, args| Ok(order(rt, args)?.is_gt().into())),
    Op::pure("aql::>=", TWO, |rt, args| Ok(order(rt, args)?.is_ge().into())),
    Op { ..AND },
    Op { ..OR },
    Op { ..IMPLIES },
    Op::pure("aql::xor", TWO, |rt, args| logic(rt, args, |a, b| a != b)),
    Op { ..IS_KIND_OF },
    Op::pure("aql::oclIsTypeOf", WITH_TYPE, |rt, args| {
        Ok((!args[0].is_null() && type_in(rt, &args[1])?.type_of.admits(rt.store(), &args[0])).into())
    }),
    Op::pure("aql::oclAsType", WITH_TYPE, |rt, args| match type_in(rt, &args[1])? {
        ty if args[0].is_null() || ty.kind_of.admits(rt.store(), &args[0]) => Ok(args[0].clone()),
        ty => Err(Fault::error(format!("{} cannot be cast to `{}`", args[0].describe(rt.store()), ty.name))),
    }),
];

/// The type of whatever is of one of some classifiers.
pub fn type_of(schema: &Schema, classifiers: &[Classifier]) -> Type {
    match *classifiers {
        [Classifier::Class(class)] => Type::of_class(schema, class, vec![]),
        [Classifier::Data(id)] if schema[id].kind == DataKind::Enum => Type::of_enum(schema, id),
        [Classifier::Data(id)] => Type::built_in(&schema[id].name, TypeTest::Kinds(kinds_of(schema[id].kind))),
        _ => {
            let (names, tests): (Vec<_>, _) =
                classifiers.iter().map(|&one| type_of(schema, &[one])).map(|ty| (ty.name, ty.kind_of)).unzip();
            Type::built_in(&names.join(" | "), TypeTest::Either(tests))
        }
    }
}

/// What the values of a data type are in a running program.
pub fn kinds_of(kind: DataKind) -> Kinds {
    match kind {
        DataKind::Bool => Kinds::BOOL,
        DataKind::Byte | DataKind::Short | DataKind::Int => Kinds::INT,
        DataKind::Long => Kinds::LONG,
        DataKind::Float => Kinds::FLOAT,
        DataKind::Double => Kinds::DOUBLE,
        DataKind::BigInt => Kinds::BIG_INT,
        DataKind::BigDecimal => Kinds::BIG_DECIMAL,
        DataKind::Char => Kinds::CHAR,
        DataKind::String | DataKind::Opaque => Kinds::STR,
        DataKind::Date => Kinds::DATE,
        DataKind::Bytes => Kinds::BYTES,
        DataKind::Enum => Kinds::ENUM,
        DataKind::Entry => Kinds::ENTRY,
        DataKind::Any => Kinds::DEFINED,
    }
}

/// Only values of one Java class have an order. Two nulls are equal.
fn order(rt: &dyn Runtime, args: &[Value]) -> Outcome<Ordering> {
    let sign = if args.iter().all(Value::is_null) { Some(0) } else { java::compare(&args[0], &args[1]) };
    sign.map(|sign| sign.cmp(&0)).ok_or_else(|| {
        let [a, b] = [&args[0], &args[1]].map(|arg| arg.describe(rt.store()));
        let mut fault = Fault::error(format!("{a} cannot be compared with {b}"));
        if args.iter().all(|arg| arg.as_f64().is_some()) {
            let help = "AQL never mixes kinds of numbers: convert one with `toInteger()`, `toLong()` or `toDouble()`";
            fault.diagnostic = fault.diagnostic.with_help(help);
        }
        fault
    })
}

fn logic(rt: &mut dyn Runtime, args: &[Value], combine: fn(bool, bool) -> bool) -> Outcome {
    if let Some(other) = args.iter().find(|arg| !matches!(arg, Value::Bool(_) | Value::Null)) {
        return Ok(no_boolean(rt, other));
    }
    let both = args[0].as_bool().zip(args[1].as_bool());
    both.map(|(a, b)| combine(a, b).into()).ok_or_else(|| rt.mismatch("a Boolean", &Value::Null))
}

fn no_boolean(rt: &mut dyn Runtime, value: &Value) -> Value {
    if is_nothing(value) {
        return value.clone();
    }
    nothing(rt, |store| format!("expected a Boolean, found {}", value.describe(store)))
}
