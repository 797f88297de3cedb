//! What a search must keep to, beyond multiplicities, for UML2 to read a model back as it was built.

use rustc_hash::FxHashSet;

use crate::{ClassId, DataTypeId, Datum, FeatureId, FeatureKind, ObjectId, ResourceId, Schema, Store, ecore};

/// What most models are made of. A search turns to the other classes where a program or a profile names them.
const USUAL_CLASSES: &str = "Model Package Class Interface DataType PrimitiveType Enumeration EnumerationLiteral Property \
    Operation Parameter Association Generalization InterfaceRealization Dependency Comment LiteralInteger \
    LiteralUnlimitedNatural LiteralString";
const USUAL_FEATURES: &str = "name packagedElement ownedAttribute ownedOperation ownedParameter ownedLiteral \
    generalization type body value";

/// A way in which a model is not one that a search may give: the object, perhaps a feature, and what is wrong.
pub type Misfit = (ObjectId, Option<FeatureId>, &'static str);

impl Schema {
    /// Whether a search builds objects of a class in a UML model. Profiles are applied afterwards.
    pub fn is_searched_in_uml(&self, class: ClassId) -> bool {
        self[class].package != ecore::PACKAGE_ID && Some(class) != self.uml_class("ProfileApplication")
    }

    pub fn usual_uml_classes(&self) -> impl Iterator<Item = ClassId> {
        USUAL_CLASSES.split_whitespace().filter_map(|name| self.uml_class(name))
    }

    pub fn is_usual_in_uml(&self, feature: FeatureId) -> bool {
        USUAL_FEATURES.split_whitespace().any(|name| self[feature].name == name)
    }

    /// Whether a reference of one class takes objects of another, where a subclass has narrowed its type.
    pub fn admits(&self, class: ClassId, reference: FeatureId, target: ClassId) -> bool {
        let mut narrowed = self.uml.narrowed.iter().filter(|it| it.1 == reference && self.conforms(class, it.0));
        narrowed.all(|it| self.conforms(target, it.2))
    }

    /// The types of UML's library that a reference may lead to: `String`, `Integer` and so on, for a `type`.
    pub fn primitive_types_for(&self, reference: FeatureId) -> &[ObjectId] {
        let is_type = self.is_uml(self[reference].owner) && self[reference].name == "type";
        let takes_them =
            || self.uml_class("PrimitiveType").zip(self[reference].class()).is_some_and(|(a, b)| self.conforms(a, b));
        if is_type && takes_them() { &self.uml.primitive_types } else { &[] }
    }

    /// Whether a data type is UML's natural numbers with `*`, which is -1.
    pub fn is_unlimited_natural(&self, data_type: DataTypeId) -> bool {
        let data_type = &self[data_type];
        data_type.name == "UnlimitedNatural" && self.is_of_uml2(data_type.package)
    }

    /// The references of which an application of a stereotype sets just one, if it has a choice.
    pub fn alternative_bases(&self, class: ClassId) -> &[FeatureId] {
        let bases = self.stereotype(class).map(|stereotype| &stereotype.bases[..]);
        bases.filter(|bases| bases.iter().all(|&base| self[base].lower == 0)).unwrap_or_default()
    }
}

impl Store {
    pub fn uml_misfits(&self, resource: ResourceId) -> Vec<Misfit> {
        let (schema, mut found, mut applied) = (self.schema(), Vec::new(), FxHashSet::default());
        for object in self.descendants_of(resource) {
            let class = self.class_of(object);
            for (feature, definition, values) in self.assigned(object) {
                let misfit = |value: Datum| self.misfit(object, feature, &value);
                found.extend(values.iter().find_map(misfit).map(|fault| (object, Some(feature), fault)));
                let is_base = schema.is_base(class, feature);
                if is_base && definition.is_reference() && !applied.insert((class, values.first())) {
                    found.push((object, Some(feature), "applies a stereotype that its element already has"));
                }
            }
            let bases = schema.alternative_bases(class);
            if !bases.is_empty() && bases.iter().filter(|&&base| self.is_set(object, base)).count() != 1 {
                let base =
                    bases.iter().find(|&&base| self.is_set(object, base)).or(bases.get(object.index() % bases.len()));
                found.push((object, base.copied(), "must be applied to one element"));
            }
            if self.is_a(object, "Generalization") && self.closes_a_cycle(object) {
                found.push((object, schema[class].feature_named("general"), "makes a classifier inherit from itself"));
            }
        }
        found
    }

    fn misfit(&self, object: ObjectId, feature: FeatureId, value: &Datum) -> Option<&'static str> {
        let schema = self.schema();
        let Some(target) = value.as_object() else {
            let is_natural = schema[feature].data_type().is_some_and(|it| schema.is_unlimited_natural(it));
            return (is_natural && value.as_int() < Some(-1)).then_some("has a negative natural number");
        };
        let lacks = |superset| self.stored(object, superset).position(value).is_none();
        if !schema.admits(self.class_of(object), feature, self.class_of(target)) {
            Some("has a value of a class that it does not take")
        } else if schema[feature].is_tied && schema.supersets(feature).any(lacks) {
            Some("has a value in a subset and not in its superset")
        } else {
            (schema[feature].kind == FeatureKind::Link && self.resource_of(target).is_none())
                .then_some("refers to nothing")
        }
    }

    fn closes_a_cycle(&self, generalization: ObjectId) -> bool {
        let (mut pending, mut seen) = (self.objects_at(generalization, "general"), FxHashSet::default());
        while let Some(general) = pending.pop() {
            if Some(general) == self.container(generalization) {
                return true;
            }
            let next = self.objects_at(general, "generalization").into_iter().filter(|&it| seen.insert(it));
            pending.extend(next.flat_map(|it| self.objects_at(it, "general")));
        }
        false
    }
}
