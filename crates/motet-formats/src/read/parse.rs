//! From the elements of one file to objects and their attribute values.

use ecow::EcoString;
use motet_base::{Diagnostic, Limit, Result, Source, Span};
use motet_model::{ClassId, FeatureId, FeatureKind, ObjectId};
use rustc_hash::FxHashMap;

use super::link::{self, Form, Link};
use super::names::{self, Reserved, Vocabulary};
use super::session::{Document, Session};
use super::values::{set_content, set_null, set_value, set_words};
use super::xml_names::{ByClass, Node};
use crate::xml::{Attribute, Event, Reader, Tag};

pub(super) struct Parser<'p, 's> {
    pub session: &'p mut Session<'s>,
    pub document: &'p mut Document,
    pub source: &'p Source,
    pub reader: Reader<'p>,
    /// It is one of UML2's own models, and is read for the sake of others.
    pub is_library: bool,
    /// The file calls itself XMI, so Ecore's names count before those of extended metadata.
    pub is_xmi: bool,
    pub vocabularies: Vec<Vocabulary>,
    /// The position in `vocabularies` of each namespace met so far.
    pub vocabulary_of: FxHashMap<EcoString, usize>,
    pub xml_names: ByClass,
}

/// What an open element stands for.
#[derive(Clone, Copy)]
enum Open {
    /// `xmi:XMI`, around the roots.
    Wrapper,
    /// With the feature that takes its text, if it has one.
    Object(ObjectId, Option<FeatureId>),
    /// Its text is a value of this attribute.
    Value(ObjectId, FeatureId, Span),
    Skipped,
}

impl Open {
    fn takes_text(self) -> bool {
        matches!(self, Open::Value(..) | Open::Object(_, Some(_)))
    }
}

/// The attributes of a start tag that say what its element is.
#[derive(Default)]
struct Marks<'t> {
    ty: Option<&'t Attribute<'t>>,
    href: Option<&'t Attribute<'t>>,
    idref: Option<&'t Attribute<'t>>,
    is_nil: bool,
}

pub(super) fn parse(session: &mut Session, source: &Source, document: &mut Document) -> Result<()> {
    let reader = Reader::new(source, session.loader.world.limits)?;
    let (vocabularies, vocabulary_of, xml_names) = Default::default();
    let is_library = !session.under_way.is_empty() && super::uml::is_own_model(&document.path);
    let mut parser =
        Parser { session, document, source, reader, is_library, is_xmi: false, vocabularies, vocabulary_of, xml_names };
    let (mut open, mut attributes, mut text) = (Vec::new(), Vec::new(), String::new());
    while let Some(event) = parser.reader.next(&mut attributes)? {
        let inner = open.last().copied();
        match event {
            Event::Text(piece) => {
                if inner.is_some_and(Open::takes_text) {
                    text.push_str(&piece);
                }
            }
            Event::Instruction { .. } => {}
            Event::Start(tag) => {
                parser.take_content(inner, &mut text)?;
                let world = parser.session.loader.world;
                let started = parser.start(inner, tag, &attributes);
                open.push(started.map_err(|error| link::in_tag(world, error, tag.span))?);
            }
            Event::End => {
                if let Some(Open::Value(object, feature, span)) = open.pop() {
                    set_value(parser.session.store, object, feature, &text, span)?;
                    text.clear();
                }
                parser.take_content(inner, &mut text)?;
            }
        }
        parser.reader.keep_blanks(open.last().copied().is_some_and(Open::takes_text));
    }
    Ok(())
}

impl Parser<'_, '_> {
    /// Gives the text since the last tag to the object around it. In XMI, white space alone is indentation.
    #[inline]
    fn take_content(&mut self, around: Option<Open>, text: &mut String) -> Result<()> {
        if let Some(Open::Object(object, Some(feature))) = around {
            let significant = if self.is_xmi { text.trim_ascii() } else { text.as_str() };
            if !significant.is_empty() {
                let span = self.session.store.span(object);
                set_content(self.session.store, object, feature, text, span)?;
            }
            text.clear();
        }
        Ok(())
    }

