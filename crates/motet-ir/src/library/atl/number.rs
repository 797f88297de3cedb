//! Operations on numbers. An Integer has those of a Real too.

use ecow::eco_format;

use super::arguments::{INT, NUMBER, REAL, int, real};
use crate::library::shared::round;
use crate::{Fault, Op, Outcome, Value};

pub const OPERATIONS: &[Op] = &[
    Op::pure("atl::div", &[INT, INT], |_, a| divided("div", a, i32::wrapping_div)),
    Op::pure("atl::mod", &[INT, INT], |_, a| divided("mod", a, i32::wrapping_rem)),
    Op::pure("atl::abs", &[INT], |_, a| Ok(int(&a[0]).wrapping_abs().into())),
    Op::pure("atl::abs", &[REAL], |_, a| Ok(real(&a[0]).abs().into())),
    Op::pure("atl::floor", &[REAL], |_, a| Ok((real(&a[0]).floor() as i32).into())),
    Op::pure("atl::round", &[REAL], |_, a| Ok((round(real(&a[0])) as i64 as i32).into())),
];

pub const EMFVM_OPERATIONS: &[Op] = &[
    Op::pure("atl::max", &[INT, NUMBER], |_, a| Ok(int(&a[0]).max(real(&a[1]) as i32).into())),
    Op::pure("atl::min", &[INT, NUMBER], |_, a| Ok(int(&a[0]).min(real(&a[1]) as i32).into())),
    Op::pure("atl::max", &[REAL, NUMBER], |_, a| extreme(a, f64::max)),
    Op::pure("atl::min", &[REAL, NUMBER], |_, a| extreme(a, f64::min)),
    Op::pure("atl::toHexString", &[INT], |_, a| Ok(eco_format!("{:x}", int(&a[0])).into())),
    Op::pure("atl::toBinaryString", &[INT], |_, a| Ok(eco_format!("{:b}", int(&a[0])).into())),
    Op::pure("atl::sqrt", &[REAL], |_, a| Ok(real(&a[0]).sqrt().into())),
    Op::pure("atl::exp", &[REAL], |_, a| Ok(real(&a[0]).exp().into())),
    Op::pure("atl::log", &[REAL], |_, a| Ok(real(&a[0]).ln().into())),
    Op::pure("atl::sin", &[REAL], |_, a| Ok(real(&a[0]).sin().into())),
    Op::pure("atl::cos", &[REAL], |_, a| Ok(real(&a[0]).cos().into())),
    Op::pure("atl::tan", &[REAL], |_, a| Ok(real(&a[0]).tan().into())),
    Op::pure("atl::asin", &[REAL], |_, a| Ok(real(&a[0]).asin().into())),
    Op::pure("atl::acos", &[REAL], |_, a| Ok(real(&a[0]).acos().into())),
    Op::pure("atl::atan", &[REAL], |_, a| Ok(real(&a[0]).atan().into())),
    Op::pure("atl::toRadians", &[REAL], |_, a| Ok(real(&a[0]).to_radians().into())),
    Op::pure("atl::toDegrees", &[REAL], |_, a| Ok(real(&a[0]).to_degrees().into())),
];

fn divided(name: &str, a: &[Value], divide: fn(i32, i32) -> i32) -> Outcome {
    match int(&a[1]) {
        0 => Err(Fault::error(format!("`{name}` divides by zero"))),
        divisor => Ok(divide(int(&a[0]), divisor).into()),
    }
}

/// In Java, NaN beats every number.
pub fn extreme(a: &[Value], pick: fn(f64, f64) -> f64) -> Outcome {
    let (left, right) = (real(&a[0]), real(&a[1]));
    Ok(if left.is_nan() || right.is_nan() { f64::NAN } else { pick(left, right) }.into())
}
