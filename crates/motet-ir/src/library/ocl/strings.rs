//! Operations on strings. Sizes and positions count UTF-16 units, from 1.

use ecow::EcoString;

use super::collections::sequence;
use super::{count, index, numbers, range};
use crate::library::java::{regex, utf16};
use crate::library::shared::{boolean, reserve_digits};
use crate::{Fault, Kinds, Op, Outcome, Runtime, Value};

const ONE: &[Kinds] = &[Kinds::STR];
const TWO: &[Kinds] = &[Kinds::STR, Kinds::STR];
const THREE: &[Kinds] = &[Kinds::STR, Kinds::STR, Kinds::STR];
const WHITE_SPACE: &str = " \t\n\r\u{c}";

pub static OPS: &[Op] = &[
    Op::pure("ocl::size", ONE, |rt, args| texts(rt, args).map(|[text]| count(utf16::len(text)))),
    Op::pure("ocl::+", TWO, concat),
    Op::pure("ocl::concat", TWO, concat),
    Op::pure("ocl::toUpperCase", ONE, upper_case),
    Op::pure("ocl::toUpper", ONE, upper_case),
    Op::pure("ocl::toLowerCase", ONE, lower_case),
    Op::pure("ocl::toLower", ONE, lower_case),
    Op::pure("ocl::trim", ONE, |rt, args| texts(rt, args).map(|[text]| utf16::trim(text).into())),
    Op::pure("ocl::at", &[Kinds::STR, Kinds::INTEGER], |rt, args| {
        let [text] = texts(rt, args)?;
        let at = index(rt, &args[1], utf16::len(text))?;
        Ok(utf16::substring(text, at, at + 1).into())
    }),
    Op::pure("ocl::substring", &[Kinds::STR, Kinds::INTEGER, Kinds::INTEGER], |rt, args| {
        let [text] = texts(rt, args)?;
        let units = range(rt, &args[1], &args[2], utf16::len(text))?;
        Ok(utf16::substring(text, units.start, units.end).into())
    }),
    Op::pure("ocl::characters", ONE, |rt, args| {
        let [text] = texts(rt, args)?;
        rt.reserve(text.len())?;
        Ok(sequence(text.encode_utf16().map(|unit| String::from_utf16_lossy(&[unit]))))
    }),
    Op::pure("ocl::indexOf", TWO, |rt, args| {
        texts(rt, args).map(|[text, part]| position(utf16::index_of(text, part, 0)))
    }),
    Op::pure("ocl::lastIndexOf", TWO, |rt, args| {
        texts(rt, args).map(|[text, part]| position(utf16::last_index_of(text, part, usize::MAX)))
    }),
    Op::pure("ocl::startsWith", TWO, |rt, args| texts(rt, args).map(|[text, part]| text.starts_with(part).into())),
    Op::pure("ocl::endsWith", TWO, |rt, args| texts(rt, args).map(|[text, part]| text.ends_with(part).into())),
    Op::pure("ocl::equalsIgnoreCase", TWO, |rt, args| {
        texts(rt, args).map(|[a, b]| utf16::equals_ignoring_case(a, b).into())
    }),
    Op::pure("ocl::matches", TWO, |rt, args| {
        let [text, pattern] = texts(rt, args)?;
        regex::matches(pattern, text).map(Value::from)
    }),
    Op::pure("ocl::replaceAll", THREE, |rt, args| {
        let [text, pattern, replacement] = texts(rt, args)?;
        regex::replace_all(rt, pattern, text, replacement).map(Value::from)
    }),
    Op::pure("ocl::replaceFirst", THREE, |rt, args| {
        let [text, pattern, replacement] = texts(rt, args)?;
        regex::replace_first(rt, pattern, text, replacement).map(Value::from)
    }),
    Op::pure("ocl::substituteAll", THREE, |rt, args| {
        let [text, old, new] = texts(rt, args)?;
        rt.reserve_text(text.matches(old).count().saturating_mul(new.len()))?;
        Ok(text.replace(old, new).into())
    }),
    Op::pure("ocl::substituteFirst", THREE, |rt, args| {
        let [text, old, new] = texts(rt, args)?;
        let absent = || Fault::error(format!("the string does not contain {}", args[1].describe(rt.store())));
        text.contains(old).then(|| text.replacen(old, new, 1).into()).ok_or_else(absent)
    }),
    Op::pure("ocl::tokenize", ONE, |rt, args| texts(rt, args).map(|[text]| tokenize(text, WHITE_SPACE, false))),
    Op::pure("ocl::tokenize", TWO, |rt, args| {
        texts(rt, args).map(|[text, delimiters]| tokenize(text, delimiters, false))
    }),
    Op::pure("ocl::tokenize", &[Kinds::STR, Kinds::STR, Kinds::BOOL], |rt, args| {
        let keeps = boolean(rt, &args[2])?;
        texts(rt, args).map(|[text, delimiters]| tokenize(text, delimiters, keeps))
    }),
    Op::pure("ocl::toInteger", ONE, |rt, args| {
        let [text] = texts(rt, args)?;
        reserve_digits(rt, text).map(|()| numbers::parse_integer(utf16::trim(text)).into())
    }),
    Op::pure("ocl::toReal", ONE, |rt, args| {
        texts(rt, args).map(|[text]| utf16::trim(text).parse().ok().filter(|real: &f64| real.is_finite()).into())
    }),
    Op::pure("ocl::toBoolean", ONE, |rt, args| texts(rt, args).map(|[text]| text.parse::<bool>().ok().into())),
];

/// The first arguments, which must be strings.
pub(crate) fn texts<'a, const N: usize>(rt: &dyn Runtime, args: &'a [Value]) -> Outcome<[&'a str; N]> {
    let mut texts = [""; N];
    for (text, arg) in texts.iter_mut().zip(args) {
        *text = arg.as_str().ok_or_else(|| rt.mismatch("a string", arg))?;
    }
    Ok(texts)
}

fn concat(rt: &mut dyn Runtime, args: &[Value]) -> Outcome {
    let [first, second] = texts(rt, args)?;
    let mut both = EcoString::with_capacity(first.len() + second.len());
    both.push_str(first);
    both.push_str(second);
    Ok(both.into())
}

fn upper_case(rt: &mut dyn Runtime, args: &[Value]) -> Outcome {
    texts(rt, args).map(|[text]| text.to_uppercase().into())
}

fn lower_case(rt: &mut dyn Runtime, args: &[Value]) -> Outcome {
    texts(rt, args).map(|[text]| text.to_lowercase().into())
}

/// Zero stands for none.
fn position(index: Option<usize>) -> Value {
    count(index.map_or(0, |index| index + 1))
}

pub(crate) fn tokenize(text: &str, delimiters: &str, keeps_delimiters: bool) -> Value {
    let is_delimiter = |c| delimiters.contains(c);
    let tokens = text.split_inclusive(is_delimiter).flat_map(|piece| {
        let (token, delimiter) = piece.split_at(piece.trim_end_matches(is_delimiter).len());
        [token, if keeps_delimiters { delimiter } else { "" }]
    });
    sequence(tokens.filter(|token| !token.is_empty()))
}
