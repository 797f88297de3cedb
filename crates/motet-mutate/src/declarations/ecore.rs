//! Declarations in an `.ecore` file, which are the attributes of start tags.

use motet_base::{Limits, Result, Source, Span};
use motet_formats::xml::{Attribute, Event, Reader};
use rustc_hash::FxHashMap;

use super::{Notation, Patch};

pub(super) struct Ecore<'a> {
    source: &'a Source,
    tags: FxHashMap<Span, Vec<Attribute<'a>>>,
}

impl<'a> Ecore<'a> {
    pub fn read(source: &'a Source, limits: Limits) -> Result<Self> {
        let (mut reader, mut attributes, mut tags) = (Reader::new(source, limits)?, Vec::new(), FxHashMap::default());
        while let Some(event) = reader.next(&mut attributes)? {
            if let Event::Start(tag) = event {
                tags.insert(tag.span, std::mem::take(&mut attributes));
            }
        }
        Ok(Ecore { source, tags })
    }

    fn attribute(&self, tag: Span, name: &str) -> Option<&Attribute<'a>> {
        self.tags.get(&tag)?.iter().find(|attribute| attribute.name == name)
    }

    /// Sets some attributes of a tag. One without a value is taken out, as EMF leaves out a default.
    fn set(&self, tag: Span, values: &[(&str, Option<String>)]) -> Option<Patch> {
        let attributes = self.tags.get(&tag)?;
        let (mut text, mut end) = (String::new(), tag.start as usize);
        let written = |name: &str, value: &str| {
            let escaped = quick_xml::escape::minimal_escape(value).replace('"', "&quot;");
            format!("{name}=\"{}\"", escaped.replace('\r', "&#xD;").replace('\n', "&#xA;").replace('\t', "&#x9;"))
        };
        for attribute in attributes {
            let gap = self.source.text.get(end..attribute.span.start as usize)?;
            text += &match values.iter().find(|(name, _)| *name == attribute.name) {
                None => [gap, self.source.slice(attribute.span)].concat(),
                Some((name, Some(value))) => [gap, &written(name, value)].concat(),
                Some((_, None)) => gap.trim_end().into(),
            };
            end = attribute.span.end as usize;
        }
        for (name, value) in values.iter().filter(|(name, _)| self.attribute(tag, name).is_none()) {
            text.extend(value.iter().map(|value| format!(" {}", written(name, value))));
        }
        Some((Span { end: end as u32, ..tag }, text))
    }
}

impl Notation for Ecore<'_> {
    fn bounds(&self, feature: Span, lower: u32, upper: Option<u32>) -> Option<Patch> {
        let (lower, upper) = (lower.to_string(), upper.map_or("-1".into(), |upper| upper.to_string()));
        self.set(
            feature,
            &[("lowerBound", (lower != "0").then_some(lower)), ("upperBound", (upper != "1").then_some(upper))],
        )
    }

    fn abstractness(&self, class: Span, is_abstract: bool) -> Option<Patch> {
        self.set(class, &[("abstract", is_abstract.then(|| "true".into())), ("interface", None)])
    }

    fn containment(&self, feature: Span, contains: bool) -> Option<Patch> {
        self.set(feature, &[("containment", contains.then(|| "true".into()))])
    }

    fn without_supertype(&self, class: Span, index: usize, count: usize) -> Option<Patch> {
        // The class of a target may stand before it, and need not.
        let words = self.attribute(class, "eSuperTypes")?.value.split_whitespace();
        let mut targets: Vec<_> = words.filter(|word| !word.ends_with(":EClass")).collect();
        (targets.len() == count).then(|| targets.remove(index))?;
        self.set(class, &[("eSuperTypes", (count > 1).then(|| targets.join(" ")))])
    }

    fn without_opposite(&self, feature: Span) -> Option<Patch> {
        self.attribute(feature, "eOpposite").and_then(|_| self.set(feature, &[("eOpposite", None)]))
    }

    fn detail(&self, detail: Span, value: &str) -> Option<Patch> {
        self.attribute(detail, "value").and_then(|_| self.set(detail, &[("value", Some(value.into()))]))
    }
}
