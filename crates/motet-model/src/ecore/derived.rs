//! The features of Ecore that EMF computes in Java.

use super::table::{DERIVES, FEATURE_ROWS};
use super::*;
use crate::{ClassId, Classifier, Datum, Element, FeatureId, ObjectId, Store};

/// Stored features that fall back on another while they hold nothing.
const WITH_FALLBACK: [FeatureId; 6] = [TYPE, SUPER_TYPES, EXCEPTIONS, INSTANCE_CLASS_NAME, INSTANCE_TYPE_NAME, LITERAL];

pub(crate) fn is_computed(feature: FeatureId) -> bool {
    FEATURE_ROWS.get(feature.index()).is_some_and(|row| row.flags & DERIVES != 0) || WITH_FALLBACK.contains(&feature)
}

/// The values of a computed feature that holds nothing itself.
pub(crate) fn derive(store: &Store, object: ObjectId, feature: FeatureId) -> Vec<Datum> {
    let bound = |feature| store.get(object, feature).as_int().unwrap_or_default();
    let written = |feature| store.stored(object, feature).first();
    let value = match feature {
        MANY => (bound(UPPER_BOUND) > 1 || bound(UPPER_BOUND) == -1).into(),
        REQUIRED => (bound(LOWER_BOUND) >= 1).into(),
        CONTAINER => store.target(object, OPPOSITE).is_some_and(|opposite| store.flag(opposite, CONTAINMENT)).into(),
        LITERAL => written(NAME),
        INSTANCE_TYPE_NAME => written(INSTANCE_CLASS_NAME),
        INSTANCE_CLASS_NAME => written(INSTANCE_TYPE_NAME).as_str().map_or(Datum::Null, |name| erased(name).into()),
        INSTANCE_CLASS => Datum::Null,
        CLASSIFIER_DEFAULT | FEATURE_DEFAULT => default_value(store, object),
        _ => return derive_objects(store, object, feature).into_iter().map(Datum::Object).collect(),
    };
    if value.is_null() { Vec::new() } else { vec![value] }
}

fn derive_objects(store: &Store, object: ObjectId, feature: FeatureId) -> Vec<ObjectId> {
    let list = |object, feature| store.values(object, feature).objects().collect::<Vec<_>>();
    let classes = || lineage(object, |class| list(class, SUPER_TYPES));
    let inherited = |feature| classes().into_iter().flat_map(|class| list(class, feature)).collect::<Vec<_>>();
    let only = |class, objects: Vec<_>| objects.into_iter().filter(|&object| store.is_kind_of(object, class)).collect();
    let flagged = |flag| inherited(STRUCTURAL_FEATURES).into_iter().filter(move |&feature| store.flag(feature, flag));
    let erasures = |feature, any| list(object, feature).into_iter().map(|ty| erasure(store, ty, any)).collect();
    let (any_object, any_value) = (Classifier::Class(OBJECT), Classifier::Data(JAVA_OBJECT));
    match feature {
        TYPE if store.is_kind_of(object, REFERENCE) => erasures(TYPED_GENERIC_TYPE, any_object),
        TYPE => erasures(TYPED_GENERIC_TYPE, any_value),
        SUPER_TYPES => erasures(GENERIC_SUPER_TYPES, any_object),
        EXCEPTIONS => erasures(GENERIC_EXCEPTIONS, any_value),
        RAW_TYPE => vec![erasure(store, object, any_value)],
        ATTRIBUTE_TYPE => only(DATA_TYPE, list(object, TYPE)),
        REFERENCE_TYPE => only(CLASS, list(object, TYPE)),
        ATTRIBUTES => only(ATTRIBUTE, list(object, STRUCTURAL_FEATURES)),
        REFERENCES => only(REFERENCE, list(object, STRUCTURAL_FEATURES)),
        ALL_ATTRIBUTES => only(ATTRIBUTE, inherited(STRUCTURAL_FEATURES)),
        ALL_REFERENCES => only(REFERENCE, inherited(STRUCTURAL_FEATURES)),
        ALL_STRUCTURAL_FEATURES => inherited(STRUCTURAL_FEATURES),
        ALL_OPERATIONS => inherited(OPERATIONS),
        ALL_GENERIC_SUPER_TYPES => inherited(GENERIC_SUPER_TYPES),
        ALL_CONTAINMENTS => flagged(CONTAINMENT).collect(),
        ID_ATTRIBUTE => flagged(ID).take(1).collect(),
        ALL_SUPER_TYPES => classes().into_iter().filter(|&class| class != object).collect(),
        _ => Vec::new(),
    }
}

/// The classifier of a generic type, that of its parameter's first bound, or else `any`.
fn erasure(store: &Store, generic_type: ObjectId, any: Classifier) -> ObjectId {
    let wider = |&ty: &ObjectId| match store.target(ty, GENERIC_PARAMETER) {
        Some(parameter) => store.target(parameter, BOUNDS),
        None => store.target(ty, GENERIC_UPPER_BOUND),
    };
    // Bounds may form a cycle.
    const MOST_BOUNDS: usize = 64;
    let mut types = std::iter::successors(Some(generic_type), wider).take(MOST_BOUNDS);
    types.find_map(|ty| store.target(ty, GENERIC_CLASSIFIER)).unwrap_or_else(|| store.schema().object_of(any))
}

/// A Java type's name without its type arguments.
fn erased(name: &str) -> String {
    match (name.find('<'), name.rfind('>')) {
        (Some(open), Some(close)) if open < close => format!("{}{}", name[..open].trim_end(), &name[close + 1..]),
        _ => name.to_owned(),
    }
}

fn default_value(store: &Store, object: ObjectId) -> Datum {
    let schema = store.schema();
    match schema.element(object) {
        Some(Element::Feature(feature)) => schema[feature].default.clone(),
        Some(Element::Classifier(Classifier::Data(data_type))) => schema[data_type].default(),
        _ => Datum::Null,
    }
}

impl Store {
    /// The annotations of a metamodel's element that have this source.
    pub fn annotations(&self, element: ObjectId, source: &str) -> impl Iterator<Item = ObjectId> {
        let annotations = self.stored(element, ANNOTATIONS).into_objects();
        annotations.filter(move |&annotation| self.text(annotation, SOURCE) == Some(source))
    }

    /// The details of those annotations: the entry, its key and its value.
    pub fn details(&self, element: ObjectId, source: &str) -> impl Iterator<Item = (ObjectId, &str, &str)> {
        let entries =
            self.annotations(element, source).flat_map(|annotation| self.stored(annotation, DETAILS).into_objects());
        let text = |entry, feature| self.text(entry, feature).unwrap_or_default();
        entries.map(move |entry| (entry, text(entry, DETAIL_KEY), text(entry, DETAIL_VALUE)))
    }

    /// Whether a class stands for the entries of an `EMap`.
    pub fn is_map_entry(&self, class: ClassId) -> bool {
        self.text(self.schema()[class].object, INSTANCE_CLASS_NAME) == Some(MAP_ENTRY)
    }
}
