//! What a class inherits, and where its objects keep each feature.

use motet_base::Name;

use super::{Class, ClassSet, FeatureKind, Schema};
use crate::{ClassId, ObjectId, PackageId, ecore};

impl Class {
    /// A class with no supertypes or features yet.
    pub(crate) fn new(name: Name, package: PackageId, is_abstract: bool, object: ObjectId) -> Self {
        Class {
            name,
            package,
            is_abstract,
            object,
            supertypes: Vec::new(),
            own_features: Vec::new(),
            all_supertypes: Vec::new(),
            features: Vec::new(),
            containments: Vec::new(),
            id_attribute: None,
            ancestors: ClassSet::default(),
            quick: Default::default(),
            by_name: Default::default(),
            by_text: Default::default(),
            slots: Vec::new(),
            moved_slots: Default::default(),
            child_slots: Vec::new(),
        }
    }
}

impl Schema {
    /// Completes the classes from `first` on, once their supertypes and own features are known.
    pub(crate) fn lay_out(&mut self, first: usize) {
        self.classes().skip(first).for_each(|class| self.inherit(class));
        for class in &mut self.classes[first..] {
            let slots = class.slots.iter().copied().zip(0..);
            class.moved_slots = slots.filter(|&(feature, slot)| self.features[feature.index()].slot != slot).collect();
        }
    }

    fn inherit(&mut self, id: ClassId) {
        let lineage = ecore::lineage(id, |class| self[class].supertypes.clone());
        let features: Vec<_> = lineage.iter().flat_map(|&class| self[class].own_features.iter().copied()).collect();
        let maps: Vec<_> = features.iter().filter_map(|&feature| self.groups_of(feature).last()).collect();
        let class = &mut self.classes[id.index()];
        class.ancestors = lineage.iter().copied().chain([ecore::OBJECT]).collect();
        class.all_supertypes = lineage[..lineage.len() - 1].to_vec();
        class.by_name.reserve(features.len());
        class.by_text.reserve(features.len());
        for &feature_id in &features {
            let (feature, slot) = (&mut self.features[feature_id.index()], class.slots.len() as u32);
            // Of two features with one name, EMF finds the first.
            class.by_name.entry(feature.name).or_insert(feature_id);
            class.by_text.entry(feature.name.as_str()).or_insert(feature_id);
            if feature.owner == id {
                feature.slot = slot;
            }
            if feature.kind != FeatureKind::Container {
                class.slots.push(feature_id);
            }
            let owns = feature.kind == FeatureKind::Containment && (!feature.derived || feature.group.is_some());
            if owns {
                class.containments.push(feature_id);
            }
            if owns && feature.group.is_none() || maps.contains(&feature_id) {
                class.child_slots.push(slot);
            }
            if feature.is_id && class.id_attribute.is_none() {
                class.id_attribute = Some(feature_id);
            }
        }
        class.features = features;
    }
}
