//! Text as words and signs, in any of the languages, whether or not it parses.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Token<'a> {
    pub text: &'a str,
    pub starts_line: bool,
}

fn is_of_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

impl Token<'_> {
    pub fn is_word(&self) -> bool {
        self.text.starts_with(is_of_word)
    }
}

/// The word that touches a byte, which may be empty.
pub(crate) fn word_at(text: &str, offset: usize) -> Range<usize> {
    text[..offset].trim_end_matches(is_of_word).len()..text.len() - text[offset..].trim_start_matches(is_of_word).len()
}

/// The tokens of a text, and last an empty one for its end. Comments are left out, and a string is one token. None if
/// the text ends in a comment or a string.
pub(crate) fn tokens<'a>(text: &'a str, extension: &str) -> Option<Vec<Token<'a>>> {
    // In a template, what looks like a comment or a string is mostly text.
    let (comments, quotes): (&[_], &[_]) = match extension {
        "atl" => (&[("--", "\n")], &["'"]),
        "ocl" => (&[("--", "\n"), ("/*", "*/")], &["'"]),
        "motet" => (&[("//", "\n"), ("--", "\n"), ("/*", "*/")], &["\"\"\"", "\"", "'"]),
        "egl" => (&[("[*", "*]")], &[]),
        "mtl" => (&[], &[]),
        "xmi" | "ecore" | "uml" | "flexmi" => (&[("<!--", "-->")], &[]),
        _ => (&[("//", "\n"), ("/*", "*/")], &["\"\"\"", "\"", "'"]),
    };
    let (mut rest, mut tokens, mut starts_line) = (text, Vec::new(), true);
    while let Some(first) = rest.chars().next() {
        if let Some((open, close)) = comments.iter().find(|(open, _)| rest.starts_with(open)) {
            rest = rest[open.len()..].split_once(close)?.1;
            starts_line |= *close == "\n";
            continue;
        }
        let length = match quotes.iter().find(|&quote| rest.starts_with(quote)) {
            Some(quote) => string_length(rest, quote)?,
            None if is_of_word(first) => rest.len() - rest.trim_start_matches(is_of_word).len(),
            None if rest.starts_with("->") || rest.starts_with("::") => 2,
            None => first.len_utf8(),
        };
        if !first.is_whitespace() {
            tokens.push(Token { text: &rest[..length], starts_line });
        }
        starts_line = first == '\n' || starts_line && first.is_whitespace();
        rest = &rest[length..];
    }
    tokens.push(Token { text: "", starts_line });
    Some(tokens)
}

/// One that is not closed ends with its line, if that has an end.
fn string_length(text: &str, quote: &str) -> Option<usize> {
    let mut is_escaped = false;
    for (at, c) in text.char_indices().skip(quote.len()) {
        if c == '\n' && quote.len() == 1 {
            return Some(at);
        } else if !is_escaped && text[at..].starts_with(quote) {
            return Some(at + quote.len());
        }
        is_escaped = c == '\\' && !is_escaped;
    }
    None
}
