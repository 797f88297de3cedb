//! A small suite of valid inputs that covers a metamodel or a program.

pub(crate) mod boundary;
mod distinct;
mod negative;
pub(crate) mod objective;
mod sights;
mod telling;

use indexmap::IndexMap;
use motet_base::{Result, Span};
use motet_ir::ModelId;
use motet_model::Store;
use rayon::prelude::*;

use self::boundary::{Law, laws};
pub use self::distinct::with_distinct_values;
pub use self::negative::{Crossing, Example, Reason, crossings};
use self::objective::{Instance, Trait, traits};
use self::sights::Sight;
use self::telling::telling_models;
use crate::find::Absence;
use crate::find::seek::{confirmed, polished};
use crate::reach::{Aim, Kind, met, reach_all};
use crate::solve::{Answer, Solver};
use crate::{Chain, Hunt, Options, Point, Sampler, Space, Subject, Trial};

/// Objectives are added to a model until it has this many objects, so that it can still be read.
const FULL: usize = 12;
/// Attempts to add one to the model at hand, or to an empty one.
const ATTEMPTS: u64 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Criterion {
    Classes,
    Features,
    Bounds,
    Literals,
    Invariants,
    Rules,
    Branches,
    /// Values on which a fault in one program's expressions would show. It has an objective for each model that it
    /// adds, and none that it misses.
    Values,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Target {
    Instance(Instance),
    Boundary(Law),
    /// By its step.
    Point(usize, Point),
    /// In a model that a step hands on, as that step knows it.
    Made(usize, ModelId, Trait),
    Sight(Sight),
}

impl Target {
    fn aim(self) -> Option<Aim<'static>> {
        match self {
            Target::Point(step, point) => Some(Aim::point(step, point)),
            Target::Made(step, model, has) => Some(Aim { step, kind: Kind::Instance(model, has) }),
            Target::Instance(_) | Target::Boundary(_) | Target::Sight(_) => None,
        }
    }
}

pub struct Objective {
    pub criterion: Criterion,
    /// None for what the input itself is to have.
    pub step: Option<usize>,
    /// "`Family.sons` unset"
    pub title: String,
    pub span: Span,
    /// The first of the suite's models that covers it.
    pub model: Result<usize, Absence>,
}

pub struct Suite {
    /// Each covers an objective that no other does.
    pub models: Vec<Store>,
    pub objectives: Vec<Objective>,
}

/// It fails if a program whose points are asked for cannot be run at all.
pub fn generate(subject: &dyn Subject, criteria: &[Criterion], options: &Options) -> Result<Suite> {
    generate_from(subject, criteria, &[], options)
}

/// Some valid inputs may be taken into the suite. The search for what they leave open starts from them.
pub fn generate_from(
    subject: &dyn Subject,
    criteria: &[Criterion],
    seeds: &[Store],
    options: &Options,
) -> Result<Suite> {
    let (targets, space) = (targets(subject, criteria), subject.space());
    let (candidates, absent) = Default::default();
    let is_covered = vec![false; targets.len()];
    let mut pool = Pool { subject, options, targets, candidates, is_covered, absent };
    let sampler = Sampler::new(space, &[]);
    seeds.iter().for_each(|seed| pool.admit(seed.clone(), None));
    match subject.as_chain() {
        Some(chain) => pool.carry_back(chain, seeds)?,
        None => pool.reach_points(seeds)?,
    }
    if criteria.contains(&Criterion::Values) && subject.as_chain().is_none() {
        pool.add_telling_models();
    }
    pool.cross_boundaries(&sampler);
    pool.pack_instances(&sampler);
    pool.seek_instances(&sampler);
    Ok(pool.into_suite())
}

/// Each under the first criterion that asks for it.
fn targets(subject: &dyn Subject, criteria: &[Criterion]) -> IndexMap<Target, Criterion> {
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

/// A confirmed input, with the targets that it meets.
struct Candidate {
    model: Store,
    meets: Vec<usize>,
}

struct Pool<'a> {
    subject: &'a dyn Subject,
    options: &'a Options,
    targets: IndexMap<Target, Criterion>,
    candidates: Vec<Candidate>,
    /// These two go by a target's index.
    is_covered: Vec<bool>,
    absent: IndexMap<usize, Absence>,
}

