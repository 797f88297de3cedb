//! Carrying an objective back along a chain.
//!
//! Over one step, the goal is overlapped with what the rules produce, and their bindings are run backwards to a graph
//! of the input (`overlap`). The whole step is then run on that graph, which seals what the step reads to the end and
//! gathers the conditions on attributes (`whole`). `closure` keeps the rest of the model from interfering. The result
//! is the goal of the step before.
//!
//! `motet-explore` also walks rules with terms, and shares only how OCL is spelt. It follows a finished run, and its
//! terms keep each language's operations over one firing's sources, so they give a necessary condition. A precondition
//! must be sufficient and cross languages: here there is no input yet, all firings run together, and a term has the few
//! operators that mean the same everywhere.

mod closure;
mod construct;
mod crossing;
mod feasible;
mod goal;
mod graph;
mod overflow;
mod overlap;
mod print;
mod producers;
mod run;
mod term;
mod whole;

use std::cell::Cell;

use motet_base::{Name, World};
use motet_ir::{Model, ModelId, ModelRole, ModelSlot, Setting, Unit};
use motet_model::Store;
use motet_notation::Scope;
use motet_notation::outline::{Compiled, Outline};
use motet_ocl::Definitions;
use motet_search::solve::Answer;
use motet_search::{Space, Step};

use self::construct::{Found, Obstacle};
use self::crossing::Crossing;
use self::goal::Goal;
use self::graph::is_in_files;

/// The preconditions that are kept for the objective's own step, and for each step before it.
const MOST_AT_FIRST: usize = 6;
const MOST_FURTHER_BACK: usize = 3;
/// The expressions that may be evaluated for one goal over one step. All goals together get twice as many.
const WORK: u64 = 150_000;
/// What asking the solver about a precondition counts as.
const SOLVING: u64 = 6_000;

/// The steps of a chain, up to the one that an objective is about.
pub struct Chain<'a> {
    pub steps: &'a [Step<'a>],
    pub space: &'a Space,
    pub world: &'a World,
    pub definitions: &'a Definitions,
}

pub struct Stage {
    /// An index into the chain's steps.
    pub step: usize,
    pub preconditions: Vec<Precondition>,
    /// Why there is none.
    pub stopped: Option<String>,
}

/// Whenever a step's input has this pattern, the steps from there on succeed and reach the objective.
pub struct Precondition {
    /// In the object notation, over the step's sources.
    pub text: String,
    /// The rules that it goes through, each with the targets that matter.
    pub via: String,
    /// It is that of the witness's own path.
    pub is_guided: bool,
    /// For the first step: a valid input that has it, if one was easy to find.
    pub model: Option<Store>,
}

/// Sufficient preconditions of an objective for each step, the last step first.
///
/// The objective's models are those of the last step's own setting. `witness` is the store and the models after a run
/// that reached the objective. Its path is followed if the construction does not get back to the chain's input.
pub fn preconditions(chain: &Chain, objective: &Outline<Compiled>, witness: Option<(&Store, &[Model])>) -> Vec<Stage> {
    let Some(last) = chain.steps.last() else { return Vec::new() };
    let objective = Goal::of_objective(&last.setting.schema, objective, last.links);
    let mut fronts: Vec<_> = (0..chain.steps.len()).rev().map(|step| Front::new(chain, step)).collect();
    let mut goals = vec![objective.clone()];
    for (distance, front) in fronts.iter_mut().enumerate() {
        goals = front.construct(&goals, if distance == 0 { MOST_AT_FIRST } else { MOST_FURTHER_BACK });
    }
    if let Some(witness) = witness.filter(|_| goals.is_empty()) {
        fronts.iter_mut().try_fold(objective, |goal, front| front.follow(&goal, witness));
    }
    let mut is_carried = true;
    let stage = |front: Front| {
        let stopped = front.found.is_empty().then(|| match (is_carried, front.obstacle) {
            (false, _) => "the step after it has none to carry back".into(),
            (_, Some(what)) => format!("the construction cannot follow {what}"),
            (_, None) => "none was found within the bounds of the construction".into(),
        });
        is_carried = stopped.is_none();
        Stage { step: front.step, preconditions: front.found.into_iter().map(|found| found.1).collect(), stopped }
    };
    fronts.into_iter().map(stage).collect()
}

/// What has been found for one step.
struct Front<'a> {
    chain: &'a Chain<'a>,
    step: usize,
    /// Each with its fingerprint.
    found: Vec<(u64, Precondition)>,
    obstacle: Obstacle,
    /// The metamodel has ruled one out, so the next may be no better and only too large to tell.
    is_wary: bool,
}

impl<'a> Front<'a> {
    fn new(chain: &'a Chain<'a>, step: usize) -> Self {
        Front { chain, step, found: Vec::new(), obstacle: None, is_wary: false }
    }

    /// The step's sources among the chain's models.
    fn sources(&self) -> Vec<ModelId> {
        let step = &self.chain.steps[self.step];
        step.setting.models.iter().zip(step.links).filter(|(slot, _)| slot.role.is_read()).map(|(_, &id)| id).collect()
    }

    /// The chain's models, of which the step's have the names that it knows them by.
    fn setting(&self) -> Setting {
        let step = &self.chain.steps[self.step];
        let unnamed = ModelSlot { name: Name::new(""), metamodel: 0, role: ModelRole::Target };
        let mut models = vec![unnamed; self.chain.space.models.len()];
        step.setting.models.iter().zip(step.links).for_each(|(slot, link)| models[link.0] = slot.clone());
        Setting { models, ..step.setting.clone() }
    }

