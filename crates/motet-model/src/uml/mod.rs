//! What UML2 keeps in Java and a store must know: how features are tied together, and which classes are stereotypes.
//!
//! Derived features and operations are not here. They are OCL, in `motet-uml`.

mod edit;
mod files;
mod profiles;
mod searches;
mod tables;

pub use files::{HOW_TO_GET, NS_URI, STANDARD_NS_URI, TYPES_NS_URI, current_namespace, own_file, pathmap};
pub(crate) use tables::Tables;
pub use tables::{Stereotype, related};

use crate::{ClassId, Classifier, FeatureId, ObjectId, PackageId, Schema, Store};

/// The source of the annotations that tie a profile to its definition.
pub const ANNOTATION: &str = "http://www.eclipse.org/uml2/2.0.0/UML";

impl Schema {
    /// UML's package, if it is loaded.
    #[inline]
    pub fn uml(&self) -> Option<PackageId> {
        self.uml.package
    }

    pub fn is_uml(&self, class: ClassId) -> bool {
        self.uml() == Some(self[class].package)
    }

    /// Whether a package comes with UML2, as UML's own, its primitive types and its standard profile do.
    pub fn is_of_uml2(&self, package: PackageId) -> bool {
        self[package].ns_uri.starts_with(files::NS_START)
    }

    pub fn uml_class(&self, name: &str) -> Option<ClassId> {
        self.uml.classes.get(name).copied()
    }

    /// What a class of a profile's definition stands for, if that is a stereotype.
    pub fn stereotype(&self, class: ClassId) -> Option<&Stereotype> {
        self.uml.stereotypes.get(&class)
    }

    /// Whether a feature leads from the applications of a stereotype to their elements.
    pub fn is_base(&self, stereotype: ClassId, feature: FeatureId) -> bool {
        self.stereotype(stereotype).is_some_and(|it| it.bases.contains(&feature))
    }

    /// The stereotypes of a package.
    pub fn stereotypes_in(&self, package: PackageId) -> impl Iterator<Item = (ClassId, &Stereotype)> {
        self[package].classifiers.iter().filter_map(|&classifier| match classifier {
            Classifier::Class(class) => Some((class, self.stereotype(class)?)),
            Classifier::Data(_) => None,
        })
    }

    /// Whether a package is the Ecore form of a profile, or part of that.
    pub fn is_profile(&self, package: PackageId) -> bool {
        self.uml.definitions.contains(&package)
    }

    /// Whether what a containment holds are members of its namespace. An activity's nodes, for one, are not.
    pub fn holds_members(&self, containment: FeatureId) -> bool {
        self.uml.member_containments.contains(&containment)
    }

    /// The stored features that must hold all values of a stored feature of UML.
    pub fn supersets(&self, feature: FeatureId) -> impl Iterator<Item = FeatureId> {
        self.uml.subsets.iter().filter(move |pair| pair.0 == feature).map(|pair| pair.1)
    }
}

impl Store {
    /// Whether an object is of the UML class with this name, or of a subclass.
    pub fn is_a(&self, object: ObjectId, uml_class: &str) -> bool {
        self.schema().uml_class(uml_class).is_some_and(|class| self.is_kind_of(object, class))
    }

    /// What an object stores under a name. It is nothing if the object has no such feature.
    pub fn objects_at(&self, object: ObjectId, name: &str) -> Vec<ObjectId> {
        let feature = self.class(object).feature_named(name);
        feature.map(|feature| self.stored(object, feature).objects().collect()).unwrap_or_default()
    }

    pub fn text_at(&self, object: ObjectId, name: &str) -> Option<&str> {
        self.text(object, self.class(object).feature_named(name)?)
    }
}