impl Pool<'_> {
    fn admit(&mut self, model: Store, boundary: Option<Law>) {
        let space = self.subject.space();
        let (indices, aims): (Vec<_>, Vec<_>) =
            self.targets.keys().enumerate().filter_map(|(index, target)| Some((index, target.aim()?))).unzip();
        let trial = (!aims.is_empty()).then(|| Trial::new(self.subject, &model, space.limits_for(&model)));
        let is_met = |target: &Target| match *target {
            Target::Instance(instance) => instance.is_in(space, &model),
            Target::Boundary(law) => boundary == Some(law),
            _ if self.subject.as_chain().is_some() => false,
            Target::Point(_, point) => trial.as_ref().is_some_and(|trial| trial.coverage.has(point)),
            Target::Made(..) | Target::Sight(_) => false,
        };
        let mut meets: Vec<_> = self.targets.keys().enumerate().filter(|it| is_met(it.1)).map(|it| it.0).collect();
        if let Some((chain, trial)) = self.subject.as_chain().zip(trial) {
            meets.extend(met(chain, &aims, &trial).into_iter().map(|aim| indices[aim]));
        }
        meets.iter().for_each(|&index| self.is_covered[index] = true);
        self.candidates.push(Candidate { model, meets });
    }

    /// The targets of one kind that are not covered yet, with their indices.
    fn open<T>(&self, of_kind: impl Fn(Target) -> Option<T>) -> Vec<(usize, T)> {
        let open = self.targets.keys().enumerate().filter(|(index, _)| !self.is_covered[*index]);
        open.filter_map(|(index, &target)| Some((index, of_kind(target)?))).collect()
    }

    fn open_instances(&self) -> Vec<(usize, Instance)> {
        self.open(|target| if let Target::Instance(instance) = target { Some(instance) } else { None })
    }

    fn reach_points(&mut self, seeds: &[Store]) -> Result<()> {
        let points = self.open(|target| if let Target::Point(_, point) = target { Some(point) } else { None });
        let (subject, options) = (self.subject, self.options);
        if points.is_empty() {
            return Ok(());
        }
        let reached = |trial: &mut Trial| points.iter().map(|it| it.1).filter(|&it| trial.coverage.has(it)).collect();
        let mut hunt = Hunt::new(subject, options, reached);
        seeds.iter().for_each(|seed| _ = hunt.offer(seed));
        hunt.sample(points.len())?;
        let mut solver = Solver::new(subject, options);
        for &(index, point) in &points {
            if hunt.witnesses().contains_key(&point) {
                continue;
            }
            let mut accept = |input: &Store| hunt.offer(input).contains(&point);
            match solver.solve(&|encoding| Ok(encoding.reaches(point)), &mut accept) {
                Answer::Found(_) => {}
                Answer::None(scope) => _ = self.absent.insert(index, Absence::None(scope, None)),
                Answer::Unknown(reason) => _ = self.absent.insert(index, Absence::Unknown(reason)),
            }
        }
        hunt.witnesses().values().for_each(|witness| self.admit(witness.input.clone(), None));
        Ok(())
    }

    fn add_telling_models(&mut self) {
        let seeds: Vec<_> = self.candidates.iter().map(|candidate| &candidate.model).collect();
        for (model, sight) in telling_models(self.subject, &seeds, self.options) {
            self.admit(model, None);
            self.candidates.last_mut().into_iter().for_each(|candidate| candidate.meets.push(self.targets.len()));
            self.targets.insert(Target::Sight(sight), Criterion::Values);
            self.is_covered.push(true);
        }
    }

    fn carry_back(&mut self, chain: &dyn Chain, seeds: &[Store]) -> Result<()> {
        let (indices, aims): (Vec<_>, Vec<_>) = self.open(Target::aim).into_iter().unzip();
        for (index, answer) in indices.into_iter().zip(reach_all(chain, &aims, seeds, self.options)?) {
            match answer {
                Answer::Found(input) => self.admit(input, None),
                Answer::None(scope) => _ = self.absent.insert(index, Absence::None(scope, None)),
                Answer::Unknown(reason) => _ = self.absent.insert(index, Absence::Unknown(reason)),
            }
        }
        Ok(())
    }

    fn cross_boundaries(&mut self, sampler: &Sampler) {
        let laws = self.open(|target| if let Target::Boundary(law) = target { Some(law) } else { None });
        let inside = |law: Law| {
            let example = law.example(sampler, self.options)?;
            let inside = law.boundary(sampler, Some(example), self.options)?.inside;
            inside.ok_or_else(|| Absence::Unknown("no single edit was found that crosses it".into()))
        };
        for (index, law, found) in laws.par_iter().map(|&(index, law)| (index, law, inside(law))).collect::<Vec<_>>() {
            match found {
                Ok(model) => self.admit(model, Some(law)),
                Err(absence) => _ = self.absent.insert(index, absence),
            }
        }
    }

    /// Builds models that each meet many targets.
    fn pack_instances(&mut self, sampler: &Sampler) {
        let (space, options) = (sampler.space, self.options);
        let (mut model, mut owed) = (space.base.clone(), Vec::new());
        let keeps = |model: &Store, owed: &[Instance]| owed.iter().all(|instance| instance.is_in(space, model));
        let mut open = self.open_instances().into_iter().take_while(|_| options.stop().is_none()).peekable();
        while let Some((index, instance)) = open.next() {
            if !self.is_covered[index] {
                let attempts = (0..ATTEMPTS).map(|attempt| ATTEMPTS * index as u64 + attempt);
                let mut grown = attempts.filter_map(|attempt| instance.added_to(sampler, &model, options, attempt));
                if instance.is_in(space, &model) {
                    owed.push(instance);
                } else if let Some(larger) = grown.find(|larger| keeps(larger, &owed)) {
                    model = larger;
                    owed.push(instance);
                }
            }
            if !owed.is_empty() && (space.objects(&model).count() >= FULL || open.peek().is_none()) {
                let (full, owed) = (std::mem::replace(&mut model, space.base.clone()), std::mem::take(&mut owed));
                let full = polished(sampler, full.clone(), options, &|model| keeps(model, &owed))
                    .or_else(|| confirmed(space, &full, options));
                full.into_iter().for_each(|full| self.admit(full, None));
            }
        }
    }

    fn seek_instances(&mut self, sampler: &Sampler) {
        let seek = |(index, instance): (usize, Instance)| (index, instance.seek(sampler, self.options));
        for (index, found) in self.open_instances().into_par_iter().map(seek).collect::<Vec<_>>() {
            match found {
                Ok(model) => self.admit(model, None),
                Err(absence) => _ = self.absent.insert(index, absence),
            }
        }
    }

    /// The candidates that cover most, one after the other, without those that the later ones make needless.
    fn choose(&self) -> Vec<&Candidate> {
        let (mut chosen, mut covers) = (Vec::new(), vec![0; self.targets.len()]);
        loop {
            let gain = |candidate: &Candidate| candidate.meets.iter().filter(|&&index| covers[index] == 0).count();
            let best = self.candidates.iter().rev().max_by_key(|candidate| gain(candidate));
            let Some(best) = best.filter(|best| gain(best) > 0) else { break };
            best.meets.iter().for_each(|&index| covers[index] += 1);
            chosen.push(best);
        }
        chosen.retain(|candidate| {
            let is_needed = candidate.meets.iter().any(|&index| covers[index] == 1);
            candidate.meets.iter().filter(|_| !is_needed).for_each(|&index| covers[index] -= 1);
            is_needed
        });
        chosen
    }

    fn into_suite(self) -> Suite {
        let chosen = self.choose();
        let objective = |(index, (&target, &criterion)): (usize, (&Target, &Criterion))| {
            let model = chosen.iter().position(|candidate| candidate.meets.contains(&index));
            let absence = || self.absent.get(&index).cloned();
            let model =
                model.ok_or_else(|| absence().unwrap_or(Absence::Unknown("what was found did not replay".into())));
            let (title, span) = describe(self.subject, target);
            Objective { criterion, step: target.aim().map(|aim| aim.step), title, span, model }
        };
        let objectives = self.targets.iter().enumerate().map(objective).collect();
        Suite { models: chosen.iter().map(|candidate| candidate.model.clone()).collect(), objectives }
    }
}

