//! The lines of Acceleo 4's text. They end with `\n`, whatever the module and the model use.

use ecow::EcoString;

use crate::library::ocl::strings::texts;
use crate::{Kinds, Op};

const ONE: &[Kinds] = &[Kinds::STR];

/// Takes a text and a prefix. Each line break becomes `\n` and the prefix, but a final `\n` gets none.
pub static PREFIXED: Op = Op::pure("aql::prefixed", &[Kinds::STR, Kinds::STR], |rt, args| {
    let [text, prefix] = texts(rt, args)?;
    if !text.contains('\r') && (prefix.is_empty() || !text.contains('\n')) {
        return Ok(args[0].clone());
    }
    let (lines, end) = match text.strip_suffix('\n') {
        Some(lines) => (lines.strip_suffix('\r').unwrap_or(lines), "\n"),
        None => (text, ""),
    };
    let lines = || lines.split("\r\n").flat_map(|line| line.split(['\n', '\r']));
    let size = lines().count().saturating_mul(prefix.len()).saturating_add(text.len());
    rt.reserve_text(size)?;
    let mut prefixed = EcoString::with_capacity(size);
    lines().flat_map(|line| ["\n", prefix, line]).skip(2).chain([end]).for_each(|piece| prefixed.push_str(piece));
    Ok(prefixed.into())
});

/// What follows the last line break.
pub static LAST_LINE: Op =
    Op::pure("aql::lastLine", ONE, |rt, args| texts(rt, args).map(|[text]| split_last_line(text).1.into()));

/// All up to the last line break, and that.
pub static WHOLE_LINES: Op =
    Op::pure("aql::wholeLines", ONE, |rt, args| texts(rt, args).map(|[text]| split_last_line(text).0.into()));

pub static STARTS_WITH_BREAK: Op =
    Op::pure("aql::startsWithBreak", ONE, |rt, args| texts(rt, args).map(|[text]| text.starts_with('\n').into()));

/// A text without the line break that it starts with, if it does.
pub static AFTER_BREAK: Op = Op::pure("aql::afterBreak", ONE, |rt, args| {
    texts(rt, args).map(|[text]| text.strip_prefix('\n').unwrap_or(text).into())
});

pub static IS_EMPTY: Op =
    Op::pure("aql::isEmpty", ONE, |rt, args| texts(rt, args).map(|[text]| text.is_empty().into()));

/// A text's whole lines, and the rest.
pub fn split_last_line(text: &str) -> (&str, &str) {
    text.split_at(text.rfind('\n').map_or(0, |at| at + 1))
}
