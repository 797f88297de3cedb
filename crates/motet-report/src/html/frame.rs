//! What all pages have, and the small pieces that several use.

use std::time::Duration;

use motet_base::Span;

use super::folder::{GENERATOR, STYLE};
use super::{Page, Site};
use crate::Tone;
use crate::markup::{Element, Markup, element, link, styled};

impl Site<'_> {
    pub(super) fn frame(&self, page: Page, title: &str, body: Markup) -> String {
        let meta = |name: &str, content: &str| element("meta").with("name", name).with("content", content);
        let policy = element("meta").with("http-equiv", "Content-Security-Policy");
        let head = element("head")
            .child(element("meta").with("charset", "utf-8"))
            .child(meta("generator", GENERATOR))
            .child(meta("viewport", "width=device-width, initial-scale=1"))
            .child(policy.with("content", "script-src 'none'; object-src 'none'"))
            .child(element("base").with("href", if page == Page::Results { "./" } else { "../" }))
            .child(element("title").text(format!("{title} · motet {}", self.report.command)))
            .child(element("link").with("rel", "icon").with("href", "data:,"))
            .child(element("link").with("rel", "stylesheet").with("href", STYLE));
        let body = element("body")
            .child(link(format!("{page}#main")).with("class", "skip").text("Skip to content"))
            .child(self.header(page))
            .child(element("main").with("id", "main").child(body))
            .child(element("footer").text(format!("motet {}", env!("CARGO_PKG_VERSION"))));
        let html = Markup::from(element("html").with("lang", "en").child(head).child(body));
        format!("<!DOCTYPE html>\n{}\n", html.into_string())
    }

    fn header(&self, page: Page) -> Element {
        let current = match page {
            Page::Only(_) | Page::Entry(_) => Page::Results,
            Page::Gap(_) => Page::Coverage,
            Page::Source(_) => Page::Files,
            tab => tab,
        };
        let tabs = self
            .tabs()
            .into_iter()
            .map(|(tab, label)| current_if(link(tab).with("class", "tab"), tab == current).text(label));
        let brand = styled("span", "brand").child(element("b").text("motet")).text(format!(" {}", self.report.command));
        let tabs = element("nav").with("aria-label", "Sections").children(tabs);
        element("header").child(styled("div", "bar").child(brand).child(tabs))
    }

    /// "file:line", which leads there.
    pub(super) fn place(&self, span: Span) -> Option<Element> {
        let (index, span) = self.sources.find(span)?;
        let source = &self.sources.files[index].source;
        let line = source.line_at(span.start as usize).0;
        Some(line_link(index, line).with("class", "place").text(format!("{}:{line}", source.path.display())))
    }
}

pub(super) fn line_link(file: usize, line: usize) -> Element {
    link(format!("{}#L{line}", Page::Source(file)))
}

pub(super) fn current_if(link: Element, is_current: bool) -> Element {
    if is_current { link.with("aria-current", "page") } else { link }
}

pub(super) fn tone_class(tone: Tone) -> &'static str {
    match tone {
        Tone::Broken | Tone::Bad => "red",
        Tone::Warning => "amber",
        Tone::Good => "green",
        Tone::Neutral => "grey",
    }
}

pub(super) fn badge(word: &str, tone: Tone) -> Element {
    styled("span", format!("badge {}", tone_class(tone))).text(word)
}

pub(super) fn heading(title: &str, summary: &str) -> Markup {
    let summary = (!summary.is_empty()).then(|| styled("p", "lead").child(prose(summary)));
    [element("h1").child(prose(title))].into_iter().chain(summary).collect()
}

/// A card under a title.
pub(super) fn panel(title: impl Into<Markup>, body: impl Into<Markup>) -> Element {
    styled("section", "panel").child(element("h2").child(title)).child(body)
}

/// It scrolls sideways, also from the keyboard.
pub(super) fn scroller(class: &'static str, body: impl Into<Markup>) -> Element {
    styled("div", format!("scroll {class}")).with("tabindex", 0).child(body)
}

/// A message, in which names stand in backticks.
pub(super) fn prose(text: &str) -> Markup {
    if text.matches('`').count() % 2 == 1 {
        return Markup::text(text);
    }
    let piece = |(index, piece): (usize, &str)| match index % 2 {
        0 => Markup::text(piece),
        _ => element("code").text(piece).into(),
    };
    text.split('`').enumerate().map(piece).collect()
}

/// Nothing for what was not timed.
pub(super) fn time(duration: Duration) -> String {
    match duration.as_millis() {
        _ if duration.is_zero() => String::new(),
        0 => "<1 ms".into(),
        millis @ ..1_000 => format!("{millis} ms"),
        _ => format!("{:.1} s", duration.as_secs_f64()),
    }
}

/// A bar in which each colour has its share. It is drawn, since a strict server allows no `style` attribute.
pub(super) fn shares(parts: &[(Tone, usize)]) -> Element {
    // One failure in thousands must still show.
    let least = parts.iter().map(|part| part.1).sum::<usize>() / 200;
    let parts: Vec<_> = parts.iter().filter(|part| part.1 > 0).map(|&(tone, count)| (tone, count.max(least))).collect();
    let (total, mut start) = (parts.iter().map(|part| part.1).sum::<usize>().max(1), 0);
    let part = |&(tone, count): &(Tone, usize)| {
        start += count;
        styled("rect", tone_class(tone)).with("x", start - count).with("width", count).with("height", 1)
    };
    let bar = styled("svg", "shares").with("viewBox", format!("0 0 {total} 1")).with("preserveAspectRatio", "none");
    bar.with("aria-hidden", true).children(parts.iter().map(part))
}
