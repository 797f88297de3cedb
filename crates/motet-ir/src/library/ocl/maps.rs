//! Maps and tuples.

use super::collections::literal;
use super::{VALID, count};
use crate::library::shared::map_of;
use crate::{CollectionKind, Equality, Fault, Kinds, Map, Op, Outcome, Runtime, Value};

const ALONE: &[Kinds] = &[Kinds::MAP];
const WITH_VALUE: &[Kinds] = &[Kinds::MAP, VALID];

/// Takes each part's name and then its value.
pub static TUPLE: Op = Op::pure("ocl::Tuple", &[VALID], |_, args| Ok(Value::Tuple(map_of(args).into()))).variadic();

/// Takes each key and then its value.
pub static MAP: Op = Op::pure("ocl::Map", &[VALID], |_, args| Ok(map_of(args).into())).variadic();

pub static OPS: &[Op] = &[
    Op::pure("ocl::size", ALONE, |rt, args| Ok(count(map(rt, &args[0])?.len()))),
    Op::pure("ocl::isEmpty", ALONE, |rt, args| Ok(map(rt, &args[0])?.is_empty().into())),
    Op::pure("ocl::notEmpty", ALONE, |rt, args| Ok((!map(rt, &args[0])?.is_empty()).into())),
    Op::pure("ocl::at", WITH_VALUE, |rt, args| {
        let absent = || Fault::error(format!("the map has no key {}", args[1].describe(rt.store())));
        map(rt, &args[0])?.get(&args[1]).ok_or_else(absent)
    }),
    Op::pure("ocl::includes", WITH_VALUE, |rt, args| Ok(map(rt, &args[0])?.get(&args[1]).is_some().into())),
    Op::pure("ocl::excludes", WITH_VALUE, |rt, args| Ok(map(rt, &args[0])?.get(&args[1]).is_none().into())),
    Op::pure("ocl::includesValue", WITH_VALUE, |rt, args| Ok(has_value(rt, args)?.into())),
    Op::pure("ocl::excludesValue", WITH_VALUE, |rt, args| Ok((!has_value(rt, args)?).into())),
    Op::pure("ocl::keys", ALONE, |rt, args| Ok(literal(CollectionKind::Set, &columns(rt, &args[0])?.0))),
    Op::pure("ocl::values", ALONE, |rt, args| Ok(literal(CollectionKind::Bag, &columns(rt, &args[0])?.1))),
    Op::pure("ocl::including", &[Kinds::MAP, VALID, VALID], |rt, args| {
        changed(rt, &args[0], |copy| copy.insert(args[1].clone(), args[2].clone()))
    }),
    Op::pure("ocl::excluding", WITH_VALUE, |rt, args| changed(rt, &args[0], |copy| copy.remove(&args[1]))),
];

fn map<'a>(rt: &dyn Runtime, value: &'a Value) -> Outcome<&'a Map> {
    if let Value::Map(map) = value { Ok(map) } else { Err(rt.mismatch("a map", value)) }
}

fn entries(rt: &mut dyn Runtime, value: &Value) -> Outcome<impl Iterator<Item = (Value, Value)> + use<>> {
    let map = map(rt, value)?;
    rt.reserve(map.len())?;
    Ok(map.entries().into_iter())
}

fn columns(rt: &mut dyn Runtime, value: &Value) -> Outcome<(Vec<Value>, Vec<Value>)> {
    Ok(entries(rt, value)?.unzip())
}

fn has_value(rt: &mut dyn Runtime, args: &[Value]) -> Outcome<bool> {
    Ok(entries(rt, &args[0])?.any(|(_, value)| Equality::Ocl.holds(&value, &args[1])))
}

fn changed(rt: &mut dyn Runtime, value: &Value, change: impl FnOnce(&Map) -> Option<Value>) -> Outcome {
    let copy = entries(rt, value)?.collect();
    change(&copy);
    Ok(copy.into())
}
