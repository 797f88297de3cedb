//! What tests have not reached: an input that would, or else that there is none.
//!
//! A test may give objects outside any container, so those inputs are tried too.

use indexmap::IndexMap;
use motet_base::{Result, Span};
use motet_model::Store;
use rayon::prelude::*;

use crate::find::{Absence, title};
use crate::generate::boundary::{Law, laws};
use crate::generate::objective::{Instance, Trait, concrete_classes, features};
use crate::solve::{Effort, Solver};
use crate::{Hunt, Options, Point, Sampler, Space, Subject};

/// This follows every run of the tests, so it gives up sooner than a command that is asked one question.
const PATIENCE: u64 = 300;
const EFFORT: Effort = Effort { size: 600_000, work_each: 600_000, work: 3_000_000, minimises: true };

/// For each point, a valid input whose run reaches it.
pub fn reaching(subject: &dyn Subject, points: &[Point], options: &Options) -> Result<Vec<Result<Store, Absence>>> {
    let options = &Options { patience: options.patience.min(PATIENCE), ..options.loose() };
    let mut hunt = Hunt::for_points(subject, options, points);
    hunt.sample(points.len())?;
    let mut solver = Solver::new(subject, options);
    solver.effort = EFFORT;
    let answer = |&point: &Point| match hunt.solve_for(&mut solver, point) {
        Err(Absence::None(..)) if hunt.reached.has(point) => Err(Absence::no_replay()),
        Err(absence) => Err(absence),
        Ok(()) => Ok(hunt.witnesses()[&point].input.clone()),
    };
    Ok(points.iter().map(answer).collect())
}

/// Something of a metamodel that a model can show.
pub struct Aspect {
    pub kind: AspectKind,
    /// "Family.sons"
    pub name: String,
    /// Its declaration.
    pub span: Span,
    way: Way,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AspectKind {
    Class,
    Feature,
    Literal,
    /// An invariant holds of some object, or some object breaks it.
    Invariant(bool),
}

enum Way {
    /// Any one of them will do.
    Traits(Vec<Trait>),
    Law(Law),
}

/// Those of a space of one metamodel. Of UML, which no suite is meant to cover, there are only the invariants.
pub fn aspects(space: &Space) -> Vec<Aspect> {
    let (store, schema, mut aspects) = (&space.base, space.base.schema(), Vec::new());
    let mut add = |kind, name, span, way| aspects.push(Aspect { kind, name, span, way });
    for free in space.inputs.iter().filter(|free| !free.shape.is_uml) {
        for class in concrete_classes(store, free) {
            let (name, span) = (schema[class].name.to_string(), store.span(schema[class].object));
            add(AspectKind::Class, name, span, Way::Traits(vec![Trait::Class(class)]));
        }
        let mut literals = IndexMap::<_, Vec<_>>::new();
        for id in features(free).into_iter().filter(|&id| !schema[id].derived) {
            let feature = &schema[id];
            let way = Way::Traits(vec![Trait::AtLeast(id, 1)]);
            add(AspectKind::Feature, title(schema, id), store.span(feature.object), way);
            for &literal in feature.data_type().iter().flat_map(|&data_type| &schema[data_type].literals) {
                literals.entry(literal).or_default().push(Trait::Literal(id, literal));
            }
        }
        for (literal, traits) in literals {
            let name = format!("{}::{}", schema[schema[literal].enumeration].name, schema[literal].name);
            add(AspectKind::Literal, name, store.span(schema[literal].object), Way::Traits(traits));
        }
    }
    for law in laws(space) {
        for holds in [true, false] {
            add(AspectKind::Invariant(holds), law.title(schema), law.span, Way::Law(law));
        }
    }
    aspects
}

/// For each aspect a model that shows it. That is valid, but for the one invariant that it is to break.
pub fn showing(space: &Space, aspects: &[&Aspect], options: &Options) -> Vec<Result<Store, Absence>> {
    let (sampler, loose) = (Sampler::new(space, &[]), options.loose());
    let answer = |aspect: &&Aspect| aspect.seek(&sampler, options).or_else(|_| aspect.seek(&sampler, &loose));
    aspects.par_iter().map(answer).collect()
}

impl Aspect {
    fn seek(&self, sampler: &Sampler, options: &Options) -> Result<Store, Absence> {
        match &self.way {
            Way::Law(law) if self.kind == AspectKind::Invariant(true) => law.example(sampler, options),
            Way::Law(law) => law.boundary(sampler, law.example(sampler, options).ok(), options).map(|it| it.outside),
            Way::Traits(traits) => {
                let mut absences = Vec::new();
                for &has in traits {
                    match (Instance { input: 0, has }).seek(sampler, options) {
                        Ok(model) => return Ok(model),
                        Err(absence) => absences.push(absence),
                    }
                }
                let doubt = absences.into_iter().max_by_key(|absence| matches!(absence, Absence::Unknown(_)));
                Err(doubt.unwrap_or(Absence::Unknown("no feature can hold it".into())))
            }
        }
    }
}
