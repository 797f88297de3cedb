//! Applications of profiles and stereotypes.
//!
//! An application of a stereotype is a root of the model that refers to its element. The element does not refer back.

use super::{ANNOTATION, STANDARD_NS_URI, related};
use crate::{
    ClassId, Classifier, Datum, Element, FeatureId, ObjectId, PackageId, Refusal, ResourceId, Schema, Store, ecore,
};

impl Schema {
    /// The reference by which an application of a stereotype would lead to an element of a class.
    pub fn base_for(&self, stereotype: ClassId, class: ClassId) -> Option<FeatureId> {
        let fits = |&base: &FeatureId| self[base].class().is_some_and(|extended| self.conforms(class, extended));
        self.stereotype(stereotype)?.bases.iter().copied().find(fits)
    }

    /// The feature for a tag. Its name is the tag's without what Java would not allow in one.
    pub fn tag(&self, class: ClassId, name: &str) -> Option<FeatureId> {
        let valid = || name.replace(|c: char| !c.is_alphanumeric() && c != '_' && c != '$', "");
        self[class].feature_named(name).or_else(|| self[class].feature_named(&valid()))
    }
}

impl Store {
    /// The applications of stereotypes to an element, in the order in which they were made.
    pub fn applications(&self, element: ObjectId) -> Vec<ObjectId> {
        self.referrers(element, |referrer, feature| self.schema().is_base(self.class_of(referrer), feature))
    }

    /// The element that an object applies a stereotype to.
    pub fn base_of(&self, application: ObjectId) -> Option<ObjectId> {
        let bases = &self.schema().stereotype(self.class_of(application))?.bases;
        bases.iter().find_map(|&base| self.target(application, base))
    }

    /// The `EPackage` that is a profile's latest definition.
    pub fn definition_of_profile(&self, profile: ObjectId) -> Option<ObjectId> {
        let contents =
            self.annotations(profile, ANNOTATION).flat_map(|it| self.stored(it, ecore::CONTENTS).into_objects());
        contents.into_iter().find(|&it| self.class_of(it) == ecore::PACKAGE).or_else(|| {
            let is_standard = self.text_at(profile, "name") == Some("StandardProfile");
            Some(self.schema()[self.schema().package_at(STANDARD_NS_URI).filter(|_| is_standard)?].object)
        })
    }

    /// The class for a stereotype, in the definition that is applied around an element or else in the latest one.
    pub fn definition_of_stereotype(&self, stereotype: ObjectId, element: Option<ObjectId>) -> Option<ClassId> {
        let profile = self.profile_around(stereotype)?;
        let applied = element.and_then(|element| self.application_of_profile(element, profile));
        let applied = applied.and_then(|application| related(self, application, ANNOTATION).pop());
        let definition = applied.filter(|&it| !self.is_proxy(it)).or_else(|| self.definition_of_profile(profile))?;
        // A profile that is also an input has a copy in the schema, and namespaces lead there.
        let (schema, package) = (self.schema(), self.schema().package_at(self.text(definition, ecore::NS_URI)?)?);
        let packages = schema.packages().filter(|&inner| outermost(schema, inner) == package);
        let is_it = |object: Option<ObjectId>| object.is_some_and(|object| self.is_same_element(object, stereotype));
        packages.flat_map(|it| schema.stereotypes_in(it)).find(|(_, it)| is_it(it.object)).map(|(class, _)| class)
    }

    /// Whether two objects are one, or the same element in two readings of a file.
    pub fn is_same_element(&self, a: ObjectId, b: ObjectId) -> bool {
        let file = |object| self[self.home(object)].path.as_ref().and_then(|path| path.file_name());
        a == b
            || a.is_meta() != b.is_meta()
                && self.xmi_id(a).is_some_and(|id| self.xmi_id(b) == Some(id))
                && file(a) == file(b)
    }

    pub fn profile_around(&self, element: ObjectId) -> Option<ObjectId> {
        self.ancestors(element).find(|&outer| self.is_a(outer, "Profile"))
    }

    /// The `ProfileApplication` of a profile in the nearest package, at or around an element, that has one.
    pub fn application_of_profile(&self, element: ObjectId, profile: ObjectId) -> Option<ObjectId> {
        let packages = std::iter::once(element).chain(self.ancestors(element));
        let applies =
            |&it: &ObjectId| self.objects_at(it, "appliedProfile").iter().any(|&it| self.is_same_element(it, profile));
        packages.flat_map(|package| self.objects_at(package, "profileApplication")).find(applies)
    }

