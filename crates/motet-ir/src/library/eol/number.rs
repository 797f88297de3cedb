//! Arithmetic, as Java does it, and the operations of numbers and dates.

use std::cmp::Ordering;

use super::{INT, NUMBER, integer, sequence};
use crate::library::shared::{division_by_zero, real, round};
use crate::{Fault, Kinds, Op, Outcome, Runtime, Value};

const DAY: i64 = 24 * 60 * 60 * 1000;

/// Two numbers, brought to the wider of their kinds.
#[derive(Clone, Copy)]
pub(super) enum Pair {
    Int(i32, i32),
    Long(i64, i64),
    Float(f32, f32),
    Double(f64, f64),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
}

impl Pair {
    #[inline]
    pub fn of(a: &Value, b: &Value) -> Option<Pair> {
        if let (Value::Int(a), Value::Int(b)) = (a, b) {
            return Some(Pair::Int(*a, *b));
        }
        let (x, y) = (a.as_f64()?, b.as_f64()?);
        let fits_float = |value: &Value| matches!(value, Value::Float(_)) || value.as_i64().is_some();
        Some(match a.as_i64().zip(b.as_i64()) {
            Some((a, b)) => Pair::Long(a, b),
            None if fits_float(a) && fits_float(b) => Pair::Float(x as f32, y as f32),
            None => Pair::Double(x, y),
        })
    }

    pub fn order(self) -> Option<Ordering> {
        match self {
            Pair::Int(a, b) => a.partial_cmp(&b),
            Pair::Long(a, b) => a.partial_cmp(&b),
            Pair::Float(a, b) => a.partial_cmp(&b),
            Pair::Double(a, b) => a.partial_cmp(&b),
        }
    }

    #[inline]
    pub fn apply(self, arithmetic: Arithmetic) -> Outcome {
        let whole = |a: i64, b: i64| match arithmetic {
            Arithmetic::Add => Ok(a.wrapping_add(b)),
            Arithmetic::Subtract => Ok(a.wrapping_sub(b)),
            Arithmetic::Multiply => Ok(a.wrapping_mul(b)),
            Arithmetic::Divide if b == 0 => Err(division_by_zero()),
            Arithmetic::Divide => Ok(a.wrapping_div(b)),
        };
        // A `double` is wide enough that rounding its result gives the `float` result exactly.
        let real = |a: f64, b: f64| match arithmetic {
            Arithmetic::Add => a + b,
            Arithmetic::Subtract => a - b,
            Arithmetic::Multiply => a * b,
            Arithmetic::Divide => a / b,
        };
        Ok(match self {
            Pair::Int(a, b) => Value::Int(whole(a.into(), b.into())? as i32),
            Pair::Long(a, b) => Value::Long(whole(a, b)?),
            Pair::Float(a, b) => Value::Float(real(a.into(), b.into()) as f32),
            Pair::Double(a, b) => Value::Double(real(a, b)),
        })
    }
}

