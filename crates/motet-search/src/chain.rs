//! Subjects whose steps can be run on their own.

use std::ops::Range;

use motet_base::Limits;
use motet_engine::Observer;
use motet_ir::{Model, ModelId, Outcome};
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

/// The first steps of a chain, as a subject. It has no outputs to validate.
pub(crate) struct Prefix<'a> {
    pub chain: &'a dyn Chain,
    pub last: usize,
}

impl Subject for Prefix<'_> {
    fn space(&self) -> &Space {
        self.chain.space()
    }

    fn steps(&self) -> Vec<Step<'_>> {
        let mut steps = self.chain.steps();
        steps.truncate(self.last + 1);
        steps
    }

    fn run(&self, store: &mut Store, models: &mut [Model], limits: Limits, observer: &mut dyn Observer) -> Run {
        self.chain.run_steps(0..self.last + 1, (store, models), limits, observer)
    }

    fn violations(&self, _: &mut Store, _: &[Model], _: Limits) -> Outcome<Vec<Violation>> {
        Ok(Vec::new())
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
