//! Metamodels, compiled to tables.

mod class_set;
mod compile;
mod data_type;
mod layout;
mod metadata;

use std::ops::Index;

use ecow::EcoString;
use motet_base::Name;
use rustc_hash::FxHashMap;

pub use class_set::ClassSet;
pub use data_type::{DataKind, DataType, Literal};

use crate::store::Heap;
use crate::{ClassId, DataTypeId, Datum, FeatureId, LiteralId, ObjectId, PackageId, ResourceId};

/// Every metamodel that a job knows, Ecore first. Index it with any id: `schema[class].name`.
///
/// The metamodels are also here as models of Ecore, which any [`Store`](crate::Store) can read: that is what
/// `eClass()` gives, and where annotations and operations are found. An ill-formed metamodel compiles all the same,
/// as in EMF.
#[derive(Clone, Default)]
pub struct Schema {
    pub(crate) packages: Vec<Package>,
    pub(crate) classes: Vec<Class>,
    pub(crate) features: Vec<Feature>,
    pub(crate) data_types: Vec<DataType>,
    pub(crate) literals: Vec<Literal>,
    pub(crate) heap: Heap,
    pub(crate) plans: crate::validate::Plans,
    pub(crate) uml: crate::uml::Tables,
    elements: FxHashMap<ObjectId, Element>,
}

#[derive(Clone, Debug)]
pub struct Package {
    pub name: Name,
    /// The name, where a package has no `nsURI`.
    pub ns_uri: EcoString,
    pub ns_prefix: Option<EcoString>,
    pub parent: Option<PackageId>,
    pub subpackages: Vec<PackageId>,
    pub classifiers: Vec<Classifier>,
    pub object: ObjectId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Classifier {
    Class(ClassId),
    Data(DataTypeId),
}

/// What an object of a metamodel was compiled to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    Package(PackageId),
    Classifier(Classifier),
    Feature(FeatureId),
    Literal(LiteralId),
}

#[derive(Clone, Debug)]
pub struct Class {
    pub name: Name,
    pub package: PackageId,
    /// Abstract, or an interface.
    pub is_abstract: bool,
    pub supertypes: Vec<ClassId>,
    pub own_features: Vec<FeatureId>,
    pub object: ObjectId,
    /// In the order of `eAllSuperTypes`: each class after its own supertypes.
    pub all_supertypes: Vec<ClassId>,
    /// In the order of `eAllStructuralFeatures`.
    pub features: Vec<FeatureId>,
    /// Those of `features` that hold this class's children.
    pub containments: Vec<FeatureId>,
    pub id_attribute: Option<FeatureId>,
    /// The class itself, its supertypes, and `EObject`.
    ancestors: ClassSet,
    pub(crate) quick: std::sync::OnceLock<crate::store::QuickTable>,
    by_name: FxHashMap<Name, FeatureId>,
    by_text: FxHashMap<&'static str, FeatureId>,
    /// The feature in each slot of an object.
    pub(crate) slots: Vec<FeatureId>,
    /// The slots that differ from [`Feature::slot`], as those of a second supertype do.
    pub(crate) moved_slots: FxHashMap<FeatureId, u32>,
    /// The slots that hold children, in order: containments, and feature maps in place of their members.
    pub(crate) child_slots: Vec<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FeatureKind {
    Attribute,
    /// A reference that is neither of the next two.
    Link,
    Containment,
    /// The opposite of a containment.
    Container,
}

#[derive(Clone, Debug)]
pub struct Feature {
    pub name: Name,
    pub owner: ClassId,
    pub kind: FeatureKind,
    /// A class for a reference and a data type for an attribute. Where the metamodel gives none, or one that is
    /// unresolved, it is `EObject` or `EJavaObject`.
    pub ty: Classifier,
    pub lower: u32,
    /// `None` is unbounded.
    pub upper: Option<u32>,
    pub many: bool,
    pub ordered: bool,
    pub unique: bool,
    pub changeable: bool,
    pub transient: bool,
    pub derived: bool,
    pub unsettable: bool,
    pub is_id: bool,
    pub opposite: Option<FeatureId>,
    pub keys: Vec<FeatureId>,
    /// The feature map that lists its values among others, and through which they are saved.
    pub group: Option<FeatureId>,
    /// What a single-valued attribute reads as until it is set.
    pub default: Datum,
    pub object: ObjectId,
    /// The store itself works out its value, as for Ecore's `eAllSuperTypes`.
    pub(crate) computed: bool,
    /// In UML, changing it changes other features too.
    pub(crate) is_tied: bool,
    /// The store can follow it [backwards](crate::Store::referrers).
    pub(crate) is_watched: bool,
    pub(crate) holds_plain_text: bool,
    /// Its slot in objects of its own class.
    pub(crate) slot: u32,
}

impl Class {
    #[inline]
    pub fn feature(&self, name: Name) -> Option<FeatureId> {
        self.by_name.get(&name).copied()
    }

    #[inline]
    pub fn feature_named(&self, name: &str) -> Option<FeatureId> {
        self.by_text.get(name).copied()
    }