pub(super) const METHODS: &[Op] = &[
    Op::pure("eol::abs", &[NUMBER], |_, a| match Pair::of(&a[0], &Value::Int(-1)) {
        Some(pair) if real(&a[0]) < 0.0 => pair.apply(Arithmetic::Multiply),
        _ => Ok(a[0].clone()),
    }),
    Op::pure("eol::floor", &[NUMBER], |_, a| Ok((real(&a[0]).floor() as i32).into())),
    Op::pure("eol::ceiling", &[NUMBER], |_, a| Ok((real(&a[0]).ceil() as i32).into())),
    Op::pure("eol::round", &[NUMBER], |_, a| Ok((round(real(&a[0])) as i64 as i32).into())),
    Op::pure("eol::max", &[NUMBER, NUMBER], |_, a| Ok(extreme(&a[0], &a[1], Ordering::Greater).clone())),
    Op::pure("eol::min", &[NUMBER, NUMBER], |_, a| Ok(extreme(&a[0], &a[1], Ordering::Less).clone())),
    Op::pure("eol::pow", &[NUMBER, NUMBER], |_, a| {
        let power = real(&a[0]).powf(real(&a[1]));
        Ok(match Pair::of(&a[0], &a[1]) {
            Some(Pair::Int(_, 0..)) => (power as i32).into(),
            Some(Pair::Long(_, 0..)) => (power as i64).into(),
            _ => power.into(),
        })
    }),
    Op::pure("eol::ln", &[NUMBER], |_, a| Ok(real(&a[0]).ln().into())),
    Op::pure("eol::log", &[NUMBER], |_, a| Ok(real(&a[0]).ln().into())),
    Op::pure("eol::log10", &[NUMBER], |_, a| Ok(real(&a[0]).log10().into())),
    Op::pure("eol::factorial", &[NUMBER], |_, a| {
        let product = (1..=real(&a[0]) as i64).try_fold(1, i64::checked_mul);
        product.map(Value::Long).ok_or_else(|| Fault::error("the factorial does not fit in 64 bits"))
    }),
    Op::pure("eol::asInteger", &[NUMBER], |_, a| {
        Ok(a[0].as_i64().map_or(real(&a[0]) as i32, |whole| whole as i32).into())
    }),
    Op::pure("eol::asLong", &[NUMBER], |_, a| Ok(a[0].as_i64().unwrap_or(real(&a[0]) as i64).into())),
    Op::pure("eol::asReal", &[NUMBER], |_, a| Ok(real(&a[0]).into())),
    Op::pure("eol::asDouble", &[NUMBER], |_, a| Ok(real(&a[0]).into())),
    Op::pure("eol::asFloat", &[NUMBER], |_, a| Ok((real(&a[0]) as f32).into())),
    Op::pure("eol::mod", &[INT, INT], |_, a| {
        integer(&a[0]).checked_rem(integer(&a[1])).map(|rest| Value::Int(rest as i32)).ok_or_else(division_by_zero)
    }),
    Op::pure("eol::toBinary", &[INT], |_, a| Ok(format!("{:b}", integer(&a[0]) as i32).into())),
    Op::pure("eol::toHex", &[INT], |_, a| Ok(format!("{:x}", integer(&a[0]) as i32).into())),
    Op::pure("eol::to", &[INT, INT], |runtime, a| range(runtime, &a[0], &a[1]).map(sequence)),
    Op::pure("eol::iota", &[INT, INT, INT], |runtime, a| {
        let (first, last, step) = (integer(&a[0]), integer(&a[1]), integer(&a[2]));
        let count = (last - first).checked_div(step).ok_or_else(division_by_zero)?;
        let count = usize::try_from(count).map_err(|_| Fault::error("the step leads away from the end"))? + 1;
        runtime.reserve(count)?;
        Ok(sequence((0..count as i64).map(|index| Value::Int((first + index * step) as i32))))
    }),
    Op::pure("eol::getDifferenceInDays", &[Kinds::DATE, Kinds::DATE], |_, a| {
        Ok((millis(&a[0]).wrapping_sub(millis(&a[1])) / DAY).into())
    }),
    // Sunday is 1, and 1970 began on a Thursday.
    Op::pure("eol::getDayOfTheWeek", &[Kinds::DATE], |_, a| {
        Ok(((millis(&a[0]).div_euclid(DAY) + 4).rem_euclid(7) as i32 + 1).into())
    }),
];

fn millis(date: &Value) -> i64 {
    if let Value::Date(millis) = date { *millis } else { 0 }
}

/// The number that lies in this direction from the other, in its own kind.
pub(super) fn extreme<'a>(a: &'a Value, b: &'a Value, direction: Ordering) -> &'a Value {
    if Pair::of(b, a).and_then(Pair::order) == Some(direction) { b } else { a }
}

/// Both ends are in it, and it counts down if it must.
pub(super) fn range(
    runtime: &mut dyn Runtime,
    first: &Value,
    last: &Value,
) -> Outcome<impl Iterator<Item = Value> + use<>> {
    let bound = |end: &Value| match end {
        Value::Int(number) => Ok(i64::from(*number)),
        _ => Err(runtime.mismatch("an Integer as the end of a range", end)),
    };
    let (first, last) = (bound(first)?, bound(last)?);
    runtime.reserve(first.abs_diff(last) as usize + 1)?;
    Ok((0..=(last - first).abs()).map(move |index| Value::Int((first + index * (last - first).signum()) as i32)))
}
