//! Arithmetic. Integers have no bound, and reals are decimals, so that `0.1 + 0.2 = 0.3`. A `double` stands for the
//! digits that it prints as.

use std::cmp::Ordering;

use bigdecimal::{BigDecimal, RoundingMode};
use num_bigint::BigInt;
use num_traits::{Signed, Zero};

use super::order;
use crate::library::shared::{division_by_zero, reserve_number};
use crate::{Kinds, Op, Outcome, Runtime, Value};

const ONE: &[Kinds] = &[Kinds::NUMBER];
const TWO: &[Kinds] = &[Kinds::NUMBER, Kinds::NUMBER];
const INTEGERS: &[Kinds] = &[Kinds::INTEGER, Kinds::INTEGER];

/// The decimal places that a quotient is rounded to, unless an operand has more.
const QUOTIENT_PLACES: i64 = 32;
/// Keeps a long product of reals from growing with each factor.
const MOST_DIGITS: u64 = 1000;

pub static OPS: &[Op] = &[
    Op::pure("ocl::+", TWO, |rt, args| add(rt, &args[0], &args[1])),
    Op::pure("ocl::-", TWO, |rt, args| calculate(rt, &args[0], &args[1], i64::checked_sub, |a, b| a - b)),
    Op::pure("ocl::*", TWO, |rt, args| calculate(rt, &args[0], &args[1], i64::checked_mul, |a, b| a * b)),
    Op::pure("ocl::/", TWO, |rt, args| divide(rt, &args[0], &args[1])),
    Op::pure("ocl::-", ONE, |rt, args| negate(rt, &args[0])),
    Op::pure("ocl::div", INTEGERS, |rt, args| divide_whole(rt, args, i64::checked_div, |a, b| a / b)),
    Op::pure("ocl::mod", INTEGERS, |rt, args| divide_whole(rt, args, i64::checked_rem, |a, b| a % b)),
    Op::pure("ocl::abs", ONE, |rt, args| {
        if decimal(rt, &args[0])?.is_negative() { negate(rt, &args[0]) } else { Ok(args[0].clone()) }
    }),
    Op::pure("ocl::floor", ONE, |rt, args| Ok(floor(decimal(rt, &args[0])?))),
    Op::pure("ocl::round", ONE, |rt, args| Ok(floor(decimal(rt, &args[0])? + BigDecimal::new(5.into(), 1)))),
    Op::pure("ocl::max", TWO, |rt, args| extreme(rt, Ordering::Greater, &args[0], &args[1])),
    Op::pure("ocl::min", TWO, |rt, args| extreme(rt, Ordering::Less, &args[0], &args[1])),
];

/// An integer in the narrowest form that holds it.
pub fn integer(number: i64) -> Value {
    i32::try_from(number).map_or(Value::Long(number), Value::Int)
}

/// As [`integer`], for one of any size.
pub fn big_integer(number: BigInt) -> Value {
    i64::try_from(&number).map_or_else(|_| number.into(), integer)
}

/// The integer that digits stand for, with perhaps a sign before them.
pub fn parse_integer(text: &str) -> Option<Value> {
    let digits = text.strip_prefix(['+', '-']).unwrap_or(text);
    digits.bytes().all(|byte| byte.is_ascii_digit()).then(|| text.parse().ok().map(big_integer))?
}

pub(super) fn is_integer(value: &Value) -> bool {
    matches!(value, Value::Int(_) | Value::Long(_) | Value::BigInt(_))
}

pub(super) fn to_real(value: &Value) -> Value {
    if is_integer(value) { value.as_f64().into() } else { value.clone() }
}