    #[inline(never)]
    pub(crate) fn moved_slot(&self, feature: FeatureId) -> Option<usize> {
        self.moved_slots.get(&feature).map(|&slot| slot as usize)
    }
}

impl Feature {
    pub fn is_reference(&self) -> bool {
        self.kind != FeatureKind::Attribute
    }

    /// Whether it is a derived list of UML that a program can hold and change, such as `ownedType`.
    pub fn is_view(&self) -> bool {
        self.computed && self.is_tied
    }

    /// Whether it is derived, and yet a store knows what it means to give it a value.
    pub fn is_written_through(&self) -> bool {
        self.derived && self.is_tied
    }

    /// Whether changing it may change features other than its opposite, as in UML's subsets.
    pub fn is_tied(&self) -> bool {
        self.is_tied
    }

    /// Whether a store can follow it [backwards](crate::Store::referrers).
    pub fn is_watched(&self) -> bool {
        self.is_watched
    }

    /// Whether it is a single, changeable string that files write as it is and that no other feature follows.
    #[inline]
    pub fn holds_plain_text(&self) -> bool {
        self.holds_plain_text
    }

    /// Whether a model file holds its values.
    pub fn is_saved(&self) -> bool {
        !self.transient && !self.derived && self.kind != FeatureKind::Container
    }

    pub fn class(&self) -> Option<ClassId> {
        if let Classifier::Class(class) = self.ty { Some(class) } else { None }
    }

    pub fn data_type(&self) -> Option<DataTypeId> {
        if let Classifier::Data(data_type) = self.ty { Some(data_type) } else { None }
    }
}

impl Schema {
    pub fn packages(&self) -> impl DoubleEndedIterator<Item = PackageId> + use<> {
        (0..self.packages.len() as u32).map(PackageId)
    }

    pub fn classes(&self) -> impl DoubleEndedIterator<Item = ClassId> + use<> {
        (0..self.classes.len() as u32).map(ClassId)
    }

    pub fn features(&self) -> impl DoubleEndedIterator<Item = FeatureId> + use<> {
        (0..self.features.len() as u32).map(FeatureId)
    }

    /// The files of the metamodels, in the order loaded.
    pub fn resources(&self) -> impl DoubleEndedIterator<Item = ResourceId> + use<> {
        (0..self.heap.resource_count() as u32).map(|index| ResourceId(index).frozen(0))
    }

    /// The packages of one metamodel file, each before its subpackages.
    pub fn packages_in(&self, resource: ResourceId) -> impl Iterator<Item = PackageId> {
        self.packages().filter(move |&package| self.heap.home(self[package].object) == resource)
    }

    /// The first package with this namespace. One of an earlier UML2 also means the present one.
    pub fn package_at(&self, ns_uri: &str) -> Option<PackageId> {
        let at = |ns_uri: &str| self.packages().find(|&package| self[package].ns_uri == ns_uri);
        at(ns_uri).or_else(|| at(crate::uml::current_namespace(ns_uri)?))
    }

    /// The first classifier of this name directly in a package.
    pub fn classifier_in(&self, package: PackageId, name: &str) -> Option<Classifier> {
        self[package].classifiers.iter().copied().find(|&classifier| self.name_of(classifier) == name)
    }

    pub fn name_of(&self, classifier: Classifier) -> Name {
        match classifier {
            Classifier::Class(class) => self[class].name,
            Classifier::Data(data_type) => self[data_type].name,
        }
    }

    pub fn package_of(&self, classifier: Classifier) -> PackageId {
        match classifier {
            Classifier::Class(class) => self[class].package,
            Classifier::Data(data_type) => self[data_type].package,
        }
    }

    pub fn object_of(&self, classifier: Classifier) -> ObjectId {
        match classifier {
            Classifier::Class(class) => self[class].object,
            Classifier::Data(data_type) => self[data_type].object,
        }
    }

    /// The names of a package's ancestors and its own, outermost first.
    pub fn path_of(&self, package: PackageId) -> Vec<Name> {
        let outwards = std::iter::successors(Some(package), |&package| self[package].parent);
        let mut path: Vec<_> = outwards.map(|package| self[package].name).collect();
        path.reverse();
        path
    }

    pub fn element(&self, object: ObjectId) -> Option<Element> {
        self.elements.get(&object).copied()
    }

    /// Whether `class` is `ancestor` or inherits from it. Every class conforms to `EObject`.
    #[inline]
    pub fn conforms(&self, class: ClassId, ancestor: ClassId) -> bool {
        self[class].ancestors.contains(ancestor)
    }

    /// A class and all that inherit from it.
    pub fn subclasses(&self, ancestor: ClassId) -> impl Iterator<Item = ClassId> {
        self.classes().filter(move |&class| self.conforms(class, ancestor))
    }
}

macro_rules! index_by {
    ($($id:ty => $table:ident: $item:ty),*) => {$(
        impl Index<$id> for Schema {
            type Output = $item;

            #[inline]
            fn index(&self, id: $id) -> &$item {
                &self.$table[id.index()]
            }
        }
    )*};
}

index_by!(PackageId => packages: Package, ClassId => classes: Class, FeatureId => features: Feature);
index_by!(DataTypeId => data_types: DataType, LiteralId => literals: Literal);
