//! Solving for an aim, in the steps up to it or in less than all of them.

use std::cell::Cell;

use motet_model::Store;

use super::Aim;
use super::cone::Cone;
use crate::chain::{Stretch, inputs_of};
use crate::solve::{Answer, BLACK_BOX, Effort, Encoding, Lit, Solver, TooLarge};
use crate::{Chain, Options};

/// How much of the steps is encoded. Each reaches all that the next does, so "none" holds for the chain, while what is
/// found may well not replay.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Extent {
    /// The cone, where the last step may get any values in the attributes that the others have written.
    Blurred,
    Cone,
    Whole,
}

/// Nothing, if the extent is no different from the cone, or leaves nothing to say.
pub(super) fn solve(
    chain: &dyn Chain,
    aim: Aim,
    extent: Extent,
    (options, effort): (&Options, Effort),
    accept: &mut dyn FnMut(&Store) -> bool,
) -> Option<Answer> {
    let (space, steps) = (chain.space(), &chain.steps()[..=aim.step]);
    if steps.iter().any(|step| step.unit.is_none()) {
        return Some(Answer::Unknown(BLACK_BOX.into()));
    }
    let mut cone = Cone::new(space, steps, aim.needs(space), extent == Extent::Blurred);
    match extent {
        Extent::Blurred if cone.blurred.is_empty() => return None,
        Extent::Whole if cone.units.iter().all(Option::is_none) => return None,
        Extent::Whole => cone = Cone::default(),
        _ => {}
    }
    // The solver only ever goes on to larger encodings.
    let is_hopeless = Cell::new(false);
    let goal = |encoding: &mut Encoding| {
        let formula = if is_hopeless.get() { Err(TooLarge) } else { formula(chain, aim, &cone, encoding) };
        is_hopeless.set(formula.is_err());
        formula
    };
    let mut solver = Solver::new(space, options);
    solver.effort = effort;
    // What is found among blurred values is of no use, and ends the attempt.
    match solver.solve(&goal, &mut |input| extent == Extent::Blurred || accept(input)) {
        // The bound on strings is one on the input's.
        Answer::None(scope) if extent == Extent::Blurred && scope.bounds_strings => None,
        Answer::Found(_) | Answer::Unknown(_) if extent == Extent::Blurred => None,
        answer => Some(answer),
    }
}

/// Runs the steps in an encoding that has run nothing yet.
fn formula(chain: &dyn Chain, aim: Aim, cone: &Cone, encoding: &mut Encoding) -> Result<Lit, TooLarge> {
    let (evaluator, mut all, mut own) = (&mut encoding.evaluator, chain.space().models.clone(), Vec::new());
    cone.disordered.iter().for_each(|model| evaluator.forget_order(all[model.0].resource));
    for (index, step) in chain.steps()[..=aim.step].iter().enumerate() {
        own = step.models(&mut all);
        evaluator.forget_points();
        if index == aim.step {
            evaluator.blur(&cone.blurred);
        }
        evaluator.execute(cone.units.get(index).and_then(Option::as_ref).or(step.unit).ok_or(TooLarge)?, &own)?;
        for (model, _) in step.results() {
            evaluator.require_saveable(own[model.0])?;
            evaluator.forget_unsaved(own[model.0].resource);
        }
    }
    aim.formula(encoding, &own)
}

/// Where an aim is ruled out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Blame {
    /// Whatever model this step gets, it and the steps after it do not meet the aim.
    pub step: usize,
    /// Whether it is known that those after it could, from a model of their own.
    pub is_sharp: bool,
}

impl Blame {
    pub fn describe(self, chain: &dyn Chain) -> String {
        let step = chain.step_name(self.step);
        if self.is_sharp {
            format!("`{step}` rules it out")
        } else {
            format!("`{step}` or a step after it rules it out")
        }
    }
}

/// For an aim that no input reaches.
pub fn blame(chain: &dyn Chain, aim: Aim, options: &Options) -> Blame {
    const EFFORT: Effort = Effort { size: 150_000, work_each: 100_000, work: 200_000, minimises: false };
    let (all, options) = (chain.steps(), &options.loose());
    let mut is_sharp = true;
    for step in (1..=aim.step).rev() {
        let space = &inputs_of(chain.space(), &all[..step], &all[step..=aim.step]);
        let (rest, aim) = (Stretch { chain, range: step..aim.step + 1, space }, Aim { step: aim.step - step, ..aim });
        match solve(&rest, aim, Extent::Cone, (options, EFFORT), &mut |_| true) {
            Some(Answer::None(_)) => return Blame { step, is_sharp },
            answer => is_sharp = matches!(answer, Some(Answer::Found(_))),
        }
    }
    Blame { step: 0, is_sharp }
}
