//! A subject's run on all inputs within some bounds, from which goals take their formulas.

use motet_base::Span;
use motet_finder::{Bounds, Input, Lit, Logic, Universe};
use motet_ir::{Function, Model, ModelRole, Unit, Value};
use motet_symbolic::{Evaluator, Event, Flaw, Run, Sym, TooLarge};

use super::Goal;
use crate::{Point, Subject};

pub struct Encoding<'a> {
    /// Its run is the subject's, and its universe has the inputs.
    pub evaluator: Evaluator<'a>,
    /// The space's models as the run has left them.
    pub models: Vec<Model>,
    /// What the last program's `main` gave.
    pub result: Sym,
    subject: &'a dyn Subject,
    flaws: Option<Vec<(Flaw, Lit)>>,
    /// Where the flaws could not be followed, and where the formula of the goal at hand could not.
    flaws_doubt: Lit,
    goal_doubt: Lit,
    /// What was given up on for the goal at hand, outside the subject's own run.
    goal_reasons: Vec<(Event, Lit)>,
}

impl<'a> Encoding<'a> {
    pub(super) fn new(subject: &'a dyn Subject, bounds: Bounds, budget: usize) -> Result<Self, TooLarge> {
        Self::within(subject, Self::universe(subject.space(), bounds), bounds.exact_order, budget)
    }

    pub(super) fn universe(space: &crate::Space, bounds: Bounds) -> Universe {
        let schema = space.base.schema();
        let input = |free: &crate::Input| {
            let is_own = |class: &motet_model::ClassId| {
                !schema[*class].is_abstract
                    && (!free.shape.is_uml || schema.is_searched_in_uml(*class))
                    && free.metamodel.all_packages().any(|package| package == schema[*class].package)
            };
            let classes: Vec<_> = schema.classes().filter(is_own).collect();
            Input {
                resource: free.resource,
                roots: classes.iter().copied().filter(|&class| free.may_be_root(class)).collect(),
                classes,
            }
        };
        Universe::new(&space.base, space.inputs.iter().map(input).collect(), bounds)
    }

    /// With the evaluator's [`follows_demand`](Evaluator::follows_demand).
    pub(super) fn within(
        subject: &'a dyn Subject,
        universe: Universe,
        follows_demand: bool,
        budget: usize,
    ) -> Result<Self, TooLarge> {
        let space = subject.space();
        let mut evaluator = Evaluator::new(universe, &space.definitions, budget);
        evaluator.follows_demand = follows_demand;
        for (unit, assumption) in &space.assumptions {
            let (holds, doubt) = evaluator.condition(unit, assumption, &[], &space.models)?;
            let may_hold = evaluator.logic().or(holds, doubt);
            evaluator
                .universe
                .require_for(motet_finder::Premise::Invariant("assume".into(), assumption.span), may_hold);
        }
        let mut encoding = Encoding {
            evaluator,
            models: space.models.clone(),
            result: Sym::default(),
            subject,
            flaws: None,
            flaws_doubt: Lit::FALSE,
            goal_doubt: Lit::FALSE,
            goal_reasons: Vec::new(),
        };
        encoding.models = encoding.execute(subject)?;
        Ok(encoding)
    }

    /// Runs a subject with the same inputs in the evaluator's present run. It gives the models as that leaves them.
    pub fn execute(&mut self, subject: &dyn Subject) -> Result<Vec<Model>, TooLarge> {
        let mut models = subject.space().models.clone();
        for step in subject.steps() {
            let own = step.models(&mut models);
            let args = subject.arguments(&mut self.evaluator)?;
            self.result = self.evaluator.execute_with(step.unit.ok_or(TooLarge)?, &own, args)?;
            own.into_iter()
                .filter(|model| model.role.is_written())
                .try_for_each(|model| self.evaluator.require_saveable(model))?;
        }
        Ok(models)
    }

    /// Runs another subject on the same inputs, for the goal at hand. While `judge` looks at that run, which is then the
    /// evaluator's, it is also given the subject's own, and the other's models.
    pub fn beside(
        &mut self,
        other: &dyn Subject,
        judge: impl FnOnce(&mut Self, &mut Run, &[Model]) -> Result<Lit, TooLarge>,
    ) -> Result<Lit, TooLarge> {
        let mut own = std::mem::take(&mut self.evaluator.run);
        self.evaluator.precedents.are_followed = true;
        let models = self.execute(other);
        self.evaluator.precedents.are_followed = false;
        let verdict = models.and_then(|models| judge(self, &mut own, &models));
        let doubt = self.evaluator.doubt();
        self.doubt_if(doubt);
        let theirs = std::mem::replace(&mut self.evaluator.run, own);
        self.goal_reasons.extend(theirs.events().filter(|(event, _)| matches!(event, Event::Unknown(..))));
        verdict
    }

