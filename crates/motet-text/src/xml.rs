//! Well-formed XML with namespaces.

use std::ops::Range;

use motet_base::{Diagnostic, Limits, Source};
use motet_formats::xml::{Attribute, Event, Reader, Tag};
use quick_xml::errors::IllFormedError;
use quick_xml::events::Event as Raw;

use crate::{Error, after_mark};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Element {
    /// With its prefix.
    pub name: String,
    /// Each with its name as written. Declarations of namespaces are among them.
    pub attributes: Vec<(String, String)>,
    /// Its own text, without that of its children.
    pub text: String,
    /// Its index among the elements.
    pub parent: Option<usize>,
    start_tag: Range<usize>,
}

impl Element {
    pub fn local_name(&self) -> &str {
        motet_formats::xml::split_name(&self.name).1
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(own, _)| own == name).map(|(_, value)| value.as_str())
    }
}

/// A document's elements, in the order in which they start.
pub fn elements(text: &str, limits: Limits) -> Result<Vec<Element>, Error> {
    after_mark(text, |text| read(text, limits))
}

fn read(text: &str, limits: Limits) -> Result<Vec<Element>, Error> {
    let source = Source::built_in(text);
    let mut reader = Reader::new(&source, limits).map_err(|error| Error::of(error, limits))?;
    let (mut elements, mut open, mut attributes) = (Vec::<Element>::new(), Vec::<usize>::new(), Vec::new());
    loop {
        match reader.next(&mut attributes) {
            Ok(None) => return check_comments_and_text(text).map(|()| elements),
            Ok(Some(Event::Start(tag))) => {
                check_prefixes(&reader, tag, &attributes)?;
                elements.push(Element {
                    name: tag.name.into(),
                    attributes: attributes.iter().map(|it| (it.name.into(), it.value.to_string())).collect(),
                    text: String::new(),
                    parent: open.last().copied(),
                    start_tag: tag.span.range(),
                });
                open.push(elements.len() - 1);
            }
            Ok(Some(Event::End)) => drop(open.pop()),
            Ok(Some(Event::Text(piece))) => open.last().into_iter().for_each(|&inner| elements[inner].text += &piece),
            Ok(Some(Event::Instruction { .. })) => {}
            Err(error) => {
                let open: Vec<_> = open.iter().map(|&index| &elements[index]).collect();
                return Err(unclosed(text, &error, &open).unwrap_or_else(|| Error::of(error, limits)));
            }
        }
    }
}

/// Where the end tag of an outer element comes too soon, it is the inner element that lacks its own.
fn unclosed(text: &str, error: &Diagnostic, open: &[&Element]) -> Option<Error> {
    let (inner, outer) = open.split_last()?;
    let (_, last_tag) = text.get(..error.span.range().end)?.strip_suffix('>')?.rsplit_once('<')?;
    let ended = last_tag.strip_prefix('/')?.trim_end();
    let message = format!("`<{}>` is not closed before `</{ended}>`", inner.name);
    outer.iter().any(|element| element.name == ended).then(|| Error::flaw(inner.start_tag.clone(), message))
}

fn check_prefixes(reader: &Reader, tag: Tag, attributes: &[Attribute]) -> Result<(), Error> {
    let mut used = [(tag.prefix(), tag.span)].into_iter().chain(attributes.iter().map(|it| (it.prefix(), it.span)));
    match used.find(|&(prefix, _)| !matches!(prefix, "" | "xml" | "xmlns") && reader.namespace(prefix).is_none()) {
        Some((prefix, span)) => Err(Error::flaw(span.range(), format!("the prefix `{prefix}` is not declared"))),
        None => Ok(()),
    }
}

/// The reader of models lets `--` in a comment and `]]>` in a text pass, and other parsers do not.
fn check_comments_and_text(text: &str) -> Result<(), Error> {
    let mut reader = quick_xml::Reader::from_str(text);
    reader.config_mut().check_comments = true;
    loop {
        let start = reader.buffer_position() as usize;
        let place = |piece: &str, from: usize| {
            let at = text.get(from..).and_then(|rest| rest.find(piece)).map_or(start, |at| from + at);
            at..at + piece.len()
        };
        match reader.read_event() {
            Ok(Raw::Text(piece)) if piece.windows(3).any(|three| three == b"]]>") => {
                return Err(Error::flaw(place("]]>", start), "a text may not hold `]]>`"));
            }
            Err(quick_xml::Error::IllFormed(IllFormedError::DoubleHyphenInComment)) => {
                return Err(Error::flaw(place("--", start + "<!--".len()), "a comment may not hold `--`"));
            }
            Ok(Raw::Eof) | Err(_) => return Ok(()),
            Ok(_) => {}
        }
    }
}
