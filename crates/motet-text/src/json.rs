//! JSON, as RFC 8259 has it.

use motet_base::Diagnostic;
pub use serde_json::Value;

use crate::{Error, after_mark};

pub fn read(text: &str) -> Result<Value, Error> {
    after_mark(text, |text| serde_json::from_str(text).map_err(|error| explained(text, &error)))
}

fn explained(text: &str, error: &serde_json::Error) -> Error {
    let message = error.to_string();
    let message = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
    if message == "recursion limit exceeded" {
        return Error::Limit(Diagnostic::plain("the JSON is nested more deeply than motet reads it"));
    }
    let line: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    // The column is that of the last byte read.
    let read = line + error.column();
    let last = text.char_indices().take_while(|&(at, _)| at < read).last().filter(|_| !error.is_eof());
    Error::flaw(last.map_or(text.len()..text.len(), |(at, c)| at..at + c.len_utf8()), message)
}
