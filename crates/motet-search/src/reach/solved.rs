//! Solving for an aim, in its cone of influence or in the whole of the steps up to it.

use std::cell::Cell;

use motet_ir::{ModelId, Unit};
use motet_model::Store;

use super::Aim;
use super::cone::Cone;
use crate::solve::{Answer, Effort, Encoding, Lit, Solver, TooLarge};
use crate::{Chain, Options, Placement, Space, Step};

/// Some steps that end with an aim's, and the inputs that they may get.
pub(crate) struct Problem<'a> {
    space: &'a Space,
    steps: Vec<Step<'a>>,
    aim: Aim<'a>,
    cone: Cone,
}

/// How much of the steps is encoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Extent {
    /// What is found there may well not replay.
    Cone,
    Whole,
}

impl<'a> Problem<'a> {
    pub fn new(chain: &'a dyn Chain, aim: Aim<'a>) -> Self {
        Self::of(chain.space(), &chain.steps()[..=aim.step], aim)
    }

    fn of(space: &'a Space, steps: &[Step<'a>], aim: Aim<'a>) -> Self {
        Problem { space, steps: steps.to_vec(), aim, cone: Cone::new(space, steps, aim.needs(space)) }
    }

    /// The cone first, unless that is the whole.
    pub fn extents(&self) -> &'static [Extent] {
        if self.cone.is_whole() { &[Extent::Whole] } else { &[Extent::Cone, Extent::Whole] }
    }

    pub fn solve(
        &self,
        extent: Extent,
        options: &Options,
        effort: Effort,
        accept: &mut dyn FnMut(&Store) -> bool,
    ) -> Answer {
        if self.steps.iter().any(|step| step.unit.is_none()) {
            return Answer::Unknown("a black box can only be sampled".into());
        }
        // The solver only ever goes on to larger encodings.
        let is_hopeless = Cell::new(false);
        let goal = |encoding: &mut Encoding| {
            let formula = if is_hopeless.get() { Err(TooLarge) } else { self.formula(extent, encoding) };
            is_hopeless.set(formula.is_err());
            formula
        };
        let mut solver = Solver::new(self.space, options);
        solver.effort = effort;
        solver.solve(&goal, accept)
    }

    /// Runs the steps in an encoding that has run nothing yet.
    fn formula(&self, extent: Extent, encoding: &mut Encoding) -> Result<Lit, TooLarge> {
        let (evaluator, is_cut) = (&mut encoding.evaluator, extent == Extent::Cone);
        let (mut all, mut own) = (self.space.models.clone(), Vec::new());
        for model in self.cone.disordered.iter().filter(|_| is_cut) {
            evaluator.forget_order(all[model.0].resource);
        }
        for (step, cut) in self.steps.iter().zip(&self.cone.units) {
            own = step.models(&mut all);
            evaluator.forget_points();
            evaluator.execute(cut.as_ref().filter(|_| is_cut).or(step.unit).ok_or(TooLarge)?, &own)?;
            for (model, _) in step.results() {
                evaluator.require_saveable(own[model.0])?;
                evaluator.forget_unsaved(own[model.0].resource);
            }
        }
        self.aim.formula(encoding, &own)
    }
}

/// For an aim that no input reaches: the last step from which on no input of its own would reach it either.
pub fn blame(chain: &dyn Chain, aim: Aim, options: &Options) -> usize {
    const EFFORT: Effort = Effort { size: 150_000, work_each: 100_000, work: 200_000, minimises: false };
    let (all, options) = (chain.steps(), &Options { placement: Placement::Loose, ..options.clone() });
    let is_ruled_out = |&first: &usize| {
        let (before, steps) = all[..=aim.step].split_at(first);
        let space = &inputs_of(chain.space(), before, steps);
        let problem = Problem::of(space, steps, aim);
        matches!(problem.solve(problem.extents()[0], options, EFFORT, &mut |_| true), Answer::None(_))
    };
    (1..=aim.step).rev().find(is_ruled_out).unwrap_or(0)
}

/// Any models in the place of those that some steps get from the steps before them, or from the chain's input.
fn inputs_of(whole: &Space, before: &[Step], steps: &[Step]) -> Space {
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
