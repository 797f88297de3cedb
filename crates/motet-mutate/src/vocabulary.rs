//! The names of a subject's metamodels that could have been written in the place of one another.

use std::cmp::Reverse;

use motet_base::Name;
use motet_ir::{Metamodel, ModelRole};
use motet_model::{Class, ClassId, Classifier, DataKind, Feature, Schema};
use motet_search::Subject;

pub(crate) struct Vocabulary<'a> {
    schema: &'a Schema,
    /// Sources first.
    models: Vec<(Name, &'a Metamodel, ModelRole)>,
}

impl<'a> Vocabulary<'a> {
    pub fn of(subject: &'a dyn Subject) -> Self {
        let (space, mut models) = (subject.space(), Vec::new());
        for setting in subject.steps().iter().map(|step| step.setting) {
            models.extend(setting.models.iter().map(|it| (it.name, &setting.metamodels[it.metamodel], it.role)));
        }
        models.extend(space.inputs.iter().map(|free| (free.metamodel.name, &free.metamodel, ModelRole::Source)));
        models.sort_by_key(|model| !model.2.is_read());
        Vocabulary { schema: space.base.schema(), models }
    }

    fn classifiers(&self, metamodel: &'a Metamodel) -> impl Iterator<Item = Classifier> {
        metamodel.all_packages().flat_map(|package| &self.schema[package].classifiers).copied()
    }

    fn classes(&self, metamodel: &'a Metamodel) -> impl Iterator<Item = ClassId> {
        self.classifiers(metamodel).filter_map(|it| if let Classifier::Class(class) = it { Some(class) } else { None })
    }

    /// The class that `Model!package::Name` means, and all that stands before its name.
    fn class<'t>(&self, written: &'t str) -> Option<(ClassId, &'t str)> {
        let (qualifiers, name) = written.split_at(written.rfind(['!', ':']).map_or(0, |at| at + 1));
        let (name, model) = (name.trim().trim_matches(['"', '`']), written.split_once('!').map(|it| it.0.trim()));
        let is_meant = |it: &&(Name, &Metamodel, _)| model.is_none_or(|model| it.0 == model || it.1.name == model);
        let mut classes = self.models.iter().filter(is_meant).flat_map(|model| self.classes(model.1));
        Some((classes.find(|&class| self.schema[class].name == name)?, qualifiers))
    }

    /// The other concrete classes of a class's package, the most similar first, written as it is.
    pub fn classes_like(&self, written: &str) -> Vec<String> {
        let Some((id, qualifiers)) = self.class(written) else { return Vec::new() };
        let (schema, own) = (self.schema, &self.schema[id]);
        let is_other =
            |&other: &ClassId| other != id && schema[other].package == own.package && !schema[other].is_abstract;
        let likeness = |other: &Class| {
            let features = own.features.iter().filter(|&&it| other.feature(schema[it].name).is_some()).count();
            (features, own.all_supertypes.iter().filter(|it| other.all_supertypes.contains(it)).count())
        };
        let mut others: Vec<_> = schema.classes().filter(is_other).collect();
        others.sort_by_cached_key(|&other| (Reverse(likeness(&schema[other])), other.index().abs_diff(id.index())));
        others.into_iter().map(|other| format!("{qualifiers}{}", schema[other].name)).collect()
    }

    /// The features of this name, each with its class.
    fn features(&self, name: &str, is_written: bool) -> impl Iterator<Item = (ClassId, &'a Feature)> {
        let models = self.models.iter().filter(move |model| !is_written || model.2.is_written());
        let classes = models.flat_map(|model| self.classes(model.1));
        classes.filter_map(move |class| Some((class, &self.schema[self.schema[class].feature_named(name)?])))
    }

    /// The features that have the type of one with this name, in a class that has both. Those of more classes come first.
    pub fn features_like(&self, name: &str, is_written: bool) -> Vec<String> {
        let mut found = Vec::<(Name, usize)>::new();
        for (class, own) in self.features(name, is_written) {
            let all = self.schema[class].features.iter().map(|&feature| &self.schema[feature]);
            // The one declared next is the likeliest to have been copied from.
            let (earlier, later): (Vec<_>, _) = all.partition(|other| other.object.index() < own.object.index());
            for other in later.into_iter().chain(earlier.into_iter().rev()) {
                let is_alike = other.name != own.name && other.ty == own.ty && other.many == own.many;
                if is_alike && (!is_written || other.changeable && !other.derived) {
                    match found.iter_mut().find(|known| known.0 == other.name) {
                        Some(known) => known.1 += 1,
                        None => found.push((other.name, 1)),
                    }
                }
            }
        }
        found.sort_by_key(|&(_, classes)| Reverse(classes));
        found.into_iter().map(|(name, _)| name.to_string()).collect()
    }

    fn is_string(&self, feature: &Feature) -> bool {
        let is_set_freely = !feature.many && feature.changeable && feature.is_saved();
        is_set_freely && feature.data_type().is_some_and(|ty| self.schema[ty].kind == DataKind::String)
    }

    /// Whether all that a program can set under this name takes one string.
    pub fn is_string_attribute(&self, name: &str) -> bool {
        let mut features = self.features(name, true).peekable();
        features.peek().is_some() && features.all(|(_, feature)| self.is_string(feature))
    }

    pub fn string_attributes(&self, class: &str) -> Vec<Name> {
        let features = self.class(class).into_iter().flat_map(|(class, _)| &self.schema[class].features);
        features.map(|&it| &self.schema[it]).filter(|it| self.is_string(it)).map(|feature| feature.name).collect()
    }

    /// In each enumeration that has a literal of this name, the one after it.
    pub fn literals_after(&self, name: &str) -> Vec<String> {
        let next = |classifier| {
            let Classifier::Data(enumeration) = classifier else { return None };
            let literals = &self.schema[enumeration].literals;
            let position = literals.iter().position(|&literal| self.schema[literal].name == name)?;
            Some(self.schema[literals[(position + 1) % literals.len()]].name.to_string())
        };
        self.models.iter().flat_map(|model| self.classifiers(model.1)).filter_map(next).collect()
    }
}
