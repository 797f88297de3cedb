//! Putting a template's text together.
//!
//! A *line* is what matters of the current line of output: its leading blanks, and then `x` if anything visible follows.

use ecow::EcoString;
use motet_base::{Diagnostic, deeper};

use super::collections::in_hash_order;
use crate::library::java::{to_string, utf16};
use crate::{Fault, Kinds, Op, Outcome, Runtime, Value};

const TWO: &[Kinds] = &[Kinds::STR, Kinds::STR];
/// What Acceleo 3 prints for an expression that failed.
pub const INVALID: &str = "invalid";
const VISIBLE: char = 'x';

/// Some strings, one after the other.
pub static JOIN: Op = Op::pure("acceleo::join", &[Kinds::STR], join).variadic();

/// Ends a `for`: the strings that its rounds gave, one after the other.
pub static JOIN_ALL: Op = Op::pure("acceleo::joinAll", &[Kinds::COLLECTION, Kinds::COLLECTION], |rt, args| {
    let pieces = rt.items(&args[1])?;
    join(rt, &pieces)
});

/// A value as Acceleo 3 prints it: null is nothing, a collection is its elements, and the rest is as in Java.
pub static TEXT: Op = Op::pure("acceleo::text", &[Kinds::ANY], |rt, args| match &args[0] {
    text @ Value::Str(_) => Ok(text.clone()),
    other => {
        let mut text = EcoString::new();
        print(rt, other, &mut text).map(|()| text.into())
    }
});

/// Takes what a `Recover` gave, and what Acceleo goes on with if that is invalid. No failure is swallowed elsewhere.
pub static SWALLOW: Op = Op::pure("acceleo::swallow", &[Kinds::ANY, Kinds::ANY], |rt, args| {
    let Value::Invalid(fault) = &args[0] else { return Ok(args[0].clone()) };
    let is_printed = args[1].as_str() == Some(INVALID);
    swallow(rt, fault.diagnostic.clone(), if is_printed { "prints `invalid` here" } else { "leaves this out" });
    Ok(args[1].clone())
});

/// Ends a call that no template fits, which writes nothing.
pub static NO_TEMPLATE: Op = Op::pure("acceleo::noTemplate", &[Kinds::ANY], |_, _| Ok("".into())).variadic();

/// Ends a call whose null argument fits several templates.
pub static UNDECIDABLE: Op = Op::pure("acceleo::undecidable", &[Kinds::ANY], |_, _| {
    Err(Fault::error("an argument is null, so no template of this name fits better than the others"))
})
.variadic();

/// Takes a text and a line, and puts the line's leading blanks after each line break of the text.
pub static INDENT: Op = Op::pure("acceleo::indent", TWO, |rt, args| {
    let (text, blanks) = (string(rt, &args[0])?, string(rt, &args[1])?.trim_end_matches(VISIBLE));
    if blanks.is_empty() || !text.contains(['\n', '\r']) {
        return Ok(args[0].clone());
    }
    let ends = || text.match_indices(['\n', '\r']).map(|(at, _)| at).filter(|&at| !text[at..].starts_with("\r\n"));
    let size = ends().count().saturating_mul(blanks.len()).saturating_add(text.len());
    rt.reserve_text(size)?;
    let (mut indented, mut copied) = (EcoString::with_capacity(size), 0);
    for end in ends() {
        indented.push_str(&text[copied..=end]);
        indented.push_str(blanks);
        copied = end + 1;
    }
    indented.push_str(&text[copied..]);
    Ok(indented.into())
});

/// Takes a line and a text, and gives the line as it is once the text is written.
pub static ADVANCE: Op =
    Op::pure("acceleo::advance", TWO, |rt, args| Ok(advance(string(rt, &args[0])?, string(rt, &args[1])?).into()));

pub fn advance(line: &str, written: &str) -> EcoString {
    let (mut line, rest) = match written.rsplit_once(['\n', '\r']) {
        Some((_, rest)) => (EcoString::new(), rest),
        None if line.ends_with(VISIBLE) => return line.into(),
        None => (line.into(), written),
    };
    let visible = rest.trim_start_matches(utf16::is_whitespace);
    line.push_str(&rest[..rest.len() - visible.len()]);
    if !visible.is_empty() {
        line.push(VISIBLE);
    }
    line
}

/// Tells of a failure, and of what Acceleo does instead.
pub(crate) fn swallow(rt: &mut dyn Runtime, mut failure: Diagnostic, instead: &str) {
    failure.message += &format!("; Acceleo {instead} and goes on");
    rt.swallow(failure);
}

pub(super) fn string<'a>(rt: &dyn Runtime, value: &'a Value) -> Outcome<&'a str> {
    value.as_str().ok_or_else(|| rt.mismatch("a string", value))
}

fn join(rt: &mut dyn Runtime, pieces: &[Value]) -> Outcome {
    /// Below this, the engine's own look at the size of a result comes soon enough.
    const LARGE: usize = 1 << 24;
    let size = pieces.iter().filter_map(Value::as_str).map(str::len).sum();
    if size > LARGE {
        rt.reserve_text(size)?;
    }
    let mut text = EcoString::with_capacity(size);
    for piece in pieces {
        text.push_str(string(rt, piece)?);
    }
    Ok(text.into())
}

fn print(rt: &mut dyn Runtime, value: &Value, text: &mut EcoString) -> Outcome<()> {
    match value {
        Value::Null => {}
        Value::Collection(_) | Value::Live(..) => {
            let items = in_hash_order(rt, value)?;
            rt.reserve(items.len())?;
            items.iter().try_for_each(|item| deeper(|| print(rt, item, text)))?;
        }
        _ => {
            let (before, piece) = (text.len(), value.as_str().map_or_else(|| to_string(rt.store(), value), Into::into));
            text.push_str(&piece);
            // A collection may hold one long string many times, so the size is asked for as it doubles.
            if text.len().leading_zeros() < before.leading_zeros() {
                rt.reserve_text(text.len())?;
            }
        }
    }
    Ok(())
}
