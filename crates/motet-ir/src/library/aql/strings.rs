//! The services of strings in which AQL differs from both OCL and Acceleo 3.

use super::{ANY, integer};
use crate::library::java::{regex, utf16};
use crate::library::ocl::strings::texts;
use crate::{Fault, Kinds, Op, Value};

const ONE: &[Kinds] = &[Kinds::STR];

pub static OPS: &[Op] = &[
    Op::pure("aql::substring", &[Kinds::STR, Kinds::INT, Kinds::INT], |rt, args| {
        let ([text], first, last) = (texts(rt, args)?, integer(rt, &args[1])?, integer(rt, &args[2])?);
        let units = usize::try_from(first - 1).ok().zip(usize::try_from(last).ok());
        let outside = || Fault::error(format!("the range {first}..{last} is outside 1..{}", utf16::len(text)));
        units.and_then(|(from, to)| utf16::substring(text, from, to)).map(Into::into).ok_or_else(outside)
    }),
    Op::pure("aql::toBoolean", ONE, |rt, args| texts(rt, args).map(|[text]| text.eq_ignore_ascii_case("true").into())),
    Op::pure("aql::removeLineSeparators", ONE, |rt, args| {
        texts(rt, args).map(|[text]| text.replace("\r\n", "").replace('\n', "").into())
    }),
    // Both line breaks go, so the lines round an empty one are joined.
    Op::pure("aql::removeEmptyLines", ONE, |rt, args| {
        let [text] = texts(rt, args)?;
        Ok(regex::replace_all(rt, r"\r?\n\r?\n", text, "")?.into())
    }),
    Op::pure("aql::isAlpha", ONE, |_, args| Ok(consists_of(&args[0], char::is_alphabetic))),
    Op::pure("aql::isAlphaNum", ONE, |_, args| Ok(consists_of(&args[0], char::is_alphanumeric))),
    Op::pure("aql::lineSeparator", &[ANY], |_, _| Ok("\n".into())),
];

/// Null consists of nothing that fits.
fn consists_of(text: &Value, fits: fn(char) -> bool) -> Value {
    text.as_str().is_some_and(|text| text.chars().all(fits)).into()
}
