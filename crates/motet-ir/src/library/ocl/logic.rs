//! Logic with null and invalid, equality and order, and the verdicts of invariants.

use super::{VALID, order};
use crate::{Equality, Fault, Gist, Kinds, Op, Outcome, Runtime, Value};

const TRUTH: Kinds = Kinds::BOOL.union(Kinds::NULL);
const RECOVERED: Kinds = TRUTH.union(Kinds::INVALID);
const COMPARABLE: Kinds = Kinds::NUMBER.union(Kinds::STR).union(Kinds::DATE);

pub static AND: Op = Op::pure("ocl::and", &[RECOVERED, RECOVERED], |rt, args| decided_by(rt, false, args));
pub static OR: Op = Op::pure("ocl::or", &[RECOVERED, RECOVERED], |rt, args| decided_by(rt, true, args));
pub static IMPLIES: Op = Op::pure("ocl::implies", &[RECOVERED, RECOVERED], |rt, args| {
    let denied = args[0].as_bool().map_or_else(|| args[0].clone(), |premise| (!premise).into());
    decided_by(rt, true, &[denied, args[1].clone()])
});
pub static XOR: Op = Op::pure("ocl::xor", &[TRUTH, TRUTH], |rt, args| {
    Ok(truth(rt, &args[0])?.zip(truth(rt, &args[1])?).map(|(a, b)| a != b).into())
});
pub static NOT: Op =
    Op::pure("ocl::not", &[TRUTH], |rt, args| Ok(truth(rt, &args[0])?.map(|truth| !truth).into())).with_gist(Gist::Not);

pub static EQUALS: Op = Op::pure("ocl::=", &[VALID, VALID], |_, args| Ok(equal(&args[0], &args[1]).into()));

pub static OPS: &[Op] =
    &[
        Op { ..EQUALS },
        Op::pure("ocl::<>", &[VALID, VALID], |_, args| Ok((!equal(&args[0], &args[1])).into())),
        Op::pure("ocl::<", &[COMPARABLE, COMPARABLE], |rt, args| Ok(order(rt, &args[0], &args[1])?.is_lt().into())),
        Op::pure("ocl::<=", &[COMPARABLE, COMPARABLE], |rt, args| Ok(order(rt, &args[0], &args[1])?.is_le().into())),
        Op::pure("ocl::>", &[COMPARABLE, COMPARABLE], |rt, args| Ok(order(rt, &args[0], &args[1])?.is_gt().into())),
        Op::pure("ocl::>=", &[COMPARABLE, COMPARABLE], |rt, args| Ok(order(rt, &args[0], &args[1])?.is_ge().into())),
        Op::pure("ocl::compareTo", &[COMPARABLE, COMPARABLE], |rt, args| {
            Ok((order(rt, &args[0], &args[1])? as i32).into())
        }),
    ];

/// What an invariant's check gives for the value of its body, and perhaps its message. It is true only if the body is.
pub static VERDICT: Op = Op::pure("ocl::verdict", &[Kinds::ANY], verdict).variadic();

fn verdict(rt: &mut dyn Runtime, args: &[Value]) -> Outcome {
    Ok(match args {
        [Value::Bool(true), ..] => true.into(),
        [Value::Tuple(parts), ..] => {
            return verdict(rt, &["status", "message"].map(|part| parts.get(&part.into()).unwrap_or_default()));
        }
        [status @ Value::Invalid(_), ..] => status.clone(),
        [_, message @ Value::Str(_)] => message.clone(),
        [Value::Bool(false), ..] | [] => false.into(),
        [other, ..] => format!("it is {}", other.describe(rt.store())).into(),
    })
}

/// Parts of a tuple are not converted, so `Tuple{a = 1}` and `Tuple{a = 1.0}` are of two types and differ.
fn equal(a: &Value, b: &Value) -> bool {
    if matches!(a, Value::Tuple(_)) { Equality::ClassicOcl } else { Equality::Ocl }.holds(a, b)
}

fn truth(rt: &dyn Runtime, value: &Value) -> Outcome<Option<bool>> {
    match value {
        Value::Bool(truth) => Ok(Some(*truth)),
        Value::Null => Ok(None),
        Value::Invalid(fault) => Err(Fault::clone(fault)),
        other => Err(rt.mismatch("a Boolean", other)),
    }
}

/// One operand that is `decisive` settles the result. Failing that, invalid wins over null, and null over the other truth.
pub(super) fn decided_by(rt: &dyn Runtime, decisive: bool, operands: &[Value]) -> Outcome {
    if operands.iter().any(|operand| operand.as_bool() == Some(decisive)) {
        return Ok(decisive.into());
    }
    operands.iter().try_fold(Some(!decisive), |all, operand| Ok(truth(rt, operand)?.and(all))).map(Value::from)
}
