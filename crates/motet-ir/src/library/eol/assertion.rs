//! `assert` and its relatives.

use super::operator::equal;
use super::{ANY, NUMBER, STR, printed};
use crate::library::shared::{boolean, real};
use crate::{Fault, Kinds, Op, Outcome, Runtime, Value};

const BOOL: Kinds = Kinds::BOOL;

/// Takes the value of an expression that was recovered, and fails unless that is an error.
pub static ERROR: Op = Op::pure("eol::assertError", &[ANY], |runtime, a| match &a[0] {
    Value::Invalid(_) => Ok(Value::Null),
    value => Err(runtime.mismatch("an error", value)),
});

/// These take no receiver. But for `assert`, a message comes first.
pub const FUNCTIONS: &[Op] = &[
    Op::pure("eol::assert", &[ANY], |runtime, a| require(runtime, boolean(runtime, &a[0])?, None)),
    Op::pure("eol::assert", &[ANY, ANY], |runtime, a| require(runtime, boolean(runtime, &a[0])?, a.get(1))),
    Op::pure("eol::assertTrue", &[BOOL], |runtime, a| require(runtime, a[0].is_true(), None)),
    Op::pure("eol::assertTrue", &[STR, BOOL], |runtime, a| require(runtime, a[1].is_true(), a.first())),
    Op::pure("eol::assertFalse", &[BOOL], |runtime, a| require(runtime, !a[0].is_true(), None)),
    Op::pure("eol::assertFalse", &[STR, BOOL], |runtime, a| require(runtime, !a[1].is_true(), a.first())),
    Op::pure("eol::fail", &[STR], |runtime, a| require(runtime, false, a.first())),
    Op::pure("eol::assertEquals", &[ANY, ANY], |runtime, a| compare(runtime, a, true, None)),
    Op::pure("eol::assertEquals", &[STR, ANY, ANY], |runtime, a| compare(runtime, &a[1..], true, a.first())),
    Op::pure("eol::assertEquals", &[NUMBER; 3], |runtime, a| compare(runtime, a, true, None)),
    Op::pure("eol::assertEquals", &[STR, NUMBER, NUMBER, NUMBER], |runtime, a| {
        compare(runtime, &a[1..], true, a.first())
    }),
    Op::pure("eol::assertNotEquals", &[ANY, ANY], |runtime, a| compare(runtime, a, false, None)),
    Op::pure("eol::assertNotEquals", &[STR, ANY, ANY], |runtime, a| compare(runtime, &a[1..], false, a.first())),
    Op::pure("eol::assertNotEquals", &[NUMBER; 3], |runtime, a| compare(runtime, a, false, None)),
    Op::pure("eol::assertNotEquals", &[STR, NUMBER, NUMBER, NUMBER], |runtime, a| {
        compare(runtime, &a[1..], false, a.first())
    }),
];

fn require(runtime: &dyn Runtime, holds: bool, message: Option<&Value>) -> Outcome {
    match message {
        _ if holds => Ok(Value::Null),
        Some(message) => Err(Fault::error(printed(runtime.store(), message))),
        None => Err(Fault::error("the assertion does not hold")),
    }
}

/// `a` holds the expected value, the actual one, and perhaps by how many units in the last place they may differ.
fn compare(runtime: &dyn Runtime, a: &[Value], wants_equal: bool, message: Option<&Value>) -> Outcome {
    let unit = || match a[0] {
        Value::Float(number) => f64::from(number.abs().next_up() - number.abs()),
        _ => real(&a[0]).abs().next_up() - real(&a[0]).abs(),
    };
    let are_equal = match a.get(2) {
        Some(units) => (real(&a[0]) - real(&a[1])).abs() <= real(units) * unit(),
        None => equal(runtime.store(), &a[0], &a[1]),
    };
    if are_equal == wants_equal || message.is_some() {
        return require(runtime, are_equal == wants_equal, message);
    }
    let expected = a[0].describe(runtime.store());
    Err(runtime.mismatch(&if wants_equal { expected } else { format!("anything but {expected}") }, &a[1]))
}
