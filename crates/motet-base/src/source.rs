//! Source text and places in it.

use std::fmt;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::OnceLock;

/// A text that a [`World`](crate::World) has read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(pub(crate) u32);

/// A range of bytes in a source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// The span of what stands in no file.
    pub const NONE: Span = Span { file: FileId(u32::MAX), start: 0, end: 0 };

    pub fn new(file: FileId, range: Range<usize>) -> Self {
        Span { file, start: range.start as u32, end: range.end as u32 }
    }

    pub fn is_none(self) -> bool {
        self.file == Self::NONE.file
    }

    /// This span, or `other` if there is none.
    pub fn or(self, other: Span) -> Span {
        if self.is_none() { other } else { self }
    }

    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        if self.file == last.file { Span { end: last.end.max(self.end), ..self } } else { self }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn contains(self, inner: Span) -> bool {
        self.file == inner.file && self.start <= inner.start && inner.end <= self.end
    }
}

/// A place as people name it. Lines and columns count from 1, columns in characters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    pub path: PathBuf,
    pub line: usize,
    pub column: usize,
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}:{}", self.path.display(), self.line, self.column)
    }
}

/// A decoded text, without its byte order mark and with its line ends as they were saved.
#[derive(Debug)]
pub struct Source {
    pub id: FileId,
    pub path: PathBuf,
    pub text: String,
    /// For a text cut out of another, such as OCL in an XML attribute: where it stands there.
    pub embedded_at: Option<Span>,
    line_starts: OnceLock<Vec<u32>>,
    /// The characters before each multiple of [`BLOCK`] bytes. A model may be one line of many megabytes.
    block_starts: OnceLock<Vec<u32>>,
}

const BLOCK: usize = 1024;

fn characters(bytes: &[u8]) -> usize {
    let is_continuation = |byte: u8| byte & 0xC0 == 0x80;
    bytes.iter().filter(|&&byte| !is_continuation(byte)).count()
}

impl Source {
    pub(crate) fn new(id: FileId, path: PathBuf, text: String, embedded_at: Option<Span>) -> Self {
        Source { id, path, text, embedded_at, line_starts: OnceLock::new(), block_starts: OnceLock::new() }
    }

    /// A text that comes with motet. Its spans count as none.
    pub fn built_in(text: &str) -> Self {
        Source::new(Span::NONE.file, "<built in>".into(), text.into(), None)
    }

    pub fn span(&self, range: Range<usize>) -> Span {
        Span::new(self.id, range)
    }

    /// The text of a span of this source.
    pub fn slice(&self, span: Span) -> &str {
        self.text.get(span.range()).unwrap_or_default()
    }

    /// The number of the line that holds `offset`, and that line's bytes without its line end.
    pub fn line_at(&self, offset: usize) -> (usize, Range<usize>) {
        let starts = self.line_starts.get_or_init(|| {
            let bytes = self.text.as_bytes();
            let ends = memchr::memchr2_iter(b'\n', b'\r', bytes).filter(|&at| !bytes[at..].starts_with(b"\r\n"));
            std::iter::once(0).chain(ends.map(|at| at as u32 + 1)).collect()
        });
        let line = starts.partition_point(|&start| start as usize <= offset);
        let start = starts[line - 1] as usize;
        let next = starts.get(line).map_or(self.text.len(), |&next| next as usize);
        (line, start..start + self.text[start..next].trim_end_matches(['\r', '\n']).len())
    }

    pub fn location(&self, offset: usize) -> Location {
        let (line, bytes) = self.line_at(offset);
        let column = self.characters_before(offset.min(bytes.end)) - self.characters_before(bytes.start) + 1;
        Location { path: self.path.clone(), line, column }
    }

    fn characters_before(&self, offset: usize) -> usize {
        let bytes = self.text.as_bytes();
        let starts = self.block_starts.get_or_init(|| {
            let ends = bytes.chunks(BLOCK).scan(0, |count, block| {
                *count += characters(block) as u32;
                Some(*count)
            });
            std::iter::once(0).chain(ends).collect()
        });
        starts[offset / BLOCK] as usize + characters(&bytes[offset - offset % BLOCK..offset])
    }
}

#[cfg(test)]
mod tests {
    use crate::World;

    #[test]
    fn columns_count_characters_in_a_long_line() {
        let source = World::in_memory([]).add("f", format!("ü\n{}", "aé".repeat(2_047)));
        assert_eq!(source.location(3 + 3 * 1_000).to_string(), "f:2:2001");
        assert_eq!(source.location(source.text.len()).to_string(), "f:2:4095");
    }

    #[test]
    fn every_kind_of_line_end_counts_once() {
        for text in ["a\nb\né x", "a\r\nb\r\né x", "a\rb\ré x"] {
            let source = World::in_memory([]).add("f", text);
            assert_eq!(source.location(text.find('x').unwrap()).to_string(), "f:3:3");
        }
    }
}
