//! What a suite is to cover in its inputs' structure, judged on a model and as a formula.

use indexmap::IndexSet;
use motet_base::Span;
use motet_finder::{Logic, Universe};
use motet_model::{ClassId, Datum, FeatureId, LiteralId, ObjectId, ResourceId, Schema, Store};
use rand::seq::IndexedRandom;

use super::Criterion;
use crate::find::seek::{polished, solved};
use crate::find::{Absence, title, values};
use crate::sample::{Aim, held, random};
use crate::solve::{Encoding, Lit, TooLarge};
use crate::space::is_document_root;
use crate::{Input, Options, Sampler, Space};

/// An upper bound above this counts as none.
pub(super) const LARGEST_BOUND: u32 = 1_000;
/// Attempts to build a model for a trait, before the solver is asked.
const ATTEMPTS: u64 = 12;

/// Something that an object can be or have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Trait {
    /// It is of just this class.
    Class(ClassId),
    KindOf(ClassId),
    Exactly(FeatureId, usize),
    AtLeast(FeatureId, usize),
    Literal(FeatureId, LiteralId),
}

/// Some object of an input has a trait.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Instance {
    /// An index into the space's inputs.
    pub input: usize,
    pub has: Trait,
}

/// The concrete classes of a metamodel's own packages.
pub(crate) fn concrete_classes(store: &Store, free: &Input) -> Vec<ClassId> {
    let schema = store.schema();
    let is_own = |&class: &ClassId| {
        let is_of_it = match free.shape.is_uml && schema.is_profile(schema[class].package) {
            true => free.classes().contains(&class),
            false => {
                free.metamodel.packages.contains(&schema[class].package)
                    && (!free.shape.is_uml || schema.is_searched_in_uml(class))
            }
        };
        !schema[class].is_abstract && is_of_it
    };
    schema.classes().filter(is_own).filter(|&class| !is_document_root(store, class)).collect()
}

/// The features to which a file can give values, in the classes that can have an instance.
pub(crate) fn features(free: &Input) -> IndexSet<FeatureId> {
    let kinds = free.classes().iter().filter_map(|&class| free.shape.kind(class));
    kinds.flat_map(|kind| kind.features.iter().copied()).collect()
}

/// The traits that a criterion asks of an input.
pub(super) fn traits(store: &Store, free: &Input, criterion: Criterion) -> Vec<Trait> {
    if criterion == Criterion::Classes {
        return concrete_classes(store, free).into_iter().map(Trait::Class).collect();
    }
    let (schema, mut traits) = (store.schema(), Vec::new());
    for id in features(free) {
        let (feature, lower) = (&schema[id], schema[id].lower as usize);
        match criterion {
            Criterion::Bounds if feature.many => {
                let upper = feature.upper.filter(|&upper| upper <= LARGEST_BOUND);
                traits.push(Trait::Exactly(id, lower));
                traits.push(
                    upper.map_or(Trait::AtLeast(id, lower.max(1) + 1), |upper| Trait::Exactly(id, upper as usize)),
                );
            }
            Criterion::Features | Criterion::Bounds => {
                let may_be_unset = lower == 0 || !feature.unsettable && !feature.default.is_null();
                traits.push(Trait::AtLeast(id, 1));
                traits.extend(may_be_unset.then_some(Trait::Exactly(id, 0)));
            }
            Criterion::Literals => {
                let literals = feature.data_type().into_iter().flat_map(|data_type| &schema[data_type].literals);
                traits.extend(literals.map(|&literal| Trait::Literal(id, literal)));
            }
            _ => {}
        }
    }
    traits
}

impl Trait {
    /// The class whose objects can have it, and whether those of its subclasses cannot.
    pub fn bearer(self, schema: &Schema) -> (ClassId, bool) {
        match self {
            Trait::Class(class) => (class, true),
            Trait::KindOf(class) => (class, false),
            Trait::Exactly(feature, _) | Trait::AtLeast(feature, _) | Trait::Literal(feature, _) => {
                (schema[feature].owner, false)
            }
        }
    }

    pub fn feature(self) -> Option<FeatureId> {
        match self {
            Trait::Class(_) | Trait::KindOf(_) => None,
            Trait::Exactly(feature, _) | Trait::AtLeast(feature, _) | Trait::Literal(feature, _) => Some(feature),
        }
    }

    pub fn object_in(self, store: &Store, model: ResourceId) -> Option<ObjectId> {
        store.descendants_of(model).find(|&object| self.is_of(store, object))
    }

    /// Holds wherever a model that programs have written has such an object, and may hold on a few other inputs.
    pub fn after_run(self, encoding: &mut Encoding, model: ResourceId) -> Result<Lit, TooLarge> {
        let (evaluator, mut cases) = (&mut encoding.evaluator, Vec::new());
        let schema = evaluator.universe.store.schema().clone();
        let (class, is_exact) = self.bearer(&schema);
        for (exists, object) in evaluator.objects(model, class, is_exact)? {
            let has_it = match self {
                Trait::Literal(feature, literal) => evaluator.has(object, feature, literal.into())?,
                Trait::Exactly(feature, count) | Trait::AtLeast(feature, count) => {
                    let values = evaluator.held(object, feature)?;
                    values.map_or(Lit::TRUE, |values| self.counts(evaluator.logic(), values, count))
                }
                Trait::Class(_) | Trait::KindOf(_) => Lit::TRUE,
            };
            cases.push(evaluator.logic().and(exists, has_it));
        }
        Ok(evaluator.logic().any(cases))
    }

