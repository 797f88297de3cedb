//! Generated files as a parser reads them: whether it can, and XML, JSON and triples.

use motet_base::{Diagnostic, Source};
use motet_ir::CollectionKind::{Sequence, Set};
use motet_ir::library::ocl::numbers::integer;
use motet_ir::{Fault, FaultKind, Map, Outcome, Value};
use motet_ocl::StaticType;
use motet_text::rdf::Graph;
use motet_text::xml::{self, Element};
use motet_text::{Error, Format, json};

use super::complaint::flaw;
use super::values::{collection, part, path_of, plain, tuple, tuple_type};
use super::{Complaint, Generated};

const ELEMENT: [&str; 6] = ["name", "text", "attributes", "parent", "path", "index"];
const TRIPLE: [&str; 3] = ["subject", "predicate", "object"];

pub(super) fn element_type() -> StaticType {
    use StaticType::{Integer, Map, String};
    tuple_type(ELEMENT, [String, String, Map([String, String].into()), String, String, Integer])
}

pub(super) fn triple_type() -> StaticType {
    tuple_type(TRIPLE, [const { StaticType::String }; 3])
}

pub(super) fn triples(triples: impl Iterator<Item = [String; 3]>) -> Value {
    collection(Set, triples.map(|triple| tuple(TRIPLE, triple.map(Value::from))))
}

impl Generated {
    /// Of a file, or of any string.
    pub(super) fn parses(&mut self, subject: &Value, format: &str) -> Outcome<bool> {
        let names = Format::ALL.map(Format::name);
        let Some(format) = Format::ALL.into_iter().find(|known| known.name() == format) else {
            let unknown = Diagnostic::plain(format!("there is no parser for `{format}`"))
                .with_note(format!("there are `{}`; any other can be named under `[tools]`", names.join("`, `")));
            return Err(Fault::new(FaultKind::BadInput, unknown.suggesting(format, names)));
        };
        if self.is_lenient {
            return Ok(true);
        }
        let path = match subject.as_str().map(plain) {
            Some(text) => match self.files.iter().find(|(_, own)| plain(own) == text) {
                Some((path, _)) => path.clone(),
                None => return self.string_parses(&text, format),
            },
            None => path_of(subject)?,
        };
        match format.check(self.text(&path)?, self.limits).map_err(|error| self.ill_formed(&path, format, error)) {
            Err(limit) if limit.kind != FaultKind::Error => Err(limit),
            checked => Ok(checked.is_ok()),
        }
    }

    fn string_parses(&mut self, text: &str, format: Format) -> Outcome<bool> {
        let Err(error) = format.check(text, self.limits) else { return Ok(true) };
        let flaw = flaw(error)?;
        let place = Source::built_in(text).location(flaw.range.start);
        let message = format!("the string is not valid {}: {}", format.title(), flaw.message);
        let notes = vec![format!("that is at its line {}, column {}", place.line, place.column)];
        self.complain(Complaint { message, spot: None, notes });
        Ok(false)
    }

    fn ill_formed(&mut self, path: &str, format: Format, error: Error) -> Fault {
        self.blame(path, &format!("is not valid {}", format.title()), error)
    }

    pub(super) fn graph(&mut self, file: &Value) -> Outcome<&Graph> {
        let path = path_of(file)?;
        if !self.graphs.contains_key(&path) {
            let graph = Graph::entailed_by(self.text(&path)?, self.limits);
            let graph = graph.map_err(|error| self.ill_formed(&path, Format::Rdf, error))?;
            self.graphs.insert(path.clone(), graph);
        }
        Ok(&self.graphs[&path])
    }

    /// The elements, in a file or below an element, whose names and whose ancestors' end as `a/b/c` does.
    pub(super) fn elements(&mut self, within: &Value, names: &str) -> Outcome {
        let path = path_of(within)?;
        if !self.documents.contains_key(&path) {
            let all = xml::elements(self.text(&path)?, self.limits);
            let all = all.map_err(|error| self.ill_formed(&path, Format::Xml, error))?;
            self.documents.insert(path.clone(), all);
        }
        let all = &self.documents[&path];
        let top = part(within, "index").and_then(|index| usize::try_from(index.as_i64()?).ok());
        let first = top.map_or(0, |top| top.saturating_add(1));
        let fits = |&index: &usize| {
            let mut upwards = std::iter::successors(Some(index), |&index| all[index].parent);
            names.rsplit('/').all(|name| upwards.next().is_some_and(|index| is_named(&all[index], name)))
        };
        // Those below an element follow it, and have it or one of those for their parent.
        let below = (first..all.len()).take_while(|&index| all[index].parent >= top);
        Ok(collection(Sequence, below.filter(fits).map(|index| element(all, index, &path))))
    }

    /// What a JSON Pointer leads to, or null.
    pub(super) fn json(&mut self, file: &Value, pointer: &str) -> Outcome {
        let path = path_of(file)?;
        let document = json::read(self.text(&path)?).map_err(|error| self.ill_formed(&path, Format::Json, error))?;
        if !pointer.is_empty() && !pointer.starts_with('/') {
            return Err(Fault::error(format!("a JSON Pointer starts with a slash, as in `/{pointer}`")));
        }
        Ok(document.pointer(pointer).map_or(Value::Null, from_json))
    }
}

fn is_named(element: &Element, name: &str) -> bool {
    name == "*" || name == element.name || name == element.local_name()
}

fn element(all: &[Element], index: usize, path: &str) -> Value {
    let own = &all[index];
    let attributes: Map = own.attributes.iter().map(|(name, value)| ((&**name).into(), (&**value).into())).collect();
    let parent = own.parent.map(|parent| all[parent].local_name());
    let index = integer(index as i64);
    tuple(
        ELEMENT,
        [own.local_name().into(), own.text.trim().into(), attributes.into(), parent.into(), path.into(), index],
    )
}

fn from_json(value: &json::Value) -> Value {
    match value {
        json::Value::Null => Value::Null,
        json::Value::Bool(truth) => (*truth).into(),
        json::Value::Number(number) => number.as_i64().map_or_else(|| number.as_f64().into(), integer),
        json::Value::String(text) => text.as_str().into(),
        json::Value::Array(items) => collection(Sequence, items.iter().map(from_json)),
        json::Value::Object(parts) => {
            parts.iter().map(|(name, part)| (name.as_str().into(), from_json(part))).collect::<Map>().into()
        }
    }
}
