//! What every value can be asked, null included.

use ecow::EcoString;
use motet_model::java_number;

use super::{ANY, DEFINED, STR, TYPE, printed, text};
use crate::library::java;
use crate::{Gist, Op, Outcome, Runtime, Value};

pub static KIND_OF: Op = Op::pure("eol::isKindOf", &[ANY, TYPE], is_kind_of);
pub static PRINT: Op = Op::changes("eol::print", &[ANY], |runtime, a| print(runtime, a, ""));
/// A value's printed form, between a prefix and a suffix if those are given.
pub static DECORATE: Op =
    Op::pure("eol::decorate", &[ANY, ANY], |runtime, a| Ok(decorated(runtime, a).into())).variadic();

pub(super) const METHODS: &[Op] = &[
    Op::pure("eol::isDefined", &[ANY], |_, a| Ok(is_defined(&a[0]).into())).with_gist(Gist::IsNotNull),
    Op::pure("eol::isUndefined", &[ANY], |_, a| Ok((!is_defined(&a[0])).into())).with_gist(Gist::IsNull),
    Op::pure("eol::ifUndefined", &[ANY, ANY], |_, a| Ok(a[usize::from(!is_defined(&a[0]))].clone())),
    Op { ..KIND_OF },
    Op::pure("eol::instanceOf", &[ANY, TYPE], is_kind_of),
    Op::pure("eol::isTypeOf", &[ANY, TYPE], |runtime, a| {
        Ok(a[1].as_type().is_some_and(|ty| ty.type_of.admits(runtime.store(), &a[0])).into())
    }),
    Op { ..PRINT },
    Op::changes("eol::print", &[ANY, ANY], |runtime, a| print(runtime, a, "")),
    Op::changes("eol::print", &[ANY, ANY, ANY], |runtime, a| print(runtime, a, "")),
    Op::changes("eol::println", &[ANY], |runtime, a| print(runtime, a, "\n")),
    Op::changes("eol::println", &[ANY, ANY], |runtime, a| print(runtime, a, "\n")),
    Op::changes("eol::println", &[ANY, ANY, ANY], |runtime, a| print(runtime, a, "\n")),
    Op::pure("eol::format", &[ANY, STR], |runtime, a| Ok(java::format(runtime, text(&a[1]), &a[..1])?.into())),
    Op::pure("eol::asInteger", &[DEFINED], |runtime, a| {
        convert(runtime, a, "an Integer", |text| {
            let letter = || java::utf16::unit_at(text, 0).filter(|_| java::utf16::len(text) == 1).map(i32::from);
            text.parse().ok().or_else(letter)
        })
    }),
    Op::pure("eol::asLong", &[DEFINED], |runtime, a| {
        convert(runtime, a, "an Integer", |text| text.parse::<i64>().ok())
    }),
    Op::pure("eol::asReal", &[DEFINED], |runtime, a| convert(runtime, a, "a Real", real::<f32>)),
    Op::pure("eol::asFloat", &[DEFINED], |runtime, a| convert(runtime, a, "a Real", real::<f32>)),
    Op::pure("eol::asDouble", &[DEFINED], |runtime, a| convert(runtime, a, "a Real", real::<f64>)),
    Op::pure("eol::asBoolean", &[DEFINED], |runtime, a| Ok(plain(runtime, a).eq_ignore_ascii_case("true").into())),
    Op::pure("eol::isInteger", &[DEFINED], |runtime, a| Ok(plain(runtime, a).parse::<i32>().is_ok().into())),
    Op::pure("eol::isReal", &[DEFINED], |runtime, a| Ok(real::<f32>(&plain(runtime, a)).is_some().into())),
    Op::pure("eol::asUnicode", &[DEFINED], |runtime, a| {
        convert(runtime, a, "a character's number in hexadecimal", |text| {
            char::from_u32(u32::from_str_radix(text, 16).ok()?).map(EcoString::from)
        })
    }),
    Op::pure("eol::asDate", &[DEFINED, STR], |runtime, a| {
        java::date::parse(text(&a[1]), &plain(runtime, a)).map(Value::Date)
    }),
];

fn is_defined(value: &Value) -> bool {
    !value.is_null() && value.as_str() != Some("")
}

fn is_kind_of(runtime: &mut dyn Runtime, a: &[Value]) -> Outcome {
    Ok(a[1].as_type().is_some_and(|ty| ty.kind_of.admits(runtime.store(), &a[0])).into())
}

fn decorated(runtime: &dyn Runtime, a: &[Value]) -> EcoString {
    let mut line = EcoString::new();
    [a.get(1), a.first(), a.get(2)]
        .into_iter()
        .flatten()
        .for_each(|part| line.push_str(&printed(runtime.store(), part)));
    line
}

fn print(runtime: &mut dyn Runtime, a: &[Value], end: &str) -> Outcome {
    let line = decorated(runtime, a) + end;
    runtime.reserve_text(line.len())?;
    runtime.print(&line);
    Ok(a[0].clone())
}

fn plain(runtime: &dyn Runtime, a: &[Value]) -> EcoString {
    super::to_string(runtime.store(), &a[0])
}

fn real<F: std::str::FromStr>(text: &str) -> Option<F> {
    java_number::parse(java::utf16::trim(text))
}

fn convert<T: Into<Value>>(runtime: &dyn Runtime, a: &[Value], what: &str, parse: fn(&str) -> Option<T>) -> Outcome {
    parse(&plain(runtime, a)).map(Into::into).ok_or_else(|| runtime.mismatch(&format!("the text of {what}"), &a[0]))
}