    /// Holds wherever an atom of its bearer has it, and may hold on a few other inputs.
    pub fn of_atom(self, universe: &mut Universe, atom: ObjectId) -> Lit {
        match self {
            Trait::Class(_) | Trait::KindOf(_) => Lit::TRUE,
            Trait::Literal(feature, literal) => universe.may_have(atom, feature, &literal.into()),
            Trait::Exactly(feature, _) | Trait::AtLeast(feature, _) if universe.blurs_default(feature) => Lit::TRUE,
            Trait::Exactly(feature, count) | Trait::AtLeast(feature, count) => {
                let values = universe.held(atom, feature);
                self.counts(&mut universe.logic, values, count)
            }
        }
    }

    fn counts(self, logic: &mut Logic, values: Vec<Lit>, count: usize) -> Lit {
        let count = count.min(values.len() + 1);
        let reached = logic.at_least(values, count + 1);
        let is_over = if matches!(self, Trait::Exactly(..)) { reached[count + 1] } else { Lit::FALSE };
        logic.and(reached[count], !is_over)
    }

    pub fn is_of(self, store: &Store, object: ObjectId) -> bool {
        store.is_kind_of(object, self.bearer(store.schema()).0)
            && match self {
                Trait::Class(class) => store.class_of(object) == class,
                Trait::KindOf(_) => true,
                Trait::Exactly(feature, count) => held(store, object, feature) == count,
                Trait::AtLeast(feature, count) => held(store, object, feature) >= count,
                Trait::Literal(feature, literal) => store.stored(object, feature).position(&literal.into()).is_some(),
            }
    }

    /// In words, and where the metamodel declares what it is about.
    pub fn describe(self, store: &Store) -> (String, Span) {
        let schema = store.schema();
        let (feature, state) = match self {
            Trait::Class(class) | Trait::KindOf(class) => {
                return (format!("an instance of `{}`", schema[class].name), store.span(schema[class].object));
            }
            Trait::Exactly(feature, 0) => (feature, "unset".into()),
            Trait::AtLeast(feature, 1) => (feature, "set".into()),
            Trait::Exactly(feature, count) => (feature, format!("with {}", values(schema, feature, count))),
            Trait::AtLeast(feature, count) => (feature, format!("with {} or more", values(schema, feature, count))),
            Trait::Literal(feature, literal) => (feature, format!("with the literal `{}`", schema[literal].name)),
        };
        (format!("`{}` {state}", title(schema, feature)), store.span(schema[feature].object))
    }
}

impl Instance {
    pub fn object_in(self, space: &Space, model: &Store) -> Option<ObjectId> {
        self.has.object_in(model, space.inputs[self.input].resource)
    }

    pub fn is_in(self, space: &Space, model: &Store) -> bool {
        self.object_in(space, model).is_some()
    }

    /// One attempt to add such an object to a model.
    pub fn added_to(self, sampler: &Sampler, model: &Store, options: &Options, attempt: u64) -> Option<Store> {
        let (free, mut random) = (&sampler.space.inputs[self.input], random(options.seed, attempt));
        let class = match self.has.bearer(model.schema()) {
            (class, true) => free.shape.kind(class).map(|_| class)?,
            (class, false) => *free.shape.subclasses(class).choose(&mut random)?,
        };
        let aim = match self.has {
            Trait::Class(_) | Trait::KindOf(_) => Aim::Anything,
            Trait::Exactly(_, count) | Trait::AtLeast(_, count) if count > LARGEST_BOUND as usize + 1 => return None,
            Trait::Exactly(feature, count) | Trait::AtLeast(feature, count) => Aim::Count(feature, count),
            Trait::Literal(feature, literal) => Aim::Value(feature, Datum::Enum(literal)),
        };
        let grown = sampler.aimed(model, (class, free.resource), &aim, options.placement, random)?;
        self.is_in(sampler.space, &grown).then_some(grown)
    }

    /// A smallest valid model with such an object.
    pub fn seek(self, sampler: &Sampler, options: &Options) -> Result<Store, Absence> {
        let test = |model: &Store| self.is_in(sampler.space, model);
        let built = (0..ATTEMPTS).take_while(|_| options.stop().is_none()).find_map(|attempt| {
            polished(sampler, self.added_to(sampler, &sampler.space.base, options, attempt)?, options, &test)
        });
        built.map_or_else(|| solved(sampler, options, Span::NONE, &|encoding| Ok(self.formula(encoding)), &test), Ok)
    }

    /// It holds of every model with such an object, and may hold of a few others.
    fn formula(self, encoding: &mut Encoding) -> Lit {
        let universe = &mut encoding.evaluator.universe;
        let (class, is_exact) = self.has.bearer(universe.store.schema());
        let mut cases = Vec::new();
        for (exists, atom) in universe.instances(self.input, class, is_exact) {
            let has_it = self.has.of_atom(universe, atom);
            cases.push(universe.logic.and(exists, has_it));
        }
        universe.logic.any(cases)
    }
}
