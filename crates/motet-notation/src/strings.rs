//! Quoting and unquoting.

use std::fmt::Write;

use ecow::EcoString;
use motet_base::{Diagnostic, Result, Span};

use crate::scanner::is_word;

const ESCAPES: [(char, char); 6] = [('n', '\n'), ('r', '\r'), ('t', '\t'), ('b', '\x08'), ('f', '\x0C'), ('\\', '\\')];
/// Words that mean something else in some place where a name can stand.
const RESERVED: [&str; 8] = ["null", "true", "false", "enforced", "forbidden", "optional", "because", "where"];

/// What a string, or a name in backticks, stands for.
pub(crate) fn unquote(token: &str, span: Span) -> Result<EcoString> {
    let inside = |quotes: usize| token.get(quotes..token.len().saturating_sub(quotes)).unwrap_or_default();
    if token.starts_with(r#"""""#) { unescape(&dedent(inside(3)), span) } else { unescape(inside(1), span) }
}

/// Drops the line end after the opening quotes, the blanks before the closing ones, and the common indentation.
/// Lines end in `\n`, however the file was saved.
fn dedent(text: &str) -> String {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let Some((first, rest)) = text.split_once('\n') else { return text };
    let indentation = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let is_blank = |line: &str| indentation(line) == line.len();
    let mut lines: Vec<_> = rest.split('\n').collect();
    let common = lines.iter().filter(|line| !is_blank(line)).map(|line| indentation(line)).min().unwrap_or(0);
    lines.iter_mut().for_each(|line| *line = line.get(common..).unwrap_or_default());
    lines.last_mut().filter(|last| is_blank(last)).into_iter().for_each(|last| *last = "");
    if !is_blank(first) {
        lines.insert(0, first);
    }
    lines.join("\n")
}

fn unescape(text: &str, span: Span) -> Result<EcoString> {
    if !text.contains('\\') {
        return Ok(text.into());
    }
    // `\uXXXX` is a UTF-16 unit, as in Java, so two of them may make one character.
    let mut units: Vec<u16> = Vec::new();
    let mut rest = text;
    while let Some((plain, escape)) = rest.split_once('\\') {
        units.extend(plain.encode_utf16());
        let letter = escape.chars().next().unwrap_or(' ');
        let hex = escape.get(1..5).filter(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()));
        let known = match letter {
            'u' => hex.and_then(|digits| u16::from_str_radix(digits, 16).ok()).map(|unit| (unit, 5)),
            '"' | '\'' | '`' => Some((letter as u16, 1)),
            _ => ESCAPES.iter().find(|escape| escape.0 == letter).map(|escape| (escape.1 as u16, 1)),
        };
        let Some((unit, length)) = known else {
            let error = Diagnostic::error(span, format!("`\\{}` starts no escape", letter.escape_debug()));
            return Err(error.with_help("write a backslash as `\\\\`"));
        };
        units.push(unit);
        rest = &escape[length..];
    }
    units.extend(rest.encode_utf16());
    Ok(String::from_utf16_lossy(&units).into())
}

pub fn enquote(text: &str, quote: char) -> String {
    let mut quoted = String::from(quote);
    for c in text.chars() {
        let _ = match ESCAPES.iter().find(|escape| escape.1 == c) {
            Some((letter, _)) => write!(quoted, "\\{letter}"),
            None if c == quote => write!(quoted, "\\{c}"),
            None if c.is_control() => write!(quoted, "\\u{:04X}", c as u32),
            None => quoted.write_char(c),
        };
    }
    quoted.push(quote);
    quoted
}

/// A text as a string of the notation.
pub fn quote(text: &str) -> String {
    enquote(text, '"')
}

pub(crate) fn is_plain_name(name: &str) -> bool {
    is_word(name) && !RESERVED.contains(&name)
}

/// A name, in backticks if it needs them.
pub fn quote_name(name: &str) -> String {
    if is_plain_name(name) { name.into() } else { enquote(name, '`') }
}
