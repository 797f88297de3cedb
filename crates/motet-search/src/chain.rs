//! Subjects whose steps can be run on their own.

use std::ops::Range;

use motet_base::Limits;
use motet_engine::Observer;
use motet_ir::{Model, ModelId, Outcome, Unit};
use motet_model::Store;
use motet_model::validate::Violation;

use crate::{Run, Space, Step, Subject};

/// A program is a chain of one step.
pub trait Chain: Subject {
    fn step_name(&self, step: usize) -> &str;

    /// As [`Subject::run`], on the models as the steps before these have left them.
    fn run_steps(
        &self,
        steps: Range<usize>,
        scene: (&mut Store, &mut [Model]),
        limits: Limits,
        observer: &mut dyn Observer,
    ) -> Run;
}

/// Some steps of a chain, as a chain. It has no outputs to validate.
pub(crate) struct Stretch<'a> {
    pub chain: &'a dyn Chain,
    pub range: Range<usize>,
    pub space: &'a Space,
}

impl<'a> Stretch<'a> {
    pub fn up_to(chain: &'a dyn Chain, last: usize) -> Self {
        Stretch { chain, range: 0..last + 1, space: chain.space() }
    }
}

/// Any models in the place of those that some steps get from the steps before them, or from the chain's input.
pub(crate) fn inputs_of(whole: &Space, before: &[Step], steps: &[Step]) -> Space {
    let mut space = Space::new(whole.base.clone(), whole.models.clone(), Unit::clone(&whole.definitions), whole.limits);
    let mut open: Vec<ModelId> = before.iter().flat_map(Step::results).map(|(_, link)| link).collect();
    open.extend(whole.inputs.iter().map(|free| free.model));
    for step in steps {
        for (own, link) in step.sources() {
            if open.contains(&link) {
                open.retain(|&other| other != link);
                space.free(link, step.setting.metamodel_of(own), &[]);
            }
        }
    }
    space
}

impl Subject for Stretch<'_> {
    fn space(&self) -> &Space {
        self.space
    }

    fn steps(&self) -> Vec<Step<'_>> {
        self.chain.steps()[self.range.clone()].to_vec()
    }

    fn run(&self, store: &mut Store, models: &mut [Model], limits: Limits, observer: &mut dyn Observer) -> Run {
        self.chain.run_steps(self.range.clone(), (store, models), limits, observer)
    }

    fn violations(&self, _: &mut Store, _: &[Model], _: Limits) -> Outcome<Vec<Violation>> {
        Ok(Vec::new())
    }
}

impl Chain for Stretch<'_> {
    fn step_name(&self, step: usize) -> &str {
        self.chain.step_name(self.range.start + step)
    }

    fn run_steps(
        &self,
        steps: Range<usize>,
        scene: (&mut Store, &mut [Model]),
        limits: Limits,
        observer: &mut dyn Observer,
    ) -> Run {
        self.chain.run_steps(self.range.start + steps.start..self.range.start + steps.end, scene, limits, observer)
    }
}

impl Step<'_> {
    /// The models that it reads: each as it knows it, and as the space does.
    pub fn sources(&self) -> impl Iterator<Item = (ModelId, ModelId)> {
        self.linked().filter(|(own, _)| self.setting.models[own.0].role.is_read())
    }

    /// Likewise those that it writes. A refined source lives on as the target, and is not among them.
    pub fn results(&self) -> impl Iterator<Item = (ModelId, ModelId)> {
        let is_refined = |link| self.refines.is_some_and(|(_, source)| source == link);
        self.linked().filter(move |&(own, link)| self.setting.models[own.0].role.is_written() && !is_refined(link))
    }

    /// Whether it changes a model that was there before it.
    pub(crate) fn is_in_place(&self) -> bool {
        self.refines.is_some() || self.setting.models.iter().any(|slot| slot.role.is_read() && slot.role.is_written())
    }

    fn linked(&self) -> impl Iterator<Item = (ModelId, ModelId)> {
        self.setting.model_ids().zip(self.links.iter().copied())
    }
}
