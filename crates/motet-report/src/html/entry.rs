//! The page of one test, finding, mutant, path or gap.

use motet_base::{Diagnostic, Severity, Span, shortened};

use super::figure::{graph_panel, models};
use super::frame::{badge, panel, prose, scroller, time, tone_class};
use super::highlight::{Syntax, highlighted};
use super::{Page, Site};
use crate::markup::{Element, Markup, element, link, styled};
use crate::{Entry, Part, Tone};

/// The callers and the generated files that are listed, and the lines of a text that are shown.
const MOST_CALLERS: usize = 30;
const MOST_FILES: usize = 30;
const MOST_PRINTED: usize = 500;

impl Site<'_> {
    pub(super) fn entry(&self, entries: &[Entry], index: usize, page: fn(usize) -> Page) -> (String, Markup) {
        let entry = &entries[index];
        let neighbour = |index: Option<usize>, relation, key, label| {
            let index = index.filter(|&index| index < entries.len())?;
            Some(link(page(index)).with("rel", relation).with("accesskey", key).text(label))
        };
        let pager = styled("nav", "pager")
            .with("aria-label", "Neighbours")
            .child(element("span").text(format!("{} · {} of {}", entry.group, index + 1, entries.len())))
            .children(neighbour(index.checked_sub(1), "prev", "p", "← Previous"))
            .children(neighbour(Some(index + 1), "next", "n", "Next →"));
        let is_told = entry.remark == entry.outcome
            || entry.diagnostics.iter().any(|diagnostic| diagnostic.message == entry.remark);
        let remark = (!is_told).then(|| element("span").child(prose(&entry.remark)));
        let facts = styled("p", "facts").child(badge(entry.outcome, entry.tone)).children(self.place(entry.span));
        let facts = facts.child(element("span").text(time(entry.duration))).children(remark);

        let mut body = Markup::from_iter([pager, element("h1").child(prose(&entry.name)), facts]);
        body.extend(entry.change.iter().map(|change| panel(Markup::text("Change"), diff(change))));
        body.extend(entry.diagnostics.iter().map(|diagnostic| self.diagnostic(diagnostic, &entry.name)));
        body.extend(entry.parts.iter().map(|part| self.part(part)));
        let lines: Vec<_> = entry.output.lines().skip_while(|line| is_shown_elsewhere(entry, line)).collect();
        if !lines.is_empty() {
            let text = lines[lines.len().saturating_sub(MOST_PRINTED)..].join("\n");
            body.push(panel(Markup::text("Output"), preformatted(Markup::text(&text))));
        }
        let is_shown =
            entry.change.is_some() || entry.diagnostics.iter().any(|diagnostic| diagnostic.span == entry.span);
        let excerpt = self.excerpt(entry.span, entry.tone).filter(|_| !is_shown);
        body.extend(excerpt.map(|excerpt| panel(Markup::text("Source"), excerpt)));
        (entry.name.clone(), body)
    }

    /// Its message is left out where the page has it as its `title`.
    fn diagnostic(&self, diagnostic: &Diagnostic, title: &str) -> Element {
        let tone = if diagnostic.severity == Severity::Error { Tone::Bad } else { Tone::Warning };
        let message = (diagnostic.message != title).then(|| element("span").child(prose(&diagnostic.message)));
        let callers = diagnostic.stack.iter().take(MOST_CALLERS).map(|frame| {
            element("li").text(format!("called from {}, ", frame.caller)).children(self.place(frame.span))
        });
        let note = |note: &String| {
            let (first, rest) = note.trim_end().split_once('\n').unwrap_or((note, ""));
            element("li").child(prose(first)).children((!rest.is_empty()).then(|| preformatted(Markup::text(rest))))
        };
        let label = |label: &String| element("li").child(self.quoted(diagnostic.span)).text(": ").child(prose(label));
        let notes: Vec<_> = (diagnostic.label.iter().map(label))
            .chain(callers)
            .chain(diagnostic.notes.iter().map(note))
            .chain(
                diagnostic.help.iter().map(|help| element("li").child(element("b").text("Help: ")).child(prose(help))),
            )
            .collect();
        styled("section", format!("panel alert {}", tone_class(tone)))
            .child(element("h2").children(message).children(self.place(diagnostic.span)))
            .children(self.excerpt(diagnostic.span, tone))
            .children((!notes.is_empty()).then(|| styled("ul", "notes").children(notes)))
    }

    fn part(&self, part: &Part) -> Markup {
        let (title, body) = match part {
            Part::Models(exhibits) => return models(exhibits),
            Part::Texts(texts) => return generated(texts),
            Part::Graph(graph) => return graph_panel(graph).into(),
            Part::Code(_, code) if code.trim().is_empty() => return Markup::default(),
            Part::Lines(_, lines) if lines.is_empty() => return Markup::default(),
            Part::Trail(steps) | Part::Places(_, steps) if steps.is_empty() => return Markup::default(),
            Part::Code(title, code) => (&**title, preformatted(highlighted(code.trim_end(), Syntax::NOTATION))),
            Part::Lines(title, lines) => {
                (&**title, styled("ul", "notes").children(lines.iter().map(|line| element("li").child(prose(line)))))
            }
            Part::Places(title, places) => {
                let item = |(span, words): &(Span, String)| {
                    element("li").child(prose(words)).text(" ").children(self.place(*span))
                };
                (&**title, styled("ul", "notes").children(places.iter().map(item)))
            }
            Part::Diff(title, text) => (&**title, diff(text)),
            Part::Trail(steps) => ("Decisions", styled("ol", "notes").children(steps.iter().map(|it| self.step(it)))),
        };
        panel(Markup::text(title), body).into()
    }

    /// The code at a place, on one line.
    fn quoted(&self, span: Span) -> Element {
        const LONGEST: usize = 100;
        let code = self.world.text(span).split_whitespace().collect::<Vec<_>>().join(" ");
        element("code").text(shortened(&code, LONGEST))
    }

    fn step(&self, (span, event): &(Span, String)) -> Element {
        let event = if event == "returns" && self.world.text(*span).starts_with("return") { "" } else { event };
        element("li").child(self.quoted(*span)).text(format!(" {event} ")).children(self.place(*span))
    }
}

