//! Java's tokens.

use motet_base::{Source, Span};

pub(crate) type Token = motet_base::Token<Kind>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// An identifier, or a word such as `record` that is a keyword only in places.
    Name,
    /// `void` is one too.
    Primitive,
    Keyword,
    Literal,
    /// A `>` always stands alone, since it may close type arguments.
    Sign,
    /// The start of a string, a character or a comment that does not end.
    Unclosed,
    /// A `/* */` comment.
    Comment,
}

/// Longest first.
const LONG_SIGNS: [&str; 20] = [
    "...", "<<=", "->", "::", "==", "<=", "!=", "&&", "||", "++", "--", "<<", "+=", "-=", "*=", "/=", "&=", "|=", "^=",
    "%=",
];

/// The tokens of a part of a source, without comments.
pub(crate) fn tokens(source: &Source, span: Span) -> Vec<Token> {
    lex(source.slice(span), span).filter(|token| token.kind != Kind::Comment).collect()
}

/// The tokens of a text that stands at `place`.
pub(crate) fn lex(text: &str, place: Span) -> impl Iterator<Item = Token> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let start = at + text.as_bytes()[at..].iter().position(|&b| !b.is_ascii_whitespace() && b != 0x1A)?;
            let (kind, length) = first(&text[start..]);
            at = start + length;
            if let Some(kind) = kind {
                let base = place.start as usize;
                return Some(Token { kind, span: Span::new(place.file, base + start..base + at) });
            }
        }
    })
}

/// The kind and length of what a text starts with. A line comment has no kind.
fn first(text: &str) -> (Option<Kind>, usize) {
    let bytes = text.as_bytes();
    let (kind, length) = match bytes {
        [b'/', b'/', ..] => return (None, memchr::memchr2(b'\n', b'\r', bytes).unwrap_or(bytes.len())),
        [b'/', b'*', rest @ ..] => match memchr::memmem::find(rest, b"*/") {
            Some(end) => (Kind::Comment, end + 4),
            None => (Kind::Unclosed, bytes.len()),
        },
        [b'"', b'"', b'"', ..] => quoted(bytes, 3),
        [b'"' | b'\'', ..] => quoted(bytes, 1),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (Kind::Literal, number(bytes)),
        [b'\\', b'u', ..] | [b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$' | 0x80.., ..] => {
            let is_inside = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'\\' | 0x80..);
            let length = bytes.iter().position(|&byte| !is_inside(byte)).unwrap_or(bytes.len());
            (word(&text[..length]), length)
        }
        [b'(' | b')' | b'{' | b'}' | b';' | b',', ..] => (Kind::Sign, 1),
        _ => (Kind::Sign, LONG_SIGNS.iter().find(|sign| text.starts_with(**sign)).map_or(1, |sign| sign.len())),
    };
    (Some(kind), length)
}

/// A literal that opens with so many quotes. Only a text block spans lines.
fn quoted(bytes: &[u8], quotes: usize) -> (Kind, usize) {
    let mut at = quotes;
    while let Some(&byte) = bytes.get(at) {
        match byte {
            // The Unicode escape of a backslash escapes what follows, as a backslash does.
            b'\\' if matches!(bytes[at + 1..], [b'u', b'0', b'0', b'5', b'c' | b'C', ..]) => at += 7,
            b'\\' => at += 2,
            b'\n' | b'\r' if quotes == 1 => return (Kind::Unclosed, at),
            _ if bytes[at..].starts_with(&bytes[..quotes]) => return (Kind::Literal, at + quotes),
            _ => at += 1,
        }
    }
    (Kind::Unclosed, bytes.len())
}

fn number(bytes: &[u8]) -> usize {
    let exponent = if bytes.get(1).is_some_and(|byte| byte.eq_ignore_ascii_case(&b'x')) { b'p' } else { b'e' };
    let is_inside = |at: usize| match bytes[at] {
        b'+' | b'-' => bytes[at - 1].eq_ignore_ascii_case(&exponent),
        byte => byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_'),
    };
    (1..bytes.len()).find(|&at| !is_inside(at)).unwrap_or(bytes.len())
}

fn word(text: &str) -> Kind {
    match text {
        "boolean" | "byte" | "char" | "double" | "float" | "int" | "long" | "short" | "void" => Kind::Primitive,
        "true" | "false" | "null" => Kind::Literal,
        "abstract" | "assert" | "break" | "case" | "catch" | "class" | "const" | "continue" | "default" | "do"
        | "else" | "enum" | "extends" | "final" | "finally" | "for" | "goto" | "if" | "implements" | "import"
        | "instanceof" | "interface" | "native" | "new" | "package" | "private" | "protected" | "public" | "return"
        | "static" | "strictfp" | "super" | "switch" | "synchronized" | "this" | "throw" | "throws" | "transient"
        | "try" | "volatile" | "while" => Kind::Keyword,
        _ => Kind::Name,
    }
}
