//! A small suite of valid inputs that covers a metamodel or a program.

pub(crate) mod boundary;
mod distinct;
mod negative;
pub(crate) mod objective;
mod sights;
mod targets;
mod telling;

use indexmap::IndexMap;
use motet_base::{Result, Span};
use motet_model::Store;
use rayon::prelude::*;

use self::boundary::Law;
pub use self::distinct::with_distinct_values;
pub use self::negative::{Crossing, Example, Reason, crossings};
use self::objective::Instance;
use self::targets::{Target, describe, targets};
use self::telling::telling_models;
use crate::find::Absence;
use crate::find::seek::{confirmed, polished};
use crate::reach::{met, reach_all};
use crate::solve::Solver;
use crate::{Chain, Hunt, Options, Sampler, Subject, Trial};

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
        let objects: Vec<Vec<_>> =
            space.inputs.iter().map(|free| model.descendants_of(free.resource).collect()).collect();
        let is_met = |target: &Target| match *target {
            Target::Instance(Instance { input, has }) => objects[input].iter().any(|&it| has.is_of(&model, it)),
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

    /// Takes what the search for one target came to.
    fn note(&mut self, index: usize, found: Result<Store, Absence>, boundary: Option<Law>) {
        match found {
            Ok(model) => self.admit(model, boundary),
            Err(absence) => _ = self.absent.insert(index, absence),
        }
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
        let open = self.open(|target| if let Target::Point(_, point) = target { Some(point) } else { None });
        let points: Vec<_> = open.iter().map(|it| it.1).collect();
        let (subject, options) = (self.subject, self.options);
        if points.is_empty() {
            return Ok(());
        }
        let mut hunt = Hunt::for_points(subject, options, &points);
        seeds.iter().for_each(|seed| _ = hunt.offer(seed));
        hunt.sample(points.len())?;
        let mut solver = Solver::new(subject, options);
        for (index, point) in open {
            self.absent.extend(hunt.solve_for(&mut solver, point).err().map(|absence| (index, absence)));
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
            self.note(index, answer.input(), None);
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
            self.note(index, found, Some(law));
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
            self.note(index, found, None);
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
            let model = model.ok_or_else(|| self.absent.get(&index).cloned().unwrap_or_else(Absence::no_replay));
            let (title, span) = describe(self.subject, target);
            Objective { criterion, step: target.aim().map(|aim| aim.step), title, span, model }
        };
        let objectives = self.targets.iter().enumerate().map(objective).collect();
        Suite { models: chosen.iter().map(|candidate| candidate.model.clone()).collect(), objectives }
    }
}
