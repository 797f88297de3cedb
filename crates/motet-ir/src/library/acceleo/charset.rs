//! The charsets that modules and `[file]` blocks name, as Java knows them.

use encoding_rs::{EncoderResult, Encoding, UTF_8, UTF_16BE, UTF_16LE};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Charset {
    /// One byte for each character up to this one. The web's names for these two mean Windows-1252.
    UpTo(char),
    Utf16 {
        is_little_endian: bool,
        is_marked: bool,
    },
    Other(&'static Encoding),
}

impl Default for Charset {
    fn default() -> Self {
        Charset::Other(UTF_8)
    }
}

impl Charset {
    pub const LATIN_1: Charset = Charset::UpTo('\u{ff}');

    pub fn named(name: &str) -> Option<Self> {
        let name = name.trim().to_ascii_lowercase();
        Some(match name.replace(['-', '_'], "").as_str() {
            "usascii" | "ascii" => Charset::UpTo('\u{7f}'),
            "iso88591" | "latin1" | "88591" => Charset::LATIN_1,
            "utf16" => Charset::Utf16 { is_little_endian: false, is_marked: true },
            "utf16be" => Charset::Utf16 { is_little_endian: false, is_marked: false },
            "utf16le" => Charset::Utf16 { is_little_endian: true, is_marked: false },
            "macroman" => Charset::Other(encoding_rs::MACINTOSH),
            _ => {
                let labelled = |label: &str| Encoding::for_label_no_replacement(label.as_bytes());
                Charset::Other(labelled(&name).or_else(|| labelled(&name.replace('_', "-")))?.output_encoding())
            }
        })
    }

    /// A byte order mark decides for itself.
    pub fn decode(self, bytes: &[u8]) -> String {
        match self {
            Charset::UpTo(_) if Encoding::for_bom(bytes).is_none() => bytes.iter().copied().map(char::from).collect(),
            Charset::UpTo(_) => UTF_8.decode(bytes).0.into(),
            Charset::Utf16 { is_little_endian: true, .. } => UTF_16LE.decode(bytes).0.into(),
            Charset::Utf16 { .. } => UTF_16BE.decode(bytes).0.into(),
            Charset::Other(encoding) => encoding.decode(bytes).0.into(),
        }
    }

    /// What a file starts with.
    pub fn mark(self) -> Vec<u8> {
        if matches!(self, Charset::Utf16 { is_marked: true, .. }) { self.encode("\u{feff}") } else { Vec::new() }
    }

    /// A character that the charset lacks becomes `?`.
    pub fn encode(self, text: &str) -> Vec<u8> {
        match self {
            Charset::UpTo(last) => text.chars().map(|c| if c <= last { c as u8 } else { b'?' }).collect(),
            Charset::Utf16 { is_little_endian: true, .. } => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Charset::Utf16 { .. } => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            Charset::Other(encoding) if encoding == UTF_8 => text.into(),
            Charset::Other(encoding) => {
                let (mut encoder, mut bytes, mut rest) = (encoding.new_encoder(), Vec::new(), text);
                loop {
                    bytes.reserve(rest.len() + 16);
                    let (result, read) = encoder.encode_from_utf8_to_vec_without_replacement(rest, &mut bytes, true);
                    rest = &rest[read..];
                    match result {
                        EncoderResult::InputEmpty => return bytes,
                        EncoderResult::Unmappable(_) => bytes.push(b'?'),
                        EncoderResult::OutputFull => {}
                    }
                }
            }
        }
    }

    /// Where a text first stands among some bytes, from an offset on.
    pub fn find(self, bytes: &[u8], from: usize, text: &str) -> Option<std::ops::Range<usize>> {
        let (wanted, width) = (self.encode(text), if let Charset::Utf16 { .. } = self { 2 } else { 1 });
        let found = memchr::memmem::find_iter(bytes.get(from..)?, &wanted).find(|at| at % width == 0);
        found.map(|at| from + at..from + at + wanted.len())
    }
}
