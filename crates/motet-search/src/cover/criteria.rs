//! The objectives of the criteria on constructs, on pairs of them and on their features.

use indexmap::IndexSet;
use motet_model::{ClassId, DataKind, FeatureId, FeatureKind, Schema};

use super::names::is_text;
use super::need::other_links;
use super::{Construct, Mentions, Need, State, Wanted};
use crate::Space;
use crate::sample::convert;

/// The length of a list that has a first, a middle and a last value.
const SEVERAL: usize = 3;

impl Mentions {
    /// Each class and stereotype that the code mentions, and each of their tags that it reads.
    pub fn relevant_constructs(&self, space: &Space) -> Vec<Wanted> {
        let (schema, mut needs) = (space.base.schema(), Vec::new());
        for construct in self.constructs(space) {
            needs.push(Wanted { construct, slot: None });
            let is_tag = |feature: &FeatureId| schema.stereotype(schema[*feature].owner).is_some();
            let tags = self.features_read(space, construct).into_iter().filter(is_tag);
            needs.extend(tags.map(|tag| Wanted { construct, slot: Some((tag, State::Set)) }));
        }
        needs
    }

    /// Those of a construct's [features](Construct::features) that the code reads. An element's texts count for
    /// its class, and not again for each stereotype.
    pub fn features_read(&self, space: &Space, construct: Construct) -> Vec<FeatureId> {
        let schema = space.base.schema();
        let counts = |&id: &FeatureId| schema.conforms(construct.class, schema[id].owner) || !is_text(&space.base, id);
        construct.features(space).into_iter().filter(|&id| self.reads(schema, id)).filter(counts).collect()
    }

    /// The cases of a feature that a generator may treat differently. A link may lead to each of the `relevant`.
    pub fn cases(&self, space: &Space, construct: Construct, id: FeatureId, relevant: &[Construct]) -> Vec<Wanted> {
        let (schema, mut states) = (space.base.schema(), Vec::new());
        let (feature, lower) = (&schema[id], schema[id].lower as usize);
        match feature.data_type().map(|data_type| &schema[data_type]) {
            _ if feature.many => {
                let several = SEVERAL.max(lower + 1).min(feature.upper.map_or(usize::MAX, |upper| upper as usize));
                states.extend(IndexSet::from([lower, several]).into_iter().map(State::Count));
            }
            Some(ty) if ty.kind == DataKind::Bool => states.extend([false, true].map(|it| State::Value(it.into()))),
            Some(ty) if ty.kind == DataKind::Enum => {
                states.extend(ty.literals.iter().map(|&it| State::Value(it.into())))
            }
            _ if lower == 0 || !feature.unsettable && !feature.default.is_null() => {
                states.extend([State::Count(0), State::Set]);
            }
            _ => {}
        }
        if is_text(&space.base, id) {
            states.extend(self.compared_with(feature.name).filter_map(|it| convert(schema, id, it)).map(State::Value));
            states.push(State::Spaced);
        }
        if let Some(class) = feature.class().filter(|_| !feature.many) {
            let fits = |other: &&Construct| other.input == construct.input && schema.conforms(other.class, class);
            let classes = relevant.iter().filter(fits).map(|other| State::Target(other.class));
            let types = schema.primitive_types_for(id).iter().map(|&ty| State::Value(ty.into()));
            let targets: Vec<_> = types.chain(classes).collect();
            states.extend(Some(targets).filter(|targets| targets.len() > 1).into_iter().flatten());
            states.extend(self.has_rival(space, construct, id).then_some(State::Distinct));
        }
        states.into_iter().map(|state| Wanted { construct, slot: Some((id, state)) }).collect()
    }

    /// What the code may ask of an object before it writes anything for it: a stereotype, or a value in a single slot.
    pub fn switches(&self, space: &Space) -> Vec<Wanted> {
        let (schema, constructs, mut switches) = (space.base.schema(), self.constructs(space), Vec::new());
        for &construct in &constructs {
            switches.extend(schema.stereotype(construct.class).map(|_| Wanted { construct, slot: None }));
            for feature in self.features_read(space, construct).into_iter().filter(|&feature| !schema[feature].many) {
                let is_value = |case: &Wanted| matches!(case.slot, Some((_, State::Value(_) | State::Set)));
                switches.extend(self.cases(space, construct, feature, &[]).into_iter().filter(is_value));
            }
        }
        switches
    }

    /// Whether a link could lead to its owner, to its owner's container, or where another leads.
    fn has_rival(&self, space: &Space, construct: Construct, link: FeatureId) -> bool {
        let (schema, shape) = (space.base.schema(), &space.inputs[construct.input].shape);
        let is_own = schema.conforms(construct.class, schema[link].owner);
        let owner = if is_own { construct.class } else { schema[link].owner };
        let is_rival = |&target: &ClassId| {
            // A generator that takes one link for another may never read the other. UML has too many to try.
            let counts = |&other: &FeatureId| self.reads(schema, other) || !schema.is_uml(schema[other].owner);
            let mut others = other_links(schema, owner, link).filter(counts);
            let holds = |&id: &FeatureId| {
                schema[id].kind == FeatureKind::Containment
                    && shape.targets(id).iter().any(|&it| schema.conforms(it, owner))
            };
            schema.conforms(target, owner)
                || others.any(|other| shape.targets(other).contains(&target))
                || shape.kind(target).is_some_and(|kind| kind.features.iter().any(holds))
        };
        schema[link].kind == FeatureKind::Link && shape.targets(link).iter().any(is_rival)
    }
}

impl Construct {
    /// The features to which an input can give values. A stereotype has those of its element too.
    pub fn features(self, space: &Space) -> Vec<FeatureId> {
        let (schema, shape) = (space.base.schema(), &space.inputs[self.input].shape);
        let own = |class: ClassId| {
            let is_written = move |feature: &FeatureId| {
                let mut kinds = shape.subclasses(class).iter().filter_map(|&class| shape.kind(class));
                kinds.any(|kind| kind.features.contains(feature))
            };
            schema[class].features.iter().copied().filter(is_written)
        };
        let bases = bases(schema, self.class);
        let of_elements = bases.iter().filter_map(|&base| schema[base].class()).flat_map(own);
        let all: IndexSet<_> = own(self.class).filter(|feature| !bases.contains(feature)).chain(of_elements).collect();
        all.into_iter().collect()
    }
}

/// The references from a stereotype to its element. A class has none.
pub(crate) fn bases(schema: &Schema, class: ClassId) -> &[FeatureId] {
    schema.stereotype(class).map_or(&[], |stereotype| &stereotype.bases)
}

/// Each two of some needs, once.
pub fn pairs<'a>(needs: &[Need<'a>]) -> Vec<Vec<Need<'a>>> {
    let with_later = |(index, first): (usize, &Need<'a>)| {
        needs[index + 1..].iter().map(|second| vec![first.clone(), second.clone()]).collect::<Vec<_>>()
    };
    needs.iter().enumerate().flat_map(with_later).collect()
}
