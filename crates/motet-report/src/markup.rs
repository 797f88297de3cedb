//! HTML and SVG in which users' text stays text: tags and attribute names are constants, and all else is escaped.

use std::fmt::{Display, Write};

/// The elements of HTML that have no end tag.
const VOID: [&str; 3] = ["base", "link", "meta"];

/// Any number of whole elements and texts.
#[derive(Clone, Default)]
pub(crate) struct Markup(String);

pub(crate) struct Element {
    tag: &'static str,
    attributes: String,
    body: Markup,
}

pub(crate) fn element(tag: &'static str) -> Element {
    Element { tag, attributes: String::new(), body: Markup::default() }
}

/// An element with a class.
pub(crate) fn styled(tag: &'static str, class: impl Display) -> Element {
    element(tag).with("class", class)
}

pub(crate) fn link(address: impl Display) -> Element {
    element("a").with("href", address)
}

/// XML cannot hold most control characters, even escaped.
pub(crate) fn escaped(text: &str) -> String {
    let is_barred = |c| c < ' ' && !matches!(c, '\t' | '\n' | '\r') || matches!(c, '\u{FFFE}' | '\u{FFFF}');
    quick_xml::escape::escape(text.replace(is_barred, "\u{FFFD}")).replace('\r', "&#13;")
}

impl Element {
    pub fn with(mut self, name: &'static str, value: impl Display) -> Self {
        let _ = write!(self.attributes, " {name}=\"{}\"", escaped(&value.to_string()));
        self
    }

    pub fn text(self, text: impl Display) -> Self {
        self.child(Markup::text(&text.to_string()))
    }

    pub fn child(mut self, child: impl Into<Markup>) -> Self {
        self.body.push(child);
        self
    }

    pub fn children<M: Into<Markup>>(self, children: impl IntoIterator<Item = M>) -> Self {
        children.into_iter().fold(self, Element::child)
    }
}

impl Markup {
    pub fn text(text: &str) -> Self {
        Markup(escaped(text))
    }

    pub fn push(&mut self, more: impl Into<Markup>) {
        self.0.push_str(&more.into().0);
    }

    pub fn into_string(self) -> String {
        self.0
    }
}

impl From<Element> for Markup {
    fn from(Element { tag, attributes, body: Markup(body) }: Element) -> Self {
        Markup(match VOID.contains(&tag) {
            true => format!("<{tag}{attributes}>"),
            false => format!("<{tag}{attributes}>{body}</{tag}>"),
        })
    }
}

impl<M: Into<Markup>> Extend<M> for Markup {
    fn extend<I: IntoIterator<Item = M>>(&mut self, pieces: I) {
        pieces.into_iter().for_each(|piece| self.push(piece));
    }
}

impl<M: Into<Markup>> FromIterator<M> for Markup {
    fn from_iter<I: IntoIterator<Item = M>>(pieces: I) -> Self {
        let mut all = Markup::default();
        all.extend(pieces);
        all
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn texts_and_values_are_escaped() {
        let markup = Markup::from(element("p").with("title", "\"><b>").text("<script>&\u{0}"));
        assert_eq!(markup.into_string(), "<p title=\"&quot;&gt;&lt;b&gt;\">&lt;script&gt;&amp;\u{FFFD}</p>");
    }
}
