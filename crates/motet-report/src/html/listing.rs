//! Source text in a page: a few lines around a place, or a whole file with its counts and notes.

use std::ops::Range;

use motet_base::{Source, Span};
use motet_suite::coverage::Line;

use super::coverage::tiles;
use super::frame::{badge, heading, line_link, prose, scroller, tone_class};
use super::highlight::painted;
use super::sources::File;
use super::{Page, Site};
use crate::markup::{Element, Markup, element, link, styled};
use crate::{Entry, Tone};

/// The lines on each side of a place, and the most of a place itself.
const CONTEXT: usize = 2;
const MOST_QUOTED: usize = 40;
/// Of a longer file, only the surroundings of its notes are shown.
const MOST_LINES: usize = 20_000;
/// The bytes of a line on each side of what is marked in it. A model may be one line of many megabytes.
const REACH: usize = 400;
const MOST_NOTES: usize = 20;

/// Each line's number and bytes, from the one that has an offset on.
fn lines_from(source: &Source, offset: usize) -> impl Iterator<Item = (usize, Range<usize>)> {
    std::iter::successors(Some(source.line_at(offset)), |(_, bytes)| {
        let rest = &source.text[bytes.end..];
        let next = bytes.end + if rest.starts_with("\r\n") { 2 } else { 1 };
        (next < source.text.len()).then(|| source.line_at(next))
    })
}

/// The line that closes the block which the line of an offset opens, going by indentation.
fn block_end(file: &File, offset: usize) -> Option<usize> {
    let mut lines = lines_from(&file.source, offset).map(|(number, bytes)| (number, &file.source.text[bytes]));
    let head = lines.next()?.1.trim_end().strip_suffix('{')?;
    let closing = format!("{}}}", &head[..head.len() - head.trim_start().len()]);
    lines.find(|(_, line)| line.starts_with(&closing)).map(|(number, _)| number)
}

