//! Examples on both sides of each multiplicity and each invariant.

use indexmap::IndexSet;
use motet_base::Name;
use motet_model::validate::Rule;
use motet_model::{FeatureId, FeatureKind, Store};
use rayon::prelude::*;

use super::Criterion;
use super::boundary::{Law, faults, laws};
use super::objective::{Instance, LARGEST_BOUND, Trait, features};
use crate::find::{Absence, title, values};
use crate::sample::random;
use crate::{Options, Sampler, Space};

/// Ways to cross a bound that are tried for one that breaks nothing else.
const ATTEMPTS: u64 = 6;

/// Why an example is invalid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reason {
    Multiplicity(Name),
    Invariant(Name),
}

pub struct Example {
    pub title: String,
    pub model: Store,
    /// All that is wrong with it. A valid one has none.
    pub because: Vec<Reason>,
}

/// One multiplicity or invariant.
pub struct Crossing {
    pub title: String,
    /// The valid one first.
    pub examples: Result<Vec<Example>, Absence>,
}

/// A slot with as many values as are allowed, and with as many as are not.
#[derive(Clone, Copy)]
struct Bound {
    feature: FeatureId,
    inside: usize,
    outside: usize,
}

/// The crossings of a space's first input: its bounds and its invariants, as far as they are among the criteria.
pub fn crossings(space: &Space, criteria: &[Criterion], options: &Options) -> Vec<Crossing> {
    let (sampler, schema) = (Sampler::new(space, &[]), space.base.schema());
    let Some(free) = space.inputs.first() else { return Vec::new() };
    let containers = free.classes().iter().filter_map(|&class| free.shape.kind(class)?.container);
    let mut bounds = Vec::new();
    for id in features(free).into_iter().chain(containers).collect::<IndexSet<_>>() {
        let feature = &schema[id];
        let lower = if feature.many { feature.lower } else { feature.lower.min(1) } as usize;
        // A default meets a lower bound.
        if lower > 0 && (feature.unsettable || feature.default.is_null()) {
            bounds.push(Bound { feature: id, inside: lower, outside: lower - 1 });
        }
        if let Some(upper) = feature.upper.filter(|&upper| feature.many && upper <= LARGEST_BOUND) {
            bounds.push(Bound { feature: id, inside: upper as usize, outside: upper as usize + 1 });
        }
    }
    bounds.retain(|_| criteria.contains(&Criterion::Bounds));
    let laws = if criteria.contains(&Criterion::Invariants) { laws(space) } else { Vec::new() };
    let of_bounds = bounds.into_par_iter().map(|bound| bound.crossing(&sampler, options));
    of_bounds.chain(laws.into_par_iter().map(|law| crossing(law, &sampler, options))).collect()
}

/// `None` if anything else is wrong with the model, or nothing.
fn reasons(space: &Space, model: &Store) -> Option<Vec<Reason>> {
    let reasons = faults(space, model)?.into_iter().map(|violation| match violation.rule {
        Rule::Multiplicity => Some(Reason::Multiplicity(model.schema()[violation.feature?].name)),
        Rule::Invariant(name) => Some(Reason::Invariant(name)),
        _ => None,
    });
    let reasons = reasons.collect::<Option<IndexSet<_>>>()?;
    (!reasons.is_empty()).then(|| reasons.into_iter().collect())
}

impl Bound {
    fn crossing(self, sampler: &Sampler, options: &Options) -> Crossing {
        let (space, schema) = (sampler.space, sampler.space.base.schema());
        let (name, side) = (title(schema, self.feature), if self.outside < self.inside { "lower" } else { "upper" });
        let own = Reason::Multiplicity(schema[self.feature].name);
        let is_container = schema[self.feature].kind == FeatureKind::Container;
        let has = match is_container {
            true => Trait::KindOf(schema[self.feature].owner),
            false => Trait::Exactly(self.feature, self.inside),
        };
        let instance = Instance { input: 0, has };
        let example = |count, model, because| Example {
            title: format!(
                "{name} {} have {}",
                if count == self.inside { "can" } else { "cannot" },
                values(schema, self.feature, count)
            ),
            model,
            because,
        };
        let examples = instance.seek(sampler, options).and_then(|inside| {
            let crossed = (0..ATTEMPTS).filter_map(|attempt| {
                let slot = (instance.object_in(space, &inside)?, self.feature);
                let outside = sampler.resized(&inside, slot, self.outside, random(options.seed, attempt))?;
                let because = reasons(space, &outside).filter(|because| because.contains(&own))?;
                Some(example(self.outside, outside, because))
            });
            let outside = crossed.min_by_key(|example| example.because.len());
            let outside = outside.ok_or_else(|| Absence::Unknown("no edit was found that crosses it".into()))?;
            Ok(vec![example(self.inside, inside, Vec::new()), outside])
        });
        Crossing { title: format!("the {side} bound of `{name}`"), examples }
    }
}

fn crossing(law: Law, sampler: &Sampler, options: &Options) -> Crossing {
    let name = law.title(sampler.space.base.schema());
    let example = law.example(sampler, options).ok();
    let examples = law.boundary(sampler, example.clone(), options).map(|boundary| {
        let titled = |model, state, because| Example { title: format!("{name} {state}"), model, because };
        let inside = boundary.inside.or(example).map(|model| titled(model, "holds", Vec::new()));
        inside.into_iter().chain([titled(boundary.outside, "is broken", vec![Reason::Invariant(law.name)])]).collect()
    });
    Crossing { title: format!("the invariant `{}`", law.name), examples }
}
