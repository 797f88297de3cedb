//! What can go wrong in the objects of each class, worked out once for a schema.

use std::sync::OnceLock;

use super::facets::Facets;
use crate::{FeatureId, FeatureKind, ObjectId, Store, ecore};

/// A schema's plans, each made when first needed.
#[derive(Default)]
pub(crate) struct Plans(OnceLock<Vec<OnceLock<Plan>>>);

/// A schema is cloned in order to be extended, so the copy starts afresh.
impl Clone for Plans {
    fn clone(&self) -> Self {
        Plans::default()
    }
}

pub(super) struct Plan {
    /// One for each feature that can break a rule.
    pub checks: Vec<Check>,
    /// Ecore's own rules apply too.
    pub is_of_ecore: bool,
}

pub(super) struct Check {
    pub feature: FeatureId,
    pub may_be_derived: bool,
    /// Its values are objects, which may be unresolved.
    pub has_targets: bool,
    /// Nothing else can be wrong with it, and most stores have no proxy.
    pub is_only_for_proxies: bool,
    /// The features that tell the objects of this list apart.
    pub keys: Vec<FeatureId>,
    pub facets: Option<Facets>,
}

impl Plan {
    #[inline]
    pub fn of(store: &Store, object: ObjectId) -> &Plan {
        let (schema, class) = (store.schema(), store.class_of(object));
        let plans = schema.plans.0.get_or_init(|| schema.classes().map(|_| OnceLock::new()).collect());
        plans[class.index()].get_or_init(|| Plan {
            checks: schema[class].features.iter().filter_map(|&feature| Check::of(store, feature)).collect(),
            is_of_ecore: schema.conforms(class, ecore::MODEL_ELEMENT) || schema.conforms(class, ecore::GENERIC_TYPE),
        })
    }
}

impl Check {
    fn of(store: &Store, feature: FeatureId) -> Option<Check> {
        let schema = store.schema();
        let definition = &schema[feature];
        let is_bounded = definition.lower > 0 || definition.many && definition.upper.is_some();
        // Ecore's and UML's computed lists only repeat what is checked where it is stored.
        let is_view = definition.derived
            && (schema[definition.owner].package == ecore::PACKAGE_ID || schema.is_uml(definition.owner));
        let has_targets = matches!(definition.kind, FeatureKind::Link | FeatureKind::Containment) && !is_view;
        let facets = definition.data_type().and_then(|data_type| Facets::of(store, schema[data_type].object));
        // EMF gives every package a factory, which no file holds.
        if !is_bounded && !has_targets && facets.is_none() || feature == ecore::FACTORY_INSTANCE {
            return None;
        }
        let keys = match definition.class().filter(|&class| store.is_map_entry(class)) {
            _ if !definition.many => Vec::new(),
            Some(entry) => schema[entry].feature_named("key").into_iter().collect(),
            None => definition.keys.clone(),
        };
        let is_annotated =
            !store.stored(definition.object, ecore::ANNOTATIONS).is_empty() && !schema.is_uml(definition.owner);
        let may_be_derived = !definition.computed && definition.group.is_none() && (definition.derived || is_annotated);
        let is_two_way = definition.kind == FeatureKind::Link && definition.opposite.is_some();
        let is_only_for_proxies = !is_bounded && !is_two_way && keys.is_empty() && facets.is_none();
        Some(Check { feature, may_be_derived, has_targets, is_only_for_proxies, keys, facets })
    }
}
