//! Writing a resource as XMI, in the form that EMF gives it.

mod markup;
mod prefixes;
mod references;

use std::io::Write;

use ecow::EcoString;
use motet_base::{Diagnostic, Result};
use motet_model::{
    ClassId, DataKind, Datum, Feature, FeatureId, FeatureKind, ObjectId, PackageId, ResourceId, Schema, Store, Values,
    ecore,
};

use self::markup::Markup;
use self::prefixes::Prefixes;
use self::references::References;
use crate::xml;

/// Streams a resource as XMI, or in the form of an `.ecore` file if it holds a metamodel.
///
/// References to other files are relative to the resource's path. One to an object in no resource is an error.
pub fn write_xmi(store: &Store, resource: ResourceId, out: &mut dyn Write) -> Result<()> {
    let roots: Vec<_> = store.roots(resource).collect();
    let is_ecore = !roots.is_empty() && roots.iter().all(|&root| store.class(root).package == ecore::PACKAGE_ID);
    let mut writer = Writer {
        store,
        schema: store.schema(),
        is_ecore,
        markup: Markup::new(out, is_ecore),
        prefixes: Prefixes::default(),
        references: References::new(store, resource),
        pending: Vec::new(),
        text: String::new(),
        profiles: Vec::new(),
    };
    writer.survey(&roots)?;
    writer.document(&roots)?;
    writer.markup.finish().map_err(|error| {
        let name =
            store[resource].path.as_ref().map_or(store[resource].name.to_string(), |path| path.display().to_string());
        Diagnostic::plain(format!("cannot write `{name}`: {error}"))
    })
}

struct Writer<'a> {
    store: &'a Store,
    schema: &'a Schema,
    is_ecore: bool,
    markup: Markup<'a>,
    prefixes: Prefixes,
    references: References<'a>,
    /// What is still to be written, last first. It stands in for recursion, so that any depth will do.
    pending: Vec<Step>,
    text: String,
    /// The definitions of the profiles that the model uses, which a reader cannot find by their namespaces.
    profiles: Vec<PackageId>,
}

enum Step {
    /// The values of a feature as elements, from this position on.
    Elements(ObjectId, FeatureId, usize),
    End,
}

/// Whether a file holds a feature's values under the feature's own name.
#[inline]
fn is_written(definition: &Feature, values: &Values) -> bool {
    // EMF writes no null for an attribute that cannot be unset, so its default comes back.
    let is_lost = values.is_empty() && !definition.unsettable;
    !definition.transient && definition.group.is_none() && !is_lost
}

