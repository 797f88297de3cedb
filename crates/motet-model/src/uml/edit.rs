//! Changing a model as UML2 does: a value of a subset joins its supersets, and a derived feature is written through to
//! what it is derived from.

use crate::{Datum, FeatureId, FeatureKind, ObjectId, Refusal, ResourceId, Store};

/// The derived lists that can be added to. The store lists them itself, so that a program can hold one and change it.
pub(super) const VIEWS: [(&str, &str); 8] = [
    ("Package", "ownedType"),
    ("Package", "nestedPackage"),
    ("Package", "ownedStereotype"),
    ("EncapsulatedClassifier", "ownedPort"),
    ("Activity", "node"),
    ("Activity", "group"),
    ("Classifier", "general"),
    ("Class", "superClass"),
];

/// The single derived values that stand for a container, each with that one's list.
const PLACES: [(&str, &str, &str); 4] = [
    ("Type", "package", "ownedType"),
    ("Package", "nestingPackage", "nestedPackage"),
    ("ActivityNode", "activity", "node"),
    ("ActivityGroup", "inActivity", "group"),
];

/// The single derived values that stand for a literal, each with the literal's place and its class.
const LITERALS: [(&str, &str, &str); 3] = [
    ("lower", "lowerValue", "LiteralInteger"),
    ("upper", "upperValue", "LiteralUnlimitedNatural"),
    ("default", "defaultValue", "LiteralString"),
];

pub(super) fn is_written_through(class: &str, feature: &str) -> bool {
    PLACES.iter().any(|place| (place.0, place.1) == (class, feature))
        || class != "Operation" && LITERALS.iter().any(|literal| literal.0 == feature)
        || (class, feature) == ("Property", "isComposite")
}

/// The containments behind a view, or none for a view of generalizations.
fn behind(view: &str) -> &'static [&'static str] {
    match view {
        "ownedPort" => &["ownedAttribute"],
        "node" => &["structuredNode", "ownedNode"],
        "group" => &["structuredNode", "ownedGroup"],
        "general" | "superClass" => &[],
        _ => &["packagedElement"],
    }
}

impl Store {
    /// The containment that takes an object of a class when it is added to a derived list.
    pub fn containment_behind(&self, view: FeatureId, class: crate::ClassId) -> Option<FeatureId> {
        let (schema, view) = (self.schema(), &self.schema()[view]);
        let names = behind(&view.name).iter().filter(|_| view.computed && view.is_tied);
        let mut containments = names.filter_map(|name| schema[view.owner].feature_named(name));
        containments.find(|&it| schema[it].class().is_some_and(|held| schema.conforms(class, held)))
    }

    pub(crate) fn view(&self, object: ObjectId, view: FeatureId) -> Vec<Datum> {
        let all: Vec<_> = match behind(&self.schema()[view].name) {
            [] => self
                .objects_at(object, "generalization")
                .iter()
                .flat_map(|&it| self.objects_at(it, "general"))
                .collect(),
            containments => containments.iter().rev().flat_map(|name| self.objects_at(object, name)).collect(),
        };
        all.into_iter().map(Datum::from).filter(|value| self.fits(view, value)).collect()
    }

    /// Whether the value was new to the view.
    pub(crate) fn add_to_view(&mut self, object: ObjectId, view: FeatureId, value: Datum) -> Result<bool, Refusal> {
        let Some(member) = value.as_object() else { return Ok(false) };
        if let Some(containment) = self.containment_behind(view, self.class_of(member)) {
            return self.add(object, containment, value);
        }
        if !behind(&self.schema()[view].name).is_empty() || self.view(object, view).contains(&value) {
            return Ok(false);
        }
        let Some(generalization) = self.create_at(object, "generalization", "Generalization") else { return Ok(false) };
        self.write_at(generalization, "general", value).map(|()| true)
    }

    pub(crate) fn remove_from_view(&mut self, object: ObjectId, view: FeatureId, member: ObjectId) {
        let generalizations = self.objects_at(object, "generalization").into_iter();
        let parts: Vec<_> = match behind(&self.schema()[view].name) {
            [] => generalizations.filter(|&it| self.objects_at(it, "general") == [member]).collect(),
            _ => vec![member],
        };
        parts.into_iter().for_each(|part| self.detach(part));
    }

