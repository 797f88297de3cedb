//! `java.lang.String`.

use ecow::EcoString;

use super::arguments::*;
use super::{format, regex, to_string, utf16};
use crate::{Fault, Kinds, Op, Outcome, Runtime, Value};

const STR_OR_CODE_POINT: Kinds = STR.union(CODE_POINT);
const STR_OR_NULL: Kinds = STR.union(Kinds::NULL);

pub const METHODS: &[Op] = &[
    Op::pure("java::length", &[STR], |_, a| Ok(size(utf16::len(a.text(0))))),
    Op::pure("java::isEmpty", &[STR], |_, a| Ok(a.text(0).is_empty().into())),
    Op::pure("java::isBlank", &[STR], |_, a| Ok(a.text(0).chars().all(utf16::is_whitespace).into())),
    Op::pure("java::charAt", &[STR, INT], |_, a| unit_at(a.text(0), a.int(1)).map(Value::Char)),
    Op::pure("java::codePointAt", &[STR, INT], code_point_at),
    Op::pure("java::codePointCount", &[STR, INT, INT], |_, a| {
        Ok(size(substring(a.text(0), a.int(1), a.int(2))?.chars().count()))
    }),
    Op::pure("java::substring", &[STR, INT], |_, a| {
        Ok(substring(a.text(0), a.int(1), utf16::len(a.text(0)) as i32)?.into())
    }),
    Op::pure("java::substring", &[STR, INT, INT], |_, a| Ok(substring(a.text(0), a.int(1), a.int(2))?.into())),
    Op::pure("java::subSequence", &[STR, INT, INT], |_, a| Ok(substring(a.text(0), a.int(1), a.int(2))?.into())),
    Op::pure("java::contains", &[STR, STR], |_, a| Ok(a.text(0).contains(a.text(1)).into())),
    Op::pure("java::startsWith", &[STR, STR], |_, a| Ok(a.text(0).starts_with(a.text(1)).into())),
    Op::pure("java::startsWith", &[STR, STR, INT], |_, a| {
        let end = a.int(2).saturating_add(utf16::len(a.text(1)) as i32);
        Ok(substring(a.text(0), a.int(2), end).is_ok_and(|part| part == a.text(1)).into())
    }),
    Op::pure("java::endsWith", &[STR, STR], |_, a| Ok(a.text(0).ends_with(a.text(1)).into())),
    Op::pure("java::indexOf", &[STR, STR_OR_CODE_POINT], index_of),
    Op::pure("java::indexOf", &[STR, STR_OR_CODE_POINT, INT], index_of),
    Op::pure("java::lastIndexOf", &[STR, STR_OR_CODE_POINT], last_index_of),
    Op::pure("java::lastIndexOf", &[STR, STR_OR_CODE_POINT, INT], last_index_of),
    Op::pure("java::contentEquals", &[STR, STR.union(NATIVE)], |runtime, a| {
        Ok((to_string(runtime.store(), &a[1]) == a.text(0)).into())
    }),
    Op::pure("java::equalsIgnoreCase", &[STR, STR_OR_NULL], |_, a| {
        Ok(a[1].as_str().is_some_and(|other| utf16::equals_ignoring_case(a.text(0), other)).into())
    }),
    Op::pure("java::compareToIgnoreCase", &[STR, STR], |_, a| {
        Ok(utf16::compare_ignoring_case(a.text(0), a.text(1)).into())
    }),
    Op::pure("java::regionMatches", &[STR, INT, STR, INT, INT], |_, a| Ok(regions_match(a.text(0), &a[1..], false))),
    Op::pure("java::regionMatches", &[STR, BOOL, INT, STR, INT, INT], |_, a| {
        Ok(regions_match(a.text(0), &a[2..], a[1].is_true()))
    }),
    Op::pure("java::toUpperCase", &[STR], |_, a| Ok(a.text(0).to_uppercase().into())),
    Op::pure("java::toLowerCase", &[STR], |_, a| Ok(a.text(0).to_lowercase().into())),
    Op::pure("java::trim", &[STR], |_, a| Ok(utf16::trim(a.text(0)).into())),
    Op::pure("java::strip", &[STR], |_, a| Ok(a.text(0).trim_matches(utf16::is_whitespace).into())),
    Op::pure("java::stripLeading", &[STR], |_, a| Ok(a.text(0).trim_start_matches(utf16::is_whitespace).into())),
    Op::pure("java::stripTrailing", &[STR], |_, a| Ok(a.text(0).trim_end_matches(utf16::is_whitespace).into())),
    Op::pure("java::intern", &[STR], |_, a| Ok(a[0].clone())),
    Op::pure("java::concat", &[STR, STR], |runtime, a| {
        runtime.reserve_text(a.text(0).len() + a.text(1).len())?;
        Ok([a.text(0), a.text(1)].concat().into())
    }),
    Op::pure("java::repeat", &[STR, INT], |runtime, a| {
        let count = usize::try_from(a.int(1)).map_err(|_| runtime.mismatch("a count that is not negative", &a[1]))?;
        runtime.reserve_text(a.text(0).len().saturating_mul(count))?;
        Ok(a.text(0).repeat(count).into())
    }),
    Op::pure("java::indent", &[STR, INT], indent),
    Op::pure("java::replace", &[STR, STR, STR], replace),
    Op::pure("java::replace", &[STR, CHAR, CHAR], replace),
    Op::pure("java::matches", &[STR, STR], |_, a| Ok(regex::matches(a.text(1), a.text(0))?.into())),
    Op::pure("java::replaceAll", &[STR, STR, STR], |runtime, a| {
        Ok(regex::replace_all(runtime, a.text(1), a.text(0), a.text(2))?.into())
    }),
    Op::pure("java::replaceFirst", &[STR, STR, STR], |runtime, a| {
        Ok(regex::replace_first(runtime, a.text(1), a.text(0), a.text(2))?.into())
    }),
    Op::pure("java::split", &[STR, STR], |runtime, a| Ok(list(regex::split(runtime, a.text(1), a.text(0), 0)?))),
    Op::pure("java::split", &[STR, STR, INT], |runtime, a| {
        Ok(list(regex::split(runtime, a.text(1), a.text(0), a.int(2))?))
    }),
    Op::pure("java::toCharArray", &[STR], |runtime, a| {
        runtime.reserve(a.text(0).len())?;
        Ok(list(a.text(0).encode_utf16().map(Value::Char)))
    }),
    Op::pure("java::getBytes", &[STR], |_, a| Ok(Value::Bytes(a.text(0).as_bytes().into()))),
    Op::reads("java::formatted", &[STR, ANY], |runtime, a| Ok(format(runtime, a.text(0), &a[1..])?.into())).variadic(),
    // Java lets a static method be called on an instance.
    Op::reads("java::valueOf", &[STR, Kinds::DEFINED], value_of),
    Op::pure("java::join", &[STR, STR, ANY], join).variadic(),
];

