//! What the names of elements and attributes stand for.

use ecow::EcoString;
use motet_base::{Diagnostic, Result, Span};
use motet_model::{ClassId, Classifier, FeatureId, PackageId, Schema, Store, uml};
use rustc_hash::FxHashMap;

use super::parse::Parser;
use super::xml_names::Node;
use crate::xml::{self, Attribute, Reader, split_name};

/// An attribute that is no feature.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reserved {
    XsiType,
    XmiType,
    Nil,
    Id,
    Idref,
    Locations,
    Version,
    Ignored,
}

impl Reserved {
    #[inline]
    pub fn of(attribute: &Attribute, reader: &Reader) -> Option<Reserved> {
        match attribute.prefix() {
            "" => (attribute.name == "xmlns").then_some(Reserved::Ignored),
            prefix => Self::prefixed(prefix, attribute.local, reader),
        }
    }

    fn prefixed(prefix: &str, name: &str, reader: &Reader) -> Option<Reserved> {
        if prefix == "xsi" || prefix != "xmi" && reader.namespace(prefix) == Some(xml::XSI) {
            return Some(match name {
                "type" => Reserved::XsiType,
                "nil" => Reserved::Nil,
                "schemaLocation" => Reserved::Locations,
                _ => Reserved::Ignored,
            });
        }
        match name {
            _ if prefix == "xmlns" => Some(Reserved::Ignored),
            _ if !is_xmi_prefix(prefix, reader) => None,
            "type" => Some(Reserved::XmiType),
            "version" => Some(Reserved::Version),
            "id" => Some(Reserved::Id),
            "idref" => Some(Reserved::Idref),
            _ => Some(Reserved::Ignored),
        }
    }
}

/// Whether a namespace is that of some version of XMI.
pub(super) fn is_xmi(uri: &str) -> bool {
    let versioned =
        ["http://schema.omg.org/spec/XMI/", "http://www.omg.org/spec/XMI/", "https://www.omg.org/spec/XMI/"];
    uri == xml::XMI || versioned.iter().any(|start| uri.starts_with(start))
}

/// EMF knows the usual prefix even where it is not declared.
#[inline]
pub(super) fn is_xmi_prefix(prefix: &str, reader: &Reader) -> bool {
    prefix == "xmi" || !prefix.is_empty() && reader.namespace(prefix).is_some_and(is_xmi)
}

/// The pairs of a namespace and its location in the value of `xsi:schemaLocation`.
pub(super) fn locations(value: &str) -> impl Iterator<Item = (&str, &str)> {
    let mut words = value.split_ascii_whitespace();
    std::iter::from_fn(move || Some((words.next()?, words.next()?)))
}

/// The names that one namespace declares.
pub(super) struct Vocabulary {
    package: PackageId,
    classifiers: FxHashMap<EcoString, Classifier>,
    /// The class whose features are the global elements of an XML Schema.
    document_root: Option<ClassId>,
}

impl Vocabulary {
    fn new(store: &Store, package: PackageId) -> Self {
        let schema = store.schema();
        let all = || schema[package].classifiers.iter().rev().copied();
        let in_xml = all().filter_map(|known| Some((store.metadata(schema.object_of(known), "name")?.into(), known)));
        let in_ecore = all().map(|known| (schema.name_of(known).as_str().into(), known));
        let classifiers: FxHashMap<EcoString, _> = in_xml.chain(in_ecore).collect();
        let document_root = if let Some(&Classifier::Class(class)) = classifiers.get("") { Some(class) } else { None };
        Vocabulary { package, classifiers, document_root }
    }
}

