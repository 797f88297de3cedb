//! Arithmetic as Java does it, on two numbers of one kind.

use crate::library::acceleo::collections::walked;
use crate::library::shared::{division_by_zero, number, round};
use crate::{Kinds, Op, Outcome, Runtime, Value};

const NUMBER: Kinds = Kinds::NUMBER;
const ONE: &[Kinds] = &[NUMBER];
const TWO: &[Kinds] = &[NUMBER, NUMBER];

/// One step of `sum`, which alone mixes kinds: two integers give a `long`, and any other numbers a `double`.
pub static WIDE_PLUS: Op = Op::pure("aql::plus", TWO, |rt, args| widely(rt, args, i64::wrapping_add, |a, b| a + b));

/// Takes a number of any kind.
pub static AS_LONG: Op = Op::pure("aql::asLong", ONE, |rt, args| {
    // A real goes through an `int` on its way.
    Ok(args[0].as_i64().unwrap_or((number(rt, &args[0])? as i32).into()).into())
});

pub static OPS: &[Op] = &[
    Op::pure("aql::+", TWO, |rt, args| calculate(rt, args, i64::wrapping_add, |a, b| a + b)),
    Op::pure("aql::-", TWO, |rt, args| calculate(rt, args, i64::wrapping_sub, |a, b| a - b)),
    Op::pure("aql::*", TWO, |rt, args| calculate(rt, args, i64::wrapping_mul, |a, b| a * b)),
    Op::pure("aql::/", TWO, |rt, args| {
        refuse_zero(args[1].as_i64() == Some(0))?;
        calculate(rt, args, i64::wrapping_div, |a, b| a / b)
    }),
    Op::pure("aql::div", TWO, |rt, args| {
        refuse_zero(args[1].as_f64() == Some(0.0))?;
        calculate(rt, args, i64::wrapping_div, |a, b| a / b).map(|quotient| whole(quotient, f64::trunc))
    }),
    Op::pure("aql::mod", TWO, |rt, args| {
        refuse_zero(args[1].as_f64() == Some(0.0))?;
        calculate(rt, args, i64::wrapping_rem, |a, b| a % b).map(|rest| whole(rest, f64::ceil))
    }),
    Op::pure("aql::max", TWO, |rt, args| calculate(rt, args, i64::max, greater)),
    Op::pure("aql::min", TWO, |rt, args| calculate(rt, args, i64::min, lesser)),
    Op::pure("aql::negate", ONE, |rt, args| calculate(rt, args, |a, _| a.wrapping_neg(), |a, _| -a)),
    Op::pure("aql::abs", ONE, |rt, args| calculate(rt, args, |a, _| a.wrapping_abs(), |a, _| a.abs())),
    Op::pure("aql::floor", ONE, |rt, args| number(rt, &args[0]).map(|_| whole(args[0].clone(), f64::floor))),
    Op::pure("aql::round", ONE, |rt, args| number(rt, &args[0]).map(|_| whole(args[0].clone(), round))),
    Op { ..AS_LONG },
    Op::pure("aql::intValue", ONE, |rt, args| {
        Ok(args[0].as_i64().map_or(number(rt, &args[0])? as i32, |long| long as i32).into())
    }),
    Op::pure("aql::toFloat", ONE, |rt, args| Ok((number(rt, &args[0])? as f32).into())),
    Op::pure("aql::toDouble", ONE, |rt, args| match args[0] {
        Value::Long(long) => Ok(f64::from(long as f32).into()),
        _ => number(rt, &args[0]).map(Value::from),
    }),
    Op::pure("aql::sum", &[Kinds::COLLECTION], |rt, args| fold(rt, &args[0], 0, i64::wrapping_add, |a, b| a + b)),
    Op::pure("aql::greatest", &[Kinds::COLLECTION], |rt, args| fold(rt, &args[0], i64::MIN, i64::max, greater)),
    Op::pure("aql::least", &[Kinds::COLLECTION], |rt, args| fold(rt, &args[0], i64::MAX, i64::min, lesser)),
];

type OnIntegers = fn(i64, i64) -> i64;
type OnReals = fn(f64, f64) -> f64;

fn refuse_zero(is_zero: bool) -> Outcome<()> {
    if is_zero { Err(division_by_zero()) } else { Ok(()) }
}

fn greater(a: f64, b: f64) -> f64 {
    if a.is_nan() || !b.is_nan() && a.total_cmp(&b).is_gt() { a } else { b }
}

fn lesser(a: f64, b: f64) -> f64 {
    -greater(-a, -b)
}

/// A real as an `int`. An integer stays as it is.
fn whole(number: Value, round: fn(f64) -> f64) -> Value {
    number.as_f64().filter(|_| number.as_i64().is_none()).map_or(number, |real| (round(real) as i32).into())
}

/// The first argument and the last, which may be the same, as `long`s or else as `double`s.
fn widely(rt: &dyn Runtime, args: &[Value], on_integers: OnIntegers, on_reals: OnReals) -> Outcome {
    let (a, b) = (&args[0], &args[args.len() - 1]);
    Ok(match a.as_i64().zip(b.as_i64()) {
        Some((a, b)) => on_integers(a, b).into(),
        None => on_reals(number(rt, a)?, number(rt, b)?).into(),
    })
}

/// As `widely`, but the result is of the first argument's kind.
fn calculate(rt: &dyn Runtime, args: &[Value], on_integers: OnIntegers, on_reals: OnReals) -> Outcome {
    Ok(match (&args[0], widely(rt, args, on_integers, on_reals)?) {
        (Value::Int(_), Value::Long(long)) => (long as i32).into(),
        (Value::Float(_), Value::Double(double)) => (double as f32).into(),
        (_, result) => result,
    })
}

fn fold(rt: &mut dyn Runtime, numbers: &Value, start: i64, on_integers: OnIntegers, on_reals: OnReals) -> Outcome {
    let numbers = walked(rt, numbers)?;
    numbers.into_iter().try_fold(start.into(), |so_far, next| widely(rt, &[so_far, next], on_integers, on_reals))
}
