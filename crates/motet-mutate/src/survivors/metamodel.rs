//! Telling the mutants of a metamodel from it, by a model that just one of the two accepts.
//!
//! Their schemas differ, so a model goes from one to the other as text, and each judges it as a test would.

use std::collections::BTreeSet;

use motet_model::Store;
use motet_search::contrast::{Contrast, covering_models};
use motet_search::find::Absence;
use motet_search::{Options, Space};

use super::Comparer;
use crate::{Acceptance, Evidence, Outcome, Version, Witness};

pub(super) struct Metamodel<'a> {
    index: usize,
    original: &'a dyn Version,
    space: &'a Space,
    options: &'a Options,
    /// Models that the original accepts, on the edges of what it does.
    shared: Vec<Store>,
}

impl<'a> Metamodel<'a> {
    pub fn new(index: usize, original: &'a dyn Version, space: &'a Space, options: &'a Options) -> Self {
        Metamodel { index, original, space, options, shared: covering_models(space, options) }
    }

    fn survived(&self, mutant: &dyn Version, space: &Space, input: Store) -> Outcome {
        let evidence = Evidence::Acceptance(self.acceptances(mutant, space, &input));
        Outcome::Survived(Box::new(Witness { subject: self.index, space: space.clone(), input, evidence, test: None }))
    }

    fn acceptances(&self, mutant: &dyn Version, space: &Space, model: &Store) -> [Acceptance; 2] {
        let objects = motet_notation::print(model, space.inputs[0].resource);
        [self.original, mutant].map(|version| version.acceptance(self.index, &objects))
    }

    /// Where a reference has a single opposite, the same objects may be valid whether it contains them or not.
    fn with_other_containers(&self, mutant: &dyn Version, contrast: &Contrast) -> Option<Outcome> {
        let test = |model: &Store| self.claim_on_containers(mutant, model).is_some();
        let input = Contrast { test: &test, ..*contrast }.among(&self.shared)?;
        let (evidence, space) = (Evidence::Assertion(self.claim_on_containers(mutant, &input)?), self.space.clone());
        Some(Outcome::Survived(Box::new(Witness { subject: self.index, space, input, evidence, test: None })))
    }

    /// That the objects of some class all have a container, or that none has, if it holds only in the original.
    fn claim_on_containers(&self, mutant: &dyn Version, model: &Store) -> Option<String> {
        let objects = motet_notation::print(model, self.space.inputs[0].resource);
        let classes: BTreeSet<_> = self.space.objects(model).map(|object| model.class(object).name.as_str()).collect();
        let claims =
            |class| ["<>", "="].map(|sign| format!("{class}.allInstances()->forAll(oclContainer() {sign} null)"));
        classes.into_iter().flat_map(claims).find(|claim| {
            let body = format!("{objects}assert {claim}\n");
            let holds = |version: &dyn Version| version.acceptance(self.index, &body) == Acceptance::Valid;
            holds(self.original) && !holds(mutant)
        })
    }
}

/// Whether a test of what the original says passes, and fails for the mutant whatever its reasons.
fn tells_apart(acceptances: &[Acceptance; 2]) -> bool {
    !matches!(
        acceptances,
        [Acceptance::Fails, _]
            | [Acceptance::Valid, Acceptance::Valid]
            | [Acceptance::Invalid(_), Acceptance::Invalid(_)]
    )
}

impl Comparer for Metamodel<'_> {
    fn among_shared(&self, mutant: &dyn Version) -> Option<Outcome> {
        let (space, subject) = (self.space, mutant.subject(self.index)?);
        let test = |model: &Store| self.kills(space, model, mutant);
        let contrast = Contrast { space, other: subject.space(), test: &test, options: self.options };
        Some(self.survived(mutant, space, contrast.among(&self.shared)?))
    }

    fn search(&self, mutant: &dyn Version) -> Outcome {
        let Some(subject) = mutant.subject(self.index) else { return Outcome::Undecided("it cannot be loaded".into()) };
        let (own, other) = (self.space, subject.space());
        let sides = [(own, other), (other, own)];
        let tests = sides.map(|(space, _)| move |model: &Store| tells_apart(&self.acceptances(mutant, space, model)));
        let [narrower, wider] = [0, 1].map(|it| Contrast {
            space: sides[it].0,
            other: sides[it].1,
            test: &tests[it],
            options: self.options,
        });
        let survived = |contrast: &Contrast, input: Store| self.survived(mutant, contrast.space, input);
        let quick = ([&wider, &narrower].into_iter().find_map(|it| Some(survived(it, it.sampled()?))))
            .or_else(|| Some(survived(&wider, wider.among(&covering_models(other, self.options))?)));
        quick.unwrap_or_else(|| match [&narrower, &wider].map(Contrast::solved) {
            [Ok(found), _] => survived(&narrower, found),
            [_, Ok(found)] => survived(&wider, found),
            [Err(Absence::Unknown(reason)), _] | [_, Err(Absence::Unknown(reason))] => {
                self.with_other_containers(mutant, &narrower).unwrap_or(Outcome::Undecided(reason))
            }
            [Err(Absence::None(scope, _)), _] => Outcome::Same(scope),
        })
    }

    /// A witness may be a model of the mutant alone, and the shared models already cover the original.
    fn learn(&mut self, _: &Store) {}

    fn kills(&self, space: &Space, input: &Store, mutant: &dyn Version) -> bool {
        tells_apart(&self.acceptances(mutant, space, input))
    }
}