    /// What an answer of "none" holds for.
    pub(super) fn scope(&self) -> super::Scope {
        let universe = &self.evaluator.universe;
        super::Scope {
            objects: universe.bounds.scope,
            bounds_strings: universe.logic.bounds_strings(),
            has_plain_strings: self.evaluator.takes_strings_as_words,
        }
    }

    /// Where a goal is met or is in doubt, with nothing yet required of the inputs.
    pub(super) fn may_meet(&mut self, goal: Goal) -> Result<Lit, TooLarge> {
        self.goal_doubt = Lit::FALSE;
        let cases = [goal(self)?, self.evaluator.doubt(), self.goal_doubt];
        Ok(self.logic().any(cases))
    }

    /// A goal's formula, and where that is in doubt. Solutions are valid inputs from then on.
    pub(super) fn formula(&mut self, goal: Goal) -> Result<(Lit, Lit), TooLarge> {
        (self.goal_doubt, self.goal_reasons) = (Lit::FALSE, Vec::new());
        let is_met = goal(self)?;
        if is_met == Lit::FALSE && self.evaluator.universe.is_narrow() {
            return Ok((is_met, Lit::TRUE));
        }
        self.require_valid_inputs()?;
        let doubt = self.evaluator.doubt();
        Ok((is_met, self.evaluator.logic().or(doubt, self.goal_doubt)))
    }

    /// Holds the objects that code has asked for so far to their metamodel and its constraints.
    pub fn require_valid_inputs(&mut self) -> Result<(), TooLarge> {
        let inputs = self.subject.space().inputs.iter().map(|free| (free.as_model(), &*free.constraints));
        self.evaluator.require_valid_inputs(&inputs.collect::<Vec<_>>())
    }

    /// What the evaluator gave up on in the last solution, if anything, and where.
    pub(super) fn reason_for_doubt(&self) -> Option<(Span, String)> {
        let mut valuation = self.evaluator.universe.logic.valuation();
        let reason = |(event, lit)| {
            if let Event::Unknown(span, reason) = event { valuation.holds(lit).then_some((span, reason)) } else { None }
        };
        let (span, reason) = self.evaluator.run.events().chain(self.goal_reasons.iter().copied()).find_map(reason)?;
        Some((span, if reason.contains(' ') { reason.into() } else { format!("`{reason}`") }))
    }

    pub fn logic(&mut self) -> &mut Logic {
        self.evaluator.logic()
    }

    /// Adds to what is in doubt about the goal at hand. No answer of "none" is given while that can hold.
    pub fn doubt_if(&mut self, doubt: Lit) {
        self.goal_doubt = self.evaluator.logic().or(self.goal_doubt, doubt);
    }

    /// As [`Encoding::doubt_if`], with what an answer of "unknown" then names.
    pub fn cannot_follow(&mut self, what: &'static str, doubt: Lit) {
        self.doubt_if(doubt);
        self.goal_reasons.push((Event::Unknown(Span::NONE, what), doubt));
    }

    pub fn reaches(&self, point: Point) -> Lit {
        self.evaluator.run.happens(match point {
            Point::Fired(span) | Point::Called(span) => Event::Enter(span),
            Point::Branch(span, taken) => Event::Branch(span, taken),
        })
    }

    pub fn succeeds(&self) -> Lit {
        self.evaluator.run.succeeds()
    }

    pub fn fails(&mut self) -> Lit {
        self.evaluator.fails()
    }

    /// Where a function gives true after the run, as an `assert` must. It sees all of the space's models.
    pub fn holds(&mut self, unit: &Unit, function: &Function, args: &[Value]) -> Result<Lit, TooLarge> {
        let (holds, doubt) = self.evaluator.condition(unit, function, args, &self.models)?;
        self.doubt_if(doubt);
        Ok(holds)
    }

    /// What may be wrong with the outputs, but for what the user allows. Each holds only where the run succeeds.
    pub fn flaws(&mut self) -> Result<Vec<(Flaw, Lit)>, TooLarge> {
        if self.flaws.is_none() {
            let mut flaws = Vec::new();
            for (output, constraints) in self.subject.outputs() {
                let model = Model { role: ModelRole::Source, ..self.models[output.0] };
                let (found, doubt) = self.evaluator.flaws(model, constraints)?;
                self.flaws_doubt = self.evaluator.logic().or(self.flaws_doubt, doubt);
                flaws.extend(found.into_iter().filter(|(flaw, _)| !self.subject.allows(*flaw)));
            }
            let succeeds = self.succeeds();
            self.flaws =
                Some(flaws.into_iter().map(|(flaw, lit)| (flaw, self.evaluator.logic().and(succeeds, lit))).collect());
        }
        self.doubt_if(self.flaws_doubt);
        Ok(self.flaws.clone().unwrap_or_default())
    }
}
