//! What is to be reached: judged on a run, and as a formula.

use motet_ir::{Model, ModelId, Query};
use motet_model::Store;

use super::cone::Needs;
use crate::chain::Stretch;
use crate::generate::objective::Trait;
use crate::solve::{Encoding, Lit, TooLarge};
use crate::{Chain, Point, Space, Trial};

/// Whether a step's models, as it knows them, have a pattern.
pub type Matches<'a> = &'a (dyn Fn(&Store, &[Model]) -> bool + Sync);

#[derive(Clone, Copy)]
pub struct Aim<'a> {
    /// The last step that has to run.
    pub step: usize,
    pub(crate) kind: Kind<'a>,
}

#[derive(Clone, Copy)]
pub(crate) enum Kind<'a> {
    Pattern(&'a Query, Matches<'a>),
    Point(Point),
    /// In a model as the step knows it.
    Instance(ModelId, Trait),
}

/// The indices of the aims that a run of a chain, or of its first steps, meets.
pub(crate) fn met(chain: &dyn Chain, aims: &[Aim], trial: &Trial) -> Vec<usize> {
    let (steps, done, mut met) = (chain.steps(), trial.coverage.steps_done(), Vec::new());
    let begun = done + usize::from(trial.run.outcome.is_err());
    for (last, step) in steps.iter().enumerate().take(begun) {
        let own = || aims.iter().enumerate().filter(|(_, aim)| aim.step == last);
        // A later step may have changed this one's result.
        let is_changed = steps[last + 1..begun].iter().any(|later| later.is_in_place());
        let again = (is_changed && own().any(|(_, aim)| !matches!(aim.kind, Kind::Point(_))))
            .then(|| Trial::new(&Stretch::up_to(chain, last), trial.input, trial.limits));
        let Trial { store, models, .. } = again.as_ref().unwrap_or(trial);
        let models = step.models(&mut models.clone());
        let is_met = |aim: &Aim| match aim.kind {
            Kind::Point(point) => trial.coverage.has_in(last, point),
            _ if last == done => false,
            Kind::Pattern(_, matches) => matches(store, &models),
            Kind::Instance(model, has) => has.object_in(store, models[model.0].resource).is_some(),
        };
        met.extend(own().filter(|(_, aim)| is_met(aim)).map(|(index, _)| index));
    }
    met
}

impl<'a> Aim<'a> {
    /// The step succeeds, and its models have a pattern. The query guides the search, and `matches` has the last word.
    pub fn pattern(step: usize, query: &'a Query, matches: Matches<'a>) -> Self {
        Aim { step, kind: Kind::Pattern(query, matches) }
    }

    /// The step gets to a point, however it ends.
    pub fn point(step: usize, point: Point) -> Self {
        Aim { step, kind: Kind::Point(point) }
    }

    /// The encoding's run must have ended with the aim's step, which knows these models.
    pub(super) fn formula(&self, encoding: &mut Encoding, models: &[Model]) -> Result<Lit, TooLarge> {
        let succeeds = encoding.succeeds();
        let is_there = match self.kind {
            Kind::Point(point) => return Ok(encoding.reaches(point)),
            Kind::Instance(model, has) => has.after_run(encoding, models[model.0].resource)?,
            Kind::Pattern(query, _) => {
                let (is_match, doubt) = encoding.evaluator.some_match(query, models)?;
                let doubt = encoding.logic().and(succeeds, doubt);
                encoding.doubt_if(doubt);
                is_match
            }
        };
        Ok(encoding.logic().and(succeeds, is_there))
    }

    pub(super) fn needs(&self, space: &Space) -> Needs {
        let (mut needs, schema) = (Needs::default(), space.base.schema());
        match self.kind {
            Kind::Point(point) => needs.place = Some(point.span()),
            Kind::Pattern(query, _) => needs.note_all(space, &query.unit, query.whole),
            Kind::Instance(_, has) => {
                needs.classes.insert(has.bearer(schema).0);
                has.feature().into_iter().for_each(|feature| needs.note_name(space, schema[feature].name));
            }
        }
        needs
    }
}
