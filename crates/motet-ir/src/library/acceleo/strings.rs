//! Acceleo 3's own operations on strings. A position that is found counts from 1, and -1 means none.

use ecow::EcoString;
use rustc_hash::FxHashMap;

use crate::library::java::{regex, utf16};
use crate::library::ocl::collections::sequence;
use crate::library::ocl::strings::{texts, tokenize};
use crate::{Fault, Items, Kinds, Op, Outcome, Runtime, Value};

const ONE: &[Kinds] = &[Kinds::STR];
const TWO: &[Kinds] = &[Kinds::STR, Kinds::STR];
const THREE: &[Kinds] = &[Kinds::STR, Kinds::STR, Kinds::STR];
const WITH_NUMBER: &[Kinds] = &[Kinds::STR, Kinds::INTEGER];
const TWO_AND_NUMBER: &[Kinds] = &[Kinds::STR, Kinds::STR, Kinds::INTEGER];

/// The tokens that `strtok` has yet to give of each string, the next one last.
#[derive(Default)]
struct Tokenizers(FxHashMap<EcoString, Items>);

pub static OPS: &[Op] = &[
    Op::pure("acceleo::toUpperFirst", ONE, |rt, args| texts(rt, args).map(|[text]| with_first(text, utf16::upper))),
    Op::pure("acceleo::toLowerFirst", ONE, |rt, args| texts(rt, args).map(|[text]| with_first(text, utf16::lower))),
    Op::pure("acceleo::isAlpha", ONE, |rt, args| {
        texts(rt, args).map(|[text]| text.chars().all(char::is_alphabetic).into())
    }),
    Op::pure("acceleo::isAlphanum", ONE, |rt, args| {
        texts(rt, args).map(|[text]| text.chars().all(char::is_alphanumeric).into())
    }),
    Op::pure("acceleo::contains", TWO, contains),
    Op::pure("acceleo::strstr", TWO, contains),
    Op::pure("acceleo::strcmp", TWO, |rt, args| texts(rt, args).map(|[a, b]| utf16::compare(a, b).into())),
    Op::pure("acceleo::prefix", TWO, |rt, args| texts(rt, args).map(|[text, start]| format!("{start}{text}").into())),
    Op::pure("acceleo::substitute", THREE, |rt, args| {
        texts(rt, args).map(|[text, old, new]| text.replacen(old, new, 1).into())
    }),
    Op::pure("acceleo::replace", THREE, |rt, args| {
        let [text, pattern, replacement] = texts(rt, args)?;
        regex::replace_first(rt, pattern, text, replacement).map(Value::from)
    }),
    Op::pure("acceleo::index", TWO, index),
    Op::pure("acceleo::index", TWO_AND_NUMBER, index),
    Op::pure("acceleo::lastIndex", TWO, last_index),
    Op::pure("acceleo::lastIndex", TWO_AND_NUMBER, last_index),
    Op::pure("acceleo::first", WITH_NUMBER, |rt, args| {
        let ([text], count) = (texts(rt, args)?, count(rt, &args[1])?);
        Ok(utf16::substring(text, 0, count.min(utf16::len(text))).into())
    }),
    Op::pure("acceleo::last", WITH_NUMBER, |rt, args| {
        let ([text], count) = (texts(rt, args)?, count(rt, &args[1])?);
        let length = utf16::len(text);
        Ok(utf16::substring(text, length.saturating_sub(count), length).into())
    }),
    Op::pure("acceleo::substring", WITH_NUMBER, |rt, args| {
        let ([text], position) = (texts(rt, args)?, count(rt, &args[1])?);
        let length = utf16::len(text);
        let rest = position.checked_sub(1).and_then(|from| utf16::substring(text, from, length));
        rest.map(Value::from).ok_or_else(|| Fault::error(format!("index {position} is outside 1..{}", length + 1)))
    }),
    Op::pure("acceleo::tokenizeLine", ONE, |rt, args| {
        let [text] = texts(rt, args)?;
        let line_end = ["\r\n", "\n", "\r"].into_iter().find(|end| text.contains(end));
        Ok(line_end.map_or_else(|| sequence([args[0].clone()]), |end| tokenize(text, end, false)))
    }),
    Op::changes("acceleo::strtok", TWO_AND_NUMBER, next_token),
];

/// A place in a string or a collection, from one that counts from 0.
pub(super) fn position(index: Option<usize>) -> Value {
    index.map_or(-1, |index| index as i32 + 1).into()
}

pub(super) fn count(rt: &dyn Runtime, value: &Value) -> Outcome<usize> {
    value.as_i64().and_then(|count| count.try_into().ok()).ok_or_else(|| rt.mismatch("an integer of 0 or more", value))
}

fn with_first(text: &str, change: fn(char) -> char) -> Value {
    let mut chars = text.chars();
    chars.next().map(change).into_iter().chain(chars).collect::<EcoString>().into()
}

fn contains(rt: &mut dyn Runtime, args: &[Value]) -> Outcome {
    texts(rt, args).map(|[text, part]| text.contains(part).into())
}

/// Where a search starts, if that is said. Unlike its result, it counts from 0.
fn start(rt: &dyn Runtime, args: &[Value]) -> Outcome<Option<i64>> {
    args.get(2).map(|from| from.as_i64().ok_or_else(|| rt.mismatch("an integer", from))).transpose()
}

fn index(rt: &mut dyn Runtime, args: &[Value]) -> Outcome {
    let ([text, part], from) = (texts(rt, args)?, start(rt, args)?.unwrap_or(0));
    Ok(position(utf16::index_of(text, part, from.try_into().unwrap_or(0))))
}

fn last_index(rt: &mut dyn Runtime, args: &[Value]) -> Outcome {
    let ([text, part], from) = (texts(rt, args)?, start(rt, args)?.unwrap_or(i32::MAX.into()));
    Ok(position(from.try_into().ok().and_then(|from| utf16::last_index_of(text, part, from))))
}

/// With the flag 0 it starts anew, and with 1 it goes on.
fn next_token(rt: &mut dyn Runtime, args: &[Value]) -> Outcome {
    let [text, delimiters] = texts(rt, args)?;
    let flag = args[2].as_i64().filter(|flag| (0..=1).contains(flag)).ok_or_else(|| rt.mismatch("0 or 1", &args[2]))?;
    if flag == 0 || !rt.state::<Tokenizers>().0.contains_key(text) {
        let tokens = rt.items(&tokenize(text, delimiters, false))?.into_iter().rev().collect();
        rt.state::<Tokenizers>().0.insert(text.into(), tokens);
    }
    let token = rt.state::<Tokenizers>().0.get_mut(text).and_then(Items::pop);
    token.or((flag == 1).then(|| "".into())).ok_or_else(|| Fault::error("the string has no token"))
}
