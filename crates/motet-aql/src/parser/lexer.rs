//! AQL's tokens.

use motet_base::{Diagnostic, Result, Source, Token};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    Integer,
    Real,
    String,
    Sign,
}

/// No blank may stand inside these. A longer one comes before its start.
const SIGNS: &str = "Sequence{ OrderedSet{ /] :: -> <= >= <> != == = < > + - * / . , : | ? ( ) { } ]";

/// The tokens from an offset up to the end of the text, or of the tag that they stand in.
pub fn lex(source: &Source, mut at: usize) -> Result<Vec<Token<Kind>>> {
    let mut tokens = Vec::new();
    loop {
        let rest = source.text[at..].trim_start();
        at = source.text.len() - rest.len();
        let Some(first) = rest.chars().next() else { return Ok(tokens) };
        let (kind, length) = token(rest, first).ok_or_else(|| stray(source, at, first))?;
        tokens.push(Token { kind, span: source.span(at..at + length) });
        at += length;
        if kind == Kind::Sign && rest[..length].ends_with(']') {
            return Ok(tokens);
        }
    }
}

fn token(text: &str, first: char) -> Option<(Kind, usize)> {
    let run = |text: &str, fits: fn(char) -> bool| text.find(|c| !fits(c)).unwrap_or(text.len());
    if let Some(sign) = SIGNS.split(' ').find(|sign| text.starts_with(sign)) {
        return Some((Kind::Sign, sign.len()));
    }
    match first {
        '0'..='9' => {
            let whole = run(text, |c| c.is_ascii_digit());
            Some(match text[whole..].strip_prefix('.').map_or(0, |rest| run(rest, |c| c.is_ascii_digit())) {
                0 => (Kind::Integer, whole),
                fraction => (Kind::Real, whole + 1 + fraction),
            })
        }
        '\'' => {
            let mut is_escaped = false;
            let closes = |c| {
                let was_escaped = is_escaped;
                is_escaped = !was_escaped && c == '\\';
                !was_escaped && c == '\''
            };
            text[1..].find(closes).map(|end| (Kind::String, end + 2))
        }
        _ => Some((Kind::Word, run(text, |c| c.is_alphanumeric() || c == '_'))).filter(|word| word.1 > 0),
    }
}

fn stray(source: &Source, at: usize, character: char) -> Diagnostic {
    let span = source.span(at..at + character.len_utf8());
    match character {
        '\'' => Diagnostic::error(span, "this string is not closed"),
        '"' => Diagnostic::error(span, "unexpected `\"`").with_help("a string stands between `'` and `'`"),
        '[' => Diagnostic::error(span, "the tag before this `[` is not closed")
            .with_help("an expression ends with `/]`; to write a bracket as text, use `['['/]`"),
        _ => Diagnostic::error(span, format!("unexpected `{}`", character.escape_debug())),
    }
}
