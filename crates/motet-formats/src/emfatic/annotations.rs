//! Annotations, and the labels that stand for their sources.

use ecow::EcoString;
use motet_base::{Parser as _, Result, Span};
use motet_model::ObjectId;
use motet_model::ecore::*;
use rustc_hash::FxHashMap;

use super::parse::Parser;
use super::vocabulary::{LABEL_DEFINITIONS, LABELS};

/// An annotation as it is written, before the element that it belongs to.
pub struct Annotation {
    source: EcoString,
    details: Vec<Detail>,
    span: Span,
}

struct Detail {
    key: EcoString,
    value: EcoString,
    /// That of the value.
    span: Span,
}

/// The sources that labels stand for, by the label in lower case.
pub struct Labels(FxHashMap<EcoString, EcoString>);

impl Default for Labels {
    fn default() -> Self {
        Labels(LABELS.iter().map(|&(label, source)| (label.to_lowercase().into(), source.into())).collect())
    }
}

impl Parser<'_> {
    pub fn annotations(&mut self) -> Result<Vec<Annotation>> {
        let mut annotations = Vec::new();
        while self.tokens.eat("@") {
            let start = self.tokens.previous();
            let source = self.text_or_path()?;
            let details = if self.tokens.eat("(") { self.list_until(")", Self::detail)? } else { Vec::new() };
            annotations.push(Annotation { source, details, span: self.tokens.since(start) });
        }
        Ok(annotations)
    }

    fn detail(&mut self) -> Result<Detail> {
        let key = self.text_or_path()?;
        self.tokens.expect("=")?;
        let start = self.tokens.span();
        Ok(Detail { key, value: self.text_or_path()?, span: self.tokens.since(start) })
    }

    pub fn annotate(&mut self, element: ObjectId, annotations: Vec<Annotation>) {
        for annotation in annotations {
            let label = annotation.source.to_lowercase();
            if label == "namespace" && self.store.is_kind_of(element, PACKAGE) {
                self.set_namespace(element, annotation.details);
            } else {
                let source = self.labels.0.get(&label).cloned().unwrap_or(annotation.source);
                self.add_annotation(element, Annotation { source, ..annotation });
            }
        }
    }

    fn set_namespace(&mut self, package: ObjectId, details: Vec<Detail>) {
        for Detail { key, value, .. } in details {
            match key.to_lowercase().as_str() {
                "uri" => self.store.put(package, NS_URI, value.into()),
                "prefix" => self.store.put(package, NS_PREFIX, value.into()),
                _ => {}
            }
        }
    }

    fn add_annotation(&mut self, element: ObjectId, Annotation { source, details, span }: Annotation) {
        let annotation = self.store.create_child(element, ANNOTATIONS, ANNOTATION, span);
        let mut entries = FxHashMap::default();
        for Detail { key, value, span } in details {
            if source == LABEL_DEFINITIONS {
                self.labels.0.entry(key.to_lowercase()).or_insert_with(|| value.clone());
            }
            let entry = *entries
                .entry(key.clone())
                .or_insert_with(|| self.store.create_child(annotation, DETAILS, DETAIL, span));
            self.store.put(entry, DETAIL_KEY, key.into());
            self.store.put(entry, DETAIL_VALUE, value.replace("\\\"", "\"").into());
        }
        self.store.put(annotation, SOURCE, source.into());
    }
}
