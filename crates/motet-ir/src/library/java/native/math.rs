//! `java.lang.Math`.

use super::super::arguments::*;
use super::Class;
use crate::library::shared::{division_by_zero, round};
use crate::{Kinds, Op, Outcome, Value};

pub const CLASSES: &[Class] = &[Class {
    statics: STATICS,
    field: |name| match name {
        "PI" => Some(std::f64::consts::PI.into()),
        "E" => Some(std::f64::consts::E.into()),
        _ => None,
    },
    ..Class::new("class java.lang.Math", Kinds::empty())
}];

macro_rules! of_double {
    ($name:literal, $function:expr) => {
        Op::pure(concat!("java.lang.Math::", $name), &[NATIVE, DOUBLE], |_, a| Ok($function(a.double(1)).into()))
    };
}

macro_rules! of_doubles {
    ($name:literal, $function:expr) => {
        Op::pure(concat!("java.lang.Math::", $name), &[NATIVE, DOUBLE, DOUBLE], |_, a| {
            Ok($function(a.double(1), a.double(2)).into())
        })
    };
}

const STATICS: &[Op] = &[
    of_double!("sqrt", f64::sqrt),
    of_double!("cbrt", f64::cbrt),
    of_double!("exp", f64::exp),
    of_double!("log", f64::ln),
    of_double!("log10", f64::log10),
    of_double!("sin", f64::sin),
    of_double!("cos", f64::cos),
    of_double!("tan", f64::tan),
    of_double!("asin", f64::asin),
    of_double!("acos", f64::acos),
    of_double!("atan", f64::atan),
    of_double!("sinh", f64::sinh),
    of_double!("cosh", f64::cosh),
    of_double!("tanh", f64::tanh),
    of_double!("floor", f64::floor),
    of_double!("ceil", f64::ceil),
    of_double!("rint", f64::round_ties_even),
    of_double!("toRadians", f64::to_radians),
    of_double!("toDegrees", f64::to_degrees),
    of_doubles!("atan2", f64::atan2),
    of_doubles!("hypot", f64::hypot),
    of_doubles!("pow", |x: f64, y: f64| if x.abs() == 1.0 && !y.is_finite() { f64::NAN } else { x.powf(y) }),
    Op::pure("java.lang.Math::round", &[NATIVE, FLOAT], |_, a| Ok((round(a.double(1)) as i32).into())),
    Op::pure("java.lang.Math::round", &[NATIVE, DOUBLE], |_, a| Ok((round(a.double(1)) as i64).into())),
    Op::pure("java.lang.Math::signum", &[NATIVE, DOUBLE], |_, a| {
        Ok(real(a, if a.double(1) == 0.0 { a.double(1) } else { a.double(1).signum() }))
    }),
    Op::pure("java.lang.Math::abs", &[NATIVE, LONG], |_, a| Ok(integer(a, a.long(1).wrapping_abs()))),
    Op::pure("java.lang.Math::abs", &[NATIVE, DOUBLE], |_, a| Ok(real(a, a.double(1).abs()))),
    Op::pure("java.lang.Math::max", &[NATIVE, DOUBLE, DOUBLE], |_, a| Ok(extreme(a, true))),
    Op::pure("java.lang.Math::min", &[NATIVE, DOUBLE, DOUBLE], |_, a| Ok(extreme(a, false))),
    Op::pure("java.lang.Math::floorDiv", &[NATIVE, LONG, LONG], |_, a| Ok(integer(a, floor_division(a)?.0))),
    Op::pure("java.lang.Math::floorMod", &[NATIVE, LONG, LONG], |_, a| Ok(integer(&a[1..], floor_division(a)?.1))),
];

/// A result as wide as the widest argument.
fn integer(a: &[Value], result: i64) -> Value {
    if a[1..].iter().all(|arg| matches!(arg, Value::Int(_))) { (result as i32).into() } else { result.into() }
}

fn real(a: &[Value], result: f64) -> Value {
    if a.iter().any(|arg| matches!(arg, Value::Double(_))) { result.into() } else { (result as f32).into() }
}

pub fn extreme(a: &[Value], greatest: bool) -> Value {
    if let Some((x, y)) = a[1].as_i64().zip(a[2].as_i64()) {
        return integer(a, if greatest { x.max(y) } else { x.min(y) });
    }
    let (x, y) = (a.double(1), a.double(2));
    real(a, if x.is_nan() || !y.is_nan() && x.total_cmp(&y).is_gt() == greatest { x } else { y })
}

/// The quotient, rounded down, and the remainder.
fn floor_division(a: &[Value]) -> Outcome<(i64, i64)> {
    let (x, y) = (a.long(1), a.long(2));
    if y == 0 {
        return Err(division_by_zero());
    }
    let (quotient, remainder) = (x.wrapping_div(y), x.wrapping_rem(y));
    Ok(if remainder != 0 && (remainder < 0) != (y < 0) { (quotient - 1, remainder + y) } else { (quotient, remainder) })
}
