//! Where the statements of a script begin and end. SQLite tells that only of those that it can compile.

use std::ops::Range;

/// Each statement from its first word to its `;`.
pub(super) fn statements(script: &str) -> Vec<Range<usize>> {
    let (mut found, mut current) = (Vec::new(), Vec::<Range<usize>>::new());
    let range = |tokens: &[Range<usize>]| Some(tokens.first()?.start..tokens.last()?.end);
    for token in tokens(script) {
        let is_end = &script[token.clone()] == ";" && !is_in_trigger(script, &current);
        current.push(token);
        if is_end {
            found.extend(range(&current).filter(|_| current.len() > 1));
            current.clear();
        }
    }
    found.extend(range(&current));
    found
}

/// Whether a statement's first words are these, in any case. `TEMP` does not count.
pub(super) fn starts_with(statement: &str, words: &[&str]) -> bool {
    let is_temporary = |word: &str| word.eq_ignore_ascii_case("temp") || word.eq_ignore_ascii_case("temporary");
    let mut own = tokens(statement).map(|token| &statement[token]).filter(|word| !is_temporary(word));
    words.iter().all(|word| own.next().is_some_and(|own| own.eq_ignore_ascii_case(word)))
}

/// The length of the token that a text starts with.
pub(super) fn token_length(text: &str) -> usize {
    tokens(text).next().map_or(0, |token| token.end)
}

/// A trigger's body has statements of its own, and goes on until `; END`.
fn is_in_trigger(script: &str, so_far: &[Range<usize>]) -> bool {
    let [first, .., before, last] = so_far else { return false };
    let has_ended = &script[before.clone()] == ";" && script[last.clone()].eq_ignore_ascii_case("end");
    !has_ended && starts_with(&script[first.start..], &["create", "trigger"])
}

/// Words, quoted texts and single signs. Blanks and comments are left out.
pub(super) fn tokens(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let rest = &text[at..];
            let through =
                |skip: usize, end: &str| rest[skip..].find(end).map_or(rest.len(), |at| skip + at + end.len());
            let is_letter = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '$' || !c.is_ascii();
            let (length, counts) = match rest.chars().next()? {
                '-' if rest.starts_with("--") => (through(2, "\n"), false),
                '/' if rest.starts_with("/*") => (through(2, "*/"), false),
                '\'' | '"' | '`' => (through(1, &rest[..1]), true),
                '[' => (through(1, "]"), true),
                c if c.is_ascii_whitespace() || c == '\u{FEFF}' => (c.len_utf8(), false),
                c if is_letter(c) => (rest.find(|c| !is_letter(c)).unwrap_or(rest.len()), true),
                _ => (1, true),
            };
            at += length;
            if counts {
                return Some(at - length..at);
            }
        }
    })
}
