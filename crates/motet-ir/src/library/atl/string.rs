//! Operations on strings. Positions count UTF-16 units, as Java's do.

use ecow::eco_format;
use motet_model::java_number;

use super::any::plus;
use super::arguments::{ANY, INT, STR, int, needs, sequence, size, text};
use crate::library::java::{regex, utf16};
use crate::{Fault, Op, Outcome, Runtime, Value};

pub const OPERATIONS: &[Op] = &[
    Op::pure("atl::size", &[STR], |_, a| Ok(size(utf16::len(text(&a[0]))))),
    Op::pure("atl::substring", &[STR, INT, INT], |_, a| substring(text(&a[0]), int(&a[1]), int(&a[2]))),
    Op::pure("atl::toUpper", &[STR], |_, a| Ok(text(&a[0]).to_uppercase().into())),
    Op::pure("atl::toLower", &[STR], |_, a| Ok(text(&a[0]).to_lowercase().into())),
    Op::pure("atl::toInteger", &[STR], |runtime, a| {
        let number = text(&a[0]).parse().map_err(|_| needs(runtime.store(), "toInteger", "a whole number", &a[0]));
        number.map(Value::Int)
    }),
    Op::pure("atl::toReal", &[STR], |runtime, a| {
        let number = java_number::parse(text(&a[0])).ok_or_else(|| needs(runtime.store(), "toReal", "a number", &a[0]));
        number.map(Value::Double)
    }),
    Op::pure("atl::startsWith", &[STR, STR], |_, a| Ok(text(&a[0]).starts_with(text(&a[1])).into())),
    Op::pure("atl::endsWith", &[STR, STR], |_, a| Ok(text(&a[0]).ends_with(text(&a[1])).into())),
    Op::pure("atl::split", &[STR, STR], |runtime, a| {
        Ok(sequence(regex::split(runtime, text(&a[1]), text(&a[0]), 0)?.into_iter().map(Value::from)))
    }),
    Op::changes("atl::writeTo", &[STR, STR], write_to),
    Op::changes("atl::writeToWithCharset", &[STR, STR, STR], |runtime, a| {
        let charset = text(&a[2]).to_ascii_uppercase().replace(['-', '_'], "");
        let keeps_ascii = ["USASCII", "ASCII", "ISO8859", "LATIN", "WINDOWS125", "CP125"];
        if charset == "UTF8" || text(&a[0]).is_ascii() && keeps_ascii.iter().any(|name| charset.starts_with(name)) {
            return write_to(runtime, a);
        }
        Err(Fault::java(&format!("writeToWithCharset(…, '{}')", text(&a[2]))))
    }),
];

pub const EMFVM_OPERATIONS: &[Op] = &[
    Op::pure("atl::concat", &[STR, ANY], plus),
    Op::pure("atl::toSequence", &[STR], |_, a| Ok(characters(text(&a[0])))),
    Op::pure("atl::indexOf", &[STR, STR], |_, a| Ok((first_position(a) - 1).into())),
    Op::pure("atl::lastIndexOf", &[STR, STR], |_, a| Ok((last_position(a) - 1).into())),
    Op::pure("atl::replaceAll", &[STR, STR, STR], |runtime, a| {
        let [old, new] = [&a[1], &a[2]].map(|argument| {
            text(argument).chars().next().ok_or_else(|| needs(runtime.store(), "replaceAll", "a character", argument))
        });
        Ok(text(&a[0]).replace(old?, new?.encode_utf8(&mut [0; 4])).into())
    }),
    Op::pure("atl::regexReplaceAll", &[STR, STR, STR], |runtime, a| {
        Ok(regex::replace_all(runtime, text(&a[1]), text(&a[0]), text(&a[2]))?.into())
    }),
    Op::changes("atl::println", &[STR], |runtime, a| {
        runtime.print(&eco_format!("{}\n", text(&a[0])));
        Ok(Value::Null)
    }),
];

/// Counts from 1, and includes both ends.
pub fn substring(text: &str, first: i32, last: i32) -> Outcome {
    let range = usize::try_from(i64::from(first) - 1).ok().zip(usize::try_from(last).ok());
    range.and_then(|(from, to)| utf16::substring(text, from, to)).map(Value::from).ok_or_else(|| {
        Fault::error(format!("`substring({first}, {last})` is outside a string of {} characters", utf16::len(text)))
    })
}

pub fn characters(text: &str) -> Value {
    sequence(text.chars().map(|character| Value::Str(character.into())))
}

/// Where the second argument first occurs in the first, from 1, or 0.
pub fn first_position(a: &[Value]) -> i32 {
    utf16::index_of(text(&a[0]), text(&a[1]), 0).map_or(0, |index| index as i32 + 1)
}

pub fn last_position(a: &[Value]) -> i32 {
    utf16::last_index_of(text(&a[0]), text(&a[1]), utf16::len(text(&a[0]))).map_or(0, |index| index as i32 + 1)
}

fn write_to(runtime: &mut dyn Runtime, a: &[Value]) -> Outcome {
    runtime.write_file(text(&a[1]), text(&a[0])).map(|()| true.into())
}