fn out_of_range(text: &str, what: std::fmt::Arguments) -> Fault {
    Fault::error(format!("{what} is out of range for a string of length {}", utf16::len(text)))
}

pub fn unit_at(text: &str, index: i32) -> Outcome<u16> {
    let unit = usize::try_from(index).ok().and_then(|index| utf16::unit_at(text, index));
    unit.ok_or_else(|| out_of_range(text, format_args!("index {index}")))
}

pub fn substring(text: &str, from: i32, to: i32) -> Outcome<EcoString> {
    let range = usize::try_from(from).ok().zip(usize::try_from(to).ok());
    let part = range.and_then(|(from, to)| utf16::substring(text, from, to));
    part.ok_or_else(|| out_of_range(text, format_args!("the part from {from} up to {to}")))
}

fn code_point_at(_: &mut dyn Runtime, a: &[Value]) -> Outcome {
    let first = unit_at(a.text(0), a.int(1))?;
    let units = std::iter::once(first).chain(utf16::unit_at(a.text(0), a.position(1) + 1));
    Ok(char::decode_utf16(units).next().and_then(Result::ok).map_or(first.into(), |c| c as i32).into())
}

/// An argument that is a string or one character.
fn part(a: &[Value], index: usize) -> EcoString {
    if let Value::Str(text) = &a[index] { text.clone() } else { a.character(index).into() }
}

fn index_of(_: &mut dyn Runtime, a: &[Value]) -> Outcome {
    Ok(found(utf16::index_of(a.text(0), &part(a, 1), a.position(2))))
}

fn last_index_of(_: &mut dyn Runtime, a: &[Value]) -> Outcome {
    let from = if a.len() > 2 { usize::try_from(a.int(2)).ok() } else { Some(usize::MAX) };
    Ok(found(from.and_then(|from| utf16::last_index_of(a.text(0), &part(a, 1), from))))
}

/// `a` holds the start in `text`, the other text, the start in that, and the length.
fn regions_match(text: &str, a: &[Value], ignoring_case: bool) -> Value {
    let region = |text, start: i32| substring(text, start, start.saturating_add(a.int(3).max(0))).ok();
    let regions = region(text, a.int(0)).zip(region(a.text(1), a.int(2)));
    regions.is_some_and(|(x, y)| x == y || ignoring_case && utf16::equals_ignoring_case(&x, &y)).into()
}

fn replace(runtime: &mut dyn Runtime, a: &[Value]) -> Outcome {
    let (text, old, new) = (a.text(0), part(a, 1), part(a, 2));
    if new.len() > old.len() {
        let growth = text.matches(old.as_str()).count().saturating_mul(new.len() - old.len());
        runtime.reserve_text(growth.saturating_add(text.len()))?;
    }
    Ok(text.replace(old.as_str(), &new).into())
}

fn indent(runtime: &mut dyn Runtime, a: &[Value]) -> Outcome {
    let text = a.text(0).replace("\r\n", "\n").replace('\r', "\n");
    let (added, removed) = (a.position(1), a.int(1).min(0).unsigned_abs() as usize);
    runtime.reserve_text(text.lines().count().saturating_mul(added).saturating_add(text.len()))?;
    let shifted = |line: &str| {
        let cut: usize = line.chars().take_while(|&c| utf16::is_whitespace(c)).take(removed).map(char::len_utf8).sum();
        [&" ".repeat(added), &line[cut..], "\n"].concat()
    };
    Ok(text.lines().map(shifted).collect::<String>().into())
}

pub fn value_of(runtime: &mut dyn Runtime, a: &[Value]) -> Outcome {
    Ok(to_string(runtime.store(), &a[1]).into())
}

pub fn join(runtime: &mut dyn Runtime, a: &[Value]) -> Outcome {
    let items = if let [_, _, only] = a { only.items(runtime.store()) } else { None }.unwrap_or_else(|| a[2..].into());
    let parts = items.iter().map(|item| match item {
        Value::Null => Ok("null"),
        _ => item.as_str().ok_or_else(|| runtime.mismatch("a string", item)),
    });
    let parts = parts.collect::<Outcome<Vec<_>>>()?;
    runtime.reserve_text(parts.iter().map(|part| part.len() + a.text(1).len()).sum())?;
    Ok(parts.join(a.text(1)).into())
}
