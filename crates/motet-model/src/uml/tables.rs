//! What the annotations of UML's metamodel and of profiles say, as tables.

use motet_base::Name;
use rustc_hash::{FxHashMap, FxHashSet};

use super::edit::{VIEWS, is_written_through};
use super::{ANNOTATION, NS_URI, STANDARD_NS_URI};
use crate::{ClassId, Classifier, Element, FeatureId, FeatureKind, ObjectId, PackageId, Schema, Store, ecore};

#[derive(Clone, Default)]
pub(crate) struct Tables {
    pub package: Option<PackageId>,
    pub classes: FxHashMap<&'static str, ClassId>,
    /// Stored features, each with a stored one that it subsets.
    pub subsets: Vec<(FeatureId, FeatureId)>,
    /// Where a class takes only some of a reference's values: the class, the reference, and the class of those.
    pub narrowed: Vec<(ClassId, FeatureId, ClassId)>,
    pub member_containments: FxHashSet<FeatureId>,
    pub primitive_types: Vec<ObjectId>,
    pub stereotypes: FxHashMap<ClassId, Stereotype>,
    pub definitions: FxHashSet<PackageId>,
}

/// A class whose objects are applications of a stereotype.
#[derive(Clone, Debug)]
pub struct Stereotype {
    /// The `Stereotype` in its profile, if that is loaded.
    pub object: Option<ObjectId>,
    /// Its `base_…` references, of which an application sets one.
    pub bases: Vec<FeatureId>,
}

/// What an element of a metamodel names in its annotations of a source, such as `subsets` or `redefines`.
pub fn related(store: &Store, element: ObjectId, source: &str) -> Vec<ObjectId> {
    let annotations = store.annotations(element, source);
    annotations.flat_map(|it| store.stored(it, ecore::ANNOTATION_REFERENCES).into_objects()).collect()
}

/// The root of one of UML2's own files.
fn own_root(store: &Store, file_name: &str) -> Option<ObjectId> {
    let mut resources = store.schema().resources().chain(store.resources());
    store.roots(resources.find(|&it| store[it].path.as_ref().is_some_and(|path| path.ends_with(file_name)))?).next()
}

impl Schema {
    /// Takes note of UML and of profiles among the classes from `first` on. They come from `source`, whose objects
    /// will follow the `offset` that the schema has.
    pub(crate) fn note_uml(&mut self, first: usize, source: &Store, offset: usize) {
        let related = |element: ObjectId, annotation: &str| -> Vec<_> {
            related(source, element.thawed(offset), annotation).into_iter().map(|it| it.frozen(offset)).collect()
        };
        if self.uml.package.is_none() {
            let Some(package) = self.packages().find(|&package| self[package].ns_uri == NS_URI) else { return };
            self.note_metamodel(package, &related);
            self.note_narrowed(source, offset);
        }
        for class in self.classes().skip(first) {
            let is_base = |&feature: &FeatureId| {
                self[feature].name.starts_with("base_") && self[feature].class().is_some_and(|it| self.is_uml(it))
            };
            let bases: Vec<_> = self[class].features.iter().copied().filter(is_base).collect();
            let object = related(self[class].object, ANNOTATION).pop();
            if !bases.is_empty() {
                bases.iter().for_each(|base| self.features[base.index()].is_watched = true);
                self.uml.stereotypes.insert(class, Stereotype { object, bases });
            }
            let package = self[class].package;
            let is_inside_a_model = source.ancestors(self[package].object.thawed(offset)).any(|outer| {
                source.class_of(outer) == ecore::ANNOTATION && source.text(outer, ecore::SOURCE) == Some(ANNOTATION)
            });
            if is_inside_a_model || self[package].ns_uri == STANDARD_NS_URI {
                self.uml.definitions.insert(package);
            }
        }
        self.link_standard_profile(source, offset);
        let library = own_root(source, "UMLPrimitiveTypes.library.uml");
        let types = library.into_iter().flat_map(|library| source.objects_at(library, "packagedElement"));
        self.uml.primitive_types = types.map(|it| it.frozen(offset)).collect();
    }

    fn note_metamodel(&mut self, package: PackageId, related: &dyn Fn(ObjectId, &str) -> Vec<ObjectId>) {
        self.uml.package = Some(package);
        let classes: Vec<_> = self.classes().filter(|&class| self.is_uml(class)).collect();
        self.uml.classes = classes.iter().map(|&class| (self[class].name.as_str(), class)).collect();
        let features: Vec<_> = classes.iter().flat_map(|&class| self[class].own_features.clone()).collect();
        for &id in &features {
            let (owner, feature) = (self[self[id].owner].name, &mut self.features[id.index()]);
            // `Property.class` and its like are neither stored nor called derived.
            feature.derived |= feature.transient && feature.kind == FeatureKind::Link;
            // What UML2 derives as a number or a truth value is never missing, so there is nothing to check.
            feature.lower *= u32::from(!feature.derived || feature.is_reference());
            feature.is_watched = feature.kind == FeatureKind::Link && feature.opposite.is_none() && !feature.derived;
            feature.computed = feature.derived && VIEWS.contains(&(owner.as_str(), feature.name.as_str()));
            feature.is_tied = feature.computed || feature.derived && is_written_through(&owner, &feature.name);
        }
        for subset in features {
            for superset in related(self[subset].object, "subsets") {
                let Some(Element::Feature(superset)) = self.element(superset) else { continue };
                if self[superset].name == "ownedMember" {
                    self.uml.member_containments.insert(subset);
                }
                if !self[subset].derived && !self[superset].derived {
                    self.uml.subsets.push((subset, superset));
                    [subset, superset].iter().for_each(|feature| self.features[feature.index()].is_tied = true);
                }
            }
        }
    }

    /// A class repeats a feature that it redefines under the same name in an annotation.
    fn note_narrowed(&mut self, source: &Store, offset: usize) {
        for class in self.classes().filter(|&class| self.is_uml(class)).collect::<Vec<_>>() {
            let annotations = source.annotations(self[class].object.thawed(offset), "duplicates");
            for duplicate in annotations.flat_map(|it| source.stored(it, ecore::CONTENTS).into_objects()) {
                let feature = source.text(duplicate, ecore::NAME).and_then(|name| self[class].feature_named(name));
                let ty = source.target(duplicate, ecore::TYPE).and_then(|ty| self.element(ty.frozen(offset)));
                if let (Some(feature), Some(Element::Classifier(Classifier::Class(ty)))) = (feature, ty)
                    && self[feature].class() != Some(ty)
                {
                    self.uml.narrowed.push((class, feature, ty));
                }
            }
        }
    }

    /// The standard profile's definition is a file of its own, which meets the profile only by its names.
    fn link_standard_profile(&mut self, source: &Store, offset: usize) {
        let profile = own_root(source, "Standard.profile.uml");
        let Some((profile, package)) = profile.zip(self.package_at(STANDARD_NS_URI)) else { return };
        for member in source.objects_at(profile, "packagedElement") {
            let name = Name::new(source.text_at(member, "name").unwrap_or_default());
            if let Some(Classifier::Class(class)) = self.classifier_in(package, &name)
                && let Some(stereotype) = self.uml.stereotypes.get_mut(&class)
            {
                stereotype.object = Some(member.frozen(offset));
            }
        }
    }
}
