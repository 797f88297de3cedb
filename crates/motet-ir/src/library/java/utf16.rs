//! Strings as Java counts them, in UTF-16 units. Half of a surrogate pair, cut off from the other, becomes U+FFFD.

use ecow::EcoString;

pub fn len(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.chars().map(char::len_utf16).sum() }
}

/// Whether the first `count` units are as many bytes.
fn is_ascii_for(text: &str, count: usize) -> bool {
    text.as_bytes().get(..count).is_some_and(<[u8]>::is_ascii)
}

pub fn unit_at(text: &str, index: usize) -> Option<u16> {
    if is_ascii_for(text, index.checked_add(1)?) {
        return Some(text.as_bytes()[index].into());
    }
    text.encode_utf16().nth(index)
}

/// The units from `from` up to `to`, or `None` if that is no range of the text.
pub fn substring(text: &str, from: usize, to: usize) -> Option<EcoString> {
    if is_ascii_for(text, to) {
        return text.get(from..to).map(Into::into);
    }
    let units: Vec<_> = text.encode_utf16().take(to).collect();
    units.get(from..to).map(|units| String::from_utf16_lossy(units).into())
}

/// The offset in bytes of the first character at or after a unit, or of the end.
pub(super) fn byte_offset(text: &str, index: usize) -> usize {
    if is_ascii_for(text, index) {
        return index;
    }
    let mut units = 0;
    let is_reached = |c: char| {
        units += c.len_utf16();
        units - c.len_utf16() >= index
    };
    text.find(is_reached).unwrap_or(text.len())
}

pub fn index_of(text: &str, part: &str, from: usize) -> Option<usize> {
    let start = byte_offset(text, from);
    text[start..].find(part).map(|at| len(&text[..start + at]))
}

/// The last occurrence that starts at or before `from`.
pub fn last_index_of(text: &str, part: &str, from: usize) -> Option<usize> {
    let end = byte_offset(text, from.saturating_add(len(part)));
    text[..end].rmatch_indices(part).map(|(at, _)| len(&text[..at])).find(|&index| index <= from)
}

/// As `compareTo`: the difference of the first units that differ, or else of the lengths.
pub fn compare(a: &str, b: &str) -> i32 {
    difference(a.encode_utf16().map(i32::from), b.encode_utf16().map(i32::from))
}

pub(super) fn compare_ignoring_case(a: &str, b: &str) -> i32 {
    let folded = |c| lower(upper(c)) as i32;
    difference(a.chars().map(folded), b.chars().map(folded))
}

pub fn equals_ignoring_case(a: &str, b: &str) -> bool {
    compare_ignoring_case(a, b) == 0
}

fn difference(mut a: impl Iterator<Item = i32>, mut b: impl Iterator<Item = i32>) -> i32 {
    loop {
        match (a.next(), b.next()) {
            (Some(x), Some(y)) if x == y => {}
            (Some(x), Some(y)) => return x - y,
            (Some(_), None) => return a.count() as i32 + 1,
            (None, Some(_)) => return -(b.count() as i32) - 1,
            (None, None) => return 0,
        }
    }
}

/// As `Character.toUpperCase`, which leaves alone what would become several characters.
pub fn upper(c: char) -> char {
    let mut upper = c.to_uppercase();
    if upper.len() == 1 { upper.next().unwrap_or(c) } else { c }
}

pub fn lower(c: char) -> char {
    c.to_lowercase().next().unwrap_or(c)
}

/// As `trim`, which drops control characters too, but no space beyond ASCII.
pub fn trim(text: &str) -> &str {
    text.trim_matches(|c| c <= ' ')
}

/// As `Character.isWhitespace`.
pub fn is_whitespace(c: char) -> bool {
    matches!(c, '\u{1c}'..='\u{1f}') || c.is_whitespace() && !matches!(c, '\u{85}' | '\u{a0}' | '\u{2007}' | '\u{202f}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_character_beyond_the_basic_plane_counts_twice() {
        let text = "a😀éa";
        assert_eq!((len(text), unit_at(text, 1), unit_at(text, 5)), (5, Some(0xD83D), None));
        assert_eq!(substring(text, 1, 4).as_deref(), Some("😀é"));
        assert_eq!((substring(text, 3, 6), substring(text, 2, 1)), (None, None));
        assert_eq!((index_of(text, "a", 2), index_of(text, "", 9)), (Some(4), Some(5)));
        assert_eq!((last_index_of(text, "a", 3), last_index_of(text, "a", usize::MAX)), (Some(0), Some(4)));
        assert!(compare("😀", "\u{ff21}") < 0);
    }
}