/// `None` unless both are numbers.
pub(super) fn compare(a: &Value, b: &Value) -> Option<Ordering> {
    match (a, b) {
        (Value::Int(a), Value::Int(b)) => Some(a.cmp(b)),
        (Value::Int(_) | Value::Double(_), Value::Int(_) | Value::Double(_)) => a.as_f64()?.partial_cmp(&b.as_f64()?),
        _ => match (a.to_decimal(), b.to_decimal()) {
            (Some(a), Some(b)) => Some(a.cmp(&b)),
            _ => a.as_f64()?.partial_cmp(&b.as_f64()?),
        },
    }
}

pub(super) fn add(rt: &mut dyn Runtime, a: &Value, b: &Value) -> Outcome {
    calculate(rt, a, b, i64::checked_add, |a, b| a + b)
}

/// The greater or the lesser of two numbers, which is a real if either is.
pub(super) fn extreme(rt: &dyn Runtime, wanted: Ordering, a: &Value, b: &Value) -> Outcome {
    let chosen = if order(rt, b, a)? == wanted { b } else { a };
    Ok(if is_integer(a) && is_integer(b) { chosen.clone() } else { to_real(chosen) })
}

fn negate(rt: &mut dyn Runtime, number: &Value) -> Outcome {
    calculate(rt, &Value::Int(0), number, i64::checked_sub, |a, b| a - b)
}

/// Long numbers count as steps.
fn decimal(rt: &mut dyn Runtime, value: &Value) -> Outcome<BigDecimal> {
    let number = value.to_decimal().ok_or_else(|| rt.mismatch("a finite number", value))?;
    let (digits, scale) = number.as_bigint_and_scale();
    reserve_number(rt, (digits.bits() / 256).saturating_add(scale.unsigned_abs() / 64))?;
    Ok(number)
}

fn floor(number: BigDecimal) -> Value {
    big_integer(number.with_scale_round(0, RoundingMode::Floor).into_bigint_and_scale().0)
}

/// A `double` where one stands for just this number.
fn real(number: BigDecimal) -> Value {
    let number = if number.digits() > MOST_DIGITS { number.with_prec(MOST_DIGITS) } else { number }.normalized();
    let nearest = Value::from(number.to_scientific_notation().parse::<f64>().ok());
    if nearest.to_decimal().as_ref() == Some(&number) { nearest } else { number.into() }
}

#[inline]
fn calculate(
    rt: &mut dyn Runtime,
    a: &Value,
    b: &Value,
    small: fn(i64, i64) -> Option<i64>,
    large: fn(BigDecimal, BigDecimal) -> BigDecimal,
) -> Outcome {
    if let Some(result) = a.as_i64().zip(b.as_i64()).and_then(|(a, b)| small(a, b)) {
        return Ok(integer(result));
    }
    let result = large(decimal(rt, a)?, decimal(rt, b)?);
    Ok(if is_integer(a) && is_integer(b) { floor(result) } else { real(result) })
}

fn divide(rt: &mut dyn Runtime, a: &Value, b: &Value) -> Outcome {
    let (dividend, divisor) = (decimal(rt, a)?, decimal(rt, b)?);
    if divisor.is_zero() {
        return Err(division_by_zero());
    }
    let places = QUOTIENT_PLACES.max(dividend.fractional_digit_count()).max(divisor.fractional_digit_count());
    Ok(real((dividend / divisor).with_scale_round(places, RoundingMode::HalfEven)))
}

fn divide_whole(
    rt: &mut dyn Runtime,
    args: &[Value],
    small: fn(i64, i64) -> Option<i64>,
    large: fn(BigInt, BigInt) -> BigInt,
) -> Outcome {
    if let Some(result) = args[0].as_i64().zip(args[1].as_i64()).and_then(|(a, b)| small(a, b)) {
        return Ok(integer(result));
    }
    let mut whole = |value| Outcome::Ok(decimal(rt, value)?.with_scale(0).into_bigint_and_scale().0);
    let (dividend, divisor) = (whole(&args[0])?, whole(&args[1])?);
    if divisor.is_zero() { Err(division_by_zero()) } else { Ok(big_integer(large(dividend, divisor))) }
}
