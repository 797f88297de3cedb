//! Where classic OCL, as Acceleo 3 sets it up, differs from the Pivot engine: null is as bad as invalid in logic and in
//! tests of types, and reals are `double`s.

use motet_model::java_number;

use super::collections::walked;
use super::text::string;
use crate::library::java::{to_string, utf16};
use crate::library::ocl::{any, iterators, logic, model, numbers};
use crate::library::shared::{boolean, division_by_zero, number};
use crate::{Fault, Kinds, Op, Outcome, Reading, Runtime, Value};

const ONE: &[Kinds] = &[Kinds::NUMBER];
const TWO: &[Kinds] = &[Kinds::NUMBER, Kinds::NUMBER];
const TEXT: &[Kinds] = &[Kinds::STR];
const WITH_TYPE: &[Kinds] = &[Kinds::ANY.difference(Kinds::INVALID), Kinds::TYPE];

/// Values stay as the model holds them, so a `char` prints as one.
pub static READING: Reading = Reading { convert: |_, datum| datum.into(), ..model::READING };

/// Each has the short name and the parameters of the standard operation that it stands in for.
pub static REPLACEMENTS: &[Op] = &[
    Op::pure("acceleo::and", logic::AND.params, |rt, args| Ok((truth(rt, &args[0])? && truth(rt, &args[1])?).into())),
    Op::pure("acceleo::or", logic::OR.params, |rt, args| Ok((truth(rt, &args[0])? || truth(rt, &args[1])?).into())),
    Op::pure("acceleo::implies", logic::IMPLIES.params, |rt, args| {
        Ok((!truth(rt, &args[0])? || truth(rt, &args[1])?).into())
    }),
    Op::pure("acceleo::xor", logic::XOR.params, |rt, args| Ok((truth(rt, &args[0])? != truth(rt, &args[1])?).into())),
    Op::pure("acceleo::not", logic::NOT.params, |rt, args| Ok((!truth(rt, &args[0])?).into())),
    Op::pure("acceleo::forAll", iterators::FOR_ALL.params, |rt, args| Ok(position(rt, args, false)?.is_none().into())),
    Op::pure("acceleo::exists", iterators::EXISTS.params, |rt, args| Ok(position(rt, args, true)?.is_some().into())),
    Op::pure("acceleo::any", iterators::ANY.params, |rt, args| {
        let items = rt.items(&args[0])?;
        Ok(position(rt, args, true)?.and_then(|at| items.get(at).cloned()).into())
    }),
    Op::pure("acceleo::oclIsKindOf", WITH_TYPE, |rt, args| is_of(rt, args, false)),
    Op::pure("acceleo::oclIsTypeOf", WITH_TYPE, |rt, args| is_of(rt, args, true)),
    Op::pure("acceleo::oclAsType", WITH_TYPE, |rt, args| defined(&args[0], "cast").and_then(|()| any::cast(rt, args))),
    Op::pure("acceleo::toBoolean", TEXT, |rt, args| Ok((string(rt, &args[0])? == "true").into())),
    Op::pure("acceleo::toInteger", TEXT, |rt, args| {
        string(rt, &args[0])?.parse::<i32>().map(Value::from).map_err(|_| rt.mismatch("an integer's digits", &args[0]))
    }),
    Op::pure("acceleo::toReal", TEXT, |rt, args| {
        let parsed = java_number::parse::<f64>(utf16::trim(string(rt, &args[0])?));
        parsed.map(Value::from).ok_or_else(|| rt.mismatch("a number's digits", &args[0]))
    }),
];

/// Integers add up as in the Pivot engine.
pub static REALS: &[Op] = &[
    Op::pure("acceleo::+", TWO, |rt, args| calculate(rt, args, |a, b| a + b)),
    Op::pure("acceleo::-", TWO, |rt, args| calculate(rt, args, |a, b| a - b)),
    Op::pure("acceleo::*", TWO, |rt, args| calculate(rt, args, |a, b| a * b)),
    Op::pure("acceleo::max", TWO, |rt, args| calculate(rt, args, f64::max)),
    Op::pure("acceleo::min", TWO, |rt, args| calculate(rt, args, f64::min)),
    Op::pure("acceleo::/", TWO, |rt, args| match (number(rt, &args[0])?, number(rt, &args[1])?) {
        (_, 0.0) => Err(division_by_zero()),
        (dividend, divisor) => Ok((dividend / divisor).into()),
    }),
    Op::pure("acceleo::-", ONE, |rt, args| Ok((-number(rt, &args[0])?).into())),
    Op::pure("acceleo::abs", ONE, |rt, args| Ok(number(rt, &args[0])?.abs().into())),
];

pub static SUM_OF_REALS: Op = Op::pure("acceleo::sum", &[Kinds::COLLECTION], |rt, args| {
    walked(rt, &args[0])?.iter().try_fold(0.0, |sum, item| Ok(sum + number(rt, item)?)).map(Value::from)
});

/// Null gives `null`, where printing it gives nothing.
pub static TO_STRING: Op =
    Op::pure("acceleo::toString", &[Kinds::ANY], |rt, args| Ok(to_string(rt.store(), &args[0]).into()));

/// Java's `isInstance`, by which `let` and `for` test a value. Null is an instance of no class.
pub static IS_INSTANCE: Op = Op::pure("acceleo::instanceOf", WITH_TYPE, |rt, args| {
    Ok(any::type_in(rt, &args[1])?.kind_of.admits(rt.store(), &args[0]).into())
});

fn truth(rt: &dyn Runtime, value: &Value) -> Outcome<bool> {
    boolean(rt, value.valid()?)
}

/// Where an iterator's body first gave `wanted`.
fn position(rt: &dyn Runtime, args: &[Value], wanted: bool) -> Outcome<Option<usize>> {
    for (at, result) in rt.items(&args[1])?.iter().enumerate() {
        if truth(rt, result)? == wanted {
            return Ok(Some(at));
        }
    }
    Ok(None)
}

fn defined(value: &Value, treatment: &str) -> Outcome<()> {
    if value.is_null() { Err(Fault::error(format!("null is {treatment}"))) } else { Ok(()) }
}

fn is_of(rt: &dyn Runtime, args: &[Value], exact: bool) -> Outcome {
    defined(&args[0], "asked for its type")?;
    Ok(any::is_instance(rt.store(), &args[0], any::type_in(rt, &args[1])?, exact).into())
}

/// Two integers give an integer, whatever they are declared as.
fn calculate(rt: &dyn Runtime, args: &[Value], operation: fn(f64, f64) -> f64) -> Outcome {
    let result = operation(number(rt, &args[0])?, number(rt, &args[1])?);
    Ok(if args.iter().all(|arg| arg.as_i64().is_some()) { numbers::integer(result as i64) } else { result.into() })
}
