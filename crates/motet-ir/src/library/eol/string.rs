//! The operations that EOL adds to Java's strings.

use ecow::EcoString;

use super::{INT, STR, integer, sequence, text};
use crate::library::java::{regex, utf16};
use crate::{Fault, Kinds, Op, Outcome, Runtime, Value};

pub(super) const METHODS: &[Op] = &[
    Op::pure("eol::firstToUpperCase", &[STR], first_to_upper),
    Op::pure("eol::ftuc", &[STR], first_to_upper),
    Op::pure("eol::firstToLowerCase", &[STR], first_to_lower),
    Op::pure("eol::ftlc", &[STR], first_to_lower),
    Op::pure("eol::characterAt", &[STR, INT], |_, a| {
        let (text, index) = (text(&a[0]), integer(&a[1]));
        let unit = usize::try_from(index).ok().and_then(|index| utf16::unit_at(text, index));
        let outside = || Fault::error(format!("index {index} is outside a string of length {}", utf16::len(text)));
        unit.map(character).ok_or_else(outside)
    }),
    Op::pure("eol::toCharSequence", &[STR], |runtime, a| {
        runtime.reserve(text(&a[0]).len())?;
        Ok(sequence(text(&a[0]).encode_utf16().map(character)))
    }),
    Op::pure("eol::isSubstringOf", &[STR, STR], |_, a| Ok(text(&a[1]).contains(text(&a[0])).into())),
    Op::pure("eol::replace", &[STR, STR, STR], |runtime, a| {
        Ok(regex::replace_all(runtime, text(&a[1]), text(&a[0]), text(&a[2]))?.into())
    }),
    Op::pure("eol::replaceLiteral", &[STR, STR, STR], |runtime, a| {
        let [whole, old, new] = [&a[0], &a[1], &a[2]].map(text);
        runtime.reserve_text(whole.matches(old).count().saturating_mul(new.len()))?;
        Ok(whole.replace(old, new).into())
    }),
    Op::pure("eol::pad", &[STR, INT, STR, Kinds::BOOL], |runtime, a| {
        let (text, filler) = (text(&a[0]), text(&a[2]));
        let missing = usize::try_from(integer(&a[1])).unwrap_or_default().saturating_sub(utf16::len(text));
        runtime.reserve_text(missing.saturating_mul(filler.len()))?;
        let padding = filler.repeat(missing);
        Ok(if a[3].is_true() { [text, &padding] } else { [&padding, text] }.concat().into())
    }),
    Op::pure("eol::escapeXml", &[STR], |_, a| {
        Ok(text(&a[0]).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").into())
    }),
];

fn character(unit: u16) -> Value {
    String::from_utf16_lossy(&[unit]).into()
}

fn first_to_upper(_: &mut dyn Runtime, a: &[Value]) -> Outcome {
    Ok(with_first(text(&a[0]), char::to_uppercase))
}

fn first_to_lower(_: &mut dyn Runtime, a: &[Value]) -> Outcome {
    Ok(with_first(text(&a[0]), char::to_lowercase))
}

fn with_first<I: Iterator<Item = char>>(text: &str, change: fn(char) -> I) -> Value {
    let mut rest = text.chars();
    let first: EcoString = rest.next().into_iter().flat_map(change).collect();
    (first + rest.as_str()).into()
}