impl Writer<'_> {
    /// Whether a feature's values are elements rather than one attribute.
    #[inline(always)]
    fn is_in_elements(&self, definition: &Feature, values: &Values) -> bool {
        match definition.kind {
            _ if values.is_empty() => !definition.many,
            FeatureKind::Containment | FeatureKind::Container => true,
            // A reader gives attributes of these names a meaning of their own.
            _ if definition.name == "href" || definition.name.starts_with("xmlns") => true,
            FeatureKind::Attribute => definition.many,
            FeatureKind::Link if self.is_ecore => values.objects().any(|target| self.references.dangles_here(target)),
            FeatureKind::Link => values.objects().any(|target| !self.references.is_local(target)),
        }
    }

    /// Finds the namespaces that the root must declare, and what cannot be written.
    fn survey(&mut self, roots: &[ObjectId]) -> Result<()> {
        let schema = self.schema;
        let mut pending = Vec::new();
        for &root in roots {
            self.prefixes.require(schema, self.store.class_of(root))?;
            let package = self.store.class(root).package;
            if schema.is_profile(package)
                && schema[package].ns_uri != motet_model::uml::STANDARD_NS_URI
                && !self.profiles.contains(&package)
            {
                self.profiles.push(package);
                self.prefixes.has_xsi = true;
            }
            pending.push(root);
            while let Some(object) = pending.pop() {
                for (feature, definition, values) in self.store.assigned(object) {
                    if !is_written(definition, &values) {
                        continue;
                    }
                    self.prefixes.check_feature(schema, feature)?;
                    let is_element = self.is_in_elements(definition, &values);
                    self.prefixes.has_xsi |= is_element && values.is_empty();
                    if is_element || definition.is_reference() {
                        for value in values.iter() {
                            pending.extend(self.survey_value(object, feature, &value, is_element)?);
                        }
                    }
                }
            }
        }
        Ok(())
    }

    /// Gives the child that a value is, if it is one.
    fn survey_value(
        &mut self,
        object: ObjectId,
        feature: FeatureId,
        value: &Datum,
        is_element: bool,
    ) -> Result<Option<ObjectId>> {
        match *value {
            Datum::Null => self.prefixes.has_xsi = true,
            Datum::Entry(ref entry) if self.is_text(entry.0) => {}
            Datum::Entry(ref entry) if self.schema.groups_of(entry.0).any(|group| group == feature) => {
                self.prefixes.check_feature(self.schema, entry.0)?;
                return self.survey_value(object, entry.0, &entry.1, true);
            }
            Datum::Object(target) if self.schema[feature].is_reference() => {
                if let Some(class) = self.class_to_name(feature, target, is_element) {
                    self.prefixes.require(self.schema, class)?;
                    self.prefixes.has_xsi |= is_element;
                }
                return match self.schema[feature].kind {
                    FeatureKind::Containment => Ok(Some(target)),
                    _ => self.references.check(object, feature, target).map(|()| None),
                };
            }
            Datum::Entry(_) => return Err(self.refusal(object, feature, "an entry for a feature outside its group")),
            _ => {}
        }
        Ok(None)
    }

    /// Whether the entries of a feature are the text of mixed content.
    fn is_text(&self, feature: FeatureId) -> bool {
        let definition = &self.schema[feature];
        definition.name == "text" && self.schema[self.schema[definition.owner].package].ns_uri == ecore::XML_TYPE_NS_URI
    }

    /// The class of a feature's value, if a reader must be told it.
    #[inline]
    fn class_to_name(&self, feature: FeatureId, target: ObjectId, is_element: bool) -> Option<ClassId> {
        let class = self.store.class_of(target);
        let declared = self.schema[feature].class().filter(|&declared| declared != class)?;
        (is_element || self.schema[declared].is_abstract && !self.references.is_local(target)).then_some(class)
    }

    fn document(&mut self, roots: &[ObjectId]) -> Result<()> {
        if roots.len() != 1 {
            self.markup.start("xmi:XMI");
            self.declare_namespaces();
        }
        for &root in roots {
            self.markup.start(self.prefixes.name(self.store.class_of(root)));
            if roots.len() == 1 {
                self.declare_namespaces();
            }
            self.object(root)?;
            while let Some(step) = self.pending.pop() {
                match step {
                    Step::Elements(object, feature, position) => self.element(object, feature, position)?,
                    Step::End => self.markup.end(),
                }
            }
        }
        if roots.len() != 1 {
            self.markup.end();
        }
        Ok(())
    }

    fn declare_namespaces(&mut self) {
        let xsi = self.prefixes.has_xsi.then_some(("xmlns:xsi", xml::XSI));
        let declared = self.prefixes.declarations();
        self.markup.declare([("xmi:version", "2.0"), ("xmlns:xmi", xml::XMI)].into_iter().chain(xsi).chain(declared));
        self.text.clear();
        for &package in &self.profiles {
            self.text.extend([&self.schema[package].ns_uri, " "]);
            self.references.write(self.schema[package].object, true, &mut self.text);
            self.text.push(' ');
        }
        if !self.text.is_empty() {
            self.markup.attribute("xsi:schemaLocation", self.text.trim_end());
        }
    }

    /// Completes an object's start tag, and schedules its contents.
    fn object(&mut self, object: ObjectId) -> Result<()> {
        let store = self.store;
        if let Some(id) = store.xmi_id(object) {
            self.markup.attribute("xmi:id", id);
        }
        let first = self.pending.len();
        for (feature, definition, values) in store.assigned(object) {
            match values {
                _ if !is_written(definition, &values) => {}
                _ if self.is_in_elements(definition, &values) => self.pending.push(Step::Elements(object, feature, 0)),
                Values::Data([Datum::Str(text)]) if self.is_string(definition) => {
                    self.markup.attribute(&definition.name, text)
                }
                _ if definition.is_reference() => self.reference_attribute(object, feature),
                _ => self.markup.attribute(&definition.name, &self.print(feature, &values.first())),
            }
            self.check_characters(object, feature)?;
        }
        if self.pending.len() == first {
            self.markup.end();
        } else {
            self.pending.push(Step::End);
            self.pending[first..].reverse();
        }
        Ok(())
    }

    fn reference_attribute(&mut self, object: ObjectId, feature: FeatureId) {
        self.text.clear();
        for target in self.store.stored(object, feature).into_objects() {
            if let Some(class) = self.class_to_name(feature, target, false) {
                self.text.extend([self.prefixes.name(class), " "]);
            }
            self.references.write(target, self.is_ecore, &mut self.text);
            self.text.push(' ');
        }
        self.markup.attribute(&self.schema[feature].name, self.text.trim_end_matches(' '));
    }

    fn element(&mut self, object: ObjectId, feature: FeatureId, position: usize) -> Result<()> {
        let values = self.store.stored(object, feature);
        if position + 1 < values.len() {
            self.pending.push(Step::Elements(object, feature, position + 1));
        }
        let (feature, value) = match values.get(position).unwrap_or_default() {
            Datum::Entry(entry) if self.is_text(entry.0) => {
                self.markup.text(&self.schema.print(&entry.1));
                return self.check_characters(object, feature);
            }
            Datum::Entry(entry) => (entry.0, entry.1.clone()),
            value => (feature, value),
        };
        let definition = &self.schema[feature];
        self.markup.start(definition.name.as_str());
        match value {
            Datum::Null => self.markup.attribute("xsi:nil", "true"),
            Datum::Object(target) if definition.is_reference() => {
                if let Some(class) = self.class_to_name(feature, target, true) {
                    self.markup.attribute("xsi:type", self.prefixes.name(class));
                }
                if definition.kind == FeatureKind::Containment && !self.store.is_proxy(target) {
                    return self.object(target);
                }
                self.text.clear();
                self.references.write(target, true, &mut self.text);
                self.markup.attribute("href", &self.text);
            }
            value => self.markup.text(&self.print(feature, &value)),
        }
        self.markup.end();
        self.check_characters(object, feature)
    }

    fn is_string(&self, attribute: &Feature) -> bool {
        attribute.data_type().is_some_and(|data_type| self.schema[data_type].kind == DataKind::String)
    }

    fn print(&self, attribute: FeatureId, value: &Datum) -> EcoString {
        self.schema.print_as(self.schema[attribute].data_type().unwrap_or(ecore::STRING), value)
    }

    #[inline]
    fn check_characters(&self, object: ObjectId, feature: FeatureId) -> Result<()> {
        let Some(c) = self.markup.refused else { return Ok(()) };
        Err(self.refusal(object, feature, &format!("the character U+{:04X}", u32::from(c))))
    }

    #[cold]
    fn refusal(&self, object: ObjectId, feature: FeatureId, what: &str) -> Diagnostic {
        let (name, class) = (self.schema[feature].name, self.store.class(object).name);
        Diagnostic::error(self.store.span(object), format!("`{class}.{name}` holds {what}, which XMI cannot express"))
    }
}
