//! What extended metadata changes in a schema: which features belong to feature maps, and how values are written.

use super::{Classifier, DataKind, Schema};
use crate::lexical::XmlSyntax;
use crate::{ClassId, DataTypeId, FeatureId, ObjectId, Store, ecore};

/// Looks up a detail of the extended metadata of a schema's object.
pub(super) type Metadata<'a> = &'a dyn Fn(ObjectId, &str) -> Option<&'a str>;

/// No real type restricts so many others in turn, and a cycle must end.
const MOST_BASES: usize = 64;

impl Store {
    /// A detail of the annotation that maps a metamodel's element to XML.
    pub fn metadata(&self, element: ObjectId, key: &str) -> Option<&str> {
        self.details(element, ecore::EXTENDED_METADATA).find(|detail| detail.1 == key).map(|detail| detail.2)
    }
}

impl Schema {
    /// Whether a feature is a feature map: a list of entries, each with a feature and its value.
    pub fn is_feature_map(&self, feature: FeatureId) -> bool {
        self[feature].many && self[feature].data_type().is_some_and(|ty| self[ty].kind == DataKind::Entry)
    }

    /// The feature maps that list a feature's values, innermost first.
    pub fn groups_of(&self, feature: FeatureId) -> impl Iterator<Item = FeatureId> {
        std::iter::successors(self[feature].group, |&group| self[group].group)
    }

    /// Makes the data types from `first` on read and write as the XML Schema types that they restrict.
    pub(super) fn inherit_syntax(&mut self, first: usize, metadata: Metadata) {
        let new = (first as u32..self.data_types.len() as u32).map(DataTypeId);
        for id in new.clone() {
            let is_xml = self[self[id].package].ns_uri == ecore::XML_TYPE_NS_URI;
            let is_compound = ["memberTypes", "itemType"].iter().any(|key| metadata(self[id].object, key).is_some());
            let base = metadata(self[id].object, "baseType").and_then(|name| self.named_in_xml(id, name, metadata));
            let data_type = &mut self.data_types[id.index()];
            data_type.base = base.filter(|_| data_type.kind != DataKind::Enum);
            if is_xml {
                data_type.xml_syntax = Some(XmlSyntax::of(&data_type.name));
            } else if is_compound && matches!(data_type.kind, DataKind::Any | DataKind::Opaque) {
                data_type.xml_syntax = Some(XmlSyntax::Collapsed);
            }
        }
        for id in new {
            let is_own = |&base: &DataTypeId| self[base].xml_syntax.is_some() || self[base].base.is_none();
            let base = self.bases(id).find(is_own);
            if let Some(base) = base.filter(|_| self[id].xml_syntax.is_none()) {
                let base = self[base].clone();
                let data_type = &mut self.data_types[id.index()];
                data_type.primitive &= data_type.kind == base.kind;
                (data_type.kind, data_type.xml_syntax, data_type.literals) =
                    (base.kind, base.xml_syntax, base.literals);
            }
        }
    }

    /// The types that a data type restricts, nearest first.
    pub fn bases(&self, data_type: DataTypeId) -> impl Iterator<Item = DataTypeId> {
        std::iter::successors(self[data_type].base, |&base| self[base].base).take(MOST_BASES)
    }

    /// The data type that another calls `namespace#name`, or just `name` within its own package.
    fn named_in_xml(&self, user: DataTypeId, qualified: &str, metadata: Metadata) -> Option<DataTypeId> {
        let (package, name) = match qualified.rsplit_once('#') {
            Some((ns_uri, name)) if self[self[user].package].ns_uri != ns_uri => (self.package_at(ns_uri)?, name),
            Some((_, name)) => (self[user].package, name),
            None => (self[user].package, qualified),
        };
        self[package].classifiers.iter().find_map(|&classifier| match classifier {
            Classifier::Data(id) if metadata(self[id].object, "name").unwrap_or(&self[id].name) == name => Some(id),
            _ => None,
        })
    }

    /// Puts each derived feature of a class into the feature map that it names, or into that of mixed content.
    pub(super) fn form_groups(&mut self, class: ClassId, metadata: Metadata) {
        let lineage = ecore::lineage(class, |class| self[class].supertypes.clone());
        let features = lineage.iter().flat_map(|&class| &self[class].own_features);
        let maps: Vec<_> = features.copied().filter(|&feature| self.is_feature_map(feature)).collect();
        for member in if maps.is_empty() { Vec::new() } else { self[class].own_features.clone() } {
            let object = self[member].object;
            let is_content = matches!(metadata(object, "kind"), Some("element" | "group" | "elementWildcard"));
            let group = metadata(object, "group").map(|group| group.rsplit_once('#').map_or(group, |(_, name)| name));
            let Some(name) = group.or(is_content.then_some(":mixed")).filter(|_| self[member].derived) else {
                continue;
            };
            let is_named = |&map: &FeatureId| metadata(self[map].object, "name").unwrap_or(&self[map].name) == name;
            let closes_cycle = |&map: &FeatureId| map == member || self.groups_of(map).any(|outer| outer == member);
            self.features[member.index()].group = maps.iter().copied().find(is_named).filter(|map| !closes_cycle(map));
        }
    }
}
