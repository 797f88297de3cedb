//! The protected areas of a file that is about to be generated again.
//!
//! They are kept as bytes, so what a hand wrote survives in whatever charset it was saved. In the new text a token
//! stands for each, which indentation and `post` cannot harm.

use std::ops::Range;

use ecow::{EcoString, eco_format};
use rustc_hash::{FxHashMap, FxHashSet};

use super::charset::Charset;
use crate::library::java::utf16;

pub const START: &str = "Start of user code";
pub const END: &str = "End of user code";

/// Unicode keeps these two for a program's own use.
const TOKEN: [char; 2] = ['\u{fdd0}', '\u{fdd1}'];

#[derive(Default)]
pub(super) struct Areas {
    old: Vec<u8>,
    pub charset: Charset,
    /// In the order of the file, each from its first marker to the end of its second. Text before a second marker that
    /// has no first may be an area's, so it counts as one without an id.
    all: Vec<(Option<String>, Range<usize>)>,
    /// Those that no template has asked for. Of several with one id, Acceleo sees the last.
    unclaimed: FxHashMap<String, usize>,
    line_end: Option<&'static str>,
}

impl Areas {
    pub fn of(old: Vec<u8>, charset: Charset) -> Self {
        let mut areas = Areas { old, charset, ..Areas::default() };
        areas.scan(0);
        // An editor may have saved the file in a charset in which the markers are other bytes. Then all of it counts.
        let utf16 = [true, false].map(|is_little_endian| Charset::Utf16 { is_little_endian, is_marked: false });
        let mut others = utf16.into_iter().chain([Charset::default()]);
        if areas.all.is_empty() && others.any(|other| other.find(&areas.old, 0, START).is_some()) {
            areas.all.push((None, 0..areas.old.len()));
        }
        areas
    }

    /// Takes note of what was appended to the file.
    pub fn extend(&mut self, more: &[u8]) {
        self.old.extend_from_slice(more);
        self.scan(self.old.len() - more.len());
    }

    /// An area without its second marker reaches to the end of the file.
    fn scan(&mut self, mut from: usize) {
        let (old, charset) = (&self.old, self.charset);
        self.line_end = self.line_end.or_else(|| {
            let found = ["\r\n", "\n", "\r"].into_iter().filter_map(|end| Some((charset.find(old, from, end)?, end)));
            found.min_by_key(|(place, _)| place.start).map(|(_, end)| end)
        });
        loop {
            let start = charset.find(old, from, START);
            let before = &old[..start.as_ref().map_or(old.len(), |start| start.start)];
            while let Some(stray) = charset.find(before, from, END) {
                self.all.push((None, from..stray.end));
                from = stray.end;
            }
            let Some(start) = start else { return };
            from = charset.find(old, start.end, END).map_or(old.len(), |end| end.end);
            let rest = charset.decode(&old[start.end..from]);
            let id = utf16::trim(rest.split(['\n', '\r']).next().unwrap_or_default());
            self.unclaimed.insert(id.into(), self.all.len());
            self.all.push((Some(id.into()), start.start..from));
        }
    }

    pub fn old(&self) -> &[u8] {
        &self.old
    }

    /// The file's first line break.
    pub fn line_end(&self) -> &'static str {
        self.line_end.unwrap_or("\n")
    }

    /// Whether a text stands outside the areas.
    pub fn has_outside(&self, text: &str) -> bool {
        let starts = self.all.iter().map(|(_, range)| range.start).chain([self.old.len()]);
        let ends = [0].into_iter().chain(self.all.iter().map(|(_, range)| range.end));
        ends.zip(starts).any(|(from, to)| self.charset.find(&self.old[..to], from, text).is_some())
    }

    /// The token for an area, the first time that it is asked for.
    pub fn claim(&mut self, id: &str) -> Option<EcoString> {
        self.unclaimed.remove(utf16::trim(id)).map(|index| eco_format!("{}{index}{}", TOKEN[0], TOKEN[1]))
    }

    /// A text in the file's charset, with the areas in the place of their tokens.
    pub fn fill(&self, text: &str) -> Vec<u8> {
        let mut parts = text.split(TOKEN[0]);
        let mut bytes = self.charset.encode(parts.next().unwrap_or_default());
        for part in parts {
            let token = part.split_once(TOKEN[1]).and_then(|(index, rest)| Some((index.parse::<usize>().ok()?, rest)));
            match token.and_then(|(index, rest)| Some((&self.old[self.all.get(index)?.1.clone()], rest))) {
                Some((area, rest)) => {
                    bytes.extend_from_slice(area);
                    bytes.extend(self.charset.encode(rest));
                }
                None => bytes.extend(self.charset.encode(&format!("{}{part}", TOKEN[0]))),
            }
        }
        bytes
    }

    /// The areas that a new text of the file does not hold as they are, each with its id.
    pub fn missing_from(&self, new: &[u8]) -> Vec<(Option<&str>, &[u8])> {
        if self.all.is_empty() {
            return Vec::new();
        }
        let new = Areas::of(new.to_vec(), self.charset);
        let kept: FxHashSet<_> = new.contents().map(|(_, area)| area).collect();
        self.contents().filter(|(_, area)| !kept.contains(area)).collect()
    }

    fn contents(&self) -> impl Iterator<Item = (Option<&str>, &[u8])> {
        self.all.iter().map(|(id, range)| (id.as_deref(), &self.old[range.clone()]))
    }
}