impl Site<'_> {
    /// A place with the lines around it, and the block that it opens. One within a line is marked, and a longer one
    /// has its lines numbered in colour.
    pub(super) fn excerpt(&self, span: Span, tone: Tone) -> Option<Element> {
        let (index, span) = self.sources.find(span)?;
        let (file, bytes) = (&self.sources.files[index], span.range());
        let [first, last] = [bytes.start, bytes.end].map(|offset| file.source.line_at(offset).0);
        let back = |offset: usize| file.source.line_at(offset).1.start.saturating_sub(1);
        let start = (0..CONTEXT).fold(bytes.start, |offset, _| back(offset));
        let end = block_end(file, bytes.end).unwrap_or(0).max(last + CONTEXT).min(first + MOST_QUOTED);
        let lines = lines_from(&file.source, start).take_while(|line| line.0 <= end);
        let row = |(number, line)| {
            let row = if (first..=last).contains(&number) { styled("tr", "at") } else { element("tr") };
            let number = numbered(index, number);
            row.child(number).child(code(file, line, if first == last { bytes.clone() } else { 0..0 }))
        };
        Some(scroller("", styled("table", format!("listing {}", tone_class(tone))).children(lines.map(row))))
    }

    pub(super) fn files(&self) -> Markup {
        let mut files: Vec<_> = self.sources.files.iter().enumerate().collect();
        files.sort_by_key(|(_, file)| &file.source.path);
        let row = |(index, file): (usize, &File)| {
            let mut outcomes: Vec<_> =
                file.notes.values().flatten().map(|&page| self.noted(page)).map(|it| (it.tone, it.outcome)).collect();
            outcomes.sort_unstable();
            let badges =
                outcomes.chunk_by(|a, b| a == b).map(|it| badge(&format!("{} {}", it.len(), it[0].1), it[0].0));
            let name = styled("span", "name").text(file.source.path.display());
            element("li").child(link(Page::Source(index)).child(name).children(badges))
        };
        let mut page = heading("Source", "");
        page.push(styled("section", "panel group").child(element("ul").children(files.into_iter().map(row))));
        page
    }

    pub(super) fn source(&self, index: usize) -> (String, Markup) {
        let file = &self.sources.files[index];
        let (title, mut table) = (file.source.path.display().to_string(), styled("table", "listing"));
        let is_whole = file.source.line_at(file.source.text.len()).0 <= MOST_LINES;
        let is_near_note =
            |number: usize| file.notes.range(number.saturating_sub(CONTEXT)..=number + CONTEXT).next().is_some();
        for (number, bytes) in lines_from(&file.source, 0).filter(|line| is_whole || is_near_note(line.0)) {
            let notes = file.notes.get(&number).map_or(&[][..], Vec::as_slice);
            let (class, count) = match file.coverage.and_then(|coverage| coverage.lines.get(&number)) {
                None => ("", String::new()),
                Some(Line { is_dead: true, .. }) => ("counted grey", "dead".into()),
                Some(Line { hits: 0, .. }) => ("counted amber", "0".into()),
                Some(Line { hits, .. }) => ("counted green", hits.to_string()),
            };
            let row = styled("tr", class).with("id", format!("L{number}"));
            let row = row.child(numbered(index, number));
            table = table.child(row.child(styled("td", "hits").text(count)).child(code(file, bytes, 0..0)));
            table = table.children((!notes.is_empty()).then(|| self.notes(notes)));
        }
        let remark = if is_whole { "" } else { "The file is long, so only the lines around its notes are shown." };
        let mut page = Markup::from(element("h1").text(&title));
        page.extend((!is_whole).then(|| styled("p", "lead").text(remark)));
        page.extend(file.coverage.map(|coverage| tiles(&|measure| coverage.tally(measure))));
        page.push(styled("section", "panel").child(scroller("", table)));
        (title, page)
    }

    fn noted(&self, page: Page) -> &Entry {
        match page {
            Page::Gap(index) => &self.gaps[index],
            Page::Entry(index) => &self.report.entries[index],
            _ => unreachable!("only entries and gaps are noted"),
        }
    }

    /// The row under a line. The gravest come first, and several that need no attention are folded.
    fn notes(&self, pages: &[Page]) -> Element {
        let mut pages = pages.to_vec();
        pages.sort_by_key(|&page| (self.noted(page).tone, self.noted(page).outcome));
        let note = |&page: &Page| {
            let entry = self.noted(page);
            let note = link(page).with("class", "note").child(badge(entry.outcome, entry.tone));
            note.child(element("span").child(prose(&entry.name)))
        };
        let kind = |pages: &[Page]| -> Markup {
            let (first, notes) = (self.noted(pages[0]), pages.iter().map(note));
            if pages.len() == 1 || first.tone <= Tone::Warning && pages.len() <= MOST_NOTES {
                return notes.collect();
            }
            let count = badge(&format!("{} {}", pages.len(), first.outcome), first.tone);
            element("details").child(element("summary").child(count)).children(notes).into()
        };
        let notes =
            element("td").children(pages.chunk_by(|&a, &b| self.noted(a).outcome == self.noted(b).outcome).map(kind));
        styled("tr", "remarks").child(element("th")).child(styled("td", "hits")).child(notes)
    }
}

/// A line's number. Tab passes it by, since there are so many.
fn numbered(file: usize, line: usize) -> Element {
    element("th").child(line_link(file, line).with("class", "muted").with("tabindex", -1).text(line))
}

fn code(file: &File, line: Range<usize>, marked: Range<usize>) -> Element {
    let text = &file.source.text;
    let anchor = if line.contains(&marked.start) { marked.start } else { line.start };
    let boundary = |offset: usize| {
        (offset.clamp(line.start, line.end)..).find(|&at| text.is_char_boundary(at)).unwrap_or(line.end)
    };
    let (start, end) = (boundary(anchor.saturating_sub(REACH)), boundary(anchor + REACH));
    let (from, to) = (marked.start.clamp(start, end), marked.end.clamp(start, end));
    let paint = |bytes| painted(text, &file.tokens, bytes);
    let mark = (from < to).then(|| element("mark").child(paint(from..to)));
    let [before, after] = [start > line.start, end < line.end].map(|is_cut| if is_cut { "…" } else { "" });
    styled("td", "code").text(before).child(paint(start..from)).children(mark).child(paint(to..end)).text(after)
}
