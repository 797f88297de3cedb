//! Protected regions, whose hand-written text survives when a file is generated again, and controlled regions, outside
//! which it does.

use std::ops::Range;

use ecow::EcoString;
use motet_base::Diagnostic;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Fault, Outcome};

const CONTENT_TYPES: [(&str, &[(&str, &str)]); 5] = [
    ("Java", &[("//", ""), ("/*", "*/")]),
    ("HTML", &[("<!--", "-->")]),
    ("VisualBasic", &[("'", "")]),
    ("EGL", &[("--", "")]),
    ("Perl", &[("#", "")]),
];

/// The two ends of a comment. Either may be empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Style {
    pub open: EcoString,
    pub close: EcoString,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RegionKind {
    Protected,
    Controlled,
}

impl RegionKind {
    fn words(self) -> &'static str {
        if self == RegionKind::Protected { "protected region " } else { "controlled region " }
    }
}

impl Style {
    pub fn of_content_type(name: &str) -> Outcome<Vec<Style>> {
        let (_, styles) = CONTENT_TYPES.iter().find(|(known, _)| *known == name).ok_or_else(|| {
            let known = CONTENT_TYPES.map(|(known, _)| known).join(", ");
            Diagnostic::plain(format!("`{name}` is no content type")).with_help(format!("there are {known}"))
        })?;
        Ok(styles.iter().map(|&(open, close)| Style { open: open.into(), close: close.into() }).collect())
    }

    pub fn begin_marker(&self, kind: RegionKind, id: &str, is_on: bool) -> String {
        self.comment(&format!("{}{id} {} begin", kind.words(), if is_on { "on" } else { "off" }))
    }

    pub fn end_marker(&self, kind: RegionKind, id: &str) -> String {
        self.comment(&format!("{}{id} end", kind.words()))
    }

    fn comment(&self, text: &str) -> String {
        [&self.open, text, &self.close].into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
    }
}

/// A marker in a line, in whatever comment.
struct Marker<'a> {
    kind: RegionKind,
    id: &'a str,
    /// Whether the region is on, or `None` in the marker that ends it.
    begins: Option<bool>,
    before: &'a str,
    after: &'a str,
    line: Range<usize>,
}

fn markers(text: &str) -> impl Iterator<Item = Marker<'_>> {
    let lines = text.split_inclusive('\n').scan(0, |end, line| Some((std::mem::replace(end, *end + line.len()), line)));
    lines.filter_map(|(start, line)| {
        let kinds = [RegionKind::Protected, RegionKind::Controlled];
        let (kind, (before, rest)) = kinds.into_iter().find_map(|kind| Some((kind, line.split_once(kind.words())?)))?;
        let endings = [(" on begin", Some(true)), (" off begin", Some(false)), (" end", None)];
        let found = endings.into_iter().filter_map(|(words, begins)| Some((rest.rsplit_once(words)?, begins)));
        let ((id, after), begins) = found.max_by_key(|((id, _), _)| id.len())?;
        Some(Marker { kind, id, begins, before, after, line: start..start + line.len() })
    })
}

impl Marker<'_> {
    /// Where it stands with its comment, if that is of this style.
    fn extent(&self, style: &Style) -> Option<Range<usize>> {
        let before =
            if style.open.is_empty() { self.before } else { self.before.trim_end().strip_suffix(&*style.open)? };
        let after =
            if style.close.is_empty() { self.after } else { self.after.trim_start().strip_prefix(&*style.close)? };
        (self.begins.is_none() || after.trim().is_empty())
            .then(|| self.line.start + before.len()..self.line.end - after.len())
    }
}

struct Region<'a> {
    style: &'a Style,
    kind: RegionKind,
    id: &'a str,
    is_on: bool,
    whole: Range<usize>,
    /// From the line after the first marker up to the comment of the second.
    contents: Range<usize>,
}

/// The regions of a text, in order. A marker without its partner is plain text.
fn regions<'a>(text: &'a str, styles: &'a [Style]) -> Vec<Region<'a>> {
    let (mut found, mut open) = (Vec::new(), None::<Region>);
    for marker in markers(text) {
        let Some((style, extent)) = styles.iter().find_map(|style| Some((style, marker.extent(style)?))) else {
            continue;
        };
        let Marker { kind, id, line, .. } = marker;
        if let Some(is_on) = marker.begins {
            open = Some(Region { style, kind, id, is_on, whole: extent, contents: line.end..line.end });
        } else if let Some(mut region) = open.take_if(|region| region.id == id) {
            (region.whole.end, region.contents.end) = (extent.end, extent.start);
            found.push(region);
        }
    }
    found
}

/// Refuses generated text in which two regions have one id.
pub fn check(text: &str, styles: &[Style]) -> Outcome<()> {
    let mut seen = FxHashSet::default();
    let all = if styles.is_empty() { Vec::new() } else { regions(text, styles) };
    let repeated = all.into_iter().find(|region| !seen.insert(region.id));
    repeated
        .map_or(Ok(()), |region| Err(Fault::error(format!("the output has two regions with the id `{}`", region.id))))
}

pub struct Merged {
    pub text: String,
    /// The id and the line of each protected region of the old text that is on and whose text is gone.
    pub lost: Vec<(String, usize)>,
}

/// The flags in the old text decide. Its line ends must be line feeds.
pub fn merge(new: &str, old: &str, styles: &[Style]) -> Merged {
    let (in_new, in_old) = (regions(new, styles), regions(old, styles));
    let is_controlled = in_new.first().is_some_and(|region| region.kind == RegionKind::Controlled);
    let ((frame, slots), (filler, fillings)) =
        if is_controlled { ((old, &in_old), (new, &in_new)) } else { ((new, &in_new), (old, &in_old)) };
    let by_id: FxHashMap<_, _> = fillings.iter().rev().map(|region| (region.id, region)).collect();
    let (mut text, mut copied, mut kept) = (String::new(), 0, FxHashSet::default());
    for slot in slots {
        let Some(filling) = by_id.get(slot.id).filter(|filling| if is_controlled { slot.is_on } else { filling.is_on })
        else {
            continue;
        };
        let Region { style, kind, id, .. } = *slot;
        let (first, last) = (style.begin_marker(kind, id, true), style.end_marker(kind, id));
        text.extend([&frame[copied..slot.whole.start], &first, "\n", &filler[filling.contents.clone()], &last]);
        copied = slot.whole.end;
        kept.insert(filling.contents.start);
    }
    text.push_str(&frame[copied..]);
    let lost = if is_controlled { Vec::new() } else { lost(old, &kept, &text) };
    Merged { text, lost }
}

/// Looks at markers in any comment, since hand-written text is also lost when Epsilon does not recognise them.
fn lost(old: &str, kept: &FxHashSet<usize>, merged: &str) -> Vec<(String, usize)> {
    let (mut all, mut lost, mut counted, mut line) = (markers(old).peekable(), Vec::new(), 0, 1);
    while let Some(marker) = all.next() {
        if marker.kind == RegionKind::Protected && marker.begins == Some(true) && !kept.contains(&marker.line.end) {
            let contents = old[marker.line.end..all.peek().map_or(old.len(), |next| next.line.start)].trim();
            if !merged.contains(contents) {
                line += old[counted..marker.line.start].matches('\n').count();
                counted = marker.line.start;
                lost.push((marker.id.into(), line));
            }
        }
    }
    lost
}