    fn start(&mut self, parent: Option<Open>, tag: Tag, attributes: &[Attribute]) -> Result<Open> {
        let marks = self.marks(attributes);
        let (prefix, name) = (tag.prefix(), tag.local);
        let is_xmi = names::is_xmi_prefix(prefix, &self.reader);
        match parent {
            None if name == "XMI" && (is_xmi || self.reader.namespace(prefix).is_some_and(names::is_xmi)) => {
                self.is_xmi = true;
                Ok(Open::Wrapper)
            }
            Some(Open::Skipped) => Ok(Open::Skipped),
            Some(Open::Value(..)) if self.session.loader.lenient || self.document.is_uml => Ok(Open::Skipped),
            Some(Open::Value(_, feature, _)) => {
                let attribute = self.session.store.schema()[feature].name;
                Err(Diagnostic::error(tag.span, format!("`{attribute}` holds text, not an element `{name}`")))
            }
            Some(_) if is_xmi && matches!(name, "Extension" | "Documentation") => Ok(Open::Skipped),
            Some(Open::Wrapper) if self.is_library && self.document.is_uml => Ok(Open::Skipped),
            Some(Open::Object(owner, _)) => {
                match self.feature_named(self.session.store.class_of(owner), Node::Element, name, tag.span)? {
                    Some(feature) => self.start_feature(owner, feature, tag, attributes, &marks),
                    None => Ok(Open::Skipped),
                }
            }
            None | Some(Open::Wrapper) => {
                if !self.is_xmi
                    && let Some((class, feature)) = self.global_element(tag.name, tag.span)?
                {
                    let root = self.create_root(class, tag.span)?;
                    return self.start_feature(root, feature, tag, attributes, &marks);
                }
                let class = self.class_named(tag.name, tag.span)?;
                let root = self.create_root(class, tag.span)?;
                self.fill(root, tag, attributes)
            }
        }
    }

    fn create_root(&mut self, class: ClassId, span: Span) -> Result<ObjectId> {
        self.check_concrete(class, span)?;
        self.check_room(span)?;
        let root = self.session.store.create(class, self.document.resource);
        self.session.store.set_span(root, span);
        self.session.store.add_root(self.document.resource, root);
        Ok(root)
    }

