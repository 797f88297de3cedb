//! A source's bytes as text, and back again with none changed.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Encoding {
    Utf8,
    Utf8WithMark,
    Utf16 {
        is_big_endian: bool,
    },
    /// Any other: each byte stands for the character of its number. Java's own signs are ASCII in all of them.
    Bytes,
}

const MARK: char = '\u{FEFF}';

impl Encoding {
    /// The text has no byte order mark.
    pub fn decode(bytes: Vec<u8>) -> (Encoding, String) {
        if let Some(decoded) = Self::decode_utf16(&bytes) {
            return decoded;
        }
        match String::from_utf8(bytes) {
            Ok(text) if text.starts_with(MARK) => (Encoding::Utf8WithMark, text[MARK.len_utf8()..].into()),
            Ok(text) => (Encoding::Utf8, text),
            Err(error) => (Encoding::Bytes, error.as_bytes().iter().map(|&byte| char::from(byte)).collect()),
        }
    }

    fn decode_utf16(bytes: &[u8]) -> Option<(Encoding, String)> {
        let ([0xFE, 0xFF] | [0xFF, 0xFE], (units, [])) = (bytes.get(..2)?, bytes[2..].as_chunks::<2>()) else {
            return None;
        };
        let is_big_endian = bytes[0] == 0xFE;
        let unit = if is_big_endian { u16::from_be_bytes } else { u16::from_le_bytes };
        let text = char::decode_utf16(units.iter().copied().map(unit)).collect::<Result<_, _>>().ok()?;
        Some((Encoding::Utf16 { is_big_endian }, text))
    }

    /// A character that the encoding lacks becomes a Unicode escape.
    pub fn encode(self, text: &str) -> Vec<u8> {
        match self {
            Encoding::Utf8 => text.into(),
            Encoding::Utf8WithMark => format!("{MARK}{text}").into(),
            Encoding::Utf16 { is_big_endian } => {
                let bytes = if is_big_endian { u16::to_be_bytes } else { u16::to_le_bytes };
                format!("{MARK}{text}").encode_utf16().flat_map(bytes).collect()
            }
            Encoding::Bytes => escaped(text, 0xFF).chars().map(|c| c as u8).collect(),
        }
    }
}

/// The text with Unicode escapes for the characters above `highest`.
pub(crate) fn escaped(text: &str, highest: u8) -> String {
    let unit = |unit: u16| match u8::try_from(unit) {
        Ok(byte) if byte <= highest => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    text.encode_utf16().map(unit).collect()
}