impl Parser<'_, '_> {
    /// The vocabulary of a name's namespace, and the name without its prefix.
    fn vocabulary<'n>(&mut self, qualified: &'n str, span: Span) -> Result<(usize, &'n str)> {
        let (prefix, name) = split_name(qualified);
        let Some(uri) = self.reader.namespace(prefix) else { return Err(self.no_namespace(qualified, span)) };
        if let Some(&index) = self.vocabulary_of.get(uri) {
            return Ok((index, name));
        }
        let location = self.document.locations.get(uri).map(EcoString::as_str);
        let found = self.session.package(uri, location, &self.document.path).map_err(|error| error.or_at(span))?;
        let uri = EcoString::from(uri);
        let package = match found {
            None if self.document.is_uml => self.improvise_profile(&uri, prefix)?,
            found => found,
        };
        let location = self.document.locations.get(&uri).map(EcoString::as_str);
        let package = package.ok_or_else(|| unknown_namespace(self.session.store.schema(), &uri, location, span))?;
        self.document.is_uml |= self.session.store.schema().uml() == Some(package);
        self.vocabulary_of.insert(uri, self.vocabularies.len());
        self.vocabularies.push(Vocabulary::new(self.session.store, package));
        Ok((self.vocabularies.len() - 1, name))
    }

    /// The class that a name with a prefix stands for.
    pub fn class_named(&mut self, qualified: &str, span: Span) -> Result<ClassId> {
        let (index, name) = self.vocabulary(qualified, span)?;
        let Vocabulary { package, classifiers, .. } = &self.vocabularies[index];
        let is_uml = self.session.store.schema().uml() == Some(*package);
        match classifiers.get(if is_uml { super::uml::present_class(name) } else { name }) {
            Some(&Classifier::Class(class)) => Ok(class),
            Some(Classifier::Data(_)) => Err(Diagnostic::error(span, format!("`{name}` is a data type, not a class"))),
            None => Err(unknown_class(self.session.store.schema(), *package, name, span)),
        }
    }

    /// The document root and its feature, if a name is that of a global element of an XML Schema.
    pub fn global_element(&mut self, qualified: &str, span: Span) -> Result<Option<(ClassId, FeatureId)>> {
        let (index, name) = self.vocabulary(qualified, span)?;
        let root = self.vocabularies[index].document_root;
        Ok(root
            .and_then(|root| Some((root, self.xml_names.of(self.session.store, root).feature(Node::Element, name)?))))
    }

    /// The feature that an element or an attribute sets, by its name without prefix: EMF pays no heed to that.
    #[inline]
    pub fn feature_named(&mut self, class: ClassId, node: Node, name: &str, span: Span) -> Result<Option<FeatureId>> {
        if self.document.is_uml {
            return Ok(self.uml_feature(class, matches!(node, Node::Element), name));
        }
        let schema = self.session.store.schema();
        let in_ecore = schema[class].feature_named(name);
        if self.is_xmi && in_ecore.is_some() {
            return Ok(in_ecore);
        }
        let xml_names = self.xml_names.of(self.session.store, class);
        match xml_names.feature(node, name).or(in_ecore) {
            None if !self.session.loader.lenient => {
                Err(unknown_feature(schema, class, name, span).suggesting(name, xml_names.names(node)))
            }
            feature => Ok(feature),
        }
    }

    fn no_namespace(&self, qualified: &str, span: Span) -> Diagnostic {
        match split_name(qualified).0 {
            "" => Diagnostic::error(span, format!("`{qualified}` is in no namespace, so its metamodel is unknown"))
                .with_help("give it a prefix, or declare the nsURI of its package with `xmlns=\"…\"`"),
            prefix => Diagnostic::error(span, format!("the prefix of `{qualified}` is not declared"))
                .with_help(format!("declare the nsURI of its package with `xmlns:{prefix}=\"…\"`"))
                .suggesting(prefix, self.reader.prefixes()),
        }
    }
}

fn unknown_namespace(schema: &Schema, uri: &str, location: Option<&str>, span: Span) -> Diagnostic {
    if uml::current_namespace(uri).is_some() {
        return Diagnostic::error(span, "this is a UML model, and UML's metamodel was not found")
            .with_help(uml::HOW_TO_GET);
    }
    let known = schema.packages().map(|package| &schema[package].ns_uri);
    let error = Diagnostic::error(span, format!("no metamodel has the namespace `{uri}`"))
        .with_help("name the metamodel's file with `-m FILE`")
        .suggesting(uri, known);
    match location {
        Some(location) => error.with_note(format!("`xsi:schemaLocation` gives `{location}`, where none was found")),
        None => error,
    }
}

fn unknown_class(schema: &Schema, package: PackageId, name: &str, span: Span) -> Diagnostic {
    let error = Diagnostic::error(span, format!("package `{}` has no class `{name}`", schema[package].name));
    match schema.classes().find(|&class| schema[class].name == name).map(|class| &schema[schema[class].package]) {
        Some(other) => error.with_help(format!("package `{}`, of namespace `{}`, has one", other.name, other.ns_uri)),
        None => error.suggesting(name, schema[package].classifiers.iter().map(|&known| schema.name_of(known))),
    }
}

#[cold]
fn unknown_feature(schema: &Schema, class: ClassId, name: &str, span: Span) -> Diagnostic {
    let error = Diagnostic::error(span, format!("class `{}` has no feature `{name}`", schema[class].name));
    let features = || schema[class].features.iter().map(|&feature| &schema[feature]);
    if let Some(heir) = schema.subclasses(class).find(|&heir| schema[heir].feature_named(name).is_some()) {
        error.with_help(format!("its subclass `{}` has one: is an `xsi:type` missing?", schema[heir].name))
    } else if let Some(typed) = features().find(|feature| feature.is_saved() && schema.name_of(feature.ty) == name) {
        error.with_help(format!("an element is named after its feature: did you mean `{}`?", typed.name))
    } else {
        error.suggesting(name, features().map(|feature| feature.name))
    }
}

#[cold]
pub(super) fn abstract_class(schema: &Schema, class: ClassId, span: Span) -> Diagnostic {
    let heirs = schema.subclasses(class).filter(|&heir| !schema[heir].is_abstract);
    let heirs: Vec<_> = heirs.take(6).map(|heir| format!("`{}`", schema[heir].name)).collect();
    let error = Diagnostic::error(span, format!("class `{}` is abstract, so it has no objects", schema[class].name));
    if heirs.is_empty() { error } else { error.with_help(format!("name a subclass, such as {}", heirs.join(", "))) }
}