    /// The models that the step can be given.
    fn space(&self) -> Space {
        let (mut space, setting) = (self.chain.space.clone(), self.setting());
        if self.step > 0 {
            (space.inputs, space.assumptions) = Default::default();
            self.sources().into_iter().for_each(|model| space.free(model, setting.metamodel_of(model), &[]));
        }
        space
    }

    /// The step's code, if a goal can be carried over it.
    fn unit(&self, goal: &Goal) -> Result<&'a Unit, String> {
        let (steps, step) = (self.chain.steps, &self.chain.steps[self.step]);
        let writes = |step: &Step, model: ModelId| {
            step.setting.models.iter().zip(step.links).any(|(slot, &link)| link == model && slot.role.is_written())
        };
        let is_given = |model: ModelId| {
            self.chain.space.inputs.iter().any(|input| input.model == model)
                || steps[..self.step].iter().any(|earlier| writes(earlier, model))
        };
        let is_elsewhere = |models: &[ModelId]| !models.is_empty() && !models.iter().any(|&model| writes(step, model));
        let unit = step.unit.ok_or("a black box")?;
        if step.refines.is_some() || step.setting.models.iter().any(|slot| slot.role == ModelRole::InPlace) {
            Err("a step that changes a model in place".into())
        } else if !self.sources().into_iter().all(is_given) {
            Err("a step that reads a fixed model".into())
        } else if goal.nodes.iter().any(|node| is_elsewhere(&node.models))
            || goal.closed.iter().any(|&(model, _)| is_elsewhere(&[ModelId(model)]))
        {
            Err("a model that passes the step by".into())
        } else if goal.demands.iter().any(|demand| !is_in_files(&step.setting.schema, demand.slot.1)) {
            Err("a derived or transient feature".into())
        } else {
            Ok(unit)
        }
    }

    fn crossing<'c>(&mut self, goal: &'c Goal, space: &'c Space, work: &'c Cell<u64>) -> Option<Crossing<'c>>
    where
        'a: 'c,
    {
        let unit = self.unit(goal).map_err(|obstacle| self.obstacle = Some(obstacle)).ok()?;
        let step = self.chain.steps[self.step];
        let (schema, reads_valid_input) = (&*step.setting.schema, self.step == 0);
        let (observed, most_nodes) = (goal.observed(schema), 2 * goal.nodes.len() + 10);
        Some(Crossing { step, unit, schema, space, reads_valid_input, goal, observed, work, most_nodes })
    }

    /// Finds up to `most` preconditions, shared among the goals, and gives them as goals.
    fn construct(&mut self, goals: &[Goal], most: usize) -> Vec<Goal> {
        let (mut carried, space) = (Vec::new(), (!goals.is_empty()).then(|| self.space()));
        for (index, (goal, space)) in goals.iter().zip(space.iter().cycle()).enumerate() {
            let work = Cell::new(WORK.min(2 * WORK / goals.len() as u64));
            let share = most.saturating_sub(carried.len()).div_ceil(goals.len() - index);
            let Some(crossing) = self.crossing(goal, space, &work).filter(|_| share > 0) else { continue };
            let mut refused = Vec::new();
            let obstacle = construct::construct(&crossing, share, &mut |found| {
                let fingerprint = found.goal.fingerprint();
                // A duplicate ends the search for its overlap, whose other preconditions are only more contrived.
                if self.has(fingerprint) || refused.contains(&fingerprint) {
                    return self.has(fingerprint);
                }
                work.set(work.get().saturating_sub(SOLVING));
                let Some(precondition) = self.feasible(&found, space) else {
                    refused.push(fingerprint);
                    return false;
                };
                self.found.push((fingerprint, precondition));
                carried.push(found.goal);
                true
            });
            self.obstacle = self.obstacle.take().or(obstacle);
        }
        carried
    }

    fn has(&self, fingerprint: u64) -> bool {
        self.found.iter().any(|known| known.0 == fingerprint)
    }

    fn printed(&self, found: &Found, is_guided: bool) -> Precondition {
        let text = print::print(&found.goal, &self.setting(), self.sources().len() > 1);
        Precondition { text, via: found.via.clone(), is_guided, model: None }
    }

    /// The precondition, unless its own conditions or the metamodel rule it out.
    fn feasible(&mut self, found: &Found, space: &Space) -> Option<Precondition> {
        let (Chain { world, definitions, .. }, setting, sources) = (self.chain, self.setting(), self.sources());
        if feasible::is_contradictory(&setting.schema, &found.goal) {
            return None;
        }
        let precondition = self.printed(found, false);
        if self.step > 0 {
            return Some(precondition);
        }
        let scope = Scope { world, setting: &setting, definitions, models: &sources, outer: &[] };
        match feasible::model(space, scope, &found.goal, &precondition.text).ok()? {
            Answer::Found(model) => Some(Precondition { model: Some(model), ..precondition }),
            Answer::None(_) => {
                self.is_wary = true;
                None
            }
            Answer::Unknown(_) => (!self.is_wary).then_some(precondition),
        }
    }

    /// Adds the precondition of the witness's path, and gives it as a goal.
    fn follow(&mut self, goal: &Goal, (store, models): (&Store, &[Model])) -> Option<Goal> {
        let (space, work) = (self.space(), Cell::new(4 * WORK));
        let crossing = self.crossing(goal, &space, &work)?;
        let resources: Vec<_> = crossing.step.links.iter().map(|link| models[link.0].resource).collect();
        let found = construct::follow(&crossing, store, &resources);
        let found = found.map_err(|obstacle| self.obstacle = obstacle.or(self.obstacle.take())).ok()?;
        if !self.has(found.goal.fingerprint()) {
            self.found.push((found.goal.fingerprint(), self.printed(&found, true)));
        }
        Some(found.goal)
    }
}
