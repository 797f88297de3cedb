//! Changing a text as a careless editor or a broken download might.

use std::ops::Range;
use std::sync::Arc;

use rand::Rng;
use rand::seq::IndexedRandom;

const LONGEST: usize = 20_000;

#[rustfmt::skip]
const NUMBERS: &[&str] = &[
    "0", "-1", "1", "-2", "255", "65536", "2147483647", "-2147483648", "2147483648", "4294967296", "9223372036854775807",
    "-9223372036854775808", "99999999999999999999", "1e400", "0.0", "1.5", "0x", "null",
];

#[rustfmt::skip]
const ODDITIES: &[&[u8]] = &[
    "é".as_bytes(), "𝄞".as_bytes(), "İ".as_bytes(), "ß".as_bytes(), "\u{FEFF}".as_bytes(), "\u{A0}".as_bytes(), "\u{2028}".as_bytes(),
    b"\xFF", b"\xC3", b"\0", b"\r", b"\r\n", b"\n", b"\t", b" ", b"\\", b"\\u", b"\\ud800", b"'", b"\"", b"''", b"\"\"", b"\"\"\"", b"`",
    b"(", b")", b"()", b"[", b"]", b"[]", b"{", b"}", b"{}", b"<", b">", b"/", b"/*", b"*/", b"--", b"//", b"&", b"&#", b"#", b"%", b"$",
    b"@", b"!", b"?", b":", b"::", b".", b"..", b",", b";", b"|", b"*", b"-", b"=", b"_",
];

/// Words, numbers, and single other bytes.
fn tokens(text: &[u8]) -> Vec<Range<usize>> {
    let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
    let pieces = text.chunk_by(|a, b| is_in_word(a) && is_in_word(b) || a == b && *a == b' ');
    pieces.scan(0, |end, piece| Some(std::mem::replace(end, *end + piece.len())..*end)).collect()
}

/// Some tokens in a row, most often one.
fn stretch(text: &[u8], random: &mut impl Rng) -> Range<usize> {
    let all = tokens(text);
    let (first, most) = (random.random_range(0..all.len().max(1)), *[1, 1, 3, 10, 40].choose(random).unwrap());
    let chosen = &all[first..all.len().min(first + random.random_range(1..=most))];
    chosen.first().zip(chosen.last()).map_or(0..0, |(first, last)| first.start..last.end)
}

/// A token that starts so. Exchanging two of one kind keeps the syntax, and so reaches what comes after the parser.
fn token(text: &[u8], starts: fn(&u8) -> bool, random: &mut impl Rng) -> Range<usize> {
    let fitting: Vec<_> = tokens(text).into_iter().filter(|token| starts(&text[token.start])).collect();
    fitting.choose(random).cloned().unwrap_or(0..0)
}

/// From an opening bracket to its closing one.
fn group(text: &[u8], random: &mut impl Rng) -> Range<usize> {
    let start = token(text, |byte| b"([{<".contains(byte), random).start;
    let mut depth = 0;
    let closes = |byte: &u8| {
        depth += i32::from(b"([{<".contains(byte)) - i32::from(b")]}>".contains(byte));
        depth <= 0
    };
    text[start..].iter().position(closes).map_or(start..start, |length| start..start + length + 1)
}

fn line(text: &[u8], random: &mut impl Rng) -> Range<usize> {
    let at = random.random_range(0..=text.len());
    let start = text[..at].iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
    start..text[at..].iter().position(|&byte| byte == b'\n').map_or(text.len(), |length| at + length + 1)
}

pub fn mutate(text: &[u8], donors: &[Arc<[u8]>], random: &mut impl Rng) -> Vec<u8> {
    let mut text = text.to_vec();
    for _ in 0..*[1, 1, 1, 2, 4].choose(random).unwrap() {
        let donor = if random.random() { &text[..] } else { &donors.choose(random).unwrap()[..] };
        let (here, at) = (stretch(&text, random), random.random_range(0..=text.len()));
        let (place, new): (Range<usize>, &[u8]) = match random.random_range(0..16) {
            0 => (at..text.len(), b""),
            1 => (here, b""),
            2 => (here.start..here.start, &text[here]),
            3 => (here, &donor[stretch(donor, random)]),
            4 => (here.end..here.end, &donor[stretch(donor, random)]),
            5 => (at..at, ODDITIES.choose(random).unwrap()),
            6 => (here, ODDITIES.choose(random).unwrap()),
            7 | 8 => (token(&text, u8::is_ascii_digit, random), NUMBERS.choose(random).unwrap().as_bytes()),
            9 => (line(&text, random), b""),
            10 => {
                let end = line(&text, random).end;
                (end..end, &donor[line(donor, random)])
            }
            11 | 12 => (group(&text, random), &donor[group(donor, random)]),
            _ => {
                let kind = if random.random() { u8::is_ascii_lowercase } else { u8::is_ascii_uppercase };
                (token(&text, kind, random), &donor[token(donor, kind, random)])
            }
        };
        text = [&text[..place.start], new, &text[place.end..]].concat();
    }
    text.truncate(LONGEST);
    text
}
