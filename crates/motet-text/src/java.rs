//! Java's syntax. Names and types are left to a compiler.

use motet_base::{Limits, Source};

use crate::Error;

pub(crate) fn check(text: &str, limits: Limits) -> Result<(), Error> {
    motet_java::check_syntax(&Source::built_in(text), limits).map_err(|error| match Error::of(error, limits) {
        // It is the line before that lacks its end.
        Error::Flaw(flaw) if flaw.message.starts_with("expected `;`") => {
            Error::flaw(flaw.range.start..flaw.range.start, flaw.message)
        }
        other => other,
    })
}