    /// Assigns a single derived value.
    pub(crate) fn write_through(&mut self, object: ObjectId, feature: FeatureId, value: Datum) -> Result<(), Refusal> {
        let definition = &self.schema()[feature];
        let (name, class) = (definition.name, definition.class());
        if let Some(&(.., list)) = PLACES.iter().find(|place| name == place.1) {
            let is_there =
                self.container(object).zip(class).is_some_and(|(outer, class)| self.is_kind_of(outer, class));
            match value.as_object() {
                Some(outer) if outer == object || self.ancestors(outer).any(|it| it == object) => {
                    return Err(Refusal::Cycle);
                }
                Some(outer) => self.write_at(outer, list, object.into())?,
                None if is_there => self.detach(object),
                None => {}
            }
        } else if let Some(&(_, place, class)) = LITERALS.iter().find(|literal| name == literal.0) {
            if value.is_null() {
                return self.write_at(object, place, value);
            }
            let literal = self.objects_at(object, place).pop().filter(|&old| self.is_a(old, class));
            if let Some(literal) = literal.or_else(|| self.create_at(object, place, class)) {
                self.write_at(literal, "value", value)?;
            }
        } else if let Some(aggregation) = self.class(object).feature_named("aggregation") {
            let kind = if value == true.into() { "composite" } else { "none" };
            let kind = self.schema()[aggregation].data_type().and_then(|it| self.schema().parse(it, kind));
            self.set(object, aggregation, kind.unwrap_or_default())?;
        }
        Ok(())
    }

    /// A new object of a class of UML, in the containment of another that has a name.
    pub fn create_at(&mut self, owner: ObjectId, containment: &str, class: &str) -> Option<ObjectId> {
        let (feature, class) = (self.class(owner).feature_named(containment)?, self.schema().uml_class(class)?);
        let child = self.create(class, self.home(owner));
        self.set_span(child, self.span(owner));
        self.write(owner, feature, child.into()).ok().map(|()| child)
    }

    /// Sets the feature that has a name, or adds to it.
    pub fn write_at(&mut self, object: ObjectId, name: &str, value: Datum) -> Result<(), Refusal> {
        self.class(object).feature_named(name).map_or(Ok(()), |feature| self.write(object, feature, value))
    }

    fn write(&mut self, object: ObjectId, feature: FeatureId, value: Datum) -> Result<(), Refusal> {
        if self.schema()[feature].many {
            self.add(object, feature, value).map(drop)
        } else {
            self.set(object, feature, value)
        }
    }

    /// Puts a value that a feature has gained into the feature's supersets.
    pub(crate) fn join_supersets(&mut self, object: ObjectId, subset: FeatureId, member: ObjectId) {
        for superset in self.schema().supersets(subset).collect::<Vec<_>>() {
            let closes_cycle = self.schema()[superset].kind == FeatureKind::Containment
                && (member == object || self.ancestors(object).any(|outer| outer == member));
            if !closes_cycle && !self.is_proxy(member) && !self.contains(object, superset, &member.into()) {
                // Only an element of a library refuses, and that stays as it is.
                let _ = self.write(object, superset, member.into());
            }
        }
    }

    /// Takes a value that a feature has lost out of the feature's subsets.
    pub(crate) fn leave_subsets(&mut self, object: ObjectId, superset: FeatureId, value: &Datum) {
        let subsets = self.schema().uml.subsets.iter().filter(|pair| pair.1 == superset);
        for subset in subsets.map(|pair| pair.0).collect::<Vec<_>>() {
            let _ = self.remove(object, subset, value);
        }
    }

    /// Completes the supersets in a model whose values were [put](Store::put).
    pub fn complete_supersets(&mut self, resource: ResourceId) {
        let schema = self.schema().clone();
        if schema.uml().is_none() {
            return;
        }
        for object in self.descendants_of(resource).collect::<Vec<_>>() {
            let features = schema[self.class_of(object)].features.iter();
            for &subset in features.filter(|&&it| schema[it].is_tied && !schema[it].derived) {
                for member in self.stored(object, subset).objects().collect::<Vec<_>>() {
                    self.join_supersets(object, subset, member);
                }
            }
        }
    }
}
