//! What the criteria ask of a suite.

use indexmap::IndexMap;
use motet_base::Span;
use motet_ir::ModelId;

use super::Criterion;
use super::boundary::{Law, laws};
use super::objective::{Instance, Trait, traits};
use super::sights::Sight;
use crate::reach::{Aim, Kind};
use crate::{Chain, Point, Subject};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Target {
    Instance(Instance),
    Boundary(Law),
    /// By its step.
    Point(usize, Point),
    /// In a model that a step hands on, as that step knows it.
    Made(usize, ModelId, Trait),
    Sight(Sight),
}

impl Target {
    pub fn aim(self) -> Option<Aim<'static>> {
        match self {
            Target::Point(step, point) => Some(Aim::point(step, point)),
            Target::Made(step, model, has) => Some(Aim { step, kind: Kind::Instance(model, has) }),
            Target::Instance(_) | Target::Boundary(_) | Target::Sight(_) => None,
        }
    }
}

/// Each under the first criterion that asks for it.
pub(super) fn targets(subject: &dyn Subject, criteria: &[Criterion]) -> IndexMap<Target, Criterion> {
    let (space, mut targets) = (subject.space(), IndexMap::new());
    for &criterion in criteria {
        let own: Vec<_> = match criterion {
            Criterion::Invariants => laws(space).into_iter().map(Target::Boundary).collect(),
            Criterion::Values => Vec::new(),
            Criterion::Rules | Criterion::Branches => {
                let fits = |point: &Point| matches!(point, Point::Branch(..)) == (criterion == Criterion::Branches);
                let units =
                    subject.steps().into_iter().enumerate().filter_map(|(index, step)| Some((index, step.unit?)));
                let points = units.flat_map(|(index, unit)| std::iter::repeat(index).zip(Point::all_of(unit)));
                points.filter(|(_, point)| fits(point)).map(|(step, point)| Target::Point(step, point)).collect()
            }
            _ => (space.inputs.iter().enumerate())
                .flat_map(|(input, free)| {
                    let traits = traits(&space.base, free, criterion);
                    traits.into_iter().map(move |has| Target::Instance(Instance { input, has }))
                })
                .chain(subject.as_chain().into_iter().flat_map(|chain| made(chain, criterion)))
                .collect(),
        };
        own.into_iter().for_each(|target| _ = targets.entry(target).or_insert(criterion));
    }
    targets
}

/// What a criterion asks of the models between the steps.
fn made(chain: &dyn Chain, criterion: Criterion) -> Vec<Target> {
    let (steps, mut space, mut targets) = (chain.steps(), chain.space().clone(), Vec::new());
    for (index, step) in steps.iter().enumerate() {
        let is_read_later = |link| steps[index + 1..].iter().any(|later| later.sources().any(|it| it.1 == link));
        for (own, link) in step.results().filter(|&(_, link)| is_read_later(link)) {
            space.free(link, step.setting.metamodel_of(own), &[]);
            let traits = space.inputs.pop().map(|model| traits(&space.base, &model, criterion)).unwrap_or_default();
            targets.extend(traits.into_iter().map(|has| Target::Made(index, own, has)));
        }
    }
    targets
}

pub(super) fn describe(subject: &dyn Subject, target: Target) -> (String, Span) {
    let space = subject.space();
    match target {
        Target::Instance(Instance { input, has }) => {
            let (title, span) = has.describe(&space.base);
            (space.naming(input, title), span)
        }
        Target::Boundary(law) => (space.naming(law.input, format!("the boundary of `{}`", law.name)), law.span),
        Target::Made(step, model, has) => {
            let ((title, span), model) =
                (has.describe(&space.base), subject.steps()[step].setting.models[model.0].name);
            (format!("{title} in {model}"), span)
        }
        Target::Sight(sight) => (sight.describe(space.base.schema()), sight.span),
        Target::Point(_, Point::Branch(span, taken)) => (format!("the condition is {taken}"), span),
        Target::Point(_, point) => {
            let mut functions = subject.units().into_iter().flat_map(|unit| unit.all_functions());
            let rule = functions.find(|function| Point::of(function) == point).map(|function| function.title());
            (format!("{} fires", rule.unwrap_or_else(|| "the rule".into())), point.span())
        }
    }
}