    /// Adds a `ProfileApplication` for one of a profile's definitions.
    pub fn apply_profile(&mut self, package: ObjectId, profile: ObjectId, definition: ObjectId) -> Result<(), Refusal> {
        let application = self.create_at(package, "profileApplication", "ProfileApplication").ok_or(Refusal::Frozen)?;
        let annotation = self.create_child(application, ecore::ANNOTATIONS, ecore::ANNOTATION, self.span(package));
        self.set(annotation, ecore::SOURCE, ANNOTATION.into())?;
        self.add(annotation, ecore::ANNOTATION_REFERENCES, definition.into())?;
        self.write_at(application, "appliedProfile", profile.into())
    }

    /// What the stereotypes of a model need applied: an outermost package, a profile and its definition.
    fn needed_profiles(&self, resource: ResourceId) -> Vec<[ObjectId; 3]> {
        let schema = self.schema();
        let mut needed = Vec::new();
        for application in self.roots(resource) {
            let need = || {
                let (class, base) = (self.class_of(application), self.base_of(application)?);
                let profile = self.profile_around(schema.stereotype(class)?.object?)?;
                let package =
                    Some(self.ancestors(base).last().unwrap_or(base)).filter(|&it| self.is_a(it, "Package"))?;
                Some([package, profile, schema[outermost(schema, schema[class].package)].object])
            };
            needed.extend(need().filter(|need| !needed.contains(need)));
        }
        needed
    }

    /// Applies the profiles whose stereotypes a model uses, where that is left to be understood. The
    /// stereotypes' applications come last then.
    pub fn apply_needed_profiles(&mut self, resource: ResourceId) {
        if self.schema().uml().is_none() {
            return;
        }
        self.put_applications_last(resource);
        for [package, profile, definition] in self.needed_profiles(resource) {
            if self.application_of_profile(package, profile).is_none() {
                // A package of a library stays as it is.
                let _ = self.apply_profile(package, profile, definition);
            }
        }
    }

    /// Puts the applications of stereotypes after the other roots, since tools take the first root for the model.
    pub fn put_applications_last(&mut self, resource: ResourceId) {
        if self.schema().uml().is_some() {
            let applications =
                self.roots(resource).filter(|&root| self.schema().stereotype(self.class_of(root)).is_some());
            applications.collect::<Vec<_>>().into_iter().for_each(|application| self.add_root(resource, application));
        }
    }

    /// The `ProfileApplication`s of a model that [`Store::apply_needed_profiles`] would make just so.
    pub fn implied_profile_applications(&self, resource: ResourceId) -> Vec<ObjectId> {
        let implied = |[package, profile, definition]: [ObjectId; 3]| {
            let application = self.application_of_profile(package, profile)?;
            let is_plain = self.assigned(application).count() == 2 && self.descendants(application).count() == 1;
            (is_plain && related(self, application, ANNOTATION) == [definition]).then_some(application)
        };
        self.needed_profiles(resource).into_iter().filter_map(implied).collect()
    }

    /// A tag's value as UML2 gives it: a literal is that of the profile, not of its definition.
    pub fn tagged_value(&self, value: Datum) -> Datum {
        let Datum::Enum(literal) = value else { return value };
        self.origin_of(self.schema()[literal].object).map_or(value, Datum::from)
    }

    /// The element of a profile that a class, a data type or a literal of its definition stands for.
    fn origin_of(&self, definition: ObjectId) -> Option<ObjectId> {
        let schema = self.schema();
        related(self, definition, ANNOTATION).pop().or_else(|| match schema.element(definition)? {
            Element::Classifier(Classifier::Class(class)) => schema.stereotype(class)?.object,
            Element::Literal(literal) => {
                let enumeration = &schema[schema[literal].enumeration];
                let literals = self.objects_at(self.origin_of(enumeration.object)?, "ownedLiteral");
                let is_named = |&it: &ObjectId| self.text_at(it, "name") == Some(&schema[literal].text);
                let position = enumeration.literals.iter().position(|&it| it == literal)?;
                literals.iter().copied().find(is_named).or(literals.get(position).copied())
            }
            _ => None,
        })
    }
}

fn outermost(schema: &Schema, package: PackageId) -> PackageId {
    std::iter::successors(Some(package), |&package| schema[package].parent).last().unwrap_or(package)
}