fn describe(subject: &dyn Subject, target: Target) -> (String, Span) {
    let space = subject.space();
    match target {
        Target::Instance(Instance { input, has }) => within(space, input, has.describe(&space.base)),
        Target::Boundary(law) => within(space, law.input, (format!("the boundary of `{}`", law.name), law.span)),
        Target::Made(step, model, has) => {
            let ((title, span), model) =
                (has.describe(&space.base), subject.steps()[step].setting.models[model.0].name);
            (format!("{title} in {model}"), span)
        }
        Target::Sight(sight) => (sight.describe(space.base.schema()), sight.span),
        Target::Point(_, Point::Branch(span, taken)) => (format!("the condition is {taken}"), span),
        Target::Point(_, point) => {
            let mut functions =
                subject.steps().into_iter().filter_map(|step| step.unit).flat_map(|unit| unit.all_functions());
            let rule = functions.find(|function| Point::of(function) == point).map(|function| function.title());
            (format!("{} fires", rule.unwrap_or_else(|| "the rule".into())), point.span())
        }
    }
}

/// Names the input, where there are several.
fn within(space: &Space, input: usize, (title, span): (String, Span)) -> (String, Span) {
    match space.inputs.len() {
        1 => (title, span),
        _ => (format!("{title} in {}", space.models[space.inputs[input].model.0].name), span),
    }
}