/// Whether a line of the output only repeats the remark, or a violation under a picture.
fn is_shown_elsewhere(entry: &Entry, line: &str) -> bool {
    let exhibits = entry.parts.iter().flat_map(|part| if let Part::Models(models) = part { &models[..] } else { &[] });
    let mut messages = exhibits.flat_map(|exhibit| &exhibit.blemishes).map(|blemish| &blemish.message);
    line == entry.remark || messages.any(|message| !message.is_empty() && line.ends_with(message))
}

pub(super) fn preformatted(text: Markup) -> Element {
    scroller("text", element("pre").child(element("code").child(text)))
}

/// The first lines of a text, and a last one that counts the rest.
fn beginning(text: &str) -> impl Iterator<Item = String> {
    let more = text.lines().count().checked_sub(MOST_PRINTED + 1).map(|more| format!("… and {} more lines", more + 1));
    text.lines().take(MOST_PRINTED).map(String::from).chain(more)
}

fn generated(texts: &[(String, String)]) -> Markup {
    let file = |(title, text): &(String, String)| {
        let text = beginning(text).collect::<Vec<_>>().join("\n");
        let empty = || styled("p", "empty").text("The file is empty.");
        panel(prose(title), if text.is_empty() { empty() } else { preformatted(Markup::text(&text)) })
    };
    let more = (texts.len() > MOST_FILES).then(|| format!("… and {} more files", texts.len() - MOST_FILES));
    texts.iter().take(MOST_FILES).map(file).chain(more.map(|more| styled("p", "muted").text(more))).collect()
}

/// Without its first two lines, which name the files.
fn diff(text: &str) -> Element {
    preformatted(beginning(text).skip(2).map(|line| diff_line(&line)).collect())
}

fn diff_line(line: &str) -> Element {
    let class = match line.as_bytes() {
        [b'@' | b'\\', ..] => "change grey",
        [b'-', ..] => "change red",
        [b'+', ..] => "change green",
        _ => "change",
    };
    styled("span", class).text(line).text("\n")
}
