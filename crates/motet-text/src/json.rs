//! JSON, as RFC 8259 has it.

use motet_base::Diagnostic;
pub use serde_json::Value;

use crate::Error;

pub fn read(text: &str) -> Result<Value, Error> {
    let body = text.trim_start_matches('\u{FEFF}');
    let error = match serde_json::from_str(body) {
        Ok(value) => return Ok(value),
        Err(error) => error,
    };
    let message = error.to_string();
    let message = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
    if message == "recursion limit exceeded" {
        return Err(Error::Limit(Diagnostic::plain("the JSON is nested more deeply than motet reads it")));
    }
    let line: usize = body.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    // The column is that of the last byte read.
    let read = text.len() - body.len() + line + error.column();
    let last = text.char_indices().take_while(|&(at, _)| at < read).last().filter(|_| !error.is_eof());
    Err(Error::flaw(last.map_or(text.len()..text.len(), |(at, c)| at..at + c.len_utf8()), message))
}