    fn marks<'t>(&mut self, attributes: &'t [Attribute]) -> Marks<'t> {
        let mut marks = Marks::default();
        for attribute in attributes {
            match Reserved::of(attribute, &self.reader) {
                Some(Reserved::XsiType) => marks.ty = Some(attribute),
                Some(Reserved::XmiType) => marks.ty = marks.ty.or(Some(attribute)),
                Some(Reserved::Idref) => marks.idref = Some(attribute),
                Some(Reserved::Version) => self.is_xmi = true,
                Some(Reserved::Nil) => marks.is_nil = matches!(&*attribute.value, "true" | "1"),
                Some(Reserved::Locations) => {
                    let pairs = names::locations(&attribute.value);
                    self.document.locations.extend(pairs.map(|(uri, location)| (uri.into(), location.into())));
                }
                None if attribute.name == "href" => marks.href = Some(attribute),
                _ => {}
            }
        }
        marks
    }

    fn start_feature(
        &mut self,
        owner: ObjectId,
        feature: FeatureId,
        tag: Tag,
        attributes: &[Attribute],
        marks: &Marks,
    ) -> Result<Open> {
        let definition = &self.session.store.schema()[feature];
        let (kind, declared) =
            (if definition.is_view() { FeatureKind::Containment } else { definition.kind }, definition.class());
        if marks.is_nil {
            set_null(self.session.store, owner, feature);
            return Ok(Open::Skipped);
        }
        let Some(declared) = declared else { return Ok(Open::Value(owner, feature, tag.span)) };
        let link = |form, span| Link { owner, feature, form, span, tag: tag.span };
        if let Some(idref) = marks.idref {
            self.document.links.add(link(Form::Local, idref.span), &idref.value);
            return Ok(Open::Skipped);
        }
        let class = marks.ty.map_or(Ok(declared), |ty| self.class_named(&ty.value, ty.span))?;
        let span = marks.ty.map_or(tag.span, |ty| ty.span);
        self.check_concrete(class, span)?;
        let feature = match self.session.store.schema()[feature].is_view() {
            true => self.session.store.containment_behind(feature, class).filter(|_| marks.href.is_none()),
            false => Some(feature),
        };
        let Some(feature) = feature else { return Ok(Open::Skipped) };
        link::check_class(self.session.store.schema(), feature, class, span)?;
        let has_own_href = || self.session.store.schema()[class].feature_named("href").is_some();
        match marks.href.filter(|_| kind != FeatureKind::Containment || !has_own_href()) {
            Some(href) if kind == FeatureKind::Containment => {
                let proxy = link::proxy(self.session.store, self.document, class, &href.value, tag.span);
                self.session.store.put(owner, feature, proxy.into());
                self.document.links.add(link(Form::Part(proxy), href.span), &href.value);
                Ok(Open::Skipped)
            }
            Some(href) => {
                self.document.links.add(link(Form::Uri(class), href.span), &href.value);
                Ok(Open::Skipped)
            }
            None => {
                self.check_room(tag.span)?;
                let child = self.session.store.create_child(owner, feature, class, tag.span);
                self.fill(child, tag, attributes)
            }
        }
    }

    #[inline]
    fn check_concrete(&self, class: ClassId, span: Span) -> Result<()> {
        let schema = self.session.store.schema();
        if schema[class].is_abstract { Err(names::abstract_class(schema, class, span)) } else { Ok(()) }
    }

    #[inline]
    fn check_room(&self, span: Span) -> Result<()> {
        let limits = &self.session.loader.world.limits;
        let is_full = self.session.store.objects().len() as u64 >= limits.objects;
        if is_full { Err(limits.refusal(Limit::Objects, span)) } else { Ok(()) }
    }

    /// Sets the features that a start tag gives.
    fn fill(&mut self, object: ObjectId, tag: Tag, attributes: &[Attribute]) -> Result<Open> {
        let class = self.session.store.class_of(object);
        for attribute in attributes {
            let Attribute { local, value, span, .. } = attribute;
            let feature = match Reserved::of(attribute, &self.reader) {
                None => self.feature_named(class, Node::Attribute, local, *span)?,
                Some(Reserved::Id) => {
                    self.session.store.set_xmi_id(object, value.as_ref().into());
                    None
                }
                Some(_) => None,
            };
            let Some(feature) = feature else { continue };
            match self.session.store.schema()[feature].class() {
                Some(declared) => self.refer(object, feature, declared, attribute, tag)?,
                None => set_words(self.session.store, object, feature, value, *span)?,
            }
        }
        Ok(Open::Object(object, self.xml_names.of(self.session.store, class).content))
    }

    /// Notes the references that an attribute holds, each URI perhaps after the class of its target.
    fn refer(
        &mut self,
        owner: ObjectId,
        feature: FeatureId,
        declared: ClassId,
        attribute: &Attribute,
        tag: Tag,
    ) -> Result<()> {
        let (span, mut class_name) = (attribute.span, None);
        let link = |form| Link { owner, feature, form, span, tag: tag.span };
        for token in attribute.value.split_ascii_whitespace() {
            match token.find('#') {
                None if token.contains(':') && !token.starts_with('/') => {
                    class_name = Some(token);
                    continue;
                }
                None => self.document.links.add(link(Form::Local), token),
                Some(0) => self.document.links.add(link(Form::Local), &token[1..]),
                Some(_) => {
                    let class = class_name.map_or(Ok(declared), |name| self.class_named(name, span))?;
                    self.check_concrete(class, span).map_err(|error| {
                        error.with_note(
                            "a reference to another file needs its target's class before it, as in `p:C file#id`",
                        )
                    })?;
                    link::check_class(self.session.store.schema(), feature, class, span)?;
                    self.document.links.add(link(Form::Uri(class)), token);
                }
            }
            class_name = None;
        }
        Ok(())
    }
}
